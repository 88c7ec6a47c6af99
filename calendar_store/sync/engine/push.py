"""Sends local changes. Each write is logged before it is sent, and is conditional on an ETag."""

from collections.abc import Callable, Sequence
from itertools import batched

from tactful.calendar_store.events.series.parts import get_earlier_part_uid
from tactful.calendar_store.ical.attendees import has_other_organizer
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.storage.outbox import OutboxRepository
from tactful.calendar_store.sync.backends.base import (
    PreconditionFailedError,
    RequestRejectedError,
    ResourceVersion,
)
from tactful.calendar_store.sync.engine.confirmations import (
    DeletionChoice,
    DeletionReason,
    is_mass_deletion,
)
from tactful.calendar_store.sync.engine.push_plan import PlannedWrite, UnsentItemError, WritePlanner
from tactful.calendar_store.sync.engine.restored_occurrences import detach_restored_occurrences
from tactful.calendar_store.sync.engine.results import SyncAction
from tactful.calendar_store.sync.engine.run_context import RunContext
from tactful.calendar_store.sync.item_state import BaseVersion, UnsentChange
from tactful.calendar_store.sync.links import CalendarLink
from tactful.calendar_store.sync.state import SourceKind
lazy from tactful.calendar_store.sync.engine.pull_transaction import begin_pull_transaction

WRITE_BATCH_SIZE = 25


