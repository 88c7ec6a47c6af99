"""The text output of the commands for calendars, items and imports."""

from datetime import timedelta

from tactful.calendar_store.datetimes import DateFormatter, to_local_time
from tactful.calendar_store.models import Calendar, EditScope, EventDraft, Occurrence
from tactful.calendar_store.text import UNTITLED, format_count
from tactful.ui.presentation.events.event_text import (
    format_event_time,
    format_lead_time,
    format_priority,
    list_detail_rows,
)
lazy from tactful.calendar_store.phrases.formatter import format_estimate
lazy from tactful.calendar_store.queries.details import ItemDetails
lazy from tactful.ui.presentation.events.invitation_text import format_titles
lazy from tactful.ui.presentation.occurrences.occurrence_text import format_checkbox
lazy from tactful.ui.presentation.owner_text import format_owner

_MAX_OVERLAP_TITLES = 5


def format_calendar_row(calendar: Calendar, item_count: int, default_name: str) -> list[str]:
    if calendar.owner:
        attributes = [f"belongs to {format_owner(calendar.owner)}"]
    elif calendar.default_reminder is None:
        attributes = ["no reminder"]
    else:
        attributes = [f"reminds {format_lead_time(calendar.default_reminder)}"]
    if calendar.is_hidden:
        attributes.append("hidden")
    if calendar.is_read_only:
        attributes.append("read-only")
    if calendar.is_synced:
        attributes.append("synced")
    if calendar.name == default_name:
        attributes.append("default")
    return [calendar.name, format_count(item_count, "item"), calendar.color, ", ".join(attributes)]


def format_todo_row(todo: ItemDetails, formatter: DateFormatter) -> list[str]:
    return [
        format_checkbox(todo.is_done),
        format_event_time(todo.draft, formatter),
        format_priority(todo.draft.priority),
        format_estimate(todo.draft.estimate),
        f"{todo.draft.title or UNTITLED}  ({todo.ref.calendar})  {todo.ref.uid}",
    ]


def format_details_table(
    item_details: ItemDetails,
    formatter: DateFormatter,
    default_reminder: timedelta | None,
    *,
    is_expanded: bool,
) -> list[tuple[str, str]]:
    """Return (label, line) rows. The continuation lines of a field have an empty label."""
    detail_rows = list_detail_rows(
        item_details, formatter, default_reminder, is_expanded=is_expanded
    )
    return [
        (label if line_index == 0 else "", line)
        for label, text in [("Title", item_details.draft.title), *detail_rows]
        for line_index, line in enumerate(text.split("\n"))
    ]


def format_deletion(draft: EventDraft, scope: EditScope, formatter: DateFormatter) -> str:
    if scope is EditScope.ALL or draft.start is None:
        return f"Deleted: {draft.title or UNTITLED}"
    day_text = formatter.format_date(to_local_time(draft.start, formatter.clock().tzinfo))
    extent = f"on {day_text}" if scope is EditScope.THIS else f"from {day_text} on"
    return f"Deleted: {draft.title or UNTITLED} {extent}"


def format_overlap_warning(overlaps: list[Occurrence]) -> str:
    return f"It overlaps {format_titles(overlaps, _MAX_OVERLAP_TITLES)}."
