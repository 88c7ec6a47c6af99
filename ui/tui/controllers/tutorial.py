"""The timed messages and the simulated action history of `tact demo`."""

from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from tactful.calendar_store.errors import TactError
lazy from tactful.ui.tui.controllers.assistant.prediction import PredictionController
lazy from tactful.ui.tui.controllers.controller_set import ControllerSet
lazy from tactful.ui.tui.controllers.host import ControllerHost
lazy from tactful.ui.tui.core.state import CalendarState, ViewName

_MIN_TIMER_SECONDS = 0.01  # Textual's timers need a positive delay
_ROUTINE_DAY_COUNT = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Tutorial:
    """The script of a guided session."""

    badge: str
    """The text shown in the header throughout."""
    routine: tuple[str, ...]
    """The commands that are recorded for each of the previous days."""
    messages: tuple[tuple[float, str], ...]
    """Status messages, each with its delay in seconds."""


def start_tutorial(
    tutorial: Tutorial,
    host: ControllerHost,
    state: CalendarState,
    controllers: ControllerSet,
) -> None:
    controllers.registry.add_handlers({"setup": _refuse_setup})
    host.set_badge("show_help", tutorial.badge)
    _import_routine(tutorial, state, controllers.prediction)
    for delay_seconds, message in tutorial.messages:
        host.start_timer(max(delay_seconds, _MIN_TIMER_SECONDS), partial(host.show_status, message))


def _refuse_setup() -> None:
    """The service would use the demo's temporary directory, and replace the user's own service."""
    raise TactError("The demo's calendar is temporary. Run `tact` to set up your own.")


def _import_routine(
    tutorial: Tutorial, state: CalendarState, prediction: PredictionController
) -> None:
    """Step through the views, because only the running app can compute each action's state."""
    initial_view_name = state.view_name
    actions = []
    for day_count in range(_ROUTINE_DAY_COUNT, 0, -1):
        timestamp = (state.clock() - timedelta(days=day_count)).timestamp()
        for command_name in tutorial.routine:
            actions.append(prediction.capture_action(command_name)._replace(timestamp=timestamp))
            if command_name in ViewName:
                state.view_name = ViewName(command_name)
        state.view_name = initial_view_name
    prediction.import_actions(actions)
