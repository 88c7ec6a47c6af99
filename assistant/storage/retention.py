"""Deletes old rows from the tables that would otherwise grow without bound."""

from tactful.assistant.models import DeliveryStatus
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.repositories.state import StateKey, StateRepository
from tactful.calendar_store.datetimes import SECONDS_PER_DAY

HISTORY_RETENTION_SECONDS = 730 * SECONDS_PER_DAY
FIRED_RETENTION_SECONDS = 90 * SECONDS_PER_DAY
# These rows are kept at any age, so a clock that is years ahead cannot delete recent history.
MIN_REMINDER_ROW_COUNT = 2000
MIN_INTERVAL_ROW_COUNT = 10_000  # all that a rebuild of the usage model reads


def prune_history(database: AssistantDatabase) -> None:
    """Delete old fired keys, deliveries and foreground intervals.

    Ages are measured from the delivery checkpoint, because no expired reminder before it can fire.
    """
    with database.open_cursor(is_writable=True) as cursor:
        checkpoint_timestamp = StateRepository(database).get_value(StateKey.DELIVERY_CHECKPOINT)
        timestamp = min(checkpoint_timestamp, database.get_timestamp())
        parameters = {
            "fired_start": timestamp - FIRED_RETENTION_SECONDS,
            "history_start": timestamp - HISTORY_RETENTION_SECONDS,
            "snoozed": DeliveryStatus.SNOOZED,
        }
        for table, is_expired, order_column, min_row_count in (
            ("fired", "until < :fired_start", "until", MIN_REMINDER_ROW_COUNT),
            (
                "delivery",
                "max(over, raised) < :history_start AND status != :snoozed",
                "id",
                MIN_REMINDER_ROW_COUNT,
            ),
            ("stay", "at < :history_start", "id", MIN_INTERVAL_ROW_COUNT),
        ):
            oldest_kept_value = (
                f"SELECT {order_column} FROM {table} ORDER BY {order_column} DESC"
                f" LIMIT 1 OFFSET {min_row_count - 1}"
            )
            cursor.execute(
                f"DELETE FROM {table}"
                f" WHERE {is_expired} AND {order_column} < ({oldest_kept_value})",
                parameters,
            )
