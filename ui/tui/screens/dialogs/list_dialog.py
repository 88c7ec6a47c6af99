"""The base of dialogs whose main content is a list with a cursor."""

from typing import override

from tactful.calendar_store.errors import TactError
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.base import SuggestionGetter
from tactful.ui.tui.screens.dialogs.dialog import Dialog
from tactful.ui.tui.widgets.row_list import RowContent, RowList

LOADING_TEXT = "Loading…"


class ListDialog[Item, ResultT](Dialog[ResultT]):
    """A dialog around `row_list`. `click_count` clicks on a row run `click_command_name`."""

    def __init__(
        self,
        config: DisplayConfig,
        title: str,
        *,
        click_command_name: str,
        click_count: int = 2,
        empty_text: str = "",
        get_suggestion: SuggestionGetter | None = None,
    ) -> None:
        super().__init__(config, title, get_suggestion=get_suggestion)
        self.row_list: RowList[Item] = RowList(
            config,
            self.format_row,
            click_command_name=click_command_name,
            click_count=click_count,
            on_change=self._handle_list_change,
        )
        self.row_list.empty_text = empty_text

    def format_row(self, item: Item, styles: StyleSet) -> RowContent:
        raise NotImplementedError

    def show_item_details(self, item: Item | None) -> None:
        """Describe the current item. Called after the cursor or the items have changed."""

    def _handle_list_change(self) -> None:
        self.show_item_details(self.row_list.current_item)
        self.redraw_key_hints()

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            "up": lambda: self.move_cursor(-1),
            "down": lambda: self.move_cursor(1),
            "previous_page": lambda: self._step_page(-1),
            "next_page": lambda: self._step_page(1),
        }

    def move_cursor(self, row_count: int) -> None:
        self.row_list.move_cursor(row_count)

    def _step_page(self, direction: int) -> None:
        self.move_cursor(direction * (self.row_list.size.height - 1))

    def require_current_item(self) -> Item:
        """Return the item under the cursor, or raise `TactError` if the list is empty."""
        item = self.row_list.current_item
        if item is None:
            raise TactError("The list is empty.")
        return item
