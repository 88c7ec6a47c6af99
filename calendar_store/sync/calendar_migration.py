"""Replaces a feed or an imported export by the account calendar that has the same events.

The old calendar keeps its id, name and settings, to which the assistant's profile refers, and gets
the account's items and link. Items that exist only locally are never uploaded.
"""

from collections.abc import Sequence
from contextlib import closing
from functools import partial

from tactful.calendar_store.calendar_names import find_calendar
from tactful.calendar_store.editing.calendars import create_calendar
from tactful.calendar_store.editing.source_limits import check_source_limits
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.annotations import (
    extract_annotation,
    replace_annotation,
)
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.merge.three_way import merge_items
from tactful.calendar_store.merge.units import TIMESTAMP_PROPERTIES, is_equivalent
from tactful.calendar_store.models import Calendar
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.storage.versions import ItemVersion, LocalChange
from tactful.calendar_store.sync.calendar_overlap import (
    CalendarIndex,
    CalendarOverlap,
    list_overlaps,
)
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.engine.results import SyncResult
from tactful.calendar_store.sync.links import CalendarLink
from tactful.calendar_store.sync.naming import MAX_STEM_LENGTH, find_unused_name
from tactful.calendar_store.sync.state import SourceKind, SyncSource, SyncStateRepository
from tactful.calendar_store.text import format_count, quote_text


def migrate_calendars(
    config: SyncConfig, links: Sequence[CalendarLink], sync_result: SyncResult
) -> list[SyncSource]:
    """Remove the copies of what the first pull of `links` has stored. Return the removed feeds."""
    with closing(config.open_store()) as store, store.begin_transaction() as transaction:
        return _CalendarMigration(transaction, sync_result).run_migration(links)


