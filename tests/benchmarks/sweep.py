"""Times every feature on calendars of several shapes and sizes, and checks that cost is linear.

A cell is the CPU milliseconds at the largest size (megabytes in the rows named so), and the largest
growth from one size to the next, scaled to ten times the input. The exit status is 1 if a growth
exceeds 12. The app's figures are those of its UI thread, and require Linux and tmux.
"""

import argparse
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from datetime import time as time_of_day
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from app import VIEW_KEYS, MeasuredApp
from calendar_jobs import measure_command, measure_function
from sweep_calendars import COLLEAGUE_COUNT, GENERATORS_BY_SHAPE, format_address, make_calendars

from support.calendars import OWN_ADDRESS
from support.command import TactRunner
from support.environment import NOW
from support.tmux import TmuxHarness
from tactful.calendar_store.planning.planner import TodoPlanner
from tactful.calendar_store.queries.availability.busy_days import sum_busy_minutes
from tactful.calendar_store.queries.contacts import list_contacts
from tactful.calendar_store.queries.details import list_todos
from tactful.calendar_store.queries.title_completion import list_titles
from tactful.ui.factories import open_reader

MAX_GROWTH = 12
# Below this, the growth of a measurement is mostly noise.
MIN_COMPARED_VALUE = 10
COMMAND_LINES = (
    "agenda",
    "agenda --from 2040-01-01",
    "now",
    "next",
    "join --print",
    "search dentist",
    "search 会議",
    "show Kickoff",
    "invitations",
    "free",
    f"free --with {format_address(0)} --days 28",
    "todo",
    "plan",
    "outbox",
    "calendars",
    "service run --once",
    "add Lunch tomorrow 1pm",
    "edit e0 --place Annex",
    "edit Kickoff --start +30m",
    "delete e10",
    "undo",
    "export --days 7",
    "export",
    "reminders",
    "inbox",
    "profile show",
    "profile suggest",
)
DIALOG_KEYS = frozendict(
    details="Enter", form="e", invitations="R", todos="T", plan="N", find_time="f", inbox="i"
)
LIBRARY_JOBS = frozendict(
    month=lambda reader: reader.list_occurrences_on_days(NOW.date(), 35),
    year=lambda reader: sum_busy_minutes(reader, NOW.year),
    reminders=lambda reader: reader.list_reminders(*reader.get_day_bounds(NOW.date(), 7)),
    search=lambda reader: reader.search_occurrences("d"),
    titles=lambda reader: list_titles(reader, "Bud", include_events=True),
    contacts=list_contacts,
    invitations=lambda reader: reader.list_invitations(),
    overdue=lambda reader: reader.list_overdue_todos(NOW.date()),
    todos=list_todos,
    plan=lambda reader: TodoPlanner(reader, (time_of_day(9), time_of_day(17))).plan_todos(),
)


def call_in_subprocess(function, *arguments):
    """A command's peak memory includes that of its parent, which must therefore stay small."""
    with ProcessPoolExecutor(max_workers=1) as executor:
        return executor.submit(function, *arguments).result()


def write_calendars(directory, shape, event_count):
    for name, ics_data in make_calendars(shape, event_count).items():
        (directory / f"{name}.ics").write_bytes(ics_data)


def populate_home(tact, shape, event_count):
    """Import the calendars, and return the import's measurements."""
    tact.write_settings(f'addresses = ["{OWN_ADDRESS}"]\nchannels = []\n')
    input_directory = tact.home_directory / "input"
    input_directory.mkdir()
    call_in_subprocess(write_calendars, input_directory, shape, event_count)
    ics_paths = sorted(input_directory.iterdir())
    import_ms, import_megabytes = measure_command(tact, "import", *ics_paths)
    if shape == "calendars":
        names = [f"Calendar {index + 11}" for index in range(COLLEAGUE_COUNT)]
    else:
        names = ["Colleague"]
        tact.run_command("calendars", "add", *names)
    for index, name in enumerate(names):
        tact.run_command("calendars", "set", name, "--owner", format_address(index))
    tact.run_command("add", "Kickoff today 10:45am https://meet.example.com/call")
    tact.run_command("quiet", "1h")  # an interruption would take the app's keys
    tact.set_time("03-10T10:46")  # so that the service has a reminder to deliver at every size
    return {"import": import_ms, "import, MB": import_megabytes}


