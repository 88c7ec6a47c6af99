"""`EventDraft`, which `models` exports lazily: creating a dataclass takes 2 ms of every command."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple


class Attendee(NamedTuple):
    """An ATTENDEE or ORGANIZER. `status` is the PARTSTAT parameter."""

    address: str
    name: str = ""
    status: str = "NEEDS-ACTION"


@dataclass(frozen=True, kw_only=True)  # `slots=True` would import `inspect`
class EventDraft:
    """The editable fields of an event or a to-do.

    `start` and `end` are both dates (all-day, `end` exclusive) or both datetimes. An aware
    datetime keeps its zone, and a naive one is floating. A to-do is due at `start`, which may be
    None, and has no `end`.
    """

    title: str
    start: date | None = None
    end: date | None = None
    is_todo: bool = False
    calendar: str = ""  # the calendar's name; empty for the default calendar
    location: str = ""
    url: str = ""
    notes: str = ""
    categories: tuple[str, ...] = ()
    priority: int = 0  # 1 is the highest, 9 the lowest, 0 undefined
    attendees: tuple[Attendee, ...] = ()
    alarms: tuple[timedelta, ...] = ()  # lead times before `start`
    alarm_times: tuple[datetime, ...] = ()  # of an undated to-do; they can only be removed
    is_call_requested: bool = False  # ask the provider for a call link; False in a stored item
    is_start_only: bool = False  # `start` is when a recurring to-do can begin; it is never due
    estimate: timedelta | None = None  # the working time that a to-do needs
    rrule: str | None = None
