"""Answering invitations, from the selection or from their list."""

from collections.abc import Callable
from functools import partial

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import REPLY_STATUSES, EditScope, ItemRef, ParticipationStatus
from tactful.ui.tui.controllers.calendar.mail import MailController
from tactful.ui.tui.controllers.calendar.own_address import OwnAddressSaver
from tactful.ui.tui.controllers.calendar.selection import (
    ask_edit_scope,
    load_selected_details,
    require_writable_calendar,
    show_undoable_status,
)
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import EditorWorker
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.calendar_store.queries.details import ItemDetails
lazy from tactful.ui.tui.screens.dialogs.question import QuestionDialog
lazy from tactful.ui.tui.screens.events.invitations import InvitationListDialog

_REPLY_SCOPES = (EditScope.THIS, EditScope.ALL)


class InvitationController:
    """Stores the user's answers. `mail` tells the organizer."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        editor_worker: EditorWorker,
        mail: MailController,
        address_saver: OwnAddressSaver,
    ) -> None:
        self._host = host
        self._state = state
        self._editor_worker = editor_worker
        self._mail = mail
        self._address_saver = address_saver

    def get_command_handlers(self) -> CommandHandlers:
        return {"reply": self._ask_participation, "invitations": self._open_invitation_list}

    async def _open_invitation_list(self) -> None:
        dialog = InvitationListDialog(self._host.display_config, self._state, self._save_answer)
        await self._host.push_screen(dialog, lambda _: self._mail.confirm_deferred_mail())
        self._editor_worker.preload_resource()

    async def _ask_participation(self) -> None:
        item_details = load_selected_details(self._host, self._state)
        require_writable_calendar(self._state, item_details.ref.calendar)
        if item_details.own_participation is None:
            await self._ask_own_address(item_details)
            return

        async def ask_reply_scope(status: ParticipationStatus) -> None:
            save_answer = partial(self._save_scoped_answer, item_details.ref, status)
            await ask_edit_scope(self._host, "Answer", item_details, save_answer, _REPLY_SCOPES)

        question = QuestionDialog(
            self._host.display_config, "Are you going?", item_details.draft.title, REPLY_STATUSES
        )
        await self._host.push_screen(question, ask_reply_scope)

    async def _ask_own_address(self, item_details: ItemDetails) -> None:
        """Ask which attendee is the user, because an exported calendar does not name its owner."""
        organizer_address = item_details.organizer.address if item_details.organizer else ""
        all_addresses = (attendee.address for attendee in item_details.draft.attendees)
        invitee_addresses = [address for address in all_addresses if address != organizer_address]
        is_user_organizer = organizer_address in self._state.reader.own_addresses
        if not organizer_address or not invitee_addresses or is_user_organizer:
            raise TactError("The selected item is not an invitation to you.")
        # Google names a calendar after its owner, so that address comes first.
        invitee_addresses.sort(key=lambda address: address != item_details.ref.calendar.lower())
        await self._address_saver.ask_address(
            invitee_addresses, partial(self._host.run_command, "reply")
        )

    def _save_scoped_answer(
        self, ref: ItemRef, status: ParticipationStatus, scope: EditScope
    ) -> None:
        self._save_answer(
            ref if scope is EditScope.THIS else ref._replace(recurrence_id=""), status
        )

    def _save_answer(
        self,
        ref: ItemRef,
        status: ParticipationStatus,
        on_finished: Callable[[], object] | None = None,
    ) -> None:
        def show_answer(_: bytes) -> None:
            show_undoable_status(self._host, f"Saved your answer: {status.lower()}")
            if on_finished:
                on_finished()

        self._editor_worker.submit_call(
            lambda editor: editor.reply_to_invitation(ref, status),
            show_answer,
            after_error=on_finished,
        )
