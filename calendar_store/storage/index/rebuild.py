"""Reindexes the stale items in batches. For a large database, this module runs as a process.

Each batch is one short transaction, so edits proceed meanwhile, and a killed rebuild resumes.
"""

import sqlite3
import sys
from contextlib import closing, suppress
from datetime import datetime
from itertools import batched
from pathlib import Path

from tactful.calendar_store.database.background import is_large_database, lock_file, start_process
from tactful.calendar_store.database.connection import begin_write, open_connection
from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.storage.index.staleness import (
    is_index_stale,
    load_index_stamp,
    make_index_stamp,
    mark_stale_items,
)
from tactful.calendar_store.storage.migrations import CALENDAR_SCHEMA
lazy from tactful.calendar_store.storage.index.writer import IndexWriter
lazy from tactful.calendar_store.storage.versions import select_items
lazy from tactful.calendar_store.storage.write_buffer import WriteBuffer

_BATCH_SIZE = 200
_NEAR_SECONDS = 45 * SECONDS_PER_DAY  # covers the month view around today
# The items that the app shows and that will remind come first.
_STALE_ID_QUERY = f"""
    SELECT id FROM stale_item JOIN item ON id = item_id ORDER BY NOT endless AND NOT EXISTS (
        SELECT 1 FROM occurrence o WHERE o.item_id = item.id
        AND o.start < :now + {_NEAR_SECONDS} AND o.finish > :now - {_NEAR_SECONDS}), id"""


def rebuild_index(
    connection: sqlite3.Connection, path: Path, now: datetime, *, should_wait: bool
) -> None:
    """Rebuild the stale index of the database at `path`, on which no transaction may be open.

    Without `should_wait`, a large rebuild is only started. It runs in another process either way,
    because a thread would delay the app's keys.
    """
    if is_large_database(connection):
        lock_path = path.with_suffix(".index-lock")
        with suppress(OSError), lock_file(lock_path, should_wait=should_wait) as locked_file:
            if locked_file and is_index_stale(connection, now.year):
                process = start_process(__name__, [str(path), now.isoformat()], locked_file)
                assert process.stdout
                process.stdout.close()
                if should_wait:
                    process.wait()
        if not should_wait:
            return
    _reindex_stale_items(connection, now)  # if the process has failed, this raises its error


def _reindex_stale_items(connection: sqlite3.Connection, now: datetime) -> None:
    if not is_index_stale(connection, now.year):
        return
    with begin_write(connection):
        mark_stale_items(connection, now.year)
    while id_rows := connection.execute(_STALE_ID_QUERY, {"now": now.timestamp()}).fetchall():
        for id_batch in batched(
            (str(item_id) for (item_id,) in id_rows), _BATCH_SIZE, strict=False
        ):
            if not _reindex_batch(connection, now.year, ",".join(id_batch)):
                return


def _reindex_batch(connection: sqlite3.Connection, year: int, id_list: str) -> bool:
    """Return whether to continue. The entries are built without holding the write lock."""
    stamp = make_index_stamp(year)
    batch_query = f"SELECT item_id FROM stale_item WHERE item_id IN ({id_list})"
    stored_items = select_items(connection, f"item.id IN ({batch_query})")
    index_writer = IndexWriter(connection, WriteBuffer(connection), year)
    entries = {}
    for stored_item in stored_items:
        with suppress(InvalidItemError):  # keep its stale rows, so that the item stays visible
            item = stored_item.version.parse_item()
            entries[stored_item] = (item, index_writer.build_entry(item))
    with begin_write(connection):
        if (stored_stamp := load_index_stamp(connection)) != stamp:
            # Unless the zone database was just updated again, another process has taken over.
            return stored_stamp == make_index_stamp(year)
        # An item that was edited, moved or deleted meanwhile is no longer equal.
        unchanged_items = set(stored_items).intersection(
            select_items(connection, f"item.id IN ({batch_query})")
        )
        index_writer.replace_entries(
            {stored: entry for stored, entry in entries.items() if stored in unchanged_items}
        )
        connection.executemany(
            "DELETE FROM stale_item WHERE item_id = ?",
            [(stored_item.item_id,) for stored_item in unchanged_items],
        )
    return True


def _run_rebuild_process(path: Path, now: datetime) -> None:
    if path.exists():  # `open_connection` would create it
        with closing(open_connection(path, CALENDAR_SCHEMA)) as connection:
            _reindex_stale_items(connection, now)


if __name__ == "__main__":
    _run_rebuild_process(Path(sys.argv[1]), datetime.fromisoformat(sys.argv[2]))
