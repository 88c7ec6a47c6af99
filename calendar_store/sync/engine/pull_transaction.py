"""One transaction that writes remote changes to a linked calendar."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import replace

from tactful.calendar_store.editing.mail_queue import queue_mail
from tactful.calendar_store.editing.source_limits import check_source_limits
from tactful.calendar_store.editing.update_detector import UpdateDetector
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.ical.attendees import has_other_organizer
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.merge.three_way import merge_items
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.storage.versions import ItemVersion, LocalChange
from tactful.calendar_store.sync.engine.pull_plan import ORPHANED_HREF
from tactful.calendar_store.sync.engine.remote_moves import find_moved_copy
from tactful.calendar_store.sync.engine.results import SyncAction
from tactful.calendar_store.sync.engine.run_context import CalendarDeletedError, RunContext
from tactful.calendar_store.sync.imported_invitations import replace_imported_copy
from tactful.calendar_store.sync.links import CalendarLink
from tactful.calendar_store.sync.merge_decision import MergeAction, MergeDecision
from tactful.calendar_store.sync.split_series import merge_into_later_parts
from tactful.calendar_store.sync.state import SyncStateRepository
from tactful.calendar_store.text import quote_text

_SYNC_ACTIONS = frozendict(
    {
        MergeAction.ADD_REMOTE: SyncAction.ADD_LOCAL,
        MergeAction.TAKE_REMOTE: SyncAction.UPDATE_LOCAL,
        MergeAction.MERGE: SyncAction.MERGE,
        MergeAction.CONFLICT: SyncAction.CONFLICT,
    }
)


class PullTransaction:
    """Writes items and their sync state atomically. Create it with `begin_pull_transaction`."""

    def __init__(
        self,
        context: RunContext,
        link: CalendarLink,
        transaction: Transaction,
        update_detector: UpdateDetector,
    ) -> None:
        calendar = transaction.find_calendar(link.calendar_id)
        if calendar is None:
            raise CalendarDeletedError
        self.item_state = SyncStateRepository(transaction.connection).get_item_state(link)
        self._context = context
        self._link = link
        self._transaction = transaction
        self._update_detector = update_detector
        self._calendar = calendar

    def apply_decision(self, decision: MergeDecision, local_version: ItemVersion | None) -> None:
        """Replace `local_version` with `decision.item`, if there is one."""
        if decision.item is None:
            return
        local_change = LocalChange.NONE
        if local_version and decision.has_local_edits:
            local_change = local_version.local_change
        item = decision.item
        if local_version is None and self._link.is_initialized:
            addresses = self._transaction.list_own_addresses(self._context.config.own_addresses)
            item = replace_imported_copy(self._transaction, self._calendar, item, addresses)
            if item is not decision.item:
                local_change = LocalChange.EDITED
        self._save_item(item, local_version, local_change)
        self._detect_updates(local_version.parse_item() if local_version else None, item)
        self._context.record_step(self._link, _SYNC_ACTIONS[decision.action], decision.item)

    def merge_later_parts(self, base_item: Item, remote_item: Item) -> None:
        merge_into_later_parts(self._transaction, base_item, remote_item)

    def adopt_moved_item(self, origin_link: CalendarLink, uid: str, href: str) -> None:
        """Follow the remote move of `uid` from `origin_link` to `href`, keeping local edits."""
        origin_state = SyncStateRepository(self._transaction.connection).get_item_state(origin_link)
        origin_state.transfer_item(uid, self._link.id, href)
        version = origin_state.find_local_version(uid)
        if version and not self.item_state.find_local_version(uid):
            self._transaction.move_item(origin_link.calendar_id, version, self._calendar.id)
            item = version.parse_item()
            self._context.record_step(origin_link, SyncAction.DELETE_LOCAL, item)
            self._context.record_step(self._link, SyncAction.ADD_LOCAL, item)

    @contextmanager
    def recall_moved_item(self, uid: str) -> Iterator[None]:
        """Undo a local move of `uid` during the block, so that a remote edit is merged into it.

        If the merge leaves a conflict, the item stays here, where the conflict is resolved.
        """
        calendar_id = None
        if self.item_state.find_base_version(uid) and not self.item_state.find_local_version(uid):
            calendar_id = self.item_state.find_moved_calendar_id(uid)
        if calendar_id is None:
            yield
            return
        self._move_item(uid, calendar_id, self._calendar.id)
        try:
            yield
        finally:
            self._transaction.flush_writes()
            base_version = self.item_state.find_base_version(uid)
            if not (base_version and base_version.conflict_keys):
                self._move_item(uid, self._calendar.id, calendar_id)

    def follow_external_move(self, uid: str) -> bool:
        """Merge the edits of `uid`, which the source has deleted, into its copy in another source.

        Without a copy, return True once: the item then waits for a sync of the other sources.
        """
        version = self.item_state.find_local_version(uid)
        base_version = self.item_state.find_base_version(uid)
        if not version or not base_version or version.digest == base_version.digest:
            return False
        item = version.parse_item()
        base_item = base_version.parse_item()
        links = self._list_external_links()
        addresses = self._transaction.list_account_addresses(self._calendar.id)
        is_invitation = has_other_organizer(base_item.main_component, addresses)
        # An answer belongs to the address of this account.
        is_answered = is_invitation and _list_attendees(item) != _list_attendees(base_item)
        if not links or self._calendar.is_read_only or is_answered:
            return False
        for link in links:
            copy_version = find_moved_copy(
                self._transaction, link.calendar_id, base_item, is_invitation=is_invitation
            )
            if copy_version:
                if self._merge_into_copy(link, copy_version, base_item, item):
                    self.delete_local_item(uid)
                return False
        if base_version.href == ORPHANED_HREF:
            return False
        self.item_state.save_base_version(replace(base_version, href=ORPHANED_HREF))
        self._context.result.has_deferred_deletions = True
        return True

    def delete_local_item(self, uid: str) -> None:
        local_version = self.item_state.find_local_version(uid)
        if local_version is None:
            return
        old_item = local_version.parse_item()
        self._transaction.delete_item(self._calendar.id, local_version)
        self._detect_updates(old_item, None)
        self._context.record_step(self._link, SyncAction.DELETE_LOCAL, old_item)

    def restore_local_item(self, uid: str) -> None:
        """Undo a local deletion, from the base version."""
        base_version = self.item_state.find_base_version(uid)
        if base_version is None or self.item_state.find_local_version(uid):
            return
        item = base_version.parse_item()
        self._save_item(item, None, LocalChange.NONE)
        self._context.record_step(self._link, SyncAction.ADD_LOCAL, item)
        self.item_state.save_base_version(base_version.clear_conflict())

    def _list_external_links(self) -> list[CalendarLink]:
        """Return the writable links of the other sources."""
        links = SyncStateRepository(self._transaction.connection).links
        own_ids = {link.id for link in links.list_links(self._context.source.id)}
        return [
            link
            for link in links.list_attached_links()
            if link.id not in own_ids and not link.collection.is_read_only
        ]

    def _merge_into_copy(
        self, link: CalendarLink, copy_version: ItemVersion, base_item: Item, item: Item
    ) -> bool:
        copy_item = copy_version.parse_item()
        for version_item in (base_item, item):
            version_item.set_uid(copy_item.uid)
        merge_result = merge_items(base_item, item, copy_item)
        if merge_result.conflicts:
            return False
        try:
            check_source_limits(self._transaction, link.calendar_id, merge_result.item, copy_item)
        except TactError:
            return False
        self._transaction.save_item(
            link.calendar_id, merge_result.item, copy_version, local_change=LocalChange.EDITED
        )
        if calendar := self._transaction.find_calendar(link.calendar_id):
            queue_mail(self._transaction, calendar, copy_item, merge_result.item)
        self._context.record_step(link, SyncAction.MERGE, item)
        return True

    def _move_item(self, uid: str, calendar_id: int, target_calendar_id: int) -> None:
        version = self._transaction.find_version(calendar_id, uid)
        if version:
            self._transaction.move_item(calendar_id, version, target_calendar_id)

    def _save_item(
        self, item: Item, old_version: ItemVersion | None, local_change: LocalChange
    ) -> None:
        warnings = self._transaction.save_item(
            self._calendar.id,
            item,
            old_version,
            local_change=local_change,
            # Without an explicit digest, a merged item would count as entered by the user.
            imported_digest=old_version.imported_digest if old_version else "",
        )
        self._context.result.item_errors += [
            f"{quote_text(item.title)}: {warning}." for warning in warnings
        ]

    def _detect_updates(self, old_item: Item | None, new_item: Item | None) -> None:
        # The first pull would otherwise report every old invitation as an update.
        if self._link.is_initialized:
            self._update_detector.compare_versions(self._calendar, old_item, new_item)


def _list_attendees(item: Item) -> set[str]:
    return {prop.line for part in item.components for prop in part.get_properties("ATTENDEE")}


@contextmanager
def begin_pull_transaction(context: RunContext, link: CalendarLink) -> Iterator[PullTransaction]:
    """Raise `CalendarDeletedError` if the calendar of `link` no longer exists."""
    with context.begin_transaction() as transaction:
        update_detector = UpdateDetector(transaction, context.config.own_addresses)
        yield PullTransaction(context, link, transaction, update_detector)
        update_detector.record_overlaps()
