"""Recording actions, suggestions, insights and shortcuts."""

from datetime import timedelta

import pytest

from support.action_history import (
    CHECK_ACTIONS,
    EXPORT_ACTIONS,
    REVIEW_ACTIONS,
    ActionHistoryBuilder,
)
from support.app import run_app
from support.environment import NOW
from tactful.assistant.prediction.next_action import NextActionModel
from tactful.assistant.prediction.service import PredictionService
from tactful.assistant.storage.repositories.actions import ActionRepository
from tactful.calendar_store.errors import ErrorCode
from tactful.ui.demo.session import DEMO_TUTORIAL
from tactful.ui.factories import create_assistant
from tactful.ui.tui.controllers.tutorial import start_tutorial
from tactful.ui.tui.core.commands import ScreenId

VIEW_CYCLE_KEYS = "dmAw" * 8


def list_action_records(environment):
    with create_assistant(environment) as services:
        return ActionRepository(services.database).list_latest()


def list_action_names(environment):
    return [record.action for record in list_action_records(environment)]


async def test_action_log_holds_commands_and_error_codes_but_no_text(week_environment):
    async with run_app(week_environment) as driver:
        await driver.type_keys(["down", "up", "ctrl+p", *"month", "enter", *"aSecret", "enter"])
        await driver.type_keys(["backspace", "escape", "g", *"march 21", "enter", "e"])
        await driver.update_prediction()
    records = list_action_records(week_environment)
    command_names = [record.action for record in records if record.action != "error"]
    error_codes = [record.context["error"] for record in records if record.action == "error"]
    assert command_names == ["month", "add", "submit", "close", "go_to", "choose", "edit"]
    assert error_codes == ["no time", "nothing selected"]
    assert "ecre" not in repr(records)


async def test_action_states_and_contexts_keep_their_stored_format(week_environment):
    async with run_app(week_environment) as driver:
        await driver.type_keys(["enter", "e", "escape", "J", "escape", "]", "a", "escape"])
        events = driver.controllers.prediction.pending_actions
        assert [(event.state, event.action) for event in events] == [
            ("CalendarScreen//5ff35b91", "open_selected"),
            ("DetailsDialog//053340a6", "edit"),
            ("Form/Line/7b44bc76", "close"),
            ("CalendarScreen//5ff35b91", "move_later"),
            ("CalendarScreen//85c3402b", "put_back"),
            ("CalendarScreen//5ff35b91", "next_page"),
            ("CalendarScreen//fa7c501e", "add"),
            ("QuickAdd/Line/4dcebaf5", "close"),
        ]
        assert events[0].context == {
            "place": "calendar",
            "view": "week",
            "subject": "event",
            "day": "today",
        }


@pytest.mark.parametrize(
    ("settings_text", "expected_actions"),
    [
        pytest.param("learning = true", ["day", "week"], id="learning"),
        pytest.param("learning = false", [], id="not-learning"),
    ],
)
async def test_pending_actions_are_saved_on_exit(week_factory, settings_text, expected_actions):
    environment = week_factory(settings_text)
    async with run_app(environment) as driver:
        await driver.press_keys("d")
        await driver.update_prediction()
        await driver.press_keys("w")
    assert list_action_names(environment) == expected_actions


async def test_suggestion_key_shows_status_without_suggestion(week_environment):
    async with run_app(week_environment) as driver:
        await driver.press_keys(".")
        assert "Nothing to suggest" in driver.screen_text


async def test_palette_is_ranked_when_suggestions_are_disabled(week_factory):
    async with run_app(week_factory("suggestions = false")) as driver:
        await driver.type_keys([*VIEW_CYCLE_KEYS, "d", "m", "ctrl+p"])
        assert driver.app.screen.row_list.current_item == "agenda"
        await driver.press_keys("escape")
        await driver.update_prediction()
        assert "next:" not in driver.footer_text


async def test_failing_learner_warns_once_and_loses_no_action(week_environment, monkeypatch):
    monkeypatch.setattr(NextActionModel, "learn_actions", lambda *_: 1 / 0)
    async with run_app(week_environment) as driver:
        for key in "dm":
            await driver.press_keys(key)
            await driver.update_prediction()
        assert driver.toast_messages == ["Suggestions are unavailable: division by zero"]
        assert list_action_names(week_environment) == ["day", "month"]


async def test_failure_to_save_actions_does_not_fail_exit(week_environment, monkeypatch):
    monkeypatch.setattr(PredictionService, "save_pending_actions", lambda *_: 1 / 0)
    async with run_app(week_environment) as driver:
        await driver.update_prediction()
    assert not driver.app.return_code


async def test_presence_holds_desire_and_sequence_until_user_is_idle(week_environment):
    async with run_app(week_environment) as driver:
        tracker = driver.controllers.presence
        await driver.type_keys("wtd" * 8 + "wt")
        await driver.update_prediction()
        tracker.update_presence(is_focused=True)
        assert tracker.current_presence.desire == "check the day"
        assert tracker.current_presence.is_in_sequence
        week_environment.clock.now = NOW + timedelta(minutes=6)
        tracker.update_presence(is_focused=True)
        assert tracker.current_presence.desire == ""
        assert not tracker.current_presence.is_in_sequence


async def test_tutorial_history_produces_suggestions(week_environment):
    async with run_app(week_environment) as driver:
        start_tutorial(DEMO_TUTORIAL, driver.app.host, driver.state, driver.controllers)
        await driver.wait_until_idle()
        assert ". next: Day view, Next page, Next event" in driver.footer_text
        await driver.press_keys(".")
        assert driver.state.view_name == "day"
        assert driver.state.cursor_day == NOW.date() + timedelta(days=1)
        await driver.press_keys("s")
        assert "The demo's calendar is temporary" in driver.toast_messages[0]


async def test_insights_name_a_habit_and_correct_its_label(week_environment):
    with create_assistant(week_environment) as services:
        history = ActionHistoryBuilder(services.database)
        history.add_sequences(EXPORT_ACTIONS, count=3)
        history.add_errors(ErrorCode.INVALID_DATE, count=3)
    async with run_app(week_environment) as driver:
        await driver.update_prediction()
        assert driver.screen_id is ScreenId.CALENDAR
        assert driver.toast_messages == []
        await driver.press_keys("I")
        assert "date_order" in driver.screen_text
        await driver.press_keys("down", "enter")
        await driver.type_keys([*"[b]ack up", "enter"])
        assert "You often do this" not in driver.screen_text
        assert "[b]ack up (you said so)" in driver.screen_text
        await driver.type_keys(["enter", *"tidy", "enter"])
        assert "tidy up (you said so)" in driver.screen_text


async def test_shortcut_uses_unbound_key_and_persists_until_removed(week_factory):
    environment = week_factory('[keys]\nzoom = "9"')
    with create_assistant(environment) as services:
        history = ActionHistoryBuilder(services.database)
        history.add_scripted_sequences()
        history.add_sequences(REVIEW_ACTIONS, CHECK_ACTIONS, count=30)
    async with run_app(environment) as driver:
        await driver.press_keys("I", "enter")
        assert "key 0" in driver.screen_text
    async with run_app(environment) as driver:
        await driver.update_prediction()
        await driver.press_keys("]", "0")
        assert driver.state.view_name == "day"
        assert driver.state.cursor_day == NOW.date()
        await driver.press_keys("w", "I", "enter", "escape", "0")
        assert driver.state.view_name == "week"
