"""DATE, DATE-TIME and DURATION values, and conversion to the wall time of a series."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tactful.calendar_store.datetimes import (
    SECONDS_PER_DAY,
    add_elapsed_time,
    format_basic_iso,
    get_elapsed_time,
    infer_intended_date,
    to_datetime,
)
from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.component import Component, Property, make_property
from tactful.calendar_store.ical.zones.names import get_zone_tzid
from tactful.calendar_store.ical.zones.resolver import ZoneDefinitions
from tactful.calendar_store.text import quote_text

# With one of these, Outlook writes an all-day event as local midnights, in a zone or in UTC.
ALL_DAY_FLAGS = ("X-MICROSOFT-CDO-ALLDAYEVENT", "X-MICROSOFT-MSNCALENDAR-ALLDAYEVENT")

_MAX_DST_SHIFT = timedelta(hours=1)
_MAX_QUOTED_LENGTH = 40
# More lenient than RFC 5545: clients omit or misplace the T and the sign, and write zero years.
_DURATION_PATTERN = re.compile(
    r"([+-]?)P(?:0+Y0+M)?T?(-?)(?:(\d{1,6})W)?(?:(\d{1,7})D)?"
    r"T?(?:(\d{1,8})H)?(?:(\d{1,10})M)?(?:(\d{1,11})S)?"
)
_END_OF_DAY_PATTERN = re.compile(r"(\d{8})T(?:240000|235960)(Z?)")  # 24:00 or a leap second


class IcalDuration(NamedTuple):
    """A duration whose `days` are nominal and whose `seconds` are exact (RFC 5545, 3.3.6)."""

    days: int = 0
    seconds: int = 0

    def add_to(self, start: date) -> date:
        """Return `start` plus the duration. A date becomes a datetime if `seconds` is set."""
        end = start + timedelta(days=self.days)
        if not self.seconds:
            return end
        return add_elapsed_time(to_datetime(end, None), timedelta(seconds=self.seconds))

    def to_timedelta(self) -> timedelta:
        """Return the duration with every day counted as 24 hours."""
        return timedelta(self.days, self.seconds)


class ComponentSpan(NamedTuple):
    """The start and the non-negative duration of a component."""

    start: date
    duration: IcalDuration


@lru_cache(maxsize=512)
def parse_duration_value(value: str) -> IcalDuration:
    match = _DURATION_PATTERN.fullmatch(value.strip().upper())
    if not match:
        raise InvalidItemError(f"invalid duration {quote_text(value[:_MAX_QUOTED_LENGTH])}")
    sign = -1 if "-" in (match[1], match[2]) else 1
    weeks, days, hours, minutes, seconds = (int(digits or 0) for digits in match.groups()[2:])
    return IcalDuration(
        days=sign * (weeks * 7 + days), seconds=sign * (hours * 3600 + minutes * 60 + seconds)
    )


def parse_time_property(prop: Property, zones: ZoneDefinitions, value: str | None = None) -> date:
    """Parse the value of `prop`, or `value` (one element of its list), in the property's zone."""
    value = (prop.value if value is None else value).strip().upper()
    try:
        if "T" not in value and len(value) <= len("2027-01-04"):
            return date.fromisoformat(value.removesuffix("Z"))
        parsed_time = _parse_datetime_value(value)
    except ValueError, OverflowError:
        raise InvalidItemError(
            f"invalid date or time {quote_text(value[:_MAX_QUOTED_LENGTH])} in {prop.name}"
        ) from None
    tzid = prop.get_parameter("TZID")
    if tzid:
        return parsed_time.replace(tzinfo=zones[tzid])
    if prop.get_parameter("VALUE") == "DATE" and parsed_time.time() == time():
        return parsed_time.date()
    return parsed_time


def _parse_datetime_value(value: str) -> datetime:
    match = _END_OF_DAY_PATTERN.fullmatch(value)
    if match:
        return datetime.fromisoformat(f"{match[1]}T000000{match[2]}") + timedelta(days=1)
    return datetime.fromisoformat(value)


def list_property_values(component: Component, name: str) -> list[tuple[Property, str]]:
    """Return each comma-separated value of the properties called `name`, with its property."""
    return [
        (prop, value)
        for prop in component.get_properties(name)
        for value in prop.value.split(",")
        if value.strip()
    ]


def parse_span(component: Component, zones: ZoneDefinitions) -> ComponentSpan | None:
    """Return the start and duration of `component`, or None for a to-do without dates."""
    is_todo = component.name == "VTODO"
    end_property = component.get_property("DUE" if is_todo else "DTEND")
    start_property = component.get_property("DTSTART")
    if is_todo:
        start_property = start_property or end_property
        if start_property is None:
            return None
    if start_property is None:
        raise InvalidItemError("DTSTART is missing")
    start = parse_time_property(start_property, zones)
    if end_property and end_property.value.strip():
        end = parse_time_property(end_property, zones)
        span = _compute_todo_span(start, end) if is_todo else compute_span(start, end)
    elif component.get_property("DURATION"):
        span = _normalize_span(start, parse_duration_value(component.get_text("DURATION")))
    else:
        span = ComponentSpan(start=start, duration=IcalDuration())
    if not is_todo and any(component.get_keyword(name) == "TRUE" for name in ALL_DAY_FLAGS):
        span = _convert_to_all_day(span)
    if not is_todo and not isinstance(span.start, datetime) and not span.duration.days:
        return ComponentSpan(start=span.start, duration=IcalDuration(days=1))
    return span


