"""The statements that `UpdateDetector` needs: stored updates, and busy occurrences."""

import sqlite3
from datetime import date, datetime
from typing import NamedTuple

from tactful.calendar_store.models import ItemRef, UpdateKind
from tactful.calendar_store.storage.index.records import MAX_SHORT_DURATION_SECONDS, ZONED
from tactful.calendar_store.storage.write_buffer import WriteBuffer

_BUSY_OCCURRENCE_QUERY = f"""
    SELECT i.uid, o.title, o.declined_by
    FROM occurrence o JOIN item i ON i.id = o.item_id JOIN calendar c ON c.id = i.calendar_id
    WHERE o.long = 0 AND o.anchoring = {ZONED} AND o.busy AND NOT c.hidden AND c.owner = ''
        AND o.start >= :start - {MAX_SHORT_DURATION_SECONDS} AND o.start < :end
        AND o.finish > :start"""


class BusyOccurrence(NamedTuple):
    """An indexed occurrence that blocks time unless the user has declined it."""

    uid: str
    title: str
    declined_addresses: list[str]


class UpdateRepository:
    """Reads and writes inside one transaction, whose time is `now`."""

    def __init__(self, connection: sqlite3.Connection, buffer: WriteBuffer, now: datetime) -> None:
        self._connection = connection
        self._buffer = buffer
        self._now = now

    def add_update(
        self, *, kind: UpdateKind, ref: ItemRef, title: str, start: date, detail: str
    ) -> None:
        self._connection.execute(
            """INSERT INTO news (at, kind, calendar, uid, recurrence_id, title, start, detail)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            (int(self._now.timestamp()), kind, *ref, title, start.isoformat(), detail),
        )

    def delete_updates_before(self, cutoff: datetime) -> None:
        self._connection.execute("DELETE FROM news WHERE at < ?", (int(cutoff.timestamp()),))

    def list_busy_occurrences(self, start: datetime, end: datetime) -> list[BusyOccurrence]:
        """Return the short, zoned, busy occurrences of visible calendars that overlap the span."""
        self._buffer.flush_writes()
        parameters = {"start": int(start.timestamp()), "end": int(end.timestamp())}
        rows = self._connection.execute(_BUSY_OCCURRENCE_QUERY, parameters)
        return [
            BusyOccurrence(uid=uid, title=title, declined_addresses=declined_by.split())
            for uid, title, declined_by in rows
        ]
