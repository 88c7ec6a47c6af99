"""The calendar queries of feature extraction, which consecutive alerts mostly repeat."""

from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
lazy import logging

from tactful.calendar_store.datetimes import SECONDS_PER_DAY, to_datetime
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef, Occurrence
from tactful.calendar_store.queries.reader import CalendarReader
lazy from tactful.calendar_store.queries.details import DetailsLoader, ItemDetails

_SECONDS_PER_HOUR = 3600
_CACHED_DAY_COUNT = 8
_CACHED_DETAILS_COUNT = 256

type _TimedOccurrence = tuple[int, int, Occurrence]
"""An occurrence, after its start and end timestamps."""


class CalendarCache:
    """It does not notice changes to the calendar, so create one for each batch of alerts."""

    def __init__(self, reader: CalendarReader) -> None:
        self.reader = reader
        self._get_occurrences_by_hour = lru_cache(_CACHED_DAY_COUNT)(self._query_occurrences)
        self._get_due_timestamps = lru_cache(_CACHED_DAY_COUNT)(self._query_due_timestamps)
        self._find_details = lru_cache(_CACHED_DETAILS_COUNT)(self._load_details)

    @cached_property
    def own_addresses(self) -> frozenset[str]:
        return self.reader.own_addresses

    def list_occurrences_at(self, timestamp: float) -> list[Occurrence]:
        """Return the occurrences of all calendars that overlap the second of `timestamp`."""
        second = int(timestamp)
        occurrences_by_hour = self._get_occurrences_by_hour(second // SECONDS_PER_DAY)
        return [
            occurrence
            for start, end, occurrence in occurrences_by_hour[second // _SECONDS_PER_HOUR]
            if start <= second < end or start == second
        ]

    def has_reminder(self, occurrence_key: str, start_timestamp: int, end_timestamp: int) -> bool:
        """Return whether the occurrence has a reminder that is due in the half-open range."""
        return any(
            start_timestamp <= due_timestamp < end_timestamp
            for day_index in range(
                start_timestamp // SECONDS_PER_DAY, end_timestamp // SECONDS_PER_DAY + 1
            )
            for due_timestamp in self._get_due_timestamps(day_index).get(occurrence_key, ())
        )

    def find_details(self, ref: ItemRef, *, is_indexed: bool) -> ItemDetails | None:
        """Return None if the event cannot be read. See `DetailsLoader` for `is_indexed`."""
        return self._find_details(ref, is_indexed)

    @cached_property
    def _details_loader(self) -> DetailsLoader:
        return DetailsLoader(self.reader)

    def _query_occurrences(self, day_index: int) -> dict[int, list[_TimedOccurrence]]:
        """Return at least the occurrences that overlap each hour of the UTC day, by its index."""
        zone = self.reader.clock().tzinfo
        hours = range(24 * day_index, 24 * (day_index + 1))
        occurrences_by_hour: dict[int, list[_TimedOccurrence]] = {hour: [] for hour in hours}
        day_bounds = _get_day_bounds(day_index)
        for occurrence in self.reader.list_occurrences(*day_bounds, include_hidden=True):
            start = int(to_datetime(occurrence.start, zone).timestamp())
            end = int(to_datetime(occurrence.end, zone).timestamp())
            first_hour = max(start // _SECONDS_PER_HOUR, hours[0])
            last_hour = min(max(start, end) // _SECONDS_PER_HOUR, hours[-1])
            for hour in range(first_hour, last_hour + 1):
                occurrences_by_hour[hour].append((start, end, occurrence))
        return occurrences_by_hour

    def _query_due_timestamps(self, day_index: int) -> dict[str, list[float]]:
        """Return the due times in the UTC day, by `Reminder.occurrence_key`."""
        due_timestamps: dict[str, list[float]] = {}
        for reminder in self.reader.list_reminders(*_get_day_bounds(day_index)):
            due_timestamps.setdefault(reminder.occurrence_key, []).append(reminder.due.timestamp())
        return due_timestamps

    def _load_details(self, ref: ItemRef, is_indexed: bool) -> ItemDetails | None:
        try:
            return self._details_loader.load_details(ref, is_indexed=is_indexed)
        except TactError:  # a cancelled event may have been deleted
            return None
        except Exception:  # one unreadable event must not block all reminders
            logging.getLogger(__name__).exception("Reading an event failed")
            return None


def _get_day_bounds(day_index: int) -> tuple[datetime, datetime]:
    start = datetime.fromtimestamp(day_index * SECONDS_PER_DAY, UTC)
    return start, start + timedelta(days=1)
