"""Sends confirmed mail, which takes as long as `mail_command` runs."""

from collections.abc import Collection
from typing import NamedTuple

from tactful.calendar_store.errors import TactError
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_editor, create_mail_command
lazy from tactful.calendar_store.mail.service import MailService, PendingMail


class MailReport(NamedTuple):
    """The mail that was sent or left to a server, and the mail that is still pending."""

    sent_mails: list[PendingMail]
    failures: list[tuple[PendingMail, TactError]]


def send_pending_mail(uids: Collection[str], environment: Environment) -> MailReport:
    """The outbox is read again, because a sync can have sent the mail in the meantime."""
    sent_mails: list[PendingMail] = []
    with create_editor(environment) as editor:
        service = MailService(editor)
        mails = service.list_pending_mail(uids)
        failures = service.send_mails(mails, create_mail_command(environment), sent_mails.append)
    return MailReport(sent_mails, failures)
