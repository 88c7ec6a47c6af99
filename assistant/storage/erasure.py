"""Erases the assistant's data from the database, its free pages and its backups."""

from contextlib import closing
from math import inf

from sqlalchemy import delete, update
from sqlmodel import Session, col

from tactful.assistant.models import DeliveryStatus
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.migrations import ASSISTANT_SCHEMA
from tactful.assistant.storage.repositories.state import GENERATION_KEYS, StateKey, StateRepository
from tactful.assistant.storage.tables import (
    ActionRow,
    DeliveryRow,
    FiredReminderRow,
    ForegroundIntervalRow,
    ModelRow,
    PresenceRow,
    RuleRow,
    ShortcutRow,
    TrainingRow,
)
from tactful.calendar_store.database.connection import open_connection
from tactful.calendar_store.database.errors import translate_sqlite_errors
from tactful.calendar_store.database.files import get_backup_directory, list_database_copies
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import quote_text

_HISTORY_TABLES = (TrainingRow, ActionRow, ForegroundIntervalRow, RuleRow, ShortcutRow, PresenceRow)


def erase_history(
    database: AssistantDatabase, start_timestamp: float = -inf, end_timestamp: float = inf
) -> None:
    """Erase experiences, rules, activity and deliveries in [`start_timestamp`, `end_timestamp`)."""
    state_repository = StateRepository(database)
    with database.open_session() as session:
        for table in _HISTORY_TABLES:
            timestamp = col(table.timestamp)
            session.exec(
                delete(table).where(timestamp >= start_timestamp, timestamp < end_timestamp)
            )
        for generation_key in GENERATION_KEYS:
            state_repository.invalidate_model_cache(generation_key)
        session.exec(delete(ModelRow))
        state_repository.clear_suggestions()
        _erase_deliveries(session, start_timestamp, end_timestamp, database.get_timestamp())
        checkpoint_timestamp = state_repository.get_value(StateKey.DELIVERY_CHECKPOINT)
        session.exec(
            delete(FiredReminderRow).where(col(FiredReminderRow.expires_at) < checkpoint_timestamp)
        )
    _purge_deleted_data(database)


def erase_foreground_intervals(database: AssistantDatabase) -> None:
    """Erase everything that the sensors recorded, and all cached models."""
    with database.open_session() as session:
        session.exec(delete(ForegroundIntervalRow))
        StateRepository(database).invalidate_model_cache(StateKey.FOREGROUND_GENERATION)
        StateRepository(database).clear_suggestions()
        session.exec(delete(ModelRow))
    _purge_deleted_data(database)


def _erase_deliveries(
    session: Session, start_timestamp: float, end_timestamp: float, current_timestamp: float
) -> None:
    """Delete deliveries. A snoozed or unseen one must still arrive, so only its context goes."""
    decided_at = col(DeliveryRow.decided_at)
    is_in_period = (decided_at >= start_timestamp) & (decided_at < end_timestamp)
    is_snoozed = col(DeliveryRow.status) == DeliveryStatus.SNOOZED
    is_unseen = (
        (col(DeliveryRow.status) == DeliveryStatus.OPEN)
        & col(DeliveryRow.shown_at).is_(None)
        & ~col(DeliveryRow.is_printed)
        & (col(DeliveryRow.expires_at) > current_timestamp)
    )
    session.exec(delete(DeliveryRow).where(is_in_period, ~(is_snoozed | is_unseen)))
    session.exec(
        update(DeliveryRow)
        .where(is_in_period)
        .values(context_json="", feedback="", is_user_present=False, reason="Forgotten.")
    )


def _purge_deleted_data(database: AssistantDatabase) -> None:
    """Remove deleted rows from the file's free pages, its write-ahead log and all copies of it."""
    path = database.path
    if database.fallback_path.exists():
        raise TactError(
            f"The corrupt database {quote_text(str(path))} still contains the data. "
            "Run `tact restore`, then repeat this command."
        )
    with (
        translate_sqlite_errors(path),
        closing(open_connection(path, ASSISTANT_SCHEMA)) as connection,
    ):
        connection.execute("VACUUM")
        is_busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    if is_busy:
        raise TactError(
            f"Database {quote_text(str(path))} is in use by another process. "
            "Close that process, then repeat this command."
        )
    # Copies are deleted last, to include a backup that was started in the meantime.
    for directory in (get_backup_directory(path), path.parent):
        for copy_path in list_database_copies(path, directory):
            copy_path.unlink(missing_ok=True)
    database.create_backup()
