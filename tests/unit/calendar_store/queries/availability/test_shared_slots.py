"""`find_shared_slots`, against a model that tests each quarter of an hour."""

from datetime import UTC, date, datetime, time, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from support.calendars import BERLIN, make_event, make_ics
from tactful.calendar_store.models import CalendarOwner
from tactful.calendar_store.queries.availability.shared_slots import SlotQuery, find_shared_slots

STEP = timedelta(minutes=15)
ADDRESS = "bob@example.org"
# Clocks change on 14 March in New York, on 28 March in Berlin and on 4 April in Sydney.
FIRST_DAY = date(2027, 3, 11)
DAY_COUNT = 28
ZONE_KEYS = ["America/New_York", "Asia/Kathmandu", "Australia/Sydney", "Pacific/Kiritimati"]
RANGE_START = datetime(2027, 3, 10, 23, tzinfo=UTC)


def import_calendar(calendars, name, events, owner=None):
    calendars.import_ics(make_ics(*events), calendar_name=name)
    calendar = calendars.reader.get_calendar(name)
    calendars.editor.update_calendar(calendar._replace(owner=owner, is_hidden=bool(owner)))


def find_slots(calendars, hours, first_day=FIRST_DAY, day_count=DAY_COUNT):
    query = SlotQuery([ADDRESS], first_day, day_count, STEP, hours, (time(9), time(17)))
    return find_shared_slots(calendars.reader, query, pytest.fail)


def list_steps(start, end):
    start = start.astimezone(UTC)
    return [start + index * STEP for index in range((end.astimezone(UTC) - start) // STEP)]


def is_working(instant, zone, hours):
    local_time = instant.astimezone(zone)
    start_time, end_time = hours
    if start_time < end_time:
        return local_time.weekday() < 5 and start_time <= local_time.time() < end_time
    if local_time.time() < end_time:
        return (local_time.weekday() - 1) % 7 < 5
    return local_time.weekday() < 5 and local_time.time() >= start_time


@pytest.mark.parametrize("seed", range(8))
def test_find_shared_slots_matches_model_across_clock_changes(calendars, seed):
    rng = Random(seed)
    own_hours = (time(rng.randint(0, 9)), time(rng.randint(17, 23), 30))
    owner = CalendarOwner(
        ADDRESS, ZONE_KEYS[seed % 4], (time(rng.choice([5, 9, 21])), time(rng.choice([7, 18])))
    )
    busy_steps = set()
    for name, calendar_owner in (("Mine", None), ("Bob", owner)):
        events = []
        for index in range(30):
            start = RANGE_START + rng.randrange(DAY_COUNT * 96) * STEP
            end = start + rng.choice([0, 1, 4, 10, 120]) * STEP
            lines = [f"DTSTART:{start:%Y%m%dT%H%M%SZ}", f"DTEND:{end:%Y%m%dT%H%M%SZ}"]
            events.append(make_event(*lines, uid=f"{name}{index}"))
            busy_steps.update(list_steps(start, end))
        import_calendar(calendars, name, events, calendar_owner)
    expected_steps = [
        step
        for step in list_steps(*calendars.reader.get_day_bounds(FIRST_DAY, DAY_COUNT))
        if step not in busy_steps
        and is_working(step, BERLIN, own_hours)
        and is_working(step, ZoneInfo(owner.zone_key), owner.hours)
    ]
    assert [*list_steps(*slot) for slot in find_slots(calendars, own_hours).slots] == expected_steps


@pytest.mark.parametrize(
    ("lines", "expected_spans"),
    [
        (["DTSTART;VALUE=DATE:20270311", "TRANSP:OPAQUE"], ["16-23"]),
        (["DTSTART:20270311T100000", "DURATION:PT1H"], ["00-02", "03-23"]),
        (
            [
                "DTSTART:20270311T100000Z",
                "DURATION:PT1H",
                f"ATTENDEE;PARTSTAT=DECLINED:mailto:{ADDRESS}",
            ],
            ["00-23"],
        ),
    ],
)
def test_find_shared_slots_reads_events_as_their_owner(calendars, lines, expected_spans):
    owner = CalendarOwner(ADDRESS, "Asia/Tokyo", (time(), time()))
    import_calendar(calendars, "Bob", [make_event(*lines)], owner)
    slots = find_slots(calendars, (time(), time(23)), day_count=1).slots
    assert [f"{start:%H}-{end:%H}" for start, end in slots] == expected_spans
