"""The panels around a view: sidebar, status line, footer and welcome box."""

from collections.abc import Iterable

from tactful.calendar_store.models import Occurrence
from tactful.ui.presentation.occurrences.status_marks import format_status_label
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import ColorTheme
from tactful.ui.tui.views.event_drawing import make_marker_span, make_title_spans
from tactful.ui.tui.views.mini_month import MINI_MONTH_HEIGHT, MINI_MONTH_WIDTH, draw_mini_month
from tactful.ui.tui.widgets.canvas import Canvas, TextSpan
from tactful.ui.tui.widgets.geometry import Region
from tactful.ui.tui.widgets.key_hints import KeyHint, draw_key_hints

SIDEBAR_WIDTH = MINI_MONTH_WIDTH + 2

_WELCOME_WIDTH = 62
_WELCOME_HEIGHT = 8
_WELCOME_HINTS = frozendict(
    setup="Connect your calendar, and set up reminders",
    add="Add an event, like “Team lunch tomorrow 1pm”",
    import_file="Import an .ics or .zip from another calendar",
    show_help="See every key",
)


def draw_sidebar(canvas: Canvas, region: Region, theme: ColorTheme, state: CalendarState) -> None:
    """Draw the mini month and the calendars. Each calendar is its own row's click target."""
    styles = theme.panel_styles
    canvas.fill_region(region, styles.text)
    draw_mini_month(canvas, region.x + 1, region.y + 1, theme, state, state.cursor_day)
    heading_y = region.y + MINI_MONTH_HEIGHT + 2
    canvas.draw_text(region.x + 2, heading_y, "Calendars", styles.strong)
    canvas.add_click_target(Region(region.x, heading_y, region.width, 1), "calendars")
    for y, calendar in zip(range(heading_y + 1, region.bottom), state.calendars, strict=False):
        if calendar.is_hidden:
            marker_span = TextSpan("· ", styles.muted)
            name_span = TextSpan(calendar.name, f"{styles.muted} strike")
        else:
            marker_span = make_marker_span(state, theme, calendar.name, styles)
            name_span = TextSpan(calendar.name, styles.text)
        canvas.draw_spans(region.x + 2, y, [marker_span, name_span], region.right - 1)
        canvas.add_click_target(Region(region.x, y, region.width, 1), calendar)


def draw_status_line(canvas: Canvas, y: int, config: DisplayConfig, state: CalendarState) -> None:
    """Draw the status message, else the selection in full, else the cursor's day."""
    styles = config.theme.panel_styles
    occurrence = state.selected_occurrence
    if state.status_message:
        spans = [TextSpan(state.status_message, styles.strong)]
    elif occurrence:
        detail_texts = _list_occurrence_details(occurrence, config)
        if occurrence.ref in state.interruption_marks:
            verb = "interrupts" if state.interruption_marks[occurrence.ref] else "only notifies"
            key_label = config.keymap.get_key_label("flip_modality")
            detail_texts.append(f"{verb} ({key_label} flips)" if key_label else verb)
        spans = [
            make_marker_span(state, config.theme, occurrence.calendar, styles),
            *make_title_spans(state, occurrence, styles, styles.strong),
            TextSpan("".join(f" · {detail}" for detail in detail_texts), styles.muted),
        ]
    else:
        date_text = config.formatter.format_date(state.cursor_day, show_year=True)
        spans = [TextSpan(date_text, styles.muted)]
    canvas.fill_region(Region(0, y, canvas.width, 1), styles.text)
    canvas.draw_spans(1, y, spans, canvas.width - 1)


def _list_occurrence_details(occurrence: Occurrence, config: DisplayConfig) -> list[str]:
    detail_texts = [config.formatter.format_span(occurrence.start, occurrence.end)]
    if occurrence.overdue_since:
        detail_texts = [
            f"overdue since {config.formatter.format_datetime(occurrence.overdue_since)}"
        ]
    if occurrence.location:
        detail_texts.append(f"@ {occurrence.location}")
    if status_label := format_status_label(occurrence):
        detail_texts.append(status_label)
    if occurrence.recurrence_id:
        detail_texts.append("repeats")
    if occurrence.calendar:
        detail_texts.append(occurrence.calendar)
    return detail_texts


def draw_footer(canvas: Canvas, config: DisplayConfig, hints: Iterable[KeyHint]) -> None:
    region = Region(0, canvas.height - 1, canvas.width, 1)
    canvas.fill_region(region, config.theme.panel_styles.text)
    canvas.add_click_target(region, None)  # Masks the targets of a previous footer.
    draw_key_hints(canvas, region._replace(x=1, width=canvas.width - 2), hints, config)


def draw_welcome_box(canvas: Canvas, view_region: Region, config: DisplayConfig) -> None:
    """Draw the first steps for an empty calendar in the middle of `view_region`."""
    styles = config.theme.panel_styles
    width = min(_WELCOME_WIDTH, view_region.width)
    left = view_region.x + (view_region.width - width) // 2
    top = view_region.y + view_region.height // 2 - 3
    canvas.fill_region(Region(left, top, width, _WELCOME_HEIGHT), styles.text)
    heading = "Welcome to Tactful. Your calendar is empty."
    canvas.draw_text(left + 3, top + 1, heading, styles.strong)
    for y, (command_name, text) in enumerate(_WELCOME_HINTS.items(), top + 3):
        key_label = config.keymap.get_key_label(command_name)
        spans = [
            TextSpan(f"{key_label:<8}", styles.accent, command_name),
            TextSpan(text, styles.text, command_name),
        ]
        canvas.draw_spans(left + 3, y, spans, left + width)
