"""The zoom level, the folds and the scroll position of a time grid."""

from collections.abc import Mapping, Sequence
from datetime import date

from tactful.calendar_store.models import Occurrence
from tactful.ui.tui.core.cursor import get_minute_of_day, get_working_minutes, is_in_all_day_band
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.views.hour_rows import (
    ALL_HOURS,
    HourRows,
    build_hour_rows,
    extend_hours,
    list_hours,
)
from tactful.ui.tui.views.layout import get_minute_range

_DEFAULT_ROW_MINUTES = 30
_FINE_ROW_MINUTES = 15
_WHEEL_MINUTES = 60
_CONTEXT_LINE_COUNT = 2  # below the cursor and the current time

type OccurrencesByDay = Mapping[date, Sequence[Occurrence]]


class GridViewport:
    """Chooses the visible lines of each frame.

    An hour stays unfolded until the page changes, so that no row moves under the pointer.
    """

    def __init__(self, state: CalendarState) -> None:
        self._state = state
        self._page_key: object = None
        self._unfolded_hours: frozenset[int] = frozenset()
        self._top_minute: int | None = None
        self._drawn_row_minutes = state.row_minutes

    def unfold_hours(self, hours: range) -> None:
        self._unfolded_hours = self._unfolded_hours.union(hours)

    def scroll_rows(self, direction: int) -> None:
        """Unfold all hours, and scroll down (1) or up (-1) without moving the cursor."""
        self.unfold_hours(ALL_HOURS)
        scroll_minutes = direction * _WHEEL_MINUTES
        self._top_minute = (self._top_minute or 0) + scroll_minutes
        self._state.should_follow_cursor = False

    def update_layout(
        self, occurrences_by_day: OccurrencesByDay, height: int
    ) -> tuple[HourRows, int]:
        """Return the page's lines, and the index of the first one that is visible in `height`."""
        state = self._state
        working_minutes = get_working_minutes(state.settings.working_hours)
        working_hours = list_hours(working_minutes.start, working_minutes.stop)
        minute_ranges = [
            get_minute_range(day, occurrence)
            for day, occurrences in occurrences_by_day.items()
            for occurrence in occurrences
            if not is_in_all_day_band(occurrence)
        ]
        required_hours = {*(hour % 24 for hour in working_hours), state.cursor_minute // 60}
        for minute_range in set(minute_ranges):
            required_hours.update(list_hours(*minute_range))
        if state.now.date() in occurrences_by_day:
            required_hours.add(state.now.hour)

        page_key = (next(iter(occurrences_by_day)), height)
        is_new_layout = page_key != self._page_key or state.row_minutes != self._drawn_row_minutes
        if is_new_layout and not state.pending_move:
            if state.is_zoom_automatic:
                fine_rows = build_hour_rows(frozenset(required_hours), _FINE_ROW_MINUTES)
                has_enough_space = len(fine_rows.lines) <= height
                state.row_minutes = _FINE_ROW_MINUTES if has_enough_space else _DEFAULT_ROW_MINUTES
            self._unfolded_hours = extend_hours(
                required_hours, working_hours, state.row_minutes, height
            )
            self._page_key = page_key
            self._drawn_row_minutes = state.row_minutes
            self._top_minute = None
        self._unfolded_hours |= required_hours

        rows = build_hour_rows(self._unfolded_hours, state.row_minutes)
        if self._top_minute is None:
            top_line = self._choose_top_line(rows, height, working_hours, minute_ranges)
            if state.cursor_day == state.now.date():
                now_line = rows.find_line(get_minute_of_day(state.now))
                top_line = max(top_line, now_line - height + _CONTEXT_LINE_COUNT + 1)
        else:
            top_line = rows.find_line(self._top_minute)
        selection = state.selected_occurrence
        if state.should_follow_cursor and not (selection and is_in_all_day_band(selection)):
            cursor_line = rows.find_line(state.cursor_minute)
            top_line = max(
                min(top_line, cursor_line), cursor_line - height + _CONTEXT_LINE_COUNT + 1
            )
        top_line = max(0, min(top_line, len(rows.lines) - height))
        self._top_minute = rows.lines[top_line].minute
        return rows, top_line

    def _choose_top_line(
        self,
        rows: HourRows,
        height: int,
        working_hours: range,
        minute_ranges: list[tuple[int, int]],
    ) -> int:
        """Return the first line of the working hours, or an earlier one that shows more events."""
        start_lines = [rows.find_line(start_minute) for start_minute, _ in minute_ranges]
        work_line = rows.find_line(working_hours.start * 60)
        if not start_lines:
            return work_line
        candidates = {work_line, *(line for line in start_lines if line < work_line)}
        return max(
            candidates,
            key=lambda top: (sum(top <= line < top + height for line in start_lines), top),
        )
