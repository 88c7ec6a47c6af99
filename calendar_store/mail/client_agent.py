"""Tells the server behind a vdir that Tactful has sent the mail (RFC 6638, 7.1)."""

from tactful.calendar_store.ical.attendees import get_address
from tactful.calendar_store.ical.item import Item

_SCHEDULE_AGENT = "SCHEDULE-AGENT"


def mark_recipients(item: Item, name: str, addresses: set[str]) -> None:
    """Set SCHEDULE-AGENT=CLIENT on each `name` property of `addresses` that has no agent."""
    for component in item.components:
        participants = [
            participant.replace_parameters(SCHEDULE_AGENT="CLIENT")
            if get_address(participant) in addresses
            and _SCHEDULE_AGENT not in participant.parameters
            else participant
            for participant in component.get_properties(name)
        ]
        component.replace_properties(name, participants)


def collect_server_attendees(item: Item) -> set[str]:
    """Return those whom a server schedules. Marking one would send a cancellation (3.2.1.2)."""
    return {
        get_address(attendee)
        for component in item.components
        for attendee in component.get_properties("ATTENDEE")
        if attendee.get_parameter(_SCHEDULE_AGENT).upper() in ("", "SERVER")
    }
