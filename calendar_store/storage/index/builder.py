"""Computes the index records of one item, without I/O."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.events.expansion import MIN_WALL_TIME, RecurrenceInstance, RecurrenceSet
from tactful.calendar_store.ical.alarms import AlarmTrigger, parse_alarms
from tactful.calendar_store.ical.attendees import get_address, get_participation_status
from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import (
    EVENT_TYPE_PROPERTY,
    get_status,
    has_reminders_disabled,
    is_busy_event,
)
from tactful.calendar_store.ical.times import parse_span
from tactful.calendar_store.models import ItemKind, ItemStatus, ParticipationStatus
from tactful.calendar_store.storage.index.attendee_keys import encode_attendee_keys
from tactful.calendar_store.storage.index.records import (
    ALL_DAY,
    FLOATING,
    MAX_SHORT_DURATION_SECONDS,
    ZONED,
    AlarmRecord,
    OccurrenceRecord,
    to_index_seconds,
)
from tactful.calendar_store.text import format_count
lazy from tactful.calendar_store.events.notes.meeting_links import find_call_link

# Per component: its number of alarms times its number of occurrences.
MAX_ALARM_RECORD_COUNT = 200_000

_MIN_INDEX_SECONDS = to_index_seconds(MIN_WALL_TIME)
_MAX_INDEX_SECONDS = to_index_seconds(date(9999, 12, 1))


class IndexEntry(NamedTuple):
    """The index records of one item. `occurrences` is sorted by start."""

    is_unbounded: bool  # too many occurrences to index all; only those in the window are included
    occurrences: list[OccurrenceRecord]
    alarms: list[AlarmRecord]
    warnings: list[str]  # problems that do not invalidate the item

    def get_search_bounds(self) -> tuple[OccurrenceRecord, OccurrenceRecord]:
        """Return the first and the last occurrence, ignoring cancelled ones if there are others."""
        records = [record for record in self.occurrences if record.status != ItemStatus.CANCELLED]
        records = records or self.occurrences
        return records[0], records[-1]


def build_index_entry(item: Item, window_start: datetime, window_end: datetime) -> IndexEntry:
    """Return all of the item's records or, for an unbounded series, those in the window.

    The window is in wall time. Raises `InvalidItemError`.
    """
    recurrence_set = RecurrenceSet(item)
    entry = IndexEntry(
        is_unbounded=not recurrence_set.is_short, occurrences=[], alarms=[], warnings=[]
    )
    if recurrence_set.span is None and item.kind == ItemKind.TODO:
        instances = _list_undated_todo_instances(item)
    elif entry.is_unbounded:
        instances = _list_window_instances(recurrence_set, window_start, window_end)
    else:
        instances = recurrence_set.list_instances()
    if _is_series_cancelled(item):
        return entry

    instances_by_component: dict[Component, list[RecurrenceInstance]] = {}
    for instance in instances:
        instances_by_component.setdefault(instance.component, []).append(instance)
    triggers_by_component = {
        component: parse_alarms(component, item.zones, entry.warnings)
        for component, component_instances in instances_by_component.items()
        if not component_instances[0].is_cancelled
    }
    owners = _find_trigger_owners(instances, triggers_by_component)
    if entry.is_unbounded:  # the owner of a trigger outside the window is outside it too
        window = range(to_index_seconds(window_start), to_index_seconds(window_end))
        owners = {
            trigger: owner
            for trigger, owner in owners.items()
            if trigger.absolute_time and to_index_seconds(trigger.absolute_time) in window
        }
    owner_ids = {owner.recurrence_id for owner in owners.values()}
    for component, triggers in triggers_by_component.items():
        _add_component_records(entry, instances_by_component[component], triggers, owner_ids)
    for trigger, owner in owners.items():
        records = _build_occurrence_records([owner], owner_ids)
        entry.alarms.extend(_build_alarm_records([trigger], [owner], records, entry.warnings))
    entry.occurrences.extend(_iterate_cancelled_records(item, instances_by_component))
    if owners:
        entry.alarms[:] = _deduplicate_alarms(entry.alarms)
    entry.occurrences.sort()
    return entry


def _is_series_cancelled(item: Item) -> bool:
    """Return whether the master is cancelled, which also cancels its overrides."""
    status = item.main_component.get_keyword("STATUS")
    return status == ItemStatus.CANCELLED and item.master is not None and item.is_recurring


def _iterate_cancelled_records(
    item: Item, instances_by_component: dict[Component, list[RecurrenceInstance]]
) -> Iterator[OccurrenceRecord]:
    """Yield the cancelled occurrences of an event, which views show as such.

    Clients also store a deleted occurrence as a cancelled override, which has no organizer. A
    CANCEL message that arrived before its invitation may have no title.
    """
    if item.kind != ItemKind.EVENT:
        return
    for component, instances in instances_by_component.items():
        if (
            instances[0].is_cancelled
            and component.get_text("SUMMARY")
            and (not item.is_recurring or component.get_property("ORGANIZER"))
        ):
            yield from _build_occurrence_records(instances, None)


def _list_window_instances(
    recurrence_set: RecurrenceSet, window_start: datetime, window_end: datetime
) -> list[RecurrenceInstance]:
    """Return the instances in the window, or else the nearest one, so that search finds it."""
    instances = recurrence_set.list_instances(window_start, window_end)
    if instances:
        return instances
    series_start = min(rule.start for rule in recurrence_set.rules)
    if series_start >= window_end:
        return recurrence_set.list_instances(series_start, series_start + timedelta(days=1))[:1]
    return recurrence_set.list_instances(MIN_WALL_TIME, window_end)[-1:]


def _list_undated_todo_instances(todo: Item) -> list[RecurrenceInstance]:
    """Return one instance at the time that the to-do's first alarm refers to, if there is one."""
    span = parse_span(todo.main_component, todo.zones)
    for trigger in parse_alarms(todo.main_component, todo.zones, []):
        alarm_time = trigger.absolute_time or (span.start if span else None)
        if alarm_time and _MIN_INDEX_SECONDS <= to_index_seconds(alarm_time) < _MAX_INDEX_SECONDS:
            instance = RecurrenceInstance(
                start=alarm_time,
                end=alarm_time,
                recurrence_time=None,
                component=todo.main_component,
            )
            return [instance]
    return []


