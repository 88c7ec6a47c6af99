"""Merges an imported item or an iTIP message with the stored item.

The incoming item first updates the base, which is the version last received. The result is the
remote side of the same three-way merge that sync uses.
"""

import copy
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tactful.calendar_store.events.itip import ItipMethod
from tactful.calendar_store.ical.attendees import has_other_organizer
from tactful.calendar_store.ical.item import Item, get_max_sequence
from tactful.calendar_store.merge.ownership import Ownership
from tactful.calendar_store.merge.replies import apply_reply
from tactful.calendar_store.merge.revisions import RevisionOrder, apply_revision
from tactful.calendar_store.merge.series import has_same_schedule
from tactful.calendar_store.merge.three_way import accept_remote_units, merge_items
from tactful.calendar_store.merge.units import COMPONENT_UNIT, MASTER_ID, SERIES_TIME_KEY, MergeKey


@dataclass(frozen=True, slots=True, kw_only=True)
class LocalState:
    """A stored item, and what is known about its origin."""

    item: Item
    base_item: Item | None  # None if `item` is the only version known
    is_imported: bool  # `base_item`, or else `item`, is exactly what an import stored
    is_edited: bool  # by the user, apart from an answer
    has_local_timestamps: bool  # an edit or an answer has replaced DTSTAMP


@dataclass(frozen=True, slots=True, kw_only=True)
class IncomingMerge:
    """The item to store, and what happened to the local edits."""

    item: Item
    base_item: Item | None  # the new base; None leaves the stored one
    is_outdated: bool = False  # the stored item has a later revision of some part
    has_conflicts: bool = False  # a local edit was kept in place of an incoming change
    kept_keys: Sequence[MergeKey] = ()
    replaced_keys: Sequence[MergeKey] = ()


def merge_incoming(
    local_state: LocalState,
    incoming_item: Item,
    method: ItipMethod | None,
    own_addresses: Collection[str],
    *,
    overwrite: bool = False,
) -> IncomingMerge:
    """With `overwrite`, local edits are discarded and an older revision is applied too."""
    local_item = local_state.item
    if method is ItipMethod.REPLY:
        revision = apply_reply(local_item, incoming_item)
        return IncomingMerge(item=revision.item, base_item=None, is_outdated=revision.is_outdated)

    ownership = Ownership.from_item(incoming_item, own_addresses)
    if method and has_other_organizer(incoming_item.main_component, own_addresses):
        ownership = Ownership(own_addresses=own_addresses, is_attendee=True)
    local_state = _discard_stale_base(local_state, ownership)
    base_item = _select_base(local_state, ownership, overwrite=overwrite)
    order = _select_order(local_state, method, overwrite=overwrite)
    revision = apply_revision(base_item or local_item, incoming_item, method, order)
    remote_item = revision.item
    is_complete = incoming_item.master is not None and method in (None, ItipMethod.REQUEST)
    if overwrite and base_item is None and is_complete:
        remote_item = incoming_item
    if overwrite or base_item is local_item:
        return IncomingMerge(
            item=remote_item, base_item=remote_item, is_outdated=revision.is_outdated
        )

    merge = _merge_local_edits(base_item, local_item, remote_item, ownership)
    # Without a base, the parts that `incoming_item` did not replace still contain local edits.
    is_base_known = base_item is not None or (is_complete and not revision.is_outdated)
    return copy.replace(
        merge, base_item=remote_item if is_base_known else None, is_outdated=revision.is_outdated
    )


def _discard_stale_base(local_state: LocalState, ownership: Ownership) -> LocalState:
    """An attendee never increments SEQUENCE, so a higher one is a revision that sync fetched."""
    base_item = local_state.base_item
    is_stale = (
        ownership.is_attendee
        and base_item is not None
        and get_max_sequence(base_item) < get_max_sequence(local_state.item)
    )
    return copy.replace(local_state, base_item=None, is_imported=False) if is_stale else local_state


def _select_base(local_state: LocalState, ownership: Ownership, *, overwrite: bool) -> Item | None:
    if local_state.base_item is None and local_state.is_edited:
        return None
    base_item = local_state.base_item or local_state.item
    if ownership.is_attendee and not local_state.is_imported and not overwrite:
        # A synced copy has the alarms and the answer that the user set on other devices.
        return ownership.copy_organizer_parts(base_item)
    return base_item


def _select_order(
    local_state: LocalState, method: ItipMethod | None, *, overwrite: bool
) -> RevisionOrder:
    if local_state.base_item is None and local_state.has_local_timestamps:
        return RevisionOrder(is_forced=overwrite)
    # In an export, DTSTAMP can be the time of the export.
    timestamp_names = ("DTSTAMP",) if method else ("LAST-MODIFIED", "DTSTAMP")
    return RevisionOrder(timestamp_names=timestamp_names, is_forced=overwrite)


def _merge_local_edits(
    base_item: Item | None, local_item: Item, remote_item: Item, ownership: Ownership
) -> IncomingMerge:
    """Merge the items. An import asks no questions, so a conflict keeps the local unit."""
    merge_result = merge_items(base_item, local_item, remote_item, ownership=ownership)
    item = merge_result.item
    kept_keys = merge_result.kept_keys
    replaced_keys = merge_result.replaced_keys
    if base_item and has_same_schedule(base_item, local_item):
        # The local part of such a conflict is only in single occurrences. Keeping them would leave
        # the whole series at its old time.
        if any(conflict.key == SERIES_TIME_KEY for conflict in merge_result.conflicts):
            item = accept_remote_units(item, remote_item, [SERIES_TIME_KEY])
            kept_keys = [key for key in kept_keys if key != SERIES_TIME_KEY]
            replaced_keys = [*replaced_keys, SERIES_TIME_KEY]
        occurrences_key = MergeKey(MASTER_ID, COMPONENT_UNIT)
        replaced_keys = [
            occurrences_key if key == SERIES_TIME_KEY else key for key in replaced_keys
        ]
    return IncomingMerge(
        item=item,
        base_item=None,
        has_conflicts=bool(merge_result.conflicts),
        kept_keys=kept_keys,
        replaced_keys=replaced_keys,
    )
