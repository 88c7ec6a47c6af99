"""Detaches or excludes one instance of a series, and splits a series at an instance."""

from collections.abc import Callable
from datetime import date, datetime, timedelta

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.alarm_times import (
    copy_instance,
    filter_owned_alarms,
    move_component,
)
from tactful.calendar_store.events.expansion import (
    MAX_WALL_TIME,
    MIN_WALL_TIME,
    RecurrenceInstance,
    RecurrenceSet,
)
from tactful.calendar_store.events.spans import make_item_time_property, set_span
from tactful.calendar_store.ical.component import Component, Property, make_property
from tactful.calendar_store.ical.item import RECURRENCE_PROPERTIES, Item
from tactful.calendar_store.ical.rrule import RecurrenceRule
from tactful.calendar_store.ical.rrule_text import format_rrule, format_until, parse_rrule
from tactful.calendar_store.ical.times import (
    from_wall_time,
    list_property_values,
    parse_time_property,
    to_wall_time,
)
from tactful.calendar_store.models import ItemKind

_THIS_AND_FUTURE = "THISANDFUTURE"
_ONE_SECOND = timedelta(seconds=1)

type _TimePredicate = Callable[[datetime], bool]


def detach_instance(item: Item, instance: RecurrenceInstance) -> Component:
    """Return the override that applies to `instance` alone, adding one to `item` if necessary."""
    assert instance.recurrence_time
    if not _has_own_override(RecurrenceSet(item), instance):
        return add_override(RecurrenceSet(item), instance)
    override = instance.component
    if is_range_override(override):
        _continue_range_override(item, override, instance.recurrence_time + _ONE_SECOND)
        _set_range(override, None)
    return override


def exclude_instance(item: Item, instance: RecurrenceInstance) -> None:
    """Remove `instance` from `item`. If no component remains, the caller must delete the item."""
    assert instance.recurrence_time
    recurrence_set = RecurrenceSet(item)
    detach_instance(item, instance)  # so that a range override continues to apply to later ones
    filter_overrides(recurrence_set, lambda wall_time: wall_time != instance.recurrence_time)
    master = item.master
    if master:
        exdate = from_wall_time(instance.recurrence_time, recurrence_set.series_start)
        _add_exdate(item, master, exdate)


def can_split_series(recurrence_set: RecurrenceSet) -> bool:
    """Several rules, or an EXRULE, have no common later DTSTART."""
    has_exrule = recurrence_set.item.main_component.get_property("EXRULE") is not None
    return len(recurrence_set.rules) <= 1 and not has_exrule


def has_earlier_instance(item: Item, recurrence_time: datetime) -> bool:
    instances = RecurrenceSet(item).list_next_instances(MIN_WALL_TIME)
    first_time = instances[0].recurrence_time if instances else None
    return first_time is not None and first_time < recurrence_time


def copy_series_before(item: Item, split_time: datetime) -> Item:
    """Return a copy of `item` with only the instances before `split_time`."""
    head_item = item.deep_copy()
    filter_owned_alarms(head_item, head_item.main_component, lambda time: time < split_time)
    recurrence_set = RecurrenceSet(head_item)
    filter_overrides(recurrence_set, lambda wall_time: wall_time < split_time)
    master = head_item.master
    if master:
        series_start = recurrence_set.series_start
        _filter_date_lists(recurrence_set, master, lambda wall_time: wall_time < split_time)
        truncated_rules = [
            _truncate_rule(prop.value, series_start, split_time)
            for prop in master.get_properties("RRULE")
            if prop.value
        ]
        master.replace_properties("RRULE", filter(None, truncated_rules))
        if recurrence_set.wall_start >= split_time:
            _add_exdate(head_item, master, series_start)
    return head_item


def copy_series_from(item: Item, split_time: datetime) -> Item:
    """Return a copy of `item`, with the same UID, with only the instances from `split_time` on."""
    tail_item = item.deep_copy()
    filter_owned_alarms(tail_item, tail_item.main_component, lambda time: time >= split_time)
    recurrence_set = RecurrenceSet(tail_item)
    earlier_range_overrides = [
        override
        for override in tail_item.overrides
        if is_range_override(override) and recurrence_set.get_recurrence_time(override) < split_time
    ]
    if earlier_range_overrides:
        active_override = max(earlier_range_overrides, key=recurrence_set.get_recurrence_time)
        _continue_range_override(tail_item, active_override, split_time)
    filter_overrides(recurrence_set, lambda wall_time: wall_time >= split_time)
    master = tail_item.master
    if master:
        _filter_date_lists(recurrence_set, master, lambda wall_time: wall_time >= split_time)
        if recurrence_set.wall_start < split_time:
            _advance_series_start(recurrence_set, master, split_time)
    return tail_item


def _advance_series_start(
    recurrence_set: RecurrenceSet, master: Component, split_time: datetime
) -> None:
    """Move DTSTART to the rule's first time from `split_time` on, and adjust the rule to match."""
    if not can_split_series(recurrence_set):
        raise TactError(
            "Cannot split a series that has several recurrence rules. "
            "Change this occurrence or all occurrences."
        )
    wall_start = split_time
    rule_properties = []
    if recurrence_set.rules:
        rule = recurrence_set.rules[0]
        remaining_times = (
            wall_time for wall_time in rule.iterate_times(MAX_WALL_TIME) if wall_time >= split_time
        )
        next_time = next(remaining_times, None)
        if next_time:
            wall_start = next_time
            rule_properties.append(_resume_rule(master.get_text("RRULE"), rule, split_time))
    master.replace_properties("RRULE", rule_properties)
    start = from_wall_time(wall_start, recurrence_set.series_start)
    # A to-do's absolute alarms apply to each occurrence, and an event's to one.
    write_span = move_component if master.name == ItemKind.TODO else set_span
    write_span(recurrence_set.item, master, start, recurrence_set.series_duration.add_to(start))


