"""Completes and reopens to-dos."""

from datetime import UTC, datetime

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.expansion import MIN_WALL_TIME, RecurrenceInstance, RecurrenceSet
from tactful.calendar_store.events.series.split import (
    can_split_series,
    copy_series_from,
    detach_instance,
)
from tactful.calendar_store.events.spans import make_item_time_property
from tactful.calendar_store.ical.component import Component, make_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import is_closed_todo, mark_open
from tactful.calendar_store.ical.times import from_wall_time, make_time_property
from tactful.calendar_store.models import ItemKind, ItemStatus
from tactful.calendar_store.text import quote_text


def set_todo_completion(
    item: Item, recurrence_id: str, now: datetime, *, is_completed: bool
) -> Item:
    """Complete or reopen one instance of `item`, and return the item to store.

    Completing the first open instance of a series advances it to its next date, as task apps on
    phones expect. Completing a later instance leaves the earlier ones open.
    """
    if item.kind != ItemKind.TODO:
        raise TactError(f"{quote_text(item.title)} is an event, not a to-do.")
    recurrence_set = RecurrenceSet(item)
    instance = recurrence_set.find_instance(recurrence_id)
    if instance is None or instance.recurrence_time is None:
        if is_completed:
            _mark_completed(item.main_component, now)
        else:
            mark_open(item.main_component)
    elif not is_completed:
        mark_open(_find_reopened_component(recurrence_set, instance, recurrence_id))
    elif not is_closed_todo(instance.component):
        return _complete_instance(recurrence_set, instance, now)
    return item


def _find_reopened_component(
    recurrence_set: RecurrenceSet, instance: RecurrenceInstance, recurrence_id: str
) -> Component:
    """Without a `recurrence_id`, the latest closed override is reopened, if there is one."""
    if recurrence_id or is_closed_todo(instance.component):
        return instance.component
    closed_overrides = filter(is_closed_todo, recurrence_set.item.overrides)
    return max(closed_overrides, key=recurrence_set.get_recurrence_time, default=instance.component)


def _complete_instance(
    recurrence_set: RecurrenceSet, instance: RecurrenceInstance, now: datetime
) -> Item:
    item = recurrence_set.item
    open_times = (
        other_instance.recurrence_time
        for other_instance in recurrence_set.iterate_instances(MIN_WALL_TIME)
        if not is_closed_todo(other_instance.component)
    )
    is_first_open = next(open_times, None) == instance.recurrence_time
    next_time = next(open_times, None)
    if is_first_open and next_time is None:
        _mark_completed(instance.component, now)
        return item
    should_advance = is_first_open and item.master is not None and can_split_series(recurrence_set)
    if not should_advance or instance.component is not item.master:
        _mark_completed(detach_instance(item, instance), now)
    if should_advance and next_time:
        return _advance_series(recurrence_set, next_time)
    return item


def _advance_series(recurrence_set: RecurrenceSet, next_time: datetime) -> Item:
    """Return the series from `next_time` on, with the overrides of the closed instances."""
    item = copy_series_from(recurrence_set.item, next_time)
    master = item.main_component
    if master.get_property("STATUS") or master.get_property("PERCENT-COMPLETE"):
        mark_open(master)  # the progress was that of the completed instance
    rdates = master.get_properties("RDATE")
    for override in filter(is_closed_todo, recurrence_set.item.overrides):
        recurrence_time = recurrence_set.get_recurrence_time(override)
        if recurrence_time < next_time:
            # The RDATE keeps the instance that the override names.
            start = from_wall_time(recurrence_time, recurrence_set.series_start)
            rdates.append(make_item_time_property(item, "RDATE", start))
            item.components.append(override)
    master.replace_properties("RDATE", rdates)
    return item


def _mark_completed(todo: Component, now: datetime) -> None:
    todo.set_property(make_property("STATUS", ItemStatus.COMPLETED))
    todo.set_property(make_time_property("COMPLETED", now.astimezone(UTC)))
    todo.set_property(make_property("PERCENT-COMPLETE", "100"))
