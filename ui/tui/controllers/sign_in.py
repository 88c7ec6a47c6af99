"""The sequence of dialogs that signs in to Google or Microsoft."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.sync.backends.oauth.browser_flow import BrowserFlow
from tactful.calendar_store.sync.backends.oauth.clients import (
    OAuthClient,
    create_microsoft_client,
    validate_token_url,
)
from tactful.calendar_store.sync.backends.oauth.grants import OAuthGrant
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.state import SourceKind
from tactful.ui.presentation.terminal.browser import start_browser
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.screens.accounts.sign_in import ClientDialog, DeviceCodeDialog, RedirectDialog
from tactful.ui.tui.screens.dialogs.picker import PickerDialog
from tactful.ui.tui.screens.dialogs.prompt import PromptDialog

type _GrantGetter = Callable[[SyncConfig], OAuthGrant]
type _Step[Value] = Callable[[Value], Awaitable[object] | None]


class SignInWizard:
    """Ends by calling `on_finished` with the keyword `grant` or `token_command`.

    `run_operation` calls its first argument in the background, and its second with the result.
    For a new account, `api_url` is None, and `on_finished` can also get the keyword `api_url`.
    """

    def __init__(
        self,
        host: ControllerHost,
        kind: SourceKind,
        *,
        api_url: str | None,
        environ: Mapping[str, str],
        create_sync_config: Callable[[], SyncConfig],
        run_operation: Callable[[_GrantGetter, Callable[[OAuthGrant], object]], object],
        on_finished: Callable[..., None],
    ) -> None:
        self._host = host
        self._kind = kind
        self._api_url = api_url
        self._environ = environ
        self._create_sync_config = create_sync_config
        self._run_operation = run_operation
        self._on_finished = on_finished

    def prompt_for_method(self, client: OAuthClient | None = None) -> Awaitable[object]:
        """Start the sign-in. `client` is that of the account's previous sign-in."""
        steps: dict[str, Callable[[], object]] = {
            "Sign in with a browser": partial(self._use_client, client, self._open_browser)
        }
        if self._kind is SourceKind.MICROSOFT:
            steps["Enter a code on any device"] = partial(
                self._use_client, client, self._show_device_code
            )
        steps["Run a command that prints a token"] = self._prompt_for_token_command
        text = f"How should Tactful sign in to {self._kind.title()}?"
        picker = PickerDialog(self._host.display_config, "Sign in", text, steps)
        return self._host.push_screen(picker, lambda step: step())

    def _use_client(
        self, client: OAuthClient | None, start_flow: _Step[OAuthClient]
    ) -> Awaitable[object] | None:
        if client:
            return start_flow(client)
        dialog = ClientDialog(self._host.display_config, self._kind)
        if self._kind is SourceKind.GOOGLE:
            return self._host.push_screen(dialog, start_flow)
        return self._host.push_screen(dialog, partial(self._prompt_for_authority, start_flow))

    def _prompt_for_authority(
        self, start_flow: _Step[OAuthClient], client: OAuthClient
    ) -> Awaitable[object]:
        create_client = partial(create_microsoft_client, client.client_id)

        def validate_authority(authority: str) -> str:
            create_client(authority)
            return authority

        def use_authority(authority: str) -> Awaitable[object] | None:
            if "://" not in authority:
                return start_flow(create_client(authority))
            return self._use_api_url(lambda url: start_flow(create_client(authority, url)))

        hint = "For a single-tenant client, its tenant ID; for a national cloud, its sign-in URL."
        return self._prompt_for_text("Authority", hint, validate_authority, use_authority, "common")

    def _prompt_for_token_command(self) -> Awaitable[object]:
        return self._prompt_for_text(
            "Token command",
            "A command that prints an access token, like: oama access me@example.org",
            _require_text,
            lambda command: self._use_api_url(lambda _: self._on_finished(token_command=command)),
        )

    def _use_api_url(self, next_step: _Step[str]) -> Awaitable[object] | None:
        if self._api_url is not None:
            return next_step(self._api_url)

        def use_url(url: str) -> Awaitable[object] | None:
            self._on_finished = partial(self._on_finished, api_url=url)
            return next_step(url)

        hint = "Leave this empty, unless the account is in a national cloud."
        return self._prompt_for_text(
            "API address", hint, lambda text: text and validate_token_url(text), use_url
        )

    def _prompt_for_text(
        self, title: str, hint: str, parser: Callable[[str], str], step: _Step[str], text: str = ""
    ) -> Awaitable[object]:
        prompt = PromptDialog(self._host.display_config, title, hint, parser=parser, text=text)
        return self._host.push_screen(prompt, step)

    def _open_browser(self, client: OAuthClient) -> Awaitable[object]:
        flow = BrowserFlow(client)
        start_browser(flow.authorization_url, self._environ)
        dialog = RedirectDialog(self._host.display_config, flow)
        return self._host.push_screen(dialog, lambda _: self._use_grant(flow.redeem_code))

    def _show_device_code(self, client: OAuthClient) -> Awaitable[object]:
        dialog = DeviceCodeDialog(self._host.display_config, client, self._create_sync_config)
        return self._host.push_screen(
            dialog, lambda future: self._use_grant(lambda _: future.result())
        )

    def _use_grant(self, get_grant: _GrantGetter) -> None:
        self._run_operation(get_grant, lambda grant: self._on_finished(grant=grant))


def _require_text(text: str) -> str:
    if not text:
        raise TactError("This field cannot be empty.")
    return text
