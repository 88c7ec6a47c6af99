"""Records that the user joined a meeting. `tact join` uses it, so it imports only the database."""

from tactful.assistant.storage.database import AssistantDatabase
from tactful.calendar_store.models import ItemRef

# The literals are values of `DeliveryStatus`, whose module takes a tenth of that command's time.
_CLOSE_DELIVERIES_STATEMENT = """
    UPDATE delivery SET status = 'answered', wakes = NULL
    WHERE status = 'open' AND calendar = ? AND uid = ? AND recurrence_id = ?"""


def close_joined_deliveries(database: AssistantDatabase, ref: ItemRef) -> None:
    """Mark the open deliveries of the occurrence `ref` as answered, without feedback."""
    with database.open_cursor(is_writable=True) as cursor:
        cursor.execute(_CLOSE_DELIVERIES_STATEMENT, ref)
