"""The dialog that guides a new user to their own calendar and to background reminders."""

from collections.abc import Callable
from enum import StrEnum
from typing import override

from textual.app import ComposeResult

from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.list_dialog import ListDialog
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent
from tactful.ui.tui.widgets.text_block import TextBlock


class SetupStep(StrEnum):
    """A row of the dialog. The value is its label."""

    ACCOUNT = "Connect an account"
    FEED = "Subscribe to a feed or a folder"
    IMPORT = "Import a file"
    SERVICE = "Get reminders while the app is closed"


_DESCRIPTIONS = frozendict(
    {
        SetupStep.ACCOUNT: (
            "Google, Microsoft, or a CalDAV server such as Nextcloud, Fastmail or iCloud. "
            "Changes sync both ways."
        ),
        SetupStep.FEED: "Your calendar's iCal address, which is read-only, or a vdir.",
        SetupStep.IMPORT: "An .ics file, a directory, or the .zip that Google Calendar exports.",
        SetupStep.SERVICE: "Installs a service for your user that starts at login. It asks first.",
    }
)


class SetupDialog(ListDialog[SetupStep, None]):
    """Stays open below the dialogs of each step, and then offers the next one."""

    SCREEN_ID = ScreenId.SETUP
    ACTION_STATE_NAME = "Setup"
    DEFAULT_CSS = """
    SetupDialog RowList { height: 4; margin-top: 1; }
    SetupDialog TextBlock { height: 3; margin: 1 1 0 1; }
    """

    def __init__(
        self, config: DisplayConfig, state: CalendarState, start_step: Callable[[SetupStep], object]
    ) -> None:
        super().__init__(config, "Set up Tactful", click_command_name="choose", click_count=1)
        self._state = state
        self._start_step = start_step
        self._has_items = False
        self._is_service_running = False
        self._description_block = TextBlock(config, style=config.theme.panel_styles.muted)
        self.row_list.set_items(list(SetupStep))
        self.reload_data()

    @override
    def compose_body(self) -> ComposeResult:
        yield self.row_list
        yield self._description_block

    @override
    def reload_data(self) -> None:
        """Move the cursor to the service once the calendar has items."""
        if not self._has_items and not self._state.is_empty:
            self._has_items = True
            self.row_list.set_cursor(self.row_list.items.index(SetupStep.SERVICE))

    def mark_service_running(self) -> None:
        self._is_service_running = True
        self.row_list.move_cursor(0)  # redraws the row and its description

    @override
    def format_row(self, item: SetupStep, styles: StyleSet) -> RowContent:
        is_done = item is SetupStep.SERVICE and self._is_service_running
        return RowContent(
            left=[TextSpan(item.value, styles.text)],
            right=[TextSpan("✓ running", styles.accent)] if is_done else [],
        )

    @override
    def show_item_details(self, item: SetupStep | None) -> None:
        if item is SetupStep.SERVICE and self._is_service_running:
            self._description_block.set_text("The service runs now, and starts at each login.")
        elif item:
            self._description_block.set_text(_DESCRIPTIONS[item])

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            "choose": lambda: self._start_step(self.require_current_item()),
        }
