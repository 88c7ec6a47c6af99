"""`tact profile`."""

import sys
from collections.abc import Mapping
from datetime import date

lazy import click

from tactful.assistant.profile.models import ExportFormat, ProfileRule
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import format_count, quote_text
from tactful.ui.cli.assistant.profile_rules import RULE_COMMANDS
from tactful.ui.cli.declarations import (
    Choice,
    FilePath,
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import add_json_option, parse_day_option, pass_environment
from tactful.ui.cli.parser import run_with_defaults
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_assistant
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_stderr,
    print_table,
)
lazy from tactful.assistant.activity.sensors.shell import get_hook_output_path
lazy from tactful.assistant.profile.exporter import export_profile, serialize_rule
lazy from tactful.assistant.profile.importer import MAX_PROFILE_BYTES, merge_profile, parse_profile
lazy from tactful.assistant.profile.profile import Profile
lazy from tactful.assistant.storage.erasure import erase_history
lazy from tactful.ui.presentation.assistant_text import format_experience_row
lazy from tactful.ui.presentation.periods import format_period, to_timestamp_range


@declare_command("profile")
def manage_profile(variables: Mapping[str, str]) -> None:
    """Show, edit, export and erase the assistant's profile.

    \b
      tact profile show
      tact profile export > profile.json
    """
    run_with_defaults(show_profile, variables)


manage_profile.add_subcommands(*RULE_COMMANDS)


@manage_profile.declare_subcommand("show")
@declare_argument("number", type=int, required=False)
@declare_option(
    "--all",
    "include_dormant",
    is_flag=True,
    help="Also list the rules for titles that no upcoming event has.",
)
@add_json_option
@pass_environment
def show_profile(
    environment: Environment, number: int | None, include_dormant: bool, as_json: bool
) -> None:
    """List the rules and facts, or the evidence for one.

    The first entry that matches a reminder decides its modality.

    \b
      tact profile show
      tact profile show 2
    """
    with create_assistant(environment) as services:
        if number is None:
            _print_rules(_list_rules(services.profile, include_dormant=include_dormant), as_json)
            return
        experiences = services.profile.list_evidence(_get_rule(services.profile, number))
    formatter = environment.formatter
    if as_json:
        print_json([experience.to_dict() for experience in experiences])
    else:
        print_table([format_experience_row(experience, formatter) for experience in experiences])


def _print_rules(rules: list[ProfileRule], as_json: bool) -> None:
    if as_json:
        print_json([serialize_rule(rule) for rule in rules])
    elif rules:
        print_table(
            [(str(number), rule.origin, rule.sentence) for number, rule in enumerate(rules, 1)]
        )
    else:
        print_line(
            "No rules or facts yet. An event within 15 minutes interrupts; the rest notifies."
        )


def _list_rules(profile: Profile, *, include_dormant: bool) -> list[ProfileRule]:
    """Dormant rules come last, so a rule's number does not depend on `include_dormant`."""
    rules, dormant_rules = profile.partition_rules()
    return rules + dormant_rules if include_dormant else rules


def _get_rule(profile: Profile, number: int) -> ProfileRule:
    rules = _list_rules(profile, include_dormant=True)
    if not 1 <= number <= len(rules):
        raise TactError(f"No such profile entry {number}. Run `tact profile show` to list them.")
    return rules[number - 1]


@manage_profile.declare_subcommand("delete")
@declare_argument("number", type=int)
@pass_environment
def delete_rule(environment: Environment, number: int) -> None:
    """Delete a rule or a fact.

    A deleted fact is not learned again from the same evidence.

    \b
      tact profile delete 2
    """
    with create_assistant(environment) as services:
        rule = _get_rule(services.profile, number)
        services.profile.delete_rule(rule)
    print_line(f"Deleted: {rule.sentence}")


