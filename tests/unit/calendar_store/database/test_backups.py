import os
import sqlite3
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.calendars import CalendarHarness, make_datetime
from tactful.calendar_store.database import background
from tactful.calendar_store.database.backups import (
    find_latest_backup,
    list_backups,
    restore_backup,
)
from tactful.calendar_store.database.connection import open_connection
from tactful.calendar_store.database.errors import CorruptDatabaseError
from tactful.calendar_store.database.files import copy_database
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.storage.migrations import CALENDAR_SCHEMA

CORRUPT_BYTES = b"garbage" * 1000
RESTORE_TIME = make_datetime("01-05 08:00")


def add_events_around_backup(calendars):
    """The second transaction is the first to find a non-empty database, and so backs it up."""
    calendars.add_event("Before backup", make_datetime("03-01 10:00"))
    calendars.add_event("After backup", make_datetime("03-02 10:00"))


@pytest.fixture
def corrupt_path(tmp_path):
    with CalendarHarness(tmp_path) as calendars:
        add_events_around_backup(calendars)
    calendars.path.write_bytes(CORRUPT_BYTES)
    return calendars.path


def test_database_and_backup_files_are_readable_only_by_owner(calendars):
    add_events_around_backup(calendars)
    paths = list(calendars.directory.rglob("*.db*"))
    assert len(paths) >= 4
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o600}


def test_daily_backup_keeps_five_newest_days(calendars):
    for _ in range(9):
        calendars.add_event("Event", make_datetime("03-01 10:00"))
        calendars.clock.advance_time(days=1)
    file_names = [backup_path.name for backup_path in list_backups(calendars.path)]
    assert file_names == [f"calendar-2027-01-{day:02}.db" for day in (12, 11, 10, 9, 8)]


def test_daily_backup_deletes_partial_copy_of_killed_process(calendars):
    partial_path = calendars.directory / "backups" / "calendar-2027-01-01.123.partial"
    calendars.add_event("First", make_datetime("03-01 10:00"))
    partial_path.parent.mkdir()
    partial_path.touch()
    os.utime(partial_path, (0, 0))
    calendars.add_event("Second", make_datetime("03-02 10:00"))
    assert not partial_path.exists()


def test_copy_database_succeeds_in_concurrent_threads(calendars):
    """At startup, the app's scheduler and its sync worker both find today's backup missing."""
    calendars.add_event("Event", make_datetime("03-01 10:00"))
    barrier = threading.Barrier(2, timeout=10)

    class SynchronizedConnection(sqlite3.Connection):
        def backup(self, target):
            super().backup(target)
            barrier.wait()

    def copy_to_path(target_path):
        with closing(sqlite3.connect(calendars.path, factory=SynchronizedConnection)) as connection:
            copy_database(connection, target_path)

    backup_path = calendars.directory / "backups" / "calendar-2027-01-04.db"
    with ThreadPoolExecutor(2) as executor:
        list(executor.map(copy_to_path, [backup_path] * 2))
    assert find_latest_backup(calendars.path, CALENDAR_SCHEMA) == backup_path


@pytest.fixture
def large_calendars(calendars, monkeypatch):
    """A calendar with one event and no backup, whose backups are made by a subprocess."""
    calendars.add_event("Before backup", make_datetime("03-01 10:00"))
    monkeypatch.setattr(background, "MIN_BACKGROUND_BYTES", 0)
    return calendars


def wait_for_backup_process(calendars):
    """Return whether the process has succeeded."""
    with background.lock_file(calendars.path.with_suffix(".backup-lock"), should_wait=True) as file:
        return os.fstat(file.fileno()).st_size == 0


def test_background_backup_has_state_before_first_write(large_calendars):
    large_calendars.editor.delete_calendar("Personal")
    assert wait_for_backup_process(large_calendars)
    (backup_path,) = list_backups(large_calendars.path)
    restore_backup(large_calendars.path, CALENDAR_SCHEMA, backup_path, RESTORE_TIME)
    assert large_calendars.list_titles() == ["Before backup"]


def test_write_reports_corruption_that_background_check_found(large_calendars):
    with closing(sqlite3.connect(large_calendars.path, autocommit=True)) as connection:
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute("DELETE FROM sqlite_master WHERE name = 'news'")  # orphans its page
    large_calendars.add_event("Second", make_datetime("03-02 10:00"))
    assert not wait_for_backup_process(large_calendars)
    assert list_backups(large_calendars.path) == []
    with pytest.raises(CorruptDatabaseError):
        large_calendars.add_event("Third", make_datetime("03-03 10:00"))


def test_write_makes_backup_itself_after_process_was_killed(large_calendars):
    large_calendars.path.with_suffix(".backup-lock").write_text("unfinished")
    large_calendars.add_event("Second", make_datetime("03-02 10:00"))
    assert len(list_backups(large_calendars.path)) == 1
    assert wait_for_backup_process(large_calendars)


def test_open_rejects_corrupt_database_without_modifying_it(corrupt_path):
    with pytest.raises(CorruptDatabaseError, match="damaged"):
        CalendarHarness(corrupt_path.parent)
    assert corrupt_path.read_bytes() == CORRUPT_BYTES


def test_restore_archives_and_replaces_corrupt_database(corrupt_path):
    backup_path = find_latest_backup(corrupt_path, CALENDAR_SCHEMA)
    archive_path = restore_backup(corrupt_path, CALENDAR_SCHEMA, backup_path, RESTORE_TIME)
    assert archive_path.read_bytes() == CORRUPT_BYTES
    with CalendarHarness(corrupt_path.parent) as calendars:
        assert calendars.list_titles() == ["Before backup"]


def test_restore_is_visible_to_open_reader(calendars):
    add_events_around_backup(calendars)
    restore_backup(calendars.path, CALENDAR_SCHEMA, list_backups(calendars.path)[0], RESTORE_TIME)
    assert calendars.list_titles() == ["Before backup"]


def test_restore_rejects_corrupt_backup(calendars):
    add_events_around_backup(calendars)
    (backup_path,) = list_backups(calendars.path)
    backup_path.write_bytes(CORRUPT_BYTES)
    with pytest.raises(TactError, match="not a valid calendar database"):
        restore_backup(calendars.path, CALENDAR_SCHEMA, backup_path, RESTORE_TIME)
    assert calendars.list_titles() == ["Before backup", "After backup"]


def create_empty_backup(directory, migrations):
    backup_path = directory / "other.db"
    open_connection(backup_path, CALENDAR_SCHEMA._replace(migrations=migrations)).close()
    return backup_path


def test_restore_migrates_old_backup_for_open_reader(calendars):
    calendars.add_event("Event", make_datetime("03-01 10:00"))
    backup_path = create_empty_backup(calendars.directory, CALENDAR_SCHEMA.migrations[:2])
    restore_backup(calendars.path, CALENDAR_SCHEMA, backup_path, RESTORE_TIME)
    assert calendars.list_titles() == []
    assert not list(calendars.directory.glob("*.restoring*"))


def test_restore_rejects_backup_of_newer_release(calendars):
    calendars.add_event("Event", make_datetime("03-01 10:00"))
    backup_path = create_empty_backup(calendars.directory, [*CALENDAR_SCHEMA.migrations, ()])
    with pytest.raises(TactError, match=r"other\.db' was written by a newer"):
        restore_backup(calendars.path, CALENDAR_SCHEMA, backup_path, RESTORE_TIME)
    assert calendars.list_titles() == ["Event"]
