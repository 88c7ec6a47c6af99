"""Selects the one day, time range, zone and duration of a phrase, and rejects conflicting ones."""

from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from tactful.calendar_store.errors import ErrorCode
from tactful.calendar_store.phrases.grammar.clauses import (
    ClauseSet,
    EndDay,
    EndTime,
    OffsetFromNow,
)
from tactful.calendar_store.phrases.grammar.day_periods import DefaultHour
from tactful.calendar_store.phrases.grammar.days import WEEKDAY_WORDS, DayExpression
from tactful.calendar_store.phrases.grammar.durations import DurationExpression
from tactful.calendar_store.phrases.grammar.recurrence import RecurrencePattern
from tactful.calendar_store.phrases.grammar.times import ClockTime, DayPeriod, TimeRange
from tactful.calendar_store.phrases.grammar.weekday_lists import expand_weekday_range
from tactful.calendar_store.phrases.grammar.zones import ZoneExpression
from tactful.calendar_store.phrases.series_end import MISSING_START_TIME_REASON, is_series_duration
from tactful.calendar_store.phrases.units import FRIDAY, MONDAY, TimeUnit
lazy from tactful.calendar_store.phrases.grammar.title_hints import is_absence

_DEFAULT_PERIOD_HOURS = frozendict(
    {DayPeriod.MORNING: 9, DayPeriod.AFTERNOON: 14, DayPeriod.EVENING: 18, DayPeriod.NIGHT: 20}
)
# The start and end hours of an absence, such as "OOO Friday afternoon".
_PERIOD_SPANS = frozendict(zip(DayPeriod, ((8, 12), (12, 18), (18, 22), (18, 24)), strict=True))
_LAST_MINUTE = ClockTime(hour=23, minute=59)
_MAX_WEEKDAY_CODE_LENGTH = 2


class TimingClauses(NamedTuple):
    """The values that determine when an event occurs. `duration` is that of one occurrence."""

    start_day: DayExpression | None
    end_day: DayExpression | None
    pattern: RecurrencePattern | None
    day_period: DayPeriod | None
    time_range: TimeRange | None
    zone: tzinfo | None
    duration: DurationExpression | None


def select_timing_clauses(clause_set: ClauseSet, now: datetime, title: str) -> TimingClauses:
    """Raises `PhraseError` if `clause_set` specifies a value twice."""
    start_day = _select_start_day(clause_set, now.date())
    end_clause = clause_set.get_unique_value(EndDay)
    end_day = end_clause.day if end_clause else None
    pattern = clause_set.get_unique_value(RecurrencePattern)
    day_periods = clause_set.list_values(DayPeriod)
    if end_day or len(set(day_periods)) == 1:  # "Friday evening to Sunday morning" has two periods
        day_period = next(iter(day_periods), None)
    else:
        day_period = clause_set.get_unique_value(DayPeriod)
    time_range = _select_time_range(clause_set, day_period, now, title)
    zone = _select_zone(clause_set, now)
    if not pattern and time_range and (weekdays := _list_series_weekdays(clause_set)):
        pattern = RecurrencePattern(TimeUnit.WEEK, weekdays=weekdays)
        start_day = None
        end_day = None
    has_end = bool((time_range and time_range.end) or (end_day and not pattern))
    return TimingClauses(
        start_day=start_day,
        end_day=end_day,
        pattern=pattern,
        day_period=day_period,
        time_range=time_range,
        zone=zone,
        duration=_select_duration(clause_set, pattern, has_end=has_end),
    )


def _select_start_day(clause_set: ClauseSet, today: date) -> DayExpression | None:
    """Several days are allowed if they agree. A date takes precedence over a weekday."""
    days = sorted(clause_set.list_values(DayExpression), key=lambda day: day.weekday is not None)
    if len(days) > 1:
        start_date = days[0].resolve_from(today)
        if any(day.resolve_from(start_date) != start_date for day in days[1:]):
            raise clause_set.make_error(
                "these are different days", DayExpression, code=ErrorCode.DUPLICATE_CLAUSE
            )
    return days[0] if days else None


