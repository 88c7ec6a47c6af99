"""`tact todo`."""

from typing import Any

from tactful.ui.cli.declarations import (
    declare_command,
    declare_option,
)
from tactful.ui.cli.editing.add import (
    add_dry_run_option,
    add_item_from_phrase,
    add_phrase_argument,
    add_target_calendar_option,
)
from tactful.ui.cli.options import (
    add_item_options,
    add_json_option,
    pass_environment,
    resolve_item_options,
)
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_editor, open_reader
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_stderr,
    print_table,
)
lazy from tactful.calendar_store.queries.details import list_todos, load_details
lazy from tactful.ui.presentation.calendar_text import format_todo_row
lazy from tactful.ui.presentation.serializers.calendar import serialize_todo


@declare_command("todo")
@declare_option("--all", "include_done", is_flag=True, help="Include completed to-dos.")
@add_json_option
@pass_environment
def manage_todos(environment: Environment, include_done: bool, as_json: bool) -> None:
    """List, add and complete to-dos.

    `tact edit` and `tact delete` also accept to-dos.

    \b
      tact todo
      tact todo add Pay the rent by friday !high
      tact todo done 5f1c…
    """
    with open_reader(environment) as reader:
        todos = list_todos(reader, include_done=include_done)
    if as_json:
        zone = environment.clock().tzinfo
        print_json([serialize_todo(todo, zone) for todo in todos])
    elif todos:
        print_table([format_todo_row(todo, environment.formatter) for todo in todos])
    else:
        print_stderr("No to-dos. Try `tact todo add Call the bank by friday`.")


@manage_todos.declare_subcommand("add")
@add_phrase_argument
@add_target_calendar_option
@add_dry_run_option
@add_json_option
@pass_environment
def add_todo(environment: Environment, /, **options: Any) -> None:
    """Add a to-do described in plain words.

    \b
      tact todo add Water the plants every sunday
    """
    add_item_from_phrase(environment, is_todo=True, **options)


@manage_todos.declare_subcommand("done")
@add_item_options()
@declare_option("--reopen", "should_reopen", is_flag=True, help="Mark it as not done instead.")
@pass_environment
def complete_todo(
    environment: Environment,
    uid: str,
    date_text: str | None,
    calendar_name: str | None,
    should_reopen: bool,
) -> None:
    """Mark a to-do as done.

    A repeating to-do advances to its next date.

    \b
      tact todo done 5f1c…
    """
    with open_reader(environment) as reader:
        ref = resolve_item_options(
            environment, reader, uid, date_text, calendar_name, is_completed_todo=should_reopen
        )
        title = load_details(reader, ref).draft.title
        with create_editor(environment) as editor:
            editor.set_todo_completed(ref, is_completed=not should_reopen)
    print_line(f"Reopened: {title}" if should_reopen else f"Done: {title}")
