"""Calendar dates: 3 March, Mar 3-5, 3/25, the 21st, the last Friday in May.

The parsers return one `DayExpression` for a date, and two for a range.
"""

from datetime import date, timedelta

from tactful.calendar_store.datetimes import add_months
from tactful.calendar_store.errors import ErrorCode
from tactful.calendar_store.phrases.grammar.days import (
    MONTH_WORDS,
    PERIOD_OFFSETS,
    WEEKDAY_WORDS,
    DayExpression,
    expand_short_year,
    get_month_end,
    make_calendar_day,
    make_fixed_day,
    make_invalid_date_error,
    parse_month_name,
    parse_year,
)
from tactful.calendar_store.phrases.grammar.durations import UNIT_WORDS
from tactful.calendar_store.phrases.grammar.holidays import parse_holiday
from tactful.calendar_store.phrases.grammar.numbers import (
    ORDINAL_WORDS,
    parse_cardinal,
    parse_ordinal,
    parse_position,
)
from tactful.calendar_store.phrases.grammar.times import (
    RANGE_SEPARATORS,
    parse_explicit_time_range,
)
from tactful.calendar_store.phrases.grammar.tokens import (
    DASH_CHARACTERS,
    TokenCursor,
    make_phrase_error,
)
from tactful.calendar_store.phrases.units import MAX_MONTH_DAY, PLAUSIBLE_YEARS

_MONTH_BOUNDARY_POSITIONS = frozendict(start=1, beginning=1, end=-1)
_WORDS_AFTER_BARE_DAY = ("", "at", "from", "between", ",")


