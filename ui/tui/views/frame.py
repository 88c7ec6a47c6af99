"""One frame of the calendar screen: the view and its panels. It imports nothing from Textual."""

from collections.abc import Iterable

from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.views import panels
from tactful.ui.tui.views.base import CalendarView
from tactful.ui.tui.views.header import draw_header
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.geometry import Region
from tactful.ui.tui.widgets.key_hints import KeyHint
lazy from tactful.ui.tui.views.pane import draw_pane

_MIN_WIDTH = 40
_MIN_HEIGHT = 10
_MIN_WIDTH_FOR_SIDEBAR = 70
_MIN_HEIGHT_FOR_PANE = 20
_PANE_WIDTH = 42


def is_too_small(canvas: Canvas) -> bool:
    return canvas.width < _MIN_WIDTH or canvas.height < _MIN_HEIGHT


def draw_frame(
    canvas: Canvas,
    config: DisplayConfig,
    state: CalendarState,
    view: CalendarView,
    hints: Iterable[KeyHint],
) -> Region:
    """Draw the whole screen, and return the region of `view`."""
    theme = config.theme
    if is_too_small(canvas):
        canvas.draw_text(0, 0, "Too small for the calendar", theme.page_styles.muted)
        return Region()
    width = canvas.width
    has_sidebar = state.is_sidebar_enabled(width) and width >= _MIN_WIDTH_FOR_SIDEBAR
    sidebar_width = panels.SIDEBAR_WIDTH if has_sidebar else 0
    state.is_pane_visible = (
        has_sidebar
        and width - sidebar_width - _PANE_WIDTH >= view.MIN_WIDTH_BESIDE_PANE
        and canvas.height >= _MIN_HEIGHT_FOR_PANE
    )
    pane_width = _PANE_WIDTH if state.is_pane_visible else 0
    view_height = canvas.height - 3  # The header, the status line and the footer.
    view_region = Region(sidebar_width, 1, width - sidebar_width - pane_width, view_height)

    view.draw_page(canvas, view_region, theme)
    if has_sidebar:
        panels.draw_sidebar(canvas, Region(0, 1, sidebar_width, view_height), theme, state)
    if pane_width:
        draw_pane(canvas, Region(view_region.right, 1, pane_width, view_height), config, state)
    if state.is_empty and not state.pending_move:
        panels.draw_welcome_box(canvas, view_region, config)
    draw_header(canvas, config, state, view.format_page_title())
    panels.draw_status_line(canvas, canvas.height - 2, config, state)
    panels.draw_footer(canvas, config, hints)
    return view_region
