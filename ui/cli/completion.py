"""The values that a shell can complete: titles, calendars, dates and settings.

A parameter's name or metavar selects its values, so a new command needs no code here.
"""

from collections.abc import Callable, Iterable
from typing import override

import click
from click.shell_completion import CompletionItem
from click.types import StringParamType

from tactful.calendar_store.datetimes import WEEKDAY_NAMES
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import normalize_text, sanitize_text
from tactful.ui.config.environment import load_environment
from tactful.ui.config.settings import Settings
from tactful.ui.factories import open_reader
lazy from tactful.calendar_store.queries.title_completion import list_titles
lazy from tactful.ui.config.setting_values import list_choices
lazy from tactful.ui.tui.core.commands import COMMANDS_BY_NAME

type _ValueLister = Callable[[click.Context, str], Iterable[str]]
"""Returns candidates for the typed prefix. They need not start with it."""

_DAY_WORDS = ("today", "tomorrow", *map(str.lower, WEEKDAY_NAMES), "yesterday")
_PERIOD_WORDS = ("this week", "next week", "this weekend", "this month", "next month")


class _CompletedString(StringParamType):
    def __init__(self, list_values: _ValueLister) -> None:
        self._list_values = list_values

    @override
    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem[str]]:
        try:
            values = dict.fromkeys(map(sanitize_text, self._list_values(ctx, incomplete)))
        except TactError, OSError:
            return []  # a message would garble the prompt, and the command itself reports it
        prefix = normalize_text(incomplete)
        return [
            CompletionItem(value)
            for value in values
            if value and normalize_text(value).startswith(prefix)
        ]


def attach_completions(command: click.Command) -> None:
    """Give each string parameter of `command` and of its subcommands the values to complete."""
    for parameter in command.params:
        list_values = _LISTERS_BY_NAME.get(parameter.name or "")
        if list_values is None and parameter.metavar == "DATE":
            list_values = _list_days
        if list_values and parameter.type is click.STRING:
            parameter.type = _CompletedString(list_values)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            attach_completions(subcommand)


def _list_titles(context: click.Context, prefix: str) -> list[str]:
    is_todo_command = context.parent is not None and context.parent.info_name == "todo"
    with open_reader(load_environment(context.obj)) as reader:
        return list_titles(reader, prefix, include_events=not is_todo_command)


def _list_calendar_names(context: click.Context, _prefix: str) -> list[str]:
    with open_reader(load_environment(context.obj)) as reader:
        return [calendar.name for calendar in reader.list_calendars()]


def _list_days(_context: click.Context, _prefix: str) -> Iterable[str]:
    return _DAY_WORDS


def _list_periods(context: click.Context, _prefix: str) -> Iterable[str]:
    """After a word such as "next", return the words that can follow it."""
    typed_words = context.params.get("period_words") or ()
    if not typed_words:
        return _DAY_WORDS + _PERIOD_WORDS
    is_after_offset = typed_words[-1] in ("this", "next", "last")
    return ("week", "weekend", "month", *map(str.lower, WEEKDAY_NAMES)) if is_after_offset else ()


def _list_setting_keys(_context: click.Context, prefix: str) -> Iterable[str]:
    if prefix.startswith("keys."):
        return [f"keys.{command_name}" for command_name in COMMANDS_BY_NAME]
    return Settings._fields


def _list_setting_values(context: click.Context, prefix: str) -> Iterable[str]:
    name = context.params["setting_key"]
    if name == "default_calendar":
        return _list_calendar_names(context, prefix)
    return list_choices(name) if name in Settings._fields else ()


_LISTERS_BY_NAME: frozendict[str, _ValueLister] = frozendict(
    uid=_list_titles,
    calendar=_list_calendar_names,
    calendar_name=_list_calendar_names,
    calendar_names=_list_calendar_names,
    period_words=_list_periods,
    start=_list_days,
    end=_list_days,
    setting_key=_list_setting_keys,
    setting_text=_list_setting_values,
)
