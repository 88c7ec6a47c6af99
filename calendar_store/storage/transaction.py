"""The only write interface to calendars and items. It keeps the index and undo history in step."""

import re
import sqlite3
from collections.abc import Iterable
from datetime import datetime, timedelta

from tactful.calendar_store.ical.item import Item, compute_digest
from tactful.calendar_store.ical.status import is_closed_todo
from tactful.calendar_store.models import Calendar
from tactful.calendar_store.storage.calendar_records import (
    CALENDAR_QUERY,
    CalendarRecord,
    delete_calendar_record,
    encode_owner,
    insert_calendar_record,
    load_calendar_records,
    make_calendar,
    save_calendar_record,
)
from tactful.calendar_store.storage.index.staleness import mark_stale_items
from tactful.calendar_store.storage.index.writer import IndexWriter, OriginsByStart
from tactful.calendar_store.storage.undo_encoding import encode_calendar
from tactful.calendar_store.storage.undo_recorder import UndoRecorder
from tactful.calendar_store.storage.updates import UpdateRepository
from tactful.calendar_store.storage.versions import (
    ItemSummary,
    ItemVersion,
    LocalChange,
    encode_base,
    find_version,
    select_items,
)
from tactful.calendar_store.storage.write_buffer import WriteBuffer

_TRIGGER_LINE_PATTERN = re.compile(r"^TRIGGER.*", re.MULTILINE | re.IGNORECASE)


