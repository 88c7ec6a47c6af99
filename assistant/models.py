"""Records shared by the assistant's packages and the UI.

Timestamps are seconds since the epoch. Enum values are stored in the database.
"""

from collections.abc import Callable, Mapping
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple

from tactful.calendar_store.models import ItemRef
lazy from tactful.profiling.interruptions.experience import Case, FeatureMap, Modality, build_case

IMMINENT_SECONDS = 15 * 60
"""An event that starts within this interval interrupts by default."""

# A named tuple evaluates its field annotations, which would resolve the lazy import.
type DeliveryModality = Modality
type ContextFeatures = FeatureMap


class AlertKind(StrEnum):
    """What an alert reports: a due reminder, or an update from an import or a sync."""

    EVENT_REMINDER = "event_reminder"
    TODO_DUE = "todo_due"
    INVITATION = "invitation"
    MOVED = "moved"
    CANCELLED = "cancelled"
    OVERLAP = "overlap"


class DeliveryStatus(StrEnum):
    """The state of an inbox entry."""

    OPEN = "open"
    SNOOZED = "snoozed"
    ANSWERED = "answered"
    LAPSED = "lapsed"  # shown, and never answered
    WITHDRAWN = "withdrawn"  # its event was moved, cancelled or deleted


class FeedbackAction(StrEnum):
    """The user's response to a delivery."""

    OK = "ok"
    SNOOZE = "snooze"
    DO_NOT_INTERRUPT = "do-not-interrupt"
    INTERRUPT_ME = "interrupt-me"
    DISMISSED = "dismissed"
    OPENED = "opened"

    @property
    def creates_rule(self) -> bool:
        return self in (FeedbackAction.DO_NOT_INTERRUPT, FeedbackAction.INTERRUPT_ME)

    @property
    def is_explicit(self) -> bool:
        """Whether the action evaluates the modality directly, as opposed to by implication."""
        return self is FeedbackAction.OK or self.creates_rule


class RuleScope(StrEnum):
    """The alerts covered by the rule that "Do not interrupt" or "Interrupt me" creates."""

    EVENT = "event"  # the same title at the same lead time
    SERIES = "series"  # the same title at any lead time
    KIND = "kind"
    CALENDAR = "calendar"
    TASK = "task"  # any alert during the same task
    HOUR = "hour"  # any alert in the next hour


class ModelName(StrEnum):
    """The key of a trained model in the model cache."""

    INTERRUPTIONS = "interruptions"
    DECISIONS = "decisions"
    FORECASTS = "reminder forecasts"
    DESIRES = "desires"
    NEXT_ACTION = "forecast"
    APP_USAGE = "habits"


type RebuildRunner = Callable[[ModelName], object]
"""Runs `services.rebuild_model` in a subprocess. Blocks until it exits, and raises on failure."""


class Alert(NamedTuple):
    """A reminder or a calendar update that awaits delivery."""

    kind: AlertKind
    ref: ItemRef
    title: str
    detail: str  # a reminder's location, or the title of an overlapping event
    start: date
    starts_at: float
    expires_at: float  # after this, it no longer interrupts
    due_at: float
    reminder_key: str = ""  # `Reminder.key`; empty for an update
    event_key: str = ""  # `Reminder.occurrence_key`; empty for an update
    update_id: int | None = None  # `CalendarUpdate.id`; None for a reminder


class DecisionContext(NamedTuple):
    """IONWI's inputs: the situation, the user's task, and the situation's relevance to it."""

    situation: ContextFeatures
    task: ContextFeatures
    relevance: str

    def to_case(self) -> Case:
        """Return all features under their qualified names, such as `situation.topic`."""
        return build_case(self.situation, self.task, self.relevance)


class Delivery(NamedTuple):
    """An inbox entry. The end of a snooze raises the same entry again."""

    id: int
    kind: AlertKind
    ref: ItemRef
    title: str
    detail: str
    start: date
    due: datetime
    modality: DeliveryModality
    reason: str
    status: DeliveryStatus
    feedback: FeedbackAction | None
    is_interrupting: bool  # an interruption that had not expired when this record was read
    raised_at: float  # when it was decided, or when its latest snooze ended
    event_key: str = ""
    expires_at: float = 0.0
    decided_at: float = 0.0
    is_user_present: bool = False  # at `decided_at`; if so, a missing answer is evidence
    snoozed_until: float | None = None
    shown_at: float | None = None  # when it was displayed since `raised_at`
    channel: str = ""  # the name of the channel that displayed it
    is_shown_in_app: bool = False
    is_printed: bool = False

    @property
    def is_seen(self) -> bool:
        return self.shown_at is not None


class ChannelMessage(NamedTuple):
    """The text that a channel displays."""

    title: str
    body: str
    is_interruption: bool
    delivery_id: int | None = None  # None for a summary or a test, which accepts no feedback
    join_arguments: tuple[str, ...] = ()  # of the `tact` command that joins the event's call

    @property
    def single_line(self) -> str:
        return " · ".join(filter(None, [self.title, *self.body.splitlines()]))

    @property
    def feedback_command(self) -> str:
        """The command line that replaces buttons, or "" if the message accepts no feedback."""
        if self.delivery_id is None:
            return ""
        feedback_choices = "ok|do-not-interrupt" if self.is_interruption else "interrupt-me"
        return f"tact feedback {self.delivery_id} {feedback_choices}"

    @property
    def body_with_feedback_command(self) -> str:
        return "\n".join(filter(None, [self.body, self.feedback_command]))


class AppPresence(NamedTuple):
    """The user's task in a running app, published for the process that delivers."""

    task: str = "viewing"  # or "new_event", "edit_event", "search", another screen's ID
    is_focused: bool | None = None  # None if the terminal does not report focus
    last_input_at: float = 0.0
    desire: str = ""
    is_in_sequence: bool = False  # partway through a familiar sequence of actions
    uid: str = ""  # of the event that is being edited or viewed
    event_type: str = ""  # of the event that is being edited
    priority: str = ""
    visible_days: tuple[str, str] = ("", "")  # first and last on screen or in the form; ISO 8601


class ForegroundInterval(NamedTuple):
    """A period during which one program was in the foreground."""

    started_at: float
    program: str
    duration_seconds: float


class Shortcut(NamedTuple):
    """A frequent transition between two desires that the user bound to a key."""

    key: str
    source_desire: str
    target_desire: str
    actions: tuple[str, ...]


class ActionEvent(NamedTuple):
    """An action that the user took in the app, and the app's state before it."""

    timestamp: float
    state: str
    action: str
    context: Mapping[str, str]


class ActionRecord(NamedTuple):
    """A stored `ActionEvent`."""

    id: int
    timestamp: float
    state: str
    action: str
    context: Mapping[str, str]
    label: str  # the desire that the user assigned to it, or ""
