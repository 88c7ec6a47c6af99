"""The background of a time grid: hour labels, grid lines and the current-time line."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta, tzinfo
from itertools import count
from zoneinfo import ZoneInfo

from tactful.calendar_store.datetimes import (
    DateFormatter,
    add_elapsed_time,
    get_elapsed_time,
    to_datetime,
)
from tactful.ui.tui.core.cursor import CursorPosition, get_minute_of_day
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import ColorTheme, StyleSpec
from tactful.ui.tui.views.hour_rows import GridLine, HourFold
from tactful.ui.tui.views.layout import Extent
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.geometry import Region


def get_clock_change_hours(day: date, zone: tzinfo | None) -> float:
    """Return the hours by which clocks go forward on `day`; negative if they go back."""
    day_start = to_datetime(day, zone)
    day_end = to_datetime(day + timedelta(days=1), zone)
    return 24 - get_elapsed_time(day_start, day_end) / timedelta(hours=1)


def _is_nonexistent_time(value: datetime) -> bool:
    """Return whether the wall-clock time is skipped when clocks go forward."""
    return add_elapsed_time(value, timedelta()).time() != value.time()


class HourAxis:
    """Draws the hours of one frame. Other zones' labels are those of the cursor's day."""

    def __init__(
        self,
        canvas: Canvas,
        theme: ColorTheme,
        state: CalendarState,
        formatter: DateFormatter,
        view_width: int,
    ) -> None:
        self._canvas = canvas
        self._styles = theme.page_styles
        self._state = state
        self._formatter = formatter
        self._label_width = 6 if formatter.clock_hours == 24 else 8
        zone_keys = dict.fromkeys(
            zone.key for zone in (state.settings.second_zone, *state.settings.extra_zones) if zone
        )
        max_zone_count = max(view_width // 2 // self._label_width - 1, 1)
        # Looked up again by key, because the system's zone rules can change while the app runs.
        self._zones = [*map(ZoneInfo, list(zone_keys)[:max_zone_count])]
        self.gutter_width = (len(self._zones) + 1) * self._label_width

    def draw_zone_names(self, x: int, y: int) -> None:
        """Label the columns of hours, if there are several."""
        if self._zones:
            noon = self._state.make_local_time(self._state.cursor_day, 12 * 60)
            zone_names = [value.tzname() for value in self._convert_to_zones(noon)]
            for index, zone_name in enumerate(zone_names):
                label = (zone_name or "").rjust(self._label_width)
                self._canvas.draw_text(x + index * self._label_width, y, label, self._styles.muted)

    def draw_grid(
        self, region: Region, lines: Sequence[GridLine], columns: Mapping[date, Extent]
    ) -> None:
        """Draw the visible `lines`, and make each day's rows and folds click targets."""
        canvas = self._canvas
        state = self._state
        row_minutes = state.row_minutes
        left = region.x + self.gutter_width
        hour_line = "".join("│" + "┈" * (column.size - 1) for column in columns.values())
        blank_line = hour_line.replace("┈", " ")
        minutes_by_y = {}
        for y, (minute, folded_hours) in enumerate(lines, region.y):
            if folded_hours:
                self._draw_fold(Region(region.x, y, region.width, 1), folded_hours, columns)
                continue
            minutes_by_y[y] = minute
            is_full_hour = minute % 60 == 0
            line = hour_line if is_full_hour and row_minutes < 60 else blank_line
            canvas.draw_text(left, y, line, self._styles.line)
            if is_full_hour:
                row_time = state.make_local_time(state.cursor_day, minute)
                self._draw_time_label(left, y, row_time, self._styles.muted)

        self._add_row_targets(minutes_by_y, columns)
        for day, column in columns.items():
            if get_clock_change_hours(day, state.now.tzinfo) > 0:
                self._draw_skipped_rows(day, column, minutes_by_y)
        if today_column := columns.get(state.now.date()):
            now_minute = get_minute_of_day(state.now)
            now_line = "●" + "─" * (today_column.size - 1)
            for y, minute in minutes_by_y.items():
                if minute <= now_minute < minute + row_minutes:
                    canvas.draw_text(today_column.start, y, now_line, self._styles.alert)
                    self._draw_time_label(left, y, state.now, self._styles.alert)

    def _add_row_targets(
        self, minutes_by_y: Mapping[int, int], columns: Mapping[date, Extent]
    ) -> None:
        """Add a click target for each day and each run of rows between folds."""
        for top, minute in minutes_by_y.items():
            if top - 1 not in minutes_by_y:
                bottom = next(y for y in count(top) if y not in minutes_by_y)
                for day, (x, width) in columns.items():
                    target = CursorPosition(day, minute=minute, row_minutes=self._state.row_minutes)
                    self._canvas.add_click_target(Region(x, top, width, bottom - top), target)

    def _draw_fold(self, region: Region, hours: range, columns: Mapping[date, Extent]) -> None:
        line = "".join("┊" + "╌" * (column.size - 1) for column in columns.values())
        self._canvas.draw_text(region.x + self.gutter_width, region.y, line, self._styles.faint)
        self._draw_hidden_hours(region, hours, hours.start * 60)

    def draw_outer_folds(self, region: Region, lines: Sequence[GridLine]) -> None:
        """Count the hours before and after the visible `lines`, above and below `region`."""
        first_hour = lines[0].minute // 60
        end_hour = lines[-1].folded_hours.stop or lines[-1].minute // 60 + 1
        above = Region(region.x, region.y - 1, self.gutter_width, 1)
        self._draw_hidden_hours(above, range(first_hour), (first_hour - 1) * 60)
        self._draw_hidden_hours(above._replace(y=region.bottom), range(end_hour, 24), end_hour * 60)

    def _draw_hidden_hours(self, region: Region, hours: range, cursor_minute: int) -> None:
        """Label the one-row `region` with the number of `hours`, which a click there unfolds."""
        if hours:
            label = f"⋮ {len(hours)}h".rjust(self.gutter_width)
            self._canvas.draw_text(region.x, region.y, label, self._styles.faint)
            position = CursorPosition(self._state.cursor_day, minute=cursor_minute)
            self._canvas.add_click_target(region, HourFold(hours, position))

    def _draw_skipped_rows(
        self, day: date, column: Extent, minutes_by_y: Mapping[int, int]
    ) -> None:
        hatching = "╱" * (column.size - 1)
        for y, minute in minutes_by_y.items():
            if _is_nonexistent_time(self._state.make_local_time(day, minute)):
                self._canvas.draw_text(column.start + 1, y, hatching, self._styles.muted)

    def _convert_to_zones(self, value: datetime) -> list[datetime]:
        """Return `value` for each column of hours. The user's zone is the last."""
        return [*map(value.astimezone, self._zones), value]

    def _draw_time_label(self, right: int, y: int, value: datetime, style: StyleSpec) -> None:
        label = "".join(
            self._formatter.format_time(zone_time).rjust(self._label_width)
            for zone_time in self._convert_to_zones(value)
        )
        self._canvas.draw_text(right - len(label), y, label, style)
