"""Trains the interruption learner on the stored experiences and rejections."""

import copy
import json
import zlib
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, override

from tactful.assistant.config import AssistantConfig
from tactful.assistant.features.encoding import encode_context, get_priors
from tactful.assistant.models import ModelName
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.model_cache import ModelTrainer
from tactful.assistant.storage.records import (
    Rejection,
    TrainingBatch,
    TrainingRecord,
    TrainingWindow,
    create_training_window,
)
from tactful.assistant.storage.repositories.state import StateKey, StateRepository
from tactful.assistant.storage.repositories.training_records import TrainingRecordRepository
from tactful.profiling import Experience
from tactful.profiling.methods import InterruptionMethod
lazy from tactful.profiling import InterruptionLearner

MAX_INCREMENTAL_COUNT = 50
"""More experiences than this are learned in one pass by `learn_all`, which imports mlxtend."""

# A base class's type arguments are evaluated, which would resolve the lazy import.
type _Learner = InterruptionLearner


class InterruptionTrainer(ModelTrainer[_Learner, TrainingRecord]):
    """Trains an `InterruptionLearner` with the options in `config`."""

    model_name = ModelName.INTERRUPTIONS

    def __init__(self, database: AssistantDatabase, config: AssistantConfig) -> None:
        self._database = database
        self._config = config
        self._horizon = timedelta(days=config.horizon_days)
        self.priors = get_priors() if config.method == InterruptionMethod.IONWI_PLUS else None
        # A release that changes the priors must not use the cached model.
        self._priors_checksum = zlib.crc32(json.dumps(get_priors().to_dict()).encode())
        self._state = StateRepository(database)
        self._records = TrainingRecordRepository(database)

    def get_window(self) -> TrainingWindow:
        return create_training_window(self._database.get_timestamp(), self._config.horizon_days)

    def invalidate_on_window_change(self) -> None:
        """Invalidate the model if the clock has moved records across the window's end."""
        with self._database.begin_read():
            future_count = self._records.count_future_records(self.get_window())
            if future_count == self._state.get_value(StateKey.FUTURE_RECORD_COUNT):
                return
        with self._database.begin_write():
            self._state.set_value(StateKey.FUTURE_RECORD_COUNT, future_count)
            self._state.invalidate_model_cache(StateKey.TRAINING_GENERATION)

    @override
    def get_fingerprint(self) -> str:
        config = self._config
        options = [
            config.method,
            config.horizon_days,
            config.update_threshold,
            self._priors_checksum,
        ]
        return self._state.get_model_fingerprint(StateKey.TRAINING_GENERATION, options)

    @override
    def needs_full_rebuild(self, after_id: int | None) -> bool:
        pending_count = self._records.count_batch_experiences(after_id or 0, self.get_window())
        return pending_count > MAX_INCREMENTAL_COUNT

    @override
    def load_batch(self, after_id: int | None) -> TrainingBatch[TrainingRecord]:
        return self._records.load_batch(after_id or 0, self.get_window())

    @override
    def create_model(self) -> InterruptionLearner:
        return InterruptionLearner(
            method=self._config.method,
            horizon=self._horizon,
            deli_threshold=self._config.update_threshold,
            priors=self.priors,
        )

    @override
    def restore_model(self, snapshot: Mapping[str, Any]) -> InterruptionLearner:
        return InterruptionLearner.restore(snapshot)

    @override
    def train_model(self, model: InterruptionLearner, records: Sequence[TrainingRecord]) -> None:
        pending_experiences: list[Experience] = []
        for record in records:
            if isinstance(record, Rejection):
                # A rejection applies to the experiences that precede it.
                _learn_experiences(model, pending_experiences)
                pending_experiences = []
                model.reject(record.conditions, record.modality)
            else:
                context = encode_context(record.case, has_ranges=self.priors is not None)
                pending_experiences.append(
                    copy.replace(record, situation=context.situation, task=context.task)
                )
        _learn_experiences(model, pending_experiences)


def _learn_experiences(learner: InterruptionLearner, experiences: Sequence[Experience]) -> None:
    if len(experiences) > MAX_INCREMENTAL_COUNT:
        learner.learn_all(experiences)
        return
    for experience in experiences:
        learner.learn(experience)
