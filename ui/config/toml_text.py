"""Operations on TOML text that need no valid document."""

import json
import re
import tomllib
from typing import Any

_TRAILING_COMMENT_PATTERN = re.compile(r"\s+#[^\"']*$")


def format_toml_value(raw_value: object) -> str:
    """Return `raw_value` as a TOML literal on one line."""
    if isinstance(raw_value, dict):
        entries = (f"{key} = {format_toml_value(value)}" for key, value in raw_value.items())
        return f"{{{', '.join(entries)}}}"
    # TOML, unlike JSON, forbids an unescaped DEL.
    return json.dumps(raw_value, ensure_ascii=False, default=str).replace("\x7f", r"\u007f")


def parse_toml_value(text: str) -> Any:
    """Return the value of the TOML literal `text`, or None if it is not one."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return None


def find_syntax_error_line(text: str) -> int | None:
    """Return the line number of the first syntax error in `text`, or None if it is valid."""
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        return error.lineno
    return None


def repair_assignment(text: str, key: str, raw_value: object) -> str | None:
    """Replace the lines that set `key` by one assignment, or by none if `raw_value` is None.

    Return None unless those lines cause the first syntax error of `text`.
    """
    error_line_number = find_syntax_error_line(text)
    if error_line_number is None:
        return None
    key_pattern = re.compile(rf"""\s*["']?{re.escape(key)}["']?(?![\w.-])""")
    lines = text.split("\n")
    indexes = [index for index, line in enumerate(lines) if key_pattern.match(line)]
    for index in indexes:
        comment_match = _TRAILING_COMMENT_PATTERN.search(lines[index])
        comment = comment_match[0] if comment_match else ""
        if index == indexes[0] and raw_value is not None:
            lines[index] = f"{key} = {format_toml_value(raw_value)}{comment}"
        else:
            lines[index] = comment.lstrip()
    next_line_number = find_syntax_error_line("\n".join(lines))
    if next_line_number is not None and next_line_number <= error_line_number:
        return None
    kept_lines = [line for index, line in enumerate(lines) if line or index not in indexes]
    return "\n".join(kept_lines) or "\n"


def insert_assignment(text: str, key: str, raw_value: object) -> str:
    """Add a top-level `key` to the valid `text`, above the first table and that table's comments.

    tomlkit would insert it between the two.
    """
    lines = text.splitlines(keepends=True)
    assignment = f"{key} = {format_toml_value(raw_value)}\n"
    for index, line in enumerate(lines):
        # A line of a multi-line value can also start with a bracket.
        if line.lstrip().startswith("[") and not find_syntax_error_line("".join(lines[:index])):
            table_index = index
            while table_index and lines[table_index - 1].lstrip().startswith("#"):
                table_index -= 1
            head_text = "".join(lines[:table_index]).rstrip("\n")
            return f"{head_text}\n{assignment}\n{''.join(lines[table_index:])}".lstrip("\n")
    separator = "\n" if text and not text.endswith("\n") else ""
    return text + separator + assignment
