"""Replaces or removes the RRULE of a series, and removes the overrides that lose their instance."""

from datetime import date, datetime

from tactful.calendar_store.datetimes import to_date
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.alarm_times import copy_instance, move_component
from tactful.calendar_store.events.expansion import (
    MAX_WALL_TIME,
    MIN_WALL_TIME,
    RecurrenceInstance,
    RecurrenceSet,
)
from tactful.calendar_store.events.series.split import filter_overrides
from tactful.calendar_store.events.spans import make_item_time_property
from tactful.calendar_store.ical.component import Component, make_property
from tactful.calendar_store.ical.item import RECURRENCE_PROPERTIES, Item
from tactful.calendar_store.ical.rrule import RecurrenceRule
from tactful.calendar_store.ical.status import is_closed_todo, mark_open
from tactful.calendar_store.ical.times import ComponentSpan, IcalDuration, from_wall_time
from tactful.calendar_store.models import ItemKind


def set_rrule(item: Item, rrule: str) -> None:
    """Set the RRULE. A start that `rrule` does not match moves to its first time."""
    master = require_master(item)
    old_span = RecurrenceSet(item).span
    assert old_span
    span = _prepare_todo(item, master, old_span, rrule) if item.kind == ItemKind.TODO else old_span
    first_time = next(RecurrenceRule(rrule, span.start).iterate_times(MAX_WALL_TIME), None)
    if first_time is None:
        raise TactError("The recurrence rule ends before its first occurrence.")
    start = from_wall_time(first_time, span.start)
    if (start, span.duration) != old_span:
        move_component(item, master, start, span.duration.add_to(start))
    master.set_property(make_property("RRULE", rrule))
    _remove_orphaned_overrides(item, master)


def reduce_to_instance(item: Item, instance: RecurrenceInstance) -> Component:
    """Turn the series into a single item with the content of `instance`. Return its component."""
    require_master(item)
    component = copy_instance(item, instance)
    component.remove_properties(*RECURRENCE_PROPERTIES, "RECURRENCE-ID")
    item.components = [component]
    return component


def require_master(item: Item) -> Component:
    master = item.master
    if master is None:
        raise TactError(
            "Cannot change the recurrence rule: "
            "the calendar has only individual occurrences of this series."
        )
    return master


def _prepare_todo(item: Item, master: Component, span: ComponentSpan, rrule: str) -> ComponentSpan:
    """Reopen `master`, and return the span from which `rrule` produces the to-do's due dates."""
    if is_closed_todo(master):
        mark_open(master)
    if not master.get_property("DTSTART"):  # RFC 5545 expands a rule from DTSTART
        master.set_property(make_item_time_property(item, "DTSTART", span.start))
    due: date = span.duration.add_to(span.start)
    if ";BY" in rrule.upper() and to_date(due) != to_date(span.start):
        return ComponentSpan(start=due, duration=IcalDuration())  # the rule names due days
    return span


def _remove_orphaned_overrides(item: Item, master: Component) -> None:
    """Remove the overrides that name no instance (RFC 5545, 3.8.4.4), except closed to-dos."""
    overrides = item.overrides
    if not overrides:
        return
    recurrence_set = RecurrenceSet(item)
    last_time = max(map(recurrence_set.get_recurrence_time, overrides))
    master_set = RecurrenceSet(Item(uid=item.uid, components=[master], zone_text=item.zone_text))
    instances = master_set.list_instances(MIN_WALL_TIME, last_time + datetime.resolution)
    kept_times = {instance.recurrence_time for instance in instances}
    kept_times.update(map(recurrence_set.get_recurrence_time, filter(is_closed_todo, overrides)))
    filter_overrides(recurrence_set, kept_times.__contains__)
