from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from tactful.calendar_store.datetimes import (
    DateFormatter,
    add_elapsed_time,
    add_months,
    compute_end,
    format_basic_iso,
    get_elapsed_time,
    parse_iso_time,
    to_datetime,
    to_local_time,
)

BERLIN = ZoneInfo("Europe/Berlin")
MONDAY = date(2027, 1, 4)
BEFORE_DST_GAP = datetime(2027, 3, 28, 1, tzinfo=BERLIN)
AFTER_DST_GAP = datetime(2027, 3, 28, 3, tzinfo=BERLIN)


def make_formatter(clock_hours=24, date_order="dmy"):
    return DateFormatter(clock_hours, date_order, lambda: datetime(2027, 1, 6, tzinfo=BERLIN))


@pytest.mark.parametrize(
    ("value", "expected_text"),
    [
        pytest.param(MONDAY, "2027-01-04T00:00:00+01:00", id="date"),
        pytest.param(datetime(2027, 1, 4, 9), "2027-01-04T09:00:00+01:00", id="floating"),
        pytest.param(datetime(2027, 1, 4, 9, tzinfo=UTC), "2027-01-04T09:00:00+00:00", id="aware"),
    ],
)
def test_to_datetime_attaches_zone_unless_aware(value, expected_text):
    assert to_datetime(value, BERLIN).isoformat() == expected_text


def test_to_local_time_converts_aware_value():
    assert to_local_time(datetime(2027, 1, 4, 9, tzinfo=UTC), BERLIN).hour == 10


def test_to_local_time_keeps_date():
    assert to_local_time(MONDAY, BERLIN) is MONDAY


def test_add_elapsed_time_skips_dst_gap():
    assert add_elapsed_time(BEFORE_DST_GAP, timedelta(hours=1)) == AFTER_DST_GAP


def test_get_elapsed_time_excludes_dst_gap():
    assert get_elapsed_time(BEFORE_DST_GAP, AFTER_DST_GAP) == timedelta(hours=1)


def test_compute_end_returns_date_for_all_day_start():
    assert compute_end(MONDAY, timedelta(days=2)) == date(2027, 1, 6)


def test_format_basic_iso_pads_year_and_omits_zone_and_microseconds():
    assert format_basic_iso(datetime(987, 1, 4, 9, 0, 0, 5, BERLIN)) == "09870104T090000"


@pytest.mark.parametrize(
    ("hour", "expected_text"), [(0, "12:05am"), (9, "9:05am"), (12, "12:05pm"), (23, "11:05pm")]
)
def test_format_time_uses_12_hour_clock(hour, expected_text):
    assert make_formatter(clock_hours=12).format_time(time(hour, 5)) == expected_text


def test_format_date_puts_month_first_for_mdy():
    assert make_formatter(date_order="mdy").format_date(MONDAY) == "Mon Jan 4"


@pytest.mark.parametrize(
    ("day", "show_year", "expected_text"),
    [
        pytest.param(MONDAY, None, "Mon 4 Jan", id="current-year"),
        pytest.param(date(2028, 1, 4), None, "Tue 4 Jan 2028", id="other-year"),
        pytest.param(MONDAY, True, "Mon 4 Jan 2027", id="forced"),
        pytest.param(date(2028, 1, 4), False, "Tue 4 Jan", id="suppressed"),
    ],
)
def test_format_date_shows_year_when_needed(day, show_year, expected_text):
    assert make_formatter().format_date(day, show_year=show_year) == expected_text


@pytest.mark.parametrize(
    ("start_text", "end_text", "expected_text"),
    [
        ("2027-01-04", "2027-01-05", "Mon 4 Jan"),
        ("2027-01-04", "2027-01-07", "Mon 4 Jan – Wed 6 Jan"),
        ("2027-01-04T09:00", "2027-01-04T09:00", "Mon 4 Jan 09:00"),
        ("2027-01-04T22:00", "2027-01-05T02:00", "Mon 4 Jan 22:00–02:00"),
        ("2027-01-04T09:00", "2027-01-05T09:00", "Mon 4 Jan 09:00 – Tue 5 Jan 09:00"),
    ],
    ids=["one-day", "several-days", "zero-duration", "overnight", "24-hours"],
)
def test_format_span_omits_redundant_end(start_text, end_text, expected_text):
    span = map(parse_iso_time, (start_text, end_text))
    assert make_formatter().format_span(*span) == expected_text


@pytest.mark.parametrize(
    ("start_text", "end_text", "expected_text"),
    [
        ("2027-01-04T09:00", "2027-01-04T10:00", "09:00–10:00"),
        ("2027-01-03T22:00", "2027-01-04T02:00", "until 02:00"),
        ("2027-01-04T09:00", "2027-01-06T09:00", "from 09:00"),
        ("2027-01-03T09:00", "2027-01-06T09:00", "all day"),
    ],
    ids=["contained", "last-day", "first-day", "middle-day"],
)
def test_format_span_on_day_clips_span(start_text, end_text, expected_text):
    span = map(parse_iso_time, (start_text, end_text))
    assert make_formatter().format_span_on_day(MONDAY, *span) == expected_text


def test_add_months_clamps_to_last_day():
    assert add_months(date(2027, 3, 31), -1) == date(2027, 2, 28)
