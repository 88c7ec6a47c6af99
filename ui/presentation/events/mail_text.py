"""Text about the mail to a meeting's guests or organizer."""

from collections.abc import Iterable, Sequence

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.mail.routing import MailRoute
from tactful.calendar_store.mail.service import PendingMail
from tactful.calendar_store.text import quote_text

_MAX_LISTED_ADDRESS_COUNT = 3


def format_messages(mail: PendingMail) -> list[str]:
    """Return one line such as "update to designer@example.org" for each kind of message."""
    recipients_by_kind: dict[str, list[str]] = {}
    for message in mail.messages:
        recipients_by_kind.setdefault(message.kind, []).extend(message.recipients)
    return [
        f"{kind} to {_format_addresses(recipients)}"
        for kind, recipients in recipients_by_kind.items()
    ]


def format_delivery(mail: PendingMail) -> str:
    """Describe `mail` after it has been sent, or left to the server."""
    description = f"{' and '.join(format_messages(mail))} for {quote_text(mail.title)}"
    if mail.route is MailRoute.COMMAND:
        return f"Sent the {description}."
    return f"At the next sync, the server sends the {description}."


def format_unsent_notice(mails: Sequence[PendingMail]) -> str:
    """Return a sentence that says who was not told of `mails`."""
    if len({mail.title for mail in mails}) > 1:
        return f"The mail about {len(mails)} meetings was not sent."
    subject = "The organizer was" if mails[0].is_reply else "The guests were"
    return f"{subject} not told about {quote_text(mails[0].title)}."


def format_failures(failures: Sequence[tuple[PendingMail, TactError]]) -> str:
    reasons = " ".join(dict.fromkeys(str(error) for _, error in failures))
    notice = format_unsent_notice([mail for mail, _ in failures])
    return f"{reasons}\n{notice} The change is saved."


def _format_addresses(addresses: Iterable[str]) -> str:
    sorted_addresses = sorted(set(addresses))
    unlisted_count = len(sorted_addresses) - _MAX_LISTED_ADDRESS_COUNT
    suffix = f" and {unlisted_count} more" if unlisted_count > 0 else ""
    return ", ".join(sorted_addresses[:_MAX_LISTED_ADDRESS_COUNT]) + suffix
