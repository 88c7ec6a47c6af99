"""Guests in a phrase."""

import pytest

from support.calendars import make_datetime
from tactful.calendar_store.phrases.parser import parse_phrase


@pytest.mark.parametrize(
    ("text", "expected_title", "expected_addresses"),
    [
        ("Lunch +A@x.org, +b+c@x.org friday +a@x.org", "Lunch", ["a@x.org", "b+c@x.org"]),
        ("Lunch friday with +a@x.org and +b@x.org", "Lunch", ["a@x.org", "b@x.org"]),
        ("Mail a@x.org friday", "Mail a@x.org", []),
        ("Mail b+a@x.org friday", "Mail b+a@x.org", []),
        ("Lunch +sam friday", "Lunch +sam", []),
        ('"Block +a@x.org now" friday', "Block +a@x.org now", []),
    ],
)
def test_parse_phrase_invites_only_marked_addresses(text, expected_title, expected_addresses):
    draft = parse_phrase(text, make_datetime("03-10 09:00"), "mdy").draft
    assert draft.title == expected_title
    assert [guest.address for guest in draft.attendees] == expected_addresses
