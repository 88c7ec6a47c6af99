"""Parses with whom and how long to meet: "designer, tester@example.org 45m about Roadmap"."""

import re
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from tactful.calendar_store.calendar_names import find_calendar
from tactful.calendar_store.errors import PhraseError, TactError
from tactful.calendar_store.models import Attendee
from tactful.calendar_store.phrases.parser import parse_duration
from tactful.calendar_store.queries.availability.shared_slots import resolve_addresses
from tactful.calendar_store.queries.contacts import list_contacts
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import normalize_text, quote_text

_DEFAULT_DURATION = timedelta(minutes=30)
_MAX_DURATION_WORD_COUNT = 6
_TITLE_SEPARATOR_PATTERN = re.compile(r"(?:^|\s)about\s", re.IGNORECASE)
_NAME_SEPARATOR_PATTERN = re.compile(r",|\sand\s|^with\s|(?:^|\s)for$", re.IGNORECASE)


class MeetingRequest(NamedTuple):
    """A meeting that needs a time."""

    title: str
    addresses: list[str]
    duration: timedelta


def parse_meeting_request(reader: CalendarReader, text: str) -> MeetingRequest:
    """Every part is optional. Raises `TactError` for an unknown name or an invalid length."""
    guest_text, *title_texts = _TITLE_SEPARATOR_PATTERN.split(text, maxsplit=1)
    guest_text, duration = _split_duration(guest_text)
    if not timedelta(minutes=1) <= duration <= timedelta(days=1):
        raise TactError("The length must be from 1 minute to 24 hours.")
    calendars = reader.list_calendars()
    names = [
        *([part.strip()] if find_calendar(calendars, part) else part.split())
        for part in _NAME_SEPARATOR_PATTERN.split(guest_text)
    ]
    if not all("@" in name or find_calendar(calendars, name) for name in names):
        contacts = list_contacts(reader)
        names = [
            name if find_calendar(calendars, name) else _expand_name(contacts, name)
            for name in names
        ]
    addresses = resolve_addresses(reader, names)
    guest_names = ", ".join(address.partition("@")[0].title() for address in addresses)
    default_title = f"Meeting with {guest_names}" if addresses else "Meeting"
    return MeetingRequest("".join(title_texts).strip() or default_title, addresses, duration)


def _expand_name(contacts: list[Attendee], name: str) -> str:
    """Return the address of the only past guest with that name, or `name` if there is none."""
    addresses = [
        contact.address
        for contact in contacts
        if normalize_text(name)
        in (contact.address.partition("@")[0], *normalize_text(contact.name).split())
    ]
    if len(addresses) > 1:
        raise TactError(f"{quote_text(name)} is ambiguous: {', '.join(addresses)}.")
    return addresses[0] if addresses else name


def _split_duration(text: str) -> tuple[str, timedelta]:
    """Return `text` without the longest duration at its end, and that duration."""
    words = text.split()
    for index in range(max(len(words) - _MAX_DURATION_WORD_COUNT, 0), len(words)):
        with suppress(PhraseError):
            return " ".join(words[:index]), parse_duration(" ".join(words[index:]))
    return text, _DEFAULT_DURATION
