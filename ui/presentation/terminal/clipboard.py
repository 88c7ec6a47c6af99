"""Copies text through the terminal, which also works over SSH."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress

from tactful.assistant.system.subprocesses import ProgramError, run_program

_TMUX_TIMEOUT_SECONDS = 2


def copy_text(
    text: str, variables: Mapping[str, str], write: Callable[[str], object] | None
) -> None:
    """Pass the OSC 52 sequence for `text` to `write`. A terminal does not report the result."""
    if write:
        write(f"\x1b]52;c;{b64encode(text.encode(errors='replace')).decode()}\a")
    if variables.get("TMUX"):
        # With its default `set-clipboard external`, tmux discards a program's OSC 52, but sends
        # its own for this command.
        argv = ["tmux", "load-buffer", "-w", "-"]
        with suppress(ProgramError):
            run_program(argv, variables, _TMUX_TIMEOUT_SECONDS, stdin=text, capture_output=False)
