"""Expands the RRULEs that depend on week boundaries, where dateutil deviates from RFC 5545."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta
from itertools import groupby, product, takewhile

lazy from dateutil.rrule import rrulestr

from tactful.calendar_store.datetimes import WEEKDAY_CODES
from tactful.calendar_store.ical.rrule_text import format_rrule

_DAY_PARTS = ("BYDAY", "BYMONTH", "BYMONTHDAY", "BYYEARDAY")
_MID_WEEK_OFFSET = timedelta(days=3)


def depends_on_weeks(rule_parts: Mapping[str, str]) -> bool:
    """Return whether the rule needs `iterate_week_times`."""
    frequency = rule_parts["FREQ"]
    return (frequency == "WEEKLY" and "BYSETPOS" in rule_parts) or (
        frequency == "YEARLY" and "BYWEEKNO" in rule_parts
    )


def iterate_week_times(
    rule_parts: Mapping[str, str], start: datetime, last_time: datetime
) -> Iterator[datetime]:
    """Yield the times from `start` to at least `last_time`. COUNT and UNTIL are not applied."""
    first_weekday = WEEKDAY_CODES.index(rule_parts.get("WKST", "MO"))
    parts = dict(rule_parts)
    if not parts.keys() & {"BYDAY", "BYMONTHDAY", "BYYEARDAY"}:
        parts["BYDAY"] = WEEKDAY_CODES[start.weekday()]
    times: Iterator[datetime]
    if parts["FREQ"] == "WEEKLY":
        # dateutil would count the first week's positions from `start`, not from the week's start.
        week_start = datetime.combine(_get_week_start(start, first_weekday), start.time())
        times = iter(rrulestr(format_rrule(parts), dtstart=week_start))
    else:
        times = _iterate_numbered_weeks(parts, start, last_time, first_weekday)
    return (wall_time for wall_time in times if wall_time >= start)


def _iterate_numbered_weeks(
    parts: Mapping[str, str], start: datetime, last_time: datetime, first_weekday: int
) -> Iterator[datetime]:
    """Expand BYWEEKNO by week-numbering year, whose first and last weeks cross January 1."""
    week_numbers = _parse_integers(parts["BYWEEKNO"])
    positions = _parse_integers(parts.get("BYSETPOS", ""))
    interval = int(parts.get("INTERVAL", 1))
    times_of_day = [
        time(hour, minute, second)
        for hour, minute, second in product(
            _parse_integers(parts.get("BYHOUR", str(start.hour))),
            _parse_integers(parts.get("BYMINUTE", str(start.minute))),
            _parse_integers(parts.get("BYSECOND", str(start.second))),
        )
    ]

    def get_mid_week(day: date) -> date:
        """A week belongs to the year that contains its fourth day."""
        return _get_week_start(day, first_weekday) + _MID_WEEK_OFFSET

    def is_in_listed_week(day: date) -> bool:
        mid_week = get_mid_week(day)
        week_number = (mid_week - date(mid_week.year, 1, 1)).days // 7 + 1
        negative_number = -((date(mid_week.year, 12, 31) - mid_week).days // 7) - 1
        return week_number in week_numbers or negative_number in week_numbers

    first_year = get_mid_week(start).year
    day_parts = {"FREQ": "YEARLY"} | {name: parts[name] for name in _DAY_PARTS if name in parts}
    day_rule = rrulestr(format_rrule(day_parts), dtstart=datetime(max(first_year - 1, 2), 1, 1))
    days = takewhile(lambda day: day.year <= last_time.year + 2, day_rule)
    for year, year_days in groupby(days, key=lambda day: get_mid_week(day).year):
        if year < first_year or (year - first_year) % interval:
            continue
        times = [
            datetime.combine(day, time_of_day)
            for day in filter(is_in_listed_week, year_days)
            for time_of_day in times_of_day
        ]
        for index, wall_time in enumerate(times):
            if not positions or index + 1 in positions or index - len(times) in positions:
                yield wall_time


def _get_week_start(day: date, first_weekday: int) -> date:
    return date.fromordinal(day.toordinal() - (day.weekday() - first_weekday) % 7)


def _parse_integers(text: str) -> list[int]:
    return sorted({int(value) for value in text.split(",") if value})
