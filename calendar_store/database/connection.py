"""Opens a SQLite database, creating and migrating it as needed."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tactful.calendar_store.database.errors import CorruptDatabaseError, translate_sqlite_errors
from tactful.calendar_store.database.schema import DatabaseSchema, create_database, upgrade_schema

# A very large import holds the write lock for a large part of this time.
BUSY_TIMEOUT_SECONDS = 60
_SMALL_PAGE_CACHE_KIB = 256  # the default is 2,000


def open_connection(path: Path, schema: DatabaseSchema) -> sqlite3.Connection:
    """Return a connection in autocommit mode, which may be passed between threads."""
    with translate_sqlite_errors(path):
        if not path.exists():
            create_database(path, schema)
        if not path.stat().st_size:  # SQLite would accept it, and delete its write-ahead log
            raise CorruptDatabaseError(path)
        connection = sqlite3.connect(
            path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            upgrade_schema(connection, path, schema)
            connection.execute("PRAGMA foreign_keys = ON")
        except BaseException:
            connection.close()
            raise
        return connection


def limit_page_cache(connection: sqlite3.Connection) -> None:
    """For the app's many long-lived connections. The operating system caches the file as well."""
    connection.execute(f"PRAGMA cache_size = -{_SMALL_PAGE_CACHE_KIB}")


@contextmanager
def begin_write(connection: sqlite3.Connection) -> Iterator[None]:
    """Run a transaction that commits on success and rolls back on an exception.

    The write lock is acquired first, so that rows read in the transaction cannot become stale.
    """
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield
