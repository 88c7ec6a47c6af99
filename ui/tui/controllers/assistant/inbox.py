"""The operations of the inbox dialog, and quiet time."""

from collections.abc import Callable
from datetime import timedelta

from tactful.assistant.models import Delivery
from tactful.ui.tui.controllers.assistant.feedback import FeedbackController
from tactful.ui.tui.controllers.assistant.reminders import ReminderController
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import AssistantWorker
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.assistant.delivery.messages import format_heading
lazy from tactful.assistant.delivery.quiet_time import set_quiet_time
lazy from tactful.assistant.services import AssistantServices
lazy from tactful.calendar_store.phrases.parser import parse_delay
lazy from tactful.ui.tui.screens.assistant.inbox import InboxDialog
lazy from tactful.ui.tui.screens.dialogs.prompt import PromptDialog

_MAX_LISTED_DELIVERIES = 500


class InboxController:
    """Opens the inbox and the quiet-time prompt."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        assistant_worker: AssistantWorker,
        reminders: ReminderController,
        feedback: FeedbackController,
    ) -> None:
        self._host = host
        self._state = state
        self._assistant_worker = assistant_worker
        self._reminders = reminders
        self._feedback = feedback

    def get_command_handlers(self) -> CommandHandlers:
        return {"inbox": self._open_inbox, "quiet": self._ask_quiet_duration}

    async def _open_inbox(self) -> None:
        dialog = InboxDialog(
            self._host.display_config,
            load_deliveries=self._load_deliveries,
            record_feedback=self._reminders.answer_delivery,
            revoke_feedback=lambda delivery: self._feedback.revoke_feedback(delivery.id),
            widen_rule=self._widen_rule,
            open_event=self._reminders.open_event,
        )
        await self._host.push_screen(dialog)

    def _load_deliveries(self, on_loaded: Callable[[list[Delivery]], object]) -> None:
        def read_deliveries(services: AssistantServices) -> list[Delivery]:
            if services.deliveries.count_unread_deliveries():
                services.deliveries.mark_all_read()
            return services.deliveries.list_latest(_MAX_LISTED_DELIVERIES)

        self._assistant_worker.submit_call(read_deliveries, on_loaded)

    def _widen_rule(self, delivery: Delivery) -> None:
        self._feedback.ask_rule_scope(delivery.id, delivery.feedback, format_heading(delivery))

    async def _ask_quiet_duration(self) -> None:
        prompt = PromptDialog(
            self._host.display_config,
            "Quiet",
            "No interruptions for a time such as “90m” or “until 3pm”. “off” ends it.",
            parser=self._parse_quiet_duration,
            text="off" if self._state.badges.get("quiet") else "1 h",
        )
        await self._host.push_screen(prompt, self._set_quiet_time)

    def _parse_quiet_duration(self, text: str) -> timedelta:
        if text.lower() in ("", "off"):
            return timedelta()
        return parse_delay(text, self._state.clock(), self._state.settings.date_order)

    def _set_quiet_time(self, duration: timedelta) -> None:
        self._assistant_worker.submit_call(
            lambda services: set_quiet_time(services.database, duration)
        )
