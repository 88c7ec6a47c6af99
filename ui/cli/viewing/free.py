"""`tact free`."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from tactful.ui.cli.declarations import (
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import (
    add_day_range_options,
    add_json_option,
    parse_day_option,
    parse_option,
    pass_environment,
)
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_sync_config, open_reader
from tactful.ui.presentation.terminal.output import print_json, print_lines, print_stderr
lazy from tactful.calendar_store.phrases.hours import parse_hour_range
lazy from tactful.calendar_store.phrases.parser import parse_duration
lazy from tactful.calendar_store.phrases.zone_names import parse_zone_name
lazy from tactful.calendar_store.queries.availability.shared_slots import (
    BusyReport,
    SlotQuery,
    find_shared_slots,
    resolve_addresses,
)
lazy from tactful.calendar_store.sync.free_busy import fetch_busy_times
lazy from tactful.ui.presentation.serializers.calendar import serialize_free_slot
lazy from tactful.ui.presentation.slot_text import format_free_slot


@declare_command("free")
@add_day_range_options
@declare_option(
    "--length", "duration_text", default="30m", show_default=True, help="Minimum length of a slot."
)
@declare_option(
    "--hours", "hours_text", metavar="FROM-TO", help="Hours to search [default: working_hours]."
)
@declare_option(
    "--weekends", "include_weekends", is_flag=True, help="Also search outside working_days."
)
@declare_option(
    "--with",
    "guest_texts",
    multiple=True,
    metavar="ADDRESS",
    help="Someone who must be free too, by address or by calendar name. Can be repeated.",
)
@declare_option(
    "--zone",
    "zone_texts",
    multiple=True,
    metavar="ZONE",
    help="Also print the times in this zone. Can be repeated [default: the zones of --with].",
)
@add_json_option
@pass_environment
def show_free_slots(
    environment: Environment,
    first_day_text: str | None,
    day_count: int,
    duration_text: str,
    hours_text: str | None,
    include_weekends: bool,
    guest_texts: tuple[str, ...],
    zone_texts: tuple[str, ...],
    as_json: bool,
) -> None:
    """List free time slots.

    With --with, it reads the calendars that belong to those people, and asks your accounts.

    \b
      tact free
      tact free --from monday --days 5 --length 2h --hours 10-16
      tact free --with designer@example.org --with tester@example.org --zone Asia/Tokyo
    """
    first_day = parse_day_option(environment, first_day_text)
    hours = environment.settings.working_hours
    if hours_text:
        hours = parse_option(parse_hour_range, hours_text)
    min_duration = parse_option(parse_duration, duration_text)
    zones = [parse_option(parse_zone_name, zone_text) for zone_text in zone_texts]
    with open_reader(environment) as reader:
        names = [name.strip() for text in guest_texts for name in text.split(",")]
        query = SlotQuery(
            addresses=resolve_addresses(reader, names),
            first_day=first_day,
            day_count=day_count,
            min_duration=min_duration,
            hours=hours,
            working_hours=environment.settings.working_hours,
            working_days=environment.settings.working_days,
            include_weekends=include_weekends,
        )
        result = find_shared_slots(reader, query, partial(_fetch_from_accounts, environment))
    for warning in result.warnings:
        print_stderr(warning)
    if as_json:
        print_json([serialize_free_slot(start, end) for start, end in result.slots])
    elif result.slots:
        printed_zones = zones or (result.zones if guest_texts else None)
        formatter = environment.formatter
        print_lines(format_free_slot(slot, printed_zones, formatter) for slot in result.slots)
    else:
        print_stderr("No free slot of this length.")


def _fetch_from_accounts(
    environment: Environment, addresses: Sequence[str], start: datetime, end: datetime
) -> BusyReport:
    config = create_sync_config(environment, is_interactive=True)
    return fetch_busy_times(config, addresses, start, end)
