"""Keeps the later part of a split series consistent with a merge of the earlier part."""

import re
from datetime import datetime, timedelta

from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.events.series.parts import (
    SPLIT_ORIGIN_PROPERTY,
    get_earlier_part_uid,
    get_split_time,
)
from tactful.calendar_store.ical.component import make_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.merge.three_way import merge_items
from tactful.calendar_store.merge.units import METADATA_PROPERTIES, is_equivalent
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.storage.versions import StoredItem, select_items

# Each part has its own values of these.
_PART_PROPERTIES = (
    *METADATA_PROPERTIES,
    *("UID", SPLIT_ORIGIN_PROPERTY),
    *("DTSTART", "DTEND", "DUE", "DURATION", "RRULE", "RDATE", "EXRULE"),
)
_RULE_END_PATTERN = re.compile(r"(^|;)(COUNT|UNTIL)=\w+")
_IS_UNSENT = "item.uid NOT IN (SELECT uid FROM agreed)"


def merge_into_later_parts(transaction: Transaction, base_item: Item, remote_item: Item) -> None:
    """Apply a remote edit of a whole series to the later parts that have not been sent yet."""
    for part in _list_later_parts(transaction, remote_item.uid, _IS_UNSENT):
        item = part.version.parse_item()
        merged_item = merge_items(
            _project_series(base_item, item), item, _project_series(remote_item, item)
        ).item
        if not is_equivalent(merged_item, item):
            transaction.save_item(
                part.calendar_id,
                merged_item,
                part.version,
                local_change=part.version.local_change,
                imported_digest=part.version.imported_digest,
            )


def delete_rejected_parts(
    transaction: Transaction, local_item: Item, remote_item: Item, *, is_local_kept: bool
) -> None:
    """Delete the later part of a split that belongs to the rejected version of a conflict."""
    if _list_rules(local_item) == _list_rules(remote_item):
        return
    kept_item, rejected_item = (
        (local_item, remote_item) if is_local_kept else (remote_item, local_item)
    )
    if is_local_kept:
        for part in _list_unmarked_later_parts(transaction, kept_item, rejected_item):
            transaction.delete_item(part.calendar_id, part.version)
    unsent_parts = _list_later_parts(transaction, kept_item.uid, _IS_UNSENT)
    for part in _list_later_parts(transaction, kept_item.uid):
        split_time = get_split_time(part.version.parse_item())
        if split_time is None or _continues_from(rejected_item, split_time):
            continue
        if _continues_from(kept_item, split_time) or (not is_local_kept and part in unsent_parts):
            transaction.delete_item(part.calendar_id, part.version)


def _list_later_parts(
    transaction: Transaction, uid: str, where_clause: str = "TRUE"
) -> list[StoredItem]:
    transaction.flush_writes()
    parts = select_items(
        transaction.connection,
        f"instr(item.text, ?) AND NOT calendar.read_only AND {where_clause}",
        [SPLIT_ORIGIN_PROPERTY],
    )
    return [part for part in parts if get_earlier_part_uid(part.version.parse_item()) == uid]


def _list_unmarked_later_parts(
    transaction: Transaction, kept_item: Item, shortened_item: Item
) -> list[StoredItem]:
    """Return the later part of a split by another program, which does not refer to its origin.

    It starts on the day of the first removed occurrence. It has the same title, or else the same
    time and rule.
    """
    split_time = _find_first_removed_time(shortened_item)
    if split_time is None or not _continues_from(kept_item, split_time):
        return []
    transaction.flush_writes()
    candidates = select_items(
        transaction.connection,
        """item.calendar_id IN (SELECT calendar_id FROM item WHERE uid = ?1) AND item.uid != ?1
        AND instr(item.text, 'RRULE') AND NOT instr(item.text, ?2) AND NOT calendar.read_only
        AND item.uid IN (SELECT uid FROM agreed)""",
        [kept_item.uid, SPLIT_ORIGIN_PROPERTY],
    )
    return [
        part
        for part in candidates
        if _is_continuation(part.version.parse_item(), shortened_item, split_time)
    ]


def _is_continuation(item: Item, shortened_item: Item, split_time: datetime) -> bool:
    if not item.is_recurring:
        return False
    start = RecurrenceSet(item).wall_start
    if item.title == shortened_item.title:
        return start.date() == split_time.date()
    return start == split_time and _list_endless_rules(item) == _list_endless_rules(shortened_item)


def _find_first_removed_time(item: Item) -> datetime | None:
    """Return the wall time at which the series would continue without its COUNT or UNTIL."""
    rules = _list_rules(item)
    if len(rules) != 1 or not _RULE_END_PATTERN.search(rules[0]):
        return None
    series = Item(item.uid, [item.main_component.deep_copy()], item.zone_text)
    series.main_component.remove_properties("EXDATE", "RDATE")
    recurrence_set = RecurrenceSet(series)
    instances = recurrence_set.list_instances() if recurrence_set.is_short else []
    if not instances or instances[-1].recurrence_time is None:
        return None
    series.main_component.set_property(make_property("RRULE", _list_endless_rules(item)[0]))
    next_time = instances[-1].recurrence_time + timedelta(seconds=1)
    next_instances = RecurrenceSet(series).list_next_instances(next_time)
    return next_instances[0].recurrence_time if next_instances else None


def _project_series(series: Item, part: Item) -> Item:
    """Return `part` with the content of the main component of `series`."""
    component = series.main_component.deep_copy()
    for name in _PART_PROPERTIES:
        component.replace_properties(name, part.main_component.get_properties(name))
    projected_series = Item(part.uid, [component, *part.overrides], part.zone_text)
    projected_series.merge_zones(series)
    return projected_series


def _list_rules(item: Item) -> list[str]:
    return [rule.value for rule in item.main_component.get_properties("RRULE")]


def _list_endless_rules(item: Item) -> list[str]:
    return [_RULE_END_PATTERN.sub("", rule).strip(";") for rule in _list_rules(item)]


def _continues_from(item: Item, split_time: datetime) -> bool:
    recurrence_set = RecurrenceSet(item)
    return recurrence_set.is_recurring and bool(recurrence_set.list_next_instances(split_time))
