"""Writes results to standard output and messages to standard error, without control characters."""

import sys
from collections.abc import Iterable, Sequence
from datetime import date
lazy import json

from tactful.calendar_store.text import sanitize_text
lazy from tactful.ui.presentation.terminal.tables import format_table


def print_line(line: str) -> None:
    print_lines([line])


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.write("".join([f"{sanitize_text(line)}\n" for line in lines]))


def print_rendered_templates(texts: Iterable[str]) -> None:
    """Print templates whose fields are sanitized, keeping tabs, newlines and escape sequences."""
    sys.stdout.write("".join([f"{text}\n" for text in texts]))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    print_lines(format_table(rows))


def print_json(value: object) -> None:
    """Print `value` as ASCII, so that no control character reaches the terminal unescaped."""
    text = json.dumps(value, default=_encode_date).replace("\x7f", "\\u007f")
    sys.stdout.write(f"{text}\n")


def _encode_date(value: date) -> str:
    return value.isoformat()


def print_file(content: bytes) -> None:
    """Write `content` unchanged, or sanitized if standard output is a terminal."""
    if sys.stdout.isatty():
        print_lines(content.decode().splitlines())
    else:
        sys.stdout.buffer.write(content)


def print_stderr(message: str) -> None:
    print(sanitize_text(message), file=sys.stderr, flush=True)
