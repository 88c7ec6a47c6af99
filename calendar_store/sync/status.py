"""The sync status of each source. It loads no backend."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from tactful.calendar_store.sync.backends.registry import get_capabilities
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.engine.confirmations import (
    DeletionConfirmation,
    DeletionReason,
    format_confirmation_prompt,
)
from tactful.calendar_store.sync.links import CalendarLink
from tactful.calendar_store.sync.state import (
    FailureKind,
    SourceKind,
    SyncAttempt,
    SyncSource,
    SyncStateRepository,
    open_state_repository,
)


class SourceState(StrEnum):
    """The overall state of a source. The values appear in `tact account list`."""

    SYNCING = "syncing"
    NEEDS_CONFIRMATION = "question"
    OFFLINE = "offline"
    RATE_LIMITED = "waiting"
    FAILED = "failed"
    SIGNED_OUT = "signed-out"
    NEW = "new"
    OK = "ok"


_FAILURE_STATES = frozendict(
    {
        FailureKind.OFFLINE: SourceState.OFFLINE,
        FailureKind.RATE_LIMITED: SourceState.RATE_LIMITED,
        FailureKind.SIGNED_OUT: SourceState.SIGNED_OUT,
        FailureKind.FAILED: SourceState.FAILED,
    }
)


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceStatus:
    """What the user interface shows about one source."""

    name: str
    kind: SourceKind
    address: str  # for a feed, only the host
    username: str
    mail_guests: bool
    state: SourceState
    last_success: datetime | None
    error: str
    confirmations: list[DeletionConfirmation]
    progress: tuple[int, int] | None  # done_count and total_count, during a sync
    unsent_count: int
    conflict_count: int
    item_errors: list[str]  # about single items, which did not stop the sync
    calendar_names: list[str]
    deleted_calendar_names: list[str]  # deleted locally, and therefore no longer synced

    @property
    def has_held_mail(self) -> bool:
        """Whether a change waits for consent, which its error asks for by naming the option."""
        return any("--mail-guests" in error for error in self.item_errors)


def list_source_statuses(config: SyncConfig) -> list[SourceStatus]:
    """Return the status of every source. It opens its own connection, so any thread can call it."""
    with open_state_repository(config.database_path) as repository:
        repository.begin_snapshot()
        return [_build_status(config, repository, source) for source in repository.list_sources()]


def count_unsent_changes(repository: SyncStateRepository, source: SyncSource) -> int:
    if not get_capabilities(source.kind).is_writable:
        return 0
    links = repository.links.list_links(source.id)
    return sum(len(repository.get_item_state(link).list_unsent_changes()) for link in links)


def _build_status(
    config: SyncConfig, repository: SyncStateRepository, source: SyncSource
) -> SourceStatus:
    calendar_names = repository.get_calendar_names_by_id()
    links = repository.links.list_links(source.id)
    active_links = [link for link in links if link.calendar_id in calendar_names]
    confirmations = [
        _build_confirmation(link, calendar_names[link.calendar_id])
        for link in active_links
        if link.deletion_reason and not link.deletion_choice
    ]
    attempt = source.last_attempt
    last_success = None
    if attempt.last_success_at:
        last_success = datetime.fromtimestamp(attempt.last_success_at, config.clock().tzinfo)
    # A killed process leaves its mark in the database, but not its lock.
    is_syncing = source.is_marked_syncing and config.is_lock_held()
    has_progress = is_syncing and source.total_count > 0
    return SourceStatus(
        name=source.name,
        kind=source.kind,
        address=source.address,
        username=source.username,
        mail_guests=source.mail_guests,
        state=SourceState.SYNCING if is_syncing else _get_idle_state(attempt, confirmations),
        last_success=last_success,
        error=attempt.error,
        confirmations=confirmations,
        progress=(source.done_count, source.total_count) if has_progress else None,
        unsent_count=count_unsent_changes(repository, source),
        conflict_count=sum(
            len(repository.get_item_state(link).list_conflicting_uids()) for link in active_links
        ),
        item_errors=list(attempt.item_errors),
        calendar_names=[calendar_names[link.calendar_id] for link in active_links],
        deleted_calendar_names=[link.collection.name for link in links if link not in active_links],
    )


def _build_confirmation(link: CalendarLink, calendar_name: str) -> DeletionConfirmation:
    reason = DeletionReason(link.deletion_reason)
    return DeletionConfirmation(
        calendar_id=link.calendar_id,
        prompt=format_confirmation_prompt(reason, calendar_name, link.deletion_count),
    )


def _get_idle_state(attempt: SyncAttempt, confirmations: list[DeletionConfirmation]) -> SourceState:
    if attempt.failure_kind is not FailureKind.NONE:
        return _FAILURE_STATES[attempt.failure_kind]
    if confirmations:
        return SourceState.NEEDS_CONFIRMATION
    return SourceState.OK if attempt.last_success_at else SourceState.NEW
