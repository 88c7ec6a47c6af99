"""The terminal side of signing in to Google or Microsoft."""

import select
import sys
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass

lazy import click

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.sync.backends.oauth.browser_flow import BrowserFlow
from tactful.calendar_store.sync.backends.oauth.clients import (
    REGISTRATION_STEPS,
    OAuthClient,
    create_google_client,
    create_microsoft_client,
    is_client_file,
    load_google_client,
)
from tactful.calendar_store.sync.backends.oauth.device_flow import run_device_flow
from tactful.calendar_store.sync.backends.oauth.grants import OAuthGrant
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.state import SourceKind
from tactful.ui.cli.exchange.sync import read_secret
from tactful.ui.presentation.terminal.browser import start_browser
from tactful.ui.presentation.terminal.output import print_stderr

_SIGN_IN_TIMEOUT_SECONDS = 900
_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True, kw_only=True)
class SignInOptions:
    """The options that `tact account add` and `tact account login` share."""

    client_id: str  # for Google, also the path of the client's JSON file
    authority: str
    should_use_device_code: bool
    token_command: str

    def validate_for_kind(self, kind: SourceKind) -> None:
        has_microsoft_option = self.authority or self.should_use_device_code
        if self.token_command and (self.client_id or has_microsoft_option):
            raise click.UsageError(
                "--token-command replaces the sign-in, so it cannot be used with --client-id, "
                "--authority or --device-code."
            )
        if kind is SourceKind.GOOGLE and has_microsoft_option:
            raise click.UsageError("--authority and --device-code apply only to Microsoft.")


def prompt_for_client(kind: SourceKind, options: SignInOptions, api_url: str) -> OAuthClient:
    """Return the client of `options`. Without one, print how to register it and prompt for it."""
    client_text = options.client_id or _prompt_for_client_id(kind)
    is_google_file = kind is SourceKind.GOOGLE and is_client_file(client_text)
    if api_url and not (is_google_file or "://" in options.authority):
        raise click.UsageError(
            "With --api-url, no default sign-in server is contacted. Pass --token-command, "
            "--authority URL (Microsoft) or a client file (Google)."
        )
    if kind is SourceKind.MICROSOFT:
        return create_microsoft_client(client_text, options.authority, api_url)
    if is_google_file:
        return load_google_client(client_text)
    return create_google_client(client_text, read_secret("Client secret").strip())


def run_sign_in(
    config: SyncConfig, client: OAuthClient, options: SignInOptions, variables: Mapping[str, str]
) -> OAuthGrant:
    if options.should_use_device_code:
        return run_device_flow(config, client, _print_device_code)
    with closing(BrowserFlow(client)) as flow:
        print_stderr("Sign in with a browser at this address:")
        print_stderr(flow.authorization_url)
        print_stderr(
            "If the browser is on another computer, it ends on a page that does not load. "
            "Paste that page's address here."
        )
        _wait_for_redirect(flow, variables)
        return flow.redeem_code(config)


def _prompt_for_client_id(kind: SourceKind) -> str:
    print_stderr(f"Tactful signs in to {kind.title()} with a client that you register once:")
    for number, step in enumerate(REGISTRATION_STEPS[kind], start=1):
        print_stderr(f"  {number}. {step}")
    if not sys.stdin.isatty():
        raise click.UsageError("Missing option '--client-id' or '--token-command'.")
    prompt = "Path of the JSON file, or client ID" if kind is SourceKind.GOOGLE else "Client ID"
    # A terminal quotes the path of a dropped file.
    return str(click.prompt(prompt, err=True)).strip().strip("'\"")


def _print_device_code(url: str, user_code: str) -> None:
    print_stderr(f"On any device, open {url} and enter the code {user_code}")


def _wait_for_redirect(flow: BrowserFlow, variables: Mapping[str, str]) -> None:
    """Wait until the browser delivers the redirect, or the user pastes it on standard input."""
    browser_process = start_browser(flow.authorization_url, variables)
    deadline = time.monotonic() + _SIGN_IN_TIMEOUT_SECONDS
    input_streams = [sys.stdin]
    while not flow.redirect.done():
        if time.monotonic() > deadline:
            raise TactError(f"No sign-in within {_SIGN_IN_TIMEOUT_SECONDS // 60} minutes.")
        if not input_streams and browser_process.poll():
            raise TactError("Cannot start a browser, and standard input has ended.")
        if not select.select(input_streams, [], [], _POLL_SECONDS)[0]:
            continue
        line = sys.stdin.readline()
        if not line:
            input_streams.clear()
        elif line.strip():
            try:
                flow.submit_redirect(line)
            except TactError as error:
                print_stderr(str(error))
