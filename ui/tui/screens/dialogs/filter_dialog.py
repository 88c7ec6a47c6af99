"""The base of dialogs that filter a list as the user types."""

from collections.abc import Sequence
from typing import override

from textual.app import ComposeResult

from tactful.calendar_store.errors import TactError
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.screens.dialogs.list_dialog import ListDialog
from tactful.ui.tui.widgets.line_input import LineInput


class FilterDialog[Item](ListDialog[Item, Item]):
    """An input above the items that match it. Dismisses with the selected item.

    Commands update the list first, because `Input.Changed` arrives after keys typed in one burst.
    """

    DEFAULT_CSS = "FilterDialog #box { height: 22; }"

    def __init__(self, config: DisplayConfig, title: str, *, placeholder: str) -> None:
        super().__init__(config, title, click_command_name="choose", click_count=1)
        self.text_input = LineInput(placeholder=placeholder)
        self._last_query: str | None = None

    def find_items(self, query: str) -> Sequence[Item]:
        raise NotImplementedError

    @override
    def compose_body(self) -> ComposeResult:
        yield self.text_input
        yield self.row_list

    @override
    def on_mount(self) -> None:
        self._apply_query()

    def on_input_changed(self) -> None:
        self._apply_query()

    def _apply_query(self, cursor_index: int | None = 0) -> None:
        query = self.text_input.value.strip()
        if query == self._last_query:
            return
        self._last_query = query
        self.row_list.empty_text = "Nothing found." if query else ""
        try:
            items = self.find_items(query)
        except TactError as error:
            items = ()
            self.row_list.empty_text = str(error)
        self.row_list.set_items(items, cursor_index)

    @override
    def reload_data(self) -> None:
        self._last_query = None
        self._apply_query(cursor_index=None)

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {**super().get_command_handlers(), "choose": self._choose_item}

    @override
    def move_cursor(self, row_count: int) -> None:
        self._apply_query()
        super().move_cursor(row_count)

    def _choose_item(self) -> None:
        self._apply_query()
        if self.row_list.current_item is not None:
            self.close_dialog(self.row_list.current_item)
