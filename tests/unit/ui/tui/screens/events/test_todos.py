from datetime import date

import pytest

from support.screens import open_screen
from tactful.calendar_store.models import EventDraft
from tactful.ui.tui.screens.events.todos import TodoListDialog


@pytest.fixture
def dialog(config, state):
    return TodoListDialog(config, state, get_suggestion=lambda: None)


async def test_todo_list_marks_overdue_todo(calendars, dialog):
    calendars.editor.add_item(EventDraft(title="Rent", start=date(2027, 3, 9), is_todo=True))
    async with open_screen(dialog) as driver:
        assert "overdue · Tue 9 Mar" in driver.screen_text


async def test_todo_list_shows_completed_todo_on_request(calendars, dialog):
    ref = calendars.editor.add_item(EventDraft(title="Rent", is_todo=True))
    calendars.editor.set_todo_completed(ref)
    async with open_screen(dialog) as driver:
        assert dialog.selected_item is None
        await driver.press_keys("f")
        assert dialog.selected_item.ref == ref
