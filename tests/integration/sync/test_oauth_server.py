"""Sign-in and token refresh against oidc-provider."""

import re
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import replace
from datetime import timedelta

import keyring
import pytest
from keyring.backends import fail

from support.app import run_app
from support.command import TactRunner
from support.google_server import ACCESS_TOKEN
from support.graph_server import GRAPH_TOKEN
from support.oauth_server import run_oauth_server, send_request
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.sync.backends.base import AuthenticationError
from tactful.calendar_store.sync.backends.oauth.browser_flow import BrowserFlow
from tactful.calendar_store.sync.backends.oauth.clients import (
    create_microsoft_client,
    load_google_client,
)
from tactful.calendar_store.sync.backends.oauth.device_flow import run_device_flow
from tactful.calendar_store.sync.backends.oauth.grants import refresh_grant
from tactful.calendar_store.sync.backends.tokens import create_token_provider, load_grant
from tactful.calendar_store.sync.credentials import CredentialStore
from tactful.calendar_store.sync.provider_accounts import require_provider_account
from tactful.calendar_store.sync.state import SourceKind, SyncSource

pytestmark = pytest.mark.servers

API_TOKENS = {"google": ACCESS_TOKEN, "microsoft": GRAPH_TOKEN}
API_PATHS = {"google": "/calendar/v3", "microsoft": "/v1.0"}
SOURCE = SyncSource(name="my work", kind=SourceKind.MICROSOFT, address="", credential_key="key")


@pytest.fixture(scope="module")
def oauth_server():
    with run_oauth_server() as server:
        yield server


@pytest.fixture(autouse=True)
def disable_keyring(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())


@pytest.fixture
def microsoft_client(oauth_server):
    return create_microsoft_client("microsoft-client", oauth_server.url)


@pytest.fixture(params=["google", "microsoft"])
def client(request, oauth_server, microsoft_client, tmp_path):
    if request.param == "microsoft":
        return microsoft_client
    return load_google_client(oauth_server.write_google_client_file(tmp_path / "client.json"))


@pytest.fixture
def flow(client):
    with closing(BrowserFlow(client)) as browser_flow:
        yield browser_flow


@pytest.fixture
def stored_grant(oauth_server, flow, device):
    flow.submit_redirect(oauth_server.complete_forms(flow.authorization_url))
    grant = flow.redeem_code(device.config)
    device.config.credentials.save_tokens(SOURCE.credential_key, grant.to_json())
    return grant


def test_browser_flow_receives_loopback_redirect(oauth_server, flow, device):
    redirect_url = oauth_server.complete_forms(flow.authorization_url)
    assert send_request(redirect_url.replace("state=", "state=other"))[0] == 400
    assert not flow.redirect.done()
    assert send_request(redirect_url)[0] == 200
    grant = flow.redeem_code(device.config)
    assert refresh_grant(device.config, grant).access_token != grant.access_token


def test_redeem_code_raises_for_code_of_other_flow(oauth_server, client, flow, device):
    with closing(BrowserFlow(client)) as other_flow:
        other_flow.submit_redirect(oauth_server.complete_forms(other_flow.authorization_url))
    flow.redirect.set_result(other_flow.redirect.result())
    with pytest.raises(TactError, match="invalid_grant"):
        flow.redeem_code(device.config)


def test_redeem_code_mentions_administrator_when_denied(oauth_server, flow, device):
    flow.submit_redirect(oauth_server.complete_forms(flow.authorization_url, should_cancel=True))
    with pytest.raises(TactError, match=r"access_denied.*administrator"):
        flow.redeem_code(device.config)


def test_redeem_code_raises_when_required_scope_is_missing(oauth_server, client, device):
    partial_client = replace(client, scope="https://www.googleapis.com/auth/calendar.events")
    with closing(BrowserFlow(partial_client)) as flow:
        flow.submit_redirect(oauth_server.complete_forms(flow.authorization_url))
        with pytest.raises(TactError, match="was not granted"):
            flow.redeem_code(device.config)


def test_run_device_flow_polls_until_code_is_entered(oauth_server, microsoft_client, device):
    shown_values = []
    intervals = []

    def enter_code_after_first_poll(seconds):
        intervals.append(seconds)
        if len(intervals) == 2:
            oauth_server.complete_forms(shown_values[0], user_code=shown_values[1])

    grant = run_device_flow(
        device.config,
        microsoft_client,
        lambda *values: shown_values.extend(values),
        enter_code_after_first_poll,
    )
    assert intervals == [5, 5]
    assert refresh_grant(device.config, grant).refresh_token != grant.refresh_token


