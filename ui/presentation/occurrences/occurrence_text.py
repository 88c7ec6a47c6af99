"""The text of an occurrence in a list, as in `tact agenda` and `tact search`."""

from datetime import date

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.text import UNTITLED
from tactful.ui.presentation.occurrences.status_marks import (
    CALL_MARK,
    EventStatus,
    format_status_prefix,
    get_event_status,
)

# Column widths by clock format: the length of "Wed Jan 13 2027 09:00".
_DATETIME_WIDTHS = frozendict({24: 21, 12: 23})


def format_search_result(occurrence: Occurrence, formatter: DateFormatter) -> str:
    start_text = formatter.format_datetime(occurrence.start, show_year=True)
    start_width = _DATETIME_WIDTHS[formatter.clock_hours]
    return f"{start_text:{start_width}}  {format_occurrence(occurrence)}  {occurrence.uid}"


def format_list_time(formatter: DateFormatter, day: date, occurrence: Occurrence) -> str:
    """Return the time of `occurrence` for the list of `day`, or "overdue" if it is carried over."""
    if occurrence.overdue_since:
        return "overdue"
    return formatter.format_span_on_day(day, occurrence.start, occurrence.end)


def format_checkbox(is_checked: bool) -> str:
    return "[x]" if is_checked else "[ ]"


def format_occurrence(occurrence: Occurrence) -> str:
    checkbox = f"{format_checkbox(occurrence.is_completed)} " if occurrence.is_todo else ""
    location = f" @ {occurrence.location}" if occurrence.location else ""
    event_status = get_event_status(occurrence)
    status = "" if event_status is EventStatus.ACCEPTED else f", {event_status.label}"
    prefix = format_status_prefix(occurrence) if status or occurrence.event_type else ""
    call_mark = f" {CALL_MARK}" if occurrence.has_call else ""
    title = f"{prefix}{occurrence.title or UNTITLED}{call_mark}"
    return f"{checkbox}{title}{location}  ({occurrence.calendar}{status})"
