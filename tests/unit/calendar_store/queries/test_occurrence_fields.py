"""The user's participation, cancelled occurrences and busy days, as the index reports them."""

from datetime import date

import pytest

from support.calendars import OWN_ADDRESS, make_datetime, make_event, make_ics
from tactful.calendar_store.queries.availability.busy_days import sum_busy_minutes

SPAN_LINES = ("DTSTART:20270315T090000Z", "DTEND:20270315T100000Z")
ORGANIZER_LINE = "ORGANIZER:mailto:organizer@example.org"


def make_attendee_line(status, address=OWN_ADDRESS):
    return f"ATTENDEE;PARTSTAT={status}:mailto:{address}"


@pytest.mark.parametrize(
    ("lines", "expected_participation"),
    [
        ((ORGANIZER_LINE, f"ATTENDEE:mailto:{OWN_ADDRESS.upper()}"), "NEEDS-ACTION"),
        ((ORGANIZER_LINE, make_attendee_line("X-UNKNOWN")), "NEEDS-ACTION"),
        ((ORGANIZER_LINE, make_attendee_line("ACCEPTED")), "ACCEPTED"),
        ((ORGANIZER_LINE, make_attendee_line("TENTATIVE")), "TENTATIVE"),
        ((ORGANIZER_LINE, make_attendee_line("DECLINED")), "DECLINED"),
        ((ORGANIZER_LINE, make_attendee_line("DELEGATED")), None),
        ((ORGANIZER_LINE, make_attendee_line("TENTATIVE", "other@example.org")), None),
        ((f"ORGANIZER:mailto:{OWN_ADDRESS}", make_attendee_line("NEEDS-ACTION")), None),
    ],
)
def test_occurrence_has_users_participation(calendars, lines, expected_participation):
    calendars.import_ics(make_ics(make_event(*SPAN_LINES, *lines)))
    assert calendars.list_occurrences()[0].participation == expected_participation


@pytest.mark.parametrize(
    ("lines", "expected_flags"), [((ORGANIZER_LINE,), [True, False]), ((), [False])]
)
def test_cancelled_override_is_listed_on_request_if_it_has_organizer(
    calendars, lines, expected_flags
):
    override_lines = ("RECURRENCE-ID:20270315T090000Z", "STATUS:CANCELLED")
    calendars.import_ics(
        make_ics(
            make_event(*SPAN_LINES, *lines, "RRULE:FREQ=DAILY;COUNT=2"),
            make_event(*SPAN_LINES, *lines, *override_lines),
        )
    )
    reader = calendars.reader
    occurrences = reader.list_occurrences_on_days(date(2027, 3, 15), 2, include_cancelled=True)
    assert [occurrence.is_cancelled for occurrence in occurrences] == expected_flags
    assert calendars.list_occurrences() == reader.search_occurrences("event") == occurrences[-1:]
    assert [reminder.occurrence for reminder in calendars.list_reminders()] == occurrences[-1:]


def test_search_finds_cancelled_event_only_on_request(calendars):
    calendars.import_ics(make_ics(make_event(*SPAN_LINES, "STATUS:CANCELLED")))
    assert calendars.reader.search_occurrences("event") == []
    assert calendars.reader.search_occurrences("event", include_cancelled=True)[0].is_cancelled


def test_busy_minutes_count_overlap_once_and_split_at_midnight(calendars):
    declined_lines = (ORGANIZER_LINE, make_attendee_line("DECLINED"))
    calendars.import_ics(make_ics(make_event(*SPAN_LINES, *declined_lines)))
    calendars.add_event("Night", make_datetime("03-27 23:00"), 120)
    calendars.add_event("Overlap", make_datetime("03-28 00:30"), 60)
    expected_minutes = {date(2027, 3, 27): 60, date(2027, 3, 28): 90}
    assert sum_busy_minutes(calendars.reader, 2027) == expected_minutes


def test_busy_minutes_include_series_outside_index_window(calendars):
    calendars.import_ics(make_ics(make_event(*SPAN_LINES, "RRULE:FREQ=YEARLY")))
    assert sum_busy_minutes(calendars.reader, 2040) == {date(2040, 3, 15): 60}
