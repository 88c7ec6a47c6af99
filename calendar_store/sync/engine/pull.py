"""Executes a `PullPlan`.

Each batch is fetched first, and then merged and stored in one transaction. The local versions are
read inside that transaction, so that an edit made during the fetch is merged and not overwritten.
"""

from collections.abc import Mapping
from functools import partial
from itertools import batched

from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.events.annotations import (
    Annotation,
    extract_annotation,
    replace_annotation,
)
from tactful.calendar_store.ical.item import Item, compute_digest
from tactful.calendar_store.merge.units import is_equivalent
from tactful.calendar_store.storage.versions import ItemVersion
from tactful.calendar_store.sync.backends.base import FetchedResource
from tactful.calendar_store.sync.engine.confirmations import (
    DeletionChoice,
    DeletionReason,
    is_mass_deletion,
)
from tactful.calendar_store.sync.engine.identity import exclude_unsent_exceptions, identify_resource
from tactful.calendar_store.sync.engine.pull_plan import FETCH_BATCH_SIZE, ORPHANED_HREF, PullPlan
from tactful.calendar_store.sync.engine.pull_transaction import (
    PullTransaction,
    begin_pull_transaction,
)
from tactful.calendar_store.sync.engine.remote_moves import MovedTodoIndex
from tactful.calendar_store.sync.engine.run_context import RunContext
from tactful.calendar_store.sync.item_state import BaseVersion, ItemStateRepository, SkippedResource
from tactful.calendar_store.sync.links import CalendarLink
from tactful.calendar_store.sync.merge_decision import (
    MergeAction,
    MergeDecision,
    decide_merge,
    is_dismissal_only,
)
from tactful.calendar_store.text import quote_text


