"""An iTIP message, and the parts of an item that one may contain."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from tactful.calendar_store.events.itip import ItipMethod
from tactful.calendar_store.ical.attendees import get_address
from tactful.calendar_store.ical.component import Component, Property, make_property
from tactful.calendar_store.ical.item import Item, compute_digest
from tactful.calendar_store.ical.serializer import serialize_calendar
from tactful.calendar_store.ical.times import make_time_property

TIMING_PROPERTIES = frozenset({"DTSTART", "DTEND", "DUE", "DURATION", "RRULE", "RDATE", "EXRULE"})
# A change to one of these is an update for the guests.
CONTENT_PROPERTIES = TIMING_PROPERTIES | {
    "SUMMARY",
    "LOCATION",
    "GEO",
    "DESCRIPTION",
    "X-ALT-DESC",
    "URL",
    "CONFERENCE",
    "X-GOOGLE-CONFERENCE",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL",
    "ATTACH",
    "STATUS",
}
# Everything else is private: alarms, categories, priority, availability and the private note.
_SHARED_PROPERTIES = CONTENT_PROPERTIES | {
    "UID",
    "RECURRENCE-ID",
    "SEQUENCE",
    "EXDATE",
    "CLASS",
    "ORGANIZER",
    "ATTENDEE",
}
# RFC 6638, 7.1 forbids the scheduling parameters in a message.
_PRIVATE_PARAMETER_PREFIXES = ("X-TACTFUL-", "SCHEDULE-")


class MessageKind(StrEnum):
    """What a message means to its recipients. The values appear in `tact outbox --json`."""

    INVITATION = "invitation"
    UPDATE = "update"
    CANCELLATION = "cancellation"
    REPLY = "reply"


_METHODS_BY_KIND = frozendict(
    {
        MessageKind.INVITATION: ItipMethod.REQUEST,
        MessageKind.UPDATE: ItipMethod.REQUEST,
        MessageKind.CANCELLATION: ItipMethod.CANCEL,
        MessageKind.REPLY: ItipMethod.REPLY,
    }
)


@dataclass(frozen=True, slots=True, kw_only=True)
class ItipMessage:
    """One mail. `sender` is empty while the user's address is unknown."""

    kind: MessageKind
    sender: str
    recipients: tuple[str, ...]
    item: Item

    @property
    def method(self) -> ItipMethod:
        return _METHODS_BY_KIND[self.kind]

    @property
    def digest(self) -> str:
        """Identifies the message, whenever it is built."""
        return compute_digest(self.item.text, " ".join([self.kind, *self.recipients]))

    def to_ics(self) -> bytes:
        item_texts = [(self.item.text, self.item.zone_text)]
        return serialize_calendar(item_texts, [f"METHOD:{self.method}"])


def copy_shared_parts(component: Component, now: datetime) -> Component:
    """Return the properties of `component` that other participants may read, stamped `now`."""
    properties = [
        _convert_to_mailto(_remove_private_parameters(prop))
        for prop in component.properties
        if prop.name in _SHARED_PROPERTIES
    ]
    dtstamp = make_time_property("DTSTAMP", now.astimezone(UTC))
    return Component(component.name, [*properties, dtstamp])


def _convert_to_mailto(prop: Property) -> Property:
    """iCloud names a participant by a path, whereas mail needs an address (RFC 6047, 2.3)."""
    if prop.name not in ("ORGANIZER", "ATTENDEE") or prop.value.lower().startswith("mailto:"):
        return prop
    address = get_address(prop)
    if "@" not in address:
        return prop
    return make_property(prop.name, f"mailto:{address}", prop.parameters)


def _remove_private_parameters(prop: Property) -> Property:
    parameters = {
        name: value
        for name, value in prop.parameters.items()
        if not name.startswith(_PRIVATE_PARAMETER_PREFIXES)
    }
    is_unchanged = len(parameters) == len(prop.parameters)
    return prop if is_unchanged else make_property(prop.name, prop.value, parameters)
