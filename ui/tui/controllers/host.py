"""The interface through which controllers use the app, beyond `ScreenHost`."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Protocol

from textual.notifications import SeverityLevel

from tactful.ui.tui.core.commands import ScreenId
from tactful.ui.tui.core.host import ScreenHost
from tactful.ui.tui.core.theme import ColorTheme
from tactful.ui.tui.screens.base import BaseScreen

DEFAULT_TOAST_SECONDS = 8


class ControllerHost(ScreenHost, Protocol):
    """The running app. Only `schedule_call` may be called from a background thread."""

    @property
    def is_running(self) -> bool: ...

    @property
    def screens(self) -> Sequence[BaseScreen[Any]]:
        """The screen stack, from the calendar to the active screen."""

    @property
    def active_screen(self) -> BaseScreen[Any]: ...

    def pop_screen(self) -> None:
        """Close the active screen without reporting a result."""

    def show_toast(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout_seconds: float = DEFAULT_TOAST_SECONDS,
        is_markup: bool = False,
    ) -> None:
        """Show a toast. `title` is never parsed as markup."""

    def has_toast(self, title: str) -> bool: ...

    def clear_toasts(self) -> None: ...

    def set_badge(self, command_name: str, text: str) -> None:
        """Show `text` in the header, where a click on it runs `command_name`."""

    def apply_theme(self, theme: ColorTheme) -> None: ...

    def redraw_calendar(self) -> None:
        """Schedule one redraw of the calendar for all changes made by the current message."""

    async def run_command(self, command_name: str) -> bool: ...

    def schedule_call(self, callback: Callable[[], object]) -> None:
        """Run `callback` on the UI thread after the queued messages. Thread-safe."""

    def start_timer(self, delay_seconds: float, callback: Callable[[], object]) -> None: ...

    def start_task(self, task: Awaitable[None]) -> None:
        """Run `task` concurrently on the UI thread. It is cancelled when the app exits."""

    def exit_app(self) -> None: ...

    def write(self, text: str, /) -> None:
        """Send an escape sequence to the terminal, between two frames."""


def get_underlying_screen(host: ControllerHost) -> BaseScreen[Any]:
    """Return the topmost screen that is not an interruption."""
    screens = [screen for screen in host.screens if screen.screen_id is not ScreenId.INTERRUPTION]
    return screens[-1]


def reload_screens(host: ControllerHost, screen_id: ScreenId) -> None:
    """Reload the data of each open screen with `screen_id`."""
    for screen in host.screens:
        if screen.screen_id is screen_id:
            screen.reload_data()
