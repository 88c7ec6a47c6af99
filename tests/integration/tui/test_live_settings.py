"""Changes of config.toml and of the database files while the app runs."""

import sqlite3
from contextlib import closing

import pytest

from support.app import run_app
from tactful.ui.config.environment import load_environment
from tactful.ui.tui.session import AppSession


async def poll_files(driver):
    for _ in range(2):
        driver.session.environment_monitor.poll_files()
    await driver.wait_until_idle()


async def save_settings(driver, text):
    driver.environment.paths.settings_file.write_text(text)
    await poll_files(driver)


async def test_app_applies_zone_keys_theme_and_clock_format(week_environment):
    variables = {**week_environment.variables, "TZ": "UTC", "TACT_NOW": "2027-03-10T20:00Z"}
    async with run_app(load_environment(variables)) as driver:
        await save_settings(
            driver, 'zone = "Asia/Tokyo"\ntheme = "light"\nhours = 12\n[keys]\nmonth = "f6"'
        )
        assert (driver.state.now.day, driver.state.now.hour) == (11, 5)
        assert driver.app.host.display_config.theme.name == "light"
        assert "0am" in driver.screen_text or "0pm" in driver.screen_text
        await driver.press_keys("f6")
        assert driver.state.view_name == "month"


async def test_app_stops_recording_when_learning_is_turned_off(week_environment):
    async with run_app(week_environment) as driver:
        await driver.press_keys("]")
        await driver.update_prediction()
        await save_settings(driver, "learning = false")
        await driver.press_keys("[", "t")
        await driver.update_prediction()
    with closing(sqlite3.connect(week_environment.paths.assistant_database)) as connection:
        assert connection.execute("SELECT action FROM action").fetchall() == [("next_page",)]


async def test_header_shows_invalid_settings_until_they_are_corrected(week_environment):
    async with run_app(week_environment) as driver:
        await save_settings(driver, '[keys]\ntody = "T"')
        assert "line 2: Unknown command" in driver.toast_messages[0]
        assert driver.state.badges["help"] == "config.toml is invalid"
        await save_settings(driver, "")
        assert not driver.state.badges["help"]


async def test_header_shows_damaged_assistant_database(week_environment):
    async with run_app(week_environment) as driver:
        (week_environment.paths.data_directory / "assistant-stand-in.db").touch()
        await poll_files(driver)
        assert "damaged: run tact restore" in driver.screen_text


async def test_app_applies_settings_saved_while_database_was_missing(week_environment):
    path = week_environment.paths.calendar_database
    async with run_app(week_environment) as driver:
        await poll_files(driver)
        (path.parent / "backups").mkdir(exist_ok=True)
        backup_path = path.rename(path.parent / "backups" / "calendar-2027-03-01.db")
        await save_settings(driver, "hours = 12")
        assert driver.state.badges["help"] == "damaged: run tact restore"
        backup_path.rename(path)
        await poll_files(driver)
        assert (driver.state.settings.hours, driver.state.badges["help"]) == (12, "")


def test_close_saves_queued_change_when_stopping_threads_raises(empty_environment, monkeypatch):
    session = AppSession(empty_environment)
    monkeypatch.setattr(session.app, "refresh_data", lambda: None)
    monkeypatch.setattr(session, "_stop_threads", lambda: 1 / 0)
    monkeypatch.setattr(
        "tactful.ui.tui.controllers.background.task_thread.TaskThread.start_thread", lambda _: None
    )
    session.workers.editor.submit_call(lambda editor: editor.add_calendar("Work"))
    session.start_threads()
    with pytest.raises(ZeroDivisionError):
        session.close()
    with closing(sqlite3.connect(empty_environment.paths.calendar_database)) as connection:
        assert connection.execute("SELECT name FROM calendar").fetchall() == [("Work",)]
