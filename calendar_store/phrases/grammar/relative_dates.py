"""Dates relative to today: tomorrow, next Tue, this weekend, in two weeks."""

from datetime import date, timedelta

from tactful.calendar_store.datetimes import WEEKDAY_NAMES
from tactful.calendar_store.errors import ErrorCode
from tactful.calendar_store.phrases.grammar.dates import parse_calendar_dates, parse_month
from tactful.calendar_store.phrases.grammar.days import (
    PERIOD_OFFSETS,
    WEEKDAY_WORDS,
    DayExpression,
    find_next_weekday,
    get_month_end,
    get_week_start,
    make_calendar_day,
    make_fixed_day,
    parse_weekday_name,
)
from tactful.calendar_store.phrases.grammar.durations import (
    UNIT_WORDS,
    DurationExpression,
    accept_future_suffix,
    accept_past_suffix,
    make_duration,
    parse_duration_expression,
)
from tactful.calendar_store.phrases.grammar.times import (
    APPROXIMATION_WORDS,
    RANGE_SEPARATORS,
    parse_explicit_time_range,
    parse_time_range,
)
from tactful.calendar_store.phrases.grammar.tokens import (
    TokenCursor,
    make_phrase_error,
)
from tactful.calendar_store.phrases.units import SUNDAY, TimeUnit
lazy from tactful.calendar_store.phrases.grammar.title_hints import is_absence

DAY_OFFSETS = frozendict(yesterday=-1, today=0, tomorrow=1)

_CURRENT_WEEKEND_PREFIXES = (("over", "the"), ("this", "coming"))
_ONE_DAY = timedelta(days=1)
_ONE_WEEK = timedelta(weeks=1)