def parse_calendar_dates(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse one date, or the first and last date of a range such as "Mar 3-5"."""
    return cursor.try_parsers(
        _parse_numeric_date,
        _parse_year_first,
        _parse_month_first,
        _parse_day_first,
        _parse_position_in_month,
        _parse_ordinal_day,
        parse_holiday,
    )


def parse_month(cursor: TokenCursor) -> DayExpression | None:
    """Parse "March", "March 2028", "next month" or "the month" as the month's first day."""
    start_index = cursor.index
    current_month = cursor.today.replace(day=1)
    if cursor.accept_sequence("the", "month") or cursor.accept_word("month"):
        return make_fixed_day(current_month)
    cursor.accept_word("the")
    month_offset = cursor.accept_key(PERIOD_OFFSETS)
    if month_offset is not None:
        if cursor.accept_word("month"):
            return make_fixed_day(add_months(current_month, month_offset))
        return None
    month = parse_month_name(cursor)
    if month is None:
        return None
    source_text = cursor.get_source_text(start_index)
    first_day = make_calendar_day(source_text, 1, month, cursor.try_parsers(parse_year))
    return DayExpression(lambda base_date: first_day.resolve_from(base_date.replace(day=1)))


def _parse_month_day(cursor: TokenCursor) -> int | None:
    """Parse "3rd", or "3" unless it starts a duration or a time."""
    ordinal = cursor.try_parsers(parse_ordinal)
    if ordinal is not None:
        return ordinal
    word = cursor.peek_word()
    if word.isalpha() and cursor.peek_word(-1) in MONTH_WORDS:
        return None if cursor.can_parse(parse_explicit_time_range) else parse_cardinal(cursor)
    if not word.isdecimal() or len(word) > 2 or cursor.peek_word(1) in UNIT_WORDS:
        return None
    # In "Jan 15 - 3pm" the dash separates the date from the time and is not a range.
    has_separator_dash = cursor.peek_word(1) in DASH_CHARACTERS and not cursor.is_attached(1)
    if has_separator_dash or not cursor.can_parse(parse_explicit_time_range):
        return int(cursor.consume_word())
    return None


def _parse_last_month_day(cursor: TokenCursor) -> int | None:
    """Parse the "-5" of "Mar 3-5"."""
    is_between = "between" in map(cursor.peek_word, range(-4, 0))
    if not (cursor.accept_any(RANGE_SEPARATORS) or (is_between and cursor.accept_word("and"))):
        return None
    cursor.accept_word("the")
    return _parse_month_day(cursor)


def _make_day_range(
    source_text: str, first_day: int, last_day: int | None, month: int, year: int | None
) -> list[DayExpression]:
    if last_day is None:
        return [make_calendar_day(source_text, first_day, month, year)]
    if last_day <= first_day:
        raise make_phrase_error(source_text, "it ends before it starts", ErrorCode.END_BEFORE_START)
    return [make_calendar_day(source_text, day, month, year) for day in (first_day, last_day)]


def _parse_year_first(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "2028-Mar-3" or "2028/Mar/3"."""
    start_index = cursor.index
    year = parse_year(cursor) if cursor.peek_word().isdecimal() else None
    month = parse_month_name(cursor) if year and cursor.accept_word("-", "/") else None
    month_day = _parse_month_day(cursor) if month and cursor.accept_word("-", "/") else None
    if month_day is None:
        return None
    return [make_calendar_day(cursor.get_source_text(start_index), month_day, month, year)]


def _parse_month_first(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "March 3" or "Mar 3-5, 2028"."""
    start_index = cursor.index
    month = parse_month_name(cursor)
    if month is None:
        return None
    if not (cursor.is_attached() and cursor.is_attached(1) and cursor.accept_word("-", "/")):
        cursor.accept_word("the")
    first_day = _parse_month_day(cursor)
    if first_day is None:
        return None
    # In "with April 12 Feb" the number belongs to the month after it.
    has_next_month = cursor.peek_word() in MONTH_WORDS and cursor.peek_word(-1).isdecimal()
    if has_next_month and not cursor.peek_word(1) and cursor.peek_word(-3) in ("with", "for"):
        return None
    last_day = cursor.try_parsers(_parse_last_month_day)
    year = cursor.try_parsers(parse_year)
    return _make_day_range(cursor.get_source_text(start_index), first_day, last_day, month, year)


def _parse_day_first(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "3 March", "the 3rd of March" or "3-5 Mar 2028"."""
    start_index = cursor.index
    cursor.accept_word("the")
    first_day = _parse_month_day(cursor)
    if first_day is None:
        return None
    is_cardinal = cursor.peek_word(-1).isdecimal()
    if cursor.peek_word(1) in DASH_CHARACTERS:
        cursor.accept_word(".")  # "10. - 22. August"
    last_day = cursor.try_parsers(_parse_last_month_day)
    has_preposition = cursor.accept_word("of", ".", "-", "/") == "of"
    month_index = cursor.index
    if (has_preposition or last_day) and cursor.peek_word() in (*PERIOD_OFFSETS, "the"):
        return _parse_days_of_relative_month(cursor, start_index, first_day, last_day)
    month = parse_month_name(cursor)
    if month is None:
        return None
    # In "sprint 5 March 9" the month belongs to the number after it.
    if (
        is_cardinal
        and not cursor.peek_word().isalpha()
        and cursor.peek_word(-2) != "-"
        and cursor.peek_word(1) not in RANGE_SEPARATORS
        and cursor.can_parse(_parse_month_first, month_index - cursor.index)
    ):
        return None
    year = cursor.try_parsers(parse_year, _parse_hyphenated_short_year)
    return _make_day_range(cursor.get_source_text(start_index), first_day, last_day, month, year)


def _parse_hyphenated_short_year(cursor: TokenCursor) -> int | None:
    """Parse the year of "31-Aug-27"."""
    if cursor.peek_word(-2) != "-" or not cursor.accept_word("-") or not cursor.is_attached():
        return None
    word = cursor.consume_word()
    is_year = len(word) == 2 and word.isdecimal() and not cursor.is_attached()
    return expand_short_year(int(word), cursor.today) if is_year else None


def _parse_days_of_relative_month(
    cursor: TokenCursor, start_index: int, first_day: int, last_day: int | None
) -> list[DayExpression] | None:
    """Parse the month of "20 of next month" or "4-22 this month"."""
    month = (
        None
        if cursor.peek_word(1) == "month" and cursor.peek_word() == "the"
        else parse_month(cursor)
    )
    if month is None:
        return None
    month_start = month.resolve_from(cursor.today)
    source_text = cursor.get_source_text(start_index)
    return _make_day_range(source_text, first_day, last_day, month_start.month, month_start.year)


def _parse_numeric_date(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "2027-03-25", "3/25", "25/3/27" or "25.3."."""
    word = cursor.consume_word()
    separator = next((character for character in "/-." if character in word), None)
    if separator is None:
        return None
    fields = word.split(separator)
    if len(fields) > 3 or not all(field.isdecimal() for field in fields):
        return None
    numbers = [int(field) for field in fields]
    match [len(field) for field in fields]:
        case [4, _, _]:
            year, month, month_day = numbers
            return [make_calendar_day(word, month_day, month, year)]
        case [2, _, 1 | 2] if cursor.date_order == "ymd" and separator == "/":
            short_year, month, month_day = numbers
            return [make_calendar_day(word, month_day, month, 2000 + short_year)]
        case [1 | 2, 1 | 2] if separator == ".":
            # Without a trailing period, "9.30" is a time.
            if not (cursor.is_attached() and cursor.accept_word(".")):
                return None
        case [1 | 2, 1 | 2] | [1 | 2, 1 | 2, 2 | 4]:
            pass
        case _:
            return None
    is_day_first = separator == "." or cursor.date_order == "dmy"
    return _resolve_field_order(word, numbers, cursor.today, is_day_first=is_day_first)


def _resolve_field_order(
    word: str, numbers: list[int], today: date, *, is_day_first: bool
) -> list[DayExpression] | None:
    """Assign day and month. They are swapped if the month is over 12, but not in "1.13.2"."""
    month_index = 1 if is_day_first else 0
    if numbers[month_index] > 12 and ("." not in word or numbers[-1] in PLAUSIBLE_YEARS):
        month_index = 1 - month_index
    month = numbers[month_index]
    month_day = numbers[1 - month_index]
    if not (1 <= month <= 12 and 1 <= month_day <= 31):
        return None
    year = numbers[2] if len(numbers) == 3 else None
    if year is not None and year < 100:
        year = expand_short_year(year, today)
    return [make_calendar_day(word, month_day, month, year)]


def _parse_position_in_month(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "the end of March", "the 5th of next month" or "the last Friday in May"."""
    start_index = cursor.index
    cursor.accept_word("the")
    position = cursor.accept_key(_MONTH_BOUNDARY_POSITIONS) or parse_position(cursor)
    if not position:
        return None
    weekday = cursor.accept_key(WEEKDAY_WORDS)
    cursor.accept_word("day")
    if not (cursor.accept_word("of", "in") or cursor.peek_word() in PERIOD_OFFSETS):
        return None
    month = parse_month(cursor)
    if month is None:
        return None
    return [make_position_day(cursor.get_source_text(start_index), position, weekday, month)]


def make_position_day(
    source_text: str, position: int, weekday: int | None, month: DayExpression
) -> DayExpression:
    """Return the `weekday`, or else the day, at `position` in `month`. -1 is the last one."""

    def select_day(month_start: date) -> date:
        month_length = get_month_end(month_start).day
        month_days = [month_start + timedelta(days=offset) for offset in range(month_length)]
        matching_days = [day for day in month_days if weekday in (None, day.weekday())]
        if abs(position) > len(matching_days):
            raise make_invalid_date_error(source_text)
        return matching_days[position - 1 if position > 0 else position]

    def resolve_date(base_date: date) -> date:
        day = select_day(month.resolve_from(base_date))
        if day >= base_date:
            return day
        if source_text.lower().endswith("the month"):
            return select_day(add_months(day.replace(day=1), 1))
        return select_day(month.resolve_from(add_months(base_date.replace(day=1), 1)))

    return DayExpression(resolve_from=resolve_date)


def _parse_ordinal_day(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse an ordinal without a month: "the 21st", "on 21st" or "Friday 21st"."""
    start_index = cursor.index
    previous_word = cursor.peek_word(-1)
    has_article = cursor.accept_word("the")
    first_day = cursor.try_parsers(parse_ordinal, *([_parse_bare_day] if has_article else []))
    if first_day is None:
        return None
    if cursor.peek_word(-1) in ORDINAL_WORDS and cursor.peek_word() not in _WORDS_AFTER_BARE_DAY:
        return None  # "the first meeting"
    # "Dentist 21st 3pm" has a date, but "Club's 21st 7pm" does not.
    is_before_time = (
        first_day <= MAX_MONTH_DAY
        and cursor.get_word(start_index).isdecimal()
        and not previous_word.endswith(("s", "'", "my", "our", "her", "their"))
        and cursor.can_parse(parse_explicit_time_range, int(cursor.peek_word() == "at"))
    )
    is_date_expected = previous_word in ("on", "by", "due") or previous_word in WEEKDAY_WORDS
    if not (has_article or is_date_expected or is_before_time):
        return None
    last_day = cursor.try_parsers(_parse_last_month_day)
    source_text = cursor.get_source_text(start_index)
    return [
        make_calendar_day(source_text, month_day, None)
        for month_day in (first_day, last_day)
        if month_day is not None
    ]


def _parse_bare_day(cursor: TokenCursor) -> int | None:
    """Parse the number of "the 17 at 2pm", but not of "the 17 bus"."""
    month_day = parse_cardinal(cursor)
    if not month_day or month_day > 31 or cursor.peek_word(-1) == "one":
        return None
    is_day = cursor.peek_word() in _WORDS_AFTER_BARE_DAY
    return month_day if is_day or cursor.can_parse(parse_explicit_time_range) else None
