"""Text about invitations and guests."""

from collections.abc import Sequence

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.models import Attendee, Occurrence
from tactful.calendar_store.text import UNTITLED, format_count
lazy from tactful.calendar_store.queries.invitations import Invitation

NO_INVITATIONS_TEXT = "No invitations await your answer."
NO_ADDRESS_TEXT = "Your address is unknown. Add it to the setting 'addresses' to find invitations."


def format_invitation_time(invitation: Invitation, formatter: DateFormatter) -> str:
    span_text = formatter.format_span(invitation.occurrence.start, invitation.occurrence.end)
    return f"{span_text} ↻" if invitation.is_series else span_text


def format_conflicts(conflicts: Sequence[Occurrence], max_title_count: int = 3) -> str:
    """Return text such as "Overlaps Lunch and 2 more", or "" if `conflicts` is empty."""
    return f"Overlaps {format_titles(conflicts, max_title_count)}" if conflicts else ""


def format_titles(occurrences: Sequence[Occurrence], max_title_count: int) -> str:
    """List the distinct titles, and count those beyond `max_title_count`."""
    titles = list(dict.fromkeys(occurrence.title or UNTITLED for occurrence in occurrences))
    unlisted_count = len(titles) - max_title_count
    suffix = f" and {unlisted_count} more" if unlisted_count > 0 else ""
    return ", ".join(titles[:max_title_count]) + suffix


def format_guests(attendees: Sequence[Attendee]) -> str:
    """Return "" without guests. The count comes first, because a long list is truncated."""
    if not attendees:
        return ""
    count_text = format_count(len(attendees), "guest")
    return f"{count_text}: {', '.join(attendee.address for attendee in attendees)}"
