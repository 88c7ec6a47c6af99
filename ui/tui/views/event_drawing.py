"""How an occurrence is drawn, in any view or list."""

from collections.abc import Iterable, Sequence
from datetime import date

from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.text import UNTITLED
from tactful.ui.presentation.occurrences.status_marks import (
    CALL_MARK,
    WORKING_LOCATION_MARK,
    EventStatus,
    format_status_prefix,
    get_event_status,
)
from tactful.ui.tui.core.cursor import CursorPosition
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import BlockAppearance, ColorTheme, StyleSet, StyleSpec
from tactful.ui.tui.widgets.canvas import Canvas, TextSpan
from tactful.ui.tui.widgets.cells import count_cells
from tactful.ui.tui.widgets.geometry import Region

INTERRUPTION_MARKS = frozendict({True: "!", False: "·"})

_FILLED_STATUSES = (EventStatus.ACCEPTED, EventStatus.TENTATIVE)
_MIN_WIDTH_FOR_MARK_SPACE = 14
_MIN_WIDTH_FOR_MARKS = 7
_MIN_WIDTH_FOR_TRUNCATING_MARKS = 8


def format_checkbox(is_completed: bool) -> str:
    return "☑" if is_completed else "☐"


def format_title(occurrence: Occurrence) -> str:
    """Return the title or a placeholder, after a checkbox if it is a to-do."""
    title = occurrence.title or UNTITLED
    if occurrence.is_todo:
        return f"{format_checkbox(occurrence.is_completed)} {title}"
    return title


def format_trailing_marks(state: CalendarState, occurrence: Occurrence) -> str:
    """Return the marks for whether a pending reminder will interrupt, and for a call."""
    marks = CALL_MARK if occurrence.call_url and occurrence.is_attended else ""
    is_interrupting = state.interruption_marks.get(occurrence.ref)
    return marks if is_interrupting is None else INTERRUPTION_MARKS[is_interrupting] + marks


def get_title_style(occurrence: Occurrence, base_style: StyleSpec) -> StyleSpec:
    """Add strikethrough if `occurrence` is not attended or completed, and italics if tentative."""
    if not occurrence.is_attended or occurrence.is_completed:
        attribute = "strike"
    elif get_event_status(occurrence) is EventStatus.TENTATIVE:
        attribute = "italic"
    else:
        return base_style
    return f"{base_style} {attribute}".removeprefix("none ")


def make_marker_span(
    state: CalendarState, theme: ColorTheme, calendar_name: str, styles: StyleSet
) -> TextSpan:
    """Return the calendar's symbol in its color, followed by a space."""
    symbol, color = state.get_marker(calendar_name)
    return TextSpan(f"{symbol} ", theme.get_colored_style(color, styles))


def make_title_spans(
    state: CalendarState, occurrence: Occurrence, styles: StyleSet, title_style: StyleSpec
) -> list[TextSpan]:
    """Return the title of `occurrence` between its status mark and its trailing marks."""
    trailing_marks = format_trailing_marks(state, occurrence)
    mark_style = styles.muted if state.is_finished(occurrence) else styles.accent
    return [
        TextSpan(format_status_prefix(occurrence), mark_style),
        TextSpan(format_title(occurrence), get_title_style(occurrence, title_style)),
        TextSpan(trailing_marks and f" {trailing_marks}", styles.muted),
    ]


def make_occurrence_spans(
    state: CalendarState, theme: ColorTheme, occurrence: Occurrence, styles: StyleSet
) -> list[TextSpan]:
    """Return the marker, title, status and location of `occurrence`, for a row of a list."""
    title_style = styles.muted if state.is_finished(occurrence) else styles.text
    status = get_event_status(occurrence)
    return [
        make_marker_span(state, theme, occurrence.calendar, styles),
        *make_title_spans(state, occurrence, styles, title_style),
        TextSpan("" if status is EventStatus.ACCEPTED else f"  {status.label}", styles.muted),
        TextSpan(f"  @ {occurrence.location}" if occurrence.location else "", styles.muted),
    ]


def draw_event_line(
    canvas: Canvas, region: Region, occurrence: Occurrence, text: str, style: StyleSpec
) -> None:
    """Fill the one-row `region` with `text`. Strikethrough and italics end with the text."""
    canvas.draw_text(region.x, region.y, text, style, region.width)
    title_style = get_title_style(occurrence, style)
    if title_style != style:
        text_width = min(count_cells(text), region.width)
        canvas.draw_text(region.x, region.y, text, title_style, text_width)


