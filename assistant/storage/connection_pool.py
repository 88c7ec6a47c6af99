"""Connections to one database file, each of which runs one transaction at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from tactful.assistant.storage.migrations import ASSISTANT_SCHEMA
from tactful.calendar_store.database.connection import limit_page_cache, open_connection
from tactful.calendar_store.database.errors import translate_sqlite_errors
from tactful.calendar_store.database.files import get_inode
lazy from tactful.assistant.storage.sessions import SessionFactory


class PooledConnection:
    """A `sqlite3` connection. SQLModel is imported when `session_factory` is first used."""

    def __init__(self, path: Path) -> None:
        self.driver = open_connection(path, ASSISTANT_SCHEMA)
        self.driver.autocommit = True
        limit_page_cache(self.driver)

    @cached_property
    def session_factory(self) -> SessionFactory:
        return SessionFactory(self.driver)


class ConnectionPool:
    """Thread-safe. It creates the file at `path` if that is missing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # It never writes, so it detects every commit.
        self._revision_connection = open_connection(path, ASSISTANT_SCHEMA)
        self.inode = get_inode(path)
        self._idle_connections: list[PooledConnection] = []
        self._is_closed = False
        self._lock = threading.Lock()

    def get_data_version(self) -> int:
        with self._lock, translate_sqlite_errors(self._path):
            return int(self._revision_connection.execute("PRAGMA data_version").fetchone()[0])

    @contextmanager
    def begin_transaction(self, *, is_writable: bool) -> Iterator[PooledConnection]:
        """Yield a connection that reads one snapshot, and commit on success.

        The write lock is acquired first, so that the rows that a writer reads cannot become stale.
        """
        with translate_sqlite_errors(self._path), self._acquire_connection() as connection:
            connection.driver.execute("BEGIN IMMEDIATE" if is_writable else "BEGIN")
            try:
                yield connection
                connection.driver.execute("COMMIT")
            finally:
                if connection.driver.in_transaction:
                    connection.driver.execute("ROLLBACK")

    def close(self) -> None:
        """Close the idle connections now, and the others when their transactions end."""
        with self._lock:
            self._is_closed = True
            self._revision_connection.close()
            while self._idle_connections:
                self._idle_connections.pop().driver.close()

    @contextmanager
    def _acquire_connection(self) -> Iterator[PooledConnection]:
        with self._lock:
            connection = self._idle_connections.pop() if self._idle_connections else None
        connection = connection or PooledConnection(self._path)
        try:
            yield connection
        finally:
            with self._lock:
                if self._is_closed or connection.driver.in_transaction:
                    connection.driver.close()
                else:
                    self._idle_connections.append(connection)
