"""The operations of the insights dialog."""

from collections.abc import Callable, Sequence

from tactful.ui.tui.controllers.assistant.prediction import PredictionController
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import PredictionResources, PredictionWorker
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.assistant.prediction.insight_models import ActionIdRange, Insight
lazy from tactful.assistant.prediction.insights import find_insights
lazy from tactful.assistant.prediction.shortcuts import create_shortcut
lazy from tactful.assistant.storage.repositories.shortcuts import ShortcutRepository
lazy from tactful.ui.tui.screens.assistant.insights import InsightsDialog, InsightsSummary


class InsightsController:
    """Reads insights, and stores corrected desires and shortcuts, on the prediction worker."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        worker: PredictionWorker,
        prediction: PredictionController,
    ) -> None:
        self._host = host
        self._state = state
        self._worker = worker
        self._prediction = prediction

    def get_command_handlers(self) -> CommandHandlers:
        return {"insights": self._open_dialog}

    async def _open_dialog(self) -> None:
        dialog = InsightsDialog(
            self._host.display_config,
            self._state,
            load_insights=self._load_insights,
            correct_desire=self._correct_desire,
            create_shortcut=self._create_shortcut,
            remove_shortcut=self._remove_shortcut,
        )
        await self._host.push_screen(dialog)

    def _load_insights(self, on_loaded: Callable[[InsightsSummary], object]) -> None:
        # This stores the pending actions, and picks up a shortcut that has just been changed.
        self._prediction.request_prediction()
        self._worker.submit_call(self._read_summary, on_loaded)

    def _read_summary(self, resources: PredictionResources) -> InsightsSummary:
        review = resources.service.desires.review_actions()
        shortcuts = ShortcutRepository(resources.service.database).list_shortcuts()
        return InsightsSummary(
            insights=find_insights(review, self._state.clock(), shortcuts),
            shortcuts=shortcuts,
            segments=review.list_segments(),
            desires=review.desires,
        )

    def _correct_desire(self, id_ranges: Sequence[ActionIdRange], desire_name: str) -> None:
        self._worker.submit_call(
            lambda resources: resources.service.desires.correct_labels(id_ranges, desire_name)
        )

    def _create_shortcut(self, transition: Insight, available_keys: Sequence[str]) -> None:
        self._worker.submit_call(
            lambda resources: create_shortcut(
                resources.service.database, transition, available_keys
            )
        )

    def _remove_shortcut(self, key: str) -> None:
        self._worker.submit_call(
            lambda resources: ShortcutRepository(resources.service.database).delete_shortcut(key)
        )