def draw_trailing_marks(
    canvas: Canvas, region: Region, marks: str, text: str, style: StyleSpec
) -> Region:
    """Draw `marks` at the end of the one-row `region`, and return the part left for `text`.

    If both do not fit, `text` loses at most one cell, and none in a very narrow `region`.
    """
    if marks and count_cells(text) + len(marks) > region.width:
        has_enough_space = (
            region.width >= _MIN_WIDTH_FOR_TRUNCATING_MARKS or count_cells(text) < region.width
        )
        marks = marks[-1] if has_enough_space else ""
    if not marks:
        return region
    text_width = region.width - len(marks)
    canvas.draw_text(region.x + text_width, region.y, marks, style)
    return Region(region.x, region.y, text_width, 1)


def get_text_width(occurrence: Occurrence, block_width: int) -> int:
    """Return the cells of a block that its edge and the space after a status mark leave."""
    has_space = block_width >= _MIN_WIDTH_FOR_MARK_SPACE and get_event_status(occurrence).value
    return block_width - (2 if has_space else 1)


def draw_event_block(
    canvas: Canvas,
    region: Region,
    theme: ColorTheme,
    state: CalendarState,
    position: CursorPosition,
    *,
    title_lines: Sequence[str],
    detail_lines: Sequence[str] = (),
    is_shaded: bool = False,
    title_overhang: int = 0,
) -> None:
    """Draw `position.occurrence` as a colored block, with `position` as its click target.

    A status mark replaces the first cell of the edge, so that it takes no cell from the title.
    The first row is `title_overhang` cells wider than `region`.
    """
    occurrence = position.occurrence
    assert occurrence is not None
    symbol, color = state.get_marker(occurrence.calendar)
    status = get_event_status(occurrence)
    appearance = BlockAppearance(
        is_selected=occurrence == state.selected_occurrence,
        is_faded=state.is_finished(occurrence),
        is_filled=status in _FILLED_STATUSES,
        is_shaded=is_shaded,
    )
    styles = theme.get_event_styles(color, appearance)
    solid_edge = "▎" if theme.has_color else "│"
    edge_text = solid_edge if status is EventStatus.ACCEPTED else "┊"
    x, top, width, height = region
    text_width = get_text_width(occurrence, width)
    text_x = x + width - text_width
    lines = [*title_lines, *detail_lines][:height]
    lines += [""] * (height - len(lines))
    has_room_for_marks = text_width + title_overhang >= _MIN_WIDTH_FOR_MARKS
    marks = format_trailing_marks(state, occurrence) if has_room_for_marks else ""
    marks_index = 0
    if marks and not title_overhang:
        marks_index = _find_marks_line(lines, text_width - len(marks))
    for index, text in enumerate(lines):
        y = top + index
        canvas.draw_text(x, y, edge_text, styles.edge, text_x - x)
        line_width = text_width if index else text_width + title_overhang
        if marks and index == marks_index:
            line_region = Region(text_x, y, line_width, 1)
            line_width = draw_trailing_marks(canvas, line_region, marks, text, styles.detail).width
        if index >= len(title_lines):
            canvas.draw_text(text_x, y, text, styles.detail, line_width)
        else:
            draw_event_line(
                canvas, Region(text_x, y, line_width, 1), occurrence, text, styles.title
            )
    if status.value:
        canvas.draw_text(x, top, status.value, styles.mark)
    elif not theme.has_color:  # the symbol identifies the calendar
        canvas.draw_text(x, top, symbol, styles.edge)
    canvas.add_click_target(region, position)
    if title_overhang:
        canvas.add_click_target(Region(region.right, top, title_overhang, 1), position)


def _find_marks_line(lines: Sequence[str], max_width: int) -> int:
    """Return the index of the first line that leaves room for the trailing marks, or else 0."""
    return next((index for index, text in enumerate(lines) if count_cells(text) <= max_width), 0)


def draw_location_tags(
    canvas: Canvas,
    region: Region,
    theme: ColorTheme,
    state: CalendarState,
    day: date,
    occurrences: Iterable[Occurrence],
) -> None:
    """Draw the working locations among the `occurrences` of `day` in the one-row `region`."""
    x = region.x
    for occurrence in occurrences:
        if occurrence.is_working_location:
            is_selected = occurrence == state.selected_occurrence and day == state.cursor_day
            style = theme.cursor_styles.text if is_selected else theme.page_styles.muted
            title = format_title(occurrence)
            text = f"{WORKING_LOCATION_MARK} {title}"
            free_width = region.right - x - count_cells(text)
            text = (
                text + " " * min(free_width, 1)
                if free_width >= 0
                else WORKING_LOCATION_MARK + title
            )
            end_x = canvas.draw_spans(x, region.y, [TextSpan(text, style)], region.right)
            position = CursorPosition(day, occurrence=occurrence)
            canvas.add_click_target(Region(x, region.y, end_x - x, 1), position)
            x = end_x
