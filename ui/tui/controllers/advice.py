"""The marks on upcoming events, and the review of a suggested rule or lead time."""

from collections.abc import Awaitable, Mapping
from functools import partial

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import UNTITLED, sanitize_text
from tactful.ui.tui.controllers.assistant.toast_links import (
    format_command_link,
    get_toast_key_label,
)
from tactful.ui.tui.controllers.calendar.selection import NoSelectionError, show_undoable_status
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import WorkerSet
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.worker import ResourceFactory
lazy from tactful.assistant.delivery.forecasts.advisor import RuleAdvisor, resolve_suggestion
lazy from tactful.assistant.delivery.forecasts.event_modalities import EventModalities
lazy from tactful.assistant.delivery.forecasts.lead_times import LeadTimeOffer, apply_lead_time
lazy from tactful.assistant.delivery.forecasts.proposals import Proposal, find_proposal
lazy from tactful.assistant.services import AssistantServices
lazy from tactful.calendar_store.editing.editor import CalendarEditor
lazy from tactful.ui.presentation.rule_text import format_preview
lazy from tactful.ui.tui.screens.dialogs.picker import PickerDialog

_REVIEW_COMMAND = "review_suggestion"
_PROPOSAL_TOAST_SECONDS = 20
_ANSWERS_BY_LABEL = frozendict({"Accept": True, "Reject": False, "Not now": None})


class AdviceController:
    """`ForecastMonitor` supplies the marks and the daily proposal."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        workers: WorkerSet,
        open_reader: ResourceFactory[CalendarReader],
    ) -> None:
        self._host = host
        self._state = state
        self._workers = workers
        self._open_reader = open_reader

    @property
    def _formatter(self) -> DateFormatter:
        """Not cached, because a changed setting replaces it."""
        return self._host.display_config.formatter

    def get_command_handlers(self) -> CommandHandlers:
        return {"flip_modality": self._flip_modality, _REVIEW_COMMAND: self._review_proposal}

    def set_marks(self, interruption_marks: Mapping[ItemRef, bool]) -> None:
        if interruption_marks != self._state.interruption_marks:
            self._state.interruption_marks = interruption_marks
            self._host.redraw_calendar()

    def show_card(self, proposal: Proposal) -> None:
        """Show a toast, which takes no key, and a badge that outlasts it."""
        key_label = get_toast_key_label(self._host, _REVIEW_COMMAND)
        self._host.set_badge(_REVIEW_COMMAND, "✦ suggestion")
        self._host.show_toast(
            format_command_link(_REVIEW_COMMAND, "Accept or reject", key_label),
            title=f"Suggestion: {proposal.sentence}",
            timeout_seconds=_PROPOSAL_TOAST_SECONDS,
            is_markup=True,
        )

    def _flip_modality(self) -> None:
        occurrence = self._state.selected_occurrence
        if occurrence is None:
            raise NoSelectionError

        def flip_modality(services: AssistantServices) -> bool:
            with self._open_reader() as reader:
                modalities = EventModalities(services.profile, reader, self._formatter)
                return modalities.flip_modality(occurrence)

        def show_result(is_interrupting: bool) -> None:
            self.set_marks({**self._state.interruption_marks, occurrence.ref: is_interrupting})
            title = sanitize_text(occurrence.title) or UNTITLED
            verb = "interrupt" if is_interrupting else "only notify"
            self._host.show_status(f"Events titled {title} will {verb}")

        self._workers.assistant.submit_call(flip_modality, show_result)

    def _review_proposal(self) -> None:
        self._host.set_badge(_REVIEW_COMMAND, "")
        self._workers.assistant.submit_call(self._load_proposal, self._open_review_dialog)

    def _load_proposal(self, services: AssistantServices) -> tuple[Proposal, list[str]]:
        """Return the first proposal, and the lines that describe its evidence or effect."""
        with self._open_reader() as reader:
            proposal = find_proposal(services.profile, reader, self._formatter)
            if proposal is None:
                raise TactError("No suggestions. They follow from your answers to reminders.")
            if isinstance(proposal, LeadTimeOffer):
                return proposal, [proposal.evidence]
            advisor = RuleAdvisor(services.profile, reader, self._formatter)
            return proposal, format_preview(advisor.preview_rule(proposal.draft), self._formatter)

    def _open_review_dialog(self, review_result: tuple[Proposal, list[str]]) -> Awaitable[object]:
        proposal, lines = review_result
        text = "\n".join([proposal.sentence, "", *lines])
        picker = PickerDialog[bool](
            self._host.display_config, "Suggestion", text, _ANSWERS_BY_LABEL
        )
        return self._host.push_screen(picker, partial(self._answer_proposal, proposal))

    def _answer_proposal(self, proposal: Proposal, is_accepted: bool) -> None:
        if isinstance(proposal, LeadTimeOffer) and is_accepted:
            self._workers.editor.submit_call(
                partial(self._apply_lead_time, proposal),
                lambda _: show_undoable_status(self._host, "Changed the reminder"),
            )
            return

        def store_answer(services: AssistantServices) -> None:
            if isinstance(proposal, LeadTimeOffer):
                services.state.add_rejected_offer(proposal.id)
            else:
                resolve_suggestion(services.profile, proposal.id, is_accepted=is_accepted)

        status = f"{'Accepted' if is_accepted else 'Rejected'}: {proposal.sentence}"
        self._workers.assistant.submit_call(store_answer, lambda _: self._host.show_status(status))

    def _apply_lead_time(self, lead_time_offer: LeadTimeOffer, editor: CalendarEditor) -> None:
        with self._open_reader() as reader:
            apply_lead_time(lead_time_offer, editor, reader)
