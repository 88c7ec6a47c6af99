"""Formatting and parsing of the form's list, zone and notes fields."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import Attendee
from tactful.calendar_store.phrases.parser import parse_duration
from tactful.calendar_store.text import quote_text, sanitize_lines, sanitize_text
from tactful.ui.presentation.events.event_text import format_alarm_time, format_lead_time

_FLOATING_ZONE_NAME = "floating"
_MAILBOX_PATTERN = re.compile(r"(?:(?P<name>[^<>]*?)\s*<)?(?P<address>[^\s<>@]+@[^\s<>@]+)>?")
_LIST_ITEM_PATTERN = re.compile(r'(?:"[^"]*"|[^,])+')


def sanitize_notes(notes: str) -> str:
    """Remove control characters other than newlines and tabs."""
    return "\t".join(map(sanitize_lines, notes.split("\t")))


def _split_list(text: str) -> list[str]:
    """Split at commas outside double quotes, and drop empty items."""
    items = (item.strip() for item in _LIST_ITEM_PATTERN.findall(text))
    return [item for item in items if item]


def _quote_list_item(text: str) -> str:
    return f'"{text}"' if "," in text else text


def format_categories(categories: Iterable[str]) -> str:
    return ", ".join(map(_quote_list_item, categories))


def parse_categories(text: str) -> tuple[str, ...]:
    return tuple(item.strip('"') for item in _split_list(text))


def format_alarms(lead_times: Iterable[timedelta]) -> str:
    return ", ".join(map(format_lead_time, lead_times))


def parse_alarms(
    text: str, alarm_times: Iterable[datetime], formatter: DateFormatter
) -> tuple[tuple[timedelta, ...], tuple[datetime, ...]]:
    """Return the distinct lead times in `text`, and those of `alarm_times` that it still lists.

    An alarm after the start has a negative lead time.
    """
    times_by_text = {
        format_alarm_time(alarm_time, formatter).lower(): alarm_time for alarm_time in alarm_times
    }
    entries = _split_list(text.lower())
    lead_times = (_parse_lead_time(entry) for entry in entries if entry not in times_by_text)
    existing_alarm_times = (times_by_text[entry] for entry in entries if entry in times_by_text)
    return tuple(dict.fromkeys(lead_times)), tuple(existing_alarm_times)


def _parse_lead_time(text: str) -> timedelta:
    if text == format_lead_time(timedelta()):
        return timedelta()
    duration = parse_duration(text.removesuffix("before").removesuffix("after").strip())
    return -duration if text.endswith("after") else duration


def format_attendees(attendees: Iterable[Attendee]) -> str:
    return ", ".join(map(format_attendee, attendees))


def format_attendee(attendee: Attendee) -> str:
    if not attendee.name:
        return attendee.address
    return f"{_quote_list_item(attendee.name)} <{attendee.address}>"


def parse_attendees(text: str, existing_attendees: Iterable[Attendee]) -> tuple[Attendee, ...]:
    """Return distinct attendees. Those in `existing_attendees` keep their participation status."""
    attendees_by_text = {
        sanitize_text(format_attendee(attendee)): attendee for attendee in existing_attendees
    }
    attendees = (
        attendees_by_text.get(item) or _parse_attendee(item, attendees_by_text.values())
        for item in _split_list(text)
    )
    return tuple(dict.fromkeys(attendees))


def _parse_attendee(text: str, existing_attendees: Iterable[Attendee]) -> Attendee:
    mailbox_match = _MAILBOX_PATTERN.fullmatch(text)
    if mailbox_match is None:
        raise TactError(f"Invalid email address {quote_text(text)}. Separate guests with commas.")
    address = mailbox_match["address"]
    name = (mailbox_match["name"] or "").strip('"')
    for attendee in existing_attendees:
        if attendee.address.lower() == address.lower():
            return attendee._replace(name=name or attendee.name)
    return Attendee(address=address, name=name)


def format_zone(zone: tzinfo | None) -> str:
    return str(zone or _FLOATING_ZONE_NAME)


def parse_zone(text: str, user_zone: tzinfo | None) -> tzinfo | None:
    """Parse an IANA name or its city. Return None for "floating", and `user_zone` for ""."""
    name = text.strip().lower().replace(" ", "_")
    if name in ("", str(user_zone).lower()):
        return user_zone
    if name == _FLOATING_ZONE_NAME:
        return None
    zone_key = _load_zone_keys().get(name)
    if zone_key is None:
        raise TactError(
            f"Unknown time zone {quote_text(text.strip())}. "
            "Enter a name like Asia/Tokyo, a city like Tokyo, or 'floating'."
        )
    return ZoneInfo(zone_key)


@cache
def _load_zone_keys() -> dict[str, str]:
    """Map lower-case IANA keys and city names to keys. For a city, the first key in order wins."""
    keys = sorted(available_timezones(), reverse=True)
    keys_by_city = {
        key.rpartition("/")[2].lower(): key for key in keys if not key.startswith("Etc/")
    }
    return keys_by_city | {key.lower(): key for key in keys}
