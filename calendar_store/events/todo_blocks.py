"""Blocks: events that reserve time for a to-do, which their RELATED-TO property names."""

from datetime import date, datetime
from typing import NamedTuple

from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.ical.component import escape_text, make_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.intervals import TimeSlot
from tactful.calendar_store.models import TODO_BLOCK_PROPERTY, ItemRef

_SINGLE_TODO_VALUE = "SINGLE"


class BlockLink(NamedTuple):
    """The times of a block, and the instance of the to-do that it was booked for."""

    todo_uid: str
    recurrence_id: str
    start: date
    end: date


class BlockChange(NamedTuple):
    """Adds a block if `block_ref` is None, deletes it if `slot` is None, and otherwise moves it."""

    todo_ref: ItemRef
    title: str
    block_ref: ItemRef | None
    slot: TimeSlot | None
    old_slot: TimeSlot | None = None


def link_block(block: Item, todo_ref: ItemRef) -> None:
    component = block.main_component
    component.set_property(make_property("RELATED-TO", escape_text(todo_ref.uid)))
    value = todo_ref.recurrence_id or _SINGLE_TODO_VALUE
    component.set_property(make_property(TODO_BLOCK_PROPERTY, value))


def extract_block_link(item: Item) -> BlockLink | None:
    """Return None for a block that has become a meeting, a series or an all-day event."""
    component = item.main_component
    value = component.get_text(TODO_BLOCK_PROPERTY)
    todo_uid = component.get_text("RELATED-TO")
    if not value or not todo_uid or item.is_recurring or component.get_property("ATTENDEE"):
        return None
    instance = RecurrenceSet(item).find_instance("")
    if instance is None or instance.is_cancelled or not isinstance(instance.start, datetime):
        return None
    recurrence_id = "" if value == _SINGLE_TODO_VALUE else value
    return BlockLink(todo_uid, recurrence_id, instance.start, instance.end)
