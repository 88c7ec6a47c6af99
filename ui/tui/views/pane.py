"""The pane of a wide terminal: the selected event above the open to-dos."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.text import UNTITLED
from tactful.ui.presentation.occurrences.status_marks import (
    CALL_MARK,
    format_status_label,
    format_status_prefix,
)
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.pane_content import PaneTodo
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.views.event_drawing import format_checkbox, format_title, get_title_style
from tactful.ui.tui.widgets.canvas import Canvas, TextSpan
from tactful.ui.tui.widgets.cells import count_cells, wrap_text
from tactful.ui.tui.widgets.geometry import Region

# The summary shows these from the occurrence, which needs no load. "Call details" is a fold.
_OMITTED_LABELS = frozenset({"Call details", "When", "Place", "Calendar", "Your answer", "Status"})
_URL_PATTERN = re.compile(r"https?://([^\s/<>]+)/[^\s<>]+")
_LABEL_WIDTH = 12
_MAX_ROW_LENGTH = 2000

type _Line = list[TextSpan]


def draw_pane(canvas: Canvas, region: Region, config: DisplayConfig, state: CalendarState) -> None:
    """Draw the pane. Below an event, the to-dos take at most a third of its height."""
    styles = config.theme.panel_styles
    canvas.fill_region(region, styles.text)
    if not config.theme.has_color:
        for y in region.line_range:
            canvas.draw_text(region.x, y, "│", styles.line)
    x = region.x + 2
    width = region.width - 3
    occurrence = state.selected_occurrence
    if occurrence is None:
        _draw_todos(canvas, Region(x, region.y + 1, width, region.height - 2), config, state)
        return
    todo_height = min(max(len(state.pane_content.todos or ()), 1) + 2, region.height // 3)
    todo_region = Region(x, region.bottom - todo_height, width, todo_height - 1)
    _draw_todos(canvas, todo_region, config, state)

    lines = list(_iterate_summary_lines(occurrence, config, width))
    loaded_occurrence = state.pane_content.occurrence
    if loaded_occurrence and loaded_occurrence.ref == occurrence.ref:
        lines += _iterate_detail_lines(state.pane_content.detail_rows, config, width)
    line_count = todo_region.y - region.y - 2
    if len(lines) > line_count:
        lines[max(line_count - 1, 0) :] = [[TextSpan("… more", styles.accent, "open_selected")]]
    for y, spans in enumerate(lines, region.y + 1):
        canvas.draw_spans(x, y, spans, x + width)


def _iterate_summary_lines(
    occurrence: Occurrence, config: DisplayConfig, width: int
) -> Iterator[_Line]:
    styles = config.theme.panel_styles
    title_style = get_title_style(occurrence, styles.strong)
    for text in wrap_text(format_title(occurrence)[:_MAX_ROW_LENGTH], width):
        yield [TextSpan(text, title_style, "open_selected")]
    yield [TextSpan(config.formatter.format_span(occurrence.start, occurrence.end), styles.text)]
    if occurrence.location:
        yield [TextSpan(f"@ {occurrence.location}", styles.text)]
    spans = [TextSpan(occurrence.calendar, styles.muted)]
    separator = TextSpan(" · ", styles.muted)
    if status_label := format_status_label(occurrence):
        status_prefix = format_status_prefix(occurrence)
        status_style = styles.accent if status_prefix else styles.muted
        spans += [separator, TextSpan(status_prefix + status_label, status_style, "reply")]
    if occurrence.has_call and occurrence.is_attended:
        spans += [separator, TextSpan(f"{CALL_MARK} join", styles.accent, "open_link")]
    yield spans
    yield []


def _iterate_detail_lines(
    rows: Sequence[tuple[str, str]], config: DisplayConfig, width: int
) -> Iterator[_Line]:
    """Yield a short text beside its label, and a longer one below it. A URL is cut to its host."""
    styles = config.theme.panel_styles
    for label, row_text in rows:
        if label in _OMITTED_LABELS:
            continue
        label_span = TextSpan(label.ljust(_LABEL_WIDTH - 1) + " ", styles.muted)
        text = _URL_PATTERN.sub(r"\1/…", row_text[:_MAX_ROW_LENGTH])
        if "\n" not in text and count_cells(label_span.text + text) <= width:
            yield [label_span, TextSpan(text, styles.text)]
        else:
            yield [label_span]
            for line in wrap_text(text, width - 2):
                yield [TextSpan(f"  {line}", styles.text)]


def _draw_todos(
    canvas: Canvas, region: Region, config: DisplayConfig, state: CalendarState
) -> None:
    styles = config.theme.panel_styles
    todos = state.pane_content.todos
    canvas.add_click_target(region, "todos")
    canvas.draw_text(region.x, region.y, "─" * region.width, styles.line)
    count_text = f"{len(todos):,} " if todos else ""
    heading_spans = [TextSpan("To-dos ", styles.strong), TextSpan(count_text, styles.muted)]
    canvas.draw_spans(region.x, region.y, heading_spans)
    if todos is not None and not todos:
        canvas.draw_text(region.x, region.y + 1, "Nothing to do.", styles.muted)
    for y, todo in zip(region.line_range[1:], todos or (), strict=False):
        due_text = f" {config.formatter.format_date(todo.due)}" if todo.due else ""
        due_x = region.right - len(due_text)
        color = state.get_marker(todo.calendar).color
        spans = [
            TextSpan(f"{format_checkbox(False)} ", config.theme.get_colored_style(color, styles)),
            TextSpan(todo.title or UNTITLED, styles.text),
        ]
        canvas.draw_spans(region.x, y, spans, due_x)
        due_style = styles.alert if _is_overdue(todo, state.now) else styles.muted
        canvas.draw_text(due_x, y, due_text, due_style)


def _is_overdue(todo: PaneTodo, now: datetime) -> bool:
    if isinstance(todo.due, datetime):
        return todo.due <= now
    return todo.due is not None and todo.due < now.date()
