"""Drives the app under Textual's pilot.

async with run_app(environment) as driver:
    await driver.press_keys("a")
    await driver.type_keys("Lunch tomorrow 1pm")
    assert "13:00" in driver.screen_text
"""

import asyncio
import time
from contextlib import asynccontextmanager

from rich.cells import cell_len
from textual import events
from textual.keys import _character_to_key
from textual.strip import Strip

from support.environment import list_march_occurrences
from tactful.ui.factories import create_assistant, create_scheduler
from tactful.ui.tui.controllers.assistant.prediction import PredictionTiming
from tactful.ui.tui.core.textual_internals import list_toasts
from tactful.ui.tui.session import AppSession

_TIMEOUT_SECONDS = 60
_POLL_SECONDS = 0.002
# A message that is still queued can start more work, so one idle pass is not enough.
_REQUIRED_IDLE_PASS_COUNT = 3
# Predictions are made only by `AppDriver.update_prediction`.
_MANUAL_PREDICTION_TIMING = PredictionTiming(idle_seconds=3600, max_delay_seconds=3600)


class FakeMonotonicClock:
    """Advances by `step_seconds` at each reading. With the default, input is never recent."""

    def __init__(self, step_seconds=100):
        self.step_seconds = step_seconds
        self.seconds = 0

    def __call__(self):
        self.seconds += self.step_seconds
        return self.seconds


class AppDriver:
    """Sends input to the app. Each coroutine returns once the app and its workers are idle."""

    def __init__(self, pilot, session):
        self.pilot = pilot
        self.session = session
        self.app = session.app
        self.state = session.app.state
        self.environment = session.environment

    @property
    def controllers(self):
        return self.app.load_controllers()

    @property
    def screen_lines(self):
        """The terminal's styled lines, including what shows behind a dialog."""
        app = self.app
        with app._context():
            update = app.screen._compositor.render_update(True, app._background_screens)
        return [Strip.join(line) for line in update.strips]

    @property
    def screen_text(self):
        return "".join(f"{line.text.rstrip()}\n" for line in self.screen_lines)

    @property
    def footer_text(self):
        return self.screen_text.splitlines()[-1]

    @property
    def screen_id(self):
        return self.app.screen.screen_id

    @property
    def toast_messages(self):
        return [toast.message for toast in list_toasts(self.app)]

    @property
    def selected_title(self):
        occurrence = self.state.selected_occurrence
        return occurrence.title if occurrence else None

    def find_text(self, text):
        """Return the column and row at which `text` first appears, preferably below the header."""
        header, *rows = enumerate(self.screen_text.splitlines())
        for row, line in [*rows, header]:
            if text in line:
                return cell_len(line[: line.index(text)]), row
        raise AssertionError(f"{text!r} is not on the screen:\n{self.screen_text}")

    def list_occurrences(self, title):
        """Return the stored occurrences of `title` in March 2027."""
        return list_march_occurrences(self.session.environment, title)

    async def wait_until_idle(self):
        idle_pass_count = 0
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            while idle_pass_count < _REQUIRED_IDLE_PASS_COUNT:
                await self.pilot.pause(0)
                idle_pass_count += 1
                while not self._are_workers_idle():
                    idle_pass_count = 0
                    await asyncio.sleep(_POLL_SECONDS)

    def _are_workers_idle(self):
        return all(worker.is_idle for worker in self.session.workers)

    async def wait_for_condition(self, condition):
        """Poll `condition` while the app keeps running."""
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        await self.wait_until_idle()
        while not condition():
            assert time.monotonic() < deadline, f"Timed out on this screen:\n{self.screen_text}"
            await asyncio.sleep(0.02)
            await self.wait_until_idle()

    async def wait_for_text(self, text):
        await self.wait_for_condition(lambda: text in self.screen_text)

    async def wait_for_screen(self, screen_id):
        await self.wait_for_condition(lambda: self.screen_id == screen_id)

    def post_keys(self, *keys):
        """Queue `keys` in one burst, as a fast typist or a slow connection delivers them."""
        for key in keys:
            if len(key) == 1:
                self.app.post_message(events.Key(_character_to_key(key), key))
            else:
                self.app.post_message(events.Key(key, " " if key == "space" else None))

    async def press_keys(self, *keys):
        """Send `keys` one at a time."""
        for key in keys:
            self.post_keys(key)
            await self.wait_until_idle()

    async def type_keys(self, keys):
        """Send a string or a list of keys in one burst."""
        self.post_keys(*keys)
        await self.wait_until_idle()

    async def answer_prompt(self, opening_key, text, *extra_keys):
        """Open a prompt, replace its text, press `extra_keys`, and submit it."""
        await self.press_keys(opening_key)
        self.app.screen.text_input.value = str(text)
        await self.press_keys(*extra_keys, "enter")

    async def fill_form(self, **texts_by_field):
        field_panel = self.app.screen.field_panel
        for field_name, text in texts_by_field.items():
            field_panel.set_texts({field_name: text})
            self.app.screen.post_message(field_panel.Changed())
            await self.wait_until_idle()

    async def select_by_search(self, title):
        await self.type_keys(["/", *title, "enter"])
        assert self.selected_title == title

    async def send_mouse_event(self, event_class, position):
        column, row = position
        event = event_class(None, column, row, 0, 0, 1, False, False, False, column, row)
        self.app.post_message(event)
        await self.wait_until_idle()

    async def drag_mouse(self, start_position, end_position):
        await self.send_mouse_event(events.MouseDown, start_position)
        await self.send_mouse_event(events.MouseMove, end_position)
        await self.send_mouse_event(events.MouseUp, end_position)

    async def click_position(self, position, click_count=1):
        self.app.CLICK_CHAIN_TIME_THRESHOLD = _TIMEOUT_SECONDS  # tolerates a slow machine
        for _ in range(click_count):
            await self.send_mouse_event(events.MouseDown, position)
            await self.send_mouse_event(events.MouseUp, position)

    async def click_text(self, text, click_count=1):
        await self.click_position(self.find_text(text), click_count)

    async def update_prediction(self):
        """Do what the app does after a pause in the input."""
        self.controllers.prediction.request_prediction()
        await self.wait_until_idle()

    async def show_latest_delivery(self):
        """Deliver the due reminders without the app's threads, and show the latest."""
        with create_assistant(self.environment) as services:
            with create_scheduler(self.environment, services, None) as scheduler:
                scheduler.run_once(allow_deferral=False)
            deliveries = services.deliveries.list_latest(1)
        self.app.call_later(self.controllers.reminders.update_deliveries, deliveries)
        await self.wait_until_idle()


@asynccontextmanager
async def run_app(environment, size=(100, 30), **session_options):
    """Run the app without its threads. `session_options` are passed to `AppSession`."""
    session_options.setdefault("monotonic_clock", FakeMonotonicClock())
    session = AppSession(
        environment, prediction_timing=_MANUAL_PREDICTION_TIMING, **session_options
    )
    try:
        async with session.app.run_test(size=size, notifications=True) as pilot:
            driver = AppDriver(pilot, session)
            await driver.wait_until_idle()
            yield driver
    finally:
        session.close()
