"""A prompt for a file path, with tab completion."""

import os
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from typing import override

from tactful.calendar_store.errors import TactError
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.screens.dialogs.prompt import PromptDialog

_MAX_LISTED_NAMES = 30


class PathPromptDialog(PromptDialog[Path]):
    """Dismisses with an absolute path. `validator` raises `TactError` to keep the dialog open."""

    ACTION_STATE_NAME = "PathPrompt"

    def __init__(
        self,
        config: DisplayConfig,
        title: str,
        hint: str,
        *,
        validator: Callable[[Path], object],
        text: str = "",
    ) -> None:
        super().__init__(config, title, hint, parser=self._parse_path, text=text)
        self._validate_path = validator
        self.text_input.select_on_focus = False

    def _parse_path(self, text: str) -> Path:
        # Terminals quote the path of a file that is dropped on them.
        path_text = text.strip("'\"")
        if not path_text:
            raise TactError("Enter a file path.")
        path = Path(os.path.expanduser(path_text)).absolute()
        self._validate_path(path)
        return path

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {**super().get_command_handlers(), "complete": self._complete_path}

    def _complete_path(self) -> None:
        """Extend the text to the longest common prefix of the matching names, and list them."""
        directory, prefix = os.path.split(self.text_input.value)
        names = _list_matching_names(directory, prefix)
        if not names:
            self.message_block.set_text("No matching files.")
            return
        self.text_input.value = os.path.join(directory, _get_common_prefix(names[0], names[-1]))
        self.text_input.cursor_position = len(self.text_input.value)
        self.message_block.set_text("  ".join(names[:_MAX_LISTED_NAMES]))


def _list_matching_names(directory: str, prefix: str) -> list[str]:
    """Return sorted names, with "/" after directories. An empty `prefix` omits hidden files."""
    try:
        with os.scandir(os.path.expanduser(directory or ".")) as entries:
            return sorted(
                f"{entry.name}/" if entry.is_dir() else entry.name
                for entry in entries
                if entry.name.startswith(prefix) and entry.name.isprintable()
                if prefix or not entry.name.startswith(".")
            )
    except OSError:
        return []


def _get_common_prefix(first_name: str, second_name: str) -> str:
    character_pairs = zip(first_name, second_name, strict=False)
    equal_pairs = takewhile(lambda pair: pair[0] == pair[1], character_pairs)
    return "".join(character for character, _ in equal_pairs)
