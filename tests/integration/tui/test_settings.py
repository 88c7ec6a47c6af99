"""The settings dialog."""

from support.app import run_app
from tactful.ui.config.settings import Settings


async def select_setting(driver, name):
    await driver.press_keys(",", *["down"] * Settings._fields.index(name))


async def test_settings_dialog_applies_and_resets_choice(empty_environment):
    settings_path = empty_environment.paths.settings_file
    async with run_app(empty_environment) as driver:
        await select_setting(driver, "theme")
        await driver.press_keys("enter")
        assert driver.app.host.active_screen.config.theme.name == "light"
        assert 'theme = "light"' in settings_path.read_text()
        await driver.press_keys("x")
        assert driver.app.host.display_config.theme.name == "dark"
        assert "theme" not in settings_path.read_text()


async def test_settings_dialog_keeps_prompt_open_until_value_is_valid(empty_environment):
    async with run_app(empty_environment) as driver:
        await select_setting(driver, "zone")
        await driver.press_keys("enter", "ctrl+u", *"Asia/Toky", "enter")
        assert "expected an IANA time zone" in driver.screen_text
        await driver.press_keys("o", "enter")
        await driver.wait_for_screen("settings")
        assert driver.session.environment.settings.zone.key == "Asia/Tokyo"


async def test_settings_dialog_rebinds_command(empty_environment):
    async with run_app(empty_environment) as driver:
        await select_setting(driver, "keys")
        await driver.press_keys("enter", "enter", "ctrl+u", *"f6", "enter")
        await driver.wait_for_text("keys.add")
        await driver.press_keys("escape", "f6")
        assert driver.screen_id == "add"
