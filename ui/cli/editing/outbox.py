"""`tact outbox`."""

from collections.abc import Iterator
from contextlib import contextmanager

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import is_same_title, quote_text
from tactful.ui.cli.declarations import (
    declare_argument,
    declare_command,
)
from tactful.ui.cli.editing.mail import send_mails
from tactful.ui.cli.options import add_json_option, pass_environment
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_editor
from tactful.ui.presentation.terminal.output import print_json, print_stderr, print_table
lazy from tactful.calendar_store.mail.service import MailService, PendingMail
lazy from tactful.ui.presentation.events.mail_text import format_messages
lazy from tactful.ui.presentation.serializers.invitations import serialize_pending_mail

_EMPTY_OUTBOX_TEXT = "The outbox is empty."

_add_filter_argument = declare_argument("uid_or_title", required=False, metavar="[UID|TITLE]")


@declare_command("outbox")
@add_json_option
@pass_environment
def manage_outbox(environment: Environment, as_json: bool) -> None:
    """List or send the mail that guests have not received.

    It has the invitations, updates, cancellations and replies of changes made without --send.

    \b
      tact outbox
      tact outbox send "Design review"
    """
    with _open_outbox(environment, None) as (_, mails):
        if as_json:
            print_json([row for mail in mails for row in serialize_pending_mail(mail)])
        elif mails:
            print_table(
                [[mail.title, "; ".join(format_messages(mail)), mail.entry.uid] for mail in mails]
            )
        else:
            print_stderr(_EMPTY_OUTBOX_TEXT)


@manage_outbox.declare_subcommand("send")
@_add_filter_argument
@pass_environment
def send_outbox(environment: Environment, uid_or_title: str | None) -> None:
    """Send the mail about one meeting, or about all.

    \b
      tact outbox send
    """
    with _open_outbox(environment, uid_or_title) as (service, mails):
        if not mails:
            print_stderr(_EMPTY_OUTBOX_TEXT)
        send_mails(environment, service, mails)


@manage_outbox.declare_subcommand("discard")
@_add_filter_argument
@pass_environment
def discard_outbox(environment: Environment, uid_or_title: str | None) -> None:
    """Discard the mail about one meeting, or about all. The changes stay.

    \b
      tact outbox discard "Design review"
    """
    with _open_outbox(environment, uid_or_title) as (service, mails):
        for mail in mails:
            service.discard_mail(mail)
            print_stderr(f"Discarded the mail about {quote_text(mail.title)}.")


@contextmanager
def _open_outbox(
    environment: Environment, uid_or_title: str | None
) -> Iterator[tuple[MailService, list[PendingMail]]]:
    """A title selects each meeting that has it, such as both parts of a split series."""
    with create_editor(environment) as editor:
        service = MailService(editor)
        mails = service.list_pending_mail()
        if uid_or_title is not None:
            mails = [
                mail
                for mail in mails
                if mail.entry.uid == uid_or_title or is_same_title(mail.title, uid_or_title)
            ]
            if not mails:
                raise TactError(f"The outbox has no mail about {quote_text(uid_or_title)}.")
        yield service, mails
