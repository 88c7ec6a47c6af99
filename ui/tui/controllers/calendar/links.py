"""Joining a call, and opening or copying the links of an item."""

import asyncio
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef
from tactful.calendar_store.text import UNTITLED, quote_text
from tactful.ui.presentation.occurrences.meeting_text import format_missing_call, require_call_url
from tactful.ui.presentation.terminal.browser import is_remote_session, start_browser
from tactful.ui.tui.controllers.calendar.selection import load_selected_details
from tactful.ui.tui.controllers.host import DEFAULT_TOAST_SECONDS, ControllerHost
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.calendar_store.events.notes.links import (
    Link,
    decode_embedded_file,
    require_url,
    require_web_url,
)
lazy from tactful.calendar_store.filesystem import create_numbered_file
lazy from tactful.calendar_store.queries.details import load_details, load_links
lazy from tactful.calendar_store.queries.provider_links import get_provider_url
lazy from tactful.ui.presentation.terminal.clipboard import copy_text
lazy from tactful.ui.tui.screens.events.links import LinkListDialog

# `webbrowser.open` may block until the browser exits, so the poll interval grows.
_INITIAL_POLL_SECONDS = 0.05
_MAX_POLL_SECONDS = 10
_POLL_BACKOFF_FACTOR = 1.3
_FAILURE_TOAST_SECONDS = 30


class LinkController:
    """Starts the browser in a subprocess that has no access to the terminal."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        environ: Mapping[str, str],
        on_join: Callable[[ItemRef], object],
    ) -> None:
        self._host = host
        self._state = state
        self._environ = environ
        self._on_join = on_join

    def get_command_handlers(self) -> CommandHandlers:
        return {
            "join": self._join_current_call,
            "open_link": self._open_link,
            "list_links": self._list_links,
            "open_provider_page": self._open_provider_page,
        }

    def join_call(self, ref: ItemRef) -> None:
        item_details = load_details(self._state.reader, ref)
        self._join_url(ref, item_details.draft.title, require_call_url(item_details))

    def _join_current_call(self) -> None:
        """Join the call whose details are open, else the current one, else the selected one."""
        screen = self._host.active_screen
        ref = screen.selected_item.ref if screen.selected_item else None
        current_call = self._state.find_call_to_join(ref)
        may_use_selection = current_call is None or screen.screen_id is ScreenId.DETAILS
        if ref and may_use_selection and load_details(self._state.reader, ref).call_url:
            self.join_call(ref)
        elif current_call:
            self._join_url(current_call.ref, current_call.title, current_call.call_url)
        else:
            occurrences = self._state.list_upcoming_occurrences()
            formatter = self._host.display_config.formatter
            raise TactError(format_missing_call(occurrences, self._state.now, formatter))

    def _join_url(self, ref: ItemRef, title: str, url: str) -> None:
        self._open_url(url, f"Joining {quote_text(title or UNTITLED)}")
        self._on_join(ref)

    async def _list_links(self) -> None:
        item_details = load_selected_details(self._host, self._state)
        links = load_links(self._state.reader, item_details.ref)
        if not links:
            raise TactError("The selected item has no links.")

        def open_link(link: Link) -> None:
            if link.data_url:
                self._save_file(link)
                return
            self._open_url(require_web_url(link))
            if link.url == item_details.call_url:
                self._on_join(item_details.ref)

        dialog = LinkListDialog(
            self._host.display_config,
            links,
            open_link=open_link,
            copy_link=lambda link: self._copy_url(require_url(link)),
        )
        await self._host.push_screen(dialog)

    def _save_file(self, link: Link) -> None:
        """The file is not opened, because its sender would choose the program."""
        file_name, data = decode_embedded_file(link)
        directory = Path(self._environ.get("HOME") or Path.home())
        if (directory / "Downloads").is_dir():
            directory /= "Downloads"
        try:
            path = create_numbered_file(directory / file_name, data)
        except OSError as error:
            raise TactError(
                f"Cannot write to {quote_text(str(directory))}: {error.strerror}."
            ) from None
        self._host.show_toast(f"Saved {path}")

    def _open_link(self) -> None:
        item_details = load_selected_details(self._host, self._state)
        url = item_details.meeting_link
        if not url:
            raise TactError("The selected item has no http or https link.")
        self._open_url(url)
        self._on_join(item_details.ref)

    def _open_provider_page(self) -> None:
        item_details = load_selected_details(self._host, self._state)
        self._open_url(get_provider_url(self._state.reader, item_details))

    def _copy_url(self, url: str, reason: str = "") -> None:
        """The toast has the URL, because a terminal can ignore OSC 52."""
        copy_text(url, self._environ, self._host.write)
        self._host.show_toast(
            f"{reason} Sent the link to your terminal's clipboard:\n{url}".lstrip(),
            timeout_seconds=_FAILURE_TOAST_SECONDS if reason else DEFAULT_TOAST_SECONDS,
        )

    def _open_url(self, url: str, status_message: str = "") -> None:
        if is_remote_session(self._environ):
            self._copy_url(url, "This is an SSH session.")
            return
        process = start_browser(url, self._environ)
        self._host.show_status(status_message or f"Opening {url}")
        self._host.start_task(self._report_browser_failure(process, url))

    async def _report_browser_failure(self, process: subprocess.Popen[bytes], url: str) -> None:
        poll_seconds = _INITIAL_POLL_SECONDS
        while process.poll() is None:
            await asyncio.sleep(poll_seconds)
            poll_seconds = min(poll_seconds * _POLL_BACKOFF_FACTOR, _MAX_POLL_SECONDS)
        if process.returncode:
            self._copy_url(url, "Cannot start a browser.")
