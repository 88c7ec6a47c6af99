"""The simulated working week of an engineering manager, as an iCalendar export.

It has what makes a work calendar hard to display: overlaps, invitations in every state, a meeting
with 40 guests, the providers' boilerplate, working locations, a week on call and three time zones.
"""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import icalendar

from tactful.calendar_store.editing.editor import CalendarEditor
from tactful.calendar_store.ical.status import (
    EVENT_TYPE_PROPERTY,
    FOCUS_EVENT_TYPE,
)
from tactful.calendar_store.models import (
    WORKING_LOCATION_EVENT_TYPE,
    ItemStatus,
    ParticipationStatus,
)
from tactful.calendar_store.transfer.importer import import_files
from tactful.calendar_store.transfer.input_files import InputFile

OWN_ADDRESS = "manager@example.com"
SERIES_HISTORY_DURATION = timedelta(weeks=3)
"""How long before the week its series begin."""

_CALENDAR_NAME = "Work"
_MONDAY, _TUESDAY, _WEDNESDAY, _THURSDAY, _FRIDAY = range(5)
_WEEKLY = "FREQ=WEEKLY"
_WORKING_LOCATIONS = ("Office", "Home", "Office", "Office", "Home")
_GUEST_STATUSES = ("ACCEPTED", "ACCEPTED", "NEEDS-ACTION", "ACCEPTED", "TENTATIVE", "DECLINED")

_GOOGLE_SEPARATOR = f"-::~:~::~{':~' * 36}::~:~::-"
_GOOGLE_NOTES = f"""{{notes}}

{_GOOGLE_SEPARATOR}
Join with Google Meet: {{url}}
Or dial: (US) +1 202-555-0142 PIN: 123456789#

Please do not edit this section.
{_GOOGLE_SEPARATOR}"""
_TEAMS_NOTES = f"""{{notes}}

{"_" * 80}
Microsoft Teams Need help?<https://help.example.com/teams>
Join the meeting now<{{url}}>
Meeting ID: 123 456 789 012
Passcode: a1B2c3
{"_" * 32}
For organizers: Meeting options<https://teams.example.com/meetingOptions>
{"_" * 80}"""
_REVIEW_NOTES = (
    "<b>Agenda</b><ol><li>Storage layout</li><li>Migration and rollback</li></ol>"
    'Read the <a href="https://docs.example.com/storage-proposal">proposal</a> first.'
)


class _Meeting(NamedTuple):
    weekday: int
    start_time: str  # in the user's zone
    minutes: int
    title: str
    organizer: str = ""  # a role; empty if the user organizes it
    participation: ParticipationStatus = ParticipationStatus.ACCEPTED
    guest_count: int = 3
    rrule: str = ""
    location: str = ""  # a meeting with guests and no location has a call
    notes: str = ""
    attachment_name: str = ""
    zone_name: str = ""  # the organizer's, who then uses Teams
    is_cancelled: bool = False


_UNANSWERED = ParticipationStatus.NEEDS_ACTION
_TENTATIVE = ParticipationStatus.TENTATIVE
_DECLINED = ParticipationStatus.DECLINED
_NEW_YORK = "America/New_York"
_KOLKATA = "Asia/Kolkata"

