"""Connects the controllers to each other and to the workers."""

from collections.abc import Callable
from typing import NamedTuple

from tactful.calendar_store.queries.reader import CalendarReader
from tactful.ui.config.environment import Environment
from tactful.ui.tui.controllers.advice import AdviceController
from tactful.ui.tui.controllers.assistant.feedback import FeedbackController
from tactful.ui.tui.controllers.assistant.inbox import InboxController
from tactful.ui.tui.controllers.assistant.insights import InsightsController
from tactful.ui.tui.controllers.assistant.prediction import PredictionController, PredictionTiming
from tactful.ui.tui.controllers.assistant.presence import PresenceTracker
from tactful.ui.tui.controllers.assistant.profile import ProfileController
from tactful.ui.tui.controllers.assistant.reminders import ReminderController
from tactful.ui.tui.controllers.assistant.suggestions import SuggestionController
from tactful.ui.tui.controllers.calendar.calendars import CalendarListController
from tactful.ui.tui.controllers.calendar.display import DisplayController
from tactful.ui.tui.controllers.calendar.events import EventController
from tactful.ui.tui.controllers.calendar.forms import FormController
from tactful.ui.tui.controllers.calendar.invitations import InvitationController
from tactful.ui.tui.controllers.calendar.links import LinkController
from tactful.ui.tui.controllers.calendar.mail import MailController
from tactful.ui.tui.controllers.calendar.moves import MoveController
from tactful.ui.tui.controllers.calendar.navigation import NavigationController
from tactful.ui.tui.controllers.calendar.own_address import OwnAddressSaver
from tactful.ui.tui.controllers.calendar.pane import PaneController
from tactful.ui.tui.controllers.calendar.planning import PlanningController
from tactful.ui.tui.controllers.calendar.slots import SlotController
from tactful.ui.tui.controllers.calendar.summaries import SummaryController
from tactful.ui.tui.controllers.calendar.transfer import TransferController
from tactful.ui.tui.controllers.calendar.undo import UndoController
from tactful.ui.tui.controllers.details import DetailsController
from tactful.ui.tui.controllers.general import GeneralController
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.registry import CommandRegistry
from tactful.ui.tui.controllers.resources import EditorWorker, EnvironmentGetter, WorkerSet
from tactful.ui.tui.controllers.settings import SettingsController
from tactful.ui.tui.controllers.setup import SetupController
from tactful.ui.tui.controllers.sync import SyncController
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.worker import ResourceFactory
from tactful.ui.tui.views.view_set import ViewSet
lazy from tactful.calendar_store.sync.config import SyncConfig


class ControllerSet(NamedTuple):
    """What the app calls directly. It reaches all other controllers through `registry`."""

    registry: CommandRegistry
    editor_worker: EditorWorker
    advice: AdviceController
    feedback: FeedbackController
    pane: PaneController
    prediction: PredictionController
    presence: PresenceTracker
    reminders: ReminderController
    suggestions: SuggestionController
    summaries: SummaryController


def create_controllers(
    host: ControllerHost,
    state: CalendarState,
    views: ViewSet,
    workers: WorkerSet,
    *,
    get_environment: EnvironmentGetter,
    apply_environment: Callable[[Environment], None],
    open_reader: ResourceFactory[CalendarReader],
    create_sync_config: Callable[[], SyncConfig],
    request_sync: Callable[[], bool],
    prediction_timing: PredictionTiming,
    monotonic_clock: Callable[[], float],
) -> ControllerSet:
    """Construct every controller, and register its command handlers."""
    environ = get_environment().variables
    registry = CommandRegistry(state)
    prediction = PredictionController(host, state, registry, workers.prediction, prediction_timing)
    suggestions = SuggestionController(host, state, views, registry, prediction)
    details_controller = DetailsController(host, state, prediction.get_suggestion_label)
    advice = AdviceController(host, state, workers, open_reader)
    feedback = FeedbackController(host, workers.assistant)
    links = LinkController(host, state, environ, feedback.record_join)
    reminders = ReminderController(
        host,
        state,
        workers.assistant,
        feedback,
        details_controller,
        links.join_call,
        monotonic_clock,
    )
    forms = FormController(host, state, workers.editor, prediction, environ)
    moves = MoveController(host, state, workers.editor, forms)
    address_saver = OwnAddressSaver(host, get_environment, apply_environment)
    transfer = TransferController(host, state, workers.editor, get_environment, address_saver)
    mail = MailController(host, workers, get_environment, request_sync)
    for controller in (
        advice,
        suggestions,
        details_controller,
        feedback,
        forms,
        moves,
        transfer,
        mail,
        GeneralController(host, prediction),
        SettingsController(host, state, get_environment, apply_environment),
        SetupController(host, state, workers.assistant, get_environment),
        DisplayController(host, state, get_environment),
        NavigationController(host, state, views, moves, details_controller),
        EventController(host, state, workers.editor, forms, details_controller),
        SlotController(
            host,
            state,
            workers,
            forms,
            open_reader=open_reader,
            create_sync_config=create_sync_config,
        ),
        PlanningController(host, state, workers.editor, open_reader),
        UndoController(host, workers.editor, feedback, get_environment),
        links,
        InboxController(host, state, workers.assistant, reminders, feedback),
        ProfileController(host, state, workers.assistant),
        InsightsController(host, state, workers.prediction, prediction),
        InvitationController(host, state, workers.editor, mail, address_saver),
        CalendarListController(
            host,
            state,
            workers.editor,
            transfer,
            get_environment=get_environment,
            open_reader=open_reader,
        ),
        SyncController(
            host,
            state,
            workers.sync,
            workers.assistant,
            create_sync_config=create_sync_config,
            request_sync=request_sync,
            environ=environ,
        ),
    ):
        registry.add_handlers(controller.get_command_handlers())
    return ControllerSet(
        registry=registry,
        editor_worker=workers.editor,
        advice=advice,
        feedback=feedback,
        pane=PaneController(host, state, workers.reader),
        prediction=prediction,
        presence=PresenceTracker(host, state, views, prediction),
        reminders=reminders,
        suggestions=suggestions,
        summaries=SummaryController(host, state, workers.reader),
    )
