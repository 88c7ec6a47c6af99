"""Starts the user's web browser."""

import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress

_BROWSER_SCRIPT = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.argv[1]))"


def is_remote_session(variables: Mapping[str, str]) -> bool:
    """Return whether a browser would start on another machine than the one in front of the user.

    Remote editors and forwarding scripts set BROWSER to a program that reaches the user's.
    """
    is_ssh = variables.get("SSH_CONNECTION") or variables.get("SSH_TTY")
    return bool(is_ssh) and not variables.get("BROWSER")


def start_browser(url: str, variables: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Return a process that opens `url`, and exits with a non-zero status if it cannot."""
    # A second interpreter for `webbrowser` would add half to the time of `tact join`.
    if opener_name := _find_opener_name(variables):
        with suppress(OSError):
            return _start_process([opener_name, url], variables)
    return _start_process([sys.executable, "-I", "-S", "-c", _BROWSER_SCRIPT, url], variables)


def _find_opener_name(variables: Mapping[str, str]) -> str:
    """Return the program to try first. It does not exist if BROWSER is a list or a command line."""
    if browser_name := variables.get("BROWSER"):
        return browser_name
    if sys.platform == "darwin":
        return "open"
    return "xdg-open" if variables.get("DISPLAY") or variables.get("WAYLAND_DISPLAY") else ""


def _start_process(argv: list[str], variables: Mapping[str, str]) -> subprocess.Popen[bytes]:
    # Without TERM, `webbrowser` selects no text browser. In a new session, no browser can take
    # over the terminal.
    return subprocess.Popen(
        argv,
        env={name: value for name, value in variables.items() if name != "TERM"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
