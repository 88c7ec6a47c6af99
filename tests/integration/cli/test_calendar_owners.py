"""Calendars that belong to someone else."""

import pytest

from support.calendars import make_alarm, make_event, make_ics

MEETING = make_event(
    "DTSTART:20270104T090000Z",
    "DTEND:20270104T100000Z",
    "ORGANIZER:mailto:eve@example.org",
    "ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:me@example.org",
    make_alarm("-PT5M"),
    uid="review",
    title="Review",
)


@pytest.fixture(autouse=True)
def owned_calendar(tact):
    tact.write_settings('addresses = ["me@example.org"]')
    todo = make_event("DUE;VALUE=DATE:20270101", kind="VTODO")
    tact.run_command("import", "-", "--calendar", "Bob", stdin=make_ics(MEETING, todo))
    tact.run_command("calendars", "set", "Bob", "--owner", "Bob@Example.org")


def test_owned_calendar_is_only_displayed(tact):
    assert [row["title"] for row in tact.run_json("agenda")] == ["Review"]
    assert tact.run_json("reminders") == []
    assert tact.run_json("todo") == []
    assert "Review" not in tact.run_command("next")
    assert len(tact.run_json("free", "--days", "1")) == 1
    assert tact.run_json("invitations") == []
    assert "Review" not in tact.set_time("01-04T10:10").run_command("now")


def test_add_avoids_owned_calendar_and_reports_no_overlap(tact):
    assert "overlaps" not in tact.invoke_command("add", "Call today 10:00").stderr
    assert [row["title"] for row in tact.run_json("reminders")] == ["Call"]


def test_import_keeps_invitation_out_of_owned_calendar(tact):
    tact.run_command("import", "-", stdin=make_ics("METHOD:REQUEST", MEETING))
    assert sorted(row["calendar"] for row in tact.run_json("agenda")) == ["Bob", "Personal"]
    tact.run_command("delete", "review")
    assert [row["calendar"] for row in tact.run_json("agenda")] == ["Bob"]


def test_calendars_set_stores_zone_and_hours_until_undone(tact):
    tact.run_command("calendars", "set", "Bob", "--zone", "new york", "--hours", "10-6")
    tact.run_command("calendars", "set", "Bob", "--owner", "bob@example.org", "--colour", "red")
    assert "bob@example.org America/New_York 10:00-18:00" in tact.run_command("calendars")
    tact.run_command("calendars", "set", "Bob", "--owner", "me")
    assert len(tact.run_json("reminders")) == 1
    tact.run_command("undo")
    assert tact.run_json("calendars")[0]["owner"] == "bob@example.org"


def test_calendars_set_removes_owner_address_that_import_inferred(tact):
    ics = make_ics("X-WR-CALNAME:eve@example.org", make_event("DTSTART:20270105T090000Z", uid="2"))
    tact.run_command("import", "-", "--calendar", "Eve", stdin=ics)
    tact.run_command("calendars", "set", "Eve", "--owner", "eve@example.org")
    tact.run_command("import", "-", "--calendar", "Eve", stdin=ics)
    assert tact.load_environment().settings.addresses == ("me@example.org",)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["--owner", "bob"], "Invalid email address"),
        (["--owner", "me@example.org"], "your own addresses"),
        (["--zone", "Mars/Olympus"], "unknown time zone"),
        (["--owner", "me", "--hours", "9-5"], "need --owner"),
        (["--default"], "cannot be the default"),
    ],
)
def test_calendars_set_rejects_invalid_owner_options(tact, options, expected_message):
    assert expected_message in tact.invoke_command("calendars", "set", "Bob", *options).stderr
    assert tact.run_json("calendars")[0]["owner"] == "bob@example.org"


def test_add_to_owned_calendar_reports_overlaps_of_its_owner(tact):
    tact.run_command("add", "Dentist today 10:00")
    stderr = tact.invoke_command("add", "Call today 10:00", "--calendar", "Bob").stderr
    assert "Review" in stderr
    assert "Dentist" not in stderr


def test_free_and_plan_use_working_days_of_user_and_owner(tact):
    def list_free_days(*options):
        slots = tact.run_json("free", "--from", "2027-01-07", "--days", "5", *options)
        return [slot["start"][8:10] for slot in slots]

    tact.run_command("config", "working_days", "Sunday to Thursday")
    assert list_free_days() == list_free_days("--with", "Bob") == ["07", "10", "11"]
    tact.run_command("calendars", "set", "Bob", "--days", "mon-fri", "--hours", "9-17")
    assert list_free_days("--with", "Bob") == ["07", "11"]
    tact.set_time("01-08T08:00").run_command("todo", "add", "Report for 1h")
    assert "Sun" in tact.run_command("plan")
