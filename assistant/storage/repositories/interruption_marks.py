"""The latest prediction of which events will interrupt, which the app's first frame shows."""

from collections.abc import Iterable
from typing import NamedTuple
lazy import json

from tactful.assistant.storage.repositories.base import Repository
from tactful.calendar_store.models import ItemRef

# It is a row of the model cache, so erasing the history deletes it.
_ROW_NAME = "interruption marks"
_LIST_QUERY = """
    SELECT json_extract(value, '$[0][0]'), json_extract(value, '$[0][1]'),
        json_extract(value, '$[0][2]'), json_extract(value, '$[1]')
    FROM model, json_each(data) WHERE name = ? AND json_extract(value, '$[2]') > ?"""
_SAVE_STATEMENT = """
    REPLACE INTO model (name, stamp, position, data) SELECT ?1, '', 0, ?2
    WHERE ?2 != coalesce((SELECT data FROM model WHERE name = ?1), '[]')"""


class InterruptionMark(NamedTuple):
    """`expires_at` is the due timestamp of the event's last reminder."""

    ref: ItemRef
    is_interrupting: bool
    expires_at: float


class InterruptionMarkRepository(Repository):
    """A cache that is never invalidated. Its reader must replace it with a new prediction."""

    def load_marks(self) -> dict[ItemRef, bool]:
        """Return whether each event will interrupt, omitting the expired marks."""
        rows = self._fetch_rows(_LIST_QUERY, _ROW_NAME, self._database.get_timestamp())
        return {
            ItemRef(*ref_fields): bool(is_interrupting) for *ref_fields, is_interrupting in rows
        }

    def save_marks(self, marks: Iterable[InterruptionMark]) -> None:
        """Replace all marks. Unchanged marks cause no write, which would wake other processes."""
        with self._database.open_cursor(is_writable=True) as cursor:
            cursor.execute(_SAVE_STATEMENT, (_ROW_NAME, json.dumps(list(marks))))
