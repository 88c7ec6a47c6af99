"""Key bindings: the defaults of the command table, overridden by `[keys]` in config.toml."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Protocol
lazy import unicodedata

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import quote_text
from tactful.ui.config.settings_file import locate_key
from tactful.ui.tui.core.commands import (
    COMMANDS,
    COMMANDS_BY_NAME,
    LOW_PRECEDENCE_COMMAND_NAMES,
    ScreenId,
    list_commands,
)
lazy from tactful.ui.config.suggestions import format_suggestion

_MODIFIER_KEYS = frozenset({"alt", "ctrl", "meta", "shift", "super"})
_KEY_LABELS = frozendict(escape="esc", up="↑", down="↓", left="←", right="→", delete="del")
_NAMED_KEYS = frozenset(
    {"escape", "return", "enter", "tab", "space", "backspace", "insert", "delete"}
    | {"left", "right", "up", "down", "home", "end", "pageup", "pagedown"}
    | {f"f{number}" for number in range(1, 25)}
)
# Textual names any other character by its Unicode name, with underscores for spaces.
_CHARACTERS_BY_HYPHENATED_NAME = frozendict(
    hyphen_minus="-", less_than_sign="<", greater_than_sign=">"
)


class KeyEvent(Protocol):
    """The attributes of Textual's `Key` that select a command."""

    key: str
    character: str | None

    @property
    def is_printable(self) -> bool: ...


class Keymap:
    """Maps keys to command names on each screen.

    `overrides` maps a command name to its comma-separated keys. An unknown command, an invalid key
    or a conflict raises `TactError` with the line number in `settings_path`.
    """

    def __init__(self, overrides: Mapping[str, str], settings_path: Path) -> None:
        self._overrides = overrides
        self._settings_path = settings_path
        self._keys_by_command = {command.name: command.keys for command in COMMANDS}
        for command_name, keys_text in overrides.items():
            self._keys_by_command[command_name] = self._parse_override(command_name, keys_text)
        for command_name in LOW_PRECEDENCE_COMMAND_NAMES.difference(overrides):
            self._keys_by_command[command_name] = self._list_unclaimed_keys(command_name)
        self._bindings_by_screen = {
            screen_id: self._build_bindings(screen_id) for screen_id in ScreenId
        }

    def _parse_override(self, command_name: str, keys_text: str) -> tuple[str, ...]:
        if command_name not in COMMANDS_BY_NAME:
            suggestion = format_suggestion(command_name, COMMANDS_BY_NAME)
            message = f"Unknown command {quote_text(command_name)}.{suggestion}"
            raise self._make_error(command_name, message)
        try:
            return _parse_keys(keys_text)
        except ValueError as error:
            raise self._make_error(command_name, str(error)) from None

    def _list_unclaimed_keys(self, command_name: str) -> tuple[str, ...]:
        """Return the command's default keys that no override binds on one of its screens."""
        command = COMMANDS_BY_NAME[command_name]
        claimed_keys = {
            key
            for other_name in self._overrides
            if COMMANDS_BY_NAME[other_name].screen_ids & command.screen_ids
            for key in self._keys_by_command[other_name]
        }
        return tuple(key for key in command.keys if key not in claimed_keys)

    def _build_bindings(self, screen_id: ScreenId) -> dict[str, str]:
        bindings: dict[str, str] = {}
        for command in list_commands(screen_id):
            for key in self._keys_by_command[command.name]:
                bound_name = bindings.setdefault(key, command.name)
                if bound_name != command.name:
                    raise self._make_conflict_error(key, bound_name, command.name)
        return bindings

    def _make_conflict_error(self, key: str, first_name: str, second_name: str) -> TactError:
        """Report the conflict at the line of the command that the user has overridden."""
        overridden_name, other_name = sorted(
            (first_name, second_name), key=lambda name: name not in self._overrides
        )
        return self._make_error(
            overridden_name,
            f"Key {quote_text(key)} is already bound to '{other_name}'. "
            f"Bind '{other_name}' to another key, or unbind it with {other_name} = \"\".",
        )

    def _make_error(self, command_name: str, message: str) -> TactError:
        return TactError(f"{locate_key(self._settings_path, command_name)}: {message}")

    def find_command(self, screen_id: ScreenId, event: KeyEvent) -> str | None:
        """Return the name of the command that `event` runs on the screen, or None."""
        bindings = self._bindings_by_screen[screen_id]
        if event.key in bindings:
            return bindings[event.key]
        has_modifier = "+" in event.key.removeprefix("shift+")
        if event.is_printable and event.character and not has_modifier:
            return bindings.get(event.character)
        return None

    def is_key_unbound(self, key: str, screen_ids: Iterable[ScreenId]) -> bool:
        return all(key not in self._bindings_by_screen[screen_id] for screen_id in screen_ids)

    def get_keys(self, command_name: str) -> tuple[str, ...]:
        """Return the command's keys as they are written in config.toml."""
        return self._keys_by_command[command_name]

    def list_key_labels(self, command_name: str) -> list[str]:
        """Return the command's keys as they are displayed, such as "shift+↑"."""
        return [_format_key(key) for key in self._keys_by_command[command_name]]

    def get_key_label(self, command_name: str) -> str:
        """Return the label of the command's first key, or "" if it is unbound."""
        keys = self._keys_by_command[command_name]
        return _format_key(keys[0]) if keys else ""


def _format_key(key: str) -> str:
    modifiers, separator, key_name = key.rpartition("+")
    return modifiers + separator + _KEY_LABELS.get(key_name, key_name)


def _parse_keys(keys_text: str) -> tuple[str, ...]:
    if keys_text == ",":
        return (",",)
    keys = [key.strip() for key in keys_text.split(",")]
    return tuple(_normalize_key(key) for key in keys if key)


def _find_character(key_name: str) -> str | None:
    if len(key_name) == 1:
        return key_name
    try:
        return unicodedata.lookup(key_name.replace("_", " ").upper())
    except KeyError:
        return _CHARACTERS_BY_HYPHENATED_NAME.get(key_name)


def _normalize_key(key: str) -> str:
    """Return `key` as a single character, or as Textual names it. Raise ValueError if invalid."""
    if len(key) == 1:
        return key
    *modifiers, key_name = key.lower().split("+")
    character = _find_character(key_name)
    is_valid_name = bool(character) or key_name in _NAMED_KEYS
    if not is_valid_name or not _MODIFIER_KEYS.issuperset(modifiers):
        raise ValueError(f"Invalid key {quote_text(key)}. Examples: T, ctrl+t, f2, space.")
    if character and character.isprintable() and key_name != "space":
        if not modifiers:
            return character
        if modifiers == ["shift"]:
            return character.upper()
    return "+".join([*sorted(modifiers), key_name])
