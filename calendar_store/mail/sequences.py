"""Assigns the SEQUENCE of a meeting's next revision (RFC 5546, 2.1.4).

Undo restores an old SEQUENCE, so the one that an edit has stored is only a lower bound.
"""

from tactful.calendar_store.ical.attendees import get_address
from tactful.calendar_store.ical.component import Component, make_property
from tactful.calendar_store.ical.rrule_text import parse_rrule
from tactful.calendar_store.mail.comparison import ComponentPair, ItemComparison
from tactful.calendar_store.mail.messages import CONTENT_PROPERTIES, TIMING_PROPERTIES
from tactful.calendar_store.merge.replies import (
    MIN_REPLY_SEQUENCE_PARAMETER,
    get_min_reply_sequence,
)
from tactful.calendar_store.models import ParticipationStatus

_RULE_END_PARTS = ("COUNT", "UNTIL")


def assign_sequences(comparison: ItemComparison, next_sequence: int) -> None:
    """Revise the new components in place. A rescheduled one asks its guests to answer again."""
    has_series_change = any(
        pair.is_new_derived and has_shared_change(pair) for pair in comparison.instances
    )
    _revise_component(comparison.master, next_sequence, is_significant=has_series_change)
    # A guest who keeps only single occurrences receives them after the series' cancellation.
    removed_guests = collect_guests(comparison.master.old) - collect_guests(comparison.master.new)
    for pair in comparison.instances:
        is_significant = has_shared_change(pair) or bool(removed_guests & collect_guests(pair.new))
        _revise_component(pair, next_sequence, is_significant=is_significant)


def has_shared_change(pair: ComponentPair) -> bool:
    """Return whether the sides differ in their guests, or in anything that guests can read."""
    has_same_guests = collect_guests(pair.old) == collect_guests(pair.new)
    return not has_same_guests or pair.has_change(CONTENT_PROPERTIES)


def collect_guests(component: Component | None) -> frozenset[str]:
    """Return the attendees' addresses, except the organizer's and those that get no mail."""
    if component is None:
        return frozenset()
    addresses = frozenset(
        get_address(attendee)
        for attendee in component.get_properties("ATTENDEE")
        if attendee.get_parameter("SCHEDULE-AGENT").upper() != "NONE"
        and "@" in get_address(attendee)
    )
    return addresses.difference(map(get_address, component.get_properties("ORGANIZER")))


def _revise_component(pair: ComponentPair, next_sequence: int, *, is_significant: bool) -> None:
    component = pair.new
    if component is None:
        return
    sequence = component.get_integer("SEQUENCE")
    parameters = {}
    if pair.old is None or _is_rescheduled(pair):
        sequence = max(sequence, next_sequence)
        _reset_answers(component)
    else:
        is_significant |= pair.has_change(TIMING_PROPERTIES | {"STATUS"})
        is_significant |= collect_guests(pair.old) != collect_guests(component)
        min_sequence = next_sequence if is_significant else pair.old.get_integer("SEQUENCE")
        sequence = max(sequence, min_sequence)
        if get_min_reply_sequence(pair.old) < sequence:
            parameters[MIN_REPLY_SEQUENCE_PARAMETER] = str(get_min_reply_sequence(pair.old))
    if sequence:
        component.set_property(make_property("SEQUENCE", str(sequence), parameters))


def _is_rescheduled(pair: ComponentPair) -> bool:
    """A series that only ends earlier keeps its answers."""
    if pair.has_change(TIMING_PROPERTIES - {"RRULE"}):
        return True
    if not pair.has_change({"RRULE"}):
        return False
    assert pair.old
    assert pair.new
    if not pair.old.get_property("RRULE") or not pair.new.get_property("RRULE"):
        return True
    old_parts = parse_rrule(pair.old.get_text("RRULE"))
    new_parts = parse_rrule(pair.new.get_text("RRULE"))
    for name in _RULE_END_PARTS:
        old_end = old_parts.pop(name, "")
        new_end = new_parts.pop(name, "")
        if old_end and not (new_end and (len(new_end), new_end) <= (len(old_end), old_end)):
            return True
    return old_parts != new_parts


def _reset_answers(component: Component) -> None:
    guests = collect_guests(component)
    attendees = [
        attendee.replace_parameters(PARTSTAT=ParticipationStatus.NEEDS_ACTION.value, RSVP="TRUE")
        if get_address(attendee) in guests
        else attendee
        for attendee in component.get_properties("ATTENDEE")
    ]
    component.replace_properties("ATTENDEE", attendees)
