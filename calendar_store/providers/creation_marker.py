"""Identifies a new task by a line in its notes, because neither task API has a request identifier.

The line is sent with the creation, and removed by the next request. If the response to the creation
is lost, the line still identifies the task after it has been edited at the provider.
"""

import re

from tactful.calendar_store.ical.component import Component, make_property
from tactful.calendar_store.providers.local_form import FieldGroup

CREATION_ID_PROPERTY = "X-TACTFUL-CREATION-ID"
CREATION_ID_GROUP = FieldGroup(frozenset({CREATION_ID_PROPERTY}))

_MARKER_PATTERN = re.compile(r"(?:\r?\n)?\[tactful:([0-9a-f-]{36})\]")


def set_creation_id(component: Component, creation_id: str) -> None:
    if creation_id:
        component.set_property(make_property(CREATION_ID_PROPERTY, creation_id))


def append_marker(notes: str, component: Component) -> str:
    """Return `notes` with the marker for the creation id of `component`, if it has one."""
    creation_id = component.get_text(CREATION_ID_PROPERTY)
    if not creation_id:
        return notes
    return f"{notes}\n[tactful:{creation_id}]" if notes else f"[tactful:{creation_id}]"


def split_marker(notes: str) -> tuple[str, str]:
    """Return `notes` without the marker, and the marker's creation id."""
    match = _MARKER_PATTERN.search(notes)
    return (_MARKER_PATTERN.sub("", notes), match[1]) if match else (notes, "")
