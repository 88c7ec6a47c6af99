"""Applies a signed duration, such as "+30m" or "-1d", to a date or a time."""

from datetime import UTC, date, datetime, timedelta

from tactful.calendar_store.datetimes import add_elapsed_time
from tactful.calendar_store.phrases.grammar.durations import UNIT_WORDS
from tactful.calendar_store.phrases.grammar.tokens import TokenCursor, make_phrase_error
from tactful.calendar_store.phrases.parser import (
    SIGNS_BY_SYMBOL,
    parse_calendar_duration,
    translate_range_errors,
)
from tactful.calendar_store.phrases.units import SUBDAILY_UNITS


def is_time_shift(text: str) -> bool:
    return text.lstrip()[:1] in SIGNS_BY_SYMBOL


def apply_time_shift(text: str, value: date) -> date:
    """Return `value` shifted by `text`, for which `is_time_shift` must be true.

    Hours and minutes are elapsed time. Days and longer units keep the wall time across DST.
    """
    text = text.strip()
    sign = SIGNS_BY_SYMBOL[text[0]]
    duration = parse_calendar_duration(text[1:])
    units = {UNIT_WORDS.get(token.word) for token in TokenCursor(text).tokens}
    has_calendar_unit = bool(units.difference(SUBDAILY_UNITS, [None]))
    whole_days = timedelta(days=duration.delta.days if has_calendar_unit else 0)
    elapsed_time = duration.delta - whole_days
    with translate_range_errors(text):
        shifted_value = duration._replace(delta=whole_days).add_to(value, sign)
        if not isinstance(shifted_value, datetime):
            if elapsed_time:
                raise make_phrase_error(text, "an all-day item moves by whole days, as in +1d")
            return shifted_value
        if not has_calendar_unit and isinstance(value, datetime):
            return add_elapsed_time(value, sign * elapsed_time)  # `add_to` would reset `fold`
        zone = shifted_value.tzinfo
        if zone and shifted_value.astimezone(UTC).astimezone(zone).time() != shifted_value.time():
            raise make_phrase_error(text, "a daylight saving change skips that time")
        return add_elapsed_time(shifted_value, sign * elapsed_time)
