"""`tact doctor`."""

import sys
from collections.abc import Iterator, Mapping

from tactful.calendar_store.errors import TactError
from tactful.ui.cli.declarations import (
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import add_json_option
from tactful.ui.config.environment import Environment, load_environment
from tactful.ui.config.paths import resolve_paths
from tactful.ui.config.settings_file import load_settings
from tactful.ui.factories import (
    create_assistant,
    create_dispatcher,
    create_sensor_manager,
    open_reader,
)
from tactful.ui.presentation.terminal.output import print_json, print_table
lazy from tactful.assistant.models import ChannelMessage
lazy from tactful.assistant.storage.recovery import check_database
lazy from tactful.assistant.system.autostart import check_service
lazy from tactful.assistant.system.diagnostics import CheckResult, CheckStatus
lazy from tactful.calendar_store.database.backups import (
    BackupError,
    check_integrity,
    require_daily_backup,
)
lazy from tactful.calendar_store.storage.migrations import CALENDAR_SCHEMA
lazy from tactful.ui.presentation.assistant_text import format_check_row
lazy from tactful.ui.presentation.serializers.assistant import serialize_check_result
lazy from tactful.ui.tui.core.keymap import Keymap


@declare_command("doctor")
@declare_option("--test", "should_send_test", is_flag=True, help="Also send a test reminder.")
@add_json_option
def run_diagnostics(variables: Mapping[str, str], should_send_test: bool, as_json: bool) -> None:
    """Check the installation and suggest fixes.

    \b
      tact doctor --test
    """
    check_results = list(_check_prerequisites(variables))
    if not _has_failure(check_results):
        check_results += _check_freshness(load_environment(variables))
        check_results += _check_delivery(load_environment(variables), should_send_test)
    if as_json:
        print_json([serialize_check_result(check_result) for check_result in check_results])
    else:
        print_table([format_check_row(check_result) for check_result in check_results])
    if _has_failure(check_results):
        sys.exit(1)


def _has_failure(check_results: list[CheckResult]) -> bool:
    return any(check_result.status is CheckStatus.FAILED for check_result in check_results)


def _check_prerequisites(variables: Mapping[str, str]) -> Iterator[CheckResult]:
    """Run each check, which returns its detail or raises. A repeated error is reported once."""
    checks_by_subject = {
        "settings": _check_settings,
        "zone": _check_zone,
        "calendars": _check_calendar_database,
        "assistant's record": _check_assistant_database,
    }
    reported_errors = set[str]()
    for subject, run_check in checks_by_subject.items():
        try:
            yield CheckResult(subject=subject, status=CheckStatus.OK, detail=run_check(variables))
        except TactError as error:
            if str(error) not in reported_errors:
                reported_errors.add(str(error))
                yield CheckResult(subject=subject, status=CheckStatus.FAILED, detail=str(error))


def _check_settings(variables: Mapping[str, str]) -> str:
    path = resolve_paths(variables).settings_file
    Keymap(load_settings(path, variables).keys, path)
    return f"{path}." if path.exists() else f"{path} does not exist, so the defaults apply."


def _check_zone(variables: Mapping[str, str]) -> str:
    environment = load_environment(variables)
    now = environment.clock()
    return f"{now.tzinfo}, where it is {environment.formatter.format_datetime(now)}."


def _check_calendar_database(variables: Mapping[str, str]) -> str:
    path = resolve_paths(variables).calendar_database
    check_integrity(path, CALENDAR_SCHEMA)
    return f"{path} is intact."


def _check_assistant_database(variables: Mapping[str, str]) -> str:
    with create_assistant(load_environment(variables)) as services:
        check_database(services.database)
        return f"{services.database.path} is intact."


def _check_freshness(environment: Environment) -> Iterator[CheckResult]:
    """Yield a failure if today's backup cannot be written, and one for each stale sync source."""
    now = environment.clock()
    try:
        require_daily_backup(environment.paths.calendar_database, CALENDAR_SCHEMA, now)
    except BackupError as error:
        yield CheckResult(subject="backups", status=CheckStatus.FAILED, detail=str(error))
    with open_reader(environment) as reader:
        for source in reader.list_stale_sources():
            detail = source.format_warning(now.timestamp())
            yield CheckResult(subject="sync", status=CheckStatus.FAILED, detail=detail)


def _check_delivery(environment: Environment, should_send_test: bool) -> Iterator[CheckResult]:
    yield check_service(environment.variables)
    with create_dispatcher(environment, sys.stderr) as dispatcher:
        # Only the user can tell whether such a channel works.
        if should_send_test or dispatcher.has_unconfirmable_channel():
            message = ChannelMessage(
                title="Tactful", body="This is a test reminder.", is_interruption=True
            )
            yield _create_test_result(dispatcher.send_message(message))
        yield from dispatcher.check_channels()
    with create_sensor_manager(environment) as sensor_manager:
        yield from sensor_manager.check_sensors()


def _create_test_result(channel_names: str | None) -> CheckResult:
    return CheckResult(
        subject="test reminder",
        status=CheckStatus.OK if channel_names else CheckStatus.FAILED,
        detail=f"Sent to: {channel_names}." if channel_names else "No channel showed it.",
    )
