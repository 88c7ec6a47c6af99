"""Opening the details of an item, and the to-do list."""

from collections.abc import Callable

from tactful.calendar_store.models import ItemRef
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.calendar_store.queries.details import load_details
lazy from tactful.ui.tui.screens.events.details import DetailsDialog
lazy from tactful.ui.tui.screens.events.todos import TodoListDialog


class DetailsController:
    """Opens the dialogs on which item commands and suggestions work as on the calendar."""

    def __init__(
        self, host: ControllerHost, state: CalendarState, get_suggestion: Callable[[], str | None]
    ) -> None:
        self._host = host
        self._state = state
        self._get_suggestion = get_suggestion

    def get_command_handlers(self) -> CommandHandlers:
        return {"todos": self._open_todo_list}

    async def open_details(self, ref: ItemRef) -> None:
        dialog = DetailsDialog(
            self._host.display_config,
            self._state,
            load_details(self._state.reader, ref),
            get_suggestion=self._get_suggestion,
        )
        await self._host.push_screen(dialog)

    async def _open_todo_list(self) -> None:
        dialog = TodoListDialog(
            self._host.display_config, self._state, get_suggestion=self._get_suggestion
        )
        await self._host.push_screen(dialog)
