"""The first run: the setup dialog, with a fake service manager."""

import sys

from support.app import run_app
from support.environment import make_environment
from support.scripts import make_script

EVENT_TEXT = (
    "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART:20270310T120000\nSUMMARY:Lunch\n"
    "END:VEVENT\nEND:VCALENDAR\n"
)


async def test_setup_installs_service_only_after_yes(tmp_path, monkeypatch):
    make_script(tmp_path / "bin/systemctl")
    make_script(tmp_path / "bin/tact")
    monkeypatch.setattr(sys, "argv", [str(tmp_path / "bin/tact")])
    environment = make_environment(tmp_path, HOME=str(tmp_path), PATH=str(tmp_path / "bin"))
    unit_path = tmp_path / ".config/systemd/user/tactful.service"
    (tmp_path / "a.ics").write_text(EVENT_TEXT)
    monkeypatch.chdir(tmp_path)
    async with run_app(environment) as driver:
        await driver.press_keys("s", "down", "down", "enter", "ctrl+u", *"a.ics", "enter")
        await driver.wait_for_text("Installs a service")
        await driver.press_keys("enter", "enter")
        assert not unit_path.exists()
        await driver.press_keys("enter", "y")
        await driver.wait_for_text("✓ running")
    assert "service" in unit_path.read_text()


async def test_setup_opens_account_prompt(empty_environment):
    async with run_app(empty_environment) as driver:
        await driver.press_keys("s", "enter")
        screen_ids = [screen.screen_id for screen in driver.app.host.screens]
        assert screen_ids == ["calendar", "setup", "sync", "prompt"]
