from support.screens import open_screen
from tactful.assistant.models import Shortcut
from tactful.ui.tui.core.commands import COMMANDS
from tactful.ui.tui.screens.help import HelpDialog


async def test_help_fits_reference_and_shortcut_on_large_screen(config):
    shortcut = Shortcut(key="9", source_desire="a", target_desire="b", actions=("month", "today"))
    async with open_screen(HelpDialog(config, [shortcut]), size=(200, 55)) as driver:
        screen_text = driver.screen_text
    assert "month → today" in screen_text
    assert [command.name for command in COMMANDS if command.title[:12] not in screen_text] == []


async def test_help_starts_with_overview_and_legend_on_small_screen(config):
    async with open_screen(HelpDialog(config, []), size=(80, 24)) as driver:
        for expected_text in ("edit, delete", "? unanswered", "⊘ cancelled", "folded hours"):
            assert expected_text in driver.screen_text
        await driver.press_keys("]")
        assert "Add an event in plain words" in driver.screen_text
        assert "page 2 of" in driver.screen_text


async def test_help_closes_on_quit_key(config):
    async with open_screen(HelpDialog(config, [])) as driver:
        await driver.press_keys("q")
        assert driver.results == [None]
