"""Describing the user's current task in the app, for the assistant's decisions."""

from datetime import timedelta

from tactful.assistant.models import AppPresence
from tactful.assistant.prediction.models import SEQUENCE_GAP_SECONDS
from tactful.calendar_store.models import get_priority_level
from tactful.ui.tui.controllers.assistant.prediction import PredictionController
from tactful.ui.tui.controllers.host import ControllerHost, get_underlying_screen
from tactful.ui.tui.core.commands import ScreenId
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.views.view_set import ViewSet
lazy from tactful.assistant.features.event_types import classify_event


class PresenceTracker:
    """Computes the presence on the UI thread. A background thread publishes it."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        views: ViewSet,
        prediction: PredictionController,
    ) -> None:
        self._host = host
        self._state = state
        self._views = views
        self._prediction = prediction
        self._last_input_at = state.clock().timestamp()
        self.current_presence: AppPresence | None = None

    def record_input(self) -> None:
        self._last_input_at = self._state.clock().timestamp()

    def update_presence(self, *, is_focused: bool | None) -> None:
        """Recompute `current_presence`. `is_focused` is None if the terminal reports no focus."""
        presence = self._describe_task()._replace(
            is_focused=is_focused, last_input_at=self._last_input_at
        )
        # After a longer gap the predicted desire and sequence have expired.
        if self._state.clock().timestamp() - self._last_input_at <= SEQUENCE_GAP_SECONDS:
            prediction_result = self._prediction.latest_result
            presence = presence._replace(
                desire=prediction_result.desire,
                is_in_sequence=prediction_result.is_in_sequence,
            )
        self.current_presence = presence

    def _describe_task(self) -> AppPresence:
        screen = get_underlying_screen(self._host)
        draft_in_progress = screen.get_draft_in_progress()
        if draft_in_progress is not None:
            draft = draft_in_progress.draft
            day = draft.start.isoformat().partition("T")[0] if draft.start else ""
            return AppPresence(
                task=screen.task_name,
                uid=draft_in_progress.edited_uid,
                event_type=classify_event(draft),
                priority=get_priority_level(draft.priority),
                visible_days=(day, day),
            )
        first_day, day_count = self._views.current_view.get_page()
        last_day = first_day + timedelta(days=day_count - 1)
        # The calendar selects the next event by default, so only an opened or moved one counts.
        item = None if screen.screen_id is ScreenId.CALENDAR else screen.selected_item
        return AppPresence(
            task=screen.task_name,
            uid=item.ref.uid if item is not None else "",
            visible_days=(first_day.isoformat(), last_day.isoformat()),
        )
