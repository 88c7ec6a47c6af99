"""`ionwi+` with prior knowledge: one `StratumModel` for each stratum."""

import copy
from collections.abc import Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import Any, override

import numpy as np

from tactful.profiling.interruptions.base import InterruptionModel
from tactful.profiling.interruptions.experience import Case, Modality
from tactful.profiling.interruptions.facts import (
    Decision,
    ProposedRule,
)
from tactful.profiling.interruptions.history import ExperienceHistory
from tactful.profiling.interruptions.informed.fact_selection import select_facts
from tactful.profiling.interruptions.informed.population import Population
from tactful.profiling.interruptions.informed.predictor import (
    StratumPredictor,
    decide_case,
    predict_fallback,
)
from tactful.profiling.interruptions.informed.rule_ranking import rank_rules
from tactful.profiling.interruptions.informed.stratum import StratumModel, limit_blas_threads
from tactful.profiling.interruptions.informed.training_set import select_records
from tactful.profiling.interruptions.items import decode_conditions, encode_case
from tactful.profiling.interruptions.mining.miner import ItemsetMiner, MiningTemplate
from tactful.profiling.interruptions.priors import PriorKnowledge
from tactful.profiling.interruptions.records import PREFERRED_PREFIX
from tactful.profiling.interruptions.string_table import StringTable
from tactful.profiling.interruptions.transactions import Itemset


class InformedModel(InterruptionModel):
    """Its facts are the frequent association rules on which the sampled lists agree."""

    TEMPLATE = MiningTemplate(tag_prefix=PREFERRED_PREFIX, min_support=Fraction(2, 100), max_size=2)

    def __init__(
        self, history: ExperienceHistory, miner: ItemsetMiner, priors: PriorKnowledge
    ) -> None:
        super().__init__(history, miner)
        self._priors = priors
        self._models = {stratum: StratumModel(stratum, priors) for stratum in priors.strata}

    def get_predictors(self) -> dict[str, StratumPredictor]:
        return {stratum: model.predictor for stratum, model in self._models.items()}

    @override
    def decide_case(self, case: Case) -> Decision:
        return decide_case(self.get_predictors(), self.facts, case)

    @override
    def predict_fallback(self, case: Case) -> Decision:
        return predict_fallback(self.get_predictors(), case)

    @override
    def learn_last_record(self, rng: Random, *, has_new_itemsets: bool) -> None:
        record = self.history.records[-1]
        with limit_blas_threads():
            self._load_records()
            for model in self._models.values():
                for row_index, row_record in enumerate(model.data.records):
                    if row_record is record:
                        model.sample_lists(_create_generator(rng), row_index)
        self._update_facts()

    @override
    def rebuild_state(self, rng: Random) -> None:
        with limit_blas_threads():
            self._load_records()
            for model in self._models.values():
                model.sample_lists(_create_generator(rng))
        self._update_facts()

    @override
    def handle_withdrawal(self, rng: Random) -> None:
        # Most rejections are of stated rules and withdraw nothing, which must change no fact.
        with limit_blas_threads():
            for model in self._load_records():
                model.sample_lists(_create_generator(rng))
        self._update_facts()

    @override
    def set_refused_rules(self, rules: Sequence[ProposedRule]) -> None:
        for stratum, model in self._models.items():
            other_strata = self._models.keys() - {stratum}
            model.set_refused_rules(
                [
                    ProposedRule(tuple(item for item in conditions if item != stratum), modality)
                    for conditions, modality in rules
                    if other_strata.isdisjoint(conditions)
                ]
            )
        self._update_facts()

    @override
    def rank_rules(self, upcoming: Sequence[tuple[Case, Modality]]) -> list[ProposedRule]:
        encoded_cases = [(encode_case(case), modality) for case, modality in upcoming]
        ranked_rules = []
        for stratum, model in self._models.items():
            cases = [(items, modality) for items, modality in encoded_cases if stratum in items]
            for value, (conditions, modality) in rank_rules(model, cases):
                scope = _get_scope(model, modality)
                if scope is not None:
                    ranked_rules.append((-value, ProposedRule((*conditions, *scope), modality)))
        return [rule for _, rule in sorted(ranked_rules)]

    @override
    def dump_state(self, string_table: StringTable) -> dict[str, Any]:
        return {stratum: model.population.dump_state() for stratum, model in self._models.items()}

    @override
    def load_state(self, state: Mapping[str, Any], string_table: StringTable) -> None:
        with limit_blas_threads():
            self._load_records()
        for stratum, model in self._models.items():
            model.population = Population.from_state(state[stratum], model.data.items)
        self._update_facts()  # the stored facts may reflect refused rules

    def _load_records(self) -> list[StratumModel]:
        """Give each model its current records, and return the models whose records changed."""
        changed_models = []
        for stratum, model in self._models.items():
            records = select_records(self.history, stratum)
            if records != model.data.records:
                model.set_records(records)
                changed_models.append(model)
        return changed_models

    def _update_facts(self) -> None:
        # A fact without a scope must not precede another stratum's exception to it.
        models = sorted(
            self._models.values(), key=lambda model: model.default_modality is Modality.INTERRUPTION
        )
        self.facts = [
            copy.replace(fact, when={**fact.when, **decode_conditions(scope)})
            for model in models
            if model.data.records
            for fact in select_facts(model, self.history, self.miner)
            if (scope := _get_scope(model, fact.modality)) is not None
        ]


def _get_scope(model: StratumModel, modality: Modality) -> Itemset | None:
    """Return the conditions that confine a rule to its stratum, or None if it is not worth stating.

    A rule for notifications needs none, because the other strata notify by default.
    """
    if modality is Modality.INTERRUPTION:
        return (model.stratum,)
    return () if model.default_modality is Modality.INTERRUPTION else None


def _create_generator(rng: Random) -> np.random.Generator:
    return np.random.default_rng(rng.getrandbits(64))
