"""The base of widgets that draw all their cells at once and refresh only the changed lines."""

from typing import override

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.messages import CommandRequested
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.widgets.canvas import Canvas


class CanvasWidget(Widget):
    """A widget drawn by `draw_content`. It supports no CSS border or padding.

    A click on a target that is a command name posts `CommandRequested`.
    """

    ALLOW_SELECT = False

    def __init__(self, config: DisplayConfig, *, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.config = config
        self.canvas = Canvas(0, 0, "")
        self._strips_by_row: dict[int, Strip] = {}

    @property
    def text_styles(self) -> StyleSet:
        """The styles for this widget's background."""
        return self.config.theme.panel_styles

    def draw_content(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def redraw_canvas(self) -> None:
        """Draw the content again. Does nothing before the first render."""
        if self.canvas.width:
            self.replace_canvas(self._create_canvas(Size(self.canvas.width, self.canvas.height)))

    def replace_canvas(self, canvas: Canvas) -> None:
        """Show `canvas`, which must have the current size, refreshing only changed rows."""
        changed_indexes = canvas.list_changed_rows(self.canvas)
        self.canvas = canvas
        for y in changed_indexes:
            self._strips_by_row.pop(y, None)
        if changed_indexes:
            top = changed_indexes[0]
            self.refresh(Region(0, top, canvas.width, changed_indexes[-1] - top + 1))

    def _create_canvas(self, size: Size) -> Canvas:
        canvas = Canvas(size.width, size.height, self.text_styles.text)
        self.draw_content(canvas)
        return canvas

    @override
    def render_lines(self, crop: Region) -> list[Strip]:
        # Bypasses Textual's styles and filters, which would double the cost of a page.
        size = self.size
        if size != (self.canvas.width, self.canvas.height):
            self.canvas = self._create_canvas(size)
            self._strips_by_row.clear()
        row_indexes = range(crop.y, min(crop.bottom, size.height))
        return [self._get_strip(y).crop(crop.x, crop.right) for y in row_indexes]

    def _get_strip(self, y: int) -> Strip:
        """Return row `y`. A cached strip keeps its rendered escape codes."""
        if y not in self._strips_by_row:
            runs = self.canvas.iterate_runs(y)
            segments = [Segment(text, Style.parse(style)) for text, style in runs]
            self._strips_by_row[y] = Strip(segments, self.canvas.width)
        return self._strips_by_row[y]

    def get_click_target(self, event: events.MouseEvent) -> object:
        """Return the topmost target under the pointer, or None."""
        targets = self.canvas.iterate_click_targets(event.x, event.y)
        return next((target for _region, target in targets), None)

    def request_command(self, command_name: str) -> None:
        self.post_message(CommandRequested(command_name))

    def on_click(self, event: events.Click) -> None:
        target = self.get_click_target(event)
        if isinstance(target, str):
            self.request_command(target)
