"""A list with a cursor, which draws only its visible rows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, override

from textual import events

from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.widgets.canvas import Canvas, TextSpan, measure_spans
from tactful.ui.tui.widgets.canvas_widget import CanvasWidget
from tactful.ui.tui.widgets.cells import wrap_text
from tactful.ui.tui.widgets.geometry import Region


class RowContent(NamedTuple):
    """The left-aligned and the right-aligned spans of one row."""

    left: Sequence[TextSpan]
    right: Sequence[TextSpan] = ()


class RowList[Item](CanvasWidget):
    """Shows one item per row.

    A click moves the cursor, and `click_count` consecutive clicks request `click_command_name`.
    `on_change` is called synchronously after the cursor or the items have changed.
    """

    DEFAULT_CSS = "RowList { height: 1fr; }"

    def __init__(
        self,
        config: DisplayConfig,
        format_row: Callable[[Item, StyleSet], RowContent],
        *,
        click_command_name: str,
        click_count: int,
        on_change: Callable[[], object],
    ) -> None:
        super().__init__(config)
        self._format_row = format_row
        self._click_command_name = click_command_name
        self._click_count = click_count
        self._report_change = on_change
        self._cursor_index = 0
        self._top_index = 0
        self.items: Sequence[Item] = ()
        self.empty_text = ""
        """Shown while there are no items."""

    @property
    def current_item(self) -> Item | None:
        return self.items[self._cursor_index] if self.items else None

    def set_items(self, items: Sequence[Item], cursor_index: int | None = None) -> None:
        """Replace the items. Without `cursor_index`, the cursor stays on its row."""
        self.items = items
        self.set_cursor(self._cursor_index if cursor_index is None else cursor_index)

    def refresh_items(
        self,
        items: Sequence[Item],
        is_same_item: Callable[[Item, Item], bool],
        fallback_index: int | None = None,
    ) -> None:
        """Replace the items. The cursor follows its item, so no command applies to a new arrival.

        If the item has been removed, `fallback_index` is the `cursor_index` of `set_items`.
        """
        current_item = self.current_item
        matching_indexes = (
            index
            for index, item in enumerate(items)
            if current_item is not None and is_same_item(item, current_item)
        )
        self.set_items(items, next(matching_indexes, fallback_index))

    def move_cursor(self, row_count: int) -> None:
        self.set_cursor(self._cursor_index + row_count)

    def set_cursor(self, index: int) -> None:
        """Put the cursor on `index`, clamped to the list."""
        self._cursor_index = max(0, min(index, len(self.items) - 1))
        self.redraw_canvas()
        self._report_change()

    @override
    def draw_content(self, canvas: Canvas) -> None:
        item_count = len(self.items)
        if not item_count:
            for y, line in enumerate(wrap_text(self.empty_text, max(canvas.width - 2, 2))):
                canvas.draw_text(1, y, line, self.text_styles.muted)
        # If the items overflow, the last row shows the cursor's position.
        visible_count = max(canvas.height - 1 if item_count > canvas.height else canvas.height, 1)
        top_index = min(self._top_index, self._cursor_index, max(item_count - visible_count, 0))
        self._top_index = max(top_index, self._cursor_index - visible_count + 1)
        end_index = min(self._top_index + visible_count, item_count)
        for y, index in enumerate(range(self._top_index, end_index)):
            self._draw_row(canvas, y, index)
        if visible_count < item_count:
            position_text = f"{self._cursor_index + 1} of {item_count}"
            canvas.draw_text(1, visible_count, position_text, self.text_styles.muted)

    def _draw_row(self, canvas: Canvas, y: int, index: int) -> None:
        has_cursor = index == self._cursor_index
        styles = self.config.theme.cursor_styles if has_cursor else self.text_styles
        content = self._format_row(self.items[index], styles)
        # The left part keeps up to half of the width.
        left_width = min(measure_spans(content.left) + 2, canvas.width // 2)
        right_x = max(canvas.width - 1 - measure_spans(content.right), left_width)
        row_region = Region(0, y, canvas.width, 1)
        canvas.fill_region(row_region, styles.text)
        canvas.draw_spans(1, y, content.left, right_x - 1)
        canvas.draw_spans(right_x, y, content.right, canvas.width - 1)
        canvas.add_click_target(row_region, index)

    @override
    def on_click(self, event: events.Click) -> None:
        index = self.get_click_target(event)
        if isinstance(index, int):
            self.set_cursor(index)
            if event.chain == self._click_count:
                self.request_command(self._click_command_name)

    def on_mouse_scroll_down(self) -> None:
        self.request_command("down")

    def on_mouse_scroll_up(self) -> None:
        self.request_command("up")
