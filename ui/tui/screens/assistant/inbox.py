"""The inbox: every delivery, with the reason for its modality."""

from collections.abc import Callable
from typing import override

from textual.app import ComposeResult

from tactful.assistant.delivery.messages import format_heading
from tactful.assistant.models import Delivery, DeliveryStatus, FeedbackAction
from tactful.profiling.interruptions.experience import Modality
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.base import Loader
from tactful.ui.tui.screens.dialogs.list_dialog import LOADING_TEXT, ListDialog
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent
from tactful.ui.tui.widgets.text_block import TextBlock


class InboxDialog(ListDialog[Delivery, None]):
    """Lists deliveries, and passes the current one to the callback of each command."""

    SCREEN_ID = ScreenId.INBOX
    ACTION_STATE_NAME = "InboxScreen"
    DEFAULT_CSS = """
    InboxDialog #box { width: 90; height: 22; }
    InboxDialog RowList { margin-top: 1; }
    InboxDialog TextBlock { height: 3; margin: 0 1; }
    """

    def __init__(
        self,
        config: DisplayConfig,
        *,
        load_deliveries: Loader[list[Delivery]],
        record_feedback: Callable[[Delivery, FeedbackAction], object],
        revoke_feedback: Callable[[Delivery], object],
        widen_rule: Callable[[Delivery], object],
        open_event: Callable[[Delivery], object],
    ) -> None:
        super().__init__(
            config, "Inbox", click_command_name="open_reminder", empty_text=LOADING_TEXT
        )
        self._load_deliveries = load_deliveries
        self._record_feedback = record_feedback
        self._revoke_feedback = revoke_feedback
        self._widen_rule = widen_rule
        self._open_event = open_event
        self._reason_block = TextBlock(config, style=config.theme.panel_styles.muted)

    @override
    def compose_body(self) -> ComposeResult:
        yield self.row_list
        yield self._reason_block

    @override
    def on_mount(self) -> None:
        self.reload_data()

    @override
    def reload_data(self) -> None:
        self._load_deliveries(self._show_deliveries)

    def _show_deliveries(self, deliveries: list[Delivery]) -> None:
        self.row_list.empty_text = "Nothing has been delivered yet."
        self.row_list.refresh_items(deliveries, lambda new, old: new.id == old.id, fallback_index=0)

    @override
    def show_item_details(self, item: Delivery | None) -> None:
        if item:
            start_text = self.config.formatter.format_datetime(item.start)
            summary = f"{item.modality.capitalize()} for {start_text}."
            self._reason_block.set_text(f"{summary}\nWhy? {item.reason}")
        else:
            self._reason_block.set_text("")

    @override
    def format_row(self, item: Delivery, styles: StyleSet) -> RowContent:
        if item.modality == Modality.INTERRUPTION:
            marker_span = TextSpan("! ", styles.alert)
        else:
            marker_span = TextSpan("· ", styles.muted)
        outcome_text = _format_outcome(item)
        title_span = TextSpan(format_heading(item), styles.text if outcome_text else styles.strong)
        due_text = self.config.formatter.format_datetime(item.due)
        return RowContent(
            left=[marker_span, title_span],
            right=[TextSpan(f"{outcome_text}  {due_text}", styles.muted)],
        )

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            "do_not_interrupt": lambda: self._send_feedback(FeedbackAction.DO_NOT_INTERRUPT),
            "interrupt_me": lambda: self._send_feedback(FeedbackAction.INTERRUPT_ME),
            "snooze": lambda: self._send_feedback(FeedbackAction.SNOOZE),
            "take_back": lambda: self._revoke_feedback(self.require_current_item()),
            "widen": lambda: self._widen_rule(self.require_current_item()),
            "open_reminder": lambda: self._open_event(self.require_current_item()),
            "open_selected": lambda: self._open_event(self.require_current_item()),
        }

    def _send_feedback(self, action: FeedbackAction) -> None:
        self._record_feedback(self.require_current_item(), action)

    @override
    def is_command_offered(self, command_name: str) -> bool:
        delivery = self.row_list.current_item
        if delivery is None:
            return command_name == "close"
        is_interruption = delivery.modality == Modality.INTERRUPTION
        has_rule = delivery.feedback is not None and delivery.feedback.creates_rule
        match command_name:
            case "do_not_interrupt":
                return is_interruption and not has_rule
            case "interrupt_me":
                return not is_interruption and not has_rule
            case "widen" | "take_back":
                return has_rule
            case "open_selected":
                return False
        return super().is_command_offered(command_name)


def _format_outcome(delivery: Delivery) -> str:
    """Return the feedback or the status, or "" if nothing has happened to the delivery."""
    if delivery.feedback:
        return delivery.feedback.replace("-", " ")
    if delivery.status in (DeliveryStatus.OPEN, DeliveryStatus.LAPSED):
        return ""
    return delivery.status.replace("-", " ")
