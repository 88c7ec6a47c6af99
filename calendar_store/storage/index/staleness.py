"""Detects the index rows that a new year, zone database or `INDEX_FORMAT` makes stale."""

import sqlite3

from tactful.calendar_store.storage.index.records import make_index_version
from tactful.calendar_store.zone_database import refresh_zone_database

type IndexStamp = tuple[int, str]
"""The `year` and `zone_database` of an `IndexStampRow`."""


def make_index_stamp(year: int) -> IndexStamp:
    """Return the stamp of an index that this process would build in `year`."""
    return year, make_index_version(refresh_zone_database())


def load_index_stamp(connection: sqlite3.Connection) -> IndexStamp | None:
    """Return the stored stamp, or None if no transaction has been committed yet."""
    query = "SELECT year, zone_database FROM index_stamp"
    stamp: IndexStamp | None = connection.execute(query).fetchone()
    return stamp


def is_index_stale(connection: sqlite3.Connection, year: int) -> bool:
    if load_index_stamp(connection) not in (None, make_index_stamp(year)):
        return True
    return connection.execute("SELECT 1 FROM stale_item LIMIT 1").fetchone() is not None


def make_stale_condition(stored_stamp: IndexStamp, year: int) -> str:
    """Return a SQL condition on `item` that selects the items whose rows are stale in `year`.

    Besides those in `stale_item`, these are the unbounded series in a new year, zoned items too
    after a zone update, and all items in another `INDEX_FORMAT`.
    """
    stored_year, stored_version = stored_stamp
    if not stored_version.startswith(make_index_version("")):
        return "1"
    condition = "id IN (SELECT item_id FROM stale_item)"
    if stored_version != make_index_stamp(year)[1]:
        return f"{condition} OR endless OR text LIKE '%TZID%'"
    return condition if stored_year == year else f"{condition} OR endless"


def mark_stale_items(connection: sqlite3.Connection, year: int) -> None:
    """Update the stamp, and add the items that this outdates to `stale_item`, in a transaction."""
    stamp = make_index_stamp(year)
    old_stamp = load_index_stamp(connection) or (0, "")
    if old_stamp == stamp:
        return
    stale_condition = make_stale_condition(old_stamp, year)
    connection.execute(
        f"INSERT OR IGNORE INTO stale_item (item_id) SELECT id FROM item WHERE {stale_condition}"
    )
    connection.execute("REPLACE INTO index_stamp (id, year, zone_database) VALUES (1, ?, ?)", stamp)
