"""Keys and clicks while an interruption is displayed, with their timing on an injected clock."""

import copy
import random
from contextlib import asynccontextmanager

import pytest

from support.app import FakeMonotonicClock, run_app
from support.environment import add_drafts, make_draft, make_environment, make_march_time
from tactful.assistant.models import FeedbackAction
from tactful.ui.factories import create_assistant
from tactful.ui.tui.core.commands import ScreenId
from tactful.ui.tui.screens.assistant.desire import DesireDialog

# Values on both sides of each threshold of `InterruptionKeyRouter`.
KEY_DELAYS_SECONDS = (0, 0.05, 0.39, 0.41, 0.59, 0.8, 1.49, 1.51, 5, 31, 600)
OPENING_KEYS_BY_TEXT_SCREEN = {
    "quick add": ["a"],
    "to-do": ["+"],
    "form": ["c"],
    "form notes": ["c", "shift+tab"],
    "search": ["/"],
    "go to": ["g"],
    "palette": ["ctrl+p"],
    "path prompt": ["ctrl+o"],
    "prompt over a dialog": ["C", "a"],
}


class TimedDriver:
    """Advances the input clock between keys, and raises Gym's interruption on request."""

    def __init__(self, driver, input_clock, delivery):
        self.driver = driver
        self._input_clock = input_clock
        self._delivery = delivery

    async def advance_clock(self, seconds):
        self._input_clock.seconds += seconds
        self.driver.app.call_later(self.driver.controllers.reminders.update_display)
        await self.driver.wait_until_idle()

    async def raise_interruption(self):
        self._delivery = copy.replace(self._delivery, raised_at=self._delivery.raised_at + 1)
        self.driver.app.call_later(
            self.driver.controllers.reminders.update_deliveries, [self._delivery]
        )
        await self.driver.wait_until_idle()

    async def withdraw_interruption(self):
        reminders = self.driver.controllers.reminders
        self.driver.app.call_later(reminders.update_deliveries, [], [self._delivery.id])
        await self.driver.wait_until_idle()

    async def press_key(self, key, delay_seconds):
        self._input_clock.seconds += delay_seconds
        self.driver.app.call_later(self.driver.controllers.reminders.update_display)
        await self.driver.press_keys(key)

    def get_feedback(self):
        with create_assistant(self.driver.environment) as services:
            return services.deliveries.get_delivery(self._delivery.id).feedback


@pytest.fixture
def environment(tmp_path):
    environment = make_environment(tmp_path, "channels = []")
    add_drafts(environment, make_draft("Gym", make_march_time(10, 11)))
    environment.clock.now = make_march_time(10, 10, 50)
    return environment


@asynccontextmanager
async def run_timed_app(environment):
    input_clock = FakeMonotonicClock(step_seconds=0)
    async with run_app(environment, size=(80, 24), monotonic_clock=input_clock) as driver:
        await driver.show_latest_delivery()
        timed_driver = TimedDriver(driver, input_clock, driver.app.screen.delivery)
        await timed_driver.withdraw_interruption()
        yield driver, timed_driver


async def assert_field_receives_every_key(timed_driver, generator):
    """Type the interruption's own keys with random delays, and raise it at a random index."""
    driver = timed_driver.driver
    field = driver.app.focused
    field.value = ""
    text = "".join(generator.sample("nsoq", k=4))
    raise_index = generator.randrange(len(text))
    for index, key in enumerate(text):
        if index == raise_index:
            await timed_driver.advance_clock(generator.choice(KEY_DELAYS_SECONDS))
            await timed_driver.raise_interruption()
        await timed_driver.press_key(key, generator.choice(KEY_DELAYS_SECONDS))
    assert (driver.app.focused, field.value) == (field, text)
    assert "Why? It is within 15 minutes." in driver.screen_text
    assert text in driver.screen_text
    await timed_driver.withdraw_interruption()
    assert "Why?" not in driver.screen_text


