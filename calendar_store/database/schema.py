"""Database schemas and the migration runner."""

import sqlite3
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing
from itertools import product
from pathlib import Path
from typing import NamedTuple

from tactful.calendar_store.database.errors import CorruptDatabaseError
from tactful.calendar_store.errors import TactError
lazy from tactful.calendar_store.database.background import lock_file
lazy from tactful.calendar_store.database.files import (
    copy_database,
    get_backup_directory,
    list_database_copies,
)

type Migration = Sequence[str]
"""The SQL statements of one schema version."""


class DatabaseSchema(NamedTuple):
    """One kind of database. `migrations` is append-only; `user_version` counts those applied."""

    description: str  # for error messages
    migrations: Sequence[Migration]
    main_table: str  # unique to this schema; a database with no row in it needs no backup
    is_irreplaceable: bool = True  # if not, deleting the file resets the database


def create_database(path: Path, schema: DatabaseSchema) -> None:
    """Create the database atomically, so that an existing file without a schema is a corrupt one.

    Raises `TactError` if the schema is irreplaceable and backups show that the file has been lost.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _create_lock(path):
        if path.exists():
            return
        backup_directory = get_backup_directory(path)
        if schema.is_irreplaceable and list_database_copies(path, backup_directory):
            raise TactError(
                f"Database '{path}' is missing. Run `tact restore` to restore a backup, or move "
                f"'{backup_directory}' elsewhere to start with an empty database."
            )
        temporary_path = path.with_suffix(".creating")
        temporary_path.unlink(missing_ok=True)
        # SQLite would apply a leftover log to the new file.
        for stale_path, suffix in product((temporary_path, path), ("-wal", "-shm", "-journal")):
            Path(f"{stale_path}{suffix}").unlink(missing_ok=True)
        temporary_path.touch(mode=0o600)  # SQLite gives the -wal and -shm files the same mode
        with closing(sqlite3.connect(temporary_path, isolation_level=None)) as connection:
            _apply_migrations(connection, schema, 0)
            _enable_wal(connection, path)
        temporary_path.rename(path)


def upgrade_schema(connection: sqlite3.Connection, path: Path, schema: DatabaseSchema) -> None:
    """Back up the database, then apply its pending migrations in one transaction."""
    latest_version = len(schema.migrations)
    is_current = _read_schema_version(connection, path, latest_version) == latest_version
    if is_current and connection.execute("PRAGMA journal_mode").fetchone()[0] == "wal":
        return
    # Unlike other statements, enabling WAL fails at once if another connection holds a lock.
    with _create_lock(path):
        _enable_wal(connection, path)
        # Another process may have applied the migrations while this one waited for the lock.
        version = _read_schema_version(connection, path, latest_version)
        if version < latest_version:
            backup_path = get_backup_directory(path) / f"{path.stem}-version-{version}.db"
            copy_database(connection, backup_path)
            _apply_migrations(connection, schema, version)


def upgrade_copy(copy_path: Path, original_path: Path, schema: DatabaseSchema) -> None:
    """Migrate a file that no other connection has open. Errors name `original_path`."""
    with closing(sqlite3.connect(copy_path, isolation_level=None)) as connection:
        version = _read_schema_version(connection, original_path, len(schema.migrations))
        _apply_migrations(connection, schema, version)


def _create_lock(path: Path) -> AbstractContextManager[object]:
    return lock_file(path.with_suffix(".migrating"), should_wait=True)


def _enable_wal(connection: sqlite3.Connection, path: Path) -> None:
    """Raise `TactError` if SQLite keeps another mode, in which a writer blocks every reader."""
    journal_mode = connection.execute("PRAGMA journal_mode = WAL").fetchone()[0]
    if journal_mode != "wal":
        raise TactError(
            f"Database '{path}' cannot use write-ahead logging (journal_mode is {journal_mode}). "
            "Move the data directory to a local file system."
        )


def _apply_migrations(connection: sqlite3.Connection, schema: DatabaseSchema, version: int) -> None:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        for migration in schema.migrations[version:]:
            for statement in migration:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(schema.migrations)}")


def _read_schema_version(connection: sqlite3.Connection, path: Path, latest_version: int) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version == 0:
        raise CorruptDatabaseError(path)
    if version > latest_version:
        raise TactError(
            f"Database '{path}' was written by a newer Tactful (schema version {version}; "
            f"this release supports {latest_version}). Upgrade Tactful to open it."
        )
    return version
