"""Sources, and access to all sync tables. This module has `source` and `own_address`.

The sync tables are in the calendar database, so that they commit together with the items.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from copy import replace
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from tactful.calendar_store.database.connection import begin_write, open_connection
from tactful.calendar_store.database.errors import translate_sqlite_errors
from tactful.calendar_store.storage.migrations import CALENDAR_SCHEMA
from tactful.calendar_store.sync.item_state import ItemStateRepository
from tactful.calendar_store.sync.links import CalendarLink, LinkRepository


class SourceKind(StrEnum):
    """The backend of a source. The values are stored in `source.kind`."""

    CALDAV = "caldav"
    VDIR = "vdir"
    FEED = "feed"
    GOOGLE = "google"
    MICROSOFT = "microsoft"


class FailureKind(StrEnum):
    """How the last sync of a source failed. The values are stored in `source.trouble`."""

    NONE = ""
    FAILED = "failed"
    OFFLINE = "offline"
    RATE_LIMITED = "waiting"
    SIGNED_OUT = "signed-out"  # an account at Google or Microsoft has no valid token


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncAttempt:
    """The result of the last sync of a source. Timestamps are seconds since the epoch, or 0."""

    finished_at: int = 0
    last_success_at: int = 0
    failure_kind: FailureKind = FailureKind.NONE
    failure_count: int = 0  # consecutive failures of the same kind
    backoff_seconds: int = 0  # from `finished_at` to the next attempt, after a failure
    error: str = ""
    item_errors: tuple[str, ...] = ()

    def get_remaining_backoff(self, timestamp: int) -> int:
        """Return the seconds from `timestamp` to the next attempt.

        A clock that was set back ends the backoff, which could otherwise last for years.
        """
        if timestamp < self.finished_at:
            return 0
        return max(self.finished_at + self.backoff_seconds - timestamp, 0)


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncSource:
    """An account, a vdir or a feed."""

    id: int = 0  # assigned by `add_source`
    name: str
    kind: SourceKind
    address: str  # safe to display: for a feed, only the host
    username: str = ""
    # Where collections are discovered: a principal URL, or a directory of calendar directories.
    # Empty if the source is a single calendar.
    discovery_root: str = ""
    credential_key: str = ""
    mail_guests: bool = False
    own_addresses: tuple[str, ...] = ()
    last_attempt: SyncAttempt = SyncAttempt()
    is_marked_syncing: bool = False  # stays set if the process is killed
    done_count: int = 0
    total_count: int = 0
    # The items whose mail the user has confirmed. It is set only for the duration of a sync.
    approved_uids: frozenset[str] = frozenset()

    def may_mail_guests(self, uid: str) -> bool:
        return self.mail_guests or uid in self.approved_uids


class SyncStateRepository:
    """Reads and writes sources. `links` and `get_item_state` give access to the other tables."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.links = LinkRepository(connection)

    def begin_write(self) -> AbstractContextManager[None]:
        return begin_write(self.connection)

    def begin_snapshot(self) -> None:
        """Make all further reads see one state of the database, until the connection closes."""
        self.connection.execute("BEGIN")

    def get_data_version(self) -> int:
        """Return a number that changes whenever another connection commits."""
        return int(self.connection.execute("PRAGMA data_version").fetchone()[0])

    def get_item_state(self, link: CalendarLink) -> ItemStateRepository:
        return ItemStateRepository(self.connection, link.id, link.calendar_id)

    def get_calendar_names_by_id(self) -> dict[int, str]:
        return dict(self.connection.execute("SELECT id, name FROM calendar"))

    def list_sources(self) -> list[SyncSource]:
        cursor = self.connection.execute(
            """SELECT id, name, kind, address, user, entry, key, mail_guests, addresses, tried,
                succeeded, failures, pause, trouble, error, faults, process, done, total
            FROM source ORDER BY id"""
        )
        return [_decode_source(sqlite3.Row(cursor, values)) for values in cursor]

    def add_source(self, source: SyncSource) -> SyncSource:
        """Insert `source` as never synced, and return it with its id."""
        (source_id,) = self.connection.execute(
            """INSERT INTO source (
                name, kind, address, user, entry, key, mail_guests, addresses, tried, succeeded,
                failures, pause, trouble, error, faults, process, done, total)
            VALUES (?, ?, ?, ?, ?, ?, ?, '', 0, 0, 0, 0, '', '', '', 0, 0, 0) RETURNING id""",
            (
                source.name,
                source.kind.value,
                source.address,
                source.username,
                source.discovery_root,
                source.credential_key,
                source.mail_guests,
            ),
        ).fetchall()[0]
        return replace(source, id=source_id)

    def delete_source(self, source_id: int) -> None:
        """Delete the source and its own addresses. Its links remain, without a source."""
        self.connection.execute("DELETE FROM source WHERE id = ?", (source_id,))
        self._rebuild_own_addresses()

    def save_credential_key(self, source_id: int, key: str) -> None:
        self.connection.execute("UPDATE source SET key = ? WHERE id = ?", (key, source_id))

    def save_mail_guests(self, source_id: int, mail_guests: bool) -> None:
        self.connection.execute(
            "UPDATE source SET mail_guests = ? WHERE id = ?", (mail_guests, source_id)
        )

    def save_own_addresses(self, source_id: int, addresses: tuple[str, ...]) -> None:
        self.connection.execute(
            "UPDATE source SET addresses = ? WHERE id = ?", ("\n".join(addresses), source_id)
        )
        self._rebuild_own_addresses()

    def save_attempt(self, source_id: int, attempt: SyncAttempt) -> None:
        self.connection.execute(
            """UPDATE source SET tried = ?, succeeded = ?, trouble = ?, failures = ?, pause = ?,
                error = ?, faults = ?
            WHERE id = ?""",
            (
                attempt.finished_at,
                attempt.last_success_at,
                attempt.failure_kind.value,
                attempt.failure_count,
                attempt.backoff_seconds,
                attempt.error,
                "\n".join(attempt.item_errors),
                source_id,
            ),
        )

    def mark_syncing(self, source_id: int, process_id: int) -> None:
        """Mark one source as syncing, and clear any mark that a killed process left behind."""
        self.connection.execute(
            "UPDATE source SET process = CASE id WHEN ? THEN ? ELSE 0 END, done = 0, total = 0",
            (source_id, process_id),
        )

    def clear_syncing_mark(self, source_id: int) -> None:
        self.connection.execute("UPDATE source SET process = 0 WHERE id = ?", (source_id,))

    def save_progress(self, source_id: int, done_count: int, total_count: int) -> None:
        self.connection.execute(
            "UPDATE source SET done = ?, total = ? WHERE id = ?",
            (done_count, total_count, source_id),
        )

    def _rebuild_own_addresses(self) -> None:
        addresses = {address for source in self.list_sources() for address in source.own_addresses}
        self.connection.execute("DELETE FROM own_address")
        self.connection.executemany(
            "INSERT INTO own_address (address) VALUES (?)",
            [(address,) for address in sorted(addresses)],
        )


@contextmanager
def open_state_repository(database_path: Path) -> Iterator[SyncStateRepository]:
    """Open a repository on a connection of its own, in autocommit mode."""
    with (
        translate_sqlite_errors(database_path),
        closing(open_connection(database_path, CALENDAR_SCHEMA)) as connection,
    ):
        yield SyncStateRepository(connection)


def _decode_source(row: sqlite3.Row) -> SyncSource:
    return SyncSource(
        id=row["id"],
        name=row["name"],
        kind=SourceKind(row["kind"]),
        address=row["address"],
        username=row["user"],
        discovery_root=row["entry"],
        credential_key=row["key"],
        mail_guests=bool(row["mail_guests"]),
        own_addresses=tuple(row["addresses"].split()),
        last_attempt=SyncAttempt(
            finished_at=row["tried"],
            last_success_at=row["succeeded"],
            failure_kind=FailureKind(row["trouble"]),
            failure_count=row["failures"],
            backoff_seconds=row["pause"],
            error=row["error"],
            item_errors=tuple(row["faults"].splitlines()),
        ),
        is_marked_syncing=bool(row["process"]),
        done_count=row["done"],
        total_count=row["total"],
    )
