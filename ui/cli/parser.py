"""Parses a valid command line of the usual form to the values that click would produce.

Everything else is left to click: help, errors, `--`, and a value or operand that starts with `-`.
A property test compares both parsers on every command.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

lazy import click

from tactful.ui.cli.declarations import CommandDeclaration, Parameter

type ParameterValues = dict[str, Any]
type _RawValues = Mapping[Parameter, list[Any]]
"""The texts, or for a flag the booleans, that the command line has for each parameter."""


def parse_command_line(
    command: CommandDeclaration, arguments: list[str]
) -> tuple[CommandDeclaration, ParameterValues] | None:
    """Return `command` or its subcommand with the values to pass, or None if click must decide."""
    if arguments and arguments[0] in command.subcommands:
        return parse_command_line(command.subcommands[arguments[0]], arguments[1:])
    try:
        values = _parse_parameters(command, command.remove_list_word(arguments))
    except ValueError, click.UsageError:
        return None
    return (command, values) if command.is_runnable else None


def run_with_defaults(command: CommandDeclaration, variables: Mapping[str, str]) -> None:
    command.callback(variables, **_parse_parameters(command, []))


def _parse_parameters(command: CommandDeclaration, arguments: list[str]) -> ParameterValues:
    raw_values = _group_arguments(command, iter(arguments))
    return {
        parameter.name: _convert_values(parameter, raw_values[parameter])
        for parameter in command.parameters
    }


def _group_arguments(command: CommandDeclaration, arguments: Iterator[str]) -> _RawValues:
    options_by_flag = {
        flag: (parameter, index == 0)  # the second flag of "--hide/--show" means False
        for parameter in command.parameters
        for flag_pair in parameter.flags
        for index, flag in enumerate(flag_pair.split("/"))
    }
    unfilled_parameters = [parameter for parameter in command.parameters if not parameter.flags]
    raw_values: _RawValues = defaultdict(list)
    for argument in arguments:
        is_long_option = argument.startswith("--")
        flag, separator, text = argument.partition("=") if is_long_option else (argument, "", "")
        if flag in options_by_flag:
            option, flag_value = options_by_flag[flag]
            if not _is_flag(option):
                raw_values[option].append(text if separator else _read_value(flag, arguments))
            elif separator:
                raise ValueError(f"{flag} takes no value")
            else:
                raw_values[option].append(flag_value)
        elif argument.startswith("-") or not unfilled_parameters:
            raise ValueError(f"Unexpected argument {argument!r}")
        else:
            raw_values[unfilled_parameters[0]].append(argument)
            if not _is_repeatable(unfilled_parameters[0]):
                del unfilled_parameters[0]
    return raw_values


def _read_value(flag: str, arguments: Iterator[str]) -> str:
    text = next(arguments, None)
    if text is None or text.startswith("-"):
        raise ValueError(f"{flag} is not followed by a value")
    return text


def _convert_values(parameter: Parameter, raw_values: list[Any]) -> object:
    settings = parameter.settings
    is_repeatable = _is_repeatable(parameter)
    if not raw_values and settings.get("required", not (parameter.flags or is_repeatable)):
        raise ValueError(f"Missing value for {parameter.name}")
    convert_text = settings.get("type", str)
    if is_repeatable:
        return tuple(map(convert_text, raw_values))
    default = settings.get("default", False if _is_flag(parameter) else None)
    value = raw_values[-1] if raw_values else default
    return convert_text(value) if isinstance(value, str) else value


def _is_flag(parameter: Parameter) -> bool:
    return "is_flag" in parameter.settings or any("/" in flag for flag in parameter.flags)


def _is_repeatable(parameter: Parameter) -> bool:
    return "multiple" in parameter.settings or parameter.settings.get("nargs") == -1
