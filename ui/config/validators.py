"""Parsers that validate TOML values and convert them to setting values.

Each raises `ValueError` with a description of the expected value, or a phrase parser's `TactError`.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import time, timedelta
from zoneinfo import ZoneInfo

lazy from tactful.calendar_store.phrases.grammar.weekday_lists import parse_working_days
lazy from tactful.calendar_store.phrases.hours import parse_hour_range
lazy from tactful.calendar_store.phrases.parser import parse_duration

type ValueParser = Callable[[object], object]

_DISABLED_VALUES = ("none", "off", "false", "")


class ChoiceParser:
    """Accepts one of `list_choices()`, ignoring case. The call defers any lazy import."""

    def __init__(self, list_choices: Callable[[], Iterable[object]]) -> None:
        self.list_choices = list_choices

    def __call__(self, value: object) -> object:
        choices_by_name = {str(choice): choice for choice in self.list_choices()}
        try:
            return choices_by_name[str(value).lower()]
        except KeyError:
            raise ValueError(f"expected one of {', '.join(choices_by_name)}") from None


class ListParser:
    """Converts a TOML array to a tuple, applying `parse_element` to each element."""

    def __init__(self, parse_element: ValueParser) -> None:
        self.parse_element = parse_element

    def __call__(self, value: object) -> tuple[object, ...]:
        if not isinstance(value, list):
            raise ValueError('expected a list such as ["a", "b"]')
        return tuple(map(self.parse_element, value))


class RangeParser:
    """Accepts a number, quoted or not, from `minimum` to `maximum`, inclusive."""

    def __init__(self, minimum: float, maximum: float) -> None:
        self._minimum = minimum
        self._maximum = maximum

    def __call__(self, value: object) -> float:
        if isinstance(value, str):
            with suppress(ValueError):
                value = float(value)
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float)
            or not self._minimum <= value <= self._maximum
        ):
            raise ValueError(f"expected a number from {self._minimum} to {self._maximum}")
        return value


def parse_string(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("expected a string in quotes")
    return value


def parse_command(value: object) -> str | tuple[str, ...]:
    """Accept a shell command line, or a list of a program and its arguments."""
    if isinstance(value, list):
        return tuple(map(parse_string, value))
    if not isinstance(value, str):
        raise ValueError('expected a command such as "msmtp -t" or ["msmtp", "-t"]')
    return value.strip()


def parse_boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("expected true or false")
    return value


def parse_zone(value: object) -> ZoneInfo | None:
    try:
        return ZoneInfo(str(value)) if value else None
    except KeyError, ValueError, OSError:
        raise ValueError('expected an IANA time zone such as "Europe/Berlin"') from None


def parse_interval(value: object) -> timedelta:
    return parse_duration(str(value))


def parse_optional_interval(value: object) -> timedelta | None:
    return None if str(value).lower() in _DISABLED_VALUES else parse_interval(value)


def parse_daytime_hours(value: object) -> tuple[time, time]:
    return parse_hour_range(str(value))


def parse_weekdays(value: object) -> frozenset[int]:
    """Accept text such as "sun-thu", or a list of such texts."""
    texts = value if isinstance(value, list) else [value]
    return parse_working_days(", ".join(map(str, texts)))


def parse_overnight_hours(value: object) -> tuple[time, time] | None:
    if str(value).strip().lower() in _DISABLED_VALUES:
        return None
    return parse_hour_range(str(value), is_overnight=True)


def parse_key_table(value: object) -> frozendict[str, str]:
    if not isinstance(value, dict) or not all(isinstance(keys, str) for keys in value.values()):
        raise ValueError('expected a table of quoted keys such as today = "ctrl+y"')
    return frozendict(value)


def parse_mail_address(value: object) -> str:
    return parse_string(value).strip().lower().removeprefix("mailto:")
