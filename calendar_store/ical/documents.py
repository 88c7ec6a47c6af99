"""Decodes an iCalendar file and groups its components into items.

The message of each `TactError` is a lowercase clause, which the caller prefixes with a file name.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from zoneinfo import ZoneInfo
lazy import json

from tactful.calendar_store.datetimes import to_local_time
from tactful.calendar_store.errors import InvalidItemError, TactError
from tactful.calendar_store.ical.component import Component, Property, make_property
from tactful.calendar_store.ical.item import DISPLAYED_KINDS, Item, compute_digest
from tactful.calendar_store.ical.parser import parse_chunks, unfold_lines
from tactful.calendar_store.ical.quoted_printable import decode_quoted_printable
from tactful.calendar_store.ical.times import make_time_property, parse_time_property
from tactful.calendar_store.ical.zones.names import UTC_ZONE_KEYS, find_iana_zone, infer_zone
from tactful.calendar_store.ical.zones.resolver import get_vtimezone_tzid, parse_zone_definitions
from tactful.calendar_store.text import quote_text

_CHUNK_SIZE_BYTES = 2_000_000
_NOT_ICALENDAR_MESSAGE = "not an iCalendar file"


@dataclass(slots=True, kw_only=True)
class CalendarDocument:
    """One VCALENDAR. `header` holds its properties; `errors` describes skipped components."""

    header: Component
    items: list[Item] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def parse_documents(data: bytes) -> list[CalendarDocument]:
    """Return one document per VCALENDAR in `data`, and one for components outside any."""
    components = parse_chunks(_decode_chunks(data))
    calendars = [component for component in components if component.name == "VCALENDAR"]
    implicit_calendar = Component("VCALENDAR")
    implicit_calendar.children = [
        component
        for component in components
        if component.name in DISPLAYED_KINDS or component.name == "VTIMEZONE"
    ]
    if implicit_calendar.children:
        calendars.append(implicit_calendar)
    if not calendars:
        raise TactError(_NOT_ICALENDAR_MESSAGE if data.strip() else "the file is empty")
    if any(calendar.get_text("VERSION").strip() == "1.0" for calendar in calendars):
        raise TactError("vCalendar 1.0 is not supported; export it again as iCalendar (.ics)")
    return [_build_document(calendar) for calendar in calendars]


def _decode_chunks(data: bytes) -> Iterator[str]:
    """Yield unfolded text in chunks. In a single string, one emoji would quadruple the memory."""
    encoding = json.detect_encoding(data)
    start = 0
    try:
        while start < len(data):
            newline_index = data.find(b"\nBEGIN:", start + _CHUNK_SIZE_BYTES)
            end = len(data) if newline_index == -1 else newline_index + 1
            # A line may be folded inside a character, so UTF-8 is validated after unfolding.
            folded_text = data[start:end].decode(encoding, "surrogateescape").lstrip()
            text = unfold_lines(decode_quoted_printable(folded_text))
            yield text.encode(errors="surrogateescape").decode().replace("\n\ufeff", "\n")
            start = end
    except UnicodeError as error:
        if b"BEGIN:V" not in data.upper():
            raise TactError(_NOT_ICALENDAR_MESSAGE) from None
        location = _format_error_location(error)
        raise TactError(f"invalid UTF-8{location}; save the file as UTF-8") from None


def _format_error_location(error: UnicodeError) -> str:
    """Return " at 'EXCERPT'" with the text around the invalid bytes, if `error` identifies them."""
    if not isinstance(error, UnicodeDecodeError):
        return ""
    line_start = error.object.rfind(b"\n", 0, error.start) + 1
    excerpt = error.object[max(line_start, error.start - 40) : error.end + 20].partition(b"\n")[0]
    return f" at {quote_text(excerpt.decode(errors='replace'))}"


def _build_document(calendar: Component) -> CalendarDocument:
    document = CalendarDocument(header=Component("VCALENDAR", calendar.properties))
    zone_definitions: dict[str, str] = {}
    components_by_uid: dict[str, list[Component]] = defaultdict(list)
    for component in calendar.children:
        if component.name == "VTIMEZONE":
            zone_definitions[get_vtimezone_tzid(component)] = component.to_text()
        elif component.is_unclosed:
            label = quote_text(component.get_text("SUMMARY") or component.get_text("UID"))
            document.errors.append(f"{label}: truncated: END:{component.name} is missing")
        else:
            components_by_uid[_assign_uid(component, components_by_uid)].append(component)
    zone_text_cache: dict[frozenset[str], str] = {}
    default_tzid = calendar.get_text("X-WR-TIMEZONE").strip()
    default_zone = default_tzid and (find_iana_zone(default_tzid) or infer_zone(default_tzid))
    for uid, components in components_by_uid.items():
        item = Item(uid=uid, components=components)
        if isinstance(default_zone, ZoneInfo):
            _apply_default_zone(item, default_zone)
        tzids = frozenset(item.get_tzids())
        if tzids not in zone_text_cache:
            defined_tzids = sorted(tzids & zone_definitions.keys())
            zone_text_cache[tzids] = "\n".join(zone_definitions[tzid] for tzid in defined_tzids)
        item.zone_text = zone_text_cache[tzids]
        document.items.append(item)
    return document


def _assign_uid(component: Component, components_by_uid: Mapping[str, list[Component]]) -> str:
    """Return the UID of `component`. A missing or colliding one is derived from the content."""
    uid = component.get_text("UID").strip()
    is_colliding = uid in components_by_uid and has_uid_collision(
        component, components_by_uid[uid][0]
    )
    if uid and not is_colliding:
        return uid
    uid = compute_digest(component.to_text())
    while uid in components_by_uid:
        uid = compute_digest(uid)
    if component.name in DISPLAYED_KINDS:
        component.set_property(make_property("UID", uid))
    return uid


def has_uid_collision(component: Component, other_component: Component) -> bool:
    """Return whether two components with the same UID are unrelated.

    Some clients write one UID for every event.
    """
    if component.name != other_component.name:
        return True
    if component.get_property("RECURRENCE-ID") or other_component.get_property("RECURRENCE-ID"):
        return False
    return (
        component.get_integer("SEQUENCE") == other_component.get_integer("SEQUENCE")
        and component.get_text("SUMMARY") != other_component.get_text("SUMMARY")
        and component.get_text("DTSTART") != other_component.get_text("DTSTART")
    )


def merge_duplicate_uids(documents: list[CalendarDocument]) -> None:
    """Merge items that share a UID into the first of `documents` that contains that UID."""
    items_by_uid: dict[str, Item] = {}
    for document in documents:
        unique_items = []
        for item in document.items:
            first_item = items_by_uid.get(item.uid)
            if first_item and has_uid_collision(item.main_component, first_item.main_component):
                item.set_uid(compute_digest(item.text))
            first_item = items_by_uid.setdefault(item.uid, item)
            if first_item is item:
                unique_items.append(item)
            else:
                first_item.merge_components(item)
        document.items = unique_items


def find_default_zone_properties(component: Component) -> list[Property]:
    """Return the times that X-WR-TIMEZONE affects: floating ones, and UTC ones in a series."""
    properties = []
    for name in ("DTSTART", "DTEND", "DUE"):
        prop = component.get_property(name)
        if prop is None or "T" not in prop.value or "TZID" in prop.parameters:
            continue
        if component.get_property("RRULE") or not prop.value.endswith("Z"):
            properties.append(prop)
    return properties


def _apply_default_zone(item: Item, zone: ZoneInfo) -> None:
    """Rewrite the times that depend on X-WR-TIMEZONE with an explicit `zone`."""
    for component in item.components:
        for prop in find_default_zone_properties(component):
            try:
                value = parse_time_property(prop, parse_zone_definitions(""))
            except InvalidItemError:
                continue  # reported when the item is indexed
            if not isinstance(value, datetime) or not MINYEAR < value.year < MAXYEAR:
                continue
            if value.tzinfo is UTC and zone.key in UTC_ZONE_KEYS:
                continue
            component.set_property(make_time_property(prop.name, to_local_time(value, zone)))
