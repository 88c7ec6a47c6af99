"""Running the suggested sequence and the user's shortcuts."""

from datetime import date

from tactful.assistant.models import Shortcut
from tactful.assistant.prediction.models import GO_TO_ACTION, SuggestedStep
from tactful.assistant.prediction.relative_days import decode_relative_day
from tactful.ui.tui.controllers.assistant.prediction import PredictionController
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.registry import CommandRegistry
from tactful.ui.tui.core.commands import COMMANDS_BY_NAME, CommandHandlers, ScreenId
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.views.view_set import ViewSet
lazy from tactful.ui.tui.screens.dialogs.dialog import Dialog
lazy from tactful.ui.tui.screens.dialogs.question import QuestionDialog


class SuggestionController:
    """Runs commands that the user did not name, and so confirms the destructive ones."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        views: ViewSet,
        registry: CommandRegistry,
        prediction: PredictionController,
    ) -> None:
        self._host = host
        self._state = state
        self._views = views
        self._registry = registry
        self._prediction = prediction

    def get_command_handlers(self) -> CommandHandlers:
        return {"suggestion": self._run_suggestion}

    async def run_shortcut(self, shortcut: Shortcut) -> None:
        """Run the shortcut's commands until one opens a dialog or is unavailable."""
        for command_name in shortcut.actions:
            if command_name == self._state.view_name:
                continue
            screen = self._host.active_screen
            if not self._is_available(command_name) and isinstance(screen, Dialog):
                screen.close_dialog()
            if not self._is_available(command_name):
                self._show_stop_status("shortcut", command_name)
                return
            await self._run_with_confirmation(command_name)
            if self._host.active_screen.screen_id is not ScreenId.CALENDAR:
                return

    def _is_available(self, command_name: str) -> bool:
        return command_name in self._registry.list_available_commands(self._host.active_screen)

    async def _run_suggestion(self) -> None:
        """Run the suggested steps until one is unavailable. None of them writes anything."""
        suggestion = self._prediction.get_suggestion()
        if not suggestion:
            self._host.show_status("Nothing to suggest here yet.")
            return
        for step in suggestion:
            if not await self._run_step(step):
                break
        # The user may accept the next suggestion immediately, so do not wait for a pause.
        self._host.schedule_call(self._prediction.request_prediction)

    async def _run_step(self, step: SuggestedStep) -> bool:
        """Return False if the step does not apply to the active screen."""
        for command_name in (*step.cursor_moves, step.action):
            if command_name == self._state.view_name:
                continue
            if not self._is_available(command_name):
                self._show_stop_status("suggestion", command_name)
                return False
            if command_name == GO_TO_ACTION and step.target_day:
                self._go_to_day(decode_relative_day(step.target_day, self._state.now.date()))
            else:
                await self._host.run_command(command_name)
        return True

    def _go_to_day(self, day: date) -> None:
        self._prediction.invalidate_suggestion(GO_TO_ACTION)
        self._prediction.record_action(self._prediction.capture_action(GO_TO_ACTION, day))
        self._views.current_view.select_day(day)

    def _show_stop_status(self, subject: str, command_name: str) -> None:
        label = command_name.replace("_", " ")
        self._host.show_status(f"The {subject} stopped: “{label}” does not apply here.")

    async def _run_with_confirmation(self, command_name: str) -> None:
        """Run `command_name`. If it is destructive, first ask in a dialog."""
        command = COMMANDS_BY_NAME[command_name]
        if not command.is_destructive:
            await self._host.run_command(command_name)
            return
        item = self._host.active_screen.selected_item
        if command_name == "delete" and item is not None:
            text = f"{command.title} “{item.title}”?"
        else:
            text = f"{command.title}?"
        question = QuestionDialog[str](
            self._host.display_config, "Shortcut", text, {"close": None, "go_ahead": command_name}
        )
        await self._host.push_screen(question, self._host.run_command)
