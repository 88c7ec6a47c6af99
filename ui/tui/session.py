"""Constructs the app with its workers, controllers and threads.

Imports are lazy, so the first frame waits only for the calendar's state and views.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cached_property, partial
from typing import Any

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.ui import factories
from tactful.ui.config.environment import Environment
from tactful.ui.config.file_watcher import FileWatcher
from tactful.ui.tui.core.display_config import create_display_config
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.views.view_set import ViewSet
lazy from tactful.assistant.models import RebuildRunner
lazy from tactful.assistant.prediction.service import PredictionService
lazy from tactful.assistant.services import AssistantServices
lazy from tactful.calendar_store.sync.config import SyncConfig
lazy from tactful.calendar_store.sync.scheduler import SyncScheduler
lazy from tactful.ui.jobs.sync import sync_source_in_subprocess
lazy from tactful.ui.jobs.training import run_proposal_job
lazy from tactful.ui.tui.app import TactApp
lazy from tactful.ui.tui.controllers.assistant.prediction import PredictionTiming
lazy from tactful.ui.tui.controllers.background.assistant_monitor import AssistantMonitor
lazy from tactful.ui.tui.controllers.background.environment_monitor import EnvironmentMonitor
lazy from tactful.ui.tui.controllers.background.forecast_monitor import ForecastMonitor
lazy from tactful.ui.tui.controllers.background.sync_monitor import SyncMonitor
lazy from tactful.ui.tui.controllers.background.task_thread import TaskThread
lazy from tactful.ui.tui.controllers.controller_set import ControllerSet, create_controllers
lazy from tactful.ui.tui.controllers.resources import PredictionResources, SharedResource, WorkerSet
lazy from tactful.ui.tui.core.messages import ErrorOccurred
lazy from tactful.ui.tui.core.worker import ResourceFactory, SerialWorker

_PRESENCE_TIMEOUT_SECONDS = 3.0
# Only the UI thread reads these. A change of any other setting restarts the background tasks.
_DISPLAY_SETTING_NAMES = frozenset(
    {"theme", "keys", "view", "hide_declined", "second_zone", "extra_zones", "week_numbers"}
)


class AppSession:
    """One run of the app. It owns the current `Environment` and all resources opened from it.

    The app, workers and threads are created on first use, on the UI thread, and closed in reverse
    order.

    Without `run_rebuild`, models are trained in this process. `prediction_timing` and
    `monotonic_clock` determine what counts as a pause in the user's input.
    """

    def __init__(
        self,
        environment: Environment,
        *,
        run_rebuild: RebuildRunner | None = None,
        on_first_frame: Callable[[], object] | None = None,
        prediction_timing: PredictionTiming | None = None,
        monotonic_clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.environment = environment
        self._run_rebuild = run_rebuild
        self._prediction_timing = prediction_timing
        self._monotonic_clock = monotonic_clock
        self._settings_watcher = FileWatcher(environment.paths.settings_file)
        self._opened_at = environment.clock().timestamp()
        self._threads: tuple[TaskThread, ...] = ()
        self._exit_stack = ExitStack()
        self._on_first_frame = on_first_frame
        self._startup_errors: list[TactError] = []
        self._on_read_error: Callable[[TactError], object] = self._startup_errors.append
        self.initial_display_config = create_display_config(environment)
        self.state = CalendarState(
            reader=factories.build_reader(environment),
            settings=environment.settings,
            clock=environment.clock,
            on_error=lambda error: self._on_read_error(error),
        )
        # `enter_context` would import `inspect` before the first frame.
        self._exit_stack.callback(lambda: self.state.reader.close())
        self.state.interruption_marks = factories.load_interruption_marks(environment)
        self.views = ViewSet(self.state, environment.formatter)

    @cached_property
    def app(self) -> TactApp:
        """The first access imports Textual."""
        app = TactApp(
            self.initial_display_config,
            self.state,
            self.views,
            create_controllers=self._create_controllers,
            on_first_frame=self._on_first_frame,
        )
        self._on_read_error = lambda error: app.post_message(ErrorOccurred(error))
        for error in self._startup_errors:
            self._on_read_error(error)
        return app

    def start_threads(self) -> None:
        """Start delivering reminders, monitoring the inbox, forecasting and syncing."""
        self.app.refresh_data()  # computes the first presence
        self._threads = (
            self.delivery_thread,
            self._create_thread("assistant-monitor", self.assistant_monitor.run_loop),
            self._create_thread("forecast-monitor", self._forecast_monitor.run_loop),
            self._create_thread("sync-monitor", self._sync_monitor.run_loop),
        )
        self._exit_stack.callback(self._stop_threads)
        for thread in self._threads:
            thread.start_thread()

    def close(self) -> None:
        """Wait for the queued changes. Raise `TactError` if one failed without being reported."""
        self._exit_stack.close()

    @cached_property
    def workers(self) -> WorkerSet:
        return WorkerSet(
            editor=self._create_write_worker(
                "editor", partial(factories.create_editor, self.environment)
            ),
            assistant=self._create_write_worker("assistant", self._services.acquire_resource),
            sync=self._create_write_worker("sync", lambda: nullcontext(self.environment)),
            reader=self._create_reader_worker(),
            prediction=SerialWorker(
                "prediction",
                self._open_prediction_resources,
                schedule=self.app.call_later,
                on_error=self.app.host.show_error,
            ),
        )

    @cached_property
    def environment_monitor(self) -> EnvironmentMonitor:
        return EnvironmentMonitor(
            self.app.host, self._settings_watcher, lambda: self.environment, self._apply_environment
        )

    @cached_property
    def delivery_thread(self) -> TaskThread:
        return self._create_thread("delivery", self._deliver_reminders)

    @cached_property
    def assistant_monitor(self) -> AssistantMonitor:
        controllers = self.app.load_controllers()
        return AssistantMonitor(
            self.app.host,
            controllers.reminders,
            controllers.presence,
            self._services.acquire_resource,
            self._opened_at,
        )

    @cached_property
    def _forecast_monitor(self) -> ForecastMonitor:
        return ForecastMonitor(
            self.app.host,
            self.app.load_controllers().advice,
            self._services.acquire_resource,
            self._open_reader,
            lambda: run_proposal_job(
                self.environment, use_subprocess=self._run_rebuild is not None
            ),
        )

    @cached_property
    def _sync_monitor(self) -> SyncMonitor:
        return SyncMonitor(
            self.app.host,
            create_scheduler=self._create_sync_scheduler,
            create_sync_config=self._create_sync_config,
            open_reader=self._open_reader,
        )

    @cached_property
    def _services(self) -> SharedResource[AssistantServices]:
        """Shared by all threads, so that the scheduler and the profile dialog use one model."""
        services = SharedResource(self._bind_services_factory())
        self._exit_stack.callback(services.close)
        return services

    def _create_controllers(self) -> ControllerSet:
        controllers = create_controllers(
            self.app.host,
            self.state,
            self.views,
            self.workers,
            get_environment=lambda: self.environment,
            apply_environment=self._apply_environment,
            open_reader=self._open_reader,
            create_sync_config=self._create_sync_config,
            request_sync=self._sync_monitor.request_sync,
            prediction_timing=self._prediction_timing or PredictionTiming(),
            monotonic_clock=self._monotonic_clock,
        )
        self._exit_stack.callback(controllers.prediction.close)
        return controllers

    def _apply_environment(self, environment: Environment, should_reopen: bool = False) -> None:
        """Use `environment` from now on. If this raises `TactError`, nothing has changed.

        Resources are replaced only if `should_reopen`, or if a setting that they read has changed.
        """
        display_config = create_display_config(environment)
        changed_names = environment.settings.find_changes(self.environment.settings).keys()
        reader = factories.build_reader(environment)
        self.state.reader.close()
        self.environment = environment
        self.state.clock = environment.clock
        self.state.replace_reader(reader, environment.settings)
        self.views.set_formatter(environment.formatter)
        self.app.host.apply_display_config(display_config)
        if should_reopen or changed_names - _DISPLAY_SETTING_NAMES:
            self._replace_resources()
        self.app.refresh_data()

    def _replace_resources(self) -> None:
        environment = self.environment
        self._services.replace_resource(self._bind_services_factory())
        self.workers.editor.replace_resource(partial(factories.create_editor, environment))
        self.workers.assistant.replace_resource(self._services.acquire_resource)
        self.workers.sync.replace_resource(lambda: nullcontext(environment))
        self.workers.reader.replace_resource(self._open_reader)
        self.workers.prediction.replace_resource(self._open_prediction_resources)
        for thread in self._threads:
            thread.restart_task()

    def _bind_services_factory(self) -> ResourceFactory[AssistantServices]:
        return partial(factories.create_assistant, self.environment, run_rebuild=self._run_rebuild)

    def _create_write_worker[Resource](
        self, name: str, open_resource: ResourceFactory[Resource]
    ) -> SerialWorker[Resource]:
        worker = SerialWorker(
            name,
            open_resource,
            schedule=self.app.call_later,
            on_error=self._report_write_error,
            before_success=self.app.refresh_data,
        )
        self._exit_stack.callback(_close_write_worker, worker)
        return worker

    def _create_reader_worker(self) -> SerialWorker[CalendarReader]:
        worker = SerialWorker(
            "reader",
            self._open_reader,
            schedule=self.app.call_later,
            on_error=self.app.host.show_error,
        )
        self._exit_stack.callback(worker.close)
        return worker

    def _report_write_error(self, error: Exception) -> None:
        self.app.load_controllers().prediction.record_error(error)
        self.app.host.show_error(error)

    def _create_thread(self, name: str, task: Callable[[threading.Event], None]) -> TaskThread:
        return TaskThread(name, task, self._report_thread_error)

    def _report_thread_error(self, error: Exception) -> None:
        self.environment_monitor.record_error(error)
        self.app.call_later(self.app.host.show_error, error)

    def _stop_threads(self) -> None:
        for thread in self._threads:
            thread.request_stop()
        for thread in self._threads:
            thread.join_thread()

    def _deliver_reminders(self, stop_event: threading.Event) -> None:
        # The first decision should already know the user's task.
        self.assistant_monitor.first_presence_event.wait(_PRESENCE_TIMEOUT_SECONDS)
        if stop_event.is_set():
            return
        with (
            self._services.acquire_resource() as services,
            factories.create_scheduler(
                self.environment, services, self.app.host, should_print_text=False
            ) as scheduler,
        ):
            scheduler.run_loop(stop_event, self._report_thread_error)

    def _open_reader(self) -> AbstractContextManager[CalendarReader]:
        return factories.open_reader(self.environment)

    @contextmanager
    def _open_prediction_resources(self) -> Iterator[PredictionResources]:
        with self._services.acquire_resource() as services, self._open_reader() as reader:
            service = PredictionService(
                services.database,
                is_learning_enabled=self.environment.settings.learning,
                run_rebuild=services.run_rebuild,
            )
            yield PredictionResources(service=service, reader=reader)

    def _create_sync_config(self) -> SyncConfig:
        return factories.create_sync_config(self.environment)

    def _create_sync_scheduler(self) -> SyncScheduler:
        sync_function = partial(sync_source_in_subprocess, self.environment)
        return factories.create_sync_scheduler(self.environment, sync_function)


def _close_write_worker(worker: SerialWorker[Any]) -> None:
    unreported_errors = worker.close()
    if unreported_errors:
        raise TactError(f"Your last change was not saved. {unreported_errors[0]}")
