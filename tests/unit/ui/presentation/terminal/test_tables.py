"""Column alignment."""

import pytest

from tactful.ui.presentation.terminal.tables import format_table


@pytest.mark.parametrize(
    ("first_cell", "expected_line"),
    [
        pytest.param("ab", "ab      x", id="ascii"),
        pytest.param("仕事", "仕事    x", id="wide-characters"),
        pytest.param("e\u0301", "e\u0301       x", id="combining-accent"),
        pytest.param("a\x1bb", "ab      x", id="control-character"),
    ],
)
def test_format_table_aligns_by_terminal_cells(first_cell, expected_line):
    assert format_table([[first_cell, "x"], ["Family", "y"]]) == [expected_line, "Family  y"]


def test_format_table_returns_no_line_without_rows():
    assert format_table([]) == []
