"""The values of the form's calendar field."""

from tactful.calendar_store.calendar_names import select_default_calendar_name
from tactful.calendar_store.editing.calendars import get_draft_kind
from tactful.calendar_store.models import EventDraft
from tactful.ui.tui.core.state import CalendarState


def list_calendar_choices(state: CalendarState, draft: EventDraft) -> list[str]:
    """Return the draft's or the default calendar, then the writable ones, hidden ones last."""
    kind = get_draft_kind(draft)
    calendars = [
        calendar
        for calendar in state.calendars
        if not calendar.is_read_only and calendar.supports_kind(kind)
    ]
    calendars.sort(key=lambda calendar: calendar.is_hidden)
    default_name = select_default_calendar_name(
        state.calendars, state.settings.default_calendar, kind
    )
    first_name = draft.calendar or default_name
    return list(dict.fromkeys([first_name, *(calendar.name for calendar in calendars)]))
