"""Frames of the simulated working week, drawn without Textual."""

import re
from contextlib import contextmanager
from datetime import date, time

import pytest

from support.calendars import make_datetime
from support.environment import WORKING_WEEK_SETTINGS, add_working_week, make_environment
from support.screens import make_state
from tactful.calendar_store.event_draft import EventDraft
from tactful.ui.factories import open_reader
from tactful.ui.tui.core.cursor import CursorPosition
from tactful.ui.tui.core.display_config import create_display_config
from tactful.ui.tui.core.state import CalendarState, ViewName
from tactful.ui.tui.views.footer import list_footer_hints
from tactful.ui.tui.views.frame import draw_frame
from tactful.ui.tui.views.hour_rows import HourFold
from tactful.ui.tui.views.view_set import ViewSet
from tactful.ui.tui.widgets.canvas import Canvas


class FrameDriver:
    def __init__(self, config, state, view_name):
        self.config = config
        self.state = state
        state.view_name = ViewName(view_name)
        state.load_busy_year()
        self.view = ViewSet(state, config.formatter).current_view

    def draw_text(self, width=80, height=24):
        self.canvas = Canvas(width, height, "none")
        draw_frame(self.canvas, self.config, self.state, self.view, list_footer_hints(self.state))
        rows = map(self.canvas.iterate_runs, range(height))
        return "\n".join("".join(text for text, _ in runs) for runs in rows)

    def select_title(self, title):
        occurrences = self.state.list_occurrences(date(2027, 3, 8), 7)
        occurrence = next(occurrence for occurrence in occurrences if occurrence.title == title)
        self.state.select_item(occurrence.ref, occurrence.start)


@pytest.fixture(scope="module")
def open_week(tmp_path_factory):
    directory = tmp_path_factory.mktemp("working_week")
    environment = make_environment(directory, WORKING_WEEK_SETTINGS, NO_COLOR="1")
    add_working_week(environment)

    @contextmanager
    def open_driver(view_name, **settings):
        with open_reader(environment) as reader:
            state = CalendarState(
                reader=reader,
                settings=environment.settings._replace(**settings),
                clock=environment.clock,
                on_error=pytest.fail,
            )
            yield FrameDriver(create_display_config(environment), state, view_name)

    return open_driver


@pytest.mark.parametrize("view_name", ["three_days", "work_week", "week", "month", "agenda"])
def test_view_marks_statuses_and_location_without_color(open_week, view_name):
    with open_week(view_name) as driver:
        text = re.sub(r"\d\d:\d\d ", "", driver.draw_text(250, 90))
    for expected_text in ("? Offsite", "~ Design", "✗ Sales", "⊘ Release", "⌂ Home", "▸"):
        assert expected_text in text


def test_declined_event_does_not_narrow_attended_one(open_week):
    with open_week("three_days") as driver:
        assert "✗●Architecture review" in driver.draw_text()
        driver.select_title("Sales kickoff")
        assert "│✗ Sales kickoff" in driver.draw_text()


def test_hide_declined_omits_declined_and_cancelled_events(open_week):
    with open_week("agenda", hide_declined=True) as driver:
        text = driver.draw_text(120, 60)
    assert [title in text for title in ("Sales kickoff", "Release", "Roadmap")] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("title", "expected_names"),
    [
        ("Hiring sync", ["join", "reply", "open_selected"]),
        ("Roadmap", ["join", "open_selected", "edit"]),
        ("Budget", ["open_selected", "edit", "delete"]),
        ("Release go/no-go", ["open_selected", "edit", "delete"]),
    ],
)
def test_footer_starts_with_commands_for_selection(open_week, title, expected_names):
    with open_week("week") as driver:
        driver.select_title(title)
        assert [hint.command_name for hint in list_footer_hints(driver.state)[:3]] == expected_names


def test_work_week_skips_weekend_unless_cursor_is_on_it(open_week):
    with open_week("work_week") as driver:
        driver.view.select_day(date(2027, 3, 12))
        assert "Sat" not in driver.draw_text()
        driver.view.move_horizontally(1)
        assert driver.state.cursor_day == date(2027, 3, 15)
        driver.view.select_day(date(2027, 3, 13))
        assert "Sat 13" in driver.draw_text()


def test_three_day_page_follows_cursor_by_one_day(open_week):
    with open_week("three_days") as driver:
        for _ in range(3):
            driver.view.move_horizontally(1)
        assert driver.view.get_page() == (date(2027, 3, 11), 3)
        driver.view.step_page(-1)
        assert driver.view.get_page() == (date(2027, 3, 8), 3)


