"""Derives the user's REPLY from two versions of an invitation."""

from collections.abc import Collection
from datetime import datetime

from tactful.calendar_store.events.itip import make_reply_component
from tactful.calendar_store.ical.attendees import (
    find_user_attendee,
    get_address,
    get_participation_status,
)
from tactful.calendar_store.ical.component import Component, Property
from tactful.calendar_store.ical.item import Item, get_max_sequence
from tactful.calendar_store.mail.comparison import ComponentPair, compare_items
from tactful.calendar_store.mail.messages import ItipMessage, MessageKind, copy_shared_parts
from tactful.calendar_store.merge.series import SeriesIndex
from tactful.calendar_store.models import ParticipationStatus


def build_reply_messages(
    old_item: Item | None,
    new_item: Item | None,
    received_item: Item | None,
    own_addresses: Collection[str],
    now: datetime,
) -> list[ItipMessage]:
    """Return the REPLY for the answers that differ, if any do. A deletion declines.

    The title and the times come from `received_item`, the organizer's version, if that is known:
    a reply must not change them (RFC 5546, 3.2.3), and the user's edits are private.
    """
    item = new_item or old_item
    if item is None:
        return []
    comparison = compare_items(old_item, new_item)
    master_answer = _find_new_answer(comparison.master, own_addresses)
    answers = [(comparison.master, master_answer)]
    if comparison.master.new or not comparison.master.old:
        answers += [
            (pair, _find_new_answer(pair, own_addresses))
            for pair in comparison.instances
            if not (master_answer and pair.new and pair.is_new_derived)
        ]
    # In a later revision, it is the organizer who has removed an occurrence.
    is_revised = get_max_sequence(new_item) > get_max_sequence(old_item)
    components = [
        (component, answer)
        for pair, answer in answers
        if answer
        and (component := pair.new or (None if is_revised else pair.old))
        and component.get_property("ORGANIZER")
    ]
    if not components:
        return []
    replies = [
        copy_shared_parts(
            make_reply_component(_find_received_component(component, received_item), answer, now),
            now,
        )
        for component, answer in components
    ]
    first_component, first_answer = components[0]
    message = ItipMessage(
        kind=MessageKind.REPLY,
        sender=get_address(first_answer),
        recipients=(get_address(first_component.get_properties("ORGANIZER")[0]),),
        item=Item(item.uid, replies, item.zone_text),
    )
    if received_item:
        message.item.merge_zones(received_item)
    return [message]


def _find_new_answer(pair: ComponentPair, own_addresses: Collection[str]) -> Property | None:
    """Return the user's ATTENDEE property, if the organizer knows another PARTSTAT."""
    old_attendee = find_user_attendee(pair.old, own_addresses) if pair.old else None
    old_status = get_participation_status(old_attendee) if old_attendee else None
    if pair.new is None:
        if old_attendee is None or old_status == ParticipationStatus.DECLINED:
            return None
        return old_attendee.replace_parameters(
            PARTSTAT=ParticipationStatus.DECLINED.value, RSVP=None
        )
    attendee = find_user_attendee(pair.new, own_addresses)
    if attendee is None or get_participation_status(attendee) == old_status:
        return None
    is_reset_by_organizer = (
        pair.has_change({"SEQUENCE"})
        and pair.old is not None
        and get_participation_status(attendee) == ParticipationStatus.NEEDS_ACTION
    )
    return None if is_reset_by_organizer else attendee


def _find_received_component(component: Component, received_item: Item | None) -> Component:
    if received_item is None:
        return component
    series_index = SeriesIndex(received_item)
    key = series_index.get_key(component)
    received_component = series_index.index_components(received_item).get(key)
    received_component = received_component or series_index.derive_overrides({key}).get(key)
    if received_component is None:
        return component
    is_current = received_component.get_integer("SEQUENCE") >= component.get_integer("SEQUENCE")
    return received_component if is_current else component
