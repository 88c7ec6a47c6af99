"""The records and enums that the calendar store accepts and returns.

Query results are named tuples: one page of events creates thousands of them, and their classes
are created on the import path of every command.
"""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from typing import NamedTuple

from tactful.calendar_store.datetimes import to_datetime
lazy from tactful.calendar_store.event_draft import Attendee as Attendee
lazy from tactful.calendar_store.event_draft import EventDraft as EventDraft

type Clock = Callable[[], datetime]
"""Returns the current time in the user's zone."""

type ProgressCallback = Callable[[int, int], object]
"""Receives `done_count` and `total_count`."""

CALENDAR_COLORS = frozendict(
    blue="#4c8bf5",
    green="#34a06b",
    orange="#e8883a",
    purple="#9b6fe0",
    red="#e0565b",
    teal="#27a3ad",
    pink="#dd6aa8",
    yellow="#c9a227",
    grey="#858c99",
)

# Asks the provider to add a call link. The provider's version of the item does not have it.
CONFERENCE_REQUEST_PROPERTY = "X-TACTFUL-CONFERENCE-REQUEST"
# Marks an event that reserves time for the to-do in its RELATED-TO.
TODO_BLOCK_PROPERTY = "X-TACTFUL-TODO-BLOCK"

WORKING_LOCATION_EVENT_TYPE = "working-location"


class EditScope(StrEnum):
    """The occurrences of a series that an edit or a deletion applies to."""

    THIS = "this"
    FOLLOWING = "following"
    ALL = "all"


class ItemKind(StrEnum):
    """The iCalendar components that are displayed. Other kinds are only stored and exported."""

    EVENT = "VEVENT"
    TODO = "VTODO"


class ItemStatus(StrEnum):
    """The STATUS values that affect behavior. An imported item may have any other value."""

    CONFIRMED = "CONFIRMED"
    TENTATIVE = "TENTATIVE"
    CANCELLED = "CANCELLED"
    NEEDS_ACTION = "NEEDS-ACTION"
    COMPLETED = "COMPLETED"


class ParticipationStatus(StrEnum):
    """The PARTSTAT values that affect behavior. An imported item may have any other value."""

    NEEDS_ACTION = "NEEDS-ACTION"
    ACCEPTED = "ACCEPTED"
    TENTATIVE = "TENTATIVE"
    DECLINED = "DECLINED"


REPLY_STATUSES = frozendict(
    accept=ParticipationStatus.ACCEPTED,
    tentative=ParticipationStatus.TENTATIVE,
    decline=ParticipationStatus.DECLINED,
)


class ReminderSource(StrEnum):
    """Whether a reminder comes from a VALARM or from the calendar's default."""

    ALARM = "alarm"
    DEFAULT = "default"


class UpdateKind(StrEnum):
    """The type of a `CalendarUpdate`."""

    INVITATION = "invitation"
    MOVED = "moved"
    CANCELLED = "cancelled"
    OVERLAP = "overlap"


class PriorityLevel(StrEnum):
    """The three-level priority scheme of RFC 5545, section 3.8.1.9."""

    HIGH = "high"
    NORMAL = "normal"
    LOW = "low"


PRIORITY_VALUES = frozendict(none=0, high=1, normal=5, low=9)
PRIORITY_ALIASES = frozendict(urgent=PRIORITY_VALUES["high"], medium=PRIORITY_VALUES["normal"])


def get_priority_level(priority: int) -> PriorityLevel:
    """Map a PRIORITY value to its level. An undefined `priority` (0) is normal."""
    if 1 <= priority <= 4:
        return PriorityLevel.HIGH
    if priority > 5:
        return PriorityLevel.LOW
    return PriorityLevel.NORMAL


class CalendarOwner(NamedTuple):
    """Another person, to whom a calendar belongs."""

    address: str  # in lower case
    zone_key: str = ""  # an IANA key; empty for the user's zone
    hours: tuple[time, time] | None = None  # working hours in that zone; None for the user's
    days: frozenset[int] | None = None  # working days, with Monday as 0; None for the user's