def _resume_rule(rule_text: str, rule: RecurrenceRule, split_time: datetime) -> Property:
    """Return the RRULE that produces the times of `rule` from `split_time` on."""
    rule_parts = parse_rrule(rule_text)
    if "SKIP" in rule_parts:  # the new DTSTART may be a substitute for the rule's day
        rule_parts.setdefault("BYMONTHDAY", str(rule.start.day))
        if rule_parts["FREQ"] == "YEARLY":
            rule_parts.setdefault("BYMONTH", str(rule.start.month))
    if rule.count:
        earlier_count = sum(1 for _ in rule.iterate_times(split_time - _ONE_SECOND))
        rule_parts["COUNT"] = str(rule.count - earlier_count)
    return make_property("RRULE", format_rrule(rule_parts))


def _truncate_rule(rule_text: str, series_start: date, split_time: datetime) -> Property | None:
    """Return the RRULE ended before `split_time`, or None if it has no earlier time."""
    rule = RecurrenceRule(rule_text, series_start)
    earlier_times = list(rule.iterate_times(split_time - _ONE_SECOND))
    if not earlier_times:
        return None
    rule_parts = parse_rrule(rule_text)
    rule_parts.pop("COUNT", None)
    rule_parts.pop("UNTIL", None)
    if rule.count:
        rule_parts["COUNT"] = str(len(earlier_times))
    else:
        rule_parts["UNTIL"] = format_until(earlier_times[-1], series_start)
    return make_property("RRULE", format_rrule(rule_parts))


def filter_overrides(recurrence_set: RecurrenceSet, should_keep: _TimePredicate) -> None:
    """Remove the overrides whose recurrence time fails `should_keep`."""
    item = recurrence_set.item
    removed_overrides = {
        override
        for override in item.overrides
        if not should_keep(recurrence_set.get_recurrence_time(override))
    }
    item.components = [
        component for component in item.components if component not in removed_overrides
    ]


def _filter_date_lists(
    recurrence_set: RecurrenceSet, master: Component, should_keep: _TimePredicate
) -> None:
    """Remove the RDATE and EXDATE values whose wall time fails `should_keep`."""
    for name in ("RDATE", "EXDATE"):
        property_values = list_property_values(master, name)
        kept_properties = []
        for prop, value in property_values:
            start = parse_time_property(prop, recurrence_set.item.zones, value.partition("/")[0])
            if should_keep(to_wall_time(start, recurrence_set.series_start)):
                kept_properties.append(make_property(name, value, prop.parameters))
        if len(kept_properties) < len(property_values):
            master.replace_properties(name, kept_properties)


def _add_exdate(item: Item, master: Component, exdate: date) -> None:
    exdate_property = make_item_time_property(item, "EXDATE", exdate)
    master.replace_properties("EXDATE", [*master.get_properties("EXDATE"), exdate_property])


def get_range_parameter(override: Component) -> str:
    """Return the RANGE parameter of the RECURRENCE-ID of `override`, or ""."""
    return override.get_properties("RECURRENCE-ID")[0].get_parameter("RANGE")


def is_range_override(override: Component) -> bool:
    return get_range_parameter(override).upper() == _THIS_AND_FUTURE


def _set_range(override: Component, range_value: str | None) -> None:
    recurrence_id = override.get_properties("RECURRENCE-ID")[0]
    override.set_property(recurrence_id.replace_parameters(RANGE=range_value))


def _has_own_override(recurrence_set: RecurrenceSet, instance: RecurrenceInstance) -> bool:
    """Return False if `instance` derives from the master or from an earlier range override."""
    if not instance.component.get_property("RECURRENCE-ID"):
        return False
    return recurrence_set.get_recurrence_time(instance.component) == instance.recurrence_time


def _continue_range_override(item: Item, range_override: Component, start_time: datetime) -> None:
    """Copy a THISANDFUTURE override to the first instance that it affects from `start_time` on."""
    recurrence_set = RecurrenceSet(item)
    for _ in range(len(item.components)):
        instances = recurrence_set.list_next_instances(start_time)
        if not instances:
            return
        for instance in instances:
            if instance.component is range_override:
                _set_range(add_override(recurrence_set, instance), _THIS_AND_FUTURE)
                return
        start_time = (instances[-1].recurrence_time or start_time) + _ONE_SECOND


def add_override(recurrence_set: RecurrenceSet, instance: RecurrenceInstance) -> Component:
    """Add an override for `instance`, which has none, and return it."""
    assert instance.recurrence_time
    item = recurrence_set.item
    original_start = from_wall_time(instance.recurrence_time, recurrence_set.series_start)
    override = copy_instance(item, instance)
    filter_owned_alarms(item, instance.component, lambda time: time != instance.recurrence_time)
    override.remove_properties(*RECURRENCE_PROPERTIES)
    override.set_property(make_item_time_property(item, "RECURRENCE-ID", original_start))
    item.components.append(override)
    return override
