"""The settings that editing and importing depend on."""

from datetime import timedelta
from typing import NamedTuple


class EditorConfig(NamedTuple):
    """The user's addresses, and the defaults for new items and calendars."""

    own_addresses: tuple[str, ...]  # in lower case
    default_calendar: str  # if empty, the first visible, writable, local calendar
    default_reminder: timedelta | None  # the initial default reminder of a new calendar
