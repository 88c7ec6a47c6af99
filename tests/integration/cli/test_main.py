"""Command lookup, exit statuses, help and output streams."""

import subprocess

import click
import pytest

from support.calendars import make_event, make_ics
from support.command import TACT_PROGRAM
from support.scripts import make_script
from support.tmux import TmuxHarness
from tactful.ui.cli.root import dispatch_command

CONTROL_CHARACTER_TITLE = "[b]\x1b[31mRed\x9b{0}%s #(x)"
SANITIZED_TITLE = "[b][31mRed{0}%s #(x)"


def iterate_commands(group=dispatch_command):
    """Yield the registered name and the command of every command and subcommand."""
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield name, command
        if isinstance(command, click.Group):
            yield from iterate_commands(command)


@pytest.fixture
def hostile_event(tact):
    event = make_event("DTSTART:20270104T070500Z", title=CONTROL_CHARACTER_TITLE)
    tact.run_command("import", "-", stdin=make_ics(event))


@pytest.mark.parametrize(
    ("command_name", "suggestion"),
    [
        pytest.param("agnda", "agenda", id="typo"),
        pytest.param("Add", "add", id="upper-case"),
        pytest.param("today", "agenda", id="synonym"),
        pytest.param("help", "--help", id="help"),
    ],
)
def test_unknown_command_suggests_closest_command(tact, command_name, suggestion):
    command_result = tact.invoke_command(command_name)
    assert command_result.exit_code == 2
    assert (
        f"No such command '{command_name}'. Did you mean '{suggestion}'?" in command_result.stderr
    )


@pytest.mark.parametrize(
    ("command_line", "exit_code", "expected_message"),
    [
        pytest.param("add Lunch", 1, "tomorrow", id="missing-time"),
        pytest.param("add Lunch feb 30", 1, "feb 30", id="invalid-date"),
        pytest.param("import missing.ics", 1, "missing.ics", id="missing-file"),
        pytest.param("delete nobody", 1, "'nobody'", id="unknown-uid"),
        pytest.param("undo", 1, "othing to undo", id="empty-undo-history"),
        pytest.param("feedback 7 ok", 1, "No such delivery '7'", id="unknown-delivery"),
        pytest.param("export --calendar Nope", 1, "No such calendar", id="unknown-calendar"),
        pytest.param("profile delete 3", 1, "No such profile entry 3", id="unknown-rule"),
        pytest.param("agenda --from someday", 2, "someday", id="invalid-day-option"),
        pytest.param("edit x --scope this --title y", 2, "requires --on", id="scope-without-date"),
        pytest.param("edit x", 2, "Nothing to change", id="edit-without-options"),
        pytest.param("snooze 1 soon", 2, "soon", id="invalid-delay"),
        pytest.param("sync --allow-empty --keep", 2, "used together", id="exclusive-options"),
        pytest.param("", 1, "terminal", id="app-without-terminal"),
    ],
)
def test_invalid_input_prints_error_and_sets_exit_code(
    tact, command_line, exit_code, expected_message
):
    command_result = tact.invoke_command(*command_line.split())
    assert command_result.exit_code == exit_code
    assert command_result.stdout == ""
    assert expected_message in command_result.stderr


def test_every_command_help_has_example():
    assert [name for name, command in iterate_commands() if "  tact " not in command.help] == []


def test_every_command_is_registered_under_its_name():
    assert [name for name, command in iterate_commands() if command.name != name] == []


def test_root_help_truncates_no_summary(tact):
    summaries = tact.run_command("--help").partition("View:")[2]
    assert "restore" in summaries
    assert "..." not in summaries


@pytest.mark.parametrize(
    ("command_line", "expected_completion"),
    [
        pytest.param("tact age", "agenda", id="command"),
        pytest.param("tact agenda --fr", "--from", id="option"),
    ],
)
def test_shell_completion_completes_prefix(tact, command_line, expected_completion):
    tact.variables |= {
        "_TACT_COMPLETE": "bash_complete",
        "COMP_WORDS": command_line,
        "COMP_CWORD": str(command_line.count(" ")),
    }
    stdout, _ = tact.start_process().communicate()
    assert stdout.decode().split() == [f"plain,{expected_completion}"]


def test_command_succeeds_when_output_pipe_is_closed(tact):
    tact.run_command("add", "Pills every day 9:00")
    with tact.start_process("agenda", "--days", 5000) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == 0


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [("import - <&-", "the file is empty"), ("plan <&- >&-", "Nothing was changed")],
)
def test_command_treats_closed_stream_as_empty(tact, arguments, expected_message):
    tact.run_command("todo", "add", "Report for 2h")
    argv = ["/bin/sh", "-c", f'"$0" {arguments}', TACT_PROGRAM]
    process = subprocess.run(argv, env=tact.variables, capture_output=True, text=True, check=False)
    assert expected_message in process.stderr
    assert "Traceback" not in process.stderr


def test_output_replaces_characters_missing_from_encoding(tact):
    tact.run_command("add", "Café 🎹 tomorrow 9am")
    tact.variables["PYTHONIOENCODING"] = "latin-1"
    stdout, _ = tact.start_process("agenda").communicate()
    assert b"Caf\xe9 ?" in stdout


@pytest.mark.usefixtures("hostile_event")
def test_text_output_removes_control_characters_from_title(tact):
    command_lines = [
        "agenda",
        "next",
        "search red",
        "show one",
        "service run --once",
        "inbox",
        "feedback 1 do-not-interrupt",
        "profile show",
        "delete one",
        "undo",
    ]
    for command_line in command_lines:
        assert SANITIZED_TITLE in tact.run_command(*command_line.split()), command_line


@pytest.mark.usefixtures("hostile_event")
def test_json_output_preserves_title_as_ascii_escapes(tact):
    assert tact.run_json("agenda")[0]["title"] == CONTROL_CHARACTER_TITLE
    assert tact.run_command("agenda", "--json").isascii()


@pytest.mark.parametrize("command_line", ["sensors hook bash", "restore --list", "service status"])
def test_command_without_settings_succeeds_when_settings_are_invalid(tact, command_line):
    tact.write_settings("hours = 13")
    assert tact.invoke_command(*command_line.split()).exit_code == 0


def test_app_suggests_service_on_exit_after_first_event(tact, tmp_path):
    make_script(tmp_path / "bin/systemctl")
    with TmuxHarness() as tmux:
        tmux.start_session(["env", f"PATH={tmp_path}/bin", TACT_PROGRAM], env=tact.variables)
        tmux.wait_for_text("Welcome")
        tmux.type_text("aLunch today 1pm\r")
        tmux.wait_for_text("Added Lunch")
        tmux.type_text("q")
        tmux.wait_for_exit()
        assert "Run: tact service install" in tmux.run_command("capture-pane", "-pJ", "-S-")
