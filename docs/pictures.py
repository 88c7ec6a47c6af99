"""Renders docs/images/ from the working week: `python docs/pictures.py [OUTPUT_DIRECTORY]`."""

import asyncio
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from xml.sax.saxutils import escape

from rich.cells import cell_len

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.app import run_app
from support.calendars import FakeClock
from support.environment import (
    WORKING_WEEK_SETTINGS,
    add_drafts,
    add_working_week,
    make_draft,
    make_environment,
    make_march_time,
)
from tactful.ui.config.environment import create_environment
from tactful.ui.demo.colleague import COLLEAGUE_NAME, add_colleague_calendar
from tactful.ui.demo.session import create_demo_environment
from tactful.ui.factories import create_editor, open_reader

# In pixels.
CELL_WIDTH = 9
CELL_HEIGHT = 19
TEXT_BASELINE = 14
MARGIN = 12
FONT_FAMILY = "'DejaVu Sans Mono',Menlo,Consolas,'Liberation Mono',monospace"

# A terminal draws box characters to fill their cells, and a font may not, so they are drawn as
# rectangles: x offset, y offset, width and height.
_HORIZONTAL_LINE = (0, 9, CELL_WIDTH, 1)
_VERTICAL_LINE = (4, 0, 1, CELL_HEIGHT)
_RIGHT_HALF_LINE = (4, 9, 5, 1)
_LEFT_HALF_LINE = (0, 9, 5, 1)
_UPPER_HALF_LINE = (4, 0, 1, 10)
_LOWER_HALF_LINE = (4, 9, 1, 10)
RECTANGLES_BY_CHARACTER = frozendict(
    {
        "─": [_HORIZONTAL_LINE],
        "│": [_VERTICAL_LINE],
        "┼": [_HORIZONTAL_LINE, _VERTICAL_LINE],
        "┈": [(0, 9, 6, 1)],
        "▎": [(0, 0, 3, CELL_HEIGHT)],
        "┊": [(1, 2, 1, 5), (1, 11, 1, 5)],
        "█": [(0, 0, CELL_WIDTH, CELL_HEIGHT)],
        "━": [(0, 8, CELL_WIDTH, 3)],
        "┃": [(3, 0, 3, CELL_HEIGHT)],
        "┏": [(3, 8, 6, 3), (3, 8, 3, 11)],
        "┓": [(0, 8, 6, 3), (3, 8, 3, 11)],
        "┗": [(3, 8, 6, 3), (3, 0, 3, 11)],
        "┛": [(0, 8, 6, 3), (3, 0, 3, 11)],
        "╭": [_RIGHT_HALF_LINE, _LOWER_HALF_LINE],
        "╮": [_LEFT_HALF_LINE, _LOWER_HALF_LINE],
        "╰": [_RIGHT_HALF_LINE, _UPPER_HALF_LINE],
        "╯": [_LEFT_HALF_LINE, _UPPER_HALF_LINE],
    }
)
FULL_SIZE = (200, 51)
WIDE_SIZE = (136, 30)
NARROW_SIZE = (100, 28)


class Screenshot(NamedTuple):
    name: str
    size: tuple[int, int]
    theme: str
    keys: list[str]
    settings_text: str = ""


SCREENSHOTS = (
    Screenshot(name="week", size=WIDE_SIZE, theme="dark", keys=["6"]),
    Screenshot(name="wide", size=FULL_SIZE, theme="dark", keys=[]),
    Screenshot(name="invitations", size=NARROW_SIZE, theme="dark", keys=["6", "R", "down"]),
    Screenshot(
        name="find-time",
        size=NARROW_SIZE,
        theme="dark",
        keys=["6", "f", *f"{COLLEAGUE_NAME} about Hiring plan", "enter"],
        settings_text='second_zone = "America/New_York"',
    ),
    Screenshot(name="month", size=WIDE_SIZE, theme="light", keys=["m"]),
    Screenshot(name="agenda", size=NARROW_SIZE, theme="dark", keys=["A"]),
    Screenshot(
        name="add",
        size=NARROW_SIZE,
        theme="dark",
        keys=["a", *"Coffee with the team tomorrow 11:30 for 30 min @Atrium"],
    ),
    Screenshot(name="form", size=NARROW_SIZE, theme="light", keys=["/", *"Lunch", "enter", "e"]),
    Screenshot(name="search", size=NARROW_SIZE, theme="dark", keys=["/", *"review"]),
)