def measure_command_line(tact):
    results = {line: measure_command(tact, *line.split()) for line in COMMAND_LINES}
    return {line: duration_ms for line, (duration_ms, _) in results.items()} | {
        "any command, MB": max(megabytes for _, megabytes in results.values())
    }


def measure_library(tact):
    with open_reader(tact.load_environment()) as reader:
        return {
            f"library: {name}": measure_function(lambda _, job=job: job(reader), run_count=1)
            for name, job in LIBRARY_JOBS.items()
        }


def measure_app(tact):
    with TmuxHarness() as tmux:
        app = MeasuredApp(tmux, tact.home_directory)
        app.samples_by_operation["first frame"].append(app.first_frame_time)
        app.wait_until_idle()
        for view_name, key in VIEW_KEYS.items():
            app.press_keys("t", key, operation=f"{view_name} view")
            app.press_keys("]", operation=f"{view_name} view")
            app.press_keys("j", operation="move the cursor")
        app.press_keys("w", "t", "Tab")
        for dialog_name, key in DIALOG_KEYS.items():
            app.press_keys(key, operation=dialog_name)
            app.press_keys("Escape")
        app.press_keys("/", "d", operation="search")
        app.press_keys("Escape")
        app.press_keys("a", "Tea friday 4pm", operation="quick add")
        app.press_keys("Enter", operation="save")
        tmux.wait_for_text("Added")
        return {
            f"app: {operation}": max(sample.ui_thread_ms for sample in samples)
            for operation, samples in app.samples_by_operation.items()
        } | {"app, MB": app.read_peak_megabytes()}


MEASURERS_BY_INTERFACE = frozendict(
    command=measure_command_line, library=measure_library, app=measure_app
)


def compute_growth(sizes, values):
    """Return the largest ratio of successive `values`, scaled to a tenfold step of `sizes`."""
    return max(
        (
            10 * (large / max(small, MIN_COMPARED_VALUE)) / (large_size / small_size)
            for (small_size, small), (large_size, large) in pairwise(
                zip(sizes, values, strict=True)
            )
        ),
        default=0,
    )


def print_table(shapes, sizes, values_by_job):
    """Print a row per job, and return the number of cells that exceed `MAX_GROWTH`."""
    print(f"{f'{sizes[-1]:,} events':28}" + "".join(f"{shape:>11} " for shape in shapes))
    failure_count = 0
    for job_name, values_by_shape in values_by_job.items():
        cells = []
        for values in values_by_shape.values():
            growth = compute_growth(sizes, values)
            failure_count += growth > MAX_GROWTH
            cells.append(f"{values[-1]:7.0f} {f'x{growth:.0f}':3}{' !'[growth > MAX_GROWTH]}")
        print(f"{job_name:28.28}{''.join(cells)}")
    return failure_count


def run_sweep():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[500, 5000])
    for name, choices in (("shapes", GENERATORS_BY_SHAPE), ("interfaces", MEASURERS_BY_INTERFACE)):
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=list(choices))
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY", help="keep the homes here")
    options = parser.parse_args()
    sizes = sorted(options.sizes)
    start_time = time.monotonic()
    values_by_job = defaultdict(lambda: defaultdict(list))
    for shape in options.shapes:
        for size in sizes:
            with TemporaryDirectory(
                prefix=f"{shape}-{size}-", dir=options.keep, delete=not options.keep
            ) as directory:
                tact = TactRunner(Path(directory), NOW.isoformat())
                measurements = populate_home(tact, shape, size)
                for interface in options.interfaces:
                    measurements |= call_in_subprocess(MEASURERS_BY_INTERFACE[interface], tact)
            for job_name, value in measurements.items():
                values_by_job[job_name][shape].append(value)
    failure_count = print_table(options.shapes, sizes, values_by_job)
    print(f"{failure_count} cells grow too fast. Elapsed: {time.monotonic() - start_time:.0f} s")
    sys.exit(failure_count > 0)


if __name__ == "__main__":
    run_sweep()
