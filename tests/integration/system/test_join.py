"""Joining a call from a real dunst, and copying its link through a real tmux."""

import base64
import os
import shlex
from contextlib import ExitStack

import pytest

from support.command import TACT_PROGRAM, TactRunner
from support.desktop import DesktopHarness
from support.scripts import make_script
from support.tmux import TmuxHarness
from support.waiting import wait_until
from tactful.ui.factories import create_assistant, create_scheduler

CALL_URL = "https://zoom.us/j/81100022233?pwd=abc"


@pytest.fixture
def tact(tmp_path):
    tact = TactRunner(tmp_path / "home")
    tact.run_command("add", f"Standup every day 9:00 {CALL_URL}")
    return tact.set_time("01-05T08:51")


@pytest.mark.parametrize("has_sender_exited", [False, True], ids=["running", "exited"])
def test_join_button_opens_call_and_closes_delivery(tact, tmp_path, has_sender_exited):
    opened_path = tmp_path / "opened"
    tact.write_settings('channels = ["desktop"]')
    with DesktopHarness() as desktop, ExitStack() as sender_stack:
        tact.variables["DBUS_SESSION_BUS_ADDRESS"] = desktop.environ["DBUS_SESSION_BUS_ADDRESS"]
        tact.variables["BROWSER"] = f"sh -c 'echo $0 > {opened_path}' %s"
        scope_path = tmp_path / "scope"
        make_script(tmp_path / "systemd-run", f'shift 6; echo "$@" > {scope_path}; exec "$@"')
        tact.variables |= {"INVOCATION_ID": "1", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
        environment = tact.load_environment()
        with create_assistant(environment) as services:
            scheduler = sender_stack.enter_context(create_scheduler(environment, services, None))
            scheduler.run_once(allow_deferral=False)
            buttons = desktop.wait_for_notification("Standup").buttons
            assert list(buttons.values()) == ["Join", "Snooze", "Do not interrupt", "OK"]
            if has_sender_exited:
                sender_stack.close()
            desktop.press_button("join", "Standup")

            def is_delivery_closed():
                if not has_sender_exited:
                    scheduler.run_once()
                deliveries = services.deliveries.list_active_deliveries()
                return all(delivery.start.day != 5 for delivery in deliveries)

            wait_until(is_delivery_closed)
            assert services.deliveries.list_latest(1)[0].feedback is None
    assert wait_until(opened_path.read_text) == f"{CALL_URL}\n"
    assert has_sender_exited or " join " in scope_path.read_text()


def test_join_copies_link_through_tmux_over_ssh(tact):
    with TmuxHarness() as tmux:
        command = f"read line; {shlex.quote(TACT_PROGRAM)} join; read line"
        variables = {**tact.variables, "SSH_TTY": "/dev/pts/9"}
        tmux.start_session(["sh", "-c", command], env=variables)
        client = tmux.attach_client()
        tmux.send_keys("Enter")
        client.wait_for_text(base64.b64encode(CALL_URL.encode()).decode())
        tmux.wait_for_text("Sent the link to your terminal's clipboard")
