"""Storage of the interruption learner's inputs: experiences and rejections."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from math import inf

lazy from sqlalchemy import delete, update
lazy from sqlmodel import col, select

from tactful.assistant.storage.records import (
    CalendarRenamer,
    Rejection,
    TrainingBatch,
    TrainingRecord,
    TrainingWindow,
)
from tactful.assistant.storage.repositories.base import Repository, build_batch
from tactful.assistant.storage.repositories.state import StateKey, StateRepository
from tactful.profiling import Experience
lazy from tactful.assistant.storage.encoders import (
    CALENDAR_CONDITION,
    decode_experience,
    decode_rejection,
    encode_experience,
    encode_rejection,
    rename_calendar_in_json,
)
lazy from tactful.assistant.storage.tables import TrainingRow

_EXPERIENCE_KIND = "experience"
_REJECTION_KIND = "rejection"
_IS_EXPERIENCE = f"kind = '{_EXPERIENCE_KIND}'"

type _Condition = tuple[str, *tuple[object, ...]]
"""A SQL expression, followed by its parameters."""


class TrainingRecordRepository(Repository):
    """Every method that does more than append also invalidates the learner's cache."""

    def add_record(self, record: TrainingRecord) -> None:
        with self._database.open_session() as session:
            session.add(_encode_training_row(record))

    def replace_experience(self, delivery_id: int, experience: Experience) -> None:
        """Store `experience` as the only one of its delivery."""
        row = _encode_training_row(experience)
        row.delivery_id = delivery_id
        with self._database.open_session() as session:
            self.delete_experience(delivery_id)
            session.add(row)

    def update_experiences(
        self, experiences: Mapping[int, Experience], *, should_invalidate: bool
    ) -> None:
        """Overwrite the experience of each delivery ID in `experiences`."""
        with self._database.begin_write():
            for delivery_id, experience in experiences.items():
                statement = update(TrainingRow).where(col(TrainingRow.delivery_id) == delivery_id)
                self._execute_write(statement.values(payload_json=encode_experience(experience)))
            if should_invalidate:
                self._invalidate_learner()

    def list_without_feature(
        self, feature_name: str, after_id: int, limit: int
    ) -> list[tuple[int, Experience]]:
        """Return experiences that lack `feature_name`, each with the ID of its stored delivery."""
        rows = self._fetch_rows(
            "SELECT delivery_id, data FROM lesson JOIN delivery ON delivery.id = delivery_id"
            " WHERE lesson.id > ? AND json_extract(data, ?) IS NULL LIMIT ?",
            after_id,
            f"$.{feature_name}",
            limit,
        )
        return [(delivery_id, decode_experience(payload)) for delivery_id, payload in rows]

    def delete_experience(self, delivery_id: int) -> None:
        statement = delete(TrainingRow).where(col(TrainingRow.delivery_id) == delivery_id)
        with self._database.begin_write():
            if self._execute_write(statement):
                self._invalidate_learner()

    def import_records(self, records: Iterable[TrainingRecord]) -> int:
        """Add each record that is not stored yet, once. Return the number of added experiences."""
        with self._database.open_session() as session:
            stored_rows = self._fetch_rows("SELECT at, data FROM lesson")
            stored_keys = {_get_identity(timestamp, payload) for timestamp, payload in stored_rows}
            rows_by_key = {
                _get_identity(row.timestamp, row.payload_json): row
                for row in map(_encode_training_row, records)
            }
            new_rows = [row for key, row in rows_by_key.items() if key not in stored_keys]
            session.add_all(new_rows)
            if new_rows:
                self._invalidate_learner()
            return len([row for row in new_rows if row.kind == _EXPERIENCE_KIND])

    def rename_calendars(self, rename: CalendarRenamer) -> None:
        with self._database.open_session() as session:
            for row in session.exec(select(TrainingRow)).all():
                if row.kind == _EXPERIENCE_KIND:
                    json_path = ("situation", "calendar")
                else:
                    json_path = ("when", CALENDAR_CONDITION)
                row.payload_json = rename_calendar_in_json(row.payload_json, *json_path, rename)
            self._invalidate_learner()

    def list_experiences(self, window: TrainingWindow | None = None) -> list[Experience]:
        """Return the experiences in `window`, or all of them, oldest first."""
        return self._query_experiences(("TRUE",) if window is None else _match_window(window))

    def list_explicit_experiences(self, start_timestamp: float = -inf) -> list[Experience]:
        is_explicit = "json_extract(data, '$.feedback.type') = 'explicit'"
        return self._query_experiences((f"at >= ? AND {is_explicit}", start_timestamp))

    def list_rejections(self) -> list[Rejection]:
        """Return all rejections, oldest first."""
        rows = self._query_rows(("kind = ?", _REJECTION_KIND))
        return [decode_rejection(row["data"], row["at"]) for row in rows]

    def get_last_id(self) -> int:
        return self._fetch_value("SELECT max(id) FROM lesson") or 0

    def count_future_records(self, window: TrainingWindow) -> int:
        query = "SELECT count(*) FROM lesson WHERE at > ?"
        return int(self._fetch_value(query, window.max_timestamp))

    def has_batch_records(self, after_id: int, window: TrainingWindow) -> bool:
        """Return whether `load_batch` would return a record."""
        expression, *parameters = _match_batch(after_id, window)
        query = f"SELECT EXISTS (SELECT * FROM lesson WHERE {expression})"
        return bool(self._fetch_value(query, *parameters))

    def count_batch_experiences(self, after_id: int, window: TrainingWindow) -> int:
        """Count the experiences that `load_batch` would return."""
        expression, *parameters = _match_batch(after_id, window)
        query = f"SELECT count(*) FROM lesson WHERE {_IS_EXPERIENCE} AND {expression}"
        return int(self._fetch_value(query, *parameters))

    def load_batch(self, after_id: int, window: TrainingWindow) -> TrainingBatch[TrainingRecord]:
        """Return the records after `after_id` that are not dated after the end of `window`.

        The first batch, for which `after_id` is 0, also omits obsolete records.
        """
        return build_batch(self._query_rows(_match_batch(after_id, window)), _decode_training_row)

    def _query_rows(self, condition: _Condition) -> list[sqlite3.Row]:
        expression, *parameters = condition
        # The unary plus keeps SQLite from scanning the whole index of `at` to avoid the sort.
        query = f"SELECT * FROM lesson WHERE {expression} ORDER BY +at, id"
        return self._fetch_rows(query, *parameters)

    def _query_experiences(self, condition: _Condition) -> list[Experience]:
        rows = self._query_rows(condition)
        return [decode_experience(row["data"]) for row in rows if row["kind"] == _EXPERIENCE_KIND]

    def _invalidate_learner(self) -> None:
        StateRepository(self._database).invalidate_model_cache(StateKey.TRAINING_GENERATION)


