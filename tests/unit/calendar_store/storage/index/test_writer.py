"""Index rebuilds after a change of the year or of the system's zone database."""

import os
import sqlite3
import zoneinfo
from contextlib import closing
from datetime import UTC, date, datetime
from importlib.resources import files
from zoneinfo import ZoneInfo

import pytest

from support.calendars import CalendarHarness, make_alarm, make_datetime, make_event, make_ics
from support.waiting import wait_until
from tactful.calendar_store.database import background
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.storage.index.writer import IndexWriter
from tactful.calendar_store.zone_database import refresh_zone_database
from tactful.ui.config.clock import SystemClock

TZID = "Atlantic/Island"
EVENT_DATE = date(2027, 3, 1)


class FakeZoneDatabase:
    """A zone directory that defines `TZID`. The mtime of its UTC file is its version."""

    def __init__(self, directory):
        self._directory = directory
        (directory / TZID).parent.mkdir(parents=True)
        self._copy_zone("UTC", "UTC")

    def install_rules(self, source_zone_name, version):
        self._copy_zone(source_zone_name, TZID)
        os.utime(self._directory / "UTC", (version, version))

    def _copy_zone(self, source_name, target_name):
        zone_bytes = (files("tzdata.zoneinfo") / source_name).read_bytes()
        (self._directory / target_name).write_bytes(zone_bytes)


@pytest.fixture
def zone_database(tmp_path):
    """`TZID` starts at UTC+1."""
    database = FakeZoneDatabase(tmp_path / "zoneinfo")
    zoneinfo.reset_tzpath([str(tmp_path / "zoneinfo")])
    database.install_rules("Etc/GMT-1", version=1)
    refresh_zone_database()
    yield database
    zoneinfo.reset_tzpath()
    refresh_zone_database()


@pytest.fixture
def utc_calendars(tmp_path, zone_database):
    with CalendarHarness(tmp_path, datetime(2027, 1, 4, tzinfo=UTC)) as calendars:
        yield calendars


def make_noon_event(uid, *lines):
    return make_event(f"DTSTART;TZID={TZID}:20270301T120000", *lines, uid=uid)


def list_start_hours(calendars):
    occurrences = calendars.reader.list_occurrences_on_days(EVENT_DATE, 1)
    return [occurrence.start.hour for occurrence in occurrences]


def test_index_is_rebuilt_in_later_year(calendars):
    calendars.add_event("Weekly", make_datetime("01-05 10:00"), rrule="FREQ=WEEKLY")
    calendars.clock.now = calendars.clock.now.replace(year=2038)
    assert calendars.reader.search_occurrences("weekly")[0].start.date() == date(2038, 1, 5)


def test_rebuild_moves_zoned_events_after_zone_update(utc_calendars, zone_database):
    series = make_noon_event("series", "RRULE:FREQ=WEEKLY")
    utc_event = make_event("DTSTART:20270301T200000Z", uid="utc")
    single_events = map(make_noon_event, range(450))  # more than two rebuild batches
    utc_calendars.import_ics(make_ics(series, utc_event, *single_events))
    assert list_start_hours(utc_calendars) == [11] * 451 + [20]
    zone_database.install_rules("Etc/GMT-3", version=2)
    assert list_start_hours(utc_calendars) == [9] * 451 + [20]


def test_rebuild_keeps_received_times_after_zone_update(utc_calendars, zone_database):
    utc_calendars.import_ics(make_ics(make_noon_event("single")))
    zone_database.install_rules("Etc/GMT-3", version=2)
    utc_calendars.clock.advance_time(days=1)
    (reminder,) = utc_calendars.list_reminders()
    assert (reminder.due.hour, reminder.scheduled_at.day) == (8, 4)


def test_export_uses_new_rules_after_zone_update(utc_calendars, zone_database):
    utc_calendars.import_ics(make_ics(make_noon_event("single")))
    zone_database.install_rules("Etc/GMT-3", version=2)
    assert list_start_hours(utc_calendars) == [9]
    assert "TZOFFSETTO:+0300" in utc_calendars.export_lines()


def test_write_uses_new_rules_when_other_process_rebuilt_index(utc_calendars, zone_database):
    utc_calendars.import_ics(make_ics(make_noon_event("before update")))
    with utc_calendars.store.begin_transaction() as transaction:
        zone_database.install_rules("Etc/GMT-3", version=2)
        transaction.connection.execute(
            "UPDATE index_stamp SET zone_database = replace(zone_database, ' 1', ' 2')"
        )
    utc_calendars.import_ics(make_ics(make_noon_event("after update")))
    assert list_start_hours(utc_calendars)[0] == 9


def count_stale_items(calendars):
    with closing(sqlite3.connect(calendars.path)) as connection:
        return connection.execute("SELECT count(*) FROM stale_item").fetchone()[0]


