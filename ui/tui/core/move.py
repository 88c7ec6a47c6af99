"""A move or resize that is previewed in the calendar and not saved yet."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from tactful.calendar_store.datetimes import add_elapsed_time, compute_end, get_elapsed_time
from tactful.calendar_store.models import Occurrence

MOVE_STEP_MINUTES = 15


@dataclass(frozen=True, slots=True, kw_only=True)
class PendingMove:
    """Offsets from `origin`. `duration_offset` is in minutes, or in days for an all-day event."""

    origin: Occurrence
    day_offset: int = 0
    minute_offset: int = 0
    duration_offset: int = 0
    is_free_slot: bool = False  # `origin` previews a result of a search for a free slot

    @property
    def is_new_event(self) -> bool:
        """Whether `origin` is a placeholder for an event that is being created."""
        return not self.origin.uid

    @property
    def target(self) -> Occurrence:
        """`origin` with the offsets applied. A resize stops at one day or one move step."""
        origin = self.origin
        if origin.is_all_day:
            duration_change = timedelta(days=self.duration_offset)
            min_duration = timedelta(days=1)
        else:
            duration_change = timedelta(minutes=self.duration_offset)
            min_duration = timedelta(minutes=MOVE_STEP_MINUTES)
        old_duration = get_elapsed_time(origin.start, origin.end)
        new_duration = max(old_duration + duration_change, min(old_duration, min_duration))
        start = self.shift_start(origin.start)
        return origin._replace(start=start, end=compute_end(start, new_duration))

    def shift_start(self, start: date) -> date:
        """Apply `day_offset` on the wall clock, and `minute_offset` as elapsed time."""
        start += timedelta(days=self.day_offset)
        if isinstance(start, datetime):
            return add_elapsed_time(start, timedelta(minutes=self.minute_offset))
        return start


def make_placeholder(title: str, start: date, end: date) -> Occurrence:
    """Return an occurrence without a UID, for an event that is being created."""
    return Occurrence(
        uid="",
        calendar="",
        title=title,
        start=start,
        end=end,
        location="",
        recurrence_id="",
        is_todo=False,
        status="",
        is_busy=True,
    )
