"""Resolves the clauses of a phrase to a start, an end and a recurrence rule."""

from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

lazy from dateutil.rrule import rrulestr

from tactful.calendar_store.errors import ErrorCode, PhraseError
from tactful.calendar_store.phrases.grammar.clauses import (
    AllDayFlag,
    ClauseSet,
    EndDay,
    EndTime,
    OffsetFromNow,
)
from tactful.calendar_store.phrases.grammar.days import DayExpression
from tactful.calendar_store.phrases.grammar.durations import DurationExpression
from tactful.calendar_store.phrases.grammar.keywords import START_KEYWORDS
from tactful.calendar_store.phrases.grammar.recurrence import RecurrencePattern
from tactful.calendar_store.phrases.grammar.times import DayPeriod, TimeRange
from tactful.calendar_store.phrases.hours import (
    count_minutes_until,
    has_ambiguous_end,
    is_in_period,
    resolve_start_minutes,
)
from tactful.calendar_store.phrases.series_end import (
    DAYS_IN_52_WEEKS,
    MISSING_START_TIME_REASON,
    build_rrule,
)
from tactful.calendar_store.phrases.timing_clauses import select_timing_clauses
from tactful.calendar_store.phrases.units import MINUTES_PER_DAY, MINUTES_PER_HALF_DAY, TimeUnit

_DEFAULT_DURATION = timedelta(hours=1)
_MAX_OVERNIGHT_DURATION = timedelta(hours=18)
_ONE_DAY = timedelta(days=1)
# "Mar 5 to Mar 3" is more likely a typo than a range of almost a year.
_REVERSED_RANGE_DAY_COUNTS = range(336, 365)
_NEXT_MORNING_TITLE_WORDS = frozenset({"breakfast", "wake", "morning"})
# A start that passed at most this long ago means an event in progress, with and without "today".
_MAX_RECENT_AGE = timedelta(minutes=30)
_MAX_UNDATED_AGE = timedelta(minutes=5)
# "Today 9:00" means pm once the am time is this old. Until then, both are plausible.
_MIN_AGE_FOR_PM = timedelta(hours=2)


class PhraseTiming(NamedTuple):
    """When an event occurs. Without an explicit duration, `end` is the default."""

    start: date
    end: date
    rrule: str | None
    has_explicit_duration: bool


def resolve_timing(
    clause_set: ClauseSet, now: datetime, title: str, clock_hours: int = 12
) -> PhraseTiming | None:
    """Return None if the phrase has no date or time. `title` and `clock_hours` decide am or pm."""
    return _TimingResolver(clause_set, now, title, clock_hours).resolve_timing()


