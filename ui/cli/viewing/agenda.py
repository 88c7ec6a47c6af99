"""`tact agenda`. It runs in shell prompts, so it must import little."""

import sys
from datetime import date

lazy import click

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.queries.agenda import list_agenda, list_overdue_agenda
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import quote_text
from tactful.ui.cli.declarations import (
    IntegerRange,
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import (
    DEFAULT_DAY_COUNT,
    add_from_option,
    add_json_option,
    parse_day_option,
    parse_option,
    parse_period_option,
    pass_environment,
)
from tactful.ui.config.environment import Environment
from tactful.ui.factories import open_reader
from tactful.ui.presentation.occurrences.agenda_text import (
    OccurrencesByDay,
    format_markdown_agenda,
    format_plain_agenda,
    format_terminal_agenda,
    group_by_day,
)
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_lines,
    print_rendered_templates,
    print_stderr,
)
lazy from tactful.ui.presentation.occurrences.templates import OccurrenceTemplate
lazy from tactful.ui.presentation.serializers.calendar import serialize_occurrence

_MARKDOWN_FORMAT = "markdown"


@declare_command("agenda")
@declare_argument("period_words", nargs=-1, metavar="[DATE]")
@add_from_option
@declare_option(
    "--days",
    "day_count",
    type=IntegerRange(1),
    help=f"Number of days [default: {DEFAULT_DAY_COUNT}, or those of DATE].",
)
@declare_option(
    "--calendar",
    "calendar_names",
    metavar="NAME",
    multiple=True,
    help="List only this calendar, even if hidden. Can be repeated.",
)
@declare_option(
    "--todos/--no-todos",
    "include_todos",
    default=None,
    help="Include due and overdue to-dos [default: yes, except with --json].",
)
@declare_option(
    "--format",
    "format_text",
    metavar="TEMPLATE",
    help="markdown, or what to print for each event, such as '{date} {start} {title}'.",
)
@add_json_option
@pass_environment
def show_agenda(
    environment: Environment,
    period_words: tuple[str, ...],
    first_day_text: str | None,
    day_count: int | None,
    calendar_names: tuple[str, ...],
    include_todos: bool | None,
    format_text: str | None,
    as_json: bool,
) -> None:
    """List the events of the coming days, or of a day or a period.

    \b
      tact agenda
      tact agenda tomorrow
      tact agenda next week --format markdown
      tact agenda --from 2027-03-01 --days 31 --json
    """
    if as_json and format_text is not None:
        raise click.UsageError("Pass either --format or --json.")
    template = parse_option(_parse_template, format_text)
    first_day, day_count = _parse_range(environment, period_words, first_day_text, day_count)
    formatter = environment.formatter
    include_todos = not as_json if include_todos is None else include_todos
    with open_reader(environment) as reader:
        occurrences = list_agenda(
            reader,
            first_day,
            day_count,
            calendar_names=calendar_names,
            include_todos=include_todos,
        )
        if include_todos:
            occurrences[:0] = list_overdue_agenda(
                reader,
                first_day,
                day_count,
                calendar_names,
                keep_due_times=bool(as_json or template),
            )
        if format_text == _MARKDOWN_FORMAT:
            occurrences = [occurrence for occurrence in occurrences if not occurrence.is_declined]
        if as_json:
            print_json([serialize_occurrence(occurrence) for occurrence in occurrences])
        elif template:
            print_rendered_templates(
                template.render_text(occurrence, formatter) for occurrence in occurrences
            )
        elif occurrences:
            occurrences_by_day = group_by_day(occurrences, first_day, day_count)
            _print_days(environment, reader, occurrences_by_day, is_markdown=bool(format_text))
        elif reader.is_empty():
            print_stderr("No events yet. Run `tact` to connect an account, or `tact import FILE`.")
        else:
            print_stderr("No events in this period.")
        for source in reader.list_stale_sources():
            print_stderr(source.format_warning(environment.clock().timestamp()))
    if environment.paths.has_damaged_assistant_database:
        print_stderr("The assistant's database is damaged. Run `tact restore`.")


def _parse_range(
    environment: Environment,
    period_words: tuple[str, ...],
    first_day_text: str | None,
    day_count: int | None,
) -> tuple[date, int]:
    """Return the first day and the day count. `--days` overrides the length of a period."""
    if not period_words:
        return parse_day_option(environment, first_day_text), day_count or DEFAULT_DAY_COUNT
    if first_day_text is not None:
        raise click.UsageError("Pass either DATE or --from.")
    first_day, period_day_count = parse_period_option(environment, " ".join(period_words))
    return first_day, day_count or period_day_count


def _parse_template(text: str | None) -> OccurrenceTemplate | None:
    if text is None or text == _MARKDOWN_FORMAT:
        return None
    if "{" not in text:
        raise TactError(
            f"Unknown format {quote_text(text)}. Use markdown, or a template such as '{{title}}'."
        )
    return OccurrenceTemplate(text)


def _print_days(
    environment: Environment,
    reader: CalendarReader,
    occurrences_by_day: OccurrencesByDay,
    *,
    is_markdown: bool,
) -> None:
    formatter = environment.formatter
    if is_markdown:
        print_lines(format_markdown_agenda(occurrences_by_day, formatter))
    elif sys.stdout.isatty():
        variables = environment.variables
        has_color = not variables.get("NO_COLOR") and variables.get("TERM") != "dumb"
        colors = {calendar.name: calendar.color for calendar in reader.list_calendars()}
        print_rendered_templates(
            format_terminal_agenda(occurrences_by_day, formatter, colors if has_color else None)
        )
    else:
        print_lines(format_plain_agenda(occurrences_by_day, formatter))
