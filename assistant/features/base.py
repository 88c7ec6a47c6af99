"""The definition of a feature, and the input of its extractor."""

from collections.abc import Callable, Mapping, Set
from typing import NamedTuple

from tactful.assistant.models import Alert, AppPresence
from tactful.calendar_store.models import EventDraft
from tactful.calendar_store.text import sanitize_text
from tactful.profiling.interruptions.experience import FeatureValue
lazy from tactful.calendar_store.queries.details import ItemDetails

UNKNOWN = "unknown"
NONE = "none"
YES = "yes"
NO = "no"
SITUATION_PREFIX = "situation."
TASK_PREFIX = "task."
_MAX_VALUE_LENGTH = 200

# A named tuple evaluates its field annotations, which would resolve the lazy import.
type _OptionalDetails = ItemDetails | None


class FeatureInput(NamedTuple):
    """Everything that is known about an alert and the user. Extractors perform no I/O."""

    alert: Alert
    details: _OptionalDetails = None  # None if the event cannot be read
    own_addresses: frozenset[str] = frozenset()
    presence: AppPresence | None = None  # of the calendar app, if it is in the foreground
    program: str | None = None  # the foreground program, as the sensors report it
    concurrent_event_types: frozenset[str] | None = None  # of other events in progress
    is_busy: bool = True  # whether the event blocks its time
    has_overlap: bool = False  # whether another event blocks its start
    is_last_reminder: bool = False

    @property
    def draft(self) -> EventDraft:
        return self.details.draft if self.details else EventDraft(title=self.alert.title)

    @property
    def guest_addresses(self) -> frozenset[str]:
        return list_guest_addresses(self.details, self.own_addresses)


def list_guest_addresses(details: _OptionalDetails, own_addresses: Set[str]) -> frozenset[str]:
    """Return the addresses of the attendees and the organizer, without the user and resources."""
    if details is None:
        return frozenset()
    participants = list(details.draft.attendees)
    # Outlook does not list the organizer as an attendee.
    if participants and details.organizer:
        participants.append(details.organizer)
    addresses = frozenset(participant.address for participant in participants)
    return addresses - own_addresses - details.resource_addresses


type FeatureExtractor = Callable[[FeatureInput], FeatureValue | None]
"""Returns the feature's value, or None if the feature does not apply."""


class Feature(NamedTuple):
    """One property of a decision's context, on which a rule can have a condition."""

    name: str  # stored in rules and experiences
    description: str
    extractor: FeatureExtractor
    phrase: str  # its part of a rule's sentence; "{}" stands for the value
    value_phrases: Mapping[str, str] = frozendict()  # replace `phrase` for particular values
    values: tuple[str, ...] = ()  # all possible values; empty if any text is possible
    groups: Mapping[str, tuple[str, ...]] = frozendict()  # named sets of `values`
    catch_all_values: tuple[str, ...] = ()  # shared by unrelated events, so no rule is derived
    is_numeric: bool = False  # if so, a value is a decimal integer
    thresholds: tuple[int, ...] = ()  # the learner tests `value < t` and `value >= t` for each
    prior_weight: float = 0.0  # how plausible it is as a user's reason; 1 is typical
    common_values: tuple[str, ...] = ()  # the usual case, which is seldom a reason
    is_descriptive: bool = False  # it says what an event is, or that the user is at a screen
    is_personal: bool = False  # names a person or a program; stored only while learning is on

    @property
    def short_name(self) -> str:
        """The name as the user types it in a rule."""
        return self.name.removeprefix(SITUATION_PREFIX)

    @property
    def uninformative_values(self) -> tuple[str, ...]:
        return (*self.catch_all_values, *self.common_values)

    def format_phrase(self, value: str) -> str:
        return self.value_phrases.get(value) or self.phrase.format(value)


def format_flag(is_set: bool) -> str:
    return YES if is_set else NO


def normalize_feature_value(text: str) -> str:
    """Return user text as contexts and rules store it: sanitized, on one line, and truncated."""
    return " ".join(sanitize_text(text).split())[:_MAX_VALUE_LENGTH]
