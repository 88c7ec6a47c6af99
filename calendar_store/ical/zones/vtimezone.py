"""Converts VTIMEZONE components to `tzinfo` objects."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from datetime import datetime, timedelta, tzinfo
from itertools import islice
from typing import NamedTuple, override

lazy from icalendar import vUTCOffset

from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.rrule import MAX_YEAR, RecurrenceRule
from tactful.calendar_store.ical.rrule_text import format_rrule, parse_rrule

_MIN_TRANSITION_YEAR = 1900  # Outlook starts its rules in 1601
_MAX_TRANSITION_COUNT = 1000  # per observance
_PLAIN_OFFSET_PATTERN = re.compile("[+-][01][0-9][0-5][0-9]")


class ZoneTransition(NamedTuple):
    """A change of UTC offset. Transitions sort by time."""

    utc_time: datetime
    offset_before: timedelta
    offset_after: timedelta


class DefinedZone(tzinfo):
    """A zone given by a table of transitions. It resolves gaps and folds as `ZoneInfo` does."""

    def __init__(self, key: str, transitions: Iterable[ZoneTransition]) -> None:
        self.key = key
        sorted_transitions = sorted(transitions)
        self._utc_times = [transition.utc_time for transition in sorted_transitions]
        self._offsets = [sorted_transitions[0].offset_before]
        self._wall_times_by_fold: tuple[list[datetime], list[datetime]] = ([], [])
        for transition in sorted_transitions:
            adjacent_offsets = (self._offsets[-1], transition.offset_after)
            self._wall_times_by_fold[0].append(transition.utc_time + max(adjacent_offsets))
            self._wall_times_by_fold[1].append(transition.utc_time + min(adjacent_offsets))
            self._offsets.append(transition.offset_after)

    @classmethod
    def from_offset(cls, key: str, offset: timedelta) -> DefinedZone:
        """Return a zone with a constant UTC `offset`."""
        transition = ZoneTransition(
            utc_time=datetime(_MIN_TRANSITION_YEAR, 1, 1), offset_before=offset, offset_after=offset
        )
        return cls(key, [transition])

    @classmethod
    def from_observances(cls, key: str, observances: Iterable[Component]) -> DefinedZone:
        """Return the zone that the STANDARD and DAYLIGHT components in `observances` define."""
        return cls(key, [*_list_transitions(observance) for observance in observances])

    @override
    def utcoffset(self, value: datetime | None) -> timedelta | None:
        if value is None:
            return None
        wall_times = self._wall_times_by_fold[value.fold]
        return self._offsets[bisect_right(wall_times, value.replace(tzinfo=None))]

    @override
    def fromutc(self, value: datetime) -> datetime:
        offset = self._offsets[bisect_right(self._utc_times, value.replace(tzinfo=None))]
        local_time = value + offset
        return local_time if self.utcoffset(local_time) == offset else local_time.replace(fold=1)

    @override
    def dst(self, value: datetime | None) -> None:
        return None

    @override
    def tzname(self, value: datetime | None) -> str:
        return self.key

    @override
    def __str__(self) -> str:
        return self.key


def parse_offsets(observance: Component) -> tuple[timedelta, timedelta]:
    """Return TZOFFSETFROM and TZOFFSETTO. The first defaults to the second."""
    to_text = observance.get_text("TZOFFSETTO")
    from_text = observance.get_text("TZOFFSETFROM") or to_text
    return _parse_utc_offset(from_text), _parse_utc_offset(to_text)


def _parse_utc_offset(text: str) -> timedelta:
    text = text.strip().replace(":", "")
    if _PLAIN_OFFSET_PATTERN.fullmatch(text):  # avoids importing icalendar
        return timedelta(hours=int(text[:3]), minutes=int(text[0] + text[3:]))
    offset: timedelta = vUTCOffset.from_ical(text)
    return offset


def _parse_wall_time(value: str) -> datetime:
    return datetime.fromisoformat(value.strip()).replace(tzinfo=None)


def _list_transitions(observance: Component) -> list[ZoneTransition]:
    offset_before, offset_after = parse_offsets(observance)
    start = _parse_wall_time(observance.get_text("DTSTART"))
    start = start.replace(year=max(start.year, _MIN_TRANSITION_YEAR))
    onsets = {start}
    for prop in observance.get_properties("RDATE"):
        onsets.update(map(_parse_wall_time, prop.value.split(",")))
    rrule = observance.get_text("RRULE")
    if rrule:
        onsets.update(_expand_observance_rule(rrule, start))
    return [
        ZoneTransition(
            utc_time=onset - offset_before, offset_before=offset_before, offset_after=offset_after
        )
        for onset in onsets
    ]


def _expand_observance_rule(rrule: str, start: datetime) -> Iterable[datetime]:
    rule_parts = parse_rrule(rrule)
    if rule_parts.get("FREQ") != "YEARLY" or rule_parts.get("INTERVAL", "1") != "1":
        raise ValueError("transitions must recur yearly")
    until = datetime(MAX_YEAR, 12, 31)
    if "UNTIL" in rule_parts:
        until = min(until, _parse_wall_time(rule_parts.pop("UNTIL")))
    # UNTIL should be in UTC. The extra day allows for clients that write it in local time.
    rule = RecurrenceRule(format_rrule(rule_parts), start)
    return islice(rule.iterate_times(until + timedelta(days=1)), _MAX_TRANSITION_COUNT)
