"""Writes a VTIMEZONE as yearly rules, so that Outlook reads it correctly too.

Outlook ignores RDATE (MS-STANOICAL, 2.2.47), and applies the STANDARD and the DAYLIGHT component
with the latest DTSTART to every year (MS-OXCICAL, 2.1.3.1.1.19.3). If the zone's own latest rules
are wrong for the file's times, a pair that fits them follows the last generated transition.
"""

import calendar
from bisect import bisect_left
from collections.abc import Collection
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import NamedTuple

from tactful.calendar_store.datetimes import WEEKDAY_CODES
from tactful.calendar_store.ical.component import Component, escape_text, make_property
from tactful.calendar_store.ical.zones.vtimezone import ZoneTransition

_FIRST_TIME = datetime(1970, 1, 1)
_LAST_YEAR = 2099
_SEARCH_STEP = timedelta(days=6)  # the shortest period between two transitions is a week
_LAST_WEEK = -1
_MAX_WEEK_ORDINAL = 4  # not every month has a fifth


class _YearlyRule(NamedTuple):
    """A transition in each year from `start` to `last_year`, in the same week of a month."""

    name: str
    start: datetime
    last_year: int
    week_ordinal: int
    offset_before: timedelta
    offset_after: timedelta

    def get_onset(self, year: int) -> datetime:
        first_weekday, day_count = calendar.monthrange(year, self.start.month)
        days = range(1 + (self.start.weekday() - first_weekday) % 7, day_count + 1, 7)
        index = -1 if self.week_ordinal == _LAST_WEEK else self.week_ordinal - 1
        return self.start.replace(year=year, day=days[index])

    def to_component(self, *, has_end: bool) -> Component:
        values = {
            "DTSTART": f"{self.start:%Y%m%dT%H%M%S}",
            "TZOFFSETFROM": _format_offset(self.offset_before),
            "TZOFFSETTO": _format_offset(self.offset_after),
        }
        weekday = f"{self.week_ordinal}{WEEKDAY_CODES[self.start.weekday()]}"
        rrule = f"FREQ=YEARLY;BYMONTH={self.start.month};BYDAY={weekday}"
        if not has_end:
            values["RRULE"] = rrule
        elif self.last_year > self.start.year:
            # UNTIL is in UTC, but dateutil compares it with the local time of the onset.
            until = self.get_onset(self.last_year) - min(self.offset_before, timedelta())
            values["RRULE"] = f"{rrule};UNTIL={until:%Y%m%dT%H%M%SZ}"
        return Component(self.name, [make_property(name, value) for name, value in values.items()])


type _RulePair = tuple[_YearlyRule, _YearlyRule]


def generate_vtimezone(tzid: str, zone: tzinfo, wall_times: Collection[datetime] = ()) -> str:
    """Return a VTIMEZONE that describes `zone` from the year of the earliest of `wall_times`."""
    all_rules = _list_rules(zone)
    first_year = min((wall_time.year for wall_time in wall_times), default=_FIRST_TIME.year)
    earlier_onsets = [
        rule.get_onset(min(rule.last_year, first_year - 1))
        for rule in all_rules
        if rule.start.year < first_year
    ]
    min_onset = max(earlier_onsets, default=all_rules[0].start)
    rules = [rule for rule in all_rules if rule.get_onset(rule.last_year) >= min_onset]
    if len(rules) == 1:
        rules = [_make_constant_rule("STANDARD", 1, rules[0].offset_after)]
    elif wall_times:
        pair = _select_rule_pair(rules, zone, wall_times)
        if any(rule.last_year < _LAST_YEAR for rule in pair):
            year = _LAST_YEAR + 1
            rules += [rule._replace(start=rule.get_onset(year), last_year=year) for rule in pair]
    final_year = max(_LAST_YEAR, rules[-1].last_year)
    vtimezone = Component("VTIMEZONE", [make_property("TZID", escape_text(tzid))])
    vtimezone.children = [rule.to_component(has_end=rule.last_year < final_year) for rule in rules]
    return vtimezone.to_text()


