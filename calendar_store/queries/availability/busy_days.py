"""The busy time of each day of a year."""

from bisect import bisect_right
from collections import Counter
from datetime import date, timedelta

from tactful.calendar_store.queries.reader import CalendarReader


def sum_busy_minutes(reader: CalendarReader, year: int) -> dict[date, int]:
    """Return the minutes that blocking occurrences cover, by day. An overlap counts once."""
    first_day = date(year, 1, 1)
    day_count = (date(year + 1, 1, 1) - first_day).days
    start, end = reader.get_day_bounds(first_day, day_count)
    midnights = [int((start + timedelta(days=index)).timestamp()) for index in range(day_count + 1)]
    seconds_by_index: Counter[int] = Counter()
    covered_until = midnights[0]
    for span_start, span_end in sorted(reader.list_busy_spans(start, end)):
        if span_end <= covered_until:
            continue
        covered_until = max(span_start, covered_until)
        while covered_until < min(span_end, midnights[-1]):
            index = bisect_right(midnights, covered_until) - 1
            part_end = min(span_end, midnights[index + 1])
            seconds_by_index[index] += part_end - covered_until
            covered_until = part_end
    return {
        first_day + timedelta(days=index): seconds // 60
        for index, seconds in seconds_by_index.items()
    }