def test_large_index_gives_new_times_before_and_after_rebuild(
    utc_calendars, zone_database, monkeypatch
):
    series = make_noon_event("series", "RRULE:FREQ=WEEKLY;COUNT=2")
    utc_calendars.import_ics(make_ics(series, make_noon_event("single")))
    monkeypatch.setattr(background, "MIN_BACKGROUND_BYTES", 0)
    zone_database.install_rules("Etc/GMT-3", version=2)

    # The lock stands for a rebuild in another process.
    with background.lock_file(utc_calendars.path.with_suffix(".index-lock"), should_wait=True):
        assert list_start_hours(utc_calendars) == [9, 9]
        matches = utc_calendars.reader.search_occurrences("event")
        assert [match.start.hour for match in matches] == [9, 9]
        utc_calendars.import_ics(make_ics(make_noon_event("added meanwhile")))
        assert list_start_hours(utc_calendars) == [9, 9, 9]
        assert [reminder.due.hour for reminder in utc_calendars.list_reminders()] == [8] * 4
        assert count_stale_items(utc_calendars) == 2

    monkeypatch.delattr(IndexWriter, "replace_entries")  # only the subprocess can rebuild
    utc_calendars.import_ics(make_ics(make_noon_event("starts the rebuild")))
    wait_until(lambda: count_stale_items(utc_calendars) == 0)
    assert list_start_hours(utc_calendars) == [9] * 4


def test_large_index_gives_new_alarm_times_before_rebuild(
    utc_calendars, zone_database, monkeypatch
):
    single_event = make_noon_event("single", make_alarm("-P20D"))
    series = make_noon_event("series", "RRULE:FREQ=YEARLY", make_alarm("-P20D"))
    utc_calendars.import_ics(make_ics(single_event, series))
    monkeypatch.setattr(background, "MIN_BACKGROUND_BYTES", 0)
    zone_database.install_rules("Etc/GMT-3", version=2)
    reader = utc_calendars.reader
    with background.lock_file(utc_calendars.path.with_suffix(".index-lock"), should_wait=True):
        reminders = reader.list_reminders(*reader.get_day_bounds(date(2027, 2, 9), 1))
        assert [reminder.due.hour for reminder in reminders] == [9, 9]
        assert all(reader.is_scheduled(reminder.occurrence_key) for reminder in reminders)


@pytest.mark.parametrize(("max_stale_count", "expected_hours"), [(1, [11, 11]), (2, [9, 9])])
def test_reader_returns_old_rows_above_max_stale_count(
    utc_calendars, zone_database, monkeypatch, max_stale_count, expected_hours
):
    utc_calendars.import_ics(make_ics(make_noon_event("first"), make_noon_event("second")))
    monkeypatch.setattr(background, "MIN_BACKGROUND_BYTES", 0)
    zone_database.install_rules("Etc/GMT-3", version=2)
    path = utc_calendars.path
    with (
        background.lock_file(path.with_suffix(".index-lock"), should_wait=True),
        closing(CalendarReader(path, utc_calendars.clock)) as reader,
    ):
        reader.limit_stale_items(max_stale_count)
        assert reader.may_return_old_times() == (expected_hours == [11, 11])
        occurrences = reader.list_occurrences_on_days(EVENT_DATE, 1)
    assert [occurrence.start.hour for occurrence in occurrences] == expected_hours


def test_large_index_expands_series_in_later_year_before_rebuild(calendars, monkeypatch):
    calendars.add_event("Weekly", make_datetime("01-05 10:00"), rrule="FREQ=WEEKLY")
    monkeypatch.setattr(background, "MIN_BACKGROUND_BYTES", 0)
    calendars.clock.now = calendars.clock.now.replace(year=2038)
    with background.lock_file(calendars.path.with_suffix(".index-lock"), should_wait=True):
        (occurrence,) = calendars.reader.list_occurrences_on_days(date(2038, 1, 4), 7)
    assert occurrence.start.date() == date(2038, 1, 5)


def test_rebuild_keeps_edit_made_while_batch_is_built(utc_calendars, zone_database, monkeypatch):
    ref = utc_calendars.add_event("Old", datetime(2027, 3, 1, 12, tzinfo=ZoneInfo(TZID)))
    zone_database.install_rules("Etc/GMT-3", version=2)
    build_entry = IndexWriter.build_entry

    def edit_and_build_entry(index_writer, item):
        monkeypatch.undo()
        utc_calendars.edit_event(ref, title="New")
        return build_entry(index_writer, item)

    monkeypatch.setattr(IndexWriter, "build_entry", edit_and_build_entry)
    assert utc_calendars.list_titles() == ["New"]


def test_system_clock_uses_new_rules_after_zone_update(zone_database):
    clock = SystemClock(ZoneInfo(TZID), {"TACT_NOW": "2027-03-01T12:00+00:00"})
    assert clock().hour == 13
    zone_database.install_rules("Etc/GMT-3", version=2)
    refresh_zone_database()
    assert clock().hour == 15
