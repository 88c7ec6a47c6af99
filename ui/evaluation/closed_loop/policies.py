"""The policies that the closed loop compares: a baseline, and the assistant itself."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime, timedelta
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple, Protocol, override

from tactful.assistant.delivery.forecasts.advisor import (
    RuleSuggestion,
    open_advisor,
    resolve_suggestion,
)
from tactful.assistant.models import FeedbackAction
from tactful.assistant.scheduler import ReminderScheduler
from tactful.assistant.services import AssistantServices
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.editing.editor import CalendarEditor
from tactful.calendar_store.transfer.importer import import_files
from tactful.calendar_store.transfer.input_files import InputFile
from tactful.profiling import Modality
from tactful.ui.config.clock import SimulatedClock
from tactful.ui.config.environment import Environment, create_environment
from tactful.ui.config.settings import Settings
from tactful.ui.evaluation.closed_loop.calendars import FIRST_MONDAY, TIME_ZONE
from tactful.ui.evaluation.closed_loop.scenarios import (
    ADVANCE_NOTICE_MINUTES,
    FIRST_LATE_WEEK,
    Scenario,
    SimulatedReminder,
)

_IMPORT_TIME = FIRST_MONDAY - timedelta(minutes=5)
_DELIVERY_DELAY = timedelta(seconds=1)
_ANSWER_DELAY = timedelta(seconds=20)
_SUGGESTION_REVIEW_RATE = 0.5  # the probability per day
_SUGGESTION_MIN_AGREEMENT = 0.9


class ServiceFactories(NamedTuple):
    """The functions of `ui.factories`, which only an entry point may import."""

    create_editor: Callable[[Environment], AbstractContextManager[CalendarEditor]]
    create_assistant: Callable[[Environment], AbstractContextManager[AssistantServices]]
    create_scheduler: Callable[
        [Environment, AssistantServices, None], AbstractContextManager[ReminderScheduler]
    ]


class Policy(Protocol):
    """Decides the reminders of one scenario in order, and receives the persona's answers."""

    def decide_batch(self, reminders: Sequence[SimulatedReminder]) -> list[bool]:
        """Return whether each of `reminders`, which share a due time, interrupts."""

    def record_answer(self, reminder: SimulatedReminder, answer: FeedbackAction) -> None: ...

    def count_rules(self) -> int: ...


class MuteTitlePolicy(Policy):
    """Interrupts for all but advance notices, and stores the latest correction of each title."""

    def __init__(self) -> None:
        self._corrections: dict[tuple[str, int], bool] = {}

    @override
    def decide_batch(self, reminders: Sequence[SimulatedReminder]) -> list[bool]:
        return [
            self._corrections.get(
                (reminder.event.title, reminder.lead_minutes),
                reminder.lead_minutes < ADVANCE_NOTICE_MINUTES,
            )
            for reminder in reminders
        ]

    @override
    def record_answer(self, reminder: SimulatedReminder, answer: FeedbackAction) -> None:
        if answer.creates_rule:
            key = (reminder.event.title, reminder.lead_minutes)
            self._corrections[key] = answer is FeedbackAction.INTERRUPT_ME

    @override
    def count_rules(self) -> int:
        return len(self._corrections)


