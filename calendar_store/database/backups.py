"""Daily backups, integrity checks and restoring a backup."""

import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from tactful.calendar_store.database.connection import open_connection
from tactful.calendar_store.database.errors import CorruptDatabaseError, translate_sqlite_errors
from tactful.calendar_store.database.files import (
    DAILY_BACKUP_PATTERN,
    copy_database,
    find_archive_path,
    get_backup_directory,
    list_database_copies,
    move_database,
    open_read_only,
)
from tactful.calendar_store.database.schema import DatabaseSchema, upgrade_copy
from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.calendar_store.errors import TactError

MAX_DAILY_BACKUPS = 5
# A deleted event must not stay in a pre-migration backup forever.
MIGRATION_BACKUP_RETENTION_SECONDS = 90 * SECONDS_PER_DAY


class BackupError(TactError):
    """A backup cannot be written. The database itself is intact."""


def create_daily_backup(path: Path, schema: DatabaseSchema, now: datetime) -> None:
    """Back up a non-empty database unless today's backup exists, and prune the oldest backups."""
    # If the disk has no space for a backup, edits and deletions must still succeed.
    with suppress(BackupError):
        require_daily_backup(path, schema, now)


def require_daily_backup(path: Path, schema: DatabaseSchema, now: datetime) -> None:
    """Do what `create_daily_backup` does, but raise `BackupError` if the copy fails."""
    if not get_daily_backup_path(path, now).exists():
        with closing(open_connection(path, schema)) as connection:
            write_daily_backup(connection, path, schema, now)


def get_daily_backup_path(path: Path, now: datetime) -> Path:
    return get_backup_directory(path) / f"{path.stem}-{now:%Y-%m-%d}.db"


def write_daily_backup(
    connection: sqlite3.Connection, path: Path, schema: DatabaseSchema, now: datetime
) -> None:
    """Check and copy the state that `connection` reads, and prune the oldest backups."""
    _require_integrity(connection, path)  # copies of a corrupt database must not evict valid ones
    backup_path = get_daily_backup_path(path, now)
    try:
        if connection.execute(f"SELECT 1 FROM {schema.main_table}").fetchone():
            copy_database(connection, backup_path)
            _prune_daily_backups(path)
            _prune_leftover_copies(path, backup_path.stat().st_mtime)
    except (sqlite3.OperationalError, OSError) as error:
        raise BackupError(f"Cannot write the backup '{backup_path}': {error}.") from error


def _prune_daily_backups(path: Path) -> None:
    """Delete daily backups beyond `MAX_DAILY_BACKUPS`. All other files are kept."""
    daily_paths = list_database_copies(path, get_backup_directory(path), DAILY_BACKUP_PATTERN)
    daily_backups = [backup for backup in list_backups(path) if backup in daily_paths]
    for backup_path in daily_backups[MAX_DAILY_BACKUPS:]:
        backup_path.unlink(missing_ok=True)


def _prune_leftover_copies(path: Path, timestamp: float) -> None:
    """Delete expired migration backups, and the partial copies of processes that were killed."""
    for copy_path in list_database_copies(path, get_backup_directory(path)):
        with suppress(FileNotFoundError):  # a concurrent backup has renamed or deleted it
            age_seconds = timestamp - copy_path.stat().st_mtime
            is_migration_backup = copy_path.name.startswith(f"{path.stem}-version-")
            if (is_migration_backup and age_seconds > MIGRATION_BACKUP_RETENTION_SECONDS) or (
                ".partial" in copy_path.name and age_seconds > SECONDS_PER_DAY
            ):
                copy_path.unlink()


def list_backups(path: Path) -> list[Path]:
    """Return the backups of the database at `path`, newest first."""
    backups = get_backup_directory(path).glob(f"{path.stem}-*.db")
    return sorted(backups, key=lambda backup: (backup.stat().st_mtime, backup.name), reverse=True)


def check_integrity(path: Path, schema: DatabaseSchema) -> None:
    """Raise `TactError` if the database is corrupt or cannot be opened."""
    with closing(open_connection(path, schema)) as connection:
        _require_integrity(connection, path)


def _require_integrity(connection: sqlite3.Connection, path: Path) -> None:
    with translate_sqlite_errors(path):
        if _is_corrupt(connection):
            raise CorruptDatabaseError(path)


def is_intact(path: Path, schema: DatabaseSchema) -> bool:
    """Return whether `check_integrity` succeeds."""
    try:
        check_integrity(path, schema)
    except TactError:
        return False
    return True


def is_valid_backup(backup_path: Path, schema: DatabaseSchema) -> bool:
    """Return whether the file is an uncorrupted database that has the schema's main table."""
    query = "SELECT name FROM pragma_table_info(?)"
    try:
        with open_read_only(backup_path) as connection:
            column_names = connection.execute(query, [schema.main_table]).fetchall()
            return bool(column_names) and not _is_corrupt(connection)
    except CorruptDatabaseError:
        return False


def find_latest_backup(path: Path, schema: DatabaseSchema) -> Path | None:
    """Return the newest valid backup of the database at `path`, if any."""
    return next((backup for backup in list_backups(path) if is_valid_backup(backup, schema)), None)


def restore_backup(path: Path, schema: DatabaseSchema, backup_path: Path, now: datetime) -> Path:
    """Replace the database with a backup. Return the path where the old database is archived."""
    if not is_valid_backup(backup_path, schema):
        raise TactError(
            f"File '{backup_path}' is not a valid {schema.description}. No changes were made."
        )
    archive_path = find_archive_path(path, now)
    temporary_path = archive_path.with_suffix(".restoring")
    try:
        # Only a new connection migrates a database, and the app and the service keep theirs open.
        with open_read_only(backup_path) as backup_connection:
            copy_database(backup_connection, temporary_path)
            upgrade_copy(temporary_path, backup_path, schema)
        _replace_database(path, schema, temporary_path, archive_path)
    finally:
        temporary_path.unlink(missing_ok=True)
    return archive_path


def _replace_database(
    path: Path, schema: DatabaseSchema, source_path: Path, archive_path: Path
) -> None:
    if not is_intact(path, schema):
        move_database(path, archive_path)
        source_path.rename(path)
        return
    # Write through SQLite, so that processes with an open connection see the change.
    with (
        open_read_only(source_path) as source_connection,
        translate_sqlite_errors(path),
        closing(open_connection(path, schema)) as connection,
    ):
        copy_database(connection, archive_path)
        source_connection.backup(connection)


def _is_corrupt(connection: sqlite3.Connection) -> bool:
    check_result: str = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
    return check_result != "ok"
