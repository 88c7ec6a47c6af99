"""Parses events, dates, times, durations and recurrence rules from English text.

Every function raises `PhraseError`, quoting the offending words, for text that it cannot parse.
`now` is in the user's zone, and `date_order` is "dmy", "mdy" or "ymd".
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, time, timedelta
from math import ceil
from typing import NamedTuple

from tactful.calendar_store.datetimes import to_date, to_datetime
from tactful.calendar_store.errors import ErrorCode, PhraseError
from tactful.calendar_store.models import Attendee, EventDraft
from tactful.calendar_store.phrases.grammar.compound_dates import parse_days
from tactful.calendar_store.phrases.grammar.dates import parse_month
from tactful.calendar_store.phrases.grammar.days import (
    MONTH_WORDS,
    PERIOD_OFFSETS,
    DayExpression,
    make_fixed_day,
)
from tactful.calendar_store.phrases.grammar.durations import (
    UNIT_WORDS,
    DurationExpression,
    make_duration,
    parse_duration_expression,
)
from tactful.calendar_store.phrases.grammar.times import (
    ClockTime,
    convert_to_24_hour,
    parse_clock_time,
    parse_day_period,
)
from tactful.calendar_store.phrases.grammar.tokens import (
    TokenCursor,
    TokenParser,
    make_phrase_error,
)
from tactful.calendar_store.working_days import DEFAULT_WORKING_DAYS, Weekdays
lazy from tactful.calendar_store.phrases.estimates import (
    ESTIMATE_UNIT_REASON,
    split_estimate,
    validate_estimate,
)
lazy from tactful.calendar_store.phrases.grammar.clauses import (
    Clause,
    ClauseSet,
    EndDay,
    OffsetFromNow,
    RepeatCount,
    collect_token_indexes,
)
lazy from tactful.calendar_store.phrases.grammar.markers import (
    PRIORITY_WORDS,
    FieldMarker,
    MarkerField,
    ReminderLeadTime,
)
lazy from tactful.calendar_store.phrases.grammar.recurrence import RecurrencePattern
lazy from tactful.calendar_store.phrases.grammar.scanner import scan_clauses
lazy from tactful.calendar_store.phrases.guests import extract_guests
lazy from tactful.calendar_store.phrases.hours import convert_minutes_to_time, resolve_field_minutes
lazy from tactful.calendar_store.phrases.rrule_validation import normalize_rrule
lazy from tactful.calendar_store.phrases.series_end import EMPTY_SERIES_REASON, build_rrule
lazy from tactful.calendar_store.phrases.timing import resolve_timing
lazy from tactful.calendar_store.phrases.title.extraction import extract_title_and_location
lazy from tactful.calendar_store.phrases.title.false_clauses import remove_false_clauses
lazy from tactful.calendar_store.phrases.title.weekdays import resolve_title_weekday

# A user who enters "Jan 2" on January 6 means the date that has just passed.
_LOOKBACK_DURATION = timedelta(days=60)
SIGNS_BY_SYMBOL = frozendict({"+": 1, "-": -1})


class ParsedPhrase(NamedTuple):
    """The result of `parse_phrase`. Without an explicit duration, `draft` has the default one."""

    draft: EventDraft
    has_explicit_duration: bool


def parse_phrase(
    text: str,
    now: datetime,
    date_order: str,
    *,
    is_todo: bool = False,
    clock_hours: int = 12,
    working_days: Weekdays = DEFAULT_WORKING_DAYS,
) -> ParsedPhrase:
    """Parse an event or a to-do, such as "Lunch with the team tomorrow 1pm @Luigi's #Work"."""
    attendees: tuple[Attendee, ...] = ()
    if "@" in text and not is_todo:
        text, attendees = extract_guests(text)
    cursor = TokenCursor(text, now.date(), date_order, str(now.tzinfo), working_days)
    with translate_range_errors(text):
        clause_set = resolve_title_weekday(remove_false_clauses(scan_clauses(cursor)))
        title, location = extract_title_and_location(clause_set, is_todo=is_todo)
        estimate = None
        if is_todo:
            estimate, clause_set = split_estimate(clause_set)
            if clause_set.has_value(DurationExpression) and not clause_set.has_value(
                RecurrencePattern
            ):
                raise clause_set.make_error(ESTIMATE_UNIT_REASON, DurationExpression)
        timing = resolve_timing(clause_set, now, title, clock_hours)
    if not title:
        raise PhraseError(
            "The title is missing. Add one, as in 'Lunch with the team tomorrow 1pm'.",
            code=ErrorCode.MISSING_TITLE,
        )
    reminders = clause_set.list_values(ReminderLeadTime)
    if timing is None and (reminders or not is_todo):
        reason = "add a date or a time, such as 'tomorrow 3pm'"
        raise make_phrase_error(title, reason, ErrorCode.MISSING_TIME)
    has_explicit_duration = timing is not None and timing.has_explicit_duration
    if is_todo and has_explicit_duration:
        raise make_phrase_error(text, "a to-do has one due date; add an estimate as in 'for 2h'")
    draft = EventDraft(
        title=title,
        start=timing.start if timing else None,
        end=timing.end if timing and not is_todo else None,
        is_todo=is_todo,
        calendar=_get_marker_value(clause_set, MarkerField.CALENDAR),
        location=location,
        url=_get_marker_value(clause_set, MarkerField.URL),
        priority=PRIORITY_WORDS.get(_get_marker_value(clause_set, MarkerField.PRIORITY), 0),
        attendees=attendees,
        alarms=tuple(dict.fromkeys(reminder.lead_time for reminder in reminders)),
        estimate=estimate,
        rrule=timing.rrule if timing else None,
    )
    return ParsedPhrase(draft=draft, has_explicit_duration=has_explicit_duration)


def parse_date(
    text: str, today: date, date_order: str, working_days: Weekdays = DEFAULT_WORKING_DAYS
) -> date:
    """Parse one date, which may be in the past. A month or a year means its first day."""
    with suppress(ValueError):
        return date.fromisoformat(text)
    cursor = TokenCursor(text, today, date_order, working_days=working_days)
    with translate_range_errors(text):
        day = _parse_entire_text(
            cursor,
            "a date such as 'friday', 'March 3' or '2 weeks ago'",
            _parse_first_day,
            parse_month,
            _parse_offset_from_today,
            _parse_year,
        )
        has_month = any(token.word in MONTH_WORDS or "/" in token.word for token in cursor.tokens)
        if has_month and day.weekday is None:
            with suppress(PhraseError):
                return day.resolve_from(today - _LOOKBACK_DURATION)
        return day.resolve_from(today)


def parse_datetime(
    text: str,
    now: datetime,
    date_order: str,
    default_day: date | None = None,
    *,
    clock_hours: int = 12,
    working_days: Weekdays = DEFAULT_WORKING_DAYS,
) -> date:
    """Parse a date or, if `text` has a time, an aware datetime.

    An ISO 8601 offset is converted to the user's zone. A time without a day is on `default_day`,
    if that is given.
    """
    with suppress(ValueError):
        return date.fromisoformat(text)
    with suppress(ValueError, OverflowError):
        return _parse_iso_datetime(text, now)
    expected_format = "a date or time such as 'tomorrow 3pm' or 2027-03-05T15:00"
    with translate_range_errors(text):
        clause_set = _scan_entire_text(
            TokenCursor(text, now.date(), date_order, str(now.tzinfo), working_days),
            expected_format,
        )
        has_day = clause_set.has_value(DayExpression, OffsetFromNow)
        if default_day and clause_set.clauses and not has_day:
            implied_clause = Clause(
                values=[make_fixed_day(default_day)], start_index=0, stop_index=0
            )
            clause_set.clauses.append(implied_clause)
        # As in a form's fields, "10:40" alone is a 24-hour time, also if `default_day` is today.
        timing = resolve_timing(
            clause_set, now, title="", clock_hours=clock_hours if has_day or not default_day else 24
        )
    if (
        timing is None
        or timing.rrule
        or timing.has_explicit_duration
        or clause_set.has_value(FieldMarker, ReminderLeadTime)
    ):
        raise make_phrase_error(text, f"expected {expected_format}")
    return timing.start


def is_time_of_day(text: str) -> bool:
    """Return whether `text` is a time of day. `parse_time_of_day` may still require am or pm."""
    cursor = TokenCursor(text)
    with translate_range_errors(text):
        return _parse_time_with_period(cursor) is not None and cursor.is_at_end()


def parse_time_of_day(text: str, title: str = "", start: time | None = None) -> time:
    """Parse a time. Without am or pm, it is resolved as the end after `start`, or from `title`."""
    expected_format = "a time such as 9:30, 15:00 or 3pm"
    with translate_range_errors(text):
        clock_time = _parse_entire_text(TokenCursor(text), expected_format, _parse_time_with_period)
    start_minutes = None if start is None else start.hour * 60 + start.minute
    total_minutes = resolve_field_minutes(clock_time, set(title.lower().split()), start_minutes)
    if total_minutes is None:
        raise make_phrase_error(text, "add am or pm", ErrorCode.AMBIGUOUS_HOUR)
    return convert_minutes_to_time(total_minutes)


def parse_delay(text: str, now: datetime, date_order: str) -> timedelta:
    """Parse a duration, or "until" followed by a future date or time."""
    first_word, _, end_text = text.strip().partition(" ")
    if first_word.lower() not in ("until", "till"):
        return parse_duration(text)
    end = to_datetime(parse_datetime(end_text, now, date_order), now.tzinfo)
    delay_seconds = end.timestamp() - now.timestamp()
    if delay_seconds <= 0:
        raise make_phrase_error(text, "that time is in the past")
    return timedelta(seconds=ceil(delay_seconds))


def parse_duration(text: str) -> timedelta:
    """Parse a duration in units up to weeks. "90" and "1:30" are both 90 minutes."""
    duration = parse_calendar_duration(text)
    if duration.month_count:
        raise make_phrase_error(text, "months vary in length; use days or weeks")
    return duration.delta


def parse_calendar_duration(text: str) -> DurationExpression:
    """Parse a duration as `parse_duration` does, and also months and years."""
    hour_digits, colon, minute_digits = text.strip().rpartition(":")
    if minute_digits.isdecimal() and (hour_digits.isdecimal() or not colon):
        text = f"{hour_digits or 0}h{minute_digits}"
    expected_format = "a duration such as 10m, 1h30 or '2 days'"
    with translate_range_errors(text):
        return _parse_entire_text(TokenCursor(text), expected_format, parse_duration_expression)


def parse_estimate(text: str) -> timedelta | None:
    """Parse a duration in hours or minutes. Return None for an empty text or "none"."""
    if text.strip().lower() in ("", "none"):
        return None
    duration = parse_duration(text)
    expression = parse_duration_expression(TokenCursor(text))
    if expression and not expression.is_exact:
        raise make_phrase_error(text, ESTIMATE_UNIT_REASON)
    return validate_estimate(duration, text)


def parse_recurrence(
    text: str, start: date, date_order: str, working_days: Weekdays = DEFAULT_WORKING_DAYS
) -> str:
    """Return the RRULE for a series that begins at `start`. `text` is English or an RRULE."""
    cursor = TokenCursor(text, to_date(start), date_order, working_days=working_days)
    expected_format = "a recurrence such as 'every other week until June 1'"
    with translate_range_errors(text):
        if "=" in text:
            return normalize_rrule(cursor.text, start)
        clause_set = _scan_entire_text(cursor, expected_format)
        pattern = clause_set.get_unique_value(RecurrencePattern)
        has_only_rule_values = all(
            isinstance(value, RecurrencePattern | RepeatCount | EndDay | DurationExpression)
            for clause in clause_set.clauses
            for value in clause.values
        )
        if pattern is None or not has_only_rule_values:
            raise make_phrase_error(text, f"expected {expected_format}")
        rrule = build_rrule(clause_set, pattern, start)
    if clause_set.has_value(DurationExpression) and rrule == pattern.to_rrule():
        raise clause_set.make_error(EMPTY_SERIES_REASON, RecurrencePattern, DurationExpression)
    return rrule


@contextmanager
def translate_range_errors(text: str) -> Iterator[None]:
    """Report a value beyond the range of `date` or `timedelta` as a `PhraseError`."""
    try:
        yield
    except (OverflowError, ValueError) as error:
        raise make_phrase_error(text, "a number is out of range") from error


def _parse_entire_text[ResultT](
    cursor: TokenCursor, expected_format: str, *parsers: TokenParser[ResultT]
) -> ResultT:
    """Return the result of the first of `parsers` that consumes all tokens."""
    for parser in parsers:
        cursor.index = 0
        parsed_value = parser(cursor)
        if parsed_value is not None and cursor.is_at_end():
            return parsed_value
    raise make_phrase_error(cursor.text, f"expected {expected_format}")


def _scan_entire_text(cursor: TokenCursor, expected_format: str) -> ClauseSet:
    """Return the clauses of a text that must contain nothing else, apart from commas."""
    clause_set = scan_clauses(cursor)
    clause_indexes = collect_token_indexes(clause_set.clauses)
    for index, token in enumerate(cursor.tokens):
        if index not in clause_indexes and token.word != ",":
            excerpt = cursor.get_source_text(index, index + 3)
            raise make_phrase_error(excerpt, f"expected {expected_format}")
    return clause_set


def _get_marker_value(clause_set: ClauseSet, field: MarkerField) -> str:
    values = [
        marker.value for marker in clause_set.list_values(FieldMarker) if marker.field is field
    ]
    if len(values) > 1:
        reason = f"specify only one {field}"
        raise make_phrase_error(" … ".join(values), reason, ErrorCode.DUPLICATE_CLAUSE)
    return values[0] if values else ""


def _parse_iso_datetime(text: str, now: datetime) -> datetime:
    parsed_time = datetime.fromisoformat(text)
    local_time = to_datetime(parsed_time, now.tzinfo).astimezone(UTC).astimezone(now.tzinfo)
    if parsed_time.tzinfo is None and local_time.time() != parsed_time.time():
        raise make_phrase_error(text, "a daylight saving change skips that time")
    return local_time


def _parse_first_day(cursor: TokenCursor) -> DayExpression | None:
    cursor.accept_word("on")
    days = parse_days(cursor)
    return days[0] if days else None


def _parse_offset_from_today(cursor: TokenCursor) -> DayExpression | None:
    """Parse "+3d", "-2 weeks", "next week" or "last year"."""
    sign = cursor.accept_key(SIGNS_BY_SYMBOL)
    if sign:
        offset = parse_duration_expression(cursor)
    else:
        sign = cursor.accept_key(PERIOD_OFFSETS)
        unit = cursor.accept_key(UNIT_WORDS)
        offset = make_duration(1, unit) if unit else None
    if sign is None or offset is None or offset.is_exact:
        return None
    return make_fixed_day(offset.add_to(cursor.today, sign))


def _parse_year(cursor: TokenCursor) -> DayExpression | None:
    word = cursor.consume_word()
    if len(word) == 4 and word.isdecimal():
        return make_fixed_day(date(int(word), 1, 1))
    return None


def _parse_time_with_period(cursor: TokenCursor) -> ClockTime | None:
    """Parse "3pm", "at 3" or "3 in the afternoon"."""
    cursor.accept_word("at")
    clock_time = parse_clock_time(cursor)
    if clock_time is None:
        return None
    day_period = cursor.try_parsers(parse_day_period)
    if day_period and clock_time.is_ambiguous:
        return ClockTime(
            hour=convert_to_24_hour(clock_time.hour, day_period), minute=clock_time.minute
        )
    return clock_time
