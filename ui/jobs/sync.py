"""Sync operations as jobs."""

from collections.abc import Callable
from copy import replace
from functools import partial

from tactful.calendar_store.models import ProgressCallback
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_sync_config
from tactful.ui.jobs.runner import SUBPROCESS_ITEM_THRESHOLD, run_job
lazy from tactful.calendar_store.sync.backends.registry import get_capabilities
lazy from tactful.calendar_store.sync.config import SyncConfig
lazy from tactful.calendar_store.sync.engine.run_context import SyncOptions
lazy from tactful.calendar_store.sync.service import estimate_parse_count, sync_source
lazy from tactful.calendar_store.sync.state import SyncSource


def run_sync_operation[Result](
    operation: Callable[[SyncConfig], Result],
    environment: Environment,
    on_progress: ProgressCallback,
) -> Result:
    """Adapt any function of a `SyncConfig` to the signature of a job."""
    return operation(create_sync_config(environment))


def sync_source_in_background(
    environment: Environment, config: SyncConfig, source: SyncSource, options: SyncOptions
) -> None:
    """Sync `source` for a `SyncScheduler`, in a subprocess if many items have to be parsed.

    A changed feed is parsed completely, which costs as much as importing it.
    """
    if estimate_parse_count(config, source) <= SUBPROCESS_ITEM_THRESHOLD:
        sync_source(config, source, options)
    else:
        sync_source_in_subprocess(environment, config, source, options)


def sync_source_in_subprocess(
    environment: Environment, config: SyncConfig, source: SyncSource, options: SyncOptions
) -> None:
    """Sync `source` for a `SyncScheduler`, without loading 23 MB of libraries into this process.

    The cached password passes both ways through the job's pipe, so a vault is unlocked only once.
    """
    password = config.credentials.find_cached_password(source.credential_key)
    if password is None and get_capabilities(source.kind).has_login:
        # This records the error of the scheduler's lookup. A subprocess would prompt again.
        sync_source(config, source, options)
        return
    on_progress = partial(options.on_progress, source.name) if options.on_progress else None
    job = partial(_sync_with_password, source, replace(options, on_progress=None), password)
    password = run_job(environment, job, use_subprocess=True, on_progress=on_progress)
    config.credentials.cache_password(source.credential_key, password)


def _sync_with_password(
    source: SyncSource,
    options: SyncOptions,
    password: str | None,
    environment: Environment,
    on_progress: ProgressCallback,
) -> str | None:
    """Return the cached password, which a rejection evicts and a token refresh replaces."""

    def forward_progress(calendar_name: str, done_count: int, total_count: int) -> None:
        on_progress(done_count, total_count)

    config = create_sync_config(environment)
    config.credentials.cache_password(source.credential_key, password)
    sync_source(config, source, replace(options, on_progress=forward_progress))
    return config.credentials.find_cached_password(source.credential_key)
