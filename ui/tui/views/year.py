"""The year view: how busy each day is."""

from collections.abc import Mapping
from datetime import date, timedelta
from math import ceil
from typing import override

from tactful.calendar_store.datetimes import MONTH_NAMES, WEEKDAY_NAMES, DateFormatter, add_months
from tactful.ui.presentation.occurrences.occurrence_text import format_list_time
from tactful.ui.tui.core.cursor import CursorPosition, get_working_minutes
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import ColorTheme
from tactful.ui.tui.views.base import CalendarView
from tactful.ui.tui.views.event_drawing import make_occurrence_spans
from tactful.ui.tui.views.layout import divide_evenly
from tactful.ui.tui.widgets.canvas import Canvas, TextSpan, measure_spans
from tactful.ui.tui.widgets.geometry import Region
lazy from tactful.calendar_store.phrases.formatter import format_duration

_MONTHS = range(1, 13)
# By busy time in quarters of the working hours, rounded up.
_LOAD_MARKS = "·▂▄▆█"
_MAX_LOAD_LEVEL = len(_LOAD_MARKS) - 1
_GRID_COLUMN_COUNT = 4
_GRID_CELL_WIDTH = 4
_MIN_GRID_WIDTH = _GRID_COLUMN_COUNT * (7 * _GRID_CELL_WIDTH + 2)
_MONTH_GRID_HEIGHT = 9
_GRID_HEIGHT = len(_MONTHS) // _GRID_COLUMN_COUNT * _MONTH_GRID_HEIGHT
_ROW_LABEL_WIDTH = 5
_ROW_CELL_COUNT = 6 + 31  # a month can start on the last day of a week
_DAY_LIST_COLUMN_WIDTH = 39
_DAY_HEADING_WIDTH = 31


