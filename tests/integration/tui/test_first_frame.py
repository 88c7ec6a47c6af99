"""The frame that is painted before Textual is imported, and the handover to Textual."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pyte
import pytest
from rich.color import ColorSystem
from rich.console import Console

from support.environment import NOW, list_march_occurrences
from support.tmux import PtyProcess
from support.waiting import wait_until
from tactful.assistant.delivery.forecasts.event_modalities import predict_upcoming_interruptions
from tactful.assistant.storage.erasure import erase_history
from tactful.ui.factories import create_assistant, load_interruption_marks, open_reader
from tactful.ui.tui.core.state import ViewName
from tactful.ui.tui.first_frame import detect_color_system, render_first_frame
from tactful.ui.tui.session import AppSession

ENTER_SCREEN = "\x1b[?1049h"
LEAVE_SCREEN = "\x1b[?1049l"
# Blocks the import of Textual until the test creates the file `resume`.
PAUSED_STARTUP_SCRIPT = """
import os, signal, sys, time
from tactful.ui.cli.main import run_cli

def pause_import(event_name, arguments):
    if event_name == "import" and arguments[0] == "textual":
        while not os.path.exists(os.environ["TACT_HOME"] + "/resume"):
            time.sleep(0.01)
        if "FAIL_IMPORT" in os.environ:
            raise RuntimeError("broken installation")

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
sys.addaudithook(pause_import)
run_cli()
"""
MODULE_LISTING_SCRIPT = """
import sys
from tactful.ui.cli.main import run_cli
from tactful.ui.tui.terminal import StartupTerminal

StartupTerminal.show_frame = lambda *_: sys.exit(print(*sys.modules))
run_cli()
"""
LIBRARY_LOADING_SCRIPT = """
import os, sys, threading
from tactful.ui.config.environment import load_environment
from tactful.ui.tui.process import make_imports_lazy
from tactful.ui.tui.session import AppSession

session = AppSession(load_environment(os.environ))
with make_imports_lazy():
    session.app.load_controllers()
