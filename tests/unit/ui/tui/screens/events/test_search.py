from support.calendars import make_datetime
from support.screens import open_screen
from tactful.ui.tui.screens.events.search import SearchDialog


async def test_search_dismisses_clicked_occurrence(config, calendars, state):
    calendars.add_event("Standup", make_datetime("03-11 09:00"))
    ref = calendars.add_event("Lunch", make_datetime("03-12 13:00"), location="Canteen")
    async with open_screen(SearchDialog(config, state)) as driver:
        await driver.type_text("cant")
        await driver.click_text("Lunch  @ Canteen")
        assert [occurrence.ref for occurrence in driver.results] == [ref]


async def test_search_stays_open_without_match(config, state):
    async with open_screen(SearchDialog(config, state)) as driver:
        await driver.submit_text("lunch")
        assert "Nothing found." in driver.screen_text
