"""The dialog that proposes blocks for the to-dos."""

from typing import override

from textual.app import ComposeResult

from tactful.calendar_store.planning.planner import Plan
from tactful.ui.presentation.slot_text import PlanRow, format_plan, format_unestimated_note
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.list_dialog import ListDialog
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent
from tactful.ui.tui.widgets.text_block import TextBlock


class PlanDialog(ListDialog[PlanRow, Plan]):
    """Dismisses with `plan` if the user saves it."""

    SCREEN_ID = ScreenId.PLAN
    ACTION_STATE_NAME = "Plan"
    DEFAULT_CSS = """
    PlanDialog #box { height: 20; }
    PlanDialog RowList { margin-top: 1; }
    PlanDialog TextBlock { height: 3; margin: 0 1; }
    """

    def __init__(self, config: DisplayConfig, plan: Plan) -> None:
        super().__init__(config, "Plan", click_command_name="save_plan")
        self._plan = plan
        self._details_block = TextBlock(config)
        self.row_list.set_items(list(format_plan(plan, config.formatter)))

    @override
    def compose_body(self) -> ComposeResult:
        yield self.row_list
        yield self._details_block

    @override
    def show_item_details(self, item: PlanRow | None) -> None:
        """Repeat the reason of a row that is not a new block, which the row may truncate."""
        row_text = item.title if item and item.action != "book" else ""
        lines = (row_text, format_unestimated_note(self._plan))
        self._details_block.set_text("\n".join(filter(None, lines)))

    @override
    def format_row(self, item: PlanRow, styles: StyleSet) -> RowContent:
        return RowContent(
            left=[TextSpan(f"{item.action:8}", styles.accent), TextSpan(item.title, styles.text)],
            right=[TextSpan(item.time_text, styles.muted)],
        )

    @override
    def get_command_handlers(self) -> CommandHandlers:
        result = self._plan if self._plan.changes else None
        return {**super().get_command_handlers(), "save_plan": lambda: self.close_dialog(result)}

    @override
    def is_command_offered(self, command_name: str) -> bool:
        if command_name == "save_plan":
            return bool(self._plan.changes)
        return super().is_command_offered(command_name)