def _get_identity(timestamp: float, payload_json: str) -> tuple[float, str]:
    """Return a key that an export shares with the stored record, even after a backfill."""
    payload = json.loads(payload_json)
    situation_features = payload.get("situation", {})
    if "topic" in situation_features:
        payload["situation"] = [
            situation_features.get(name) for name in ("type", "topic", "calendar")
        ]
    # Exported timestamps are less precise than stored ones.
    return round(timestamp, 3), json.dumps(payload, sort_keys=True)


def _match_window(window: TrainingWindow) -> _Condition:
    latest_timestamp = f"SELECT max(at) FROM lesson WHERE {_IS_EXPERIENCE} AND at <= ?1"
    expression = f"at <= ?1 AND at >= ({latest_timestamp}) - ?2"
    return expression, window.max_timestamp, window.horizon_seconds


def _match_batch(after_id: int, window: TrainingWindow) -> _Condition:
    if after_id == 0:
        return _match_window(window)
    return "id > ? AND +at <= ?", after_id, window.max_timestamp


def _encode_training_row(record: TrainingRecord) -> TrainingRow:
    if isinstance(record, Rejection):
        return TrainingRow(
            timestamp=record.rejected_at,
            kind=_REJECTION_KIND,
            payload_json=encode_rejection(record.conditions, record.modality),
        )
    return TrainingRow(
        timestamp=record.date.timestamp(),
        kind=_EXPERIENCE_KIND,
        payload_json=encode_experience(record),
    )


def _decode_training_row(row: sqlite3.Row) -> TrainingRecord:
    if row["kind"] == _REJECTION_KIND:
        return decode_rejection(row["data"], row["at"])
    return decode_experience(row["data"])
