"""Dispatching keys, palette entries and clicks to commands."""

import pytest

from support.app import run_app
from support.environment import make_environment, make_march_time
from tactful.calendar_store.errors import TactError
from tactful.ui.tui.core.commands import ScreenId, list_commands
from tactful.ui.tui.session import AppSession


@pytest.mark.parametrize(
    ("keys", "screen_id"),
    [
        pytest.param([], ScreenId.CALENDAR, id="calendar"),
        pytest.param(["J"], ScreenId.PENDING_MOVE, id="moving"),
        pytest.param(["enter"], ScreenId.DETAILS, id="details"),
        pytest.param(["T"], ScreenId.TODOS, id="todos"),
        pytest.param(["C"], ScreenId.CALENDARS, id="calendars"),
        pytest.param(["i"], ScreenId.INBOX, id="inbox"),
        pytest.param(["p"], ScreenId.PROFILE, id="profile"),
        pytest.param(["S"], ScreenId.SYNC, id="sync"),
    ],
)
async def test_each_command_of_a_screen_has_a_handler(week_environment, keys, screen_id):
    async with run_app(week_environment) as driver:
        await driver.type_keys(keys)
        assert driver.screen_id is screen_id
        screen_handlers = driver.app.screen.get_command_handlers()
        unhandled_names = [
            command.name
            for command in list_commands(screen_id)
            if command.name not in screen_handlers
            and driver.controllers.registry.find_handler(command.name) is None
        ]
    assert unhandled_names == []


async def test_commands_are_recorded_from_keys_palette_footer_and_questions(week_environment):
    async with run_app(week_environment) as driver:
        prediction = driver.controllers.prediction
        await driver.type_keys(["]", "ctrl+p", *"month", "enter"])
        await driver.click_text("t today")
        await driver.type_keys(["shift+tab", "x", "enter"])
        # Opening the palette has submitted the first action.
        assert [event.action for event in prediction.pending_actions] == [
            "month",
            "today",
            "previous_event",
            "delete",
            "only_this",
        ]


async def test_palette_ranks_recently_used_command_first(week_environment):
    async with run_app(week_environment) as driver:
        await driver.type_keys(["m", "t", "shift+tab", "ctrl+p"])
        assert driver.app.screen.row_list.current_item in ("month", "today", "previous_event")


async def test_every_calendar_command_runs_on_empty_calendar(empty_environment):
    async with run_app(empty_environment) as driver:
        for command in list_commands(ScreenId.CALENDAR):
            if command.name == "quit":
                continue
            driver.app.call_later(driver.app.run_command, command.name)
            await driver.wait_until_idle()
            await driver.press_keys("escape")
            assert driver.screen_id is ScreenId.CALENDAR, command.name


async def test_key_burst_is_dispatched_in_order(empty_environment):
    async with run_app(empty_environment) as driver:
        await driver.type_keys(["a", *"Quixotic quiy", "backspace", *"z next tue 7pm", "enter"])
        (occurrence,) = driver.list_occurrences("Quixotic quiz")
        assert occurrence.start == make_march_time(16, 19)
        assert driver.selected_title == "Quixotic quiz"
        assert "Welcome" not in driver.screen_text


async def test_remapped_keys_appear_in_footer_and_help(week_factory):
    environment = week_factory('[keys]\nadd = "N, F2"\ntoday = ""')
    async with run_app(environment, (120, 30)) as driver:
        assert "N add" in driver.footer_text
        assert "t today" not in driver.footer_text
        await driver.press_keys("?")
        await driver.press_keys("]")
        assert "N f2" in driver.screen_text


async def test_remapped_key_replaces_default_key(week_factory):
    async with run_app(week_factory('[keys]\nadd = "N, F2"')) as driver:
        await driver.press_keys("a")
        assert driver.screen_id is ScreenId.CALENDAR
        await driver.press_keys("f2")
        assert driver.screen_id is ScreenId.QUICK_ADD


def test_session_rejects_invalid_keymap_before_running(tmp_path):
    environment = make_environment(tmp_path, '[keys]\ntody = "T"')
    with pytest.raises(TactError, match=r"config\.toml, line 2: .*'today'"):
        AppSession(environment)
