"""Opening, duplicating, deleting and completing the selected item."""

import copy

from tactful.calendar_store.errors import ErrorCode, TactError
from tactful.calendar_store.models import EditScope, ItemRef
from tactful.ui.tui.controllers.calendar.forms import FormController
from tactful.ui.tui.controllers.calendar.selection import (
    NoSelectionError,
    ask_edit_scope,
    close_details_dialog,
    load_selected_details,
    require_writable_calendar,
    show_undoable_status,
)
from tactful.ui.tui.controllers.details import DetailsController
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import EditorWorker
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.state import CalendarState, ViewName


class EventController:
    """Handles the item commands that need no form."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        editor_worker: EditorWorker,
        forms: FormController,
        details_controller: DetailsController,
    ) -> None:
        self._host = host
        self._state = state
        self._editor_worker = editor_worker
        self._forms = forms
        self._details_controller = details_controller

    def get_command_handlers(self) -> CommandHandlers:
        return {
            "open_selected": self._open_selection,
            "duplicate": self._duplicate_item,
            "add_call": self._add_call_link,
            "delete": self._delete_item,
            "tick": self._toggle_todo,
        }

    async def _open_selection(self) -> None:
        """Open the selected item, or else the form on a time grid, or else the day view."""
        screen = self._host.active_screen
        if screen.selected_item is not None:
            await self._details_controller.open_details(screen.selected_item.ref)
        elif screen.screen_id is not ScreenId.CALENDAR:
            raise NoSelectionError
        elif self._state.view_name.is_time_grid:
            await self._forms.open_form_at_cursor()
        else:
            self._state.view_name = ViewName.DAY

    def _duplicate_item(self) -> None:
        item_details = load_selected_details(self._host, self._state)

        def show_duplicate(ref: ItemRef) -> None:
            self._state.select_item(ref, item_details.draft.start)
            show_undoable_status(self._host, f"Duplicated {item_details.draft.title}")

        close_details_dialog(self._host)
        self._editor_worker.submit_call(
            lambda editor: editor.duplicate_item(item_details.ref), show_duplicate
        )

    def _add_call_link(self) -> None:
        """Request a link for the whole series. The provider creates it during the next sync."""
        item_details = load_selected_details(self._host, self._state)
        ref = item_details.ref
        draft = copy.replace(item_details.draft, is_call_requested=True)
        close_details_dialog(self._host)
        self._editor_worker.submit_call(
            lambda editor: editor.edit_item(ref, draft, EditScope.ALL, item_details.draft),
            lambda _: show_undoable_status(self._host, f"Requested a call link for {draft.title}"),
        )

    async def _delete_item(self) -> None:
        item_details = load_selected_details(self._host, self._state)
        require_writable_calendar(self._state, item_details.ref.calendar)

        def delete_occurrences(scope: EditScope) -> None:
            close_details_dialog(self._host)
            self._editor_worker.submit_call(
                lambda editor: editor.delete_item(item_details.ref, scope),
                lambda _: show_undoable_status(self._host, f"Deleted {item_details.draft.title}"),
            )

        await ask_edit_scope(self._host, "Delete", item_details, delete_occurrences)

    def _toggle_todo(self) -> None:
        item_details = load_selected_details(self._host, self._state)
        if not item_details.draft.is_todo:
            raise TactError("Only a to-do can be ticked off.", code=ErrorCode.NOT_A_TODO)
        prefix = "Reopened" if item_details.is_done else "Done:"
        close_details_dialog(self._host)
        self._editor_worker.submit_call(
            lambda editor: editor.set_todo_completed(
                item_details.ref, is_completed=not item_details.is_done
            ),
            lambda _: show_undoable_status(self._host, f"{prefix} {item_details.draft.title}"),
        )
