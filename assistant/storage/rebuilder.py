"""Runs a model's full rebuild in the background, through an injected `RebuildRunner`."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future

from tactful.assistant.models import ModelName, RebuildRunner
from tactful.calendar_store.errors import TactError, format_error

MIN_RETRY_SECONDS = 60
MAX_RETRY_SECONDS = 3600

type _RebuildFuture = Future[Exception | None]
"""Resolves to the error of a failed rebuild, or to None."""

logger = logging.getLogger(__name__)


class ModelUnavailableError(TactError):
    """The model needs a full rebuild, which is still running or has failed."""


class ModelRebuilder:
    """Calls `run_rebuild` on a daemon thread, one call at a time. Thread-safe.

    `timeout_seconds` is the default of `wait_for_rebuild`.
    """

    def __init__(
        self,
        model_name: ModelName,
        run_rebuild: RebuildRunner,
        *,
        timeout_seconds: float = 120,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._model_name = model_name
        self._run_rebuild = run_rebuild
        self._timeout_seconds = timeout_seconds
        self._clock = clock
        self._lock = threading.Lock()
        self._future: _RebuildFuture | None = None
        self._last_cache_version: Hashable = None
        self._retry_seconds = MIN_RETRY_SECONDS
        self._retry_at = 0.0

    def request_rebuild(self, cache_version: Hashable) -> None:
        """Start a rebuild unless one is running, and return immediately.

        `cache_version` identifies the cache's stale state. If it equals that of the previous
        rebuild, that rebuild failed, and is retried with exponential backoff.
        """
        with self._lock:
            if self._future is not None and not self._future.done():
                return
            if cache_version != self._last_cache_version:
                self._retry_seconds = MIN_RETRY_SECONDS
            elif self._clock() < self._retry_at:
                return
            else:
                self._retry_seconds = min(2 * self._retry_seconds, MAX_RETRY_SECONDS)
            self._last_cache_version = cache_version
            self._retry_at = self._clock() + self._retry_seconds
            self._future = self._start_thread()

    def wait_for_rebuild(self, timeout_seconds: float | None = None) -> None:
        """Wait for the running rebuild or a new one. On failure, raise `ModelUnavailableError`."""
        with self._lock:
            if self._future is None or self._future.done():
                self._future = self._start_thread()
            future = self._future
        try:
            error = future.result(timeout_seconds or self._timeout_seconds)
        except TimeoutError:
            raise ModelUnavailableError(
                f"The '{self._model_name}' model is still being rebuilt. Try again later."
            ) from None
        if error is not None:
            raise ModelUnavailableError(
                f"Cannot rebuild the '{self._model_name}' model. {format_error(error)}"
            ) from error

    def _start_thread(self) -> _RebuildFuture:
        return start_daemon_call(self._execute_rebuild, "model-rebuild")

    def _execute_rebuild(self) -> Exception | None:
        try:
            self._run_rebuild(self._model_name)
        except Exception as error:
            logger.exception("Rebuilding the '%s' model failed", self._model_name)
            return error
        return None


def start_daemon_call[Result](function: Callable[[], Result], thread_name: str) -> Future[Result]:
    """Call `function` on a new thread. An executor's thread would delay the process's exit."""
    future: Future[Result] = Future()

    def resolve_future() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=resolve_future, name=thread_name, daemon=True).start()
    return future