class _TimingResolver:
    def __init__(self, clause_set: ClauseSet, now: datetime, title: str, clock_hours: int) -> None:
        self._clock_hours = clock_hours
        self._clause_set = clause_set
        self._clauses = select_timing_clauses(clause_set, now, title)
        self._now = now
        self._current_minute = now.replace(second=0, microsecond=0)
        self._today = now.date()
        self._title_words = set(title.lower().split())

    def resolve_timing(self) -> PhraseTiming | None:
        start = self._resolve_start()
        if start is None:
            return None
        explicit_end: date | None
        end: date
        if isinstance(start, datetime):
            explicit_end = self._resolve_timed_end(start)
            end = explicit_end or self._add_exact_time(start, _DEFAULT_DURATION)
        else:
            explicit_end = self._resolve_all_day_end(start)
            end = explicit_end or start + _ONE_DAY
        return PhraseTiming(
            start=start,
            end=end,
            rrule=self._resolve_rrule(start),
            has_explicit_duration=explicit_end is not None,
        )

    def _resolve_start(self) -> date | None:
        clause_set = self._clause_set
        clauses = self._clauses
        offset = clause_set.get_unique_value(OffsetFromNow)
        is_all_day = clause_set.has_value(AllDayFlag)
        if is_all_day and (clauses.time_range or offset):
            reason = "an all-day event cannot have a time"
            raise clause_set.make_error(reason, AllDayFlag, TimeRange, OffsetFromNow)
        if offset and clauses.start_day:
            reason = "specify only one start"
            code = ErrorCode.DUPLICATE_CLAUSE
            raise clause_set.make_error(reason, DayExpression, OffsetFromNow, code=code)
        if offset:
            return self._add_exact_time(self._current_minute, offset.delta)
        if clauses.time_range:
            return self._resolve_timed_start(clauses.time_range)
        if clauses.start_day or clauses.end_day or clauses.pattern or is_all_day:
            return self._find_first_day(self._compute_range_base_date())
        if clauses.duration:
            reason = "add a start date or time"
            raise clause_set.make_error(reason, DurationExpression, code=ErrorCode.MISSING_TIME)
        return None

    def _resolve_rrule(self, start: date) -> str | None:
        pattern = self._clauses.pattern
        if pattern is None:
            return None
        if not self._clause_set.has_value(RecurrencePattern):
            return pattern.to_rrule()  # implied by "Mon-Fri", whose end day is not a limit
        return build_rrule(self._clause_set, pattern, start)

    def _compute_range_base_date(self) -> date:
        """In "July 1 - July 14, 2028", the year of the end also applies to the start."""
        start_day = self._clauses.start_day
        end_day = self._clauses.end_day
        if not start_day or not end_day or self._clauses.pattern or start_day.weekday is not None:
            return self._today
        end_date = end_day.resolve_from(self._today)
        return max(self._today, end_date - timedelta(days=DAYS_IN_52_WEEKS))

    def _find_first_day(self, base_date: date) -> date:
        """Return the first date from `base_date` on that matches the start day and the pattern."""
        start_day = self._clauses.start_day
        pattern = self._clauses.pattern
        first_day = start_day.resolve_from(base_date) if start_day else base_date
        if pattern is None:
            return first_day
        is_weekday = start_day is not None and start_day.weekday is not None
        if is_weekday and pattern.unit in (TimeUnit.MONTH, TimeUnit.YEAR):
            reason = "specify the week, as in 'first Monday'"
            raise self._clause_set.make_error(reason, DayExpression, RecurrencePattern)
        if start_day and not pattern.has_day_filter and self._is_day_filter(pattern, start_day):
            reason = "this day does not fit the frequency; add 'starting' if the series begins then"
            raise self._clause_set.make_error(reason, DayExpression, RecurrencePattern)
        if not pattern.has_day_filter:
            return first_day
        rrule = pattern._replace(interval=1).to_rrule()
        matches = rrulestr(rrule, dtstart=datetime.combine(first_day, time()))
        first_match = next(iter(matches), datetime.max).date()
        if start_day and first_match != first_day and not self._has_start_keyword():
            reason = "this date is not in the series; add 'starting' if the series begins then"
            raise self._clause_set.make_error(reason, DayExpression, RecurrencePattern)
        return first_match

    def _is_day_filter(self, pattern: RecurrencePattern, start_day: DayExpression) -> bool:
        """Detect "daily Sunday" and "yearly on the 3rd", whose day repeats in a different unit."""
        if self._has_start_keyword() or pattern.unit is TimeUnit.MONTH:
            return False
        if start_day.weekday is not None:
            return pattern.unit is TimeUnit.DAY
        return self._clause_set.has_day_without_month()

    def _has_start_keyword(self) -> bool:
        """Return whether the day is a lower bound, as in "starting March 3" or "March 3-20"."""
        clause_set = self._clause_set
        return clause_set.has_value(EndDay) or any(
            clause_set.cursor.get_word(clause.start_index) in START_KEYWORDS
            for clause in clause_set.clauses
            if clause.has_value(DayExpression)
        )

    def _add_exact_time(self, start: datetime, elapsed_time: timedelta) -> datetime:
        return (start.astimezone(UTC) + elapsed_time).astimezone(self._clauses.zone)

    def _normalize_wall_time(self, value: datetime) -> datetime:
        """Move a time that is in a DST gap to the equivalent time after the gap."""
        return self._add_exact_time(value, timedelta())

    def _make_datetime(self, day: date, total_minutes: int) -> datetime:
        return datetime.combine(day, time(), self._clauses.zone) + timedelta(minutes=total_minutes)

    def _make_reversed_span_error(self, *value_types: type) -> PhraseError:
        reason = "it ends before it starts"
        return self._clause_set.make_error(reason, *value_types, code=ErrorCode.END_BEFORE_START)

    def _resolve_timed_start(self, time_range: TimeRange) -> datetime:
        clause_set = self._clause_set
        start_day = self._clauses.start_day
        pattern = self._clauses.pattern
        start_minutes = self._resolve_start_minutes(time_range)
        if start_minutes is None:
            raise clause_set.make_error("add am or pm", TimeRange, code=ErrorCode.AMBIGUOUS_HOUR)
        day_period = None if self._clauses.end_day else self._clauses.day_period
        if day_period and not is_in_period(time_range.start, day_period):
            raise clause_set.make_error("these are different times of day", DayPeriod, TimeRange)
        if (
            pattern
            and pattern.unit is TimeUnit.HOUR
            and time_range.end
            and count_minutes_until(start_minutes, time_range.end) > pattern.interval * 60
        ):
            reason = "an hourly series cannot be limited to a range of hours"
            raise clause_set.make_error(reason, RecurrencePattern, TimeRange)
        if start_minutes >= MINUTES_PER_DAY and pattern and pattern.has_day_filter:
            reason = "this is after midnight; specify the following day with an am time"
            code = ErrorCode.AMBIGUOUS_HOUR
            raise clause_set.make_error(reason, RecurrencePattern, TimeRange, code=code)
        base_date = self._today if start_day else self._now.astimezone(self._clauses.zone).date()
        start = self._make_datetime(self._find_first_day(base_date), start_minutes)
        has_explicit_date = start_day is not None and start_day.weekday is None
        max_age = timedelta() if start_day or pattern else _MAX_UNDATED_AGE
        if not has_explicit_date and start < self._current_minute - max_age:
            start = self._make_datetime(self._find_first_day(base_date + _ONE_DAY), start_minutes)
        if self._normalize_wall_time(start).time() != start.time():
            reason = f"a daylight saving change skips that time on {start.date()}"
            raise clause_set.make_error(reason, TimeRange)
        return start

    def _resolve_start_minutes(self, time_range: TimeRange) -> int | None:
        """Like `resolve_start_minutes`, but consider whether today's am time has passed."""
        clauses = self._clauses
        start = time_range.start
        start_minutes = resolve_start_minutes(time_range, clauses.day_period, self._title_words)
        am_minutes = start.total_minutes
        pm_minutes = am_minutes + MINUTES_PER_HALF_DAY
        if start_minutes == pm_minutes or not self._is_ambiguous_today(time_range):
            return start_minutes
        am_elapsed_time = self._current_minute - self._make_datetime(self._today, am_minutes)
        pm_elapsed_time = self._current_minute - self._make_datetime(self._today, pm_minutes)
        max_elapsed_time = _MAX_RECENT_AGE if clauses.start_day else _MAX_UNDATED_AGE
        if am_elapsed_time < timedelta() or pm_elapsed_time > max_elapsed_time:
            return start_minutes
        if am_elapsed_time <= max_elapsed_time:
            return am_minutes
        is_24_hour_time = self._clock_hours == 24 and not start.is_number_only
        if start_minutes is not None:
            if is_24_hour_time or self._title_words & _NEXT_MORNING_TITLE_WORDS:
                return am_minutes
            if not clauses.start_day:  # tonight or tomorrow morning
                return None if start.is_number_only else am_minutes
            if am_elapsed_time < _MIN_AGE_FOR_PM:
                return None
        return pm_minutes

    def _is_ambiguous_today(self, time_range: TimeRange) -> bool:
        """Return whether a time is for today, and no other clause implies am or pm."""
        clauses = self._clauses
        start = time_range.start
        has_weekday = clauses.start_day is not None and clauses.start_day.weekday is not None
        if time_range.end or clauses.day_period or clauses.pattern or has_weekday:
            return False
        is_today = self._find_first_day(self._today) == self._today
        return is_today and start.is_ambiguous and start.hour < 12

    def _resolve_timed_end(self, start: datetime) -> datetime | None:
        clauses = self._clauses
        time_range = clauses.time_range
        if clauses.end_day and not clauses.pattern:
            return self._resolve_multi_day_end(start, clauses.end_day)
        if time_range and time_range.end:
            if has_ambiguous_end(time_range):
                reason = "add am or pm to the end time"
                code = ErrorCode.AMBIGUOUS_HOUR
                raise self._clause_set.make_error(reason, TimeRange, EndTime, code=code)
            start_minutes = start.hour * 60 + start.minute
            wall_duration = timedelta(minutes=count_minutes_until(start_minutes, time_range.end))
            end = start + wall_duration
            if wall_duration > _MAX_OVERNIGHT_DURATION and end.date() > start.date():
                raise self._make_reversed_span_error(TimeRange, EndTime)
            return self._normalize_wall_time(end)
        duration = clauses.duration
        if duration is None:
            return None
        if duration.is_exact and not duration.month_count:
            return self._add_exact_time(start, duration.delta)
        return duration.add_to(start)

    def _resolve_multi_day_end(self, start: datetime, end_day: DayExpression) -> datetime:
        span_types = (DayExpression, EndDay, TimeRange, EndTime)
        end_time = self._clause_set.get_unique_value(EndTime)
        end_minutes = None
        if end_time:
            end_minutes = resolve_start_minutes(TimeRange(end_time.clock_time), None, frozenset())
        if end_minutes is None:
            reason = "specify a time for both days, or add 'daily'"
            raise self._clause_set.make_error(reason, *span_types)
        end = self._make_datetime(end_day.resolve_from(start.date()), end_minutes)
        if end <= start:
            raise self._make_reversed_span_error(*span_types)
        return end

    def _resolve_all_day_end(self, start: date) -> date | None:
        """Return the exclusive end date, or None if the phrase has no end."""
        end_day = self._clauses.end_day
        duration = self._clauses.duration
        if end_day and not self._clauses.pattern:
            last_day = end_day.resolve_from(start if end_day.weekday is None else start + _ONE_DAY)
            if last_day < start or (last_day - start).days in _REVERSED_RANGE_DAY_COUNTS:
                raise self._make_reversed_span_error(DayExpression, EndDay)
            return last_day + _ONE_DAY
        if duration is None:
            return None
        if duration.is_exact or duration.delta.seconds:
            raise self._clause_set.make_error(
                MISSING_START_TIME_REASON, DurationExpression, code=ErrorCode.MISSING_TIME
            )
        if duration.smallest_unit is TimeUnit.NIGHT:
            return duration.add_to(start) + _ONE_DAY  # three nights span four days
        return duration.add_to(start)
