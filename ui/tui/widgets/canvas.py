"""A grid of styled cells with click targets."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from tactful.ui.tui.core.theme import StyleSpec
from tactful.ui.tui.widgets.cells import count_cells, fit_cells, split_cells
from tactful.ui.tui.widgets.geometry import Region


class TextSpan(NamedTuple):
    """Styled text. A click on it runs `command_name`, if that is not empty."""

    text: str
    style: StyleSpec
    command_name: str = ""


def measure_spans(spans: Iterable[TextSpan]) -> int:
    """Return the total width of `spans` in cells."""
    return sum(count_cells(span.text) for span in spans)


class Canvas:
    """A drawing surface. Text is clipped to its size, and later drawing covers earlier drawing."""

    def __init__(self, width: int, height: int, style: StyleSpec) -> None:
        self.width = width
        self.height = height
        self.region = Region(0, 0, width, height)
        self._rows = [([" "] * width, [style] * width) for _ in range(height)]
        self._click_targets: list[tuple[Region, object]] = []

    def draw_text(
        self, x: int, y: int, text: str, style: StyleSpec, width: int | None = None
    ) -> int:
        """Draw `text`, padded or truncated to `width` if given. Return the column after it."""
        if not (0 <= y < self.height and 0 <= x < self.width):
            return x
        max_width = self.width - x
        cells = split_cells(text) if width is None else fit_cells(text, min(width, max_width))
        if len(cells) > max_width:
            cells = fit_cells(text, max_width)
        if not cells:
            return x
        row_cells, row_styles = self._rows[y]
        end_x = x + len(cells)
        # Blank the other half of a double-width character that is partly overwritten.
        if not row_cells[x]:
            row_cells[x - 1] = " "
        if end_x < self.width and not row_cells[end_x]:
            row_cells[end_x] = " "
        row_cells[x:end_x] = cells
        row_styles[x:end_x] = [style] * len(cells)
        return end_x

    def draw_spans(
        self, x: int, y: int, spans: Iterable[TextSpan], right: int | None = None
    ) -> int:
        """Draw `spans` left to right, up to the column `right`. Return the column after them."""
        if right is None:
            right = self.width
        for text, style, command_name in spans:
            end_x = self.draw_text(x, y, text, style, min(count_cells(text), right - x))
            if command_name:
                self.add_click_target(Region(x, y, end_x - x, 1), command_name)
            x = end_x
        return x

    def fill_region(self, region: Region, style: StyleSpec) -> None:
        for y in region.line_range:
            self.draw_text(region.x, y, "", style, region.width)

    def add_click_target(self, region: Region, target: object) -> None:
        """Associate `target` with `region`. A `str` target is a command name."""
        self._click_targets.append((region, target))

    def iterate_click_targets(self, x: int, y: int) -> Iterator[tuple[Region, object]]:
        """Yield the regions that contain the cell, with their targets, topmost first."""
        for region, target in reversed(self._click_targets):
            if region.contains_point(x, y):
                yield region, target

    def make_copy(self) -> Canvas:
        canvas_copy = Canvas(self.width, 0, "")
        canvas_copy.height = self.height
        canvas_copy.region = self.region
        canvas_copy._rows = [(cells.copy(), styles.copy()) for cells, styles in self._rows]
        canvas_copy._click_targets = self._click_targets.copy()
        return canvas_copy

    def list_changed_rows(self, old_canvas: Canvas) -> list[int]:
        """Return the indexes of the rows that differ from those of an equally large canvas."""
        return [y for y, row in enumerate(self._rows) if row != old_canvas._rows[y]]

    def iterate_runs(self, y: int) -> Iterator[tuple[str, StyleSpec]]:
        """Yield the text and style of each run of equally styled cells in row `y`."""
        cells, styles = self._rows[y]
        x = 0
        for style, style_run in groupby(styles):
            end_x = x + len(list(style_run))
            yield "".join(cells[x:end_x]), style
            x = end_x
