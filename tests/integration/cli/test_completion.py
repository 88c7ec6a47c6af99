"""Shell completion, through the protocol and in the real shells."""

import shlex
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from support.command import TACT_PROGRAM
from support.requirements import require_program
from support.tmux import TmuxHarness
from tactful.ui.cli.root import dispatch_command

SPECIAL_TITLE = '1:1 Zoë\'s $(id), *b* "c" !d'
SHELL_COMMANDS = {
    "bash": (["--norc"], 'eval "$(_TACT_COMPLETE=bash_source tact)"'),
    "zsh": (["-f"], 'autoload compinit; compinit -Du; eval "$(_TACT_COMPLETE=zsh_source tact)"'),
    "fish": (["--no-config"], "_TACT_COMPLETE=fish_source tact | source"),
}


def list_completions(tact, command_line):
    *arguments, incomplete = shlex.split(f"{command_line}_")
    completer = ShellComplete(dispatch_command, {"obj": tact.variables}, "tact", "")
    return [item.value for item in completer.get_completions(arguments, incomplete[:-1])]


@pytest.mark.parametrize(
    ("command_line", "expected_values"),
    [
        ("show ", ["Lunch", "Laundry"]),
        ("delete lu", ["Lunch"]),
        ("todo done l", ["Laundry"]),
        ("edit Lunch --calendar p", ["Personal"]),
        ("edit Lunch --on tom", ["tomorrow"]),
        ("agenda next wee", ["week", "weekend"]),
        ("config the", ["theme"]),
        ("config theme ", ["dark", "light"]),
        ("config keys.toda", ["keys.today"]),
    ],
)
def test_completion_lists_values(tact, command_line, expected_values):
    tact.run_command("add", "Lunch every day 1pm")
    tact.run_command("todo", "add", "Laundry")
    assert list_completions(tact, command_line) == expected_values


def test_completion_lists_nothing_when_settings_are_invalid(tact):
    tact.write_settings("hours = 13")
    assert list_completions(tact, "show ") == []


@pytest.mark.parametrize("shell_name", SHELL_COMMANDS)
def test_shell_quotes_completed_title(tact, shell_name):
    tact.run_command("add", "Draft tomorrow 1pm")
    tact.run_command("edit", "Draft", "--title", SPECIAL_TITLE)
    shell_options, setup_line = SHELL_COMMANDS[shell_name]
    search_path = f"{Path(TACT_PROGRAM).parent}:{tact.variables['PATH']}"
    with TmuxHarness() as tmux:
        command = ["env", f"PATH={search_path}", require_program(shell_name), *shell_options]
        tmux.start_session(command, env=tact.variables)
        tmux.type_text(f"{setup_line}; printf '%s-%s\\n' setup done\n")
        tmux.wait_for_text("setup-done")
        tmux.type_text("tact delete 1:\t")
        tmux.wait_for_text("!d")
        tmux.send_keys("Enter")
        tmux.wait_for_text("Deleted")
    assert tact.run_json("agenda") == []
