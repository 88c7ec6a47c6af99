"""The cursor's position in the calendar, and the range of days that it can reach."""

from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.queries.reader import MAX_DATE, MIN_DATE

MINUTES_PER_DAY = 24 * 60
_ONE_DAY = timedelta(days=1)

# A page extends at most this far from the cursor.
_MAX_PAGE_EXTENT = timedelta(days=45)


class CursorPosition(NamedTuple):
    """A day, and optionally a minute of that day or an occurrence on it.

    As a click target on a time grid, `minute` is the start of the target's first row and
    `row_minutes` the duration of one row. Elsewhere `row_minutes` is 0.
    """

    day: date
    minute: int | None = None
    occurrence: Occurrence | None = None
    row_minutes: int = 0


def get_minute_of_day(value: datetime | time) -> int:
    return value.hour * 60 + value.minute


def get_working_minutes(working_hours: tuple[time, time]) -> range:
    """Return them as minutes of the day. The range of a night shift extends past midnight."""
    start_minute, end_minute = map(get_minute_of_day, working_hours)
    return range(start_minute, end_minute + MINUTES_PER_DAY * (end_minute <= start_minute))


def is_in_all_day_band(occurrence: Occurrence) -> bool:
    """Return whether `occurrence` is drawn above the hours: it is all-day or lasts 24 hours.

    So is a working location of any length.
    """
    return (
        occurrence.is_all_day
        or occurrence.end - occurrence.start >= _ONE_DAY
        or occurrence.is_working_location
    )


def clamp_day(day: date) -> date:
    """Return the nearest day whose whole page lies within the range that the store can read."""
    return max(MIN_DATE + _MAX_PAGE_EXTENT, min(day, MAX_DATE - _MAX_PAGE_EXTENT))
