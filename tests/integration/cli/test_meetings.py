"""`tact now`, `tact next` and `tact join` on a day with overlapping events."""

import json
import shutil
from xml.etree.ElementTree import fromstring

import pytest

from support.command import TactRunner
from support.waiting import wait_until
from tactful.assistant.models import DeliveryStatus
from tactful.ui.factories import create_assistant

MARKUP_TITLE = "R&D <b> #1"


def make_call_url(uid):
    return f"https://zoom.us/j/{uid}"


def make_event(uid, start, end, *lines, answer="", has_call=True):
    if answer:
        lines += (
            "ORGANIZER:mailto:a@example.org",
            f"ATTENDEE;PARTSTAT={answer}:mailto:me@example.org",
        )
    if has_call:
        lines += (f"DESCRIPTION:{make_call_url(uid)}",)
    times = (f"DTSTART:202701{start}00", f"DTEND:202701{end}00")
    return "\n".join(["BEGIN:VEVENT", f"UID:{uid}", f"SUMMARY:{uid}", *times, *lines, "END:VEVENT"])


def import_events(tact, calendar_name, *events):
    document = "\n".join(["BEGIN:VCALENDAR", *events, "END:VCALENDAR"])
    tact.run_command("import", "-", "--calendar", calendar_name, stdin=document)


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    tact = TactRunner(tmp_path_factory.mktemp("home"))
    tact.write_settings('addresses = ["me@example.org"]\nchannels = []')
    import_events(
        tact,
        "Work",
        make_event("on-call", "01T0900", "08T0900"),
        make_event("office", "04T0800", "04T1800", "X-TACTFUL-EVENT-TYPE:working-location"),
        make_event("planning", "04T1000", "04T1100", answer="ACCEPTED"),
        make_event("unanswered", "04T1015", "04T1045", answer="NEEDS-ACTION"),
        make_event("declined", "04T1100", "04T1130", answer="DECLINED"),
        make_event("cancelled", "04T1100", "04T1130", "STATUS:CANCELLED"),
        make_event("review", "04T1100", "04T1200", answer="TENTATIVE"),
        make_event("lunch", "04T1200", "04T1245", "LOCATION:Canteen", has_call=False),
        make_event("focus", "04T1300", "04T1600", "X-TACTFUL-EVENT-TYPE:focus", has_call=False),
        make_event(
            "vendor", "04T1400", "04T1430", "LOCATION:https://example.org/r/1", has_call=False
        ),
        make_event(MARKUP_TITLE, "04T1700", "04T1800", has_call=False),
    )
    import_events(tact, "Colleague", make_event("theirs", "04T0900", "04T1000"))
    tact.run_command("calendars", "set", "Colleague", "--owner", "b@example.org")
    return tact.home_directory


@pytest.fixture
def tact(template_directory, tmp_path):
    return TactRunner(shutil.copytree(template_directory, tmp_path / "home"), BROWSER="true")


@pytest.mark.parametrize(
    ("time", "expected_line"),
    [
        ("09:30", ""),
        ("10:20", "until 11:00 (40 min left) planning"),
        ("10:58", "until 11:00 (2 min left) planning"),
        ("11:00", "until 12:00 (1 h left) review"),
        ("13:30", "until 16:00 (2 h 30 min left) focus"),
        ("14:10", "until 14:30 (20 min left) vendor"),
    ],
)
def test_now_prints_attended_event(tact, time, expected_line):
    assert tact.set_time(f"01-04T{time}").run_command("now").strip() == expected_line


@pytest.mark.parametrize(
    ("time", "expected_line"),
    [
        ("08:00", "10:00 planning"),
        ("10:00", "10:00 (now) planning"),
        ("10:04:50", "10:00 (4 min ago) planning"),
        ("10:05", "10:15 (in 10 min) unanswered"),
        ("10:30", "11:00 (in 30 min) review"),
    ],
)
def test_next_keeps_event_for_five_minutes(tact, time, expected_line):
    assert tact.set_time(f"01-04T{time}").run_command("next").strip() == expected_line


@pytest.mark.parametrize(
    ("time", "expected_url"),
    [
        ("09:46", make_call_url("planning")),
        ("10:20", make_call_url("planning")),
        ("10:52", make_call_url("planning")),
        ("10:58", make_call_url("review")),
        ("11:58", make_call_url("review")),
        ("14:00", "https://example.org/r/1"),
    ],
)
def test_join_selects_call(tact, time, expected_url):
    assert tact.set_time(f"01-04T{time}").run_command("join", "--print") == f"{expected_url}\n"


def test_join_takes_title(tact):
    assert tact.run_command("join", "declined", "--print") == f"{make_call_url('declined')}\n"


@pytest.mark.parametrize(
    ("time", "expected_message"),
    [
        ("09:10", "about to start. The next is 'planning', 10:00 (in 50 min)."),
        ("12:10", "'lunch' has no call link. Its location is 'Canteen'."),
    ],
)
def test_join_fails_without_call(tact, time, expected_message):
    command_result = tact.set_time(f"01-04T{time}").invoke_command("join")
    assert (command_result.exit_code, command_result.stdout) == (1, "")
    assert expected_message in command_result.stderr


def test_join_opens_link_and_closes_reminder(tact, tmp_path):
    def list_statuses():
        with create_assistant(tact.load_environment()) as services:
            deliveries = services.deliveries.list_latest()
        return [item.status for item in deliveries if item.ref.uid == "planning"]

    opened_path = tmp_path / "opened"
    tact.variables["BROWSER"] = f"sh -c 'echo $0 > {opened_path}' %s"
    tact.set_time("01-04T09:51").run_command("service", "run", "--once")
    tact.run_command("join", "--print")
    assert (set(list_statuses()), opened_path.exists()) == ({DeliveryStatus.OPEN}, False)
    tact.run_command("join")
    assert set(list_statuses()) == {DeliveryStatus.ANSWERED}
    wait_until(lambda: opened_path.exists() and opened_path.read_text())
    assert opened_path.read_text() == f"{make_call_url('planning')}\n"


def test_join_prints_link_without_browser(tact):
    tact.variables["BROWSER"] = ""
    tact.variables["SSH_TTY"] = "/dev/pts/9"
    command_result = tact.set_time("01-04T10:00").invoke_command("join")
    assert command_result.stdout == f"{make_call_url('planning')}\n"
    assert "SSH session" in command_result.stderr


def test_now_format_escapes_fields_for_tmux(tact):
    output = tact.set_time("01-04T17:15").run_command("now", "--tmux", "--format", "#[bold]{title}")
    assert output == "#[bold]R&D <b> ##1\n"


def test_now_waybar_escapes_pango_markup(tact):
    tact.set_time("01-04T17:15")
    module = json.loads(tact.run_command("now", "--waybar", "--format", "<b>{title}</b>"))
    assert fromstring(module["text"]).text == MARKUP_TITLE
    assert (
        fromstring(f"<p>{module['tooltip']}</p>").text == f"{MARKUP_TITLE}\nMon Jan 4 17:00–18:00"
    )
    assert (module["class"], module["percentage"]) == (["now"], 25)


def test_now_waybar_has_empty_text_without_event(tact):
    assert json.loads(tact.run_command("now", "--waybar"))["text"] == ""
