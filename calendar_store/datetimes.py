"""Date arithmetic, weekday and month names, and date formatting.

Throughout the package, a value annotated as `date` is one of three types: a `date` (all-day), a
naive `datetime` (floating) or an aware `datetime` (zoned).
"""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo

lazy from dateutil.relativedelta import relativedelta

SECONDS_PER_DAY = 86_400
EPOCH = datetime(1970, 1, 1)

WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WEEKDAY_CODES = tuple(name[:2].upper() for name in WEEKDAY_NAMES)  # as in an RRULE's BYDAY
MONTH_NAMES = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)

_ONE_DAY = timedelta(days=1)


def to_datetime(value: date, zone: tzinfo | None) -> datetime:
    """Attach `zone` to a floating time or to a date's midnight. An aware `value` is unchanged."""
    if not isinstance(value, datetime):
        return datetime.combine(value, time(), zone)
    return value if value.tzinfo else value.replace(tzinfo=zone)


def to_date(value: date) -> date:
    """Return the date part of `value`."""
    return value.date() if isinstance(value, datetime) else value


def infer_intended_date(value: datetime) -> date:
    """Return the day that `value` identifies in an all-day series.

    Outlook writes a day as its local midnight in UTC, which is on the previous date east of
    Greenwich.
    """
    if value.tzinfo is UTC and time(12) < value.time() <= time(23, 30):
        return value.date() + _ONE_DAY
    return value.date()


def to_local_time(value: date, zone: tzinfo | None) -> date:
    """Convert a floating or aware `value` to `zone`. A date is unchanged."""
    if not isinstance(value, datetime):
        return value
    return to_datetime(value, zone).astimezone(zone)


def parse_iso_time(text: str) -> date:
    """Parse ISO 8601 `text` as a datetime if it has a time part, and otherwise as a date."""
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


def format_basic_iso(value: date) -> str:
    """Format a date or a wall time in the ISO 8601 basic format: 20270104 or 20270104T090000."""
    if isinstance(value, datetime):
        value = value.replace(tzinfo=None, microsecond=0)
    return value.isoformat().replace("-", "").replace(":", "")


def add_elapsed_time(start: datetime, elapsed_time: timedelta) -> datetime:
    """Add `elapsed_time` in UTC. The `+` operator would add it to the wall time instead."""
    if start.tzinfo is None:
        return start + elapsed_time
    return (start.astimezone(UTC) + elapsed_time).astimezone(start.tzinfo)


def get_elapsed_time(start: date, end: date) -> timedelta:
    """Return the time from `start` to `end`, accounting for DST transitions between them."""
    if isinstance(start, datetime) and isinstance(end, datetime) and start.tzinfo and end.tzinfo:
        return end.astimezone(UTC) - start.astimezone(UTC)
    return end - start


def get_seconds_until(value: date, now: datetime) -> float:
    """Return the elapsed time from the aware `now` to `value`, which can be a date or floating."""
    return to_datetime(value, now.tzinfo).timestamp() - now.timestamp()


def compute_end(start: date, elapsed_time: timedelta) -> date:
    """Return the date or datetime that is `elapsed_time` after `start`."""
    return (
        add_elapsed_time(start, elapsed_time)
        if isinstance(start, datetime)
        else start + elapsed_time
    )


def add_months[DateT: date](start: DateT, month_count: int) -> DateT:
    """Add `month_count` months, clamping the day to the length of the resulting month."""
    if not month_count:
        return start  # avoids importing dateutil (13 ms)
    return start + relativedelta(months=month_count)


class DateFormatter:
    """Formats dates and times according to the user's settings.

    `clock_hours` is 12 or 24, and `date_order` is "dmy", "mdy" or "ymd". Where `show_year` is
    None, the year is shown only if it differs from the current year of `clock`.
    """

    def __init__(self, clock_hours: int, date_order: str, clock: Callable[[], datetime]) -> None:
        self.clock_hours = clock_hours
        self.date_order = date_order
        self.clock = clock

    def format_time(self, value: datetime | time) -> str:
        """Return "15:00" or "3:00pm"."""
        if self.clock_hours == 24:
            return f"{value.hour:02}:{value.minute:02}"
        meridiem = "am" if value.hour < 12 else "pm"
        return f"{value.hour % 12 or 12}:{value.minute:02}{meridiem}"

    def format_date(self, day: date, *, show_year: bool | None = None) -> str:
        """Return "Mon 4 Jan" or "Mon Jan 4", optionally followed by the year."""
        weekday_name = WEEKDAY_NAMES[day.weekday()][:3]
        month_name = MONTH_NAMES[day.month - 1][:3]
        if self.date_order == "dmy":
            text = f"{weekday_name} {day.day} {month_name}"
        else:
            text = f"{weekday_name} {month_name} {day.day}"
        if show_year is None:
            show_year = day.year != self.clock().year
        return f"{text} {day.year}" if show_year else text

    def format_datetime(self, value: date, *, show_year: bool | None = None) -> str:
        """Return "Mon 4 Jan 09:00", or only the date if `value` has no time."""
        date_text = self.format_date(value, show_year=show_year)
        if isinstance(value, datetime):
            return f"{date_text} {self.format_time(value)}"
        return date_text

    def format_span(self, start: date, end: date | None, *, show_year: bool | None = None) -> str:
        """Return "Mon 4 Jan 09:00–10:00". An exclusive all-day `end` is shown as the last day."""
        start_text = self.format_datetime(start, show_year=show_year)
        if end is None or not get_elapsed_time(start, end):
            return start_text
        if not isinstance(start, datetime) or not isinstance(end, datetime):
            last_day = end - _ONE_DAY
            if last_day == start:
                return start_text
            return f"{start_text} – {self.format_date(last_day, show_year=show_year)}"
        if end - start < _ONE_DAY:
            return f"{start_text}–{self.format_time(end)}"
        return f"{start_text} – {self.format_datetime(end, show_year=show_year)}"

    def format_span_on_day(self, day: date, start: date, end: date) -> str:
        """Return the part of a span that is on `day`, such as "09:00–10:00" or "until 02:00"."""
        if not isinstance(start, datetime) or not isinstance(end, datetime):
            return "all day"
        if start.date() < day:
            return f"until {self.format_time(end)}" if end.date() == day else "all day"
        if not get_elapsed_time(start, end):
            return self.format_time(start)
        if end - start < _ONE_DAY:
            return f"{self.format_time(start)}–{self.format_time(end)}"
        return f"from {self.format_time(start)}"