class Transaction:
    """A write transaction, from `CalendarStore.begin_transaction`. It takes and returns records.

    If `undo_label` is not empty when the transaction ends, the user can undo it. `connection` runs
    plain SQL in the same transaction; call `flush_writes` first if that SQL must see item writes.
    """

    def __init__(self, connection: sqlite3.Connection, now: datetime, undo_label: str) -> None:
        self.now = now
        self.undo_label = undo_label
        self.connection = connection
        self._buffer = WriteBuffer(connection)
        self.updates = UpdateRepository(connection, self._buffer, now)
        self._undo_recorder = UndoRecorder()
        self._zone_ids_by_text: dict[str, int] = {}
        self._last_item_id: int = connection.execute("SELECT max(id) FROM item").fetchone()[0] or 0
        self._index_writer = IndexWriter(connection, self._buffer, now.year)
        mark_stale_items(connection, now.year)

    def list_own_addresses(self, configured_addresses: Iterable[str]) -> list[str]:
        """Return `configured_addresses`, followed by the addresses of the user's sync accounts."""
        rows = self.connection.execute("SELECT address FROM own_address")
        return [*configured_addresses, *(address for (address,) in rows)]

    def list_account_addresses(self, calendar_id: int) -> list[str]:
        """Return the addresses of the account that syncs the calendar, the preferred one first."""
        row = self.connection.execute(
            "SELECT addresses FROM source JOIN link ON source_id = source.id WHERE calendar_id = ?",
            (calendar_id,),
        ).fetchone()
        return row[0].split() if row else []

    def list_calendars(self) -> list[Calendar]:
        return [make_calendar(*columns) for columns in self.connection.execute(CALENDAR_QUERY)]

    def find_calendar(self, calendar_id: int) -> Calendar | None:
        calendars = self.list_calendars()
        return next((calendar for calendar in calendars if calendar.id == calendar_id), None)

    def has_read_only_source(self, calendar_id: int) -> bool:
        """Return whether the calendar mirrors a feed, or a collection without write access."""
        query = "SELECT 1 FROM link WHERE calendar_id = ? AND read_only AND source_id IS NOT NULL"
        return self.connection.execute(query, (calendar_id,)).fetchone() is not None

    def add_calendar(
        self, *, name: str, color: str, is_read_only: bool, default_reminder: timedelta | None
    ) -> Calendar:
        record = CalendarRecord(
            id=0,
            name=name,
            color=color,
            is_hidden=False,
            is_read_only=is_read_only,
            reminder_seconds=_convert_to_seconds(default_reminder),
            header="",
        )
        record = record._replace(id=insert_calendar_record(self.connection, record))
        self._undo_recorder.record_calendar_change(record.id, None, encode_calendar(record))
        return self.list_calendars()[-1]

    def update_calendar(self, calendar: Calendar) -> None:
        """Store the fields of `calendar` in the existing calendar with the same id."""
        old_record = load_calendar_records(self.connection)[calendar.id]
        record = old_record._replace(
            name=calendar.name,
            color=calendar.color,
            is_hidden=calendar.is_hidden,
            is_read_only=calendar.is_read_only,
            reminder_seconds=_convert_to_seconds(calendar.default_reminder),
            owner_text=encode_owner(calendar.owner),
        )
        self._replace_calendar_record(old_record, record)

    def initialize_header(self, calendar_id: int, header: str) -> None:
        """Store the calendar's VCALENDAR properties, unless it has some already."""
        record = load_calendar_records(self.connection)[calendar_id]
        if not record.header:
            self._replace_calendar_record(record, record._replace(header=header))

    def delete_calendar(self, calendar_id: int) -> None:
        """Delete the calendar and all of its items."""
        record = load_calendar_records(self.connection)[calendar_id]
        for version in self.list_versions(calendar_id):
            self._remove_item(calendar_id, version)
        self._undo_recorder.record_calendar_change(calendar_id, encode_calendar(record), None)
        self.flush_writes()
        delete_calendar_record(self.connection, calendar_id)

    def list_summaries(self, calendar_id: int | None = None) -> list[ItemSummary]:
        """Return a summary of each item in one calendar, or in all calendars."""
        self.flush_writes()
        query = """SELECT calendar_id, uid, digest, touched, imported FROM item
            WHERE coalesce(calendar_id = ?, 1)"""
        rows = self.connection.execute(query, (calendar_id,))
        return [
            ItemSummary(item_calendar_id, uid, digest, LocalChange(local_change), imported_digest)
            for item_calendar_id, uid, digest, local_change, imported_digest in rows
        ]

    def find_version(self, calendar_id: int, uid: str) -> ItemVersion | None:
        self.flush_writes()
        return find_version(self.connection, calendar_id, uid)

    def list_versions(self, calendar_id: int) -> list[ItemVersion]:
        self.flush_writes()
        stored_items = select_items(self.connection, "item.calendar_id = ?", (calendar_id,))
        return [stored_item.version for stored_item in stored_items]

    def save_item(
        self,
        calendar_id: int,
        item: Item,
        old_version: ItemVersion | None,
        *,
        local_change: LocalChange = LocalChange.NONE,
        imported_digest: str | None = None,
        base_text: str | None = None,
    ) -> list[str]:
        """Store `item`, replacing `old_version`, which must be its current version or None.

        `local_change` is NONE for a file's or a server's version. The version counts as entered by
        the user if it has a `local_change` and no `imported_digest` is passed. Without
        `base_text`, the last version that was received stays the base.
        Return warnings. If `InvalidItemError` is raised, nothing has changed.
        """
        is_user_entered = local_change != LocalChange.NONE and imported_digest is None
        if imported_digest is None:
            imported_digest = old_version.imported_digest if old_version else ""
        if base_text is None:
            base_text = _inherit_base_text(old_version, local_change) if old_version else ""
        text = item.text
        version = ItemVersion(
            uid=item.uid,
            text=text,
            zone_text=item.zone_text,
            digest=compute_digest(text, item.zone_text),
            received_at=int(self.now.timestamp()),
            is_user_entered=is_user_entered,
            local_change=local_change,
            imported_digest=imported_digest,
            base_text=base_text,
        )
        return self.write_version(calendar_id, item, version, old_version)

    def write_version(
        self, calendar_id: int, item: Item, version: ItemVersion, old_version: ItemVersion | None
    ) -> list[str]:
        """Like `save_item`, but store a given `version`, whose parsed form is `item`."""
        entry = self._index_writer.build_entry(item)
        previous_origins: OriginsByStart = {}
        if old_version:
            if not _has_new_trigger(version, old_version):
                previous_origins = self._index_writer.load_origins(calendar_id, old_version.uid)
            self._remove_item(calendar_id, old_version)
        self._last_item_id += 1
        item_id = self._last_item_id
        self._buffer.item_rows.append(
            (
                item_id,
                calendar_id,
                version.uid,
                item.kind,
                entry.is_unbounded,
                version.received_at,
                version.is_user_entered,
                version.local_change,
                version.digest,
                version.imported_digest,
                self._get_or_create_zone_id(version.zone_text),
                version.text,
                version.base_text,
                is_closed_todo(item.main_component),
            )
        )
        self._index_writer.add_entry(item_id, calendar_id, item, entry, version, previous_origins)
        self._undo_recorder.record_item_insertion(calendar_id, version)
        return entry.warnings

    def amend_item(self, calendar_id: int, item: Item, old_version: ItemVersion) -> None:
        """Replace the text of `old_version`, keeping its provenance and its last edit undoable."""
        digest = compute_digest(item.text, item.zone_text)
        version = old_version._replace(text=item.text, digest=digest)
        self.write_version(calendar_id, item, version, old_version)
        self.connection.execute(
            """UPDATE step SET expected = ? WHERE id IN (
                SELECT max(step.id) FROM step JOIN change ON change.id = change_id
                WHERE calendar_id = ? AND uid = ? AND expected = ? GROUP BY undone)""",
            (digest, calendar_id, item.uid, old_version.digest),
        )

    def delete_item(self, calendar_id: int, version: ItemVersion) -> None:
        """Delete the item whose current version is `version`."""
        self._remove_item(calendar_id, version)
        if version.imported_digest:
            statement = "REPLACE INTO deleted_import (calendar_id, uid, digest) VALUES (?, ?, ?)"
            self.connection.execute(statement, (calendar_id, version.uid, version.imported_digest))

    def revert_insertion(self, calendar_id: int, version: ItemVersion) -> None:
        """Like `delete_item`, but a later import adds the item again."""
        self._remove_item(calendar_id, version)
        statement = "DELETE FROM deleted_import WHERE calendar_id = ? AND uid = ?"
        self.connection.execute(statement, (calendar_id, version.uid))

    def list_deleted_imports(self) -> set[tuple[int, str, str]]:
        """Return the calendar id, UID and `imported_digest` of each deleted imported item."""
        return set(self.connection.execute("SELECT calendar_id, uid, digest FROM deleted_import"))

    def update_base(self, calendar_id: int, uid: str, imported_digest: str, base_text: str) -> None:
        """Record an import that left the item's content unchanged. This is not an undo step."""
        self.flush_writes()
        statement = "UPDATE item SET imported = ?, base_text = ? WHERE uid = ? AND calendar_id = ?"
        self.connection.execute(statement, (imported_digest, base_text, uid, calendar_id))

    def move_item(self, calendar_id: int, version: ItemVersion, target_calendar_id: int) -> None:
        """Move the item to another calendar, keeping its index rows."""
        self.flush_writes()
        query = "SELECT id FROM item WHERE uid = ? AND calendar_id = ?"
        (item_id,) = self.connection.execute(query, (version.uid, calendar_id)).fetchone()
        for statement in (
            "UPDATE item SET calendar_id = ? WHERE id = ?",
            "UPDATE words SET calendar_id = ? WHERE item_id = ?",
        ):
            self.connection.execute(statement, (target_calendar_id, item_id))
        self._undo_recorder.record_item_deletion(calendar_id, version)
        self._undo_recorder.record_item_insertion(target_calendar_id, version)

    def flush_writes(self) -> None:
        """Execute the buffered item writes."""
        self._buffer.flush_writes()

    def prepare_commit(self) -> None:
        """Flush the buffered writes and save the undo record. `CalendarStore` calls this."""
        self.flush_writes()
        if self.undo_label:
            self._undo_recorder.save_change(self.connection, self.undo_label)

    def _remove_item(self, calendar_id: int, version: ItemVersion) -> None:
        self._buffer.deleted_item_keys.append((version.uid, calendar_id))
        self._undo_recorder.record_item_deletion(calendar_id, version)

    def _replace_calendar_record(self, old_record: CalendarRecord, record: CalendarRecord) -> None:
        save_calendar_record(self.connection, record)
        self._undo_recorder.record_calendar_change(
            record.id, encode_calendar(old_record), encode_calendar(record)
        )

    def _get_or_create_zone_id(self, zone_text: str) -> int:
        if zone_text not in self._zone_ids_by_text:
            self.connection.execute("INSERT OR IGNORE INTO zone (text) VALUES (?)", (zone_text,))
            rows = self.connection.execute("SELECT id FROM zone WHERE text = ?", (zone_text,))
            self._zone_ids_by_text[zone_text] = rows.fetchone()[0]
        return self._zone_ids_by_text[zone_text]


def _inherit_base_text(old_version: ItemVersion, local_change: LocalChange) -> str:
    """To an import, an edit that sync fetched from another device is a local change too."""
    if not local_change and not old_version.imported_digest:
        return ""
    if old_version.base_text or old_version.local_change:
        return old_version.base_text
    return encode_base(old_version.text, old_version.zone_text)


def _has_new_trigger(version: ItemVersion, old_version: ItemVersion) -> bool:
    old_triggers = set(_TRIGGER_LINE_PATTERN.findall(old_version.text))
    return not old_triggers.issuperset(_TRIGGER_LINE_PATTERN.findall(version.text))


def _convert_to_seconds(duration: timedelta | None) -> int | None:
    return None if duration is None else int(duration.total_seconds())
