"""The status and availability that the index derives from each client's properties."""

from datetime import date, time, timedelta

import pytest

from support.calendars import make_alarm, make_event, make_ics
from tactful.calendar_store.queries.availability.free_slots import list_free_slots
from tactful.calendar_store.queries.details import list_todos
from tactful.calendar_store.zone_database import refresh_zone_database

ALL_DAY = "DTSTART;VALUE=DATE:20270301"
TIMED_EVENT_PROPERTIES = "DTSTART:20270301T000000Z\nDURATION:PT20H"


@pytest.mark.parametrize(
    ("lines", "expected_free"),
    [
        ([ALL_DAY], True),
        ([ALL_DAY, "TRANSP:OPAQUE"], False),
        ([ALL_DAY, "X-MICROSOFT-CDO-BUSYSTATUS:OOF"], False),
        ([TIMED_EVENT_PROPERTIES, "TRANSP:OPAQUE", "X-MICROSOFT-CDO-BUSYSTATUS:FREE"], True),
        ([TIMED_EVENT_PROPERTIES, "X-MICROSOFT-CDO-BUSYSTATUS:TENTATIVE"], False),
    ],
)
def test_list_free_slots_reads_busy_status(calendars, lines, expected_free):
    calendars.import_ics(make_ics(make_event(*lines)))
    hours = (time(9), time(17))
    slots = list_free_slots(calendars.reader, [date(2027, 3, 1)], hours, timedelta(minutes=30))
    assert bool(slots) == expected_free


@pytest.mark.parametrize(
    ("lines", "expected_done", "expected_overdue_count"),
    [
        (["DUE:20270101", "PERCENT-COMPLETE:100"], True, 0),
        (["DUE:20270101", "STATUS:NEEDS-ACTION", "COMPLETED:20260101T000000Z"], False, 1),
        (["DTSTART:20270101"], False, 0),
        (["DTSTART:20270101", make_alarm("PT9H")], False, 0),
        (["DTSTART:20270101", make_alarm("PT9H\nREPEAT:1\nDURATION:PT5M")], False, 0),
        (["DTSTART:20270101", "DURATION:P1D", make_alarm("PT9H")], False, 1),
    ],
)
def test_todo_state_follows_rfc_5545(calendars, lines, expected_done, expected_overdue_count):
    calendars.import_ics(make_ics(make_event(*lines, kind="VTODO")))
    assert list_todos(calendars.reader, include_done=True)[0].is_done == expected_done
    assert calendars.reader.count_overdue_todos() == expected_overdue_count


def test_todo_without_due_time_keeps_alarm_relative_to_start(calendars):
    calendars.import_ics(make_ics(make_event(ALL_DAY, make_alarm("PT8H"), kind="VTODO")))
    assert calendars.list_reminder_times() == ["03-01 08:00"]


def test_reader_rebuilds_index_of_earlier_format(calendars):
    calendars.import_ics(make_ics(make_event(ALL_DAY)))
    with calendars.store.begin_transaction() as transaction:
        transaction.connection.execute("UPDATE occurrence SET busy = 1")
        transaction.connection.execute(
            "UPDATE index_stamp SET zone_database = ?", (refresh_zone_database(),)
        )
    assert not calendars.list_occurrences()[0].is_busy
