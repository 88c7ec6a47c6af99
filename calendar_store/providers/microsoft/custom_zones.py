"""Infers the zone of a series from its occurrences. Graph does not describe a custom zone."""

from datetime import date, tzinfo

from tzlocal.windows_tz import win_tz

from tactful.calendar_store.providers.base import JsonObject
from tactful.calendar_store.providers.microsoft.recurrence import parse_recurrence
from tactful.calendar_store.providers.microsoft.times import find_zone, get_windows_name, parse_time

# Not a field of Graph: the backend adds the result of `infer_zone_name` to a series.
INFERRED_ZONE_FIELD = "inferredTimeZone"
# Zones whose clocks change on the same days give the same occurrences. These are tried first.
_COMMON_ZONE_NAMES = ("UTC", "America/New_York", "Europe/Berlin", "Asia/Tokyo", "Australia/Sydney")


def find_event_zone(event: JsonObject) -> tzinfo | None:
    """Return the zone of `event`, or None if it is a custom zone that has not been inferred."""
    series_range = (event.get("recurrence") or {}).get("range") or {}
    return (
        find_zone(event.get(INFERRED_ZONE_FIELD))
        or find_zone(series_range.get("recurrenceTimeZone"))
        or find_zone(event.get("originalStartTimeZone"))
    )


def infer_zone_name(series: JsonObject, instances: list[JsonObject], user_zone: tzinfo) -> str:
    """Return a zone in which the rule of `series` produces `instances`, or "" if there is none."""
    series_start = parse_time(series["start"])
    starts = [parse_time(entry["start"]) for entry in instances if entry.get("type") != "exception"]
    range_start = date.fromisoformat(series["recurrence"]["range"]["startDate"])
    _, first_day = parse_recurrence(series["recurrence"], range_start)
    for name in (get_windows_name(user_zone), *_COMMON_ZONE_NAMES, *win_tz):
        if zone := find_zone(name):
            local_start = series_start.astimezone(zone)
            if local_start.date() in (range_start, first_day) and all(
                start.astimezone(zone).time() == local_start.time() for start in starts
            ):
                return name
    return ""
