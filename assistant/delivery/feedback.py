"""Records feedback, which resolves a delivery and becomes an experience and possibly a rule."""

from collections.abc import Callable, Container
from datetime import datetime, timedelta

from tactful.assistant.delivery.alerts import reconstruct_alert
from tactful.assistant.delivery.feedback_evaluation import (
    IGNORED_EVALUATION,
    REQUESTED_MODALITIES,
    FeedbackEvaluation,
    evaluate_feedback,
)
from tactful.assistant.features.base import UNKNOWN
from tactful.assistant.features.encoding import truncate_lists
from tactful.assistant.features.extraction import extract_minimal_context
from tactful.assistant.features.registry import FEATURES
from tactful.assistant.models import AlertKind, Delivery, DeliveryStatus, FeedbackAction, RuleScope
from tactful.assistant.profile.conditions import TOPIC_FEATURE
from tactful.assistant.profile.models import ProfileRule, RuleDraft
from tactful.assistant.profile.profile import Profile
from tactful.assistant.storage.joins import close_joined_deliveries
from tactful.assistant.storage.repositories.deliveries import (
    DeliveryRepository,
)
from tactful.assistant.storage.repositories.rules import RuleRepository
from tactful.assistant.storage.repositories.state import StateRepository
from tactful.assistant.storage.repositories.training_records import TrainingRecordRepository
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef
from tactful.calendar_store.text import UNTITLED
from tactful.profiling import Experience, Modality
from tactful.profiling.interruptions.experience import Case

MAX_SNOOZE_DURATION = timedelta(days=366)
_HOUR_SCOPE_SECONDS = 3600
_FEATURES_BY_SCOPE: frozendict[RuleScope, tuple[str, ...]] = frozendict(
    {
        RuleScope.EVENT: ("situation.type", "situation.topic", "situation.lead_time"),
        RuleScope.SERIES: ("situation.topic",),
        RuleScope.KIND: ("situation.type", "situation.event_type"),
        RuleScope.CALENDAR: ("situation.calendar",),
        RuleScope.TASK: ("task.application", "task.task"),
        RuleScope.HOUR: (),
    }
)
# These identify an event that has no title.
_UNTITLED_EVENT_FEATURES = ("situation.calendar", "situation.hour", "situation.recurring")

_REMINDER_KINDS = frozenset({AlertKind.EVENT_REMINDER, AlertKind.TODO_DUE})

# Takes the item and the due time of a reminder that the user has answered.
type AnswerCallback = Callable[[ItemRef, datetime], None]


