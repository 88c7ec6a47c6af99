"""Ranks the rules to suggest, and the likely reasons for an answer."""

from collections.abc import Sequence
from itertools import chain

from tactful.assistant.features.base import NO, NONE
from tactful.assistant.features.registry import FEATURES
from tactful.assistant.features.stakes import IMPORTANCE_INDICATORS
from tactful.assistant.features.timing import LAST_REMINDER, STAGE_FEATURE
from tactful.assistant.profile.conditions import (
    TOPIC_FEATURE,
    Conditions,
    decode_conditions,
    matches_conditions,
)
from tactful.assistant.profile.inference import MIN_ANSWER_COUNT
from tactful.assistant.profile.profile import Profile
from tactful.profiling import Fact, Modality
from tactful.profiling.interruptions.experience import Case

_IMPORTANCE_CONDITIONS = {
    item for sign in IMPORTANCE_INDICATORS for item in sign.conditions.items()
}
# These hold for nearly every event without guests, so they explain nothing about one.
_SOLO_CONDITIONS = {("situation.external", NO), ("situation.venue", NONE)}


def rank_rules(
    profile: Profile, upcoming: Sequence[tuple[Case, Modality]]
) -> list[tuple[Conditions, Modality]]:
    """Return the rules that are worth a question, the most useful first.

    `upcoming` holds the cases of the coming reminders, each with its present modality.
    """
    rules = profile.rank_rules(upcoming)
    general_rules = [rule for rule in profile.list_stated_rules() if _is_general(rule.fact.when)]
    open_cases = [
        (case, modality)
        for case, modality in upcoming
        if not any(
            rule.fact.modality is modality and rule.matches_case(case) for rule in general_rules
        )
    ]

    def is_new(conditions: Conditions, modality: Modality) -> bool:
        """Return whether the rule says anything that the stated rules do not."""
        opposed_cases = (case for case, decided in upcoming if decided is not modality)
        cases = chain(opposed_cases, (case for case, _ in open_cases))
        return any(matches_conditions(conditions, case) for case in cases)

    return [rule for rule in rules if _is_general(rule[0]) and is_new(*rule)]


def rank_reasons(profile: Profile, case: Case, modality: Modality) -> list[Conditions]:
    """Return the general conditions that may explain `modality` for `case`, likeliest first.

    Each names a feature that no earlier one names.
    """
    with profile.open_inference() as inference:
        facts = inference.rank_reasons(case, modality)
    stage = case.get(STAGE_FEATURE)
    # Without the stage, an answer to a last reminder would also interrupt a day ahead.
    needs_scope = modality is Modality.INTERRUPTION or stage != LAST_REMINDER
    scope = {STAGE_FEATURE: str(stage)} if stage and needs_scope else {}
    reasons: list[Conditions] = []
    used_names: set[str] = set()
    is_solo = case.get("situation.role") == NONE
    # Until the answers tell the reasons apart, what the event is outranks where it is filed.
    for fact in sorted(facts, key=_is_weak_calendar_reason):
        if _is_unremarkable(fact) or (is_solo and fact.when.items() <= _SOLO_CONDITIONS):
            continue
        names = {condition.feature_name for condition in decode_conditions(fact.when)}
        if modality is Modality.NOTIFICATION and fact.when.items() <= _IMPORTANCE_CONDITIONS:
            continue  # "does not repeat: notify" would silence every flight
        if _is_general(fact.when) and not names <= used_names:
            reasons.append({**fact.when, **scope})
            used_names |= names
    return reasons


def _is_unremarkable(fact: Fact) -> bool:
    return all(
        name in FEATURES and value in FEATURES[name].common_values
        for name, value in fact.when.items()
    )


def _is_weak_calendar_reason(fact: Fact) -> bool:
    return "situation.calendar" in fact.when and fact.agreeing < MIN_ANSWER_COUNT


def _is_general(conditions: Conditions) -> bool:
    return TOPIC_FEATURE not in conditions and not any(
        value in FEATURES[name].catch_all_values
        for name, value in conditions.items()
        if name in FEATURES
    )
