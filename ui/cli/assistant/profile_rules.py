"""`tact profile rule`, `suggest`, `accept` and `reject`."""

import sys
lazy import shlex

lazy import click

from tactful.ui.cli.declarations import (
    Choice,
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import add_json_option, parse_option, pass_environment
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_assistant, create_editor, open_reader
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_lines,
    print_stderr,
    print_table,
)
lazy from tactful.assistant.delivery.forecasts.advisor import (
    RuleAdvisor,
    open_advisor,
    resolve_suggestion,
)
lazy from tactful.assistant.delivery.forecasts.lead_times import (
    apply_lead_time,
    list_lead_time_offers,
)
lazy from tactful.assistant.profile.rules import ALWAYS_KEYWORD, parse_rule
lazy from tactful.ui.presentation.rule_text import format_matches, format_preview
lazy from tactful.ui.presentation.serializers.assistant import serialize_suggestion


@declare_command("rule")
@declare_argument("verb", type=Choice(["interrupt", "notify"]))
@declare_argument("conditions", nargs=-1, required=True, metavar="CONDITION...")
@declare_option(
    "--always", "is_always", is_flag=True, help="Outrank quiet hours, quiet time and later rules."
)
@declare_option("--dry-run", "is_dry_run", is_flag=True, help="Show the effect and save nothing.")
@declare_option("--yes", "-y", "is_confirmed", is_flag=True, help="Do not ask for confirmation.")
@pass_environment
def add_rule(
    environment: Environment,
    verb: str,
    conditions: tuple[str, ...],
    *,
    is_always: bool,
    is_dry_run: bool,
    is_confirmed: bool,
) -> None:
    """Add a rule that overrides learned facts and older rules.

    It first shows what the rule would have changed in the last 30 days, and what it matches in
    the next 14.

    \b
      tact profile rule notify calendar=Gym
      tact profile rule notify 'attendees>10' 'organiser!=me'
      tact profile rule notify day=weekend topic~standup,sync
      tact profile rule interrupt --always participants=@example.com
    """
    keywords = [ALWAYS_KEYWORD, verb] if is_always else [verb]
    draft = parse_option(parse_rule, shlex.join([*keywords, *conditions]))
    with create_assistant(environment) as services:
        with open_advisor(services.profile, environment.formatter) as advisor:
            preview_lines = format_preview(advisor.preview_rule(draft), environment.formatter)
        print_line(draft.sentence)
        if is_dry_run:
            print_lines(preview_lines)
            return
        for line in preview_lines:
            print_stderr(line)
        if not is_confirmed and sys.stdin.isatty():
            click.confirm("Save this rule?", default=True, abort=True, err=True)
        services.profile.add_rule(draft.conditions, draft.modality, is_always=draft.is_always)


@declare_command("suggest")
@add_json_option
@pass_environment
def show_suggestions(environment: Environment, as_json: bool) -> None:
    """Propose rules, the most useful first, and shorter lead times.

    --json lists only the rules.

    \b
      tact profile suggest
    """
    formatter = environment.formatter
    with create_assistant(environment) as services, open_reader(environment) as reader:
        suggestions = RuleAdvisor(services.profile, reader, formatter).list_suggestions()
        if as_json:
            print_json([serialize_suggestion(suggestion) for suggestion in suggestions])
            return
        offers = list_lead_time_offers(services.profile, reader)
    rows: list[tuple[str, str]] = []
    for suggestion in suggestions:
        rows.append((suggestion.id, suggestion.draft.sentence))
        rows.append(("", format_matches(suggestion.matches, formatter)))
    for offer in offers:
        rows += [(offer.id, offer.sentence), ("", offer.evidence)]
    if rows:
        print_table(rows)
        print_stderr("Run `tact profile accept ID` or `tact profile reject ID`.")
    else:
        print_stderr("No suggestions. They follow from your answers to reminders.")


@declare_command("accept")
@declare_argument("suggestion_id", metavar="ID")
@pass_environment
def accept_suggestion(environment: Environment, suggestion_id: str) -> None:
    """Make a suggested rule your own, or apply a suggested lead time.

    \b
      tact profile accept 3fa2c1
    """
    print_line(_answer_suggestion(environment, suggestion_id, is_accepted=True))


@declare_command("reject")
@declare_argument("suggestion_id", metavar="ID")
@pass_environment
def reject_suggestion(environment: Environment, suggestion_id: str) -> None:
    """Refuse a suggestion. It is not suggested again.

    \b
      tact profile reject 3fa2c1
    """
    print_line(f"Rejected: {_answer_suggestion(environment, suggestion_id, is_accepted=False)}")


def _answer_suggestion(environment: Environment, suggestion_id: str, *, is_accepted: bool) -> str:
    """Accept or reject a rule or a lead time, and return its sentence."""
    with create_assistant(environment) as services, open_reader(environment) as reader:
        offers = {offer.id: offer for offer in list_lead_time_offers(services.profile, reader)}
        offer = offers.get(suggestion_id)
        if offer is None:
            draft = resolve_suggestion(services.profile, suggestion_id, is_accepted=is_accepted)
            return draft.sentence
        if is_accepted:
            with create_editor(environment) as editor:
                apply_lead_time(offer, editor, reader)
        else:
            services.state.add_rejected_offer(offer.id)
        return offer.sentence


RULE_COMMANDS = (add_rule, show_suggestions, accept_suggestion, reject_suggestion)
