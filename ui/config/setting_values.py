"""Lists settings and parses typed values, for `tact config` and the settings dialog.

Everything here is derived from the fields of `Settings`, so a new setting needs no code.
"""

import re
import shlex
from collections.abc import Iterator, Mapping
from datetime import time, timedelta
from typing import Any, NamedTuple

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import quote_text
from tactful.calendar_store.working_days import format_weekdays
from tactful.ui.config.settings import Settings, get_setting_metadata
from tactful.ui.config.settings_file import parse_raw_value, require_setting_name
from tactful.ui.config.toml_text import format_toml_value, parse_toml_value
from tactful.ui.config.validators import ChoiceParser, ListParser, parse_boolean
lazy from tactful.calendar_store.phrases.formatter import format_duration

_BOOLEANS_BY_WORD = frozendict(true=True, yes=True, on=True, false=False, no=False, off=False)
_REDACTED_TEXT = "***"
_OPTION_NAME_PATTERN = re.compile(r"-\w|--[a-z-]*")
_URL_SECRET_PATTERN = re.compile(r"(?<=://)[^/\s]+(?=@)|(?<=\?)\S+")


class SettingEntry(NamedTuple):
    """A setting, or one entry of a table such as "keys.today", with its TOML value."""

    key: str
    raw_value: Any
    description: str
    is_default: bool

    @property
    def public_value(self) -> Any:
        """`raw_value` without a command's arguments or a URL's credentials, which can be secret."""
        return (
            _redact_command(self.raw_value)
            if _is_command(self.key)
            else _redact_urls(self.raw_value)
        )


def list_entries(raw_values: Mapping[str, Any], defaults: Settings) -> Iterator[SettingEntry]:
    """Yield every setting with its value in `raw_values`, else its default.

    A table is followed by its entries.
    """
    for name, (_parser, description) in get_setting_metadata().items():
        raw_value = raw_values.get(name, serialize_setting_value(getattr(defaults, name)))
        yield SettingEntry(name, raw_value, description, is_default=name not in raw_values)
        if isinstance(raw_value, dict):
            for entry_name, entry_value in raw_value.items():
                yield SettingEntry(
                    f"{name}.{entry_name}", entry_value, description, is_default=False
                )


def serialize_setting_value(value: object) -> object:
    """Return the TOML value that a setting's parser converts to `value`."""
    match value:
        case None:
            return ""
        case bool() | int() | float():
            return value
        case timedelta():
            return format_duration(value)
        case (time() as start, time() as end):
            return f"{start:%H:%M}-{end:%H:%M}"
        case tuple():
            return list(map(serialize_setting_value, value))
        case frozenset():
            return format_weekdays(value)
        case Mapping():
            return dict(value)
    return str(value)


def format_raw_value(raw_value: object) -> str:
    """Return text that `parse_typed_value` converts to `raw_value`."""
    return raw_value if isinstance(raw_value, str) else format_toml_value(raw_value)


def split_key(key: str) -> tuple[str, str]:
    """Return the setting's name and the name of its table entry, which may be empty."""
    name, _, entry_name = key.partition(".")
    require_setting_name(name)
    if entry_name and not isinstance(getattr(Settings(), name), Mapping):
        raise TactError(f"No such setting {quote_text(key)}: '{name}' is not a table.")
    return name, entry_name


def list_choices(name: str) -> list[str]:
    """Return all valid values of the setting `name`, or [] if they cannot be listed."""
    parser, _description = get_setting_metadata()[name]
    if parser is parse_boolean:
        return ["true", "false"]
    return list(map(str, parser.list_choices())) if isinstance(parser, ChoiceParser) else []


def parse_typed_value(key: str, text: str) -> Any:
    """Return the valid TOML value that `text` denotes for `key`, or raise `TactError`.

    `text` is a TOML literal, or else a string, yes or no, or the words of a list.
    """
    name, entry_name = split_key(key)
    if entry_name:
        return text
    parser, _description = get_setting_metadata()[name]
    literal = parse_toml_value(text)
    raw_value: object = text
    if parser is parse_boolean:
        raw_value = _BOOLEANS_BY_WORD.get(text.lower(), text)
    elif isinstance(literal, list | dict):
        raw_value = literal
    elif isinstance(parser, ListParser) and not text.startswith("["):
        raw_value = _split_words(name, text)
    elif isinstance(literal, str):
        raw_value = literal
    value = parse_raw_value(name, parser, raw_value)
    is_number = type(value) in (int, float) and type(literal) in (int, float)
    return literal if is_number else raw_value


def _is_command(name: str) -> bool:
    return name.endswith("_command")


def _split_words(name: str, text: str) -> list[str]:
    """Split `text` as a shell does. Except in a command, commas also separate."""
    try:
        return shlex.split(text if _is_command(name) else text.replace(",", " "))
    except ValueError as error:
        raise TactError(f"Invalid value for '{name}': {str(error).lower()}.") from None


def _redact_command(raw_value: object) -> object:
    """Keep only the program and the names of options."""
    words = raw_value if isinstance(raw_value, list) else str(raw_value).split()
    public_words = [
        word
        if _OPTION_NAME_PATTERN.fullmatch(word) or (index == 0 and not re.search(r"[=\s]", word))
        else _REDACTED_TEXT
        for index, word in enumerate(map(str, words))
    ]
    return public_words if isinstance(raw_value, list) else " ".join(public_words)


def _redact_urls(raw_value: object) -> object:
    if isinstance(raw_value, list):
        return list(map(_redact_urls, raw_value))
    if isinstance(raw_value, str) and "://" in raw_value:
        return _URL_SECRET_PATTERN.sub(_REDACTED_TEXT, raw_value)
    return raw_value
