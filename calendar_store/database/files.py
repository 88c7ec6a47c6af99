"""File operations on a SQLite database and its -wal and -shm files."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
lazy import threading

from tactful.calendar_store.database.errors import translate_sqlite_errors

DAILY_BACKUP_PATTERN = r"\d{4}-\d\d-\d\d"
_COPY_NAME_PATTERN = rf"{DAILY_BACKUP_PATTERN}|replaced-\d+-\d+|stand-in|(stand-in-)?version-\d+"
_COPY_SUFFIX_PATTERN = r"\.(db|restoring|migrating|creating|\d+\.partial)(-wal|-shm|-journal)?"


def get_backup_directory(path: Path) -> Path:
    return path.parent / "backups"


def list_database_copies(path: Path, directory: Path, name_pattern: str = "") -> list[Path]:
    """Return the copies of the database `path` in `directory`, with their auxiliary files.

    Only names that Tactful generates match, because the user may keep other files there.
    `name_pattern` is a regular expression that restricts the part after the stem and a hyphen.
    """
    name_pattern = name_pattern or _COPY_NAME_PATTERN
    pattern = re.compile(f"{re.escape(path.stem)}-({name_pattern}){_COPY_SUFFIX_PATTERN}")
    return [copy_path for copy_path in directory.glob("*") if pattern.fullmatch(copy_path.name)]


def copy_database(connection: sqlite3.Connection, target_path: Path) -> None:
    """Copy a database that may be in use. `target_path` is replaced atomically."""
    target_path.parent.mkdir(mode=0o700, exist_ok=True)
    # The native id is unique among the threads of all processes.
    temporary_path = target_path.with_suffix(f".{threading.get_native_id()}.partial")
    temporary_path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(temporary_path)) as target_connection:
            connection.backup(target_connection)
        temporary_path.replace(target_path)
    finally:
        temporary_path.unlink(missing_ok=True)


def move_database(path: Path, target_path: Path) -> None:
    """Rename the database and its -wal and -shm files, skipping any that do not exist."""
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{target_path}{suffix}")


def find_archive_path(path: Path, now: datetime) -> Path:
    """Return an unused path beside `path`, for a database that is being replaced."""
    stem = f"{path.stem}-replaced-{now:%Y%m%d}"
    candidate_paths = (path.with_stem(f"{stem}-{number}") for number in count(1))
    return next(candidate for candidate in candidate_paths if not candidate.exists())


def get_inode(path: Path) -> int:
    """Return the inode number, or 0 if `path` is missing. It changes if a restore replaces it."""
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return 0


@contextmanager
def open_read_only(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a database without migrating it and without creating -wal and -shm files."""
    uri_parameter = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    uri = f"{path.absolute().as_uri()}?{uri_parameter}"
    with translate_sqlite_errors(path), closing(sqlite3.connect(uri, uri=True)) as connection:
        yield connection
