"""Applies a guest's iTIP REPLY to the organizer's copy of an item."""

from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.attendees import get_address, get_participation_status
from tactful.calendar_store.ical.component import Component, Property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.merge.revisions import Revision
from tactful.calendar_store.merge.series import SeriesIndex
from tactful.calendar_store.merge.units import REPLY_DTSTAMP_PARAMETER, REPLY_SEQUENCE_PARAMETER
from tactful.calendar_store.text import quote_text

# A parameter of SEQUENCE, if that has been incremented without rescheduling the component.
MIN_REPLY_SEQUENCE_PARAMETER = "X-TACTFUL-MIN-REPLY-SEQUENCE"


def get_min_reply_sequence(component: Component) -> int:
    """Return the oldest revision of `component` whose answers still apply."""
    sequence = component.get_property("SEQUENCE")
    value = sequence.get_parameter(MIN_REPLY_SEQUENCE_PARAMETER) if sequence else ""
    is_valid = value.isdecimal() and len(value) <= len(str(component.get_integer("SEQUENCE")))
    return int(value) if is_valid else component.get_integer("SEQUENCE")


def apply_reply(stored_item: Item, message: Item) -> Revision:
    """Copy each guest's PARTSTAT from `message`, unless a later reply has been applied.

    The ATTENDEE property records the SEQUENCE and DTSTAMP of that reply (RFC 5546, 2.1.5).
    """
    item = stored_item.deep_copy()
    item.merge_zones(message)
    master = item.master
    series_index = SeriesIndex(item)
    components = series_index.index_components(item)
    replies = series_index.index_components(message)
    if not item.is_recurring:
        replies = {None: message.main_component}
    new_overrides = series_index.derive_overrides(replies.keys() - components.keys())
    is_outdated = False
    for key, reply in replies.items():
        component = components.get(key) or new_overrides.get(key)
        if component is None:
            raise InvalidItemError("the reply is to an occurrence that is not in your calendar")
        is_applied = False
        for guest in reply.get_properties("ATTENDEE"):
            attendee = _require_attendee(component, guest)
            is_inherited = bool(key and master and attendee in master.properties)
            if _is_obsolete(reply, component, None if is_inherited else attendee):
                is_outdated = True
                continue
            is_applied = True
            new_attendee = _record_answer(attendee, guest, reply)
            for target in [component] if key else item.components:
                # An override follows the answer to the series, unless it has its own.
                if reply.get_integer("SEQUENCE") >= get_min_reply_sequence(target):
                    _replace_attendee(target, attendee, new_attendee)
        if is_applied and key in new_overrides:
            item.components.append(component)
    return Revision(item=item, is_outdated=is_outdated)


def _require_attendee(component: Component, guest: Property) -> Property:
    """Return the ATTENDEE of `component` for `guest`. A delegate is added (RFC 5546, 3.2.2.3)."""
    attendees = component.get_properties("ATTENDEE")
    address = get_address(guest)
    for attendee in attendees:
        if get_address(attendee) == address:
            return attendee
    delegators = guest.get_parameter("DELEGATED-FROM").lower().split(",")
    if not any(attendee.value.lower() in delegators for attendee in attendees):
        raise InvalidItemError(f"the reply is from {quote_text(address)}, who is not a guest")
    component.replace_properties("ATTENDEE", [*attendees, guest])
    return guest


def _is_obsolete(reply: Component, component: Component, attendee: Property | None) -> bool:
    """Return whether `reply` precedes the revision of `component`, or the reply in `attendee`."""
    sequence = reply.get_integer("SEQUENCE")
    if sequence < get_min_reply_sequence(component):
        return True
    if attendee is None:
        return False
    last_sequence = attendee.get_parameter(REPLY_SEQUENCE_PARAMETER)
    if last_sequence != str(sequence):
        return (len(str(sequence)), str(sequence)) < (len(last_sequence), last_sequence)
    dtstamp = reply.get_keyword("DTSTAMP")
    return bool(dtstamp) and dtstamp < attendee.get_parameter(REPLY_DTSTAMP_PARAMETER)


def _record_answer(attendee: Property, guest: Property, reply: Component) -> Property:
    dtstamp = reply.get_keyword("DTSTAMP")
    parameters = {
        "PARTSTAT": get_participation_status(guest),
        REPLY_SEQUENCE_PARAMETER: str(reply.get_integer("SEQUENCE")),
        REPLY_DTSTAMP_PARAMETER: dtstamp if dtstamp.isalnum() else None,
    }
    return attendee.replace_parameters(**parameters)


def _replace_attendee(component: Component, old_attendee: Property, new_attendee: Property) -> None:
    attendees = [
        new_attendee if attendee == old_attendee else attendee
        for attendee in component.get_properties("ATTENDEE")
    ]
    component.replace_properties("ATTENDEE", attendees)
