"""The statements that read and write the table `calendar`."""

import sqlite3
from datetime import time, timedelta
from typing import NamedTuple

from tactful.calendar_store.models import Calendar, CalendarOwner

CALENDAR_QUERY = """
    SELECT c.id, c.name, c.colour, c.hidden,
        c.read_only OR (l.source_id IS NOT NULL AND l.read_only), c.reminder, l.id,
        coalesce(l.item_kinds, ''), c.owner
    FROM calendar c LEFT JOIN link l ON l.calendar_id = c.id ORDER BY c.id"""
# REPLACE would delete the row first, and with it the rows that reference it.
_UPSERT_STATEMENT = """
    INSERT INTO calendar (id, name, colour, hidden, read_only, reminder, header, owner)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
    ON CONFLICT (id) DO UPDATE SET
        name = ?2, colour = ?3, hidden = ?4, read_only = ?5, reminder = ?6, header = ?7,
        owner = ?8"""


class CalendarRecord(NamedTuple):
    """A calendar's stored state. The fields are in the column order of `CalendarRow`."""

    id: int
    name: str
    color: str
    is_hidden: bool
    is_read_only: bool  # by the user's choice; a read-only source does not set it
    reminder_seconds: int | None
    header: str
    owner_text: str = ""  # from `encode_owner`


def make_calendar(
    calendar_id: int,
    name: str,
    color: str,
    is_hidden: int,
    is_read_only: int,
    reminder_seconds: int | None,
    link_id: int | None,
    item_kinds: str,
    owner_text: str,
) -> Calendar:
    """Build a `Calendar` from the columns of `CALENDAR_QUERY`."""
    return Calendar(
        id=calendar_id,
        name=name,
        color=color,
        is_hidden=bool(is_hidden),
        is_read_only=bool(is_read_only),
        default_reminder=None if reminder_seconds is None else timedelta(seconds=reminder_seconds),
        is_synced=link_id is not None,
        item_kinds=tuple(item_kinds.split()),
        owner=_decode_owner(owner_text) if owner_text else None,
    )


def encode_owner(owner: CalendarOwner | None) -> str:
    """Return the address, the zone key, the hours and the days, space-separated; "" for None."""
    if owner is None:
        return ""
    time_texts = map(time.isoformat, owner.hours or ())
    day_texts = map(str, sorted(owner.days or ()))
    return " ".join([owner.address, owner.zone_key, *time_texts, *day_texts])


def _decode_owner(text: str) -> CalendarOwner:
    address, zone_key, *fields = text.split(" ")
    times = [time.fromisoformat(field) for field in fields if ":" in field]
    days = frozenset(map(int, fields[len(times) :]))
    return CalendarOwner(address, zone_key, (times[0], times[1]) if times else None, days or None)


def load_calendar_records(connection: sqlite3.Connection) -> dict[int, CalendarRecord]:
    """Return every calendar's record, by id."""
    query = "SELECT id, name, colour, hidden, read_only, reminder, header, owner FROM calendar"
    return {
        calendar_id: CalendarRecord(
            calendar_id, name, color, bool(is_hidden), bool(is_read_only), seconds, header, owner
        )
        for calendar_id, name, color, is_hidden, is_read_only, seconds, header, owner in (
            connection.execute(query)
        )
    }


def insert_calendar_record(connection: sqlite3.Connection, record: CalendarRecord) -> int:
    """Insert `record` under a new id, which is returned. `record.id` is ignored."""
    calendar_id = connection.execute(_UPSERT_STATEMENT, (None, *record[1:])).lastrowid
    assert calendar_id is not None
    return calendar_id


def save_calendar_record(connection: sqlite3.Connection, record: CalendarRecord) -> None:
    """Update the calendar `record.id`, or restore it if it has been deleted."""
    connection.execute(_UPSERT_STATEMENT, record)


def delete_calendar_record(connection: sqlite3.Connection, calendar_id: int) -> None:
    connection.execute("DELETE FROM calendar WHERE id = ?", (calendar_id,))
