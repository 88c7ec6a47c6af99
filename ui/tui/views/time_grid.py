"""The base of time grids: a column of hours for each day, below a band of all-day events."""

from datetime import date
from typing import ClassVar, NamedTuple, override

from tactful.calendar_store.datetimes import WEEKDAY_NAMES, DateFormatter
from tactful.calendar_store.models import Occurrence
from tactful.ui.tui.core.cursor import (
    MINUTES_PER_DAY,
    CursorPosition,
    is_in_all_day_band,
)
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import ColorTheme
from tactful.ui.tui.views.all_day_band import draw_all_day_band
from tactful.ui.tui.views.base import CalendarView
from tactful.ui.tui.views.dates import get_week_number
from tactful.ui.tui.views.day_column import DayColumn
from tactful.ui.tui.views.event_drawing import draw_location_tags
from tactful.ui.tui.views.grid_viewport import GridViewport
from tactful.ui.tui.views.hour_axis import HourAxis, get_clock_change_hours
from tactful.ui.tui.views.hour_rows import HourRows
from tactful.ui.tui.views.layout import (
    EventBlock,
    build_day_blocks,
    divide_evenly,
    get_minute_range,
)
from tactful.ui.tui.widgets.canvas import Canvas, TextSpan
from tactful.ui.tui.widgets.geometry import Region

_ALL_DAY_ROW = -1
_MIN_WIDTH_FOR_FULL_WEEKDAY = 26
_MIN_WIDTH_FOR_CLOCK_CHANGE_LABEL = 11


class _CursorStop(NamedTuple):
    """A target of the up and down keys: an occurrence at its first row, or a free row."""

    row: int
    occurrence: Occurrence | None = None


