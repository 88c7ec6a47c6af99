"""`tact service`."""

import sys
from collections.abc import Mapping

lazy import click

from tactful.ui.cli.declarations import (
    declare_command,
    declare_option,
)
from tactful.ui.config.environment import Environment, load_environment
from tactful.ui.factories import create_assistant, create_scheduler
from tactful.ui.presentation.terminal.output import print_line, print_lines, print_stderr
lazy from tactful.assistant.models import ChannelMessage
lazy from tactful.assistant.system.autostart import (
    check_service,
    install_current_program,
    uninstall_service,
)
lazy from tactful.ui.daemon import ServiceDaemon
lazy from tactful.ui.presentation.assistant_text import format_channel_message


@declare_command("service", is_runnable=False)
def manage_service() -> None:
    """Deliver reminders while the app is closed.

    \b
      tact service install
      tact service run --once
    """


@manage_service.declare_subcommand("run")
@declare_option("--once", "is_single_run", is_flag=True, help="Deliver what is due now, then exit.")
def run_service(variables: Mapping[str, str], is_single_run: bool) -> None:
    """Run the service in the foreground.

    \b
      tact service run
    """
    if is_single_run:
        _deliver_once(load_environment(variables))
    else:
        ServiceDaemon(variables).run_until_stopped()


def _deliver_once(environment: Environment) -> None:
    with (
        create_assistant(environment) as services,
        create_scheduler(environment, services, sys.stdout, receives_feedback=False) as scheduler,
    ):
        if not scheduler.run_once(allow_deferral=False, on_undelivered=_print_message):
            print_stderr("Another process is already delivering.")


def _print_message(message: ChannelMessage) -> None:
    print_line(format_channel_message(message))
    sys.stdout.flush()


@manage_service.declare_subcommand("install")
def enable_autostart(variables: Mapping[str, str]) -> None:
    """Start the service now and at each login.

    \b
      tact service install
    """
    click.echo(install_current_program(variables))


@manage_service.declare_subcommand("uninstall")
def disable_autostart(variables: Mapping[str, str]) -> None:
    """Stop the service and no longer start it at login.

    \b
      tact service uninstall
    """
    click.echo(uninstall_service(variables))


@manage_service.declare_subcommand("status")
def show_service_status(variables: Mapping[str, str]) -> None:
    """Show whether the service is installed and running.

    \b
      tact service status
    """
    check_result = check_service(variables)
    print_lines(filter(None, [check_result.detail, check_result.remedy]))
