"""Stores the private note and reminders of an event in a feed."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from tactful.calendar_store.calendar_names import require_calendar
from tactful.calendar_store.editing.calendars import MAX_DEFAULT_REMINDER
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.annotations import (
    extract_annotation,
    replace_annotation,
)
from tactful.calendar_store.models import ItemRef
from tactful.calendar_store.storage.store import CalendarStore
from tactful.calendar_store.storage.versions import LocalChange
from tactful.calendar_store.text import quote_text, sanitize_text

_FEED_QUERY = """
    SELECT 1 FROM source JOIN link ON source_id = source.id
    WHERE kind = 'feed' AND calendar_id = ?"""


def annotate_item(
    store: CalendarStore,
    ref: ItemRef,
    *,
    notes: Mapping[str, str] = frozendict(),
    lead_times: Sequence[timedelta] | None = None,
) -> None:
    """Replace the private `notes`, and `lead_times` unless that is None, as one undo step.

    `notes` has a note by recurrence id, which is empty for the note of the whole item.
    """
    if not all(timedelta() <= lead_time <= MAX_DEFAULT_REMINDER for lead_time in lead_times or ()):
        raise TactError(
            f"A private reminder must be 0 to {MAX_DEFAULT_REMINDER.days} days before the start."
        )
    with store.begin_transaction() as transaction:
        calendar = require_calendar(transaction.list_calendars(), ref.calendar)
        version = transaction.find_version(calendar.id, ref.uid)
        if version is None:
            raise TactError("The event no longer exists.")
        item = version.parse_item()
        old_annotation = extract_annotation(item)
        # A read-only share could become writable, and would then receive the note.
        is_feed = bool(transaction.connection.execute(_FEED_QUERY, (calendar.id,)).fetchone())
        # An item keeps its annotation when an account replaces its feed.
        if not is_feed and old_annotation.is_empty:
            raise TactError(
                f"Calendar {quote_text(calendar.name)} is not a feed, so it takes no private notes."
            )
        annotation = old_annotation
        if lead_times is not None:
            annotation = annotation._replace(lead_times=tuple(dict.fromkeys(lead_times)))
        for recurrence_id, note in notes.items():
            annotation = annotation.replace_note(recurrence_id, note.strip())
        if annotation == old_annotation:
            return
        transaction.undo_label = f"Annotate {sanitize_text(item.title)}"
        is_unedited = annotation.is_empty and is_feed
        transaction.save_item(
            calendar.id,
            replace_annotation(item, annotation),
            version,
            local_change=LocalChange.NONE if is_unedited else LocalChange.EDITED,
            imported_digest=version.imported_digest,
        )
