"""Stores the learner's `DecisionModel`, so that readers decide without restoring the learner."""

import json
import threading
import zlib
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from tactful.assistant.models import ModelName
from tactful.assistant.profile.training import InterruptionTrainer
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.records import ModelSnapshot, Rejection
from tactful.assistant.storage.repositories.model_snapshots import ModelSnapshotRepository
from tactful.assistant.storage.repositories.rules import RuleRepository
from tactful.assistant.storage.repositories.training_records import TrainingRecordRepository
from tactful.calendar_store.errors import TactError
from tactful.profiling.interruptions.decision_model import DECISION_MODEL_FORMAT, DecisionModel


class _CacheEntry(NamedTuple):
    fingerprint: str
    model: DecisionModel
    last_record_id: int


class DecisionModelCache:
    """Returns a model only if no training record and no refused suggestion is newer. Thread-safe.

    A learner without priors has no such model.
    """

    def __init__(self, database: AssistantDatabase, trainer: InterruptionTrainer) -> None:
        self._database = database
        self._trainer = trainer
        self._snapshots = ModelSnapshotRepository(database)
        self._records = TrainingRecordRepository(database)
        self._rules = RuleRepository(database)
        self._entry: _CacheEntry | None = None
        self._load_lock = threading.Lock()  # restoring takes several MB for each thread

    def find_model(self) -> DecisionModel | None:
        """Return the current model, or None if only the learner can provide it."""
        priors = self._trainer.priors
        if priors is None:
            return None
        with self._load_lock, self._database.begin_read():
            fingerprint = self._get_fingerprint()
            entry = self._entry
            if entry is not None and self._is_current(entry, fingerprint):
                return entry.model
            if self._is_untrained():
                return DecisionModel.create_untrained(priors)
            if not self._has_current_snapshot(fingerprint):
                return None
            restore_model = partial(DecisionModel.restore, priors=priors)
            stored = self._snapshots.load_model(ModelName.DECISIONS, fingerprint, restore_model)
            if stored is None:
                return None
            entry = self._entry = _CacheEntry(fingerprint, *stored)
            return entry.model

    def is_outdated(self) -> bool:
        """Return whether a reader would have to train. This loads no model."""
        with self._database.begin_read():
            if self._is_untrained():
                return False
            if self._trainer.priors is None:
                fingerprint = self._trainer.get_fingerprint()
                return not self._has_current_snapshot(fingerprint, ModelName.INTERRUPTIONS)
            return not self._has_current_snapshot(self._get_fingerprint())

    def store_model(
        self,
        model: DecisionModel,
        learner_version: tuple[str, int | None],
        refusals: list[Rejection],
    ) -> None:
        """Store the `model` of a learner that has `learner_version` and knows `refusals`."""
        learner_fingerprint, last_record_id = learner_version
        fingerprint = _combine_fingerprint(learner_fingerprint, refusals)
        entry = self._entry = _CacheEntry(fingerprint, model, last_record_id or 0)
        snapshot = ModelSnapshot(
            fingerprint=fingerprint,
            last_record_id=entry.last_record_id,
            snapshot_json=json.dumps(model.save()),
        )
        # A full or read-only disk must not change a decision.
        with suppress(TactError), self._database.begin_write():
            # After a change of fingerprint, the model may contain data that has been erased.
            if self._is_current(entry, self._get_fingerprint()):
                self._snapshots.save_snapshot(ModelName.DECISIONS, snapshot)

    def _get_fingerprint(self) -> str:
        refusals = self._rules.list_rejected_suggestions()
        return _combine_fingerprint(self._trainer.get_fingerprint(), refusals)

    def _is_current(self, entry: _CacheEntry, fingerprint: str) -> bool:
        return entry.fingerprint == fingerprint and not self._has_new_records(entry.last_record_id)

    def _is_untrained(self) -> bool:
        return not (self._has_new_records(0) or self._rules.list_rejected_suggestions())

    def _has_current_snapshot(
        self, fingerprint: str, model_name: ModelName = ModelName.DECISIONS
    ) -> bool:
        last_record_id = self._snapshots.find_last_record_id(model_name, fingerprint)
        return last_record_id is not None and not self._has_new_records(last_record_id)

    def _has_new_records(self, after_id: int) -> bool:
        return self._records.has_batch_records(after_id, self._trainer.get_window())


def _combine_fingerprint(learner_fingerprint: str, refusals: list[Rejection]) -> str:
    refusal_json = json.dumps([(refusal.conditions, refusal.modality) for refusal in refusals])
    checksum = zlib.crc32(refusal_json.encode())
    return f"{DECISION_MODEL_FORMAT} {learner_fingerprint} {checksum}"