class FeedbackService:
    """Each method is one transaction, and may be called from any thread of any process."""

    def __init__(self, profile: Profile, on_answer: AnswerCallback | None = None) -> None:
        self._on_answer = on_answer
        self._profile = profile
        self._database = profile.database
        self._deliveries = DeliveryRepository(profile.database)
        self._rules = RuleRepository(profile.database)
        self._state = StateRepository(profile.database)
        self._training_records = TrainingRecordRepository(profile.database)

    def record_feedback(
        self, delivery_id: int, action: FeedbackAction, scope: RuleScope = RuleScope.EVENT
    ) -> ProfileRule | None:
        """Replace the delivery's feedback by `action`. Return the rule that it creates, if any."""
        if action is FeedbackAction.SNOOZE:
            self.snooze_delivery(delivery_id, self._profile.config.snooze)
            return None
        rule = self._save_feedback(delivery_id, action, scope)
        delivery = self._deliveries.get_delivery(delivery_id)
        is_answered = delivery.status is DeliveryStatus.ANSWERED
        if self._on_answer and is_answered and delivery.kind in _REMINDER_KINDS:
            self._on_answer(delivery.ref, delivery.due)
        return rule

    def _save_feedback(
        self, delivery_id: int, action: FeedbackAction, scope: RuleScope
    ) -> ProfileRule | None:
        with self._database.begin_write():
            delivery = self._deliveries.get_delivery(delivery_id)
            is_resolved = delivery.status in (DeliveryStatus.ANSWERED, DeliveryStatus.SNOOZED)
            if is_resolved and not action.is_explicit:
                return None  # closing a message does not revoke earlier feedback
            self._deliveries.mark_answered(delivery_id)
            if _is_redundant(action, delivery):
                return None
            self._deliveries.set_feedback(delivery_id, action)
            self._rules.delete_by_delivery(delivery_id)
            if action is not delivery.feedback:
                self._record_action(delivery, action)
            if not action.creates_rule:
                return None
            return self._create_rule(delivery, REQUESTED_MODALITIES[action], scope)

    def record_reason(self, delivery_id: int, draft: RuleDraft) -> ProfileRule:
        """Replace the rule that the delivery's feedback created by the more general `draft`."""
        with self._database.begin_write():
            self._rules.delete_by_delivery(delivery_id)
            return self._profile.add_rule(draft.conditions, draft.modality, delivery_id=delivery_id)

    def find_overriding_rule(self, delivery_id: int) -> ProfileRule | None:
        """Return the "always" rule that keeps the delivery's feedback from taking effect."""
        delivery = self._deliveries.get_delivery(delivery_id)
        case = self._load_case(delivery)
        for rule in self._profile.list_stated_rules():
            if rule.is_always and rule.matches_case(case):
                is_feedback_contradicting = (
                    REQUESTED_MODALITIES.get(delivery.feedback) is rule.fact.modality.other
                )
                return rule if is_feedback_contradicting else None
        return None

    def list_scopes(self, delivery_id: int) -> list[RuleScope]:
        """Return the scopes whose rule for the delivery would not cover unrelated events."""
        case = self._load_case(self._deliveries.get_delivery(delivery_id))
        return [scope for scope in RuleScope if _is_specific_scope(case, scope)]

    def record_join(self, ref: ItemRef) -> None:
        """Close the open deliveries of the meeting `ref`. That is no evidence about a modality."""
        close_joined_deliveries(self._database, ref)

    def revoke_feedback(self, delivery_id: int) -> None:
        """Delete the feedback with its rule and experience. A snooze ends immediately."""
        with self._database.begin_write():
            delivery = self._deliveries.get_delivery(delivery_id)
            if delivery.feedback is None:
                raise TactError(f"Delivery '{delivery_id}' has no answer to take back.")
            if delivery.feedback is FeedbackAction.SNOOZE and delivery.snoozed_until:
                self._deliveries.set_snoozed_until(delivery_id, self._database.get_timestamp())
            self._deliveries.set_feedback(delivery_id, None)
            self._rules.delete_by_delivery(delivery_id)
            self._training_records.delete_experience(delivery_id)

    def snooze_delivery(self, delivery_id: int, duration: timedelta) -> datetime:
        """Hide the delivery for `duration`, and return the time at which it reappears."""
        if not timedelta() < duration <= MAX_SNOOZE_DURATION:
            raise TactError("Snooze length is out of range. Use from a second to a year.")
        now = self._database.clock()
        snoozed_until = now.timestamp() + duration.total_seconds()
        with self._database.begin_write():
            delivery = self._deliveries.get_delivery(delivery_id)
            self._deliveries.mark_snoozed(delivery_id, snoozed_until)
            if delivery.feedback is None:
                self._deliveries.set_feedback(delivery_id, FeedbackAction.SNOOZE)
                self._record_action(delivery, FeedbackAction.SNOOZE)
        return datetime.fromtimestamp(snoozed_until, now.tzinfo)

    def mark_lapsed(self, delivery_ids: Container[int]) -> None:
        """Close unanswered deliveries. That is weak evidence, and none if the user was away."""
        with self._database.begin_write():
            deliveries = [
                delivery
                for delivery in self._deliveries.list_active_deliveries()
                if delivery.id in delivery_ids and delivery.status is DeliveryStatus.OPEN
            ]
            self._deliveries.mark_lapsed([delivery.id for delivery in deliveries])
            for delivery in deliveries:
                if delivery.is_user_present and delivery.feedback is None:
                    self._record_experience(delivery, IGNORED_EVALUATION)

    def _record_action(self, delivery: Delivery, action: FeedbackAction) -> None:
        timestamp = self._database.get_timestamp()
        self._record_experience(delivery, evaluate_feedback(action, delivery, timestamp))

    def _record_experience(self, delivery: Delivery, feedback: FeedbackEvaluation) -> None:
        if not self._profile.config.learning or self._state.is_learning_paused():
            return
        context = self._deliveries.find_context(delivery.id)
        if context is None:
            return
        experience = Experience(
            situation=truncate_lists(context.situation),
            modality=delivery.modality,
            task=context.task,
            relevance=context.relevance,
            feedback={
                "type": "explicit" if feedback.is_explicit else "implicit",
                "action": feedback.action,
            },
            evaluation=feedback.evaluation,
            date=datetime.fromtimestamp(delivery.decided_at, self._database.clock().tzinfo),
            certainty=feedback.certainty,
        )
        self._training_records.replace_experience(delivery.id, experience)

    def _load_case(self, delivery: Delivery) -> Case:
        context = self._deliveries.find_context(delivery.id)
        if context is None:  # it was erased
            context = extract_minimal_context(reconstruct_alert(delivery))
        return context.to_case()

    def _create_rule(self, delivery: Delivery, modality: Modality, scope: RuleScope) -> ProfileRule:
        case = self._load_case(delivery)
        if scope is RuleScope.TASK and not _is_specific_scope(case, scope):
            raise TactError(
                f"Your task at the time of delivery '{delivery.id}' is not known. "
                "It is recorded only while learning is on and the setting `sensors` is enabled."
            )
        if not _is_specific_scope(case, scope):
            raise TactError(
                f"The kind of delivery '{delivery.id}' is not known, so the rule would cover "
                "unrelated events. Choose the event, its series or its calendar."
            )
        conditions = select_conditions(case, scope)
        expires_at = None
        if scope is RuleScope.HOUR:
            expires_at = self._database.get_timestamp() + _HOUR_SCOPE_SECONDS
        return self._profile.add_rule(
            conditions, modality, expires_at=expires_at, delivery_id=delivery.id
        )


def select_conditions(case: Case, scope: RuleScope) -> dict[str, str]:
    """Return the conditions of the rule that covers `case` within `scope`."""
    names = _FEATURES_BY_SCOPE[scope]
    if TOPIC_FEATURE in names and case.get(TOPIC_FEATURE) == UNTITLED:
        names += _UNTITLED_EVENT_FEATURES
    return {name: str(case[name]) for name in names if name in case}


def _is_specific_scope(case: Case, scope: RuleScope) -> bool:
    """Return False if the rule for `case` within `scope` would cover unrelated events."""
    if scope is RuleScope.TASK:
        return case.get("task.application", UNKNOWN) != UNKNOWN  # absent while learning is off
    return scope is not RuleScope.KIND or not any(
        value in FEATURES[name].catch_all_values
        for name, value in select_conditions(case, scope).items()
    )


def _is_redundant(action: FeedbackAction, delivery: Delivery) -> bool:
    """Return whether the delivery's earlier feedback should be kept in place of `action`."""
    if action is FeedbackAction.OK:
        # After a snooze, the delivery reappeared with the modality that the user had requested.
        return REQUESTED_MODALITIES.get(delivery.feedback) is delivery.modality
    has_explicit_feedback = delivery.feedback is not None and delivery.feedback.is_explicit
    return has_explicit_feedback and not action.is_explicit
