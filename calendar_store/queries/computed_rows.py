"""Computes index rows from the items, where the index is outdated or does not reach."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from tactful.calendar_store.queries.index_rows import IndexedAlarm, IndexedOccurrence
from tactful.calendar_store.storage.index.builder import build_index_entry
from tactful.calendar_store.storage.index.records import ALL_DAY, from_index_seconds
from tactful.calendar_store.storage.versions import StoredItem

type WallTimeWindow = tuple[datetime, datetime]


class ComputedRows(NamedTuple):
    """The rows of some items. The ranges of its methods are in index seconds."""

    occurrences: list[IndexedOccurrence]
    alarms: list[IndexedAlarm]

    def list_occurrences(self, start: int, end: int) -> list[IndexedOccurrence]:
        return [row for row in self.occurrences if row.start <= end and row.end >= start]

    def list_alarms(self, start: int, end: int) -> list[IndexedAlarm]:
        return [
            (row, alarm)
            for row, alarm in self.alarms
            if alarm.due <= end and max(alarm.due, row.start) >= start
        ]


def widen_to_years(start: int, end: int) -> WallTimeWindow:
    first_year = from_index_seconds(start, ALL_DAY, None).year
    last_year = from_index_seconds(end, ALL_DAY, None).year
    return datetime(first_year, 1, 1), datetime(min(last_year + 1, 9999), 1, 1)


def compute_rows(stored_items: Iterable[StoredItem], window: WallTimeWindow) -> ComputedRows:
    """Return the rows that an index with this `window` would hold for `stored_items`."""
    rows = ComputedRows(occurrences=[], alarms=[])
    for stored_item in stored_items:
        version = stored_item.version
        item = version.parse_item()
        entry = build_index_entry(item, *window)
        item_fields = (
            stored_item.calendar_id,
            version.uid,
            item.kind,
            version.received_at,
            version.is_user_entered,
        )
        rows_by_key = {
            (record.start, record.recurrence_id): IndexedOccurrence._make(item_fields + record)
            for record in entry.occurrences
        }
        rows.occurrences.extend(rows_by_key.values())
        rows.alarms.extend(
            (rows_by_key[alarm.start, alarm.recurrence_id], alarm) for alarm in entry.alarms
        )
    return rows
