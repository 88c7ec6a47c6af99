"""The simulated personal calendar, history and tutorial of `tact demo`."""

from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from tactful.assistant.features.event_types import classify_event
from tactful.assistant.models import Delivery, FeedbackAction
from tactful.calendar_store.editing.editor import CalendarEditor
from tactful.calendar_store.models import EventDraft
from tactful.calendar_store.phrases.parser import parse_phrase
from tactful.calendar_store.working_days import DEFAULT_WORKING_DAYS
from tactful.ui.config.clock import SimulatedClock
from tactful.ui.config.environment import Environment, create_environment
from tactful.ui.config.locale_defaults import get_locale_defaults
from tactful.ui.demo.colleague import COLLEAGUE_NAME, add_colleague_calendar
from tactful.ui.demo.working_week import OWN_ADDRESS, SERIES_HISTORY_DURATION, import_working_week
from tactful.ui.factories import create_assistant, create_editor, create_scheduler, open_reader
from tactful.ui.tui.controllers.tutorial import Tutorial

DEMO_TUTORIAL = Tutorial(
    badge="SIMULATED",
    routine=("day", "next_page", "next_event"),
    messages=(
        (0, "A reminder is about to interrupt. Answer it with n: Do not interrupt."),
        (12, "The next Stretch comes in ten seconds. If you pressed n, it only notifies."),
        (17, "The simulated user always checks tomorrow first. Press . to do it in one key."),
        (27, "Design review is unrelated, so it will still interrupt."),
        (41, "If you pressed n, it has learned that exercise can wait: Run only notifies."),
        (52, "Events marked ! interrupt, and the key ! flips one. p is the profile."),
        (60, "v joins the call, R lists the invitations, and N plans the to-dos."),
        (68, f"To find a time with a colleague, press f and type {COLLEAGUE_NAME}. q quits."),
    ),
)

_CALENDAR_NAME = "Personal"
_WEDNESDAY = 2
_START_HOUR = 10
_RECURRING_EVENT_PHRASES = (
    "Yoga every monday, friday and sunday 8:00",
    "Gym every tuesday, thursday and friday 17:00",
    "Swim every wednesday 16:00 @Pool",
    "Tennis every saturday 11:00",
    "Lunch every tuesday and friday 12:30",
)
# (seconds from the start of the demo until the reminder is due, event title)
_TUTORIAL_REMINDERS = ((4, "Stretch"), (22, "Stretch"), (34, "Design review"), (46, "Run"))
_TUTORIAL_EVENT_SPACING = timedelta(minutes=3)
_TUTORIAL_EVENT_DURATION = timedelta(minutes=30)
_INHERITED_SETTING_NAMES = ("zone", "first_weekday", "hours", "date_order", "theme", "keys")


def create_demo_environment(directory: Path, user_environment: Environment) -> Environment:
    """Write the demo's databases to `directory`, and return an environment that uses them.

    Its clock starts at 10:00 on the Wednesday of the current week.
    """
    today = user_environment.clock().replace(hour=_START_HOUR, minute=0, second=0, microsecond=0)
    start = today + timedelta(days=_WEDNESDAY - today.weekday())
    variables = {
        **user_environment.variables,
        "TACT_HOME": str(directory),
        "TACT_NOW": start.isoformat(),
    }
    inherited_settings = {
        name: getattr(user_environment.settings, name) for name in _INHERITED_SETTING_NAMES
    }
    settings = get_locale_defaults(variables)._replace(
        channels=(),
        addresses=(OWN_ADDRESS,),
        working_days=DEFAULT_WORKING_DAYS,
        **inherited_settings,
    )
    clock = SimulatedClock(start - SERIES_HISTORY_DURATION)
    simulation_environment = create_environment(variables, settings, clock)
    with (
        create_editor(simulation_environment) as editor,
        open_reader(simulation_environment) as reader,
    ):
        editor.add_calendar(_CALENDAR_NAME)
        for phrase in _RECURRING_EVENT_PHRASES:
            editor.add_item(parse_phrase(phrase, clock.now, "mdy").draft)
        monday = start.replace(hour=0) - timedelta(days=_WEDNESDAY)
        import_working_week(editor, monday)
        add_colleague_calendar(editor, reader, monday)
        _simulate_history(simulation_environment, clock, start)
        _add_tutorial_events(editor, start)
    return create_environment(variables, settings)


def _simulate_history(environment: Environment, clock: SimulatedClock, end: datetime) -> None:
    """Deliver and answer every reminder until `end`, advancing `clock`."""
    with (
        open_reader(environment) as reader,
        create_assistant(environment) as services,
        create_scheduler(environment, services, None) as scheduler,
    ):
        counts_by_due_time = Counter(
            reminder.due for reminder in reader.list_reminders(clock.now, end)
        )
        for due_time, reminder_count in counts_by_due_time.items():
            clock.now = due_time
            scheduler.run_once(allow_deferral=False)
            for delivery in services.deliveries.list_latest(reminder_count):
                services.feedback.record_feedback(delivery.id, _simulate_feedback(delivery))
    clock.now = end


def _simulate_feedback(delivery: Delivery) -> FeedbackAction:
    """Return the feedback of a user who rejects interruptions for exercise."""
    is_exercise = classify_event(EventDraft(title=delivery.title)) == "exercise"
    if delivery.is_interrupting and is_exercise:
        return FeedbackAction.DO_NOT_INTERRUPT
    return FeedbackAction.OK


def _add_tutorial_events(editor: CalendarEditor, demo_start: datetime) -> None:
    for number, (delay_seconds, title) in enumerate(_TUTORIAL_REMINDERS, start=1):
        event_start = demo_start + number * _TUTORIAL_EVENT_SPACING
        reminder_time = demo_start + timedelta(seconds=delay_seconds)
        draft = EventDraft(
            title=title,
            start=event_start,
            end=event_start + _TUTORIAL_EVENT_DURATION,
            alarms=(event_start - reminder_time,),
        )
        editor.add_item(draft)
