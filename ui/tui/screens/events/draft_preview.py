"""One-line previews of a draft's overlaps and recurrence."""

from datetime import date

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.models import EventDraft
from tactful.calendar_store.phrases.formatter import format_recurrence
from tactful.calendar_store.queries.availability.free_slots import list_draft_overlaps
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.ui.presentation.events.invitation_text import format_conflicts
lazy from tactful.calendar_store.queries.details import list_rrule_dates

_MAX_OVERLAP_CHECK_DAYS = 31
_MAX_LISTED_TITLES = 2
_MAX_LISTED_DATES = 3
_MAX_EXPANDED_DATES = 1000


def format_overlap_warning(
    reader: CalendarReader, draft: EventDraft, excluded_uid: str = ""
) -> str:
    """Name the events that `draft` overlaps. Return "" if there are none or it is very long."""
    if not draft.start or not draft.end:
        return ""
    if draft.end.toordinal() - draft.start.toordinal() > _MAX_OVERLAP_CHECK_DAYS:
        return ""
    return format_conflicts(list_draft_overlaps(reader, draft, excluded_uid), _MAX_LISTED_TITLES)


def format_recurrence_preview(
    draft: EventDraft, series_start: date | None, formatter: DateFormatter
) -> str:
    """Describe the RRULE and list its next dates. A COUNT runs from `series_start`, if given."""
    if not draft.rrule or not draft.start:
        return ""
    if series_start and "COUNT" in draft.rrule:
        series_dates = list_rrule_dates(draft.rrule, series_start, _MAX_EXPANDED_DATES)
        dates = [day for day in series_dates if day.toordinal() >= draft.start.toordinal()]
    else:
        dates = list_rrule_dates(draft.rrule, draft.start, _MAX_LISTED_DATES + 1)
    date_texts = [formatter.format_date(day) for day in dates[:_MAX_LISTED_DATES]]
    if len(dates) > _MAX_LISTED_DATES:
        date_texts.append("…")
    return f"{format_recurrence(draft.rrule, draft.start)}: {', '.join(date_texts) or 'no dates'}"
