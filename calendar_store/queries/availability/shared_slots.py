"""Slots in which the user and other people are all free."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tactful.calendar_store.addresses import parse_address
from tactful.calendar_store.calendar_names import find_calendar
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.intervals import TimeSlot, convert_to_interval, subtract_intervals
from tactful.calendar_store.models import Calendar, CalendarOwner
from tactful.calendar_store.queries.agenda import list_bookable_days
from tactful.calendar_store.queries.availability.free_slots import (
    list_free_slots,
    list_working_intervals,
)
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import quote_text
from tactful.calendar_store.working_days import ALL_WEEKDAYS, DEFAULT_WORKING_DAYS, Weekdays

# Two zones differ by up to 26 hours, and working hours can extend past midnight.
_DAY_MARGIN = 3


class BusyReport(NamedTuple):
    """The response of the accounts' free/busy services. It omits the addresses they do not know."""

    periods_by_address: Mapping[str, Sequence[TimeSlot]] = frozendict()
    error_messages: Sequence[str] = ()


type BusyTimeFetcher = Callable[[Sequence[str], datetime, datetime], BusyReport]
"""Takes addresses, a start and an end."""


class SlotQuery(NamedTuple):
    """The parameters of a search. `hours`, `working_hours` and `working_days` are the user's."""

    addresses: Sequence[str]
    first_day: date
    day_count: int
    min_duration: timedelta
    hours: tuple[time, time]  # to search
    working_hours: tuple[time, time]  # the default for an owner who has only a zone
    working_days: Weekdays = DEFAULT_WORKING_DAYS  # to search, and the default for an owner
    include_weekends: bool = False
    allow_unknown_addresses: bool = False


class SharedSlots(NamedTuple):
    """The result of a search."""

    slots: list[TimeSlot]
    zones: list[ZoneInfo]  # of the people who have one
    warnings: list[str]
    unknown_addresses: list[str]  # whose time is not considered


def resolve_addresses(reader: CalendarReader, names: Iterable[str]) -> list[str]:
    """Return the distinct addresses of `names`, except the user's.

    Each name is an address, or the name of someone else's calendar.
    """
    calendars = reader.list_calendars()
    addresses = []
    for name in names:
        calendar = find_calendar(calendars, name)
        if calendar and calendar.owner:
            addresses.append(calendar.owner.address)
        elif "@" in name:
            addresses.append(parse_address(name))
        else:
            raise TactError(
                f"{quote_text(name)} is neither an email address nor someone else's calendar."
            )
    own_addresses = reader.own_addresses
    return [address for address in dict.fromkeys(addresses) if address not in own_addresses]


def find_shared_slots(
    reader: CalendarReader, query: SlotQuery, fetch_busy_times: BusyTimeFetcher
) -> SharedSlots:
    """Combine each person's calendars with the result of `fetch_busy_times`.

    Raises `TactError` if neither knows one of the addresses, unless `query` allows that.
    """
    searched_weekdays = ALL_WEEKDAYS if query.include_weekends else query.working_days
    days = list_bookable_days(reader, query.first_day, query.day_count, searched_weekdays)
    start, end = reader.get_day_bounds(query.first_day, query.day_count)
    end += timedelta(days=1)  # The hours can extend past midnight.
    report = BusyReport()
    if query.addresses and reader.has_account():
        report = fetch_busy_times(query.addresses, start, end)
    calendars = reader.list_calendars()
    known_addresses = {calendar.owner.address for calendar in calendars if calendar.owner}
    known_addresses.update(report.periods_by_address)
    unknown_addresses = [address for address in query.addresses if address not in known_addresses]
    if unknown_addresses and not query.allow_unknown_addresses:
        raise _make_unknown_address_error(unknown_addresses, report)
    owners = [
        _merge_owners(calendars, address)
        for address in query.addresses
        if address in known_addresses
    ]

    # A range without a working day was requested deliberately.
    include_weekends = query.include_weekends or days[0].weekday() not in query.working_days
    unavailable_intervals = []
    now_timestamp = reader.clock().timestamp()
    warnings = [source.format_warning(now_timestamp) for source in reader.list_stale_sources()]
    if unknown_addresses:
        warnings += report.error_messages
    for owner in owners:
        zone = ZoneInfo(owner.zone_key) if owner.zone_key else start.tzinfo
        occurrences = [
            occurrence
            for occurrence in reader.list_occurrences(start, end, include_hidden=True, zone=zone)
            if occurrence.owner_address == owner.address
        ]
        periods = report.periods_by_address.get(owner.address, ())
        warnings += _list_warnings(owner.address, report, has_events=bool(occurrences))
        unavailable_intervals += [convert_to_interval(*period, zone) for period in periods]
        unavailable_intervals += [
            convert_to_interval(occurrence.start, occurrence.end, zone)
            for occurrence in occurrences
            if occurrence.is_busy and not occurrence.is_declined
        ]
        if owner.zone_key or owner.hours or owner.days:
            weekdays = ALL_WEEKDAYS if include_weekends else owner.days or query.working_days
            owner_days = _list_owner_days(query, weekdays)
            windows = list_working_intervals(owner_days, owner.hours or query.working_hours, zone)
            unavailable_intervals += subtract_intervals(
                [convert_to_interval(start, end, zone)], windows
            )
    return SharedSlots(
        slots=list_free_slots(reader, days, query.hours, query.min_duration, unavailable_intervals),
        zones=[ZoneInfo(owner.zone_key) for owner in owners if owner.zone_key],
        warnings=warnings,
        unknown_addresses=unknown_addresses,
    )


def _merge_owners(calendars: Sequence[Calendar], address: str) -> CalendarOwner:
    """Return the first zone, hours and days that any calendar of `address` has."""
    merged_owner = CalendarOwner(address)
    for calendar in calendars:
        if calendar.owner and calendar.owner.address == address:
            merged_owner = CalendarOwner(
                address,
                merged_owner.zone_key or calendar.owner.zone_key,
                merged_owner.hours or calendar.owner.hours,
                merged_owner.days or calendar.owner.days,
            )
    return merged_owner


def _make_unknown_address_error(addresses: Sequence[str], report: BusyReport) -> TactError:
    reason = " ".join(report.error_messages) or (
        "No account of yours has access to it. Import or subscribe to their calendar, "
        f"then run `tact calendars set NAME --owner {addresses[0]}`."
    )
    return TactError(f"Cannot get the free/busy data of {', '.join(addresses)}. {reason}")


def _list_warnings(address: str, report: BusyReport, *, has_events: bool) -> list[str]:
    periods = report.periods_by_address.get(address)
    warnings = [
        f"Using only the stored calendar of {address}. {message}"
        for message in report.error_messages
        if periods is None
    ]
    # SOGo reports success, with no periods, for a calendar that the user may not read.
    if not has_events and not periods:
        warnings.append(
            f"No events of {address} are known in this period. "
            "Their calendar may be outdated, or not shared with you."
        )
    return warnings


def _list_owner_days(query: SlotQuery, weekdays: Weekdays) -> list[date]:
    offsets = range(-_DAY_MARGIN, query.day_count + _DAY_MARGIN)
    days = (query.first_day + timedelta(days=offset) for offset in offsets)
    return [day for day in days if day.weekday() in weekdays]
