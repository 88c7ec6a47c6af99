"""The VTIMEZONEs of an export, an upload or a message."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from icalendar import Calendar, Timezone

from support.items import make_component_text
from tactful.calendar_store.ical.serializer import serialize_calendar
from tactful.calendar_store.ical.zones.resolver import resolve_zone


def serialize_vtimezone(zone_key, starts, *lines, zone_text=""):
    texts = [make_component_text(f"DTSTART;TZID={zone_key}:{start}", *lines) for start in starts]
    data = serialize_calendar([(text, zone_text) for text in texts])
    (vtimezone,) = Calendar.from_ical(data).walk("VTIMEZONE")
    return vtimezone


def approximate_like_outlook(vtimezone):
    """Apply the latest STANDARD and DAYLIGHT to every year (MS-OXCICAL, 2.1.3.1.1.19)."""
    approximation = Timezone(TZID="Outlook")
    for name in ("STANDARD", "DAYLIGHT"):
        if observances := vtimezone.walk(name):
            approximation.add_component(max(observances, key=lambda child: child.DTSTART))
    text = approximation.to_ical().decode().replace("\r\n", "\n")
    assert "RDATE" not in text
    return resolve_zone("Outlook", re.sub(r"DTSTART:\d{4}", "DTSTART:1970", text))


@pytest.mark.parametrize(
    ("zone_key", "starts"),
    [
        ("Europe/Berlin", ["20270326T100000", "20270329T100000"]),
        ("Australia/Sydney", ["20270101T100000", "20270701T100000"]),
        ("Asia/Tokyo", ["20270301T100000"]),
        ("Asia/Jerusalem", ["20280327T100000", "20300701T100000"]),
        ("Asia/Jerusalem", ["20300325T100000"]),
        ("America/Sao_Paulo", ["20150701T100000", "20270115T100000"]),
        ("Africa/Casablanca", ["20120115T100000", "20250310T100000"]),
    ],
)
def test_vtimezone_is_exact_and_fits_outlook_approximation(zone_key, starts):
    vtimezone = serialize_vtimezone(zone_key, starts)
    expected_zone = ZoneInfo(zone_key)
    text = vtimezone.to_ical().decode().replace("\r\n", "\n")
    assert resolve_zone(zone_key, text) is expected_zone
    wall_times = list(map(datetime.fromisoformat, starts))
    later_times = [wall_times[0] + timedelta(days=day_count) for day_count in range(0, 9000, 3)]
    for zone, times in [
        (resolve_zone("Unnamed", text), later_times),
        (vtimezone.to_tz(lookup_tzid=False), later_times[::20]),
        (approximate_like_outlook(vtimezone), wall_times),
    ]:
        assert list(map(zone.utcoffset, times)) == list(map(expected_zone.utcoffset, times))


def test_vtimezone_of_old_series_gives_outlook_current_offset():
    vtimezone = serialize_vtimezone("America/Sao_Paulo", ["20150115T100000"], "RRULE:FREQ=WEEKLY")
    zone = approximate_like_outlook(vtimezone)
    assert zone.utcoffset(datetime(2027, 1, 15)) == timedelta(hours=-3)


def test_vtimezone_replaces_stored_transition_list_of_iana_zone():
    zone_text = Timezone.from_tzid("Europe/Berlin").to_ical().decode().replace("\r\n ", "")
    zone_text = "\n".join(zone_text.splitlines())
    vtimezone = serialize_vtimezone("Europe/Berlin", ["20270301T100000"], zone_text=zone_text)
    rules = [child["RRULE"].to_ical() for child in vtimezone.subcomponents]
    assert rules == [b"FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3", b"FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10"]
