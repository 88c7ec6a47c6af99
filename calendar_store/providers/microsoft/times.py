"""Graph's dateTimeTimeZone values and Windows zone names."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache

from tzlocal.windows_tz import tz_win

from tactful.calendar_store.ical.zones.names import UTC_ZONE_KEYS, find_iana_zone, infer_zone
from tactful.calendar_store.providers.base import JsonObject

_HALF_DAY = timedelta(hours=12)


@lru_cache(maxsize=256)
def find_zone(name: str | None) -> tzinfo | None:
    """Return the zone with a Windows or an IANA `name`, or None for a custom zone."""
    zone = (find_iana_zone(name) or infer_zone(name)) if name else None
    return UTC if getattr(zone, "key", "") in UTC_ZONE_KEYS else zone


def get_windows_name(zone: tzinfo | None) -> str:
    """Return the Windows name of `zone`, or "" if it has none. Graph rejects many IANA names."""
    known_zone = find_zone(getattr(zone, "key", None)) or zone
    key = getattr(known_zone, "key", "")
    if known_zone is UTC:
        return "UTC"
    return tz_win.get(key, "") if key else ""  # tzlocal's table has an entry for the empty key.


def parse_time(value: JsonObject) -> datetime:
    """Parse a dateTimeTimeZone. Raises `ValueError` if its zone is unknown."""
    parsed_time = datetime.fromisoformat(value["dateTime"]).replace(microsecond=0)
    zone = parsed_time.tzinfo or find_zone(value.get("timeZone") or "UTC")
    if zone is None:
        raise ValueError(f"unknown time zone {value['timeZone']!r}")
    return parsed_time.replace(tzinfo=zone)


def format_time(value: date, default_zone: tzinfo) -> JsonObject:
    """Return a dateTimeTimeZone. A date or a floating time is in `default_zone`."""
    if not isinstance(value, datetime):
        zone = default_zone if get_windows_name(default_zone) else UTC
        value = datetime.combine(value, time(), zone)
    value = value.replace(tzinfo=value.tzinfo or default_zone)
    # A wall time cannot express the second pass through a DST fold.
    if not get_windows_name(value.tzinfo) or value.utcoffset() != value.replace(fold=0).utcoffset():
        value = value.astimezone(UTC)
    return {
        "dateTime": value.replace(tzinfo=None).isoformat(timespec="seconds"),
        "timeZone": get_windows_name(value.tzinfo),
    }


def convert_to_all_day_date(midnight: datetime, zone: tzinfo) -> date:
    """Return the date that starts at `midnight`, which Graph may have converted from `zone`."""
    if midnight.time() == time():
        return midnight.date()
    return (midnight.astimezone(zone) + _HALF_DAY).date()