def test_token_provider_refreshes_once_for_concurrent_clients(stored_grant, device):
    def create_provider():
        credentials = CredentialStore(device.directory / "sync-secrets.json")
        return create_token_provider(replace(device.config, credentials=credentials), SOURCE)

    providers = [create_provider() for _ in range(4)]
    tokens = {get_token(should_refresh=False) for get_token in providers}
    assert tokens == {stored_grant.access_token}
    for _ in range(3):
        device.clock.now += timedelta(hours=2)
        with ThreadPoolExecutor() as executor:
            (token,) = set(executor.map(lambda get: get(should_refresh=False), providers))
        assert token not in tokens
        tokens.add(token)
    (path,) = device.find_files_containing(load_grant(device.config, SOURCE).refresh_token)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_token_provider_names_login_command_when_revoked(oauth_server, stored_grant, device):
    oauth_server.revoke_grant(stored_grant)
    with pytest.raises(AuthenticationError, match="`tact account login 'my work'`"):
        create_token_provider(device.config, SOURCE)(should_refresh=True)


@pytest.fixture
def tact(device):
    keyring_name = "keyring.backends.fail.Keyring"
    return TactRunner(
        device.directory, **device.environ, BROWSER="true", PYTHON_KEYRING_BACKEND=keyring_name
    )


@pytest.fixture(params=["google", "microsoft"])
def account(request, oauth_server, device, tact, tmp_path):
    """The calendar "Work" of the account "work", which was added with a pasted redirect."""
    provider = request.getfixturevalue(request.param)
    calendar = provider.create_calendar()

    def require_active_token(api_request):
        token = api_request.headers.get("authorization", "").removeprefix("Bearer ")
        authorization = f"Bearer {API_TOKENS[request.param]}"
        if oauth_server.is_token_active(token):
            api_request.headers["authorization"] = authorization
        return provider.forward_request(api_request)

    provider.handler = require_active_token
    options = ["--client-id", "microsoft-client", "--authority", oauth_server.url]
    if request.param == "google":
        options = ["--client-id", oauth_server.write_google_client_file(tmp_path / "client.json")]
    api_url = provider.url + API_PATHS[request.param]
    run_sign_in(oauth_server, tact, "add", "work", request.param, "--api-url", api_url, *options)
    return calendar


def run_sign_in(oauth_server, tact, *arguments):
    with tact.start_process("account", *arguments, stdin=subprocess.PIPE, text=True) as process:
        url = next(line for line in process.stderr if line.startswith("http://"))
        redirect_url = oauth_server.complete_forms(url.strip())
        _, errors = process.communicate(f"{redirect_url}\n", timeout=60)
    assert process.returncode == 0, errors


def revoke_sign_in(oauth_server, device):
    """Revoke the sign-in, and fail to send a new event. Return the revoked grant."""
    grant = load_grant(device.config, require_provider_account(device.config, "work"))
    oauth_server.revoke_grant(grant)
    device.add_event("pending")
    assert "`tact account login work`" in device.try_sync().error
    return grant


def test_account_login_sends_edit_made_while_signed_out(oauth_server, account, device, tact):
    grant = revoke_sign_in(oauth_server, device)
    assert "tact account login work" in tact.invoke_command("agenda").stderr
    assert len(device.find_files_containing(grant.refresh_token)) == 1
    run_sign_in(oauth_server, tact, "login", "work")
    assert account.list_titles() == ["pending"]
    assert not device.find_files_containing(grant.refresh_token)
    tact.run_command("account", "remove", "work")
    assert not device.find_files_containing("refresh_token")


async def test_app_renews_sign_in(oauth_server, account, device, tact):
    revoke_sign_in(oauth_server, device)
    async with run_app(tact.load_environment()) as driver:
        await driver.press_keys("S")
        await driver.wait_for_text("signed out")
        await driver.press_keys("enter")
        await driver.wait_for_text("How should Tactful")
        await driver.press_keys("enter")
        await driver.wait_for_text("Sign in with your browser")
        send_request(oauth_server.complete_forms(driver.app.clipboard))
        await driver.wait_for_condition(lambda: "added there" in "".join(driver.toast_messages))
    assert account.list_titles() == ["pending"]


async def test_app_adds_account_with_device_code(oauth_server, microsoft, tact):
    microsoft.create_calendar()
    microsoft.handler = lambda request: microsoft.forward_request(
        request._replace(headers=request.headers | {"authorization": f"Bearer {GRAPH_TOKEN}"})
    )
    async with run_app(tact.load_environment()) as driver:
        await driver.press_keys("S")
        await driver.wait_for_text("Nothing is synced")
        await driver.type_keys(["a", *"work", "enter", *"microsoft", "enter"])
        await driver.wait_for_text("How should Tactful")
        await driver.type_keys(["down", "enter", *"microsoft-client", "enter", "ctrl+u"])
        await driver.type_keys([*oauth_server.url, "enter", *microsoft.api_url, "enter"])
        await driver.wait_for_text("and enter the code")
        url, user_code = re.search(r"open (\S+).*code (\S+)", driver.screen_text, re.S).groups()
        oauth_server.complete_forms(url, user_code=user_code)
        await driver.wait_for_condition(lambda: "in Work" in "".join(driver.toast_messages))


def test_account_check_passes(account, tact):
    report = tact.run_command("account", "check", "work")
    assert re.search("^ok +Undo the deletion", report, re.MULTILINE)
    assert tact.run_command("sync") == "work: nothing to do in Work.\n"
