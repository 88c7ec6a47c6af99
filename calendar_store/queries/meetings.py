"""Selects the event in progress, the next event and the call to join, among overlapping ones."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from tactful.calendar_store.datetimes import SECONDS_PER_DAY, add_elapsed_time, get_seconds_until
from tactful.calendar_store.models import ItemRef, ItemStatus, Occurrence, ParticipationStatus
from tactful.calendar_store.queries.reader import CalendarReader

GRACE_SECONDS = 5 * 60
"""An event is imminent for this long before its start, and is still next for this long after it."""
EARLY_JOIN_SECONDS = 15 * 60
"""A call can be joined this early, if no other is in progress."""

_MAX_MEETING_SECONDS = 4 * 3600  # a longer event is a shift, which has others in it
_RANKS_BY_PARTICIPATION = frozendict(
    {ParticipationStatus.TENTATIVE: 1, ParticipationStatus.NEEDS_ACTION: 2}
)


def list_upcoming_occurrences(
    reader: CalendarReader, now: datetime, day_count: int
) -> list[Occurrence]:
    """Return the candidates for this module's other functions, up to `day_count` days ahead."""
    start = add_elapsed_time(now, -timedelta(seconds=GRACE_SECONDS))
    return reader.list_occurrences(start, now + timedelta(days=day_count))


def find_current_event(occurrences: Iterable[Occurrence], now: datetime) -> Occurrence | None:
    """Return the event in progress that the user most likely attends."""
    return min(
        _list_events(occurrences, now, lead_seconds=0),
        key=lambda event: (_rank_attendance(event, now), -get_seconds_until(event.start, now)),
        default=None,
    )


def find_next_event(
    occurrences: Iterable[Occurrence], now: datetime, grace_seconds: int = GRACE_SECONDS
) -> Occurrence | None:
    """Return the first timed occurrence that started less than `grace_seconds` ago, or later."""
    candidates = [
        occurrence
        for occurrence in occurrences
        if _is_own_appointment(occurrence)
        and get_seconds_until(occurrence.start, now) > -grace_seconds
        and (occurrence.start == occurrence.end or get_seconds_until(occurrence.end, now) > 0)
    ]
    return min(
        candidates,
        key=lambda event: (get_seconds_until(event.start, now), _rank_attendance(event, now)),
        default=None,
    )


def find_call_to_join(
    occurrences: Iterable[Occurrence], now: datetime, selected_ref: ItemRef | None = None
) -> Occurrence | None:
    """Return the event whose call is in progress or about to start.

    `selected_ref` takes precedence over the calls that overlap it.
    """
    calls = [
        event for event in _list_events(occurrences, now, EARLY_JOIN_SECONDS) if event.has_call
    ]
    start_offsets = (get_seconds_until(call.start, now) for call in calls)
    next_start_offset = max(
        (offset for offset in start_offsets if offset <= GRACE_SECONDS), default=0
    )
    return min(
        # A call that ends before an imminent one starts is over.
        (call for call in calls if not _ends_before(call, next_start_offset, now)),
        key=lambda call: (
            get_seconds_until(call.start, now) > GRACE_SECONDS,
            call.ref != selected_ref,
            _rank_attendance(call, now),
            abs(get_seconds_until(call.start, now)),
        ),
        default=None,
    )


def has_call_at(reader: CalendarReader, ref: ItemRef, start: date) -> bool:
    """Return whether the timed occurrence `ref`, which begins at `start`, has a call link."""
    if not isinstance(start, datetime):
        return False
    end = add_elapsed_time(start, timedelta(seconds=1))
    occurrences = reader.list_occurrences(start, end, include_hidden=True)
    return any(occurrence.has_call for occurrence in occurrences if occurrence.ref == ref)


def is_background_event(occurrence: Occurrence, now: datetime) -> bool:
    """Return whether it is focus time, an absence, or a long or free block without a call."""
    is_long = _get_duration_seconds(occurrence, now) > _MAX_MEETING_SECONDS
    return bool(occurrence.event_type) or (
        not occurrence.has_call and (is_long or not occurrence.is_busy)
    )


def _is_own_appointment(occurrence: Occurrence) -> bool:
    """`can_remind` excludes what is declined, cancelled, completed or someone else's."""
    return occurrence.can_remind and not (occurrence.is_all_day or occurrence.is_working_location)


def _list_events(
    occurrences: Iterable[Occurrence], now: datetime, lead_seconds: int
) -> list[Occurrence]:
    """Return the events shorter than a day that are in progress or start within `lead_seconds`."""
    return [
        occurrence
        for occurrence in occurrences
        if _is_own_appointment(occurrence)
        and not occurrence.is_todo
        and get_seconds_until(occurrence.start, now) <= lead_seconds
        and _get_remaining_seconds(occurrence, now) > 0
        and _get_duration_seconds(occurrence, now) < SECONDS_PER_DAY
    ]


def _get_remaining_seconds(occurrence: Occurrence, now: datetime) -> float:
    """A call that has no end can be joined for `GRACE_SECONDS`."""
    has_no_end = occurrence.has_call and occurrence.start == occurrence.end
    return get_seconds_until(occurrence.end, now) + (GRACE_SECONDS if has_no_end else 0)


def _ends_before(occurrence: Occurrence, offset_seconds: float, now: datetime) -> bool:
    return _get_remaining_seconds(occurrence, now) <= offset_seconds


def _get_duration_seconds(occurrence: Occurrence, now: datetime) -> float:
    return get_seconds_until(occurrence.end, now) - get_seconds_until(occurrence.start, now)


def _rank_attendance(occurrence: Occurrence, now: datetime) -> tuple[bool, int]:
    """Return a key that is smaller for the occurrence that the user is likelier to attend."""
    is_tentative = occurrence.participation is None and occurrence.status == ItemStatus.TENTATIVE
    participation = ParticipationStatus.TENTATIVE if is_tentative else occurrence.participation
    rank = _RANKS_BY_PARTICIPATION.get(participation, 0) if participation else 0
    return is_background_event(occurrence, now), rank