class _CalendarMigration:
    def __init__(self, transaction: Transaction, sync_result: SyncResult) -> None:
        self._transaction = transaction
        self._repository = SyncStateRepository(transaction.connection)
        self._sync_result = sync_result

    def run_migration(self, links: Sequence[CalendarLink]) -> list[SyncSource]:
        transaction = self._transaction
        candidates = self._list_candidates()
        if not candidates:
            return []
        indexes = {link: CalendarIndex(transaction, link.calendar_id) for link in links}
        reused_calendars: dict[CalendarLink, Calendar] = {}
        removed_feeds = []
        for calendar, feed in candidates.items():
            old_index = CalendarIndex(transaction, calendar.id)
            overlaps = list_overlaps(old_index, indexes, is_feed=feed is not None)
            link = next((overlap.link for overlap in overlaps if overlap.is_same_calendar), None)
            if feed and not link:
                continue  # Another calendar's feed, which would bring its copies back.
            for overlap in overlaps:
                self._delete_duplicates(calendar, overlap)
            is_reused = link is not None and reused_calendars.setdefault(link, calendar) == calendar
            if feed:
                self._remove_feed(calendar, feed, is_reused=is_reused)
                removed_feeds.append(feed)
        for link, calendar in reused_calendars.items():
            self._relink_calendar(link, calendar)
        return removed_feeds

    def _list_candidates(self) -> dict[Calendar, SyncSource | None]:
        """Return each feed's calendar with its source, then the local calendars with imports."""
        calendars = {calendar.id: calendar for calendar in self._transaction.list_calendars()}
        candidates: dict[Calendar, SyncSource | None] = {
            calendars[link.calendar_id]: source
            for source in self._repository.list_sources()
            if source.kind is SourceKind.FEED
            for link in self._repository.links.list_links(source.id)
            if link.calendar_id in calendars
        }
        query = "SELECT DISTINCT calendar_id FROM item WHERE imported != '' ORDER BY 1"
        for (calendar_id,) in self._transaction.connection.execute(query).fetchall():
            if not calendars[calendar_id].is_synced:
                candidates[calendars[calendar_id]] = None
        return candidates

    def _delete_duplicates(self, calendar: Calendar, overlap: CalendarOverlap) -> None:
        if not overlap.counterpart_uids:
            return
        deleted_count = kept_count = 0
        for version in self._transaction.list_versions(calendar.id):
            if counterpart_uid := overlap.counterpart_uids.get(version.uid):
                is_edited = version.local_change.is_edited
                if is_edited and not self._copy_edits(version, overlap.link, counterpart_uid):
                    kept_count += 1
                else:
                    self._transaction.delete_item(calendar.id, version)
                    deleted_count += 1
        if deleted_count and not overlap.is_same_calendar:
            self._sync_result.notices.append(
                f"Removed {format_count(deleted_count, 'event')} that the account has too "
                f"from {quote_text(calendar.name)}."
            )
        if kept_count:
            self._sync_result.notices.append(
                f"Kept your edited version of {format_count(kept_count, 'event')} locally, "
                "beside the account's version."
            )

    def _copy_edits(self, version: ItemVersion, link: CalendarLink, counterpart_uid: str) -> bool:
        """Apply the local edits in `version` to the account's item. Return whether that worked."""
        transaction = self._transaction
        remote_version = transaction.find_version(link.calendar_id, counterpart_uid)
        assert remote_version
        remote_item = remote_version.parse_item()
        item = _merge_edits(version, remote_item, is_read_only=link.collection.is_read_only)
        if item is None:
            return False
        try:
            if not link.collection.is_read_only:
                check_source_limits(transaction, link.calendar_id, item, remote_item)
            transaction.save_item(
                link.calendar_id, item, remote_version, local_change=LocalChange.EDITED
            )
        except TactError:
            return False
        return True

    def _remove_feed(self, calendar: Calendar, feed: SyncSource, *, is_reused: bool) -> None:
        for version in self._transaction.list_versions(calendar.id):
            if not version.local_change:  # The provider has deleted it since the last download.
                self._transaction.delete_item(calendar.id, version)
        for link in self._repository.links.list_links(feed.id):
            self._repository.links.delete_link(link.id)
        self._repository.delete_source(feed.id)
        if not is_reused and not self._transaction.list_summaries(calendar.id):
            self._transaction.delete_calendar(calendar.id)
        self._sync_result.notices.append(f"Unsubscribed from the feed {quote_text(feed.name)}.")

    def _relink_calendar(self, link: CalendarLink, calendar: Calendar) -> None:
        transaction = self._transaction
        account_calendar = transaction.find_calendar(link.calendar_id)
        assert account_calendar
        self._move_local_items(calendar)
        for version in transaction.list_versions(account_calendar.id):
            transaction.move_item(account_calendar.id, version, calendar.id)
        self._repository.links.save_calendar_id(link.id, calendar.id)
        transaction.delete_calendar(account_calendar.id)
        transaction.update_calendar(calendar._replace(is_read_only=link.collection.is_read_only))
        # Undoing an earlier change of this calendar, such as its import, would alter the account.
        transaction.connection.execute(
            "DELETE FROM change WHERE id IN (SELECT change_id FROM step WHERE calendar_id = ?)",
            (calendar.id,),
        )
        self._sync_result.calendar_names = [
            calendar.name if name == account_calendar.name else name
            for name in self._sync_result.calendar_names
        ]
        self._sync_result.notices.append(
            f"{quote_text(calendar.name)} now syncs with this account, and keeps its settings."
        )

    def _move_local_items(self, calendar: Calendar) -> None:
        transaction = self._transaction
        versions = transaction.list_versions(calendar.id)
        if not versions:
            return
        stem = calendar.name[:MAX_STEM_LENGTH]
        is_used = partial(find_calendar, transaction.list_calendars())
        local_calendar = create_calendar(
            transaction,
            find_unused_name([f"{stem} (local)"], stem, is_used),
            default_reminder=calendar.default_reminder,
        )
        for version in versions:
            transaction.move_item(calendar.id, version, local_calendar.id)
        self._sync_result.notices.append(
            f"Moved {format_count(len(versions), 'item')} that only this computer has "
            f"to {quote_text(local_calendar.name)}."
        )


def _merge_edits(version: ItemVersion, remote_item: Item, *, is_read_only: bool) -> Item | None:
    """Return `remote_item` with the edits in `version`, or None if they must stay local."""
    local_item = version.parse_item()
    annotation = extract_annotation(local_item)
    if not version.imported_digest and not annotation.is_empty:  # the only edit that a feed takes
        return replace_annotation(remote_item, annotation)
    base_item = version.parse_base()
    if base_item is None or is_read_only:
        return None
    for item in (local_item, base_item):
        item.set_uid(remote_item.uid)
    # Guests would see any change other than a reminder.
    has_guests = any(component.get_property("ATTENDEE") for component in remote_item.components)
    if has_guests and not _differ_only_in_alarms(local_item, base_item):
        return None
    merge_result = merge_items(base_item, local_item, remote_item)
    return None if merge_result.conflicts else merge_result.item


def _differ_only_in_alarms(item: Item, other_item: Item) -> bool:
    copies = (item.deep_copy(), other_item.deep_copy())
    for item_copy in copies:
        for component in item_copy.components:
            component.children = []
    return is_equivalent(*copies, TIMESTAMP_PROPERTIES | {"SEQUENCE"})
