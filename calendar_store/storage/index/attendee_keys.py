"""A compact encoding of an event's participants, from which a reader gets the user's answer.

The index does not depend on the user's addresses, so each occurrence row lists all participants.
A key is an uppercase status code and the address's CRC-32 in lowercase hexadecimal, which keeps a
row with 40 attendees within its database page.
"""

from binascii import crc32
from collections.abc import Mapping
from functools import lru_cache

from tactful.calendar_store.models import ParticipationStatus

_ORGANIZER_CODE = "O"
_UNANSWERED_CODE = "N"
# RFC 5545, 3.2.12: an unknown PARTSTAT is treated as NEEDS-ACTION.
_CODES_BY_STATUS: Mapping[str, str] = frozendict(
    ACCEPTED="A", TENTATIVE="T", DECLINED="D", DELEGATED="G"
)


def encode_attendee_keys(organizer_address: str, statuses_by_address: Mapping[str, str]) -> str:
    """Return the keys of the attendees and, if there are any, of the organizer."""
    keys = [
        _CODES_BY_STATUS.get(status, _UNANSWERED_CODE) + _hash_address(address)
        for address, status in statuses_by_address.items()
        # An event without an organizer has nobody to send an answer to.
        if organizer_address or status in _CODES_BY_STATUS
    ]
    if keys and organizer_address:
        keys.append(_ORGANIZER_CODE + _hash_address(organizer_address))
    return "".join(keys)


@lru_cache(maxsize=1024)
def find_participation(keys: str, own_addresses: frozenset[str]) -> ParticipationStatus | None:
    """Return the user's status in `keys`, other than DECLINED, which is stored by address."""
    address_hashes = [_hash_address(address) for address in own_addresses]

    def has_code(code: str) -> bool:
        return any(code + address_hash in keys for address_hash in address_hashes)

    for status in (ParticipationStatus.ACCEPTED, ParticipationStatus.TENTATIVE):
        if has_code(_CODES_BY_STATUS[status]):
            return status
    if has_code(_UNANSWERED_CODE) and not has_code(_ORGANIZER_CODE):
        return ParticipationStatus.NEEDS_ACTION
    return None


def make_unanswered_key(address: str) -> str:
    """Return the key that an occurrence has while `address` has not answered."""
    return _UNANSWERED_CODE + _hash_address(address)


def _hash_address(address: str) -> str:
    return f"{crc32(address.encode(errors='replace')):08x}"
