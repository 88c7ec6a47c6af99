"""The Textual app: dispatches keys to commands, and sanitizes notifications."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import override

from textual import events
from textual.actions import SkipAction
from textual.app import App
from textual.notifications import SeverityLevel
from textual.widget import Widget

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import sanitize_lines, sanitize_text
from tactful.ui.tui.app_host import AppHost
from tactful.ui.tui.controllers.host import DEFAULT_TOAST_SECONDS
from tactful.ui.tui.core import textual_internals
from tactful.ui.tui.core.callbacks import invoke_callback
from tactful.ui.tui.core.commands import LOW_PRECEDENCE_COMMAND_NAMES
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.messages import CommandRequested, ErrorOccurred
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.textual_theme import create_textual_theme
from tactful.ui.tui.screens.calendar import CalendarScreen
from tactful.ui.tui.views.view_set import ViewSet
lazy from tactful.assistant.models import FeedbackAction
lazy from tactful.ui.tui.controllers.controller_set import ControllerSet

_POLL_SECONDS = 0.5
_INPUT_QUEUE_TIMEOUT_SECONDS = 2
_COMMAND_ERROR_TOAST_SECONDS = 4


class TactApp(App[None], inherit_bindings=False):
    """The calendar app.

    `create_controllers` is called when a controller is first needed. `on_first_frame` is called
    once Textual has drawn its first frame.
    """

    TITLE = "Tactful"
    ENABLE_COMMAND_PALETTE = False
    # At the top, toasts do not cover the key hints at the bottom of each screen.
    CSS = """
    ToastRack { dock: top; align: right top; }
    .has-banner ToastRack { margin-top: 3; }
    Toast { padding: 0 1; max-width: 70%; background: $panel; }
    """

    def __init__(
        self,
        display_config: DisplayConfig,
        state: CalendarState,
        views: ViewSet,
        *,
        create_controllers: Callable[[], ControllerSet],
        on_first_frame: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(ansi_color=not display_config.theme.has_color)
        self.animation_level = "none"
        textual_internals.disable_tooltips(self)
        textual_internals.hide_traceback_locals(self)
        # Assigning `self.theme` would parse the stylesheet a second time before the first frame.
        textual_theme = create_textual_theme(display_config.theme)
        self.register_theme(textual_theme)
        self.set_reactive(TactApp.theme, textual_theme.name)
        self.stylesheet.set_variables(self.get_css_variables())

        self.state = state
        self.views = views
        self._calendar_screen = CalendarScreen(
            display_config, self.state, self.views, get_suggestion=self._get_suggestion
        )
        self.host = AppHost(
            self,
            self.state,
            self._calendar_screen,
            run_command=self.run_command,
            on_command_error=self._report_command_error,
        )
        self._create_controllers = create_controllers
        self._controllers: ControllerSet | None = None
        self._on_first_frame = on_first_frame
        self._is_terminal_focused: bool | None = None
        self.poll_callbacks: list[Callable[[], object]] = [self.refresh_data]
        """These share one timer, because waking the event loop costs more than any of them."""

    def load_controllers(self) -> ControllerSet:
        """Return the controllers, creating them on the first call."""
        if self._controllers is None:
            self._controllers = self._create_controllers()
        return self._controllers

    def _get_suggestion(self) -> str | None:
        if self._controllers is None:
            return None
        return self._controllers.prediction.get_suggestion_label()

    @override
    def get_default_screen(self) -> CalendarScreen:
        return self._calendar_screen

    def on_ready(self) -> None:
        # After SIGTSTP and SIGCONT, Textual would leave the screen blank.
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh(layout=True))
        self.set_interval(_POLL_SECONDS, self._run_poll_callbacks)
        if self._on_first_frame is not None:
            self.call_after_refresh(self._on_first_frame)

    def _run_poll_callbacks(self) -> None:
        for callback in self.poll_callbacks:
            callback()

    def refresh_data(self) -> None:
        """Show the current time and the changes that any process has written."""
        if not self.is_running:  # the interval can fire after the screens have closed
            return
        if self.state.refresh_data():
            for screen in self.host.screens:
                if screen.is_mounted:
                    screen.reload_data()
        controllers = self.load_controllers()
        controllers.pane.request_content()
        controllers.summaries.request_summaries()
        controllers.reminders.update_display()
        controllers.presence.update_presence(is_focused=self._is_terminal_focused)

    @override
    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.AppFocus | events.AppBlur):
            self._is_terminal_focused = isinstance(event, events.AppFocus)
        is_input = isinstance(event, events.Key | events.Paste | events.MouseDown | events.MouseUp)
        if is_input and not event.is_forwarded:
            controllers = self.load_controllers()
            controllers.presence.record_input()
            is_intercepted = controllers.reminders.intercept_input(event)
            if is_intercepted or (
                isinstance(event, events.Key) and await self._dispatch_key(event)
            ):
                self.app_focus = True
                if controllers.reminders.pending_interruptions:
                    self.call_later(controllers.reminders.update_display)
                return
        await super().on_event(event)

    async def _dispatch_key(self, event: events.Key) -> bool:
        """Run the command for `event` to completion. Return False to leave the key to Textual.

        Textual runs a key's binding only after it has forwarded later keys. Text that follows `a`
        in one burst, as on a slow connection, would then reach the calendar as commands, and a
        backspace would delete the wrong character.
        """
        screen = self.host.active_screen
        focused_widget = self.focused
        if focused_widget is not None:
            if focused_widget.check_consume_key(event.key, event.character):
                return False
            await _wait_for_queued_input(focused_widget)
        command_name = self.host.display_config.keymap.find_command(screen.screen_id, event)
        # A shortcut keeps its key when an upgrade gives that key to a new command.
        can_run_shortcut = command_name is None or command_name in LOW_PRECEDENCE_COMMAND_NAMES
        if can_run_shortcut and await self._run_shortcut(event.key):
            return True
        if command_name is not None and await self.run_command(command_name):
            return True
        if focused_widget is None:
            return False
        active_binding = screen.active_bindings.get(event.key)
        if active_binding is None or active_binding.node is not focused_widget:
            return False
        return await self.run_action(active_binding.binding.action, focused_widget)

    async def _run_shortcut(self, key: str) -> bool:
        controllers = self.load_controllers()
        shortcut = controllers.prediction.find_shortcut(key)
        if shortcut is not None:
            await controllers.suggestions.run_shortcut(shortcut)
        return shortcut is not None

    async def run_command(self, command_name: str, *, use_screen_handlers: bool = True) -> bool:
        """Run and record a command from a key, the palette or the mouse.

        The active screen's handler takes precedence over a controller's. Return False if neither
        handles the command.
        """
        prediction = self.load_controllers().prediction
        screen = self.host.active_screen
        command_name = screen.resolve_command(command_name)
        handler = screen.get_command_handlers().get(command_name) if use_screen_handlers else None
        self.state.status_message = ""
        prediction.invalidate_suggestion(command_name)
        action = prediction.capture_action(command_name)
        screen_count = len(self.screen_stack)
        previous_toasts = textual_internals.list_toasts(self)
        try:
            await invoke_callback(handler or partial(self._run_controller_handler, command_name))
        except SkipAction:
            return False
        except TactError as error:
            prediction.record_action(action)
            self._report_command_error(error)
            return True
        prediction.record_action(action)
        if len(self.screen_stack) > screen_count:  # they would cover the new dialog
            for toast in previous_toasts:
                textual_internals.remove_toast(self, toast)
        return True

    async def _run_controller_handler(self, command_name: str) -> None:
        controllers = self.load_controllers()
        handler = controllers.registry.find_handler(command_name)
        if handler is None:
            raise SkipAction
        last_submit_time = controllers.editor_worker.last_submit_time
        await invoke_callback(handler)
        # A submitted change is drawn once it has been written.
        has_submitted_change = controllers.editor_worker.last_submit_time != last_submit_time
        if self.screen is self._calendar_screen and not has_submitted_change:
            self._calendar_screen.redraw_calendar()

    def _report_command_error(self, error: TactError) -> None:
        self.load_controllers().prediction.record_error(error)
        self.host.show_error(error, timeout_seconds=_COMMAND_ERROR_TOAST_SECONDS)

    async def on_command_requested(self, message: CommandRequested) -> None:
        await self.run_command(message.command_name)

    def on_content_outdated(self) -> None:
        # Otherwise `refresh_data` creates the controllers and requests the content.
        if self._controllers is not None:
            self._controllers.pane.request_content()
            self._controllers.summaries.request_summaries()

    def on_error_occurred(self, message: ErrorOccurred) -> None:
        self.host.show_error(message.error)

    def action_run_linked_command(self, command_name: str) -> None:
        """Handle a link in a toast, which never refers to the active screen's selection."""
        self.call_later(partial(self.run_command, command_name, use_screen_handlers=False))

    def action_interrupt_next_time(self, delivery_id: int) -> None:
        """Handle the link in a notification's toast."""
        self.load_controllers().feedback.record_feedback(delivery_id, FeedbackAction.INTERRUPT_ME)

    @override
    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = DEFAULT_TOAST_SECONDS,
        markup: bool = False,
    ) -> None:
        """Sanitize the toast, and disable markup by default, because it holds the user's text."""
        super().notify(
            sanitize_lines(message),
            title=sanitize_text(title),
            severity=severity,
            timeout=timeout,
            markup=markup,
        )


async def _wait_for_queued_input(widget: Widget) -> None:
    """Wait until `widget` has processed the keys forwarded to it, unless it is closing."""
    processed_event = asyncio.Event()
    if widget.call_later(processed_event.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(processed_event.wait(), _INPUT_QUEUE_TIMEOUT_SECONDS)
