"""Moving the cursor by key, mouse, date and search."""

from datetime import date, timedelta

from textual import events

from support.app import run_app
from support.environment import NOW, add_drafts, make_draft, make_march_time
from tactful.ui.factories import create_editor, open_reader
from tactful.ui.tui.core.commands import ScreenId

SIDEBAR_TERMINAL_SIZE = (140, 30)


async def test_page_keys_show_adjacent_weeks(week_environment):
    async with run_app(week_environment) as driver:
        await driver.press_keys("]")
        assert "Mon 15" in driver.screen_text
        await driver.press_keys("[", "[")
        assert "Mon 1 " in driver.screen_text


async def test_today_and_arrow_keys_select_events(week_environment):
    async with run_app(week_environment) as driver:
        assert driver.selected_title == "Design review"
        await driver.press_keys("]", "t", "left")
        assert driver.selected_title == "Interview"
        await driver.press_keys("l", "j", "down")
        assert driver.selected_title == "Lunch"


async def test_enter_in_month_view_opens_day_without_selection(week_environment):
    async with run_app(week_environment) as driver:
        await driver.press_keys("m", "[", "j")
        assert driver.state.cursor_day == date(2027, 2, 17)
        await driver.press_keys("enter")
        assert "Wednesday 17" in driver.screen_text


async def test_go_to_stays_open_for_invalid_date(week_environment):
    async with run_app(week_environment) as driver:
        await driver.type_keys(["g", *"not a date", "enter"])
        assert driver.screen_id is ScreenId.GO_TO


async def test_go_to_accepts_phrase_and_arrow_keys(week_environment):
    async with run_app(week_environment) as driver:
        await driver.type_keys(["g", *"july 4", "enter"])
        assert driver.state.cursor_day == date(2027, 7, 4)
        await driver.type_keys(["g", "pagedown", "down", "left", "enter"])
        assert driver.state.cursor_day == date(2027, 8, 10)


async def test_paging_stops_at_last_supported_date(week_environment):
    async with run_app(week_environment) as driver:
        await driver.type_keys(["g", *"2200-12-31", "enter", *"m]]]"])
        assert "2200" in driver.screen_text
        assert driver.toast_messages == []


async def test_search_selects_result_in_calendar(week_environment):
    async with run_app(week_environment) as driver:
        await driver.type_keys("/SPRÍNG")
        assert "Wed 24 Mar" in driver.screen_text
        await driver.press_keys("enter")
        assert driver.screen_id is ScreenId.CALENDAR
        assert driver.selected_title == "Spring break"
        assert "Mon 22" in driver.screen_text


async def test_search_opens_details_for_result_in_hidden_calendar(week_environment):
    with open_reader(week_environment) as reader, create_editor(week_environment) as editor:
        editor.update_calendar(reader.get_calendar("Family")._replace(is_hidden=True))
    async with run_app(week_environment) as driver:
        await driver.type_keys(["/", *"market", "enter"])
        assert driver.screen_id is ScreenId.DETAILS
        assert driver.app.screen.selected_item.title == "Market"


async def test_change_by_another_process_appears_and_keeps_selection(week_environment):
    async with run_app(week_environment) as driver:
        add_drafts(week_environment, make_draft("Elsewhere", make_march_time(12, 11)))
        await driver.wait_for_text("Elsewhere")
        assert driver.selected_title == "Design review"


async def test_cursor_follows_today_at_midnight(week_environment):
    async with run_app(week_environment) as driver:
        week_environment.clock.now = NOW + timedelta(hours=14)
        driver.app.refresh_data()
        assert driver.state.cursor_day == date(2027, 3, 11)


async def test_click_selects_event_and_wheel_scrolls(week_environment):
    async with run_app(week_environment, SIDEBAR_TERMINAL_SIZE) as driver:
        await driver.click_text("Workshop")
        assert driver.selected_title == "Workshop"
        assert "06:00" not in driver.screen_text
        for _ in range(3):
            await driver.send_mouse_event(events.MouseScrollUp, (70, 10))
        assert "06:00" in driver.screen_text


async def test_double_click_opens_details_and_key_hint_closes_them(week_environment):
    async with run_app(week_environment, SIDEBAR_TERMINAL_SIZE) as driver:
        await driver.click_text("Retro", click_count=2)
        assert driver.screen_id is ScreenId.DETAILS
        await driver.click_text("esc close")
        assert driver.screen_id is ScreenId.CALENDAR


async def test_clicks_on_sidebar_and_header_change_day_and_view(week_environment):
    async with run_app(week_environment, SIDEBAR_TERMINAL_SIZE) as driver:
        await driver.click_text("23 24")
        assert "Mon 22" in driver.screen_text
        await driver.click_text("Agenda")
        assert driver.state.view_name == "agenda"
