"""Incremental search over all events and to-dos."""

from typing import override

from tactful.calendar_store.models import Occurrence
from tactful.ui.tui.core.commands import ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.selection import SelectedItem
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.filter_dialog import FilterDialog
from tactful.ui.tui.views.event_drawing import make_occurrence_spans
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent


class SearchDialog(FilterDialog[Occurrence]):
    """Dismisses with the selected occurrence."""

    SCREEN_ID = ScreenId.SEARCH
    ACTION_STATE_NAME = "Search"

    def __init__(self, config: DisplayConfig, state: CalendarState) -> None:
        super().__init__(config, "Search", placeholder="titles, places, notes and guests")
        self._state = state

    @property
    @override
    def selected_item(self) -> SelectedItem | None:
        occurrence = self.row_list.current_item
        return SelectedItem.from_occurrence(occurrence) if occurrence else None

    @override
    def find_items(self, query: str) -> list[Occurrence]:
        return self._state.reader.search_occurrences(query, include_cancelled=True)

    @override
    def format_row(self, item: Occurrence, styles: StyleSet) -> RowContent:
        time_text = self.config.formatter.format_datetime(item.start)
        if item.recurrence_id:
            time_text = f"↻ {time_text}"
        return RowContent(
            left=make_occurrence_spans(self._state, self.config.theme, item, styles),
            right=[TextSpan(time_text, styles.muted)],
        )
