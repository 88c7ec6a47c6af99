"""Creating and changing an `Environment`."""

from datetime import datetime, time

import pytest

from tactful.calendar_store.errors import TactError
from tactful.ui.config import clock
from tactful.ui.config.environment import replace_settings


def test_clock_starts_at_tact_now_in_tz_zone(tact):
    now = tact.load_environment().clock()
    assert now.replace(second=0, microsecond=0) == datetime.fromisoformat("2027-01-04T08:00+01:00")


def test_load_environment_rejects_invalid_tact_now(tact):
    tact.variables["TACT_NOW"] = "soon"
    with pytest.raises(TactError, match="Invalid TACT_NOW 'soon'"):
        tact.load_environment()


def test_load_environment_creates_no_file(tact):
    tact.load_environment()
    assert list(tact.home_directory.iterdir()) == []


def test_replace_settings_updates_formatter_and_keeps_clock(tact):
    original_environment = tact.load_environment()
    environment = replace_settings(original_environment, hours=12)
    assert environment.formatter.format_time(time(15)) == "3:00pm"
    assert environment.clock is original_environment.clock
    assert original_environment.settings.hours == 24


@pytest.mark.parametrize("directory_name", ["zoneinfo", "zoneinfo/posix"])
def test_clock_uses_zone_named_by_localtime_link(tmp_path, monkeypatch, directory_name):
    link_path = tmp_path / "localtime"
    link_path.symlink_to(tmp_path / directory_name / "America/Argentina/Salta")
    monkeypatch.setattr(clock, "LOCALTIME_PATH", link_path)
    monkeypatch.delenv("TZ", raising=False)
    assert clock.SystemClock(None, {})().tzinfo.key == "America/Argentina/Salta"
