"""The delivery loop that the app and the service share."""

import logging
import threading
from collections.abc import Callable
from datetime import date, datetime
from typing import NoReturn

from filelock import BaseFileLock, Timeout

from tactful.assistant.activity.app_presence import delete_dead_presences
from tactful.assistant.activity.tracker import ActivityTracker
from tactful.assistant.delivery.alerts import AlertQueue
from tactful.assistant.delivery.backfill import backfill_features
from tactful.assistant.delivery.failure_reporter import FailureReporter
from tactful.assistant.delivery.lifecycle import DeliveryLifecycle
from tactful.assistant.delivery.messages import build_failure_message
from tactful.assistant.delivery.policy import DeliveryPolicy
from tactful.assistant.delivery.processor import AlertProcessor
from tactful.assistant.delivery.sender import DeliverySender, MessageCallback
from tactful.assistant.delivery.stale_source_notifier import StaleSourceNotifier
from tactful.assistant.profile.calendar_renames import apply_calendar_renames
from tactful.assistant.services import AssistantServices
from tactful.assistant.storage.rebuilder import MIN_RETRY_SECONDS, ModelUnavailableError
from tactful.assistant.storage.recovery import FallbackDatabaseError, create_fallback_database
from tactful.assistant.storage.repositories.state import StateKey
from tactful.assistant.storage.retention import prune_history
from tactful.calendar_store.database.backups import require_daily_backup
from tactful.calendar_store.database.errors import CorruptDatabaseError
from tactful.calendar_store.database.files import get_inode
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.storage.migrations import CALENDAR_SCHEMA
lazy from tactful.assistant.channels.dispatcher import ChannelDispatcher
lazy from tactful.assistant.system.memory import release_free_memory

logger = logging.getLogger(__name__)


