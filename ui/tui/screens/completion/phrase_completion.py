"""Completes a quick-add phrase from an `EventTemplate`."""

from collections.abc import Callable
from copy import replace
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from tactful.assistant.prediction.event_defaults import normalize_title
from tactful.assistant.prediction.event_templates import LOCATION_MARKER, EventTemplate
from tactful.calendar_store.datetimes import WEEKDAY_NAMES, DateFormatter
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import EventDraft
from tactful.ui.tui.screens.completion.event_templates import find_title_suffix

_DAYS_PER_WEEK = 7

type PhraseParser = Callable[[str], EventDraft]
"""Returns the draft of a phrase, or raises `TactError`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PhraseCompletion:
    """The phrase after acceptance is `text + schedule_text`, where `schedule_text` is a guess."""

    template: EventTemplate
    text: str
    schedule_text: str = ""
    ghost_text: str = ""

    @property
    def phrase(self) -> str:
        return self.text + self.schedule_text


def complete_phrase(
    text: str, template: EventTemplate, parse_draft: PhraseParser, formatter: DateFormatter
) -> PhraseCompletion | None:
    """Return the completion of `text`, or None if `template` does not apply to it."""
    if not template.title:
        return _complete_location(text, template, parse_draft)
    title_suffix = find_title_suffix(text, template.title)
    if template.is_partial:
        if not title_suffix:
            return None
        return PhraseCompletion(
            template=template, text=f"{template.title} ", ghost_text=title_suffix
        )
    if title_suffix is not None:
        return _complete_title(text, title_suffix, template, parse_draft, formatter)
    draft = _parse_matching_draft(text, template, parse_draft)
    if draft is None:
        return None
    if template.start_time and draft.start and not isinstance(draft.start, datetime):
        separator = "" if text.endswith(" ") else " "
        time_text = _format_time(template.start_time, template, parse_draft, formatter)
        is_single_day = draft.end == draft.start + timedelta(days=1)
        timed_draft = _parse_matching_draft(text + separator + time_text, template, parse_draft)
        if is_single_day and timed_draft:
            return PhraseCompletion(
                template=template,
                text=text + separator,
                schedule_text=time_text,
                ghost_text=separator + time_text,
            )
    return PhraseCompletion(template=template, text=text)


def apply_template(draft: EventDraft, template: EventTemplate) -> EventDraft:
    """Add the guests, and the location unless one was typed, if `draft` has the same title."""
    if normalize_title(draft.title) != normalize_title(template.title):
        return draft
    attendees = {guest.address.lower(): guest for guest in (*draft.attendees, *template.attendees)}
    return replace(
        draft, location=draft.location or template.location, attendees=tuple(attendees.values())
    )


def _complete_location(
    text: str, template: EventTemplate, parse_draft: PhraseParser
) -> PhraseCompletion | None:
    """Return None if the parser would not read the whole location, as in "Hall for hire"."""
    leading_text, marker, location_text = text.rpartition(LOCATION_MARKER)
    suffix = find_title_suffix(location_text, template.location)
    if not marker or not suffix:
        return None
    try:
        probe_draft = parse_draft(f"Event tomorrow{marker}{template.location}")
    except TactError:
        return None
    if probe_draft.location != template.location:
        return None
    completed_text = leading_text + marker + template.location
    return PhraseCompletion(template=template, text=completed_text, ghost_text=suffix)


def _complete_title(
    text: str,
    title_suffix: str,
    template: EventTemplate,
    parse_draft: PhraseParser,
    formatter: DateFormatter,
) -> PhraseCompletion | None:
    schedule_text = _format_schedule(template, parse_draft, formatter)
    # Quotes keep date words and markers in the title.
    for title_text in (template.title, f'"{template.title}"'):
        # The user may replace `schedule_text`, so the title must also parse with another date.
        phrases = {f"{title_text} {words}" for words in (schedule_text, "tomorrow") if words}
        if all(_parse_matching_draft(phrase, template, parse_draft) for phrase in phrases):
            separator = "" if text.endswith(" ") and not title_suffix else " "
            return PhraseCompletion(
                template=template,
                text=f"{title_text} ",
                schedule_text=schedule_text,
                ghost_text=(title_suffix + separator + schedule_text).rstrip(),
            )
    return None


def _parse_matching_draft(
    phrase: str, template: EventTemplate, parse_draft: PhraseParser
) -> EventDraft | None:
    """Return None if `phrase` is invalid or has another title than `template`."""
    try:
        draft = parse_draft(phrase)
    except TactError:
        return None
    return draft if normalize_title(draft.title) == normalize_title(template.title) else None


def _format_schedule(
    template: EventTemplate, parse_draft: PhraseParser, formatter: DateFormatter
) -> str:
    """Return the usual day and time. Without a day, a time alone would mean today or tomorrow."""
    if template.day is None or template.start_time is None:
        return ""
    time_text = _format_time(template.start_time, template, parse_draft, formatter)
    return f"{_format_day(template.day, formatter)} {time_text}"


def _format_time(
    start_time: time, template: EventTemplate, parse_draft: PhraseParser, formatter: DateFormatter
) -> str:
    """Add am or pm if the title changes the meaning of the hour, as in "Drinks 10:30"."""
    time_text = formatter.format_time(start_time)
    draft = _parse_matching_draft(f'"{template.title}" tomorrow {time_text}', template, parse_draft)
    if draft and isinstance(draft.start, datetime) and draft.start.hour != start_time.hour:
        return DateFormatter(12, formatter.date_order, formatter.clock).format_time(start_time)
    return time_text


def _format_day(day: date, formatter: DateFormatter) -> str:
    day_offset = (day - formatter.clock().date()).days
    if day_offset == 0:
        return "today"
    if day_offset < _DAYS_PER_WEEK:
        return WEEKDAY_NAMES[day.weekday()][:3]
    return formatter.format_date(day)
