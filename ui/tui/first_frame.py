"""The calendar screen as terminal output, drawn before Textual is imported."""

from collections.abc import Mapping

from rich.color import ColorSystem
from rich.style import Style

from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.views.footer import list_footer_hints
from tactful.ui.tui.views.frame import draw_frame
from tactful.ui.tui.views.view_set import ViewSet
from tactful.ui.tui.widgets.canvas import Canvas

_COLOR_SYSTEMS_BY_NAME = frozendict(
    {
        "truecolor": ColorSystem.TRUECOLOR,
        "256": ColorSystem.EIGHT_BIT,
        "standard": ColorSystem.STANDARD,
    }
)


def detect_color_system(environ: Mapping[str, str]) -> ColorSystem:
    """Return Textual's choice. It asks `rich.console`, whose import would delay the first frame."""
    if color_system := _COLOR_SYSTEMS_BY_NAME.get(environ.get("TEXTUAL_COLOR_SYSTEM", "")):
        return color_system
    terminal_name = environ.get("TERM", "").strip().lower()
    has_truecolor = environ.get("COLORTERM", "").strip().lower() in ("truecolor", "24bit")
    if has_truecolor or terminal_name in ("dumb", "unknown"):
        return ColorSystem.TRUECOLOR
    has_256_colors = terminal_name.rpartition("-")[2] in ("256color", "kitty")
    return ColorSystem.EIGHT_BIT if has_256_colors else ColorSystem.STANDARD


def render_first_frame(
    config: DisplayConfig,
    state: CalendarState,
    views: ViewSet,
    size: tuple[int, int],
    color_system: ColorSystem,
) -> str:
    """Return the escape sequences and text that paint every cell of a terminal of `size`."""
    canvas = Canvas(*size, config.theme.page_styles.text)
    draw_frame(canvas, config, state, views.current_view, list_footer_hints(state))
    parts = []
    for y in range(canvas.height):
        parts.append(f"\x1b[{y + 1};1H")
        parts += (
            Style.parse(style).render(text, color_system=color_system)
            for text, style in canvas.iterate_runs(y)
        )
    return "".join(parts)
