"""`parse_command_line` and `run_without_click` behave as click does."""

import gc
import inspect
from random import Random

import click
import pytest

from tactful.ui.cli.click_commands import build_click_command
from tactful.ui.cli.command_table import LOADERS_BY_NAME
from tactful.ui.cli.declarations import Choice
from tactful.ui.cli.main import run_without_click
from tactful.ui.cli.parser import parse_command_line

COMMANDS = [
    command
    for load_command in LOADERS_BY_NAME.values()
    for command in (load_command(), *load_command().subcommands.values())
]
SAMPLE_VALUES = ("1", "0", "99999", "word", "a=b", "", "-", "-1", "--", "list", "{title}", "{")
# `parse_command_line` would ignore any other keyword that changes how click parses.
SUPPORTED_SETTINGS = frozenset(
    {
        "default",
        "help",
        "is_flag",
        "metavar",
        "multiple",
        "nargs",
        "required",
        "show_default",
        "type",
    }
)


def list_valid_operands(command):
    types = [
        parameter.settings.get("type") for parameter in command.parameters if not parameter.flags
    ]
    return [choice.values[0] if isinstance(choice, Choice) else "1" for choice in types]


def normalize_values(values):
    return values | {"template": getattr(values.get("template"), "__dict__", None)}


def make_arguments(rng, command):
    values = list(SAMPLE_VALUES)
    flags = []
    for parameter in command.parameters:
        flags += [flag for flag_pair in parameter.flags for flag in flag_pair.split("/")]
        if isinstance(choice := parameter.settings.get("type"), Choice):
            values += choice.values
    arguments = rng.choice([[], list_valid_operands(command)])
    for _ in range(rng.randrange(4)):
        flag = rng.choice([*flags, "--unknown"])
        value = rng.choice(values)
        arguments += rng.choice([[value], [value], [flag], [flag, value], [f"{flag}={value}"]])
    return arguments


def test_commands_declare_only_supported_settings():
    parameters = [parameter for command in COMMANDS for parameter in command.parameters]
    assert {name for parameter in parameters for name in parameter.settings} <= SUPPORTED_SETTINGS
    assert {parameter.settings.get("nargs", -1) for parameter in parameters} == {-1}


def test_parse_command_line_returns_values_of_click_for_generated_arguments():
    rng = Random(1)
    for command in filter(lambda command: command.is_runnable, COMMANDS):
        click_command = build_click_command(command)
        parsed_count = 0
        for _ in range(100):
            arguments = make_arguments(rng, command)
            parsed_command, values = parse_command_line(command, arguments) or (None, {})
            if parsed_command is command:
                parsed_count += 1
                expected_values = click_command.make_context("tact", list(arguments)).params
                assert normalize_values(values) == normalize_values(expected_values), arguments
        assert parsed_count, command.name


@pytest.mark.parametrize(
    "command_line",
    ["add", "add --help", "service", "ls", "--version", "search --limit 1", "search a --limit 0"],
)
def test_run_without_click_leaves_help_and_errors_to_click(tact, command_line):
    assert not run_without_click(command_line.split(), tact.variables)


@pytest.mark.parametrize(
    "command_line",
    [
        "todo add Pay by friday",
        "search pills --limit=1",
        "next --json",
        "calendars list",
        "profile",
    ],
)
def test_run_without_click_prints_same_output_as_click(tact, capsys, command_line):
    tact.run_command("add", "Pills today 9:00")
    tact.run_command("add", "Pills today 21:00")
    assert run_without_click(command_line.split(), tact.variables)
    assert capsys.readouterr().out == tact.run_command(*command_line.split()) != ""


@pytest.mark.parametrize("command_line", ["agenda --json --format markdown", "todo done a --on x"])
def test_run_without_click_reports_usage_error_as_click(tact, capsys, command_line):
    with pytest.raises(SystemExit) as exit_info:
        run_without_click(command_line.split(), tact.variables)
    expected_result = tact.invoke_command(*command_line.split())
    assert exit_info.value.code == expected_result.exit_code == click.UsageError.exit_code
    assert capsys.readouterr().err == expected_result.stderr


@pytest.mark.parametrize("subject", ["interruptions", "actions", "durations", "desires"])
def test_evaluate_enables_garbage_collection(tact, subject):
    gc.disable()
    try:
        with pytest.raises(SystemExit):
            run_without_click(["evaluate", subject, "missing.csv"], tact.variables)
        assert gc.isenabled()
    finally:
        gc.enable()


def test_run_without_click_exits_when_confirmation_is_refused(tact, monkeypatch):
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("click.termui.visible_prompt_func", lambda _prompt: "n")
    with pytest.raises(SystemExit, match="Aborted!"):
        run_without_click(["profile", "forget"], tact.variables)


def test_command_callbacks_accept_declared_parameters():
    for command in filter(lambda command: command.is_runnable, COMMANDS):
        values = dict.fromkeys(parameter.name for parameter in command.parameters)
        assert inspect.signature(command.callback).bind("variables", **values)