class PullOperation:
    """The pull of one linked calendar."""

    def __init__(self, context: RunContext, link: CalendarLink, plan: PullPlan) -> None:
        self._context = context
        self._link = link
        self._plan = plan
        self._unprocessed_hrefs = set(plan.hrefs_to_fetch)
        self._deleted_hrefs = set(plan.deleted_hrefs)
        self._origin_links: Mapping[str, CalendarLink] = {}
        self._processed_uids: set[str] = set()
        # False once a fetched ETag differs from the listed one: the listing's token is then stale.
        self.is_listing_current = True

    def fetch_changes(self, origin_links: Mapping[str, CalendarLink]) -> None:
        """Fetch and store the changed items.

        `origin_links` has the link of each UID that has disappeared from a collection.
        """
        self._origin_links = origin_links
        context = self._context
        moved_todos = MovedTodoIndex(context.repository, self._link, origin_links)
        total_count = len(self._plan.hrefs_to_fetch)
        done_count = 0
        for hrefs in batched(self._plan.hrefs_to_fetch, FETCH_BATCH_SIZE, strict=False):
            context.report_progress(self._link, done_count, total_count)
            resources = context.backend.fetch_items(self._link.collection.href, hrefs)
            with begin_pull_transaction(context, self._link) as transaction:
                for resource in resources:
                    self._process_resource(transaction, resource, moved_todos)
            done_count += len(hrefs)
        context.report_progress(self._link, total_count, total_count)

    def apply_deletions(self) -> None:
        """Apply the remote deletions. Call this last, because an item may only have moved."""
        with begin_pull_transaction(self._context, self._link) as transaction:
            self._apply_deletions(transaction)

    def _process_resource(
        self, transaction: PullTransaction, resource: FetchedResource, moved_todos: MovedTodoIndex
    ) -> None:
        listed_etags = self._plan.listing.etags
        self._unprocessed_hrefs.discard(resource.href)
        if not resource.error and listed_etags.get(resource.href, resource.etag) != resource.etag:
            self.is_listing_current = False

        if self._context.capabilities.default_api_url:
            resource = identify_resource(
                resource,
                transaction.item_state,
                self._plan.pending_writes,
                has_other_href=self._has_other_href,
                find_moved_uid=moved_todos.pop_uid,
                restore_local_form=partial(
                    self._context.backend.restore_local_form, self._link.collection.href
                ),
            )
        skip_reason = resource.error
        if resource.item:
            try:
                self._follow_remote_move(transaction, resource.item.uid, resource.href)
                with transaction.recall_moved_item(resource.item.uid):
                    self._merge_remote_item(transaction, resource, resource.item)
            except InvalidItemError as error:
                skip_reason = f"{quote_text(resource.item.title)}: {error}"
        elif not resource.error and listed_etags.get(resource.href):
            skip_reason = "the source lists it but does not return it"
        elif not resource.error:
            self._deleted_hrefs.add(resource.href)

        if skip_reason:
            transaction.item_state.save_skipped_resource(
                SkippedResource(href=resource.href, etag=resource.etag, reason=skip_reason)
            )
        else:
            transaction.item_state.delete_skipped_resource(resource.href)

    def _follow_remote_move(self, transaction: PullTransaction, uid: str, href: str) -> None:
        origin_link = self._origin_links.get(uid)
        if origin_link and not transaction.item_state.find_base_version(uid):
            transaction.adopt_moved_item(origin_link, uid, href)

    def _merge_remote_item(
        self, transaction: PullTransaction, resource: FetchedResource, remote_item: Item
    ) -> None:
        item_state = transaction.item_state
        uid = remote_item.uid
        base_version = item_state.find_base_version(uid)
        if uid in self._processed_uids or self._has_other_href(base_version, resource.href):
            raise InvalidItemError("another remote item has the same UID")
        if base_version and _is_same_version(base_version, resource):
            return

        local_version = item_state.find_local_version(uid)
        decision = self._decide_merge(base_version, local_version, remote_item, resource.href)
        remote_text = remote_item.text
        base_digest = compute_digest(remote_text, remote_item.zone_text)
        if local_version and decision.action is MergeAction.KEEP_LOCAL:
            base_digest = local_version.digest
        is_already_stored = (
            local_version is not None
            and decision.action is MergeAction.TAKE_REMOTE
            and local_version.digest == base_digest
        )
        if not is_already_stored:
            transaction.apply_decision(decision, local_version)
        if base_version and decision.has_local_edits and remote_item.is_recurring:
            transaction.merge_later_parts(base_version.parse_item(), remote_item)

        item_state.save_base_version(
            BaseVersion(
                uid=uid,
                href=resource.href,
                etag=resource.etag,
                digest=base_digest,
                conflict_keys=decision.conflict_keys,
                header=resource.header,
                zone_text=remote_item.zone_text,
                text=remote_text,
            )
        )
        if uid in self._plan.pending_writes:
            item_state.acknowledge_write(uid, self._plan.pending_writes[uid].href)
        self._processed_uids.add(uid)

    def _decide_merge(
        self,
        base_version: BaseVersion | None,
        local_version: ItemVersion | None,
        remote_item: Item,
        href: str,
    ) -> MergeDecision:
        is_unedited_copy = local_version is not None and not local_version.local_change
        if self._link.collection.is_read_only and base_version is None and is_unedited_copy:
            # The user kept this item while the source was empty, and the source has it again.
            return MergeDecision(action=MergeAction.TAKE_REMOTE, item=remote_item)
        if self._link.collection.is_read_only and base_version and not is_unedited_copy:
            annotation = _find_sole_annotation(local_version, base_version)
            if annotation:
                item = replace_annotation(remote_item, annotation)
                return MergeDecision(action=MergeAction.MERGE, item=item)
        pending_write = self._plan.pending_writes.get(remote_item.uid)
        sent_item = None
        is_href_assigned = base_version is None and self._context.capabilities.default_api_url
        if pending_write and (pending_write.href == href or is_href_assigned):
            sent_item = pending_write.parse_item()
        if sent_item and sent_item.is_recurring and self._context.capabilities.discards_exceptions:
            base_version, sent_item = exclude_unsent_exceptions(
                base_version, sent_item, remote_item
            )
        own_addresses = (*self._context.config.own_addresses, *self._context.source.own_addresses)
        return decide_merge(base_version, local_version, remote_item, sent_item, own_addresses)

    def _has_other_href(self, base_version: BaseVersion | None, href: str) -> bool:
        """Return whether the item of `base_version` still exists at an href other than `href`."""
        if base_version is None or base_version.href in (ORPHANED_HREF, href):
            return False
        return (
            base_version.href not in self._deleted_hrefs
            and base_version.href not in self._unprocessed_hrefs
        )

    def _apply_deletions(self, transaction: PullTransaction) -> None:
        item_state = transaction.item_state
        missing_uids = item_state.list_uids_at(self._deleted_hrefs | {ORPHANED_HREF})
        for uid in self._select_uids_to_delete(transaction, missing_uids):
            transaction.delete_local_item(uid)
        deferred_uids = {uid for uid in missing_uids if transaction.follow_external_move(uid)}
        # An item that is kept loses its base version, so that the push uploads it again.
        for uid in set(missing_uids) - deferred_uids:
            item_state.delete_base_version(uid)
        for href in self._deleted_hrefs:
            item_state.delete_skipped_resource(href)

    def _select_uids_to_delete(
        self, transaction: PullTransaction, missing_uids: list[str]
    ) -> list[str]:
        """Return those of `missing_uids` to delete locally, after confirming a mass deletion."""
        if not missing_uids:
            return []
        # A local edit outlives a remote deletion. So does an item whose deletion was this client's
        # own write: if it exists locally, the user has undone that deletion.
        item_state = transaction.item_state
        unsent_uids = {change.uid for change in item_state.list_unsent_changes()}
        retained_uids = {
            uid for uid in unsent_uids.intersection(missing_uids) if _is_edited(item_state, uid)
        }
        retained_uids |= {
            write.uid
            for write in self._plan.pending_writes.values()
            if write.is_unacknowledged_deletion
        }
        uids = [uid for uid in missing_uids if uid not in retained_uids]
        if uids and self._is_mass_deletion(transaction, len(missing_uids)):
            reason = DeletionReason.DELETED_REMOTELY
            deletion_choice = self._context.require_deletion_choice(self._link, reason, len(uids))
            if deletion_choice is DeletionChoice.KEEP:
                return []
        return uids

    def _is_mass_deletion(self, transaction: PullTransaction, deleted_count: int) -> bool:
        previous_count = self._plan.base_href_count
        if not self._context.capabilities.has_stable_uids:
            # Some feeds generate new UIDs for each download, so only the net loss is counted.
            added_count = transaction.item_state.count_base_versions() - previous_count
            deleted_count -= added_count
        return is_mass_deletion(deleted_count, previous_count)


def _is_edited(item_state: ItemStateRepository, uid: str) -> bool:
    """Return whether the unsent change to `uid` is more than a dismissal or an annotation."""
    local_version = item_state.find_local_version(uid)
    base_version = item_state.find_base_version(uid)
    if local_version is None or base_version is None:
        return True
    if _find_sole_annotation(local_version, base_version):
        return False
    return not is_dismissal_only(local_version.parse_item(), base_version.parse_item())


def _find_sole_annotation(
    local_version: ItemVersion | None, base_version: BaseVersion
) -> Annotation | None:
    """Return the private note and reminders, if they are all that was changed locally."""
    if local_version is None:
        return None
    local_item = local_version.parse_item()
    annotation = extract_annotation(local_item)
    if annotation.is_empty:
        return None
    plain_local_item = replace_annotation(local_item, Annotation())
    plain_base_item = replace_annotation(base_version.parse_item(), Annotation())
    return annotation if is_equivalent(plain_local_item, plain_base_item) else None


def _is_same_version(base_version: BaseVersion, resource: FetchedResource) -> bool:
    has_same_etag = bool(resource.etag) and base_version.etag == resource.etag
    return has_same_etag and base_version.href == resource.href
