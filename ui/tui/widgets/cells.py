"""Splitting, measuring and wrapping text in terminal cells."""

import re
from functools import lru_cache
from itertools import pairwise

from rich.cells import split_graphemes
lazy from rich._wrap import divide_line

from tactful.calendar_store.text import sanitize_text
from tactful.ui.presentation.terminal.cell_width import correct_cell_widths

correct_cell_widths()

_MAX_LINE_LENGTH = 1000
_MIN_WIDTH_FOR_ELLIPSIS = 6

# Terminals disagree on the width of text with a variation selector, a skin tone or a joiner.
_MODIFIER_PATTERN = re.compile("[\u200d\ufe0f\U0001f3fb-\U0001f3ff]")


def _sanitize_for_terminal(text: str) -> str:
    """Remove control characters, and the modifiers that make the width terminal-dependent."""
    return _MODIFIER_PATTERN.sub("", sanitize_text(text))


@lru_cache(4096)
def split_cells(text: str) -> tuple[str, ...]:
    """Return one sanitized string per cell. A double-width character is followed by ""."""
    text = _sanitize_for_terminal(text[:_MAX_LINE_LENGTH])
    if text.isascii():
        return tuple(text)
    graphemes, _total_width = split_graphemes(text)
    cells: list[str] = []
    for start, end, width in graphemes:
        if width:
            cells.append(text[start:end])
            cells.extend([""] * (width - 1))
    return tuple(cells)


def count_cells(text: str) -> int:
    return len(split_cells(text))


@lru_cache(4096)
def fit_cells(text: str, width: int) -> tuple[str, ...]:
    """Return exactly `width` cells: padded, or truncated with an ellipsis if there is room."""
    cells = split_cells(text)
    if len(cells) <= width:
        return cells + (" ",) * (width - len(cells))
    ellipsis = ("…",) if width >= _MIN_WIDTH_FOR_ELLIPSIS else ()
    visible_cell_count = max(width - len(ellipsis), 0)
    splits_wide_character = visible_cell_count > 0 and not cells[visible_cell_count]
    if splits_wide_character:
        return (*cells[: visible_cell_count - 1], *ellipsis, " ")
    return cells[:visible_cell_count] + ellipsis


@lru_cache(512)
def wrap_text(text: str, width: int) -> tuple[str, ...]:
    """Split `text` into lines of at most `width` cells, keeping its own line breaks."""
    lines: list[str] = []
    for paragraph in text.split("\n"):
        max_unwrapped_length = width if paragraph.isascii() else width // 2
        if len(paragraph) <= max_unwrapped_length:
            lines.append(paragraph)
        else:
            paragraph = _sanitize_for_terminal(paragraph)
            offsets = [0, *divide_line(paragraph, max(width, 2)), len(paragraph)]
            lines.extend(paragraph[start:end].rstrip() for start, end in pairwise(offsets))
    return tuple(lines)
