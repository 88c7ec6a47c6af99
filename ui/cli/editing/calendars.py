"""`tact calendars`."""

from typing import Any

lazy import click

from tactful.calendar_store.calendar_names import find_calendar, select_default_calendar_name
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import CALENDAR_COLORS, CalendarOwner
from tactful.calendar_store.text import quote_text
from tactful.ui.cli.declarations import (
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import add_json_option, parse_option, pass_environment
from tactful.ui.config.environment import Environment
from tactful.ui.config.settings_file import save_setting
from tactful.ui.config.validators import parse_optional_interval
from tactful.ui.factories import create_editor, open_reader
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_stderr,
    print_table,
)
lazy from tactful.calendar_store.editing.calendars import require_writable
lazy from tactful.calendar_store.phrases.grammar.weekday_lists import parse_working_days
lazy from tactful.calendar_store.phrases.hours import parse_hour_range
lazy from tactful.calendar_store.phrases.zone_names import parse_zone_name
lazy from tactful.ui.config.own_addresses import remove_own_address
lazy from tactful.ui.presentation.calendar_text import format_calendar_row
lazy from tactful.ui.presentation.owner_text import parse_owner
lazy from tactful.ui.presentation.serializers.calendar import serialize_calendar_summary


@declare_command("calendars")
@add_json_option
@pass_environment
def manage_calendars(environment: Environment, as_json: bool) -> None:
    """List, add, change and delete calendars.

    \b
      tact calendars
      tact calendars add Work
      tact calendars set Work --colour green --reminder 5m
    """
    with open_reader(environment) as reader:
        item_counts = reader.count_items_by_calendar()
        calendars = reader.list_calendars()
    rows = [(calendar, item_counts.get(calendar.id, 0)) for calendar in calendars]
    default_name = select_default_calendar_name(calendars, environment.settings.default_calendar)
    if as_json:
        print_json([serialize_calendar_summary(calendar, count) for calendar, count in rows])
    elif rows:
        print_table(
            [format_calendar_row(calendar, count, default_name) for calendar, count in rows]
        )
    else:
        print_stderr("No calendars yet. The first event or import creates one.")


@manage_calendars.declare_subcommand("add")
@declare_argument("name")
@pass_environment
def add_calendar(environment: Environment, name: str) -> None:
    """Add an empty calendar.

    \b
      tact calendars add Work
    """
    with create_editor(environment) as editor:
        editor.add_calendar(name)


@manage_calendars.declare_subcommand("set")
@declare_argument("calendar_name", metavar="CALENDAR")
@declare_option("--name", help="New name.")
@declare_option(
    "--colour", "--color", "color", help=f"#rrggbb or one of: {', '.join(CALENDAR_COLORS)}."
)
@declare_option(
    "--hide/--show", "is_hidden", default=None, help="Hide or show it. Reminders are unaffected."
)
@declare_option(
    "--read-only/--writable", "is_read_only", default=None, help="Refuse or allow changes."
)
@declare_option(
    "--reminder", "reminder_text", help='Reminder for timed events without an alarm, or "none".'
)
@declare_option("--default", "is_default", is_flag=True, help="Put new events and to-dos in it.")
@declare_option(
    "--owner",
    "owner_text",
    metavar="ADDRESS",
    help='The person it belongs to, or "me". Someone else\'s calendar gives no reminders and is '
    "not your busy time.",
)
@declare_option("--zone", "zone_text", help="The owner's time zone [default: yours].")
@declare_option(
    "--hours", "hours_text", metavar="FROM-TO", help="The owner's working hours [default: yours]."
)
@declare_option(
    "--days", "days_text", help="The owner's working days, such as sun-thu [default: yours]."
)
@pass_environment
def update_calendar(
    environment: Environment,
    /,
    calendar_name: str,
    reminder_text: str | None,
    is_default: bool,
    owner_text: str | None,
    zone_text: str | None,
    hours_text: str | None,
    days_text: str | None,
    **options: Any,
) -> None:
    """Change the name, colour, flags, reminder or owner of a calendar.

    \b
      tact calendars set basic --name Family --colour orange
      tact calendars set Holidays --read-only --reminder none
      tact calendars set Work --default
      tact calendars set Designer --owner designer@example.org --zone Asia/Tokyo --hours 10-18
    """
    changes = {name: value for name, value in options.items() if value is not None}
    if reminder_text is not None:
        changes["default_reminder"] = parse_option(parse_optional_interval, reminder_text.strip())
    with open_reader(environment) as reader:
        old_calendar = reader.get_calendar(calendar_name)
        header = reader.get_calendar_headers()[old_calendar.name]
    owner = _update_owner(old_calendar.owner, owner_text, zone_text, hours_text, days_text)
    calendar = old_calendar._replace(**changes, owner=owner)
    if is_default:
        require_writable(calendar)
        if owner:
            raise TactError("Someone else's calendar cannot be the default calendar.")
    # An import takes the address in a file's header for the user's.
    if (
        owner
        and owner.address in environment.settings.addresses
        and owner.address in header.lower()
    ):
        environment = remove_own_address(environment, owner.address)
        print_stderr(f"Removed {owner.address} from your own addresses.")
    if calendar != old_calendar or not is_default:
        with create_editor(environment) as editor:
            editor.update_calendar(calendar)
    was_default = find_calendar([old_calendar], environment.settings.default_calendar)
    if is_default or (was_default and calendar.name != old_calendar.name):
        save_setting(environment.paths.settings_file, "default_calendar", calendar.name)


def _update_owner(
    owner: CalendarOwner | None,
    owner_text: str | None,
    zone_text: str | None,
    hours_text: str | None,
    days_text: str | None,
) -> CalendarOwner | None:
    """Return `owner` with the options that were given. An empty value restores the default."""
    if owner_text is not None:
        new_owner = parse_option(parse_owner, owner_text)
        if not owner or new_owner != CalendarOwner(owner.address):
            owner = new_owner
    if zone_text is None and hours_text is None and days_text is None:
        return owner
    if owner is None:
        raise click.UsageError(
            "--zone, --hours and --days need --owner. "
            "Your own are the settings zone, working_hours and working_days."
        )
    if zone_text is not None:
        owner = owner._replace(zone_key=zone_text and parse_option(parse_zone_name, zone_text).key)
    if hours_text is not None:
        owner = owner._replace(
            hours=parse_option(parse_hour_range, hours_text) if hours_text else None
        )
    if days_text is not None:
        days = parse_option(parse_working_days, days_text) if days_text else None
        owner = owner._replace(days=days)
    return owner


@manage_calendars.declare_subcommand("delete")
@declare_argument("calendar_name", metavar="NAME")
@pass_environment
def delete_calendar(environment: Environment, calendar_name: str) -> None:
    """Delete a calendar and its items. `tact undo` restores them.

    \b
      tact calendars delete Holidays
    """
    with create_editor(environment) as editor:
        editor.delete_calendar(calendar_name)
    print_line(f"Deleted calendar {quote_text(calendar_name)}. Run `tact undo` to restore it.")
