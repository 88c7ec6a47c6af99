"""The predictions of a fitted `InformedModel`. They need no numpy, which is slow to import."""

from base64 import b64encode
from binascii import a2b_base64
from collections.abc import Mapping, Sequence
from math import log, pi, sqrt, sumprod
from typing import Any, NamedTuple, Self

from tactful.profiling.interruptions.experience import Case, Modality
from tactful.profiling.interruptions.facts import Decision, Fact, build_decision, find_covering_fact
from tactful.profiling.interruptions.items import encode_case
from tactful.profiling.interruptions.priors import PriorKnowledge
from tactful.profiling.interruptions.transactions import Itemset

DEFAULT_LOG_ODDS = frozendict({Modality.INTERRUPTION: 0.5, Modality.NOTIFICATION: -4.0})
"""The prior log odds of an interruption, by a stratum's default modality."""
VARIANCE_PER_WEIGHT = 4.0
INTERCEPT_VARIANCE = 1.0

_LIST_WEIGHT = 0.7  # in the mean of the two models' log odds
_VOTE_SMOOTHING = 0.02
_REFUSAL_LOG_ODDS = 1.0  # added to the cases of a refused rule for notifications


class WeightedList(NamedTuple):
    """A sampled list. A rule is its conditions and whether it interrupts; the last has none."""

    weight: float
    rules: Sequence[tuple[Sequence[str], bool]]


class RegressionPosterior(NamedTuple):
    """The result of `fit_regression`."""

    intercept: float
    item_log_odds: Mapping[str, float]
    row_indexes: Mapping[str, Sequence[int]]
    """The training rows that have each item."""
    row_count: int
    packed_precision: bytes
    """The lower triangle of the precision matrix as doubles, with its mirror image added."""


class StratumPredictor:
    """Combines the votes of `lists` with a regression, for the cases that have `stratum`.

    `refused_conditions` are those of the rules for notifications that the user refused.
    """

    def __init__(
        self,
        stratum: str,
        priors: PriorKnowledge,
        lists: Sequence[WeightedList],
        regression: RegressionPosterior,
        refused_conditions: Sequence[Sequence[str]],
    ) -> None:
        self._priors = priors
        self._default_log_odds = DEFAULT_LOG_ODDS[priors.strata[stratum]]
        self._lists = lists
        self._regression = regression
        self._precision = memoryview(regression.packed_precision).cast("d")
        self._refused_conditions = refused_conditions

    @classmethod
    def create_untrained(cls, stratum: str, priors: PriorKnowledge) -> Self:
        default_list = WeightedList(1.0, [((), priors.strata[stratum] is Modality.INTERRUPTION)])
        regression = RegressionPosterior(
            intercept=0.0, item_log_odds={}, row_indexes={}, row_count=0, packed_precision=b""
        )
        return cls(stratum, priors, [default_list], regression, ())

    def predict_log_odds(self, items: Itemset) -> float:
        """Return the log odds that the user prefers an interruption for `items`."""
        list_term, regression_term = self._compute_terms(items)
        return list_term + regression_term * self._compute_shrinkage(items)

    def predict_modality(self, items: Itemset) -> Modality:
        list_term, regression_term = self._compute_terms(items)
        # The shrinkage takes quadratic time. It is at most 1, so it seldom affects the sign.
        if (list_term < 0) != (list_term + regression_term < 0):
            regression_term *= self._compute_shrinkage(items)
        return Modality.NOTIFICATION if list_term + regression_term < 0 else Modality.INTERRUPTION

    def dump_state(self) -> list[Any]:
        """Return JSON values."""
        *regression_fields, packed_precision = self._regression
        precision_text = b64encode(packed_precision).decode()
        return [self._lists, regression_fields, precision_text, self._refused_conditions]

    @classmethod
    def from_state(cls, state: list[Any], stratum: str, priors: PriorKnowledge) -> Self:
        lists, regression_fields, precision_text, refused_conditions = state
        regression = RegressionPosterior._make([*regression_fields, a2b_base64(precision_text)])
        weighted_lists = list(map(WeightedList._make, lists))
        return cls(stratum, priors, weighted_lists, regression, refused_conditions)

    def _compute_terms(self, items: Itemset) -> tuple[float, float]:
        """Return the weighted log odds of the lists and refusals, and the regression's mean."""
        has_items = set(items).issuperset
        vote_share = 0.0
        for weight, rules in self._lists:
            for conditions, is_interruption in rules:
                if has_items(conditions):
                    vote_share += weight * is_interruption
                    break
        probability = _VOTE_SMOOTHING + (1 - 2 * _VOTE_SMOOTHING) * vote_share
        list_term = _LIST_WEIGHT * log(probability / (1 - probability))
        list_term += _REFUSAL_LOG_ODDS * any(map(has_items, self._refused_conditions))
        regression = self._regression
        mean = self._default_log_odds + self._priors.compute_stakes(items) + regression.intercept
        mean += sum(regression.item_log_odds.get(item, 0.0) for item in items)
        return list_term, (1 - _LIST_WEIGHT) * mean

    def _compute_shrinkage(self, items: Itemset) -> float:
        """Return the factor by which the regression's uncertainty shrinks its log odds."""
        covariances = [INTERCEPT_VARIANCE] * self._regression.row_count
        variance = INTERCEPT_VARIANCE
        for item in items:
            item_variance = VARIANCE_PER_WEIGHT * self._priors.get_weight(item)
            variance += item_variance
            for row_index in self._regression.row_indexes.get(item, ()):
                covariances[row_index] += item_variance
        offset = 0
        for length, covariance in enumerate(covariances, 1):
            precision_row = self._precision[offset : offset + length]
            variance -= covariance * sumprod(precision_row, covariances[:length])
            offset += length
        return 1 / sqrt(1 + pi * max(variance, 0) / 8)


def predict_fallback(predictors: Mapping[str, StratumPredictor], case: Case) -> Decision:
    """Return the decision of the first of `predictors`, by stratum, whose stratum `case` has."""
    items = encode_case(case)
    predictor = next((predictors[stratum] for stratum in predictors if stratum in items), None)
    modality = predictor.predict_modality(items) if predictor else Modality.INTERRUPTION
    return Decision(modality=modality, reason=f"Similar situations suggest {modality}s.")


def decide_case(
    predictors: Mapping[str, StratumPredictor], facts: Sequence[Fact], case: Case
) -> Decision:
    """A fact decides unless the posterior makes `case` one of its exceptions."""
    fact = find_covering_fact(facts, case)
    decision = predict_fallback(predictors, case)
    if fact is not None and fact.modality is decision.modality:
        return build_decision(fact)
    return decision
