"""The marks that show an event's status without color, in the app and on the command line."""

from enum import Enum

from tactful.calendar_store.models import ItemStatus, Occurrence, ParticipationStatus

CALL_MARK = "▸"
WORKING_LOCATION_MARK = "⌂"


class EventStatus(Enum):
    """What an event's mark shows. Each value is a mark that is one cell wide."""

    UNANSWERED = "?"
    TENTATIVE = "~"
    ACCEPTED = ""  # also an event that is not an invitation
    DECLINED = "✗"
    CANCELLED = "⊘"

    @property
    def label(self) -> str:
        return self.name.lower()


def get_event_status(occurrence: Occurrence) -> EventStatus:
    """Return the status to show. A cancellation takes precedence over the user's answer."""
    if not occurrence.status and occurrence.participation is None:  # a fast path for views
        return EventStatus.ACCEPTED
    if occurrence.status == ItemStatus.CANCELLED:
        return EventStatus.CANCELLED
    match occurrence.participation:
        case ParticipationStatus.DECLINED:
            return EventStatus.DECLINED
        case ParticipationStatus.NEEDS_ACTION if not occurrence.is_todo:
            return EventStatus.UNANSWERED
        case ParticipationStatus.TENTATIVE:
            return EventStatus.TENTATIVE
        case None if occurrence.status == ItemStatus.TENTATIVE:
            return EventStatus.TENTATIVE
        case _:
            return EventStatus.ACCEPTED


def format_status_label(occurrence: Occurrence) -> str:
    """Return the status as a word, or "" for an event that is not an invitation."""
    status = get_event_status(occurrence)
    return status.label if status.value or occurrence.participation else ""


def format_status_prefix(occurrence: Occurrence) -> str:
    """Return the mark and a space to put before the title, or "" for an accepted event."""
    if occurrence.is_working_location:
        return f"{WORKING_LOCATION_MARK} "
    mark = get_event_status(occurrence).value
    return f"{mark} " if mark else ""
