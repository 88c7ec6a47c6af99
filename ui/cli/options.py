"""Decorators, options and option parsers that several commands share."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from functools import wraps
from typing import Concatenate

lazy import click

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef
from tactful.calendar_store.text import sanitize_text
from tactful.ui.cli.declarations import (
    CommandCallback,
    CommandDecorator,
    IntegerRange,
    declare_argument,
    declare_option,
)
from tactful.ui.config.environment import Environment, load_environment
lazy from tactful.calendar_store.phrases.day_ranges import parse_day_range
lazy from tactful.calendar_store.phrases.parser import parse_date, parse_datetime
lazy from tactful.calendar_store.queries.lookup import resolve_ref
lazy from tactful.calendar_store.queries.reader import CalendarReader
lazy from tactful.ui.presentation.occurrences.templates import OccurrenceTemplate

MAX_ROW_LIMIT = 10**9
"""The upper bound of a `--limit` that is passed to SQLite."""
DEFAULT_DAY_COUNT = 7
_COMMON_DAY_WORDS = ("today", "tomorrow")

add_json_option = declare_option("--json", "as_json", is_flag=True, help="Print JSON.")
add_from_option = declare_option(
    "--from", "first_day_text", metavar="DATE", help="First day, in ISO 8601 or in words."
)


def pass_environment[**Parameters](
    callback: Callable[Concatenate[Environment, Parameters], None],
) -> Callable[Concatenate[Mapping[str, str], Parameters], None]:
    """Pass the `Environment` instead of the environment variables.

    A command that must work with invalid settings does not use this.
    """

    @wraps(callback)
    def call_with_environment(
        variables: Mapping[str, str], /, *args: Parameters.args, **kwargs: Parameters.kwargs
    ) -> None:
        callback(load_environment(variables), *args, **kwargs)

    return call_with_environment


def add_day_range_options(callback: CommandCallback) -> CommandCallback:
    """Add `--from` as `first_day_text` and `--days` as `day_count`."""
    add_days_option = declare_option(
        "--days",
        "day_count",
        type=IntegerRange(1),
        default=DEFAULT_DAY_COUNT,
        show_default=True,
        help="Number of days.",
    )
    return add_from_option(add_days_option(callback))


def add_format_option(callback: CommandCallback) -> CommandCallback:
    """Add `--format` as `template`, an `OccurrenceTemplate` or None."""
    return declare_option(
        "--format",
        "template",
        metavar="TEMPLATE",
        type=lambda text: parse_option(OccurrenceTemplate, text),
        help="Print this for each event, such as '{start} {title}'.",
    )(callback)


def add_item_options(calendar_option_name: str = "--calendar") -> CommandDecorator:
    """Add the parameters that identify an item: `uid`, `date_text` and `calendar_name`."""
    add_uid_argument = declare_argument("uid", metavar="UID|TITLE")
    add_date_option = declare_option(
        "--on", "date_text", metavar="DATE", help="Date of one occurrence of a series."
    )
    add_calendar_option = declare_option(
        calendar_option_name,
        "calendar_name",
        metavar="NAME",
        help="Calendar of the item, if several contain the UID or title.",
    )
    return lambda callback: add_uid_argument(add_date_option(add_calendar_option(callback)))


def parse_option[Value](parse_value: Callable[..., Value], *arguments: object) -> Value:
    """Call `parse_value`, and report invalid input as a usage error (exit status 2)."""
    try:
        return parse_value(*arguments)
    except (TactError, ValueError) as error:
        raise click.UsageError(sanitize_text(str(error))) from None


def parse_day_option(environment: Environment, text: str | None) -> date:
    """Return the day that `text` names, or today if it is None."""
    today = environment.clock().date()
    if text is None:
        return today
    day = _parse_common_day(text, today)
    settings = environment.settings
    return day or parse_option(parse_date, text, today, settings.date_order, settings.working_days)


def parse_period_option(environment: Environment, text: str) -> tuple[date, int]:
    """Return the first day and the day count of the day or period that `text` names."""
    today = environment.clock().date()
    if day := _parse_common_day(text, today):
        return day, 1
    settings = environment.settings
    return parse_option(
        parse_day_range,
        text,
        today,
        settings.date_order,
        settings.first_weekday_index,
        settings.working_days,
    )


def _parse_common_day(text: str, today: date) -> date | None:
    """Parse the most frequent forms without importing the phrase parser."""
    if text in _COMMON_DAY_WORDS:
        return today + timedelta(days=_COMMON_DAY_WORDS.index(text))
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def resolve_item_options(
    environment: Environment,
    reader: CalendarReader,
    uid: str,
    date_text: str | None,
    calendar_name: str | None,
    *,
    is_completed_todo: bool | None = None,
) -> ItemRef:
    """Return the item or occurrence that the parameters of `add_item_options` identify."""
    occurrence_date = None
    if date_text and ":" in date_text:
        settings = environment.settings
        occurrence_date = parse_option(
            lambda: parse_datetime(
                date_text,
                environment.clock(),
                settings.date_order,
                clock_hours=settings.hours,
                working_days=settings.working_days,
            )
        )
    elif date_text:
        occurrence_date = parse_day_option(environment, date_text)
    exact_calendar_name = calendar_name and reader.get_calendar(calendar_name).name
    return resolve_ref(
        reader, uid, occurrence_date, exact_calendar_name, is_completed_todo=is_completed_todo
    )
