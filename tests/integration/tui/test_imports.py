"""No frame or key waits for a library, and the app's process never loads those for training."""

import subprocess
import sys
import threading
from contextlib import closing
from pkgutil import walk_packages

import pytest

from support.app import run_app
from support.environment import NOW
from support.usage_simulation import simulate_usage
from tactful.assistant.storage.database import AssistantDatabase
from tactful.ui import tui

BACKGROUND_LIBRARIES = frozenset({"sqlalchemy", "numpy", "caldav"})
TRAINING_LIBRARIES = frozenset({"mlxtend", "pandas", "scipy"})
FIRST_FRAME_SCRIPT = """
import os, sys
from tactful.ui.config.environment import load_environment
from tactful.ui.tui.session import AppSession

def record_modules():
    module_names.extend(sys.modules)
    session.app.exit()

module_names = []
session = AppSession(load_environment(os.environ), on_first_frame=record_modules)
session.app.run(headless=True)
print(*module_names)
"""
TRAINING_SCRIPT = """
import asyncio, os, sys
from functools import partial
from tactful.ui.config.environment import load_environment
from tactful.ui.jobs.training import run_training_job
from tactful.ui.tui.session import AppSession

async def open_profile_and_insights(pilot):
    for key, worker in (("p", session.workers.assistant), ("I", session.workers.prediction)):
        await pilot.press("d", "w", key)
        while not worker.is_idle:
            await asyncio.sleep(0.02)
        await pilot.press("escape")
    session.app.exit()

def run_rebuild(model_name):
    run_training_job(environment, model_name)
    model_names.append(model_name)

model_names = []
environment = load_environment(os.environ)
session = AppSession(environment, run_rebuild=run_rebuild)
session.app.run(headless=True, auto_pilot=open_profile_and_insights)
session.close()
assert {"interruptions", "desires"} <= set(model_names), model_names
print(*sys.modules)
"""


def list_loaded_modules(script, environment):
    """Run `script` in a new interpreter, and return the module names that it prints."""
    variables = {**environment.variables, "TZ": "Europe/Berlin", "TACT_NOW": NOW.isoformat()}
    return set(
        subprocess.check_output([sys.executable, "-c", script], env=variables, text=True).split()
    )


def test_first_frame_loads_no_controller_dialog_or_background_library(week_environment):
    module_names = list_loaded_modules(FIRST_FRAME_SCRIPT, week_environment)
    assert module_names.isdisjoint({*BACKGROUND_LIBRARIES, "icalendar", "dateutil"})
    prefixes = ("tactful.ui.tui.controllers.", "tactful.ui.tui.screens.")
    assert {name for name in module_names if name.startswith(prefixes)} == {
        "tactful.ui.tui.controllers.host",
        "tactful.ui.tui.screens.base",
        "tactful.ui.tui.screens.calendar",
    }


def test_tui_modules_import_no_background_library(empty_environment):
    names = [module.name for module in walk_packages(tui.__path__, f"{tui.__name__}.")]
    script = f"import sys, {', '.join(names)}; print(*sys.modules)"
    assert list_loaded_modules(script, empty_environment).isdisjoint(BACKGROUND_LIBRARIES)


def test_profile_and_insights_load_no_training_library(week_environment):
    path = week_environment.paths.assistant_database
    with closing(AssistantDatabase(path, week_environment.clock)) as database:
        simulate_usage(database, day_count=60)
    assert list_loaded_modules(TRAINING_SCRIPT, week_environment).isdisjoint(TRAINING_LIBRARIES)


@pytest.mark.parametrize(
    ("key", "screen_id"),
    [("i", "inbox"), ("p", "profile"), ("S", "sync")],
    ids=["inbox", "profile", "sync"],
)
async def test_dialog_consumes_keys_while_its_data_loads(week_environment, key, screen_id):
    release_event = threading.Event()
    async with run_app(week_environment) as driver:
        driver.session.workers.assistant.submit_call(lambda _: release_event.wait(20))
        driver.post_keys(key, "x", "escape", "]", key)
        for _ in range(10):
            await driver.pilot.pause(0)
        assert driver.screen_id == screen_id
        assert driver.state.cursor_day.day == 17
        release_event.set()
        await driver.wait_until_idle()
        assert [screen.screen_id for screen in driver.app.screen_stack] == ["calendar", screen_id]
        assert driver.list_occurrences("Design review")
