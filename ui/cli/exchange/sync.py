"""`tact subscribe`, `tact unsubscribe` and `tact sync`."""

import sys
from collections.abc import Sequence

lazy import click

from tactful.calendar_store.calendar_names import select_default_calendar_name
from tactful.calendar_store.text import quote_text
from tactful.ui.cli.declarations import (
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import add_json_option, pass_environment
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_sync_config, open_reader
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_lines,
    print_stderr,
)
lazy from tactful.calendar_store.sync.accounts import add_subscription, remove_source
lazy from tactful.calendar_store.sync.engine.confirmations import DeletionChoice
lazy from tactful.calendar_store.sync.engine.results import SyncResult
lazy from tactful.calendar_store.sync.engine.run_context import SyncOptions
lazy from tactful.calendar_store.sync.service import sync_sources
lazy from tactful.ui.presentation.serializers.sync import serialize_sync_result
lazy from tactful.ui.presentation.sync_text import format_sync_result, format_sync_warnings
lazy from tactful.ui.presentation.terminal.progress import print_progress

NO_SOURCES_MESSAGE = "No sync sources. Add one with `tact account add` or `tact subscribe`."
_MIN_PROGRESS_ITEM_COUNT = 500


@declare_command("subscribe")
@declare_argument("address", metavar="URL_OR_FOLDER")
@declare_option("--name", default="", help="Name to use instead of the source's own.")
@pass_environment
def subscribe_to_source(environment: Environment, address: str, name: str) -> None:
    """Subscribe to a read-only feed or a two-way vdir directory.

    The address - prompts for the URL, which keeps a secret URL out of the shell history.

    \b
      tact subscribe webcal://example.org/holidays.ics
      tact subscribe - --name Google
      tact subscribe ~/.calendars
    """
    if address == "-":
        address = read_secret("Address")
    config = create_sync_config(environment)
    sync_result = add_subscription(config, address, name, on_progress=print_sync_progress)
    print_sync_results([sync_result])
    print_default_calendar_hint(environment, sync_result)


@declare_command("unsubscribe")
@declare_argument("name")
@pass_environment
def unsubscribe_from_source(environment: Environment, name: str) -> None:
    """Remove a feed and its calendar, or stop syncing a directory.

    \b
      tact unsubscribe Holidays
    """
    print_line(remove_source(create_sync_config(environment), name))


@declare_command("sync")
@declare_argument("source_names", nargs=-1, metavar="[SOURCE]...")
@declare_option("--dry-run", "is_dry_run", is_flag=True, help="Print the plan without applying it.")
@declare_option(
    "--allow-empty", "should_delete", is_flag=True, help="Confirm deleting most of a calendar."
)
@declare_option(
    "--keep", "should_keep", is_flag=True, help="Restore those items instead of deleting them."
)
@declare_option(
    "--rejoin", "should_rejoin", is_flag=True, help="Fetch calendars that you deleted locally."
)
@declare_option(
    "--mail-guests",
    "should_mail_guests",
    is_flag=True,
    help="Send the changes that make a server mail guests or organizers, this once.",
)
@add_json_option
@pass_environment
def run_sync(
    environment: Environment,
    source_names: tuple[str, ...],
    is_dry_run: bool,
    should_delete: bool,
    should_keep: bool,
    should_rejoin: bool,
    should_mail_guests: bool,
    as_json: bool,
) -> None:
    """Sync accounts, directories and feeds now.

    \b
      tact sync
      tact sync --dry-run
      tact sync work --allow-empty
    """
    options = SyncOptions(
        is_dry_run=is_dry_run,
        deletion_choice=_parse_deletion_choice(should_delete, should_keep),
        should_rejoin=should_rejoin,
        should_mail_guests=should_mail_guests,
        on_progress=print_sync_progress,
    )
    config = create_sync_config(environment, is_interactive=True)
    sync_results = sync_sources(config, source_names, options)
    if not sync_results:
        print_stderr(NO_SOURCES_MESSAGE)
    print_sync_results(sync_results, is_dry_run=is_dry_run, as_json=as_json)


def _parse_deletion_choice(should_delete: bool, should_keep: bool) -> DeletionChoice | None:
    if should_delete and should_keep:
        raise click.UsageError("--allow-empty and --keep cannot be used together.")
    if should_delete:
        return DeletionChoice.DELETE
    return DeletionChoice.KEEP if should_keep else None


def print_sync_results(
    sync_results: Sequence[SyncResult], *, is_dry_run: bool = False, as_json: bool = False
) -> None:
    """Print each result and its warnings. Exits with status 1 if any source failed."""
    if as_json:
        print_json([serialize_sync_result(sync_result) for sync_result in sync_results])
    for sync_result in sync_results:
        if not as_json:
            print_lines(format_sync_result(sync_result, is_dry_run=is_dry_run))
        for warning in format_sync_warnings(sync_result, is_dry_run=is_dry_run):
            print_stderr(warning)
    if any(sync_result.has_failed for sync_result in sync_results):
        sys.exit(1)


def print_default_calendar_hint(environment: Environment, sync_result: SyncResult) -> None:
    """Name the calendar for new items, if the new source has a writable calendar besides it."""
    with open_reader(environment) as reader:
        calendars = reader.list_calendars()
    default_name = select_default_calendar_name(calendars, environment.settings.default_calendar)
    writable_names = {calendar.name for calendar in calendars if not calendar.is_read_only}
    if writable_names.intersection(sync_result.calendar_names) - {default_name}:
        print_stderr(
            f"New items go to {quote_text(default_name)}. "
            "Run `tact calendars set NAME --default` to change that."
        )


def print_sync_progress(calendar_name: str, done_count: int, total_count: int) -> None:
    if total_count >= _MIN_PROGRESS_ITEM_COUNT:
        print_progress(f"{calendar_name}:", done_count, total_count)


def read_secret(prompt: str) -> str:
    """Prompt without echo on a terminal; otherwise read one line from standard input."""
    if sys.stdin.isatty():
        return str(click.prompt(prompt, hide_input=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
