import pytest

from support.calendars import make_datetime
from support.screens import open_screen
from tactful.calendar_store.queries.details import load_details
from tactful.ui.tui.screens.events.details import DetailsDialog


@pytest.fixture
def ref(calendars):
    return calendars.add_event("Lunch", make_datetime("03-10 13:00"), location="Canteen")


@pytest.fixture
def dialog(config, state, ref):
    state.refresh_data()
    details = load_details(state.reader, ref)
    return DetailsDialog(config, state, details, get_suggestion=lambda: None)


async def test_details_follow_edit(calendars, dialog, ref):
    async with open_screen(dialog) as driver:
        assert "Canteen" in driver.screen_text
        calendars.edit_event(ref, location="Roof")
        dialog.reload_data()
        await driver.wait_until_idle()
        assert "Roof" in driver.screen_text


async def test_details_close_when_item_is_deleted(calendars, dialog, ref):
    async with open_screen(dialog) as driver:
        calendars.editor.delete_item(ref)
        dialog.reload_data()
        await driver.wait_until_idle()
        assert driver.results == [None]
