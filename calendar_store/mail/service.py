"""Lists, sends and discards the mail that the user's changes to meetings call for."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from tactful.calendar_store.editing.editor import CalendarEditor
from tactful.calendar_store.editing.organizer import add_missing_organizer
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.ical.attendees import has_other_organizer
from tactful.calendar_store.ical.item import Item, get_max_sequence
from tactful.calendar_store.mail.client_agent import collect_server_attendees, mark_recipients
from tactful.calendar_store.mail.guest_messages import GuestMessageBuilder
from tactful.calendar_store.mail.messages import ItipMessage, MessageKind
from tactful.calendar_store.mail.reply_messages import build_reply_messages
from tactful.calendar_store.mail.routing import (
    MICROSOFT_KIND,
    VDIR_KIND,
    MailRoute,
    is_private_copy,
    select_route,
)
from tactful.calendar_store.storage.outbox import OutboxEntry, OutboxRepository
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.storage.versions import ItemVersion
from tactful.calendar_store.text import UNTITLED, sanitize_text
lazy from tactful.calendar_store.mail.command import MailCommand
lazy from tactful.calendar_store.mail.mime import build_mail

# Exceeds every difference between the user's zone and that of an event.
_ZONE_MARGIN = timedelta(days=1, hours=2)


@dataclass(frozen=True, slots=True, kw_only=True)
class PendingMail:
    """The messages about one item, of which there is at least one."""

    entry: OutboxEntry
    title: str
    route: MailRoute
    messages: Sequence[ItipMessage]
    version: ItemVersion | None  # None if the item has been deleted
    revised_item: Item | None  # `version` as the participants will know it

    @property
    def is_reply(self) -> bool:
        return self.messages[0].kind is MessageKind.REPLY

    @property
    def needs_confirmation(self) -> bool:
        return self.route is not MailRoute.AUTOMATIC


class MailService:
    """Handles the mail about the changes in the database of `editor`. It is thread-safe."""

    def __init__(self, editor: CalendarEditor) -> None:
        self._store = editor.store
        self._own_addresses = editor.config.own_addresses

    def list_pending_mail(
        self, uids: Collection[str] | None = None, *, only_new: bool = False
    ) -> list[PendingMail]:
        """Return the mail about `uids`, or about every meeting that is not over.

        With `only_new`, omit past meetings and the changes that an earlier call has returned.
        """
        with self._store.begin_transaction() as transaction:
            outbox = OutboxRepository(transaction.connection)
            entries = [
                entry
                for entry in outbox.list_entries()
                if (uids is None or entry.uid in uids) and not (only_new and entry.is_reported)
            ]
            outbox.mark_reported(entry.uid for entry in entries)
            pending_mails = []
            for entry in entries:
                mail = self._plan_mail(transaction, entry)
                is_requested = uids is not None and not only_new
                if mail is None or (not is_requested and _is_past(mail, transaction.now)):
                    outbox.close_entry(entry.uid)
                    continue
                pending_mails.append(mail)
                if is_private_copy(entry, mail.messages):
                    outbox.set_private_copy(entry.uid, is_private_copy=True)
                # An approval is in effect only while its entry is pending.
                if mail.route is MailRoute.AUTOMATIC and not entry.is_approved:
                    outbox.save_notified_item(entry.uid, mail.revised_item)
                    outbox.close_entry(entry.uid)
        return pending_mails

    def send_mails(
        self,
        mails: Sequence[PendingMail],
        command: MailCommand,
        on_sent: Callable[[PendingMail], object],
    ) -> list[tuple[PendingMail, TactError]]:
        """Send each of `mails`, or let the next sync do so. Return those that stay pending."""
        failures = []
        for mail in mails:
            try:
                self._send_mail(mail, command)
            except TactError as error:
                failures.append((mail, error))
            else:
                on_sent(mail)
        return failures

    def discard_mail(self, mail: PendingMail) -> None:
        with self._store.begin_transaction() as transaction:
            OutboxRepository(transaction.connection).close_entry(mail.entry.uid)

    def hold_uploads(self, mails: Sequence[PendingMail], duration: timedelta) -> None:
        """Keep sync from uploading the changes without mail while the user is being asked."""
        with self._store.begin_transaction() as transaction:
            end_timestamp = int((transaction.now + duration).timestamp()) if duration else 0
            for mail in mails:
                if mail.route is MailRoute.SERVER or mail.entry.source_kind == VDIR_KIND:
                    outbox = OutboxRepository(transaction.connection)
                    outbox.hold_upload(mail.entry.uid, end_timestamp)

    def _send_mail(self, mail: PendingMail, command: MailCommand) -> None:
        uid = mail.entry.uid
        if mail.route is MailRoute.UNKNOWN:
            raise TactError("Run `tact sync` first, to learn whether the server sends the mail.")
        if mail.route is MailRoute.SERVER:
            with self._store.begin_transaction() as transaction:
                OutboxRepository(transaction.connection).approve_entry(uid)
        elif mail.route is MailRoute.COMMAND:
            # All are built first, so that an invalid address prevents every message.
            data_by_digest = {
                message.digest: build_mail(message, self._store.clock())
                for message in mail.messages
                if message.digest not in mail.entry.sent_digests
            }
            for digest, data in data_by_digest.items():
                command.send_mail(data)
                with self._store.begin_transaction() as transaction:
                    OutboxRepository(transaction.connection).add_sent_digest(uid, digest)
            self._record_delivery(mail)

    def _plan_mail(self, transaction: Transaction, entry: OutboxEntry) -> PendingMail | None:
        version = transaction.find_version(entry.calendar_id, entry.uid)
        old_item = entry.parse_notified_item()
        new_item = version.parse_item() if version else None
        any_item = new_item or old_item
        # A sync, or the deletion of its calendar, can have removed the item.
        if any_item is None or (version is None and not entry.is_deleted):
            return None
        own_addresses = transaction.list_own_addresses(self._own_addresses)
        if has_other_organizer(any_item.main_component, own_addresses):
            received_item = version.parse_base() if version else None
            messages = build_reply_messages(
                old_item, new_item, received_item, own_addresses, transaction.now
            )
        else:
            for item in filter(None, (old_item, new_item)) if own_addresses else ():
                add_missing_organizer(item, own_addresses[0])
            builder = GuestMessageBuilder(old_item, new_item, entry.sent_sequence, transaction.now)
            messages = builder.build_messages()
        if not messages:
            return None
        return PendingMail(
            entry=entry,
            title=sanitize_text(any_item.title) or UNTITLED,
            route=select_route(entry, version, messages),
            messages=messages,
            version=version,
            revised_item=new_item,
        )

    def _record_delivery(self, mail: PendingMail) -> None:
        """Store the SEQUENCE that was sent. A change made in the meantime stays pending."""
        entry = mail.entry
        item = mail.revised_item
        sent_sequence = max(get_max_sequence(message.item) for message in mail.messages)
        with self._store.begin_transaction() as transaction:
            outbox = OutboxRepository(transaction.connection)
            outbox.save_notified_item(entry.uid, item, sent_sequence)
            if entry.source_kind != MICROSOFT_KIND:  # whose copy never has an organizer
                outbox.set_private_copy(entry.uid, is_private_copy=False)
            version = transaction.find_version(entry.calendar_id, entry.uid)
            if version != mail.version:
                return
            outbox.close_entry(entry.uid)
            if item and entry.source_kind == VDIR_KIND:
                _mark_mailed_participants(item, mail)
            # Uploading the revision to a server that sends mail could repeat the message.
            if item and version and item.text != version.text and not entry.has_scheduling:
                transaction.amend_item(entry.calendar_id, item, version)


def _mark_mailed_participants(item: Item, mail: PendingMail) -> None:
    """Keep a server that vdirsyncer uploads `item` to from sending `mail` again."""
    addresses = {address for message in mail.messages for address in message.recipients}
    if mail.is_reply:
        mark_recipients(item, "ORGANIZER", addresses)
        return
    if mail.entry.uploaded_text:
        uploaded_item = Item.from_text(item.uid, mail.entry.uploaded_text, item.zone_text)
        addresses -= collect_server_attendees(uploaded_item)
    mark_recipients(item, "ATTENDEE", addresses)


def _is_past(mail: PendingMail, now: datetime) -> bool:
    """Return whether the item has no remaining occurrence, before or after the change."""
    wall_time = now.replace(tzinfo=None) - _ZONE_MARGIN
    for item in filter(None, (mail.revised_item, mail.entry.parse_notified_item())):
        recurrence_set = RecurrenceSet(item)
        if recurrence_set.is_recurring and recurrence_set.list_next_instances(wall_time):
            return False
        instances = recurrence_set.list_instances(wall_time, wall_time + 2 * _ZONE_MARGIN)
        if any(instance.end.toordinal() >= wall_time.toordinal() for instance in instances):
            return False
    return True
