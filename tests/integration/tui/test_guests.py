"""Completing guests, and the warning about someone else's meeting."""

import pytest

from support.app import run_app
from support.environment import load_draft, make_environment
from support.mail import add_invitations, make_invitation
from tactful.ui.tui.screens.form.model import FieldName


@pytest.fixture
def environment(tmp_path):
    environment = make_environment(tmp_path, 'addresses = ["me@example.org"]')
    add_invitations(environment, make_invitation("Review", "0310T110000"))
    return environment


def list_guests(environment, title):
    return [guest.address for guest in load_draft(environment, title).attendees]


async def test_quick_add_invites_only_accepted_completion(environment):
    async with run_app(environment) as driver:
        await driver.type_keys(["a", *"Lunch 1pm +love"])
        assert "Ada Lovelace <ada@example.org>" in driver.screen_text
        await driver.type_keys(["right", *"+bo", "enter"])
    assert list_guests(environment, "Lunch +bo") == ["ada@example.org"]


async def test_form_completes_each_guest(environment):
    async with run_app(environment) as driver:
        await driver.press_keys("c")
        await driver.fill_form(title="Lunch")
        await driver.app.screen.field_panel.focus_field(FieldName.ATTENDEES)
        await driver.type_keys(["b", "right", "a", "right", "enter"])
    assert list_guests(environment, "Lunch") == ["bob@example.org", "ada@example.org"]


async def test_change_to_invitation_needs_confirmation(environment):
    async with run_app(environment) as driver:
        original_start = driver.list_occurrences("Review")[0].start
        await driver.type_keys(["J", "enter"])
        assert "Ada Lovelace organizes this meeting" in driver.screen_text
        await driver.press_keys("escape")
        assert driver.list_occurrences("Review")[0].start == original_start
        await driver.type_keys(["J", "enter", "g"])
        assert driver.list_occurrences("Review")[0].start > original_start
        await driver.type_keys(["e", "!", "enter"])
        assert "Not your meeting" in driver.screen_text
        await driver.press_keys("g")
        assert driver.list_occurrences("Review!")
