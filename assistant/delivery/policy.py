"""Decides whether an alert interrupts or only notifies, and gives the deciding reason."""

from datetime import datetime, time
lazy import logging

from tactful.assistant.config import AssistantConfig
from tactful.assistant.models import IMMINENT_SECONDS, Alert, DecisionContext
from tactful.assistant.storage.repositories.state import StateRepository
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.profiling import Decision, Modality
lazy from tactful.assistant.features.extraction import remove_personal_features
lazy from tactful.assistant.features.timing import LAST_REMINDER
lazy from tactful.assistant.profile.profile import Profile
lazy from tactful.assistant.storage.rebuilder import ModelUnavailableError

_START_TOLERANCE_SECONDS = 60  # an event counts as started after this


class DeliveryPolicy:
    """Applies, in order: expiry, "always" rules, quiet time, other stated rules, learned facts, a
    guess, the default.

    It never waits for a rebuild of the learner. Until that ends, the learned steps are skipped.
    """

    def __init__(self, profile: Profile, reader: CalendarReader, formatter: DateFormatter) -> None:
        self.has_skipped_learner = False
        self._profile = profile
        self._reader = reader
        self._formatter = formatter
        self._state = StateRepository(profile.database)

    def decide_modality(self, alert: Alert, context: DecisionContext, now: datetime) -> Decision:
        timestamp = now.timestamp()
        decision = find_expiry_decision(alert, timestamp) or self.find_stated_decision(context, now)
        if decision is not None:
            return decision
        default_decision = _decide_default(alert, context, timestamp)
        if not self._profile.config.learning:
            return default_decision
        try:
            return self._profile.infer_decision(context, default_decision)
        except ModelUnavailableError:
            pass
        except Exception:  # a failing learner must not block the reminder
            logging.getLogger(__name__).exception("The interruption learner failed")
        self.has_skipped_learner = True
        return default_decision

    def find_stated_decision(self, context: DecisionContext, now: datetime) -> Decision | None:
        """Return the decision of quiet time, quiet hours or a stated rule, if one applies."""
        rule = self._profile.find_stated_rule(context.to_case(), now.timestamp())
        if rule is None or not rule.is_always:
            quiet_decision = self._find_quiet_decision(now)
            if quiet_decision is not None:
                return quiet_decision
        if rule is None:
            return None
        return Decision(modality=rule.fact.modality, reason=f"Your rule: {rule.sentence}")

    def _find_quiet_decision(self, now: datetime) -> Decision | None:
        quiet_until = self._state.get_quiet_until()
        if now.timestamp() < quiet_until:
            end_text = self._formatter.format_datetime(
                datetime.fromtimestamp(quiet_until, now.tzinfo)
            )
            return create_notification(f"You asked for quiet until {end_text}.")
        if is_in_quiet_hours(self._profile.config, now):
            return create_notification("These are your quiet hours.")
        return None

    def get_storable_context(self, context: DecisionContext) -> DecisionContext:
        """Return the part of `context` that may be stored with a delivery."""
        is_learning = self._profile.config.learning and not self._state.is_learning_paused()
        return context if is_learning else remove_personal_features(context)


def find_expiry_decision(alert: Alert, timestamp: float) -> Decision | None:
    if timestamp < alert.expires_at:
        return None
    return create_notification("It was already over when it could be delivered.")


def is_in_quiet_hours(config: AssistantConfig, now: datetime) -> bool:
    return config.quiet_hours is not None and _is_in_time_range(now.time(), *config.quiet_hours)


def create_notification(reason: str) -> Decision:
    return Decision(modality=Modality.NOTIFICATION, reason=reason)


def _create_interruption(reason: str) -> Decision:
    return Decision(modality=Modality.INTERRUPTION, reason=reason)


def _decide_default(alert: Alert, context: DecisionContext, timestamp: float) -> Decision:
    if not isinstance(alert.start, datetime):
        return create_notification("It has no set time, so it can wait.")
    if alert.starts_at - timestamp > IMMINENT_SECONDS:
        if context.situation.get("reminder") == LAST_REMINDER:
            return _create_interruption("It is the last reminder before the start.")
        return create_notification("It is more than 15 minutes away, so it can wait.")
    if alert.starts_at < timestamp - _START_TOLERANCE_SECONDS:
        return _create_interruption("It has begun.")
    return _create_interruption("It is within 15 minutes.")


def _is_in_time_range(time_of_day: time, start: time, end: time) -> bool:
    """Return whether `time_of_day` is in [`start`, `end`), which may span midnight."""
    if start <= end:
        return start <= time_of_day < end
    return time_of_day >= start or time_of_day < end
