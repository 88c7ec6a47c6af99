"""Sends or reports the pending mail after a command has changed a meeting."""

from collections.abc import Collection, Sequence

from tactful.calendar_store.errors import TactError
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_mail_command
from tactful.ui.presentation.terminal.output import print_stderr
lazy from tactful.calendar_store.editing.editor import CalendarEditor
lazy from tactful.calendar_store.mail.routing import MailRoute
lazy from tactful.calendar_store.mail.service import MailService, PendingMail
lazy from tactful.ui.presentation.events.mail_text import (
    format_delivery,
    format_failures,
    format_unsent_notice,
)


def handle_mail(
    environment: Environment,
    editor: CalendarEditor,
    uids: Collection[str] | None = None,
    *,
    should_send: bool = False,
) -> None:
    """Send the pending mail about `uids`, or report that it was not sent.

    Without `should_send`, only the changes that are new since the last command are reported.
    """
    if not should_send and not editor.store.has_new_mail():
        return
    service = MailService(editor)
    mails = service.list_pending_mail(uids, only_new=not should_send)
    if should_send:
        if not mails:
            print_stderr("No mail was sent: there is nothing to tell a guest or an organizer.")
        send_mails(environment, service, mails)
        return
    for mail in mails:
        if not mail.needs_confirmation:
            print_stderr(format_delivery(mail))
    if unsent_mails := [mail for mail in mails if mail.needs_confirmation]:
        needs_command = any(mail.route is MailRoute.COMMAND for mail in unsent_mails)
        is_unconfigured = needs_command and not environment.settings.mail_command
        hint = "Set 'mail_command', and run" if is_unconfigured else "To send the mail, run"
        print_stderr(f"{format_unsent_notice(unsent_mails)} {hint} `tact outbox send`.")


def send_mails(
    environment: Environment, service: MailService, mails: Sequence[PendingMail]
) -> None:
    """Try each of `mails`, and raise `TactError` at the end if any has failed."""
    failures = service.send_mails(
        mails, create_mail_command(environment), lambda mail: print_stderr(format_delivery(mail))
    )
    if failures:
        raise TactError(f"{format_failures(failures)} To try again, run `tact outbox send`.")
