"""Parses a day or a period, such as "friday", "next week" or "March 3-5", as a range of days."""

from datetime import date, timedelta

from tactful.calendar_store.datetimes import add_months
from tactful.calendar_store.phrases.grammar.compound_dates import parse_days
from tactful.calendar_store.phrases.grammar.dates import parse_month
from tactful.calendar_store.phrases.grammar.days import PERIOD_OFFSETS
from tactful.calendar_store.phrases.grammar.tokens import TokenCursor, make_phrase_error
from tactful.calendar_store.phrases.parser import parse_date
from tactful.calendar_store.working_days import DEFAULT_WORKING_DAYS, Weekdays

_MONTH_COUNTS_BY_PERIOD = frozendict(month=1, year=12)


def parse_day_range(
    text: str,
    today: date,
    date_order: str,
    first_weekday: int,
    working_days: Weekdays = DEFAULT_WORKING_DAYS,
) -> tuple[date, int]:
    """Return the first day and the day count. A week starts on `first_weekday`; Monday is 0."""
    cursor = TokenCursor(text, today, date_order, working_days=working_days)
    offset = cursor.accept_key(PERIOD_OFFSETS) or 0
    period = cursor.consume_word()
    if cursor.is_at_end() and period == "week":
        days_into_week = (today.weekday() - first_weekday) % 7
        return today + timedelta(days=7 * offset - days_into_week), 7
    if cursor.is_at_end() and (month_count := _MONTH_COUNTS_BY_PERIOD.get(period)):
        months_into_period = (today.month - 1) % month_count
        first_day = add_months(today.replace(day=1), offset * month_count - months_into_period)
        return first_day, (add_months(first_day, month_count) - first_day).days
    first_day = parse_date(text, today, date_order, working_days)
    cursor.index = 0
    cursor.accept_word("on")
    days = cursor.try_parsers(parse_days)
    if days and cursor.is_at_end():
        day_count = (days[-1].resolve_from(first_day) - first_day).days + 1
        if day_count < 1:
            raise make_phrase_error(text, "the last day is before the first")
        return first_day, day_count
    cursor.index = 0
    if cursor.try_parsers(parse_month):
        return first_day, (add_months(first_day, 1) - first_day).days
    return first_day, 1
