"""Background sync, and its status in the header."""

import threading
from collections.abc import Callable
from functools import partial

from tactful.calendar_store.queries.reader import CalendarReader
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.core.worker import ResourceFactory
lazy from tactful.calendar_store.sync.config import SyncConfig
lazy from tactful.calendar_store.sync.scheduler import SyncScheduler
lazy from tactful.calendar_store.sync.status import list_source_statuses
lazy from tactful.ui.tui.screens.accounts.sync_status import format_sync_badge

_POLL_SECONDS = 1.0


class SyncMonitor:
    """Runs the sync scheduler, and updates the sync badge when the calendar database changes."""

    def __init__(
        self,
        host: ControllerHost,
        *,
        create_scheduler: Callable[[], SyncScheduler],
        create_sync_config: Callable[[], SyncConfig],
        open_reader: ResourceFactory[CalendarReader],
    ) -> None:
        self._host = host
        self._create_scheduler = create_scheduler
        self._create_sync_config = create_sync_config
        self._open_reader = open_reader
        self._scheduler: SyncScheduler | None = None

    def request_sync(self) -> bool:
        """Sync all sources now. Return False if the scheduler is not running."""
        scheduler = self._scheduler
        if scheduler is None:
            return False
        scheduler.request_sync()
        return True

    def run_loop(self, stop_event: threading.Event) -> None:
        scheduler = self._create_scheduler()
        scheduler.start_thread()
        self._scheduler = scheduler
        try:
            self._poll_status(stop_event)
        finally:
            self._scheduler = None
            scheduler.stop_thread()

    def _poll_status(self, stop_event: threading.Event) -> None:
        config = self._create_sync_config()
        last_revision = None
        with self._open_reader() as reader:
            while not stop_event.is_set():
                # A source also becomes stale without a write, so read the status every minute.
                revision = (reader.get_revision(), config.get_timestamp() // 60)
                if revision != last_revision:
                    last_revision = revision
                    self._update_badge(config, reader)
                stop_event.wait(_POLL_SECONDS)

    def _update_badge(self, config: SyncConfig, reader: CalendarReader) -> None:
        today = config.clock().date()
        formatter = self._host.display_config.formatter
        text = format_sync_badge(list_source_statuses(config), formatter, today)
        stale_names = [
            source.name
            for source in reader.list_stale_sources()
            if source.is_failing(config.get_timestamp())
        ]
        if stale_names:
            subject = stale_names[0] if len(stale_names) == 1 else f"{len(stale_names)} sources"
            text = f"{subject} out of date: {text}"
        self._host.schedule_call(partial(self._host.set_badge, "show_sync", text))
