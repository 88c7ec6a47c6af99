"""iTIP (RFC 5546): the methods of messages, and replies to invitations."""

from collections.abc import Collection
from datetime import UTC, datetime
from enum import StrEnum

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.events.series.split import detach_instance
from tactful.calendar_store.ical.attendees import (
    find_user_attendee,
    get_address,
    has_other_organizer,
)
from tactful.calendar_store.ical.component import Component, Property, make_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.times import make_time_property
from tactful.calendar_store.models import ItemStatus
from tactful.calendar_store.text import quote_text


class ItipMethod(StrEnum):
    """The METHOD values that an import applies."""

    REQUEST = "REQUEST"
    ADD = "ADD"
    CANCEL = "CANCEL"
    REPLY = "REPLY"


SUPPORTED_METHODS = frozenset(ItipMethod)
# These messages do not contain the whole event, so importing one must not replace it.
UNSUPPORTED_METHOD_REASONS = frozendict(
    COUNTER="the message only proposes a change",
    DECLINECOUNTER="the message only declines a proposed change",
    REFRESH="the message only requests the latest invitation",
)
_REPLY_PROPERTIES = frozenset(
    {"UID", "RECURRENCE-ID", "SEQUENCE", "ORGANIZER", "DTSTART", "DTEND", "DURATION", "SUMMARY"}
)


def add_user_attendee(item: Item, user_addresses: Collection[str]) -> str:
    """Add the user to an invitation that names only other guests, such as a mailing list.

    Return the added address, or "". One in a participant's domain is preferred.
    """
    attendees = [*component.get_properties("ATTENDEE") for component in item.components]
    addresses = set(map(get_address, attendees))
    is_foreign = has_other_organizer(item.main_component, user_addresses)
    if not (is_foreign and addresses and user_addresses and addresses.isdisjoint(user_addresses)):
        return ""
    domains = {address.rpartition("@")[2] for address in addresses}
    user_address = min(
        user_addresses, key=lambda address: (address.rpartition("@")[2] not in domains, address)
    )
    user_attendee = make_property(
        "ATTENDEE", f"mailto:{user_address}", {"PARTSTAT": "NEEDS-ACTION", "RSVP": "TRUE"}
    )
    for component in item.components:
        component.replace_properties(
            "ATTENDEE", [*component.get_properties("ATTENDEE"), user_attendee]
        )
    return user_address


def reply_to_invitation(
    item: Item, recurrence_id: str, status: str, user_addresses: Collection[str], now: datetime
) -> Item:
    """Set the user's PARTSTAT in `item` to `status`, and return the REPLY message.

    A non-empty `recurrence_id` restricts the reply to that instance.
    """
    instance = RecurrenceSet(item).find_instance(recurrence_id) if recurrence_id else None
    components = item.components
    if instance and instance.recurrence_time:
        components = [detach_instance(item, instance)]
    if all(component.get_keyword("STATUS") == ItemStatus.CANCELLED for component in components):
        raise TactError(f"{quote_text(item.title)} is cancelled, so it needs no answer.")
    reply_components = []
    for component in components:
        user_attendee = find_user_attendee(component, user_addresses)
        if user_attendee is None or not component.get_property("ORGANIZER"):
            continue
        updated_attendee = user_attendee.replace_parameters(PARTSTAT=status, RSVP=None)
        attendees = [
            updated_attendee if attendee is user_attendee else attendee
            for attendee in component.get_properties("ATTENDEE")
        ]
        component.replace_properties("ATTENDEE", attendees)
        reply_components.append(make_reply_component(component, updated_attendee, now))
    if not reply_components:
        raise TactError(
            f"You are not invited to {quote_text(item.title)} under any of your addresses. "
            "Check the setting 'addresses' in config.toml."
        )
    return Item(uid=item.uid, components=reply_components, zone_text=item.zone_text)


def make_reply_component(component: Component, attendee: Property, now: datetime) -> Component:
    """Return the answer of `attendee` to `component` (3.2.3)."""
    properties = [prop for prop in component.properties if prop.name in _REPLY_PROPERTIES]
    dtstamp = make_time_property("DTSTAMP", now.astimezone(UTC))
    return Component(component.name, [*properties, dtstamp, attendee])
