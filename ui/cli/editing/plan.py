"""`tact plan`."""

import sys

lazy import click

from tactful.ui.cli.declarations import (
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import add_json_option, pass_environment
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_editor, open_reader
from tactful.ui.presentation.terminal.output import print_json, print_stderr, print_table
lazy from tactful.calendar_store.planning.planner import TodoPlanner
lazy from tactful.ui.presentation.serializers.planning import serialize_plan
lazy from tactful.ui.presentation.slot_text import format_plan, format_unestimated_note


@declare_command("plan")
@declare_option("--yes", "-y", "is_confirmed", is_flag=True, help="Save the plan without asking.")
@declare_option(
    "--all", "should_move_all", is_flag=True, help="Also move the blocks that could stay."
)
@add_json_option
@pass_environment
def plan_todos(
    environment: Environment, is_confirmed: bool, should_move_all: bool, as_json: bool
) -> None:
    """Book to-dos into free working time.

    Each to-do with an estimate gets the earliest free time before it is due, by priority and then
    by due date. A block that an event overlaps is moved. `tact undo` reverts the whole plan.

    \b
      tact todo add Write the report by friday for 2h
      tact plan
    """
    settings = environment.settings
    with open_reader(environment) as reader:
        planner = TodoPlanner(reader, settings.working_hours, settings.working_days)
        plan = planner.plan_todos(should_move_all=should_move_all)
    if as_json:
        print_json(serialize_plan(plan))
    elif rows := list(format_plan(plan, environment.formatter)):
        print_table(rows)
    else:
        print_stderr("Nothing to plan.")
    if note := format_unestimated_note(plan):
        print_stderr(f"{note} Add one with `tact edit TITLE --estimate 1h`.")
    if not plan.changes:
        return
    if not is_confirmed and sys.stdin.isatty() and not as_json:
        is_confirmed = click.confirm("Save this plan?", default=True, err=True)
    if not is_confirmed:
        print_stderr("Nothing was changed. `tact plan --yes` saves the plan.")
        return
    with create_editor(environment) as editor:
        editor.change_blocks(plan.changes, plan.block_digests)
    print_stderr("Saved the plan. `tact undo` reverts it.")
