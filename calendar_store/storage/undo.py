"""Undo and redo. Both swap the states in a change's steps with the current states."""

import sqlite3
from enum import StrEnum
from typing import NamedTuple

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.storage.calendar_records import (
    delete_calendar_record,
    load_calendar_records,
    save_calendar_record,
)
from tactful.calendar_store.storage.outbox import OutboxRepository
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.storage.undo_encoding import (
    decode_calendar,
    decode_version,
    encode_calendar,
    encode_version,
)
from tactful.calendar_store.storage.undo_recorder import StepKey
from tactful.calendar_store.storage.versions import ItemVersion
from tactful.calendar_store.text import quote_text

# Above this number of steps, one scan per calendar is faster than one query per step.
_MAX_SINGLE_QUERY_COUNT = 100


class UndoDirection(StrEnum):
    """The direction of a move through the undo history."""

    UNDO = "undo"
    REDO = "redo"


_NEXT_CHANGE_QUERIES = frozendict(
    {
        UndoDirection.UNDO: "SELECT max(id) FROM change WHERE NOT undone",
        UndoDirection.REDO: "SELECT min(id) FROM change WHERE undone",
    }
)


class UndoResult(NamedTuple):
    """The label of a change, and the conflict that prevented its undo or redo, if any."""

    label: str
    conflict: str | None


class _UndoStep(NamedTuple):
    """The columns of an `UndoStepRow`, without its change."""

    id: int
    calendar_id: int
    uid: str | None
    expected: str | None
    other: str | None


def count_next_steps(connection: sqlite3.Connection, direction: UndoDirection) -> int:
    """Return how many items and calendars the next undo or redo would change."""
    query = f"SELECT count(*) FROM step WHERE change_id = ({_NEXT_CHANGE_QUERIES[direction]})"
    return int(connection.execute(query).fetchone()[0])


def swap_next_change(transaction: Transaction, direction: UndoDirection) -> UndoResult:
    """Undo or redo the next change. A change with a conflict is dropped from the history."""
    connection = transaction.connection
    query = f"SELECT id, label FROM change WHERE id = ({_NEXT_CHANGE_QUERIES[direction]})"
    change_row = connection.execute(query).fetchone()
    if change_row is None:
        raise TactError(f"There is nothing to {direction}.")
    change_id, label = change_row
    query = "SELECT id, calendar_id, uid, expected, other FROM step WHERE change_id = ? ORDER BY id"
    steps = list(map(_UndoStep._make, connection.execute(query, (change_id,))))
    step_swapper = _StepSwapper(transaction, steps)
    conflict = step_swapper.find_conflict()
    if conflict:
        # The change can never be applied again, and must not block the changes beyond it.
        connection.execute("DELETE FROM change WHERE id = ?", (change_id,))
    else:
        step_swapper.swap_steps()
        connection.execute("UPDATE change SET undone = NOT undone WHERE id = ?", (change_id,))
        OutboxRepository(connection).requeue_items(change_id)
    return UndoResult(label=label, conflict=conflict)


class _StepSwapper:
    """Validates and applies the steps of one change."""

    def __init__(self, transaction: Transaction, steps: list[_UndoStep]) -> None:
        self._connection = transaction.connection
        self._transaction = transaction
        self._steps = steps
        self._step_keys: set[StepKey] = {(step.calendar_id, step.uid) for step in steps}
        self._calendar_records = load_calendar_records(self._connection)
        self._current_versions = self._load_current_versions()

    def find_conflict(self) -> str | None:
        """Return the first reason why the current state does not match the steps, if any."""
        for step in self._steps:
            if step.uid is None:
                conflict = self._find_calendar_conflict(step)
            else:
                conflict = self._find_item_conflict(step)
            if conflict:
                return conflict
        return None

    def swap_steps(self) -> None:
        # Foreign keys require a calendar to be restored before its items and deleted after them.
        calendar_steps = [step for step in self._steps if step.uid is None]
        for step in calendar_steps:
            if step.other is not None:
                save_calendar_record(self._connection, decode_calendar(step.other))
        for step in self._steps:
            if step.uid is not None:
                self._swap_item(step)
        self._transaction.flush_writes()
        for step in calendar_steps:
            if step.other is None:
                delete_calendar_record(self._connection, step.calendar_id)
            self._update_step(step.id, expected=step.other, other=step.expected)

    def _load_current_versions(self) -> dict[StepKey, ItemVersion]:
        if len(self._steps) > _MAX_SINGLE_QUERY_COUNT:
            return {
                (calendar_id, version.uid): version
                for calendar_id in {step.calendar_id for step in self._steps}
                for version in self._transaction.list_versions(calendar_id)
            }
        versions: dict[StepKey, ItemVersion] = {}
        for calendar_id, uid in self._step_keys:
            version = None if uid is None else self._transaction.find_version(calendar_id, uid)
            if version:
                versions[calendar_id, uid] = version
        return versions

    def _find_item_conflict(self, step: _UndoStep) -> str | None:
        has_calendar_step = (step.calendar_id, None) in self._step_keys
        if step.calendar_id not in self._calendar_records and not has_calendar_step:
            return "its calendar has been deleted"
        version = self._current_versions.get((step.calendar_id, step.uid))
        if version is None:
            return None if step.expected is None else "the event has been deleted since"
        if version.digest != step.expected:
            return f"{quote_text(version.parse_item().title)} has been changed since"
        return None

    def _find_calendar_conflict(self, step: _UndoStep) -> str | None:
        calendar_record = self._calendar_records.get(step.calendar_id)
        current_state = encode_calendar(calendar_record) if calendar_record else None
        if current_state != step.expected:
            return "the calendar has been changed since"
        if step.other is None:
            summaries = self._transaction.list_summaries(step.calendar_id)
            item_keys = {(summary.calendar_id, summary.uid) for summary in summaries}
            if item_keys <= self._step_keys:
                return None
            return "other events have been added to the calendar since"
        restored_name = decode_calendar(step.other).name
        for other_record in self._calendar_records.values():
            if other_record.name == restored_name and other_record.id != step.calendar_id:
                return f"another calendar is now named {quote_text(restored_name)}"
        return None

    def _swap_item(self, step: _UndoStep) -> None:
        current_version = self._current_versions.get((step.calendar_id, step.uid))
        expected_digest = None
        if step.other:
            # Reminders that fell due while this version was absent must not be delivered now.
            received_at = int(self._transaction.now.timestamp())
            version = decode_version(step.other)._replace(received_at=received_at)
            self._transaction.write_version(
                step.calendar_id, version.parse_item(), version, current_version
            )
            expected_digest = version.digest
        elif current_version:
            self._transaction.revert_insertion(step.calendar_id, current_version)
        current_state = encode_version(current_version) if current_version else None
        self._update_step(step.id, expected=expected_digest, other=current_state)

    def _update_step(self, step_id: int, *, expected: str | None, other: str | None) -> None:
        statement = "UPDATE step SET expected = ?, other = ? WHERE id = ?"
        self._connection.execute(statement, (expected, other, step_id))
