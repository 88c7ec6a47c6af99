"""`tact restore`."""

import sys
from collections.abc import Mapping
from pathlib import Path

lazy import click

from tactful.calendar_store.errors import TactError
from tactful.ui.cli.declarations import (
    FilePath,
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.config.environment import load_environment
from tactful.ui.config.paths import resolve_paths
from tactful.ui.factories import create_assistant
from tactful.ui.presentation.terminal.output import print_line, print_lines, print_stderr
lazy from tactful.assistant.storage.restoration import is_rollback, restore_databases
lazy from tactful.calendar_store.database.backups import list_backups


@declare_command("restore")
@declare_argument(
    "backup_path",
    metavar="[BACKUP]",
    type=FilePath(exists=True, dir_okay=False, path_type=Path),
    required=False,
)
@declare_option("--list", "should_list", is_flag=True, help="List the backups, newest first.")
@declare_option(
    "--yes", "is_confirmed", is_flag=True, help="Confirm rolling back an intact database."
)
def restore_from_backup(
    variables: Mapping[str, str], backup_path: Path | None, should_list: bool, is_confirmed: bool
) -> None:
    """Restore a database from a backup, keeping the replaced file.

    Without BACKUP, restore the latest backup of each corrupt database, or of the calendars if
    neither is corrupt. Rolling back an intact database requires confirmation.

    \b
      tact restore --list
      tact restore
    """
    paths = resolve_paths(variables)
    if should_list:
        for database_path in (paths.calendar_database, paths.assistant_database):
            print_lines(map(str, list_backups(database_path)))
        return
    with create_assistant(load_environment(variables)) as services:
        if not is_confirmed and is_rollback(
            services.database, paths.calendar_database, backup_path
        ):
            _confirm_rollback(is_backup_named=backup_path is not None)
        for restore_result in restore_databases(
            services.database, paths.calendar_database, backup_path
        ):
            print_line(f"Restored {restore_result.description}.")
            if restore_result.archive_path.exists():
                print_stderr(f"Saved the previous database as {restore_result.archive_path}.")


def _confirm_rollback(*, is_backup_named: bool) -> None:
    """Prompt on a terminal. In a script, naming the backup is the confirmation."""
    warning = "The database is intact. Restoring discards the changes made since the backup."
    if sys.stdin.isatty():
        click.confirm(f"{warning} Continue?", abort=True, err=True)
    elif not is_backup_named:
        raise TactError(f"{warning} No changes were made. Pass --yes to restore anyway.")