class ReminderScheduler:
    """Decides and delivers alerts while this process holds `lock`. Use it from one thread.

    A sleep does not count time spent in suspend, so the loop reads the clock at least every
    `poll_interval_seconds`.
    """

    def __init__(
        self,
        *,
        services: AssistantServices,
        reader: CalendarReader,
        tracker: ActivityTracker,
        dispatcher: ChannelDispatcher,
        formatter: DateFormatter,
        lock: BaseFileLock,
        poll_interval_seconds: float = 1.0,
    ) -> None:
        database = services.database
        policy = DeliveryPolicy(services.profile, reader, formatter)
        lifecycle = DeliveryLifecycle(
            database=database,
            reader=reader,
            tracker=tracker,
            policy=policy,
            feedback=services.feedback,
        )
        self.lock = lock
        self._database = database
        self._profile = services.profile
        self._state = services.state
        self._reader = reader
        self._tracker = tracker
        self._dispatcher = dispatcher
        self._poll_interval_seconds = poll_interval_seconds
        self._queue = AlertQueue(reader, database)
        self._processor = AlertProcessor(
            database=database, reader=reader, tracker=tracker, queue=self._queue, policy=policy
        )
        self._sender = DeliverySender(
            database=database,
            reader=reader,
            lifecycle=lifecycle,
            feedback=services.feedback,
            dispatcher=dispatcher,
            formatter=formatter,
        )
        self._stale_notifier = StaleSourceNotifier(reader, services.state, dispatcher.send_message)
        self._calendar_inode = get_inode(reader.path)
        self._is_backfill_done = not services.config.learning
        self._revisions: tuple[object, object] | None = None
        self._preparation_key: tuple[object, ...] | None = None
        self._backup_date: date | None = None

    def run_loop(
        self,
        stop_event: threading.Event,
        on_failure: Callable[[Exception], None],
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        """Run until `stop_event` is set, `should_stop` is true, or the calendar file is replaced.

        After a replacement, the caller needs a new scheduler. A failure is passed to `on_failure`
        once, and the loop continues.
        """
        failure_reporter = FailureReporter(on_failure, self._dispatcher.send_message)
        while not (stop_event.is_set() or should_stop() or self._is_calendar_file_replaced()):
            try:
                if self.run_once():
                    self._prepare_models()
                failure_reporter.clear_failures()
            except Exception as error:
                failure_reporter.report_failure(error)
            stop_event.wait(self._compute_sleep_seconds())

    def run_once(
        self, *, allow_deferral: bool = True, on_undelivered: MessageCallback | None = None
    ) -> bool:
        """Deliver what is due and return True, or return False if another process has the lock.

        If the assistant's database is corrupt, deliver from the fallback database, and then raise
        `FallbackDatabaseError`. `on_undelivered` is that of `DeliverySender.send_pending`.
        """
        if not self._try_acquire_lock():
            return False
        try:
            self._run_pipeline(allow_deferral, on_undelivered)
        except CorruptDatabaseError as error:
            if error.path not in (self._database.path, self._database.fallback_path):
                raise
            create_fallback_database(self._database)
            self._run_pipeline(allow_deferral, on_undelivered)
        if self._database.fallback_path.exists():
            self._raise_fallback_error()
        return True

    def close(self) -> None:
        self._dispatcher.close()
        self._tracker.close()
        self._reader.close()
        self.lock.release()

    def _run_pipeline(self, allow_deferral: bool, on_undelivered: MessageCallback | None) -> None:
        now = self._database.clock()
        database_revisions = (self._reader.get_revision(), self._database.get_revision())
        if database_revisions != self._revisions:
            apply_calendar_renames(self._database, self._reader.list_calendars())
            self._revisions = database_revisions
        try:
            self._tracker.poll_sensors(now.timestamp())
        except Exception:  # a failing sensor must not block a reminder
            logger.exception("Polling the sensors failed")
        self._processor.process_due_alerts(now, allow_deferral=allow_deferral)
        self._sender.send_pending(now, on_undelivered)
        self._stale_notifier.send_due_warning(now)
        self._run_daily_maintenance(now)
        if not self._is_backfill_done:
            self._is_backfill_done = backfill_features(self._database, self._reader)

    def _prepare_models(self) -> None:
        """Update the models ahead of time, so that they delay no reminder.

        The interruption model is updated at once, because commands read it too. The usage model is
        loaded only if a reminder is due within minutes.
        """
        timestamp = self._database.get_timestamp()
        has_upcoming_alert = self._queue.find_next_due_time(timestamp) is not None
        # The key also changes with time, so that a failed rebuild is retried.
        preparation_key = (self._revisions, has_upcoming_alert, timestamp // MIN_RETRY_SECONDS)
        if preparation_key == self._preparation_key:
            return
        self._preparation_key = preparation_key
        try:
            if has_upcoming_alert and self._tracker.reading.program:
                self._tracker.get_usage_model()
            if not self._profile.schedule_update():
                self._profile.list_learned_rules(should_wait=False)
            if has_upcoming_alert:
                release_free_memory()
        except ModelUnavailableError:
            pass  # the finished rebuild changes the database's revision, which repeats this
        except Exception:  # the decision logs this failure as an error when it meets it
            logger.debug("Preparing the models failed", exc_info=True)

    def _compute_sleep_seconds(self) -> float:
        timestamp = self._database.get_timestamp()
        wake_times = (self._queue.find_next_due_time(timestamp), self._sender.next_run_at)
        delays_seconds = [
            wake_timestamp - timestamp
            for wake_timestamp in wake_times
            if wake_timestamp is not None and wake_timestamp > timestamp
        ]
        return min([self._poll_interval_seconds, *delays_seconds])

    def _try_acquire_lock(self) -> bool:
        if self.lock.is_locked:
            return True
        try:
            self.lock.acquire(timeout=0)
        except Timeout:
            return False
        return True

    def _is_calendar_file_replaced(self) -> bool:
        return get_inode(self._reader.path) != self._calendar_inode

    def _run_daily_maintenance(self, now: datetime) -> None:
        if self._backup_date != now.date():
            self._backup_date = now.date()
            self._database.create_backup()
            prune_history(self._database)
            delete_dead_presences(self._database)
            require_daily_backup(self._reader.path, CALENDAR_SCHEMA, now)

    def _raise_fallback_error(self) -> NoReturn:
        """Raise `FallbackDatabaseError`, after displaying it unless that was done today."""
        error = FallbackDatabaseError(self._database.path)
        today_ordinal = self._database.clock().toordinal()
        is_warning_due = self._state.get_value(StateKey.FALLBACK_WARNING_DAY) != today_ordinal
        if is_warning_due and self._dispatcher.send_message(build_failure_message(error)):
            self._state.set_value(StateKey.FALLBACK_WARNING_DAY, today_ordinal)
        raise error
