"""Sets of working days, as weekday indexes with Monday as 0."""

from tactful.calendar_store.datetimes import WEEKDAY_NAMES

type Weekdays = frozenset[int]

DEFAULT_WORKING_DAYS: Weekdays = frozenset(range(5))
ALL_WEEKDAYS: Weekdays = frozenset(range(7))


def find_weekday_span(weekdays: Weekdays, first_weekday: int = 0) -> tuple[int, int]:
    """Return the first weekday and the day count of the shortest run that contains `weekdays`.

    Of equally short runs, the earliest in a week that starts on `first_weekday` is returned.
    """
    spans = (
        (start, max((weekday - start) % 7 for weekday in weekdays) + 1)
        for start in sorted(weekdays, key=lambda weekday: (weekday - first_weekday) % 7)
    )
    return min(spans, key=lambda span: span[1])


def format_weekdays(weekdays: Weekdays) -> str:
    """Return a range such as "sun-thu", or a list such as "mon,wed,fri"."""
    start, day_count = find_weekday_span(weekdays)
    run = ((start + offset) % 7 for offset in range(day_count))
    names = [WEEKDAY_NAMES[weekday][:3].lower() for weekday in run if weekday in weekdays]
    return f"{names[0]}-{names[-1]}" if len(names) == day_count > 1 else ",".join(names)
