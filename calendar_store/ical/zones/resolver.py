"""Resolves a TZID to a zone. A VTIMEZONE applies only to the items that it was received with."""

from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.parser import parse_components
from tactful.calendar_store.ical.zones.names import find_iana_zone, infer_zone
from tactful.calendar_store.text import quote_text
lazy from tactful.calendar_store.ical.zones.vtimezone import DefinedZone, parse_offsets

_SAMPLED_YEARS = range(1940, 2040)
_FIRST_RECENT_YEAR = 1997


class ZoneDefinitions:
    """The VTIMEZONEs of one item. `zones[tzid]` also resolves names that it does not define."""

    def __init__(self, zone_text: str) -> None:
        self.vtimezone_texts_by_tzid = {
            get_vtimezone_tzid(vtimezone): vtimezone.to_text()
            for vtimezone in parse_components(zone_text)
        }

    def __getitem__(self, tzid: str) -> tzinfo:
        return resolve_zone(tzid, self.vtimezone_texts_by_tzid.get(tzid, ""))


@lru_cache(maxsize=256)
def parse_zone_definitions(zone_text: str) -> ZoneDefinitions:
    return ZoneDefinitions(zone_text)


def get_vtimezone_tzid(vtimezone: Component) -> str:
    return vtimezone.get_text("TZID").strip().strip('"')


def resolve_zone(tzid: str, vtimezone_text: str) -> tzinfo:
    """Return the zone for `tzid`, given its VTIMEZONE text or "". Raises `InvalidItemError`."""
    zone_or_error = _resolve_zone_or_error(tzid, vtimezone_text)
    if isinstance(zone_or_error, str):
        raise InvalidItemError(zone_or_error)
    if isinstance(zone_or_error, ZoneInfo):
        return ZoneInfo(zone_or_error.key)  # the zone database may have been updated since
    return zone_or_error


@lru_cache(maxsize=512)
def _resolve_zone_or_error(tzid: str, vtimezone_text: str) -> tzinfo | str:
    """Return an error message instead of raising, so it is cached: thousands of events may
    share one invalid TZID.
    """
    iana_zone = find_iana_zone(tzid)
    vtimezone = parse_components(vtimezone_text)[0] if vtimezone_text else Component("VTIMEZONE")
    observances = [child for child in vtimezone.children if child.name in ("STANDARD", "DAYLIGHT")]
    error_message = f"unknown time zone {quote_text(tzid)}"
    if observances:
        try:
            if iana_zone and "/" in tzid and _is_consistent_with_zone(observances, iana_zone):
                return iana_zone
            return DefinedZone.from_observances(tzid, observances)
        except (ValueError, OverflowError, InvalidItemError) as error:
            error_message = f"invalid definition of time zone {quote_text(tzid)}: {error}"
    return (
        iana_zone
        or find_iana_zone(vtimezone.get_text("X-LIC-LOCATION"))
        or infer_zone(tzid)
        or error_message
    )


def _is_consistent_with_zone(observances: list[Component], iana_zone: ZoneInfo) -> bool:
    """Return whether `observances` are an abridged or outdated description of `iana_zone`.

    If so, the zone database is more accurate. They describe a different zone if they use an
    offset that `iana_zone` never had, or if their open-ended offsets (with or without DST) match
    no recent year.
    """
    offsets_by_year = {
        year: {iana_zone.utcoffset(datetime(year, month, 1)) for month in (1, 7)}
        for year in _SAMPLED_YEARS
    }
    open_ended_observances = [
        observance
        for observance in observances
        if observance.get_property("RRULE") and "UNTIL" not in observance.get_keyword("RRULE")
    ]
    current_offsets = {
        *parse_offsets(observance) for observance in open_ended_observances or observances
    }
    if len(open_ended_observances) == 2 or len(current_offsets) == 1:
        return any(
            offsets == current_offsets
            for year, offsets in offsets_by_year.items()
            if year >= _FIRST_RECENT_YEAR
        )
    historical_offsets = {*offsets for offsets in offsets_by_year.values()}
    sorted_observances = sorted(observances, key=lambda observance: observance.get_text("DTSTART"))
    for observance in sorted_observances[-2:]:
        _, offset = parse_offsets(observance)
        is_local_mean_time = bool(offset % timedelta(minutes=15))
        if not is_local_mean_time and offset not in historical_offsets:
            return False
    return True
