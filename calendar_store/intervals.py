"""Set operations on half-open intervals of POSIX timestamps.

Datetimes in one zone compare by wall time, which repeats when daylight saving time ends.
"""

from collections.abc import Iterable
from datetime import date, datetime, tzinfo

from tactful.calendar_store.datetimes import to_datetime

type Interval = tuple[int, int]
type TimeSlot = tuple[datetime, datetime]


def convert_to_interval(start: date, end: date, zone: tzinfo | None) -> Interval:
    """`zone` applies to dates and floating times."""
    return int(to_datetime(start, zone).timestamp()), int(to_datetime(end, zone).timestamp())


def convert_to_time_slot(interval: Interval, zone: tzinfo | None) -> TimeSlot:
    start, end = interval
    return datetime.fromtimestamp(start, zone), datetime.fromtimestamp(end, zone)


def sum_durations(intervals: Iterable[Interval]) -> int:
    return sum(end - start for start, end in intervals)


def round_up(timestamp: int, step_seconds: int) -> int:
    return timestamp + -timestamp % step_seconds


def subtract_intervals(
    intervals: Iterable[Interval], removed_intervals: Iterable[Interval]
) -> list[Interval]:
    """Return the parts of the sorted, disjoint `intervals` that no removed interval covers.

    >>> subtract_intervals([(0, 10), (20, 30)], [(8, 22), (2, 4), (5, 5)])
    [(0, 2), (4, 8), (22, 30)]
    """
    stack = sorted(((start, end) for start, end in removed_intervals if start < end), reverse=True)
    remaining_intervals = []
    for start, end in intervals:
        cursor = start
        while stack and stack[-1][0] < end:
            removed_start, removed_end = stack[-1]
            if cursor < removed_start:
                remaining_intervals.append((cursor, removed_start))
            cursor = max(cursor, removed_end)
            if removed_end > end:
                break
            stack.pop()
        if cursor < end:
            remaining_intervals.append((cursor, end))
    return remaining_intervals
