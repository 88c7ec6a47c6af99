"""`tact sensors`."""

from collections.abc import Mapping
from pathlib import Path

lazy import click

from tactful.assistant.activity.sensors.shell import (
    SUPPORTED_SHELLS,
    get_hook_output_path,
    render_hook_script,
    set_hooks_enabled,
)
from tactful.calendar_store.text import format_count
from tactful.ui.cli.declarations import (
    Choice,
    FilePath,
    IntegerRange,
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import MAX_ROW_LIMIT, add_json_option, pass_environment
from tactful.ui.config.environment import Environment
from tactful.ui.config.paths import resolve_paths
from tactful.ui.factories import create_assistant
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_stderr,
    print_table,
)
lazy from tactful.assistant.activity.sensors.activitywatch_export import read_activitywatch_export
lazy from tactful.assistant.activity.sensors.registry import SensorName
lazy from tactful.assistant.storage.erasure import erase_foreground_intervals
lazy from tactful.assistant.storage.repositories.foreground_intervals import (
    ForegroundIntervalRepository,
)
lazy from tactful.ui.presentation.assistant_text import format_interval_row
lazy from tactful.ui.presentation.serializers.assistant import serialize_interval


@declare_command("sensors", is_runnable=False)
def manage_sensors() -> None:
    """Show, pause and erase the history of foreground programs.

    \b
      tact sensors show
      eval "$(tact sensors hook bash)"
    """


@manage_sensors.declare_subcommand("show")
@declare_option(
    "--limit",
    type=IntegerRange(1, MAX_ROW_LIMIT),
    default=50,
    show_default=True,
    help="Maximum number of rows.",
)
@add_json_option
@pass_environment
def show_intervals(environment: Environment, limit: int, as_json: bool) -> None:
    """List the latest foreground programs.

    Only the program's name, the start and the duration are stored.

    \b
      tact sensors show --limit 10
    """
    with create_assistant(environment) as services:
        intervals = ForegroundIntervalRepository(services.database).list_latest(limit)
    formatter = environment.formatter
    if as_json:
        zone = environment.clock().tzinfo
        print_json([serialize_interval(interval, zone) for interval in intervals])
    elif intervals:
        print_table([format_interval_row(interval, formatter) for interval in intervals])
    elif environment.settings.sensors:
        print_stderr("Nothing is recorded.")
    else:
        print_stderr("Nothing is recorded. No sensor is enabled in the `sensors` setting.")


@manage_sensors.declare_subcommand("pause")
@pass_environment
def pause_sensors(environment: Environment) -> None:
    """Stop all sensors until `resume`.

    \b
      tact sensors pause
    """
    with create_assistant(environment) as services:
        services.state.set_sensing_paused(True)
    set_hooks_enabled(environment.paths.state_directory, False)
    print_stderr("Paused the sensors.")


@manage_sensors.declare_subcommand("resume")
@pass_environment
def resume_sensors(environment: Environment) -> None:
    """Resume the sensors after `pause`.

    \b
      tact sensors resume
    """
    with create_assistant(environment) as services:
        services.state.set_sensing_paused(False)
    uses_shell_sensor = SensorName.SHELL in environment.settings.sensors
    set_hooks_enabled(environment.paths.state_directory, uses_shell_sensor)
    print_stderr("Resumed the sensors.")


@manage_sensors.declare_subcommand("erase")
@pass_environment
def erase_intervals(environment: Environment) -> None:
    """Erase the program history and the models trained on it.

    \b
      tact sensors erase
    """
    with create_assistant(environment) as services:
        erase_foreground_intervals(services.database)
    get_hook_output_path(environment.paths.state_directory).unlink(missing_ok=True)
    print_stderr("Erased the program history.")


@manage_sensors.declare_subcommand("hook")
@declare_argument("shell", type=Choice(SUPPORTED_SHELLS))
def print_shell_hook(variables: Mapping[str, str], shell: str) -> None:
    """Print a shell hook that reports each program it starts.

    \b
      tact sensors hook fish | source
    """
    paths = resolve_paths(variables)
    output_path = get_hook_output_path(paths.state_directory)
    click.echo(render_hook_script(shell, output_path, paths.settings_file))


@manage_sensors.declare_subcommand("import")
@declare_argument("path", metavar="FILE", type=FilePath(path_type=Path))
@pass_environment
def import_intervals(environment: Environment, path: Path) -> None:
    """Import the program history of an ActivityWatch export.

    \b
      tact sensors import aw-buckets-export.json
    """
    intervals = read_activitywatch_export(path)
    with create_assistant(environment) as services:
        new_count = ForegroundIntervalRepository(services.database).import_intervals(intervals)
    print_line(f"Imported {format_count(new_count, 'new interval')}.")
