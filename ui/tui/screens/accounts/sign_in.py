"""The dialogs of a sign-in to Google or Microsoft."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import partial
from typing import override

from textual.app import ComposeResult

from tactful.calendar_store.sync.backends.oauth.browser_flow import BrowserFlow
from tactful.calendar_store.sync.backends.oauth.clients import (
    REGISTRATION_STEPS,
    OAuthClient,
    create_microsoft_client,
    load_google_client,
)
from tactful.calendar_store.sync.backends.oauth.device_flow import run_device_flow
from tactful.calendar_store.sync.backends.oauth.grants import OAuthGrant
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.state import SourceKind
from tactful.ui.tui.core.commands import ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.screens.dialogs.dialog import Dialog
from tactful.ui.tui.screens.dialogs.prompt import PromptDialog
from tactful.ui.tui.widgets.text_block import TextBlock

_POLL_SECONDS = 0.1
_REDIRECT_HINT = (
    "Sign in with your browser. If none opens, the address is on your clipboard and below. A "
    "browser on another computer ends on a page that does not load: paste its address here."
)


class ClientDialog(PromptDialog[OAuthClient]):
    """Explains how to register an OAuth client, and dismisses with it."""

    DEFAULT_CSS = "ClientDialog #box { width: 90; } ClientDialog #box TextBlock { height: 10; }"

    def __init__(self, config: DisplayConfig, kind: SourceKind) -> None:
        is_google = kind is SourceKind.GOOGLE
        steps = enumerate(REGISTRATION_STEPS[kind], start=1)
        parse_client = load_google_client if is_google else create_microsoft_client
        super().__init__(
            config,
            "Path of the client's JSON file" if is_google else "Client ID",
            "\n".join(f"{number}. {step}" for number, step in steps),
            parser=lambda text: parse_client(text.strip("'\"")),
        )


class RedirectDialog(PromptDialog[BrowserFlow]):
    """Dismisses with `flow` once it has its redirect. Closing the dialog closes `flow`."""

    DEFAULT_CSS = "RedirectDialog #box { width: 90; } RedirectDialog #box TextBlock { height: 14; }"

    def __init__(self, config: DisplayConfig, flow: BrowserFlow) -> None:
        hint = f"{_REDIRECT_HINT}\n\n{flow.authorization_url}"
        super().__init__(config, "Sign in", hint, parser=partial(_submit_redirect, flow))
        self._flow = flow
        self._is_closed = False

    @override
    def on_mount(self) -> None:
        self.app.copy_to_clipboard(self._flow.authorization_url)
        self.set_interval(_POLL_SECONDS, self._close_if_redirected)

    @override
    def on_unmount(self) -> None:
        self._flow.close()

    @override
    def close_dialog(self, result: BrowserFlow | None = None) -> None:
        self._is_closed = True
        super().close_dialog(result)

    def _close_if_redirected(self) -> None:
        if self._flow.redirect.done() and not self._is_closed:
            self.close_dialog(self._flow)


class DeviceCodeDialog(Dialog[Future[OAuthGrant]]):
    """Shows a device code, and dismisses with the flow's result. Closing it ends the flow.

    The flow has a thread of its own, because it can wait for 15 minutes.
    """

    SCREEN_ID = ScreenId.PROMPT
    ACTION_STATE_NAME = "Prompt"
    DEFAULT_CSS = "DeviceCodeDialog TextBlock { height: 3; margin-top: 1; }"

    def __init__(
        self,
        config: DisplayConfig,
        client: OAuthClient,
        create_sync_config: Callable[[], SyncConfig],
    ) -> None:
        super().__init__(config, "Sign in")
        self._client = client
        self._create_sync_config = create_sync_config
        self._message = "Requesting a code…"
        self._message_block = TextBlock(config, self._message)
        self._grant_future: Future[OAuthGrant] = Future()
        self._close_event = threading.Event()

    @override
    def compose_body(self) -> ComposeResult:
        yield self._message_block

    @override
    def on_mount(self) -> None:
        threading.Thread(target=self._run_flow, name="device-code", daemon=True).start()
        self.set_interval(_POLL_SECONDS, self._show_progress)

    @override
    def on_unmount(self) -> None:
        self._close_event.set()

    @override
    def is_command_offered(self, command_name: str) -> bool:
        return command_name in self.get_command_handlers()

    @override
    def close_dialog(self, result: Future[OAuthGrant] | None = None) -> None:
        self._close_event.set()
        super().close_dialog(result)

    def _run_flow(self) -> None:
        try:
            config = self._create_sync_config()
            grant = run_device_flow(config, self._client, self._set_code, self._wait_for_poll)
        except Exception as error:
            self._grant_future.set_exception(error)
        else:
            self._grant_future.set_result(grant)

    def _set_code(self, url: str, user_code: str) -> None:
        self._message = f"On any device, open {url}\nand enter the code {user_code}"

    def _wait_for_poll(self, seconds: float) -> None:
        if self._close_event.wait(seconds):
            raise CancelledError

    def _show_progress(self) -> None:
        if self._grant_future.done() and not self._close_event.is_set():
            self.close_dialog(self._grant_future)
        else:
            self._message_block.set_text(self._message)


def _submit_redirect(flow: BrowserFlow, url: str) -> BrowserFlow:
    flow.submit_redirect(url)
    return flow
