"""Runs the user's `mail_command`."""

import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from tempfile import TemporaryFile

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import sanitize_text

_MAX_ERROR_LENGTH = 300


@dataclass(frozen=True, slots=True, kw_only=True)
class MailCommand:
    """A shell command line, or a program and its arguments. Nothing is added to either."""

    command: str | tuple[str, ...]
    environ: Mapping[str, str]
    timeout_seconds: float = 120

    def send_mail(self, data: bytes) -> None:
        """Pass `data` on standard input. Raises `TactError` unless the command exits with 0."""
        if not self.command:
            raise TactError("The setting 'mail_command' is empty. Set it to e.g. \"msmtp -t\".")
        # A pipe would stay open in a process that the command leaves in the background.
        with TemporaryFile() as output_file:
            try:
                exit_status = subprocess.run(
                    self.command,
                    shell=isinstance(self.command, str),
                    input=data,
                    stdout=output_file,
                    stderr=output_file,
                    env=self.environ,
                    timeout=self.timeout_seconds,
                    check=False,
                ).returncode
            except subprocess.TimeoutExpired:
                raise TactError(
                    f"mail_command timed out after {self.timeout_seconds:g} seconds."
                ) from None
            except (OSError, ValueError) as error:
                raise TactError(f"Cannot run mail_command: {error}.") from None
            output_file.seek(0)
            output = sanitize_text(output_file.read(_MAX_ERROR_LENGTH).decode(errors="replace"))
        if exit_status:
            detail = f": {output.strip().removesuffix('.')}" if output.strip() else ""
            raise TactError(f"mail_command exited with status {exit_status}{detail}.")
