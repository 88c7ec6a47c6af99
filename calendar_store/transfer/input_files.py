"""Reads the iCalendar files in a file, a directory, a zip archive, a mail or a stream."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import BinaryIO

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import quote_text
lazy from tactful.calendar_store.transfer.mail_input import extract_calendars

MAX_INPUT_BYTES = 500_000_000  # per file, and per archive after decompression
MAX_ARCHIVE_MEMBER_COUNT = 500_000
CALENDAR_SUFFIXES = (".ics", ".ical", ".icalendar")

_CHUNK_BYTES = 1 << 20
_ZIP_SIGNATURE = b"PK"
# An optional mbox separator, and header fields up to one that identifies a mail message.
_MAIL_START_PATTERN = re.compile(
    rb"\s*(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)*?"
    rb"(?:From|Subject|Content-Type|MIME-Version):",
    re.IGNORECASE,
)
_ICALENDAR_START_PATTERN = re.compile(rb"\s*BEGIN:", re.IGNORECASE)
# An archive with more files than this is taken for a vdir, which has one file per item.
_MAX_CALENDAR_FILE_COUNT = 50


@dataclass(frozen=True, slots=True, kw_only=True)
class InputFile:
    """The contents of one file to import."""

    label: str  # identifies the file in messages
    data: bytes
    calendar_name: str = ""  # used if the file does not name its calendar
    color: str = ""
    is_member: bool = False  # of a directory or an archive, in which invalid files are skipped


def read_input_path(path: Path) -> Iterator[InputFile]:
    """Yield the calendar files at `path`, which is a file, a zip archive or a directory."""
    try:
        if path.is_dir():
            yield from _require_any_file(_read_directory(path), str(path))
        else:
            with path.open("rb") as stream:
                yield from read_input_stream(stream, str(path), path.stem)
    except OSError as error:
        file_name = quote_text(str(error.filename or path))
        raise TactError(f"Cannot read {file_name}: {error.strerror}.") from None


def read_input_stream(
    stream: BinaryIO, label: str, calendar_name: str = "", *, max_bytes: int = MAX_INPUT_BYTES
) -> Iterator[InputFile]:
    """Yield the file in `stream`, or the calendars in it if it is a zip archive or a mail."""
    data = _read_bytes(stream, label, max_bytes)
    if data.startswith(_ZIP_SIGNATURE):
        yield from _require_any_file(_read_archive(data, label, max_bytes), label)
    elif not _ICALENDAR_START_PATTERN.match(data) and _MAIL_START_PATTERN.match(data):
        yield from _read_mail(data, label)
    else:
        yield InputFile(label=label, data=data, calendar_name=calendar_name)


def _read_mail(data: bytes, label: str) -> Iterator[InputFile]:
    try:
        calendars = extract_calendars(data)
    except TactError as error:
        raise TactError(f"Cannot import {quote_text(label)}: {error}.") from None
    for calendar_data in calendars:
        yield InputFile(label=label, data=calendar_data)


def _read_bytes(stream: BinaryIO, label: str, max_bytes: int) -> bytes:
    buffer = io.BytesIO()  # getvalue() returns its bytes without a copy
    while chunk := stream.read(_CHUNK_BYTES):
        buffer.write(chunk)
        if buffer.tell() > max_bytes:
            raise _make_size_error(label, max_bytes)
    return buffer.getvalue()


def _make_size_error(label: str, max_bytes: int) -> TactError:
    return TactError(
        f"Cannot import {quote_text(label)}: it exceeds the limit of {max_bytes // 10**6} MB."
    )


def _require_any_file(input_files: Iterator[InputFile], label: str) -> Iterator[InputFile]:
    first_file = next(input_files, None)
    if first_file is None:
        raise TactError(f"Cannot import {quote_text(label)}: it contains no .ics file.")
    yield first_file
    yield from input_files


def _is_calendar_file(path: PurePath) -> bool:
    # macOS adds an AppleDouble file, "._NAME", for each file that it archives.
    return path.suffix.lower() in CALENDAR_SUFFIXES and not path.name.startswith("._")


def _read_directory(root: Path) -> Iterator[InputFile]:
    """Yield the files below `root`. Each directory is a calendar, with optional vdir metadata."""
    metadata_by_directory: dict[Path, tuple[str, str]] = {}
    paths = sorted(path for path in root.rglob("*") if _is_calendar_file(path) and path.is_file())
    for path in paths:
        directory = path.parent
        if directory not in metadata_by_directory:
            metadata_by_directory[directory] = (
                _read_metadata_file(directory / "displayname") or directory.resolve().name,
                _read_metadata_file(directory / "color"),
            )
        calendar_name, color = metadata_by_directory[directory]
        with path.open("rb") as stream:
            data = _read_bytes(stream, str(path), MAX_INPUT_BYTES)
        yield InputFile(
            label=str(path), data=data, calendar_name=calendar_name, color=color, is_member=True
        )


def _read_metadata_file(path: Path) -> str:
    if not path.is_file():
        return ""
    return path.read_text(encoding="utf-8-sig", errors="replace").strip()


def _read_archive(data: bytes, label: str, max_bytes: int) -> Iterator[InputFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [
                member
                for member in archive.infolist()
                if _is_calendar_file(PurePosixPath(member.filename))
            ]
            # zipfile never decompresses more than a member's declared size.
            total_bytes = sum(member.file_size for member in members)
            if total_bytes > max_bytes or len(members) > MAX_ARCHIVE_MEMBER_COUNT:
                raise _make_size_error(label, max_bytes)
            is_vdir = len(members) > _MAX_CALENDAR_FILE_COUNT
            for member in members:
                member_path = PurePosixPath(member.filename)
                vdir_name = (member_path.parent.name or Path(label).stem) if is_vdir else ""
                yield InputFile(
                    label=f"{label}: {member_path}",
                    data=archive.read(member),
                    calendar_name=vdir_name or member_path.stem,
                    is_member=True,
                )
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise TactError(f"Cannot extract {quote_text(label)}: {error}.") from None
