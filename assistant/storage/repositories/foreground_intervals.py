"""Storage of the periods that programs spent in the foreground."""

import sqlite3
from collections.abc import Iterable

lazy from sqlalchemy.dialects.sqlite import insert

from tactful.assistant.models import ForegroundInterval
from tactful.assistant.storage.records import TrainingBatch
from tactful.assistant.storage.repositories.base import OPTIONAL_LIMIT, Repository, build_batch
from tactful.assistant.storage.repositories.state import StateKey, StateRepository
lazy from tactful.assistant.storage.tables import ForegroundIntervalRow


class ForegroundIntervalRepository(Repository):
    """Ignores an interval whose start and program are already stored."""

    def append_intervals(self, intervals: Iterable[ForegroundInterval]) -> int:
        """Add intervals that follow the stored ones in time. Return the number added."""
        column_values = [
            {
                "at": interval.started_at,
                "program": interval.program,
                "seconds": interval.duration_seconds,
            }
            for interval in intervals
        ]
        if not column_values:
            return 0
        statement = insert(ForegroundIntervalRow).on_conflict_do_nothing()
        with self._database.open_session() as session:
            return session.connection().execute(statement, column_values).rowcount

    def import_intervals(self, intervals: Iterable[ForegroundInterval]) -> int:
        """Add intervals from any period, and invalidate the model. Return the number added."""
        with self._database.begin_write():
            added_count = self.append_intervals(intervals)
            if added_count:
                state_repository = StateRepository(self._database)
                state_repository.invalidate_model_cache(StateKey.FOREGROUND_GENERATION)
        return added_count

    def list_latest(self, limit: int | None = None) -> list[ForegroundInterval]:
        """Return the latest `limit` intervals, oldest first."""
        rows = self._fetch_rows(f"SELECT * FROM stay ORDER BY at DESC {OPTIONAL_LIMIT}", limit)
        return [_decode_interval_row(row) for row in reversed(rows)]

    def load_batch(self, after_id: int, limit: int) -> TrainingBatch[ForegroundInterval]:
        """Return the last `limit` intervals whose ID exceeds `after_id`."""
        query = "SELECT * FROM stay WHERE id > ? ORDER BY id DESC LIMIT ?"
        return build_batch(self._fetch_rows(query, after_id, limit), _decode_interval_row)


def _decode_interval_row(row: sqlite3.Row) -> ForegroundInterval:
    return ForegroundInterval(
        started_at=row["at"], program=row["program"], duration_seconds=row["seconds"]
    )