def parse_simple_days(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse any relative or calendar date, or the first and last day of a range."""
    return cursor.try_parsers(
        _parse_adjacent_day, parse_calendar_dates, _parse_offset_day, _parse_weekday, _parse_weekend
    )


def parse_week(cursor: TokenCursor) -> date | None:
    """Parse "next week", "in 2 weeks" or "2 weeks from now", and return the Monday of that week."""
    cursor.accept_word("of", "from")
    current_week = get_week_start(cursor.today)
    if any(cursor.accept_sequence(*words, "week", "after", "next") for words in ((), ("the",))):
        return current_week + 2 * _ONE_WEEK
    week_offset = cursor.accept_key(PERIOD_OFFSETS)
    if week_offset is not None:
        return current_week + week_offset * _ONE_WEEK if cursor.accept_word("week") else None
    has_in_prefix = cursor.accept_word("in")
    duration = parse_duration_expression(cursor)
    if not (cursor.accept_sequence("from", "now") or has_in_prefix):
        return None
    if duration and duration.smallest_unit is TimeUnit.WEEK:
        return duration.add_to(current_week)
    return None


def parse_period_start(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "next week" or "in June" as the first day of that period."""
    if cursor.accept_sequence("next", "week"):
        return [make_fixed_day(get_week_start(cursor.today) + _ONE_WEEK)]
    cursor.accept_word("in")
    month = parse_month(cursor)
    return [month] if month else None


def parse_period_end(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse a month after "through" as its last day."""
    month = parse_month(cursor) if cursor.peek_word(-1) in ("through", "thru") else None
    if month is None:
        return None
    return [DayExpression(lambda base_date: get_month_end(month.resolve_from(base_date)))]


def _peek_week_of_range(cursor: TokenCursor, first_weekday: int) -> date | None:
    """Look ahead for the week of "Mon-Fri next week", which also applies to the first weekday."""
    start_index = cursor.index
    week_start = None
    if cursor.accept_any(RANGE_SEPARATORS):
        last_weekday = parse_weekday_name(cursor)
        if last_weekday is not None and last_weekday > first_weekday:
            week_start = parse_week(cursor)
    cursor.index = start_index
    return week_start


def _parse_weekday(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "Friday", "next Friday", "Friday next week", "Friday after next" or "Fri 8 Jan"."""
    start_index = cursor.index
    week_start = cursor.try_parsers(parse_week)
    if week_start:
        cursor.accept_word("on", ",", "from")
    week_offset = _parse_weekday_offset(cursor)
    excludes_today = cursor.accept_word("coming") or cursor.accept_sequence("the", "coming")
    weekday = parse_weekday_name(cursor)
    if weekday is None:
        return None
    days = cursor.try_parsers(
        _parse_dates_after_weekday, lambda cursor: _parse_day_number(cursor, weekday)
    )
    if days:
        source_text = cursor.get_source_text(start_index)
        return [_require_weekday(days[0], weekday, source_text), *days[1:]]
    if cursor.peek_word() == "," and cursor.can_parse(parse_week, 1):
        cursor.consume_word()
    week_start = (
        week_start or cursor.try_parsers(parse_week) or _peek_week_of_range(cursor, weekday)
    )
    if week_start:
        search_start = week_start
    elif cursor.accept_sequence("after", "next"):
        search_start = get_week_start(cursor.today) + 2 * _ONE_WEEK
    elif excludes_today:
        search_start = cursor.today + _ONE_DAY
    elif week_offset is None:
        return [DayExpression(lambda base_date: find_next_weekday(weekday, base_date), weekday)]
    elif week_offset > 0:
        search_start = get_week_start(cursor.today) + _ONE_WEEK
    else:
        search_start = cursor.today + week_offset * _ONE_WEEK
    return [make_fixed_day(find_next_weekday(weekday, search_start))]


def _parse_weekday_offset(cursor: TokenCursor) -> int | None:
    """Parse the "next" or "this past" before a weekday."""
    if (cursor.peek_word(2), cursor.peek_word(3)) == ("after", "next"):
        cursor.accept_word("the")
    return -1 if cursor.accept_sequence("this", "past") else cursor.accept_key(PERIOD_OFFSETS)


def _parse_dates_after_weekday(cursor: TokenCursor) -> list[DayExpression] | None:
    if cursor.accept_word("("):
        days = parse_calendar_dates(cursor)
        return days if cursor.accept_word(")") else None
    cursor.accept_word(",")
    return parse_calendar_dates(cursor)


def _parse_day_number(cursor: TokenCursor, weekday: int) -> list[DayExpression] | None:
    """Parse the number of "Friday 22" as a day of the month, unless it is an hour."""
    word = cursor.peek_word()
    if not (word.isdecimal() and len(word) <= 2 and 0 < int(word) <= 31):
        return None
    if cursor.can_parse(parse_explicit_time_range) or cursor.peek_word(1) in UNIT_WORDS:
        return None
    source_text = cursor.get_source_text(cursor.index - 1, cursor.index + 1)
    cursor.consume_word()
    day = make_calendar_day(source_text, int(word), None)
    has_preposition = cursor.peek_word() in ("at", "from", "between", ",", "@")
    if cursor.can_parse(parse_time_range, 1 if has_preposition else 0):
        return [day]
    if cursor.peek_word():
        return None
    if int(word) > 12:
        return [day]
    next_date = day.resolve_from(cursor.today)
    if next_date.weekday() == weekday and next_date < cursor.today + 2 * _ONE_WEEK:
        reason = "this is a day or an hour; add the month, am or pm"
        raise make_phrase_error(source_text, reason, ErrorCode.AMBIGUOUS_HOUR)
    return None


def _require_weekday(day: DayExpression, weekday: int, source_text: str) -> DayExpression:
    """Wrap `day` so that resolving it raises `PhraseError` unless it falls on `weekday`."""

    def resolve_date(base_date: date) -> date:
        resolved_date = day.resolve_from(base_date)
        if resolved_date.weekday() != weekday:
            actual_weekday = WEEKDAY_NAMES[resolved_date.weekday()]
            raise make_phrase_error(source_text, f"{resolved_date} is a {actual_weekday}")
        return resolved_date

    return DayExpression(resolve_from=resolve_date)


def _parse_weekend(cursor: TokenCursor) -> list[DayExpression] | None:
    is_current = any(cursor.accept_sequence(*words) for words in _CURRENT_WEEKEND_PREFIXES)
    if not is_current and cursor.peek_word(-1) in ("on", "at"):
        is_current = cursor.accept_sequence("the")
    week_offset = 0 if is_current else cursor.accept_key(PERIOD_OFFSETS)
    if week_offset is None or not cursor.accept_word("weekend"):
        return None
    sunday = find_next_weekday(SUNDAY, cursor.today) + week_offset * _ONE_WEEK
    return [make_fixed_day(sunday - _ONE_DAY), make_fixed_day(sunday)]


def _parse_adjacent_day(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "yesterday", "today" or "tomorrow"."""
    if cursor.peek_word(1) == "today":
        cursor.accept_word("later")
    day_offset = cursor.accept_key(DAY_OFFSETS)
    if day_offset is None:
        return None
    return [make_fixed_day(cursor.today + timedelta(days=day_offset))]


def _parse_offset_day(cursor: TokenCursor) -> list[DayExpression] | None:
    """Parse "in 3 days", "two weeks ago", "a week from Friday" or "the day after tomorrow"."""
    start_index = cursor.index
    has_in_prefix = cursor.accept_word("in", "within")
    if has_in_prefix:
        cursor.accept_any(APPROXIMATION_WORDS)
    offset = _parse_whole_day_offset(cursor)
    if offset is None:
        return None
    if accept_future_suffix(cursor) or has_in_prefix:
        return [make_fixed_day(_parse_future_suffix(cursor, offset))]
    if accept_past_suffix(cursor):
        return [make_fixed_day(offset.add_to(cursor.today, sign=-1))]
    preposition = cursor.accept_word("after", "before")
    if not preposition and offset.smallest_unit is TimeUnit.WEEK:
        preposition = cursor.accept_word("from", "on")
    # "Vacation 5 days from Friday" may also be a duration.
    if not preposition and not is_absence(cursor.get_source_text(0, start_index)):
        preposition = cursor.accept_word("from")
    if not preposition:
        return None
    origin_days = cursor.try_parsers(_parse_adjacent_day, _parse_weekday, parse_calendar_dates)
    if not origin_days:
        return None
    origin = origin_days[0].resolve_from(cursor.today)
    return [make_fixed_day(offset.add_to(origin, sign=-1 if preposition == "before" else 1))]


def _parse_whole_day_offset(cursor: TokenCursor) -> DurationExpression | None:
    if cursor.accept_sequence("the", "day") or cursor.accept_word("day"):
        has_direction = cursor.peek_word() in ("after", "before")
        return make_duration(1, TimeUnit.DAY) if has_direction else None
    offset = parse_duration_expression(cursor)
    if offset is None or offset.is_exact or offset.delta.seconds:
        return None
    return offset


def _parse_future_suffix(cursor: TokenCursor, offset: DurationExpression) -> date:
    """Consume the optional end of "in 2 weeks' time on Friday", and return the date."""
    cursor.accept_word("'")
    cursor.accept_word("time")
    if offset.smallest_unit is TimeUnit.WEEK:
        weekday = cursor.try_parsers(_parse_on_weekday)
        if weekday is not None:
            return find_next_weekday(weekday, offset.add_to(get_week_start(cursor.today)))
    return offset.add_to(cursor.today)


def _parse_on_weekday(cursor: TokenCursor) -> int | None:
    cursor.accept_word("on")
    return cursor.accept_key(WEEKDAY_WORDS)
