"""Measures the CPU time of tact, khal and calcurse on one generated calendar.

Requires Linux, tmux and the peers on PATH: calcurse 4.7, and khal 0.14 with urwid 3.0.5 (ikhal
crashes with urwid 5.4). A ratio above 1 means that tact is faster.
"""

import argparse
import os
import re
import resource
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from race_calendar import generate_items, serialize_items, write_vdir

TITLE_PATTERN = re.compile(
    "Haircut|Yoga|Dinner|Standup|Dentist|Interview|Piano|Design r|Budget r|Sprint"
)
PAGE_COUNT = 8
TIMEOUT_SECONDS = 60
POLL_SECONDS = 0.005
IDLE_WINDOW_SECONDS = 0.2
IDLE_CPU_SECONDS = 0.004
INPUT_FILES = {
    ".config/khal/config": (
        "[calendars]\n[[main]]\npath = ~/vdir\n[sqlite]\npath = ~/khal.db\n"
        "[default]\ndefault_calendar = main\n[locale]\ntimeformat = %H:%M\n"
        "dateformat = %Y-%m-%d\nlongdateformat = %Y-%m-%d\n"
        "datetimeformat = %Y-%m-%d %H:%M\nlongdatetimeformat = %Y-%m-%d %H:%M\n"
    ),
    "calcurse/conf": "general.systemdialogs=no\n",
    "one.ics": (
        "BEGIN:VCALENDAR\nVERSION:2.0\nBEGIN:VEVENT\nDTSTART:20270301T100000\n"
        "DURATION:PT1H\nSUMMARY:Benchmark\nEND:VEVENT\nEND:VCALENDAR\n"
    ),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class ProgramCommands:
    """One program's command line for each job."""

    import_command: str
    agenda_command: str
    search_command: str
    add_command: str
    tui_command: str
    next_page_key: str


COMPARED_PROGRAMS = {
    "tact": ProgramCommands(
        import_command="tact import all.ics",
        agenda_command="tact agenda --from 2027-01-04 --days 7",
        search_command="tact search Dentist --limit 1000000",  # the peers list every match
        add_command="tact add 'Benchmark 2027-03-01 10:00'",
        tui_command="tact",
        next_page_key="]",
    ),
    "khal": ProgramCommands(
        import_command="khal list 2027-01-04 7d",  # indexing a vdir is khal's fastest import
        agenda_command="khal list 2027-01-04 7d",
        search_command="khal search Dentist",
        add_command="khal new 2027-03-01 10:00 11:00 Benchmark",
        tui_command="ikhal",
        next_page_key="j",
    ),
    "calcurse": ProgramCommands(
        import_command="calcurse -D calcurse -q -i all.ics",
        agenda_command="calcurse -D calcurse -Q --filter-type cal --from 01/04/2027 --days 7",
        search_command="calcurse -D calcurse -G --filter-pattern Dentist",
        add_command="calcurse -D calcurse -q -i one.ics",
        tui_command="calcurse -D calcurse -q",
        next_page_key="w",
    ),
}


def prepare_home(home_directory, event_count, seed):
    """Write the calendar and the peers' settings, and point the environment at `home_directory`."""
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        del os.environ[name]
    os.environ.update(
        HOME=str(home_directory),
        PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        TACT_HOME=str(home_directory / "tact"),
        TACT_NOW=f"{date.today()}T03:01:00+00:00",
        TZ="Europe/Berlin",
        LANG="C.UTF-8",
        LC_TIME="C",
    )
    calendar_items = list(generate_items(event_count, seed))
    (home_directory / "all.ics").write_bytes(serialize_items(calendar_items))
    write_vdir(calendar_items, home_directory / "vdir")
    for relative_path, text in INPUT_FILES.items():
        (home_directory / relative_path).parent.mkdir(parents=True, exist_ok=True)
        (home_directory / relative_path).write_text(text)


def get_children_cpu_seconds():
    resource_usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return resource_usage.ru_utime + resource_usage.ru_stime


def measure_command(command_line, *, expects_events=False):
    start_seconds = get_children_cpu_seconds()
    completed_process = subprocess.run(
        shlex.split(command_line), stdin=subprocess.DEVNULL, capture_output=True, check=True
    )
    cpu_seconds = get_children_cpu_seconds() - start_seconds
    if expects_events and not TITLE_PATTERN.search(completed_process.stdout.decode()):
        raise SystemExit(f"{command_line!r} listed no event.")
    return cpu_seconds


def run_tmux(*arguments):
    command = ["tmux", "-S", "tmux.sock", "-u", "-f", os.devnull, *arguments]
    return subprocess.check_output(command, text=True)


def capture_screen():
    return run_tmux("capture-pane", "-p")


def strip_header_and_footer(screen):
    """Drop the lines of `screen` that contain clocks and key hints."""
    return screen.splitlines()[4:-4]


def wait_for_screen(predicate):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not predicate(capture_screen()):
        if time.monotonic() > deadline:
            raise SystemExit(f"The expected screen did not appear in {TIMEOUT_SECONDS} s.")
        time.sleep(POLL_SECONDS)


def wait_until_idle(cpu_clock_id):
    """Return the process's CPU seconds at the start of its first idle window."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        cpu_seconds = time.clock_gettime(cpu_clock_id)
        time.sleep(IDLE_WINDOW_SECONDS)
        if time.clock_gettime(cpu_clock_id) - cpu_seconds < IDLE_CPU_SECONDS:
            return cpu_seconds
    raise SystemExit(f"The process was not idle within {TIMEOUT_SECONDS} s.")


@contextmanager
def start_tui(commands):
    """Start the TUI in tmux, wait for its first event title, and yield its CPU clock ID."""
    Path("calcurse/.calcurse.pid").unlink(missing_ok=True)
    pid = int(
        run_tmux("new", "-dP", "-F#{pane_pid}", "-x140", "-y40", f"exec {commands.tui_command}")
    )
    try:
        wait_for_screen(TITLE_PATTERN.search)
        yield (~pid << 3) | 2  # Linux's encoding of another process's CPU clock
    finally:
        run_tmux("kill-server")
        time.sleep(0.3)


def measure_tui_pages(commands):
    """Return the CPU seconds until the first frame, their median per page, and the second page."""
    page_seconds = []
    page_bodies = []
    with start_tui(commands) as cpu_clock_id:
        first_frame_seconds = time.clock_gettime(cpu_clock_id)
        for _ in range(PAGE_COUNT):
            wait_until_idle(cpu_clock_id)
            start_seconds = time.clock_gettime(cpu_clock_id)
            previous_screen = capture_screen()
            run_tmux("send", commands.next_page_key)
            wait_for_screen(previous_screen.__ne__)
            page_seconds.append(wait_until_idle(cpu_clock_id) - start_seconds)
            page_bodies.append(strip_header_and_footer(capture_screen()))
    return first_frame_seconds, median(page_seconds), page_bodies[0]


def measure_tui(commands):
    """Return the CPU seconds until the first frame, per page, and until the first key shows."""
    first_frame_seconds, page_seconds, expected_body = measure_tui_pages(commands)
    with start_tui(commands) as cpu_clock_id:
        run_tmux("send", commands.next_page_key)
        wait_for_screen(lambda screen: strip_header_and_footer(screen) == expected_body)
        first_key_seconds = time.clock_gettime(cpu_clock_id)
    return {
        "first frame": first_frame_seconds,
        "page": page_seconds,
        "first key": first_key_seconds,
    }


def measure_programs(program_names, run_count):
    """Return the samples in CPU seconds, by job and program. The programs' runs are interleaved."""
    samples = defaultdict(lambda: defaultdict(list))
    for name in program_names:
        samples["import"][name].append(measure_command(COMPARED_PROGRAMS[name].import_command))
    # Deliver the due reminders, and run the app once to store the marks for its first frame.
    measure_command("tact service run --once")
    measure_tui_pages(COMPARED_PROGRAMS["tact"])
    for _ in range(run_count):
        for name in program_names:
            commands = COMPARED_PROGRAMS[name]
            seconds_by_job = {
                "agenda": measure_command(commands.agenda_command, expects_events=True),
                "search": measure_command(commands.search_command, expects_events=True),
                "add": measure_command(commands.add_command),
                **measure_tui(commands),
            }
            for job_name, cpu_seconds in seconds_by_job.items():
                samples[job_name][name].append(cpu_seconds)
    return samples


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["khal", "calcurse"])
    parser.add_argument("event_count", type=int)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=9, dest="run_count")
    arguments = parser.parse_args()
    with TemporaryDirectory() as home_directory, chdir(home_directory):
        prepare_home(Path(home_directory), arguments.event_count, arguments.seed)
        samples = measure_programs(["tact", arguments.peer], arguments.run_count)
    print(f"{'median CPU ms':16}{'tact':>10}{arguments.peer:>10}{'ratio':>8}")
    for job_name, samples_by_program in samples.items():
        tact_ms = 1000 * median(samples_by_program["tact"])
        peer_ms = 1000 * median(samples_by_program[arguments.peer])
        print(f"{job_name:16}{tact_ms:10.0f}{peer_ms:10.0f}{peer_ms / tact_ms:8.2f}")


if __name__ == "__main__":
    main()
