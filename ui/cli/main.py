"""The `tact` entry point. It runs a valid command line itself, and leaves the rest to click."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Mapping

from tactful.ui.cli.exit_status import exit_on_error
lazy from tactful.ui.cli.command_table import LOADERS_BY_NAME
lazy from tactful.ui.cli.completion_scripts import register_completion_scripts
lazy from tactful.ui.cli.parser import parse_command_line
lazy from tactful.ui.cli.root import dispatch_command, report_click_error
lazy from tactful.ui.config.environment import load_environment
lazy from tactful.ui.tui.launch import launch_app


def run_cli() -> None:
    """Run `tact`. The context object of every command is the mapping of environment variables."""
    # Most commands exit before garbage accumulates. The long-running ones re-enable collection.
    gc.disable()
    _replace_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # the locale's encoding can lack a character
    # Registered first, it runs after all other exit handlers, and after threads have been joined.
    atexit.register(_exit_without_teardown)
    has_succeeded = False
    try:
        if "_TACT_COMPLETE" in os.environ:
            register_completion_scripts()
        elif run_without_click(sys.argv[1:], os.environ):
            has_succeeded = True
            return
        with exit_on_error():  # click prints --help and --version before it invokes the group
            dispatch_command(prog_name="tact", obj=os.environ)
    finally:
        gc.freeze()  # skips the collection at interpreter shutdown
        if not has_succeeded:
            atexit.unregister(_exit_without_teardown)


def _exit_without_teardown() -> None:
    """Freeing every module and object would add 5% to the time of a short command."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def run_without_click(arguments: list[str], variables: Mapping[str, str]) -> bool:
    """Run the command line and return True, or return False if click must parse it."""
    if not arguments:
        with exit_on_error():
            launch_app(load_environment(variables))
        return True
    load_command = LOADERS_BY_NAME.get(arguments[0])
    invocation = parse_command_line(load_command(), arguments[1:]) if load_command else None
    if invocation is None:
        return False
    command, values = invocation
    try:
        with exit_on_error():
            command.callback(variables, **values)
    except Exception as error:
        report_click_error(error, arguments)
        raise
    return True


def _replace_closed_streams() -> None:
    """Python sets a standard stream to None if the process starts without its descriptor."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
