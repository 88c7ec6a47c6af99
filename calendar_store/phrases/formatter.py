"""Formats durations and recurrence rules as English text that `parser` can parse back."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from tactful.calendar_store.datetimes import (
    MONTH_NAMES,
    WEEKDAY_CODES,
    WEEKDAY_NAMES,
    parse_iso_time,
)
from tactful.calendar_store.ical.rrule_text import RuleParts, split_rrule
from tactful.calendar_store.phrases.rrule_validation import is_valid_rule_part
from tactful.calendar_store.phrases.units import (
    MAX_WEEKDAY_POSITION,
    PLAUSIBLE_YEARS,
    RRULE_FREQUENCIES,
    SUBDAILY_UNITS,
    WORKDAYS,
    TimeUnit,
    get_max_month_length,
)
from tactful.calendar_store.text import format_count

_UNITS_BY_FREQUENCY = frozendict({frequency: unit for unit, frequency in RRULE_FREQUENCIES.items()})
_POSITION_NAMES = frozendict(
    {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", -1: "last"}
)
_ORDINAL_SUFFIXES = frozendict({1: "st", 2: "nd", 3: "rd"})
_NO_POSITION = 0  # of a BYDAY element such as "MO", which matches every week


class _InexpressibleRuleError(ValueError):
    """The phrase grammar has no exact equivalent of the rule."""


def format_duration(duration: timedelta) -> str:
    """Return "15 min", "1 h 30 min" or "2 days". The sign of `duration` is ignored."""
    duration = abs(duration)
    if duration.days and not duration.days % 7 and not duration.seconds:
        return _format_quantity(duration.days // 7, "week")
    total_minutes, seconds = divmod(duration.seconds, 60)
    hours, minutes = divmod(total_minutes, 60)
    terms = [_format_quantity(duration.days, "day")] if duration.days else []
    for unit_count, unit in ((hours, "h"), (minutes, "min"), (seconds, "s")):
        if unit_count:
            terms.append(f"{unit_count} {unit}")
    return " ".join(terms) or "0 min"


def format_estimate(estimate: timedelta | None) -> str:
    """Like `format_duration`, but 30 hours are "30 h", and None is an empty string."""
    hours, remainder = divmod(estimate or timedelta(), timedelta(hours=1))
    terms = [f"{hours} h" if hours else "", format_duration(remainder) if remainder else ""]
    return " ".join(filter(None, terms))


def format_recurrence(rrule: str, series_start: date) -> str:
    """Return text such as "every other week on Friday until 1 June 2027".

    A rule that is invalid, or that the grammar cannot express exactly, is returned unchanged.
    """
    try:
        return _format_rule_parts(dict(split_rrule(rrule)), series_start)
    except ValueError, OverflowError:
        return rrule


def _format_rule_parts(rule_parts: RuleParts, series_start: date) -> str:
    """Each helper removes the parts that it formats. Any remaining part is inexpressible."""
    unit = _UNITS_BY_FREQUENCY.get(rule_parts.pop("FREQ", ""))
    if unit is None or (unit in SUBDAILY_UNITS and not isinstance(series_start, datetime)):
        raise _InexpressibleRuleError
    if not all(is_valid_rule_part(name, value) for name, value in rule_parts.items()):
        raise _InexpressibleRuleError
    interval = int(rule_parts.pop("INTERVAL", "1"))
    first_weekday = WEEKDAY_CODES.index(rule_parts.pop("WKST", "MO"))
    end_text = _format_series_end(rule_parts, unit, series_start)
    pattern_text = _format_interval(interval, unit)
    is_daily_by_weekday = unit is TimeUnit.DAY and interval == 1 and "BYDAY" in rule_parts
    if unit is TimeUnit.WEEK or is_daily_by_weekday:
        pattern_text = _format_weekly_pattern(rule_parts, interval, first_weekday, series_start)
    elif unit is TimeUnit.MONTH:
        pattern_text += f" on {_format_monthly_days(rule_parts, series_start)}"
    elif unit is TimeUnit.YEAR:
        pattern_text += f" on {_format_yearly_days(rule_parts, series_start)}"
    if rule_parts:
        raise _InexpressibleRuleError
    return pattern_text + end_text


def _format_quantity(count: int, unit: str) -> str:
    return format_count(count, unit, group_digits=False)  # the parser treats "," as a separator


def _format_list(elements: Iterable[str]) -> str:
    *leading_elements, last_element = elements
    if not leading_elements:
        return last_element
    return f"{', '.join(leading_elements)} and {last_element}"


def _format_ordinal(number: int) -> str:
    if number == -1:
        return "last"
    if number < 0:
        return f"{_format_ordinal(-number)} to last"
    if number in (11, 12, 13):
        return f"{number}th"
    return f"{number}{_ORDINAL_SUFFIXES.get(number % 10, 'th')}"


def _format_positions(positions: Iterable[int]) -> str:
    sorted_positions = sorted(positions, key=lambda position: (position < 0, position))
    return _format_list(
        _POSITION_NAMES.get(position) or _format_ordinal(position) for position in sorted_positions
    )


def _format_weekday_names(weekdays: Iterable[int]) -> str:
    return _format_list(WEEKDAY_NAMES[weekday] for weekday in weekdays)


def _format_interval(interval: int, unit: TimeUnit) -> str:
    if interval == 1:
        return f"every {unit}"
    if interval == 2:
        return f"every other {unit}"
    return f"every {_format_quantity(interval, unit)}"


def _pop_integers(rule_parts: RuleParts, name: str) -> list[int]:
    if name not in rule_parts:
        return []
    return [int(element) for element in rule_parts.pop(name).split(",")]


def _pop_weekdays(rule_parts: RuleParts) -> tuple[tuple[int, ...], set[int]]:
    """Return the sorted weekdays of BYDAY and the positions that apply to all of them."""
    elements = rule_parts.pop("BYDAY").split(",") if "BYDAY" in rule_parts else []
    weekday_positions = {
        (WEEKDAY_CODES.index(element[-2:]), int(element[:-2] or _NO_POSITION))
        for element in elements
    }
    weekdays = tuple(sorted({weekday for weekday, _ in weekday_positions}))
    positions = {position for _, position in weekday_positions}
    if len(weekday_positions) != len(weekdays) * len(positions):
        raise _InexpressibleRuleError
    return weekdays, positions


def _format_weekly_pattern(
    rule_parts: RuleParts, interval: int, first_weekday: int, series_start: date
) -> str:
    weekdays, positions = _pop_weekdays(rule_parts)
    weekdays = weekdays or (series_start.weekday(),)
    # The grammar's weeks start on Monday. Another WKST matters if it separates these weekdays.
    relevant_weekdays = (*weekdays, series_start.weekday())
    depends_on_wkst = min(relevant_weekdays) < first_weekday <= max(relevant_weekdays)
    if positions - {_NO_POSITION} or (interval > 1 and depends_on_wkst):
        raise _InexpressibleRuleError
    weekday_names = _format_weekday_names(weekdays)
    if interval == 1:
        return "every weekday" if weekdays == WORKDAYS else f"every {weekday_names}"
    days_text = "weekdays" if weekdays == WORKDAYS else weekday_names
    return f"{_format_interval(interval, TimeUnit.WEEK)} on {days_text}"


def _format_monthly_days(rule_parts: RuleParts, series_start: date) -> str:
    weekdays, positions = _pop_weekdays(rule_parts)
    if not weekdays:
        month_days = _pop_integers(rule_parts, "BYMONTHDAY") or [series_start.day]
        days_text = f"the {_format_list(map(_format_ordinal, month_days))}"
        return f"{days_text} day" if month_days[-1] < 0 else days_text
    weekday_names = _format_weekday_names(weekdays)
    if positions == {_NO_POSITION} and (len(weekdays) == 1 or weekdays == WORKDAYS):
        positions = set(_pop_integers(rule_parts, "BYSETPOS")) or positions
        if weekdays == WORKDAYS:
            weekday_names = "weekday"
    if not all(0 < abs(position) <= MAX_WEEKDAY_POSITION for position in positions):
        raise _InexpressibleRuleError
    return f"the {_format_positions(positions)} {weekday_names}"


def _format_yearly_days(rule_parts: RuleParts, series_start: date) -> str:
    months = _pop_integers(rule_parts, "BYMONTH")
    # In these cases, positions are relative to the whole year and not to one month.
    if (not months and rule_parts) or (len(months) > 1 and "BYSETPOS" in rule_parts):
        raise _InexpressibleRuleError
    months = months or [series_start.month]
    if "BYDAY" not in rule_parts:
        month_days = map(int, rule_parts.get("BYMONTHDAY", str(series_start.day)).split(","))
        if max(map(abs, month_days)) > min(map(get_max_month_length, months)):
            raise _InexpressibleRuleError
    month_names = _format_list(MONTH_NAMES[month - 1] for month in months)
    return f"{_format_monthly_days(rule_parts, series_start)} of {month_names}"


def _format_series_end(rule_parts: RuleParts, unit: TimeUnit, series_start: date) -> str:
    if "COUNT" in rule_parts:
        return f", {_format_quantity(int(rule_parts.pop('COUNT')), 'time')}"
    if "UNTIL" not in rule_parts:
        return ""
    last_day = _compute_last_day(parse_iso_time(rule_parts.pop("UNTIL")), series_start)
    if unit in SUBDAILY_UNITS or last_day.toordinal() < series_start.toordinal():
        raise _InexpressibleRuleError
    if last_day.year not in PLAUSIBLE_YEARS:
        return f" until {last_day}"
    return f" until {last_day.day} {MONTH_NAMES[last_day.month - 1]} {last_day.year}"


def _compute_last_day(until: date, series_start: date) -> date:
    """Return the last day on which the time of day of `series_start` is not after `until`."""
    if not isinstance(until, datetime):
        return until
    if not isinstance(series_start, datetime):
        return until.date()
    if until.tzinfo and series_start.tzinfo:
        until = until.astimezone(series_start.tzinfo)
    if until.time() < series_start.time():
        return until.date() - timedelta(days=1)
    return until.date()
