from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.geometry import Region

DRAW_CALLS = st.tuples(
    st.integers(0, 12), st.text("a 会🏃é\u0301\x1b", max_size=9), st.integers(0, 9)
)


@given(st.lists(DRAW_CALLS))
def test_draw_text_keeps_line_width_over_wide_characters(draw_calls):
    canvas = Canvas(12, 1, "none")
    for x, text, width in draw_calls:
        canvas.draw_text(x, 0, text, "bold", width)
    assert cell_len("".join(text for text, _ in canvas.iterate_runs(0))) == 12


def test_list_changed_rows_omits_unchanged_rows():
    old_canvas = Canvas(7, 2, "none")
    new_canvas = old_canvas.make_copy()
    new_canvas.draw_text(0, 1, "Hello", "bold")
    assert new_canvas.list_changed_rows(old_canvas) == [1]
    assert list(new_canvas.iterate_runs(1)) == [("Hello", "bold"), ("  ", "none")]


def test_click_targets_are_yielded_topmost_first():
    canvas = Canvas(5, 1, "none")
    canvas.add_click_target(Region(0, 0, 5, 1), "bottom")
    canvas.add_click_target(Region(0, 0, 2, 1), "top")
    assert [target for _, target in canvas.iterate_click_targets(1, 0)] == ["top", "bottom"]
