"""The text form of a calendar's owner, such as "designer@example.org Asia/Tokyo 10-18 mon-thu"."""

import re
from contextlib import suppress

from tactful.calendar_store.addresses import parse_address
from tactful.calendar_store.errors import PhraseError
from tactful.calendar_store.models import CalendarOwner
from tactful.calendar_store.working_days import Weekdays, format_weekdays
lazy from tactful.calendar_store.phrases.grammar.weekday_lists import parse_working_days
lazy from tactful.calendar_store.phrases.hours import parse_hour_range
lazy from tactful.calendar_store.phrases.zone_names import parse_zone_name

NO_OWNER_WORDS = ("", "me", "none")

_HOURS_START_PATTERN = re.compile(r"(?:^|\s)(?=\d)")


def format_owner(owner: CalendarOwner) -> str:
    hours_text = "-".join(f"{value:%H:%M}" for value in owner.hours or ())
    days_text = format_weekdays(owner.days) if owner.days else ""
    return " ".join(filter(None, (owner.address, owner.zone_key, hours_text, days_text)))


def parse_owner(text: str) -> CalendarOwner | None:
    """Parse an address, and optionally a zone, hours and days. Return None for the user."""
    if text.strip().lower() in NO_OWNER_WORDS:
        return None
    address_text, _, remaining_text = text.strip().partition(" ")
    remaining_text, days = _split_days(remaining_text)
    zone_text, *hours_texts = _HOURS_START_PATTERN.split(remaining_text, maxsplit=1)
    return CalendarOwner(
        address=parse_address(address_text.rstrip(",")),
        zone_key=parse_zone_name(zone_text.strip(", ")).key if zone_text.strip() else "",
        hours=parse_hour_range(hours_texts[0]) if hours_texts else None,
        days=days,
    )


def _split_days(text: str) -> tuple[str, Weekdays | None]:
    """Return `text` without the longest list of weekdays at its end, and those weekdays."""
    words = text.split()
    for index in range(len(words)):
        with suppress(PhraseError):
            return " ".join(words[:index]).rstrip(","), parse_working_days(" ".join(words[index:]))
    return text, None
