"""Rewrites an RRULE so that it follows a change of the series' start."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice

lazy from dateutil.relativedelta import relativedelta

from tactful.calendar_store.datetimes import WEEKDAY_CODES
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.expansion import MAX_WALL_TIME
from tactful.calendar_store.ical.rrule import RecurrenceRule
from tactful.calendar_store.ical.rrule_text import RuleParts, format_rrule
from tactful.calendar_store.ical.times import from_wall_time

_MAX_MAPPED_TIME_COUNT = 2400  # occurrences of a monthly or yearly rule that are mapped by index


@dataclass(frozen=True, slots=True, kw_only=True)
class TimeShift:
    """Maps the old recurrence times of a series to the new ones.

    A time that is not in `mapped_times` moves by `offset`.
    """

    offset: timedelta
    mapped_times: Mapping[datetime, datetime] = frozendict()

    def apply_to(self, recurrence_time: datetime) -> datetime:
        return self.mapped_times.get(recurrence_time, recurrence_time + self.offset)


def shift_rule_parts(
    rule_parts: RuleParts,
    old_rule: RecurrenceRule,
    offset: timedelta,
    target_time: datetime,
    series_start: date,
) -> TimeShift | None:
    """Update the BY parts in `rule_parts` for a move of `old_rule` by `offset`.

    The new rule must produce `target_time`. `series_start` gives the new value type and zone.
    Returns the mapping of recurrence times if it is not a constant `offset`, and otherwise None.
    Raises `TactError` if the rule has no shifted equivalent.
    """
    new_start = old_rule.start + offset
    _shift_time_parts(rule_parts, old_rule.start, new_start)
    day_offset = (new_start.date() - old_rule.start.date()).days
    if not day_offset:
        return None
    if rule_parts["FREQ"] not in ("MONTHLY", "YEARLY"):
        shift_weekdays(rule_parts, day_offset)
        return None
    _shift_month_day(rule_parts, target_time)
    return _map_times_by_index(rule_parts, old_rule, offset, target_time, series_start)


def _shift_time_parts(rule_parts: RuleParts, old_start: datetime, new_start: datetime) -> None:
    for name, old_value, new_value in (
        ("BYHOUR", old_start.hour, new_start.hour),
        ("BYMINUTE", old_start.minute, new_start.minute),
        ("BYSECOND", old_start.second, new_start.second),
    ):
        if name in rule_parts and old_value != new_value:
            if "," in rule_parts[name]:
                raise _make_unshiftable_error()
            rule_parts[name] = str(new_value)


def shift_weekdays(rule_parts: RuleParts, day_offset: int) -> None:
    """Move the BYDAY values of a daily or weekly rule by `day_offset` days."""
    if rule_parts.keys() & {"BYMONTH", "BYMONTHDAY", "BYYEARDAY"}:
        raise _make_unshiftable_error()
    if "BYDAY" not in rule_parts:
        return
    weekday_codes = rule_parts["BYDAY"].split(",")
    rule_parts["BYDAY"] = ",".join(shift_weekday_code(code, day_offset) for code in weekday_codes)
    depends_on_week_start = rule_parts.get("INTERVAL", "1") != "1" or "BYSETPOS" in rule_parts
    if len(weekday_codes) > 1 and depends_on_week_start:
        # The weekdays must remain within one week.
        rule_parts["WKST"] = shift_weekday_code(rule_parts.get("WKST", "MO"), day_offset)


def shift_weekday_code(code: str, day_offset: int) -> str:
    return WEEKDAY_CODES[(WEEKDAY_CODES.index(code[-2:]) + day_offset) % 7]


def _shift_month_day(rule_parts: RuleParts, target_time: datetime) -> None:
    has_value_list = any(
        "," in rule_parts.get(name, "") for name in ("BYDAY", "BYMONTHDAY", "BYMONTH", "BYSETPOS")
    )
    if has_value_list or rule_parts.keys() & {"BYYEARDAY", "BYWEEKNO"}:
        raise _make_unshiftable_error()
    if rule_parts["FREQ"] == "YEARLY":
        if "BYMONTH" in rule_parts:
            rule_parts["BYMONTH"] = str(target_time.month)
        elif "BYDAY" in rule_parts:
            raise _make_unshiftable_error()
    if "BYDAY" in rule_parts:
        old_position = rule_parts.pop("BYSETPOS", "") or rule_parts["BYDAY"][:-2]
        if not old_position or "BYMONTHDAY" in rule_parts:
            raise _make_unshiftable_error()
        position = _get_weekday_position(target_time, prefer_last=old_position == "-1")
        rule_parts["BYDAY"] = f"{position}{WEEKDAY_CODES[target_time.weekday()]}"
    elif "BYMONTHDAY" in rule_parts:
        rule_parts["BYMONTHDAY"] = str(target_time.day)


def _get_weekday_position(day: date, *, prefer_last: bool) -> int:
    """Return n if `day` is the nth such weekday of its month. A fifth one is -1 (the last)."""
    position = (day.day + 6) // 7
    is_last = (day + timedelta(weeks=1)).month != day.month
    return -1 if is_last and (prefer_last or position == 5) else position


def _map_times_by_index(
    rule_parts: RuleParts,
    old_rule: RecurrenceRule,
    offset: timedelta,
    target_time: datetime,
    series_start: date,
) -> TimeShift:
    """Map the nth time of `old_rule` to the nth time of the new rule, as months vary in length."""
    source_time = target_time - offset
    month_offset = relativedelta(
        years=target_time.year - source_time.year, months=target_time.month - source_time.month
    )
    first_month = old_rule.start.date().replace(day=1) + month_offset
    search_start = datetime.combine(first_month, (old_rule.start + offset).time())
    unbounded_parts = {
        name: value for name, value in rule_parts.items() if name not in ("COUNT", "UNTIL")
    }
    if "BYDAY" not in unbounded_parts:
        unbounded_parts["BYMONTHDAY"] = str(target_time.day)
    if unbounded_parts["FREQ"] == "YEARLY":
        unbounded_parts["BYMONTH"] = str(target_time.month)
    new_rule = RecurrenceRule(
        format_rrule(unbounded_parts), from_wall_time(search_start, series_start)
    )
    time_pairs = zip(
        old_rule.iterate_times(MAX_WALL_TIME), new_rule.iterate_times(MAX_WALL_TIME), strict=False
    )
    return TimeShift(offset=offset, mapped_times=dict(islice(time_pairs, _MAX_MAPPED_TIME_COUNT)))


def _make_unshiftable_error() -> TactError:
    return TactError(
        "Cannot move the series: its recurrence rule lists specific days or hours. "
        "Change the rule as well, or move only this occurrence."
    )
