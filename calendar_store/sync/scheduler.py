"""Runs syncs on a background thread: periodically, and soon after an edit by any process."""

import logging
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from datetime import timedelta

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.sync.backends.feed_token import FeedToken
from tactful.calendar_store.sync.backends.registry import get_capabilities
from tactful.calendar_store.sync.config import SyncConfig, SyncLockTimeoutError
from tactful.calendar_store.sync.engine.run_context import SyncOptions
from tactful.calendar_store.sync.service import record_failure, sync_source
from tactful.calendar_store.sync.state import (
    FailureKind,
    SourceKind,
    SyncSource,
    SyncStateRepository,
    open_state_repository,
)

POLL_INTERVAL_SECONDS = 2.0
MIN_SYNC_INTERVAL_SECONDS = 10
MAX_FEED_INTERVAL_SECONDS = 12 * 3600  # keeps a feed that declares a week from becoming stale

type SyncFunction = Callable[[SyncConfig, SyncSource, SyncOptions], object]

_logger = logging.getLogger(__name__)


class _SyncCancelledError(Exception):
    """Raised from the progress callback, to end a sync when the scheduler stops."""


class SyncScheduler:
    """Syncs each source every `interval`, and whenever it has new work.

    Several processes can each run a scheduler, because due times are stored in the database.
    """

    def __init__(
        self,
        config: SyncConfig,
        interval: timedelta,
        *,
        poll_interval_seconds: float = POLL_INTERVAL_SECONDS,
        sync_function: SyncFunction = sync_source,
    ) -> None:
        self._config = config
        self._interval_seconds = max(interval.total_seconds(), MIN_SYNC_INTERVAL_SECONDS)
        self._poll_interval_seconds = poll_interval_seconds
        self._sync_function = sync_function
        self._stop_event = threading.Event()
        self._request_event = threading.Event()
        self._thread = threading.Thread(target=self._run_loop, name="sync", daemon=True)
        self._data_version: int | None = None  # at which `_pending_work` was collected
        # By source id: the work that awaits a sync, and the part that a sync has already attempted.
        self._pending_work: dict[int, set[Hashable]] = {}
        self._attempted_work: dict[int, set[Hashable]] = {}

    def start_thread(self) -> None:
        self._thread.start()

    def stop_thread(self, timeout_seconds: float = 1.0) -> None:
        """Stop, waiting at most `timeout_seconds`. A sync can end at any point without loss."""
        self._stop_event.set()
        if self._thread.is_alive():
            self._thread.join(timeout_seconds)

    def request_sync(self) -> None:
        """Make every source due, except one that is rate limited."""
        self._request_event.set()

    def sync_due_sources(self, repository: SyncStateRepository) -> None:
        """Sync the sources that are due, unless another process holds the sync lock."""
        due_sources = self._list_due_sources(repository, is_requested=self._request_event.is_set())
        # A password prompt can stay open for long, so it must not hold the lock.
        ready_ids = {source.id for source in due_sources if self._is_login_ready(source)}
        if not ready_ids:
            return
        with suppress(SyncLockTimeoutError), self._config.acquire_lock(timeout_seconds=0):
            is_requested = self._request_event.is_set()
            self._request_event.clear()
            # Listed again, because another process may have synced them before the lock was free.
            for source in self._list_due_sources(repository, is_requested=is_requested):
                if source.id in ready_ids:
                    self._sync_source(repository, source, is_requested=is_requested)

    def _is_login_ready(self, source: SyncSource) -> bool:
        if not get_capabilities(source.kind).has_login:
            return True
        return self._config.credentials.preload_password(source.credential_key, should_wait=False)

    def _run_loop(self) -> None:
        while not self._stop_event.is_set():
            try:
                self._poll_until_stopped()
            except _SyncCancelledError:
                return
            except (TactError, OSError) as error:
                _logger.warning("Sync is waiting for the calendar database: %s", error)
                self._stop_event.wait(self._interval_seconds)

    def _poll_until_stopped(self) -> None:
        with open_state_repository(self._config.database_path) as repository:
            self._data_version = None  # Data versions of different connections are unrelated.
            while not self._stop_event.is_set():
                self.sync_due_sources(repository)
                self._stop_event.wait(self._poll_interval_seconds)

    def _sync_source(
        self, repository: SyncStateRepository, source: SyncSource, *, is_requested: bool
    ) -> None:
        self._raise_if_stopped()
        is_periodic = not (is_requested or self._has_new_work(source))
        self._attempted_work[source.id] = set(self._pending_work.get(source.id, ()))
        options = SyncOptions(is_periodic=is_periodic, on_progress=self._raise_if_stopped)
        try:
            self._sync_function(self._config, source, options)
        except _SyncCancelledError:
            raise
        except Exception as error:
            # The thread must survive. The error's message is dropped: it can contain a feed's URL.
            failure = TactError(f"Sync failed unexpectedly ({type(error).__name__}).")
            record_failure(self._config, repository, source, failure)

    def _raise_if_stopped(self, *_progress: object) -> None:
        if self._stop_event.is_set():
            raise _SyncCancelledError

    def _list_due_sources(
        self, repository: SyncStateRepository, *, is_requested: bool
    ) -> list[SyncSource]:
        sources = repository.list_sources()
        timestamp = self._config.get_timestamp()
        self._refresh_pending_work(repository, sources)
        return [
            source
            for source in sources
            if self._is_due(repository, source, timestamp, is_requested=is_requested)
        ]

    def _refresh_pending_work(
        self, repository: SyncStateRepository, sources: list[SyncSource]
    ) -> None:
        data_version = repository.get_data_version()
        if data_version == self._data_version:
            return
        self._data_version = data_version
        self._pending_work = {
            source.id: _collect_pending_work(repository, source) for source in sources
        }
        for source_id, attempted_work in self._attempted_work.items():
            attempted_work.intersection_update(self._pending_work.get(source_id, ()))

    def _is_due(
        self,
        repository: SyncStateRepository,
        source: SyncSource,
        timestamp: int,
        *,
        is_requested: bool,
    ) -> bool:
        attempt = source.last_attempt
        if attempt.get_remaining_backoff(timestamp):
            return is_requested and attempt.failure_kind is not FailureKind.RATE_LIMITED
        has_backoff_expired = attempt.backoff_seconds > 0
        interval_seconds = max(self._interval_seconds, _get_feed_interval(repository, source))
        is_recent = 0 <= timestamp - attempt.finished_at < interval_seconds
        return is_requested or self._has_new_work(source) or has_backoff_expired or not is_recent

    def _has_new_work(self, source: SyncSource) -> bool:
        pending_work = self._pending_work.get(source.id, set())
        return not pending_work.issubset(self._attempted_work.get(source.id, ()))


def _get_feed_interval(repository: SyncStateRepository, source: SyncSource) -> int:
    """Return the minimum seconds between two downloads that `source` declares, or 0."""
    if source.kind is not SourceKind.FEED:
        return 0
    links = repository.links.list_links(source.id)
    refresh_seconds = FeedToken.from_text(links[0].sync_token).refresh_seconds if links else 0
    return min(refresh_seconds, MAX_FEED_INTERVAL_SECONDS)


def _collect_pending_work(repository: SyncStateRepository, source: SyncSource) -> set[Hashable]:
    """Return a key for each deletion choice, and for each unsent change that is not in conflict."""
    work_keys: set[Hashable] = set()
    for link in repository.links.list_links(source.id):
        if link.deletion_choice:
            work_keys.add((link.id, link.deletion_choice))
        if get_capabilities(source.kind).is_writable:
            item_state = repository.get_item_state(link)
            conflicting_uids = set(item_state.list_conflicting_uids())
            work_keys.update(
                (link.id, change)
                for change in item_state.list_unsent_changes()
                if change.uid not in conflicting_uids
            )
    return work_keys
