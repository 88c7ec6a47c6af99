"""`DecisionModel`, the read-only part of a learner that has priors."""

from collections.abc import Mapping, Sequence
from typing import Any, Self, override

from tactful.profiling.interruptions.experience import Case, FeatureMap, Modality, build_case
from tactful.profiling.interruptions.facts import Decision, Fact
from tactful.profiling.interruptions.history_index import HistoryIndex
from tactful.profiling.interruptions.informed.predictor import StratumPredictor, decide_case
from tactful.profiling.interruptions.items import encode_case
from tactful.profiling.interruptions.priors import PriorKnowledge
from tactful.profiling.interruptions.reasons import rank_reasons
from tactful.profiling.interruptions.transactions import Itemset, TransactionDatabase

DECISION_MODEL_FORMAT = 1
"""Increment this when `DecisionModel.save` would return other values for the same learner."""


class FrozenHistory(HistoryIndex):
    """A copy of a history's masks, with the subject of each record."""

    def __init__(
        self,
        condition_masks: Mapping[str, int],
        tag_masks: Mapping[str, int],
        subjects: Sequence[Sequence[str]],
    ) -> None:
        row_mask = (1 << len(subjects)) - 1
        self.conditions = TransactionDatabase(item_masks=dict(condition_masks), row_mask=row_mask)
        self.tags = TransactionDatabase(item_masks=dict(tag_masks), row_mask=row_mask)
        self.subjects = subjects

    @override
    def get_last_subject(self, mask: int) -> Itemset:
        return tuple(self.subjects[mask.bit_length() - 1])


class DecisionModel:
    """Answers exactly as the `InterruptionLearner` that created it, which documents the methods.

    It is immutable and cannot learn. Restoring it takes milliseconds, and imports no numpy.
    """

    def __init__(
        self,
        priors: PriorKnowledge,
        facts: Sequence[Fact],
        predictors: Mapping[str, StratumPredictor],
        history: FrozenHistory,
    ) -> None:
        self.priors = priors
        self._facts = facts
        self._predictors = predictors
        self._history = history

    @classmethod
    def create_untrained(cls, priors: PriorKnowledge) -> Self:
        predictors = {
            stratum: StratumPredictor.create_untrained(stratum, priors) for stratum in priors.strata
        }
        return cls(priors, [], predictors, FrozenHistory({}, {}, []))

    def decide(self, situation: FeatureMap, task: FeatureMap, relevance: str) -> Decision:
        return decide_case(self._predictors, self._facts, build_case(situation, task, relevance))

    def facts(self) -> list[Fact]:
        return list(self._facts)

    def rank_reasons(self, case: Case, modality: Modality, priors: PriorKnowledge) -> list[Fact]:
        return rank_reasons(self._history, encode_case(case), modality, priors)

    def count_requests(self, when: Mapping[str, str], modality: Modality, *, limit: int) -> int:
        return self._history.count_requested_subjects(encode_case(when), modality, limit)

    def save(self) -> dict[str, Any]:
        """Return a snapshot for `restore`, as JSON values."""
        history = self._history
        return {
            "facts": [vars(fact) | {"when": dict(fact.when)} for fact in self._facts],
            "predictors": {
                stratum: predictor.dump_state() for stratum, predictor in self._predictors.items()
            },
            "masks": [
                {item: f"{mask:x}" for item, mask in database.item_masks.items()}
                for database in (history.conditions, history.tags)
            ],
            "subjects": history.subjects,
        }

    @classmethod
    def restore(cls, saved: Mapping[str, Any], priors: PriorKnowledge) -> Self:
        """Return the model with `priors` whose `save` method returned `saved`."""
        facts = [
            Fact(**fields | {"modality": Modality(fields["modality"])}) for fields in saved["facts"]
        ]
        predictors = {
            stratum: StratumPredictor.from_state(saved["predictors"][stratum], stratum, priors)
            for stratum in priors.strata
        }
        condition_masks, tag_masks = (
            {item: int(mask_text, 16) for item, mask_text in mask_texts.items()}
            for mask_texts in saved["masks"]
        )
        history = FrozenHistory(condition_masks, tag_masks, saved["subjects"])
        return cls(priors, facts, predictors, history)
