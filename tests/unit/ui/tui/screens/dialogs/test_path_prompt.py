from unittest.mock import Mock

from support.screens import open_screen
from tactful.calendar_store.errors import TactError
from tactful.ui.tui.screens.dialogs.path_prompt import PathPromptDialog


async def test_path_prompt_completes_common_prefix(config, tmp_path):
    (tmp_path / "work-2026.ics").touch()
    (tmp_path / "work-2027").mkdir()
    prompt = PathPromptDialog(config, "Import", "", validator=Mock())
    async with open_screen(prompt) as driver:
        prompt.text_input.value = f"{tmp_path}/w"
        await driver.press_keys("tab")
        assert prompt.text_input.value == f"{tmp_path}/work-202"
        assert "work-2026.ics  work-2027/" in driver.screen_text


async def test_path_prompt_dismisses_path_without_quotes(config, tmp_path):
    async with open_screen(PathPromptDialog(config, "Import", "", validator=Mock())) as driver:
        await driver.submit_text(f"'{tmp_path}/my file.ics'")
        assert driver.results == [tmp_path / "my file.ics"]


async def test_path_prompt_stays_open_when_validation_fails(config):
    validator = Mock(side_effect=TactError("No such file."))
    async with open_screen(PathPromptDialog(config, "Import", "", validator=validator)) as driver:
        await driver.submit_text("missing.ics")
        assert "No such file." in driver.screen_text
        assert driver.results == []
