"""Dates defined by a period or by another date: end of next week, the Friday after March 3."""

from datetime import date, timedelta

from tactful.calendar_store.datetimes import add_months
from tactful.calendar_store.phrases.grammar.dates import (
    make_position_day,
    parse_month,
)
from tactful.calendar_store.phrases.grammar.days import (
    PERIOD_OFFSETS,
    WEEKDAY_WORDS,
    DayExpression,
    find_next_weekday,
    get_month_end,
    get_week_start,
    make_fixed_day,
)
from tactful.calendar_store.phrases.grammar.numbers import parse_cardinal, parse_position
from tactful.calendar_store.phrases.grammar.relative_dates import parse_simple_days, parse_week
from tactful.calendar_store.phrases.grammar.tokens import TokenCursor
from tactful.calendar_store.phrases.units import FRIDAY, SATURDAY, SUNDAY
lazy from tactful.calendar_store.phrases.grammar.title_hints import is_absence

PERIOD_END_ABBREVIATIONS = frozendict(eow="week", eom="month", eoq="quarter", eoy="year")

_PERIOD_MONTH_COUNTS = frozendict(month=1, quarter=3, year=12)
_WEEK_PREFIXES = (("week", "of"), ("week", "starting"), ("week", "commencing"), ("w", "/", "c"))
_ONE_DAY = timedelta(days=1)
_ONE_WEEK = timedelta(weeks=1)


