"""Converts the components of an item to the writable fields of Graph events."""

from datetime import date, datetime, timedelta
from functools import partial

from tactful.calendar_store.datetimes import to_datetime
from tactful.calendar_store.ical.attendees import (
    find_user_attendee,
    get_address,
    get_participation_status,
    has_other_organizer,
    is_optional,
    list_resource_addresses,
)
from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import (
    ABSENCE_EVENT_TYPE,
    EVENT_TYPE_PROPERTY,
    REMINDERS_PROPERTY,
    is_busy_event,
)
from tactful.calendar_store.ical.times import (
    ALL_DAY_FLAGS,
    ComponentSpan,
    get_zone,
    list_property_values,
    parse_time_property,
    to_wall_time,
)
from tactful.calendar_store.merge.units import TIMESTAMP_PROPERTIES, is_equivalent
from tactful.calendar_store.models import CONFERENCE_REQUEST_PROPERTY, WORKING_LOCATION_EVENT_TYPE
from tactful.calendar_store.providers.base import (
    WEB_LINK_PROPERTY,
    JsonObject,
    UnsupportedChangeError,
)
from tactful.calendar_store.providers.local_form import FieldGroup, restore_local_form
from tactful.calendar_store.providers.microsoft.common_fields import (
    Mailbox,
    format_groups,
    get_normalized_text,
    list_common_groups,
    list_lead_times,
    make_group,
)
from tactful.calendar_store.providers.microsoft.event_parser import (
    BUSY_STATUS_PROPERTY,
    get_start_on,
)
from tactful.calendar_store.providers.microsoft.recurrence import format_recurrence
from tactful.calendar_store.providers.microsoft.times import (
    format_time,
    get_windows_name,
)
from tactful.calendar_store.providers.spans import get_span

TIMING_FIELDS = ("start", "end", "isAllDay")

_TIMING_PROPERTIES = ("DTSTART", "DTEND", "DURATION", "RRULE", *ALL_DAY_FLAGS)
_AVAILABILITY_PROPERTIES = ("TRANSP", "STATUS", BUSY_STATUS_PROPERTY, EVENT_TYPE_PROPERTY)
_SENSITIVITIES_BY_CLASS = frozendict(PRIVATE="private", CONFIDENTIAL="confidential")


def format_event(component: Component, item: Item, mailbox: Mailbox) -> JsonObject:
    """Return all writable fields of `component`. Raises `UnsupportedChangeError`."""
    return (
        format_groups(_list_plain_groups(mailbox), component, item)
        | _format_reminder(component, item)
        | _format_availability(component, item)
        | {"attendees": _format_attendees(component, mailbox)}
    )


def format_effective_reminder(mailbox: Mailbox, component: Component, item: Item) -> JsonObject:
    """Return the fields for the alarm of `component` or, if it has none, the default reminder."""
    fields = _format_reminder(component, item)
    if fields["isReminderOn"] or mailbox.default_reminder is None:
        return fields
    is_all_day = not isinstance(get_span(component, item).start, datetime)
    if is_all_day or component.get_property(REMINDERS_PROPERTY):
        return fields
    return _format_lead_time(mailbox.default_reminder)


def format_occurrence(day: date, item: Item, mailbox: Mailbox) -> JsonObject:
    """Return the fields that the occurrence on `day` has unless it is modified."""
    span = get_span(item.main_component, item)
    timing = _format_span(ComponentSpan(get_start_on(day, span.start), span.duration), mailbox)
    return format_event(item.main_component, item, mailbox) | timing | {"recurrence": None}


def index_overrides(item: Item) -> dict[date, Component]:
    """Return the overrides by original date. A series at Microsoft has one occurrence a day."""
    start = get_span(item.main_component, item).start
    return {
        to_wall_time(parse_time_property(prop, item.zones), start).date(): override
        for override in item.overrides
        for prop in override.get_properties("RECURRENCE-ID")
    }


def list_excluded_days(component: Component, item: Item) -> set[date]:
    start = get_span(component, item).start
    return {
        to_wall_time(parse_time_property(prop, item.zones, value), start).date()
        for prop, value in list_property_values(component, "EXDATE")
    }


def get_reply(component: Component, mailbox: Mailbox) -> str:
    """Return the user's PARTSTAT, or "" if `component` is not an invitation."""
    guest_addresses = list(map(get_address, component.get_properties("ATTENDEE")))
    attendee = find_user_attendee(component, [mailbox.find_guest_address(guest_addresses)])
    is_invitation = has_other_organizer(component, mailbox.addresses)
    return get_participation_status(attendee) if attendee and is_invitation else ""


