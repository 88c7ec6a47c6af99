"""Defaults that depend on the locale."""

import pytest

from tactful.calendar_store.working_days import format_weekdays
from tactful.ui.config.locale_defaults import get_locale_defaults

CONVENTIONS_BY_LOCALE = frozendict(
    {
        "en_US.UTF-8": ("sunday", 12, "mdy"),
        "en_GB.UTF-8": ("monday", 24, "dmy"),
        "ja_JP.UTF-8": ("sunday", 24, "ymd"),
        "ar_EG.UTF-8": ("saturday", 12, "dmy"),
        "en_CA.UTF-8": ("sunday", 12, "ymd"),
        "fr_CA.UTF-8": ("sunday", 24, "ymd"),
        "de_DE@euro": ("monday", 24, "dmy"),
        "xx_ZZ": ("monday", 24, "dmy"),
        "C.UTF-8": ("monday", 24, "mdy"),
    }
)


@pytest.mark.parametrize("locale_name", CONVENTIONS_BY_LOCALE)
def test_locale_defaults_follow_lc_time(locale_name):
    settings = get_locale_defaults({"LANG": "sv_SE.UTF-8", "LC_TIME": locale_name})
    conventions = (settings.first_weekday, settings.hours, settings.date_order)
    assert conventions == CONVENTIONS_BY_LOCALE[locale_name]


@pytest.mark.parametrize(
    ("locale_name", "expected_text"),
    [("he_IL.UTF-8", "sun-thu"), ("fa_IR", "sat-thu"), ("en_IN", "mon-fri"), ("C", "mon-fri")],
)
def test_working_days_default_follows_territory(locale_name, expected_text):
    assert format_weekdays(get_locale_defaults({"LANG": locale_name}).working_days) == expected_text
