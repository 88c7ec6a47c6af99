"""Converts between a to-do and a Task resource."""

from datetime import date, datetime

from tactful.calendar_store.datetimes import to_date
from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.component import Component, make_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import is_closed_todo
from tactful.calendar_store.ical.times import make_time_property, parse_time_property
from tactful.calendar_store.providers.base import (
    WEB_LINK_PROPERTY,
    JsonObject,
    UnsupportedChangeError,
)
from tactful.calendar_store.providers.creation_marker import (
    CREATION_ID_GROUP,
    append_marker,
    set_creation_id,
    split_marker,
)
from tactful.calendar_store.providers.google.event_reader import make_text_property, read_timestamp
from tactful.calendar_store.providers.local_form import FieldGroup
from tactful.calendar_store.text import sanitize_text

_MAX_LENGTHS = frozendict(title=1024, notes=8192)


def read_task(task: JsonObject) -> Item:
    """Return the to-do of `task`, with a UID that is derived from its id."""
    uid = sanitize_text(f"{task['id']}@tasks.google.com")
    is_completed = task.get("status") == "completed"
    properties = [
        make_property("UID", uid),
        *read_timestamp("DTSTAMP", task.get("updated") or "1970-01-01T00:00:00Z"),
        make_property("STATUS", "COMPLETED" if is_completed else "NEEDS-ACTION"),
        *read_timestamp("COMPLETED", task.get("completed") if is_completed else None),
    ]
    notes, creation_id = split_marker(task.get("notes") or "")
    for name, text in (("SUMMARY", task.get("title")), ("DESCRIPTION", notes)):
        if text:
            properties.append(make_text_property(name, text))
    if task.get("webViewLink"):
        properties.append(make_property(WEB_LINK_PROPERTY, sanitize_text(task["webViewLink"])))
    if task.get("due"):
        try:
            due = date.fromisoformat(task["due"].partition("T")[0])
        except ValueError:
            raise InvalidItemError("the due date is invalid") from None
        properties.append(make_time_property("DUE", due))
    component = Component("VTODO", properties)
    set_creation_id(component, creation_id)
    return Item(uid=uid, components=[component])


def build_task_fields(item: Item) -> JsonObject:
    """Return every writable field of the to-do `item`. `due` is None if it has no date."""
    component = item.main_component
    fields = {
        "title": component.get_text("SUMMARY"),
        "notes": component.get_text("DESCRIPTION"),
        "status": _get_task_status(component, item),
        "due": _get_due_text(component, item),
    }
    if item.is_recurring:
        raise UnsupportedChangeError("Google Tasks cannot store a to-do that repeats.")
    for key, max_length in _MAX_LENGTHS.items():
        if len(fields[key] or "") > max_length:
            raise UnsupportedChangeError(
                f"Google Tasks limits the {key} to {max_length} characters."
            )
    marked_notes = append_marker(component.get_text("DESCRIPTION"), component)
    if len(marked_notes) <= _MAX_LENGTHS["notes"]:
        fields["notes"] = marked_notes
    return fields


def has_due_time(item: Item) -> bool:
    return isinstance(_get_due(item.main_component, item), datetime)


def _get_due(component: Component, item: Item) -> date | None:
    due_property = component.get_property("DUE")
    return parse_time_property(due_property, item.zones) if due_property else None


def _get_due_text(component: Component, item: Item) -> str | None:
    due = _get_due(component, item)
    return f"{to_date(due).isoformat()}T00:00:00.000Z" if due else None


def _get_task_status(component: Component, _item: Item) -> str:
    return "completed" if is_closed_todo(component) else "needsAction"


TASK_FIELD_GROUPS = (
    FieldGroup(frozenset({"SUMMARY"}), lambda component, _: component.get_text("SUMMARY")),
    FieldGroup(frozenset({"DESCRIPTION"}), lambda component, _: component.get_text("DESCRIPTION")),
    FieldGroup(frozenset({"STATUS", "COMPLETED", "PERCENT-COMPLETE"}), _get_task_status),
    FieldGroup(frozenset({"DUE", "DTSTART", "DURATION"}), _get_due_text),
    FieldGroup(frozenset({WEB_LINK_PROPERTY})),
    CREATION_ID_GROUP,
)