class TimeGridView(CalendarView):
    """The navigation and drawing that all pages of days share."""

    MIN_WIDTH_FOR_TAG_IN_HEADING: ClassVar[int] = 18
    """If any column is narrower, all working locations are drawn below the all-day band."""

    def __init__(self, state: CalendarState, formatter: DateFormatter) -> None:
        super().__init__(state, formatter)
        self.viewport = GridViewport(state)

    def _list_cursor_day_occurrences(self) -> list[Occurrence]:
        return self.state.group_occurrences_by_day(*self.get_page())[self.state.cursor_day]

    @override
    def select_day(self, day: date) -> None:
        """Move to `day` at the same time of day, and select the occurrence there, if any."""
        state = self.state
        state.move_cursor(CursorPosition(day))
        cursor_row = state.cursor_minute // state.row_minutes
        occurrences = self._list_cursor_day_occurrences()
        blocks = build_day_blocks(state.cursor_day, occurrences, state.row_minutes)
        for block in sorted(blocks, key=lambda block: block.occurrence.is_attended):
            if block.start <= cursor_row < block.end:
                state.selected_occurrence = block.occurrence

    @override
    def move_vertically(self, direction: int) -> None:
        """Step through the day's all-day events, then its timed events and free rows."""
        state = self.state
        cursor_stops = self._list_cursor_stops()
        if state.selected_occurrence:
            occurrences = [stop.occurrence for stop in cursor_stops]
            is_listed = state.selected_occurrence in occurrences
            index = occurrences.index(state.selected_occurrence) if is_listed else 0
        else:
            index = cursor_stops.index(_CursorStop(row=state.cursor_minute // state.row_minutes))
        row, occurrence = cursor_stops[max(0, min(index + direction, len(cursor_stops) - 1))]
        minute = None if occurrence else row * state.row_minutes
        state.move_cursor(CursorPosition(state.cursor_day, minute=minute, occurrence=occurrence))

    def _list_cursor_stops(self) -> list[_CursorStop]:
        state = self.state
        occurrences = self._list_cursor_day_occurrences()
        blocks = build_day_blocks(state.cursor_day, occurrences, state.row_minutes)
        free_rows = set(range(MINUTES_PER_DAY // state.row_minutes))
        for block in blocks:
            free_rows.difference_update(range(block.start, block.end))
        if not state.selected_occurrence:
            free_rows.add(state.cursor_minute // state.row_minutes)
        band_occurrences = filter(is_in_all_day_band, occurrences)
        cursor_stops = [
            *(
                _CursorStop(row=_ALL_DAY_ROW, occurrence=band_occurrence)
                for band_occurrence in band_occurrences
            ),
            *(_CursorStop(row=block.start, occurrence=block.occurrence) for block in blocks),
            *(_CursorStop(row=row) for row in free_rows),
        ]
        return sorted(cursor_stops, key=lambda stop: stop.row)

    @override
    def is_ahead_of_cursor(self, position: CursorPosition, direction: int) -> bool:
        occurrence = position.occurrence
        if position.day != self.state.cursor_day or occurrence is None:
            return super().is_ahead_of_cursor(position, direction)
        if is_in_all_day_band(occurrence):
            return direction < 0
        start_minute, _end_minute = get_minute_range(position.day, occurrence)
        return (start_minute - self.state.cursor_minute) * direction >= 0

    @override
    def handle_mouse_wheel(self, direction: int) -> None:
        self.viewport.scroll_rows(direction)

    @override
    def draw_page(self, canvas: Canvas, region: Region, theme: ColorTheme) -> None:
        state = self.state
        occurrences_by_day = state.group_occurrences_by_day(*self.get_page())
        axis = HourAxis(canvas, theme, state, self.formatter, region.width)
        extents = divide_evenly(region.x + axis.gutter_width, region.right, len(occurrences_by_day))
        columns = dict(zip(occurrences_by_day, extents, strict=True))
        band = draw_all_day_band(canvas, region, theme, state, self.formatter, columns)

        # One row above the hours and one below them count the events that are scrolled away.
        available_height = max(region.bottom - band.bottom - 2, 1)
        rows, top_line = self.viewport.update_layout(occurrences_by_day, available_height)
        lines = rows.lines[top_line : top_line + available_height]
        grid_region = Region(region.x, band.bottom + 1, region.width, len(lines))
        axis.draw_grid(grid_region, lines, columns)
        axis.draw_outer_folds(grid_region, lines)
        axis.draw_zone_names(region.x, band.bottom)
        if state.settings.week_numbers:
            week_number = get_week_number(state.get_week_start(state.cursor_day))
            canvas.draw_text(region.x + 1, region.y, f"W{week_number}", theme.page_styles.muted)

        min_width = min(extent.size for extent in extents)
        for day, (x, width) in columns.items():
            occurrences = occurrences_by_day[day]
            heading_region = Region(x + 1, region.y, width - 1, 1)
            tag_x = self._draw_day_heading(canvas, heading_region, theme, day) + 1
            if min_width >= self.MIN_WIDTH_FOR_TAG_IN_HEADING:
                tag_region = Region(tag_x, region.y, x + width - tag_x, 1)
            else:
                tag_region = heading_region._replace(y=band.bottom)
            draw_location_tags(canvas, tag_region, theme, state, day, occurrences)
            day_column = DayColumn(
                canvas=canvas,
                region=Region(x + 1, grid_region.y, width - 1, grid_region.height),
                theme=theme,
                state=state,
                formatter=self.formatter,
                day=day,
                top_line=top_line,
            )
            if day == state.cursor_day and not state.selected_occurrence:
                day_column.draw_cursor(rows.find_line(state.cursor_minute))
            day_column.draw_blocks(_build_line_blocks(day, occurrences, rows))

    def _draw_day_heading(
        self, canvas: Canvas, region: Region, theme: ColorTheme, day: date
    ) -> int:
        """Return the column after the heading."""
        state = self.state
        styles = theme.page_styles
        if day == state.now.date():
            style = theme.badge_style
        elif day == state.cursor_day:
            style = styles.accent
        else:
            style = styles.muted
        weekday_name = WEEKDAY_NAMES[day.weekday()]
        if region.width < _MIN_WIDTH_FOR_FULL_WEEKDAY:
            weekday_name = weekday_name[:3]
        heading = f" {weekday_name} {day.day} "
        if len(heading) > region.width:
            heading = heading.strip().rjust(region.width)

        change_hours = get_clock_change_hours(day, state.now.tzinfo)
        change_text = f"{change_hours:+g}h"
        if change_hours and region.width < len(heading + change_text):
            # Truncated to "+1", the clock change would look like a count of hidden events.
            heading = f" {day.day} "
        end_x = canvas.draw_text(region.x, region.y, heading, style)
        if change_hours:
            free_width = region.right - end_x
            if free_width >= _MIN_WIDTH_FOR_CLOCK_CHANGE_LABEL:
                change_text = f"clocks {change_text}"
            change_span = TextSpan(change_text, styles.alert)
            end_x = canvas.draw_spans(end_x, region.y, [change_span], region.right)
        canvas.add_click_target(region, CursorPosition(day))
        return end_x


def _build_line_blocks(
    day: date, occurrences: list[Occurrence], rows: HourRows
) -> list[EventBlock]:
    """Return the day's blocks with line indexes as their ranges. No block contains a fold."""
    blocks = build_day_blocks(day, occurrences, rows.row_minutes)
    for block in blocks:
        offset = rows.find_line(block.start * rows.row_minutes) - block.start
        block.start += offset
        block.end += offset
    return blocks
