"""The real app in tmux at 140 x 40: `python tests/benchmarks/app.py [EVENTS | FILE.ics]...`.

Figures are milliseconds of CPU time from a key until the app is idle again: the median and the
maximum of several presses on the UI thread, and the median for all threads, including writes. The
maximum is usually the first press, which imports a module. The learners have a year of simulated
history. Peak memory covers the whole session, which ends with an interruption and a sync with
Radicale on loopback. Requires Linux and tmux.
"""

import argparse
import re
import subprocess
import sys
import time
from collections import defaultdict
from datetime import UTC, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parent.parent))

from support.calendars import make_alarm, make_event, make_ics
from support.command import TACT_PROGRAM, TactRunner
from support.devices import put_events
from support.environment import NOW, make_environment
from support.sample_calendars import make_sample_calendar
from support.servers import PASSWORD, run_radicale
from support.tmux import TmuxHarness
from support.usage_simulation import simulate_usage
from support.waiting import wait_until
from tactful.ui.factories import create_assistant
from tactful.ui.jobs.calendar import import_path

VIEW_KEYS = frozendict(
    day="d", three_days="7", work_week="6", week="w", month="m", year="Y", agenda="A"
)
DIALOG_KEYS = frozendict(
    {
        "details": "Enter",
        "quick add": "a",
        "the form": "e",
        "search": "/",
        "help": "?",
        "the palette": "C-p",
        "the inbox": "i",
        "the invitations": "R",
        "the profile": "p",
        "the insights": "I",
        "the to-dos": "T",
        "the plan": "N",
        "the settings": ",",
    }
)
PAGE_TURN_COUNT = 7
REPEAT_COUNT = 5
HISTORY_DAY_COUNT = 365
IDLE_CHECK_SECONDS = 0.15  # longer than Textual waits after an escape
IDLE_THRESHOLD_MS = 1.5
WARM_UP_SECONDS = 2
IDLE_SAMPLE_SECONDS = 10
SUBPROCESS_TIMEOUT_SECONDS = 300


class CpuTime(NamedTuple):
    ui_thread_ms: float
    process_ms: float

    def __sub__(self, other):
        return CpuTime(self.ui_thread_ms - other.ui_thread_ms, self.process_ms - other.process_ms)


