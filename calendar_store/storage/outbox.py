"""What the other participants of each locally changed meeting last learned: table `outbox`.

No message is stored. It is derived from the difference between that version and the current one,
so several edits cause one message, and an edit that is undone causes none.
"""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from tactful.calendar_store.storage.versions import ItemVersion, decode_base, encode_base
lazy from tactful.calendar_store.ical.item import Item

# An edit changes at most a split series' two parts and a new calendar. A larger change is an
# import, or the deletion of a calendar, which are not sent to anybody.
_MAX_EDIT_STEP_COUNT = 4
_NEXT_CHANGE_ID = "(SELECT coalesce(max(id), 0) + 1 FROM change WHERE NOT undone)"
_HAS_SCHEDULING = """CASE WHEN s.kind = 'caldav' THEN l.has_scheduling
    ELSE coalesce(s.kind IN ('google', 'microsoft'), 0) END"""
_ENTRY_QUERY = f"""
    SELECT o.uid, o.calendar_id, o.notified_text, o.sent_sequence, o.sent_digests, o.is_deleted,
        o.is_approved, o.is_reported, o.is_private_copy,
        coalesce(s.kind, ''), coalesce(s.addresses, ''), coalesce(s.mail_guests, 0),
        {_HAS_SCHEDULING}, a.digest, coalesce(a.text, '')
    FROM outbox o LEFT JOIN link l USING (calendar_id) LEFT JOIN source s ON s.id = l.source_id
    LEFT JOIN agreed a ON a.link_id = l.id AND a.uid = o.uid
    WHERE o.is_pending ORDER BY o.rowid"""
_REQUEUE_STATEMENT = f"""
    UPDATE outbox SET is_pending = TRUE, is_approved = FALSE, is_reported = FALSE,
        (calendar_id, is_deleted) = (
            SELECT calendar_id, expected IS NULL FROM step
            WHERE change_id = :change_id AND uid = outbox.uid ORDER BY 2 LIMIT 1)
    WHERE first_change_id <= :change_id
        AND (SELECT count(*) FROM step WHERE change_id = :change_id) <= {_MAX_EDIT_STEP_COUNT}
        AND uid IN (SELECT uid FROM step WHERE change_id = :change_id)"""


class OutboxEntry(NamedTuple):
    """A pending row, and the sync state of its item. Booleans may be 0 or 1."""

    uid: str
    calendar_id: int
    notified_text: str  # from `encode_base`; empty if the participants know of no such item
    sent_sequence: int  # the highest SEQUENCE that has been sent, or -1
    sent_digests: str  # of the messages that were sent before another one failed
    is_deleted: bool  # by the user
    is_approved: bool  # the next sync may let the server mail the participants
    is_reported: bool  # the user has been told of the latest change
    is_private_copy: bool  # the provider stores the invitation without forwarding the answer
    source_kind: str  # empty if the calendar is not synced
    account_addresses: str  # separated by newlines
    mail_guests: bool  # the account's setting
    has_scheduling: bool | None  # the collection's server sends mail; None until it is synced
    uploaded_digest: str | None  # None if the source does not have the item
    uploaded_text: str

    def parse_notified_item(self) -> Item | None:
        return decode_base(self.uid, self.notified_text)


