"""Converts a component to the writable fields of an Event resource."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import partial

from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.alarms import parse_alarm
from tactful.calendar_store.ical.attendees import (
    get_address,
    get_participation_status,
    is_optional,
    list_resource_addresses,
)
from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.rrule_text import format_rrule, format_until, parse_rrule
from tactful.calendar_store.ical.status import (
    EVENT_TYPE_PROPERTY,
    REMINDERS_PROPERTY,
    get_status,
    has_reminders_disabled,
    is_busy_event,
)
from tactful.calendar_store.ical.times import (
    from_wall_time,
    get_zone,
    list_property_values,
    make_time_property,
    parse_time_property,
    to_wall_time,
)
from tactful.calendar_store.ical.zones.names import get_zone_tzid
from tactful.calendar_store.models import CONFERENCE_REQUEST_PROPERTY, ItemStatus
from tactful.calendar_store.providers.base import (
    WEB_LINK_PROPERTY,
    JsonObject,
    UnsupportedChangeError,
)
from tactful.calendar_store.providers.google.event_reader import (
    EXTENDED_PROPERTY_KEYS,
    PARTSTATS_BY_RESPONSE,
    RESTRICTION_PROPERTY,
    TEXT_FIELDS,
)
from tactful.calendar_store.providers.local_form import FieldGroup
from tactful.calendar_store.providers.spans import get_span

MAX_REMINDER_COUNT = 5
MAX_REMINDER_MINUTES = 40_320
MAX_ATTACHMENT_COUNT = 25
_MAX_EXTENDED_VALUE_LENGTH = 1024
_FLOATING_TIME_PATTERN = re.compile(r"T\d{6}$")
_RESPONSES_BY_PARTSTAT = frozendict({value: key for key, value in PARTSTATS_BY_RESPONSE.items()})

type FieldWriter = Callable[[Component, Item], JsonObject]


def build_fields(component: Component, item: Item) -> JsonObject:
    """Return every writable field, including the empty ones. `recurrence` has no EXDATE."""
    return {
        key: value
        for write_fields in _FIELD_WRITERS.values()
        for key, value in write_fields(component, item).items()
    } | {"extendedProperties": {"private": _build_extended_values(component)}}


def resolve_floating_times(item: Item, zone: tzinfo) -> Item:
    """Return a copy of `item` whose floating times are in `zone`, because Google has none."""
    item = item.deep_copy()
    for component in item.components:
        for name in ("DTSTART", "DTEND", "RECURRENCE-ID", "RDATE", "EXDATE"):
            properties = [
                prop.replace_parameters(TZID=get_zone_tzid(zone) or "UTC")
                if _FLOATING_TIME_PATTERN.search(prop.value) and not prop.get_parameter("TZID")
                else prop
                for prop in component.get_properties(name)
            ]
            component.replace_properties(name, properties)
    return item


def list_recurrence_dates(component: Component, item: Item, name: str) -> set[date]:
    """Return the EXDATE or RDATE values, in the type and zone of the start of `component`."""
    start = get_span(component, item).start
    return {
        from_wall_time(to_wall_time(parse_time_property(prop, item.zones, value), start), start)
        for prop, value in list_property_values(component, name)
    }


def format_date_lines(name: str, values: set[date]) -> list[str]:
    return [make_time_property(name, value).line for value in sorted(values)]


def format_time(value: date) -> JsonObject:
    """Return an EventDateTime. That of a floating time has neither an offset nor a zone."""
    if not isinstance(value, datetime):
        return {"date": value.isoformat()}
    if value.tzinfo is None:
        return {"dateTime": value.isoformat()}
    zone_name = get_zone_tzid(value.tzinfo)
    # The conversion moves a time out of a DST gap, as the provider does.
    value = value.astimezone(UTC).astimezone(value.tzinfo if zone_name else UTC)
    return {"dateTime": value.isoformat(), "timeZone": zone_name or "UTC"}


def list_reminders(component: Component, item: Item) -> list[tuple[str, int | None]]:
    """Return the method and minutes of each alarm. The minutes are None if Google has no such."""
    reminders: list[tuple[str, int | None]] = []
    for alarm in component.children:
        method = "email" if alarm.get_keyword("ACTION") == "EMAIL" else "popup"
        try:
            triggers = parse_alarm(alarm, component, item.zones)
        except InvalidItemError:
            continue
        for trigger in triggers:
            minutes = -trigger.offset.to_timedelta() // timedelta(minutes=1)
            is_relative_to_start = not (trigger.absolute_time or trigger.is_relative_to_end)
            is_supported = is_relative_to_start and 0 <= minutes <= MAX_REMINDER_MINUTES
            reminders.append((method, minutes if is_supported else None))
    return list(dict.fromkeys(reminders))


def _write_text(name: str, component: Component, _item: Item) -> JsonObject:
    return {TEXT_FIELDS[name]: component.get_text(name)}


def _write_timing(component: Component, item: Item) -> JsonObject:
    start, duration = get_span(component, item)
    end = duration.add_to(start)
    end_property = component.get_property("DTEND")
    end_zone = get_zone(parse_time_property(end_property, item.zones)) if end_property else None
    if end_zone and isinstance(end, datetime):
        end = end.astimezone(end_zone)
    if any("/" in value for _, value in list_property_values(component, "RDATE")):
        raise UnsupportedChangeError("Google cannot store an RDATE that has its own length.")
    recurrence = [
        f"{name}:{_format_rule(rule.value, start)}"
        for name in ("RRULE", "EXRULE")
        for rule in component.get_properties(name)
    ]
    recurrence += format_date_lines("RDATE", list_recurrence_dates(component, item, "RDATE"))
    zone = get_zone(start)
    if recurrence and zone and not get_zone_tzid(zone) and zone.utcoffset(None) != timedelta():
        raise UnsupportedChangeError("A series at Google needs a time zone with an IANA name.")
    return {"start": format_time(start), "end": format_time(end), "recurrence": recurrence}


def _format_rule(rule_text: str, start: date) -> str:
    """Return the rule with an UNTIL in UTC if it has a floating one and `start` has a zone."""
    rule_parts = parse_rrule(rule_text)
    if get_zone(start) and _FLOATING_TIME_PATTERN.search(rule_parts.get("UNTIL", "")):
        rule_parts["UNTIL"] = format_until(datetime.fromisoformat(rule_parts["UNTIL"]), start)
    return format_rrule(rule_parts)


def _write_status(component: Component, _item: Item) -> JsonObject:
    is_tentative = get_status(component) == ItemStatus.TENTATIVE
    return {"status": "tentative" if is_tentative else "confirmed"}


def _write_transparency(component: Component, item: Item) -> JsonObject:
    is_all_day = not isinstance(get_span(component, item).start, datetime)
    is_busy = is_busy_event(component, is_all_day=is_all_day)
    return {"transparency": "opaque" if is_busy else "transparent"}


def _write_visibility(component: Component, _item: Item) -> JsonObject:
    """CLASS:PUBLIC is the default. Google's "public" would show details to free/busy readers."""
    is_private = component.get_keyword("CLASS") in ("PRIVATE", "CONFIDENTIAL")
    return {"visibility": "private" if is_private else "default"}