class Calendar(NamedTuple):
    """A calendar and its settings."""

    id: int
    name: str
    color: str  # #rrggbb
    is_hidden: bool
    is_read_only: bool
    default_reminder: timedelta | None  # lead time for timed events without a VALARM
    is_synced: bool = False  # linked to a source, or to a removed one that can be added again
    item_kinds: tuple[str, ...] = ()  # the component names that its source accepts; empty for all
    owner: CalendarOwner | None = None  # None if the calendar is the user's

    def supports_kind(self, kind: str) -> bool:
        return not self.item_kinds or kind in self.item_kinds


class ItemRef(NamedTuple):
    """Identifies an event or a to-do or, with `recurrence_id`, one occurrence of a series."""

    calendar: str
    uid: str
    recurrence_id: str = ""  # the original start as a wall time of the series, in ISO 8601


class Occurrence(NamedTuple):
    """One occurrence in the user's zone. All-day values are dates, and `end` is exclusive."""

    uid: str
    calendar: str
    title: str
    start: date
    end: date
    location: str
    recurrence_id: str
    is_todo: bool
    status: str  # the STATUS property; see `ItemStatus`
    is_busy: bool
    participation: ParticipationStatus | None = None  # the user's; None if no answer is expected
    call_url: str = ""
    event_type: str = ""  # as the provider reports it; empty for an ordinary event
    owner_address: str = ""  # set if the calendar is someone else's; the reply is then theirs
    overdue_since: date | None = None  # the due time of a to-do that is carried over into today

    @property
    def ref(self) -> ItemRef:
        return ItemRef(calendar=self.calendar, uid=self.uid, recurrence_id=self.recurrence_id)

    @property
    def is_all_day(self) -> bool:
        return not isinstance(self.start, datetime)

    @property
    def is_completed(self) -> bool:
        return self.status == ItemStatus.COMPLETED

    @property
    def has_call(self) -> bool:
        return bool(self.call_url)

    @property
    def is_working_location(self) -> bool:
        """Whether `title` names where the user works."""
        return self.event_type == WORKING_LOCATION_EVENT_TYPE

    @property
    def is_declined(self) -> bool:
        return self.participation is ParticipationStatus.DECLINED

    @property
    def is_cancelled(self) -> bool:
        """Queries return cancelled occurrences only with `include_cancelled`."""
        return self.status == ItemStatus.CANCELLED

    @property
    def is_attended(self) -> bool:
        """Whether the occurrence is neither declined nor cancelled."""
        return not self.is_declined and not self.is_cancelled

    @property
    def can_remind(self) -> bool:
        return self.is_attended and not self.is_completed and not self.owner_address

    @property
    def is_blocking(self) -> bool:
        """Whether the occurrence counts as the user's busy time for overlaps."""
        return self.is_busy and not (self.is_declined or self.is_all_day or self.owner_address)

    def list_days(self, first_day: date, last_day: date) -> list[date]:
        """Return the days that the occurrence overlaps, within the inclusive range."""
        end = to_datetime(self.end, None)
        end_ordinal = end.toordinal()
        if end.time() == time() and self.end != self.start:
            end_ordinal -= 1
        first_ordinal = max(self.start.toordinal(), first_day.toordinal())
        last_ordinal = min(end_ordinal, last_day.toordinal())
        return [date.fromordinal(ordinal) for ordinal in range(first_ordinal, last_ordinal + 1)]


class Reminder(NamedTuple):
    """One reminder of one occurrence."""

    occurrence: Occurrence
    due: datetime
    source: ReminderSource
    key: str  # independent of the user's zone; changes when the occurrence is moved
    occurrence_key: str  # shared by all reminders of the occurrence
    scheduled_at: datetime  # when the occurrence received its current start and end
    is_user_entered: bool  # False if it came from an import or a sync
    is_floating: bool  # `due` depends on the user's zone


class CalendarUpdate(NamedTuple):
    """A change from an import or a sync that the user is told about."""

    id: int
    detected_at: datetime
    kind: UpdateKind
    ref: ItemRef
    title: str
    start: date
    detail: str  # for an overlap, the title of the other event
