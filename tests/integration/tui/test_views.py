"""The pane, the year view, folded hours and hidden events, in the running app."""

from datetime import date

from support.app import run_app
from support.environment import WORKING_WEEK_SETTINGS, add_working_week, make_environment


async def test_pane_follows_selection_and_key_hides_declined_events(tmp_path):
    environment = make_environment(tmp_path, WORKING_WEEK_SETTINGS)
    add_working_week(environment)
    async with run_app(environment, (200, 55)) as driver:
        await driver.press_keys("D")
        assert "Vendor demo" not in driver.screen_text
        await driver.click_text("Roadmap")
        await driver.wait_for_text("Bring your top three.")
        assert "Write the incident report" in driver.screen_text
    assert "hide_declined = true" in environment.paths.settings_file.read_text()


async def test_year_view_opens_day_whose_hours_unfold_on_click(week_environment):
    async with run_app(week_environment, (80, 24)) as driver:
        await driver.press_keys("Y")
        await driver.wait_for_text("4 h busy")
        await driver.press_keys("right", "enter")
        assert (driver.state.view_name, driver.state.cursor_day) == ("day", date(2027, 3, 11))
        assert "07:00" not in driver.screen_text
        await driver.click_text("⋮")
        await driver.click_text("⋮")
        assert "07:00" in driver.screen_text
