"""Syncs sources, and records each attempt and the backoff after a failure."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from copy import replace
from pathlib import Path
lazy from tempfile import TemporaryDirectory

from tactful.calendar_store.calendar_names import find_calendar, sanitize_calendar_name
from tactful.calendar_store.database.files import copy_database
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.storage.outbox import OutboxRepository
from tactful.calendar_store.sync.backends.base import (
    AuthenticationError,
    OfflineError,
    RateLimitError,
    SyncBackend,
)
from tactful.calendar_store.sync.backends.registry import get_capabilities, open_backend
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.engine.results import SyncResult
from tactful.calendar_store.sync.engine.run_context import RunContext, SyncOptions
from tactful.calendar_store.sync.engine.runner import run_sync
from tactful.calendar_store.sync.links import CalendarLink
from tactful.calendar_store.sync.state import (
    FailureKind,
    SyncAttempt,
    SyncSource,
    SyncStateRepository,
    open_state_repository,
)
from tactful.calendar_store.text import format_count, quote_text, sanitize_text
lazy from tactful.calendar_store.sync.calendar_migration import migrate_calendars

_INITIAL_BACKOFF_SECONDS = frozendict(
    {FailureKind.OFFLINE: 30, FailureKind.FAILED: 600, FailureKind.SIGNED_OUT: 60}
)
_MAX_BACKOFF_SECONDS = 900
_MAX_AUTHENTICATION_BACKOFF_SECONDS = 6 * 3600  # Repeating a wrong password can lock an account.
_MAX_BACKOFF_EXPONENT = 10
_MAX_STORED_ITEM_ERRORS = 20


def sync_sources(
    config: SyncConfig, names: Sequence[str] = (), options: SyncOptions | None = None
) -> list[SyncResult]:
    """Sync the sources `names`, or all sources. A source's failure is reported in its result."""
    options = options or SyncOptions()
    with (
        _use_database_copy(config) if options.is_dry_run else nullcontext(config) as run_config,
        open_state_repository(run_config.database_path) as repository,
    ):
        sources = [require_source(repository, name) for name in names] or repository.list_sources()
        results_by_id: dict[int, SyncResult] = {}
        # A password prompt delays neither the sources without a login nor other processes.
        for source in sorted(sources, key=lambda source: get_capabilities(source.kind).has_login):
            if get_capabilities(source.kind).has_login:
                config.credentials.preload_password(source.credential_key, should_wait=True)
            results_by_id |= _sync_with_lock(run_config, repository, source.id, options)
        # The deletion of an item that may have moved to another source waits for that source.
        for source_id, first_result in list(results_by_id.items()):
            if first_result.has_deferred_deletions:
                results_by_id |= _sync_with_lock(run_config, repository, source_id, options)
                results_by_id[source_id].steps = list(
                    dict.fromkeys([*first_result.steps, *results_by_id[source_id].steps])
                )
        return [results_by_id[source.id] for source in sources if source.id in results_by_id]


def _sync_with_lock(
    config: SyncConfig, repository: SyncStateRepository, source_id: int, options: SyncOptions
) -> dict[int, SyncResult]:
    """Return the result by `source_id`, or nothing if the source no longer exists."""
    with config.acquire_lock():
        # Another process may have changed or removed the source before the lock was free.
        return {
            source.id: sync_source(config, source, options)
            for source in repository.list_sources()
            if source.id == source_id
        }


def sync_source(
    config: SyncConfig, source: SyncSource, options: SyncOptions, backend: SyncBackend | None = None
) -> SyncResult:
    """Sync `source`, through `backend` if one is already open. The caller holds the sync lock."""
    result = SyncResult(source_name=source.name)
    remaining_seconds = source.last_attempt.get_remaining_backoff(config.get_timestamp())
    if source.last_attempt.failure_kind is FailureKind.RATE_LIMITED and remaining_seconds:
        delay_text = format_count(remaining_seconds, "second")
        result.error = f"The server's rate limit is still in effect. Retry in {delay_text}."
        return result
    with open_state_repository(config.database_path) as repository:
        repository.mark_syncing(source.id, os.getpid())
        try:
            if options.should_rejoin:
                repository.links.delete_dangling_links(source.id)
            if _has_calendars_to_sync(repository, source):
                links = repository.links.list_links(source.id)
                run_source = replace(
                    source,
                    mail_guests=source.mail_guests or options.should_mail_guests,
                    approved_uids=OutboxRepository(repository.connection).list_approved_uids(),
                )
                context = RunContext(
                    config=config,
                    repository=repository,
                    source=run_source,
                    backend=backend or open_backend(config, run_source, links),
                    options=options,
                    result=result,
                )
                with closing(context):
                    run_sync(context)
                if get_capabilities(source.kind).default_api_url:
                    _replace_copies(context, links)
        except (TactError, OSError) as error:
            result.error = str(error)
            record_failure(config, repository, source, error)
        else:
            _record_completion(config, repository, source, result)
        finally:
            repository.clear_syncing_mark(source.id)
    return result


