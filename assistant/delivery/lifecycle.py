"""The status changes of deliveries that time and calendar edits cause."""

from datetime import datetime

from tactful.assistant.activity.app_presence import find_foreground_app
from tactful.assistant.activity.tracker import ActivityTracker
from tactful.assistant.delivery.alerts import reconstruct_alert
from tactful.assistant.delivery.feedback import FeedbackService
from tactful.assistant.delivery.policy import DeliveryPolicy, create_notification
from tactful.assistant.delivery.reminder_repeater import ReminderRepeater
from tactful.assistant.delivery.reminders import LOOKBACK_SECONDS
from tactful.assistant.features.calendar_cache import CalendarCache
from tactful.assistant.features.extraction import extract_context
from tactful.assistant.models import IMMINENT_SECONDS, Delivery, DeliveryStatus
from tactful.assistant.profile.title_rules import delete_expired_rules
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.repositories.deliveries import DeliveryRepository
from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.profiling import Decision, Modality

_NOTIFICATION_LAPSE_SECONDS = 3600  # after this, an unanswered notification counts as ignored


class DeliveryLifecycle:
    """Reopens snoozed and unseen deliveries, closes ignored ones, and withdraws obsolete ones."""

    def __init__(
        self,
        *,
        database: AssistantDatabase,
        reader: CalendarReader,
        tracker: ActivityTracker,
        policy: DeliveryPolicy,
        feedback: FeedbackService,
    ) -> None:
        self._database = database
        self._deliveries = DeliveryRepository(database)
        self._reader = reader
        self._tracker = tracker
        self._policy = policy
        self._feedback = feedback
        self._reminder_repeater = ReminderRepeater(database, policy)
        self._calendar_revision: int | None = None
        self._updated_at = 0.0

    def update_statuses(self, now: datetime) -> list[Delivery]:
        """Apply all status changes that are due, and return the open and snoozed deliveries."""
        timestamp = now.timestamp()
        calendar_revision = self._reader.get_revision()
        was_clock_set_back = timestamp < self._updated_at
        if calendar_revision != self._calendar_revision or was_clock_set_back:
            decision = create_notification("The clock was ahead, so it will come again.")
            self._deliveries.snooze_premature_reminders(decision, LOOKBACK_SECONDS)
            self._reconcile_with_calendar(timestamp)
        if timestamp // SECONDS_PER_DAY != self._updated_at // SECONDS_PER_DAY:
            delete_expired_rules(self._database)
        self._calendar_revision = calendar_revision
        self._updated_at = timestamp
        lapsed_ids = set()
        for delivery in self._deliveries.list_active_deliveries():
            if delivery.snoozed_until is not None and delivery.snoozed_until <= timestamp:
                self._end_snooze(delivery, delivery.snoozed_until, now)
            elif self._reminder_repeater.is_pending(delivery, timestamp):
                self._reminder_repeater.reopen_if_started(delivery, now)
            elif delivery.status is DeliveryStatus.OPEN and _has_lapsed(delivery, timestamp):
                lapsed_ids.add(delivery.id)
        if lapsed_ids:
            self._feedback.mark_lapsed(lapsed_ids)
        return self._deliveries.list_active_deliveries()

    def _reconcile_with_calendar(self, timestamp: float) -> None:
        """Withdraw the deliveries of removed events, and restore them after an undo."""
        for delivery in self._deliveries.list_unexpired_deliveries(timestamp):
            is_scheduled = not delivery.event_key or self._reader.is_scheduled(delivery.event_key)
            is_withdrawn = delivery.status is DeliveryStatus.WITHDRAWN
            if is_withdrawn and is_scheduled:
                self._deliveries.mark_snoozed(delivery.id, delivery.snoozed_until or timestamp)
            elif not is_withdrawn and not is_scheduled:
                self._deliveries.set_status(delivery.id, DeliveryStatus.WITHDRAWN)

    def _end_snooze(self, delivery: Delivery, snoozed_until: float, now: datetime) -> None:
        """Reopen `delivery`. An interruption stays one, unless a stated preference applies now."""
        expires_at = max(delivery.expires_at, snoozed_until + IMMINENT_SECONDS)
        alert = reconstruct_alert(delivery)._replace(expires_at=expires_at)
        presence = find_foreground_app(self._database)
        context = extract_context(
            CalendarCache(self._reader), alert, presence, self._tracker.reading.program
        )
        if delivery.modality is Modality.INTERRUPTION:
            previous_decision = Decision(modality=delivery.modality, reason=delivery.reason)
            decision = self._policy.find_stated_decision(context, now) or previous_decision
        else:
            decision = self._policy.decide_modality(alert, context, now)
        self._deliveries.reopen_delivery(
            delivery.id,
            self._policy.get_storable_context(context),
            decision,
            raised_at=now.timestamp(),
            expires_at=expires_at,
        )


def _has_lapsed(delivery: Delivery, timestamp: float) -> bool:
    if delivery.shown_at is None:
        return False
    if delivery.modality is Modality.INTERRUPTION:
        return timestamp > max(delivery.expires_at, delivery.shown_at + IMMINENT_SECONDS)
    return timestamp > delivery.shown_at + _NOTIFICATION_LAPSE_SECONDS
