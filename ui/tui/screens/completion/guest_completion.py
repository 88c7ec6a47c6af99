"""Completes the guest that is being typed, in a phrase or in the form's list."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import Attendee
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.calendar_store.queries.contacts import find_contact, list_contacts

# A letter must follow the marker, so that "+1" and a phone number offer nobody.
_PHRASE_PATTERN = re.compile(r"((?:.*\s)?\+)([^\W\d_]\S*)")
_LIST_PATTERN = re.compile(r"(.*,\s*|\s*)([^,<>\"]+)")


class GuestCompletion(NamedTuple):
    """`text` is the whole input after acceptance."""

    text: str
    ghost_text: str
    preview: str


class GuestCompleter:
    """Reads the contacts when the first guest is typed."""

    def __init__(self, state: CalendarState) -> None:
        self._state = state

    def complete_phrase(self, text: str) -> GuestCompletion | None:
        """Complete a final "+name" to "+address"."""
        match = _PHRASE_PATTERN.fullmatch(text)
        contact = find_contact(self._contacts, match[2], match[1]) if match else None
        if match is None or contact is None:
            return None
        return _make_completion(f"{match[1]}{contact.address} ", match[2], contact)

    def complete_list(
        self, text: str, format_guest: Callable[[Attendee], str]
    ) -> GuestCompletion | None:
        """Complete the last of the comma-separated guests."""
        match = _LIST_PATTERN.fullmatch(text)
        contact = find_contact(self._contacts, match[2], match[1]) if match else None
        if match is None or contact is None:
            return None
        return _make_completion(f"{match[1]}{format_guest(contact)}, ", match[2], contact)

    @cached_property
    def _contacts(self) -> list[Attendee]:
        try:
            return list_contacts(self._state.reader)
        except TactError:  # The calendar screen reports an unreadable database.
            return []


def _make_completion(text: str, prefix: str, contact: Attendee) -> GuestCompletion:
    is_address_prefix = contact.address.startswith(prefix.lower())
    return GuestCompletion(
        text=text,
        ghost_text=contact.address[len(prefix) :] if is_address_prefix else "",
        preview=f"{contact.name} <{contact.address}>" if contact.name else contact.address,
    )
