"""The long-running service: retries after failures, and restarts on new settings or an upgrade."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path

from tactful.assistant.channels.base import ChannelConfig
from tactful.assistant.channels.dispatcher import ChannelDispatcher
from tactful.assistant.channels.registry import CHANNEL_NAMES
from tactful.assistant.delivery.failure_reporter import FailureReporter
from tactful.assistant.models import ChannelMessage
from tactful.assistant.system.desktop_session import SessionWatcher
from tactful.assistant.system.memory import share_heap_between_threads
from tactful.calendar_store.errors import TactError
from tactful.ui.config.environment import Environment, load_environment
from tactful.ui.config.file_watcher import FileWatcher
from tactful.ui.config.paths import resolve_paths
from tactful.ui.config.settings_file import load_settings
from tactful.ui.factories import (
    create_assistant,
    create_dispatcher,
    create_scheduler,
    create_sync_scheduler,
)
from tactful.ui.jobs.sync import sync_source_in_background
from tactful.ui.jobs.training import run_training_job

logger = logging.getLogger(__name__)

_RETRY_DELAY_SECONDS = 1


class ServiceDaemon:
    """Runs the reminder and sync schedulers until SIGTERM or SIGINT."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._variables = variables
        self._executable_path = Path(sys.argv[0])
        self._settings_path = resolve_paths(variables).settings_file
        self._environment: Environment | None = None  # None until the settings are valid
        self._stop_event = threading.Event()
        self._failure_reporter = FailureReporter(_log_failure, self._send_message)
        # Every installation of the package rewrites the executable.
        self._file_watcher = FileWatcher(self._executable_path, self._settings_path)
        self._session_watcher = SessionWatcher(variables)
        self._is_restart_pending = False

    def run_until_stopped(self) -> None:
        """Report and retry failures, since the user would not notice that the service exited."""
        gc.enable()
        share_heap_between_threads()
        for signal_number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(signal_number, lambda *_: self._stop_event.set())
        while not self._stop_event.is_set():
            if self._should_restart():
                os.execve(self._executable_path, sys.argv, self._session_watcher.variables)
            try:
                self._environment = self._environment or load_environment(self._variables)
                self._run_schedulers(self._environment)
                self._failure_reporter.clear_failures()
            except (TactError, OSError) as error:
                self._failure_reporter.report_failure(error)
                self._stop_event.wait(_RETRY_DELAY_SECONDS)

    def _run_schedulers(self, environment: Environment) -> None:
        run_rebuild = partial(run_training_job, environment)
        with (
            create_assistant(environment, run_rebuild=run_rebuild) as services,
            create_scheduler(environment, services, sys.stdout) as reminder_scheduler,
        ):
            sync_function = partial(sync_source_in_background, environment)
            sync_scheduler = create_sync_scheduler(environment, sync_function)
            sync_scheduler.start_thread()
            try:
                reminder_scheduler.run_loop(self._stop_event, _log_failure, self._should_restart)
            finally:
                sync_scheduler.stop_thread()

    def _should_restart(self) -> bool:
        """Return whether the executable, settings or desktop session changed and are usable."""
        has_changed = self._file_watcher.has_changed() or self._session_watcher.has_changed()
        if has_changed and self._executable_path.exists():
            try:
                load_settings(self._settings_path, self._variables)
            except TactError as error:
                self._failure_reporter.report_failure(error)
            else:
                self._is_restart_pending = True
        return self._is_restart_pending

    def _send_message(self, message: ChannelMessage) -> str | None:
        if self._environment:
            with create_dispatcher(self._environment, sys.stdout) as dispatcher:
                return dispatcher.send_message(message)
        # The settings cannot be loaded, so the default channels have to report that.
        config = ChannelConfig(environ=self._variables, terminal=sys.stdout)
        with closing(ChannelDispatcher(CHANNEL_NAMES, config)) as dispatcher:
            return dispatcher.send_message(message)


def _log_failure(error: Exception) -> None:
    logger.error("tact: %s", error, exc_info=None if isinstance(error, TactError) else error)
