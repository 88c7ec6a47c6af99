"""Records the app's actions, and returns all predictions in one call."""

from collections import deque
from collections.abc import Sequence

from tactful.assistant.models import ActionEvent, ActionRecord, RebuildRunner
from tactful.assistant.prediction.action_log import record_actions
from tactful.assistant.prediction.desires import DesireService
from tactful.assistant.prediction.models import PredictionResult, Suggestion
from tactful.assistant.prediction.next_action import NextActionModel, NextActionTrainer
from tactful.assistant.prediction.sequence_suggestions import HISTORY_RECORD_COUNT, suggest_sequence
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.model_cache import ModelCache
from tactful.assistant.storage.rebuilder import ModelUnavailableError
from tactful.assistant.storage.repositories.actions import ActionRepository
from tactful.assistant.storage.repositories.shortcuts import ShortcutRepository
from tactful.assistant.storage.repositories.state import StateKey, StateRepository

# A sequence that was abandoned longer ago than this is no reason to defer a reminder.
_SEQUENCE_TIMEOUT_SECONDS = 60


class PredictionService:
    """Use it from one thread. Unless `is_learning_enabled`, it records and predicts nothing.

    `run_rebuild` is that of `ModelCache`. The log keeps the last `max_log_size` actions, which is
    more than any model reads, and all labeled ones.
    """

    def __init__(
        self,
        database: AssistantDatabase,
        *,
        is_learning_enabled: bool,
        run_rebuild: RebuildRunner | None = None,
        max_log_size: int = 200_000,
    ) -> None:
        self.database = database
        self.desires = DesireService(database, run_rebuild)
        self._is_learning_enabled = is_learning_enabled
        self._max_log_size = max_log_size
        self._actions = ActionRepository(database)
        self._shortcuts = ShortcutRepository(database)
        self._model_cache = ModelCache(database, NextActionTrainer(database), run_rebuild)
        self._history: deque[ActionRecord] = deque(maxlen=HISTORY_RECORD_COUNT)
        self._history_generation = ""
        self._last_record_id = 0

    def predict_next(
        self, events: Sequence[ActionEvent], state: str, view_state: str
    ) -> PredictionResult:
        """Predict for `state`. `events` are stored first, so a failing model cannot lose them.

        `view_state` is a result of `format_view_state`, or "" if no suggestion can be shown.
        """
        is_learning = self._is_learning_enabled and record_actions(self.database, events)
        shortcuts = tuple(self._shortcuts.list_shortcuts())
        if not is_learning:
            return PredictionResult(shortcuts=shortcuts)
        try:
            model = self._model_cache.get_model(should_wait=False)
        except ModelUnavailableError:
            model = NextActionModel()  # it predicts nothing until the rebuild ends
        return PredictionResult(
            suggestion=self._suggest_sequence(view_state) if view_state else (),
            ranked_actions=tuple(model.rank_actions(state)),
            is_in_sequence=self._has_recent_action() and model.is_in_sequence(state),
            desire=self.desires.infer_current_desire(),
            shortcuts=shortcuts,
        )

    def save_pending_actions(self, events: Sequence[ActionEvent]) -> None:
        """Store `events` and the model, and trim the log. Call it before the app exits."""
        if self._is_learning_enabled:
            record_actions(self.database, events)
            self._model_cache.save_model()
            self._actions.delete_oldest(self._max_log_size)

    def _suggest_sequence(self, view_state: str) -> Suggestion:
        return suggest_sequence(
            self._list_history(),
            view_state,
            self.database.get_timestamp(),
            self.desires.create_inferrer(),
        )

    def _list_history(self) -> Sequence[ActionRecord]:
        """Return the latest records. Only new ones are read, unless the log was erased."""
        history_generation = StateRepository(self.database).get_model_fingerprint(
            StateKey.ACTION_GENERATION
        )
        if history_generation != self._history_generation:
            self._history_generation = history_generation
            self._history.clear()
            self._last_record_id = 0
        record_batch = self._actions.load_batch(self._last_record_id, HISTORY_RECORD_COUNT)
        self._last_record_id = max(self._last_record_id, record_batch.last_record_id)
        self._history.extend(record_batch.records)
        return self._history

    def _has_recent_action(self) -> bool:
        timestamp = self.database.get_timestamp()
        return any(
            abs(timestamp - record.timestamp) < _SEQUENCE_TIMEOUT_SECONDS
            for record in self._actions.list_latest(1)
        )
