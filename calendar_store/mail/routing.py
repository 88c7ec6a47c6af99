"""Decides who mails a change, so that it is sent once: Tactful or the calendar's server."""

from collections.abc import Sequence
from enum import StrEnum

from tactful.calendar_store.ical.item import Item, get_max_sequence
from tactful.calendar_store.mail.comparison import compare_items
from tactful.calendar_store.mail.messages import ItipMessage, MessageKind
from tactful.calendar_store.mail.sequences import has_shared_change
from tactful.calendar_store.storage.outbox import OutboxEntry
from tactful.calendar_store.storage.versions import ItemVersion

MICROSOFT_KIND = "microsoft"
_PROVIDER_KINDS = ("google", MICROSOFT_KIND)
VDIR_KIND = "vdir"


class MailRoute(StrEnum):
    """The values appear in `tact outbox --json`."""

    COMMAND = "mail_command"  # after the user's confirmation
    SERVER = "server"  # at the next sync, after the user's confirmation
    AUTOMATIC = "automatic"  # by the server, without a confirmation
    UNKNOWN = "unknown"  # until the next sync has asked the server whether it sends mail


def is_private_copy(entry: OutboxEntry, messages: Sequence[ItipMessage]) -> bool:
    """Google and Microsoft forward no answer that arrives together with its invitation."""
    is_first_upload = entry.source_kind in _PROVIDER_KINDS and entry.uploaded_digest is None
    is_reply = messages[0].kind is MessageKind.REPLY
    return is_reply and (is_first_upload or bool(entry.is_private_copy))


def select_route(
    entry: OutboxEntry, version: ItemVersion | None, messages: Sequence[ItipMessage]
) -> MailRoute:
    """`version` is the current version of the entry's item, or None if that has been deleted."""
    if entry.source_kind == VDIR_KIND:
        # Only a server that has delivered a message writes this parameter (RFC 6638, 7.3).
        text = version.text if version else entry.notified_text
        is_scheduled = ";SCHEDULE-STATUS=" in text and ";SCHEDULE-AGENT=CLIENT" not in text
        return MailRoute.AUTOMATIC if is_scheduled else MailRoute.COMMAND
    if entry.has_scheduling is None:
        return MailRoute.UNKNOWN
    if not _is_scheduled_by_server(entry, messages[0].sender) or is_private_copy(entry, messages):
        return MailRoute.COMMAND
    is_reply = messages[0].kind is MessageKind.REPLY
    if is_reply and version and entry.uploaded_digest is None:
        # The answer in an invitation that was moved here is uploaded as an old one.
        return MailRoute.AUTOMATIC if version.local_change.is_answered else MailRoute.COMMAND
    if is_reply and version and not _has_deleted_occurrence(entry, version):
        return MailRoute.AUTOMATIC
    if _is_uploaded(entry, version):
        return MailRoute.COMMAND  # A sync with mail would have closed the entry.
    return MailRoute.AUTOMATIC if entry.mail_guests or entry.is_approved else MailRoute.SERVER


def _is_scheduled_by_server(entry: OutboxEntry, sender: str) -> bool:
    """A server acts only for the addresses of its account (RFC 6638, 3.1)."""
    addresses = entry.account_addresses.split()
    return bool(entry.has_scheduling) and (not addresses or sender in addresses)


def _is_uploaded(entry: OutboxEntry, version: ItemVersion | None) -> bool:
    """Return whether the source has everything of `version` that a server would mail."""
    if version is None or entry.uploaded_digest is None:
        return version is None and entry.uploaded_digest is None
    if entry.uploaded_digest == version.digest:
        return True
    uploaded_item = Item.from_text(entry.uid, entry.uploaded_text, version.zone_text)
    comparison = compare_items(uploaded_item, version.parse_item())
    return not any(map(has_shared_change, (comparison.master, *comparison.instances)))


def _has_deleted_occurrence(entry: OutboxEntry, version: ItemVersion) -> bool:
    """Sync treats a deleted occurrence of an invitation like guest mail, not like an answer."""
    notified_item = entry.parse_notified_item()
    item = version.parse_item()
    if get_max_sequence(item) > get_max_sequence(notified_item):
        return False  # In a later revision, the organizer has removed the occurrence.
    return any(pair.old and not pair.new for pair in compare_items(notified_item, item).instances)