class YearView(CalendarView):
    """Shows twelve month grids or, on a small screen, a row for each month.

    The cursor's day is listed below them.
    """

    MIN_WIDTH_BESIDE_PANE = _MIN_GRID_WIDTH

    def __init__(self, state: CalendarState, formatter: DateFormatter) -> None:
        super().__init__(state, formatter)
        self._has_month_grids = False

    @override
    def get_page(self) -> tuple[date, int]:
        """Return the cursor's day, the only one whose events are visible."""
        return self.state.cursor_day, 1

    @override
    def format_page_title(self) -> str:
        return str(self.state.cursor_day.year)

    @override
    def step_page(self, direction: int) -> None:
        self.select_day(add_months(self.state.cursor_day, direction * len(_MONTHS)))

    @override
    def move_vertically(self, direction: int) -> None:
        """Move by a week in the month grids, and to the same column of the next row otherwise."""
        day = self.state.cursor_day
        if self._has_month_grids:
            self.select_day(day + timedelta(weeks=direction))
            return
        month_start = add_months(day.replace(day=1), direction)
        days = self._list_cells(month_start)
        index = (day - self.state.get_week_start(day.replace(day=1))).days
        self.select_day(min(days, key=lambda cell: abs(cell[0] - index))[1])

    @override
    def select_adjacent_event(self, direction: int) -> None:
        """Move to the next (1) or previous (-1) busy day of the year."""
        cursor_day = self.state.cursor_day
        self.state.load_busy_year()
        busy_days = self.state.get_busy_minutes()
        days = [day for day in busy_days if (day - cursor_day).days * direction > 0]
        self.select_day(min(days, key=lambda day: abs(day - cursor_day), default=cursor_day))

    def _list_cells(self, month_start: date) -> list[tuple[int, date]]:
        """Return the month's days, each with its offset from the start of the first week."""
        first_index = (month_start - self.state.get_week_start(month_start)).days
        days = (month_start + timedelta(days=offset) for offset in range(31))
        return list(enumerate((day for day in days if day.month == month_start.month), first_index))

    def _list_weekday_names(self) -> list[str]:
        first_index = self.state.settings.first_weekday_index
        return [WEEKDAY_NAMES[(first_index + index) % 7] for index in range(7)]

    @override
    def draw_page(self, canvas: Canvas, region: Region, theme: ColorTheme) -> None:
        state = self.state
        level_minutes = len(get_working_minutes(state.settings.working_hours)) / _MAX_LOAD_LEVEL
        levels = {
            day: min(ceil(minutes / level_minutes), _MAX_LOAD_LEVEL)
            for day, minutes in state.get_busy_minutes().items()
        }
        self._has_month_grids = region.width >= _MIN_GRID_WIDTH and region.height > _GRID_HEIGHT + 2
        if self._has_month_grids:
            y = self._draw_month_grids(canvas, region, theme, levels)
        else:
            y = self._draw_month_rows(canvas, region, theme, levels)
        if y < region.bottom:
            summary_region = Region(region.x + 1, y, region.width - 2, region.bottom - y)
            self._draw_legend(canvas, summary_region, theme, level_minutes)
            self._draw_cursor_day(canvas, summary_region, theme)

    def _draw_month_grids(
        self, canvas: Canvas, region: Region, theme: ColorTheme, levels: Mapping[date, int]
    ) -> int:
        """Return the first line below the months."""
        styles = theme.page_styles
        columns = divide_evenly(region.x + 1, region.right, _GRID_COLUMN_COUNT)
        weekday_text = "".join(f" {name[:2]} " for name in self._list_weekday_names())
        for month in _MONTHS:
            row_index, column_index = divmod(month - 1, _GRID_COLUMN_COUNT)
            x = columns[column_index].start
            y = region.y + 1 + row_index * _MONTH_GRID_HEIGHT
            canvas.draw_text(x + 1, y, MONTH_NAMES[month - 1], styles.strong)
            canvas.draw_text(x, y + 1, weekday_text, styles.muted)
            for index, day in self._list_cells(date(self.state.cursor_day.year, month, 1)):
                level = levels.get(day, 0)
                mark = _LOAD_MARKS[level] if level and not theme.has_color else " "
                style = theme.get_load_style(level / _MAX_LOAD_LEVEL) if level else styles.muted
                cell = Region(
                    x + index % 7 * _GRID_CELL_WIDTH, y + 2 + index // 7, _GRID_CELL_WIDTH, 1
                )
                self._draw_cell(canvas, cell, theme, day, TextSpan(f"{day.day:>3}{mark}", style))
        return region.y + 1 + _GRID_HEIGHT

    def _draw_month_rows(
        self, canvas: Canvas, region: Region, theme: ColorTheme, levels: Mapping[date, int]
    ) -> int:
        """Return the first line below the months. They scroll if the screen is too small."""
        styles = theme.page_styles
        cursor_day = self.state.cursor_day
        left = region.x + _ROW_LABEL_WIDTH
        cell_width = max(min((region.right - left) // _ROW_CELL_COUNT, _GRID_CELL_WIDTH), 1)
        weekday_names = self._list_weekday_names()
        weekday_text = "".join(
            weekday_names[index % 7][0].rjust(cell_width) for index in range(_ROW_CELL_COUNT)
        )
        canvas.draw_text(left, region.y, weekday_text, styles.muted)
        row_count = min(region.height - 1, len(_MONTHS))
        first_index = max(cursor_day.month - row_count, 0)
        for y, month in enumerate(_MONTHS[first_index : first_index + row_count], region.y + 1):
            style = styles.accent if month == cursor_day.month else styles.strong
            canvas.draw_text(region.x + 1, y, MONTH_NAMES[month - 1][:3], style)
            for index, day in self._list_cells(date(cursor_day.year, month, 1)):
                level = levels.get(day, 0)
                text = _LOAD_MARKS[level]
                if cell_width > 1 and day in (cursor_day, self.state.now.date()):
                    text = str(day.day)
                span = TextSpan(text.rjust(cell_width), styles.accent if level else styles.faint)
                cell = Region(left + index * cell_width, y, cell_width, 1)
                self._draw_cell(canvas, cell, theme, day, span)
        return region.y + row_count + 2

    def _draw_cell(
        self, canvas: Canvas, region: Region, theme: ColorTheme, day: date, span: TextSpan
    ) -> None:
        style = span.style
        if day == self.state.cursor_day:
            style = theme.badge_style
        elif day == self.state.now.date():
            style = f"{theme.page_styles.alert} bold underline"
        canvas.draw_text(region.x, region.y, span.text, style)
        canvas.add_click_target(region, CursorPosition(day))

    def _draw_legend(
        self, canvas: Canvas, region: Region, theme: ColorTheme, level_minutes: float
    ) -> None:
        styles = theme.page_styles
        spans = [TextSpan("busy up to", styles.muted)]
        for level in range(1, _MAX_LOAD_LEVEL + 1):
            suffix = "+" if level == _MAX_LOAD_LEVEL else ""
            label = f" {level * level_minutes / 60:.2g} h{suffix}"
            swatch = TextSpan(_LOAD_MARKS[level], styles.accent)
            if self._has_month_grids and theme.has_color:
                swatch = TextSpan("  ", theme.get_load_style(level / _MAX_LOAD_LEVEL))
            spans += [TextSpan("  ", styles.text), swatch, TextSpan(label, styles.muted)]
        x = region.right - measure_spans(spans)
        if x >= region.x + _DAY_HEADING_WIDTH:
            canvas.draw_spans(x, region.y, spans)

    def _draw_cursor_day(self, canvas: Canvas, region: Region, theme: ColorTheme) -> None:
        """Draw the day's busy time, and its events in as many columns as they need."""
        state = self.state
        styles = theme.page_styles
        day = state.cursor_day
        busy_time = timedelta(minutes=state.get_busy_minutes().get(day, 0))
        busy_text = f" · {format_duration(busy_time)} busy" if busy_time else ""
        heading_spans = [
            TextSpan(self.formatter.format_date(day), styles.strong),
            TextSpan(busy_text if day.year in state.busy_years else " · loading…", styles.muted),
        ]
        canvas.draw_spans(region.x, region.y, heading_spans, region.right)
        occurrences = state.list_occurrences(day, 1)
        row_count = region.height - 1
        if not occurrences or not row_count:
            return
        max_column_count = max(region.width // _DAY_LIST_COLUMN_WIDTH, 1)
        column_count = min(ceil(len(occurrences) / row_count), max_column_count)
        columns = divide_evenly(region.x, region.right, column_count)
        visible_count = row_count * column_count
        for index, occurrence in enumerate(occurrences[:visible_count]):
            time_text = format_list_time(self.formatter, day, occurrence)
            spans = [
                TextSpan(f"{time_text.partition('–')[0]:<8}", styles.muted),
                *make_occurrence_spans(state, theme, occurrence, styles),
            ]
            if index == visible_count - 1 < len(occurrences) - 1:
                spans = [TextSpan(f"+{len(occurrences) - index} more", styles.accent, "day")]
            column = columns[index // row_count]
            canvas.draw_spans(column.start, region.y + 1 + index % row_count, spans, column.end - 1)
