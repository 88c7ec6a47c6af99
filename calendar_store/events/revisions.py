"""Creates an item from a draft, and applies edits and deletions to an item."""

import copy
from collections.abc import Set as AbstractSet
from datetime import UTC, date, datetime
from uuid import uuid4

from tactful.calendar_store.datetimes import compute_end, get_elapsed_time
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.alarm_times import copy_instance, move_component
from tactful.calendar_store.events.drafts import (
    CONTENT_FIELDS,
    TIME_FIELDS,
    extract_draft,
    write_fields,
)
from tactful.calendar_store.events.expansion import (
    MIN_WALL_TIME,
    RecurrenceInstance,
    RecurrenceSet,
)
from tactful.calendar_store.events.spans import (
    has_same_time_type,
    validate_span,
)
from tactful.calendar_store.ical.component import Component, make_property
from tactful.calendar_store.ical.item import RECURRENCE_PROPERTIES, Item, get_max_sequence
from tactful.calendar_store.ical.times import make_time_property, parse_time_property
from tactful.calendar_store.models import EditScope, EventDraft, ItemStatus
lazy from tactful.calendar_store.events.series.move import move_series
lazy from tactful.calendar_store.events.series.parts import SPLIT_ORIGIN_PROPERTY, set_split_origin
lazy from tactful.calendar_store.events.series.rule import reduce_to_instance, set_rrule
lazy from tactful.calendar_store.events.series.split import (
    copy_series_before,
    copy_series_from,
    detach_instance,
    exclude_instance,
    has_earlier_instance,
)

_TIMING_PROPERTIES = ("DTSTART", "DTEND", "DURATION", "DUE", *RECURRENCE_PROPERTIES)

_SERIES_ONLY_FIELDS = frozenset({"rrule", "calendar"})


def create_item(draft: EventDraft, now: datetime) -> Item:
    """Return a new event or to-do with a random UID."""
    component = Component("VTODO" if draft.is_todo else "VEVENT")
    item = Item(uid="", components=[component])
    _assign_random_uid(item)
    component.set_property(make_time_property("CREATED", now.astimezone(UTC)))
    write_fields(item, component, draft, CONTENT_FIELDS)
    if draft.is_todo:
        component.set_property(make_property("STATUS", ItemStatus.NEEDS_ACTION))
    _revise_timing(item, None, draft, TIME_FIELDS | {"rrule"})
    return item


def duplicate_instance(item: Item, instance: RecurrenceInstance | None) -> Item:
    """Return `instance` as a new item without recurrence, organizer or attendees."""
    component = copy_instance(item, instance) if instance else item.main_component.deep_copy()
    new_item = Item(uid="", components=[component], zone_text=item.zone_text)
    component.remove_properties(
        *RECURRENCE_PROPERTIES,
        "RECURRENCE-ID",
        "SEQUENCE",
        "ORGANIZER",
        "ATTENDEE",
        SPLIT_ORIGIN_PROPERTY,
    )
    _assign_random_uid(new_item)
    return new_item


def revise_item(
    item: Item,
    recurrence_id: str,
    draft: EventDraft,
    changed_fields: AbstractSet[str],
    scope: EditScope,
) -> list[Item]:
    """Apply the `changed_fields` of `draft` to the instances that `scope` selects.

    Returns the items to store, of which the last contains the edit. If the series was split, the
    first is the unchanged head and the last has a new UID. Otherwise `item` is edited in place.
    """
    instance = RecurrenceSet(item).find_instance(recurrence_id)
    split_time = instance.recurrence_time if instance else None
    if instance and split_time and scope is EditScope.THIS:
        _revise_instance(item, instance, draft, changed_fields)
        return [item]
    if split_time and scope is EditScope.FOLLOWING and has_earlier_instance(item, split_time):
        tail_item = copy_series_from(item, split_time)
        _assign_random_uid(tail_item)
        set_split_origin(tail_item, item.uid, split_time)
        tail_id = split_time.isoformat() if tail_item.is_recurring else ""
        head_item = copy_series_before(item, split_time)
        return [head_item, *revise_item(tail_item, tail_id, draft, changed_fields, EditScope.ALL)]
    _revise_content(item, instance, draft, changed_fields)
    _revise_timing(item, instance, draft, changed_fields)
    return [item]


def remove_instances(item: Item, recurrence_id: str, scope: EditScope) -> Item | None:
    """Delete the instances that `scope` selects. Returns the remaining item, or None."""
    if scope is EditScope.ALL or not item.is_recurring:
        return None
    instance = RecurrenceSet(item).find_instance(recurrence_id)
    if instance is None or instance.recurrence_time is None:
        return None
    if scope is EditScope.FOLLOWING:
        if has_earlier_instance(item, instance.recurrence_time):
            return copy_series_before(item, instance.recurrence_time)
        return None
    exclude_instance(item, instance)
    if item.components and RecurrenceSet(item).list_next_instances(MIN_WALL_TIME):
        return item
    return None


