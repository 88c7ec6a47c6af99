"""The records of the occurrence index, and their encoding of time.

Times are whole seconds. Floating and all-day values are stored as if their wall time were UTC, and
get a zone when they are read. The index is therefore valid in every zone, and a change of the
user's zone needs no rebuild.
"""

from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from tactful.calendar_store.datetimes import EPOCH, SECONDS_PER_DAY

# The values of `time_kind`. They are plain integers, which sqlite3 binds faster than enum members.
ZONED = 0
FLOATING = 1
ALL_DAY = 2

# An occurrence up to this long is found by a range scan on its start alone.
MAX_SHORT_DURATION_SECONDS = 8 * SECONDS_PER_DAY

# Increment it when the same item would produce other rows. Every item is then reindexed.
INDEX_FORMAT = "format 8"

_EPOCH_ORDINAL = EPOCH.toordinal()


class OccurrenceRecord(NamedTuple):
    """One indexed occurrence. The fields are in the column order of `OccurrenceRow`."""

    start: int
    recurrence_id: str
    end: int
    time_kind: int  # ZONED, FLOATING or ALL_DAY
    is_long: bool  # longer than MAX_SHORT_DURATION_SECONDS
    title: str
    location: str
    status: str
    is_busy: bool
    declined_addresses: str  # separated by spaces
    has_alarm: bool
    attendee_keys: str  # see `attendee_keys.py`
    call_url: str
    event_type: str


class AlarmRecord(NamedTuple):
    """One indexed alarm time. The fields are in the column order of `AlarmRow`."""

    start: int  # with `recurrence_id`, identifies the occurrence
    recurrence_id: str
    due: int
    elapsed_offset: int | None  # for a floating alarm, the seconds of `due` that are elapsed time
    acknowledged_at: int  # 0 if the alarm was never acknowledged


def to_index_seconds(value: date) -> int:
    """Encode a date, a floating time or a zoned time."""
    if not isinstance(value, datetime):
        return (value.toordinal() - _EPOCH_ORDINAL) * SECONDS_PER_DAY
    return int(value.timestamp() if value.tzinfo else (value - EPOCH).total_seconds())


def from_index_seconds(seconds: int, time_kind: int, zone: tzinfo | None) -> date:
    """Decode `seconds` as a date if `time_kind` is ALL_DAY, and otherwise as a time in `zone`."""
    if time_kind == ALL_DAY:
        return date.fromordinal(seconds // SECONDS_PER_DAY + _EPOCH_ORDINAL)
    if time_kind == FLOATING:
        seconds = to_timestamp(seconds, time_kind, zone)
    return datetime.fromtimestamp(seconds, zone)


def to_timestamp(seconds: int, time_kind: int, zone: tzinfo | None) -> int:
    """Convert index seconds to a POSIX timestamp, for a user in `zone`."""
    if time_kind == ZONED:
        return seconds
    return int((EPOCH + timedelta(seconds=seconds)).replace(tzinfo=zone).timestamp())


def make_index_version(zone_database_version: str) -> str:
    """Return the value of `index_stamp.zone_database` for an index that is up to date."""
    return f"{INDEX_FORMAT};{zone_database_version}"


def get_index_window(year: int) -> tuple[datetime, datetime]:
    """Return the wall times between which an index built in `year` expands unbounded series."""
    return datetime(year - 1, 1, 1), datetime(year + 3, 1, 1)
