"""Private reminders and a private note on an event that the user cannot edit, as in a feed.

They are marked in the item's text, so that they can be put back on each new version of it.
"""

from collections.abc import Mapping
from datetime import timedelta
from typing import NamedTuple

from tactful.calendar_store.events.drafts import make_alarm
from tactful.calendar_store.ical.component import escape_text, make_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.models import ItemKind

_NOTE_PROPERTY = "X-TACTFUL-PRIVATE-NOTE"
_DAY_NOTE_PROPERTY = "X-TACTFUL-PRIVATE-DAY-NOTE"  # an ISO date, a space and the note
_LEAD_TIME_PROPERTY = "X-TACTFUL-PRIVATE-LEAD-SECONDS"  # marks a VALARM


class Annotation(NamedTuple):
    """`note` and `lead_times` apply to every occurrence. The latter add to the item's alarms."""

    note: str = ""
    lead_times: tuple[timedelta, ...] = ()
    notes_by_day: Mapping[str, str] = frozendict()  # by an occurrence's original date, in ISO form

    @property
    def is_empty(self) -> bool:
        return not (self.note or self.lead_times or self.notes_by_day)

    def get_note(self, recurrence_id: str) -> str:
        """Return the note of one occurrence or, if `recurrence_id` is empty, that of the item."""
        return self.notes_by_day.get(_get_day(recurrence_id), "") if recurrence_id else self.note

    def replace_note(self, recurrence_id: str, note: str) -> Annotation:
        if not recurrence_id:
            return self._replace(note=note)
        notes = {**self.notes_by_day, _get_day(recurrence_id): note}
        return self._replace(notes_by_day={day: text for day, text in notes.items() if text})

    def format_notes(self, recurrence_id: str) -> str:
        """Return the item's note, and that of one occurrence or else of all, on separate lines."""
        day_notes = [f"{day}: {note}" for day, note in sorted(self.notes_by_day.items())]
        notes = [self.get_note(recurrence_id)] if recurrence_id else day_notes
        return "\n".join(filter(None, [self.note, *notes]))


def extract_annotation(item: Item) -> Annotation:
    component = item.main_component
    lead_times = tuple(
        timedelta(seconds=child.get_integer(_LEAD_TIME_PROPERTY))
        for child in component.children
        if child.get_property(_LEAD_TIME_PROPERTY)
    )
    day_notes = (prop.text.partition(" ") for prop in component.get_properties(_DAY_NOTE_PROPERTY))
    notes_by_day = {day: note for day, _, note in day_notes}
    return Annotation(component.get_text(_NOTE_PROPERTY), lead_times, notes_by_day)


def replace_annotation(item: Item, annotation: Annotation) -> Item:
    """Return a copy of `item` with `annotation` in place of the one that it has."""
    item = item.deep_copy()
    for component in item.components:
        component.remove_properties(_NOTE_PROPERTY, _DAY_NOTE_PROPERTY)
        if annotation.note:
            component.set_property(make_property(_NOTE_PROPERTY, escape_text(annotation.note)))
        component.children = [
            child for child in component.children if not child.get_property(_LEAD_TIME_PROPERTY)
        ]
        for lead_time in annotation.lead_times:
            alarm = make_alarm(lead_time, is_relative_to_end=component.name == ItemKind.TODO)
            seconds_text = str(int(lead_time.total_seconds()))
            alarm.set_property(make_property(_LEAD_TIME_PROPERTY, seconds_text))
            component.children.append(alarm)
    item.main_component.replace_properties(
        _DAY_NOTE_PROPERTY,
        [
            make_property(_DAY_NOTE_PROPERTY, escape_text(f"{day} {note}"))
            for day, note in sorted(annotation.notes_by_day.items())
        ],
    )
    return item


def _get_day(recurrence_id: str) -> str:
    return recurrence_id.partition("T")[0]
