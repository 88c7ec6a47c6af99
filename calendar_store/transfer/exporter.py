"""Exports calendars as one iCalendar file."""

import re
from collections.abc import Iterable

from tactful.calendar_store.ical.component import escape_text, parse_property
from tactful.calendar_store.ical.documents import find_default_zone_properties
from tactful.calendar_store.ical.parser import parse_components
from tactful.calendar_store.ical.serializer import serialize_calendar
from tactful.calendar_store.models import ItemRef
from tactful.calendar_store.queries.reader import CalendarReader

_FLOATING_TIME_PATTERN = re.compile(r"\nD(?:TSTART|UE)(?![^\n]*TZID=)[^\n]*T\d{6}\n")
# Export writes these properties itself. The empty name is that of a blank or malformed line.
_EXCLUDED_HEADER_PROPERTIES = frozenset({"VERSION", "PRODID", "X-WR-CALNAME", ""})


def export_calendars(reader: CalendarReader, calendar_name: str | None = None) -> bytes:
    """Return one calendar, or all calendars if `calendar_name` is None, as an .ics file."""
    headers = reader.get_calendar_headers()
    if calendar_name is not None:
        calendar_name = reader.get_calendar(calendar_name).name
        headers = {calendar_name: headers[calendar_name]}
    item_texts = reader.list_item_texts(calendar_name)
    header_lines = _build_header_lines(headers, [text for text, _ in item_texts])
    return serialize_calendar(item_texts, header_lines)


def export_items(reader: CalendarReader, refs: Iterable[ItemRef]) -> bytes:
    """Return the items of `refs` as an .ics file. An occurrence stands for its whole series."""
    item_keys = dict.fromkeys((ref.uid, ref.calendar) for ref in refs)
    versions = [reader.get_versions_by_calendar(uid)[calendar] for uid, calendar in item_keys]
    return serialize_calendar([(version.text, version.zone_text) for version in versions], [])


def _build_header_lines(headers: dict[str, str], item_texts: list[str]) -> list[str]:
    """Merge the stored VCALENDAR properties in `headers`, which is keyed by calendar name."""
    lines_by_property: dict[str, list[str]] = {}
    for header in headers.values():
        # Most of these properties may occur only once, so the first calendar's values win.
        lines_by_property = _group_lines_by_property(header) | lines_by_property
    if "X-WR-TIMEZONE" in lines_by_property and any(map(_depends_on_default_zone, item_texts)):
        del lines_by_property["X-WR-TIMEZONE"]
    header_lines = []
    if len(headers) == 1:
        (calendar_name,) = headers
        header_lines.append(f"X-WR-CALNAME:{escape_text(calendar_name)}")
    for property_name, lines in lines_by_property.items():
        if property_name not in _EXCLUDED_HEADER_PROPERTIES:
            header_lines += lines
    return header_lines


def _group_lines_by_property(header: str) -> dict[str, list[str]]:
    lines_by_property: dict[str, list[str]] = {}
    for ical_property in map(parse_property, header.split("\n")):
        lines_by_property.setdefault(ical_property.name, []).append(ical_property.line)
    return lines_by_property


def _depends_on_default_zone(item_text: str) -> bool:
    """Return whether X-WR-TIMEZONE would shift the times of an item from another source."""
    # The text search avoids parsing the items that cannot be affected.
    if not _FLOATING_TIME_PATTERN.search(item_text) and "\nRRULE" not in item_text:
        return False
    return any(map(find_default_zone_properties, parse_components(item_text)))
