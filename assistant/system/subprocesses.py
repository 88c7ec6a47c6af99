"""Runs external programs: resolved on an explicit PATH, and without a shell."""

import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import quote_text, sanitize_text


class ProgramError(TactError):
    """The program was not found, or exited with a non-zero status."""


class ProgramTimeoutError(ProgramError, TimeoutError):
    """The program exceeded its timeout and was killed."""


def find_program(name: str, environ: Mapping[str, str]) -> str | None:
    """Return the path of the executable `name` on the PATH of `environ`, if any."""
    return shutil.which(name, path=environ.get("PATH", ""))


def start_program(argv: Sequence[str], environ: Mapping[str, str]) -> None:
    """Start `argv` in a new session, with no input or output, and do not wait for it."""
    process = subprocess.Popen(
        argv,
        env=environ,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    threading.Thread(target=process.wait, name="program-reaper", daemon=True).start()


def run_program(
    argv: Sequence[str],
    environ: Mapping[str, str],
    timeout_seconds: float,
    *,
    stdin: str = "",
    capture_output: bool = True,
) -> str:
    """Run `argv` and return its standard output.

    With `capture_output=False`, return "" without waiting for the program's background children.
    """
    program_name, *arguments = argv
    program_path = find_program(program_name, environ)
    if program_path is None:
        raise ProgramError(f"Program {quote_text(program_name)} was not found.")
    output_target = subprocess.PIPE if capture_output else subprocess.DEVNULL
    with subprocess.Popen(
        [program_path, *arguments],
        env=environ,
        stdin=subprocess.PIPE,
        stdout=output_target,
        stderr=output_target,
        encoding="utf-8",
        errors="replace",
        # Detaches it from the app's terminal, and creates the process group that a timeout kills.
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout_seconds)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise ProgramTimeoutError(
                f"Program {quote_text(program_name)} timed out after {timeout_seconds:g} seconds."
            ) from None
    if process.returncode != 0:
        failure_reason = (
            sanitize_text((stderr or "").strip()) or f"exit status {process.returncode}"
        )
        raise ProgramError(
            f"Program {quote_text(program_name)} failed: {failure_reason.rstrip('.')}."
        )
    return stdout or ""