def stamp_revision(
    item: Item, previous_item: Item | None, now: datetime, *, increment_sequence: bool
) -> None:
    """Set DTSTAMP and LAST-MODIFIED on the components that differ from `previous_item`.

    With `increment_sequence`, a component whose timing changed gets a new SEQUENCE (RFC 5546).
    """
    previous_components = previous_item.components if previous_item else []
    previous_texts = {component.to_text() for component in previous_components}
    previous_timings = set(map(_get_timing_lines, previous_components))
    previous_sequence = get_max_sequence(previous_item)
    for component in item.components:
        if component.to_text() in previous_texts:
            continue
        component.set_property(make_time_property("DTSTAMP", now.astimezone(UTC)))
        component.set_property(make_time_property("LAST-MODIFIED", now.astimezone(UTC)))
        is_rescheduled = _get_timing_lines(component) not in previous_timings
        if increment_sequence and previous_components and is_rescheduled:
            component.set_property(make_property("SEQUENCE", str(previous_sequence + 1)))


def _assign_random_uid(item: Item) -> None:
    item.set_uid(str(uuid4()))


def _get_timing_lines(component: Component) -> tuple[str, ...]:
    return tuple(
        prop.line for name in _TIMING_PROPERTIES for prop in component.get_properties(name)
    )


def _revise_instance(
    item: Item, instance: RecurrenceInstance, draft: EventDraft, changed_fields: AbstractSet[str]
) -> None:
    if changed_fields & _SERIES_ONLY_FIELDS:
        raise TactError(
            "Cannot change the recurrence rule or calendar of a single occurrence. "
            "Change this and the following occurrences, or all of them."
        )
    override = detach_instance(item, instance)
    write_fields(item, override, draft, changed_fields)
    if changed_fields & TIME_FIELDS:
        move_component(item, override, *_get_span(item, instance, draft))


def _revise_timing(
    item: Item,
    instance: RecurrenceInstance | None,
    draft: EventDraft,
    changed_fields: AbstractSet[str],
) -> None:
    """Apply the changed times and rule to the whole item. `instance` is None if it has no dates."""
    if not changed_fields & (TIME_FIELDS | {"rrule"}):
        return
    new_rrule = draft.rrule if "rrule" in changed_fields else None
    if instance and item.is_recurring and "rrule" in changed_fields and not new_rrule:
        reduce_to_instance(item, instance)
    if draft.is_todo and draft.start is None and not draft.rrule and not item.is_recurring:
        item.main_component.remove_properties(*_TIMING_PROPERTIES)
        return
    start, end = _get_span(item, instance, draft)
    if changed_fields & TIME_FIELDS:
        if instance and item.is_recurring:
            move_series(item, instance, start, end, keep_rules=bool(new_rrule))
        else:
            move_component(item, item.main_component, start, end)
    if new_rrule:
        set_rrule(item, new_rrule)


def _get_span(
    item: Item, instance: RecurrenceInstance | None, draft: EventDraft
) -> tuple[date, date]:
    """Return the start and end that `draft` gives `instance`. A to-do ends at its due time.

    A recurring to-do keeps its duration. Any other keeps its start if that is before the due time.
    """
    if not draft.is_todo:
        return validate_span(draft.start, draft.end)
    due = draft.start
    if due is None:
        raise TactError("A recurring to-do needs a due date.")
    if instance and item.is_recurring:
        if not has_same_time_type(instance.start, due):
            return due, due
        return compute_end(due, -get_elapsed_time(instance.start, instance.end)), due
    start_property = item.main_component.get_property("DTSTART")
    start = parse_time_property(start_property, item.zones) if start_property else due
    is_start_due = instance is not None and instance.start == instance.end
    if is_start_due or not has_same_time_type(start, due):
        return due, due
    return min(start, due), due


def _revise_content(
    item: Item,
    instance: RecurrenceInstance | None,
    draft: EventDraft,
    changed_fields: AbstractSet[str],
) -> None:
    """Write `changed_fields` to all components, except where another override customized them."""
    series_draft = extract_draft(item, None, "")
    main_component = item.main_component
    for component in item.components:
        field_names = changed_fields
        is_edited_instance = instance is not None and component is instance.component
        if component is not main_component and not is_edited_instance:
            override_item = copy.replace(item, components=[component])
            override_draft = extract_draft(override_item, None, "")
            field_names = {
                name for name in changed_fields if _is_inherited(name, override_draft, series_draft)
            }
        write_fields(item, component, draft, field_names)


def _is_inherited(field_name: str, override_draft: EventDraft, series_draft: EventDraft) -> bool:
    """Return whether an override has the same value for `field_name` as its series."""
    if field_name == "attendees":  # PARTSTAT may differ per instance
        override_addresses = {attendee.address for attendee in override_draft.attendees}
        return override_addresses == {attendee.address for attendee in series_draft.attendees}
    if field_name == "alarms":
        return set(override_draft.alarms) == set(series_draft.alarms)
    return bool(getattr(override_draft, field_name) == getattr(series_draft, field_name))
