"""Converting a mouse drag into a pending move, resize or new event."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from tactful.calendar_store.models import Occurrence
from tactful.ui.tui.core.cursor import MINUTES_PER_DAY, CursorPosition
from tactful.ui.tui.core.move import PendingMove, make_placeholder


@dataclass(frozen=True, slots=True, kw_only=True)
class DragState:
    """A drag in progress. Without an `occurrence`, it creates an event."""

    start_cell: CursorPosition
    occurrence: Occurrence | None
    is_resize: bool

    def create_pending_move(
        self, end_cell: CursorPosition, zone: tzinfo | None
    ) -> PendingMove | None:
        """Return the move for a drag to `end_cell`, or None if the pointer is back at its start."""
        start_cell = self.start_cell
        if end_cell == start_cell:
            return None
        if self.occurrence is None:
            first_cell, last_cell = sorted(
                (start_cell, end_cell), key=lambda cell: (cell.day, cell.minute)
            )
            return PendingMove(origin=_make_drag_placeholder(first_cell, last_cell, zone))
        day_offset = (end_cell.day - start_cell.day).days
        minute_offset = (end_cell.minute or 0) - (start_cell.minute or 0)
        if self.is_resize and not self.occurrence.is_todo:
            duration_offset = day_offset * MINUTES_PER_DAY + minute_offset
            return PendingMove(origin=self.occurrence, duration_offset=duration_offset)
        return PendingMove(
            origin=self.occurrence, day_offset=day_offset, minute_offset=minute_offset
        )


def _make_drag_placeholder(
    first_cell: CursorPosition, last_cell: CursorPosition, zone: tzinfo | None
) -> Occurrence:
    """Return an occurrence without a UID that covers both cells."""
    start: date = first_cell.day
    end: date = last_cell.day + timedelta(days=1)
    if first_cell.minute is not None and last_cell.minute is not None:
        midnight = time(tzinfo=zone)
        end_minute = last_cell.minute + last_cell.row_minutes
        start = datetime.combine(first_cell.day, midnight) + timedelta(minutes=first_cell.minute)
        end = datetime.combine(last_cell.day, midnight) + timedelta(minutes=end_minute)
    return make_placeholder("New event", start, end)
