"""The options and the state that all stages of one source's sync share."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from tactful.calendar_store.sync.backends.base import SyncBackend
from tactful.calendar_store.sync.backends.registry import get_capabilities
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.engine.confirmations import (
    ConfirmationRequiredError,
    DeletionChoice,
    DeletionReason,
)
from tactful.calendar_store.sync.engine.results import SyncAction, SyncResult, SyncStep
from tactful.calendar_store.sync.links import CalendarLink
from tactful.calendar_store.sync.state import SyncSource, SyncStateRepository
lazy from tactful.calendar_store.ical.item import Item
lazy from tactful.calendar_store.storage.store import CalendarStore
lazy from tactful.calendar_store.storage.transaction import Transaction

# Takes calendar_name, done_count and total_count. It can raise an exception to cancel the sync.
type SyncProgressCallback = Callable[[str, int, int], object]


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncOptions:
    """The options of one sync."""

    is_dry_run: bool = False
    is_periodic: bool = False  # only the interval has made it due
    deletion_choice: DeletionChoice | None = None  # applies to every mass deletion in this sync
    should_rejoin: bool = False  # download again the calendars that were deleted locally
    should_mail_guests: bool = False  # for this sync, whatever the accounts' settings are
    on_progress: SyncProgressCallback | None = None


class CalendarDeletedError(Exception):
    """The user deleted the calendar during its sync."""


class RunContext:
    """The sync of one source in progress. Closing it closes `backend`."""

    def __init__(
        self,
        *,
        config: SyncConfig,
        repository: SyncStateRepository,
        source: SyncSource,
        backend: SyncBackend,
        options: SyncOptions,
        result: SyncResult,
    ) -> None:
        self.config = config
        self.repository = repository
        self.source = source
        self.backend = backend
        self.options = options
        self.result = result
        self.capabilities = get_capabilities(source.kind)
        self.calendar_names = repository.get_calendar_names_by_id()
        self._store: CalendarStore | None = None

    def begin_transaction(self) -> AbstractContextManager[Transaction]:
        """Begin a transaction on the calendar store, which is opened on first use."""
        if self._store is None:
            self._store = self.config.open_store()
        return self._store.begin_transaction()

    def get_calendar_name(self, link: CalendarLink) -> str:
        return self.calendar_names.get(link.calendar_id, link.collection.name)

    def record_step(self, link: CalendarLink, action: SyncAction, item: Item) -> None:
        calendar_name = self.get_calendar_name(link)
        self.result.steps.append(
            SyncStep(calendar_name=calendar_name, action=action, uid=item.uid, title=item.title)
        )

    def report_progress(self, link: CalendarLink, done_count: int, total_count: int) -> None:
        self.repository.save_progress(self.source.id, done_count, total_count)
        if self.options.on_progress:
            self.options.on_progress(self.get_calendar_name(link), done_count, total_count)

    def require_deletion_choice(
        self, link: CalendarLink, reason: DeletionReason, item_count: int
    ) -> DeletionChoice:
        """Return the user's choice for this deletion, or raise `ConfirmationRequiredError`."""
        if self.options.deletion_choice:
            return self.options.deletion_choice
        is_covered = link.deletion_reason == reason and item_count <= link.deletion_count
        if link.deletion_choice and is_covered:
            return DeletionChoice(link.deletion_choice)
        raise ConfirmationRequiredError(reason, item_count)

    def close(self) -> None:
        try:
            if self._store:
                self._store.close()
        finally:
            self.backend.close()