def _select_time_range(
    clause_set: ClauseSet, day_period: DayPeriod | None, now: datetime, title: str
) -> TimeRange | None:
    time_range = clause_set.get_unique_value(TimeRange)
    end_time = clause_set.get_unique_value(EndTime)
    if time_range and time_range.end and end_time:
        raise clause_set.make_error(
            "specify only one end", TimeRange, EndTime, code=ErrorCode.DUPLICATE_CLAUSE
        )
    if time_range is None and day_period:
        time_range = _make_period_range(clause_set, day_period, title)
    if time_range is None:
        return _make_range_from_now(clause_set, end_time, now) if end_time else None
    if clause_set.has_value(OffsetFromNow):
        raise clause_set.make_error(
            "specify only one start",
            TimeRange,
            DayPeriod,
            OffsetFromNow,
            code=ErrorCode.DUPLICATE_CLAUSE,
        )
    if end_time:
        return TimeRange(start=time_range.start, end=end_time.clock_time)
    if time_range.start.is_end_of_day and now.hour >= time_range.start.hour:
        days = clause_set.list_values(DayExpression)
        is_today = all(day.resolve_from(now.date()) == now.date() for day in days)
        if is_today and not clause_set.has_value(RecurrencePattern):
            return TimeRange(start=_LAST_MINUTE)
    return time_range


def _make_period_range(clause_set: ClauseSet, day_period: DayPeriod, title: str) -> TimeRange:
    """An absence lasts for the whole period. Any other event starts at its default hour."""
    default_hours = clause_set.list_values(DefaultHour)
    if default_hours:
        return TimeRange(start=ClockTime(hour=default_hours[0].hour))
    if is_absence(title) and not clause_set.has_value(DurationExpression):
        start_hour, end_hour = _PERIOD_SPANS[day_period]
        return TimeRange(start=ClockTime(hour=start_hour), end=ClockTime(hour=end_hour))
    return TimeRange(start=ClockTime(hour=_DEFAULT_PERIOD_HOURS[day_period]))


def _make_range_from_now(clause_set: ClauseSet, end_time: EndTime, now: datetime) -> TimeRange:
    """An end without a start, as in "busy until 5pm", starts now."""
    if clause_set.has_value(DayExpression, EndDay, RecurrencePattern):
        raise clause_set.make_error(MISSING_START_TIME_REASON, EndTime, code=ErrorCode.MISSING_TIME)
    offset = clause_set.get_unique_value(OffsetFromNow)
    start = now + (offset.delta if offset else timedelta())
    return TimeRange(start=ClockTime(hour=start.hour, minute=start.minute), end=end_time.clock_time)


def _select_zone(clause_set: ClauseSet, now: datetime) -> tzinfo | None:
    zone_expression = clause_set.get_unique_value(ZoneExpression)
    if zone_expression is None or zone_expression.zone is None:
        return now.tzinfo
    # CST means China Standard Time to a user whose own zone is abbreviated CST.
    abbreviation = zone_expression.abbreviation
    is_user_zone = abbreviation == now.tzname() and abbreviation != "GMT"
    return now.tzinfo if is_user_zone else zone_expression.zone


def _list_series_weekdays(clause_set: ClauseSet) -> tuple[int, ...]:
    """Return the weekdays of "Mon-Fri" or "M-Th", which with a time are a weekly series."""
    weekdays = clause_set.list_unanchored_weekdays()
    if len(weekdays) != 2 or not clause_set.has_value(EndDay) or clause_set.has_value(EndTime):
        return ()
    if not all(duration.is_exact for duration in clause_set.list_values(DurationExpression)):
        return ()
    has_codes = any(
        token.word in WEEKDAY_WORDS and token.end - token.start <= _MAX_WEEKDAY_CODE_LENGTH
        for token in clause_set.cursor.tokens
    )
    if not has_codes and weekdays != [MONDAY, FRIDAY]:
        return ()
    return tuple(sorted(expand_weekday_range(*weekdays)))


def _select_duration(
    clause_set: ClauseSet, pattern: RecurrencePattern | None, *, has_end: bool
) -> DurationExpression | None:
    durations = [
        duration
        for duration in clause_set.list_values(DurationExpression)
        if not is_series_duration(duration, pattern)
    ]
    if not durations:
        return None
    if has_end or len(durations) > 1:
        raise clause_set.make_error(
            "specify only one end or one duration",
            DurationExpression,
            TimeRange,
            EndTime,
            EndDay,
            code=ErrorCode.DUPLICATE_CLAUSE,
        )
    if not durations[0].delta and not durations[0].month_count:
        raise clause_set.make_error(
            "the duration is zero", DurationExpression, code=ErrorCode.END_BEFORE_START
        )
    return durations[0]