def restore_event_form(remote_item: Item, known_items: list[Item], mailbox: Mailbox) -> Item:
    """Return `remote_item` with the text of `known_items` wherever Graph cannot tell them apart."""
    known_item = known_items[0]
    groups = [
        *_list_plain_groups(mailbox),
        make_group(partial(format_effective_reminder, mailbox), "VALARM", REMINDERS_PROPERTY),
        FieldGroup(frozenset(_AVAILABILITY_PROPERTIES), _get_availability_value),
        FieldGroup(frozenset({"EXDATE"}), _get_exclusions_value),
        FieldGroup(frozenset({CONFERENCE_REQUEST_PROPERTY, WEB_LINK_PROPERTY})),
        FieldGroup(frozenset({"CONFERENCE", "ATTACH"}), _list_graph_links),
    ]
    # The copy of someone else's meeting has no participants at Microsoft.
    if remote_item.main_component.get_property("ORGANIZER") or _format_attendees(
        known_item.main_component, mailbox
    ):
        groups.append(FieldGroup(frozenset({"ORGANIZER", "ATTENDEE"}), _get_participants_value))
    item = restore_local_form(remote_item, known_items, groups)
    if item.is_recurring and known_item.is_recurring and known_item.master:
        _restore_unmodified_overrides(item, known_item, mailbox)
    # A link alone must not replace the local text, which would prevent undoing the last edit.
    is_unchanged = is_equivalent(item, known_item, TIMESTAMP_PROPERTIES | {WEB_LINK_PROPERTY})
    return known_item.deep_copy() if is_unchanged else item


def _restore_unmodified_overrides(item: Item, known_item: Item, mailbox: Mailbox) -> None:
    """Make the overrides that change no field match `known_item`. Graph cannot remove one."""

    def is_unmodified(day: date, override: Component, owner: Item) -> bool:
        master = owner.main_component
        return (
            format_event(override, owner, mailbox) == format_occurrence(day, owner, mailbox)
            and _get_participants_value(override, owner) == _get_participants_value(master, owner)
            and _list_graph_links(override, owner) == _list_graph_links(master, owner)
            and override.get_keyword("STATUS") != "CANCELLED"
        )

    overrides = index_overrides(item)
    known_overrides = index_overrides(known_item)
    try:
        for day in overrides.keys() - known_overrides.keys():
            if is_unmodified(day, overrides[day], item):
                item.components.remove(overrides[day])
        if format_event(item.main_component, item, mailbox) == format_event(
            known_item.main_component, known_item, mailbox
        ):
            excluded_days = list_excluded_days(item.main_component, item)
            item.components += [
                known_overrides[day].deep_copy()
                for day in sorted(known_overrides.keys() - overrides.keys() - excluded_days)
                if is_unmodified(day, known_overrides[day], known_item)
            ]
    except UnsupportedChangeError:
        return  # `known_item` was never stored at Microsoft.


def _list_plain_groups(mailbox: Mailbox) -> list[FieldGroup]:
    """Return the groups of which Graph stores nothing but the writable fields."""
    return [
        *list_common_groups("subject"),
        make_group(partial(_format_timing, mailbox), *_TIMING_PROPERTIES),
        make_group(_format_location, "LOCATION", "X-APPLE-STRUCTURED-LOCATION"),
        make_group(_format_sensitivity, "CLASS"),
    ]


def _format_timing(mailbox: Mailbox, component: Component, item: Item) -> JsonObject:
    span = get_span(component, item)
    if component.get_property("RECURRENCE-ID"):
        # Exceptions are read in the zone of their series.
        series_zone = get_zone(get_span(item.main_component, item).start)
        if isinstance(span.start, datetime) and span.start.tzinfo and series_zone:
            span = span._replace(start=span.start.astimezone(series_zone))
        return _format_span(span, mailbox) | {"recurrence": None}
    rules = component.get_properties("RRULE")
    if len(rules) > 1 or component.get_property("RDATE") or component.get_property("EXRULE"):
        raise UnsupportedChangeError("At Microsoft, a series has one rule and no additional dates.")
    fields: JsonObject = {**_format_span(span, mailbox), "recurrence": None}
    if rules:
        start = span.start
        if isinstance(start, datetime):
            start = to_datetime(start, mailbox.zone)
            if not get_windows_name(start.tzinfo):
                raise UnsupportedChangeError(
                    "Microsoft does not know the time zone of this series."
                )
        recurrence = format_recurrence(rules[0].value, start)
        recurrence["range"]["recurrenceTimeZone"] = fields["start"]["timeZone"]
        fields["recurrence"] = recurrence
    return fields


