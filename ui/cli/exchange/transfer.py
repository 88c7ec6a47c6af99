"""`tact import`."""

import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

lazy import click

from tactful.calendar_store.errors import TactError
from tactful.ui.cli.declarations import (
    FilePath,
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import add_json_option, pass_environment
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_editor
from tactful.ui.presentation.terminal.output import print_json, print_line, print_stderr
lazy from tactful.calendar_store.transfer.importer import import_files
lazy from tactful.calendar_store.transfer.input_files import (
    InputFile,
    read_input_path,
    read_input_stream,
)
lazy from tactful.calendar_store.transfer.report import ImportReport
lazy from tactful.ui.config.own_addresses import add_own_address
lazy from tactful.ui.presentation.import_text import format_import_notes, format_inferred_address
lazy from tactful.ui.presentation.serializers.calendar import serialize_import_report
lazy from tactful.ui.presentation.terminal.progress import print_progress

_PROGRESS_LOG_INTERVAL = 5000
_MAX_LISTED_TITLE_COUNT = 20


@declare_command("import")
@declare_argument("paths", nargs=-1, required=True, type=FilePath(path_type=Path, allow_dash=True))
@declare_option(
    "--calendar",
    "calendar_name",
    metavar="NAME",
    help="Import everything into this calendar, creating it if needed.",
)
@declare_option(
    "--overwrite", is_flag=True, help="Replace local edits, and newer versions of events."
)
@declare_option(
    "--accept-organizer",
    is_flag=True,
    help="Apply an update or a cancellation from another organizer.",
)
@add_json_option
@pass_environment
def import_paths(
    environment: Environment,
    paths: tuple[Path, ...],
    calendar_name: str | None,
    overwrite: bool,
    accept_organizer: bool,
    as_json: bool,
) -> None:
    """Import .ics files, directories or .zip archives.

    The path - reads standard input. Importing again merges items by UID and keeps local edits.

    \b
      tact import ~/Downloads/me@example.com.ical.zip
      tact import ~/.local/share/khal/calendars
      calcurse -x | tact import - --calendar Personal
    """
    with create_editor(environment) as editor:
        report = import_files(
            editor.store,
            _read_inputs(paths),
            editor.config,
            calendar_name=calendar_name,
            overwrite=overwrite,
            accept_organizer=accept_organizer,
            on_progress=partial(print_progress, "Importing", log_interval=_PROGRESS_LOG_INTERVAL),
        )
    for warning in report.warnings:
        print_stderr(f"{warning.removesuffix('.')}.")
    for change in report.organizer_changes:
        print_stderr(f"Skipped: {change}. Use --accept-organizer to apply it.")
    for note in format_import_notes(report, _MAX_LISTED_TITLE_COUNT):
        print_stderr(note)
    if (report.warnings or report.organizer_changes) and not report.item_count:
        raise TactError("Nothing was imported.")
    if as_json:
        print_json(serialize_import_report(report))
    else:
        print_line(report.format_summary())
    try:
        _save_own_address(environment, report)
    except TactError as error:  # the import itself has succeeded
        print_stderr(str(error))


def _save_own_address(environment: Environment, report: ImportReport) -> None:
    """Save the address that the import inferred, or ask which of its candidates is the user's."""
    addresses = report.inferred_addresses
    candidates = report.candidate_addresses
    if candidates and sys.stdin.isatty() and sys.stderr.isatty():
        for number, candidate in enumerate(candidates, 1):
            print_stderr(f"{number}. {candidate}")
        choice = click.prompt(
            "Which of these is you? (0 for none)",
            type=click.IntRange(0, len(candidates)),
            default=0,
            err=True,
        )
        addresses = [candidates[choice - 1]] if choice else []
    elif candidates:
        print_stderr(
            "Events that you declined will remind until your address is in the setting "
            f"'addresses'. The most frequent participant is {candidates[0]}."
        )
    for address in addresses:
        environment = add_own_address(environment, address)
        print_stderr(format_inferred_address(address))


def _read_inputs(paths: Iterable[Path]) -> Iterator[InputFile]:
    for path in paths:
        if str(path) == "-":
            yield from read_input_stream(sys.stdin.buffer, "standard input")
        else:
            yield from read_input_path(path)
