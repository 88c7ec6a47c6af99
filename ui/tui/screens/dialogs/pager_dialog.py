"""The base of read-only dialogs that scroll."""

from typing import override

from textual.app import ComposeResult

from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.screens.dialogs.dialog import Dialog
from tactful.ui.tui.widgets.text_pager import TextPager

_WHEEL_LINE_COUNT = 2


class PagerDialog(Dialog[None]):
    """Scrolls `pager`, which the subclass's constructor sets."""

    pager: TextPager

    @override
    def compose_body(self) -> ComposeResult:
        yield self.pager

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            "up": lambda: self.pager.scroll_lines(-1),
            "down": lambda: self.pager.scroll_lines(1),
            "previous_page": lambda: self._step_page(-1),
            "next_page": lambda: self._step_page(1),
        }

    def _step_page(self, direction: int) -> None:
        # One row holds the scroll indicators, and one line stays visible for context.
        self.pager.scroll_lines(direction * (self.pager.size.height - 2))

    def on_mouse_scroll_up(self) -> None:
        self.pager.scroll_lines(-_WHEEL_LINE_COUNT)

    def on_mouse_scroll_down(self) -> None:
        self.pager.scroll_lines(_WHEEL_LINE_COUNT)
