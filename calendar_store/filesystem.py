"""Writing files that only their owner can read, without leaving partial content."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PRIVATE_FILE_MODE = 0o600


def create_private_file(path: Path, data: bytes) -> None:
    """Create `path` with mode 0600 and flush `data` to disk.

    Raises `FileExistsError` if `path` exists. If the write fails, the file is removed.
    """
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, _PRIVATE_FILE_MODE)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def create_numbered_file(path: Path, data: bytes) -> Path:
    """Like `create_private_file`, but number the name if `path` exists. Return the path used."""
    numbered_path = path
    number = 1
    while True:
        with suppress(FileExistsError):
            create_private_file(numbered_path, data)
            return numbered_path
        number += 1
        numbered_path = path.with_stem(f"{path.stem}-{number}")


@contextmanager
def stage_private_file(directory: Path, data: bytes) -> Iterator[Path]:
    """Yield a temporary private file in `directory` that contains `data`.

    The caller renames it into place. If it does not, the file is removed on exit.
    """
    temporary_path = directory / f".{os.urandom(16).hex()}.tmp"
    create_private_file(temporary_path, data)
    try:
        yield temporary_path
        _sync_directory(directory)
    finally:
        temporary_path.unlink(missing_ok=True)


def replace_private_file(path: Path, data: bytes) -> None:
    """Atomically create or overwrite `path` with `data` and mode 0600."""
    with stage_private_file(path.parent, data) as temporary_path:
        temporary_path.replace(path)


def _sync_directory(directory: Path) -> None:
    """Make a rename durable. Sync would treat an entry lost in a power failure as a deletion."""
    with suppress(OSError):  # some network file systems cannot fsync a directory
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
