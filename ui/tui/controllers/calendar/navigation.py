"""Moving the cursor by key, by date and by search."""

from datetime import date
from functools import partial

from tactful.calendar_store.models import Occurrence
from tactful.ui.tui.controllers.calendar.moves import MoveController
from tactful.ui.tui.controllers.details import DetailsController
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.views.view_set import ViewSet
lazy from tactful.ui.tui.screens.events.search import SearchDialog
lazy from tactful.ui.tui.screens.go_to import GoToDialog


class NavigationController:
    """Moves the cursor. While a move is pending, the arrow keys move its event instead."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        views: ViewSet,
        move_controller: MoveController,
        details_controller: DetailsController,
    ) -> None:
        self._host = host
        self._state = state
        self._views = views
        self._move_controller = move_controller
        self._details_controller = details_controller

    def get_command_handlers(self) -> CommandHandlers:
        views = self._views
        return {
            "up": partial(self._move_vertically, -1),
            "down": partial(self._move_vertically, 1),
            "left": partial(self._move_horizontally, -1),
            "right": partial(self._move_horizontally, 1),
            "previous_event": lambda: views.current_view.select_adjacent_event(-1),
            "next_event": lambda: views.current_view.select_adjacent_event(1),
            "previous_page": lambda: views.current_view.step_page(-1),
            "next_page": lambda: views.current_view.step_page(1),
            "today": self._state.move_cursor_to_now,
            "go_to": self._open_go_to_dialog,
            "search": self._open_search_dialog,
        }

    def _move_vertically(self, direction: int) -> None:
        if self._state.pending_move is not None:
            self._move_controller.move_vertically(direction)
        else:
            self._views.current_view.move_vertically(direction)

    def _move_horizontally(self, direction: int) -> None:
        if self._state.pending_move is not None:
            self._move_controller.move_by_days(direction)
        else:
            self._views.current_view.move_horizontally(direction)

    async def _open_go_to_dialog(self) -> None:
        dialog = GoToDialog(self._host.display_config, self._state)
        await self._host.push_screen(dialog, self._select_day)

    def _select_day(self, day: date) -> None:
        self._views.current_view.select_day(day)
        self._host.redraw_calendar()

    async def _open_search_dialog(self) -> None:
        dialog = SearchDialog(self._host.display_config, self._state)
        await self._host.push_screen(dialog, self._select_search_result)

    async def _select_search_result(self, occurrence: Occurrence) -> None:
        self._state.select_item(occurrence.ref, occurrence.start)
        self._host.redraw_calendar()
        if self._state.selected_occurrence is None:  # its calendar is hidden, so no view shows it
            await self._details_controller.open_details(occurrence.ref)
