"""The dialog in which the user names the desire behind a sequence of actions."""

from collections.abc import Sequence
from typing import override

from tactful.calendar_store.text import normalize_text
from tactful.ui.tui.core.commands import ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.filter_dialog import FilterDialog
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent


class DesireDialog(FilterDialog[str]):
    """Dismisses with one of `desires`, or with a new name."""

    SCREEN_ID = ScreenId.DESIRE
    ACTION_STATE_NAME = "DesireChoice"

    def __init__(self, config: DisplayConfig, desires: Sequence[str]) -> None:
        super().__init__(
            config, "What were you trying to do?", placeholder="choose one, or type a new name"
        )
        self._desires = desires

    @override
    def find_items(self, query: str) -> list[str]:
        """Return the desires that contain `query`, then `query` itself if it is a new name."""
        normalized_query = normalize_text(query)
        matches = [desire for desire in self._desires if normalized_query in normalize_text(desire)]
        if query and normalized_query not in map(normalize_text, matches):
            matches.append(query)
        return matches

    @override
    def format_row(self, item: str, styles: StyleSet) -> RowContent:
        tag = "" if item in self._desires else "new"
        return RowContent(left=[TextSpan(item, styles.text)], right=[TextSpan(tag, styles.accent)])
