"""The entry point for writing to the calendar database."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tactful.calendar_store.database.connection import begin_write, open_connection
from tactful.calendar_store.database.errors import translate_sqlite_errors
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import Clock
from tactful.calendar_store.storage.daily_backup import start_daily_backup
from tactful.calendar_store.storage.index.staleness import is_index_stale
from tactful.calendar_store.storage.migrations import CALENDAR_SCHEMA
from tactful.calendar_store.storage.outbox import OutboxRepository
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.text import quote_text
lazy from tactful.calendar_store.storage.index.rebuild import rebuild_index
lazy from tactful.calendar_store.storage.undo import (
    UndoDirection,
    count_next_steps,
    swap_next_change,
)


class CalendarStore:
    """Starts transactions on the calendar database at `path`. It is thread-safe."""

    def __init__(self, path: Path, clock: Clock) -> None:
        self.path = path
        self.clock = clock
        self._idle_connections: list[sqlite3.Connection] = []

    @contextmanager
    def begin_transaction(self, undo_label: str = "") -> Iterator[Transaction]:
        """Yield a transaction that commits on success and rolls back on an exception."""
        with self._acquire_connection() as connection:
            now = self.clock()
            start_daily_backup(connection, self.path, now)
            if is_index_stale(connection, now.year):
                rebuild_index(connection, self.path, now, should_wait=False)
            with begin_write(connection):
                transaction = Transaction(connection, self.clock(), undo_label)
                yield transaction
                transaction.prepare_commit()

    def swap_change(self, direction: UndoDirection) -> str:
        """Undo or redo the next change, and return its label."""
        with self.begin_transaction() as transaction:
            swap_result = swap_next_change(transaction, direction)
        # Raised after the commit, which removes the conflicting change from the history.
        if swap_result.conflict:
            raise TactError(
                f"Cannot {direction} {quote_text(swap_result.label)}: {swap_result.conflict}. "
                "No changes were made."
            )
        return swap_result.label

    def count_steps(self, direction: UndoDirection) -> int:
        """Return how many items and calendars the next undo or redo would change."""
        with self._acquire_connection() as connection:
            return count_next_steps(connection, direction)

    def has_new_mail(self) -> bool:
        """Return whether the outbox has a change that the user has not been told about."""
        with self._acquire_connection() as connection:
            return OutboxRepository(connection).has_unreported_entry()

    def close(self) -> None:
        while self._idle_connections:
            self._idle_connections.pop().close()

    @contextmanager
    def _acquire_connection(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection that no other thread uses, and keep it open for the next call."""
        try:
            connection = self._idle_connections.pop()
        except IndexError:
            connection = open_connection(self.path, CALENDAR_SCHEMA)
        try:
            with translate_sqlite_errors(self.path):
                yield connection
        finally:
            self._idle_connections.append(connection)
