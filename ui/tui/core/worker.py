"""A background thread that runs calls on one resource in submission order.

Textual's workers cannot be used for this: they are unordered, and are cancelled on exit.
"""

import logging
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from importlib import import_module
from typing import Any

from tactful.ui.tui.core.callbacks import invoke_callback

_logger = logging.getLogger(__name__)

# Two threads that enter a package with circular imports through different modules can deadlock, or
# see it partially initialized. So every thread imports these modules first and in this order, and
# Python's import lock serializes them. The UI thread imports only the first, and only if a series
# is expanded immediately after start-up.
_PRELOADED_MODULES = ("tactful.calendar_store.events.series_adapter", "sqlmodel")

type ResourceFactory[Resource] = Callable[[], AbstractContextManager[Resource]]
type ErrorHandler = Callable[[Exception], object]


def preload_libraries() -> None:
    """Import the libraries with circular imports. Every background thread calls this first."""
    for module_name in _PRELOADED_MODULES:
        import_module(module_name)


class SerialWorker[Resource]:
    """Runs submitted calls one at a time on its own thread, and their callbacks on the UI thread.

    The context manager from `open_resource` is entered and exited on the worker's thread. If it
    fails to open, the call fails, and the next call retries. `schedule` must be thread-safe and
    run a coroutine function on the UI thread, as `App.call_later` does. `on_error` is the default
    error handler, and `before_success` runs after each successful call, before its `on_success`.
    """

    def __init__(
        self,
        name: str,
        open_resource: ResourceFactory[Resource],
        *,
        schedule: Callable[[Callable[[], Awaitable[None]]], object],
        on_error: ErrorHandler,
        before_success: Callable[[], object] | None = None,
    ) -> None:
        self._open_resource = open_resource
        self._schedule = schedule
        self._default_error_handler = on_error
        self._before_success = before_success
        self._executor = ThreadPoolExecutor(1, name, initializer=preload_libraries)
        self._exit_stack = ExitStack()
        # A tuple, because None is a valid resource. It is empty while the resource is closed.
        self._open_resources: tuple[Resource, ...] = ()
        self._unreported_futures: list[Future[Any]] = []
        self._running_callback_count = 0
        self._has_thread = False
        self._is_closed = False
        self.last_submit_time = 0.0
        """The `time.monotonic()` of the latest `submit_call`."""
        self.follow_up: Callable[[Resource], Callable[[], object] | None] | None = None
        """Runs after each successful call. What it returns is called after `on_success`."""

    @property
    def is_idle(self) -> bool:
        """Whether every submitted call and its callbacks have finished."""
        return not self._unreported_futures and not self._running_callback_count

    def submit_call[Result](
        self,
        call: Callable[[Resource], Result],
        on_success: Callable[[Result], object] | None = None,
        *,
        on_error: ErrorHandler | None = None,
        after_error: Callable[[], object] | None = None,
    ) -> None:
        """Queue `call`, unless the worker is closed. Awaitables from the callbacks are awaited.

        `on_error` replaces the default error handler, which also receives an exception raised by
        `on_success`. `after_error` runs after the handler, and only if `call` itself failed.
        """
        if self._is_closed:
            return
        self.last_submit_time = time.monotonic()
        error_handler = on_error or self._default_error_handler
        follow_up_callbacks = []

        def run_call() -> Result:
            resource = self._get_resource()
            return_value = call(resource)
            if self.follow_up and (callback := self.follow_up(resource)):
                follow_up_callbacks.append(callback)
            return return_value

        future = self._enqueue_task(run_call)
        self._unreported_futures.append(future)

        async def run_callbacks() -> None:
            self._unreported_futures.remove(future)
            self._running_callback_count += 1
            try:
                await self._report_result(future, on_success, error_handler, after_error)
                for callback in follow_up_callbacks:
                    await invoke_callback(callback)
            except Exception as callback_error:
                await invoke_callback(error_handler, callback_error)
            finally:
                self._running_callback_count -= 1

        future.add_done_callback(lambda _: self._schedule(run_callbacks))

    async def _report_result[Result](
        self,
        future: Future[Result],
        on_success: Callable[[Result], object] | None,
        error_handler: ErrorHandler,
        after_error: Callable[[], object] | None,
    ) -> None:
        try:
            return_value = future.result()
        except Exception as error:
            await invoke_callback(error_handler, error)
            if after_error is not None:
                await invoke_callback(after_error)
            return
        if self._before_success is not None:
            self._before_success()
        if on_success is not None:
            await invoke_callback(on_success, return_value)

    def preload_resource(self) -> None:
        """Open the resource in the background. A failure is reported by the next call."""
        if not self._is_closed:
            self._enqueue_task(self._get_resource)

    def replace_resource(self, open_resource: ResourceFactory[Resource]) -> None:
        """Close the resource after the queued calls. Later calls use `open_resource`."""

        def switch_factory() -> None:
            self._open_resource = open_resource
            self._close_resource()

        if not self._is_closed:
            self._enqueue_task(switch_factory)

    def close(self, final_call: Callable[[Resource], object] | None = None) -> list[Exception]:
        """Wait for the queued calls, close the resource, and return the unreported errors.

        `final_call` runs last, and only if the resource is open.
        """
        if self._is_closed:
            return []
        self._is_closed = True
        if self._has_thread:
            self._enqueue_task(lambda: self._close_resource(final_call))
        self._executor.shutdown()
        errors = [future.exception() for future in self._unreported_futures]
        return [error for error in errors if isinstance(error, Exception)]

    def _enqueue_task[Result](self, task: Callable[[], Result]) -> Future[Result]:
        self._has_thread = True
        return self._executor.submit(task)

    def _get_resource(self) -> Resource:
        if not self._open_resources:
            self._open_resources = (self._exit_stack.enter_context(self._open_resource()),)
        return self._open_resources[0]

    def _close_resource(self, final_call: Callable[[Resource], object] | None = None) -> None:
        """Log failures, which are not worth a failing exit."""
        try:
            try:
                if final_call is not None and self._open_resources:
                    final_call(self._open_resources[0])
            finally:
                self._open_resources = ()
                self._exit_stack.close()
        except Exception:
            _logger.debug("Failed to close a worker's resource", exc_info=True)
