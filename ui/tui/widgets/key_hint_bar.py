"""The widget that shows a dialog's key hints."""

from collections.abc import Callable
from typing import override

from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.canvas_widget import CanvasWidget
from tactful.ui.tui.widgets.key_hints import KeyHint, draw_key_hints


class KeyHintBar(CanvasWidget):
    """The footer of a dialog. It calls `list_hints` each time it is drawn."""

    def __init__(self, config: DisplayConfig, list_hints: Callable[[], list[KeyHint]]) -> None:
        super().__init__(config)
        self._list_hints = list_hints

    @override
    def draw_content(self, canvas: Canvas) -> None:
        draw_key_hints(canvas, canvas.region, self._list_hints(), self.config)
