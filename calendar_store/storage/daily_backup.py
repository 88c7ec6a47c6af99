"""The backup before a day's first write. For a large database, this module runs as a process.

The process opens a snapshot, and checks and copies it while the write proceeds. The lock file is
empty unless an attempt has failed or was killed. The next write then makes the backup itself, and
so reports a corrupt database.
"""

import os
import sqlite3
import sys
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from tactful.calendar_store.database.backups import (
    create_daily_backup,
    get_daily_backup_path,
    write_daily_backup,
)
from tactful.calendar_store.database.connection import open_connection
from tactful.calendar_store.storage.migrations import CALENDAR_SCHEMA
lazy from tactful.calendar_store.database.background import (
    is_large_database,
    lock_file,
    start_process,
)


def start_daily_backup(connection: sqlite3.Connection, path: Path, now: datetime) -> None:
    """Back up the current state, unless today's backup exists. Raises `CorruptDatabaseError`."""
    if get_daily_backup_path(path, now).exists():
        return
    if is_large_database(connection):
        with suppress(OSError):
            _start_backup_process(path, now)
            return
    create_daily_backup(path, CALENDAR_SCHEMA, now)


def _start_backup_process(path: Path, now: datetime) -> None:
    """Return once a process has its snapshot. Raises `OSError` if none can be started."""
    with lock_file(path.with_suffix(".backup-lock"), should_wait=False) as locked_file:
        if locked_file is None or get_daily_backup_path(path, now).exists():
            return
        if os.fstat(locked_file.fileno()).st_size:
            create_daily_backup(path, CALENDAR_SCHEMA, now)
            locked_file.truncate(0)
            return
        locked_file.write(b"unfinished\n")
        process = start_process(__name__, [str(path), now.isoformat()], locked_file)
    assert process.stdout
    with process.stdout:
        if not process.stdout.read(1):
            raise ChildProcessError("the backup process exited before it opened a snapshot")


def _run_backup_process(path: Path, now: datetime) -> None:
    with closing(open_connection(path, CALENDAR_SCHEMA)) as connection:
        connection.execute("BEGIN")
        connection.execute("SELECT 1 FROM calendar").fetchall()  # the first read fixes the snapshot
        os.write(sys.stdout.fileno(), b"\n")
        write_daily_backup(connection, path, CALENDAR_SCHEMA, now)
    os.ftruncate(sys.stdin.fileno(), 0)


if __name__ == "__main__":
    _run_backup_process(Path(sys.argv[1]), datetime.fromisoformat(sys.argv[2]))