def render_segment(text, style, left, top):
    """Return the SVG elements for text of one style, with each character in its own cell."""
    foreground = (style.bgcolor if style.reverse else style.color).get_truecolor().hex
    background = (style.color if style.reverse else style.bgcolor).get_truecolor().hex
    path_commands = []
    text_spans = []
    cell_left = left
    for character in text:
        if character in RECTANGLES_BY_CHARACTER:
            path_commands += [
                f"M{cell_left + x_offset} {top + y_offset}h{width}v{height}h-{width}z"
                for x_offset, y_offset, width, height in RECTANGLES_BY_CHARACTER[character]
            ]
        elif character != " ":
            text_spans.append(f'<tspan x="{cell_left}">{escape(character)}</tspan>')
        cell_left += CELL_WIDTH * cell_len(character)
    elements = [f'<path fill="{background}" d="M{left} {top}H{cell_left}v{CELL_HEIGHT}H{left}z"/>']
    if style.strike:
        path_commands.append(f"M{left} {top + CELL_HEIGHT // 2}H{cell_left}v1H{left}z")
    if path_commands:
        elements.append(f'<path fill="{foreground}" d="{"".join(path_commands)}"/>')
    if text_spans:
        attributes = f'y="{top + TEXT_BASELINE}" fill="{foreground}"'
        attributes += ' font-weight="bold"' if style.bold else ""
        attributes += ' font-style="italic"' if style.italic else ""
        elements.append(f"<text {attributes}>{''.join(text_spans)}</text>")
    return "".join(elements)


def render_svg(driver):
    """Render the screen. Textual's own export links to remote fonts, and its lines have gaps."""
    app = driver.app
    width = app.size.width * CELL_WIDTH + 2 * MARGIN
    height = app.size.height * CELL_HEIGHT + 2 * MARGIN
    svg_lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" font-family="{FONT_FAMILY}" font-size="15" '
        f'viewBox="0 0 {width} {height}" shape-rendering="crispEdges">',
        f'<rect width="100%" height="100%" rx="8" fill="{app.current_theme.surface}"/>',
    ]
    for top, line in zip(count(MARGIN, CELL_HEIGHT), driver.screen_lines):
        left = MARGIN
        for text, style, _ in line.simplify():
            svg_lines.append(render_segment(text, app.screen.rich_style + style, left, top))
            left += CELL_WIDTH * cell_len(text)
    return "\n".join([*svg_lines, "</svg>\n"])


def save_screenshot(driver, output_directory, name):
    (output_directory / f"{name}.svg").write_text(render_svg(driver), "utf-8")


def populate_calendars(environment):
    """Add the working week, a few personal events and a colleague in New York."""
    add_working_week(environment)
    with create_editor(environment) as editor, open_reader(environment) as reader:
        editor.add_calendar("Personal")
        add_colleague_calendar(editor, reader, make_march_time(8, 0), "America/New_York")
    add_drafts(
        environment,
        make_draft("Yoga", make_march_time(1, 17, 30), rrule="FREQ=WEEKLY;BYDAY=MO,TH"),
        make_draft("Lunch with the team", make_march_time(12, 12, 30), location="Canteen"),
        make_draft("Long run", make_march_time(6, 10), 120, rrule="FREQ=WEEKLY"),
    )


async def capture_working_week(output_directory, temporary_directory):
    for screenshot in SCREENSHOTS:
        settings_text = (
            f'{WORKING_WEEK_SETTINGS}default_calendar = "Personal"\n'
            f'theme = "{screenshot.theme}"\n{screenshot.settings_text}'
        )
        environment = make_environment(temporary_directory / screenshot.name, settings_text)
        populate_calendars(environment)
        async with run_app(environment, screenshot.size) as driver:
            await driver.type_keys(screenshot.keys)
            await driver.wait_for_condition(lambda driver=driver: not driver.state.is_pane_outdated)
            save_screenshot(driver, output_directory, screenshot.name)


async def capture_demo(output_directory, temporary_directory):
    """Capture the demo's first reminder, and the profile after "Do not interrupt"."""
    user_environment = make_environment(temporary_directory / "user", 'zone = "Europe/Berlin"')
    demo_environment = create_demo_environment(temporary_directory / "demo", user_environment)
    clock = FakeClock(demo_environment.clock().replace(second=10, microsecond=0))
    environment = create_environment(demo_environment.variables, demo_environment.settings, clock)
    async with run_app(environment, NARROW_SIZE) as driver:
        await driver.show_latest_delivery()
        save_screenshot(driver, output_directory, "interruption")
        await driver.press_keys("n", "p")
        driver.app.clear_notifications()
        await driver.wait_until_idle()
        save_screenshot(driver, output_directory, "profile")


async def capture_screenshots(output_directory):
    with TemporaryDirectory() as directory_name:
        await capture_working_week(output_directory, Path(directory_name))
        await capture_demo(output_directory, Path(directory_name))


if __name__ == "__main__":
    default_directory = Path(__file__).parent / "images"
    asyncio.run(capture_screenshots(Path(sys.argv[1]) if sys.argv[1:] else default_directory))
