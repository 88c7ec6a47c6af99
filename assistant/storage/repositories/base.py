"""Query helpers that the repositories share."""

import sqlite3
from collections.abc import Callable, Hashable, Sequence
from typing import Any, cast

lazy from sqlalchemy.sql.dml import UpdateBase

from tactful.assistant.storage.database import AssistantDatabase
lazy from tactful.assistant.storage.records import TrainingBatch

INSERT_BATCH_SIZE = 200
"""SQLAlchemy holds several copies of a statement's parameters."""

OPTIONAL_LIMIT = "LIMIT coalesce(?, -1)"
"""A clause that selects every row if its parameter is None."""


class Repository:
    """Runs statements in the calling thread's transaction, or else in a new one. Thread-safe."""

    def __init__(self, database: AssistantDatabase) -> None:
        self._database = database
        self._cached_reads: dict[Hashable, tuple[object, Any]] = {}

    def _read_cached[Value](self, key: Hashable, read_value: Callable[[], Value]) -> Value:
        """Reuse the immutable result of `read_value` until any process commits.

        A transaction bypasses the cache, because it has its own snapshot and uncommitted writes.
        """
        if self._database.is_in_transaction:
            return read_value()
        revision = self._database.get_revision()
        cache_entry = self._cached_reads.get(key)
        if cache_entry is None or cache_entry[0] != revision:
            cache_entry = self._cached_reads[key] = (revision, read_value())
        return cast("Value", cache_entry[1])

    def _fetch_rows(self, query: str, *parameters: object) -> list[sqlite3.Row]:
        with self._database.open_cursor() as cursor:
            return cursor.execute(query, parameters).fetchall()

    def _fetch_values(self, query: str, *parameters: object) -> list[Any]:
        """Return the first column of each row."""
        return [row[0] for row in self._fetch_rows(query, *parameters)]

    def _fetch_value(self, query: str, *parameters: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        return next(iter(self._fetch_values(query, *parameters)), None)

    def _execute_write(self, statement: UpdateBase) -> int:
        """Execute an INSERT, UPDATE or DELETE statement, and return the affected row count."""
        with self._database.open_session() as session:
            return session.exec(statement).rowcount


def build_batch[Record](
    rows: Sequence[sqlite3.Row], to_record: Callable[[sqlite3.Row], Record]
) -> TrainingBatch[Record]:
    """Convert `rows`, which have the columns `id` and `at`, to records in chronological order."""
    sorted_rows = sorted(rows, key=lambda row: (row["at"], row["id"]))
    return TrainingBatch(
        records=[to_record(row) for row in sorted_rows],
        last_record_id=max((row["id"] for row in rows), default=0),
    )
