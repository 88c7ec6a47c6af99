"""Durations: 90 min, 1h30, an hour and a half, 2 weeks."""

from datetime import date, timedelta
from typing import NamedTuple

from tactful.calendar_store.datetimes import SECONDS_PER_DAY, add_months
from tactful.calendar_store.phrases.grammar.numbers import parse_cardinal, parse_digits
from tactful.calendar_store.phrases.grammar.tokens import TokenCursor
from tactful.calendar_store.phrases.units import SUBDAILY_UNITS, TimeUnit

_UNIT_SPELLINGS = frozendict(
    {
        TimeUnit.SECOND: "second seconds sec secs s",
        TimeUnit.MINUTE: "minute minutes min mins m",
        TimeUnit.HOUR: "hour hours hr hrs h",
        TimeUnit.DAY: "day days d",
        TimeUnit.NIGHT: "night nights",
        TimeUnit.WEEK: "week weeks wk wks w",
        TimeUnit.FORTNIGHT: "fortnight fortnights",
        TimeUnit.MONTH: "month months mo",
        TimeUnit.QUARTER: "quarter quarters",
        TimeUnit.YEAR: "year years yr yrs",
    }
)
UNIT_WORDS = frozendict(
    {word: unit for unit, spellings in _UNIT_SPELLINGS.items() for word in spellings.split()}
)

_UNIT_SECONDS = frozendict(
    {
        TimeUnit.SECOND: 1,
        TimeUnit.MINUTE: 60,
        TimeUnit.HOUR: 3600,
        TimeUnit.DAY: SECONDS_PER_DAY,
        TimeUnit.NIGHT: SECONDS_PER_DAY,
        TimeUnit.WEEK: 7 * SECONDS_PER_DAY,
        TimeUnit.FORTNIGHT: 14 * SECONDS_PER_DAY,
    }
)
_UNIT_MONTHS = frozendict({TimeUnit.MONTH: 1, TimeUnit.QUARTER: 3, TimeUnit.YEAR: 12})
_MAX_MONTH_SECONDS = 31 * SECONDS_PER_DAY
_FRACTION_WORDS = frozendict(
    {"half": 0.5, "1/2": 0.5, "½": 0.5, "quarter": 0.25, "1/4": 0.25, "3/4": 0.75}
)


class DurationExpression(NamedTuple):
    """A number of calendar months plus a fixed `delta`."""

    smallest_unit: TimeUnit
    delta: timedelta = timedelta()
    month_count: int = 0

    @property
    def is_exact(self) -> bool:
        """Whether it is elapsed time. Days and longer units keep the wall time across DST."""
        return self.smallest_unit in SUBDAILY_UNITS

    def add_to[DateT: date](self, start: DateT, sign: int = 1) -> DateT:
        """Return `start` plus the duration in wall time, or minus it if `sign` is -1."""
        return add_months(start, sign * self.month_count) + sign * self.delta


def parse_duration_expression(cursor: TokenCursor) -> DurationExpression | None:
    """Parse one or more terms in decreasing units, such as "1 day and 2 hours"."""
    duration = _parse_term(cursor)
    if duration is None:
        return None
    while True:
        end_index = cursor.index
        term = _parse_smaller_term(cursor, duration.smallest_unit)
        if term is None:
            cursor.index = end_index
            break
        duration = _add_durations(duration, term)
    if duration.smallest_unit is TimeUnit.HOUR and cursor.is_attached():
        minute_count = parse_digits(cursor)  # the 30 of "1h30"
        if minute_count is not None:
            return _add_durations(duration, make_duration(minute_count, TimeUnit.MINUTE))
    return duration


def accept_future_suffix(cursor: TokenCursor) -> bool:
    """Consume "from now", "after now" or "hence"."""
    suffixes = (("from", "now"), ("after", "now"), ("hence",))
    return any(cursor.accept_sequence(*words) for words in suffixes)


def accept_past_suffix(cursor: TokenCursor) -> bool:
    """Consume "ago" or "before now"."""
    return cursor.accept_sequence("ago") or cursor.accept_sequence("before", "now")


def make_duration(unit_count: float, unit: TimeUnit) -> DurationExpression:
    if unit in _UNIT_SECONDS:
        delta = timedelta(seconds=round(unit_count * _UNIT_SECONDS[unit]))
        return DurationExpression(smallest_unit=unit, delta=delta)
    return DurationExpression(smallest_unit=unit, month_count=int(unit_count * _UNIT_MONTHS[unit]))


def _add_durations(duration: DurationExpression, term: DurationExpression) -> DurationExpression:
    return DurationExpression(
        smallest_unit=term.smallest_unit,
        delta=duration.delta + term.delta,
        month_count=duration.month_count + term.month_count,
    )


def _parse_smaller_term(cursor: TokenCursor, previous_unit: TimeUnit) -> DurationExpression | None:
    cursor.accept_word("and", ",")
    term = _parse_term(cursor)
    # "1 day and 1 hour before" lists two reminders.
    if term is None or cursor.peek_word() in ("before", "early"):
        return None
    limit_seconds = _UNIT_SECONDS.get(previous_unit, _MAX_MONTH_SECONDS)
    return term if term.delta.total_seconds() < limit_seconds else None


def _parse_term(cursor: TokenCursor) -> DurationExpression | None:
    """Parse one amount and its unit. A fractional number of months does not match."""
    unit_count = cursor.try_parsers(_parse_fraction, _parse_couple, _parse_amount)
    if unit_count is None:
        return None
    if cursor.is_attached():
        cursor.accept_word("-")
    unit = cursor.accept_key(UNIT_WORDS)
    if unit is None:
        return None
    if cursor.accept_sequence("and", "a", "half"):
        unit_count += 0.5
    if unit in _UNIT_MONTHS and unit_count * _UNIT_MONTHS[unit] % 1:
        return None
    return make_duration(unit_count, unit)


def _parse_fraction(cursor: TokenCursor) -> float | None:
    """Parse the amount of "half an hour" or "a quarter of an hour"."""
    cursor.accept_word("a")
    fraction = cursor.accept_key(_FRACTION_WORDS)
    cursor.accept_word("of", "-")
    cursor.accept_word("a", "an")
    return fraction if cursor.peek_word() in UNIT_WORDS else None


def _parse_couple(cursor: TokenCursor) -> int | None:
    cursor.accept_word("a")
    if not cursor.accept_word("couple"):
        return None
    cursor.accept_word("of")
    return 2


def _parse_amount(cursor: TokenCursor) -> float | None:
    """Parse "1.5", "an", "two" or "two and a half"."""
    integer_digits, _, fraction_digits = cursor.peek_word().partition(".")
    if integer_digits.isdecimal() and fraction_digits.isdecimal():
        return float(cursor.consume_word())
    unit_count = 1 if cursor.accept_word("a", "an") else parse_cardinal(cursor)
    if unit_count is None:
        return None
    if cursor.accept_sequence("and", "a", "half") or cursor.accept_word("1/2", "½"):
        return unit_count + 0.5
    return unit_count
