"""`tact observe`."""

import gc
import sys
from collections.abc import Mapping
from pathlib import Path

lazy import click

from tactful.calendar_store.text import format_count, quote_text
from tactful.ui.cli.declarations import (
    FilePath,
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.presentation.terminal.output import print_stderr
lazy from tactful.ui.observer.launcher import load_entry_point, run_observed_app
lazy from tactful.ui.observer.trace_writer import open_trace_writer


@declare_command("observe")
@declare_argument("target", metavar="MODULE:APP")
@declare_argument("app_arguments", nargs=-1, metavar="[-- ARGUMENT...]")
@declare_option(
    "--output",
    "-o",
    "output_path",
    type=FilePath(dir_okay=False, path_type=Path),
    default="trace.csv",
    show_default=True,
    help="Trace file to create or append to.",
)
def observe_app(
    _variables: Mapping[str, str], target: str, app_arguments: tuple[str, ...], output_path: Path
) -> None:
    """Run any Textual app and record its states and actions.

    APP is an app, its class, or the function that runs it. Typed text is never recorded.

    \b
      tact observe textual.demo.demo_app:DemoApp
      tact observe notes.cli:main -o notes.csv -- todo.txt
      tact evaluate actions notes.csv
    """
    if not all(target.partition(":")):
        raise click.UsageError(
            f"Invalid app {quote_text(target)}. Use MODULE:APP, such as notes.app:NotesApp."
        )
    entry_point = load_entry_point(target)
    gc.enable()
    with open_trace_writer(output_path) as trace_writer:
        argv = [target, *app_arguments]
        exit_status = run_observed_app(entry_point, argv, trace_writer.add_action)
    print_stderr(
        f"Added {format_count(trace_writer.step_count, 'action')} to {output_path}. "
        "Score the file with `tact evaluate actions`."
    )
    sys.exit(exit_status)
