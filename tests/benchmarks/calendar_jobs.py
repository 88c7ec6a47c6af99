"""CPU time of each job on the command line and through the library, in milliseconds."""

import argparse
import os
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from support.assistant import AssistantHarness
from support.calendars import CalendarHarness, make_datetime
from support.command import TactRunner
from support.sample_calendars import CALENDAR_SHAPES, make_sample_calendar
from tactful.assistant.profile.exporter import export_profile
from tactful.calendar_store.database.background import lock_file
from tactful.calendar_store.models import ItemRef
from tactful.calendar_store.queries.availability.free_slots import list_free_slots
from tactful.ui.config.settings import Settings

RUN_COUNT = 5
REFERENCE_MONDAY = date(2027, 1, 4)
BENCHMARK_COMMANDS = {
    "agenda": ["agenda"],
    "agenda in 2040": ["agenda", "--from", "2040-01-01"],
    "agenda next week": ["agenda", "next week", "--format", "markdown"],
    "now": ["now"],
    "next": ["next"],
    "join": ["join"],
    "search": ["search", "dentist"],
    "free": ["free"],
    "free in two zones": ["free", "--days", "28", "--zone", "Asia/Tokyo"],
    "plan": ["plan"],
    "invitations": ["invitations"],
    "outbox": ["outbox"],
    "add": ["add", "Lunch tomorrow 1pm"],
    "edit": ["edit", "e40", "--notes", "{run_index}"],
    "undo": ["undo"],
    "export": ["export"],
    "export a week": ["export", "--days", "7"],
    "config": ["config"],
    "reminders": ["reminders"],
    "service run --once": ["service", "run", "--once"],
    "profile export": ["profile", "export"],
}


def measure_command(tact, *arguments):
    """Return the CPU milliseconds and the peak megabytes of one run."""
    process = tact.start_process(*arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, wait_status, resource_usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(wait_status)
    assert process.returncode == 0, arguments
    return 1000 * (
        resource_usage.ru_utime + resource_usage.ru_stime
    ), resource_usage.ru_maxrss / 1024


def measure_function(job, run_count=RUN_COUNT):
    """Return the median CPU milliseconds of `job(run_index)`."""
    durations_ms = []
    for run_index in range(run_count):
        start_seconds = time.process_time()
        job(run_index)
        durations_ms.append(1000 * (time.process_time() - start_seconds))
    return median(durations_ms)


def benchmark_command_line(directory, ics_data):
    tact = TactRunner(directory / "home", BROWSER="true")
    ics_path = directory / "sample.ics"
    ics_path.write_bytes(ics_data)
    import_ms, peak_megabytes = measure_command(tact, "import", ics_path)
    measurements_by_job = {"import": import_ms, "import, peak MB": peak_megabytes}
    measurements_by_job["import again"], _ = measure_command(tact, "import", ics_path)
    tact.run_command("add", "Call today 8:05am https://meet.example.com/call")  # for `join`
    for job_name, argument_templates in BENCHMARK_COMMANDS.items():
        durations_ms = []
        for run_index in range(RUN_COUNT):
            arguments = [template.format(run_index=run_index) for template in argument_templates]
            duration_ms, _ = measure_command(tact, *arguments)
            durations_ms.append(duration_ms)
        measurements_by_job[job_name] = median(durations_ms)
    return measurements_by_job


def benchmark_library(directory, ics_data):
    with (
        CalendarHarness(directory / "library") as calendars,
        AssistantHarness(calendars) as assistant,
    ):
        measurements_by_job = measure_bulk_jobs(calendars, ics_data)
        assistant.deliver_due()
        for job_name, job in build_library_jobs(calendars, assistant).items():
            measurements_by_job[job_name] = measure_function(job)
    return measurements_by_job


def measure_bulk_jobs(calendars, ics_data):
    """Measure the jobs that touch every item, once each. `calendars` then holds `ics_data`."""
    import_ms = measure_function(lambda _: calendars.import_ics(ics_data), run_count=1)
    undo_ms = measure_function(lambda _: calendars.editor.undo_change(), run_count=1)
    calendars.editor.redo_change()
    with calendars.store.begin_transaction() as transaction:
        transaction.connection.execute("UPDATE index_stamp SET zone_database = 'older'")
    page_ms = measure_function(
        lambda _: calendars.reader.list_occurrences_on_days(REFERENCE_MONDAY, 7), run_count=1
    )
    with lock_file(calendars.path.with_suffix(".index-lock"), should_wait=True):
        pass  # waits for the rebuild
    return {"import": import_ms, "undo of that import": undo_ms, "after new zone rules": page_ms}


def build_library_jobs(calendars, assistant):
    reader = calendars.reader
    week_days = [REFERENCE_MONDAY + timedelta(days=day_index) for day_index in range(7)]
    working_hours = Settings().working_hours
    edited_ref = ItemRef(calendar="Imported", uid="e40")

    def deliver_next_hour(_):
        calendars.clock.advance_time(hours=1)
        assistant.scheduler.run_once()

    return {
        "agenda": lambda _: reader.list_occurrences_on_days(REFERENCE_MONDAY, 7),
        "search": lambda _: reader.search_occurrences("dentist"),
        "search, no match": lambda _: reader.search_occurrences("nowhere"),
        "free": lambda _: list_free_slots(reader, week_days, working_hours, timedelta(minutes=30)),
        "add": lambda _: calendars.add_event("Lunch", make_datetime("01-05 13:00")),
        "edit": lambda run_index: calendars.edit_event(edited_ref, notes=str(run_index)),
        "undo": lambda _: calendars.editor.undo_change(),
        "export": lambda _: calendars.export_ics(),
        "reminders": lambda _: reader.list_reminders(*reader.get_day_bounds(REFERENCE_MONDAY, 7)),
        "an hour's reminders": deliver_next_hour,
        "profile export": lambda _: export_profile(assistant.profile),
    }


def print_table(heading, event_counts, columns):
    print(f"\n{heading:24}" + "".join(f"{event_count:>10,}" for event_count in event_counts))
    for job_name in columns[0]:
        print(f"{job_name:24}" + "".join(f"{column[job_name]:10.1f}" for column in columns))


def run_benchmarks():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[500, 50_000])
    parser.add_argument("--shape", choices=CALENDAR_SHAPES, default=CALENDAR_SHAPES[0])
    options = parser.parse_args()
    benchmarks_by_name = {"command_line": benchmark_command_line, "library": benchmark_library}
    for heading, run_benchmark in benchmarks_by_name.items():
        columns = []
        for event_count in options.sizes:
            # A command's `ru_maxrss` starts at this process's peak, so a subprocess generates.
            with ProcessPoolExecutor(1) as executor:
                ics_data = executor.submit(
                    make_sample_calendar, event_count, options.shape
                ).result()
            with TemporaryDirectory() as directory:
                columns.append(run_benchmark(Path(directory), ics_data))
        print_table(heading, options.sizes, columns)


if __name__ == "__main__":
    run_benchmarks()
