"""Serializes items as one iCalendar file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.component import escape_text, make_property
from tactful.calendar_store.ical.parser import parse_components
from tactful.calendar_store.ical.zones.resolver import parse_zone_definitions
lazy from tactful.calendar_store.ical.zones.rules import generate_vtimezone

_MAX_LINE_BYTES = 75
# Up to 74 bytes that do not end inside a UTF-8 character. icalendar's folding is slower, since
# it handles one character at a time.
_LINE_SEGMENT_PATTERN = re.compile(rb".{1,74}(?![\x80-\xbf])")
# The lookahead captures the property's first time, if it is one.
_TZID_PARAMETER_PATTERN = re.compile(
    r';TZID=(?:"([^"\n]*)"|([^;:\n]*))(?=[^:\n]{0,100}:(\d{8}T\d{6})|)', re.IGNORECASE
)
_SERIES_SAMPLE_WEEK_COUNT = 53
_CALENDAR_PREAMBLE = ("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Tactful//tact//EN")


def fold_lines(text: str) -> bytes:
    """Encode unfolded `text` as CRLF-terminated lines of at most 75 bytes."""
    folded_lines = [
        line if len(line) <= _MAX_LINE_BYTES else b"\r\n ".join(_LINE_SEGMENT_PATTERN.findall(line))
        for line in text.encode().split(b"\n")
    ]
    return b"\r\n".join([*folded_lines, b""])


def serialize_calendar(
    item_texts: Iterable[tuple[str, str]], header_lines: Sequence[str] = ()
) -> bytes:
    """Return a VCALENDAR with a VTIMEZONE for every zone that its items use.

    `item_texts` holds the `text` and `zone_text` of each item.
    """
    zone_table = _ZoneTable()
    component_texts = [zone_table.rewrite_tzids(text, zone_text) for text, zone_text in item_texts]
    sections = [
        *_CALENDAR_PREAMBLE,
        *header_lines,
        *zone_table.list_vtimezone_texts(),
        *component_texts,
        "END:VCALENDAR",
    ]
    return b"".join(map(fold_lines, sections))


class _ZoneTable:
    """The VTIMEZONEs of one file. If items define a TZID differently, later ones are renamed."""

    def __init__(self) -> None:
        self._stored_texts_by_tzid: dict[str, str] = {}  # "" if the text is to be generated
        self._time_texts_by_tzid: defaultdict[str, set[str]] = defaultdict(set)
        self._series_tzids: set[str] = set()
        self._zones_by_output_tzid: dict[str, tzinfo] = {}
        self._output_tzids: dict[tuple[str, str], str] = {}

    def rewrite_tzids(self, text: str, zone_text: str) -> str:
        """Register the zones that `text` uses, and return it with conflicting TZIDs renamed."""
        is_series = "\nRRULE" in text

        def rewrite_parameter(match: re.Match[str]) -> str:
            tzid = match[1] or match[2] or ""
            if (tzid, zone_text) not in self._output_tzids:
                self._output_tzids[tzid, zone_text] = self._register_zone(tzid, zone_text)
            output_tzid = self._output_tzids[tzid, zone_text]
            if match[3]:
                self._time_texts_by_tzid[output_tzid].add(match[3])
            if is_series:
                self._series_tzids.add(output_tzid)
            return match[0] if output_tzid == tzid else f';TZID="{output_tzid}"'

        return _TZID_PARAMETER_PATTERN.sub(rewrite_parameter, text)

    def list_vtimezone_texts(self) -> list[str]:
        return [
            text
            or generate_vtimezone(
                tzid, self._zones_by_output_tzid[tzid], self._list_wall_times(tzid)
            )
            for tzid, text in self._stored_texts_by_tzid.items()
        ]

    def _list_wall_times(self, tzid: str) -> list[datetime]:
        """A series is represented by a weekly sample of the coming year, or of its first one."""
        wall_times = []
        for time_text in self._time_texts_by_tzid[tzid]:
            with suppress(ValueError):
                wall_times.append(datetime.fromisoformat(time_text))
        if tzid in self._series_tzids:
            start = max([datetime.combine(date.today(), time(12)), *wall_times])
            with suppress(OverflowError):
                wall_times += [start + timedelta(weeks=n) for n in range(_SERIES_SAMPLE_WEEK_COUNT)]
        return wall_times

    def _register_zone(self, tzid: str, zone_text: str) -> str:
        """Add the zone's definition if it is new, and return its TZID in the output."""
        zones = parse_zone_definitions(zone_text)
        try:
            zone = zones[tzid]
        except InvalidItemError:
            return tzid  # the item was indexed, so none of its times depend on this zone
        output_tzid = tzid
        suffix_number = 1
        while self._zones_by_output_tzid.setdefault(output_tzid, zone) is not zone:
            suffix_number += 1
            output_tzid = f"{tzid} {suffix_number}"
        if output_tzid in self._stored_texts_by_tzid:
            return output_tzid
        is_renamed = output_tzid != tzid
        vtimezone_text = zones.vtimezone_texts_by_tzid.get(tzid, "")
        # A list of transitions can be abridged. Outlook ignores it, and under another name it
        # would no longer resolve to its IANA zone.
        is_transition_list = "BEGIN:DAYLIGHT" in vtimezone_text and "\nRRULE" not in vtimezone_text
        if isinstance(zone, ZoneInfo) and (is_renamed or is_transition_list):
            vtimezone_text = ""
        elif vtimezone_text and is_renamed:
            (vtimezone,) = parse_components(vtimezone_text)
            vtimezone.set_property(make_property("TZID", escape_text(output_tzid)))
            vtimezone_text = vtimezone.to_text()
        self._stored_texts_by_tzid[output_tzid] = vtimezone_text
        return output_tzid
