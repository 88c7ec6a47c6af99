"""Runs `tact` in an isolated home directory, in this process for speed or as the real program."""

import json
import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from tactful.ui.cli.root import dispatch_command
from tactful.ui.config.environment import load_environment

TACT_PROGRAM = str(Path(sys.executable).with_name("tact"))


class TactRunner:
    """Runs commands with `variables` as their whole environment. `now` is a Monday in Berlin."""

    def __init__(self, home_directory, now="2027-01-04T08:00", **variables):
        self.home_directory = home_directory
        # With this TMUX_TMPDIR and no D-Bus address, no channel reaches the developer's desktop.
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(home_directory),
            "TMUX_TMPDIR": str(home_directory),
            "TACT_HOME": str(home_directory),
            "TACT_NOW": now,
            "TZ": "Europe/Berlin",
            **variables,
        }

    def set_time(self, now):
        """Start the clock of later commands at `now`, which is "MM-DDTHH:MM" in 2027."""
        self.variables["TACT_NOW"] = f"2027-{now}"
        return self

    def write_settings(self, text):
        self.home_directory.mkdir(exist_ok=True)
        (self.home_directory / "config.toml").write_text(text)

    def load_environment(self):
        return load_environment(self.variables)

    def invoke_command(self, *arguments, stdin=None):
        """Run a command in this process and return click's result."""
        return CliRunner().invoke(
            dispatch_command,
            list(map(str, arguments)),
            stdin,
            obj=self.variables,
            catch_exceptions=False,
        )

    def run_command(self, *arguments, stdin=None):
        """Run a command that must succeed, and return its standard output."""
        command_result = self.invoke_command(*arguments, stdin=stdin)
        assert command_result.exit_code == 0, command_result.stderr
        return command_result.stdout

    def run_json(self, *arguments):
        return json.loads(self.run_command(*arguments, "--json"))

    def start_process(self, *arguments, **popen_options):
        """Start the installed program, by default with pipes for its output."""
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        return subprocess.Popen(
            [TACT_PROGRAM, *map(str, arguments)], env=self.variables, **streams | popen_options
        )
