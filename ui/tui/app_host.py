"""The adapter between controllers and the running Textual app."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, cast

from textual.app import App
from textual.notifications import SeverityLevel
from textual.screen import Screen

from tactful.calendar_store.errors import TactError, format_error
from tactful.ui.tui.controllers.host import DEFAULT_TOAST_SECONDS
from tactful.ui.tui.core import textual_internals
from tactful.ui.tui.core.callbacks import invoke_callback
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.textual_theme import create_textual_theme
from tactful.ui.tui.core.theme import ColorTheme
from tactful.ui.tui.screens.base import BaseScreen
from tactful.ui.tui.screens.calendar import CalendarScreen

_ERROR_TOAST_SECONDS = 12


class AppHost:
    """Implements `ControllerHost`, and the terminal channel's `TerminalWriter`.

    `on_command_error` receives the errors raised by `push_screen`'s result callbacks.
    """

    def __init__(
        self,
        app: App[None],
        state: CalendarState,
        calendar_screen: CalendarScreen,
        *,
        run_command: Callable[[str], Awaitable[bool]],
        on_command_error: Callable[[TactError], object],
    ) -> None:
        self._app = app
        self._state = state
        self._calendar_screen = calendar_screen
        self._run_command = run_command
        self._on_command_error = on_command_error

    @property
    def display_config(self) -> DisplayConfig:
        return self._calendar_screen.config

    @property
    def is_running(self) -> bool:
        return self._app.is_running

    @property
    def screens(self) -> Sequence[BaseScreen[Any]]:
        return cast(Sequence[BaseScreen[Any]], self._app.screen_stack)

    @property
    def active_screen(self) -> BaseScreen[Any]:
        return cast(BaseScreen[Any], self._app.screen)

    def push_screen[ResultT](
        self,
        screen: Screen[ResultT | None],
        on_result: Callable[[ResultT], object] | None = None,
    ) -> Awaitable[object]:
        async def handle_result(dialog_result: ResultT | None) -> None:
            if on_result is None or dialog_result is None:
                return
            try:
                await invoke_callback(on_result, dialog_result)
            except TactError as error:
                self._on_command_error(error)

        return self._app.push_screen(screen, handle_result)

    def pop_screen(self) -> None:
        self._app.pop_screen()

    def show_status(self, message: str) -> None:
        self._state.status_message = message
        self.redraw_calendar()

    def show_error(
        self, error: Exception, *, timeout_seconds: float = _ERROR_TOAST_SECONDS
    ) -> None:
        message = format_error(error)
        if all(toast.message != message for toast in textual_internals.list_toasts(self._app)):
            self.show_toast(message, severity="error", timeout_seconds=timeout_seconds)

    def show_toast(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout_seconds: float = DEFAULT_TOAST_SECONDS,
        is_markup: bool = False,
    ) -> None:
        self._app.notify(
            message, title=title, severity=severity, timeout=timeout_seconds, markup=is_markup
        )

    def has_toast(self, title: str) -> bool:
        return any(toast.title == title for toast in textual_internals.list_toasts(self._app))

    def clear_toasts(self) -> None:
        self._app.clear_notifications()

    def set_badge(self, command_name: str, text: str) -> None:
        badges = self._state.badges
        if badges.get(command_name, "") != text:
            badges[command_name] = text
            self.redraw_calendar()

    def apply_theme(self, theme: ColorTheme) -> None:
        self.apply_display_config(self.display_config._replace(theme=theme))

    def apply_display_config(self, config: DisplayConfig) -> None:
        self._calendar_screen.set_display_config(config)
        textual_theme = create_textual_theme(config.theme)
        self._app.register_theme(textual_theme)
        self._app.theme = textual_theme.name

    def redraw_calendar(self) -> None:
        self._calendar_screen.schedule_redraw()

    async def run_command(self, command_name: str) -> bool:
        return await self._run_command(command_name)

    def schedule_call(self, callback: Callable[[], object]) -> None:
        self._app.call_later(callback)

    def start_timer(self, delay_seconds: float, callback: Callable[[], object]) -> None:
        self._app.set_timer(delay_seconds, callback)

    def start_task(self, task: Awaitable[None]) -> None:
        self._app.run_worker(task, exit_on_error=False)

    def exit_app(self) -> None:
        self._app.exit()

    def write(self, text: str, /) -> None:
        textual_internals.write_to_terminal(self._app, text)

    def flush(self) -> None:
        textual_internals.flush_terminal(self._app)
