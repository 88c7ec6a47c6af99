"""Converts between `EventDraft` fields and properties. `revisions` writes times and rules."""

from collections.abc import Callable, Collection
from dataclasses import fields
from datetime import timedelta
from itertools import chain

lazy from icalendar import vDuration

from tactful.calendar_store.errors import InvalidItemError, TactError
from tactful.calendar_store.events.alarm_times import (
    find_alarm_owners,
    get_lead_times,
    get_undated_alarm_times,
)
from tactful.calendar_store.events.expansion import RecurrenceInstance
from tactful.calendar_store.events.spans import has_same_type_and_zone, is_identical_time
from tactful.calendar_store.ical.attendees import get_address, parse_attendee
from tactful.calendar_store.ical.component import Component, Property, escape_text, make_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import is_todo_without_due
from tactful.calendar_store.ical.times import parse_duration_value
from tactful.calendar_store.models import (
    CONFERENCE_REQUEST_PROPERTY,
    Attendee,
    EventDraft,
    ItemKind,
)
from tactful.calendar_store.text import quote_text, sanitize_lines, sanitize_text

TIME_FIELDS = frozenset({"start", "end"})
_ESTIMATE_PROPERTY = "ESTIMATED-DURATION"


def extract_draft(
    item: Item, instance: RecurrenceInstance | None, calendar: str, *, is_whole_item: bool = False
) -> EventDraft:
    """Return the fields of `instance`, or of the main component without times if it is None.

    With `is_whole_item`, the alarms include the absolute ones that belong to other instances.
    """
    is_todo = item.kind == ItemKind.TODO
    component = item.main_component
    start = None
    end = None
    if instance:
        component = instance.component
        start = instance.end if is_todo else instance.start
        end = None if is_todo else instance.end
    master = item.master
    rrule = master.get_text("RRULE") if master else ""
    return EventDraft(
        title=component.get_text("SUMMARY"),
        start=start,
        end=end,
        is_todo=is_todo,
        calendar=calendar,
        location=component.get_text("LOCATION"),
        url=component.get_text("URL"),
        notes=component.get_text("DESCRIPTION"),
        categories=parse_categories(component),
        priority=component.get_integer("PRIORITY"),
        attendees=tuple(map(parse_attendee, component.get_properties("ATTENDEE"))),
        alarms=_list_lead_times(item, component, None if is_whole_item else instance),
        alarm_times=tuple(get_undated_alarm_times(item, component).values()),
        is_start_only=start is not None and is_todo_without_due(item.main_component),
        estimate=extract_estimate(component) if is_todo else None,
        rrule=rrule or None,
    )


def parse_categories(component: Component) -> tuple[str, ...]:
    return tuple(
        category.strip()
        for prop in component.get_properties("CATEGORIES")
        for category in prop.list_texts()
        if category.strip()
    )


def extract_estimate(component: Component) -> timedelta | None:
    """Return ESTIMATED-DURATION (draft-ietf-calext-ical-tasks), unless it is absent or invalid."""
    text = component.get_text(_ESTIMATE_PROPERTY)
    try:
        estimate = parse_duration_value(text).to_timedelta() if text else None
    except InvalidItemError:
        return None
    return estimate if estimate and estimate > timedelta() else None


def find_changed_fields(old_draft: EventDraft, new_draft: EventDraft) -> set[str]:
    """Return the names of the fields that differ. The same instant in another zone differs."""
    changed_fields = {
        field.name
        for field in fields(EventDraft)
        if getattr(old_draft, field.name) != getattr(new_draft, field.name)
    }
    if not is_identical_time(old_draft.start, new_draft.start):
        changed_fields.add("start")
    if not is_identical_time(old_draft.end, new_draft.end):
        changed_fields.add("end")
    if not has_same_type_and_zone(old_draft.start, new_draft.start):
        changed_fields |= TIME_FIELDS
    return changed_fields


def write_fields(
    item: Item, component: Component, draft: EventDraft, field_names: Collection[str]
) -> None:
    """Write the fields of `draft` that are in both `field_names` and `CONTENT_FIELDS`."""
    for field_name, write_field in _FIELD_WRITERS.items():
        if field_name in field_names:
            write_field(component, draft)
    if "alarms" in field_names:
        _write_alarms(item, component, draft)
    if "alarm_times" in field_names:
        for alarm, alarm_time in get_undated_alarm_times(item, component).items():
            if alarm_time not in draft.alarm_times:
                component.children.remove(alarm)


def _write_value(component: Component, name: str, value: str) -> None:
    """Set the property `name` to the escaped `value`, or remove it if `value` is empty."""
    component.replace_properties(name, [make_property(name, value)] if value else [])


def _write_text(component: Component, name: str, text: str) -> None:
    """Set a TEXT property. Its parameters are kept, except ALTREP, which refers to the old text."""
    sanitized_text = "\t".join(map(sanitize_lines, text.split("\t")))
    if not sanitized_text:
        component.remove_properties(name)
        return
    old_property = component.get_property(name)
    parameters = dict(old_property.parameters) if old_property else {}
    parameters.pop("ALTREP", None)
    component.set_property(make_property(name, escape_text(sanitized_text), parameters))


