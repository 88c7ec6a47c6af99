"""`InterruptionLearner`, which turns experiences into facts and decisions."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from math import inf
from random import Random
from typing import Any, ClassVar, Self

from tactful.profiling.interruptions.base import InterruptionModel
from tactful.profiling.interruptions.decision_model import DecisionModel, FrozenHistory
from tactful.profiling.interruptions.experience import (
    Case,
    Experience,
    FeatureMap,
    Modality,
    build_case,
)
from tactful.profiling.interruptions.facts import Decision, Fact, ProposedRule
from tactful.profiling.interruptions.history import ExperienceHistory
from tactful.profiling.interruptions.ionwi import IonwiModel
from tactful.profiling.interruptions.ionwi_plus.model import IonwiPlusModel
from tactful.profiling.interruptions.items import decode_conditions, encode_case
from tactful.profiling.interruptions.mining.miner import ItemsetMiner
from tactful.profiling.interruptions.priors import PriorKnowledge
from tactful.profiling.interruptions.reasons import rank_reasons
from tactful.profiling.interruptions.records import ExperienceRecord, to_timestamp
from tactful.profiling.interruptions.string_table import StringTable
from tactful.profiling.methods import DEFAULT_DELI_THRESHOLD, InterruptionMethod, validate_method
lazy from tactful.profiling.interruptions.informed.model import InformedModel

_MODEL_CLASSES: Mapping[str, type[InterruptionModel]] = frozendict(
    {InterruptionMethod.IONWI_PLUS: IonwiPlusModel, InterruptionMethod.IONWI: IonwiModel}
)
_SNAPSHOT_VERSION = 2
_INFORMED_SEED_RESOLUTION_SECONDS = 60


class InterruptionLearner:
    """Learns when the user prefers an interruption, and when only a notification.

    Experiences more than `horizon` older than the one being learned are removed. Implicit
    feedback updates the itemsets once DELI expects more than the fraction `deli_threshold` of
    them to change. With `priors`, which only `ionwi+` takes, it needs far fewer answers.
    """

    METHODS: ClassVar[tuple[str, ...]] = tuple(map(str, InterruptionMethod))

    def __init__(
        self,
        method: str = METHODS[0],
        horizon: timedelta | None = None,
        deli_threshold: float = DEFAULT_DELI_THRESHOLD,
        seed: int = 0,
        priors: PriorKnowledge | None = None,
    ) -> None:
        self.method = validate_method(method, self.METHODS)
        if horizon is not None and horizon <= timedelta(0):
            raise ValueError(f"horizon must be positive, not {horizon!r}")
        if not 0 <= deli_threshold < inf:
            raise ValueError(f"deli_threshold must be 0 or more, not {deli_threshold!r}")
        if priors is not None and self.method != InterruptionMethod.IONWI_PLUS:
            raise ValueError(f"method {self.method!r} takes no priors")
        self.priors = priors
        self.horizon = horizon
        self.deli_threshold = deli_threshold
        self.seed = seed
        self._refused_rules: list[ProposedRule] = []
        self._set_history(ExperienceHistory())

    @property
    def answers(self) -> int:
        """The number of stored experiences that have a defined evaluation."""
        return self._history.answer_count

    def decide(self, situation: FeatureMap, task: FeatureMap, relevance: str) -> Decision:
        """Return the decision of the first covering fact, or the method's fallback prediction."""
        return self._model.decide_case(build_case(situation, task, relevance))

    def rank_rules(
        self, upcoming: Sequence[tuple[Case, Modality]]
    ) -> list[tuple[Mapping[str, str], Modality]]:
        """Return the rules that are worth a question, given cases with their present modality."""
        rules = self._model.rank_rules(upcoming)
        return [(decode_conditions(conditions), modality) for conditions, modality in rules]

    def rank_reasons(self, case: Case, modality: Modality, priors: PriorKnowledge) -> list[Fact]:
        """Return the conditions of `case` that may explain `modality`, the likeliest first."""
        return rank_reasons(self._history, encode_case(case), modality, priors)

    def count_requests(self, when: Mapping[str, str], modality: Modality, *, limit: int) -> int:
        """Count, up to `limit`, the titles in `when` with an explicit answer for `modality`."""
        return self._history.count_requested_subjects(encode_case(when), modality, limit)

    def set_refused_rules(self, rules: Iterable[tuple[Mapping[str, str], Modality]]) -> None:
        """Replace the proposed rules that the user has refused. A snapshot does not hold them."""
        refused_rules = [ProposedRule(encode_case(when), modality) for when, modality in rules]
        if refused_rules != self._refused_rules:
            self._refused_rules = refused_rules
            self._model.set_refused_rules(refused_rules)

    def facts(self) -> list[Fact]:
        """Return the facts in decision order: the first one that covers a case decides it."""
        return list(self._model.facts)

    def create_decision_model(self) -> DecisionModel:
        """Return an immutable copy that only decides. Raise ValueError without `priors`."""
        if self.priors is None or not isinstance(self._model, InformedModel):
            raise ValueError("only a learner with priors has a decision model")
        history = FrozenHistory(
            self._history.conditions.item_masks,
            self._history.tags.item_masks,
            [record.subject for record in self._history.records],
        )
        return DecisionModel(self.priors, self.facts(), self._model.get_predictors(), history)

    def learn(self, experience: Experience) -> None:
        """Learn one experience. The itemsets are updated with FUP2."""
        record = ExperienceRecord.from_experience(experience)
        self._history.append_record(record)
        self._remove_expired(record.timestamp)
        rng = self._create_rng()
        is_explicit_answer = record.is_explicit and record.is_answered
        is_update_due = is_explicit_answer or self._miner.is_update_due(self.deli_threshold, rng)
        if is_update_due:
            self._miner.apply_changes()
        self._model.learn_last_record(rng, has_new_itemsets=is_update_due)

    def learn_all(self, experiences: Iterable[Experience]) -> None:
        """Learn many experiences in one pass. The itemsets are mined with mlxtend."""
        records = [ExperienceRecord.from_experience(experience) for experience in experiences]
        if records:
            self._history.append_records(records)
            self._remove_expired(records[-1].timestamp)
            self._rebuild_model()

    def forget(self, first: datetime | None = None, last: datetime | None = None) -> None:
        """Remove the experiences from `first` to `last` inclusive, and rebuild the model."""
        start = -inf if first is None else to_timestamp(first)
        end = inf if last is None else to_timestamp(last)
        if start > end:
            raise ValueError(f"the period to forget ends before it starts: {first} to {last}")
        self._remove_records(
            self._history.find_indexes(lambda record: start <= record.timestamp <= end)
        )
        # Rebuild even if no record matched: expired records may still affect the model.
        self._rebuild_model()

    def reject(self, when: Mapping[str, str], modality: Modality | str) -> None:
        """Delete a fact. The experiences that supported it so far cannot restore it."""
        self._history.revoke_records(encode_case(when), Modality(modality))
        self._miner.apply_changes()
        self._model.handle_withdrawal(self._create_rng())

    def save(self) -> dict[str, Any]:
        """Return a snapshot for `restore`, as JSON values."""
        string_table = StringTable()
        horizon_seconds = None if self.horizon is None else self.horizon.total_seconds()
        state = {
            "options": [self.method, horizon_seconds, self.deli_threshold, self.seed],
            "rows": [string_table.encode_record(record) for record in self._history.records],
            "miner": self._miner.dump_state(string_table),
            "model": self._model.dump_state(string_table),
            "facts": [_encode_fact(fact, string_table) for fact in self._model.facts],
            "words": string_table.strings,
        }
        if self.priors is not None:
            state["priors"] = self.priors.to_dict()
        return {"version": _SNAPSHOT_VERSION, "checksum": _compute_checksum(state), "state": state}

    @classmethod
    def restore(cls, saved: Mapping[str, Any]) -> Self:
        """Return a learner that decides and learns exactly as the one that returned `saved`."""
        try:
            if saved["version"] != _SNAPSHOT_VERSION:
                raise ValueError(
                    f"its version is {saved['version']!r:.20}, not {_SNAPSHOT_VERSION}"
                )
            if saved["checksum"] != _compute_checksum(saved["state"]):
                raise ValueError("it is damaged (checksum mismatch)")
            return cls._from_state(saved["state"])
        except (LookupError, TypeError, ValueError) as error:
            cause = error if isinstance(error, ValueError) else "it is damaged"
            raise ValueError(f"the saved learner cannot be read: {cause}") from error

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        method, horizon_seconds, deli_threshold, seed = state["options"]
        horizon = None if horizon_seconds is None else timedelta(seconds=horizon_seconds)
        priors = PriorKnowledge.from_dict(state["priors"]) if "priors" in state else None
        learner = cls(
            method=method, horizon=horizon, deli_threshold=deli_threshold, seed=seed, priors=priors
        )
        string_table = StringTable(state["words"])
        learner._set_history(ExperienceHistory(map(string_table.decode_record, state["rows"])))
        learner._miner.load_state(state["miner"], string_table)
        learner._model.facts = [_decode_fact(entry, string_table) for entry in state["facts"]]
        learner._model.load_state(state["model"], string_table)
        return learner

    def _set_history(self, history: ExperienceHistory) -> None:
        model_class = _MODEL_CLASSES[self.method] if self.priors is None else InformedModel
        self._history = history
        self._miner = ItemsetMiner(history, model_class.TEMPLATE)
        self._model: InterruptionModel = (
            model_class(history, self._miner)
            if self.priors is None
            else InformedModel(history, self._miner, self.priors)
        )

    def _remove_expired(self, current_timestamp: float) -> None:
        if self.horizon is not None:
            cutoff = current_timestamp - self.horizon.total_seconds()
            self._remove_records(
                self._history.find_indexes(lambda record: record.timestamp < cutoff)
            )

    def _remove_records(self, indexes: list[int]) -> None:
        if indexes:
            self._miner.prepare_removal(indexes)
            self._history.remove_records(indexes)
            self._model.handle_removal(indexes)

    def _rebuild_model(self) -> None:
        self._miner.mine_history()
        self._model.rebuild_state(self._create_rng())

    def _create_rng(self) -> Random:
        """Seed a generator from the history, so that a restored learner draws the same numbers.

        The timestamp is rounded down, because its last digits depend on the machine's speed. The
        assistant, which passes `priors`, can also be some seconds late.
        """
        records = self._history.records
        last_timestamp = records[-1].timestamp if records else 0
        resolution = 1 if self.priors is None else _INFORMED_SEED_RESOLUTION_SECONDS
        last_timestamp -= last_timestamp % resolution
        return Random(f"{self.seed} {len(records)} {last_timestamp}")


def _encode_fact(fact: Fact, string_table: StringTable) -> list[Any]:
    return [
        string_table.encode_strings(encode_case(fact.when)),
        fact.modality.value,
        fact.certainty,
        fact.support,
        fact.confidence,
        fact.agreeing,
        fact.seen,
    ]


def _decode_fact(entry: list[Any], string_table: StringTable) -> Fact:
    item_indexes, modality, certainty, support, confidence, agreeing_count, seen_count = entry
    return Fact(
        when=decode_conditions(string_table.decode_strings(item_indexes)),
        modality=Modality(modality),
        certainty=certainty,
        support=support,
        confidence=confidence,
        agreeing=agreeing_count,
        seen=seen_count,
    )


def _compute_checksum(state: object) -> int:
    return zlib.crc32(json.dumps(state, sort_keys=True).encode())
