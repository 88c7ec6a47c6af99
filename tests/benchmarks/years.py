"""Measures the CPU time and peak memory of commands after years of simulated use."""

import argparse
import json
import os
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from support.command import TactRunner

# A command's peak memory includes its parent's, so only the simulating subprocess imports these.
lazy from support.assistant import AssistantHarness
lazy from support.calendars import CalendarHarness, make_datetime, make_event, make_ics
lazy from support.usage_simulation import simulate_usage

RUN_COUNT = 3
DELIVER_COMMAND = ("service", "run", "--once")
FINISHED_TODOS_PER_YEAR = 1000
OPEN_TODO_COUNT = 50
READ_ONLY_COMMANDS = (
    "next",
    "reminders",
    "todo",
    "quiet",
    "inbox --limit 20",
    "inbox",
    "profile show",
    "profile show 1",
    "profile suggest",
    "insights",
    "profile export",
    "profile export --experiences",
)
EVALUATE_TARGETS = ("interruptions", "actions", "actions --programs", "durations", "desires")


class ResourceUsage(NamedTuple):
    """The cost of one command. Tuples compare by CPU time first."""

    cpu_milliseconds: float
    peak_megabytes: float


def create_home_directory(directory, year_count):
    with CalendarHarness(directory) as calendars, AssistantHarness(calendars) as assistant:
        calendars.add_event("Standup", make_datetime("01-04 09:00"), rrule="FREQ=HOURLY;COUNT=100")
        todos = [
            make_event(
                "STATUS:NEEDS-ACTION" if index < OPEN_TODO_COUNT else "STATUS:COMPLETED",
                kind="VTODO",
                uid=f"todo-{index}",
            )
            for index in range(OPEN_TODO_COUNT + round(FINISHED_TODOS_PER_YEAR * year_count))
        ]
        calendars.import_ics(make_ics(*todos))
        simulate_usage(assistant.database, day_count=round(365 * year_count))
        assistant.scheduler.run_once()


def measure_command(tact, *arguments):
    null_streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with tact.start_process(*arguments, **null_streams) as process:
        _, exit_status, resource_usage = os.wait4(process.pid, 0)
        assert exit_status == 0, arguments
    return ResourceUsage(
        cpu_milliseconds=1000 * (resource_usage.ru_utime + resource_usage.ru_stime),
        peak_megabytes=resource_usage.ru_maxrss / 1024,
    )


def measure_best_run(tact, *arguments):
    return min(measure_command(tact, *arguments) for _ in range(RUN_COUNT))


def measure_delivery(tact, now):
    return measure_command(tact.set_time(now), *DELIVER_COMMAND)


def measure_scenarios(directory):
    """Yield each scenario's name and usage. A repeatable one reports its best run."""
    tact = TactRunner(directory)
    yield "deliver, no model cache", measure_delivery(tact, "01-04T08:50")
    yield "deliver", min(measure_delivery(tact, f"01-04T{hour}:50") for hour in (10, 11, 12))
    yield "nothing to deliver", measure_best_run(tact, *DELIVER_COMMAND)
    with tact.start_process("inbox", "--limit", 1, "--json") as process:
        (delivery,) = json.load(process.stdout)
    yield "feedback", measure_command(tact, "feedback", delivery["id"], "do-not-interrupt")
    yield "reminders after an answer", measure_command(tact, "reminders")
    yield "deliver after an answer", measure_delivery(tact, "01-04T13:50")
    measure_command(tact, "feedback", delivery["id"], "interrupt-me")
    yield "deliver after a changed answer", measure_delivery(tact, "01-04T14:50")
    yield "deliver, with the day's backup", measure_delivery(tact, "01-05T08:50")
    for command in READ_ONLY_COMMANDS:
        yield command, measure_best_run(tact, *command.split())
    completion_variables = {"_TACT_COMPLETE": "bash_complete", "COMP_CWORD": "3"}
    shell = TactRunner(directory, COMP_WORDS="tact todo done ", **completion_variables)
    yield "complete a to-do", measure_best_run(shell)
    profile_path = directory / "profile.json"
    with profile_path.open("wb") as profile_file:
        tact.start_process("profile", "export", "--experiences", stdout=profile_file).communicate()
    empty_home_runner = TactRunner(directory / "other")
    yield "profile import", measure_command(empty_home_runner, "profile", "import", profile_path)
    for target in EVALUATE_TARGETS:
        yield f"evaluate {target}", measure_command(tact, "evaluate", *target.split())
    yield "profile forget, a day", measure_command(tact, "profile", "forget", "--from", "yesterday")
    yield "profile forget", measure_command(tact, "profile", "forget")


def run_benchmark():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("years", type=float, nargs="*", default=[0.5, 5])
    year_counts = parser.parse_args().years
    with TemporaryDirectory() as directory:
        home_directories = [Path(directory) / str(year_count) for year_count in year_counts]
        with ProcessPoolExecutor(1) as process_pool:
            list(process_pool.map(create_home_directory, home_directories, year_counts))
        print(f"{'years':32}" + "".join(f"{year_count:>20}" for year_count in year_counts))
        for scenario_results in zip(*map(measure_scenarios, home_directories), strict=True):
            scenario_name, _ = scenario_results[0]
            table_cells = (
                f"{resource_usage.cpu_milliseconds:9,.0f} ms "
                f"{resource_usage.peak_megabytes:4.0f} MB"
                for _, resource_usage in scenario_results
            )
            print(f"{scenario_name:32}" + "".join(table_cells), flush=True)


if __name__ == "__main__":
    run_benchmark()
