"""Storage of serialized models."""

import json
from collections.abc import Callable
from typing import Any
lazy import logging

from tactful.assistant.models import ModelName
from tactful.assistant.storage.records import ModelSnapshot
from tactful.assistant.storage.repositories.base import Repository


class ModelSnapshotRepository(Repository):
    """Holds at most one snapshot per model. A lookup ignores one with another fingerprint."""

    def find_last_record_id(self, model_name: ModelName, fingerprint: str) -> int | None:
        """Return the snapshot's `last_record_id` without reading the serialized model."""
        query = "SELECT position FROM model WHERE name = ? AND stamp = ?"
        last_record_id: int | None = self._fetch_value(query, model_name, fingerprint)
        return last_record_id

    def load_model[Model](
        self, model_name: ModelName, fingerprint: str, restore_model: Callable[[Any], Model]
    ) -> tuple[Model, int] | None:
        """Return the restored model and its `last_record_id`, or None if it is missing or corrupt.

        `restore_model` receives the snapshot's JSON object.
        """
        query = "SELECT position, data FROM model WHERE name = ? AND stamp = ?"
        for last_record_id, snapshot_json in self._fetch_rows(query, model_name, fingerprint):
            try:
                return restore_model(dict(json.loads(snapshot_json))), last_record_id
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                logging.getLogger(__name__).info(
                    "Ignoring the corrupt '%s' snapshot: %s", model_name, error
                )
        return None

    def save_snapshot(self, model_name: ModelName, snapshot: ModelSnapshot) -> None:
        with self._database.open_cursor(is_writable=True) as cursor:
            cursor.execute(
                "REPLACE INTO model (name, stamp, position, data) VALUES (?, ?, ?, ?)",
                (model_name, snapshot.fingerprint, snapshot.last_record_id, snapshot.snapshot_json),
            )