@manage_profile.declare_subcommand("export")
@declare_option(
    "--format",
    "format_name",
    type=Choice([export_format.value for export_format in ExportFormat]),
    default=ExportFormat.JSON.value,
    show_default=True,
    help="Output format.",
)
@declare_option(
    "--experiences",
    "include_experiences",
    is_flag=True,
    help="Include the experiences. In CSV, print only those.",
)
@pass_environment
def print_profile_export(
    environment: Environment, format_name: str, include_experiences: bool
) -> None:
    """Print the profile as JSON, CSV or Markdown.

    \b
      tact profile export --experiences > profile.json
      tact profile export --format csv > profile.csv
    """
    with create_assistant(environment) as services:
        text = export_profile(
            services.profile, ExportFormat(format_name), include_experiences=include_experiences
        )
    sys.stdout.buffer.write(text.encode())


@manage_profile.declare_subcommand("import")
@declare_argument("path", metavar="FILE", type=FilePath(allow_dash=True))
@pass_environment
def import_profile(environment: Environment, path: str) -> None:
    """Merge an exported JSON profile into yours.

    \b
      tact profile import profile.json
    """
    with click.open_file(path, "rb") as file:
        exported_profile = parse_profile(file.read(MAX_PROFILE_BYTES + 1), path)
    with create_assistant(environment) as services:
        rule_count, experience_count = merge_profile(services.profile, exported_profile)
    rules_text = format_count(rule_count, "rule or fact", "rules and facts")
    print_line(f"Imported {rules_text}, {format_count(experience_count, 'experience')}.")


@manage_profile.declare_subcommand("forget")
@declare_option("--from", "first_day_text", metavar="DATE", help="First day to erase.")
@declare_option("--to", "last_day_text", metavar="DATE", help="Last day to erase.")
@declare_option("--yes", "-y", "is_confirmed", is_flag=True, help="Do not ask for confirmation.")
@pass_environment
def erase_profile(
    environment: Environment,
    first_day_text: str | None,
    last_day_text: str | None,
    is_confirmed: bool,
) -> None:
    """Erase experiences, rules, the inbox and recorded activity.

    Without --from and --to, this erases all of them.

    \b
      tact profile forget
      tact profile forget --from "last monday" --to yesterday
    """
    first_day = _parse_past_day(environment, first_day_text)
    last_day = _parse_past_day(environment, last_day_text)
    zone = environment.clock().tzinfo
    start_timestamp, end_timestamp = to_timestamp_range(first_day, last_day, zone)
    if start_timestamp >= end_timestamp:
        raise click.UsageError(f"--to {last_day} is before --from {first_day}.")
    description = f"all of the assistant's data{format_period(first_day, last_day)}"
    if not is_confirmed and sys.stdin.isatty():
        click.confirm(f"Erase {description}? This cannot be undone.", abort=True, err=True)
    with create_assistant(environment) as services:
        erase_history(services.database, start_timestamp, end_timestamp)
    get_hook_output_path(environment.paths.state_directory).unlink(missing_ok=True)
    print_stderr(f"Erased {description}.")


def _parse_past_day(environment: Environment, text: str | None) -> date | None:
    """Reject words that resolve to a future day: "monday" would erase nothing, or too much."""
    if text is None:
        return None
    day = parse_day_option(environment, text)
    if day > environment.clock().date() and text != day.isoformat():
        raise click.UsageError(
            f"{quote_text(text)} is {day}, which is in the future. "
            "Use a date, or words such as 'last monday'."
        )
    return day


@manage_profile.declare_subcommand("pause")
@pass_environment
def pause_learning(environment: Environment) -> None:
    """Stop recording and learning until `resume`.

    The existing profile still applies.

    \b
      tact profile pause
    """
    with create_assistant(environment) as services:
        services.state.set_learning_paused(True)
    print_stderr("Paused learning.")


@manage_profile.declare_subcommand("resume")
@pass_environment
def resume_learning(environment: Environment) -> None:
    """Resume learning after `pause`.

    \b
      tact profile resume
    """
    with create_assistant(environment) as services:
        services.state.set_learning_paused(False)
    print_stderr("Resumed learning.")
