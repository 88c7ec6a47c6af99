"""The output of `tact agenda`: plain text, text for a terminal, and Markdown."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.text import UNTITLED, escape_markdown, sanitize_text
from tactful.ui.presentation.occurrences.occurrence_text import (
    format_checkbox,
    format_list_time,
    format_occurrence,
)

type OccurrencesByDay = Mapping[date, Sequence[Occurrence]]

# By clock format: the lengths of "09:00–10:00" and "10:00am–11:00am".
_SPAN_WIDTHS = frozendict({24: 11, 12: 15})
_NOW_RULE = "─" * 24
# Parameters of the escape sequence SGR.
_BOLD = "1"
_DIM = "2"
_RED = "31"


def group_by_day(
    occurrences: Iterable[Occurrence], first_day: date, day_count: int
) -> OccurrencesByDay:
    """Return the occurrences of each non-empty day of the range, in the order of days."""
    last_day = first_day + timedelta(days=day_count - 1)
    occurrences_by_day: dict[date, list[Occurrence]] = {}
    for occurrence in occurrences:
        for day in occurrence.list_days(first_day, last_day):
            occurrences_by_day.setdefault(day, []).append(occurrence)
    return {day: occurrences_by_day[day] for day in sorted(occurrences_by_day)}


def format_plain_agenda(
    occurrences_by_day: OccurrencesByDay, formatter: DateFormatter
) -> Iterator[str]:
    """Yield a heading for each day, followed by a line for each of its occurrences."""
    for day, occurrences in occurrences_by_day.items():
        yield formatter.format_date(day)
        for occurrence in occurrences:
            yield f"  {_format_span(day, occurrence, formatter)}  {format_occurrence(occurrence)}"


def format_terminal_agenda(
    occurrences_by_day: OccurrencesByDay,
    formatter: DateFormatter,
    colors_by_calendar: Mapping[str, str] | None,
) -> Iterator[str]:
    """Yield sanitized lines, with a marker at the current time and one for events in progress.

    If `colors_by_calendar` is None, the lines have no escape sequences.
    """

    def apply_style(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if style and colors_by_calendar is not None else text

    now = formatter.clock()
    styles_by_calendar = {
        name: _get_color_style(color) for name, color in (colors_by_calendar or {}).items()
    }
    now_text = f"{formatter.format_time(now)} now"
    now_line = apply_style(f"  {now_text:{_SPAN_WIDTHS[formatter.clock_hours]}}  {_NOW_RULE}", _RED)
    for day, occurrences in occurrences_by_day.items():
        yield apply_style(formatter.format_date(day), _BOLD)
        is_marker_pending = day == now.date()
        for occurrence in occurrences:
            if is_marker_pending and _is_after(occurrence.start, now):
                is_marker_pending = False
                yield now_line
            span = _format_span(day, occurrence, formatter)
            text = sanitize_text(format_occurrence(occurrence))
            is_running = is_marker_pending and _is_after(occurrence.end, now)
            has_ended = is_marker_pending and not (
                is_running or occurrence.is_all_day or occurrence.is_todo
            )
            if has_ended or not occurrence.can_remind:
                yield apply_style(f"  {span}  {text}", _DIM)
                continue
            span = apply_style(span, styles_by_calendar.get(occurrence.calendar, ""))
            if is_running:
                yield f"{apply_style('●', _RED)} {span}  {apply_style(text, _BOLD)}"
            else:
                yield f"  {span}  {text}"
        if is_marker_pending:
            yield now_line


def format_markdown_agenda(
    occurrences_by_day: OccurrencesByDay, formatter: DateFormatter
) -> Iterator[str]:
    """Yield a heading and a list for each day. Calendar names are omitted, as it is for others."""
    for index, (day, occurrences) in enumerate(occurrences_by_day.items()):
        if index:
            yield ""
        yield f"## {formatter.format_date(day)}"
        yield ""
        for occurrence in occurrences:
            checkbox = f"{format_checkbox(occurrence.is_completed)} " if occurrence.is_todo else ""
            span = format_list_time(formatter, day, occurrence)
            if occurrence.is_todo and not occurrence.overdue_since:
                span = "due" if occurrence.is_all_day else f"due {span}"
            location = f" @ {occurrence.location}" if occurrence.location else ""
            text = escape_markdown((occurrence.title or UNTITLED) + location)
            yield f"- {checkbox}**{span}** {text}"


def _format_span(day: date, occurrence: Occurrence, formatter: DateFormatter) -> str:
    return format_list_time(formatter, day, occurrence).ljust(_SPAN_WIDTHS[formatter.clock_hours])


def _is_after(value: date, now: datetime) -> bool:
    """Return False for an all-day `value`. Timestamps are unambiguous at the end of DST."""
    return isinstance(value, datetime) and value.timestamp() > now.timestamp()


def _get_color_style(color: str) -> str:
    """Return the nearest color of the 256-color palette's cube to "#rrggbb"."""
    red, green, blue = (max(0, (level - 35) // 40) for level in bytes.fromhex(color[1:7]))
    return f"38;5;{16 + 36 * red + 6 * green + blue}"
