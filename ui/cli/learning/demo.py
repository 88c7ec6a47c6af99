"""`tact demo`."""

from pathlib import Path
lazy from tempfile import TemporaryDirectory

from tactful.ui.cli.declarations import (
    declare_command,
)
from tactful.ui.cli.options import pass_environment
from tactful.ui.config.environment import Environment
from tactful.ui.presentation.terminal.output import print_stderr
lazy from tactful.ui.demo.session import DEMO_TUTORIAL, create_demo_environment
lazy from tactful.ui.tui.launch import launch_app, require_terminal


@declare_command("demo")
@pass_environment
def run_demo(environment: Environment) -> None:
    """Try the assistant on a temporary, simulated calendar.

    \b
      tact demo
    """
    require_terminal()
    print_stderr("Simulating a few weeks of use…")
    with TemporaryDirectory(prefix="tact-demo-") as directory:
        launch_app(create_demo_environment(Path(directory), environment), tutorial=DEMO_TUTORIAL)
