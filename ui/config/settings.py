"""The type, parser, description and default of every setting."""

from collections.abc import Mapping
from datetime import time, timedelta
from typing import Annotated, Any, NamedTuple, get_type_hints
from zoneinfo import ZoneInfo

from tactful.assistant.channels.registry import CHANNEL_NAMES
from tactful.assistant.config import DEFAULT_ASSISTANT_CONFIG
from tactful.calendar_store.datetimes import WEEKDAY_NAMES
from tactful.calendar_store.working_days import DEFAULT_WORKING_DAYS
from tactful.ui.config.validators import (
    ChoiceParser,
    ListParser,
    RangeParser,
    ValueParser,
    parse_boolean,
    parse_command,
    parse_daytime_hours,
    parse_interval,
    parse_key_table,
    parse_mail_address,
    parse_optional_interval,
    parse_overnight_hours,
    parse_string,
    parse_weekdays,
    parse_zone,
)
lazy from tactful.assistant.activity.sensors.registry import SENSOR_NAMES
lazy from tactful.profiling.methods import InterruptionMethod

WEEKDAY_CHOICES = tuple(name.lower() for name in WEEKDAY_NAMES)
LOCALE_SETTING_NAMES = ("first_weekday", "week_numbers", "hours", "date_order", "working_days")
"""The settings whose defaults depend on the locale."""


class Settings(NamedTuple):
    """The contents of config.toml. Each field is annotated with its parser and its description."""

    zone: Annotated[
        ZoneInfo | None, parse_zone, "Your time zone. If empty, the system time zone."
    ] = None
    second_zone: Annotated[
        ZoneInfo | None, parse_zone, "A second time zone to show in the day and week views."
    ] = None
    extra_zones: Annotated[
        tuple[ZoneInfo | None, ...],
        ListParser(parse_zone),
        "More time zones to show, after `second_zone`.",
    ] = ()
    first_weekday: Annotated[
        str, ChoiceParser(lambda: WEEKDAY_CHOICES), "The first day of the week."
    ] = "monday"
    week_numbers: Annotated[bool, parse_boolean, "Show ISO week numbers."] = True
    hours: Annotated[int, ChoiceParser(lambda: (12, 24)), "The clock format."] = 24
    date_order: Annotated[
        str,
        ChoiceParser(lambda: ("dmy", "mdy", "ymd")),
        "The field order of a numeric date such as 3/4.",
    ] = "mdy"
    theme: Annotated[
        str,
        ChoiceParser(lambda: ("dark", "light")),
        "The color theme. Switching it in the app updates this setting.",
    ] = "dark"
    view: Annotated[
        str,
        ChoiceParser(lambda: ("day", "three_days", "work_week", "week", "month", "year", "agenda")),
        "The view at start-up.",
    ] = "week"
    hide_declined: Annotated[
        bool, parse_boolean, "Hide declined and cancelled events in the app's views."
    ] = False
    working_hours: Annotated[
        tuple[time, time],
        parse_daytime_hours,
        "The hours to search for free slots. Views never fold them.",
    ] = (time(9), time(17))
    working_days: Annotated[
        frozenset[int],
        parse_weekdays,
        'The days of free slots, plans and the work-week view, such as "sun-thu".',
    ] = DEFAULT_WORKING_DAYS
    default_calendar: Annotated[
        str,
        parse_string,
        "The calendar for new items. If empty, the first calendar that is not synced.",
    ] = ""
    default_reminder: Annotated[
        timedelta | None,
        parse_optional_interval,
        'The default reminder of a new calendar, or "none".',
    ] = timedelta(minutes=10)
    addresses: Annotated[
        tuple[str, ...],
        ListParser(parse_mail_address),
        "Your mail addresses, in addition to those of your accounts.",
    ] = ()
    mail_command: Annotated[
        str | tuple[str, ...],
        parse_command,
        'The command that sends the mail on its standard input, such as "msmtp -t".',
    ] = ""
    keys: Annotated[
        Mapping[str, str], parse_key_table, "A table that maps command names to keys."
    ] = frozendict()
    learning: Annotated[
        bool, parse_boolean, "If false, nothing is recorded or learned. Your own rules still apply."
    ] = DEFAULT_ASSISTANT_CONFIG.learning
    method: Annotated[
        str, ChoiceParser(lambda: InterruptionMethod), "The method that learns the profile."
    ] = DEFAULT_ASSISTANT_CONFIG.method
    horizon_days: Annotated[
        float, RangeParser(1, 36500), "Experiences older than this many days are ignored."
    ] = DEFAULT_ASSISTANT_CONFIG.horizon_days
    update_threshold: Annotated[
        float,
        RangeParser(0, 1),
        "The estimated fraction of changed patterns that triggers an update (DELI).",
    ] = DEFAULT_ASSISTANT_CONFIG.update_threshold
    quiet_hours: Annotated[
        tuple[time, time] | None,
        parse_overnight_hours,
        'The hours in which nothing interrupts, such as "22:00-07:00".',
    ] = DEFAULT_ASSISTANT_CONFIG.quiet_hours
    snooze: Annotated[timedelta, parse_interval, "The default snooze duration."] = (
        DEFAULT_ASSISTANT_CONFIG.snooze
    )
    suggestions: Annotated[bool, parse_boolean, "Suggest sequences, and complete new events."] = (
        True
    )
    channels: Annotated[
        tuple[str, ...],
        ListParser(ChoiceParser(lambda: CHANNEL_NAMES)),
        "The channels to try, in order, when the app is not focused.",
    ] = CHANNEL_NAMES
    notify_command: Annotated[
        tuple[str, ...],
        ListParser(parse_string),
        "A program that shows reminders, followed by its arguments.",
    ] = ()
    sensors: Annotated[
        tuple[str, ...],
        ListParser(ChoiceParser(lambda: SENSOR_NAMES)),
        "The sensors that may report the foreground program.",
    ] = ()
    activitywatch_url: Annotated[str, parse_string, "The URL of the ActivityWatch server."] = (
        "http://127.0.0.1:5600"
    )
    sync_every: Annotated[
        timedelta, parse_interval, "The interval between syncs in the app and the service."
    ] = timedelta(minutes=5)
    certificate_authority: Annotated[
        str, parse_string, "The PEM file of a private certificate authority to trust for sync."
    ] = ""

    @property
    def first_weekday_index(self) -> int:
        """`first_weekday` as a number, with Monday as 0."""
        return WEEKDAY_CHOICES.index(self.first_weekday)

    def find_changes(self, old_settings: Settings) -> dict[str, Any]:
        """Return the values that differ from those of `old_settings`, by name."""
        return {
            name: value
            for name, value in self._asdict().items()
            if value != getattr(old_settings, name)
        }


def get_setting_metadata() -> dict[str, tuple[ValueParser, str]]:
    """Return the parser and the description of each setting, by name."""
    type_hints = get_type_hints(Settings, include_extras=True)
    return {name: type_hint.__metadata__ for name, type_hint in type_hints.items()}
