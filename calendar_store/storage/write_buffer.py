"""Buffers a transaction's item and index rows, and writes them in batches."""

import sqlite3
from collections.abc import Sequence

type RowValues = Sequence[object]
"""One row in column order. A dictionary per row would double the time of a write."""

# The columns of the buffered rows, in the order of the fields of the models in `tables.py`.
COLUMNS_BY_TABLE = frozendict(
    item="""id, calendar_id, uid, kind, endless, arrived, typed, touched, digest, imported,
        zone_id, text, base_text, closed""",
    occurrence="""item_id, start, recurrence_id, finish, anchoring, long, title, place, status,
        busy, declined_by, has_alarm, attendee_keys, call_url, event_type, arrived, typed""",
    alarm="item_id, start, recurrence_id, due, shift, acknowledged",
    words="finish, item_id, calendar_id, first, last, text, variants",
)

_MAX_BUFFERED_OCCURRENCE_COUNT = 2000


class WriteBuffer:
    """Pending deletions and insertions. Queries see them only after `flush_writes`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.deleted_item_keys: list[tuple[str, int]] = []  # (uid, calendar_id)
        self.item_rows: list[RowValues] = []
        self.occurrence_rows: list[RowValues] = []
        self.alarm_rows: list[RowValues] = []
        self.search_text_rows: list[RowValues] = []

    def flush_writes(self) -> None:
        # Deletions can run first: a deleted version was read earlier, and reading flushes.
        if self.deleted_item_keys:
            statement = "DELETE FROM item WHERE uid = ? AND calendar_id = ?"
            self._connection.executemany(statement, self.deleted_item_keys)
            self.deleted_item_keys = []
        for table_name, rows in (
            ("item", self.item_rows),
            ("occurrence", self.occurrence_rows),
            ("alarm", self.alarm_rows),
            ("words", self.search_text_rows),
        ):
            if rows:
                statement = f"""INSERT INTO {table_name} ({COLUMNS_BY_TABLE[table_name]})
                    VALUES ({make_placeholders(rows[0])})"""
                self._connection.executemany(statement, rows)
                rows.clear()

    def flush_if_full(self) -> None:
        if len(self.occurrence_rows) > _MAX_BUFFERED_OCCURRENCE_COUNT:
            self.flush_writes()


def make_placeholders(values: Sequence[object]) -> str:
    """Return a comma-separated SQL parameter for each of `values`."""
    return ", ".join("?" * len(values))
