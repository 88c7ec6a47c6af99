"""The command palette."""

import re
from collections.abc import Sequence
from typing import override

from tactful.ui.tui.core.command_synonyms import SYNONYMS_BY_COMMAND
from tactful.ui.tui.core.commands import Command, ScreenId, list_commands
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.command_row import format_command_row
from tactful.ui.tui.screens.dialogs.filter_dialog import FilterDialog
from tactful.ui.tui.widgets.row_list import RowContent

_EXCLUDED_COMMAND_NAMES = ("palette", "suggestion")
_GENERIC_WORDS = frozenset({"a", "an", "the", "my", "this", "event", "meeting", "call", "show"})


class PaletteDialog(FilterDialog[str]):
    """Dismisses with a command name. `ranked_command_names` lists the most likely first."""

    SCREEN_ID = ScreenId.PALETTE
    ACTION_STATE_NAME = "Palette"

    def __init__(self, config: DisplayConfig, ranked_command_names: Sequence[str]) -> None:
        super().__init__(config, "Commands", placeholder="type a few letters")
        self._ranked_names = ranked_command_names
        self._has_cursor_moved = False

    def set_ranking(self, ranked_command_names: Sequence[str]) -> None:
        """Reorder the rows, unless the user has already typed or moved the cursor."""
        has_user_input = bool(self.text_input.value) or self._has_cursor_moved
        if has_user_input or ranked_command_names == self._ranked_names:
            return
        self._ranked_names = ranked_command_names
        if self.is_mounted and self.is_active:
            self.reload_data()

    @override
    def move_cursor(self, row_count: int) -> None:
        self._has_cursor_moved = True
        super().move_cursor(row_count)

    @override
    def find_items(self, query: str) -> list[str]:
        """Return the commands that match every word, best match first and then by rank."""
        query = query.lower()
        levels = {
            command: level
            for command in list_commands(ScreenId.CALENDAR)
            if command.name not in _EXCLUDED_COMMAND_NAMES
            and (level := _get_match_level(command, query)) is not None
        }
        commands = sorted(levels, key=lambda command: (levels[command], self._get_rank(command)))
        return [command.name for command in commands]

    def _get_rank(self, command: Command) -> int:
        # A destructive command is never promoted, so that a premature Enter cannot run it.
        if command.is_destructive or command.name not in self._ranked_names:
            return len(self._ranked_names)
        return self._ranked_names.index(command.name)

    @override
    def format_row(self, item: str, styles: StyleSet) -> RowContent:
        return format_command_row(item, self.config.keymap, styles)


def _get_match_level(command: Command, query: str) -> int | None:
    """Return how directly the lowercase `query` names `command`, 0 being best, or None."""
    title = command.title.lower()
    if title.startswith(query):
        return 0
    text = f"{title} {command.name}"
    words = query.split()
    own_words = re.findall(r"\w+", text.replace("_", " "))
    synonyms = SYNONYMS_BY_COMMAND.get(command.name, "").split()
    for level, known_words in enumerate((own_words, own_words + synonyms), 1):
        if all(any(known.startswith(word) for known in known_words) for word in words):
            return level
    # A generic noun, as in "cancel meeting", needs no match.
    specific_words = [word for word in words if word not in _GENERIC_WORDS] or words
    return 3 if all(word in text or word in synonyms for word in specific_words) else None
