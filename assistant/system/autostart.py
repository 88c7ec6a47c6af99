"""Installs, removes and checks the service that starts at login."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from tactful.assistant.system.diagnostics import CheckResult, CheckStatus
from tactful.assistant.system.launchd import LaunchdManager
from tactful.assistant.system.service_manager import ServiceManager
from tactful.assistant.system.subprocesses import find_program
from tactful.assistant.system.systemd import SystemdManager
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.filesystem import replace_private_file
from tactful.calendar_store.text import quote_text

_CHECK_SUBJECT = "service"
_MANAGER_CLASSES = (SystemdManager, LaunchdManager)
# A service does not inherit the shell's environment, but must find the same data, programs
# and network.
_DIRECTORY_VARIABLES = ("TACT_HOME", "TMUX_TMPDIR", "GNUPGHOME", "PASSWORD_STORE_DIR")
# A relative XDG directory is ignored by specification, so it must not be made absolute.
_VERBATIM_VARIABLES = (
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("http_proxy", "https_proxy", "all_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
    *("PYTHON_KEYRING_BACKEND", "PASSWORD_STORE_GPG_OPTS"),
    *("PATH", "TZ", "LANG", "LC_ALL", "LC_TIME"),
)
_MANUAL_START_REMEDY = (
    "Start `tact service run` from your desktop's autostart or in a tmux window,"
    " or keep `tact` open."
)


def install_service(executable_argv: Sequence[str], environ: Mapping[str, str]) -> str:
    """Run `executable_argv` with `service run` now and at each login. Return a status message."""
    service_manager = _create_service_manager(environ)
    if not service_manager.is_available():
        raise TactError(
            f"{service_manager.name} is not running for this user. {_MANUAL_START_REMEDY}"
        )
    program_name, *arguments = executable_argv
    program_path = find_program(program_name, environ)
    if program_path is None:
        raise TactError(
            f"Cannot install the service: {quote_text(program_name)} is not an executable program."
        )
    # Symbolic links stay unresolved, because a virtual environment's interpreter is one.
    argv = [os.path.abspath(program_path), *arguments, "service", "run"]
    service_definition = service_manager.render_definition(argv, _select_service_variables(environ))
    with _translate_write_errors(service_manager.definition_path):
        service_manager.definition_path.parent.mkdir(parents=True, exist_ok=True)
        # A proxy URL can contain a password.
        replace_private_file(service_manager.definition_path.resolve(), service_definition)
    service_manager.restart_service()
    return f"Installed {service_manager.definition_path}. The service starts now and at each login."


def install_current_program(environ: Mapping[str, str]) -> str:
    """Install the service with the `tact` program that this process runs."""
    return install_service([str(Path(sys.argv[0]).absolute())], environ)


def uninstall_service(environ: Mapping[str, str]) -> str:
    """Stop the service and delete its definition. Return a status message."""
    service_manager = _create_service_manager(environ)
    if not service_manager.definition_path.exists():
        return "The service was not installed."
    with _translate_write_errors(service_manager.definition_path):
        service_manager.remove_service()
    return f"Stopped the service and removed {service_manager.definition_path}."


def check_service(environ: Mapping[str, str]) -> CheckResult:
    """Report whether the service is installed and running."""
    try:
        service_manager = _create_service_manager(environ)
    except TactError as error:
        return CheckResult(subject=_CHECK_SUBJECT, status=CheckStatus.DISABLED, detail=str(error))
    if not service_manager.definition_path.exists():
        return CheckResult(
            subject=_CHECK_SUBJECT,
            status=CheckStatus.DISABLED,
            detail="It does not start at login.",
            remedy="Run: tact service install"
            if service_manager.is_available()
            else _MANUAL_START_REMEDY,
        )
    if not service_manager.is_service_running():
        return CheckResult(
            subject=_CHECK_SUBJECT,
            status=CheckStatus.FAILED,
            detail="It is installed but not running.",
            remedy=f"Check the log with `{service_manager.log_command}`, "
            "then run: tact service install",
        )
    return CheckResult(
        subject=_CHECK_SUBJECT,
        status=CheckStatus.OK,
        detail=f"It is running under {service_manager.name}.",
    )


def _create_service_manager(environ: Mapping[str, str]) -> ServiceManager:
    for manager_class in _MANAGER_CLASSES:
        if find_program(manager_class.control_command[0], environ):
            return manager_class(environ)
    raise TactError(f"Neither systemd nor launchd was found. {_MANUAL_START_REMEDY}")


def _select_service_variables(environ: Mapping[str, str]) -> dict[str, str]:
    """Return the environment variables to store in the service definition."""
    directory_variables = {
        name: str(Path(environ[name]).expanduser().absolute())
        for name in _DIRECTORY_VARIABLES
        if environ.get(name)
    }
    return directory_variables | {
        name: environ[name] for name in _VERBATIM_VARIABLES if environ.get(name)
    }


@contextmanager
def _translate_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TactError(f"Cannot modify '{path}': {error.strerror}.") from error
