import pytest

from support.screens import open_screen
from tactful.ui.tui.screens.palette import PaletteDialog


async def test_palette_dismisses_matching_command_name(config):
    async with open_screen(PaletteDialog(config, [])) as driver:
        await driver.submit_text("view month")
        assert driver.results == ["month"]


async def test_palette_promotes_ranked_command_unless_destructive(config):
    palette = PaletteDialog(config, [])
    async with open_screen(palette):
        palette.set_ranking(["delete", "today"])
        assert palette.row_list.items[:2] == ["today", "add"]


async def test_palette_ignores_ranking_after_cursor_move(config):
    palette = PaletteDialog(config, [])
    async with open_screen(palette) as driver:
        await driver.press_keys("down")
        palette.set_ranking(["today"])
        assert palette.row_list.items[0] == "add"


@pytest.mark.parametrize(
    ("query", "expected_name"),
    [
        ("rsvp", "reply"),
        ("dnd", "quiet"),
        ("cancel meeting", "delete"),
        ("new task", "add_todo"),
        ("prefer", "settings"),
        ("workweek", "work_week"),
        ("week", "week"),
    ],
)
def test_palette_finds_command_by_synonym(config, query, expected_name):
    assert PaletteDialog(config, []).find_items(query)[0] == expected_name
