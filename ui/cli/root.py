"""The click group of `tact`: help, completion and usage errors."""

import sys
from typing import override

import click
lazy from click.shell_completion import CompletionItem

from tactful.calendar_store.text import quote_text
from tactful.ui.cli.click_commands import build_click_command
from tactful.ui.cli.command_table import LOADERS_BY_NAME, LOADERS_BY_SECTION
from tactful.ui.cli.exit_status import exit_on_error
lazy from tactful.ui.cli.completion import attach_completions
lazy from tactful.ui.config.environment import load_environment
lazy from tactful.ui.config.suggestions import format_suggestion
lazy from tactful.ui.tui.launch import launch_app

# The names that khal and similar programs use for our commands.
_COMMANDS_BY_SYNONYM = frozendict(
    list="agenda",
    ls="agenda",
    at="agenda",
    today="agenda",
    tomorrow="agenda",
    week="agenda",
    new="add",
    create="add",
    move="edit",
    modify="edit",
    remove="delete",
    rm="delete",
    find="search",
    printcalendars="calendars",
    settings="config",
    configure="config",
    help="--help",
)
_SHORT_HELP_LENGTH = 66


class _RootGroup(click.Group):
    """A group that imports its commands on demand and lists them in sections."""

    @override
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(LOADERS_BY_NAME)

    @override
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        load_command = LOADERS_BY_NAME.get(cmd_name)
        return build_click_command(load_command()) if load_command else None

    @override
    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem[str]]:
        # The base class would import every matching command for its help text.
        items = [CompletionItem(name) for name in LOADERS_BY_NAME if name.startswith(incomplete)]
        return items + click.Command.shell_complete(self, ctx, incomplete)

    @override
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # click's own suggestions cover only `self.commands`, which is empty.
        command_name = args[0]
        if command_name not in LOADERS_BY_NAME and not ctx.resilient_parsing:
            search_name = _COMMANDS_BY_SYNONYM.get(command_name, command_name).lower()
            suggestion = format_suggestion(search_name, [*LOADERS_BY_NAME, "--help"])
            ctx.fail(f"No such command {quote_text(command_name)}.{suggestion}")
        name, command, remaining_args = super().resolve_command(ctx, args)
        if command and ctx.resilient_parsing:
            attach_completions(command)
        return name, command, remaining_args

    @override
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section_title, loaders in LOADERS_BY_SECTION.items():
            rows = [
                (name, build_click_command(load_command()).get_short_help_str(_SHORT_HELP_LENGTH))
                for name, load_command in loaders.items()
            ]
            with formatter.section(section_title):
                formatter.write_dl(rows)

    @override
    def invoke(self, ctx: click.Context) -> None:
        with exit_on_error():
            super().invoke(ctx)


@click.group(
    "tact",
    cls=_RootGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="tactful", prog_name="tact")
@click.pass_context
def dispatch_command(context: click.Context) -> None:
    """A terminal calendar that learns when to interrupt you.

    Without a command, open the calendar.

    \b
      tact import ~/Downloads/calendar.ics
      tact add Lunch with the team tomorrow 1pm
      tact demo
    """
    if context.invoked_subcommand is None:
        launch_app(load_environment(context.obj))


def report_click_error(error: Exception, arguments: list[str]) -> None:
    """If `error` is click's, exit as click does when the command in `arguments` raises it."""
    if isinstance(error, click.Abort):
        sys.exit("Aborted!")
    if isinstance(error, click.UsageError):
        context = dispatch_command.make_context("tact", [])
        for name in arguments:
            group = context.command
            command = group.get_command(context, name) if isinstance(group, click.Group) else None
            if command is None:
                break
            context = click.Context(command, context, name)
        click.UsageError(error.format_message(), context).show()
        sys.exit(error.exit_code)
