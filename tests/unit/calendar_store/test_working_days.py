"""The text form of working days."""

from itertools import combinations

import pytest

from tactful.calendar_store.errors import PhraseError
from tactful.calendar_store.models import CalendarOwner
from tactful.calendar_store.phrases.grammar.weekday_lists import parse_working_days
from tactful.calendar_store.working_days import format_weekdays
from tactful.ui.presentation.owner_text import format_owner, parse_owner


def test_format_weekdays_round_trips_every_set():
    for day_count in range(1, 8):
        for weekdays in map(frozenset, combinations(range(7), day_count)):
            assert parse_working_days(format_weekdays(weekdays)) == weekdays
            owner = CalendarOwner("bob@example.org", "Asia/Tokyo", days=weekdays)
            assert parse_owner(format_owner(owner)) == owner


@pytest.mark.parametrize("text", ["", "9-17", "sun-thu except tue", "mon-"])
def test_parse_working_days_rejects_other_text(text):
    with pytest.raises(PhraseError, match="expected days of the week"):
        parse_working_days(text)
