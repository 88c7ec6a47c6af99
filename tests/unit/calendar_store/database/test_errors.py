import sqlite3

import pytest

from support.calendars import make_datetime
from tactful.calendar_store.errors import ErrorCode, TactError


def execute_on_write_connection(calendars, statement):
    with calendars.store.begin_transaction() as transaction:
        transaction.connection.execute(statement)


def test_write_reports_full_disk_and_changes_nothing(calendars):
    calendars.add_event("First", make_datetime("03-01 10:00"))
    execute_on_write_connection(calendars, "PRAGMA max_page_count = 1")
    with pytest.raises(TactError, match="disk is full"):
        calendars.add_event("Second", make_datetime("03-01 10:00"), notes="x" * 100_000)
    assert calendars.list_titles() == ["First"]


def test_write_sets_error_code_when_database_is_read_only(calendars):
    calendars.editor.add_calendar("Work")
    execute_on_write_connection(calendars, "PRAGMA query_only = ON")
    with pytest.raises(TactError, match="is read-only") as error_info:
        calendars.add_event("Lunch", make_datetime("03-01 10:00"))
    assert error_info.value.code is ErrorCode.READ_ONLY


def test_write_propagates_sql_syntax_error(calendars):
    with pytest.raises(sqlite3.OperationalError, match="syntax error"):
        execute_on_write_connection(calendars, "INVALID SQL")
