"""`tact free --with`, estimates and `tact plan`."""

import pytest


def test_free_prints_shared_slots_in_zones(tact):
    tact.run_command("calendars", "add", "Bob")
    tact.run_command("calendars", "set", "Bob", "--owner", "bob@example.org", "--zone", "new york")
    arguments = ["free", "--days", 1, "--with", "bob"]
    assert "No events of bob@example.org" in tact.invoke_command(*arguments).stderr
    tact.run_command("add", "Call today 15:00", "--calendar", "Bob")
    assert tact.run_command(*arguments) == (
        "Mon Jan 4 16:00–17:00 Berlin / 10:00–11:00 New York  (1 h)\n"
    )
    assert tact.run_command(*arguments, "--zone", "asia/tokyo", "--zone", "UTC") == (
        "Mon Jan 4 16:00–17:00 Berlin / Tue Jan 5 00:00–01:00 Tokyo / 15:00–16:00 UTC  (1 h)\n"
    )


@pytest.mark.parametrize("name", ["eve@example.org", "eve"])
def test_free_fails_for_unknown_person(tact, name):
    result = tact.invoke_command("free", "--with", name)
    assert (result.exit_code, result.stdout) == (1, "")
    assert name in result.stderr


@pytest.mark.parametrize(
    ("phrase", "expected_fields"),
    [
        ("Report for 2h", ("Report", None, 7200)),
        ("Report for Ann for 90 minutes by friday", ("Report for Ann", "2027-01-08", 5400)),
        ("Report due friday 3pm for 1h30", ("Report", "2027-01-08T15:00:00+01:00", 5400)),
        ("Report every friday for half an hour", ("Report", "2027-01-08", 1800)),
        ("Report tomorrow 45m !high", ("Report", "2027-01-05", 2700)),
        ("Watch 60 Minutes", ("Watch 60 Minutes", None, None)),
    ],
)
def test_todo_add_parses_estimate(tact, phrase, expected_fields):
    todo = tact.run_json("todo", "add", phrase, "--dry-run")
    assert (todo["title"], todo["start"], todo["estimate"]) == expected_fields


@pytest.mark.parametrize("duration_text", ["2 days", "0m", "5000h"])
def test_estimate_rejects_invalid_duration(tact, duration_text):
    tact.run_command("todo", "add", "Report")
    assert "estimate" in tact.invoke_command("todo", "add", f"Talk for {duration_text}").stderr
    assert "estimate" in tact.invoke_command("edit", "Report", "--estimate", duration_text).stderr
    assert [todo["estimate"] for todo in tact.run_json("todo")] == [None]


def test_edit_sets_and_removes_estimate_of_booked_todo(tact):
    tact.run_command("todo", "add", "Report for 1h")
    tact.run_command("plan", "--yes")
    tact.run_command("edit", "Report", "--estimate", "30h15")
    assert "ESTIMATED-DURATION:PT30H15M" in tact.run_command("export")
    tact.run_command("edit", "Report", "--estimate", "")
    assert "ESTIMATED-DURATION" not in tact.run_command("export")


def test_plan_saves_only_with_yes_as_one_undo_step(tact):
    for phrase in ("Report for 2h", "Slides for 1h !high", "Audit by today for 9h"):
        tact.run_command("todo", "add", phrase)
    assert tact.run_command("plan") == (
        "book  Mon Jan 4 09:00–10:00  Slides\n"
        "book  Mon Jan 4 10:00–12:00  Report\n"
        "skip  does not fit           Audit (needs 9 h before it is due)\n"
    )
    assert tact.run_json("agenda") == []
    tact.run_command("plan", "--yes")
    assert [entry["action"] for entry in tact.run_json("plan", "--yes")] == ["skip"]
    assert [row["title"] for row in tact.run_json("agenda")] == ["Slides", "Report"]
    tact.run_command("undo")
    assert tact.run_json("agenda") == []


def test_agenda_carries_overdue_todos_into_today_only(tact):
    for phrase in ("Report by today", "Water every day 9:00", "Paid by today"):
        tact.run_command("todo", "add", phrase)
    tact.run_command("todo", "done", "Paid")
    tact.set_time("01-06T08:00")
    assert tact.run_command("agenda", "today") == (
        "Wed Jan 6\n"
        "  overdue      [ ] Report  (Personal)\n"
        "  overdue      [ ] Water  (Personal)\n"
        "  09:00        [ ] Water  (Personal)\n"
    )
    assert tact.run_json("agenda", "today") == []
    assert "Report" not in tact.run_command("agenda", "tomorrow")
    for first_day in ("2027-01-04", "2027-01-06"):
        rows = tact.run_json("agenda", "--from", first_day, "--todos")
        assert [row["start"] for row in rows if row["title"] == "Report"] == ["2027-01-04"]
