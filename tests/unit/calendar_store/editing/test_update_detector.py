from support.calendars import OWN_ADDRESS, make_event, make_ics

TOMORROW_LINES = ("DTSTART:20270105T100000Z", "DURATION:PT1H")
INVITATION = make_event(
    *TOMORROW_LINES,
    "ORGANIZER:mailto:boss@example.org",
    f"ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:{OWN_ADDRESS}",
    uid="a",
    title="A",
)
OVERLAPPING_EVENT = make_event(*TOMORROW_LINES, uid="b", title="B")


def list_update_fields(calendars):
    updates = calendars.reader.list_updates(0)
    return [(update.kind, update.title, update.detail) for update in updates]


def test_detector_reports_nothing_on_first_import(calendars):
    calendars.import_ics(make_ics(INVITATION, OVERLAPPING_EVENT))
    assert list_update_fields(calendars) == []


def test_detector_reports_overlap_on_later_import(calendars):
    calendars.import_ics(make_ics(INVITATION, OVERLAPPING_EVENT))
    new_event = make_event(*TOMORROW_LINES, uid="c", title="C")
    calendars.import_ics(make_ics(INVITATION, OVERLAPPING_EVENT, new_event))
    assert list_update_fields(calendars) == [("overlap", "C", "A")]


def test_detector_reports_overlap_of_two_new_events_once(calendars):
    calendars.import_ics(make_ics(make_event("DTSTART:20270301T100000Z")), calendar_name="Work")
    calendars.import_ics(make_ics(INVITATION, OVERLAPPING_EVENT), calendar_name="Work")
    assert list_update_fields(calendars) == [("invitation", "A", ""), ("overlap", "A", "B")]


def test_detector_reports_no_overlap_of_event_that_outlook_marks_free(calendars):
    calendars.import_ics(make_ics(OVERLAPPING_EVENT))
    calendars.import_ics(make_ics(make_event(*TOMORROW_LINES, "X-MICROSOFT-CDO-BUSYSTATUS:FREE")))
    assert list_update_fields(calendars) == []
