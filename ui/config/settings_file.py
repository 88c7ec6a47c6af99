"""Reads and updates config.toml."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
lazy import tomllib
lazy import unicodedata

lazy import tomlkit

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import quote_text
from tactful.ui.config.locale_defaults import get_locale_defaults
from tactful.ui.config.settings import Settings, get_setting_metadata
from tactful.ui.config.validators import ValueParser
lazy from tactful.calendar_store.filesystem import stage_private_file
lazy from tactful.ui.config.suggestions import format_suggestion
lazy from tactful.ui.config.toml_text import (
    find_syntax_error_line,
    format_toml_value,
    insert_assignment,
    repair_assignment,
)

_ENCODING = "utf-8-sig"  # some editors write a byte order mark
_BYTE_ORDER_MARK = "\ufeff"
_DURATION_START_PATTERN = re.compile(r"\d[^,]")  # a key that starts with a digit is only that digit


def load_settings(path: Path, variables: Mapping[str, str]) -> Settings:
    """Return the locale's defaults, overridden by the file at `path` if it exists."""
    defaults = get_locale_defaults(variables)
    raw_values = read_raw_values(path)
    return defaults._replace(**_parse_values(raw_values, path)) if raw_values else defaults


def read_raw_values(path: Path) -> dict[str, Any]:
    """Return the unvalidated TOML values of the file at `path`, which need not exist."""
    if not path.exists():
        return {}
    try:
        raw_values = tomllib.loads(path.read_text(_ENCODING))
    except (OSError, ValueError) as error:
        reason = _format_read_error(error)
        raise TactError(f"Cannot read {quote_text(str(path))}: {reason}.") from None
    return _hoist_settings(raw_values, path)


def _format_read_error(error: Exception) -> str:
    """Name a non-ASCII character at the error's position: it can look like a space or a quote."""
    if isinstance(error, tomllib.TOMLDecodeError):
        character = error.doc[error.pos : error.pos + 1]
        if not character.isascii():
            return f"{error}: unexpected {unicodedata.name(character, repr(character))}"
    return str(error)


def _hoist_settings(raw_values: dict[str, Any], path: Path) -> dict[str, Any]:
    """Move settings out of `[keys]`, where TOML puts each line that is appended to the file."""
    key_table = raw_values.get("keys")
    if not isinstance(key_table, dict):
        return raw_values
    for name in [name for name, value in key_table.items() if _is_setting(name, value)]:
        value = key_table.pop(name)
        if raw_values.setdefault(name, value) != value:
            raise TactError(
                f"{locate_key(path, name)}: Setting '{name}' is set again below [keys]. "
                "Remove one of the two lines."
            )
    return raw_values


def _is_setting(name: str, value: object) -> bool:
    """Return whether an entry of `[keys]` is a setting. `snooze` is also a command's name."""
    if name == "snooze":
        return _DURATION_START_PATTERN.match(str(value)) is not None
    return name in Settings._fields


def _parse_values(raw_values: Mapping[str, object], path: Path) -> dict[str, Any]:
    parsers = {name: parser for name, (parser, _description) in get_setting_metadata().items()}
    values = {}
    for key, raw_value in raw_values.items():
        try:
            require_setting_name(key)
            values[key] = parse_raw_value(key, parsers[key], raw_value)
        except TactError as error:
            raise TactError(f"{locate_key(path, key)}: {error}") from None
    return values


def require_setting_name(name: str) -> None:
    """Raise `TactError`, with a spelling suggestion, unless `name` is a setting."""
    if name not in Settings._fields:
        suggestion = format_suggestion(name, Settings._fields)
        raise TactError(f"No such setting {quote_text(name)}.{suggestion}")


def parse_raw_value(name: str, parser: ValueParser, raw_value: object) -> Any:
    """Apply `parser`, and raise a `TactError` that names the setting if `raw_value` is invalid."""
    try:
        return parser(raw_value)
    except (ValueError, TactError) as error:
        raise TactError(f"Invalid value for '{name}': {str(error).rstrip('.')}.") from None


def locate_key(path: Path, key: str) -> str:
    """Return "PATH, line N" for the line that sets `key`, or only the path if there is none."""
    key_pattern = re.compile(rf"""[\s\["']*(keys\.)?{re.escape(key)}[\s"']*[=\].]""")
    lines = path.read_text(_ENCODING).splitlines() if path.exists() else []
    for line_number, line in enumerate(lines, start=1):
        if key_pattern.match(line):
            return f"{path}, line {line_number}"
    return str(path)


def save_setting(path: Path, key: str, raw_value: object) -> bool:
    """Set `key`, or remove it if `raw_value` is None. A key such as "keys.today" is in a table.

    The file is replaced atomically, and keeps its other content, line endings and permissions.
    Return whether it has changed.
    """
    try:
        path = path.resolve()  # replace the target of a symbolic link, not the link
        old_text = path.read_bytes().decode() if path.exists() else ""
        text = old_text.removeprefix(_BYTE_ORDER_MARK).replace("\r\n", "\n")
        text = _update_text(text, key, raw_value)
        if "\r\n" in old_text:
            text = text.replace("\n", "\r\n")
        if old_text.startswith(_BYTE_ORDER_MARK):
            text = _BYTE_ORDER_MARK + text
        if text != old_text:
            _replace_file(path, text)
    except (OSError, ValueError, tomlkit.exceptions.TOMLKitError) as error:
        remedy = (
            f"Remove {key} from it"
            if raw_value is None
            else f"Add {key} = {format_toml_value(raw_value)} to it"
        )
        raise TactError(
            f"Cannot update {quote_text(str(path))}: {error}. {remedy} manually."
        ) from None
    return text != old_text


def _update_text(text: str, key: str, raw_value: object) -> str:
    table_name, _, entry_name = key.rpartition(".")
    if repaired_text := repair_assignment(text, entry_name, raw_value):
        text = repaired_text
        if find_syntax_error_line(text):
            return text  # a later line is also invalid, and takes its own repair
    document = tomlkit.parse(text)
    if table_name and not isinstance(document.get(table_name, {}), dict):
        raise ValueError(f"'{table_name}' is not a table")
    key_table = document.get("keys")
    if isinstance(key_table, dict):
        hoisted_names = [name for name, value in key_table.items() if _is_setting(name, value)]
        for name in hoisted_names:
            # These would otherwise be set twice, or be overwritten through the table.
            if key in (name, "keys", f"keys.{name}"):
                document.setdefault(name, key_table.pop(name))
    if raw_value is not None:
        if not table_name and key not in document and not isinstance(raw_value, dict):
            return insert_assignment(document.as_string(), key, raw_value)
        table = document.setdefault(table_name, {}) if table_name else document
        table[entry_name] = raw_value
    elif entry_name in (table := document.get(table_name, {}) if table_name else document):
        del table[entry_name]
    return document.as_string()


def _replace_file(path: Path, text: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    path.open("a").close()  # raises if the file is read-only, which a rename would ignore
    with stage_private_file(path.parent, text.encode()) as staged_path:
        staged_path.chmod(path.stat().st_mode)
        staged_path.replace(path)
