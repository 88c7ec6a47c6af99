"""The agenda view: two weeks as a list."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import override

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.models import Occurrence
from tactful.ui.presentation.occurrences.occurrence_text import format_list_time
from tactful.ui.tui.core.cursor import CursorPosition, clamp_day
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import ColorTheme
from tactful.ui.tui.views.base import CalendarView
from tactful.ui.tui.views.event_drawing import (
    draw_location_tags,
    make_occurrence_spans,
)
from tactful.ui.tui.widgets.canvas import Canvas, TextSpan
from tactful.ui.tui.widgets.geometry import Region

_DAY_COUNT = 14
_CALENDAR_COLUMN_WIDTH = 12
_RELATIVE_DAY_NAMES = frozendict({-1: "Yesterday", 0: "Today", 1: "Tomorrow"})

type _AgendaLine = CursorPosition | None
"""An occurrence, a day heading (a position without an occurrence), or a blank line (None)."""


class AgendaView(CalendarView):
    """Lists the days that have occurrences, plus today and the cursor's day."""

    def __init__(self, state: CalendarState, formatter: DateFormatter) -> None:
        super().__init__(state, formatter)
        self._first_day = state.cursor_day
        self._top_index = 0

    def _start_page_at(self, first_day: date) -> None:
        self._first_day = first_day
        self._top_index = 0

    @override
    def get_page(self) -> tuple[date, int]:
        if not 0 <= (self.state.cursor_day - self._first_day).days < _DAY_COUNT:
            self._start_page_at(self.state.cursor_day)
        return self._first_day, _DAY_COUNT

    @override
    def step_page(self, direction: int) -> None:
        first_day, day_count = self.get_page()
        self._start_page_at(clamp_day(first_day + timedelta(days=direction * day_count)))
        self.select_day(self._first_day)

    @override
    def select_day(self, day: date) -> None:
        """Move to `day`, and select its first occurrence."""
        state = self.state
        state.move_cursor(CursorPosition(day))
        occurrences = state.group_occurrences_by_day(*self.get_page())[state.cursor_day]
        if occurrences:
            occurrence = min(occurrences, key=lambda occurrence: occurrence.is_working_location)
            state.move_cursor(CursorPosition(day, occurrence=occurrence))

    @override
    def move_vertically(self, direction: int) -> None:
        self.select_adjacent_event(direction)

    def _list_lines(self) -> list[_AgendaLine]:
        state = self.state
        lines: list[_AgendaLine] = []
        for day, occurrences in state.group_occurrences_by_day(*self.get_page()).items():
            if occurrences or day in (state.cursor_day, state.now.date()):
                lines.append(None)
                lines.append(CursorPosition(day))
                lines.extend(
                    CursorPosition(day, occurrence=occurrence)
                    for occurrence in occurrences
                    if not occurrence.is_working_location
                )
        return lines

    def _scroll_to_cursor(self, lines: list[_AgendaLine], visible_count: int) -> None:
        """Keep the cursor's line visible, with two lines of context above it."""
        state = self.state
        cursor_line = CursorPosition(state.cursor_day, occurrence=state.selected_occurrence)
        if cursor_line not in lines:
            cursor_line = CursorPosition(state.cursor_day)
        cursor_index = lines.index(cursor_line)
        top_index = min(self._top_index, cursor_index - 2)
        self._top_index = max(top_index, cursor_index - visible_count + 1, 0)

    @override
    def draw_page(self, canvas: Canvas, region: Region, theme: ColorTheme) -> None:
        lines = self._list_lines()
        occurrences_by_day = self.state.group_occurrences_by_day(*self.get_page())
        visible_count = region.height - 1
        self._scroll_to_cursor(lines, visible_count)
        end_index = self._top_index + visible_count
        for y, line in enumerate(lines[self._top_index : end_index], region.y):
            if line is None:
                continue
            line_region = Region(region.x + 1, y, region.width - 2, 1)
            canvas.add_click_target(line_region, line)
            if line.occurrence:
                self._draw_occurrence(canvas, line_region, theme, line.day, line.occurrence)
            else:
                x = self._draw_day_heading(canvas, line_region, theme, line.day)
                tag_region = Region(x, y, line_region.right - x, 1)
                occurrences = occurrences_by_day[line.day]
                draw_location_tags(canvas, tag_region, theme, self.state, line.day, occurrences)

        hidden_counts = {
            "↑": _count_occurrences(lines[: self._top_index]),
            "↓": _count_occurrences(lines[end_index:]),
        }
        text = "  ".join(f"{arrow}{count} more" for arrow, count in hidden_counts.items() if count)
        x = region.right - len(text) - 1
        canvas.draw_text(x, region.bottom - 1, text, theme.page_styles.accent)

    def _draw_day_heading(
        self, canvas: Canvas, region: Region, theme: ColorTheme, day: date
    ) -> int:
        """Return the column after the heading's text."""
        state = self.state
        has_cursor = day == state.cursor_day and not state.selected_occurrence
        styles = theme.cursor_styles if has_cursor else theme.page_styles
        days_from_today = (day - state.now.date()).days
        date_style = styles.strong if days_from_today else theme.badge_style
        spans = [TextSpan(f" {self.formatter.format_date(day)} ", date_style)]
        if days_from_today in _RELATIVE_DAY_NAMES:
            spans.append(TextSpan(f" {_RELATIVE_DAY_NAMES[days_from_today]} ", styles.muted))
        canvas.draw_text(region.x, region.y, "─" * region.width, styles.line)
        return canvas.draw_spans(region.x, region.y, spans)

    def _draw_occurrence(
        self, canvas: Canvas, region: Region, theme: ColorTheme, day: date, occurrence: Occurrence
    ) -> None:
        state = self.state
        has_cursor = occurrence == state.selected_occurrence and day == state.cursor_day
        styles = theme.cursor_styles if has_cursor else theme.page_styles
        time_text = format_list_time(self.formatter, day, occurrence)
        time_width = 13 if self.formatter.clock_hours == 24 else 17
        spans = [
            TextSpan(f" {time_text:<{time_width}}", styles.muted),
            *make_occurrence_spans(state, theme, occurrence, styles),
        ]
        calendar_x = region.right - _CALENDAR_COLUMN_WIDTH - 1
        canvas.fill_region(region, styles.text)
        canvas.draw_spans(region.x, region.y, spans, calendar_x - 1)
        canvas.draw_text(
            calendar_x, region.y, occurrence.calendar, styles.muted, _CALENDAR_COLUMN_WIDTH
        )


def _count_occurrences(lines: Iterable[_AgendaLine]) -> int:
    return sum(1 for line in lines if line and line.occurrence)