_MEETINGS = (
    _Meeting(
        _MONDAY, "09:00", 15, "Standup", guest_count=7, rrule="FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"
    ),
    _Meeting(_MONDAY, "09:30", 30, "On-call handover", "Operations", zone_name=_KOLKATA),
    _Meeting(_MONDAY, "10:00", 90, "Sprint planning", guest_count=7, rrule=_WEEKLY),
    _Meeting(_MONDAY, "11:00", 60, "Vendor demo", "Purchasing", _DECLINED),
    _Meeting(_MONDAY, "13:00", 30, "1:1 backend lead", guest_count=1, location="Room 2"),
    _Meeting(_MONDAY, "14:00", 60, "Budget", "Finance", attachment_name="Forecast.xlsx"),
    _Meeting(_MONDAY, "16:00", 45, "Leadership sync", "Director", zone_name=_NEW_YORK),
    _Meeting(_TUESDAY, "10:00", 60, "Interview: backend", "Recruiting", attachment_name="CV.pdf"),
    _Meeting(_TUESDAY, "11:00", 30, "Interview debrief", "Recruiting"),
    _Meeting(_TUESDAY, "11:30", 30, "1:1 frontend lead", guest_count=1),
    _Meeting(_TUESDAY, "15:30", 30, "Security training", "Security", _DECLINED, guest_count=25),
    _Meeting(_TUESDAY, "16:00", 30, "1:1 director", "Director", guest_count=0, zone_name=_NEW_YORK),
    _Meeting(_WEDNESDAY, "09:45", 45, "Incident review", "Operations", zone_name=_KOLKATA),
    _Meeting(
        _WEDNESDAY,
        "11:00",
        60,
        "Architecture review",
        "Architect",
        guest_count=11,
        notes=_REVIEW_NOTES,
        attachment_name="Storage proposal.pdf",
    ),
    _Meeting(_WEDNESDAY, "11:00", 90, "Sales kickoff", "Sales", _DECLINED, guest_count=18),
    _Meeting(_WEDNESDAY, "13:00", 30, "1:1 test lead", guest_count=1, location="Room 2"),
    _Meeting(_WEDNESDAY, "14:00", 60, "Roadmap", "Product", notes="Bring your top three."),
    _Meeting(_WEDNESDAY, "14:30", 30, "Hiring sync", "Recruiting", _UNANSWERED),
    _Meeting(_WEDNESDAY, "15:00", 30, "Design critique", "Design", _TENTATIVE, location="Studio"),
    _Meeting(_THURSDAY, "09:30", 30, "Platform sync", "Platform", zone_name=_KOLKATA),
    _Meeting(_THURSDAY, "10:00", 30, "Release go/no-go", "Product", is_cancelled=True),
    _Meeting(_THURSDAY, "11:00", 60, "Customer call", "Sales", rrule=_WEEKLY),
    _Meeting(_THURSDAY, "13:00", 120, "Calibration", "Director", location="Board room"),
    _Meeting(_THURSDAY, "14:00", 60, "Interview: mobile", "Recruiting", _UNANSWERED),
    _Meeting(_THURSDAY, "14:30", 60, "API guild", "Architect", _TENTATIVE, guest_count=14),
    _Meeting(_THURSDAY, "16:00", 60, "All hands", "Director", guest_count=38, zone_name=_NEW_YORK),
    _Meeting(_FRIDAY, "10:00", 30, "1:1 mobile lead", guest_count=1),
    _Meeting(_FRIDAY, "11:00", 45, "Offsite planning", "Director", _UNANSWERED),
    _Meeting(_FRIDAY, "14:00", 60, "Sprint demo", guest_count=16, notes="Five minutes a team."),
    _Meeting(_FRIDAY, "15:00", 60, "Retro", guest_count=7, rrule=_WEEKLY),
    _Meeting(_FRIDAY, "16:00", 30, "Metrics review", "Product", zone_name=_NEW_YORK),
)
# (title, weekday on which it is due, PRIORITY, estimate in minutes)
_TODOS = (
    ("Approve expenses", _TUESDAY, 0, 15),
    ("Write the incident report", _THURSDAY, 1, 60),
    ("Draft the hiring plan", _FRIDAY, 5, 90),
)


def import_working_week(editor: CalendarEditor, monday: datetime) -> None:
    """Add the week that starts at the aware midnight `monday`.

    The editor's own addresses must contain `OWN_ADDRESS`.
    """
    document = icalendar.Calendar()
    document.add("X-WR-CALNAME", _CALENDAR_NAME)
    components = [
        *(_build_meeting(meeting, monday) for meeting in _MEETINGS),
        *_build_background_events(monday),
        *_build_todos(monday.date()),
    ]
    for index, component in enumerate(components):
        component.add("UID", f"simulated-{index}@example.com")
        component.add("DTSTAMP", (monday - SERIES_HISTORY_DURATION).astimezone(UTC))
        document.add_component(component)
    input_file = InputFile(label=_CALENDAR_NAME, data=document.to_ical())
    import_files(editor.store, [input_file], editor.config)