@lru_cache(maxsize=64)
def _list_rules(zone: tzinfo) -> tuple[_YearlyRule, ...]:
    """Merge the transitions backward, so that a year's rule also covers the most later years."""
    rules = [_make_constant_rule("STANDARD", 1, _get_utc_offset(zone, _FIRST_TIME))]
    # The rules that are still being extended, one for each week ordinal that fits so far.
    candidates_by_offsets: dict[tuple[timedelta, timedelta], list[_YearlyRule]] = {}
    for utc_time, before, after in reversed(_find_transitions(zone)):
        onset = utc_time + before
        candidates = candidates_by_offsets.get((before, after), [])
        extended_rules = [
            rule._replace(start=onset)
            for rule in candidates
            if rule.get_onset(rule.start.year - 1) == onset
        ]
        if not extended_rules:
            rules += candidates[:1]
        name = "DAYLIGHT" if after > before else "STANDARD"
        candidates_by_offsets[before, after] = extended_rules or [
            _YearlyRule(name, onset, onset.year, ordinal, before, after)
            for ordinal in _list_week_ordinals(onset)
        ]
    rules += [candidates[0] for candidates in candidates_by_offsets.values()]
    return tuple(sorted(rules, key=lambda rule: rule.start))


def _find_transitions(zone: tzinfo) -> list[ZoneTransition]:
    """icalendar's search takes steps of 64 days, and so skips Morocco's changes for Ramadan."""
    transitions = []
    start = _FIRST_TIME
    offset = _get_utc_offset(zone, start)
    while start.year <= _LAST_YEAR:
        next_offset = _get_utc_offset(zone, start + _SEARCH_STEP)
        if next_offset != offset:
            utc_time = _find_offset_end(zone, start, offset)
            transitions.append(ZoneTransition(utc_time, offset, next_offset))
        start += _SEARCH_STEP
        offset = next_offset
    return [transition for transition in transitions if transition.utc_time.year <= _LAST_YEAR]


def _find_offset_end(zone: tzinfo, start: datetime, offset: timedelta) -> datetime:
    second_count = bisect_left(
        range(int(_SEARCH_STEP.total_seconds())),
        True,
        key=lambda seconds: _get_utc_offset(zone, start + timedelta(seconds=seconds)) != offset,
    )
    return start + timedelta(seconds=second_count)


def _get_utc_offset(zone: tzinfo, utc_time: datetime) -> timedelta:
    return utc_time.replace(tzinfo=UTC).astimezone(zone).utcoffset() or timedelta()


def _list_week_ordinals(onset: datetime) -> list[int]:
    ordinals = [_LAST_WEEK] if (onset + timedelta(weeks=1)).month != onset.month else []
    ordinal = (onset.day + 6) // 7
    return [*ordinals, ordinal] if ordinal <= _MAX_WEEK_ORDINAL else ordinals


def _make_constant_rule(name: str, month: int, offset: timedelta) -> _YearlyRule:
    start = _FIRST_TIME.replace(month=month)
    return _YearlyRule(name, start, start.year, 1, offset, offset)


def _select_rule_pair(
    rules: list[_YearlyRule], zone: tzinfo, wall_times: Collection[datetime]
) -> _RulePair:
    """Return the pair that gives the right offsets. In a conflict, the later time decides."""
    sorted_times = sorted(wall_times, reverse=True)
    candidates: list[_RulePair] = []
    for year in dict.fromkeys(wall_time.year for wall_time in sorted_times):
        year_rules = [rule for rule in rules if rule.start.year <= year <= rule.last_year]
        if sorted(rule.name for rule in year_rules) == ["DAYLIGHT", "STANDARD"]:
            candidates.append((year_rules[0], year_rules[1]))
    latest_offset = zone.utcoffset(sorted_times[0]) or timedelta()
    constant_pair = (
        _make_constant_rule("STANDARD", 1, latest_offset),
        _make_constant_rule("DAYLIGHT", 7, latest_offset),
    )
    candidates = [*dict.fromkeys(candidates), constant_pair]
    for wall_time in sorted_times:
        if len(candidates) == 1:
            break
        offset = zone.utcoffset(wall_time)
        candidates = [
            pair for pair in candidates if _get_offset(pair, wall_time) == offset
        ] or candidates
    return candidates[0]


def _get_offset(pair: _RulePair, wall_time: datetime) -> timedelta:
    (first_onset, first_rule), (second_onset, second_rule) = sorted(
        (rule.get_onset(wall_time.year), rule) for rule in pair
    )
    return (first_rule if first_onset <= wall_time < second_onset else second_rule).offset_after


def _format_offset(offset: timedelta) -> str:
    return f"{time(tzinfo=timezone(offset)):%z}"
