"""Times, alarms and overrides after edits that the list model does not generate."""

import copy
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pytest

from support.calendars import OWN_ADDRESS, make_datetime, make_event, make_ics
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import EditScope, ItemRef
from tactful.calendar_store.queries.details import load_details

WEEKLY_LINES = (
    "DTSTART;TZID=Europe/Berlin:20270315T100000",
    "DTEND;TZID=Europe/Berlin:20270315T110000",
    "RRULE:FREQ=WEEKLY;COUNT=3",
)
ABSOLUTE_ALARM = "BEGIN:VALARM\nTRIGGER;VALUE=DATE-TIME:20270322T070000Z\nEND:VALARM"
INVITATION_LINES = ("ORGANIZER:mailto:ana@example.org", f"ATTENDEE:mailto:{OWN_ADDRESS}")
SERIES_ITEM_REF = ItemRef(calendar="Personal", uid="one")


def import_item(calendars, *lines, kind="VEVENT"):
    """Return the refs of the item's occurrences."""
    calendars.import_ics(make_ics(make_event(*lines, kind=kind)))
    return [occurrence.ref for occurrence in calendars.list_occurrences()]


def move_event(calendars, ref, scope, start_text):
    start = make_datetime(start_text)
    calendars.edit_event(ref, scope, start=start, end=start + timedelta(hours=1))


@pytest.mark.parametrize(
    ("index", "scope", "start_text", "expected_times"),
    [
        (1, EditScope.THIS, "03-23 12:00", ["03-15 09:50", "03-23 10:00", "03-29 09:50"]),
        (2, EditScope.THIS, "03-30 12:00", ["03-15 09:50", "03-22 08:00", "03-30 11:50"]),
        (1, EditScope.FOLLOWING, "03-29 12:00", ["03-15 09:50", "03-29 10:00", "04-05 11:50"]),
        (2, EditScope.FOLLOWING, "03-30 12:00", ["03-15 09:50", "03-22 08:00", "03-30 11:50"]),
        (0, EditScope.ALL, "03-22 12:00", ["03-22 11:50", "03-29 10:00", "04-05 11:50"]),
    ],
)
def test_absolute_alarm_follows_its_occurrence(calendars, index, scope, start_text, expected_times):
    refs = import_item(calendars, *WEEKLY_LINES, ABSOLUTE_ALARM)
    move_event(calendars, refs[index], scope, start_text)
    assert calendars.list_reminder_times() == expected_times


def test_details_show_absolute_alarm_only_for_its_occurrence(calendars):
    refs = import_item(calendars, *WEEKLY_LINES, ABSOLUTE_ALARM)
    alarms = [load_details(calendars.reader, ref).draft.alarms for ref in refs]
    assert alarms == [(), (timedelta(hours=2),), ()]


def test_edit_of_whole_series_removes_absolute_alarm_of_later_occurrence(calendars):
    import_item(calendars, *WEEKLY_LINES, ABSOLUTE_ALARM)
    calendars.edit_event(SERIES_ITEM_REF, alarms=())
    assert calendars.list_reminder_times() == ["03-15 09:50", "03-22 09:50", "03-29 09:50"]


def test_unbounded_series_uses_default_reminder_after_past_absolute_alarm(calendars):
    alarm = ABSOLUTE_ALARM.replace("2027", "2020")
    import_item(calendars, "DTSTART:20200322T090000Z", "RRULE:FREQ=YEARLY", alarm)
    assert calendars.list_reminder_times() == ["03-22 09:50"]


def test_edit_of_following_keeps_uid_of_invitation(calendars):
    refs = import_item(calendars, *WEEKLY_LINES, *INVITATION_LINES)
    calendars.edit_event(refs[1], EditScope.FOLLOWING, alarms=(timedelta(hours=1),))
    assert calendars.list_reminder_times() == ["03-15 09:50", "03-22 09:00", "03-29 09:00"]
    assert {occurrence.uid for occurrence in calendars.list_occurrences()} == {"one"}


def test_editor_refuses_to_split_invitation(calendars):
    refs = import_item(calendars, *WEEKLY_LINES, *INVITATION_LINES)
    with pytest.raises(TactError, match="only the organiser"):
        move_event(calendars, refs[1], EditScope.FOLLOWING, "03-23 12:00")
    with pytest.raises(TactError, match="only the organiser"):
        calendars.editor.delete_item(refs[1], EditScope.FOLLOWING)


def test_new_rule_reports_removed_override(calendars):
    refs = import_item(calendars, *WEEKLY_LINES)
    calendars.edit_event(refs[2], EditScope.THIS, location="Room 2")
    draft = copy.replace(
        load_details(calendars.reader, SERIES_ITEM_REF).draft, rrule="FREQ=WEEKLY;COUNT=2"
    )
    warnings = []
    calendars.editor.edit_item(SERIES_ITEM_REF, draft, on_warning=warnings.append)
    assert warnings == ["Removed 1 edited occurrence that the series no longer includes."]


def test_move_keeps_zone_of_end_after_zone_database_update(calendars):
    ZoneInfo.clear_cache()
    lines = (WEEKLY_LINES[0], "DTEND;TZID=America/New_York:20270315T060000")
    move_event(calendars, import_item(calendars, *lines)[0], EditScope.ALL, "03-15 11:00")
    assert "DTEND;TZID=America/New_York:20270315T070000" in calendars.export_lines()


def test_resize_of_timed_override_converts_all_day_series(calendars):
    refs = import_item(calendars, "DTSTART;VALUE=DATE:20270315", "RRULE:FREQ=WEEKLY;COUNT=2")
    move_event(calendars, refs[1], EditScope.THIS, "03-22 12:00")
    calendars.edit_event(refs[1], EditScope.ALL, end=make_datetime("03-22 14:00"))
    move_event(calendars, SERIES_ITEM_REF, EditScope.ALL, "03-16 12:00")
    assert calendars.list_starts() == ["03-16 12:00", "03-23 12:00"]


def test_resize_keeps_series_start_when_occurrence_was_moved(calendars):
    refs = import_item(calendars, *WEEKLY_LINES)
    move_event(calendars, refs[1], EditScope.THIS, "03-23 12:00")
    calendars.edit_event(refs[1], EditScope.ALL, end=make_datetime("03-23 14:00"))
    assert calendars.list_starts() == ["03-15 10:00", "03-23 12:00", "03-29 10:00"]


def test_completion_resets_progress_of_next_occurrence(calendars):
    lines = ("DUE;VALUE=DATE:20270315", "RRULE:FREQ=DAILY;COUNT=3", "STATUS:IN-PROCESS")
    import_item(calendars, *lines, "PERCENT-COMPLETE:60", kind="VTODO")
    calendars.editor.set_todo_completed(SERIES_ITEM_REF)
    details = load_details(calendars.reader, SERIES_ITEM_REF)
    assert (details.draft.start, details.status) == (date(2027, 3, 16), "NEEDS-ACTION")
    assert "PERCENT-COMPLETE:60" not in calendars.export_lines()


def test_move_keeps_outlook_all_day_flag_consistent(calendars):
    lines = ("DTSTART:20270314T230000Z", "DTEND:20270315T230000Z")
    (ref,) = import_item(calendars, *lines, "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE")
    assert calendars.list_starts() == ["03-15"]
    move_event(calendars, ref, EditScope.ALL, "03-15 00:00")
    assert calendars.list_starts() == ["03-15 00:00"]
