"""What the views draw for crowded days, clock changes, unusual text and any terminal size."""

import re
from datetime import UTC, datetime

import pytest
from rich.cells import cell_len

from support.app import run_app
from support.calendars import BERLIN
from support.environment import (
    add_drafts,
    make_all_day_draft,
    make_draft,
    make_environment,
    make_march_time,
)

MARKUP_TITLE = "[/b][@click=app.quit]x\x1b[2J 会議🏃"
TALL_TERMINAL_SIZE = (100, 56)


def get_view_text(driver):
    """Return the screen without its header, summary line and footer."""
    return "\n".join(driver.screen_text.splitlines()[1:-2])


def get_background_color(driver, position):
    column, row = position
    return next(iter(driver.screen_lines[row].crop(column, column + 1))).style.bgcolor


@pytest.mark.parametrize("view_key", "dwmA", ids=["day", "week", "month", "agenda"])
async def test_crowded_day_counts_and_reaches_every_event(empty_environment, view_key):
    drafts = [make_draft(f"T{number}", make_march_time(10, 11)) for number in range(7)]
    drafts += [make_all_day_draft(f"A{number}", 10, 11) for number in range(5)]
    drafts += [make_draft("Ea", make_march_time(10, 1)), make_draft("La", make_march_time(10, 23))]
    add_drafts(empty_environment, *drafts)
    async with run_app(empty_environment, (80, 18)) as driver:
        await driver.press_keys(view_key)
        view_text = get_view_text(driver)
        overflow_count = sum(map(int, re.findall(r"[+↑↓](\d+)", view_text)))
        visible_drafts = [draft for draft in drafts if draft.title in view_text]
        assert overflow_count + len(visible_drafts) == len(drafts)
        await driver.type_keys(["shift+tab"] * 6)
        assert driver.selected_title == "A0"
        selected_titles = set()
        for _ in drafts:
            assert driver.selected_title in get_view_text(driver)
            selected_titles.add(driver.selected_title)
            await driver.press_keys("tab")
    assert selected_titles == {draft.title for draft in drafts}


async def test_event_across_midnight_is_drawn_on_both_days(empty_environment):
    add_drafts(
        empty_environment,
        make_draft("Night", make_march_time(10, 22), 4 * 60),
        make_draft("Late", make_march_time(12, 23)),
    )
    async with run_app(empty_environment, TALL_TERMINAL_SIZE) as driver:
        lines = get_view_text(driver).splitlines()
        hours_by_title = {
            title: [line[:6].strip() for line in lines if title in line]
            for title in ("Night", "Late")
        }
        assert hours_by_title == {"Night": ["00:00", "22:00"], "Late": ["23:00"]}
        assert driver.find_text("Night")[0] == driver.find_text("Thu 11")[0]


async def test_day_view_marks_skipped_hour(tmp_path):
    environment = make_environment(tmp_path, now=make_march_time(28, 0))
    add_drafts(environment, make_draft("Run", make_march_time(28, 4)))
    async with run_app(environment, TALL_TERMINAL_SIZE) as driver:
        await driver.press_keys("d")
        assert "clocks +1h" in driver.screen_text
        await driver.press_keys(*["up"] * 5)
        assert re.search("02:00│╱+", driver.screen_text)
        assert "04:00│▎Run" in driver.screen_text


async def test_day_view_draws_both_passes_of_repeated_hour_in_one_row(empty_environment):
    first_start, second_start = (
        datetime(2027, 10, 31, 2, 30, tzinfo=BERLIN, fold=fold).astimezone(UTC) for fold in (0, 1)
    )
    add_drafts(
        empty_environment,
        make_draft("First", first_start, 45),
        make_draft("Again", second_start, 30),
    )
    async with run_app(empty_environment, TALL_TERMINAL_SIZE) as driver:
        await driver.type_keys(["d", "g", *"oct 31", "enter"])
        assert "clocks -1h" in driver.screen_text
        expected_row = driver.find_text("02:00")[1] + 30 // driver.state.row_minutes
        assert driver.find_text("First")[1] == expected_row
        assert driver.find_text("Again")[1] == expected_row


async def test_narrow_week_view_marks_clock_change(tmp_path):
    async with run_app(make_environment(tmp_path, now=make_march_time(22, 9)), (80, 24)) as driver:
        assert "28 +1h" in driver.screen_text


async def test_first_frame_scrolls_to_event_outside_working_hours(tmp_path):
    environment = make_environment(tmp_path, now=make_march_time(10, 4))
    add_drafts(environment, make_draft("Ferry", make_march_time(12, 3)))
    async with run_app(environment) as driver:
        assert "Ferry" in driver.screen_text


async def test_title_with_markup_and_control_characters_is_drawn_as_text(empty_environment):
    fields = {"rrule": "FREQ=DAILY", "location": MARKUP_TITLE, "notes": MARKUP_TITLE}
    add_drafts(empty_environment, make_draft(MARKUP_TITLE, make_march_time(10, 11), **fields))
    async with run_app(empty_environment) as driver:
        for keys in (["d"], ["A"], ["enter"], ["e"], ["escape", "x"], ["escape", "/", "x"]):
            await driver.type_keys(keys)
            assert "[/b][@click=app.quit]x" in driver.screen_text
            assert "\x1b" not in driver.screen_text
            assert {cell_len(line.text) for line in driver.screen_lines} == {100}


async def test_toast_with_markup_and_control_characters_is_drawn_as_text(empty_environment):
    async with run_app(empty_environment) as driver:
        driver.app.notify(MARKUP_TITLE, title=MARKUP_TITLE)
        await driver.wait_until_idle()
        assert driver.screen_text.count("[/b][@click=app.quit]x[2J") == 2
        assert driver.toast_messages == ["[/b][@click=app.quit]x[2J 会議🏃"]


@pytest.mark.parametrize("size", [(40, 10), (12, 3), (250, 70)], ids=["small", "tiny", "large"])
async def test_views_fill_terminal_of_any_size(week_environment, size):
    width, height = size
    async with run_app(week_environment) as driver:
        await driver.pilot.resize_terminal(width, height)
        for view_key in "dwmA":
            await driver.press_keys(view_key)
            assert [cell_len(line.text) for line in driver.screen_lines] == [width] * height


async def test_consecutive_events_alternate_background(empty_environment):
    titles = ("One", "Two", "Three")
    for hour, title in enumerate(titles, start=9):
        add_drafts(empty_environment, make_draft(title, make_march_time(11, hour)))
    async with run_app(empty_environment) as driver:
        colors = [get_background_color(driver, driver.find_text(title)) for title in titles]
    assert colors[0] != colors[1] != colors[2]


async def test_switching_theme_recolors_views_and_dialogs(week_factory):
    def is_light(position):
        return sum(get_background_color(driver, position).get_truecolor()) > 384

    backdrop_position = (0, 5)
    dialog_position = (13, 15)
    async with run_app(week_factory('theme = "light"')) as driver:
        await driver.press_keys("a")
        assert is_light(backdrop_position)
        assert is_light(dialog_position)
        await driver.press_keys("escape", "ctrl+t", "a")
        assert not is_light(backdrop_position)
        assert not is_light(dialog_position)


async def test_switched_theme_persists_after_restart(tmp_path):
    async with run_app(make_environment(tmp_path)) as driver:
        await driver.press_keys("ctrl+t")
    async with run_app(make_environment(tmp_path)) as driver:
        assert driver.app.host.display_config.theme.name == "light"
