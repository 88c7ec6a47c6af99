"""Moving and resizing. Any number of steps is saved as one change, with one scope question."""

import copy
from datetime import date, datetime, timedelta, tzinfo
from functools import partial

from tactful.calendar_store.datetimes import to_local_time
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import EditScope, EventDraft, ItemRef
from tactful.ui.tui.controllers.calendar.forms import FormController
from tactful.ui.tui.controllers.calendar.selection import (
    NoSelectionError,
    ask_edit_scope,
    load_selected_details,
    require_writable_calendar,
    show_undoable_status,
)
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import EditorWorker
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.cursor import CursorPosition, clamp_day
from tactful.ui.tui.core.move import MOVE_STEP_MINUTES, PendingMove
from tactful.ui.tui.core.state import CalendarState, ViewName
lazy from tactful.ui.tui.screens.dialogs.question import create_organizer_question

_DAYS_PER_WEEK = 7


class MoveController:
    """Updates `CalendarState.pending_move`, and saves or cancels it."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        editor_worker: EditorWorker,
        forms: FormController,
    ) -> None:
        self._host = host
        self._state = state
        self._editor_worker = editor_worker
        self._forms = forms

    def get_command_handlers(self) -> CommandHandlers:
        return {
            "move_earlier": partial(self.move_vertically, -1),
            "move_later": partial(self.move_vertically, 1),
            "move_back": partial(self.move_by_days, -1),
            "move_on": partial(self.move_by_days, 1),
            "shorten": partial(self._resize_event, -1),
            "lengthen": partial(self._resize_event, 1),
            "drop": self._finish_move,
            "put_back": self._cancel_move,
        }

    def move_by_days(self, day_count: int) -> None:
        move = self._get_or_start_move()
        self._preview_move(move, copy.replace(move, day_offset=move.day_offset + day_count))

    def move_vertically(self, direction: int) -> None:
        """Move down (1) or up (-1): by a week in the month view, else by `MOVE_STEP_MINUTES`."""
        if self._state.view_name is ViewName.MONTH:
            self.move_by_days(direction * _DAYS_PER_WEEK)
            return
        move = self._get_or_start_move()
        minute_offset = move.minute_offset + direction * MOVE_STEP_MINUTES
        self._preview_move(move, copy.replace(move, minute_offset=minute_offset))

    def _resize_event(self, direction: int) -> None:
        move = self._get_or_start_move()
        if move.origin.is_todo:
            raise TactError("Cannot resize a to-do: it has a due time and no duration.")
        step = 1 if move.origin.is_all_day else MOVE_STEP_MINUTES
        duration_offset = move.duration_offset + direction * step
        self._preview_move(move, copy.replace(move, duration_offset=duration_offset))

    def _get_or_start_move(self) -> PendingMove:
        move = self._state.pending_move
        if move is None:
            if self._state.selected_occurrence is None:
                raise NoSelectionError
            move = PendingMove(origin=self._state.selected_occurrence)
        require_writable_calendar(self._state, move.origin.calendar)
        return move

    def _preview_move(self, previous_move: PendingMove, move: PendingMove) -> None:
        """Show `move`, unless it changes nothing or leaves the supported date range."""
        day = date.fromordinal(move.target.start.toordinal())
        if move.target != previous_move.target and day == clamp_day(day):
            self._state.pending_move = move
            self._state.move_cursor(CursorPosition(day=day, occurrence=move.target))
            self._editor_worker.preload_resource()

    def _cancel_move(self) -> None:
        move = self._state.pending_move
        if move is None:
            return
        self._state.pending_move = None
        self._state.selected_occurrence = None
        if not move.is_new_event:
            self._state.select_item(move.origin.ref, move.origin.start)

    async def _finish_move(self) -> None:
        move = self._state.pending_move
        if move is None:
            return
        self._cancel_move()
        self._host.redraw_calendar()
        if move.is_new_event:
            draft = EventDraft(title="", start=move.target.start, end=move.target.end)
            await self._forms.open_form(draft)
        elif move.target != move.origin:
            await self._save_move(move)

    async def _save_move(self, move: PendingMove) -> None:
        item_details = load_selected_details(self._host, self._state)
        require_writable_calendar(self._state, item_details.draft.calendar)
        draft = _apply_move(move, item_details.draft, self._state.now.tzinfo)

        def show_moved_item(ref: ItemRef) -> None:
            self._state.select_item(ref, move.target.start)
            formatter = self._host.display_config.formatter
            span_text = formatter.format_span(move.target.start, move.target.end)
            show_undoable_status(self._host, f"{draft.title} is now {span_text}")

        def write_draft(scope: EditScope) -> None:
            self._editor_worker.submit_call(
                lambda editor: editor.edit_item(item_details.ref, draft, scope, item_details.draft),
                show_moved_item,
            )

        ask_scope = partial(ask_edit_scope, self._host, "Move", item_details, write_draft)
        warning = create_organizer_question(
            self._host.display_config, item_details, draft, self._state.reader.own_addresses
        )
        if warning is None:
            await ask_scope()
        else:
            await self._host.push_screen(warning, lambda _: ask_scope())


def _apply_move(move: PendingMove, draft: EventDraft, local_zone: tzinfo | None) -> EventDraft:
    """Return `draft` with the start and end that result from `move`."""
    assert draft.start is not None  # an item without a start is not shown in any view
    if draft.is_todo:
        start = move.shift_start(to_local_time(draft.start, local_zone))
        if due := move.origin.overdue_since:
            start += timedelta(days=move.origin.start.toordinal() - due.toordinal())
    else:
        start = move.target.start
    end = None
    if draft.end is not None:
        end = _convert_to_original_zone(move.target.end, draft.end, local_zone)
    return copy.replace(
        draft, start=_convert_to_original_zone(start, draft.start, local_zone), end=end
    )


def _convert_to_original_zone(
    new_time: date, original_time: date, local_zone: tzinfo | None
) -> date:
    """Return `new_time` in the zone of `original_time`, or floating if that is floating."""
    if not isinstance(new_time, datetime) or not isinstance(original_time, datetime):
        return new_time
    original_zone = original_time.tzinfo
    return new_time.astimezone(original_zone or local_zone).replace(tzinfo=original_zone)
