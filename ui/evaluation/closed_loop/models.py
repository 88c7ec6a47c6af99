"""The definition of a simulated user, and of the events in that user's calendars."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

MON, TUE, WED, THU, FRI, SAT, SUN = range(7)
WORKDAYS = (MON, TUE, WED, THU, FRI)
WEEKEND = (SAT, SUN)
ALL_DAYS = WORKDAYS + WEEKEND
OFFICE_HOURS = (9, 9.5, 10, 10.5, 11, 11.5, 13, 13.5, 14, 14.5, 15, 15.5, 16, 16.5)


@dataclass(frozen=True, slots=True)
class EventPattern:
    """A weekly series if `weekly_rate` is None, otherwise a generator of one-off events.

    `titles` holds alternatives separated by "|", with `{field}` placeholders that name keys of
    `Persona.vocabulary`. The fields that end in `_rate` are probabilities per event, except
    `weekly_rate`, which is the mean number of events per week.
    """

    tag: str
    titles: str
    weekdays: tuple[int, ...] = WORKDAYS
    start_hours: tuple[float, ...] = OFFICE_HOURS
    duration_minutes: int = 30
    weekly_rate: float | None = None
    calendar: str = "Work"
    attendee_range: tuple[int, int] = (0, 0)  # excluding the persona
    external_rate: float = 0.0
    own_organizer_rate: float = 0.25
    optional_rate: float = 0.0
    unconfirmed_rate: float = 0.0  # PARTSTAT is TENTATIVE or NEEDS-ACTION
    conference_rate: float = 0.7
    locations: str = ""
    is_transparent: bool = False
    is_high_stakes: bool = False
    alarm_minutes: tuple[int, ...] = (10,)
    first_week: int = 1
    interval_weeks: int = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class SimulatedEvent:
    """One occurrence."""

    uid: str
    tag: str
    title: str
    calendar: str
    start: datetime
    end: datetime
    organizer: str
    attendees: tuple[str, ...]  # excluding the persona
    is_own: bool
    is_external: bool
    is_optional: bool
    participation_status: str
    has_conference: bool
    location: str
    is_transparent: bool
    is_recurring: bool
    is_high_stakes: bool
    alarm_minutes: tuple[int, ...]

    @property
    def is_accepted(self) -> bool:
        return self.participation_status == "ACCEPTED"


# (event, busy_state) -> whether an interruption is expected. `busy_state` describes the instant of
# the reminder, and is "meeting", "focus" or "free".
type Preference = Callable[[SimulatedEvent, str], bool]


@dataclass(frozen=True, slots=True, kw_only=True)
class Persona:
    """A simulated user. The answer rates are assumptions, not measurements."""

    name: str
    address: str
    provider: str  # "google" or "outlook"
    vocabulary: Mapping[str, str]  # "|"-separated values; "name" and "company" are required
    templates: tuple[EventPattern, ...]
    preference: Preference
    changed_preference: Preference | None = None  # replaces `preference` from week 5
    noise_rate: float = 0.04  # the answer contradicts the preference
    absence_rate: float = 0.15  # no answer at all
    false_positive_correction_rate: float = 0.75  # "do-not-interrupt" to an needless interruption
    false_negative_correction_rate: float = 0.35  # "interrupt-me" to a wrong notification
    interruption_ok_rate: float = 0.8  # "ok" to an expected interruption
    notification_ok_rate: float = 0.05  # "ok" to an expected notification
    dismissal_ok_rate: float = 0.3  # "ok" that only closes an uncorrected needless interruption
