"""Decides from what has been learned. A decision that differs from the default needs evidence."""

from collections.abc import Sequence

from tactful.assistant.features.encoding import encode_context, get_priors
from tactful.assistant.features.registry import FEATURES
from tactful.assistant.features.stakes import StakesSign, list_stakes_signs
from tactful.assistant.features.timing import LAST_REMINDER, STAGE_FEATURE, UPDATE_STAGE
from tactful.assistant.models import DecisionContext
from tactful.assistant.profile.conditions import TOPIC_FEATURE
from tactful.assistant.profile.models import ProfileRule, RuleOrigin
from tactful.assistant.profile.sentences import format_conditions
from tactful.profiling import Decision, Fact, Modality
from tactful.profiling.interruptions.decision_model import DecisionModel
from tactful.profiling.interruptions.experience import Case, list_members
lazy from tactful.profiling import InterruptionLearner

LEARNED_PREFIX = "Learned: "
GUESS_PREFIX = "Guess: "
MIN_ANSWER_COUNT = 3
"""The answers that a learned fact needs. Feedback creates its own narrow rule at once, but one
"Do not interrupt" must not silence every event that shares a weekday or a calendar with it."""
# The titles with an explicit request, if no three of them resemble the event. It is high because a
# few daily chores always share a calendar or a time of day with a flight.
_MIN_UNRELATED_TITLE_COUNT = 10
_MIN_EVIDENCE_COUNT = 2
_LEAD_TIME_FEATURE = "situation.lead_time"


class Inference:
    """Queries `learner` in the terms of the feature registry. `learner` must not change."""

    def __init__(self, learner: DecisionModel | InterruptionLearner) -> None:
        self._learner = learner
        self._rules = [
            ProfileRule(
                fact=fact, origin=RuleOrigin.LEARNED, is_implicit_only=self._is_implicit_only(fact)
            )
            for fact in learner.facts()
            if fact.agreeing >= MIN_ANSWER_COUNT
        ]

    def list_rules(self) -> list[ProfileRule]:
        """Return the learner's facts in decision order."""
        return list(self._rules)

    def decide_modality(
        self, case: Case, default: Decision, imported_rules: Sequence[ProfileRule] = ()
    ) -> Decision:
        """Return the decision of a learned fact, an imported fact or a guess, or else `default`."""
        context = self._encode_case(case)
        estimate = self._learner.decide(context.situation, context.task, context.relevance)
        rule = next((rule for rule in self._rules if rule.fact == estimate.fact), None)
        imported_rule = next((rule for rule in imported_rules if rule.matches_case(case)), None)
        if rule is None and imported_rule is not None:
            return self._apply_imported_rule(imported_rule, case, default)
        modality = estimate.modality
        encoded_case = context.to_case()
        if modality is not default.modality:
            refusal = self._check_stakes(encoded_case, modality, list_stakes_signs(case))
            refusal = refusal or self._check_requests(encoded_case, modality, default)
            if refusal is not None:
                return refusal
        if rule is not None and not (rule.is_implicit_only and modality is not default.modality):
            return _create_rule_decision(rule)
        return self._explain_guess(encoded_case, modality) or default

    def rank_reasons(self, case: Case, modality: Modality) -> list[Fact]:
        return self._learner.rank_reasons(self._encode_case(case).to_case(), modality, get_priors())

    def _encode_case(self, case: Case) -> DecisionContext:
        return encode_context(case, has_ranges=self._learner.priors is not None)

    def _apply_imported_rule(self, rule: ProfileRule, case: Case, default: Decision) -> Decision:
        """The answers behind `rule` are not stored here, so only uncommon stakes outweigh it."""
        modality = rule.fact.modality
        if modality is default.modality:
            return _create_rule_decision(rule)
        if rule.is_implicit_only:
            return default
        signs = [
            sign
            for sign in list_stakes_signs(case)
            if not sign.is_common and not sign.conditions.items() <= rule.fact.when.items()
        ]
        encoded_case = self._encode_case(case).to_case()
        return self._check_stakes(encoded_case, modality, signs) or _create_rule_decision(rule)

    def _check_stakes(
        self, encoded_case: Case, modality: Modality, signs: Sequence[StakesSign]
    ) -> Decision | None:
        """Interrupt unless the user has requested a notification for an event with all `signs`."""
        if modality is Modality.INTERRUPTION or not signs:
            return None
        conditions = _get_scope(encoded_case)
        for sign in signs:
            conditions |= sign.conditions
        if self._learner.count_requests(conditions, modality, limit=1):
            return None
        description = " and ".join(sign.description for sign in signs[:2])
        reason = f"It {description}. You never said not to interrupt for such an event."
        return Decision(modality=Modality.INTERRUPTION, reason=reason)

    def _check_requests(self, case: Case, modality: Modality, default: Decision) -> Decision | None:
        """Return `default` unless the user has requested `modality` for enough similar events."""
        scope = _get_scope(case)
        count_requests = self._learner.count_requests
        title_count = count_requests(scope, modality, limit=_MIN_UNRELATED_TITLE_COUNT)
        if title_count == _MIN_UNRELATED_TITLE_COUNT:
            return None
        for name, value in case.items():
            feature = FEATURES.get(name)
            if feature is None or not feature.is_descriptive:
                continue
            required_count = 1 if name == TOPIC_FEATURE else MIN_ANSWER_COUNT
            for member in set(list_members(value)).difference(feature.uninformative_values):
                count = count_requests({**scope, name: member}, modality, limit=required_count)
                if count == required_count:
                    return None
        if modality is Modality.INTERRUPTION:
            return default
        explanation = (
            "You said not to interrupt for too few events like it."
            if title_count
            else "You never said not to interrupt."
        )
        return Decision(modality=default.modality, reason=f"{default.reason} {explanation}")

    def _explain_guess(self, encoded_case: Case, modality: Modality) -> Decision | None:
        """Return `modality` with the answers that support it best, or None if none do."""
        for fact in self._learner.rank_reasons(encoded_case, modality, get_priors()):
            if fact.agreeing >= _MIN_EVIDENCE_COUNT and 2 * fact.agreeing > fact.seen:
                subject = format_conditions(fact.when)
                noun = "an interruption" if modality is Modality.INTERRUPTION else "a notification"
                reason = (
                    f"{GUESS_PREFIX}you wanted {noun} {fact.agreeing} of {fact.seen} times "
                    f"for {subject[0].lower()}{subject[1:]}."
                )
                return Decision(modality=modality, reason=reason)
        return None

    def _is_implicit_only(self, fact: Fact) -> bool:
        if fact.modality is Modality.INTERRUPTION:
            return False
        required_count = 1 if TOPIC_FEATURE in fact.when else MIN_ANSWER_COUNT
        conditions = {STAGE_FEATURE: LAST_REMINDER, **fact.when}
        count = self._learner.count_requests(conditions, fact.modality, limit=required_count)
        return count < required_count


def _create_rule_decision(rule: ProfileRule) -> Decision:
    reason = LEARNED_PREFIX + rule.sentence
    return Decision(modality=rule.fact.modality, reason=reason, fact=rule.fact)


def _get_scope(encoded_case: Case) -> dict[str, str]:
    """Return the conditions of the answers that may speak for `encoded_case`.

    Accepting a notification a day ahead says nothing about the last minutes.
    """
    stage = encoded_case[STAGE_FEATURE][0]
    if stage == UPDATE_STAGE:
        return {STAGE_FEATURE: stage, _LEAD_TIME_FEATURE: encoded_case[_LEAD_TIME_FEATURE][0]}
    return {STAGE_FEATURE: stage}
