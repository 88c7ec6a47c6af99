"""Opening and copying a link from a command."""

import sys
from collections.abc import Mapping
lazy import subprocess

from tactful.ui.presentation.terminal.output import print_stderr
lazy from tactful.ui.presentation.terminal.browser import is_remote_session, start_browser
lazy from tactful.ui.presentation.terminal.clipboard import copy_text

# A process that is still running after this long is waiting for the browser to exit.
_BROWSER_TIMEOUT_SECONDS = 1


def open_link(url: str, variables: Mapping[str, str]) -> None:
    """Open the http or https `url` in a browser on the user's screen, or else copy it."""
    if is_remote_session(variables):
        reason = "This is an SSH session."
    else:
        try:
            if start_browser(url, variables).wait(_BROWSER_TIMEOUT_SECONDS) == 0:
                return
        except subprocess.TimeoutExpired:
            return
        reason = "Cannot start a browser."
    is_copied = copy_link(url, variables)
    print_stderr(f"{reason} Sent the link to your terminal's clipboard." if is_copied else reason)


def copy_link(url: str, variables: Mapping[str, str]) -> bool:
    """Copy `url`, and return False if there is no terminal to copy it through."""
    stream = next((stream for stream in (sys.stderr, sys.stdout) if stream.isatty()), None)
    copy_text(url, variables, stream.write if stream else None)
    if stream:
        stream.flush()
    return stream is not None or bool(variables.get("TMUX"))