@pytest.mark.parametrize(
    ("size", "expected_day"), [((80, 24), date(2027, 4, 7)), ((200, 55), date(2027, 3, 17))]
)
def test_year_view_moves_to_cell_below(open_week, size, expected_day):
    with open_week("year") as driver:
        assert "Wed 10 Mar · 4 h busy" in driver.draw_text(*size)
        driver.view.move_vertically(1)
        assert driver.state.cursor_day == expected_day


@pytest.mark.parametrize("view_name", ViewName)
def test_view_draws_at_any_size_and_date(open_week, view_name):
    with open_week(view_name) as driver:
        for size in ((40, 10), (71, 13), (131, 21), (240, 70)):
            assert "Today" in driver.draw_text(*size)
        for day in (date.min, date.max):
            driver.view.select_day(day)
            assert "Today" in driver.draw_text()


def test_grid_folds_empty_hours_until_cursor_enters_them(calendars, config):
    calendars.add_event("Flight", make_datetime("03-10 02:00"))
    driver = FrameDriver(config, make_state(calendars), "day")
    lines = driver.draw_text(80, 26).splitlines()
    assert [line[:6].strip() for line in lines[2:7]] == ["⋮ 2h", "02:00", "", "⋮ 6h", "09:00"]
    _region, target = next(driver.canvas.iterate_click_targets(40, 5))
    assert target == HourFold(range(3, 9), CursorPosition(date(2027, 3, 10), minute=180))
    driver.state.move_cursor(CursorPosition(date(2027, 3, 10), minute=9 * 60))
    driver.view.move_vertically(-1)
    assert "08:30" in driver.draw_text(80, 26)


@pytest.mark.parametrize("view_name", ["day", "year"])
@pytest.mark.parametrize("end_hour", [0, 6, 22])
def test_view_accepts_working_hours_that_pass_midnight(open_week, view_name, end_hour):
    with open_week(view_name, working_hours=(time(22), time(end_hour))) as driver:
        assert "Architecture review" in driver.draw_text(100, 60).partition("\n")[2]


def test_work_week_follows_working_days(open_week):
    with open_week("work_week", working_days=frozenset({6, 0, 1, 2, 3})) as driver:
        assert driver.view.get_page() == (date(2027, 3, 7), 5)
        assert "Fri 12" not in driver.draw_text()
        driver.view.move_horizontally(1)
        driver.view.move_horizontally(1)
        assert driver.state.cursor_day == date(2027, 3, 14)


def test_month_shows_start_times_beside_pane(open_week):
    with open_week("month") as driver:
        assert "09:00 Standup" in driver.draw_text(200, 55)
        assert driver.state.is_pane_visible


def test_title_extends_over_lanes_that_are_free_in_its_first_row(open_week):
    with open_week("week") as driver:
        assert "●Calibration" in driver.draw_text(200, 55)
        assert "●Roadmap" in driver.draw_text()


def test_narrow_header_prefers_next_meeting_to_page_buttons(open_week):
    with open_week("week") as driver:
        assert "in 20 min" in driver.draw_text(56, 20).partition("\n")[0]


def test_next_event_selects_attended_event_before_declined_one(open_week):
    with open_week("week") as driver:
        driver.select_title("Incident review")
        driver.view.select_adjacent_event(1)
        assert driver.state.selected_occurrence.title == "Architecture review"


@pytest.mark.parametrize(("event_count", "expected_text"), [(2, "▎☐ Tax +1"), (4, "▎☐ Tax +3")])
def test_full_band_shows_overdue_todo(calendars, config, event_count, expected_text):
    today = date(2027, 3, 10)
    for _ in range(event_count):
        calendars.editor.add_item(EventDraft(title="Fair", start=today, end=date(2027, 3, 12)))
    calendars.editor.add_item(EventDraft(title="Tax", start=date(2027, 3, 1), is_todo=True))
    driver = FrameDriver(config, make_state(calendars), "week")
    assert expected_text in driver.draw_text()


@pytest.mark.parametrize("width", range(92, 116, 4))
def test_working_locations_share_one_row_at_any_width(open_week, width):
    with open_week("work_week") as driver:
        lines = driver.draw_text(width).splitlines()
    assert [line.count("⌂") for line in lines if "⌂" in line] == [5]
