"""Compares a collection's listing with the stored ETags, to determine what a pull must do."""

from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass
from itertools import batched

from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.calendar_store.sync.backends.base import ChangeListing
from tactful.calendar_store.sync.engine.run_context import RunContext
from tactful.calendar_store.sync.item_state import PendingWrite
from tactful.calendar_store.sync.links import CalendarLink

# The href of a base version whose resource now holds a different item, or has been deleted.
ORPHANED_HREF = ""
FETCH_BATCH_SIZE = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class PullPlan:
    """The resources to fetch and to delete, and the state from which they were determined."""

    listing: ChangeListing
    base_href_count: int
    pending_writes: Mapping[str, PendingWrite]  # by UID
    hrefs_to_fetch: list[str]
    deleted_hrefs: set[str]

    @property
    def has_changes(self) -> bool:
        return bool(self.hrefs_to_fetch or self.deleted_hrefs)


def plan_pull(context: RunContext, link: CalendarLink) -> PullPlan:
    """List the remote changes of `link`, and return what to do about them."""
    sync_token = link.sync_token if _has_listed_today(context) else ""
    listing = context.backend.list_changes(link.collection.href, sync_token)
    item_state = context.repository.get_item_state(link)
    base_etags = item_state.get_etags_by_href()
    skipped_etags = {
        resource.href: resource.etag for resource in item_state.list_skipped_resources()
    }
    pending_writes = item_state.get_pending_writes_by_uid()
    stored_etags = base_etags | skipped_etags
    remote_etags = {href: etag for href, etag in listing.etags.items() if etag is not None}

    deleted_hrefs = stored_etags.keys() - remote_etags.keys()
    if not listing.is_complete:
        deleted_hrefs &= listing.etags.keys()
        existing_etags = _fetch_existing_etags(context, link, deleted_hrefs)
        deleted_hrefs -= existing_etags.keys()
        remote_etags |= existing_etags
        listing = replace(listing, etags={**listing.etags, **existing_etags})
    if ORPHANED_HREF in stored_etags:
        deleted_hrefs.add(ORPHANED_HREF)

    hrefs_to_fetch = {
        href for href, etag in remote_etags.items() if not etag or etag != stored_etags.get(href)
    }
    # A resource that was skipped for a duplicate UID can become valid after any deletion.
    retried_hrefs = {href for href, etag in skipped_etags.items() if deleted_hrefs or not etag}
    hrefs_to_fetch |= retried_hrefs - deleted_hrefs
    if not listing.is_complete:
        # An incremental listing omits a resource that this client wrote and another then reverted.
        hrefs_to_fetch |= {write.href for write in pending_writes.values()} - listing.etags.keys()

    return PullPlan(
        listing=listing,
        base_href_count=len(base_etags),
        pending_writes=pending_writes,
        # Hrefs with a base version come first, so that a new duplicate cannot displace them.
        hrefs_to_fetch=sorted(hrefs_to_fetch, key=lambda href: (href not in base_etags, href)),
        deleted_hrefs=deleted_hrefs,
    )


def _fetch_existing_etags(
    context: RunContext, link: CalendarLink, removed_hrefs: set[str]
) -> dict[str, str]:
    """Return the ETags of those of `removed_hrefs` that a fetch does not confirm as missing.

    Nextcloud and Synology report a resource that was deleted and created again as removed only.
    """
    return {
        resource.href: resource.etag
        for hrefs in batched(sorted(removed_hrefs), FETCH_BATCH_SIZE, strict=False)
        for resource in context.backend.fetch_items(link.collection.href, hrefs)
        if resource.item or resource.error
    }


def _has_listed_today(context: RunContext) -> bool:
    """Return whether sync tokens can be used.

    Each day starts with a complete listing, because Nextcloud has accepted tokens whose changes it
    had lost. A sync that stopped at a confirmation or at one calendar's error counts as a listing.
    """
    attempt = context.source.last_attempt
    listed_at = attempt.last_success_at if attempt.failure_count else attempt.finished_at
    return listed_at // SECONDS_PER_DAY == context.config.get_timestamp() // SECONDS_PER_DAY
