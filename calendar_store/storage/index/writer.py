"""Writes the index rows of items."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence

from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import is_closed_todo
from tactful.calendar_store.storage.index.builder import (
    IndexEntry,
    build_index_entry,
)
from tactful.calendar_store.storage.index.records import get_index_window
from tactful.calendar_store.storage.index.search_text import build_search_text
from tactful.calendar_store.storage.versions import ItemVersion, StoredItem
from tactful.calendar_store.storage.write_buffer import WriteBuffer, make_placeholders

# Per item, summed over its occurrence rows, each of which repeats the title and the location.
MAX_INDEXED_TEXT_LENGTH = 50_000_000

type OriginsByStart = dict[int, tuple[int, bool]]
"""Maps an occurrence's start to its `received_at` and `is_user_entered`."""


class IndexWriter:
    """Maintains the index inside one transaction. `year` determines the index window."""

    def __init__(self, connection: sqlite3.Connection, buffer: WriteBuffer, year: int) -> None:
        self._connection = connection
        self._buffer = buffer
        self._year = year
        self._window = get_index_window(year)

    def build_entry(self, item: Item) -> IndexEntry:
        """Return the item's index records. Raises `InvalidItemError`."""
        entry = build_index_entry(item, *self._window)
        text_lengths = [
            len(record.title) + len(record.location) + len(record.declined_addresses)
            for record in entry.occurrences
        ]
        if sum(text_lengths) > MAX_INDEXED_TEXT_LENGTH:
            raise InvalidItemError(
                "the title and location are too long for the number of occurrences"
            )
        return entry

    def load_origins(self, calendar_id: int, uid: str) -> OriginsByStart:
        """Return the arrivals of the item's indexed occurrences.

        Passing them to `add_entry` preserves the pending reminders of unmoved occurrences.
        """
        self._buffer.flush_writes()
        origins_by_item_id = self._select_origins(
            "SELECT id FROM item WHERE uid = ? AND calendar_id = ?", (uid, calendar_id)
        )
        return next(iter(origins_by_item_id.values()), {})

    def add_entry(
        self,
        item_id: int,
        calendar_id: int,
        item: Item,
        entry: IndexEntry,
        version: ItemVersion,
        previous_origins: OriginsByStart,
    ) -> None:
        """Buffer the rows. An occurrence not in `previous_origins` gets the version's arrival."""
        if not entry.occurrences:
            return
        version_origin = (version.received_at, version.is_user_entered)
        self._buffer.occurrence_rows += [
            (item_id, *record, *previous_origins.get(record.start, version_origin))
            for record in entry.occurrences
        ]
        self._buffer.alarm_rows += [(item_id, *record) for record in entry.alarms]
        first_occurrence, last_occurrence = entry.get_search_bounds()
        self._buffer.search_text_rows.append(
            (
                last_occurrence.end,
                item_id,
                calendar_id,
                first_occurrence.start,
                last_occurrence.start,
                *build_search_text(item),
            )
        )
        self._buffer.flush_if_full()

    def replace_entries(self, entries: Mapping[StoredItem, tuple[Item, IndexEntry]]) -> None:
        """Replace the index rows of stored items, keeping the arrivals of their occurrences."""
        rebuilt_ids = [stored_item.item_id for stored_item in entries]
        placeholders = make_placeholders(rebuilt_ids)
        origins_by_item_id = self._select_origins(placeholders, rebuilt_ids)
        for table_name in ("occurrence", "alarm", "words"):
            statement = f"DELETE FROM {table_name} WHERE item_id IN ({placeholders})"
            self._connection.execute(statement, rebuilt_ids)

        for (item_id, calendar_id, _, version), (item, entry) in entries.items():
            self.add_entry(item_id, calendar_id, item, entry, version, origins_by_item_id[item_id])
            self._connection.execute(
                "UPDATE item SET endless = ?1, closed = ?2"
                " WHERE id = ?3 AND (endless != ?1 OR closed != ?2)",
                (entry.is_unbounded, is_closed_todo(item.main_component), item_id),
            )
        self._buffer.flush_writes()

    def _select_origins(
        self, item_ids_sql: str, parameters: Sequence[object]
    ) -> dict[int, OriginsByStart]:
        """`item_ids_sql` is a subquery or a list of placeholders."""
        query = f"""SELECT item_id, start, arrived, typed FROM occurrence
            WHERE item_id IN ({item_ids_sql})"""
        origins_by_item_id: dict[int, OriginsByStart] = defaultdict(dict)
        rows = self._connection.execute(query, parameters)
        for item_id, start, received_at, is_user_entered in rows:
            origins_by_item_id[item_id][start] = (received_at, is_user_entered)
        return origins_by_item_id