def parse_days(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse any date, or the first and last day of a range."""
    return cursor.try_parsers(
        _parse_period_boundary,
        _parse_weekday_near_date,
        _parse_counted_days,
        _parse_week_of_month,
        _parse_consecutive_weekdays,
        parse_simple_days,
        _parse_workweek,
    )


def _get_period_bounds(today: date, period: str, offset: int) -> tuple[date, date]:
    """Return the first and last day of the `period` that is `offset` periods from `today`.

    A week is Monday to Friday. On a weekend, the current week ends on Sunday.
    """
    if period == "week":
        monday = get_week_start(today) + offset * _ONE_WEEK
        is_over = offset == 0 and today.weekday() > FRIDAY
        return monday, find_next_weekday(SUNDAY if is_over else FRIDAY, monday)
    month_count = _PERIOD_MONTH_COUNTS[period]
    months_elapsed = (today.month - 1) % month_count
    first_day = add_months(today.replace(day=1), offset * month_count - months_elapsed)
    return first_day, get_month_end(add_months(first_day, month_count - 1))


def _parse_period_boundary(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "EOW", "the end of next week" or "the start of next quarter"."""
    cursor.accept_word("the")
    period = cursor.accept_key(PERIOD_END_ABBREVIATIONS)
    if period:
        return [make_fixed_day(_get_period_bounds(cursor.today, period, 0)[1])]
    boundary = cursor.accept_word("end", "start", "beginning")
    if not boundary or not cursor.accept_word("of"):
        return None
    cursor.accept_word("the")
    offset = cursor.accept_key(PERIOD_OFFSETS)
    period = cursor.accept_word("week", *_PERIOD_MONTH_COUNTS)
    if not period:
        return None
    first_day, last_day = _get_period_bounds(cursor.today, period, offset or 0)
    if offset is None and first_day < cursor.today:
        first_day = _get_period_bounds(cursor.today, period, 1)[0]
    return [make_fixed_day(last_day if boundary == "end" else first_day)]


def _parse_weekday_near_date(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "the second Tuesday after Easter" or "the Friday closest to March 10"."""
    cursor.accept_word("the")
    position = cursor.try_parsers(parse_position)
    relation = cursor.accept_word("closest", "nearest")
    weekday = cursor.accept_key(WEEKDAY_WORDS)
    if weekday is None:
        return None
    relation = relation or cursor.accept_word("closest", "nearest", "after", "before")
    cursor.accept_word("to")
    origin_days = parse_simple_days(cursor) if relation else None
    if not origin_days:
        return None
    origin = origin_days[0].resolve_from(cursor.today)
    week_count = abs(position or 1)
    if relation == "before":
        search_start = origin - week_count * _ONE_WEEK
    elif relation == "after":
        search_start = origin + _ONE_DAY + (week_count - 1) * _ONE_WEEK
    elif position is None:
        search_start = origin - 3 * _ONE_DAY
    else:
        return None
    return [make_fixed_day(find_next_weekday(weekday, search_start))]


def _parse_counted_days(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "3 Fridays from now" or "in 5 business days". Holidays count as business days."""
    has_in_prefix = cursor.accept_word("in")
    count = parse_cardinal(cursor)
    if not count:
        return None
    weekday = WEEKDAY_WORDS.get(cursor.peek_word().removesuffix("s"))
    if weekday is not None and cursor.consume_word().endswith("days"):
        day = find_next_weekday(weekday, cursor.today + _ONE_DAY) + (count - 1) * _ONE_WEEK
    elif cursor.accept_word("business", "working", "work") and cursor.accept_word("days", "day"):
        week_count, day_index = divmod(count - 1, len(cursor.working_days))
        next_days = sorted(
            find_next_weekday(weekday, cursor.today + _ONE_DAY) for weekday in cursor.working_days
        )
        day = next_days[day_index] + week_count * _ONE_WEEK
    else:
        return None
    has_suffix = cursor.accept_sequence("from", "now") or cursor.accept_sequence("from", "today")
    return [make_fixed_day(day)] if has_suffix or has_in_prefix else None


def _parse_week_of_month(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "the last weekend of October" or "the first week of March on Friday"."""
    start_index = cursor.index
    cursor.accept_word("the")
    position = parse_position(cursor)
    noun = cursor.accept_word("week", "weekend")
    month = parse_month(cursor) if noun and cursor.accept_word("of", "in") else None
    if not position or month is None:
        return None
    if noun == "week":
        cursor.accept_word("on", ",")
        weekday = cursor.accept_key(WEEKDAY_WORDS)
        if weekday is None:
            return None
        return [make_position_day(cursor.get_source_text(start_index), position, weekday, month)]
    # Both days of the weekend are in the month.
    weekday = SATURDAY if position > 0 else SUNDAY
    day = make_position_day(cursor.get_source_text(start_index), position, weekday, month)
    sunday = find_next_weekday(SUNDAY, day.resolve_from(cursor.today))
    return [make_fixed_day(sunday - _ONE_DAY), make_fixed_day(sunday)]


def _parse_consecutive_weekdays(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse the "Monday and Tuesday" of an absence as a range."""
    title_text = cursor.get_source_text(0)
    weekday = cursor.accept_key(WEEKDAY_WORDS)
    if weekday is None or not cursor.accept_word("and", "&") or not is_absence(title_text):
        return None
    if cursor.accept_key(WEEKDAY_WORDS) != (weekday + 1) % 7 or not cursor.is_at_end():
        return None
    first_day = find_next_weekday(weekday, cursor.today)
    return [make_fixed_day(first_day), make_fixed_day(first_day + _ONE_DAY)]


def _parse_workweek(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "the week of March 8", "all next week" or "rest of the week" as a range to Friday.

    "Next week" alone matches only after an absence, as in "OOO next week".
    """
    start_index = cursor.index
    cursor.accept_word("for")
    cursor.accept_word("the")
    if any(cursor.accept_sequence(*words) for words in _WEEK_PREFIXES):
        days = parse_simple_days(cursor)
        if not days or len(days) > 1:
            return None
        # A Sunday is the first day of the following workweek.
        monday = get_week_start(days[0].resolve_from(cursor.today) + _ONE_DAY)
        return [make_fixed_day(monday), make_fixed_day(find_next_weekday(FRIDAY, monday))]
    if cursor.accept_word("all") or cursor.accept_sequence("rest", "of"):
        week_start = cursor.try_parsers(parse_week, _parse_current_week)
    else:
        week_start = parse_week(cursor)
        if week_start and not is_absence(cursor.get_source_text(0, start_index)):
            return None
    if week_start is None:
        return None
    first_day = cursor.today if week_start == get_week_start(cursor.today) else week_start
    last_day = max(first_day, find_next_weekday(FRIDAY, week_start))
    return [make_fixed_day(first_day), make_fixed_day(last_day)]


def _parse_current_week(cursor: TokenCursor) -> date | None:
    cursor.accept_word("the", "my")
    return get_week_start(cursor.today) if cursor.accept_word("week") else None
