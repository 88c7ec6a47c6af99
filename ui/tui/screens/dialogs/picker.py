"""A dialog for choosing one of a few options."""

from collections.abc import Mapping
from typing import override

from textual.app import ComposeResult

from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.list_dialog import ListDialog
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent
from tactful.ui.tui.widgets.text_block import TextBlock

_MAX_VISIBLE_ROWS = 12


class PickerDialog[Value](ListDialog[str, Value]):
    """Lists the keys of `choices` below `text`, and dismisses with the selected key's value."""

    SCREEN_ID = ScreenId.QUESTION
    ACTION_STATE_NAME = "Picker"
    DEFAULT_CSS = "PickerDialog TextBlock { margin: 1; max-height: 10; }"

    def __init__(
        self, config: DisplayConfig, title: str, text: str, choices: Mapping[str, Value | None]
    ) -> None:
        super().__init__(config, title, click_command_name="choose", click_count=1)
        self._text = text
        self.choices = choices
        self.row_list.set_items(list(choices))
        self.row_list.styles.height = min(len(choices), _MAX_VISIBLE_ROWS)

    @override
    def compose_body(self) -> ComposeResult:
        yield TextBlock(self.config, self._text)
        yield self.row_list

    @override
    def format_row(self, item: str, styles: StyleSet) -> RowContent:
        return RowContent(left=[TextSpan(item, styles.text)])

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {**super().get_command_handlers(), "choose": self._choose_item}

    def _choose_item(self) -> None:
        self.close_dialog(self.choices[self.require_current_item()])
