"""Pages of labeled texts, laid out in columns."""

from collections.abc import Mapping, Sequence
from itertools import batched
from typing import override

from textual.geometry import Size

from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.widgets.canvas import Canvas, TextSpan, measure_spans
from tactful.ui.tui.widgets.canvas_widget import CanvasWidget
from tactful.ui.tui.widgets.cells import count_cells, wrap_text

type Sections = Mapping[str, Sequence[tuple[str, str]]]
"""Maps each heading to its rows, which are a label and a text."""

type _Line = tuple[str | None, str]
"""A padded label and a text. A heading has no label."""

type _Page = Sequence[Sequence[_Line]]

_OVERVIEW_COLUMN_WIDTH = 25
_REFERENCE_COLUMN_WIDTH = 38
_MAX_LABEL_WIDTH = 12
_MIN_ROWS_BELOW_HEADING = 3
_DIALOG_CHROME_HEIGHT = 4  # the border, and the key hints with their margin


class ColumnPager(CanvasWidget):
    """Shows `reference` on one page if it fits, and otherwise on the pages after `overview`."""

    DEFAULT_CSS = "ColumnPager { height: auto; }"

    def __init__(self, config: DisplayConfig, *, overview: Sections, reference: Sections) -> None:
        super().__init__(config)
        self._overview = overview
        self._reference = reference
        self._page_index = 0

    def step_page(self, direction: int) -> None:
        self._page_index += direction
        self.redraw_canvas()

    def _list_pages(self, width: int, height: int) -> list[_Page]:
        pages = _paginate_sections(self._reference, width, height, _REFERENCE_COLUMN_WIDTH)
        if len(pages) == 1:
            return pages
        # The last line holds the page number.
        return [
            *_paginate_sections(self._overview, width, height - 1, _OVERVIEW_COLUMN_WIDTH),
            *_paginate_sections(self._reference, width, height - 1, _REFERENCE_COLUMN_WIDTH),
        ]

    @override
    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        max_height = max(viewport.height - _DIALOG_CHROME_HEIGHT, 1)
        pages = self._list_pages(width, max_height)
        return max_height if len(pages) > 1 else max(map(len, pages[0]))

    @override
    def draw_content(self, canvas: Canvas) -> None:
        styles = self.text_styles
        pages = self._list_pages(canvas.width, canvas.height)
        self._page_index = max(min(self._page_index, len(pages) - 1), 0)
        page = pages[self._page_index]
        column_width = canvas.width // len(page)
        for index, lines in enumerate(page):
            x = index * column_width
            for y, (label, text) in enumerate(lines):
                spans = [TextSpan(text, styles.strong)]
                if label is not None:
                    spans = [TextSpan(label, styles.accent), TextSpan(text, styles.text)]
                canvas.draw_spans(x, y, spans, x + column_width)
        if len(pages) > 1:
            spans = [TextSpan(f"page {self._page_index + 1} of {len(pages)}", styles.muted)]
            if self._page_index < len(pages) - 1:
                key_label = self.config.keymap.get_key_label("next_page")
                spans.append(TextSpan(f"  {key_label} all keys", styles.accent, "next_page"))
            canvas.draw_spans(canvas.width - measure_spans(spans), canvas.height - 1, spans)


def _paginate_sections(
    sections: Sections, width: int, height: int, min_column_width: int
) -> list[_Page]:
    """Fill columns of `height` lines. Sections are split unless one page holds them whole."""
    column_count = max(width // min_column_width, 1)
    columns: list[list[_Line]] = []
    for should_keep_sections in (True, False):
        columns = _fill_columns(
            sections, width // column_count - 1, max(height, 1), should_keep_sections
        )
        if len(columns) <= column_count:
            return [columns]
    columns += [[]] * (-len(columns) % column_count)
    return list(batched(columns, column_count, strict=True))


def _fill_columns(
    sections: Sections, width: int, height: int, should_keep_sections: bool
) -> list[list[_Line]]:
    columns: list[list[_Line]] = [[]]
    for heading, rows in sections.items():
        lines = [(None, heading), *_wrap_rows(rows, width)]
        required_count = (
            len(lines) if should_keep_sections else min(len(lines), _MIN_ROWS_BELOW_HEADING + 1)
        )
        if columns[-1]:
            if len(columns[-1]) + 1 + required_count > height:
                columns.append([])
            else:
                columns[-1].append((None, ""))
        for line in lines:
            if len(columns[-1]) == height:
                columns.append([])
            columns[-1].append(line)
    return columns


def _wrap_rows(rows: Sequence[tuple[str, str]], width: int) -> list[_Line]:
    """Align the texts after the labels. A label that is too long indents only its own text."""
    label_widths = [count_cells(label) for label, _text in rows]
    common_width = max((size for size in label_widths if size <= _MAX_LABEL_WIDTH), default=0)
    lines: list[_Line] = []
    for (label, text), label_width in zip(rows, label_widths, strict=True):
        indent = max(common_width, label_width) + 1
        for index, line in enumerate(wrap_text(text, max(width - indent, 2))):
            lines.append((" " * indent if index else label + " " * (indent - label_width), line))
    return lines
