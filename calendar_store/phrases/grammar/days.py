"""Day expressions, which denote a date relative to a base date, and the names that they use."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from typing import NamedTuple

lazy from dateutil.relativedelta import relativedelta

from tactful.calendar_store.datetimes import MONTH_NAMES, WEEKDAY_NAMES, add_months
from tactful.calendar_store.errors import ErrorCode, PhraseError
from tactful.calendar_store.phrases.grammar.tokens import TokenCursor, make_phrase_error
from tactful.calendar_store.phrases.units import PLAUSIBLE_YEARS

_MAX_ABBREVIATION_LENGTH = 4
_MAX_SHORT_YEAR_LEAD = 30
_MAX_LEAP_YEAR_GAP = 8  # from any date, February 29 is at most this many years away


def _index_names(names: tuple[str, ...], start: int) -> frozendict[str, int]:
    """Map each of `names`, and its three-letter abbreviation, to its index."""
    return frozendict(
        {
            spelling.lower(): index
            for index, name in enumerate(names, start)
            for spelling in (name[:3], name)
        }
    )


WEEKDAY_WORDS = _index_names(WEEKDAY_NAMES, 0) | {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
MONTH_WORDS = _index_names(MONTH_NAMES, 1) | {"sept": 9}
PERIOD_OFFSETS = frozendict(last=-1, previous=-1, this=0, current=0, next=1)


class DayExpression(NamedTuple):
    """A day whose week or year may be unspecified.

    `resolve_from(base_date)` returns the first matching date on or after `base_date`. A fully
    specified expression ignores `base_date`.
    """

    resolve_from: Callable[[date], date]
    weekday: int | None = None  # set if the expression is only a weekday name


def make_fixed_day(day: date) -> DayExpression:
    return DayExpression(resolve_from=lambda _: day)


def make_calendar_day(
    source_text: str, month_day: int, month: int | None, year: int | None = None
) -> DayExpression:
    """Return the next day `month_day`, in `month` and `year` if they are given.

    Resolving a date that does not exist raises a `PhraseError` that quotes `source_text`.
    """

    def resolve_date(base_date: date) -> date:
        for offset in range(_MAX_LEAP_YEAR_GAP + 1):
            if month is None:
                candidate_month = add_months(base_date, offset)
                year_and_month = (candidate_month.year, candidate_month.month)
            else:
                year_and_month = (base_date.year + offset if year is None else year, month)
            try:
                candidate_date = date(*year_and_month, month_day)
            except ValueError:
                continue
            if year is not None or candidate_date >= base_date:
                return candidate_date
        raise make_invalid_date_error(source_text)

    return DayExpression(resolve_from=resolve_date)


def make_invalid_date_error(source_text: str) -> PhraseError:
    return make_phrase_error(source_text, "no such date", ErrorCode.INVALID_DATE)


def find_next_weekday(weekday: int, base_date: date) -> date:
    """Return the first date with `weekday` on or after `base_date`."""
    return base_date + timedelta(days=(weekday - base_date.weekday()) % 7)


def get_week_start(day: date) -> date:
    """Return the Monday of the week of `day`."""
    return day - timedelta(days=day.weekday())


def get_month_end(day: date) -> date:
    return day + relativedelta(day=31)


def parse_year(cursor: TokenCursor) -> int | None:
    """Parse the year after a date: "2028", "in 2028", "'28" or "of next year"."""
    if cursor.accept_word("'") and len(cursor.peek_word()) == 2 and cursor.peek_word().isdecimal():
        return expand_short_year(int(cursor.consume_word()), cursor.today)
    if not (cursor.is_attached() and cursor.accept_word("-", "/")):
        cursor.accept_word(",", "in", "of")
    word = cursor.consume_word()
    if word in PERIOD_OFFSETS and cursor.accept_word("year"):
        return cursor.today.year + PERIOD_OFFSETS[word]
    if len(word) == 4 and word.isdecimal() and int(word) in PLAUSIBLE_YEARS:
        return int(word)
    return None


def expand_short_year(short_year: int, today: date) -> int:
    """Return the year that ends in `short_year` and is at most 30 years after `today`."""
    latest_year = today.year + _MAX_SHORT_YEAR_LEAD
    return latest_year - (latest_year - short_year) % 100


def parse_weekday_name(cursor: TokenCursor) -> int | None:
    return _parse_name(cursor, WEEKDAY_WORDS)


def parse_month_name(cursor: TokenCursor) -> int | None:
    return _parse_name(cursor, MONTH_WORDS)


def _parse_name(cursor: TokenCursor, indexes_by_name: Mapping[str, int]) -> int | None:
    """Parse a name, including the period after an abbreviation."""
    is_abbreviation = len(cursor.peek_word()) <= _MAX_ABBREVIATION_LENGTH
    index = cursor.accept_key(indexes_by_name)
    if index is not None and is_abbreviation and cursor.is_attached():
        cursor.accept_word(".")
    return index
