"""The time until an occurrence starts or ends, in whole minutes."""

import math
from datetime import date, datetime

from tactful.calendar_store.datetimes import get_seconds_until
from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.text import format_count

_MINUTES_PER_DAY = 24 * 60


def count_minutes_until(value: date, now: datetime) -> int:
    """Return the elapsed minutes from `now` to `value`, rounded up."""
    return math.ceil(get_seconds_until(value, now) / 60)


def count_minutes(occurrence: Occurrence, now: datetime) -> int:
    """Return the minutes until the start or, after it, until the end. After the end it is 0."""
    minutes_until_start = count_minutes_until(occurrence.start, now)
    if minutes_until_start > 0:
        return minutes_until_start
    return max(count_minutes_until(occurrence.end, now), 0)


def format_countdown(occurrence: Occurrence, now: datetime) -> str:
    """Return "in 5 min" or "25 min left", or "" after the end."""
    minute_count = count_minutes(occurrence, now)
    if not minute_count:
        return ""
    text = format_minutes(minute_count)
    return f"in {text}" if count_minutes_until(occurrence.start, now) > 0 else f"{text} left"


def format_minutes(minute_count: int) -> str:
    """Return "25 min", "1 h 5 min" or "2 days 3 h". It needs no import of the phrase grammar."""
    day_count, minutes_of_day = divmod(minute_count, _MINUTES_PER_DAY)
    hours, minutes = divmod(minutes_of_day, 60)
    terms = [
        format_count(day_count, "day") if day_count else "",
        f"{hours} h" if hours else "",
        f"{minutes} min" if minutes and not day_count else "",
    ]
    return " ".join(filter(None, terms)) or "0 min"
