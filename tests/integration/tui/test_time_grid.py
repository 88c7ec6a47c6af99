"""The scroll position of the week view, and the alignment of its columns."""

import copy
from datetime import timedelta

import pytest

from support.app import run_app
from support.environment import add_drafts, make_draft, make_march_time
from tactful.ui.tui.widgets.cells import count_cells


async def test_week_opens_on_todays_meeting_during_event_of_several_days(empty_environment):
    conference = make_draft("Conference", make_march_time(9, 9))
    add_drafts(
        empty_environment,
        copy.replace(conference, end=conference.start + timedelta(days=3)),
        make_draft("Review", make_march_time(10, 15)),
    )
    async with run_app(empty_environment, size=(80, 24)) as driver:
        assert driver.selected_title == "Review"
        assert "15:00" in driver.screen_text
        await driver.press_keys("shift+tab", "right")
        assert "00:00" not in driver.screen_text


async def test_week_opens_at_present_during_overnight_event(empty_environment):
    shift = make_draft("Shift", make_march_time(9, 22))
    add_drafts(empty_environment, copy.replace(shift, end=make_march_time(10, 12)))
    async with run_app(empty_environment, size=(80, 20)) as driver:
        assert driver.selected_title == "Shift"
        assert "10:40" in driver.screen_text


async def test_zoom_cycle_restores_scroll_position(week_environment):
    async with run_app(week_environment) as driver:
        expected_lines = driver.screen_text.splitlines()[:-2]
        await driver.press_keys("Z", "Z", "Z")
        assert driver.screen_text.splitlines()[:-2] == expected_lines


async def test_reply_is_rejected_before_question_in_read_only_calendar(week_environment):
    async with run_app(week_environment) as driver:
        calendar_names = [calendar.name for calendar in driver.state.calendars]
        index = calendar_names.index(driver.state.selected_occurrence.calendar)
        await driver.press_keys("C", *["down"] * index, "r", "escape", "r")
        (message,) = driver.toast_messages
        assert "is read-only" in message
        assert driver.screen_id == "calendar"


@pytest.mark.parametrize(
    ("title", "expected_width"),
    [("हिन्दी", 5), ("கூட்டம்", 5), ("বাংলা", 5), ("क्\u200dष", 2), ("会議", 4), ("e\u0301", 1)],
)
def test_cell_count_equals_width_in_tmux(title, expected_width):
    assert count_cells(title) == expected_width
