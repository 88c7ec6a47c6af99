"""The people in the user's meetings, for completing a guest."""

import re
from collections import Counter
from collections.abc import Iterable

from tactful.calendar_store.addresses import GUEST_ADDRESS_PATTERN
from tactful.calendar_store.ical.attendees import parse_attendee
from tactful.calendar_store.ical.component import parse_property
from tactful.calendar_store.models import Attendee
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import normalize_text, sanitize_text

_MAX_MEETING_COUNT = 500
_PARTICIPANT_LINE_PATTERN = re.compile(r"\n((?:ATTENDEE|ORGANIZER)[;:][^\n]*)")
# The lines that a VALARM mails to are no guests.
_ALARM_PATTERN = re.compile(r"\nBEGIN:VALARM.*?\nEND:VALARM", re.DOTALL)


def list_contacts(reader: CalendarReader) -> list[Attendee]:
    """Return the participants of the latest meetings, except the user, the most frequent first."""
    line_counts = Counter(
        line
        for text in reader.list_meeting_texts(_MAX_MEETING_COUNT)
        for line in dict.fromkeys(_PARTICIPANT_LINE_PATTERN.findall(_ALARM_PATTERN.sub("", text)))
    )
    address_counts = Counter[str]()
    names_by_address: dict[str, str] = {}
    for line, count in line_counts.items():
        participant = parse_attendee(parse_property(line))
        address_counts[participant.address] += count
        if participant.name and "@" not in participant.name:
            names_by_address.setdefault(participant.address, sanitize_text(participant.name))
    own_addresses = reader.own_addresses
    return [
        Attendee(address=address, name=names_by_address.get(address, ""))
        for address, _ in address_counts.most_common()
        if address not in own_addresses and re.fullmatch(GUEST_ADDRESS_PATTERN, address)
    ]


def find_contact(contacts: Iterable[Attendee], prefix: str, other_text: str) -> Attendee | None:
    """Return the first contact whose address, or a word of whose name, starts with `prefix`.

    Those whose address is in `other_text` are skipped. A complete address matches no other.
    """
    prefix = normalize_text(prefix)
    listed_addresses = set(re.findall(GUEST_ADDRESS_PATTERN, other_text.lower()))
    matches = [
        contact
        for contact in contacts
        if contact.address not in listed_addresses
        and (
            contact.address.startswith(prefix) or f" {prefix}" in normalize_text(f" {contact.name}")
        )
    ]
    is_complete = any(contact.address == prefix for contact in matches)
    return matches[0] if prefix and matches and not is_complete else None
