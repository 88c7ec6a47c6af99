"""Overlaps and free slots. Declined events and those marked as free do not block time."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta, tzinfo

from tactful.calendar_store.calendar_names import find_calendar
from tactful.calendar_store.datetimes import get_elapsed_time, to_datetime
from tactful.calendar_store.intervals import (
    Interval,
    TimeSlot,
    convert_to_interval,
    convert_to_time_slot,
    round_up,
    subtract_intervals,
)
from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.queries.reader import CalendarReader
lazy from tactful.calendar_store.event_draft import EventDraft

_FIRST_START_STEP_SECONDS = 15 * 60
_START_STEP_SECONDS = 30 * 60


def list_overlaps(
    reader: CalendarReader,
    start: date | None,
    end: date | None,
    excluded_uid: str = "",
    owner_address: str = "",
) -> list[Occurrence]:
    """Return the busy occurrences that overlap a timed span; none for an all-day span.

    They are those of `owner_address`, whose calendars may be hidden, or by default the user's.
    """
    if not isinstance(start, datetime) or not isinstance(end, datetime):
        return []
    zone = reader.clock().tzinfo
    occurrences = reader.list_occurrences(
        to_datetime(start, zone), to_datetime(end, zone), include_hidden=bool(owner_address)
    )
    return [
        occurrence
        for occurrence in occurrences
        if is_blocking(occurrence, owner_address) and occurrence.uid != excluded_uid
    ]


def is_blocking(occurrence: Occurrence, owner_address: str = "") -> bool:
    """Return whether `occurrence` takes up the time of `owner_address`, by default the user's."""
    return (
        occurrence.is_busy
        and not occurrence.is_declined
        and occurrence.owner_address == owner_address
        and bool(get_elapsed_time(occurrence.start, occurrence.end))
    )


def list_draft_overlaps(
    reader: CalendarReader, draft: EventDraft, excluded_uid: str = ""
) -> list[Occurrence]:
    """Return the overlaps of `draft` with the events of the person who owns its calendar."""
    calendar = find_calendar(reader.list_calendars(), draft.calendar) if draft.calendar else None
    owner_address = calendar.owner.address if calendar and calendar.owner else ""
    return list_overlaps(reader, draft.start, draft.end, excluded_uid, owner_address)


def list_working_intervals(
    days: Iterable[date], hours: tuple[time, time], zone: tzinfo | None
) -> list[Interval]:
    """Return `hours` on each of `days`. An end that is not after the start is on the next day."""
    start_time, end_time = hours
    end_offset = timedelta(days=1 if end_time <= start_time else 0)
    return [
        convert_to_interval(
            datetime.combine(day, start_time), datetime.combine(day + end_offset, end_time), zone
        )
        for day in days
    ]


def list_free_slots(
    reader: CalendarReader,
    days: list[date],
    hours: tuple[time, time],
    min_duration: timedelta,
    unavailable_intervals: Sequence[Interval] = (),
) -> list[TimeSlot]:
    """Return the future gaps of at least `min_duration` within `hours` on the sorted `days`.

    `unavailable_intervals` block time in addition to the user's events.
    """
    now = reader.clock().replace(second=0, microsecond=0)
    zone = now.tzinfo
    windows = list_working_intervals(days, hours, zone)
    range_start = windows[0][0]
    busy_intervals = [
        convert_to_interval(occurrence.start, occurrence.end, zone)
        for occurrence in list_overlaps(
            reader, *convert_to_time_slot((range_start, windows[-1][1]), zone)
        )
    ]
    past_interval = (range_start, int(now.timestamp()))
    gaps = subtract_intervals(windows, [past_interval, *busy_intervals, *unavailable_intervals])
    min_seconds = min_duration.total_seconds()
    return [
        convert_to_time_slot((start, end), zone)
        for start, end in gaps
        if end - start >= min_seconds
    ]


def list_meeting_slots(free_slots: Iterable[TimeSlot], duration: timedelta) -> list[TimeSlot]:
    """Return spans of `duration` from each free slot's first quarter hour and later half hours."""
    seconds = int(duration.total_seconds())
    meeting_slots = []
    for slot_start, slot_end in free_slots:
        start, end = convert_to_interval(slot_start, slot_end, None)
        start = min(round_up(start, _FIRST_START_STEP_SECONDS), end - seconds)
        utc_offset = int((slot_start.utcoffset() or timedelta()).total_seconds())
        while start + seconds <= end:
            meeting_slots.append(convert_to_time_slot((start, start + seconds), slot_start.tzinfo))
            start = round_up(start + utc_offset + 1, _START_STEP_SECONDS) - utc_offset
    return meeting_slots