async def test_interruption_takes_no_key_on_any_text_screen(environment):
    generator = random.Random(0)
    async with run_timed_app(environment) as (driver, timed_driver):
        for opening_keys in OPENING_KEYS_BY_TEXT_SCREEN.values():
            await driver.type_keys(opening_keys)
            await assert_field_receives_every_key(timed_driver, generator)
            while driver.screen_id is not ScreenId.CALENDAR:
                await driver.app.pop_screen()
        await driver.app.push_screen(DesireDialog(driver.app.host.display_config, []))
        await assert_field_receives_every_key(timed_driver, generator)
        assert timed_driver.get_feedback() is None


async def test_interruption_passes_text_that_starts_after_dialog_opens(environment):
    async with run_timed_app(environment) as (driver, timed_driver):
        for delay_seconds in (0, 0.8, 600):
            await timed_driver.advance_clock(60)
            await timed_driver.raise_interruption()
            assert driver.screen_id is ScreenId.INTERRUPTION
            await timed_driver.press_key("a", delay_seconds)
            await driver.type_keys(["n", "o", "enter"])
            await driver.press_keys("escape")
        await timed_driver.advance_clock(2)
        assert driver.screen_id is ScreenId.INTERRUPTION
        assert "[Snooze]" not in driver.screen_text
        assert timed_driver.get_feedback() is None


async def test_dialog_accepts_only_isolated_letter_as_answer(environment):
    async with run_timed_app(environment) as (driver, timed_driver):
        await timed_driver.raise_interruption()
        for word in ("no", "nn", "vn", "xs", "in"):
            await timed_driver.press_key(word[0], 5)
            await timed_driver.press_key(word[1], 0.2)
            await timed_driver.press_key("n", 0.2)
        await timed_driver.advance_clock(5)
        assert timed_driver.get_feedback() is None
        assert driver.list_occurrences("Gym")
        await timed_driver.press_key("n", 0)
        await timed_driver.advance_clock(0.5)
        assert timed_driver.get_feedback() is FeedbackAction.DO_NOT_INTERRUPT


async def test_stray_text_at_dialog_writes_no_data(environment):
    async with run_timed_app(environment) as (driver, timed_driver):
        await driver.press_keys("tab")
        for keys in ("y", "tu", "dx", "wy", [*"tex", "enter", "escape"]):
            await timed_driver.advance_clock(60)
            await timed_driver.raise_interruption()
            await timed_driver.advance_clock(5)
            for key in keys:
                await timed_driver.press_key(key, 0.2)
            assert [event.title for event in driver.list_occurrences("Gym")] == ["Gym"]


async def test_undo_key_revokes_rule_while_next_dialog_is_open(environment):
    async with run_timed_app(environment) as (driver, timed_driver):
        await timed_driver.raise_interruption()
        await timed_driver.press_key("n", 1)
        await timed_driver.advance_clock(1)
        await timed_driver.raise_interruption()
        assert "Undo (u)" in driver.screen_text
        await timed_driver.press_key("u", 1)
        assert timed_driver.get_feedback() is None
        assert driver.screen_id is ScreenId.INTERRUPTION


async def test_toasts_cover_neither_dialog_nor_banner(environment):
    async with run_timed_app(environment) as (driver, timed_driver):
        for _ in range(6):
            driver.app.notify("x" * 100)
        await timed_driver.raise_interruption()
        assert "Why? It is within 15 minutes." in driver.screen_text
        await timed_driver.press_key("a", 0)
        driver.app.notify("x" * 100)
        await driver.wait_for_text("x" * 10)
        assert "Why? It is within 15 minutes." in driver.screen_text


async def test_banner_accepts_click_after_reaction_time_and_keeps_focus(environment):
    async with run_timed_app(environment) as (driver, timed_driver):
        await driver.type_keys("aDi")
        await timed_driver.raise_interruption()
        await driver.click_text("[Do not interrupt]")
        assert timed_driver.get_feedback() is None
        await timed_driver.advance_clock(1)
        await driver.click_text("[Do not interrupt]")
        assert timed_driver.get_feedback() is FeedbackAction.DO_NOT_INTERRUPT
        await driver.wait_for_text("Undo  ·  Widen")
        await driver.type_keys("nner")
        assert driver.app.focused.value == "Dinner"
