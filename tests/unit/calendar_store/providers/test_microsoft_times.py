"""Graph's dateTimeTimeZone values."""

from datetime import UTC, datetime, timedelta, timezone

from tactful.calendar_store.providers.microsoft.times import format_time


def test_format_time_converts_to_utc_when_zone_has_no_name():
    value = datetime(2027, 3, 2, 10, tzinfo=timezone(timedelta(hours=2)))
    assert format_time(value, UTC) == {"dateTime": "2027-03-02T08:00:00", "timeZone": "UTC"}
