"""The list of invitations that await an answer."""

from collections.abc import Callable
from functools import partial
from typing import override

from textual.app import ComposeResult

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import (
    REPLY_STATUSES,
    ItemRef,
    Occurrence,
    ParticipationStatus,
)
from tactful.calendar_store.queries.availability.conflicts import ConflictFinder
from tactful.calendar_store.queries.details import load_details
from tactful.calendar_store.queries.invitations import Invitation
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import UNTITLED, format_count
from tactful.ui.presentation.events.invitation_text import (
    NO_ADDRESS_TEXT,
    NO_INVITATIONS_TEXT,
    format_invitation_time,
)
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.messages import ErrorOccurred
from tactful.ui.tui.core.selection import SelectedItem
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.list_dialog import ListDialog
from tactful.ui.tui.views.event_drawing import make_marker_span
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.key_hints import KeyHint
from tactful.ui.tui.widgets.row_list import RowContent
from tactful.ui.tui.widgets.text_block import TextBlock

type AnswerSaver = Callable[[ItemRef, ParticipationStatus, Callable[[], object]], object]
"""Starts saving an answer, and calls its last argument when that has succeeded or failed."""

_MAX_LISTED_CONFLICT_COUNT = 4


class InvitationListDialog(ListDialog[Invitation, bool]):
    """Each answer takes one key. The result is True, so that the caller learns when it closes."""

    SCREEN_ID = ScreenId.INVITATIONS
    ACTION_STATE_NAME = "Invitations"
    DEFAULT_CSS = """
    InvitationListDialog #box { height: 22; }
    InvitationListDialog RowList { margin-top: 1; }
    InvitationListDialog TextBlock { height: 6; margin: 1 1 0 1; }
    """

    def __init__(
        self, config: DisplayConfig, state: CalendarState, save_answer: AnswerSaver
    ) -> None:
        super().__init__(
            config,
            "Invitations",
            click_command_name="open_selected",
            empty_text=NO_INVITATIONS_TEXT if state.reader.own_addresses else NO_ADDRESS_TEXT,
        )
        self._state = state
        self._save_answer = save_answer
        # These leave the list at once, so that a fast second key answers the next invitation.
        # They stay hidden until they have been saved and the list has been loaded again.
        self._answered_refs: set[ItemRef] = set()
        self._unsaved_refs: set[ItemRef] = set()
        self._conflict_finder = ConflictFinder(state.reader)
        self._load_count = state.load_count
        self._details_block = TextBlock(config)

    @override
    def compose_body(self) -> ComposeResult:
        yield self.row_list
        yield self._details_block

    @override
    def on_mount(self) -> None:
        self.reload_data()

    @property
    @override
    def selected_item(self) -> SelectedItem | None:
        invitation = self.row_list.current_item
        return SelectedItem.from_occurrence(invitation.occurrence) if invitation else None

    @override
    def reload_data(self) -> None:
        """The cursor stays on its invitation when a sync inserts another before it."""
        if self._load_count != self._state.load_count:
            self._load_count = self._state.load_count
            self._conflict_finder = ConflictFinder(self._state.reader)
        if not self._state.are_pending_items_outdated:
            self._answered_refs &= self._unsaved_refs
        # Comparing UIDs first avoids the construction of thousands of references.
        answered_uids = {ref.uid for ref in self._answered_refs}
        invitations = [
            invitation
            for invitation in self._state.pending_items.invitations
            if invitation.occurrence.uid not in answered_uids
            or invitation.ref not in self._answered_refs
        ]
        self.row_list.refresh_items(
            invitations,
            lambda new, old: new.occurrence.uid == old.occurrence.uid and new.ref == old.ref,
        )

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            **{
                name: partial(self._answer_invitation, REPLY_STATUSES[name])
                for name in REPLY_STATUSES
            },
            "close": partial(self.close_dialog, True),
        }

    @override
    def list_key_hints(self) -> list[KeyHint]:
        answer_hints = [KeyHint(name, name) for name in REPLY_STATUSES if self.row_list.items]
        return [*answer_hints, *super().list_key_hints()]

    @override
    def format_row(self, item: Invitation, styles: StyleSet) -> RowContent:
        occurrence = item.occurrence
        time_span = TextSpan(format_invitation_time(item, self.config.formatter), styles.muted)
        conflict_count = len(self._list_conflicts(item))
        conflict_text = f"{format_count(conflict_count, 'conflict')}  " if conflict_count else ""
        return RowContent(
            left=[
                make_marker_span(self._state, self.config.theme, occurrence.calendar, styles),
                TextSpan(occurrence.title or UNTITLED, styles.text),
            ],
            right=[TextSpan(conflict_text, styles.alert), time_span],
        )

    @override
    def show_item_details(self, item: Invitation | None) -> None:
        lines = []
        if item:
            lines = self._read_or_report(partial(_describe_invitation, self._state.reader, item))
            conflicts = self._list_conflicts(item)
            formatter = self.config.formatter
            lines += [
                f"Overlaps {formatter.format_span(other.start, other.end)}  "
                f"{other.title or UNTITLED}"
                for other in conflicts[:_MAX_LISTED_CONFLICT_COUNT]
            ]
            if len(conflicts) > _MAX_LISTED_CONFLICT_COUNT:
                lines.append(f"and {len(conflicts) - _MAX_LISTED_CONFLICT_COUNT} more")
        self._details_block.set_text("\n".join(lines))

    def _list_conflicts(self, invitation: Invitation) -> list[Occurrence]:
        return self._read_or_report(partial(self._conflict_finder.list_conflicts, invitation))

    def _read_or_report[Row](self, read_rows: Callable[[], list[Row]]) -> list[Row]:
        try:
            return read_rows()
        except TactError as error:
            self.post_message(ErrorOccurred(error))
            return []

    def _answer_invitation(self, status: ParticipationStatus) -> None:
        ref = self.require_current_item().ref
        self._answered_refs.add(ref)
        self._unsaved_refs.add(ref)
        self.reload_data()
        self._save_answer(ref, status, partial(self._finish_answer, ref))

    def _finish_answer(self, ref: ItemRef) -> None:
        self._unsaved_refs.discard(ref)
        if self.is_attached:
            self.reload_data()


def _describe_invitation(reader: CalendarReader, invitation: Invitation) -> list[str]:
    details = load_details(reader, invitation.occurrence.ref)
    organizer = details.organizer
    phrases = [
        f"From {organizer.name or organizer.address}" if organizer else "",
        format_count(len(details.draft.attendees), "guest"),
        "you are optional" if details.is_attendance_optional else "",
        "all occurrences" if invitation.is_series else "",
        "this occurrence only" if invitation.ref.recurrence_id else "",
    ]
    return [" · ".join(filter(None, phrases))]
