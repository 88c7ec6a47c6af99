"""Validates and normalizes the RRULEs of real files, and expands them with dateutil."""

from collections.abc import Iterator
from datetime import MAXYEAR, MINYEAR, date, datetime, time, timedelta
from functools import lru_cache
from itertools import islice, takewhile
lazy from calendar import isleap

lazy from dateutil.rrule import rrulestr

from tactful.calendar_store.datetimes import format_basic_iso, infer_intended_date
from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.rrule_limits import SUBDAILY_STEP_SECONDS, find_limit_violation
from tactful.calendar_store.ical.rrule_text import END_OF_DAY, RuleParts, format_rrule, parse_rrule
from tactful.calendar_store.text import quote_text
lazy from tactful.calendar_store.ical.rrule_weeks import depends_on_weeks, iterate_week_times

MAX_YEAR = 2200

_MIN_VALIDATION_END_YEAR = 2000  # a rule that starts long before this year is checked up to it
_VALIDATION_YEAR_COUNT = 10
_MAX_SHORT_RULE_COUNT = 1000
_MAX_SHORT_RULE_YEARS = 10
_MAX_QUOTED_LENGTH = 80
_MIN_MONTH_LENGTH = 28
_MAX_WEEKS_PER_MONTH = 5
_MAX_WEEKS_PER_YEAR = 53

_PERIOD_DAYS_BY_FREQUENCY = frozendict(DAILY=1, WEEKLY=7)
_TIME_PARTS = frozenset({"BYHOUR", "BYMINUTE", "BYSECOND"})
_FILTER_PARTS = frozenset({"BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYSETPOS", "BYMONTH"})
_ALL_DAY_PARTS = _FILTER_PARTS | {"FREQ", "UNTIL", "COUNT", "INTERVAL", "BYDAY", "WKST"}
_SUPPORTED_PARTS = _ALL_DAY_PARTS | _TIME_PARTS


