"""The dialog that shows every property of an event or a to-do."""

from typing import override

from tactful.calendar_store.calendar_names import find_calendar
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.queries.details import ItemDetails, load_details
from tactful.calendar_store.text import UNTITLED
from tactful.ui.presentation.events.event_text import has_folded_rows, list_detail_rows
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.selection import SelectedItem
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.screens.base import SuggestionGetter
from tactful.ui.tui.screens.dialogs.pager_dialog import PagerDialog
from tactful.ui.tui.widgets.key_hints import KeyHint
from tactful.ui.tui.widgets.text_pager import BLANK_ENTRY, PagerEntry, TextPager

_MAX_FIELD_LENGTH = 20_000


class DetailsDialog(PagerDialog):
    """Follows changes to the item, and closes if it is deleted."""

    SCREEN_ID = ScreenId.DETAILS
    ACTION_STATE_NAME = "DetailsDialog"

    def __init__(
        self,
        config: DisplayConfig,
        state: CalendarState,
        item_details: ItemDetails,
        *,
        get_suggestion: SuggestionGetter,
    ) -> None:
        title = "To-do" if item_details.draft.is_todo else "Event"
        super().__init__(config, title, get_suggestion=get_suggestion)
        self._state = state
        self._item_details = item_details
        self._is_expanded = False
        self.pager = TextPager(config, label_width=13, label_style=config.theme.panel_styles.muted)
        self.pager.set_entries(self._list_entries())

    @property
    @override
    def selected_item(self) -> SelectedItem:
        return SelectedItem.from_details(self._item_details)

    def _list_entries(self) -> list[PagerEntry]:
        item_details = self._item_details
        calendar = find_calendar(self._state.calendars, item_details.ref.calendar)
        default_reminder = calendar.default_reminder if calendar else None
        rows = list_detail_rows(
            item_details, self.config.formatter, default_reminder, is_expanded=self._is_expanded
        )
        return [
            PagerEntry(text=_truncate_field(item_details.draft.title or UNTITLED)),
            BLANK_ENTRY,
            *(PagerEntry(text=_truncate_field(text), label=label) for label, text in rows),
        ]

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {**super().get_command_handlers(), "expand": self._toggle_expansion}

    def _toggle_expansion(self) -> None:
        self._is_expanded = not self._is_expanded
        self.pager.set_entries(self._list_entries())
        self.redraw_key_hints()

    @override
    def list_key_hints(self) -> list[KeyHint]:
        """Omit `open_link` if `join` opens the same URL. It remains an available command."""
        return [
            hint._replace(label="fold")
            if hint.command_name == "expand" and self._is_expanded
            else hint
            for hint in super().list_key_hints()
            if not (hint.command_name == "open_link" and self._item_details.call_url)
        ]

    @override
    def is_command_offered(self, command_name: str) -> bool:
        match command_name:
            case "tick":
                return self._item_details.draft.is_todo
            case "book":
                return self._item_details.draft.is_todo and not self._item_details.is_done
            case "join":
                return bool(self._item_details.call_url)
            case "expand":
                return has_folded_rows(self._item_details)
            case "open_link":
                return bool(self._item_details.meeting_link)
            case "list_links":
                return bool(self._item_details.link or self._item_details.attachments)
            case "reply":
                return self._can_reply()
        return super().is_command_offered(command_name)

    def _can_reply(self) -> bool:
        """Return whether the user is an attendee, or could be while their address is unknown."""
        item_details = self._item_details
        if item_details.own_participation:
            return True
        is_invitation = bool(item_details.organizer and item_details.draft.attendees)
        return is_invitation and not self._state.reader.own_addresses

    @override
    def reload_data(self) -> None:
        try:
            item_details = load_details(self._state.reader, self._item_details.ref)
        except TactError:
            self.close_dialog()
            return
        if item_details != self._item_details:
            self._item_details = item_details
            self.pager.set_entries(self._list_entries())
            self.redraw_key_hints()


def _truncate_field(text: str) -> str:
    """Bound the time that wrapping a field takes."""
    return text if len(text) <= _MAX_FIELD_LENGTH else text[:_MAX_FIELD_LENGTH] + "…"
