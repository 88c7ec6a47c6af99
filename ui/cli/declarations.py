"""Declares commands with click's keywords, without importing click.

click takes a quarter of the time of `tact next`. It is built from these declarations only for help,
completion, usage errors, and the command lines that `parser.py` does not accept.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

lazy import click

type CommandCallback = Callable[..., Any]
"""Takes the mapping of environment variables, and the value of each parameter by name."""

type CommandDecorator = Callable[[CommandCallback], CommandCallback]


class IntegerRange:
    """The parameter type that corresponds to `click.IntRange`."""

    def __init__(self, minimum: int, maximum: int | None = None) -> None:
        self.minimum = minimum
        self.maximum = maximum

    def __call__(self, text: str) -> int:
        value = int(text)
        if value < self.minimum or (self.maximum is not None and value > self.maximum):
            raise ValueError(f"{value} is outside the range {self.minimum} to {self.maximum}")
        return value


class Choice:
    """The parameter type that corresponds to `click.Choice`."""

    def __init__(self, values: Iterable[str]) -> None:
        self.values = tuple(values)

    def __call__(self, text: str) -> str:
        if text not in self.values:
            raise ValueError(f"{text!r} is not in {self.values}")
        return text


class FilePath:
    """The parameter type `click.Path(**settings)`."""

    def __init__(self, **settings: Any) -> None:
        self.settings = settings

    def __call__(self, text: str) -> object:
        return click.Path(**self.settings)(text)


class Parameter:
    """An option, or an argument if it has no `flags`. `settings` are click's keyword arguments."""

    def __init__(self, name: str, flags: Sequence[str], settings: dict[str, Any]) -> None:
        self.name = name
        self.flags = flags
        self.settings = settings


class CommandDeclaration:
    """A command, or a group if it has `subcommands`. Its help text is the callback's docstring.

    Without a subcommand, a group runs its callback if `is_runnable`, and otherwise prints its help.
    """

    def __init__(self, name: str, callback: CommandCallback, *, is_runnable: bool) -> None:
        self.name = name
        self.callback = callback
        self.is_runnable = is_runnable
        self.parameters: Sequence[Parameter] = _get_parameters(callback)
        self.subcommands: dict[str, CommandDeclaration] = {}

    def add_subcommands(self, *commands: CommandDeclaration) -> None:
        self.subcommands |= {command.name: command for command in commands}

    def declare_subcommand(self, name: str) -> Callable[[CommandCallback], CommandDeclaration]:
        def add_subcommand(callback: CommandCallback) -> CommandDeclaration:
            self.add_subcommands(declare_command(name)(callback))
            return self.subcommands[name]

        return add_subcommand

    def remove_list_word(self, arguments: list[str]) -> list[str]:
        """Drop a leading `list` that names no subcommand: a runnable group prints a list."""
        is_alias = self.is_runnable and self.subcommands and "list" not in self.subcommands
        return arguments[1:] if is_alias and arguments[:1] == ["list"] else arguments


def declare_command(
    name: str, *, is_runnable: bool = True
) -> Callable[[CommandCallback], CommandDeclaration]:
    return lambda callback: CommandDeclaration(name, callback, is_runnable=is_runnable)


def declare_argument(name: str, **settings: Any) -> CommandDecorator:
    return _make_decorator(Parameter(name, (), settings))


def declare_option(*flags_and_name: str, **settings: Any) -> CommandDecorator:
    """Declare an option such as `"--all"` or `"--hide/--show", "is_hidden"`, as in click."""
    flags = [text for text in flags_and_name if text.startswith("-")]
    name = flags_and_name[-1]
    if name in flags:
        name = flags[0].partition("/")[0].removeprefix("--").replace("-", "_")
    return _make_decorator(Parameter(name, flags, settings))


def _make_decorator(parameter: Parameter) -> CommandDecorator:
    def add_parameter(callback: CommandCallback) -> CommandCallback:
        vars(callback)["parameters"] = (parameter, *_get_parameters(callback))
        return callback

    return add_parameter


def _get_parameters(callback: CommandCallback) -> tuple[Parameter, ...]:
    return getattr(callback, "parameters", ())
