"""Applies the field values that a user typed, such as the options of `tact edit`, to a draft."""

import copy
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from tactful.calendar_store.datetimes import (
    compute_end,
    get_elapsed_time,
    to_datetime,
    to_local_time,
)
from tactful.calendar_store.ical.rrule_text import format_rrule, parse_rrule
from tactful.calendar_store.models import PRIORITY_ALIASES, PRIORITY_VALUES, Attendee, EventDraft
from tactful.calendar_store.text import quote_text
from tactful.ui.config.settings import Settings
from tactful.ui.presentation.events.event_text import convert_utc_to_local
lazy from tactful.calendar_store.events.series.rule_translation import translate_rule_days
lazy from tactful.calendar_store.phrases.parser import (
    is_time_of_day,
    parse_datetime,
    parse_duration,
    parse_estimate,
    parse_recurrence,
    parse_time_of_day,
)
lazy from tactful.calendar_store.phrases.time_shifts import apply_time_shift, is_time_shift

_PRIORITIES_BY_TEXT = (
    PRIORITY_VALUES | PRIORITY_ALIASES | {str(priority): priority for priority in range(10)}
)
_NO_RECURRENCE_VALUES = ("", "never", "none")
_ONE_DAY = timedelta(days=1)
_DEFAULT_TIMED_DURATION = timedelta(hours=1)


class DraftEdits(NamedTuple):
    """Unparsed new values. None leaves a field unchanged; lists are separated by commas."""

    title: str | None = None
    start: str | None = None
    end: str | None = None
    duration: str | None = None
    estimate: str | None = None
    is_all_day: bool = False
    is_call_requested: bool = False
    location: str | None = None
    url: str | None = None
    notes: str | None = None
    priority: str | None = None
    categories: str | None = None
    attendees: str | None = None
    alarms: str | None = None
    recurrence: str | None = None
    calendar: str | None = None


def apply_edits(
    draft: EventDraft, edits: DraftEdits, now: datetime, settings: Settings
) -> EventDraft:
    """Return the edited draft. Raises `ValueError` or `TactError` for an invalid value."""
    field_values = _parse_simple_fields(edits)
    field_values["is_call_requested"] = edits.is_call_requested
    if edits.alarms is not None:
        field_values["alarm_times"] = ()
    if edits.is_all_day or edits.recurrence is not None:
        draft = convert_utc_to_local(draft, now.tzinfo)
    draft = _apply_time_edits(copy.replace(draft, **field_values), edits, now, settings)
    if edits.recurrence is None:
        return draft
    if edits.recurrence.strip().lower() in _NO_RECURRENCE_VALUES:
        return copy.replace(draft, rrule=None)
    return _apply_recurrence(draft, edits.recurrence, now, settings)


def _apply_recurrence(
    draft: EventDraft, text: str, now: datetime, settings: Settings
) -> EventDraft:
    """Set the rule. Its words name days in the user's zone, whereas an RRULE's are the event's."""
    start = draft.start or now.date()
    local_start = to_local_time(start, now.tzinfo)
    day_offset = start.toordinal() - local_start.toordinal()
    needs_translation = day_offset != 0 and "=" not in text
    rule_start = local_start if needs_translation else start
    rrule = parse_recurrence(text, rule_start, settings.date_order, settings.working_days)
    if not needs_translation:
        return copy.replace(draft, rrule=rrule)
    rule_parts = parse_rrule(rrule)
    translate_rule_days(rule_parts, local_start, day_offset)
    return copy.replace(draft, rrule=format_rrule(rule_parts))


def would_discard_past(
    original_draft: EventDraft, edited_draft: EventDraft, edits: DraftEdits, today: date
) -> bool:
    """Return whether a relative start such as "friday" moves a series' start out of the past.

    A shift such as "+1d", or a start that begins with a year, is taken as intended.
    """
    if not original_draft.rrule or edited_draft.rrule is None or original_draft.is_todo:
        return False
    has_explicit_year = (edits.start or "")[:4].isdecimal()
    if has_explicit_year or is_time_shift(edits.start or ""):
        return False
    old_start = original_draft.start or today
    new_start = edited_draft.start or today
    return old_start.toordinal() < today.toordinal() <= new_start.toordinal()


def _parse_simple_fields(edits: DraftEdits) -> dict[str, Any]:
    """Parse the edited fields that depend on no other field."""
    parsers_by_field: dict[str, Callable[[str], object]] = {
        "title": _parse_title,
        "location": str.strip,
        "url": str.strip,
        "calendar": str.strip,
        "notes": str.rstrip,
        "priority": _parse_priority,
        "estimate": parse_estimate,
        "categories": _split_list,
        "attendees": _parse_attendees,
        "alarms": _parse_alarms,
    }
    return {
        field_name: parse_field(getattr(edits, field_name))
        for field_name, parse_field in parsers_by_field.items()
        if getattr(edits, field_name) is not None
    }


