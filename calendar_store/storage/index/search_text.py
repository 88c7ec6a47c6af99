"""Computes the text that search matches for one item, without I/O."""

from typing import NamedTuple

from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.ical.attendees import get_address
from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.text import normalize_text
lazy from tactful.calendar_store.events.notes.boilerplate import split_notes

_SEARCHABLE_PROPERTIES = frozenset({"SUMMARY", "LOCATION", "CATEGORIES"})
_PARTICIPANT_PROPERTIES = frozenset({"ATTENDEE", "ORGANIZER"})


class SearchText(NamedTuple):
    """The columns `text` and `variants` of a `SearchTextRow`."""

    text: str
    variants: str


def build_search_text(item: Item) -> SearchText:
    """Return the item's distinct searchable values, and which of them each override has."""
    line_indexes: dict[str, int] = {}
    indexes_by_component = {
        component: {
            line_indexes.setdefault(value, len(line_indexes)) for value in _list_values(component)
        }
        for component in item.components
    }
    text = "\n".join([normalize_text(value).replace("\n", " ") for value in line_indexes])
    variants = _encode_variants(item, indexes_by_component) if len(item.components) > 1 else ""
    # SQLite stops matching at a NUL character.
    return SearchText(text.replace("\0", ""), variants)


def _list_values(component: Component) -> list[str]:
    values = []
    for ical_property in component.properties:
        if ical_property.name in _SEARCHABLE_PROPERTIES:
            values.append(ical_property.text)
        elif ical_property.name == "DESCRIPTION":
            notes = split_notes(ical_property.text, component.get_text("SUMMARY"))
            values.append(notes.organizer_text)
        elif ical_property.name in _PARTICIPANT_PROPERTIES:
            values.append(f"{ical_property.get_parameter('CN')} {get_address(ical_property)}")
    return values


def _encode_variants(item: Item, indexes_by_component: dict[Component, set[int]]) -> str:
    master = item.master
    master_indexes = indexes_by_component[master] if master else set()
    kind = item.kind
    overrides = [
        override
        for override in item.overrides
        if override.name == kind and indexes_by_component[override] != master_indexes
    ]
    if not overrides:
        return ""
    recurrence_set = RecurrenceSet(item)
    if not recurrence_set.is_recurring:
        return ""
    variants = {"": sorted(master_indexes)}
    for override in overrides:
        recurrence_id = recurrence_set.get_recurrence_time(override).isoformat()
        variants[recurrence_id] = sorted(indexes_by_component[override])
    return "\n".join(
        " ".join([recurrence_id, *map(str, indexes)]) for recurrence_id, indexes in variants.items()
    )
