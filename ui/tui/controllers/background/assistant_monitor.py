"""The app's exchange with whichever process delivers reminders, through the assistant's tables."""

import threading
import time
from contextlib import closing
from datetime import datetime
from functools import partial

from tactful.assistant.models import AppPresence
from tactful.ui.tui.controllers.assistant.presence import PresenceTracker
from tactful.ui.tui.controllers.assistant.reminders import ReminderController
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.core.worker import ResourceFactory
lazy from tactful.assistant.activity.app_presence import PresencePublisher
lazy from tactful.assistant.delivery.demotion import demote_interruptions
lazy from tactful.assistant.services import AssistantServices

_POLL_SECONDS = 0.25
_IDLE_POLL_SECONDS = 1.0
_IDLE_SECONDS = 10  # without input
# The minimum interval between two updates of the same task, so that paging causes few writes.
_PUBLISH_INTERVAL_SECONDS = 2.0


class AssistantMonitor:
    """Publishes the app's presence, and polls the inbox for deliveries and quiet time."""

    def __init__(
        self,
        host: ControllerHost,
        reminders: ReminderController,
        presence_tracker: PresenceTracker,
        open_services: ResourceFactory[AssistantServices],
        opened_at: float,
    ) -> None:
        self._host = host
        self._reminders = reminders
        self._presence_tracker = presence_tracker
        self._open_services = open_services
        self._opened_at = opened_at
        self.first_presence_event = threading.Event()
        """Set once a presence has been published, or the monitor has failed or stopped."""
        self.published_presence: AppPresence | None = None
        self._last_publish_time = 0.0

    def run_loop(self, stop_event: threading.Event) -> None:
        try:
            with self._open_services() as services:
                self._poll_database(services, stop_event)
        finally:
            self.published_presence = None
            self.first_presence_event.set()

    def _poll_database(self, services: AssistantServices, stop_event: threading.Event) -> None:
        database = services.database
        last_version = None
        with closing(PresencePublisher(database)) as publisher:
            while not stop_event.is_set():
                self._publish_presence(publisher)
                # Deliveries and quiet time also expire without a write, so read them every minute.
                version = (database.get_revision(), database.get_timestamp() // 60)
                if version != last_version:
                    last_version = version
                    self._read_deliveries(services)
                    self._update_badges(services)
                stop_event.wait(self._get_poll_seconds(database.get_timestamp()))

    def _get_poll_seconds(self, timestamp: float) -> float:
        presence = self._presence_tracker.current_presence
        is_idle = presence is not None and timestamp - presence.last_input_at > _IDLE_SECONDS
        return _IDLE_POLL_SECONDS if is_idle else _POLL_SECONDS

    def _publish_presence(self, publisher: PresencePublisher) -> None:
        presence = self._presence_tracker.current_presence
        if presence is not None and self._should_publish(presence):
            publisher.publish_presence(presence)
            self.published_presence = presence
            self._last_publish_time = time.monotonic()
            self.first_presence_event.set()

    def _should_publish(self, presence: AppPresence) -> bool:
        previous_presence = self.published_presence
        if previous_presence is None:
            return True
        if presence == previous_presence:
            return False
        return (
            presence.task != previous_presence.task
            or presence.is_focused != previous_presence.is_focused
            or time.monotonic() - self._last_publish_time > _PUBLISH_INTERVAL_SECONDS
        )

    def _read_deliveries(self, services: AssistantServices) -> None:
        pending_ids = [delivery.id for delivery in self._reminders.pending_interruptions]
        # A rule can also come from the inbox, a desktop notification or `tact feedback`.
        resolved_ids = set(pending_ids) - demote_interruptions(services.profile, pending_ids)
        deliveries = services.deliveries.list_pending_for_app(self._opened_at)
        self._host.schedule_call(
            partial(self._reminders.update_deliveries, deliveries, resolved_ids)
        )

    def _update_badges(self, services: AssistantServices) -> None:
        unread_count = services.deliveries.count_unread_deliveries()
        inbox_text = f"✉ {unread_count}" if unread_count else ""
        self._host.schedule_call(partial(self._host.set_badge, "inbox", inbox_text))

        now = services.database.clock()
        quiet_until = datetime.fromtimestamp(services.state.get_quiet_until(), now.tzinfo)
        quiet_text = ""
        if quiet_until.timestamp() > now.timestamp():
            formatter = self._host.display_config.formatter
            quiet_text = f"quiet until {formatter.format_time(quiet_until)}"
        self._host.schedule_call(partial(self._host.set_badge, "quiet", quiet_text))