def _parse_title(text: str) -> str:
    if not text.strip():
        raise ValueError("The title cannot be empty.")
    return text.strip()


def _parse_priority(text: str) -> int:
    try:
        return _PRIORITIES_BY_TEXT[text.strip().lower()]
    except KeyError:
        raise ValueError(
            f"Invalid priority {quote_text(text)}. "
            f"Use {', '.join(PRIORITY_VALUES)}, or a number from 1 to 9."
        ) from None


def _split_list(text: str) -> tuple[str, ...]:
    return tuple(element.strip() for element in text.split(",") if element.strip())


def _parse_attendees(text: str) -> tuple[Attendee, ...]:
    return tuple(Attendee(address=address) for address in _split_list(text))


def _parse_alarms(text: str) -> tuple[timedelta, ...]:
    return tuple(map(parse_duration, _split_list(text)))


def _apply_time_edits(
    draft: EventDraft, edits: DraftEdits, now: datetime, settings: Settings
) -> EventDraft:
    if draft.is_todo and (edits.end is not None or edits.duration is not None):
        raise ValueError(
            "A to-do has no end or length. Use --start for its due time, or --estimate."
        )
    if edits.estimate is not None and not draft.is_todo:
        raise ValueError("Only a to-do has an estimate. Use --length for an event.")
    start = draft.start
    if edits.start is not None and is_time_shift(edits.start):
        start = _shift_time(edits.start, start, now)
    elif edits.start is not None:
        start = _parse_relative_time(edits.start, start, draft.title, now, settings)
    if edits.is_all_day and isinstance(start, datetime):
        start = start.date()
    if draft.is_todo or start is None or draft.start is None or draft.end is None:
        return copy.replace(draft, start=start)
    if edits.end is None:
        duration = _get_duration(edits.duration, start, draft.start, draft.end)
        return copy.replace(draft, start=start, end=compute_end(start, duration))
    if is_time_shift(edits.end):
        end = compute_end(start, _get_duration(edits.duration, start, draft.start, draft.end))
        return copy.replace(draft, start=start, end=_shift_time(edits.end, end, now))
    end = _parse_relative_time(edits.end, start, draft.title, now, settings, is_end=True)
    # The user names the last day of an all-day event, whereas a draft's end is exclusive.
    exclusive_end = end if isinstance(start, datetime) else end + _ONE_DAY
    return copy.replace(draft, start=start, end=exclusive_end)


def _shift_time(text: str, value: date | None, now: datetime) -> date:
    """Shift `value` in its own zone. A time in UTC has none, so it takes the user's."""
    if value is None:
        raise ValueError("The to-do has no due date to move. Give a date, such as --start friday.")
    if isinstance(value, datetime) and value.tzinfo is UTC:
        return to_local_time(apply_time_shift(text, value.astimezone(now.tzinfo)), UTC)
    return apply_time_shift(text, value)


def _get_duration(text: str | None, new_start: date, old_start: date, old_end: date) -> timedelta:
    """Return the duration in `text`, else the old one, else the default for the new kind."""
    is_timed = isinstance(new_start, datetime)
    if text is not None:
        if is_time_shift(text):
            duration = _get_duration(None, new_start, old_start, old_end)
            end = apply_time_shift(text, compute_end(new_start, duration))
            return get_elapsed_time(new_start, end)
        duration = parse_duration(text)
        if not is_timed and duration % _ONE_DAY:
            raise ValueError(
                f"Invalid length {quote_text(text)}: an all-day event lasts whole days. "
                "Set a time with --start first."
            )
        return duration
    if is_timed == isinstance(old_start, datetime):
        return get_elapsed_time(old_start, old_end)
    return _DEFAULT_TIMED_DURATION if is_timed else _ONE_DAY


def _parse_relative_time(
    text: str,
    reference: date | None,
    title: str,
    now: datetime,
    settings: Settings,
    *,
    is_end: bool = False,
) -> date:
    """Parse `text`, taking the zone and any omitted day or time of day from `reference`."""
    local_reference = to_datetime(to_local_time(reference or now, now.tzinfo), now.tzinfo)
    parsed_time: date
    if is_time_of_day(text):
        time_of_day = parse_time_of_day(text, title, local_reference.time() if is_end else None)
        parsed_time = datetime.combine(local_reference, time_of_day, now.tzinfo)
    else:
        parsed_time = parse_datetime(
            text,
            now,
            settings.date_order,
            reference and local_reference.date(),
            clock_hours=settings.hours,
            working_days=settings.working_days,
        )
    if not isinstance(reference, datetime):
        return parsed_time
    if not isinstance(parsed_time, datetime):
        parsed_time = datetime.combine(parsed_time, local_reference.timetz())
    if reference.tzinfo:
        return parsed_time.astimezone(reference.tzinfo)
    return parsed_time.astimezone(now.tzinfo).replace(tzinfo=None)
