"""`tact conflicts`."""

lazy import click

from tactful.calendar_store.text import quote_text
from tactful.ui.cli.declarations import (
    Choice,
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
lazy from tactful.calendar_store.sync.conflicts import (
    ConflictResolution,
    list_conflicts,
    resolve_conflict,
)
lazy from tactful.ui.presentation.serializers.sync import serialize_conflict
lazy from tactful.ui.presentation.sync_text import format_conflict


@declare_command("conflicts")
@declare_argument("uid", required=False, metavar="[UID|TITLE]")
@declare_option(
    "--keep", "resolution", type=Choice(["mine", "theirs", "both"]), help="Version to keep."
)
@declare_option("--all", "resolve_all", is_flag=True, help="Apply --keep to every conflict.")
@declare_option("--calendar", "calendar_name", metavar="NAME", help="Limit to this calendar.")
@add_json_option
@pass_environment
def manage_conflicts(
    environment: Environment,
    uid: str | None,
    resolution: str | None,
    resolve_all: bool,
    calendar_name: str | None,
    as_json: bool,
) -> None:
    """List and resolve sync conflicts.

    \b
      tact conflicts
      tact conflicts 4f1c9a --keep theirs
      tact conflicts --all --keep mine
    """
    if resolution and not (uid or resolve_all):
        raise click.UsageError("--keep requires a UID, a title or --all.")
    if calendar_name:
        with open_reader(environment) as reader:
            calendar_name = reader.get_calendar(calendar_name).name
    config = create_sync_config(environment)
    conflicts = list_conflicts(config, uid or "", calendar_name)
    if resolution:
        for conflict in conflicts:
            resolve_conflict(config, conflict, ConflictResolution(resolution))
            title = quote_text(conflict.title)
            print_line(f"Kept {resolution} for {title}. The next sync applies it.")
    elif as_json:
        print_json([serialize_conflict(conflict) for conflict in conflicts])
    elif conflicts:
        for conflict in conflicts:
            print_lines(format_conflict(conflict))
        print_stderr("To resolve one, run `tact conflicts UID --keep mine|theirs|both`.")
    else:
        print_stderr("No conflicts.")
