"""Runs one screen in an otherwise empty app, with a fixed clock and zone.

async with open_screen(SearchDialog(config, state)) as driver:
    await driver.type_text("lunch")
    await driver.press_keys("enter")
    assert driver.results == [lunch]
"""

from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path

from rich.cells import cell_len
from textual import events
from textual.actions import SkipAction
from textual.app import App

from support.calendars import FakeClock, make_datetime
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import Occurrence
from tactful.ui.config.settings import Settings
from tactful.ui.tui.core.callbacks import invoke_callback
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.keymap import Keymap
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.textual_internals import render_screen_lines
from tactful.ui.tui.core.theme import ColorTheme

NOW = make_datetime("03-10 10:40")  # a Wednesday


def make_display_config():
    return DisplayConfig(
        theme=ColorTheme("dark", {"COLORTERM": "truecolor"}),
        keymap=Keymap({}, Path("config.toml")),
        formatter=DateFormatter(24, "dmy", FakeClock(NOW)),
    )


def make_state(calendars, **settings):
    """Return a `CalendarState` at `NOW` on the `CalendarHarness`. Read errors are raised."""

    def raise_error(error):
        raise error

    calendars.clock.now = NOW
    return CalendarState(
        reader=calendars.reader,
        settings=Settings(date_order="dmy", **settings),
        clock=calendars.clock,
        on_error=raise_error,
    )


def make_occurrence(start, minutes=60, title="Event"):
    return Occurrence(
        uid="uid",
        calendar="Work",
        title=title,
        start=start,
        end=start + timedelta(minutes=minutes),
        location="",
        recurrence_id="",
        is_todo=False,
        status="",
        is_busy=True,
    )


def make_loader(loaded_value):
    """Return a loader that passes `loaded_value` to its last argument at once."""
    return lambda *arguments: arguments[-1](loaded_value)


class KeyDispatchApp(App, inherit_bindings=False):
    """Runs the active screen's command handlers, and records what is left to a real app."""

    ENABLE_COMMAND_PALETTE = False

    def __init__(self):
        super().__init__()
        self.unhandled_commands = []
        self.errors = []

    async def on_event(self, event):
        is_new_key = isinstance(event, events.Key) and not event.is_forwarded
        if not is_new_key or not await self._dispatch_key(event):
            await super().on_event(event)

    async def _dispatch_key(self, event):
        if self.focused and self.focused.check_consume_key(event.key, event.character):
            return False
        screen = self.screen
        command_name = screen.config.keymap.find_command(screen.screen_id, event)
        return command_name is not None and await self._run_command(command_name)

    async def _run_command(self, command_name):
        command_name = self.screen.resolve_command(command_name)
        handler = self.screen.get_command_handlers().get(command_name)
        if handler is None:
            self.unhandled_commands.append(command_name)
            return True
        try:
            await invoke_callback(handler)
        except SkipAction:
            return False
        except TactError as error:
            self.errors.append(error)
        return True

    async def on_command_requested(self, message):
        await self._run_command(message.command_name)

    def on_error_occurred(self, message):
        self.errors.append(message.error)


class ScreenDriver:
    """Sends input to a `KeyDispatchApp`. `results` collects the screen's dismiss result."""

    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.results = []

    async def wait_until_idle(self):
        for _ in range(3):  # A queued message can post another.
            await self.pilot.pause(0)

    def send_keys(self, *keys):
        """Queue `keys` in one burst."""
        for key in keys:
            if key in (" ", "space"):
                self.app.post_message(events.Key("space", " "))
            else:
                self.app.post_message(events.Key(key, key if len(key) == 1 else None))

    async def press_keys(self, *keys):
        for key in keys:
            self.send_keys(key)
            await self.wait_until_idle()

    async def type_text(self, text):
        self.send_keys(*text)
        await self.wait_until_idle()

    async def submit_text(self, text):
        """Replace the text of the active dialog's input, and press Enter."""
        self.app.screen.text_input.value = str(text)
        await self.press_keys("enter")

    async def send_mouse_event(self, event_class, position):
        x, y = position
        self.app.post_message(event_class(None, x, y, 0, 0, 1, False, False, False, x, y))
        await self.wait_until_idle()

    async def click_cell(self, position):
        await self.send_mouse_event(events.MouseDown, position)
        await self.send_mouse_event(events.MouseUp, position)

    async def click_text(self, text):
        await self.click_cell(self.find_text(text))

    @property
    def screen_text(self):
        return "\n".join(line.text for line in render_screen_lines(self.app.screen))

    def find_text(self, text):
        """Return the cell at which `text` first appears, preferably below the header."""
        header, *rows = enumerate(self.screen_text.splitlines())
        for y, line in [*rows, header]:
            if text in line:
                return cell_len(line[: line.index(text)]), y
        raise AssertionError(f"{text!r} is not on the screen:\n{self.screen_text}")


@asynccontextmanager
async def open_screen(screen, size=(100, 30)):
    """Push `screen`. Pass a factory if it has an input with text, which needs a running app."""
    app = KeyDispatchApp()
    async with app.run_test(size=size) as pilot:
        if callable(screen):
            screen = screen()
        driver = ScreenDriver(pilot)
        app.call_later(app.push_screen, screen, driver.results.append)
        await driver.wait_until_idle()
        yield driver
