"""Corrects Rich's character widths, with which Textual and the tables lay out all text."""

import unicodedata
from functools import cache
from itertools import groupby

from rich import cells
from rich._unicode_data import load as load_rich_cell_table

# Later planes have no spacing mark, and hold a range of 4,096 zero-width code points.
_FIRST_UNCORRECTED_CODE_POINT = 0x20000
_SPACING_MARK_CATEGORY = "Mc"


@cache
def correct_cell_widths() -> None:
    """Give spacing marks one cell, as `wcwidth` and tmux do. Rich gives them none.

    These marks include most vowel signs of Devanagari, Tamil and other Indic scripts.
    """
    cells.load_cell_table = _load_corrected_cell_table  # type: ignore[attr-defined]
    cells.get_character_cell_size.cache_clear()
    cells.cached_cell_len.cache_clear()


@cache
def _load_corrected_cell_table(unicode_version: str = "auto") -> cells.CellTable:
    table = load_rich_cell_table(unicode_version)
    width_ranges = []
    for first_code_point, last_code_point, width in table.widths:
        if width or first_code_point >= _FIRST_UNCORRECTED_CODE_POINT:
            width_ranges.append((first_code_point, last_code_point, width))
            continue
        characters = map(chr, range(first_code_point, last_code_point + 1))
        start = first_code_point
        for category, group in groupby(map(unicodedata.category, characters)):
            end = start + len(list(group))
            width_ranges.append((start, end - 1, int(category == _SPACING_MARK_CATEGORY)))
            start = end
    return table._replace(widths=width_ranges)
