"""The result rows of index queries, and the SQL fragments that those queries share."""

from datetime import datetime, tzinfo
from typing import NamedTuple

from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.calendar_store.models import ItemKind, Occurrence, ParticipationStatus
from tactful.calendar_store.storage.index.attendee_keys import find_participation
from tactful.calendar_store.storage.index.records import (
    AlarmRecord,
    OccurrenceRecord,
    from_index_seconds,
    to_index_seconds,
)

# Exceeds every UTC offset, so a range widened by it covers floating times in any zone.
ZONE_MARGIN_SECONDS = SECONDS_PER_DAY

# The columns of an `IndexedOccurrence`, from the tables `item i` and `occurrence o`.
OCCURRENCE_COLUMNS = """
    i.calendar_id, i.uid, i.kind, o.arrived, o.typed, o.start, o.recurrence_id, o.finish,
    o.anchoring, o.long, o.title, o.place, o.status, o.busy, o.declined_by, o.has_alarm,
    o.attendee_keys, o.call_url, o.event_type"""
# The current time in the encoding of occurrence `o`. SQLite before 3.32 has no iif().
NOW_EXPRESSION = "CASE WHEN o.anchoring THEN :wall_now ELSE :now END"


class IndexedOccurrence(NamedTuple):
    """Item fields, followed by the fields of an `OccurrenceRecord`. Booleans may be 0 or 1."""

    calendar_id: int
    uid: str
    kind: str
    received_at: int
    is_user_entered: bool
    start: int
    recurrence_id: str
    end: int
    time_kind: int
    is_long: bool
    title: str
    location: str
    status: str
    is_busy: bool
    declined_addresses: str
    has_alarm: bool
    attendee_keys: str
    call_url: str
    event_type: str

    @property
    def key(self) -> tuple[int, str, str]:
        """Identifies the occurrence, whatever its times."""
        return self.calendar_id, self.uid, self.recurrence_id

    def to_record(self) -> OccurrenceRecord:
        return OccurrenceRecord._make(self[-len(OccurrenceRecord._fields) :])

    def to_occurrence(
        self, calendar_name: str, zone: tzinfo | None, own_addresses: frozenset[str]
    ) -> Occurrence:
        """Return the occurrence as a user in `zone` with `own_addresses` sees it."""
        participation = None
        if self.declined_addresses and not own_addresses.isdisjoint(
            self.declined_addresses.split()
        ):
            participation = ParticipationStatus.DECLINED
        elif self.attendee_keys:
            participation = find_participation(self.attendee_keys, own_addresses)
        # Positional arguments, because a page of the calendar converts thousands of rows.
        return Occurrence(
            self.uid,
            calendar_name,
            self.title,
            from_index_seconds(self.start, self.time_kind, zone),
            from_index_seconds(self.end, self.time_kind, zone),
            self.location,
            self.recurrence_id,
            self.kind == ItemKind.TODO,
            self.status,
            bool(self.is_busy),
            participation,
            self.call_url,
            self.event_type,
        )


type IndexedAlarm = tuple[IndexedOccurrence, AlarmRecord]


def make_now_parameters(now: datetime) -> dict[str, int]:
    """Return the parameters of `NOW_EXPRESSION`: `now` as a zoned and as a floating time."""
    return {"now": to_index_seconds(now), "wall_now": to_index_seconds(now.replace(tzinfo=None))}
