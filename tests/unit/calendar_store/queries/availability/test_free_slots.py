from datetime import date, time, timedelta

import pytest

from support.calendars import make_datetime, make_event, make_ics
from tactful.calendar_store.queries.availability.free_slots import list_free_slots, list_overlaps


@pytest.fixture
def reader(calendars):
    calendars.add_event("Long", make_datetime("03-01 10:00"), minutes=120)
    calendars.add_event("Nested", make_datetime("03-01 10:30"), minutes=30)
    calendars.add_event("After short gap", make_datetime("03-01 12:15"))
    calendars.add_event("All day", date(2027, 3, 1), minutes=24 * 60)
    transparent_event = make_event(
        "DTSTART:20270301T140000Z", "DURATION:PT1H", "TRANSP:TRANSPARENT"
    )
    calendars.import_ics(make_ics(transparent_event))
    return calendars.reader


def test_free_slots_exclude_blocking_events_and_short_gaps(reader):
    slots = list_free_slots(reader, [date(2027, 3, 1)], (time(9), time(17)), timedelta(minutes=30))
    assert slots == [
        (make_datetime("03-01 09:00"), make_datetime("03-01 10:00")),
        (make_datetime("03-01 13:15"), make_datetime("03-01 17:00")),
    ]


def test_overlaps_exclude_adjacent_and_all_day_events(reader):
    overlaps = list_overlaps(reader, make_datetime("03-01 11:00"), make_datetime("03-01 12:15"))
    assert [occurrence.title for occurrence in overlaps] == ["Long"]
