"""Parses a time zone that is given by itself, as the value of an option or a field."""

from zoneinfo import ZoneInfo

from tactful.calendar_store.errors import ErrorCode
from tactful.calendar_store.phrases.grammar.cities import find_location_key
from tactful.calendar_store.phrases.grammar.tokens import TokenCursor, make_phrase_error
from tactful.calendar_store.phrases.grammar.zones import parse_zone
lazy from tactful.calendar_store.ical.zones.names import find_iana_zone


def parse_zone_name(text: str) -> ZoneInfo:
    """Parse an IANA key, a city or an abbreviation: "Asia/Tokyo", "new york", "PST", "UTC+2"."""
    if key := find_location_key("_".join(text.lower().split())):
        return ZoneInfo(key)
    if "/" in text and (zone := find_iana_zone(text) or find_iana_zone(text.title())):
        return zone
    cursor = TokenCursor(text)
    expression = None if "/" in text else parse_zone(cursor)
    if expression is None or expression.zone is None or not cursor.is_at_end():
        reason = "unknown time zone; use a name such as Europe/Paris"
        raise make_phrase_error(text, reason, ErrorCode.AMBIGUOUS_ZONE)
    return expression.zone
