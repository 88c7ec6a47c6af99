"""Predicts the modality of the reminders that have yet to fire."""

from datetime import datetime
from typing import NamedTuple

from tactful.assistant.delivery.policy import DeliveryPolicy
from tactful.assistant.delivery.reminders import create_reminder_alert, list_pending_reminders
from tactful.assistant.features.calendar_cache import CalendarCache
from tactful.assistant.features.extraction import extract_context
from tactful.assistant.profile.profile import Profile
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.models import Reminder
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.profiling import Decision
from tactful.profiling.interruptions.experience import Case


class ReminderForecast(NamedTuple):
    """A pending reminder, and the decision that it gets if it falls due as planned."""

    reminder: Reminder
    case: Case
    decision: Decision


class ReminderForecaster:
    """Runs the delivery policy at each reminder's due time. The user's task then is unknown.

    It caches calendar queries, so create one for each request.
    """

    def __init__(self, profile: Profile, reader: CalendarReader, formatter: DateFormatter) -> None:
        self._database = profile.database
        self._reader = reader
        self._calendar = CalendarCache(reader)
        self._policy = DeliveryPolicy(profile, reader, formatter)

    @property
    def has_skipped_learner(self) -> bool:
        """Whether a forecast is only the default, because the learner was unavailable."""
        return self._policy.has_skipped_learner

    def list_forecasts(self, start: datetime, end: datetime) -> list[ReminderForecast]:
        """Return a forecast for each reminder that is due from `start` to `end`, in order."""
        reminders = list_pending_reminders(self._reader, self._database, start, end)
        return [self.predict_decision(reminder) for reminder in reminders]

    def predict_decision(self, reminder: Reminder) -> ReminderForecast:
        alert = create_reminder_alert(reminder, reminder.due.timestamp())
        context = extract_context(self._calendar, alert, None, None)
        decided_at = max(reminder.due, self._reader.clock(), key=datetime.timestamp)
        decision = self._policy.decide_modality(alert, context, decided_at)
        return ReminderForecast(reminder=reminder, case=context.to_case(), decision=decision)