class AssistantPolicy(Policy):
    """Drives the scheduler and the feedback service, as `tact service run` and the app do."""

    def __init__(
        self,
        services: AssistantServices,
        scheduler: ReminderScheduler,
        clock: SimulatedClock,
        reviewer: SuggestionReviewer | None,
    ) -> None:
        self._services = services
        self._scheduler = scheduler
        self._clock = clock
        self._reviewer = reviewer
        self._delivery_ids: dict[str, int] = {}  # of the latest batch, by UID

    @override
    def decide_batch(self, reminders: Sequence[SimulatedReminder]) -> list[bool]:
        due = reminders[0].due
        self._clock.now = due + _DELIVERY_DELAY
        self._scheduler.run_once(allow_deferral=False)
        deliveries = {
            delivery.ref.uid: delivery
            for delivery, _ in self._services.deliveries.list_with_contexts(due.timestamp())
            if delivery.due == due
        }
        self._delivery_ids = {uid: delivery.id for uid, delivery in deliveries.items()}
        return [
            deliveries[reminder.event.uid].modality is Modality.INTERRUPTION
            for reminder in reminders
        ]

    @override
    def record_answer(self, reminder: SimulatedReminder, answer: FeedbackAction) -> None:
        self._clock.now = reminder.due + _ANSWER_DELAY
        self._services.feedback.record_feedback(self._delivery_ids[reminder.event.uid], answer)
        if self._reviewer is not None:
            self._reviewer.review_daily(self._services, reminder)

    @override
    def count_rules(self) -> int:
        return len(self._services.profile.list_rules())


class SuggestionReviewer:
    """A persona that reads the first suggested rule on some days, after its first answer."""

    def __init__(self, scenario: Scenario, formatter: DateFormatter) -> None:
        self._scenario = scenario
        self._formatter = formatter
        self._last_day_ordinal = 0

    def review_daily(self, services: AssistantServices, reminder: SimulatedReminder) -> None:
        day_ordinal = reminder.due.toordinal()
        if day_ordinal == self._last_day_ordinal:
            return
        self._last_day_ordinal = day_ordinal
        rng = random.Random(f"{self._scenario.reminders[0].event.uid}:{day_ordinal}")
        if rng.random() >= _SUGGESTION_REVIEW_RATE:
            return
        with open_advisor(services.profile, self._formatter) as advisor:
            suggestions = advisor.list_suggestions()
        agreements = self._list_agreements(suggestions[0], reminder) if suggestions else []
        if agreements:
            is_correct = fmean(agreements) >= _SUGGESTION_MIN_AGREEMENT
            is_accepted = is_correct != (rng.random() < self._scenario.persona.noise_rate)
            resolve_suggestion(services.profile, suggestions[0].id, is_accepted=is_accepted)

    def _list_agreements(
        self, suggestion: RuleSuggestion, current_reminder: SimulatedReminder
    ) -> list[bool]:
        """Return whether the persona prefers the suggested modality, for each matched reminder."""
        matches: set[tuple[str, datetime]] = {
            (forecast.reminder.occurrence.uid, forecast.reminder.due)
            for forecast in suggestion.matches
        }
        # A persona does not know in advance that its preference will change.
        is_preference_final = (
            current_reminder.week >= FIRST_LATE_WEEK
            or self._scenario.persona.changed_preference is None
        )
        return [
            reminder.expects_interruption == (suggestion.draft.modality is Modality.INTERRUPTION)
            for reminder in self._scenario.reminders
            if (reminder.event.uid, reminder.due) in matches
            and (is_preference_final or reminder.week < FIRST_LATE_WEEK)
        ]


@contextmanager
def open_assistant_policy(
    scenario: Scenario, factories: ServiceFactories, *, use_suggestions: bool
) -> Iterator[Policy]:
    """Import the scenario's calendars into a temporary home with the default settings."""
    clock = SimulatedClock(_IMPORT_TIME)
    settings = Settings()._replace(
        zone=TIME_ZONE, addresses=(scenario.persona.address,), channels=()
    )
    input_files = [
        InputFile(label=name, data=text.encode(), calendar_name=name)
        for name, text in scenario.calendars.items()
    ]
    with TemporaryDirectory(prefix="tact-closed-loop-") as home_directory:
        environment = create_environment({"TACT_HOME": home_directory}, settings, clock)
        with factories.create_editor(environment) as editor:
            import_files(editor.store, input_files, editor.config)
        reviewer = SuggestionReviewer(scenario, environment.formatter) if use_suggestions else None
        with (
            factories.create_assistant(environment) as services,
            factories.create_scheduler(environment, services, None) as scheduler,
        ):
            scheduler.run_once(allow_deferral=False)
            yield AssistantPolicy(services, scheduler, clock, reviewer)
