"""The help dialog: the keys and the legend, in columns."""

from collections.abc import Sequence
from functools import partial
from typing import override

from textual.app import ComposeResult

from tactful.assistant.models import Shortcut
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.screens.dialogs.dialog import Dialog
from tactful.ui.tui.screens.help_sections import build_overview, build_reference
from tactful.ui.tui.widgets.column_pager import ColumnPager


class HelpDialog(Dialog[None]):
    """Lists the current key bindings, the user's `shortcuts`, the mouse actions and the marks."""

    SCREEN_ID = ScreenId.HELP
    ACTION_STATE_NAME = "Help"
    DEFAULT_CSS = "HelpDialog #box { width: 220; }"

    def __init__(self, config: DisplayConfig, shortcuts: Sequence[Shortcut]) -> None:
        super().__init__(config, "Help")
        self._pager = ColumnPager(
            config,
            overview=build_overview(config.keymap),
            reference=build_reference(config.keymap, shortcuts),
        )

    @override
    def compose_body(self) -> ComposeResult:
        yield self._pager

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            **dict.fromkeys(("up", "previous_page"), partial(self._pager.step_page, -1)),
            **dict.fromkeys(("down", "next_page"), partial(self._pager.step_page, 1)),
            "show_help": self.close_dialog,
            "quit": self.close_dialog,
        }

    def on_mouse_scroll_up(self) -> None:
        self._pager.step_page(-1)

    def on_mouse_scroll_down(self) -> None:
        self._pager.step_page(1)
