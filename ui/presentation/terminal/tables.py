"""Plain-text tables."""

from collections.abc import Sequence

lazy from rich.cells import cell_len

from tactful.calendar_store.text import sanitize_text
lazy from tactful.ui.presentation.terminal.cell_width import correct_cell_widths

_COLUMN_SEPARATOR = "  "


def format_table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return one line per row, with every column except the last padded to equal width."""
    columns = [list(map(sanitize_text, column)) for column in zip(*rows, strict=True)]
    padded_columns = [*map(_pad_column, columns[:-1]), *columns[-1:]]
    return [_COLUMN_SEPARATOR.join(row).rstrip() for row in zip(*padded_columns, strict=True)]


def _pad_column(texts: list[str]) -> list[str]:
    if all(map(str.isascii, texts)):  # the inbox has thousands of rows
        column_width = max(map(len, texts))
        return [text.ljust(column_width) for text in texts]
    column_width = max(map(_measure_width, texts))
    return [text + " " * (column_width - _measure_width(text)) for text in texts]


def _measure_width(text: str) -> int:
    """Return the width in terminal cells. ASCII text avoids importing rich, which takes 27 ms."""
    if text.isascii():
        return len(text)
    correct_cell_widths()
    return cell_len(text)
