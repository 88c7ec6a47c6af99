"""Footers that list keys with their labels."""

from collections.abc import Iterable
from typing import NamedTuple

from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.widgets.canvas import Canvas, TextSpan, measure_spans
from tactful.ui.tui.widgets.geometry import Region

_SEPARATOR = "  "
_WRAP_ALLOWANCE_CELLS = 12  # Estimated unused width at the end of each wrapped line.
_PINNED_HINT_COUNT = 2


class KeyHint(NamedTuple):
    """An entry of a footer, shown as the command's key followed by `label`."""

    command_name: str
    label: str


def draw_key_hints(
    canvas: Canvas, region: Region, hints: Iterable[KeyHint], config: DisplayConfig
) -> None:
    """Draw the hints of bound commands as click targets, wrapped within `region`.

    If they do not fit, hints are dropped from the end, except for the last two: those lead to the
    other commands.
    """
    styles = config.theme.panel_styles
    span_groups = []
    for command_name, label in hints:
        key_label = config.keymap.get_key_label(command_name)
        if key_label:
            key_span = TextSpan(key_label, styles.accent, command_name)
            label_span = TextSpan(f" {label}", styles.muted, command_name)
            span_groups.append([key_span, label_span, TextSpan(_SEPARATOR, styles.text)])

    available_width = (
        region.width * region.height + len(_SEPARATOR) - (region.height - 1) * _WRAP_ALLOWANCE_CELLS
    )
    total_width = sum(map(measure_spans, span_groups))
    while len(span_groups) > _PINNED_HINT_COUNT and total_width > available_width:
        total_width -= measure_spans(span_groups.pop(-_PINNED_HINT_COUNT - 1))

    x = region.x
    y = region.y
    for spans in span_groups:
        if x + measure_spans(spans) > region.right + len(_SEPARATOR):
            x = region.x
            y += 1
        x = canvas.draw_spans(x, y, spans)
