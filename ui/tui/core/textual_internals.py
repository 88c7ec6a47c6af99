"""The only uses of private Textual names in the TUI. Each has a test that detects a change."""

import sys
import traceback
from typing import Any

from rich.text import Text
from textual._styles_cache import StylesCache
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver
from textual.notifications import Notification
from textual.screen import Screen
from textual.strip import Strip

from tactful.calendar_store.text import sanitize_lines


def disable_tooltips(app: App[Any]) -> None:
    """Stop Textual from mounting a tooltip widget in each screen. Call after `App.__init__`."""
    app._disable_tooltips = True


def hide_traceback_locals(app: App[Any]) -> None:
    """Replace Textual's crash report, whose local variables can hold passwords and notes."""

    def exit_with_traceback() -> None:
        app.panic(Text(sanitize_lines(traceback.format_exc())))

    app._fatal_error = exit_with_traceback  # type: ignore[method-assign]


def list_toasts(app: App[Any]) -> list[Notification]:
    return list(app._notifications)


def remove_toast(app: App[Any], toast: Notification) -> None:
    app._unnotify(toast)


def write_to_terminal(app: App[Any], text: str) -> None:
    """Queue `text` in order with Textual's own output. Does nothing before the app runs."""
    if app._driver is not None:
        app._driver.write(text)


def flush_terminal(app: App[Any]) -> None:
    if app._driver is not None:
        app._driver.flush()


def redirect_driver_to_stdout(driver: LinuxDriver) -> None:
    """Replace Textual's standard error, which need not be a terminal. Call before it starts."""
    driver._file = sys.__stdout__


def create_input_parser() -> XTermParser:
    return XTermParser()


def render_screen_lines(screen: Screen[Any]) -> list[Strip]:
    """Return the composited lines of `screen`, even while another screen covers it."""
    return screen._compositor.render_strips()


def clear_styles_cache() -> None:
    """Clear an LRU cache of Textual's that would keep the lines of the last 500 dialogs alive."""
    StylesCache.get_inner_outer.cache_clear()
