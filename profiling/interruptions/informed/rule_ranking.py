"""Ranks rules by the expected value of asking the user about them."""

from collections import Counter
from collections.abc import Sequence
from math import log2, sqrt

import numpy as np

from tactful.profiling.common.arrays import compute_sigmoid
from tactful.profiling.interruptions.experience import Modality
from tactful.profiling.interruptions.facts import ProposedRule
from tactful.profiling.interruptions.informed.stratum import StratumModel, find_supporting_lists
from tactful.profiling.interruptions.items import decode_conditions, has_title
from tactful.profiling.interruptions.transactions import Itemset

_MIN_LIST_COUNT = 3  # the lists that must have a rule for it to be a candidate
_MIN_UNSAMPLED_WEIGHT = 0.8  # the prior weight from which an item that no list has is a candidate
_ERROR_RATE = 0.15  # that the user accepts a rule that is wrong, or does not foresee an exception
_INFORMATION_VALUE = 0.05  # of one bit about one case, in needless interruptions
_MIN_ACCEPTANCE_PROBABILITY = 0.4
_RIGIDITY_COST = 0.03  # per case, because a stated rule does not follow a change of preference
_MIN_PAST_AGREEMENT = 0.6
_MIN_MATCH_COUNT = 2
_MIN_VALUE = 0.5


def rank_rules(
    model: StratumModel, upcoming: Sequence[tuple[Itemset, Modality]]
) -> list[tuple[float, ProposedRule]]:
    """Return each rule that is worth a question, with its value.

    `upcoming` holds cases with their present decision. The value is the expected cost of the wrong
    decisions that the rule corrects, minus the cost of those that it causes, plus the information
    in the answer. A needless interruption costs 1, and a wrong notification more with its stakes.
    """
    data = model.data
    cases = [items for items, _ in upcoming]
    matrix = data.encode_cases(cases)
    predictions = model.population.predict_interruptions(matrix)
    past_predictions = model.population.predict_interruptions(data.matrix)
    is_interrupted = np.array([modality is Modality.INTERRUPTION for _, modality in upcoming])
    silence_costs = 1 + np.array([model.priors.compute_stakes(items) for items in cases])
    log_odds = {items: model.predictor.predict_log_odds(items) for items in set(cases)}
    probabilities = compute_sigmoid(np.array([log_odds[items] for items in cases]))
    # By list and case, the cost that an interruption saves. The lists alone are overconfident.
    beliefs = (predictions + probabilities) / 2
    savings = beliefs * silence_costs - (1 - beliefs)
    ranked_rules = []
    for rule in _list_candidates(model):
        cover = data.get_cover(rule.conditions, matrix)
        if cover.sum() < _MIN_MATCH_COUNT:
            continue
        is_interruption = rule.modality is Modality.INTERRUPTION
        is_supporting = find_supporting_lists(predictions, cover, rule.modality)
        # The rule stays after the upcoming cases, so it must not be wrong for most past ones.
        past_agreements = past_predictions[:, data.get_cover(rule.conditions)] == is_interruption
        is_supporting &= past_agreements.mean(axis=1) >= _MIN_PAST_AGREEMENT
        probability = float(model.list_weights @ is_supporting)
        if probability < _MIN_ACCEPTANCE_PROBABILITY:
            continue
        is_changed = cover & (is_interrupted != is_interruption)
        gains = savings[:, is_changed].sum(axis=1) * (1 if is_interruption else -1)
        value = float(model.list_weights @ (gains * np.where(is_supporting, 1, _ERROR_RATE)))
        value += _INFORMATION_VALUE * _compute_entropy(probability) * sqrt(cover.sum())
        value -= _RIGIDITY_COST * probability * cover.sum()
        if value >= _MIN_VALUE:
            plausibility = min(1.0, *map(model.priors.get_weight, rule.conditions))
            ranked_rules.append((value * sqrt(plausibility) / len(rule.conditions), rule))
    return ranked_rules


def _list_candidates(model: StratumModel) -> list[ProposedRule]:
    """Return the lists' rules and the plausible single conditions, if any answer agrees."""
    data = model.data
    counts = Counter(
        ProposedRule(rule.conditions, rule.modality) for rule in model.population.iterate_rules()
    )
    rules = {rule for rule, count in counts.items() if count >= _MIN_LIST_COUNT}
    rules.update(
        ProposedRule((item,), modality)
        for item, weight in zip(data.items, data.weights, strict=True)
        if weight >= _MIN_UNSAMPLED_WEIGHT
        for modality in Modality
    )

    def is_supported(rule: ProposedRule) -> bool:
        evidence = data.evidence[data.get_cover(rule.conditions)]
        return bool(((evidence > 0) == (rule.modality is Modality.INTERRUPTION)).any())

    return sorted(
        rule
        for rule in rules
        if len(decode_conditions(rule.conditions)) == len(rule.conditions)
        and not has_title(rule.conditions)
        and rule not in model.refused_rules
        and is_supported(rule)
    )


def _compute_entropy(probability: float) -> float:
    return -sum(share * log2(share) for share in (probability, 1 - probability) if share > 0)
