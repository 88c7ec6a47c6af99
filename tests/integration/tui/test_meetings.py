"""The header, joining a call, and the details and links of a meeting."""

import asyncio
import base64
import os
import shutil

import pytest

from support.app import run_app
from support.environment import (
    WORKING_WEEK_SETTINGS,
    add_drafts,
    add_working_week,
    make_draft,
    make_environment,
    make_march_time,
)
from support.scripts import make_script
from tactful.assistant.models import DeliveryStatus, FeedbackAction
from tactful.profiling import Modality
from tactful.ui.factories import create_assistant, create_scheduler
from tactful.ui.tui.core.commands import ScreenId

CALL_URL = "https://meet.example.com/architecture-review"


@pytest.fixture(scope="module")
def database_path(tmp_path_factory):
    environment = make_environment(tmp_path_factory.mktemp("week"), WORKING_WEEK_SETTINGS)
    add_working_week(environment)
    return environment.paths.calendar_database


@pytest.fixture
def environment(tmp_path, database_path):
    browser_path = make_script(tmp_path / "browser", f'echo "$1" >> {tmp_path}/opened')
    settings_text = f"channels = []\n{WORKING_WEEK_SETTINGS}"
    environment = make_environment(
        tmp_path / "home", settings_text, BROWSER=browser_path, PATH=os.defpath
    )
    shutil.copy(database_path, environment.paths.calendar_database)
    return environment


async def list_opened_urls(driver, tmp_path):
    await asyncio.wait_for(driver.app.workers.wait_for_complete(), 20)
    return (tmp_path / "opened").read_text().split()


def list_deliveries(environment, title):
    with create_assistant(environment) as services:
        return [item for item in services.deliveries.list_latest() if item.title == title]


async def test_header_and_join_follow_clock_on_any_page(environment, tmp_path):
    environment.clock.now = make_march_time(10, 10, 20)
    async with run_app(environment, (80, 24)) as driver:
        await driver.wait_for_text("▸ Incident review · 10 min left")
        await driver.press_keys("]", "tab")
        environment.clock.now = make_march_time(10, 10, 58)
        await driver.wait_for_text("▸ Architecture review · in 2 min")
        await driver.press_keys("v")
        assert await list_opened_urls(driver, tmp_path) == [CALL_URL]
        await driver.press_keys("J", "v")
        assert driver.app.state.pending_move
        assert await list_opened_urls(driver, tmp_path) == [CALL_URL] * 2
        await driver.press_keys("escape", "R", "v")
        assert await list_opened_urls(driver, tmp_path) == [CALL_URL] * 3


async def test_join_closes_interruption_without_feedback(environment, tmp_path):
    environment.clock.now = make_march_time(10, 10, 50)
    async with run_app(environment) as driver:
        await driver.show_latest_delivery()
        assert (driver.screen_id, "v Join" in driver.screen_text) == (ScreenId.INTERRUPTION, True)
        await driver.press_keys("v")
        await driver.wait_for_screen(ScreenId.CALENDAR)
        assert await list_opened_urls(driver, tmp_path) == [CALL_URL]
    (delivery,) = list_deliveries(environment, "Architecture review")
    assert (delivery.status, delivery.feedback) == (DeliveryStatus.ANSWERED, None)


async def test_details_expand_and_offer_links(environment, tmp_path, monkeypatch):
    async with run_app(environment, (100, 50)) as driver:
        terminal_writes = []
        monkeypatch.setattr(driver.app.host, "write", terminal_writes.append)
        await driver.press_keys("enter")
        assert "13 guests: 8 accepted" in driver.screen_text
        assert "engineer1@" not in driver.screen_text
        assert "Or dial" not in driver.screen_text
        await driver.press_keys("enter")
        assert "engineer1@" in driver.screen_text
        assert "Or dial" in driver.screen_text
        await driver.press_keys("F", "down", "enter", "F", "y")
        assert await list_opened_urls(driver, tmp_path) == [CALL_URL.replace("meet", "files")]
    assert terminal_writes == [f"\x1b]52;c;{base64.b64encode(CALL_URL.encode()).decode()}\a"]


@pytest.mark.parametrize("is_answered_in_app", [True, False], ids=["app", "other-process"])
async def test_do_not_interrupt_demotes_queued_interruption(tmp_path, is_answered_in_app):
    environment = make_environment(tmp_path, "channels = []")
    drafts = [("Gym", 54), ("gym", 57), ("Dentist", 59)]
    add_drafts(
        environment,
        *(make_draft(title, make_march_time(10, 10, minute)) for title, minute in drafts),
    )
    environment.clock.now = make_march_time(10, 10, 50)
    with (
        create_assistant(environment) as services,
        create_scheduler(environment, services, None) as scheduler,
    ):
        scheduler.run_once(allow_deferral=False)
    async with run_app(environment) as driver:
        driver.session.start_threads()
        await driver.wait_for_screen(ScreenId.INTERRUPTION)
        reminders = driver.controllers.reminders
        assert [item.title for item in reminders.pending_interruptions] == ["Gym", "gym", "Dentist"]
        if is_answered_in_app:
            await driver.press_keys("n")
        else:
            with create_assistant(environment) as services:
                delivery_id = driver.app.screen.delivery.id
                services.feedback.record_feedback(delivery_id, FeedbackAction.DO_NOT_INTERRUPT)
        await driver.wait_for_condition(lambda: reminders.pending_interruptions[0].title != "Gym")
        assert [item.title for item in reminders.pending_interruptions] == ["Dentist"]
    assert [item.modality for item in list_deliveries(environment, "gym")] == [
        Modality.NOTIFICATION
    ]
