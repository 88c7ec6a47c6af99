"""Records that the repositories exchange with the rest of the assistant."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tactful.assistant.models import Alert, DecisionContext
from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.profiling import Decision, Experience, Fact, Modality

type CalendarRenamer = Callable[[str], str]
"""Maps a stored calendar name to the calendar's current name."""


class DecidedAlert(NamedTuple):
    """The values of a new delivery."""

    alert: Alert
    context: DecisionContext
    decision: Decision
    is_user_present: bool


class RuleRecord(NamedTuple):
    """A rule that the user stated or, if `is_stated` is false, an imported learned fact."""

    fact: Fact
    is_stated: bool
    created_at: float
    expires_at: float | None = None
    is_implicit_only: bool = False
    is_always: bool = False
    is_from_feedback: bool = False


class Rejection(NamedTuple):
    """Records that the user deleted the fact with these conditions and this modality."""

    conditions: Mapping[str, str]
    modality: Modality
    rejected_at: float


type TrainingRecord = Experience | Rejection


class TrainingWindow(NamedTuple):
    """Selects the training records that are neither obsolete nor dated too far in the future.

    It ends at `max_timestamp`, and starts `horizon_seconds` before the latest experience in it.
    """

    max_timestamp: float
    horizon_seconds: float


def create_training_window(timestamp: float, horizon_days: float) -> TrainingWindow:
    """Return the window of usable records, which ends half a horizon after `timestamp`.

    The learner measures age from the latest experience. One that a wrong clock dated years ahead
    would make all others obsolete, so it is excluded until its date is near.
    """
    horizon_seconds = horizon_days * SECONDS_PER_DAY
    return TrainingWindow(timestamp + horizon_seconds / 2, horizon_seconds)


class TrainingBatch[Record](NamedTuple):
    """Records in chronological order, and the highest row ID that was read, or 0."""

    records: Sequence[Record] = ()
    last_record_id: int = 0


class ModelSnapshot(NamedTuple):
    """A serialized model that has been trained on the rows up to `last_record_id`."""

    fingerprint: str
    last_record_id: int
    snapshot_json: str
