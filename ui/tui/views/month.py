"""The month view: a grid of day cells."""

from datetime import date, datetime, timedelta
from typing import override

from tactful.calendar_store.datetimes import MONTH_NAMES, WEEKDAY_NAMES, add_months
from tactful.calendar_store.models import Occurrence
from tactful.ui.presentation.occurrences.status_marks import get_event_status
from tactful.ui.tui.core.cursor import CursorPosition, is_in_all_day_band
from tactful.ui.tui.core.theme import ColorTheme, StyleSet
from tactful.ui.tui.views.base import CalendarView
from tactful.ui.tui.views.dates import format_month_range, get_month_page, get_week_number
from tactful.ui.tui.views.event_drawing import (
    draw_event_block,
    draw_event_line,
    draw_location_tags,
    draw_trailing_marks,
    format_title,
    format_trailing_marks,
    make_marker_span,
)
from tactful.ui.tui.views.layout import divide_evenly
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.geometry import Region

_WEEK_NUMBER_WIDTH = 3
_MIN_WIDTH_FOR_MONTH_NAME = 12
_MIN_WIDTH_FOR_MARKER_SPACE = 13
_MIN_WIDTH_FOR_START_TIME = 17


class MonthView(CalendarView):
    """Shows the whole weeks that cover the cursor's month."""

    MIN_WIDTH_BESIDE_PANE = 130

    _has_start_times = False  # for all columns, whose widths can differ by one cell

    @override
    def get_page(self) -> tuple[date, int]:
        return get_month_page(self.state, self.state.cursor_day)

    @override
    def format_page_title(self) -> str:
        return format_month_range(self.state.cursor_day, self.state.cursor_day)

    @override
    def step_page(self, direction: int) -> None:
        self.select_day(add_months(self.state.cursor_day, direction))

    @override
    def handle_mouse_wheel(self, direction: int) -> None:
        if not self.state.pending_move:
            self.step_page(direction)

    @override
    def move_vertically(self, direction: int) -> None:
        self.select_day(self.state.cursor_day + timedelta(weeks=direction))

    @override
    def draw_page(self, canvas: Canvas, region: Region, theme: ColorTheme) -> None:
        styles = theme.page_styles
        first_day, day_count = self.get_page()
        occurrences_by_day = self.state.group_occurrences_by_day(first_day, day_count)
        has_week_numbers = self.state.settings.week_numbers
        left = region.x + _WEEK_NUMBER_WIDTH if has_week_numbers else region.x
        columns = divide_evenly(left, region.right, 7)
        self._has_start_times = min(column.size for column in columns) > _MIN_WIDTH_FOR_START_TIME
        for index, column in enumerate(columns):
            weekday_name = WEEKDAY_NAMES[(first_day.weekday() + index) % 7]
            canvas.draw_text(column.start + 2, region.y, weekday_name[:3], styles.muted)

        top_border = "".join("┼" + "─" * (column.size - 1) for column in columns)
        side_borders = "".join("│" + " " * (column.size - 1) for column in columns)
        week_rows = divide_evenly(region.y + 1, region.bottom, day_count // 7)
        for week_index, (top, height) in enumerate(week_rows):
            week_start = first_day + timedelta(weeks=week_index)
            for y in range(top, top + height):
                canvas.draw_text(left, y, top_border if y == top else side_borders, styles.line)
            if has_week_numbers:
                canvas.draw_text(region.x, top, f"{get_week_number(week_start):>2}", styles.muted)
            for index, column in enumerate(columns):
                day = week_start + timedelta(days=index)
                day_region = Region(column.start + 1, top, column.size - 1, height)
                self._draw_day(canvas, day_region, theme, day, occurrences_by_day[day])

    def _draw_day(
        self,
        canvas: Canvas,
        region: Region,
        theme: ColorTheme,
        day: date,
        occurrences: list[Occurrence],
    ) -> None:
        state = self.state
        styles = theme.page_styles
        if day == state.cursor_day and not state.selected_occurrence:
            styles = theme.cursor_styles
            cursor_region = region if theme.has_color else region._replace(height=1)
            canvas.fill_region(cursor_region, styles.text)
        tag_x = self._draw_day_number(canvas, region, theme, day, styles)
        canvas.add_click_target(region, CursorPosition(day))

        visible_count = max(region.height - 1, 0)
        all_occurrences = occurrences
        occurrences = [
            occurrence for occurrence in occurrences if not occurrence.is_working_location
        ]
        tag_right = region.right
        if len(occurrences) > visible_count:
            occurrences.sort(key=lambda occurrence: not occurrence.is_attended)
            overflow_text = f" +{len(occurrences) - visible_count}"
            tag_right -= len(overflow_text)
            canvas.draw_text(tag_right, region.y, overflow_text, styles.accent)
        tag_region = Region(tag_x, region.y, tag_right - tag_x, 1)
        draw_location_tags(canvas, tag_region, theme, state, day, all_occurrences)
        selected_index = 0
        if day == state.cursor_day and state.selected_occurrence in occurrences:
            selected_index = occurrences.index(state.selected_occurrence)
        first_index = max(selected_index - visible_count + 1, 0)
        visible_occurrences = occurrences[first_index : first_index + visible_count]
        line_styles = styles if theme.has_color else theme.page_styles
        for y, occurrence in enumerate(visible_occurrences, region.y + 1):
            line_region = Region(region.x, y, region.width, 1)
            self._draw_occurrence(canvas, line_region, theme, day, occurrence, line_styles)

    def _draw_day_number(
        self, canvas: Canvas, region: Region, theme: ColorTheme, day: date, styles: StyleSet
    ) -> int:
        """Return the column after the number."""
        text = str(day.day)
        if day.day == 1 and region.width >= _MIN_WIDTH_FOR_MONTH_NAME:
            text += f" {MONTH_NAMES[day.month - 1][:3]}"
        if day == self.state.now.date():
            style = theme.badge_style
        elif day.month == self.state.cursor_day.month:
            style = styles.strong
        else:
            style = styles.muted
        return canvas.draw_text(region.x, region.y, f" {text} ", style)

    def _draw_occurrence(
        self,
        canvas: Canvas,
        region: Region,
        theme: ColorTheme,
        day: date,
        occurrence: Occurrence,
        styles: StyleSet,
    ) -> None:
        state = self.state
        position = CursorPosition(day, occurrence=occurrence)
        start = occurrence.start
        time_text = ""
        if self._has_start_times and isinstance(start, datetime) and start.date() == day:
            time_text = f"{self.formatter.format_time(start)} "
        text = time_text + format_title(occurrence)
        if is_in_all_day_band(occurrence) or occurrence == state.selected_occurrence:
            draw_event_block(canvas, region, theme, state, position, title_lines=[text])
            return
        marker_span = make_marker_span(state, theme, occurrence.calendar, styles)
        status_mark = get_event_status(occurrence).value
        marker_text = f"{status_mark} " if status_mark else marker_span.text
        if region.width - len(time_text) < _MIN_WIDTH_FOR_MARKER_SPACE:
            marker_text = marker_text.rstrip()
        x = canvas.draw_text(region.x, region.y, marker_text, marker_span.style)
        style = styles.muted if state.is_finished(occurrence) else styles.text
        text_region = Region(x, region.y, region.right - x, 1)
        marks = format_trailing_marks(state, occurrence)
        text_region = draw_trailing_marks(canvas, text_region, marks, text, styles.muted)
        draw_event_line(canvas, text_region, occurrence, text, style)
        canvas.add_click_target(region, position)