def _find_trigger_owners(
    instances: list[RecurrenceInstance], triggers_by_component: dict[Component, list[AlarmTrigger]]
) -> dict[AlarmTrigger, RecurrenceInstance]:
    """Assign each absolute trigger to the first instance that has not ended by then, or the last.

    In a to-do it is the first instance, even if the trigger is after its due time.
    An override that copies its master's absolute alarm does not trigger it a second time.
    """
    absolute_seconds = {
        component: {
            trigger: to_index_seconds(trigger.absolute_time)
            for trigger in triggers
            if trigger.absolute_time
        }
        for component, triggers in triggers_by_component.items()
    }
    owners: dict[AlarmTrigger, RecurrenceInstance] = {}
    settled_triggers: set[AlarmTrigger] = set()
    for instance in instances:
        for trigger, seconds in absolute_seconds.get(instance.component, {}).items():
            if trigger not in settled_triggers:
                owners[trigger] = instance
                is_todo = instance.component.name == ItemKind.TODO
                if is_todo or to_index_seconds(instance.end) >= seconds:
                    settled_triggers.add(trigger)
    return owners


def _add_component_records(
    entry: IndexEntry,
    instances: list[RecurrenceInstance],
    triggers: list[AlarmTrigger],
    owner_ids: set[str],
) -> None:
    """Add the occurrences of one component, and the alarms of its relative `triggers`.

    `owner_ids` are the recurrence ids of the instances that have an absolute alarm.
    """
    relative_triggers = [trigger for trigger in triggers if not trigger.absolute_time]
    occurrences = _build_occurrence_records(instances, None if relative_triggers else owner_ids)
    entry.occurrences.extend(occurrences)
    if relative_triggers:
        entry.alarms.extend(
            _build_alarm_records(relative_triggers, instances, occurrences, entry.warnings)
        )


