"""`tact agenda`, `tact next` and `tact free`."""

import os

import click
import pytest


def test_agenda_prints_time_location_and_calendar(tact):
    tact.run_command("add", "Lunch", "tomorrow", "3pm", "@Canteen")
    assert tact.run_command("agenda") == "Tue Jan 5\n  15:00–16:00  Lunch @ Canteen  (Personal)\n"


def test_agenda_lists_overnight_event_on_both_days(tact):
    tact.run_command("add", "Party sat 10pm-2am")
    assert tact.run_command("agenda").splitlines() == [
        "Sat Jan 9",
        "  22:00–02:00  Party  (Personal)",
        "Sun Jan 10",
        "  until 02:00  Party  (Personal)",
    ]


def test_agenda_omits_todos_from_json_by_default(tact):
    tact.run_command("todo", "add", "Pay rent by friday")
    assert "[ ] Pay rent" in tact.run_command("agenda")
    assert tact.run_json("agenda") == []
    assert len(tact.run_json("agenda", "--todos")) == 1


def test_settings_override_locale_and_system_zone(tact):
    tact.write_settings('\ufeffhours = 12\r\ndate_order = "dmy"\r\nzone = "Asia/Tokyo"')
    assert "Sat 3 Apr 3:00pm" in tact.run_command("add", "Tea 3/4 15:00")
    assert tact.run_json("search", "tea")[0]["start"] == "2027-04-03T15:00:00+09:00"


def test_agenda_fails_when_settings_are_invalid(tact):
    tact.write_settings("hours = 13")
    command_result = tact.invoke_command("agenda")
    assert command_result.exit_code == 1
    assert "config.toml, line 1" in command_result.stderr


def test_next_prints_nothing_without_events(tact):
    assert tact.run_command("next") == ""


@pytest.mark.parametrize(
    ("options", "expected_title"),
    [
        pytest.param([], "Review #12", id="default"),
        pytest.param(["--tmux"], "Review ##12", id="tmux"),
        pytest.param(["--width", 4], "Rev…", id="width"),
    ],
)
def test_next_prints_countdown_and_title(tact, options, expected_title):
    tact.run_command("add", "Review #12 today 8:30-12")
    assert tact.run_command("next", *options) == f"08:30 (in 30 min) {expected_title}\n"


def test_free_excludes_busy_time(tact):
    tact.run_command("add", "Review today 8:30-12")
    assert tact.run_command("free", "--days", 1) == "Mon Jan 4 12:00–17:00  (5 h)\n"


def test_free_parses_nine_to_five_as_daytime(tact):
    output = tact.run_command("free", "--days", 1, "--hours", "9-5")
    assert output == "Mon Jan 4 09:00–17:00  (8 h)\n"


@pytest.mark.parametrize(
    ("options", "expected_count"),
    [
        pytest.param([], 5, id="weekdays"),
        pytest.param(["--weekends"], 7, id="weekends-option"),
        pytest.param(["--from", "2027-01-09", "--days", 2], 2, id="only-weekend-in-range"),
    ],
)
def test_free_selects_days(tact, options, expected_count):
    assert len(tact.run_json("free", *options)) == expected_count


@pytest.mark.parametrize(
    ("arguments", "expected_days"),
    [
        ("tomorrow", [5]),
        ("friday", [8]),
        ("2027-01-09", [9]),
        ("friday --days 2", [8, 9]),
        ("next week", range(11, 18)),
        ("this weekend", [9, 10]),
        ("Jan 6-8", [6, 7, 8]),
        ("this month", range(4, 32)),
        ("february", range(1, 29)),
    ],
)
def test_agenda_lists_named_day_or_period(tact, arguments, expected_days):
    tact.write_settings('first_weekday = "monday"')
    tact.run_command("add", "Pills every day 9:00")
    output = tact.run_command("agenda", *arguments.split(), "--format", "{start:%d}")
    assert list(map(int, output.split())) == list(expected_days)


@pytest.mark.parametrize(
    "arguments", ["someday", "today --from friday", "--format html", "--format markdown --json"]
)
def test_agenda_rejects_invalid_arguments(tact, arguments):
    assert tact.invoke_command("agenda", *arguments.split()).exit_code == 2


def test_agenda_escapes_title_in_markdown(tact):
    tact.run_command("add", '"[a](b) *c* <d>" tomorrow 3pm')
    assert tact.run_command("agenda", "--format", "markdown").splitlines() == [
        "## Tue Jan 5",
        "",
        r"- **15:00–16:00** \[a\](b) \*c\* \<d\>",
    ]


@pytest.mark.parametrize("no_color", ["", "1"])
def test_agenda_marks_current_time_on_terminal(tact, no_color):
    for phrase in ("Gym today 7:30am", "Review today 9am"):
        tact.run_command("add", phrase)
    tact.variables["NO_COLOR"] = no_color
    master_descriptor, slave_descriptor = os.openpty()
    tact.start_process("agenda", "today", stdout=slave_descriptor).communicate()
    output = os.read(master_descriptor, 4096).decode()
    os.close(master_descriptor)
    os.close(slave_descriptor)
    assert ("\x1b" in output) == (not no_color)
    assert [line.split()[:2] for line in click.unstyle(output).splitlines()[1:]] == [
        ["●", "07:30–08:30"],
        ["08:00", "now"],
        ["09:00–10:00", "Review"],
    ]


def test_agenda_marks_unanswered_invitation_with_call(tact):
    tact.write_settings('addresses = ["ada@example.org"]')
    invitation_text = (
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART:20270105T120000\nSUMMARY:Review\n"
        "ORGANIZER:mailto:sam@example.org\nATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:ada@example.org\n"
        "URL:https://meet.google.com/abc-defg-hij\nEND:VEVENT\nEND:VCALENDAR\n"
    )
    tact.run_command("import", "-", "--calendar", "Work", stdin=invitation_text)
    assert "? Review ▸  (Work, unanswered)" in tact.run_command("agenda")
