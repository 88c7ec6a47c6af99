"""Date arithmetic and titles for pages of days."""

from datetime import date, timedelta

from tactful.calendar_store.datetimes import MONTH_NAMES
from tactful.ui.tui.core.state import CalendarState


def get_month_page(state: CalendarState, day: date) -> tuple[date, int]:
    """Return the first day and the day count of the whole weeks that cover `day`'s month."""
    month_start = day.replace(day=1)
    next_month_start = (month_start + timedelta(days=31)).replace(day=1)
    first_day = state.get_week_start(month_start)
    last_week_start = state.get_week_start(next_month_start - timedelta(days=1))
    return first_day, (last_week_start - first_day).days + 7


def get_week_number(week_start: date) -> int:
    """Return the ISO week that contains most of the seven days from `week_start`."""
    return (week_start + timedelta(days=3)).isocalendar().week


def format_month_range(first_day: date, last_day: date) -> str:
    """Return a title such as "March 2027" or "Mar – Apr 2027"."""
    first_month = MONTH_NAMES[first_day.month - 1]
    last_month = MONTH_NAMES[last_day.month - 1]
    if first_day.year != last_day.year:
        return f"{first_month[:3]} {first_day.year} – {last_month[:3]} {last_day.year}"
    if first_month != last_month:
        return f"{first_month[:3]} – {last_month[:3]} {last_day.year}"
    return f"{first_month} {first_day.year}"
