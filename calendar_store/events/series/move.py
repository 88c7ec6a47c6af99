"""Moves or resizes a whole series, together with its rules, date lists and overrides."""

from datetime import date, datetime

from tactful.calendar_store.datetimes import to_date
from tactful.calendar_store.events.alarm_times import move_component
from tactful.calendar_store.events.expansion import (
    MAX_WALL_TIME,
    RecurrenceInstance,
    RecurrenceSet,
)
from tactful.calendar_store.events.series.rule_shift import TimeShift, shift_rule_parts
from tactful.calendar_store.events.series.split import get_range_parameter, is_range_override
from tactful.calendar_store.events.spans import (
    has_same_time_type,
    has_same_type_and_zone,
    is_identical_time,
    make_item_time_property,
)
from tactful.calendar_store.ical.component import Component, Property, make_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.rrule_text import format_rrule, format_until, parse_rrule
from tactful.calendar_store.ical.status import is_closed_todo
from tactful.calendar_store.ical.times import (
    IcalDuration,
    compute_span,
    from_wall_time,
    list_property_values,
    parse_span,
    parse_time_property,
    to_wall_time,
)


def move_series(
    item: Item, instance: RecurrenceInstance, start: date, end: date, *, keep_rules: bool
) -> None:
    """Give `instance` the new `start` and `end`, and change every other instance to match.

    With `keep_rules` the RRULEs are not rewritten, because the caller is replacing them.
    """
    series_mover = _SeriesMover(item, instance, start, end)
    master = item.master
    if master and not keep_rules:
        series_mover.move_rules(master)
    for override in item.overrides:
        series_mover.move_override(override)
    if master:
        series_mover.move_master(master)


class _SeriesMover:
    """The state of one move. `move_rules` must run first, since it refines the time shift."""

    def __init__(self, item: Item, instance: RecurrenceInstance, start: date, end: date) -> None:
        self._item = item
        self._edited_instance = instance
        self._edited_start = start
        self._edited_end = end
        self._old_set = RecurrenceSet(item)
        self._old_start = self._old_set.series_start
        has_series_type = has_same_time_type(start, self._old_start)
        is_zone_kept = has_series_type and has_same_type_and_zone(start, instance.start)
        # Only the value type and zone of this attribute are used.
        self._reference_start = self._old_start if is_zone_kept else start
        # The series takes the new start, even if `instance` was rescheduled individually. If only
        # the end changes, or a range override displaces `instance`, the distance is kept.
        old_wall_time = to_wall_time(instance.start, self._old_start)
        is_start_kept = is_zone_kept and is_identical_time(start, instance.start)
        if instance.recurrence_time and not is_start_kept and not _is_in_range(instance):
            old_wall_time = instance.recurrence_time
        self._shift = TimeShift(offset=to_wall_time(start, self._reference_start) - old_wall_time)
        self._new_duration = compute_span(start, end).duration
        self._is_resized = self._new_duration != compute_span(instance.start, instance.end).duration

    def move_rules(self, master: Component) -> None:
        if not self._old_set.rules:
            return
        offset = self._shift.offset
        target_time = (self._edited_instance.recurrence_time or self._old_set.wall_start) + offset
        is_unmoved = not offset and self._reference_start is self._old_start
        rule_properties = []
        for prop, old_rule in zip(
            master.get_properties("RRULE"), self._old_set.rules, strict=False
        ):
            rule_parts = parse_rrule(prop.value)
            rule_shift = shift_rule_parts(
                rule_parts, old_rule, offset, target_time, self._reference_start
            )
            self._shift = rule_shift or self._shift
            if old_rule.until and old_rule.until < MAX_WALL_TIME:
                last_time = max(old_rule.iterate_times(MAX_WALL_TIME), default=old_rule.until)
                new_last_time = self._shift.apply_to(last_time)
                rule_parts["UNTIL"] = format_until(new_last_time, self._reference_start)
            rule_properties.append(
                prop if is_unmoved else make_property("RRULE", format_rrule(rule_parts))
            )
        master.replace_properties("RRULE", rule_properties)

    def move_override(self, override: Component) -> None:
        item = self._item
        old_time = self._old_set.get_recurrence_time(override)
        has_times = override.get_property("DTSTART") or override.get_property("DUE")
        old_span = parse_span(override, item.zones) if has_times else None
        range_value = get_range_parameter(override) or None
        recurrence_id = make_item_time_property(item, "RECURRENCE-ID", self._move_time(old_time))
        override.set_property(recurrence_id.replace_parameters(RANGE=range_value))
        instance = self._edited_instance
        if override is instance.component and old_time == instance.recurrence_time:
            move_component(item, override, self._edited_start, self._edited_end)
            return
        if old_span is None or _is_timed(old_span.start) != _is_timed(self._old_start):
            return
        if is_closed_todo(override):
            return  # it records when the occurrence was due
        override_offset = to_wall_time(old_span.start, self._old_start) - old_time
        if override_offset and not range_value:
            return  # an individually rescheduled instance keeps its times
        wall_start = self._shift.apply_to(old_time) + override_offset
        start = from_wall_time(wall_start, self._reference_start)
        move_component(
            item, override, start, self._choose_duration(old_span.duration).add_to(start)
        )

    def move_master(self, master: Component) -> None:
        for name in ("RDATE", "EXDATE"):
            moved_properties = [
                self._move_date_value(prop, value)
                for prop, value in list_property_values(master, name)
            ]
            master.replace_properties(name, moved_properties)
        start = self._move_time(self._old_set.wall_start)
        duration = self._choose_duration(self._old_set.series_duration)
        move_component(self._item, master, start, duration.add_to(start))

    def _move_time(self, recurrence_time: datetime) -> date:
        return from_wall_time(self._shift.apply_to(recurrence_time), self._reference_start)

    def _choose_duration(self, old_duration: IcalDuration) -> IcalDuration:
        """A custom `old_duration` is kept, unless the series changes between all-day and timed."""
        is_series_duration = old_duration == self._old_set.series_duration
        is_type_changed = _is_timed(self._reference_start) != _is_timed(self._old_start)
        if is_type_changed or (self._is_resized and is_series_duration):
            return self._new_duration
        return old_duration

    def _move_date_value(self, prop: Property, value: str) -> Property:
        """Return a property for one RDATE or EXDATE `value` at its new time."""
        zones = self._item.zones
        start_text, _, end_text = value.partition("/")
        old_start = parse_time_property(prop, zones, start_text)
        new_start = self._move_time(to_wall_time(old_start, self._old_start))
        if prop.name == "EXDATE" and not _is_timed(old_start):
            new_start = to_date(new_start)
        moved_property = make_item_time_property(self._item, prop.name, new_start)
        if not end_text or not _is_timed(new_start):
            return moved_property
        if "P" not in end_text.upper():
            old_end = parse_time_property(prop, zones, end_text)
            end_text = f"PT{compute_span(old_start, old_end).duration.seconds}S"
        parameters = {**moved_property.parameters, "VALUE": "PERIOD"}
        return make_property(prop.name, f"{moved_property.value}/{end_text}", parameters)


def _is_in_range(instance: RecurrenceInstance) -> bool:
    """Return whether `instance` takes its times from a THISANDFUTURE override."""
    component = instance.component
    return bool(component.get_property("RECURRENCE-ID")) and is_range_override(component)


def _is_timed(value: date) -> bool:
    return isinstance(value, datetime)