def _build_occurrence_records(
    instances: list[RecurrenceInstance], ids_with_alarm: set[str] | None
) -> list[OccurrenceRecord]:
    """Return a record for each of `instances`, which share one component.

    `ids_with_alarm` is None if every instance has an alarm.
    """
    component = instances[0].component
    is_todo = component.name == ItemKind.TODO
    status = get_status(component)
    title = component.get_text("SUMMARY")
    location = component.get_text("LOCATION")
    declined_addresses, attendee_keys = _encode_participants(component)
    call_url = find_call_link(component) if component.may_contain_url() else ""
    event_type = component.get_text(EVENT_TYPE_PROPERTY)
    time_kind = _get_time_kind(instances[0].start)
    is_busy = status != ItemStatus.CANCELLED and is_busy_event(
        component, is_all_day=time_kind == ALL_DAY
    )
    if has_reminders_disabled(component):
        ids_with_alarm = None
    records = []
    for instance in instances:
        end = min(to_index_seconds(instance.end), _MAX_INDEX_SECONDS)
        start = end if is_todo else to_index_seconds(instance.start)
        if not _MIN_INDEX_SECONDS <= start < _MAX_INDEX_SECONDS:
            raise InvalidItemError(f"the year {instance.start.year} is out of range")
        if is_todo and time_kind == ALL_DAY:
            end += SECONDS_PER_DAY
        records.append(
            OccurrenceRecord(
                start=start,
                recurrence_id=instance.recurrence_id,
                end=end,
                time_kind=time_kind,
                is_long=end - start > MAX_SHORT_DURATION_SECONDS,
                title=title,
                location=location,
                status=status,
                is_busy=is_busy,
                declined_addresses=declined_addresses,
                has_alarm=ids_with_alarm is None or instance.recurrence_id in ids_with_alarm,
                attendee_keys=attendee_keys,
                call_url=call_url,
                event_type=event_type,
            )
        )
    return records


def _encode_participants(component: Component) -> tuple[str, str]:
    """Return the `declined_addresses` and the `attendee_keys` of an `OccurrenceRecord`."""
    statuses_by_address: dict[str, str] = {}
    for attendee in component.get_properties("ATTENDEE"):
        statuses_by_address.setdefault(get_address(attendee), get_participation_status(attendee))
    declined_addresses = " ".join(
        address
        for address, status in statuses_by_address.items()
        if status == ParticipationStatus.DECLINED
    )
    organizer = component.get_property("ORGANIZER")
    organizer_address = get_address(organizer) if organizer else ""
    return declined_addresses, encode_attendee_keys(organizer_address, statuses_by_address)


def _get_time_kind(value: date) -> int:
    if not isinstance(value, datetime):
        return ALL_DAY
    return ZONED if value.tzinfo else FLOATING


def _build_alarm_records(
    triggers: list[AlarmTrigger],
    instances: list[RecurrenceInstance],
    occurrences: list[OccurrenceRecord],
    warnings: list[str],
) -> list[AlarmRecord]:
    """Return one record per occurrence and due time. Problems are appended to `warnings`."""
    if len(triggers) * len(occurrences) > MAX_ALARM_RECORD_COUNT:
        triggers = triggers[: max(MAX_ALARM_RECORD_COUNT // len(occurrences), 1)]
        alarm_count_text = format_count(len(triggers), "alarm")
        warnings.append(
            f"the series has so many occurrences that it is limited to {alarm_count_text}"
        )
    records: list[AlarmRecord] = []
    for trigger in triggers:
        try:
            records.extend(_expand_trigger(trigger, instances, occurrences))
        except OverflowError:
            warnings.append("an alarm is ignored: its trigger time is out of range")
    return _deduplicate_alarms(records) if len(triggers) > 1 else records


def _deduplicate_alarms(records: list[AlarmRecord]) -> list[AlarmRecord]:
    """Of two alarms with the same due time, keep the one with the earlier acknowledgement."""
    records_by_key: dict[tuple[int, str, int], AlarmRecord] = {}
    for record in sorted(records, key=lambda record: record.acknowledged_at):
        records_by_key.setdefault((record.start, record.recurrence_id, record.due), record)
    return list(records_by_key.values())


def _expand_trigger(
    trigger: AlarmTrigger, instances: list[RecurrenceInstance], occurrences: list[OccurrenceRecord]
) -> Iterator[AlarmRecord]:
    """Yield the trigger's due times. Raises `OverflowError` for one outside the index's range."""
    if trigger.absolute_time is not None:
        base_times: list[date] = [trigger.absolute_time]
    elif trigger.is_relative_to_end:
        base_times = [instance.end for instance in instances]
    else:
        base_times = [instance.start for instance in instances]
    offset_days, offset_seconds = trigger.offset
    elapsed_offset = None if _get_time_kind(base_times[0]) == ZONED else offset_seconds
    for base_time, occurrence in zip(base_times, occurrences, strict=True):
        shifted_time = base_time + timedelta(days=offset_days) if offset_days else base_time
        due = to_index_seconds(shifted_time) + offset_seconds
        if not _MIN_INDEX_SECONDS <= due < _MAX_INDEX_SECONDS:
            raise OverflowError
        yield AlarmRecord(
            start=occurrence.start,
            recurrence_id=occurrence.recurrence_id,
            due=due,
            elapsed_offset=elapsed_offset,
            acknowledged_at=trigger.acknowledged_timestamp,
        )
