"""Infers a new event's calendar, duration and alarms from existing events with its title."""

import copy
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from tactful.calendar_store.datetimes import add_elapsed_time, get_elapsed_time
from tactful.calendar_store.models import EventDraft, Occurrence
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import normalize_text

# This imports icalendar, and the UI thread imports this module.
lazy from tactful.calendar_store.queries.details import load_details

_SEARCH_LIMIT = 200
_SAMPLE_SIZE = 7
_MIN_VOTE_COUNT = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class EventDefaults:
    """The majority values among events with one title. A field is empty without a majority."""

    calendar: str = ""
    duration: timedelta | None = None
    alarms: tuple[timedelta, ...] = ()

    def apply_to_draft(
        self, draft: EventDraft, *, has_explicit_duration: bool
    ) -> tuple[EventDraft, list[str]]:
        """Fill in what `draft` leaves unspecified. Also return a label for each changed field."""
        changed_labels: list[str] = []
        if draft.is_todo:
            return draft, changed_labels
        if self.calendar and not draft.calendar:
            draft = copy.replace(draft, calendar=self.calendar)
            changed_labels.append("calendar")
        if not isinstance(draft.start, datetime):
            return draft, changed_labels
        if self.duration and not has_explicit_duration:
            end = add_elapsed_time(draft.start, self.duration)
            if end != draft.end:
                draft = copy.replace(draft, end=end)
                changed_labels.append("length")
        if self.alarms and not draft.alarms:
            draft = copy.replace(draft, alarms=self.alarms)
            changed_labels.append("reminder")
        return draft, changed_labels


def normalize_title(title: str) -> str:
    return " ".join(normalize_text(title).split())


def find_event_defaults(reader: CalendarReader, title: str) -> EventDefaults:
    """Take a vote among the nearest events with `title` in visible, writable calendars."""
    return vote_event_defaults(reader, _sample_occurrences(reader, title))


def vote_event_defaults(reader: CalendarReader, occurrences: Sequence[Occurrence]) -> EventDefaults:
    sampled_occurrences: list[Occurrence] = []
    for occurrence in occurrences:
        # One recurring series is sufficient evidence.
        weight = _MIN_VOTE_COUNT if occurrence.recurrence_id else 1
        sampled_occurrences += [occurrence] * weight
    timed_votes = [occurrence for occurrence in sampled_occurrences if not occurrence.is_all_day]
    alarms_by_occurrence = {
        occurrence: tuple(sorted(load_details(reader, occurrence.ref).draft.alarms))
        for occurrence in set(timed_votes)
    }
    calendar_name = find_majority([occurrence.calendar for occurrence in sampled_occurrences]) or ""
    if calendar_name and not _is_chosen_by_user(reader, calendar_name, sampled_occurrences):
        calendar_name = ""
    return EventDefaults(
        calendar=calendar_name,
        duration=find_majority(
            [get_elapsed_time(occurrence.start, occurrence.end) for occurrence in timed_votes]
        ),
        alarms=find_majority([alarms_by_occurrence[occurrence] for occurrence in timed_votes])
        or (),
    )


def _is_chosen_by_user(
    reader: CalendarReader, calendar_name: str, occurrences: Sequence[Occurrence]
) -> bool:
    """Return False for a synced calendar in which the user has entered none of `occurrences`.

    Other people's events with the same title must not draw a new event into a shared calendar.
    """
    return not reader.get_calendar(calendar_name).is_synced or any(
        reader.get_versions_by_calendar(occurrence.uid)[calendar_name].is_user_entered
        for occurrence in occurrences
        if occurrence.calendar == calendar_name
    )


def list_writable_calendar_names(reader: CalendarReader) -> set[str]:
    """Return the names of the user's calendars that are neither read-only nor hidden."""
    return {
        calendar.name
        for calendar in reader.list_calendars()
        if not calendar.is_read_only and not calendar.is_hidden and not calendar.owner
    }


def _sample_occurrences(reader: CalendarReader, title: str) -> list[Occurrence]:
    writable_names = list_writable_calendar_names(reader)
    normalized_title = normalize_title(title)
    matching_occurrences = [
        occurrence
        for occurrence in reader.search_occurrences(title, _SEARCH_LIMIT)
        if normalize_title(occurrence.title) == normalized_title
        and occurrence.calendar in writable_names
        and not occurrence.is_todo
    ]
    return matching_occurrences[:_SAMPLE_SIZE]


def find_majority[Value: Hashable](votes: Sequence[Value]) -> Value | None:
    """Return the value that has more than half of `votes`, and at least `_MIN_VOTE_COUNT`."""
    for value, vote_count in Counter(votes).items():
        if vote_count >= _MIN_VOTE_COUNT and 2 * vote_count > len(votes):
            return value
    return None
