"""Computes reminder times from the indexed alarms and the calendars' default reminders."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, tzinfo
from typing import NamedTuple

from tactful.calendar_store.models import (
    Calendar,
    ItemKind,
    Reminder,
    ReminderSource,
)
from tactful.calendar_store.queries.index_rows import (
    ZONE_MARGIN_SECONDS,
    IndexedAlarm,
    IndexedOccurrence,
)
from tactful.calendar_store.queries.index_view import IndexView
from tactful.calendar_store.storage.index.records import (
    ALL_DAY,
    FLOATING,
    ZONED,
    AlarmRecord,
    to_timestamp,
)

# The default reminder of a to-do that is due on a date, in seconds after midnight.
ALL_DAY_TODO_REMINDER_SECONDS = 9 * 3600

# If an event's last alarm is further ahead than this, the calendar's default reminder is added.
MAX_LAST_REMINDER_SECONDS = 2 * 3600

# Delivery records store the keys that end in this suffix.
_DEFAULT_KEY_SUFFIX = "default"


class ReminderRow(NamedTuple):
    """One reminder time of an indexed occurrence."""

    occurrence: IndexedOccurrence
    due_timestamp: int
    source: ReminderSource
    key_suffix: str  # unique among the occurrence's reminders, and the same in every zone

    def to_reminder(
        self, calendar_name: str, zone: tzinfo | None, own_addresses: frozenset[str]
    ) -> Reminder:
        row = self.occurrence
        occurrence_key = f"{row.uid} {row.start}"
        return Reminder(
            occurrence=row.to_occurrence(calendar_name, zone, own_addresses),
            due=datetime.fromtimestamp(self.due_timestamp, zone),
            source=self.source,
            key=f"{occurrence_key} {self.key_suffix}",
            occurrence_key=occurrence_key,
            scheduled_at=datetime.fromtimestamp(row.received_at, zone),
            is_user_entered=bool(row.is_user_entered),
            is_floating=row.time_kind != ZONED,
        )


def parse_occurrence_key(occurrence_key: str) -> tuple[str, int]:
    """Return the UID and the start, in index seconds, of a `Reminder.occurrence_key`."""
    uid, _, start_text = occurrence_key.rpartition(" ")
    return uid, int(start_text)


def list_reminder_rows(
    view: IndexView,
    calendars: Sequence[Calendar],
    start_timestamp: int,
    end_timestamp: int,
    zone: tzinfo | None,
    *,
    include_earlier: bool,
) -> list[ReminderRow]:
    """Return the reminders due in the half-open range, sorted by due time.

    `include_earlier` adds earlier reminders of occurrences that start after `start_timestamp`.
    """
    lead_seconds_by_calendar = {
        calendar.id: int(calendar.default_reminder.total_seconds())
        for calendar in calendars
        if calendar.default_reminder is not None
    }
    latest_start = end_timestamp + max(lead_seconds_by_calendar.values(), default=0)
    alarms = view.list_alarms(start_timestamp, end_timestamp)
    occurrences = view.list_occurrences(start_timestamp, latest_start)
    candidate_rows = (
        *_iterate_alarm_reminders(alarms, zone),
        *_iterate_default_reminders(occurrences, lead_seconds_by_calendar, zone),
        *_iterate_added_reminders(alarms, lead_seconds_by_calendar, zone),
    )

    def is_in_range(row: ReminderRow) -> bool:
        if row.due_timestamp >= start_timestamp:
            return row.due_timestamp < end_timestamp
        return (
            include_earlier
            and row.due_timestamp < end_timestamp
            and row.occurrence.start >= start_timestamp - ZONE_MARGIN_SECONDS
        )

    return sorted(
        filter(is_in_range, candidate_rows),
        key=lambda row: (row.due_timestamp, row.occurrence.to_record(), row.occurrence.uid),
    )


def _get_due_timestamp(alarm: AlarmRecord, zone: tzinfo | None) -> int:
    if alarm.elapsed_offset is None:
        return alarm.due
    return to_timestamp(alarm.due - alarm.elapsed_offset, FLOATING, zone) + alarm.elapsed_offset


def _iterate_added_reminders(
    alarms: list[IndexedAlarm], lead_seconds_by_calendar: Mapping[int, int], zone: tzinfo | None
) -> Iterator[ReminderRow]:
    """Yield the default reminder of each timed event whose last alarm is too far ahead."""
    last_leads: dict[IndexedOccurrence, int] = {}
    for occurrence, alarm in alarms:
        if occurrence.time_kind != ALL_DAY and occurrence.kind == ItemKind.EVENT:
            start_timestamp = to_timestamp(occurrence.start, occurrence.time_kind, zone)
            lead_seconds = start_timestamp - _get_due_timestamp(alarm, zone)
            if lead_seconds >= 0:
                last_leads[occurrence] = min(lead_seconds, last_leads.get(occurrence, lead_seconds))
    for occurrence, last_lead in last_leads.items():
        default_lead = lead_seconds_by_calendar.get(occurrence.calendar_id)
        if default_lead is not None and default_lead <= MAX_LAST_REMINDER_SECONDS < last_lead:
            due = to_timestamp(occurrence.start, occurrence.time_kind, zone) - default_lead
            yield ReminderRow(occurrence, due, ReminderSource.DEFAULT, _DEFAULT_KEY_SUFFIX)


def _iterate_alarm_reminders(
    alarms: list[IndexedAlarm], zone: tzinfo | None
) -> Iterator[ReminderRow]:
    for occurrence, alarm in alarms:
        due_timestamp = _get_due_timestamp(alarm, zone)
        if not alarm.acknowledged_at or due_timestamp > alarm.acknowledged_at:
            yield ReminderRow(occurrence, due_timestamp, ReminderSource.ALARM, str(alarm.due))


def _iterate_default_reminders(
    occurrences: list[IndexedOccurrence],
    lead_seconds_by_calendar: Mapping[int, int],
    zone: tzinfo | None,
) -> Iterator[ReminderRow]:
    for occurrence in occurrences:
        if occurrence.has_alarm or occurrence.calendar_id not in lead_seconds_by_calendar:
            continue
        if occurrence.time_kind != ALL_DAY:
            start_timestamp = to_timestamp(occurrence.start, occurrence.time_kind, zone)
            due_timestamp = start_timestamp - lead_seconds_by_calendar[occurrence.calendar_id]
        elif occurrence.kind == ItemKind.TODO:
            wall_seconds = occurrence.start + ALL_DAY_TODO_REMINDER_SECONDS
            due_timestamp = to_timestamp(wall_seconds, ALL_DAY, zone)
        else:
            continue
        yield ReminderRow(occurrence, due_timestamp, ReminderSource.DEFAULT, _DEFAULT_KEY_SUFFIX)
