"""The texts about the event in progress and the next one, for status bars and the header."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from tactful.calendar_store.datetimes import DateFormatter, get_seconds_until, to_datetime
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.queries.meetings import (
    GRACE_SECONDS,
    find_current_event,
    find_next_event,
    is_background_event,
)
from tactful.calendar_store.text import UNTITLED, quote_text
from tactful.ui.presentation.occurrences.countdowns import count_minutes_until, format_countdown
lazy from tactful.calendar_store.queries.details import ItemDetails

_MAX_COUNTDOWN_MINUTES = 59


class HeaderEvent(NamedTuple):
    """An event in the header, and the text that follows its title."""

    occurrence: Occurrence
    time_text: str


def format_current_time(occurrence: Occurrence, now: datetime, formatter: DateFormatter) -> str:
    """Return text such as "until 11:00 (25 min left)"."""
    end_text = formatter.format_time(to_datetime(occurrence.end, None))
    return f"until {end_text} ({format_countdown(occurrence, now) or 'now'})"


def format_next_time(occurrence: Occurrence, now: datetime, formatter: DateFormatter) -> str:
    """Return text such as "08:30 (in 30 min)", "08:30 (2 min ago)" or "Tue 5 Jan 08:30"."""
    start = to_datetime(occurrence.start, None)
    minute_count = count_minutes_until(start, now)
    if minute_count > _MAX_COUNTDOWN_MINUTES:
        is_today = start.date() == now.date()
        return formatter.format_time(start) if is_today else formatter.format_datetime(start)
    offset_text = f"in {minute_count} min" if minute_count > 0 else f"{-minute_count} min ago"
    return f"{formatter.format_time(start)} ({offset_text if minute_count else 'now'})"


def list_header_events(
    occurrences: Sequence[Occurrence], now: datetime, formatter: DateFormatter
) -> list[HeaderEvent]:
    """Return the event in progress and the next one, the more urgent first."""
    current_event = find_current_event(occurrences, now)
    next_event = find_next_event([item for item in occurrences if not item.is_todo], now, 0)
    header_events = []
    if current_event:
        header_events.append(
            HeaderEvent(current_event, format_countdown(current_event, now) or "now")
        )
    if next_event is None:
        return header_events
    start = to_datetime(next_event.start, None)
    is_today = start.date() == now.date()
    if count_minutes_until(start, now) <= _MAX_COUNTDOWN_MINUTES:
        time_text = format_countdown(next_event, now)
    else:
        time_text = f"{'at' if is_today else 'tomorrow'} {formatter.format_time(start)}"
    is_urgent = get_seconds_until(start, now) <= GRACE_SECONDS or (
        is_today and current_event is not None and is_background_event(current_event, now)
    )
    header_events.insert(0 if is_urgent else 1, HeaderEvent(next_event, time_text))
    return header_events


def require_call_url(item_details: ItemDetails) -> str:
    if not item_details.call_url:
        raise TactError(_format_missing_link(item_details.draft.title, item_details.draft.location))
    return item_details.call_url


def _format_missing_link(title: str, location: str) -> str:
    location_text = f" Its location is {quote_text(location)}." if location else ""
    return f"{quote_text(title or UNTITLED)} has no call link.{location_text}"


def format_missing_call(
    occurrences: Sequence[Occurrence], now: datetime, formatter: DateFormatter
) -> str:
    """Explain why `find_call_to_join` returned None."""
    next_event = find_next_event(occurrences, now)
    is_imminent = next_event and get_seconds_until(next_event.start, now) <= GRACE_SECONDS
    event = next_event if is_imminent else find_current_event(occurrences, now)
    if event and not event.has_call and not is_background_event(event, now):
        return _format_missing_link(event.title, event.location)
    message = "No call is in progress or about to start."
    if next_call := find_next_event([item for item in occurrences if item.has_call], now):
        title = quote_text(next_call.title or UNTITLED)
        return f"{message} The next is {title}, {format_next_time(next_call, now, formatter)}."
    return message
