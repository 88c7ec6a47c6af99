"""Connections to the assistant's database, which the app, the service and commands share."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

lazy from sqlmodel import Session

from tactful.assistant.storage.connection_pool import ConnectionPool, PooledConnection
from tactful.assistant.storage.migrations import ASSISTANT_SCHEMA
from tactful.calendar_store.database.files import get_inode
from tactful.calendar_store.models import Clock
lazy from tactful.calendar_store.database.backups import create_daily_backup


class _TransactionState(threading.local):
    """The transaction that the current thread has open, if any."""

    connection: PooledConnection | None = None
    is_writable: bool = False


class AssistantDatabase:
    """Thread-safe access to the file at `path` or, while it exists, at `fallback_path`.

    Each repository method runs in a transaction of its own, unless the calling thread is inside
    `begin_read` or `begin_write`.

    Importing SQLModel takes several times as long as a whole `tact next`, so only the methods that
    write records use it. Queries, shared state and model caches use `sqlite3`.
    """

    def __init__(self, path: Path, clock: Clock) -> None:
        self.path = path
        self.clock = clock
        self.fallback_path = path.with_stem(f"{path.stem}-stand-in")
        self.has_written_records = False
        self._pool: ConnectionPool | None = None
        self._transaction = _TransactionState()
        self._lock = threading.RLock()

    def get_timestamp(self) -> float:
        return self.clock().timestamp()

    def get_revision(self) -> tuple[int, int]:
        """Return a value that changes after a commit by any process. It costs microseconds."""
        with self._lock:
            pool = self._open_current_pool()
            return pool.inode, pool.get_data_version()

    @property
    def is_in_transaction(self) -> bool:
        """Whether the calling thread has an open transaction."""
        return self._transaction.connection is not None

    def begin_read(self) -> AbstractContextManager[object]:
        """Give all repository calls in the block one consistent snapshot."""
        return self._join_transaction(is_writable=False)

    def begin_write(self) -> AbstractContextManager[object]:
        """Commit all repository calls in the block atomically."""
        return self._join_transaction(is_writable=True)

    @contextmanager
    def open_cursor(self, *, is_writable: bool = False) -> Iterator[sqlite3.Cursor]:
        """Yield a cursor that returns `sqlite3.Row`. For use by this package only."""
        with (
            self._join_transaction(is_writable=is_writable) as connection,
            closing(connection.driver.cursor()) as cursor,
        ):
            cursor.row_factory = sqlite3.Row
            yield cursor

    @contextmanager
    def open_session(self) -> Iterator[Session]:
        """Yield a session that is flushed when the block ends. For use by this package only."""
        with (
            self._join_transaction(is_writable=True) as connection,
            connection.session_factory.create_session() as session,
        ):
            self.has_written_records = True
            yield session
            session.flush()

    def create_backup(self) -> None:
        """Create today's backup, unless it exists or the fallback database is in use."""
        if not self.fallback_path.exists():
            create_daily_backup(self.path, ASSISTANT_SCHEMA, self.clock())

    def close(self) -> None:
        """Close all connections. The next access opens new ones."""
        with self._lock:
            if self._pool is not None:
                self._pool.close()
                self._pool = None

    @contextmanager
    def _join_transaction(self, *, is_writable: bool) -> Iterator[PooledConnection]:
        """Yield the connection of the thread's open transaction, or of a new one."""
        transaction = self._transaction
        if transaction.connection is not None:
            if is_writable and not transaction.is_writable:
                raise RuntimeError("Cannot write inside begin_read(). Use begin_write().")
            yield transaction.connection
            return
        with self._open_current_pool().begin_transaction(is_writable=is_writable) as connection:
            transaction.connection = connection
            transaction.is_writable = is_writable
            try:
                yield connection
            finally:
                transaction.connection = None

    def _open_current_pool(self) -> ConnectionPool:
        """Return the pool, reconnecting if a restore or a fallback has replaced its file."""
        with self._lock:
            path = self.fallback_path if self.fallback_path.exists() else self.path
            if self._pool is None or self._pool.inode != get_inode(path):
                self.close()
                self._pool = ConnectionPool(path)
            return self._pool
