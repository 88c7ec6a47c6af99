"""Predicts whether each upcoming event will interrupt, and reverses that for one event."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import islice

from tactful.assistant.delivery.feedback import select_conditions
from tactful.assistant.delivery.forecasts.forecaster import ReminderForecast, ReminderForecaster
from tactful.assistant.delivery.forecasts.store import (
    STORED_DAY_COUNT,
    ForecastStore,
    ProfileSource,
)
from tactful.assistant.delivery.policy import is_in_quiet_hours
from tactful.assistant.delivery.reminders import list_pending_reminders
from tactful.assistant.models import RuleScope
from tactful.assistant.profile.profile import Profile
from tactful.assistant.storage.repositories.interruption_marks import (
    InterruptionMark,
    InterruptionMarkRepository,
)
from tactful.assistant.storage.repositories.rules import RuleRepository
from tactful.calendar_store.datetimes import DateFormatter, to_datetime
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef, Occurrence, Reminder
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.profiling import Modality

_MAX_PREDICTED_EVENTS = 200
_MAX_LEAD_TIME = timedelta(days=31)


def predict_upcoming_interruptions(
    services: ProfileSource, reader: CalendarReader, formatter: DateFormatter
) -> dict[ItemRef, bool]:
    """Return whether each of the next events that has a pending reminder will interrupt.

    The result is also stored for the app's next first frame.
    """
    now = reader.clock()
    end = now + timedelta(days=STORED_DAY_COUNT)
    reminders_by_ref = defaultdict[ItemRef, list[Reminder]](list)
    for reminder in list_pending_reminders(reader, services.database, now, end):
        # A later event has further reminders after `end`.
        if to_datetime(reminder.occurrence.start, now.tzinfo) < end:
            reminders_by_ref[reminder.occurrence.ref].append(reminder)
    marks = dict.fromkeys(islice(reminders_by_ref, _MAX_PREDICTED_EVENTS), False)
    reminders = [reminder for ref in marks for reminder in reminders_by_ref[ref]]
    for forecast in ForecastStore(services, reader, formatter).predict_decisions(reminders):
        if forecast.modality is Modality.INTERRUPTION:
            marks[forecast.reminder.occurrence.ref] = True
    with suppress(TactError):  # a full or read-only disk must not hide the marks
        InterruptionMarkRepository(services.database).save_marks(
            InterruptionMark(ref, is_interrupting, reminders_by_ref[ref][-1].due.timestamp())
            for ref, is_interrupting in marks.items()
        )
    return marks


class EventModalities:
    """An event interrupts if any of its pending reminders does."""

    def __init__(self, profile: Profile, reader: CalendarReader, formatter: DateFormatter) -> None:
        self._profile = profile
        self._reader = reader
        self._forecaster = ReminderForecaster(profile, reader, formatter)

    def flip_modality(self, occurrence: Occurrence) -> bool:
        """State rules for the title of `occurrence`, and return whether it will now interrupt.

        Raise `TactError` and change nothing if quiet time or an "always" rule prevents the change.
        """
        reminders = self._list_reminders(occurrence)
        interruption_forecasts = self._list_interruptions(reminders)
        modality = Modality.NOTIFICATION if interruption_forecasts else Modality.INTERRUPTION
        forecasts = interruption_forecasts or [self._forecaster.predict_decision(reminders[-1])]
        with self._profile.database.begin_write():
            for forecast in forecasts:
                self._store_modality_rule(forecast, modality)
        return modality is Modality.INTERRUPTION

    def _store_modality_rule(self, forecast: ReminderForecast, modality: Modality) -> None:
        reminder = forecast.reminder
        rule_conditions = select_conditions(forecast.case, RuleScope.EVENT)
        RuleRepository(self._profile.database).delete_by_conditions(rule_conditions)
        is_always = modality is Modality.INTERRUPTION and is_in_quiet_hours(
            self._profile.config, reminder.due
        )
        self._profile.add_rule(
            rule_conditions, modality, is_always=is_always, is_from_feedback=True
        )
        decision = self._forecaster.predict_decision(reminder).decision
        if decision.modality is not modality:
            raise TactError(f"Cannot change this reminder. {decision.reason}")

    def _list_reminders(self, occurrence: Occurrence) -> list[Reminder]:
        now = self._reader.clock()
        start = max(now, to_datetime(occurrence.start, now.tzinfo) - _MAX_LEAD_TIME)
        end = to_datetime(occurrence.end, now.tzinfo) + timedelta(days=1)
        reminders = [
            reminder
            for reminder in list_pending_reminders(
                self._reader, self._profile.database, start, max(start, end)
            )
            if reminder.occurrence.ref == occurrence.ref
        ]
        if not reminders:
            raise TactError("The selected item has no reminder left.")
        return reminders

    def _list_interruptions(self, reminders: Sequence[Reminder]) -> list[ReminderForecast]:
        forecasts = map(self._forecaster.predict_decision, reminders)
        return [
            reminder_forecast
            for reminder_forecast in forecasts
            if reminder_forecast.decision.modality is Modality.INTERRUPTION
        ]
