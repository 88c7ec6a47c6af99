"""The simulated calendar of a colleague, with whom the user can find a time."""

from datetime import datetime, timedelta

from tactful.calendar_store.editing.editor import CalendarEditor
from tactful.calendar_store.models import CalendarOwner, EventDraft
from tactful.calendar_store.queries.reader import CalendarReader

COLLEAGUE_NAME = "Director"

_ADDRESS = "director@example.com"
_BUSY_HOURS = (10, 12, 16)  # in the user's zone
_RRULE = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"


def add_colleague_calendar(
    editor: CalendarEditor, reader: CalendarReader, monday: datetime, zone_key: str = ""
) -> None:
    """Add a hidden calendar that is busy from the aware midnight `monday` on."""
    editor.add_calendar(COLLEAGUE_NAME)
    for hour in _BUSY_HOURS:
        start = monday.replace(hour=hour)
        end = start + timedelta(hours=1)
        editor.add_item(
            EventDraft(title="Busy", start=start, end=end, rrule=_RRULE, calendar=COLLEAGUE_NAME)
        )
    owner = CalendarOwner(_ADDRESS, zone_key)
    calendar = reader.get_calendar(COLLEAGUE_NAME)
    editor.update_calendar(calendar._replace(owner=owner, is_hidden=True))