class MeasuredApp:
    """Starts the app in `tmux`, and records the CPU time of each named operation."""

    def __init__(self, tmux, home_directory):
        environment_variables = {
            "TACT_HOME": home_directory,
            "TACT_NOW": NOW.isoformat(),
            "TZ": "Europe/Berlin",
        }
        tmux.start_session([TACT_PROGRAM], (140, 40), environment_variables)
        self.tmux = tmux
        self._pid = int(tmux.run_command("display", "-p", "#{pane_pid}"))
        tmux.wait_for_text("Agenda")
        self.first_frame_time = self.read_cpu_time()
        self.samples_by_operation = defaultdict(list)

    def read_cpu_time(self):
        schedstat = Path(f"/proc/{self._pid}/task/{self._pid}/schedstat").read_text()
        process_clock_id = (~self._pid << 3) | 2  # as clock_getcpuclockid(3) computes it
        return CpuTime(
            ui_thread_ms=int(schedstat.split()[0]) / 1e6,
            process_ms=1000 * time.clock_gettime(process_clock_id),
        )

    def read_peak_megabytes(self):
        status_text = Path(f"/proc/{self._pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status_text)[1]) / 1024

    def wait_until_idle(self):
        """Return the CPU time at the start of the first idle interval."""
        while True:
            start_time = self.read_cpu_time()
            time.sleep(IDLE_CHECK_SECONDS)
            if (self.read_cpu_time() - start_time).process_ms < IDLE_THRESHOLD_MS:
                return start_time

    def wait_for_subprocesses(self):
        """Wait until no job has run for `WARM_UP_SECONDS`, since one result can start another."""
        last_job_time = time.monotonic()

        def has_settled():
            nonlocal last_job_time
            if subprocess.run(
                ["pgrep", "-P", str(self._pid)], capture_output=True, check=False
            ).stdout:
                last_job_time = time.monotonic()
            return time.monotonic() - last_job_time > WARM_UP_SECONDS

        wait_until(has_settled, "the app's subprocesses", SUBPROCESS_TIMEOUT_SECONDS)

    def press_keys(self, *keys, operation=None):
        start_time = self.read_cpu_time()
        self.tmux.send_keys(*keys)
        if keys == ("Escape",):
            time.sleep(IDLE_CHECK_SECONDS)
        end_time = self.wait_until_idle()
        if operation is not None:
            self.samples_by_operation[operation].append(end_time - start_time)


def measure_idle_time(app):
    app.wait_for_subprocesses()
    start_time = app.wait_until_idle()
    time.sleep(IDLE_SAMPLE_SECONDS)
    elapsed_time = app.read_cpu_time() - start_time
    app.samples_by_operation["idle, per second"].append(
        CpuTime(*(milliseconds / IDLE_SAMPLE_SECONDS for milliseconds in elapsed_time))
    )


def measure_views(app):
    for view_name, view_key in VIEW_KEYS.items():
        app.press_keys("t")
        app.press_keys(view_key, operation=f"{view_name}: open")
        for _ in range(PAGE_TURN_COUNT):
            app.press_keys("]", operation=f"{view_name}: turn a page")
        for key in "jjlkhjk":
            app.press_keys(key, operation=f"{view_name}: move the cursor")


def measure_dialogs(app):
    app.press_keys("w", "t", "Tab")
    for dialog_name, key in DIALOG_KEYS.items():
        for _ in range(REPEAT_COUNT):
            app.press_keys(key, operation=f"open {dialog_name}")
            app.press_keys("Escape", operation="close a dialog")
    for query in ("dentist", "zebra"):
        app.press_keys("/")
        for key in query:
            app.press_keys(key, operation=f"search for '{query}': a key")
        app.press_keys("Escape")


def measure_slot_search(app):
    for _ in range(REPEAT_COUNT):
        app.press_keys("f", operation="open find a time")
        for key in "eng":
            app.press_keys(key, operation="find a time: a key")
        app.press_keys("C-u", "15m")
        app.press_keys("Enter", operation="find a time: search")
        app.press_keys("Right", operation="find a time: next day")
        app.press_keys("Escape")


def measure_edits(app):
    for _ in range(REPEAT_COUNT):
        app.press_keys("a", "Tea friday ")
        for key in "4pm":
            app.press_keys(key, operation="quick add: a key")
        app.press_keys("Enter", operation="add")
        app.press_keys("e")
        app.press_keys("s", operation="the form: a key")
        app.press_keys("Tab", operation="the form: next field")
        app.press_keys("C-s", operation="save an edit")
        app.tmux.wait_for_text("Saved Teas")
        app.press_keys("J", operation="move by one step")
        app.press_keys("Enter", operation="save a move")
        app.press_keys("x", operation="delete")
        app.tmux.wait_for_text("Deleted Teas")
        app.press_keys("u", operation="undo")
        app.press_keys("U", operation="redo")


def measure_feedback(app, tact):
    start = (NOW + timedelta(minutes=15)).astimezone(UTC)
    lines = (f"DTSTART:{start:%Y%m%dT%H%M%SZ}", "PRIORITY:1", make_alarm("-PT15M"))
    tact.run_command("import", "-", stdin=make_ics(make_event(*lines, title="Board call")))
    app.tmux.wait_for_text("Do not interrupt")
    time.sleep(WARM_UP_SECONDS)  # an earlier key would not count as an answer
    app.press_keys("n")  # not timed, because the answer follows a debounce interval
    app.tmux.wait_for_text("Widen")
    app.wait_for_subprocesses()


def measure_sync(app, tact):
    with TemporaryDirectory() as server_directory, run_radicale(Path(server_directory)) as server:
        calendar = server.create_calendar()
        login_options = ("--user", server.username, "--password-command", f"echo {PASSWORD}")
        tact.run_command("account", "add", "dav", server.url, *login_options)
        put_events(calendar, "added-on-server")
        app.press_keys("S", operation="open the accounts")
        app.press_keys("S", operation="sync now")
        wait_until(lambda: "added-on-server" in tact.run_command("export", "--calendar", "Work"))
        app.wait_for_subprocesses()


def measure_app(home_directory):
    """Return the samples by operation, and the peak memory in megabytes."""
    first_frame_samples = []
    for _ in range(REPEAT_COUNT):
        with TmuxHarness() as tmux:
            first_frame_samples.append(MeasuredApp(tmux, home_directory).first_frame_time)
    with TmuxHarness() as tmux:
        app = MeasuredApp(tmux, home_directory)
        app.samples_by_operation["first frame"] = first_frame_samples
        measure_idle_time(app)
        measure_views(app)
        measure_dialogs(app)
        measure_slot_search(app)
        measure_edits(app)
        tact = TactRunner(Path(home_directory), NOW.isoformat())
        measure_feedback(app, tact)
        measure_sync(app, tact)
        return app.samples_by_operation, app.read_peak_megabytes()


def populate_home(home_directory, calendar_data):
    calendar_path = home_directory / "events.ics"
    calendar_path.write_bytes(calendar_data)
    environment = make_environment(home_directory, "channels = []\n")
    import_path(calendar_path, environment, lambda *_: None)
    with create_assistant(environment) as services:
        simulate_usage(services.database, HISTORY_DAY_COUNT)


def print_results(title, samples_by_operation, peak_megabytes):
    print(f"\n{f'{title}, ms of CPU':36}{'median':>8}{'max':>8}{'all':>8}")
    for operation, samples in samples_by_operation.items():
        ui_times, process_times = zip(*samples, strict=True)
        print(
            f"{operation:36}{median(ui_times):8.1f}{max(ui_times):8.1f}{median(process_times):8.1f}"
        )
    print(f"{'peak memory, MB':36}{peak_megabytes:8.0f}", flush=True)


def run_benchmark(count_or_path):
    if count_or_path.isdigit():
        title = f"{int(count_or_path):,} events"
        calendar_data = make_sample_calendar(int(count_or_path))
    else:
        title = Path(count_or_path).name
        calendar_data = Path(count_or_path).read_bytes()
    with TemporaryDirectory() as home_directory:
        populate_home(Path(home_directory), calendar_data)
        print_results(title, *measure_app(home_directory))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calendars", nargs="*", default=["500", "5000", "50000"])
    for argument in parser.parse_args().calendars:
        run_benchmark(argument)
