"""Recognizes an item that another client has moved, where the move has changed its UID."""

from collections.abc import Mapping
from functools import cached_property

from tactful.calendar_store.ical.attendees import has_other_organizer
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.models import ItemKind
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.storage.versions import ItemVersion, select_items
from tactful.calendar_store.sync.backends.base import FetchedResource
from tactful.calendar_store.sync.engine.identity import ContentKey, make_content_key
from tactful.calendar_store.sync.links import CalendarLink
from tactful.calendar_store.sync.state import SyncStateRepository

_TITLE_PREFIX_LENGTH = 12  # in characters, so that it ends before the first fold of its line


class MovedTodoIndex:
    """The to-dos that have disappeared from the source's task lists other than `link`."""

    def __init__(
        self,
        repository: SyncStateRepository,
        link: CalendarLink,
        origin_links: Mapping[str, CalendarLink],
    ) -> None:
        self._repository = repository
        self._origin_links = {
            uid: origin_link
            for uid, origin_link in origin_links.items()
            if origin_link.id != link.id and origin_link.collection.supports_kind(ItemKind.TODO)
        }

    def pop_uid(self, resource: FetchedResource) -> str:
        """Return the UID of a to-do with the id or else the content of `resource`, only once."""
        if resource.item is None or resource.item.kind != ItemKind.TODO:
            return ""
        for key in (resource.href, make_content_key(resource.item)):
            for uid in self._uids_by_key.get(key, ()):
                if self._origin_links.pop(uid, None):
                    return uid
        return ""

    @cached_property
    def _uids_by_key(self) -> dict[str | ContentKey, list[str]]:
        uids_by_key: dict[str | ContentKey, list[str]] = {}
        for uid, link in self._origin_links.items():
            if base_version := self._repository.get_item_state(link).find_base_version(uid):
                for key in (base_version.href, make_content_key(base_version.parse_item())):
                    uids_by_key.setdefault(key, []).append(uid)
        return uids_by_key


def find_moved_copy(
    transaction: Transaction, calendar_id: int, base_item: Item, *, is_invitation: bool
) -> ItemVersion | None:
    """Return what `base_item` has become in the calendar of another source, if it is there.

    A meeting of the user's and a provider's to-do can have a new UID there.
    """
    copy_version = transaction.find_version(calendar_id, base_item.uid)
    has_organizer = base_item.main_component.get_property("ORGANIZER") is not None
    can_change_uid = base_item.kind == ItemKind.TODO or (has_organizer and not is_invitation)
    if copy_version is None and can_change_uid:
        copy_version = _find_equal_version(transaction, calendar_id, base_item)
    if copy_version is None:
        return None
    # One of the user's accounts can have invited the other.
    addresses = transaction.list_account_addresses(calendar_id)
    copy_component = copy_version.parse_item().main_component
    return copy_version if has_other_organizer(copy_component, addresses) == is_invitation else None


def _find_equal_version(
    transaction: Transaction, calendar_id: int, item: Item
) -> ItemVersion | None:
    """Return the only synced item with the content of `item`. A title alone is not enough."""
    key = make_content_key(item)
    summary = item.main_component.get_property("SUMMARY")
    if summary is None or key.end is None:
        return None
    transaction.flush_writes()
    candidates = select_items(
        transaction.connection,
        "item.calendar_id = ? AND instr(item.text, ?) AND item.uid IN (SELECT uid FROM agreed)",
        [calendar_id, summary.value[:_TITLE_PREFIX_LENGTH]],
    )
    versions = [
        entry.version for entry in candidates if make_content_key(entry.version.parse_item()) == key
    ]
    return versions[0] if len(versions) == 1 else None
