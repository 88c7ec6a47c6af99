"""Records what a transaction changes, and appends it to the undo history."""

import sqlite3

from tactful.calendar_store.storage.undo_encoding import encode_version
from tactful.calendar_store.storage.versions import ItemVersion

MAX_UNDO_DEPTH = 200

type StepKey = tuple[int, str | None]
"""A calendar id, and an item's UID or None for the calendar itself."""


class UndoRecorder:
    """Keeps the initial and the final state of each calendar and item that is changed."""

    def __init__(self) -> None:
        self._initial_states: dict[StepKey, str | None] = {}
        self._final_states: dict[StepKey, str | None] = {}

    def record_calendar_change(
        self, calendar_id: int, old_state: str | None, new_state: str | None
    ) -> None:
        """The states come from `encode_calendar`; None means that the calendar does not exist."""
        self._record_step((calendar_id, None), old_state, new_state)

    def record_item_insertion(self, calendar_id: int, version: ItemVersion) -> None:
        self._record_step((calendar_id, version.uid), None, version.digest)

    def record_item_deletion(self, calendar_id: int, version: ItemVersion) -> None:
        self._record_step((calendar_id, version.uid), encode_version(version), None)

    def save_change(self, connection: sqlite3.Connection, label: str) -> None:
        """Append one change to the history, unless nothing changed. This clears the redo stack."""
        changed_keys = [
            key for key, state in self._initial_states.items() if state != self._final_states[key]
        ]
        if not changed_keys:
            return
        connection.execute("DELETE FROM change WHERE undone")
        statement = "INSERT INTO change (label, undone) VALUES (?, 0)"
        change_id = connection.execute(statement, (label,)).lastrowid
        connection.execute("DELETE FROM change WHERE id <= ? - ?", (change_id, MAX_UNDO_DEPTH))
        connection.executemany(
            """INSERT INTO step (change_id, calendar_id, uid, expected, other)
            VALUES (?, ?, ?, ?, ?)""",
            (
                (change_id, *key, self._final_states[key], self._initial_states[key])
                for key in changed_keys
            ),
        )

    def _record_step(self, key: StepKey, old_state: str | None, new_state: str | None) -> None:
        self._initial_states.setdefault(key, old_state)
        self._final_states[key] = new_state