class OutboxRepository:
    """Reads and writes the outbox in the caller's transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def queue_change(
        self, calendar_id: int, uid: str, old_item: Item | None, *, is_deleted: bool = False
    ) -> None:
        """Record a change by the user. `old_item` counts as known, unless a change is pending."""
        self._connection.execute(
            f"""INSERT INTO outbox (uid, calendar_id, notified_text, is_deleted, first_change_id)
            VALUES (?, ?, ?, ?, {_NEXT_CHANGE_ID})
            ON CONFLICT (uid) DO UPDATE SET
                notified_text = CASE WHEN is_pending THEN notified_text
                    ELSE excluded.notified_text END,
                first_change_id = min(first_change_id, excluded.first_change_id),
                calendar_id = excluded.calendar_id, is_deleted = excluded.is_deleted,
                is_pending = TRUE, is_approved = FALSE, is_reported = FALSE""",
            (uid, calendar_id, _encode_item(old_item), is_deleted),
        )

    def requeue_items(self, change_id: int) -> None:
        """Make the meetings of a change pending again, after its undo or redo."""
        self._connection.execute(_REQUEUE_STATEMENT, {"change_id": change_id})

    def list_entries(self) -> list[OutboxEntry]:
        return list(map(OutboxEntry._make, self._connection.execute(_ENTRY_QUERY)))

    def list_approved_uids(self) -> frozenset[str]:
        rows = self._connection.execute("SELECT uid FROM outbox WHERE is_pending AND is_approved")
        return frozenset(uid for (uid,) in rows)

    def list_held_uids(self, timestamp: int) -> set[str]:
        """Return the items whose upload waits for the user to confirm or refuse their mail."""
        query = "SELECT uid FROM outbox WHERE is_pending AND NOT is_approved AND held_until > ?"
        return {uid for (uid,) in self._connection.execute(query, (timestamp,))}

    def has_unreported_entry(self) -> bool:
        query = "SELECT 1 FROM outbox WHERE is_pending AND NOT is_reported"
        return self._connection.execute(query).fetchone() is not None

    def hold_upload(self, uid: str, end_timestamp: int) -> None:
        statement = "UPDATE outbox SET held_until = ? WHERE uid = ?"
        self._connection.execute(statement, (end_timestamp, uid))

    def save_notified_item(self, uid: str, item: Item | None, sent_sequence: int = -1) -> None:
        """Record that the participants know `item` or, if it is None, of its deletion."""
        self._connection.execute(
            """UPDATE outbox SET notified_text = ?, sent_sequence = max(sent_sequence, ?),
                sent_digests = '' WHERE uid = ?""",
            (_encode_item(item), sent_sequence, uid),
        )

    def record_server_mail(self, calendar_id: int, uid: str, version: ItemVersion | None) -> None:
        """Close the entry after an upload of `version` with mail, if the server sends any."""
        notified_text = encode_base(version.text, version.zone_text) if version else ""
        self._connection.execute(
            f"""UPDATE outbox SET is_pending = FALSE, notified_text = ?
            WHERE calendar_id = ? AND uid = ? AND NOT is_private_copy AND EXISTS (
                SELECT 1 FROM link l JOIN source s ON s.id = l.source_id
                WHERE l.calendar_id = outbox.calendar_id AND {_HAS_SCHEDULING})""",
            (notified_text, calendar_id, uid),
        )

    def add_sent_digest(self, uid: str, digest: str) -> None:
        statement = "UPDATE outbox SET sent_digests = sent_digests || ' ' || ? WHERE uid = ?"
        self._connection.execute(statement, (digest, uid))

    def add_private_copy(self, calendar_id: int, uid: str) -> None:
        """Record that the provider will never forward an answer to the item."""
        self._connection.execute(
            f"""INSERT INTO outbox (
                uid, calendar_id, first_change_id, notified_text, is_deleted, is_pending,
                is_private_copy)
            VALUES (?, ?, {_NEXT_CHANGE_ID}, '', FALSE, FALSE, TRUE)
            ON CONFLICT (uid) DO UPDATE SET is_private_copy = TRUE""",
            (uid, calendar_id),
        )

    def set_private_copy(self, uid: str, *, is_private_copy: bool) -> None:
        statement = "UPDATE outbox SET is_private_copy = ? WHERE uid = ?"
        self._connection.execute(statement, (is_private_copy, uid))

    def approve_entry(self, uid: str) -> None:
        self._connection.execute("UPDATE outbox SET is_approved = TRUE WHERE uid = ?", (uid,))

    def mark_reported(self, uids: Iterable[str]) -> None:
        statement = "UPDATE outbox SET is_reported = TRUE WHERE uid = ? AND NOT is_reported"
        self._connection.executemany(statement, [(uid,) for uid in uids])

    def close_entry(self, uid: str) -> None:
        """The row is kept, because an undo can make it pending again."""
        self._connection.execute("UPDATE outbox SET is_pending = FALSE WHERE uid = ?", (uid,))


def _encode_item(item: Item | None) -> str:
    return encode_base(item.text, item.zone_text) if item else ""
