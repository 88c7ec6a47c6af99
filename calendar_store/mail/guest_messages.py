"""Derives the organizer's REQUEST and CANCEL messages from two versions of a meeting."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from tactful.calendar_store.ical.attendees import get_address
from tactful.calendar_store.ical.component import Component, make_property
from tactful.calendar_store.ical.item import Item, get_max_sequence
from tactful.calendar_store.mail.comparison import ComponentPair, compare_items
from tactful.calendar_store.mail.messages import (
    CONTENT_PROPERTIES,
    ItipMessage,
    MessageKind,
    copy_shared_parts,
)
from tactful.calendar_store.mail.sequences import assign_sequences, collect_guests
from tactful.calendar_store.models import ItemStatus

_CANCELLATION_OMITTED_PROPERTIES = ("DESCRIPTION", "X-ALT-DESC", "ATTACH", "STATUS")


class GuestMessageBuilder:
    """Compares `old_item`, which the guests know, with `new_item`, which it revises in place.

    None stands for an item that does not exist. `sent_sequence` is -1 if nothing has been sent.
    """

    def __init__(
        self, old_item: Item | None, new_item: Item | None, sent_sequence: int, now: datetime
    ) -> None:
        if old_item and not any(map(collect_guests, old_item.components)):
            old_item = None
        self._old_item = old_item
        self._new_item = new_item
        self._now = now
        old_sequence = get_max_sequence(old_item) if old_item else -1
        self._next_sequence = max(sent_sequence, old_sequence) + 1
        comparison = compare_items(old_item, new_item)
        assign_sequences(comparison, self._next_sequence)
        self._master = comparison.master
        self._instances = comparison.instances
        self._guests_by_component = {
            component: collect_guests(component)
            for pair in (self._master, *self._instances)
            for component in (pair.old, pair.new)
        }

    def build_messages(self) -> list[ItipMessage]:
        """Guests who attend the same occurrences, before and after the change, share a message."""
        guests_by_attendance: dict[tuple[bool, ...], list[str]] = defaultdict(list)
        guest_sets = self._guests_by_component.values()
        for guest in sorted(frozenset[str]().union(*guest_sets)):
            guests_by_attendance[tuple(guest in guests for guests in guest_sets)].append(guest)
        return [
            message
            for guests in guests_by_attendance.values()
            for message in self._iterate_group_messages(guests)
        ]

    def _iterate_group_messages(self, guests: list[str]) -> Iterator[ItipMessage]:
        def is_attending(component: Component | None) -> bool:
            return guests[0] in self._guests_by_component[component]

        def is_updated(pair: ComponentPair) -> bool:
            is_known = is_attending(pair.old) and not pair.has_change(CONTENT_PROPERTIES)
            return is_attending(pair.new) and not is_known

        master = self._master
        updated_pairs = list(filter(is_updated, self._instances))
        attended_pairs = [pair for pair in self._instances if is_attending(pair.new)]
        was_invited = is_attending(master.old)
        # Only the whole series can restore an occurrence or revert an override.
        if is_attending(master.new) and (
            is_updated(master)
            or any(pair.is_new_derived or not is_attending(pair.old) for pair in updated_pairs)
        ):
            kind = MessageKind.UPDATE if was_invited else MessageKind.INVITATION
            yield self._make_message(kind, guests, self._copy_series(attended_pairs))
            return
        if was_invited and not is_attending(master.new):
            cancelled_pairs = [master]
            updated_pairs = attended_pairs
        else:
            cancelled_pairs = [
                pair
                for pair in self._instances
                if is_attending(pair.old) and not is_attending(pair.new)
            ]
        if cancelled_pairs:
            components = [self._make_cancellation(pair, guests) for pair in cancelled_pairs]
            yield self._make_message(MessageKind.CANCELLATION, guests, components)
        if updated_pairs:
            is_known = any(is_attending(pair.old) for pair in updated_pairs)
            kind = MessageKind.UPDATE if is_known else MessageKind.INVITATION
            yield self._make_message(kind, guests, list(map(self._copy_request, updated_pairs)))

    def _copy_series(self, attended_pairs: Sequence[ComponentPair]) -> list[Component]:
        """Return the master and the attended overrides. The other overrides become EXDATEs."""
        master = self._copy_request(self._master)
        attended_components = {pair.new for pair in attended_pairs}
        assert self._new_item
        exdates = [
            make_property("EXDATE", prop.value, prop.replace_parameters(RANGE=None).parameters)
            for override in self._new_item.overrides
            if override not in attended_components
            for prop in override.get_properties("RECURRENCE-ID")
        ]
        master.replace_properties("EXDATE", [*master.get_properties("EXDATE"), *exdates])
        overrides = [self._copy_request(pair) for pair in attended_pairs if not pair.is_new_derived]
        return [master, *overrides]

    def _copy_request(self, pair: ComponentPair) -> Component:
        assert pair.new
        component = copy_shared_parts(pair.new, self._now)
        component.set_property(make_property("SEQUENCE", str(pair.new.get_integer("SEQUENCE"))))
        component.set_property(component.get_property("SUMMARY") or make_property("SUMMARY", ""))
        return component

    def _make_cancellation(self, pair: ComponentPair, guests: Sequence[str]) -> Component:
        """The guests learn nothing of the new version. Uninviting has no STATUS (3.2.5)."""
        assert pair.old
        component = copy_shared_parts(pair.old, self._now)
        component.remove_properties(*_CANCELLATION_OMITTED_PROPERTIES)
        component.set_property(make_property("SEQUENCE", str(self._next_sequence)))
        attendees = [
            attendee.replace_parameters(RSVP=None)
            for attendee in component.get_properties("ATTENDEE")
            if get_address(attendee) in guests
        ]
        component.replace_properties("ATTENDEE", attendees)
        if pair.new is None:
            component.set_property(make_property("STATUS", ItemStatus.CANCELLED))
        return component

    def _make_message(
        self, kind: MessageKind, guests: Sequence[str], components: list[Component]
    ) -> ItipMessage:
        item = self._old_item if kind is MessageKind.CANCELLATION else self._new_item
        assert item
        organizer = components[0].get_property("ORGANIZER")
        return ItipMessage(
            kind=kind,
            sender=get_address(organizer) if organizer else "",
            recipients=tuple(guests),
            item=Item(item.uid, components, item.zone_text),
        )
