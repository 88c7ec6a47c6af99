"""The stored version of an item, and the one query that reads it. Needs only `sqlite3`."""

import sqlite3
from collections.abc import Sequence
from datetime import tzinfo
from enum import StrEnum
from typing import NamedTuple

from tactful.calendar_store.models import TODO_BLOCK_PROPERTY

# Most queries parse no item.
lazy from tactful.calendar_store.ical.item import Item

# The subquery repeats the condition of the index `item_block`.
TODO_BLOCK_CONDITION = f"""item.id IN (
    SELECT id FROM item WHERE instr(text, '{TODO_BLOCK_PROPERTY}:'))
    AND item.kind = 'VEVENT' AND calendar.owner = ''"""
# CROSS JOIN fixes the join order, so that SQLite uses the partial indexes on `item`.
_ITEM_QUERY = """
    SELECT item.id, item.calendar_id, calendar.name, item.uid, item.text, zone.text, item.digest,
        item.arrived, item.typed, item.touched, item.imported, item.base_text
    FROM item
    CROSS JOIN calendar ON calendar.id = item.calendar_id
    CROSS JOIN zone ON zone.id = item.zone_id"""
_BASE_SEPARATOR = "\n\n"  # stored iCalendar text has no blank lines

type SqlParameters = Sequence[object] | dict[str, int]


class LocalChange(StrEnum):
    """What the user has done to an item since its last import or sync."""

    NONE = ""
    EDITED = "edited"
    ANSWERED = "answered"  # replied to the invitation, and changed nothing else
    EDITED_AND_ANSWERED = "edited-answered"

    @property
    def is_edited(self) -> bool:
        return self in (LocalChange.EDITED, LocalChange.EDITED_AND_ANSWERED)

    @property
    def is_answered(self) -> bool:
        return self in (LocalChange.ANSWERED, LocalChange.EDITED_AND_ANSWERED)

    def combine_with(self, later_change: LocalChange) -> LocalChange:
        return later_change if self in ("", later_change) else LocalChange.EDITED_AND_ANSWERED


class ItemVersion(NamedTuple):
    """An item's iCalendar text and its provenance."""

    uid: str
    text: str
    zone_text: str
    digest: str
    received_at: int  # the timestamp of the write; reminders before it were never due locally
    is_user_entered: bool  # written by the user, not by an import or a sync
    local_change: LocalChange
    imported_digest: str  # the digest of the version that was last imported
    # The version that the local changes were made to, from `encode_base`. It is empty if that is
    # this version, or is unknown.
    base_text: str = ""

    def parse_item(self, local_zone: tzinfo | None = None) -> Item:
        item = Item.from_text(self.uid, self.text, self.zone_text)
        item.local_zone = local_zone
        return item

    def parse_base(self) -> Item | None:
        return decode_base(self.uid, self.base_text)


class ItemSummary(NamedTuple):
    """The fields of a stored item that determine whether an incoming version differs."""

    calendar_id: int
    uid: str
    digest: str
    local_change: LocalChange
    imported_digest: str


class StoredItem(NamedTuple):
    """An item version with its row id and its calendar."""

    item_id: int
    calendar_id: int
    calendar_name: str
    version: ItemVersion


def encode_base(text: str, zone_text: str) -> str:
    """Return the `ItemVersion.base_text` for an item's `text` and `zone_text`."""
    return f"{zone_text}{_BASE_SEPARATOR}{text}"


def decode_base(uid: str, base_text: str) -> Item | None:
    """Return the item that `encode_base` has encoded, or None if `base_text` is empty."""
    zone_text, _, text = base_text.partition(_BASE_SEPARATOR)
    return Item.from_text(uid, text, zone_text) if text else None


def select_items(
    connection: sqlite3.Connection, where_clause: str, parameters: SqlParameters = ()
) -> list[StoredItem]:
    """Return the items that match `where_clause`, a SQL expression over `item` and `calendar`."""
    rows = connection.execute(f"{_ITEM_QUERY} WHERE {where_clause}", parameters)
    return [
        StoredItem(item_id, calendar_id, calendar_name, make_version(*version_columns))
        for item_id, calendar_id, calendar_name, *version_columns in rows
    ]


def find_version(connection: sqlite3.Connection, calendar_id: int, uid: str) -> ItemVersion | None:
    """Return the stored version of `uid` in the calendar, if any."""
    items = select_items(connection, "item.uid = ? AND item.calendar_id = ?", (uid, calendar_id))
    return items[0].version if items else None


def make_version(
    uid: str,
    text: str,
    zone_text: str,
    digest: str,
    received_at: int,
    is_user_entered: int,
    local_change: str,
    imported_digest: str,
    base_text: str = "",
) -> ItemVersion:
    """Build an `ItemVersion` from stored values, given in the order of the query's columns."""
    # Positional arguments, because deleting a calendar reads every one of its items.
    return ItemVersion(
        uid,
        text,
        zone_text,
        digest,
        received_at,
        bool(is_user_entered),
        LocalChange(local_change),
        imported_digest,
        base_text,
    )
