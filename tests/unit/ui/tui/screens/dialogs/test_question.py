import pytest

from support.calendars import make_datetime
from support.screens import open_screen
from tactful.calendar_store.models import EditScope
from tactful.calendar_store.queries.details import load_details
from tactful.ui.tui.screens.dialogs.question import create_scope_question


def load_first_occurrence(calendars, rrule):
    calendars.add_event("Yoga", make_datetime("03-10 18:00"), rrule=rrule)
    return load_details(calendars.reader, calendars.list_occurrences()[0].ref)


@pytest.mark.parametrize(
    ("keys", "expected_scope"),
    [
        pytest.param(["a"], EditScope.ALL, id="key"),
        pytest.param(["down", "enter"], EditScope.FOLLOWING, id="list"),
        pytest.param(["escape"], None, id="cancelled"),
    ],
)
async def test_scope_question_dismisses_answer(config, calendars, keys, expected_scope):
    details = load_first_occurrence(calendars, "FREQ=WEEKLY")
    async with open_screen(create_scope_question(config, "Delete", details)) as driver:
        await driver.press_keys(*keys)
        assert driver.results == [expected_scope]


def test_scope_question_is_omitted_for_single_event(config, calendars):
    assert create_scope_question(config, "Delete", load_first_occurrence(calendars, None)) is None
