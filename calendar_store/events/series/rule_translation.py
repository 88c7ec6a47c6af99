"""Rewrites the days of an RRULE for a zone in which the event falls on another date."""

from datetime import date

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.series.rule_shift import shift_weekday_code, shift_weekdays
from tactful.calendar_store.ical.rrule_text import RuleParts

_MIN_MONTH_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def translate_rule_days(rule_parts: RuleParts, local_start: date, day_offset: int) -> None:
    """Move each date that `rule_parts` yields from `local_start` by `day_offset` days.

    Raises `TactError` if no RRULE yields exactly those dates.
    """
    if rule_parts["FREQ"] not in ("MONTHLY", "YEARLY"):
        shift_weekdays(rule_parts, day_offset)
        return
    # Without a BY part the start defines the day, but the day before the 1st varies by month.
    is_month_end = rule_parts["FREQ"] == "MONTHLY" and local_start.day + day_offset < 1
    if not is_month_end and not any(name.startswith("BY") for name in rule_parts):
        return
    if rule_parts.keys() & {"BYSETPOS", "BYYEARDAY", "BYWEEKNO"}:
        raise _make_untranslatable_error()
    month_days = _list_month_days(rule_parts, local_start)
    shifted_days = [_shift_month_day(day, day_offset) for day in month_days]
    month_length = _get_min_month_length(rule_parts)
    if any(abs(day) > month_length for day in (*month_days, *shifted_days)):
        raise _make_untranslatable_error()
    if any(
        day * shifted_day < 0 for day, shifted_day in zip(month_days, shifted_days, strict=True)
    ):
        _shift_rule_to_adjacent_month(rule_parts, len(month_days), day_offset)
    rule_parts["BYMONTHDAY"] = ",".join(map(str, shifted_days))
    if "BYDAY" in rule_parts:
        rule_parts["BYDAY"] = shift_weekday_code(rule_parts["BYDAY"], day_offset)


def _list_month_days(rule_parts: RuleParts, local_start: date) -> list[int]:
    """Return the candidate days of the month. The nth weekday is among seven of them."""
    weekday_text = rule_parts.get("BYDAY")
    if weekday_text is None:
        return [int(day) for day in rule_parts.get("BYMONTHDAY", str(local_start.day)).split(",")]
    position_text = weekday_text[:-2]
    if not position_text or "," in weekday_text or "BYMONTHDAY" in rule_parts:
        raise _make_untranslatable_error()
    position = int(position_text)
    first_day = 7 * position - 6 if position > 0 else 7 * position
    return list(range(first_day, first_day + 7))


def _shift_month_day(day: int, day_offset: int) -> int:
    """A negative day counts from the end of the month, so -1 is the day before 1."""
    index = (day - 1 if day > 0 else day) + day_offset
    return index + 1 if index >= 0 else index


def _get_min_month_length(rule_parts: RuleParts) -> int:
    if "BYMONTH" not in rule_parts:
        return min(_MIN_MONTH_LENGTHS)
    return min(_MIN_MONTH_LENGTHS[int(month) - 1] for month in rule_parts["BYMONTH"].split(","))


def _shift_rule_to_adjacent_month(rule_parts: RuleParts, day_count: int, day_offset: int) -> None:
    """Adjust a rule of which a day moves to the adjacent month."""
    skips_months = "BYMONTH" in rule_parts or rule_parts.get("INTERVAL", "1") != "1"
    if skips_months and day_count > 1:
        raise _make_untranslatable_error()
    if "BYMONTH" in rule_parts:
        month_offset = 1 if day_offset > 0 else -1
        months = map(int, rule_parts["BYMONTH"].split(","))
        rule_parts["BYMONTH"] = ",".join(
            str((month - 1 + month_offset) % 12 + 1) for month in months
        )


def _make_untranslatable_error() -> TactError:
    return TactError(
        "Cannot express those days in the event's time zone, where it falls on another date. "
        "Pass an RRULE with the days of that zone."
    )