def _build_event(title: str, start: date, duration: timedelta) -> icalendar.Event:
    event = icalendar.Event()
    event.add("SUMMARY", title)
    event.add("DTSTART", start)
    event.add("DTEND", start + duration)
    return event


def _build_meeting(meeting: _Meeting, monday: datetime) -> icalendar.Event:
    day = monday + timedelta(days=meeting.weekday)
    if meeting.rrule:
        day -= SERIES_HISTORY_DURATION
    start = datetime.combine(day, time.fromisoformat(meeting.start_time), monday.tzinfo)
    if meeting.zone_name:
        start = start.astimezone(ZoneInfo(meeting.zone_name))
    event = _build_event(meeting.title, start, timedelta(minutes=meeting.minutes))
    slug = "-".join(filter(str.isalpha, meeting.title.lower().split()))
    notes = meeting.notes
    if meeting.location:
        event.add("LOCATION", meeting.location)
    elif meeting.zone_name:
        url = f"https://teams.example.com/meet/{slug}"
        event.add("X-MICROSOFT-SKYPETEAMSMEETINGURL", url)
        notes = _TEAMS_NOTES.format(notes=notes, url=url)
    else:
        url = f"https://meet.example.com/{slug}"
        event.add("X-GOOGLE-CONFERENCE", url)
        notes = _GOOGLE_NOTES.format(notes=notes, url=url)
    if notes:
        event.add("DESCRIPTION", notes.strip())
    if meeting.rrule:
        event.add("RRULE", icalendar.vRecur.from_ical(meeting.rrule))
    if meeting.attachment_name:
        parameters = {"FILENAME": meeting.attachment_name}
        event.add("ATTACH", f"https://files.example.com/{slug}", parameters)
    if meeting.is_cancelled:
        event.add("STATUS", ItemStatus.CANCELLED.value)
    _add_participants(event, meeting)
    return event


def _add_participants(event: icalendar.Event, meeting: _Meeting) -> None:
    def add_attendee(address: str, name: str, status: str) -> None:
        event.add("ATTENDEE", f"mailto:{address}", {"CN": name, "PARTSTAT": status})

    organizer_name = meeting.organizer or "Manager"
    organizer_address = f"{organizer_name.lower()}@example.com"
    event.add("ORGANIZER", f"mailto:{organizer_address}", {"CN": organizer_name})
    add_attendee(organizer_address, organizer_name, ParticipationStatus.ACCEPTED.value)
    if meeting.organizer:
        add_attendee(OWN_ADDRESS, "Manager", meeting.participation.value)
    for index in range(meeting.guest_count):
        status = _GUEST_STATUSES[index % len(_GUEST_STATUSES)]
        add_attendee(f"engineer{index + 1}@example.com", f"Engineer {index + 1}", status)


def _build_background_events(monday: datetime) -> Iterator[icalendar.Event]:
    """Yield the week on call, the working locations and the focus time."""
    on_call = _build_event("On call", monday.replace(hour=10), timedelta(weeks=1))
    on_call.add("TRANSP", "TRANSPARENT")
    yield on_call
    for weekday, location in enumerate(_WORKING_LOCATIONS):
        event = _build_event(location, monday.date() + timedelta(days=weekday), timedelta(days=1))
        event.add(EVENT_TYPE_PROPERTY, WORKING_LOCATION_EVENT_TYPE)
        event.add("TRANSP", "TRANSPARENT")
        yield event
    focus_start = (monday + timedelta(days=_TUESDAY)).replace(hour=13, minute=30)
    focus_time = _build_event("Focus time", focus_start, timedelta(hours=2))
    focus_time.add(EVENT_TYPE_PROPERTY, FOCUS_EVENT_TYPE)
    yield focus_time


def _build_todos(monday: date) -> Iterator[icalendar.Todo]:
    for title, weekday, priority, estimate_minutes in _TODOS:
        todo = icalendar.Todo()
        todo.add("SUMMARY", title)
        todo.add("DUE", monday + timedelta(days=weekday))
        todo.add("PRIORITY", priority)
        todo.add("ESTIMATED-DURATION", icalendar.vDuration(timedelta(minutes=estimate_minutes)))
        yield todo
