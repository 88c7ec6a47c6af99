"""Relates a fetched item to the local one, for a source that stores fields and assigns ids."""

from collections.abc import Callable, Mapping
from copy import replace
from datetime import UTC, date, datetime
from typing import NamedTuple

from tactful.calendar_store.datetimes import to_date
from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.item import Item, compute_digest
from tactful.calendar_store.ical.times import parse_span
from tactful.calendar_store.models import ItemKind
from tactful.calendar_store.providers.creation_marker import CREATION_ID_PROPERTY
from tactful.calendar_store.sync.backends.base import FetchedResource
from tactful.calendar_store.sync.item_state import BaseVersion, ItemStateRepository, PendingWrite


class ContentKey(NamedTuple):
    """What identifies an item whose UID a source has not kept."""

    kind: str
    title: str
    notes: str
    end: date | None  # the end of an event in UTC, or the due date of a to-do


def make_content_key(item: Item) -> ContentKey:
    title, notes = (
        " ".join(item.main_component.get_text(name).split()) for name in ("SUMMARY", "DESCRIPTION")
    )
    return ContentKey(item.kind, title, notes, _get_end(item))


def identify_resource(
    resource: FetchedResource,
    item_state: ItemStateRepository,
    pending_writes: Mapping[str, PendingWrite],
    *,
    has_other_href: Callable[[BaseVersion | None, str], bool],
    find_moved_uid: Callable[[FetchedResource], str],
    restore_local_form: Callable[[Item, list[Item]], Item],
) -> FetchedResource:
    """Return `resource` with the UID of its local item, and in that item's form."""
    if resource.item is None:
        return resource
    item = resource.item
    uid = next(iter(item_state.list_uids_at([resource.href])), "")
    if not uid and resource.is_uid_derived:
        uid = _find_created_uid(item_state, pending_writes, resource) or find_moved_uid(resource)
    if not uid:
        # Several resources can have one UID: copies, the parts of a split series, and
        # invitations to single occurrences.
        unused_uids = (
            candidate
            for candidate in (resource.creation_uid, item.uid)
            if candidate
            and not has_other_href(item_state.find_base_version(candidate), resource.href)
        )
        uid = next(unused_uids, "") or f"{item.uid}-{compute_digest(resource.href, '')}"
    if uid != item.uid:
        item = item.deep_copy()
        item.set_uid(uid)
    known_items: list[Item] = []
    for version in (pending_writes.get(item.uid), item_state.find_base_version(item.uid)):
        if version and (known_item := version.parse_item()):
            known_items.append(known_item)
    if known_items:
        item = restore_local_form(item, known_items)
    return replace(resource, item=item)


def exclude_unsent_exceptions(
    base_version: BaseVersion | None, sent_item: Item, remote_item: Item
) -> tuple[BaseVersion | None, Item]:
    """Return the base and the sent item to merge with, after an interrupted write of a series.

    If its new time or rule has arrived, the source has discarded the exceptions, which were to be
    written next. Their absence is then not a remote edit.
    """
    timing = get_timing_lines(sent_item)
    was_rescheduled = base_version is None or get_timing_lines(base_version.parse_item()) != timing
    if not was_rescheduled or get_timing_lines(remote_item) != timing:
        return base_version, sent_item
    series = replace(sent_item, components=[sent_item.main_component.deep_copy()])
    series.main_component.remove_properties("EXDATE")
    if base_version:
        base_version = replace(base_version, text=series.text, zone_text=series.zone_text)
    return base_version, series


def get_timing_lines(item: Item) -> list[str]:
    names = ("DTSTART", "DTEND", "DURATION", "RRULE")
    return [prop.line for name in names for prop in item.main_component.get_properties(name)]


def _find_created_uid(
    item_state: ItemStateRepository,
    pending_writes: Mapping[str, PendingWrite],
    resource: FetchedResource,
) -> str:
    """Return the UID of the creation without a response that produced `resource`, if any."""
    assert resource.item
    creation_id = resource.creation_id or resource.item.main_component.get_text(
        CREATION_ID_PROPERTY
    )
    for write in pending_writes.values():
        sent_item = None if item_state.find_base_version(write.uid) else write.parse_item()
        if sent_item and (
            write.href == f"{creation_id}.ics"
            if creation_id
            else _has_sent_content(resource.item, sent_item)
        ):
            return write.uid
    return ""


def _has_sent_content(remote_item: Item, sent_item: Item) -> bool:
    """Compare the title, the time and the notes, for a source that has lost the creation id."""
    remote_key, sent_key = make_content_key(remote_item), make_content_key(sent_item)
    return (
        sent_key.notes in remote_key.notes and remote_key._replace(notes=sent_key.notes) == sent_key
    )


def _get_end(item: Item) -> date | None:
    try:
        span = parse_span(item.main_component, item.zones)
    except InvalidItemError:
        return None
    if span is None:
        return None
    end = span.duration.add_to(span.start)
    if item.kind == ItemKind.TODO:
        return to_date(end)
    return end.astimezone(UTC) if isinstance(end, datetime) else end
