"""Runs maintenance in a process that outlives the command, with one process per task at a time."""

import fcntl
import os
import sqlite3
import sys
import zoneinfo
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
lazy import subprocess
lazy import threading

# Maintaining a smaller database, of about 1,500 events, costs little more than starting a process.
MIN_BACKGROUND_BYTES = 2_000_000


def is_large_database(connection: sqlite3.Connection) -> bool:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return bool(connection.execute(query).fetchone()[0] >= MIN_BACKGROUND_BYTES)


@contextmanager
def lock_file(path: Path, *, should_wait: bool) -> Iterator[FileIO | None]:
    """Yield the locked file at `path`, or None if it is locked already and not `should_wait`.

    Unlike filelock's, this lock passes to a child process, and lasts until both have closed it.
    """
    with FileIO(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX if should_wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            locked_file = None
        else:
            locked_file = file
        yield locked_file


def start_process(
    module_name: str, arguments: Sequence[str], locked_file: FileIO
) -> subprocess.Popen[bytes]:
    """Run a module in its own session, with `locked_file` as standard input and a pipe as output.

    The caller closes `stdout`, and need not wait for the process. Raises `OSError`.
    """
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", module_name, *arguments],
        stdin=locked_file,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONTZPATH": os.pathsep.join(zoneinfo.TZPATH)},
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()  # reaps it in the app or service
    return process
