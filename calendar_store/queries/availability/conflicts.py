"""The events that an invitation overlaps."""

from collections import defaultdict
from collections.abc import Iterator

from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.calendar_store.intervals import Interval, convert_to_interval, convert_to_time_slot
from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.queries.availability.free_slots import is_blocking
from tactful.calendar_store.queries.invitations import Invitation
from tactful.calendar_store.queries.reader import CalendarReader

_WEEK_SECONDS = 7 * SECONDS_PER_DAY
_SERIES_HORIZON_SECONDS = 4 * _WEEK_SECONDS


class _Week:
    """One week's blocking occurrences, and the intervals of its timed, undeclined ones."""

    def __init__(self, reader: CalendarReader, week_index: int) -> None:
        zone = reader.clock().tzinfo
        start = week_index * _WEEK_SECONDS
        self.blocking_entries: list[tuple[int, int, Occurrence]] = []
        self.intervals_by_uid: defaultdict[str, list[Interval]] = defaultdict(list)
        for occurrence in reader.list_occurrences(
            *convert_to_time_slot((start, start + _WEEK_SECONDS), zone)
        ):
            interval = convert_to_interval(occurrence.start, occurrence.end, zone)
            if is_blocking(occurrence):
                self.blocking_entries.append((*interval, occurrence))
            if not (occurrence.is_declined or occurrence.is_all_day):
                self.intervals_by_uid[occurrence.uid].append(interval)


class ConflictFinder:
    """Reads each week once for all invitations. A change of the calendar needs a new finder."""

    def __init__(self, reader: CalendarReader) -> None:
        self._reader = reader
        self._weeks_by_index: dict[int, _Week] = {}

    def list_conflicts(self, invitation: Invitation) -> list[Occurrence]:
        """Return the conflicts in order. A series is checked for four weeks from its next start."""
        conflicts = (
            occurrence
            for start, end in self._list_intervals(invitation)
            for week in self._iterate_weeks(start, end)
            for other_start, other_end, occurrence in week.blocking_entries
            if other_start < end
            and other_end > start
            and occurrence.uid != invitation.occurrence.uid
        )
        return list(dict.fromkeys(conflicts))

    def _list_intervals(self, invitation: Invitation) -> list[Interval]:
        occurrence = invitation.occurrence
        first_interval = convert_to_interval(
            occurrence.start, occurrence.end, self._reader.clock().tzinfo
        )
        if not invitation.is_series:
            return [] if occurrence.is_all_day else [first_interval]
        first_start, _ = first_interval
        horizon_end = first_start + _SERIES_HORIZON_SECONDS
        return [
            (start, end)
            for week in self._iterate_weeks(first_start, horizon_end)
            for start, end in week.intervals_by_uid[occurrence.uid]
            if first_start <= start < horizon_end
        ]

    def _iterate_weeks(self, start: int, end: int) -> Iterator[_Week]:
        for week_index in range(start // _WEEK_SECONDS, end // _WEEK_SECONDS + 1):
            if week_index not in self._weeks_by_index:
                self._weeks_by_index[week_index] = _Week(self._reader, week_index)
            yield self._weeks_by_index[week_index]
