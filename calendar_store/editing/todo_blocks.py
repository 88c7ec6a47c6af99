"""Finds and builds the blocks of to-dos inside a transaction."""

import copy
from datetime import datetime

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.event_draft import EventDraft
from tactful.calendar_store.events.drafts import TIME_FIELDS, extract_draft
from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.events.revisions import create_item, revise_item
from tactful.calendar_store.events.todo_blocks import BlockChange, extract_block_link, link_block
from tactful.calendar_store.ical.component import escape_text
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.intervals import TimeSlot, convert_to_interval, convert_to_time_slot
from tactful.calendar_store.models import Calendar, EditScope, ItemKind, ItemRef
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.storage.versions import TODO_BLOCK_CONDITION, StoredItem, select_items


def require_unchanged_blocks(transaction: Transaction, expected_digests: frozenset[str]) -> None:
    """Raise `TactError` if a plan is outdated. Applying it could book a to-do twice."""
    if {block.version.digest for block in _list_blocks(transaction)} != expected_digests:
        raise TactError("The blocks have changed since this plan was made. Plan again.")


def list_release_changes(
    transaction: Transaction, todo: Item, recurrence_id: str
) -> list[BlockChange]:
    """Return the changes that free the remaining time of the instance `recurrence_id` of `todo`.

    Upcoming blocks serve the first open instance. A block in progress ends now.
    """
    first_instance = RecurrenceSet(todo).find_instance("")
    if first_instance and recurrence_id not in ("", first_instance.recurrence_id):
        return []
    zone = transaction.now.tzinfo
    now = int(transaction.now.timestamp()) // 60 * 60
    read_only_ids = {
        calendar.id for calendar in transaction.list_calendars() if calendar.is_read_only
    }
    changes = []
    for _, calendar_id, calendar_name, version in _list_blocks(transaction):
        is_candidate = calendar_id not in read_only_ids and escape_text(todo.uid) in version.text
        link = extract_block_link(version.parse_item()) if is_candidate else None
        if link is None or link.todo_uid != todo.uid:
            continue
        start, end = convert_to_interval(link.start, link.end, zone)
        if end > now:
            slot = convert_to_time_slot((start, now), zone) if start < now else None
            block_ref = ItemRef(calendar_name, version.uid)
            changes.append(BlockChange(ItemRef("", todo.uid), todo.title, block_ref, slot))
    return changes


def can_store_blocks(calendar: Calendar) -> bool:
    """An event in a hidden calendar or in someone else's is not the user's busy time."""
    is_excluded = calendar.is_read_only or calendar.is_hidden or calendar.owner
    return not is_excluded and calendar.supports_kind(ItemKind.EVENT)


def create_block(todo_ref: ItemRef, title: str, slot: TimeSlot, now: datetime) -> Item:
    start, end = slot
    block = create_item(EventDraft(title=title, start=start, end=end), now)
    link_block(block, todo_ref)
    return block


def move_block(block: Item, slot: TimeSlot) -> Item:
    start, end = slot
    draft = copy.replace(extract_draft(block, None, ""), start=start, end=end)
    return revise_item(block, "", draft, TIME_FIELDS, EditScope.ALL)[0]


def _list_blocks(transaction: Transaction) -> list[StoredItem]:
    transaction.flush_writes()
    return select_items(transaction.connection, TODO_BLOCK_CONDITION)