def _format_span(span: ComponentSpan, mailbox: Mailbox) -> JsonObject:
    return {
        "start": format_time(span.start, mailbox.zone),
        "end": format_time(span.duration.add_to(span.start), mailbox.zone),
        "isAllDay": not isinstance(span.start, datetime),
    }


def _format_location(component: Component, _item: Item) -> JsonObject:
    return {"location": {"displayName": get_normalized_text(component, "LOCATION")}}


def _format_sensitivity(component: Component, _item: Item) -> JsonObject:
    return {"sensitivity": _SENSITIVITIES_BY_CLASS.get(component.get_keyword("CLASS"), "normal")}


def _format_reminder(component: Component, item: Item) -> JsonObject:
    lead_times = list_lead_times(component, item)
    return _format_lead_time(lead_times[0]) if lead_times else {"isReminderOn": False}


def _format_lead_time(lead_time: timedelta) -> JsonObject:
    minute_count = max(lead_time // timedelta(minutes=1), 0)
    return {"isReminderOn": True, "reminderMinutesBeforeStart": minute_count}


def _format_availability(component: Component, item: Item) -> JsonObject:
    event_type = component.get_text(EVENT_TYPE_PROPERTY)
    busy_status = component.get_keyword(BUSY_STATUS_PROPERTY)
    is_all_day = not isinstance(get_span(component, item).start, datetime)
    if event_type == WORKING_LOCATION_EVENT_TYPE or busy_status == "WORKINGELSEWHERE":
        return {"showAs": "workingElsewhere"}
    if event_type == ABSENCE_EVENT_TYPE or busy_status == "OOF":
        return {"showAs": "oof"}
    if not is_busy_event(component, is_all_day=is_all_day):
        return {"showAs": "free"}
    is_tentative = "TENTATIVE" in (busy_status, component.get_keyword("STATUS"))
    return {"showAs": "tentative" if is_tentative else "busy"}


def _format_attendees(component: Component, mailbox: Mailbox) -> list[JsonObject]:
    """Only the user's own meeting has any: Graph would invite them in the user's name."""
    organizer = component.get_property("ORGANIZER")
    if organizer is None or get_address(organizer) not in mailbox.addresses:
        return []
    resource_addresses = list_resource_addresses(component)
    attendees = []
    for attendee in sorted(component.get_properties("ATTENDEE"), key=get_address):
        address = get_address(attendee)
        if address == get_address(organizer):
            continue
        role = "optional" if is_optional(attendee) else "required"
        attendees.append(
            {
                "emailAddress": {
                    "address": address,
                    "name": attendee.get_parameter("CN") or address,
                },
                "type": "resource" if address in resource_addresses else role,
            }
        )
    return attendees


def _get_exclusions_value(component: Component, item: Item) -> object:
    """An EXDATE has the time of day of its series, so it is stale after a new start."""
    start = get_span(component, item).start
    return list_excluded_days(component, item), to_wall_time(start, start)


def _get_availability_value(component: Component, item: Item) -> object:
    return _format_availability(component, item), component.get_keyword("STATUS") == "CANCELLED"


def _get_participants_value(component: Component, _item: Item) -> object:
    organizer_addresses = list(map(get_address, component.get_properties("ORGANIZER")))
    attendees = {
        (get_address(attendee), get_participation_status(attendee), is_optional(attendee))
        for attendee in component.get_properties("ATTENDEE")
        if get_address(attendee) not in organizer_addresses
    }
    return attendees and (organizer_addresses, attendees)


def _list_graph_links(component: Component, _item: Item) -> list[str]:
    """Return the call link and the attachments in the form that `parse_event` gives them."""
    web_link = component.get_text(WEB_LINK_PROPERTY)
    return [
        prop.line if prop.name == "CONFERENCE" else prop.get_parameter("FILENAME")
        for prop in component.properties
        if prop.prefix == "CONFERENCE;VALUE=URI:"
        or (prop.name == "ATTACH" and prop.text == web_link)
    ]
