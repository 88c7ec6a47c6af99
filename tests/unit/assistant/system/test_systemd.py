"""The scope of a program that the service starts, with a script in place of systemd-run."""

import pytest

from support.scripts import make_script
from tactful.assistant.system.systemd import find_scope_command

SCOPE_COMMAND = "systemd-run --user --scope --collect --quiet"


@pytest.mark.parametrize(
    ("script_body", "variables", "expected_command"),
    [
        ("exit 0", {"INVOCATION_ID": "1"}, f"{SCOPE_COMMAND} --expand-environment=no --"),
        ('test "$5" = --', {"INVOCATION_ID": "1"}, f"{SCOPE_COMMAND} --"),
        ("exit 1", {"INVOCATION_ID": "1"}, ""),
        ("exit 0", {}, ""),
    ],
    ids=["current", "before-254", "no-user-manager", "not-in-unit"],
)
def test_find_scope_command_returns_working_prefix(
    tmp_path, script_body, variables, expected_command
):
    make_script(tmp_path / "systemd-run", script_body)
    command = find_scope_command({"PATH": str(tmp_path), **variables}, timeout_seconds=5)
    assert " ".join(command) == expected_command
