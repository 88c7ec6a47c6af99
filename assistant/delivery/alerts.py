"""The queue of alerts that await delivery: reminders, and updates from imports and syncs."""

from collections.abc import Iterable
from datetime import datetime, tzinfo

from tactful.assistant.delivery.reminders import LOOKBACK_SECONDS, list_reminder_alerts
from tactful.assistant.models import IMMINENT_SECONDS, Alert, AlertKind, Delivery
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.repositories.fired_reminders import FiredReminderRepository
from tactful.assistant.storage.repositories.state import StateKey, StateRepository
from tactful.calendar_store.datetimes import SECONDS_PER_DAY, to_datetime
from tactful.calendar_store.models import CalendarUpdate, ItemRef
from tactful.calendar_store.queries.reader import CalendarReader

_PREFETCH_SECONDS = 600


class AlertQueue:
    """Caches the alerts of the next ten minutes until the calendar, zone or clock changes."""

    def __init__(self, reader: CalendarReader, database: AssistantDatabase) -> None:
        self._reader = reader
        self._database = database
        self._state = StateRepository(database)
        self._fired_reminders = FiredReminderRepository(database)
        self._alerts: list[Alert] = []
        self._cache_key: tuple[int, tzinfo | None] | None = None
        self._loaded_at = 0.0

    def get_due_alerts(self, now: datetime) -> list[Alert]:
        """Return the reminders that are due at `now`, followed by all undelivered updates."""
        timestamp = now.timestamp()
        cache_key = (self._reader.get_revision(), now.tzinfo)
        is_prefetched = self._loaded_at <= timestamp < self._loaded_at + _PREFETCH_SECONDS
        if cache_key != self._cache_key or not is_prefetched:
            reminder_alerts = list_reminder_alerts(
                self._reader, self._database, timestamp, timestamp + _PREFETCH_SECONDS
            )
            self._alerts = reminder_alerts + self._list_update_alerts()
            self._cache_key = cache_key
            self._loaded_at = timestamp
        return [
            alert
            for alert in self._alerts
            if alert.due_at <= timestamp or alert.update_id is not None
        ]

    def find_next_due_time(self, timestamp: float) -> float | None:
        """Return the first due time after `timestamp` among the cached alerts."""
        due_times = (alert.due_at for alert in self._alerts if alert.due_at > timestamp)
        return min(due_times, default=None)

    def mark_fired(self, alerts: Iterable[Alert]) -> None:
        """Keep `alerts` from being loaded again. Call it in the transaction of their delivery."""
        expiry_timestamps = {}
        for alert in alerts:
            if alert.update_id is not None:
                last_detected_at = self._state.get_value(StateKey.LAST_UPDATE_TIMESTAMP)
                self._state.set_value(StateKey.LAST_UPDATE_ID, alert.update_id)
                self._state.set_value(
                    StateKey.LAST_UPDATE_TIMESTAMP, max(alert.due_at, last_detected_at)
                )
            for key in filter(None, (alert.reminder_key, alert.event_key)):
                expiry_timestamps[key] = alert.expires_at + LOOKBACK_SECONDS
        self._fired_reminders.add_keys(expiry_timestamps)

    def remove_alerts(self, alerts: Iterable[Alert]) -> None:
        """Drop `alerts` from the cache. Call it after their deliveries have been committed."""
        removed_alerts = set(alerts)
        self._alerts = [alert for alert in self._alerts if alert not in removed_alerts]

    def _list_update_alerts(self) -> list[Alert]:
        last_id = self._state.get_value(StateKey.LAST_UPDATE_ID)
        # A restored calendar database reuses IDs, so the detection time is compared too.
        last_detected_at = self._state.get_value(StateKey.LAST_UPDATE_TIMESTAMP)
        return [
            self._create_update_alert(calendar_update)
            for calendar_update in self._reader.list_updates(0)
            if calendar_update.id > last_id
            or calendar_update.detected_at.timestamp() > last_detected_at
        ]

    def _create_update_alert(self, calendar_update: CalendarUpdate) -> Alert:
        starts_at = to_datetime(
            calendar_update.start, calendar_update.detected_at.tzinfo
        ).timestamp()
        is_timed = isinstance(calendar_update.start, datetime)
        return Alert(
            kind=AlertKind(calendar_update.kind),
            ref=self._resolve_calendar(calendar_update.ref),
            title=calendar_update.title,
            detail=calendar_update.detail,
            start=calendar_update.start,
            starts_at=starts_at,
            expires_at=starts_at + (IMMINENT_SECONDS if is_timed else SECONDS_PER_DAY),
            due_at=calendar_update.detected_at.timestamp(),
            update_id=calendar_update.id,
        )

    def _resolve_calendar(self, ref: ItemRef) -> ItemRef:
        """Return `ref` with the current calendar name. An update stores the name it had then."""
        versions_by_calendar = self._reader.get_versions_by_calendar(ref.uid)
        calendar_names = [
            calendar.name
            for calendar in self._reader.list_calendars()
            if calendar.name in versions_by_calendar and not calendar.owner
        ]
        if not calendar_names or ref.calendar in calendar_names:
            return ref
        return ref._replace(calendar=calendar_names[0])


def reconstruct_alert(delivery: Delivery) -> Alert:
    """Return the alert that `delivery` was created from, without its reminder key or update ID."""
    return Alert(
        kind=delivery.kind,
        ref=delivery.ref,
        title=delivery.title,
        detail=delivery.detail,
        start=delivery.start,
        starts_at=to_datetime(delivery.start, delivery.due.tzinfo).timestamp(),
        expires_at=delivery.expires_at,
        due_at=delivery.due.timestamp(),
        event_key=delivery.event_key,
    )
