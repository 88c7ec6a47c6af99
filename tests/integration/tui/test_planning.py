"""Finding a time, booking to-dos and carrying them over, in the app."""

from datetime import date, timedelta

import pytest

from support.app import run_app
from support.environment import (
    add_drafts,
    load_draft,
    make_draft,
    make_environment,
    make_march_time,
)
from tactful.calendar_store.event_draft import Attendee, EventDraft
from tactful.calendar_store.models import CalendarOwner
from tactful.ui.factories import create_editor, open_reader


@pytest.fixture
def environment(tmp_path):
    settings_text = 'second_zone = "Asia/Tokyo"\nextra_zones = ["America/New_York", "Asia/Tokyo"]'
    return make_environment(tmp_path, settings_text)


def make_todo(title, hours, due=None):
    return EventDraft(title=title, start=due, is_todo=True, estimate=timedelta(hours=hours))


async def test_find_time_steps_through_shared_slots_and_books_one(environment):
    with create_editor(environment) as editor, open_reader(environment) as reader:
        editor.add_calendar("Bob")
        owner = CalendarOwner("bob@example.org", "America/New_York")
        editor.update_calendar(reader.get_calendar("Bob")._replace(owner=owner))
    add_drafts(environment, make_draft("Dentist", make_march_time(11, 15), 25, calendar="Bob"))
    async with run_app(environment) as driver:
        assert "JST   EST   CET" in driver.screen_text
        await driver.type_keys(["f", *"eve", "enter"])
        assert "'eve' is neither" in driver.screen_text
        await driver.type_keys([*["backspace"] * 3, *"bob for an hour about Roadmap", "enter"])
        assert "15:00–16:00 Berlin / 09:00–10:00 New York · 1 of" in driver.screen_text
        await driver.press_keys("right")
        assert "15:30–16:30 Berlin" in driver.screen_text
        await driver.press_keys("f", "enter")
    draft = load_draft(environment, "Roadmap")
    assert (draft.start, draft.calendar) == (make_march_time(11, 16), "Personal")
    assert [guest.address for guest in draft.attendees] == ["bob@example.org"]


async def test_find_time_completes_guest_and_reports_missing_free_busy_data(environment):
    guest = Attendee(address="eve@example.org")
    add_drafts(environment, make_draft("Sync", make_march_time(1, 9), attendees=(guest,)))
    async with run_app(environment) as driver:
        await driver.type_keys(["f", *"ev", "tab", *"45m", "enter"])
        await driver.press_keys("f")
        assert "not checked: eve@example.org" in driver.screen_text
        assert "They may be busy" in driver.toast_messages[-1]


async def test_book_and_plan_reserve_time_for_todos(environment):
    add_drafts(environment, make_todo("Report", 1), make_todo("Slides", 2))
    async with run_app(environment) as driver:
        await driver.press_keys("T", "B", "N")
        assert "book    Slides" in driver.screen_text
        await driver.press_keys("enter")
        (report,), (slides,) = map(driver.list_occurrences, ("Report", "Slides"))
        assert slides.start == report.end
        await driver.press_keys("u")
        assert driver.list_occurrences("Slides") == []


async def test_overdue_todo_appears_today_and_moves_from_today(environment):
    add_drafts(environment, make_todo("Report", 1, date(2027, 3, 1)))
    async with run_app(environment) as driver:
        await driver.press_keys("A", "tab")
        assert "overdue since Mon" in driver.screen_text
        await driver.press_keys("L", "enter")
    assert load_draft(environment, "Report").start == date(2027, 3, 11)
