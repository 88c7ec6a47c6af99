"""The items and changes that Google cannot express."""

from collections.abc import Sequence

from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.rrule_text import parse_rrule
from tactful.calendar_store.ical.status import EVENT_TYPE_PROPERTY, get_status
from tactful.calendar_store.ical.times import parse_time_property
from tactful.calendar_store.merge.units import index_components
from tactful.calendar_store.models import CONFERENCE_REQUEST_PROPERTY, ItemKind, ItemStatus
from tactful.calendar_store.providers.base import JsonObject, UnsupportedChangeError
from tactful.calendar_store.providers.google.event_fields import (
    MAX_REMINDER_COUNT,
    build_fields,
    format_time,
    list_reminders,
)
from tactful.calendar_store.providers.google.event_reader import RESTRICTION_PROPERTY
from tactful.calendar_store.providers.google.tasks import build_task_fields, has_due_time
from tactful.calendar_store.providers.spans import get_span

_MAIN_FIELD_LABELS = frozendict(
    summary="title",
    description="notes",
    location="place",
    start="time",
    end="time",
    recurrence="recurrence",
    call="call link",
)
_SUBDAILY_FREQUENCIES = frozenset({"SECONDLY", "MINUTELY", "HOURLY"})


def check_change(item: Item, old_item: Item | None, _account_addresses: Sequence[str]) -> None:
    """Raise `UnsupportedChangeError` if Google cannot replace `old_item` by `item`."""
    if item.kind == ItemKind.TODO:
        build_task_fields(item)
        if has_due_time(item) and not (old_item and has_due_time(old_item)):
            raise UnsupportedChangeError("Google Tasks stores a due date, but no time of day.")
        return
    check_event(item, is_new=old_item is None)
    old_components = index_components(old_item) if old_item else {}
    for recurrence_id, component in index_components(item).items():
        fields = build_fields(component, item)
        old_component = old_components.get(recurrence_id) or old_components.get("")
        if old_item is None or old_component is None:
            _check_reminders(component, item)
            _check_frequency(component)
            continue
        if list_reminders(component, item) != list_reminders(old_component, old_item):
            _check_reminders(component, item)
        old_fields = build_fields(old_component, old_item)
        if recurrence_id not in old_components:
            old_fields |= _build_original_timing(component, item, old_component)
        if fields["recurrence"] != old_fields["recurrence"]:
            _check_frequency(component)
        old_fields["call"] = old_component.get_text(CONFERENCE_REQUEST_PROPERTY)
        fields["call"] = component.get_text(CONFERENCE_REQUEST_PROPERTY)
        _check_rights(old_component, old_fields, fields)


def check_event(item: Item, *, is_new: bool) -> None:
    """Raise `UnsupportedChangeError` if the structure of `item` has no equivalent at Google."""
    if is_new and item.master is None:
        raise UnsupportedChangeError("Google cannot store an occurrence without its series.")
    if item.master and get_status(item.master) == ItemStatus.CANCELLED:
        raise UnsupportedChangeError("Google cannot store a cancelled event. Delete it instead.")
    for override in item.overrides:
        if any(prop.get_parameter("RANGE") for prop in override.get_properties("RECURRENCE-ID")):
            raise UnsupportedChangeError("Google cannot store a change to a range of occurrences.")


def check_move(item: Item) -> None:
    """Raise `UnsupportedChangeError` if Google cannot move `item` to another calendar."""
    component = item.main_component
    if component.get_property(RESTRICTION_PROPERTY) and component.get_property("ORGANIZER"):
        raise UnsupportedChangeError("Only its organizer can move it to another calendar.")
    if event_type := component.get_text(EVENT_TYPE_PROPERTY):
        raise UnsupportedChangeError(
            f"Google cannot move an event of the type {event_type} to another calendar."
        )


def _build_original_timing(override: Component, item: Item, old_master: Component) -> JsonObject:
    (recurrence_id, *_) = override.get_properties("RECURRENCE-ID")
    start = parse_time_property(recurrence_id, item.zones)
    end = get_span(old_master, item).duration.add_to(start)
    return {"start": format_time(start), "end": format_time(end), "recurrence": []}


def _check_reminders(component: Component, item: Item) -> None:
    reminders = list_reminders(component, item)
    if len(reminders) > MAX_REMINDER_COUNT:
        raise UnsupportedChangeError(f"Google allows at most {MAX_REMINDER_COUNT} reminders.")
    if any(minutes is None for _, minutes in reminders):
        raise UnsupportedChangeError(
            "Google allows only reminders from four weeks before the start up to the start."
        )


def _check_frequency(component: Component) -> None:
    if parse_rrule(component.get_text("RRULE")).get("FREQ") in _SUBDAILY_FREQUENCIES:
        raise UnsupportedChangeError("Google cannot repeat an event more often than daily.")


def _check_rights(old_component: Component, old_fields: JsonObject, fields: JsonObject) -> None:
    restriction = old_component.get_keyword(RESTRICTION_PROPERTY)
    labels = [label for key, label in _MAIN_FIELD_LABELS.items() if fields[key] != old_fields[key]]
    if labels and restriction == "LOCKED":
        raise UnsupportedChangeError(f"Google has locked its {labels[0]}.")
    if labels and restriction == "GUEST" and old_component.get_property("ORGANIZER"):
        raise UnsupportedChangeError(f"Only its organizer can change its {labels[0]}.")
