"""Writes times into an item's components, using the item's own TZIDs."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime

from tactful.calendar_store.datetimes import get_elapsed_time
from tactful.calendar_store.errors import InvalidItemError, TactError
from tactful.calendar_store.ical.component import Component, Property, make_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import is_todo_without_due
from tactful.calendar_store.ical.times import (
    ALL_DAY_FLAGS,
    get_zone,
    is_same_zone,
    make_time_property,
    parse_duration_value,
    parse_time_property,
)
from tactful.calendar_store.ical.zones.names import find_iana_zone, get_zone_tzid
from tactful.calendar_store.models import ItemKind
lazy from tactful.calendar_store.ical.zones.rules import generate_vtimezone


def make_item_time_property(item: Item, name: str, value: date) -> Property:
    """Create a time property for `item`. A zone without an IANA name is added to its VTIMEZONEs."""
    if not isinstance(value, datetime) or value.tzinfo in (None, UTC):
        return make_time_property(name, value)
    zone = value.tzinfo
    assert zone
    for item_tzid in _iterate_tzids(item):
        if item_tzid and is_same_zone(item.zones[item_tzid], zone):
            return make_time_property(name, value, item_tzid)
    tzid = get_zone_tzid(zone)
    if tzid:
        if not find_iana_zone(tzid):  # for example, /etc/localtime is a copy and not a symlink
            item.merge_zones(Item(uid="", components=[], zone_text=generate_vtimezone(tzid, zone)))
        # The item may define `tzid` differently; converting preserves the instant.
        if item.zones[tzid] is not zone:
            value = value.astimezone(item.zones[tzid])
    return make_time_property(name, value)


def _iterate_tzids(item: Item) -> Iterator[str]:
    """Yield lazily: a move writes a time to each override, and the first TZID usually matches."""
    for component in item.components:
        for prop in component.properties:
            if "TZID" in prop.parameters:
                yield prop.get_parameter("TZID")


def set_span(item: Item, component: Component, start: date, end: date) -> None:
    """Write `start` and `end` to `component`. An existing DURATION is kept if it still matches."""
    end_name = "DUE" if component.name == ItemKind.TODO else "DTEND"
    start_property = make_item_time_property(item, "DTSTART", start)
    end = _convert_to_end_zone(item, component, end_name, end)
    end_property = make_item_time_property(item, end_name, end)
    for flag_name in ALL_DAY_FLAGS:
        if component.get_property(flag_name):
            flag_value = "FALSE" if isinstance(start, datetime) else "TRUE"
            component.set_property(make_property(flag_name, flag_value))
    if component.name == ItemKind.EVENT or component.get_property("DTSTART"):
        component.set_property(start_property)
        if is_todo_without_due(component) and item.is_recurring:
            return  # the series consists of start dates, and must not become overdue
    duration_text = component.get_text("DURATION")
    if duration_text:
        implied_end = parse_duration_value(duration_text).add_to(start)
        if not component.get_property(end_name) and is_identical_time(implied_end, end):
            return
    component.remove_properties("DURATION")
    if end_name == "DUE" or get_elapsed_time(start, end):
        component.set_property(end_property)
    else:
        # RFC 5545 requires DTEND after DTSTART. Without DTEND, a timed event has zero duration.
        component.remove_properties(end_name)


def _convert_to_end_zone(item: Item, component: Component, end_name: str, end: date) -> date:
    """Return `end`, if given in the start's zone, in the zone that the end has, as a flight's."""
    start_property = component.get_property("DTSTART")
    end_property = component.get_property(end_name)
    if start_property and end_property and isinstance(end, datetime) and end.tzinfo:
        with suppress(InvalidItemError):
            end_zone = get_zone(parse_time_property(end_property, item.zones))
            start_zone = get_zone(parse_time_property(start_property, item.zones))
            if end_zone and is_same_zone(end.tzinfo, start_zone):
                return end.astimezone(end_zone)
    return end


def validate_span(start: date | None, end: date | None) -> tuple[date, date]:
    """Return `start` and `end` if they are a valid span for an event, or raise `TactError`."""
    if start is None or end is None:
        raise TactError("An event needs a start and an end.")
    if not has_same_time_type(start, end):
        raise TactError("The start and the end must both be dates, or both be times.")
    elapsed_seconds = get_elapsed_time(start, end).total_seconds()
    if elapsed_seconds < 0 or (elapsed_seconds == 0 and not isinstance(start, datetime)):
        raise TactError("The end must come after the start.")
    return start, end


def is_identical_time(value: date | None, other_value: date | None) -> bool:
    """Compare wall times and UTC offsets. `==` ignores the offset, and also the DST fold."""
    return str(value) == str(other_value)


def has_same_time_type(value: date | None, other_value: date | None) -> bool:
    """Return whether both values are all-day, both are floating, or both are zoned."""
    if isinstance(value, datetime) and isinstance(other_value, datetime):
        return (value.tzinfo is None) == (other_value.tzinfo is None)
    return not isinstance(value, datetime) and not isinstance(other_value, datetime)


def has_same_type_and_zone(value: date | None, other_value: date | None) -> bool:
    return has_same_time_type(value, other_value) and is_same_zone(
        get_zone(value), get_zone(other_value)
    )