def _convert_to_all_day(span: ComponentSpan) -> ComponentSpan:
    """Return the days of a `span` from midnight to midnight, and any other `span` unchanged."""
    start = span.start
    if not isinstance(start, datetime) or (start.tzinfo is not UTC and start.time() != time()):
        return span
    length = span.duration.to_timedelta()
    day_count = round(length / timedelta(days=1))
    if abs(length - timedelta(days=day_count)) > _MAX_DST_SHIFT:
        return span
    return ComponentSpan(infer_intended_date(start), IcalDuration(days=day_count))


def _normalize_span(start: date, duration: IcalDuration) -> ComponentSpan:
    """Reverse a negative `duration`, and reconcile an all-day `start` with one in seconds."""
    if duration.to_timedelta() < timedelta():
        return compute_span(start, duration.add_to(start))
    if duration.seconds % SECONDS_PER_DAY or isinstance(start, datetime):
        return ComponentSpan(start=to_datetime(start, None), duration=duration)
    return ComponentSpan(start=start, duration=IcalDuration(days=duration.to_timedelta().days))


def _compute_todo_span(start: date, due: date) -> ComponentSpan:
    """Return a span that ends at `due`, even if `start` is later."""
    if isinstance(start, datetime) and not isinstance(due, datetime):
        start = start.date()
    span = compute_span(start, due)
    return ComponentSpan(start=due, duration=IcalDuration()) if span.start == due else span


def compute_span(start: date, end: date) -> ComponentSpan:
    """Return the span between two values, which may be of different types and in either order."""
    if not isinstance(start, datetime) and not isinstance(end, datetime):
        return ComponentSpan(min(start, end), IcalDuration(days=abs((end - start).days)))
    if isinstance(start, datetime) and end == start.date():
        return ComponentSpan(start, IcalDuration())  # `end` is only the date of `start`
    zone = get_zone(start) or get_zone(end)
    start = to_datetime(start, zone)
    end = to_datetime(end, zone)
    seconds = int(get_elapsed_time(start, end).total_seconds())
    if seconds < 0 and start.tzinfo is end.tzinfo and start < end:
        seconds = int((end - start).total_seconds())  # `start` is in a DST gap
    return ComponentSpan(start if seconds >= 0 else end, IcalDuration(0, abs(seconds)))


def get_zone(value: date | None) -> tzinfo | None:
    """Return the zone of an aware datetime, and None for any other `value`."""
    return value.tzinfo if isinstance(value, datetime) else None


def is_same_zone(zone: tzinfo | None, other_zone: tzinfo | None) -> bool:
    """Compare IANA zones by key: an update of the zone database replaces their instances."""
    if isinstance(zone, ZoneInfo) and isinstance(other_zone, ZoneInfo) and zone.key:
        return zone.key == other_zone.key
    return zone == other_zone


def to_wall_time(value: date, series_start: date) -> datetime:
    """Convert `value` to a naive wall time in the zone of `series_start`."""
    if not isinstance(value, datetime):
        time_of_day = series_start.time() if isinstance(series_start, datetime) else time()
        return datetime.combine(value, time_of_day)
    if not isinstance(series_start, datetime):
        return datetime.combine(infer_intended_date(value), time())
    if value.tzinfo and series_start.tzinfo:
        value = value.astimezone(series_start.tzinfo)
    return value.replace(tzinfo=None)


def from_wall_time(wall_time: datetime, series_start: date) -> date:
    """Convert `wall_time` to the value type and zone of `series_start`."""
    if isinstance(series_start, datetime):
        return wall_time.replace(tzinfo=series_start.tzinfo)
    return wall_time.date()


def make_time_property(name: str, value: date, tzid: str = "") -> Property:
    """Create a DATE or DATE-TIME property. `tzid` overrides the name of the zone of `value`."""
    if not isinstance(value, datetime):
        return make_property(name, format_basic_iso(value), {"VALUE": "DATE"})
    if value.tzinfo is None:
        return make_property(name, format_basic_iso(value))
    tzid = tzid or get_zone_tzid(value.tzinfo)
    # A wall time with a TZID cannot express the second pass through a DST fold.
    if tzid and value.utcoffset() == value.replace(fold=0).utcoffset():
        return make_property(name, format_basic_iso(value), {"TZID": tzid})
    return make_property(name, format_basic_iso(value.astimezone(UTC)) + "Z")
