"""The order of one source's sync. An error in one calendar does not stop the others.

The stages that write items are imported lazily, so that a sync without changes does not load
icalendar.
"""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import replace

from tactful.calendar_store.calendar_names import sanitize_calendar_name
from tactful.calendar_store.storage.outbox import OutboxRepository
from tactful.calendar_store.sync.backends.base import RequestRejectedError, SchedulingMode
from tactful.calendar_store.sync.engine.confirmations import (
    ConfirmationRequiredError,
    format_confirmation_prompt,
)
from tactful.calendar_store.sync.engine.moves import send_moves
from tactful.calendar_store.sync.engine.pull_plan import PullPlan, plan_pull
from tactful.calendar_store.sync.engine.run_context import CalendarDeletedError, RunContext
from tactful.calendar_store.sync.engine.task_polling import list_task_lists
from tactful.calendar_store.sync.links import CalendarLink, RemoteCollection
from tactful.calendar_store.sync.state import SourceKind
from tactful.calendar_store.text import is_same_title, quote_text
lazy from tactful.calendar_store.sync.engine.collections import (
    link_collections,
    unlink_deleted_collection,
)
lazy from tactful.calendar_store.sync.engine.pull import PullOperation
lazy from tactful.calendar_store.sync.engine.push import PushOperation

MAX_ROUND_COUNT = 3  # of pull and push, while other clients write concurrently


def run_sync(context: RunContext) -> None:
    """Sync all collections of `context.source`, and fill in `context.result`."""
    collections = context.backend.list_collections()
    _update_own_addresses(context)
    task_lists, has_task_lists = list_task_lists(context)
    links = _update_links(context, [*collections, *task_lists])
    _probe_scheduling_support(context)
    context.result.calendar_names = [context.get_calendar_name(link) for link in links]
    if not has_task_lists:
        links = [link for link in links if link.collection not in task_lists]
    moved_uids = send_moves(context, links)
    # A dry run has moved nothing, and must not plan those moves a second time.
    skipped_uids = moved_uids if context.options.is_dry_run else set()
    outbox = OutboxRepository(context.repository.connection)
    skipped_uids |= outbox.list_held_uids(context.config.get_timestamp())
    remaining_links = links
    for round_number in range(1, MAX_ROUND_COUNT + 1):
        can_retry = round_number < MAX_ROUND_COUNT and not context.options.is_dry_run
        remaining_links = _run_round(context, remaining_links, skipped_uids, can_retry=can_retry)
    _update_own_addresses(context)  # A backend can learn of more addresses from a listing.
    for link in links:
        _report_unresolved_items(context, link)
    _report_subscriptions(context)


def _update_own_addresses(context: RunContext) -> None:
    candidates = [*context.backend.list_own_addresses(), context.source.username]
    valid_addresses = [
        text.lower() for text in candidates if "@" in text and len(text.split()) == 1
    ]
    addresses = tuple(dict.fromkeys(valid_addresses))  # The preferred address stays first.
    if addresses != context.source.own_addresses:
        with context.repository.begin_write():
            context.repository.save_own_addresses(context.source.id, addresses)


def _update_links(context: RunContext, collections: list[RemoteCollection]) -> list[CalendarLink]:
    """Make the source's links match `collections`, and return those with a local calendar."""
    links = context.repository.links.list_links(context.source.id)
    if {link.collection for link in links} != set(collections):
        link_collections(context, collections)
        context.calendar_names = context.repository.get_calendar_names_by_id()
        links = context.repository.links.list_links(context.source.id)
    remote_hrefs = {collection.href for collection in collections}
    active_links = []
    for link in links:
        if link.collection.href not in remote_hrefs:
            with _isolate_calendar_errors(context, link):
                unlink_deleted_collection(context, link)
        elif link.calendar_id in context.calendar_names:
            active_links.append(link)
    return active_links


def _probe_scheduling_support(context: RunContext) -> None:
    if context.source.kind is not SourceKind.CALDAV:
        return
    links = context.repository.links
    for link in links.list_unprobed_links(context.source.id):
        with suppress(RequestRejectedError):  # The next sync tries again.
            mode = context.backend.get_scheduling_mode(link.collection.href)
            links.save_scheduling_support(link.id, has_scheduling=mode is not SchedulingMode.NEVER)


