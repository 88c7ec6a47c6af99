"""The features that are extracted from an event's iCalendar properties."""

import pytest

from support.assistant import AssistantHarness, make_reminder_time
from support.calendars import OWN_ADDRESS, make_datetime, make_event, make_ics
from tactful.assistant.features.event_types import classify_event
from tactful.assistant.features.title_words import split_title
from tactful.calendar_store.models import Attendee, CalendarOwner, EventDraft

INVITATION_LINES = (
    "DTSTART:20270104T080000Z",
    "DURATION:PT1H",
    "RRULE:FREQ=WEEKLY",
    "TRANSP:TRANSPARENT",
    "LOCATION:Microsoft Teams-Besprechung",
    "ORGANIZER:mailto:boss@mail.example.org",
    f"ATTENDEE;ROLE=OPT-PARTICIPANT;PARTSTAT=TENTATIVE:mailto:{OWN_ADDRESS}",
    "ATTENDEE:mailto:buyer@acme.example",
    "ATTENDEE;CUTYPE=ROOM:mailto:room@resource.example",
)


def extract_situation(assistant, *lines):
    assistant.calendars.import_ics(make_ics(make_event(*lines, title="Run payroll")))
    delivery = assistant.deliver_due(make_reminder_time(0))[0]
    return assistant.deliveries.find_context(delivery.id).situation


def test_situation_describes_invitation(assistant):
    expected_features = {
        "event_type": "meeting",
        "attendees": "2",
        "domains": ["acme.example"],
        "external": "yes",
        "role": "optional",
        "response": "tentative",
        "venue": "call",
        "availability": "free",
        "recurring": "yes",
    }
    situation = extract_situation(assistant, *INVITATION_LINES)
    assert {name: situation[name] for name in expected_features} == expected_features


def test_stored_context_names_nobody_when_learning_is_off(calendars):
    with AssistantHarness(calendars, learning=False) as assistant:
        assert "example" not in str(extract_situation(assistant, *INVITATION_LINES))


@pytest.mark.parametrize(
    ("title", "expected_type"),
    [
        ("Run payroll", "other"),
        ("Dry run of the launch", "other"),
        ("School run", "other"),
        ("Train new hires", "other"),
        ("Morning run", "exercise"),
        ("Train to Leeds", "travel"),
    ],
)
def test_classify_event_prefers_guests_to_keywords(title, expected_type):
    assert classify_event(EventDraft(title=title)) == expected_type
    attendees = (Attendee(address="sam@example.org"),)
    assert classify_event(EventDraft(title=title, attendees=attendees)) == "meeting"


@pytest.mark.parametrize(
    ("title", "expected_words"),
    [
        ("Zoë / me 1:1 (2027): Q2", ("zoe", "1:1", "q2")),
        ("टीम बैठक", ("टीम", "बैठक")),
        ("API定例会", ("api", "定例", "例会")),
    ],
)
def test_split_title_handles_any_script(title, expected_words):
    assert split_title(title) == expected_words


def test_availability_ignores_copy_in_calendar_of_colleague(calendars, assistant):
    time_lines = ("DTSTART:20270105T120000", "DURATION:PT1H")
    calendars.import_ics(make_ics(make_event(*time_lines)), calendar_name="Work")
    free_copy = make_event(*time_lines, "TRANSP:TRANSPARENT")
    calendars.import_ics(make_ics(free_copy), calendar_name="Ada")
    owner = CalendarOwner("ada@example.org")
    calendars.editor.update_calendar(calendars.reader.get_calendar("Ada")._replace(owner=owner))
    delivery = assistant.deliver_single(make_datetime("01-05 11:55"))
    assert assistant.deliveries.find_context(delivery.id).situation["availability"] == "busy"
