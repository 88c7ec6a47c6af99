"""Turns due alerts into inbox entries: context, decision, deferral, then one transaction."""

import copy
from collections.abc import Mapping
from datetime import datetime

from tactful.assistant.activity.app_presence import find_foreground_app
from tactful.assistant.activity.tracker import AWAY_SECONDS, ActivityTracker
from tactful.assistant.delivery.alerts import AlertQueue
from tactful.assistant.delivery.deferral import Deferral, DeferralPolicy
from tactful.assistant.delivery.policy import DeliveryPolicy, create_notification
from tactful.assistant.features.calendar_cache import CalendarCache
from tactful.assistant.features.extraction import extract_context
from tactful.assistant.models import Alert, AppPresence, DecisionContext
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.records import DecidedAlert
from tactful.assistant.storage.repositories.deliveries import DeliveryRepository
from tactful.assistant.storage.repositories.state import StateKey, StateRepository
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.profiling import Decision, Modality

_CHECKPOINT_INTERVAL_SECONDS = 600

type _Resolution = tuple[DecisionContext, Decision]


class AlertProcessor:
    """Adds exactly one delivery for each alert in `queue`. Not thread-safe."""

    def __init__(
        self,
        *,
        database: AssistantDatabase,
        reader: CalendarReader,
        tracker: ActivityTracker,
        queue: AlertQueue,
        policy: DeliveryPolicy,
    ) -> None:
        self._database = database
        self._deliveries = DeliveryRepository(database)
        self._state = StateRepository(database)
        self._reader = reader
        self._tracker = tracker
        self._queue = queue
        self._policy = policy
        self._deferral_policy = DeferralPolicy(tracker, policy)
        self._deferrals: dict[str, Deferral] = {}  # by reminder key
        self._committed_at = 0.0

    def process_due_alerts(self, now: datetime, *, allow_deferral: bool) -> None:
        timestamp = now.timestamp()
        due_alerts = self._queue.get_due_alerts(now)
        presence = find_foreground_app(self._database) if due_alerts else None
        last_alerts = {alert.event_key: alert for alert in due_alerts if alert.event_key}
        resolutions_by_alert: dict[Alert, _Resolution] = {}
        checkpoint_timestamp = timestamp
        calendar = CalendarCache(self._reader)
        for alert in due_alerts:
            alert_resolution = self._resolve_alert(
                alert,
                calendar,
                presence,
                now,
                is_superseded=last_alerts.get(alert.event_key, alert) != alert,
                allow_deferral=allow_deferral,
            )
            if alert_resolution is None:
                # A process that takes over must still find the deferred alert.
                checkpoint_timestamp = min(checkpoint_timestamp, alert.due_at)
            else:
                resolutions_by_alert[alert] = alert_resolution
        if (
            resolutions_by_alert
            or abs(timestamp - self._committed_at) >= _CHECKPOINT_INTERVAL_SECONDS
        ):
            self._commit_deliveries(resolutions_by_alert, presence, timestamp, checkpoint_timestamp)

    def _resolve_alert(
        self,
        alert: Alert,
        calendar: CalendarCache,
        presence: AppPresence | None,
        now: datetime,
        *,
        is_superseded: bool,
        allow_deferral: bool,
    ) -> _Resolution | None:
        """Return the context and decision of `alert`, or None while it is deferred."""
        timestamp = now.timestamp()
        deferral = self._deferrals.get(alert.reminder_key)
        if deferral is not None and self._deferral_policy.is_active(deferral, presence, timestamp):
            return None
        context = extract_context(calendar, alert, presence, self._tracker.reading.program)
        decision = self._policy.decide_modality(alert, context, now)
        if decision.modality is Modality.INTERRUPTION and is_superseded:
            decision = create_notification("A later reminder of it came at the same time.")
        if deferral is not None:  # a reminder is deferred at most once
            del self._deferrals[alert.reminder_key]
            reason = f"{decision.reason} {deferral.format_reason(timestamp)}"
            return context, copy.replace(decision, reason=reason)
        if allow_deferral and decision.modality is Modality.INTERRUPTION:
            deferral = self._deferral_policy.get_deadline(alert, context, presence, now)
            if deferral is not None:
                self._deferrals[alert.reminder_key] = deferral
                return None
        return context, decision

    def _commit_deliveries(
        self,
        resolutions_by_alert: Mapping[Alert, _Resolution],
        presence: AppPresence | None,
        timestamp: float,
        checkpoint_timestamp: float,
    ) -> None:
        """Add the deliveries and mark their alerts as fired in one transaction."""
        is_user_present = self._is_user_present(presence, timestamp)
        decided_alerts = [
            DecidedAlert(
                alert=alert,
                context=self._policy.get_storable_context(context),
                decision=decision,
                is_user_present=is_user_present and alert.expires_at > timestamp,
            )
            for alert, (context, decision) in resolutions_by_alert.items()
        ]
        with self._database.begin_write():
            self._deliveries.add_deliveries(decided_alerts, timestamp)
            self._queue.mark_fired(resolutions_by_alert)
            self._state.set_value(StateKey.DELIVERY_CHECKPOINT, checkpoint_timestamp)
        self._queue.remove_alerts(resolutions_by_alert)
        self._committed_at = timestamp

    def _is_user_present(self, presence: AppPresence | None, timestamp: float) -> bool:
        if presence is not None:
            return timestamp - presence.last_input_at < AWAY_SECONDS
        idle_seconds = self._tracker.reading.idle_seconds
        return idle_seconds is not None and idle_seconds < AWAY_SECONDS
