"""The model of one stratum: a sample of rule lists, combined with a regression."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

from tactful.profiling.common.arrays import FloatArray
from tactful.profiling.interruptions.experience import Modality
from tactful.profiling.interruptions.facts import ProposedRule
from tactful.profiling.interruptions.informed.gibbs_sampler import GibbsSampler
from tactful.profiling.interruptions.informed.population import SIGNS, Population
from tactful.profiling.interruptions.informed.predictor import (
    DEFAULT_LOG_ODDS,
    StratumPredictor,
    WeightedList,
)
from tactful.profiling.interruptions.informed.regression import fit_regression
from tactful.profiling.interruptions.informed.training_set import BoolArray, TrainingSet
from tactful.profiling.interruptions.priors import PriorKnowledge
from tactful.profiling.interruptions.records import ExperienceRecord

MIN_AGREEMENT = 0.9
"""A list, or a user, supports a rule that is right for this fraction of the cases it covers."""

_REJECTION_LIKELIHOOD = 0.1  # that the user refuses a rule that is right


@cache
def _get_thread_controller() -> Any:
    return ThreadpoolController()


def limit_blas_threads() -> Any:
    """Return a context with one BLAS thread. More threads only slow matrices of this size down."""
    return _get_thread_controller().limit(limits=1, user_api="blas")


class StratumModel:
    """Holds the posterior for the cases that have the item `stratum`."""

    def __init__(self, stratum: str, priors: PriorKnowledge) -> None:
        self.stratum = stratum
        self.priors = priors
        self.default_modality = priors.strata[stratum]
        self._default_log_odds = DEFAULT_LOG_ODDS[self.default_modality]
        self.population = Population.create_empty(self.default_modality)
        self.refused_rules: Sequence[ProposedRule] = ()
        self.set_records([])

    def set_records(self, records: Sequence[ExperienceRecord]) -> None:
        """Fit the regression to `records`. The lists stay as they are."""
        self.data = TrainingSet(records, self.priors)
        self.population.align_columns(self.data)
        self._regression = fit_regression(self.data, self.priors, self._default_log_odds)
        self._clear_cached_properties()

    def set_refused_rules(self, rules: Sequence[ProposedRule]) -> None:
        self.refused_rules = rules
        self._clear_cached_properties()

    def sample_lists(self, rng: np.random.Generator, new_row_index: int | None = None) -> None:
        """Update the lists with one row of `data`, or else sample them from scratch."""
        if new_row_index is None:
            self.population = Population.create_empty(self.default_modality)
            self.population.align_columns(self.data)
        if self.data.records:
            sampler = GibbsSampler(self.population, self.data, self._default_log_odds, rng)
            if new_row_index is None:
                sampler.fit_all_rows()
            else:
                sampler.add_row(new_row_index)
        self._clear_cached_properties()

    @cached_property
    def list_weights(self) -> FloatArray:
        """The importance weight of each list, given the refused rules. They sum to 1."""
        predictions = self.population.predict_interruptions(self.data.matrix)
        weights = np.ones(len(predictions))
        for conditions, modality in self.refused_rules:
            cover = self.data.get_cover(conditions)
            if cover.any():
                weights[find_supporting_lists(predictions, cover, modality)] *= (
                    _REJECTION_LIKELIHOOD
                )
                weights /= weights.max()
        normalized_weights: FloatArray = weights / weights.sum()
        return normalized_weights

    @cached_property
    def predictor(self) -> StratumPredictor:
        """An immutable copy of all that a prediction needs."""
        lists = [
            WeightedList(weight, self.population.list_rules(list_index))
            for list_index, weight in enumerate(self.list_weights.tolist())
        ]
        refused_conditions = [
            rule.conditions for rule in self.refused_rules if rule.modality is Modality.NOTIFICATION
        ]
        return StratumPredictor(
            self.stratum, self.priors, lists, self._regression, refused_conditions
        )

    def _clear_cached_properties(self) -> None:
        vars(self).pop("list_weights", None)
        vars(self).pop("predictor", None)


def find_supporting_lists(
    predictions: BoolArray, cover: BoolArray, modality: Modality
) -> BoolArray:
    """Return which lists select `modality` for nearly all rows of the non-empty `cover`."""
    agreements = predictions[:, cover] == (SIGNS[modality] > 0)
    is_supporting: BoolArray = agreements.mean(axis=1) >= MIN_AGREEMENT
    return is_supporting
