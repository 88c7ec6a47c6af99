"""Lookup of a calendar by a user-supplied name, and selection of the default calendar."""

from collections.abc import Sequence
from itertools import chain, count
from typing import Protocol

from tactful.calendar_store.errors import ErrorCode, TactError
from tactful.calendar_store.models import Calendar
from tactful.calendar_store.text import normalize_text, quote_text, sanitize_text

MAX_CALENDAR_NAME_LENGTH = 200
INITIAL_CALENDAR_NAME = "Personal"


class _HasName(Protocol):
    @property
    def name(self) -> str: ...


def sanitize_calendar_name(name: str) -> str:
    """Return `name` sanitized, stripped and truncated to `MAX_CALENDAR_NAME_LENGTH`."""
    return sanitize_text(name).strip()[:MAX_CALENDAR_NAME_LENGTH]


def find_calendar[CalendarT: _HasName](
    calendars: Sequence[CalendarT], name: str
) -> CalendarT | None:
    """Return the calendar called `name`, or None.

    Case and accents are ignored: no two calendar names differ only in those.
    """
    normalized_name = normalize_text(sanitize_calendar_name(name))
    for calendar in calendars:
        if normalize_text(calendar.name) == normalized_name:
            return calendar
    return None


def require_calendar[CalendarT: _HasName](calendars: Sequence[CalendarT], name: str) -> CalendarT:
    """Return the calendar called `name`, or raise a `TactError` that lists the valid names."""
    matching_calendar = find_calendar(calendars, name)
    if matching_calendar is not None:
        return matching_calendar
    available_names = ", ".join(calendar.name for calendar in calendars) or "none"
    raise TactError(
        f"No such calendar {quote_text(sanitize_calendar_name(name))}. "
        f"Available calendars: {available_names}.",
        code=ErrorCode.UNKNOWN_CALENDAR,
    )


def select_default_calendar_name(
    calendars: Sequence[Calendar], configured_name: str, kind: str = ""
) -> str:
    """Return the name of the calendar for new items, which may not exist yet.

    It is a synced calendar only if `configured_name` is one: others may read a synced calendar.
    If that does not accept items of `kind`, such as "VTODO", they stay in a local calendar.
    It is never someone else's calendar, whose items do not remind.
    """
    if configured_name:
        configured_calendar = find_calendar(calendars, configured_name)
        if configured_calendar is None:
            return configured_name
        is_supported = not kind or configured_calendar.supports_kind(kind)
        if is_supported and not configured_calendar.owner:
            return configured_calendar.name
    for calendar in calendars:
        if not (
            calendar.is_synced or calendar.is_read_only or calendar.is_hidden or calendar.owner
        ):
            return calendar.name
    return select_local_name(calendars, INITIAL_CALENDAR_NAME)


def select_local_name(calendars: Sequence[Calendar], name: str) -> str:
    """Return `name` or, if a synced or someone else's calendar has it, "`name` (local)"."""
    stem = name[: MAX_CALENDAR_NAME_LENGTH // 2]
    numbered_names = (f"{stem} (local {number})" for number in count(2))
    excluded_calendars = [
        calendar for calendar in calendars if calendar.is_synced or calendar.owner
    ]
    return next(
        candidate
        for candidate in chain([name, f"{stem} (local)"], numbered_names)
        if not find_calendar(excluded_calendars, candidate)
    )