class RecurrenceRule:
    """One RRULE or EXRULE. All of its times are naive wall times of the series.

    `rule_count` is the number of rules in the series, which share the limits of `rrule_limits`.
    Raises `InvalidItemError` if the rule is malformed, never matches or exceeds a limit.
    """

    def __init__(self, text: str, series_start: date, rule_count: int = 1) -> None:
        self._text = text
        if isinstance(series_start, datetime):
            self.start = datetime.combine(series_start, series_start.time())
            supported_parts = _SUPPORTED_PARTS
        else:
            self.start = datetime.combine(series_start, time())
            supported_parts = _ALL_DAY_PARTS
        source_parts = parse_rrule(text)
        self._parts = {
            name: value for name, value in source_parts.items() if name in supported_parts
        }
        try:
            self.count = max(int(self._parts.pop("COUNT", 0)), 0) or None
            until_text = self._parts.pop("UNTIL", None)
            self.until = _parse_until(until_text, series_start) if until_text else None
            self._skip_forward_day = self._apply_skip(source_parts)
            self._validate_parts()
            self._validate_limits(rule_count)
            self._number_weekdays()
            self._validate_nonempty()
        except (ValueError, TypeError, LookupError, ArithmeticError) as error:
            raise self._make_error(f"is invalid: {error}") from None

    @property
    def dateutil_text(self) -> str | None:
        """The equivalent rule for dateutil, or None if only `iterate_times` can expand it."""
        if self._skip_forward_day or (self.count and self.until) or depends_on_weeks(self._parts):
            return None
        text = format_rrule(self._parts)
        if self.until:
            return f"{text};UNTIL={format_basic_iso(self.until)}"
        if self.count:
            return f"{text};COUNT={self.count}"
        return text

    @property
    def is_short(self) -> bool:
        """Whether the rule ends early enough to be expanded in full."""
        if self.count and self.count <= _MAX_SHORT_RULE_COUNT:
            return True
        return self.until is not None and self.until.year - self.start.year <= _MAX_SHORT_RULE_YEARS

    @property
    def is_subdaily(self) -> bool:
        """Whether the rule may produce several times on one day."""
        has_time_parts = not _TIME_PARTS.isdisjoint(self._parts)
        return has_time_parts or self._parts["FREQ"] in SUBDAILY_STEP_SECONDS

    def advance_start(self, first_time: datetime) -> datetime:
        """Return `start`, or a later start that gives the same times from `first_time` on.

        dateutil iterates over every period since the start, which is slow if the periods are short.
        """
        period_days = _PERIOD_DAYS_BY_FREQUENCY.get(self._parts["FREQ"])
        if self.count or not period_days:
            return self.start
        step_days = period_days * int(self._parts.get("INTERVAL", 1))
        # The first period is incomplete, so it must end before `first_time`.
        step_count = (first_time - self.start).days // step_days - 1
        return self.start + timedelta(days=max(step_count, 0) * step_days)

    def iterate_times(
        self, last_time: datetime, start: datetime | None = None
    ) -> Iterator[datetime]:
        """Yield the times up to and including `last_time`. `start` is from `advance_start`."""
        start = start or self.start
        if self.until:
            last_time = min(last_time, self.until)
        times: Iterator[datetime]
        if depends_on_weeks(self._parts):
            times = iterate_week_times(self._parts, start, last_time)
        else:
            times = iter(rrulestr(format_rrule(self._parts), dtstart=start))
        if self._skip_forward_day:
            times = map(self._skip_forward, times)
        return takewhile(lambda wall_time: wall_time <= last_time, islice(times, self.count))

    def _skip_forward(self, wall_time: datetime) -> datetime:
        """Move the last day of a month that is too short to the first day of the next month."""
        if wall_time.day < self._skip_forward_day:
            return wall_time + timedelta(days=1)
        return wall_time

    def _apply_skip(self, source_parts: RuleParts) -> int:
        """Rewrite SKIP (RFC 7529) so that a month without the rule's day matches its last day.

        Returns the rule's day of the month for SKIP=FORWARD, and otherwise 0.
        """
        if source_parts.get("RSCALE", "GREGORIAN") != "GREGORIAN":
            raise self._make_error("uses a non-Gregorian calendar, which is not supported")
        skip_mode = source_parts.get("SKIP", "OMIT")
        frequency = self._parts.get("FREQ")
        if skip_mode == "OMIT" or frequency not in ("MONTHLY", "YEARLY") or "BYDAY" in self._parts:
            return 0
        month_day = int(self._parts.get("BYMONTHDAY", self.start.day))
        if month_day <= _MIN_MONTH_LENGTH:
            return 0
        if frequency == "YEARLY":
            self._parts["BYMONTH"] = str(int(self._parts.get("BYMONTH", self.start.month)))
        self._parts["BYMONTHDAY"] = ",".join(map(str, range(_MIN_MONTH_LENGTH, month_day + 1)))
        self._parts["BYSETPOS"] = "-1"
        return month_day if skip_mode == "FORWARD" else 0

    def _number_weekdays(self) -> None:
        """Rewrite BYDAY=MO,2TU with ordinals only. dateutil would intersect the two forms."""
        codes = self._parts.get("BYDAY", "").split(",")
        plain_codes = [code for code in codes if code.isalpha()]
        frequency = self._parts["FREQ"]
        if frequency not in ("MONTHLY", "YEARLY") or len(plain_codes) in (0, len(codes)):
            return
        is_monthly = frequency == "MONTHLY" or "BYMONTH" in self._parts
        ordinals = range(1, (_MAX_WEEKS_PER_MONTH if is_monthly else _MAX_WEEKS_PER_YEAR) + 1)
        numbered_codes = [f"{ordinal}{code}" for code in plain_codes for ordinal in ordinals]
        numbered_codes += [code for code in codes if not code.isalpha()]
        self._parts["BYDAY"] = ",".join(numbered_codes)

    def _validate_parts(self) -> None:
        parts = self._parts
        if "FREQ" not in parts:
            raise self._make_error("has no FREQ")
        if int(parts.get("INTERVAL", 1)) < 1:
            raise self._make_error("has an INTERVAL below 1")
        if parts["FREQ"] in SUBDAILY_STEP_SECONDS and "BYSETPOS" in parts:
            raise self._make_error(f"combines FREQ={parts['FREQ']} with BYSETPOS")
        if parts["FREQ"] == "SECONDLY" and ("BYDAY" in parts or _FILTER_PARTS & parts.keys()):
            raise self._make_error("combines FREQ=SECONDLY with a date filter")

    def _validate_limits(self, rule_count: int) -> None:
        # The period depends only on the start, so a rule accepted today is never rejected later.
        end_year = max(self.start.year + _VALIDATION_YEAR_COUNT, _MIN_VALIDATION_END_YEAR)
        period_end = datetime(min(end_year, MAXYEAR), 1, 1)
        if self.until:
            period_end = min(period_end, self.until)
        day_count = (period_end - self.start) / timedelta(days=1)
        limit_violation = find_limit_violation(self._parts, day_count, self.count, rule_count)
        if limit_violation:
            raise self._make_error(limit_violation)

    def _validate_nonempty(self) -> None:
        text = format_rrule(self._parts)
        has_weekday_filter = "BYDAY" in self._parts and self._parts["FREQ"] != "WEEKLY"
        if not has_weekday_filter and _FILTER_PARTS.isdisjoint(self._parts):
            _validate_syntax(text)
        elif not _has_any_match(text, _shift_near_max_year(self.start)):
            raise self._make_error("matches no date")

    def _make_error(self, reason: str) -> InvalidItemError:
        quoted_rule = quote_text(self._text[:_MAX_QUOTED_LENGTH])
        return InvalidItemError(f"recurrence rule {quoted_rule} {reason}")


def _parse_until(value: str, series_start: date) -> datetime:
    """Return UNTIL as a wall time of the series. A date means the end of that day."""
    if "T" not in value:
        return datetime.combine(date.fromisoformat(value.removesuffix("Z")), END_OF_DAY)
    until = datetime.fromisoformat(value)
    # A time such as 22:59:59 is the second before the next day, not a day's midnight.
    if not isinstance(series_start, datetime) and not until.second and until.year < MAXYEAR:
        return datetime.combine(infer_intended_date(until), END_OF_DAY)
    series_zone = series_start.tzinfo if isinstance(series_start, datetime) else None
    if until.tzinfo and series_zone and MINYEAR < until.year < MAXYEAR:
        until = until.astimezone(series_zone)
    return until.replace(tzinfo=None)


def _shift_near_max_year(start: datetime) -> datetime:
    """Move `start` to a year with an identical calendar, a few decades before the year 9999.

    dateutil searches for a match until the year 9999, which takes many seconds from today.
    """
    year_layout = _get_year_layout(start.year)
    equivalent_year = next(
        year for year in range(9969, 9900, -1) if _get_year_layout(year) == year_layout
    )
    return start.replace(year=equivalent_year)


def _get_year_layout(year: int) -> tuple[int, bool]:
    """Return the weekday of January 1 and whether `year` is a leap year."""
    return date(year, 1, 1).weekday(), isleap(year)


@lru_cache(maxsize=256)
def _has_any_match(text: str, start: datetime) -> bool:
    return next(iter(rrulestr(text, dtstart=start)), None) is not None


@lru_cache(maxsize=256)
def _validate_syntax(text: str) -> None:
    """Raise dateutil's exception if it rejects `text`."""
    rrulestr(text, dtstart=datetime(2000, 1, 1))
