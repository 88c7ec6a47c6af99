"""The list of an item's links and attachments."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import override

from textual.app import ComposeResult

from tactful.calendar_store.events.notes.links import Link
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.list_dialog import ListDialog
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent
from tactful.ui.tui.widgets.text_block import TextBlock

type LinkHandler = Callable[[Link], object]

_MAX_VISIBLE_ROWS = 12
_MAX_URL_LENGTH = 300


class LinkListDialog(ListDialog[Link, None]):
    """Shows the current link's URL below the list, because a label can be misleading."""

    SCREEN_ID = ScreenId.LINKS
    ACTION_STATE_NAME = "LinkList"
    DEFAULT_CSS = """
    LinkListDialog RowList { margin-top: 1; }
    LinkListDialog TextBlock { height: 3; margin: 1 1 0 1; }
    """

    def __init__(
        self,
        config: DisplayConfig,
        links: Sequence[Link],
        *,
        open_link: LinkHandler,
        copy_link: LinkHandler,
    ) -> None:
        super().__init__(config, "Links", click_command_name="open_selected")
        self._open_link = open_link
        self._copy_link = copy_link
        self._url_block = TextBlock(config, style=config.theme.panel_styles.muted)
        self.row_list.set_items(links)
        self.row_list.styles.height = min(len(links), _MAX_VISIBLE_ROWS)

    @override
    def compose_body(self) -> ComposeResult:
        yield self.row_list
        yield self._url_block

    @override
    def format_row(self, item: Link, styles: StyleSet) -> RowContent:
        label_span = TextSpan(item.label and f"{item.label}  ", styles.text)
        return RowContent(left=[label_span, TextSpan(item.target_text, styles.muted)])

    @override
    def show_item_details(self, item: Link | None) -> None:
        if item:
            self._url_block.set_text(item.url[:_MAX_URL_LENGTH] or "Opening this file saves it.")

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            "open_selected": partial(self._use_link, self._open_link),
            "copy_link": partial(self._use_link, self._copy_link),
        }

    @override
    def is_command_offered(self, command_name: str) -> bool:
        link = self.row_list.current_item
        if command_name == "open_selected":
            return link is not None and (link.is_web_link or bool(link.data_url))
        if command_name == "copy_link":
            return link is not None and bool(link.url)
        return super().is_command_offered(command_name)

    def _use_link(self, handle_link: LinkHandler) -> None:
        handle_link(self.require_current_item())
        self.close_dialog()
