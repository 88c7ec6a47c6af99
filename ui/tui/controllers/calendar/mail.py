"""Confirming and sending the mail that a change to a meeting requires."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
lazy from uuid import uuid4

from tactful.calendar_store.errors import TactError
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import EnvironmentGetter, WorkerSet
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
lazy from tactful.calendar_store.editing.editor import CalendarEditor
lazy from tactful.calendar_store.filesystem import create_private_file
lazy from tactful.calendar_store.mail.routing import MailRoute
lazy from tactful.calendar_store.mail.service import MailService, PendingMail
lazy from tactful.ui.jobs.mail import MailReport, send_pending_mail
lazy from tactful.ui.presentation.events.mail_text import (
    format_delivery,
    format_failures,
    format_unsent_notice,
)
lazy from tactful.ui.tui.screens.events.mail_question import MailChoice, MailQuestionDialog

_UPLOAD_HOLD_DURATION = timedelta(minutes=10)
_LONG_TOAST_SECONDS = 30


class MailController:
    """Asks once after each change that `workers.editor` makes, whichever command caused it."""

    def __init__(
        self,
        host: ControllerHost,
        workers: WorkerSet,
        get_environment: EnvironmentGetter,
        request_sync: Callable[[], object],
    ) -> None:
        self._host = host
        self._workers = workers
        self._get_environment = get_environment
        self._request_sync = request_sync
        self._deferred_uids: set[str] = set()
        workers.editor.follow_up = self._check_outbox

    def get_command_handlers(self) -> CommandHandlers:
        return {"outbox": self._open_outbox}

    def confirm_deferred_mail(self) -> None:
        """Ask about the answers that were given in the list of invitations, all at once."""

        def list_deferred_mail(editor: CalendarEditor) -> list[PendingMail]:
            return _list_and_hold_mail(editor, uids, only_new=False)

        uids = self._deferred_uids
        self._deferred_uids = set()
        if uids:
            self._workers.editor.submit_call(list_deferred_mail, self._report_mail)

    def _check_outbox(self, editor: CalendarEditor) -> Callable[[], object] | None:
        """Runs on the editor's thread. Its failure must not be reported as that of the change."""
        try:
            if not editor.store.has_new_mail():
                return None
            return partial(self._report_mail, _list_and_hold_mail(editor, None, only_new=True))
        except TactError as error:
            return partial(self._host.show_error, error)

    def _open_outbox(self) -> None:
        async def show_outbox(mails: list[PendingMail]) -> None:
            if mails:
                await self._report_mail(mails)
            else:
                self._host.show_status("No mail is waiting to be sent")

        list_mail = partial(_list_and_hold_mail, uids=None, only_new=False)
        self._workers.editor.submit_call(list_mail, show_outbox)

    async def _report_mail(self, mails: Sequence[PendingMail]) -> None:
        unconfirmed_mails = [mail for mail in mails if mail.needs_confirmation]
        if any(screen.screen_id is ScreenId.INVITATIONS for screen in self._host.screens):
            self._deferred_uids.update(mail.entry.uid for mail in unconfirmed_mails)
            return
        self._show_deliveries([mail for mail in mails if not mail.needs_confirmation])
        has_command = bool(self._get_environment().settings.mail_command)
        sendable_mails = []
        unsendable_mails = []
        for mail in unconfirmed_mails:
            if has_command or mail.route is not MailRoute.COMMAND:
                sendable_mails.append(mail)
            elif mail.is_reply:
                self._write_reply_file(mail)
            else:
                unsendable_mails.append(mail)
        if unsendable_mails:
            notice = format_unsent_notice(unsendable_mails)
            self._host.show_toast(f"{notice} To send mail, set 'mail_command'.", severity="warning")
        if sendable_mails:
            question = MailQuestionDialog(self._host.display_config, sendable_mails)
            await self._host.push_screen(question, partial(self._apply_choice, sendable_mails))

    def _apply_choice(self, mails: Sequence[PendingMail], choice: MailChoice) -> None:
        if choice is MailChoice.SEND:
            self._host.show_status("Sending…")
            send_mail = partial(send_pending_mail, {mail.entry.uid for mail in mails})
            self._workers.sync.submit_call(send_mail, self._show_report)
            return

        def release_mail(editor: CalendarEditor) -> None:
            service = MailService(editor)
            service.hold_uploads(mails, timedelta())
            for mail in mails if choice is MailChoice.DISCARD else ():
                service.discard_mail(mail)

        def show_notice(_: None) -> None:
            self._resume_sync(mails)
            hint = "" if choice is MailChoice.DISCARD else self._format_retry_hint()
            self._host.show_status(format_unsent_notice(mails) + hint)

        self._workers.editor.submit_call(release_mail, show_notice)

    def _show_report(self, report: MailReport) -> None:
        self._host.show_status("")
        self._resume_sync(report.sent_mails)
        self._show_deliveries(report.sent_mails)
        if report.failures:
            self._host.show_toast(
                format_failures(report.failures) + self._format_retry_hint(),
                severity="error",
                timeout_seconds=_LONG_TOAST_SECONDS,
            )

    def _show_deliveries(self, mails: Sequence[PendingMail]) -> None:
        if mails:
            self._host.show_toast("\n".join(map(format_delivery, mails)))

    def _resume_sync(self, mails: Sequence[PendingMail]) -> None:
        if any(mail.route is MailRoute.SERVER for mail in mails):
            self._request_sync()

    def _format_retry_hint(self) -> str:
        key_label = self._host.display_config.keymap.get_key_label("outbox")
        return f" {key_label} opens the outbox." if key_label else ""

    def _write_reply_file(self, mail: PendingMail) -> None:
        """Without `mail_command`, the user mails the file, so the reply leaves the outbox."""
        (message,) = mail.messages
        environment = self._get_environment()
        directory = environment.paths.data_directory / "replies"
        path = directory / f"{environment.clock():%F}-{uuid4().hex[:6]}.ics"

        def write_file(editor: CalendarEditor) -> None:
            directory.mkdir(mode=0o700, exist_ok=True)
            create_private_file(path, message.to_ics())
            MailService(editor).discard_mail(mail)

        def show_path(_: None) -> None:
            self._host.show_toast(
                f"To tell {message.recipients[0]}, mail them {path}",
                title=mail.title,
                timeout_seconds=_LONG_TOAST_SECONDS,
            )

        self._workers.editor.submit_call(write_file, show_path)


def _list_and_hold_mail(
    editor: CalendarEditor, uids: set[str] | None, *, only_new: bool
) -> list[PendingMail]:
    service = MailService(editor)
    mails = service.list_pending_mail(uids, only_new=only_new)
    service.hold_uploads(mails, _UPLOAD_HOLD_DURATION)
    return mails
