"""The guests in a phrase. Only "+" before a complete address invites someone."""

import re

from tactful.calendar_store.addresses import GUEST_ADDRESS_PATTERN
from tactful.calendar_store.models import Attendee

# The first two alternatives skip quoted text, which stays in the title.
_GUEST_PATTERN = re.compile(
    rf"""
    "[^"]*" | “[^“”]*” |
    (?<!\S) (?:(?:with|and)[ ])? \+ ({GUEST_ADDRESS_PATTERN}) [,;.]? (?:[ ]|$)
    """,
    re.VERBOSE,
)


def extract_guests(text: str) -> tuple[str, tuple[Attendee, ...]]:
    """Return `text` without its guests, and the distinct guests in order."""
    addresses = dict.fromkeys(map(str.lower, filter(None, _GUEST_PATTERN.findall(text))))
    remaining_text = _GUEST_PATTERN.sub(lambda match: "" if match[1] else match[0], text)
    return remaining_text.strip(), tuple(Attendee(address=address) for address in addresses)
