"""The folded rows and the links of `tact show`."""

import pytest

from support.calendars import make_event, make_ics
from support.command import TactRunner

ATTENDEES = "".join(
    f"ATTENDEE;PARTSTAT={status}:mailto:guest{index}@example.org\n"
    for index, status in enumerate(["DECLINED", "NEEDS-ACTION", *["ACCEPTED"] * 3])
)
NOTES = (
    '<div>Read the <a href="https://example.org/plan">plan</a>.</div>'
    "Join Zoom Meeting<br>https://zoom.us/j/81100022233<br>Passcode: 4711"
)
DOCUMENT = f"""BEGIN:VCALENDAR
BEGIN:VEVENT
UID:review
SUMMARY:Review
DTSTART:20270104T090000Z
DESCRIPTION:{NOTES}
ATTACH;FILENAME=Budget.ods:smb://files/budget.ods
ATTACH;ENCODING=BASE64;VALUE=BINARY;X-FILENAME=Logo.png:AAAA
{ATTENDEES}ATTENDEE;CUTYPE=ROOM;PARTSTAT=ACCEPTED:mailto:room@example.org
END:VEVENT
END:VCALENDAR
"""


@pytest.fixture(scope="module")
def tact(tmp_path_factory):
    tact = TactRunner(tmp_path_factory.mktemp("home"), BROWSER="true")
    tact.run_command("import", "-", stdin=DOCUMENT)
    return tact


def test_show_folds_guests_and_boilerplate(tact):
    output = tact.run_command("show", "Review")
    assert "5 guests: 3 accepted, 1 declined, 1 no answer yet" in output
    assert "Read the plan <https://example.org/plan>." in output
    assert "Logo.png (embedded)" in output
    assert "guest0" not in output
    assert "4711" not in output


def test_show_full_prints_guests_and_boilerplate(tact):
    output = tact.run_command("show", "Review", "--full")
    assert "guest0@example.org: declined" in output
    assert "Passcode: 4711" in output


def test_show_json_has_stored_notes(tact):
    assert tact.run_json("show", "Review")["notes"] == NOTES


@pytest.mark.parametrize(("text", "expected_count"), [("plan", 1), ("passcode", 0), ("href", 0)])
def test_search_matches_only_organizer_text(tact, text, expected_count):
    assert len(tact.run_json("search", text)) == expected_count


def test_show_links_lists_each_url_once(tact):
    assert tact.run_json("show", "Review", "--links") == [
        {"label": "Call", "url": "https://zoom.us/j/81100022233"},
        {"label": "Budget.ods", "url": "smb://files/budget.ods"},
        {"label": "Read the plan", "url": "https://example.org/plan"},
        {"label": "Logo.png", "url": ""},
    ]


def test_show_open_prints_opened_url(tact):
    assert tact.run_command("show", "Review", "--open", 3) == "https://example.org/plan\n"


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["--open", 2], "Only http and https"),
        (["--open", 0], "has 4 links"),
        (["--copy", 2], "no terminal"),
        (["--open", 4], "Save this file instead"),
        (["--copy", 4], "no link to copy"),
        (["--save", 2], "not an embedded file"),
    ],
)
def test_show_reports_unusable_link(tact, options, expected_message):
    command_result = tact.invoke_command("show", "Review", *options)
    assert command_result.exit_code == 1
    assert expected_message in command_result.stderr


@pytest.mark.parametrize(
    ("attachment", "expected_names"),
    [
        (";ENCODING=BASE64;X-FILENAME=a.txt:aGVsbG8=", ["a.txt", "a-2.txt"]),
        (";ENCODING=BASE64;FILENAME=../.profile:aGVsbG8", ["profile", "profile-2"]),
        (":data:text/plain,hell%6F", ["Attachment.txt", "Attachment-2.txt"]),
    ],
)
def test_show_save_creates_new_file_in_working_directory(
    tmp_path, monkeypatch, attachment, expected_names
):
    tact = TactRunner(tmp_path / "home")
    event = make_event("DTSTART:20270104T090000Z", f"ATTACH{attachment}", title="Review")
    tact.run_command("import", "-", stdin=make_ics(event))
    monkeypatch.chdir(tmp_path)
    for name in expected_names:
        assert tact.run_command("show", "Review", "--save", 1) == f"{name}\n"
        assert (tmp_path / name).read_bytes() == b"hello"


@pytest.mark.parametrize(
    "options", ["--open=1 --save=2", "--open=1 --copy=1", "--links --web", "--copy=0 --json"]
)
def test_show_reports_usage_error_when_options_conflict(tact, options):
    result = tact.invoke_command("show", "Review", *options.split())
    first_option, second_option = (option.partition("=")[0] for option in options.split())
    assert result.exit_code == 2
    assert f"{first_option} cannot be used with {second_option}." in result.stderr
