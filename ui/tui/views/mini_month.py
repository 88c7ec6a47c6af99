"""The compact month in the sidebar and in the go-to dialog."""

from datetime import date, timedelta
from typing import NamedTuple

from tactful.calendar_store.datetimes import WEEKDAY_NAMES, add_months
from tactful.ui.tui.core.cursor import CursorPosition
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import ColorTheme
from tactful.ui.tui.views.dates import format_month_range, get_month_page
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.geometry import Region

MINI_MONTH_WIDTH = 22
MINI_MONTH_HEIGHT = 8
_CELL_WIDTH = 3


class MonthArrow(NamedTuple):
    """The click target of an arrow that leads `month_offset` months from `day`."""

    day: date
    month_offset: int

    @property
    def target_day(self) -> date:
        return add_months(self.day, self.month_offset)


def draw_mini_month(
    canvas: Canvas, x: int, y: int, theme: ColorTheme, state: CalendarState, selected_day: date
) -> None:
    """Draw `selected_day`'s month. The click targets are `CursorPosition` and `MonthArrow`."""
    styles = theme.panel_styles
    canvas.draw_text(x + 1, y, format_month_range(selected_day, selected_day), styles.strong)
    for x_offset, arrow, month_offset in ((16, " ‹ ", -1), (19, " › ", 1)):
        canvas.draw_text(x + x_offset, y, arrow, styles.muted)
        arrow_target = MonthArrow(day=selected_day, month_offset=month_offset)
        canvas.add_click_target(Region(x + x_offset, y, _CELL_WIDTH, 1), arrow_target)

    first_day, day_count = get_month_page(state, selected_day)
    weekday_names = [WEEKDAY_NAMES[(first_day.weekday() + index) % 7] for index in range(7)]
    canvas.draw_text(x, y + 1, "".join(f" {name[:2]}" for name in weekday_names), styles.muted)
    today = state.now.date()
    for index in range(day_count):
        day = first_day + timedelta(days=index)
        if day.month != selected_day.month:
            continue
        if day == selected_day:
            style = theme.badge_style
        elif day == today:
            style = f"{styles.alert} bold underline"
        else:
            style = styles.text
        row, column = divmod(index, 7)
        cell_region = Region(x + column * _CELL_WIDTH, y + 2 + row, _CELL_WIDTH, 1)
        canvas.draw_text(cell_region.x + 1, cell_region.y, f"{day.day:>2}", style)
        canvas.add_click_target(cell_region, CursorPosition(day))
