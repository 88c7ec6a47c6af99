"""Interruptions, notifications, the inbox and the profile, with the app's threads running."""

import json
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest
from textual.events import AppFocus

from support.app import run_app
from support.environment import add_drafts, make_draft, make_environment, make_march_time
from tactful.assistant.models import FeedbackAction
from tactful.assistant.storage.repositories.training_records import TrainingRecordRepository
from tactful.ui.factories import create_assistant, create_scheduler
from tactful.ui.tui.core.commands import ScreenId

MARKUP_TITLE = "[/b] [@click=app.quit]x\\"
GYM_REMINDER_TIME = make_march_time(10, 10, 50)
# The first only notifies, because it is not the last reminder.
EARLY_ALARMS = (timedelta(minutes=75), timedelta(minutes=5))


@pytest.fixture
def environment(tmp_path):
    """Holds a daily event, Gym, that reminds at `GYM_REMINDER_TIME`. The clock shows 10:40."""
    environment = make_environment(tmp_path, "channels = []")
    add_drafts(environment, make_draft("Gym", make_march_time(10, 11), rrule="FREQ=DAILY"))
    return environment


@asynccontextmanager
async def run_app_with_threads(environment, **session_options):
    async with run_app(environment, **session_options) as driver:
        driver.session.start_threads()
        await driver.wait_for_condition(
            (environment.paths.state_directory / "assistant.lock").exists
        )
        yield driver


@asynccontextmanager
async def run_interrupted_app(environment):
    """Run the app without threads, with Gym's interruption on the screen."""
    environment.clock.now = GYM_REMINDER_TIME
    async with run_app(environment) as driver:
        await driver.show_latest_delivery()
        assert driver.screen_id is ScreenId.INTERRUPTION
        yield driver


async def trigger_interruption(driver):
    driver.environment.clock.now = GYM_REMINDER_TIME
    await driver.wait_for_screen(ScreenId.INTERRUPTION)


def list_rules(environment):
    with create_assistant(environment) as services:
        return services.profile.list_rules()


def list_rule_sentences(environment):
    return [rule.sentence for rule in list_rules(environment)]


def list_experiences(environment):
    with create_assistant(environment) as services:
        return TrainingRecordRepository(services.database).list_experiences()


async def test_do_not_interrupt_creates_rule_and_shows_it(environment):
    async with run_app_with_threads(environment) as driver:
        await trigger_interruption(driver)
        assert "Why? It is within 15 minutes." in driver.screen_text
        await driver.press_keys("n")
        assert "Reminders for Gym, up to 15 minutes ahead: notify." in driver.screen_text


async def test_new_rule_is_widened_and_then_revoked_by_undo(environment):
    async with run_interrupted_app(environment) as driver:
        await driver.press_keys("n", "W", "down", "down", "down", "enter")
        assert list_rule_sentences(environment) == [
            "Reminders and news in the calendar Personal: notify."
        ]
        await driver.press_keys("u")
        assert list_rules(environment) == []
        assert driver.list_occurrences("Gym")


async def test_undo_link_in_toast_revokes_rule(environment):
    async with run_interrupted_app(environment) as driver:
        await driver.press_keys("n")
        await driver.click_text("Undo (u)")
        assert list_rules(environment) == []


async def test_undo_applies_to_edits_after_rule_toast_is_cleared(environment):
    async with run_interrupted_app(environment) as driver:
        await driver.press_keys("n", "escape", "u")
        assert len(list_rules(environment)) == 1
        assert driver.list_occurrences("Gym") == []


async def test_experience_holds_edited_event_as_task(environment):
    def is_edit_published():
        presence = driver.session.assistant_monitor.published_presence
        return presence is not None and presence.event_type

    async with run_app_with_threads(environment) as driver:
        driver.app.post_message(AppFocus())
        await driver.press_keys("e")
        await driver.wait_for_condition(is_edit_published)
        environment.clock.now = GYM_REMINDER_TIME
        await driver.wait_for_text("[Snooze]")
        await driver.click_text("[Snooze]")
        assert driver.screen_id is ScreenId.FORM
    (experience,) = list_experiences(environment)
    assert {"task": "edit_event", "event_type": "exercise"}.items() <= experience.task.items()
    assert experience.relevance == "relevant"
    assert experience.feedback["action"] == "snoozed"


async def test_snooze_from_another_process_closes_interruption_until_due(environment):
    async with run_app_with_threads(environment) as driver:
        await trigger_interruption(driver)
        with create_assistant(environment) as services:
            services.feedback.record_feedback(driver.app.screen.delivery.id, FeedbackAction.SNOOZE)
        await driver.wait_for_screen(ScreenId.CALENDAR)
        environment.clock.now += timedelta(minutes=5)
        await driver.wait_for_screen(ScreenId.INTERRUPTION)
        assert driver.app.screen.delivery.title == "Gym"