def _write_attendees(component: Component, _item: Item) -> JsonObject:
    resource_addresses = list_resource_addresses(component)
    attendees: dict[str, JsonObject] = {}
    for attendee in component.get_properties("ATTENDEE"):
        address = get_address(attendee)
        partstat = get_participation_status(attendee)
        if "@" in address:
            attendees[address] = {
                "email": address,
                "displayName": attendee.get_parameter("CN"),
                "optional": is_optional(attendee),
                "resource": address in resource_addresses,
                "responseStatus": _RESPONSES_BY_PARTSTAT.get(partstat, "needsAction"),
            }
    return {"attendees": [attendees[address] for address in sorted(attendees)]}


def _write_reminders(component: Component, item: Item) -> JsonObject:
    """An alarm that Google cannot store is omitted, and so stays on this device."""
    reminders = sorted(
        (minutes, method)
        for method, minutes in list_reminders(component, item)
        if minutes is not None
    )
    overrides = [{"method": method, "minutes": minutes} for minutes, method in reminders]
    is_default = not overrides and not has_reminders_disabled(component)
    return {"reminders": {"useDefault": is_default, "overrides": overrides[:MAX_REMINDER_COUNT]}}


def _write_attachments(component: Component, _item: Item) -> JsonObject:
    attachments = [
        {"fileUrl": prop.value}
        | {
            key: prop.get_parameter(name)
            for name, key in (("FILENAME", "title"), ("FMTTYPE", "mimeType"))
            if prop.get_parameter(name)
        }
        for prop in component.get_properties("ATTACH")
        if prop.value.lower().startswith(("https://", "http://"))
    ]
    return {"attachments": attachments[:MAX_ATTACHMENT_COUNT]}


def _get_extended_value(name: str, component: Component, _item: Item | None = None) -> str:
    values = [prop.value for prop in component.get_properties(name)]
    value = ",".join(values if name == "CATEGORIES" else values[:1])
    return value if len(value) <= _MAX_EXTENDED_VALUE_LENGTH else ""


def _build_extended_values(component: Component) -> JsonObject:
    return {
        key: _get_extended_value(name, component) for name, key in EXTENDED_PROPERTY_KEYS.items()
    }


_FIELD_WRITERS: frozendict[tuple[str, ...], FieldWriter] = frozendict(
    {
        ("SUMMARY",): partial(_write_text, "SUMMARY"),
        ("LOCATION",): partial(_write_text, "LOCATION"),
        ("DESCRIPTION",): partial(_write_text, "DESCRIPTION"),
        ("DTSTART", "DTEND", "DURATION", "RRULE", "EXRULE", "RDATE"): _write_timing,
        ("STATUS",): _write_status,
        ("TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS"): _write_transparency,
        ("CLASS",): _write_visibility,
        ("ATTENDEE",): _write_attendees,
        ("VALARM", REMINDERS_PROPERTY): _write_reminders,
        ("ATTACH",): _write_attachments,
    }
)
# These describe an event at Google, and are never sent.
READ_ONLY_PROPERTIES = frozenset(
    {WEB_LINK_PROPERTY, RESTRICTION_PROPERTY, EVENT_TYPE_PROPERTY, CONFERENCE_REQUEST_PROPERTY}
)
EVENT_FIELD_GROUPS = (
    *(FieldGroup(frozenset(names), writer) for names, writer in _FIELD_WRITERS.items()),
    *(
        FieldGroup(frozenset({name}), partial(_get_extended_value, name))
        for name in EXTENDED_PROPERTY_KEYS
    ),
    FieldGroup(frozenset({"EXDATE"}), partial(list_recurrence_dates, name="EXDATE")),
    FieldGroup(
        frozenset({"ORGANIZER"}),
        lambda component, _: list(map(get_address, component.get_properties("ORGANIZER"))),
    ),
    # Other clients would keep showing these copies of notes or a location that have changed.
    FieldGroup(frozenset({"X-ALT-DESC"}), partial(_write_text, "DESCRIPTION")),
    FieldGroup(frozenset({"X-APPLE-STRUCTURED-LOCATION"}), partial(_write_text, "LOCATION")),
    FieldGroup(READ_ONLY_PROPERTIES),
)