def _replace_copies(context: RunContext, previous_links: Sequence[CalendarLink]) -> None:
    """Let each calendar that was pulled for the first time replace its feed or imported export."""
    initialized_ids = {link.id for link in previous_links if link.is_initialized}
    attempt = context.source.last_attempt
    if not attempt.last_success_at and (attempt.failure_count or not attempt.finished_at):
        initialized_ids.clear()  # The first sync may have been interrupted after its pull.
    new_links = [
        link
        for link in context.repository.links.list_links(context.source.id)
        if link.is_initialized and link.id not in initialized_ids
    ]
    if new_links and not context.options.is_dry_run:
        for feed in migrate_calendars(context.config, new_links, context.result):
            context.config.credentials.delete_credentials(feed.credential_key)


def require_source(repository: SyncStateRepository, name: str) -> SyncSource:
    """Return the source called `name` or, failing that, the one whose only calendar is."""
    sources = repository.list_sources()
    named_source = find_calendar(sources, name)
    if named_source:
        return named_source
    calendar_names = repository.get_calendar_names_by_id()
    for source in sources:
        links = repository.links.list_links(source.id)
        if len(links) == 1 and calendar_names.get(links[0].calendar_id) == name:
            return source
    source_names = ", ".join(source.name for source in sources) or "none"
    raise TactError(
        f"No such account, directory or feed {quote_text(sanitize_calendar_name(name))}. "
        f"Available sources: {source_names}."
    )


def estimate_parse_count(config: SyncConfig, source: SyncSource) -> int:
    """Return how many items a single remote change can make a sync of `source` parse in bulk."""
    if not get_capabilities(source.kind).parses_all_items:
        return 0
    with open_state_repository(config.database_path) as repository:
        links = repository.links.list_links(source.id)
        return sum(repository.get_item_state(link).count_base_versions() for link in links)


def record_failure(
    config: SyncConfig, repository: SyncStateRepository, source: SyncSource, error: Exception
) -> None:
    """Store `error` as the result of the last attempt, with an exponential backoff."""
    last_attempt = source.last_attempt
    failure_kind = FailureKind.OFFLINE if isinstance(error, OfflineError) else FailureKind.FAILED
    max_backoff_seconds = _MAX_BACKOFF_SECONDS
    if isinstance(error, AuthenticationError):
        config.credentials.evict_cached_password(source.credential_key)
        if get_capabilities(source.kind).default_api_url:
            failure_kind = FailureKind.SIGNED_OUT
        else:
            max_backoff_seconds = _MAX_AUTHENTICATION_BACKOFF_SECONDS
    previous_count = last_attempt.failure_count if last_attempt.failure_kind is failure_kind else 0
    multiplier = 2 ** min(previous_count, _MAX_BACKOFF_EXPONENT)
    backoff_seconds = min(_INITIAL_BACKOFF_SECONDS[failure_kind] * multiplier, max_backoff_seconds)
    if isinstance(error, RateLimitError):
        failure_kind = FailureKind.RATE_LIMITED
        backoff_seconds = error.retry_after_seconds
    attempt = replace(
        last_attempt,
        finished_at=config.get_timestamp(),
        failure_kind=failure_kind,
        failure_count=previous_count + 1,
        backoff_seconds=backoff_seconds,
        error=sanitize_text(str(error)),
    )
    repository.save_attempt(source.id, attempt)


def _record_completion(
    config: SyncConfig, repository: SyncStateRepository, source: SyncSource, result: SyncResult
) -> None:
    """Store `result` without a backoff: its `error` concerns one calendar, not the source."""
    timestamp = config.get_timestamp()
    is_success = not result.error and not result.confirmation_prompts
    item_errors = [*result.push_errors, *result.item_errors][:_MAX_STORED_ITEM_ERRORS]
    attempt = SyncAttempt(
        finished_at=timestamp,
        last_success_at=timestamp if is_success else source.last_attempt.last_success_at,
        failure_kind=FailureKind.FAILED if result.error else FailureKind.NONE,
        error=sanitize_text(result.error),
        item_errors=tuple(map(sanitize_text, item_errors)),
    )
    repository.save_attempt(source.id, attempt)


def _has_calendars_to_sync(repository: SyncStateRepository, source: SyncSource) -> bool:
    """Return False if `source` is a single calendar, and that has been deleted locally."""
    return bool(source.discovery_root) or not repository.links.list_dangling_links(source.id)


@contextmanager
def _use_database_copy(config: SyncConfig) -> Iterator[SyncConfig]:
    """Yield `config` with a temporary copy of the database, which makes a dry run's plan exact."""
    with TemporaryDirectory(prefix="tact-") as directory:
        copy_path = Path(directory, config.database_path.name)
        with open_state_repository(config.database_path) as repository:
            copy_database(repository.connection, copy_path)
        yield replace(config, database_path=copy_path)
