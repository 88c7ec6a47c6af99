"""The list of invitations, and the confirmation before mail is sent."""

import json

import pytest

from support.app import run_app
from support.environment import make_environment
from support.mail import (
    add_invitations,
    make_invitation,
    make_spool_command,
    pop_spooled_mails,
    summarize_mails,
)
from tactful.ui.presentation.events.invitation_text import NO_ADDRESS_TEXT


@pytest.fixture
def spool_directory(tmp_path):
    directory = tmp_path / "spool"
    directory.mkdir()
    return directory


@pytest.fixture
def environment(tmp_path, spool_directory):
    command = json.dumps(make_spool_command(spool_directory))
    settings_text = f'addresses = ["me@example.org"]\nmail_command = {command}'
    return make_environment(tmp_path / "home", settings_text, PATH="/usr/bin:/bin")


async def test_list_answers_with_one_key_and_confirms_mail_once(environment, spool_directory):
    add_invitations(
        environment,
        make_invitation("[b]Review", "0311T110000"),
        make_invitation("Sync", "0312T110000", "RRULE:FREQ=WEEKLY"),
        make_invitation("Budget", "0319T113000", status="ACCEPTED"),
    )
    async with run_app(environment, size=(80, 24)) as driver:
        assert "? 2" in driver.screen_text.splitlines()[0]
        await driver.press_keys("R", "down")
        assert "[b]Review" in driver.screen_text
        assert "1 conflict" in driver.screen_text
        assert "Budget" in driver.screen_text
        driver.post_keys("up", "y", "n")
        await driver.wait_for_text("No invitations")
        await driver.wait_until_idle()
        await driver.press_keys("escape")
        assert "Sync: reply to ada@example.org (declined)" in driver.screen_text
        assert pop_spooled_mails(spool_directory) == []
        await driver.press_keys("y")
        assert not any(driver.state.badges.values())
    subjects = [mail["Subject"] for mail in pop_spooled_mails(spool_directory)]
    assert subjects == ["Accepted: [b]Review", "Declined: Sync"]


async def test_mail_survives_postponement_and_failure(environment, spool_directory):
    async with run_app(environment) as driver:
        await driver.type_keys(["a", *"Demo 3pm +bob@example.org", "enter"])
        await driver.press_keys("n")
        assert "The guests were not told" in driver.screen_text
        assert driver.state.badges["outbox"] == "» 1 unsent"
        await driver.press_keys("E", "escape")
        assert "The guests were not told" in driver.screen_text
        spool_directory.rmdir()
        await driver.press_keys("E", "s")
        assert "mail_command exited with status" in driver.toast_messages[-1]
        spool_directory.mkdir()
        await driver.press_keys("E", "enter")
        assert summarize_mails(pop_spooled_mails(spool_directory)) == ["REQUEST bob"]
        await driver.press_keys("u")
        assert "Demo: cancellation to bob@example.org" in driver.screen_text
        await driver.press_keys("x")
        assert driver.state.badges["outbox"] == ""
    assert pop_spooled_mails(spool_directory) == []


async def test_list_wraps_explanation_when_address_is_unknown(empty_environment):
    async with run_app(empty_environment, size=(80, 24)) as driver:
        await driver.press_keys("R")
        assert all(word in driver.screen_text for word in NO_ADDRESS_TEXT.split())
