"""Maps TZID strings to zones when no usable VTIMEZONE defines them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

lazy from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

lazy from tactful.calendar_store.ical.zones.vtimezone import DefinedZone

UTC_ZONE_KEYS = frozenset({"UTC", "Etc/UTC"})

_MAX_KEY_SEGMENT_COUNT = 4
_UTC_ALIASES = ("Z", "Coordinated Universal Time", "tzone://Microsoft/Utc")
# These two patterns are rarely needed, so they are compiled on first use.
# Matches "GMT-5" and "(UTC+01:00) Amsterdam, Berlin".
_OFFSET_LABEL_PATTERN = (
    r"\(?(?:UTC|GMT) ?(?:([+-])(1[0-4]|0?\d)[:.]?([0-5]\d)?)?\)?(?: ?(?<=[ )])(.+))?"
)
# Matches "pacific daylight time", "gmt standard time 1", "eastern time (us & canada)" and
# "central time (mexico)".
_WINDOWS_VARIANT_PATTERN = (
    r"(?P<region>.{1,40}?) (?:(?:standard|daylight) time(?: \d)?"
    r"|time(?: \((?:usa? ?\S{1,5} ?[ck]anad[aá]|canada)\)|(?P<country> \(mexico\))))"
)
# The regions in Windows display names that are in neither an IANA nor a Windows zone name.
_ZONE_KEYS_BY_REGION = frozendict(
    {
        "baja california": "America/Tijuana",
        "beijing": "Asia/Shanghai",
        "brasilia": "America/Sao_Paulo",
        "city of buenos aires": "America/Argentina/Buenos_Aires",
        "indiana (east)": "America/Indiana/Indianapolis",
        "international date line west": "Etc/GMT+12",
        "new delhi": "Asia/Kolkata",
        "sri jayawardenepura": "Asia/Colombo",
        "west central africa": "Africa/Lagos",
    }
)
_WINTER_AND_SUMMER_SAMPLES = (datetime(2020, 1, 1), datetime(2020, 7, 1))


def get_zone_tzid(zone: tzinfo | None) -> str:
    """Return the TZID to write for `zone`, or "" for UTC, a fixed offset or None."""
    key = getattr(zone, "key", None) or ""
    return "" if zone is UTC or key in UTC_ZONE_KEYS else key


def find_iana_zone(tzid: str) -> ZoneInfo | None:
    """Return the zone for an IANA name, a Windows name, or an IANA name with a vendor prefix."""
    name = tzid.strip(' /"')
    if "/" not in name:  # no Windows name has one, and the table's module imports all of icalendar
        name = WINDOWS_TO_OLSON.get(name, name)
    segments = name.split("/")[-_MAX_KEY_SEGMENT_COUNT:]
    has_vendor_prefix = tzid.startswith("/")
    for start_index in range(len(segments) if has_vendor_prefix else 1):
        try:
            return ZoneInfo("/".join(segments[start_index:]))
        except KeyError, ValueError, OSError:
            continue
    return None


def infer_zone(tzid: str) -> tzinfo | None:
    """Return the zone for a nonstandard but unambiguous `tzid`, or None.

    Accepted are a known name in different case or with spaces, a variant of a Windows name, a
    plain offset, and a Windows display name that lists a city or region with the stated offset.
    """
    key = _find_zone_key(_normalize_zone_name(tzid.strip()))
    if key:
        return find_iana_zone(key)
    match = re.fullmatch(_OFFSET_LABEL_PATTERN, tzid.strip())
    if not match:
        return None
    sign, hours, minutes, region_list = match.groups()
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    if sign == "-":
        offset = -offset
    if not region_list:
        return DefinedZone.from_offset(tzid, offset)
    return _find_region_zone(region_list, offset)


def _find_zone_key(name: str) -> str | None:
    """Return the IANA key for the normalized `name` of a zone, or for a variant of it."""
    zone_keys = _load_zone_keys()
    match = re.fullmatch(_WINDOWS_VARIANT_PATTERN, name)
    if name in zone_keys or not match:
        return zone_keys.get(name)
    return zone_keys.get(f"{match['region']} standard time{match['country'] or ''}")


def _find_region_zone(region_list: str, offset: timedelta) -> ZoneInfo | None:
    """Return the zone of the first city or region in `region_list` that uses `offset`."""
    keys_by_city = {
        name.rpartition("/")[2]: key for name, key in _load_zone_keys().items() if "/" in name
    }
    for label in re.split("[,;:]| - ", _normalize_zone_name(region_list)):
        region = label.strip()
        short_name = region.partition(" (")[0].removesuffix(" time")
        for key in (
            _ZONE_KEYS_BY_REGION.get(region),
            _find_zone_key(region),
            _find_zone_key(f"{short_name} standard time"),
            keys_by_city.get(short_name),
        ):
            zone = find_iana_zone(key) if key else None
            if zone and offset in map(zone.utcoffset, _WINTER_AND_SUMMER_SAMPLES):
                return zone
    return None


def _normalize_zone_name(name: str) -> str:
    return name.lower().replace("_", " ")


@cache
def _load_zone_keys() -> frozendict[str, str]:
    """Return the IANA key for each normalized IANA or Windows name."""
    zone_keys = {key: key for key in sorted(available_timezones())}
    zone_keys |= WINDOWS_TO_OLSON
    zone_keys |= dict.fromkeys(_UTC_ALIASES, "UTC")
    return frozendict({_normalize_zone_name(name): key for name, key in zone_keys.items()})