print(threading.active_count(), "sqlalchemy" in sys.modules, sys.get_lazy_imports())
"""


def make_variables(environment):
    return {**environment.variables, "TZ": "Europe/Berlin", "TACT_NOW": NOW.isoformat()}


@contextmanager
def start_paused_app(environment, size=(80, 24)):
    """Yield the process once it has painted the first frame."""
    command = [sys.executable, "-P", "-c", PAUSED_STARTUP_SCRIPT]
    with closing(PtyProcess(command, make_variables(environment), size)) as process:
        process.wait_for_text(" quit")
        yield process


def resume_startup(environment):
    (environment.paths.data_directory / "resume").touch()


def assert_terminal_is_restored(process):
    assert process.get_attributes() == process.initial_attributes
    final_modes = dict(re.findall(r"\x1b\[\?(1049|25|2004|7)([hl])", process.output))
    assert final_modes == {"1049": "l", "25": "h", "2004": "l", "7": "h"}


def list_cells(screen, y):
    return [screen.buffer[y][x] for x in range(screen.columns)]


@pytest.mark.parametrize(
    ("settings_text", "variables", "size"),
    [
        ("", {}, (220, 24)),
        ('theme = "light"\nview = "month"', {"COLORTERM": ""}, (80, 24)),
        ('view = "agenda"\n[keys]\ntoday = "f2"', {"NO_COLOR": "1"}, (80, 24)),
    ],
    ids=["dark_truecolor_with_pane", "light_256_colors", "no_color"],
)
def test_handover_changes_no_cell(week_factory, settings_text, variables, size):
    environment = week_factory(settings_text, **variables)
    with start_paused_app(environment, size) as process:
        resume_startup(environment)
        wait_until(lambda: process.output.count(" quit") > 1)
        process.type_text("q")
        assert process.wait_for_exit() == 0
        assert_terminal_is_restored(process)
    # A terminal clears the alternate screen on entry, which pyte does not emulate.
    assert process.output.count(ENTER_SCREEN) == 1
    early_output, textual_output = process.output.split("\x1b[?1000h", 1)
    textual_output = textual_output[: textual_output.index(" quit") + len(" quit")]
    screen = pyte.Screen(*size)
    stream = pyte.Stream(screen)
    stream.feed(early_output)
    assert "Design review" in "".join(screen.display)
    early_rows = [list_cells(screen, y) for y in range(screen.lines)]
    # pyte would print the end of the sequence that enables the kitty keyboard protocol.
    for chunk in re.split(r"(?=\x1b)", re.sub(r"\x1b\[>\d+u", "", textual_output)):
        screen.dirty.clear()
        stream.feed(chunk)
        assert all(list_cells(screen, y) == early_rows[y] for y in screen.dirty), chunk


@pytest.mark.parametrize("view_name", ViewName)
def test_render_first_frame_is_idempotent(week_factory, view_name):
    with closing(AppSession(week_factory(f'view = "{view_name}"'))) as session:
        arguments = (session.initial_display_config, session.state, session.views, (140, 40))
        frame_texts = [render_first_frame(*arguments, ColorSystem.TRUECOLOR) for _ in range(2)]
    assert frame_texts[0] == frame_texts[1]


@pytest.mark.parametrize("color_terminal", ["", "truecolor", "24BIT", "yes"])
def test_detect_color_system_agrees_with_rich(color_terminal):
    for name in ("", "linux", "screen", "xterm-16color", "tmux-256color", "xterm-kitty", "dumb"):
        environ = {"TERM": name, "COLORTERM": color_terminal}
        console = Console(force_terminal=True, _environ=environ)
        assert detect_color_system(environ) == (console._color_system or ColorSystem.TRUECOLOR)


def test_startup_keeps_keys_and_paste_in_order_without_echo(week_environment):
    with start_paused_app(week_environment) as process:
        early_output = process.output
        assert "\x1b[?2004h" in early_output
        process.type_text("?\x1b")  # opens and closes help
        time.sleep(0.3)  # without a pause, escape and `a` would be alt+a
        # The handover splits the paste. Arrow keys and a correction follow it.
        process.type_text("a\x1b[200~20:00 Qü")
        process.resize_terminal((100, 30))
        resume_startup(week_environment)
        process.wait_for_text("Add an event")
        process.type_text("iz nigt\x1b[201~\x1b[D\x1b[Dx\x7f\x1b[Ch\r")
        process.wait_for_text("Added Qüiz night")
        process.type_text("\x03")
        assert process.wait_for_exit() == 0
    assert process.output.startswith(early_output + "\x1b[?1000h")
    assert "\x1b[30;1H" in process.output
    (occurrence,) = list_march_occurrences(week_environment, "Qüiz night")
    assert occurrence.start.hour == 20


@pytest.mark.parametrize(
    ("signal_number", "expected_status"), [(signal.SIGINT, 1), (signal.SIGTERM, -signal.SIGTERM)]
)
def test_startup_restores_terminal_after_signal(week_environment, signal_number, expected_status):
    with start_paused_app(week_environment) as process:
        os.kill(process.pid, signal_number)
        assert process.wait_for_exit() == expected_status
        assert_terminal_is_restored(process)


def test_startup_restores_terminal_before_traceback(week_factory):
    environment = week_factory(FAIL_IMPORT="1")
    with start_paused_app(environment) as process:
        resume_startup(environment)
        assert process.wait_for_exit() == 1
        assert_terminal_is_restored(process)
    assert "broken installation" in process.output.partition(LEAVE_SCREEN)[2]


def test_startup_paints_again_after_suspension(week_environment):
    with start_paused_app(week_environment) as process:
        # The process group is orphaned, so the process continues without SIGCONT.
        os.kill(process.pid, signal.SIGTSTP)
        wait_until(lambda: process.output.count(" quit") == 2)
        assert re.findall(r"\x1b\[\?1049(.)", process.output) == ["h", "l", "h"]


def test_app_paints_again_after_suspension(week_environment):
    with start_paused_app(week_environment) as process:
        resume_startup(week_environment)
        wait_until((week_environment.paths.state_directory / "assistant.lock").exists)
        os.kill(process.pid, signal.SIGTSTP)
        _, wait_status = os.waitpid(process.pid, os.WUNTRACED)
        assert os.WIFSTOPPED(wait_status)
        assert process.get_attributes() == process.initial_attributes
        os.kill(process.pid, signal.SIGCONT)
        wait_until(lambda: process.output.count(ENTER_SCREEN) == 2)
        wait_until(lambda: " quit" in process.output.rpartition(ENTER_SCREEN)[2])


def test_first_frame_imports_no_slow_library(week_factory):
    environment = week_factory('[keys]\ntoday = "ctrl+f2"')
    command = [sys.executable, "-P", "-c", MODULE_LISTING_SCRIPT]
    with closing(PtyProcess(command, make_variables(environment), (220, 40))) as process:
        assert process.wait_for_exit() == 0
    module_names = set(process.output.split())
    assert "tactful.ui.tui.views.pane" in module_names
    slow_modules = {"click", "icalendar", "inspect", "logging", "rich.console", "shutil", "textual"}
    assert module_names & slow_modules == set()


def test_make_imports_lazy_excludes_threads_and_sqlalchemy(week_environment):
    command = [sys.executable, "-P", "-c", LIBRARY_LOADING_SCRIPT]
    output = subprocess.check_output(command, env=make_variables(week_environment), text=True)
    assert output.split() == ["1", "False", "normal"]


def test_load_interruption_marks_returns_last_prediction_until_expiry(week_environment):
    assert load_interruption_marks(week_environment) == {}
    with create_assistant(week_environment) as services, open_reader(week_environment) as reader:
        marks = predict_upcoming_interruptions(services, reader, week_environment.formatter)
        with closing(AppSession(week_environment)) as session:
            assert session.state.interruption_marks == marks
        week_environment.clock.now = NOW.replace(day=NOW.day + 2)
        assert set() < load_interruption_marks(week_environment).keys() < marks.keys()
        erase_history(services.database)
    assert load_interruption_marks(week_environment) == {}


def test_load_interruption_marks_ignores_corrupt_database(week_environment):
    week_environment.paths.assistant_database.write_text("not a database")
    assert load_interruption_marks(week_environment) == {}
