"""Validates a typed setting more strictly than loading does, which must accept existing files."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import Calendar
from tactful.calendar_store.text import quote_text
from tactful.ui.config.setting_values import parse_typed_value, split_key
from tactful.ui.config.settings_file import read_raw_values
from tactful.ui.config.validators import parse_interval
lazy from tactful.calendar_store.calendar_names import require_calendar
lazy from tactful.ui.tui.core.keymap import Keymap

_NONZERO_INTERVAL_NAMES = ("snooze", "sync_every")


def validate_typed_value(
    path: Path, key: str, text: str, list_calendars: Callable[[], Sequence[Calendar]]
) -> Any:
    """Return the TOML value to save for `key` in the file at `path`, or raise `TactError`."""
    raw_value = parse_typed_value(key, text)
    name, entry_name = split_key(key)
    if name == "keys":
        Keymap(_read_key_overrides(path) | {entry_name: text} if entry_name else raw_value, path)
    elif name == "default_calendar" and raw_value:
        return require_calendar(list_calendars(), raw_value).name
    elif name == "addresses":
        for address in raw_value:
            if "@" not in address:
                raise TactError(f"Invalid value for '{name}': {quote_text(address)} has no '@'.")
    elif name in _NONZERO_INTERVAL_NAMES and not parse_interval(raw_value):
        raise TactError(f"Invalid value for '{name}': expected a duration above zero.")
    return raw_value


def _read_key_overrides(path: Path) -> dict[str, str]:
    """Return the valid entries of `[keys]`. An invalid file must not prevent its own repair."""
    try:
        key_table = read_raw_values(path).get("keys")
    except TactError:
        return {}
    entries = key_table.items() if isinstance(key_table, dict) else ()
    return {command_name: keys for command_name, keys in entries if isinstance(keys, str)}