def _run_round(
    context: RunContext, links: list[CalendarLink], skipped_uids: set[str], *, can_retry: bool
) -> list[CalendarLink]:
    """Pull and push each of `links`, and return those that need another round."""
    push_operations: list[PushOperation] = []
    for link in _pull_changes(context, links):
        with _isolate_calendar_errors(context, link):
            push = _prepare_push(context, link, skipped_uids)
            if push:
                push.confirm_deletions()
                push_operations.append(push)
            if link.deletion_reason:
                context.repository.links.clear_pending_deletion(link.id)
    # Deletions come last, so that an item that moves between calendars is always in one of them.
    for push in push_operations:
        push.send_edits()
    links_to_retry = []
    for push in push_operations:
        push.send_deletions()
        if (push.has_stale_writes or push.has_amended_writes) and can_retry:
            links_to_retry.append(push.link)
        else:
            context.result.push_errors += push.list_errors()
    return links_to_retry


def _pull_changes(context: RunContext, links: list[CalendarLink]) -> list[CalendarLink]:
    """Pull the remote changes, and return those of `links` that succeed, with their new tokens.

    Each stage runs for all calendars before the next, so that a move between them is recognized.
    """
    plans: dict[CalendarLink, PullPlan] = {}
    for link in links:
        with _isolate_calendar_errors(context, link):
            plans[link] = plan_pull(context, link)
    origin_links = {
        uid: link
        for link, plan in plans.items()
        for uid in context.repository.get_item_state(link).list_uids_at(plan.deleted_hrefs)
    }
    pull_operations_by_link: dict[CalendarLink, PullOperation | None] = {}
    for link, plan in plans.items():
        with _isolate_calendar_errors(context, link):
            pull = None
            if plan.has_changes:
                # A token describes one state. After an interruption, a listing must be complete.
                context.repository.links.clear_sync_token(link.id)
                pull = PullOperation(context, link, plan)
                pull.fetch_changes(origin_links)
            pull_operations_by_link[link] = pull
    pulled_links = []
    for link, pull in pull_operations_by_link.items():
        with _isolate_calendar_errors(context, link):
            pulled_links.append(_finish_pull(context, link, plans[link], pull))
    return pulled_links


def _finish_pull(
    context: RunContext, link: CalendarLink, plan: PullPlan, pull: PullOperation | None
) -> CalendarLink:
    repository = context.repository
    sync_token = plan.listing.sync_token
    if pull:
        pull.apply_deletions()
        if not pull.is_listing_current:
            sync_token = ""
    updated_link = replace(link, sync_token=sync_token, is_initialized=True)
    if plan.has_changes or plan.pending_writes or updated_link != link:
        with repository.begin_write():
            repository.get_item_state(link).clear_pending_writes()
            repository.links.save_sync_token(link.id, sync_token)
    return updated_link


def _prepare_push(
    context: RunContext, link: CalendarLink, skipped_uids: set[str]
) -> PushOperation | None:
    if not context.capabilities.is_writable:
        return None
    unsent_changes = [
        change
        for change in context.repository.get_item_state(link).list_unsent_changes()
        if change.uid not in skipped_uids
    ]
    return PushOperation(context, link, unsent_changes) if unsent_changes else None


def _report_subscriptions(context: RunContext) -> None:
    """Name each of the source's subscriptions, until a calendar has its name."""
    for name in map(sanitize_calendar_name, context.backend.list_subscription_names()):
        if not any(is_same_title(name, other) for other in context.calendar_names.values()):
            context.result.notices.append(
                f"{quote_text(name)} is not synced: it is a subscription, of which the server has "
                f"only the URL. To add it, run `tact subscribe - --name {shlex.quote(name)}`."
            )


def _report_unresolved_items(context: RunContext, link: CalendarLink) -> None:
    item_state = context.repository.get_item_state(link)
    context.result.conflict_count += len(item_state.list_conflicting_uids())
    context.result.item_errors += [
        f"{context.get_calendar_name(link)}: {resource.href} was skipped: {resource.reason}."
        for resource in item_state.list_skipped_resources()
    ]


@contextmanager
def _isolate_calendar_errors(context: RunContext, link: CalendarLink) -> Iterator[None]:
    """Record an error that affects only the calendar of `link`, instead of propagating it."""
    calendar_name = context.get_calendar_name(link)
    try:
        yield
    except ConfirmationRequiredError as error:
        context.repository.links.save_pending_deletion(
            link.id, error.reason.value, error.item_count
        )
        context.result.confirmation_prompts.append(
            format_confirmation_prompt(error.reason, calendar_name, error.item_count)
        )
    except RequestRejectedError as error:
        context.result.error = f"{calendar_name}: {error}"
    except CalendarDeletedError:
        pass  # The link is kept, because the deletion can be undone.
