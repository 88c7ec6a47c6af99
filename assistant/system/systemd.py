"""The service as a systemd user unit, and the scope of a program that must outlive it."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import override

from tactful.assistant.system.service_manager import ServiceManager
from tactful.assistant.system.subprocesses import ProgramError, run_program

UNIT_NAME = "tactful.service"

# systemd rejects or reinterprets these characters in the executable's own path.
_UNSAFE_PATH_CHARACTERS = frozenset("\"'\\$")
_SCOPE_COMMAND = ("systemd-run", "--user", "--scope", "--collect", "--quiet")
# systemd before 254 rejects this option, and expands no variables in the arguments of a scope.
_NO_EXPANSION_OPTION = "--expand-environment=no"
_UNIT_TEMPLATE = """\
[Unit]
Description=Tactful calendar reminders
After=graphical-session.target

[Service]
ExecStart={command}
{environment}
Restart=always
RestartSec=5

[Install]
WantedBy=default.target
"""


class SystemdManager(ServiceManager):
    """Controls the user unit with `systemctl --user`."""

    name = "systemd"
    control_command = ("systemctl", "--user")
    log_command = f"journalctl --user -u {UNIT_NAME}"

    def __init__(self, environ: Mapping[str, str]) -> None:
        super().__init__(environ)
        config_directory = Path(environ.get("XDG_CONFIG_HOME", ""))
        if not config_directory.is_absolute():
            config_directory = self._home_directory / ".config"
        self.definition_path = config_directory / "systemd" / "user" / UNIT_NAME

    @override
    def render_definition(self, argv: Sequence[str], variables: Mapping[str, str]) -> bytes:
        if not _UNSAFE_PATH_CHARACTERS.isdisjoint(argv[0]):
            argv = ["/usr/bin/env", *argv]
        command = " ".join(_quote_unit_value(argument.replace("$", "$$")) for argument in argv)
        variable_assignments = (
            _quote_unit_value(f"{name}={value}") for name, value in variables.items()
        )
        environment_lines = "\n".join(
            f"Environment={variable_assignment}" for variable_assignment in variable_assignments
        )
        return os.fsencode(_UNIT_TEMPLATE.format(command=command, environment=environment_lines))

    @override
    def is_available(self) -> bool:
        return self._try_command("show-environment") is not None

    @override
    def is_service_running(self) -> bool:
        return self._try_command("is-active", UNIT_NAME) is not None

    @override
    def restart_service(self) -> None:
        self._run_command("daemon-reload")
        # Enable by path: if systemd lacks the shell's XDG_CONFIG_HOME, it links to the file.
        self._run_command("enable", str(self.definition_path))
        self._run_command("restart", UNIT_NAME)

    @override
    def remove_service(self) -> None:
        self._run_command("disable", "--now", UNIT_NAME)
        self.definition_path.unlink()
        self._run_command("daemon-reload")


def find_scope_command(environ: Mapping[str, str], timeout_seconds: float) -> Sequence[str]:
    """Return the prefix that runs a command outside this process's unit, or () if there is none.

    Stopping a unit kills every process in its control group, even one in a new session.
    """
    if "INVOCATION_ID" not in environ:  # systemd sets it for the processes of a unit
        return ()
    for command in ((*_SCOPE_COMMAND, _NO_EXPANSION_OPTION, "--"), (*_SCOPE_COMMAND, "--")):
        with suppress(ProgramError):
            run_program([*command, "true"], environ, timeout_seconds)
            return command
    return ()


def _quote_unit_value(value: str) -> str:
    """Quote `value` for a unit file, which accepts JSON's escapes and expands `%` specifiers."""
    return json.dumps(value.replace("%", "%%"), ensure_ascii=False)
