"""Keeps the marks on upcoming events current, and finds the day's suggestion."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from tactful.calendar_store.queries.reader import CalendarReader
from tactful.ui.tui.controllers.advice import AdviceController
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.core.worker import ResourceFactory
lazy from tactful.assistant.delivery.forecasts.event_modalities import (
    predict_upcoming_interruptions,
)
lazy from tactful.assistant.delivery.forecasts.proposals import Proposal, claim_daily_proposal
lazy from tactful.assistant.services import AssistantServices
lazy from tactful.assistant.storage.rebuilder import ModelUnavailableError, start_daemon_call

_POLL_SECONDS = 1.0
_PROPOSAL_POLL_SECONDS = 0.05
_REFRESH_SECONDS = 1800  # the forecast period advances without any write


class ForecastMonitor:
    """Has its own thread, because a forecast decides up to 200 events' reminders."""

    def __init__(
        self,
        host: ControllerHost,
        advice: AdviceController,
        open_services: ResourceFactory[AssistantServices],
        open_reader: ResourceFactory[CalendarReader],
        compute_proposal: Callable[[], Proposal | None],
    ) -> None:
        self._host = host
        self._advice = advice
        self._open_services = open_services
        self._open_reader = open_reader
        self._compute_proposal = compute_proposal

    def run_loop(self, stop_event: threading.Event) -> None:
        last_versions = last_inputs = last_period = None
        with self._open_services() as services, self._open_reader() as reader:
            delay_seconds = 0.0  # the first frame's marks can be outdated
            while not stop_event.wait(delay_seconds):
                delay_seconds = _POLL_SECONDS
                period = services.database.get_timestamp() // _REFRESH_SECONDS
                versions = (services.database.get_revision(), reader.get_revision(), period)
                if versions == last_versions:
                    continue
                last_versions = versions
                # Every command in the app changes the assistant's revision, but no forecast.
                inputs = (_read_decision_inputs(services), *versions[1:])
                if inputs != last_inputs:
                    last_inputs = inputs
                    self._update_marks(services, reader)
                # During a rebuild, the job would train the same model a second time.
                if period != last_period and not services.profile.schedule_update():
                    self._show_daily_proposal(services, stop_event)
                    last_period = period

    def _update_marks(self, services: AssistantServices, reader: CalendarReader) -> None:
        formatter = self._host.display_config.formatter
        interruption_marks = predict_upcoming_interruptions(services, reader, formatter)
        self._host.schedule_call(partial(self._advice.set_marks, interruption_marks))

    def _show_daily_proposal(
        self, services: AssistantServices, stop_event: threading.Event
    ) -> None:
        proposal = claim_daily_proposal(
            services.profile, partial(self._wait_for_proposal, stop_event)
        )
        if proposal is not None:
            self._host.schedule_call(partial(self._advice.show_card, proposal))

    def _wait_for_proposal(self, stop_event: threading.Event) -> Proposal | None:
        """Compute the proposal on a daemon thread, so that quitting does not wait for it."""
        future = start_daemon_call(self._compute_proposal, "proposal")
        while not future.done():
            if stop_event.wait(_PROPOSAL_POLL_SECONDS):
                return None
        return future.result()


def _read_decision_inputs(services: AssistantServices) -> object:
    """Return a value that changes whenever the assistant's data may change a forecast."""
    learned_rules = None
    with suppress(ModelUnavailableError):
        learned_rules = services.profile.list_learned_rules(should_wait=False)
    return (
        services.profile.list_stated_rules(),
        learned_rules,
        services.state.get_quiet_until(),
        [(delivery.id, delivery.feedback) for delivery in services.deliveries.list_latest(1)],
    )
