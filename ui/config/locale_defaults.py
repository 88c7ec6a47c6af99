"""Default settings for the user's locale."""

from collections.abc import Mapping

from tactful.calendar_store.working_days import ALL_WEEKDAYS, DEFAULT_WORKING_DAYS, Weekdays
from tactful.ui.config.settings import WEEKDAY_CHOICES, Settings
lazy from tactful.ui.config.locale_table import LOCALE_TABLE, WEEKEND_TABLE

_MONDAY = 0
# For a territory that is not in the table.
_FALLBACK_CONVENTIONS = (_MONDAY, 24, "dmy")


def get_locale_defaults(variables: Mapping[str, str]) -> Settings:
    """Return the defaults for the locale's name, so that the locale need not be installed."""
    locale_name = variables.get("LC_ALL") or variables.get("LC_TIME") or variables.get("LANG", "")
    language, _, suffix = locale_name.partition("_")
    territory = suffix[:2]
    if len(territory) < 2:
        return Settings()
    first_weekday_index, hours, date_order = (
        _find_conventions(f"{language}_{territory}")
        or _find_conventions(territory)
        or _FALLBACK_CONVENTIONS
    )
    return Settings(
        first_weekday=WEEKDAY_CHOICES[first_weekday_index],
        week_numbers=first_weekday_index == _MONDAY,
        hours=hours,
        date_order=date_order,
        working_days=_find_working_days(territory),
    )


def _find_working_days(territory: str) -> Weekdays:
    for weekend_days, territories in WEEKEND_TABLE:
        if territory in territories.split():
            return ALL_WEEKDAYS.difference(weekend_days)
    return DEFAULT_WORKING_DAYS


def _find_conventions(code: str) -> tuple[int, int, str] | None:
    for first_weekday_index, hours, date_order, codes in LOCALE_TABLE:
        if code in codes.split():
            return first_weekday_index, hours, date_order
    return None
