"""The parts of a merge that depend on the occurrences of a series."""

from collections.abc import Hashable, Set
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property

from tactful.calendar_store.errors import InvalidItemError, TactError
from tactful.calendar_store.events.expansion import (
    MAX_WALL_TIME,
    MIN_WALL_TIME,
    RecurrenceInstance,
    RecurrenceSet,
)
from tactful.calendar_store.events.series.split import detach_instance, is_range_override
from tactful.calendar_store.ical.component import Component, make_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.rrule_text import format_rrule, parse_rrule
from tactful.calendar_store.ical.times import parse_span, to_wall_time
from tactful.calendar_store.merge.units import (
    MASTER_ID,
    SERIES_TIME_KEY,
    MergeUnit,
    index_components,
    split_component,
)

_END_RULE_PARTS = ("COUNT", "UNTIL")


type ComponentKey = datetime | None
"""An override's RECURRENCE-ID as a wall time of the series, or None for the master."""


class SeriesIndex:
    """Matches the components of any revision to the instances of `item`, in linear time."""

    def __init__(self, item: Item) -> None:
        self._item = item
        self._master = item.master
        # A copy, because detaching an instance removes its absolute alarms from the master.
        self._main_item = Item(item.uid, [item.main_component.deep_copy()], item.zone_text)

    @cached_property
    def _recurrence_set(self) -> RecurrenceSet:
        recurrence_set = RecurrenceSet(self._main_item)
        if recurrence_set.span is None:
            raise InvalidItemError("RECURRENCE-ID refers to an item that has no date")
        return recurrence_set

    def get_key(self, component: Component) -> ComponentKey:
        if not component.get_property("RECURRENCE-ID"):
            return None
        return self._recurrence_set.get_recurrence_time(component)

    def parse_key(self, recurrence_id: str) -> datetime:
        """Return the key for a `MergeKey.recurrence_id`."""
        recurrence_time = datetime.fromisoformat(recurrence_id)
        return to_wall_time(recurrence_time, self._recurrence_set.series_start)

    def index_components(self, item: Item) -> dict[ComponentKey, Component]:
        """Return the component with the highest SEQUENCE for each key, in the order of `item`."""
        components: dict[ComponentKey, Component] = {}
        for component in item.components:
            key = self.get_key(component)
            latest_component = components.setdefault(key, component)
            if component.get_integer("SEQUENCE") > latest_component.get_integer("SEQUENCE"):
                components[key] = component
        return components

    def find_instances(self, keys: Set[ComponentKey]) -> dict[ComponentKey, RecurrenceInstance]:
        """Return the instances that the master generates for `keys`, ignoring all overrides."""
        times = [key for key in keys if key and MIN_WALL_TIME < key < MAX_WALL_TIME]
        if not times or self._master is None or not self._recurrence_set.is_recurring:
            return {}
        search_margin = timedelta(days=1)
        instances = self._recurrence_set.list_instances(
            min(times) - search_margin, max(times) + search_margin
        )
        return {
            instance.recurrence_time: instance
            for instance in instances
            if instance.recurrence_time in keys
        }

    def derive_overrides(self, keys: Set[ComponentKey]) -> dict[ComponentKey, Component]:
        """Return an unedited override for each of `keys` that the series has an instance for."""
        range_overrides = list(filter(is_range_override, self._item.overrides))
        overrides = {}
        for key, instance in self.find_instances(keys).items():
            components = [*self._main_item.components, *map(Component.deep_copy, range_overrides)]
            item = Item(self._item.uid, components, self._item.zone_text)
            if key and range_overrides:
                instance = RecurrenceSet(item).get_instance_at(key) or instance
            overrides[key] = detach_instance(item, instance)
        return overrides


def derive_overrides(item: Item, recurrence_ids: Set[str]) -> dict[str, Component]:
    """Like `SeriesIndex.derive_overrides`, by `MergeKey.recurrence_id`. Invalid ids are omitted."""
    series_index = SeriesIndex(item)
    ids_by_key: dict[ComponentKey, str] = {}
    for recurrence_id in recurrence_ids:
        with suppress(TactError, ValueError, OverflowError):
            ids_by_key[series_index.parse_key(recurrence_id)] = recurrence_id
    with suppress(TactError, ValueError, OverflowError):
        overrides = series_index.derive_overrides(ids_by_key.keys()) if ids_by_key else {}
        return {ids_by_key[key]: override for key, override in overrides.items()}
    return {}


def has_same_schedule(item: Item, other_item: Item) -> bool:
    """Return whether both items have a master, with the same times and rules."""
    if item.master is None or other_item.master is None:
        return False
    return _fingerprint_schedule(item) == _fingerprint_schedule(other_item)


def is_moved(old_unit: MergeUnit, old_item: Item, new_unit: MergeUnit, new_item: Item) -> bool:
    """Return whether two time units differ in more than notation and the end of the series."""
    with suppress(TactError):
        return _describe_times(old_unit, old_item) != _describe_times(new_unit, new_item)
    return True


def _describe_times(time_unit: MergeUnit, item: Item) -> object:
    component = Component(item.kind, time_unit.properties)
    span = parse_span(component, item.zones)
    rule_parts = {"INTERVAL": "1"} | parse_rrule(component.get_text("RRULE"))
    for name in (*_END_RULE_PARTS, "WKST"):
        rule_parts.pop(name, None)
    return span and (span.start, span.duration.add_to(span.start)), rule_parts


def is_rescheduled(local_item: Item, remote_item: Item) -> bool:
    """Return whether the EXDATEs and overrides of one item can be invalid in the other's schedule.

    They stay valid if the rules differ only in COUNT and UNTIL, and each series contains every
    occurrence that the other one excludes or overrides.
    """
    if has_same_schedule(local_item, remote_item):
        return False
    local_pattern = _fingerprint_schedule(local_item, _END_RULE_PARTS)
    remote_pattern = _fingerprint_schedule(remote_item, _END_RULE_PARTS)
    if local_pattern != remote_pattern:
        return True
    local_ids = _collect_exception_ids(local_item)
    remote_ids = _collect_exception_ids(remote_item)
    return not (
        _has_occurrences(remote_item, local_ids - remote_ids)
        and _has_occurrences(local_item, remote_ids - local_ids)
    )


def _has_occurrences(item: Item, recurrence_ids: set[str]) -> bool:
    return derive_overrides(item, recurrence_ids).keys() == recurrence_ids


def _fingerprint_schedule(item: Item, ignored_rule_parts: tuple[str, ...] = ()) -> Hashable:
    """Return the fingerprint of the master's time unit, without `ignored_rule_parts`."""
    master = index_components(item)[MASTER_ID].deep_copy()
    rules = []
    for rule in master.get_properties("RRULE"):
        rule_parts = {
            name: value
            for name, value in parse_rrule(rule.value).items()
            if name not in ignored_rule_parts
        }
        rules.append(make_property("RRULE", format_rrule(rule_parts)))
    master.replace_properties("RRULE", rules)
    time_unit = split_component(master, MASTER_ID, item.zones).get(SERIES_TIME_KEY)
    return time_unit.fingerprint if time_unit else None


def _collect_exception_ids(item: Item) -> set[str]:
    """Return the recurrence ids that `item` excludes or overrides."""
    components = index_components(item)
    master_units = split_component(components[MASTER_ID], MASTER_ID, item.zones)
    excluded_ids = {key.discriminator for key in master_units if key.name == "EXDATE"}
    return (excluded_ids | components.keys()) - {MASTER_ID}
