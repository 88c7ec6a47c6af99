"""Predicts the next action, for palette order and sequence detection."""

from collections.abc import Mapping, Sequence
from typing import Any, Self, override

from tactful.assistant.models import ActionRecord, ModelName
from tactful.assistant.prediction.models import ERROR_ACTION
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.model_cache import ModelTrainer
from tactful.assistant.storage.records import TrainingBatch
from tactful.assistant.storage.repositories.actions import ActionRepository
from tactful.assistant.storage.repositories.state import StateKey, StateRepository
from tactful.profiling import ActionPredictor

_MIN_PROBABILITY = 0.5
_MIN_SEQUENCE_MATCH_LENGTH = 3
_MAX_BATCH_SIZE = 5_000
_MAX_INCREMENTAL_COUNT = 500  # about 0.2 s of training


class NextActionModel:
    """An action predictor, and the last action that it has learned."""

    def __init__(self, predictor: ActionPredictor | None = None, last_action: str = "") -> None:
        self._predictor = predictor or ActionPredictor()
        self._last_action = last_action

    @classmethod
    def from_snapshot(cls, snapshot: Mapping[str, Any]) -> Self:
        return cls(
            predictor=ActionPredictor.restore(snapshot.get("predictor", {})),
            last_action=snapshot.get("last", ""),
        )

    def save(self) -> dict[str, Any]:
        return {
            "predictor": self._predictor.save(),
            "last": self._last_action,
        }

    def learn_actions(self, records: Sequence[ActionRecord]) -> None:
        for record in records:
            if record.action == ERROR_ACTION:
                continue
            self._predictor.learn(record.state, record.action)
            self._last_action = record.action

    def rank_actions(self, state: str) -> list[str]:
        """Return the known actions, the most probable first."""
        return [action for action, _ in self._predictor.predict(state)]

    def is_in_sequence(self, state: str) -> bool:
        """Return whether the latest actions repeat an earlier sequence with a likely next step."""
        is_repetition = self._predictor.match_length(state) >= _MIN_SEQUENCE_MATCH_LENGTH
        return is_repetition and self._predict_confident_action(state) is not None

    def _predict_confident_action(self, state: str) -> str | None:
        predictions = self._predictor.predict(state)
        if not predictions:
            return None
        action, probability = predictions[0]
        # Repeating a key is not a sequence.
        if probability < _MIN_PROBABILITY or action == self._last_action:
            return None
        return action


class NextActionTrainer(ModelTrainer[NextActionModel, ActionRecord]):
    """Trains a `NextActionModel` on the action log."""

    model_name = ModelName.NEXT_ACTION
    save_interval = 200

    def __init__(self, database: AssistantDatabase) -> None:
        self._actions = ActionRepository(database)
        self._state = StateRepository(database)

    @override
    def create_model(self) -> NextActionModel:
        return NextActionModel()

    @override
    def restore_model(self, snapshot: Mapping[str, Any]) -> NextActionModel:
        return NextActionModel.from_snapshot(snapshot)

    @override
    def get_fingerprint(self) -> str:
        return self._state.get_model_fingerprint(StateKey.ACTION_GENERATION)

    @override
    def needs_full_rebuild(self, after_id: int | None) -> bool:
        return self._actions.count_records_after(after_id or 0) > _MAX_INCREMENTAL_COUNT

    @override
    def load_batch(self, after_id: int | None) -> TrainingBatch[ActionRecord]:
        return self._actions.load_batch(after_id or 0, _MAX_BATCH_SIZE)

    @override
    def train_model(self, model: NextActionModel, records: Sequence[ActionRecord]) -> None:
        model.learn_actions(records)
