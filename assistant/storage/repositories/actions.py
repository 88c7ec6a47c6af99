"""Storage of the action log."""

import json
import sqlite3
import sys
from collections.abc import Iterable
from functools import lru_cache

lazy from sqlalchemy import delete, insert, update
lazy from sqlmodel import col

from tactful.assistant.models import ActionEvent, ActionRecord
from tactful.assistant.storage.records import TrainingBatch
from tactful.assistant.storage.repositories.base import OPTIONAL_LIMIT, Repository, build_batch
lazy from tactful.assistant.storage.tables import ActionRow

# SQLite uses the partial index `action_labelled` only if a query repeats its condition literally.
_LATEST_LABELED_CLAUSES = "FROM action WHERE label > '' ORDER BY id DESC LIMIT ?"


class ActionRepository(Repository):
    """Holds the user's actions, and the desire labels that the user assigned to them."""

    def add_events(self, events: Iterable[ActionEvent]) -> None:
        column_values = [
            {
                "at": event.timestamp,
                "state": event.state,
                "action": event.action,
                "context": json.dumps(event.context),
                "label": "",
            }
            for event in events
        ]
        if column_values:
            with self._database.open_session() as session:
                session.connection().execute(insert(ActionRow), column_values)

    def list_latest(self, limit: int | None = None) -> list[ActionRecord]:
        """Return the last `limit` records, oldest first."""
        rows = self._fetch_rows(f"SELECT * FROM action ORDER BY id DESC {OPTIONAL_LIMIT}", limit)
        return [_decode_action_row(row) for row in reversed(rows)]

    def list_labeled_records(self, limit: int) -> list[ActionRecord]:
        """Return the last `limit` records that have a label, oldest first."""
        rows = self._fetch_rows(f"SELECT * {_LATEST_LABELED_CLAUSES}", limit)
        return [_decode_action_row(row) for row in reversed(rows)]

    def list_labels(self, limit: int) -> list[tuple[int, str]]:
        """Return only the ID and label of each record of `list_labeled_records`."""
        rows = self._fetch_rows(f"SELECT id, label {_LATEST_LABELED_CLAUSES}", limit)
        return [(record_id, label) for record_id, label in reversed(rows)]

    def count_records_after(self, after_id: int) -> int:
        return int(self._fetch_value("SELECT count(*) FROM action WHERE id > ?", after_id))

    def load_batch(self, after_id: int, limit: int) -> TrainingBatch[ActionRecord]:
        """Return the last `limit` records whose ID exceeds `after_id`."""
        query = "SELECT * FROM action WHERE id > ? ORDER BY id DESC LIMIT ?"
        return build_batch(self._fetch_rows(query, after_id, limit), _decode_action_row)

    def set_label(self, first_id: int, last_id: int, label: str) -> None:
        """Label the records from `first_id` to `last_id`, inclusive."""
        is_in_range = col(ActionRow.id).between(first_id, last_id)
        self._execute_write(update(ActionRow).where(is_in_range).values(label=label))

    def delete_oldest(self, retained_count: int) -> None:
        """Delete the unlabeled records that precede the last `retained_count` IDs."""
        with self._database.begin_write():
            last_id = self._fetch_value("SELECT max(id) FROM action") or 0
            is_beyond_retention = col(ActionRow.id) <= last_id - retained_count
            self._execute_write(
                delete(ActionRow).where(is_beyond_retention, col(ActionRow.label) == "")
            )


def _decode_action_row(row: sqlite3.Row) -> ActionRecord:
    return ActionRecord(
        id=row["id"],
        timestamp=row["at"],
        state=sys.intern(row["state"]),
        action=sys.intern(row["action"]),
        context=_decode_context(row["context"]),
        label=row["label"],
    )


@lru_cache(maxsize=512)
def _decode_context(context_json: str) -> frozendict[str, str]:
    """Thousands of records share a few hundred contexts."""
    return frozendict(json.loads(context_json))
