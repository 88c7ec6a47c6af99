"""The time grids of one day, three days, the work week and the whole week."""

from datetime import date, timedelta
from typing import override

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.working_days import find_weekday_span
from tactful.ui.tui.core.cursor import CursorPosition
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import ColorTheme
from tactful.ui.tui.views.time_grid import TimeGridView
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.geometry import Region

_SHORT_PAGE_DAY_COUNT = 3


class DayView(TimeGridView):
    """Shows the cursor's day."""

    @override
    def get_page(self) -> tuple[date, int]:
        return self.state.cursor_day, 1

    @override
    def format_page_title(self) -> str:
        return self.formatter.format_date(self.state.cursor_day, show_year=True)


class ThreeDayView(TimeGridView):
    """Shows three days. The page follows the cursor by one day, or else starts at it."""

    MIN_WIDTH_BESIDE_PANE = 90

    def __init__(self, state: CalendarState, formatter: DateFormatter) -> None:
        super().__init__(state, formatter)
        self._first_day = state.cursor_day

    @override
    def get_page(self) -> tuple[date, int]:
        offset = (self.state.cursor_day - self._first_day).days
        if offset == _SHORT_PAGE_DAY_COUNT:
            self._first_day += timedelta(days=1)
        elif not 0 <= offset < _SHORT_PAGE_DAY_COUNT:
            self._first_day = self.state.cursor_day
        return self._first_day, _SHORT_PAGE_DAY_COUNT

    @override
    def step_page(self, direction: int) -> None:
        offset = timedelta(days=direction * _SHORT_PAGE_DAY_COUNT)
        self._first_day = self.get_page()[0] + offset
        self.select_day(self.state.cursor_day + offset)


class WeekView(TimeGridView):
    """Shows the cursor's week."""

    MIN_WIDTH_BESIDE_PANE = 130

    @override
    def get_page(self) -> tuple[date, int]:
        return self.state.get_week_start(self.state.cursor_day), 7


class WorkWeekView(TimeGridView):
    """Shows the span of the working days, or the whole week while the cursor is outside it."""

    MIN_WIDTH_BESIDE_PANE = 110
    MIN_WIDTH_FOR_TAG_IN_HEADING = 21  # The last heading also has the weekend's count.

    @override
    def get_page(self) -> tuple[date, int]:
        day = self.state.cursor_day
        return self._find_working_span(day) or (self.state.get_week_start(day), 7)

    def _find_working_span(self, day: date) -> tuple[date, int] | None:
        """Return the first day and the day count of the span around `day`; None on a weekend."""
        settings = self.state.settings
        first_weekday, day_count = find_weekday_span(
            settings.working_days, settings.first_weekday_index
        )
        offset = (day.weekday() - first_weekday) % 7
        return (day - timedelta(days=offset), day_count) if offset < day_count else None

    @override
    def step_page(self, direction: int) -> None:
        self.select_day(self.state.cursor_day + timedelta(weeks=direction))

    @override
    def move_horizontally(self, direction: int) -> None:
        """Skip the weekend, unless the page shows it."""
        day = self.state.cursor_day + timedelta(days=direction)
        if self._find_working_span(self.state.cursor_day):
            while not self._find_working_span(day):
                day += timedelta(days=direction)
        self.select_day(day)

    @override
    def draw_page(self, canvas: Canvas, region: Region, theme: ColorTheme) -> None:
        """Also count the events that start on the hidden weekend. A click selects the first."""
        super().draw_page(canvas, region, theme)
        first_day, day_count = self.get_page()
        if day_count == 7:
            return
        weekend_start = first_day + timedelta(days=day_count)
        weekend_occurrences = [
            occurrence
            for occurrence in self.state.list_occurrences(weekend_start, 7 - day_count)
            if occurrence.start.toordinal() >= weekend_start.toordinal() and occurrence.is_attended
        ]
        if weekend_occurrences:
            text = f"+{len(weekend_occurrences)}›"
            count_region = Region(region.right - len(text), region.y, len(text), 1)
            canvas.draw_text(count_region.x, region.y, text, theme.page_styles.accent)
            first_occurrence = weekend_occurrences[0]
            day = date.fromordinal(first_occurrence.start.toordinal())
            canvas.add_click_target(count_region, CursorPosition(day, occurrence=first_occurrence))
