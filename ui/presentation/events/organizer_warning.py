"""The warning about a change to someone else's meeting."""

from collections.abc import Collection

from tactful.calendar_store.models import EventDraft
lazy from tactful.calendar_store.events.drafts import find_changed_fields
lazy from tactful.calendar_store.queries.details import ItemDetails

# These are the user's own, in anybody's meeting.
_PERSONAL_FIELDS = frozenset({"alarms", "alarm_times", "calendar", "categories", "priority"})
# Google names a secondary calendar as the organizer of the events that its owner creates.
_GOOGLE_CALENDAR_SUFFIX = "calendar.google.com"


def format_organizer_warning(
    details: ItemDetails, draft: EventDraft, own_addresses: Collection[str]
) -> str:
    """Return a warning if `draft` changes what only another organizer can change, or else ""."""
    organizer = details.organizer
    if organizer is None or not details.draft.attendees or organizer.address in own_addresses:
        return ""
    is_shared_calendar = organizer.address.endswith(_GOOGLE_CALENDAR_SUFFIX)
    if is_shared_calendar and details.own_participation is None:
        return ""
    if find_changed_fields(details.draft, draft) <= _PERSONAL_FIELDS:
        return ""
    return (
        f"{organizer.name or organizer.address} organizes this meeting. Only your copy changes: "
        "nobody is told, and their next update can replace your change."
    )
