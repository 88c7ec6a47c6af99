"""Validation of the mail addresses that the user types."""

import re

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import quote_text

_ADDRESS_PATTERN = re.compile(r'[^\s@<>,;:"]+@[^\s@<>,;:"]+')
# Narrower, because it finds an address in other text.
GUEST_ADDRESS_PATTERN = r"\w[\w.'+=&%-]*@[\w-]+(?:\.[\w-]+)+"


def parse_address(text: str) -> str:
    """Return the address in lower case, without `mailto:`. Raise `TactError` if it is invalid."""
    address = text.strip().lower().removeprefix("mailto:")
    if not address.isprintable() or not _ADDRESS_PATTERN.fullmatch(address):
        raise TactError(f"Invalid email address {quote_text(text)}.")
    return address
