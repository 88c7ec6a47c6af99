"""The templates of `--format`, which print one line per occurrence.

The syntax is that of `str.format`, limited to the names in `TEMPLATE_FIELDS`. `str.format` itself
is not used, because it also resolves attributes and indexes.
"""

import re
from collections.abc import Callable
from datetime import date, datetime
from string import Formatter
from typing import NamedTuple

from tactful.calendar_store.datetimes import DateFormatter, get_elapsed_time
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.text import quote_text, sanitize_text
from tactful.ui.presentation.occurrences.countdowns import (
    count_minutes,
    format_countdown,
    format_minutes,
)
from tactful.ui.presentation.occurrences.status_marks import get_event_status
lazy from tactful.ui.config.suggestions import format_suggestion

type TextEscaper = Callable[[str], str]

_MAX_FIELD_WIDTH = 1000
_TEXT_SPEC_PATTERN = re.compile(r"(?:.?[<>^])?(\d{0,4})(?:\.\d{1,4})?", re.ASCII)
_ESCAPE_PATTERN = re.compile(r"\\([nt\\])")
_ESCAPED_CHARACTERS = frozendict({"n": "\n", "t": "\t", "\\": "\\"})


class TemplateField(NamedTuple):
    """One name that a template can use."""

    description: str
    get_text: Callable[[Occurrence, DateFormatter], str]
    get_time: Callable[[Occurrence], date] | None = None  # if set, `strftime` codes are accepted


def _format_time(value: date, formatter: DateFormatter) -> str:
    return formatter.format_time(value) if isinstance(value, datetime) else ""


def _format_duration(occurrence: Occurrence, _formatter: DateFormatter) -> str:
    elapsed_time = get_elapsed_time(occurrence.start, occurrence.end)
    return format_minutes(round(elapsed_time.total_seconds() / 60))


TEMPLATE_FIELDS = frozendict(
    title=TemplateField("The title.", lambda occurrence, _: occurrence.title),
    start=TemplateField(
        "The start time; empty for an all-day event.",
        lambda occurrence, formatter: _format_time(occurrence.start, formatter),
        lambda occurrence: occurrence.start,
    ),
    end=TemplateField(
        "The end time; empty for an all-day event.",
        lambda occurrence, formatter: _format_time(occurrence.end, formatter),
        lambda occurrence: occurrence.end,
    ),
    date=TemplateField(
        "The day of the start, such as `Mon 4 Jan`.",
        lambda occurrence, formatter: formatter.format_date(occurrence.start),
        lambda occurrence: occurrence.start,
    ),
    duration=TemplateField("The length, such as `1 h 30 min`.", _format_duration),
    countdown=TemplateField(
        "`in 5 min` before the start, and `25 min left` after it.",
        lambda occurrence, formatter: format_countdown(occurrence, formatter.clock()),
    ),
    minutes=TemplateField(
        "The number of minutes in `countdown`.",
        lambda occurrence, formatter: str(count_minutes(occurrence, formatter.clock())),
    ),
    location=TemplateField("The location.", lambda occurrence, _: occurrence.location),
    calendar=TemplateField("The calendar's name.", lambda occurrence, _: occurrence.calendar),
    link=TemplateField("The call link, if any.", lambda occurrence, _: occurrence.call_url),
    status=TemplateField(
        "`accepted`, `tentative`, `unanswered`, `declined` or `cancelled`.",
        lambda occurrence, _: get_event_status(occurrence).label,
    ),
    uid=TemplateField("The UID.", lambda occurrence, _: occurrence.uid),
)
# `place` is the JSON key of the location.
_NAMES_BY_ALIAS = frozendict(place="location")


class _Segment(NamedTuple):
    """Literal text, and the field that follows it."""

    literal_text: str
    field: TemplateField | None
    format_spec: str


class OccurrenceTemplate:
    """A parsed template. The constructor raises `TactError` if `text` is invalid."""

    def __init__(self, text: str) -> None:
        try:
            parsed_segments = list(Formatter().parse(text))
        except ValueError:
            raise TactError(
                "The format has an unmatched brace. Write {{ or }} for a literal one."
            ) from None
        self._segments = [
            _Segment(
                _ESCAPE_PATTERN.sub(lambda match: _ESCAPED_CHARACTERS[match[1]], literal_text),
                None if name is None else _get_field(name, format_spec or "", conversion),
                format_spec or "",
            )
            for literal_text, name, format_spec, conversion in parsed_segments
        ]

    def render_text(
        self, occurrence: Occurrence, formatter: DateFormatter, escape_text: TextEscaper = str
    ) -> str:
        """Return text whose only control characters are those of the template itself.

        `escape_text` is applied to each field, so the template can contain a status bar's markup.
        """
        parts = []
        for literal_text, field, format_spec in self._segments:
            parts.append(literal_text)
            if field is None:
                continue
            if field.get_time and "%" in format_spec:
                text = sanitize_text(field.get_time(occurrence).strftime(format_spec))
            else:
                text = format(sanitize_text(field.get_text(occurrence, formatter)), format_spec)
            parts.append(escape_text(text))
        return "".join(parts)


def _get_field(name: str, format_spec: str, conversion: str | None) -> TemplateField:
    field = TEMPLATE_FIELDS.get(_NAMES_BY_ALIAS.get(name, name))
    if field is None:
        raise TactError(
            f"Unknown field {quote_text(name)} in the format."
            f"{format_suggestion(name, TEMPLATE_FIELDS)} "
            f"The fields are {', '.join(TEMPLATE_FIELDS)}."
        )
    match = _TEXT_SPEC_PATTERN.fullmatch(format_spec)
    is_text_spec = match is not None and int(match[1] or 0) <= _MAX_FIELD_WIDTH
    if conversion or not (is_text_spec or (field.get_time and "%" in format_spec)):
        raise TactError(
            f"Invalid specification for the field {quote_text(name)}. Use a width of at most "
            f"{_MAX_FIELD_WIDTH} as in {{title:20}}, a maximum length as in {{title:.20}}, or "
            "strftime codes as in {start:%H:%M}."
        )
    return field
