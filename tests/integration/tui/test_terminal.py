"""The `tact` executable, with and without a terminal."""

import subprocess
from pathlib import Path

import pytest

from support.command import TACT_PROGRAM
from support.environment import NOW
from support.scripts import make_script
from support.tmux import TmuxHarness
from support.waiting import wait_until


@pytest.mark.parametrize("arguments", [[], ["demo"]], ids=["app", "demo"])
def test_app_fails_without_terminal(tmp_path, arguments):
    completed_process = subprocess.run(
        [TACT_PROGRAM, *arguments], env={"TACT_HOME": tmp_path}, capture_output=True, text=True
    )
    assert completed_process.returncode == 1
    assert completed_process.stdout == ""
    assert completed_process.stderr.startswith("tact: The calendar needs a terminal.")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("option", ["--help", "--version"])
def test_cli_prints_one_error_line_when_stdout_is_full(tmp_path, option):
    with Path("/dev/full").open("w") as full_device:
        completed_process = subprocess.run(
            [TACT_PROGRAM, option],
            env={"TACT_HOME": tmp_path},
            stdout=full_device,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert completed_process.returncode == 1
    assert completed_process.stderr == "tact: [Errno 28] No space left on device\n"


def test_app_adds_edits_searches_and_quits_in_tmux(tmp_path):
    editor_path = make_script(tmp_path / "editor", 'echo "Bring a pen" > "$1"')
    variables = {
        "TACT_HOME": tmp_path,
        "TACT_NOW": NOW.isoformat(),
        "TZ": "Europe/Berlin",
        "EDITOR": editor_path,
    }
    with TmuxHarness() as tmux:
        tmux.start_session([TACT_PROGRAM], size=(80, 24), env=variables)
        tmux.wait_for_text("Your calendar is empty")
        tmux.type_text("a会議 quiz tomorrow 1pm\r")
        tmux.wait_for_text("Added 会議 quiz")
        tmux.send_keys("e", "C-o")
        tmux.wait_for_text("Bring a pen")
        tmux.send_keys("C-s")
        tmux.wait_for_text("Saved 会議 quiz")
        tmux.send_keys("]")
        wait_until(lambda: "会議" not in tmux.capture_pane().partition("\n")[2])  # below the header
        tmux.type_text("/pen\r")
        tmux.wait_for_text("Thu Mar 11 13:00–14:00")
        tmux.send_keys("q")
        assert tmux.wait_for_exit() == 0
