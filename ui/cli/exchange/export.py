"""`tact export`."""

from datetime import date

lazy import click

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.ui.cli.declarations import (
    IntegerRange,
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import (
    parse_period_option,
    pass_environment,
    resolve_item_options,
)
from tactful.ui.config.environment import Environment
from tactful.ui.factories import open_reader
from tactful.ui.presentation.terminal.output import print_file
lazy from tactful.calendar_store.models import ItemRef
lazy from tactful.calendar_store.transfer.exporter import export_calendars, export_items


@declare_command("export")
@declare_argument("uid", required=False, metavar="[UID|TITLE]")
@declare_option("--on", "date_text", metavar="DATE", help="Its date, if several have the title.")
@declare_option("--from", "first_day_text", metavar="DATE", help="First day, or a whole period.")
@declare_option("--to", "last_day_text", metavar="DATE", help="Last day.")
@declare_option("--days", "day_count", type=IntegerRange(1), help="Number of days.")
@declare_option("--calendar", "calendar_name", metavar="NAME", help="Export only this calendar.")
@pass_environment
def print_export(
    environment: Environment,
    uid: str | None,
    date_text: str | None,
    first_day_text: str | None,
    last_day_text: str | None,
    day_count: int | None,
    calendar_name: str | None,
) -> None:
    """Print calendars, a range of days or one event as an .ics file.

    A series is exported whole, if any of its occurrences is selected.

    \b
      tact export > all.ics
      tact export --calendar Work > work.ics
      tact export "Design review" > review.ics
      tact export --from "next week" > week.ics
      tact export --from 2027-03-01 --to 2027-03-31 > march.ics
    """
    has_range = (first_day_text, last_day_text, day_count) != (None, None, None)
    if uid is not None and has_range:
        raise click.UsageError("Pass either UID|TITLE or a range of days.")
    if uid is None and date_text is not None:
        raise click.UsageError("--on requires UID|TITLE. To export a day, pass --from DATE.")
    with open_reader(environment) as reader:
        if uid is not None:
            ref = resolve_item_options(environment, reader, uid, date_text, calendar_name)
            print_file(export_items(reader, [ref]))
        elif has_range:
            day_range = _parse_range(environment, first_day_text, last_day_text, day_count)
            print_file(export_items(reader, _list_refs(reader, *day_range, calendar_name)))
        else:
            print_file(export_calendars(reader, calendar_name))


def _parse_range(
    environment: Environment,
    first_day_text: str | None,
    last_day_text: str | None,
    day_count: int | None,
) -> tuple[date, int]:
    """Return the first day and the day count."""
    first_day, period_day_count = parse_period_option(environment, first_day_text or "today")
    if last_day_text is None:
        return first_day, day_count or period_day_count
    if day_count is not None:
        raise click.UsageError("Pass either --to or --days.")
    last_period_start, last_period_day_count = parse_period_option(environment, last_day_text)
    day_count = (last_period_start - first_day).days + last_period_day_count
    if day_count < 1:
        raise click.UsageError(f"--to is before the first day, {first_day}.")
    return first_day, day_count


def _list_refs(
    reader: CalendarReader, first_day: date, day_count: int, calendar_name: str | None
) -> list[ItemRef]:
    exact_name = calendar_name and reader.get_calendar(calendar_name).name
    refs = [
        occurrence.ref
        for occurrence in reader.list_occurrences_on_days(first_day, day_count, include_hidden=True)
        if exact_name in (None, occurrence.calendar)
    ]
    if not refs:
        raise TactError("No events in this period. Nothing was exported.")
    return refs
