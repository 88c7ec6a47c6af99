from datetime import UTC, datetime

import pytest

from support.calendars import make_event, make_ics
from tactful.calendar_store.ical.documents import parse_documents
from tactful.calendar_store.ical.times import parse_time_property
from tactful.calendar_store.ical.zones.names import infer_zone


@pytest.mark.parametrize(
    ("tzid", "expected_utc_hour"),
    [
        ('"(UTC-05:00) Eastern Time (US and Canada)"', 16),
        ("(UTC-05:00) Eastern Time (US & Canada)", 16),
        ('"(GMT-08.00) Pacific Time (US & Canada); Tijuana"', 19),
        ('"(UTC-06:00) Central Time (Mexico)"', 18),
        ('"(UTC-07:00) Arizona"', 19),
        ('"(UTC-04:00) Atlantic Time (Canada)"', 15),
        ('"(GMT) Greenwich Mean Time : Dublin, Edinburgh, Lisbon, London"', 11),
        ("(UTC+01:00) Amsterdam\\, Berlin", 10),
        ("GMT+02:00", 10),
    ],
)
def test_windows_display_name_follows_daylight_saving_time(tzid, expected_utc_hour):
    (document,) = parse_documents(make_ics(make_event(f"DTSTART;TZID={tzid}:20270701T120000")))
    (item,) = document.items
    start = parse_time_property(item.master.get_property("DTSTART"), item.zones)
    assert start == datetime(2027, 7, 1, expected_utc_hour, tzinfo=UTC)


def test_infer_zone_returns_none_when_offset_contradicts_name():
    assert infer_zone("(UTC+10:00) Eastern Time") is None