class PushOperation:
    """The push of one linked calendar's `unsent_changes`."""

    def __init__(
        self, context: RunContext, link: CalendarLink, unsent_changes: Sequence[UnsentChange]
    ) -> None:
        self.link = link
        self._context = context
        self._deleted_uids = [change.uid for change in unsent_changes if change.is_deletion]
        self._item_state = context.repository.get_item_state(link)
        self._created_uids: list[str] = []
        self._updated_uids: list[str] = []
        self._partly_sent_uids: set[str] = set()
        for change in unsent_changes:
            if not change.is_deletion:
                is_remote = self._item_state.find_base_version(change.uid) is not None
                (self._updated_uids if is_remote else self._created_uids).append(change.uid)
        self._planner = WritePlanner(context, link)
        self._error_messages: list[str] = []
        self._stale_items: list[Item] = []
        # Whether the source has added something to a written item, such as a call link.
        self.has_amended_writes = False

    @property
    def has_stale_writes(self) -> bool:
        """Whether a write failed because the remote item had changed since the pull."""
        return bool(self._stale_items)

    def confirm_deletions(self) -> None:
        """Require the confirmation of a mass deletion. If it is declined, restore the items."""
        if self._is_deletion_declined():
            with begin_pull_transaction(self._context, self.link) as transaction:
                for uid in self._deleted_uids:
                    transaction.restore_local_item(uid)
            self._deleted_uids = []

    def send_edits(self) -> None:
        """Send the new items, and then the changed ones.

        A split series is shortened only after its later part is stored.
        """
        if self._context.capabilities.discards_exceptions:
            for uid in self._updated_uids:
                self._created_uids += detach_restored_occurrences(self._context, self.link, uid)
        self._send_changes(self._created_uids, self._plan_creation)
        if self._context.capabilities.default_api_url and not self._context.options.is_dry_run:
            self._partly_sent_uids = set(filter(self._is_partly_sent, self._created_uids))
            self._send_changes(sorted(self._partly_sent_uids), self._plan_edit)
        unsent_versions = [
            self._item_state.find_local_version(uid)
            for uid in self._created_uids
            if not self._item_state.find_base_version(uid)
        ]
        deferred_uids = {
            get_earlier_part_uid(version.parse_item()) for version in unsent_versions if version
        }
        updated_uids = [uid for uid in self._updated_uids if uid not in deferred_uids]
        self._send_changes(updated_uids, self._plan_edit)

    def send_deletions(self) -> None:
        """Send the deletions, except of moved items that their destination does not have yet."""
        self._send_changes(self._deleted_uids, self._plan_deletion)

    def list_errors(self) -> list[str]:
        """Return one message for each change that was not sent."""
        return self._error_messages + [
            str(UnsentItemError(item, "The remote item keeps changing."))
            for item in self._stale_items
        ]

    def _is_deletion_declined(self) -> bool:
        deleted_count = sum(not self._item_state.has_unsent_copy(uid) for uid in self._deleted_uids)
        if self.link.collection.is_read_only:
            return False
        if not is_mass_deletion(deleted_count, self._item_state.count_base_versions()):
            return False
        reason = DeletionReason.DELETED_LOCALLY
        deletion_choice = self._context.require_deletion_choice(self.link, reason, deleted_count)
        return deletion_choice is DeletionChoice.KEEP

    def _send_changes(
        self, uids: list[str], plan_write: Callable[[str], PlannedWrite | None]
    ) -> None:
        if not uids:
            return
        done_count = 0
        for batch_uids in batched(uids, WRITE_BATCH_SIZE, strict=False):
            self._context.report_progress(self.link, done_count, len(uids))
            planned_writes = []
            for uid in batch_uids:
                try:
                    planned_writes.append(plan_write(uid))
                except UnsentItemError as error:
                    self._error_messages.append(str(error))
            self._send_batch([write for write in planned_writes if write])
            done_count += len(batch_uids)
        self._context.report_progress(self.link, done_count, len(uids))

    def _is_partly_sent(self, uid: str) -> bool:
        base_version = self._item_state.find_base_version(uid)
        local_version = self._item_state.find_local_version(uid)
        return bool(base_version and local_version and base_version.digest != local_version.digest)

    def _plan_edit(self, uid: str) -> PlannedWrite | None:
        # The user may have deleted the item since the changes were listed.
        return self._planner.plan_write(uid) if self._item_state.find_local_version(uid) else None

    def _plan_creation(self, uid: str) -> PlannedWrite | None:
        """The later part of a split series is not sent unless the earlier part can be."""
        write = self._plan_edit(uid)
        earlier_uid = get_earlier_part_uid(write.item) if write else ""
        if earlier_uid and earlier_uid in self._updated_uids:
            base_version = self._item_state.find_base_version(earlier_uid)
            if base_version and base_version.conflict_keys:
                return None
            self._plan_edit(earlier_uid)
        return write

    def _plan_deletion(self, uid: str) -> PlannedWrite | None:
        if self._item_state.find_local_version(uid):
            return None  # The user has restored the item since the changes were listed.
        if self._item_state.has_unsent_copy(uid):
            self._context.result.has_deferred_deletions = True
            return None
        return self._planner.plan_write(uid)

    def _send_batch(self, planned_writes: list[PlannedWrite]) -> None:
        repository = self._context.repository
        with repository.begin_write():
            for write in planned_writes:
                self._item_state.save_pending_write(write.to_pending_write())
        completed_writes = []
        try:
            for write in planned_writes:
                new_version = self._try_write(write)
                if new_version:
                    completed_writes.append((write, new_version))
        finally:
            with repository.begin_write():
                for write, new_version in completed_writes:
                    self._record_write(write, new_version)

    def _try_write(self, write: PlannedWrite) -> ResourceVersion | None:
        """Return the resulting remote version, or None if the source rejected the write."""
        if self._context.options.is_dry_run:
            return ResourceVersion(href=write.target.href, etag="")
        try:
            return self._send_write(write)
        except PreconditionFailedError:
            self._item_state.acknowledge_write(write.item.uid, write.target.href)
            self._stale_items.append(write.item)
        except RequestRejectedError as error:
            # The write stays pending: a server that reports an error may still have stored it.
            self._error_messages.append(str(UnsentItemError(write.item, str(error))))
        return None

    def _send_write(self, write: PlannedWrite) -> ResourceVersion:
        backend = self._context.backend
        collection_href = self.link.collection.href
        if write.action is SyncAction.ADD_REMOTE:
            return backend.create_item(collection_href, write.item, write.target.href)
        if write.action is SyncAction.UPDATE_REMOTE:
            return backend.update_item(collection_href, write.target, write.item, write.header)
        if write.is_move:
            backend.copy_unmapped_content(collection_href, write.target.href, write.copy)
        backend.delete_item(collection_href, write.target, should_reply=write.should_reply)
        return write.target

    def _record_write(self, write: PlannedWrite, new_version: ResourceVersion) -> None:
        item = write.item
        self._item_state.acknowledge_write(item.uid, new_version.href)
        if write.action is SyncAction.DELETE_REMOTE:
            self._item_state.delete_base_version(item.uid)
        else:
            if self._context.capabilities.default_api_url and not new_version.etag:
                self.has_amended_writes = True
            self._item_state.save_base_version(
                BaseVersion(
                    uid=item.uid,
                    href=new_version.href,
                    etag=new_version.etag,
                    digest=write.local_digest,
                    header=write.header,
                    zone_text=item.zone_text,
                    text=item.text,
                )
            )
        self._update_outbox(write)
        # The update that completes a creation is no change of its own.
        if write.action is not SyncAction.UPDATE_REMOTE or item.uid not in self._partly_sent_uids:
            self._context.record_step(self.link, write.action, item)

    def _update_outbox(self, write: PlannedWrite) -> None:
        """Record the mail that the server has sent. An edit made during the write stays pending."""
        source = self._context.source
        uid = write.item.uid
        outbox = OutboxRepository(self._context.repository.connection)
        # Microsoft stores someone else's meeting without its participants.
        if (
            source.kind is SourceKind.MICROSOFT
            and write.action is SyncAction.ADD_REMOTE
            and has_other_organizer(write.item.main_component, source.own_addresses)
        ):
            outbox.add_private_copy(self.link.calendar_id, uid)
        elif source.may_mail_guests(uid):
            local_version = self._item_state.find_local_version(uid)
            if (local_version.digest if local_version else "") == write.local_digest:
                outbox.record_server_mail(self.link.calendar_id, uid, local_version)
