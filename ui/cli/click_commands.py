"""Builds click commands from declarations."""

from typing import Any, override

import click

from tactful.ui.cli.declarations import (
    Choice,
    CommandDeclaration,
    FilePath,
    IntegerRange,
    Parameter,
)


def build_click_command(command: CommandDeclaration) -> click.Command:
    def run_callback(**values: Any) -> None:
        context = click.get_current_context()
        if context.invoked_subcommand is None:
            command.callback(context.obj, **values)

    class ListingGroup(click.Group):
        @override
        def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
            return super().parse_args(ctx, command.remove_list_word(args))

    parameters = list(map(_build_click_parameter, command.parameters))
    help_text = command.callback.__doc__
    if not command.subcommands:
        return click.Command(command.name, callback=run_callback, params=parameters, help=help_text)
    return ListingGroup(
        command.name,
        commands=list(map(build_click_command, command.subcommands.values())),
        invoke_without_command=command.is_runnable,
        callback=run_callback,
        params=parameters,
        help=help_text,
    )


def _build_click_parameter(parameter: Parameter) -> click.Parameter:
    settings = dict(parameter.settings)
    match settings.get("type"):
        case IntegerRange(minimum=minimum, maximum=maximum):
            settings["type"] = click.IntRange(minimum, maximum)
        case Choice(values=values):
            settings["type"] = click.Choice(values)
        case FilePath(settings=path_settings):
            settings["type"] = click.Path(**path_settings)
    if parameter.flags:
        return click.Option([*parameter.flags, parameter.name], **settings)
    return click.Argument([parameter.name], **settings)