def _write_title(component: Component, draft: EventDraft) -> None:
    _write_text(component, "SUMMARY", draft.title)


def _write_location(component: Component, draft: EventDraft) -> None:
    _write_text(component, "LOCATION", draft.location)
    # Other clients would keep showing this copy of the old location.
    component.remove_properties("X-APPLE-STRUCTURED-LOCATION")


def _write_notes(component: Component, draft: EventDraft) -> None:
    _write_text(component, "DESCRIPTION", draft.notes)
    # Other clients would keep showing this HTML copy of the old notes.
    component.remove_properties("X-ALT-DESC")


def _write_url(component: Component, draft: EventDraft) -> None:
    _write_value(component, "URL", sanitize_text(draft.url).strip())


def _write_call_request(component: Component, draft: EventDraft) -> None:
    if draft.is_call_requested and not component.get_property("CONFERENCE"):
        _write_value(component, CONFERENCE_REQUEST_PROPERTY, "TRUE")


def _write_categories(component: Component, draft: EventDraft) -> None:
    value = ",".join(escape_text(sanitize_text(category)) for category in draft.categories)
    _write_value(component, "CATEGORIES", value)


def _write_priority(component: Component, draft: EventDraft) -> None:
    if not 0 <= draft.priority <= 9:
        raise TactError(
            f"Invalid priority {draft.priority}. Use 1 (highest) to 9 (lowest), or 0 for none."
        )
    _write_value(component, "PRIORITY", str(draft.priority) if draft.priority else "")


def _write_estimate(component: Component, draft: EventDraft) -> None:
    """The value has no days, which other clients might take for working days."""
    hours, minutes = divmod((draft.estimate or timedelta()) // timedelta(minutes=1), 60)
    terms = "".join(f"{count}{unit}" for count, unit in ((hours, "H"), (minutes, "M")) if count)
    _write_value(component, _ESTIMATE_PROPERTY, terms and f"PT{terms}")


def _write_attendees(component: Component, draft: EventDraft) -> None:
    """An attendee who is already listed keeps the existing property, and so the PARTSTAT."""
    existing_properties = {get_address(prop): prop for prop in component.get_properties("ATTENDEE")}
    attendees_by_address = {attendee.address.lower(): attendee for attendee in draft.attendees}
    properties = [
        existing_properties.get(address) or _make_attendee_property(attendee)
        for address, attendee in attendees_by_address.items()
    ]
    component.replace_properties("ATTENDEE", properties)


def _make_attendee_property(attendee: Attendee) -> Property:
    address = attendee.address
    if "@" not in address or " " in address or not address.isprintable():
        raise TactError(f"Invalid email address {quote_text(address)}.")
    parameters = {"CN": sanitize_text(attendee.name)} if attendee.name else {}
    parameters |= {"PARTSTAT": attendee.status, "RSVP": "TRUE"}
    return make_property("ATTENDEE", f"mailto:{address}", parameters)


def _write_alarms(item: Item, component: Component, draft: EventDraft) -> None:
    """A VALARM is preserved if `draft` has all of its lead times, or if it has none."""
    lead_times_by_alarm = get_lead_times(item, component)
    component.children = [
        child
        for child in component.children
        if set(lead_times_by_alarm.get(child, ())).issubset(draft.alarms)
    ]
    kept_lead_times = {*lead_times_by_alarm.get(child, ()) for child in component.children}
    is_todo = component.name == ItemKind.TODO
    for lead_time in dict.fromkeys(draft.alarms):
        if lead_time not in kept_lead_times:
            component.children.append(make_alarm(lead_time, is_relative_to_end=is_todo))


def make_alarm(lead_time: timedelta, *, is_relative_to_end: bool) -> Component:
    offset_text = vDuration(-lead_time).to_ical().decode() if lead_time else "PT0S"
    trigger_parameters = {"RELATED": "END"} if is_relative_to_end else None
    properties = [
        make_property("ACTION", "DISPLAY"),
        make_property("DESCRIPTION", "Reminder"),
        make_property("TRIGGER", offset_text, trigger_parameters),
    ]
    return Component("VALARM", properties)


def _list_lead_times(
    item: Item, component: Component, instance: RecurrenceInstance | None
) -> tuple[timedelta, ...]:
    """Return the distinct lead times of `component`, except those of other instances."""
    lead_times_by_alarm = get_lead_times(item, component)
    if instance:
        for alarm, owner in find_alarm_owners(item, component).items():
            if owner.recurrence_time != instance.recurrence_time:
                lead_times_by_alarm.pop(alarm, None)
    return tuple(dict.fromkeys(chain.from_iterable(lead_times_by_alarm.values())))


_FIELD_WRITERS: frozendict[str, Callable[[Component, EventDraft], None]] = frozendict(
    title=_write_title,
    location=_write_location,
    notes=_write_notes,
    url=_write_url,
    is_call_requested=_write_call_request,
    categories=_write_categories,
    priority=_write_priority,
    estimate=_write_estimate,
    attendees=_write_attendees,
)
CONTENT_FIELDS = frozenset({*_FIELD_WRITERS, "alarms"})
