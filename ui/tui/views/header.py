"""The header: the page's title, the event in progress or the next one, badges and view tabs."""

import re

from tactful.calendar_store.text import UNTITLED
from tactful.ui.presentation.occurrences.meeting_text import HeaderEvent, list_header_events
from tactful.ui.presentation.occurrences.status_marks import CALL_MARK
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.widgets.canvas import Canvas, TextSpan, measure_spans
from tactful.ui.tui.widgets.cells import count_cells, fit_cells
from tactful.ui.tui.widgets.geometry import Region

_TAB_LABELS = frozendict(
    day="Day",
    three_days="3 days",
    work_week="Work week",
    week="Week",
    month="Month",
    year="Year",
    agenda="Agenda",
    todos="To-dos",
)
# The inactive tabs that are omitted if the header is too narrow, in order.
_OPTIONAL_TAB_GROUPS = (("three_days", "work_week", "year"), tuple(_TAB_LABELS))
_MIN_TITLE_WIDTH = 6
_PREFERRED_TITLE_WIDTH = 20
_MAX_TITLE_WIDTH = 40
_COUNT_BADGE_PATTERN = re.compile(r"^(\S [\d,]+) .*")  # a symbol, a count and a label


def draw_header(canvas: Canvas, config: DisplayConfig, state: CalendarState, title: str) -> None:
    """Draw the first row. To make room, omit the inactive tabs, badge labels and page buttons."""
    styles = config.theme.panel_styles
    page_spans = [
        TextSpan(" ‹ ", styles.accent, "previous_page"),
        TextSpan("Today", styles.muted, "today"),
        TextSpan(" › ", styles.accent, "next_page"),
        TextSpan(f" {title} ", styles.strong, "go_to"),
    ]
    badge_spans = [
        TextSpan(f" {text} ", styles.accent, name) for name, text in state.badges.items() if text
    ]
    tab_spans = [
        TextSpan(
            f" {label} ",
            config.theme.badge_style if name == state.view_name else styles.muted,
            name,
        )
        for name, label in _TAB_LABELS.items()
    ]

    def get_free_width() -> int:
        return canvas.width - 1 - measure_spans([*page_spans, *badge_spans, *tab_spans])

    header_events = list_header_events(
        state.list_upcoming_occurrences(), state.now, config.formatter
    )
    event_width = sum(
        measure_spans(_make_event_spans(event, styles, _PREFERRED_TITLE_WIDTH))
        for event in header_events[:1]
    )
    for tab_names in _OPTIONAL_TAB_GROUPS:
        if get_free_width() < event_width:
            omitted_names = set(tab_names) - {state.view_name}
            tab_spans = [span for span in tab_spans if span.command_name not in omitted_names]
    if get_free_width() < event_width:
        badge_spans = [
            span._replace(text=f" {_COUNT_BADGE_PATTERN.sub(r'\1', span.text.strip())} ")
            for span in badge_spans
        ]
    event_spans = _fit_events(header_events, styles, get_free_width())
    if not event_spans:
        buttons_width = measure_spans(page_spans[:-1])
        event_spans = _fit_events(header_events, styles, get_free_width() + buttons_width)
        page_spans = page_spans[-1:] if event_spans else page_spans
    tabs_x = max(canvas.width - measure_spans(tab_spans), 0)
    canvas.fill_region(Region(0, 0, canvas.width, 1), styles.text)
    canvas.draw_spans(0, 0, [*page_spans, *event_spans, *badge_spans], tabs_x - 1)
    canvas.draw_spans(tabs_x, 0, tab_spans)


def _fit_events(header_events: list[HeaderEvent], styles: StyleSet, width: int) -> list[TextSpan]:
    """Return the spans of the first event with a shortened title, and of the second if it fits."""
    spans: list[TextSpan] = []
    for event in header_events:
        title_width = width - measure_spans([*spans, *_make_event_spans(event, styles, 0)])
        min_title_width = _PREFERRED_TITLE_WIDTH if spans else _MIN_TITLE_WIDTH
        if title_width < min(min_title_width, count_cells(event.occurrence.title)):
            break
        spans += _make_event_spans(event, styles, min(title_width, _MAX_TITLE_WIDTH))
    return spans


def _make_event_spans(event: HeaderEvent, styles: StyleSet, max_title_width: int) -> list[TextSpan]:
    occurrence = event.occurrence
    title = occurrence.title or UNTITLED
    title = "".join(fit_cells(title, min(count_cells(title), max_title_width)))
    return [
        TextSpan(f" {CALL_MARK} " if occurrence.has_call else " ", styles.accent),
        TextSpan(title, styles.text),
        TextSpan(f" · {event.time_text} ", styles.muted),
    ]