async def test_interruption_opens_event_details(environment):
    async with run_interrupted_app(environment) as driver:
        await driver.press_keys("o")
        assert [screen.screen_id for screen in driver.app.screen_stack] == ["calendar", "details"]


async def test_notification_appears_as_toast_badge_and_inbox_entry(environment):
    add_drafts(environment, make_draft(MARKUP_TITLE, make_march_time(10, 12), alarms=EARLY_ALARMS))
    async with run_app_with_threads(environment) as driver:
        environment.clock.now = make_march_time(10, 10, 45)
        await driver.wait_for_text("Interrupt me next time")
        await driver.wait_for_text("✉ 1")
        assert driver.screen_id is ScreenId.CALENDAR
        assert MARKUP_TITLE in driver.screen_text
        await driver.press_keys("i")
        assert "Why? It is more than 15 minutes away" in driver.screen_text


async def test_printed_notification_appears_in_status_line_and_badge(environment):
    add_drafts(environment, make_draft("Lunch", make_march_time(10, 12), alarms=EARLY_ALARMS))
    environment.clock.now = make_march_time(10, 10, 45)
    with (
        create_assistant(environment) as services,
        create_scheduler(environment, services, None) as scheduler,
    ):
        scheduler.run_once(allow_deferral=False, on_undelivered=print)
    async with run_app_with_threads(environment) as driver:
        await driver.wait_for_text("New in the inbox: Lunch")
        await driver.wait_for_text("✉ 1")
        assert "Interrupt me next time" not in driver.screen_text


@pytest.mark.parametrize("input_method", ["inbox", "toast"])
async def test_interrupt_me_creates_rule(environment, input_method):
    add_drafts(environment, make_draft(MARKUP_TITLE, make_march_time(10, 12), alarms=EARLY_ALARMS))
    environment.clock.now = make_march_time(10, 10, 45)
    async with run_app(environment) as driver:
        await driver.show_latest_delivery()
        if input_method == "inbox":
            await driver.press_keys("i", "m")
        else:
            await driver.click_text("Interrupt me next time")
    assert list_rule_sentences(environment) == [
        f"Reminders for {MARKUP_TITLE}, up to two hours ahead: interrupt."
    ]


async def test_inbox_explains_clicked_delivery_and_opens_its_event(environment):
    add_drafts(environment, make_draft("Lunch", make_march_time(10, 12), alarms=EARLY_ALARMS))
    async with run_interrupted_app(environment) as driver:
        await driver.press_keys("enter", "i")
        await driver.click_text("· Lunch")
        assert "Why? It is more than 15 minutes away" in driver.screen_text
        await driver.press_keys("enter")
        assert driver.app.screen.selected_item.title == "Lunch"


async def test_quiet_time_shows_badge_and_prevents_interruption(environment):
    async with run_app_with_threads(environment) as driver:
        await driver.press_keys("z", "enter")
        await driver.wait_for_text("quiet until 11:40")
        environment.clock.now = GYM_REMINDER_TIME
        await driver.wait_for_text("Gym · 11:00, in 10 min")
        assert driver.screen_id is ScreenId.CALENDAR


async def test_profile_shows_evidence_and_weekly_statistics(environment):
    async with run_interrupted_app(environment) as driver:
        await driver.press_keys("n", "p")
        assert "1/1" in driver.screen_text
        await driver.press_keys("enter")
        assert "Interruption, do not interrupt: for Gym" in driver.screen_text


async def test_profile_reverses_widens_narrows_and_deletes_rule(environment):
    async with run_interrupted_app(environment) as driver:
        await driver.press_keys("n", "p", "r")
        assert list_rule_sentences(environment) == [
            "Reminders for Gym, up to 15 minutes ahead: interrupt."
        ]
        await driver.press_keys("W", "enter", "enter")
        assert list_rule_sentences(environment) == ["Reminders for Gym: interrupt."]
        await driver.press_keys("<", "enter", "enter")
        assert len(list_rules(environment)[0].fact.when) == 3
        await driver.press_keys("x")
        assert list_rules(environment) == []


async def test_profile_pauses_learning(environment):
    async with run_app(environment) as driver:
        await driver.press_keys("p", "space")
        assert "Learning is paused" in driver.screen_text


async def test_profile_exports_written_rule(environment, tmp_path):
    export_path = tmp_path / "profile.json"
    async with run_app(environment) as driver:
        await driver.press_keys("p")
        await driver.answer_prompt("a", "notify task.busy=focus")
        await driver.press_keys("enter")
        await driver.answer_prompt("E", export_path)
    (fact,) = json.loads(export_path.read_text())["facts"]
    assert fact["when"] == {"task.busy": "focus"}
