"""`tact reminders`, `tact inbox`, `tact feedback`, `tact snooze` and `tact quiet`."""

from datetime import timedelta

lazy import click

from tactful.assistant.models import FeedbackAction, RuleScope
from tactful.ui.cli.declarations import (
    Choice,
    IntegerRange,
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import (
    MAX_ROW_LIMIT,
    add_day_range_options,
    add_json_option,
    parse_day_option,
    parse_option,
    pass_environment,
)
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_assistant, create_dispatcher, open_reader
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_stderr,
    print_table,
)
lazy from tactful.assistant.delivery.forecasts.advisor import open_advisor
lazy from tactful.assistant.delivery.forecasts.lead_times import list_lead_time_offers
lazy from tactful.assistant.delivery.forecasts.store import ForecastStore
lazy from tactful.assistant.delivery.quiet_time import set_quiet_time
lazy from tactful.assistant.services import AssistantServices
lazy from tactful.calendar_store.phrases.parser import parse_delay
lazy from tactful.ui.presentation.assistant_text import (
    format_delivery_row,
    format_quiet_time,
    format_reminder_row,
)
lazy from tactful.ui.presentation.rule_text import format_override_warning, format_reason
lazy from tactful.ui.presentation.serializers.assistant import (
    serialize_delivery,
    serialize_reminder,
)

_REVOKE_CHOICE = "take-back"
_FEEDBACK_CHOICES = (
    FeedbackAction.DO_NOT_INTERRUPT.value,
    FeedbackAction.INTERRUPT_ME.value,
    FeedbackAction.OK.value,
    _REVOKE_CHOICE,
)


@declare_command("reminders")
@add_day_range_options
@add_json_option
@pass_environment
def show_reminders(
    environment: Environment, first_day_text: str | None, day_count: int, as_json: bool
) -> None:
    """List pending reminders and their modalities.

    \b
      tact reminders
      tact reminders --from tomorrow --days 1 --json
    """
    first_day = parse_day_option(environment, first_day_text)
    with open_reader(environment) as reader, create_assistant(environment) as services:
        start, end = reader.get_day_bounds(first_day, day_count)
        forecasts = ForecastStore(services, reader, environment.formatter).list_forecasts(
            start, end
        )
    formatter = environment.formatter
    if as_json:
        print_json([serialize_reminder(forecast) for forecast in forecasts])
    elif forecasts:
        print_table([format_reminder_row(forecast, formatter) for forecast in forecasts])
    else:
        print_stderr("No reminders in this period.")


@declare_command("inbox")
@declare_option("--limit", type=IntegerRange(1, MAX_ROW_LIMIT), help="Maximum number of rows.")
@add_json_option
@pass_environment
def show_inbox(environment: Environment, limit: int | None, as_json: bool) -> None:
    """List deliveries and their reasons, newest first.

    \b
      tact inbox --limit 10
      tact inbox --json
    """
    with create_assistant(environment) as services:
        deliveries = services.deliveries.list_latest(limit)
    formatter = environment.formatter
    if as_json:
        print_json([serialize_delivery(delivery) for delivery in deliveries])
    elif deliveries:
        print_table([format_delivery_row(delivery, formatter) for delivery in deliveries])
    else:
        print_stderr("No deliveries yet.")


@declare_command("feedback")
@declare_argument("delivery_id", metavar="ID", type=int)
@declare_argument("answer", type=Choice(_FEEDBACK_CHOICES))
@declare_option(
    "--for",
    "scope_name",
    type=Choice([scope.value for scope in RuleScope]),
    help="Scope of the new rule [default: event, the same title and lead time].",
)
@pass_environment
def record_feedback(
    environment: Environment, delivery_id: int, answer: str, scope_name: str | None
) -> None:
    """Give feedback on a delivery, replacing any earlier feedback.

    \b
      tact feedback 12 do-not-interrupt
      tact feedback 12 do-not-interrupt --for calendar
      tact feedback 12 take-back
    """
    if scope_name and (answer == _REVOKE_CHOICE or not FeedbackAction(answer).creates_rule):
        raise click.UsageError(
            f"--for requires do-not-interrupt or interrupt-me: '{answer}' creates no rule."
        )
    with create_assistant(environment) as services:
        if answer == _REVOKE_CHOICE:
            services.feedback.revoke_feedback(delivery_id)
            return
        rule = services.feedback.record_feedback(
            delivery_id, FeedbackAction(answer), RuleScope(scope_name or RuleScope.EVENT)
        )
        _withdraw_message(environment, delivery_id)
        if rule is None:
            return
        print_line(rule.sentence)
        if overriding_rule := services.feedback.find_overriding_rule(delivery_id):
            print_stderr(format_override_warning(overriding_rule))
        elif scope_name is None:
            _print_reasons(services, environment, delivery_id)
    scope_hint = " For a wider rule, add --for." if scope_name is None else ""
    print_stderr(f"To undo this, run `tact feedback {delivery_id} {_REVOKE_CHOICE}`.{scope_hint}")


def _print_reasons(services: AssistantServices, environment: Environment, delivery_id: int) -> None:
    with open_advisor(services.profile, environment.formatter) as advisor:
        reasons = advisor.list_reasons(delivery_id)
    if reasons:
        print_line("If one of these is the reason, run `tact profile accept ID`:")
        print_table([(reason.id, format_reason(reason)) for reason in reasons])


@declare_command("snooze")
@declare_argument("delivery_id", metavar="ID", type=int)
@declare_argument("delay_words", nargs=-1, metavar="[LENGTH]...")
@pass_environment
def snooze_delivery(
    environment: Environment, delivery_id: int, delay_words: tuple[str, ...]
) -> None:
    """Show a delivery again later.

    \b
      tact snooze 12 10m
      tact snooze 12 until 2pm
    """
    delay = environment.settings.snooze
    if delay_words:
        delay = _parse_delay_argument(environment, " ".join(delay_words))
    with create_assistant(environment) as services, open_reader(environment) as reader:
        snoozed_until = services.feedback.snooze_delivery(delivery_id, delay)
        lead_time_offers = list_lead_time_offers(services.profile, reader)
    _withdraw_message(environment, delivery_id)
    print_line(f"Snoozed until {environment.formatter.format_datetime(snoozed_until)}.")
    for lead_time_offer in lead_time_offers:
        print_stderr(
            f"{lead_time_offer.evidence} `tact profile accept {lead_time_offer.id}`: "
            f"{lead_time_offer.sentence}"
        )


@declare_command("quiet")
@declare_argument("duration_words", nargs=-1, metavar="[LENGTH|off]")
@pass_environment
def manage_quiet_time(environment: Environment, duration_words: tuple[str, ...]) -> None:
    """Turn interruptions into notifications for a time.

    Without an argument, print the current state.

    \b
      tact quiet 90m
      tact quiet until 3pm
      tact quiet off
    """
    duration_text = " ".join(duration_words)
    with create_assistant(environment) as services:
        if duration_text.lower() == "off":
            set_quiet_time(services.database, timedelta())
        elif duration_text:
            set_quiet_time(services.database, _parse_delay_argument(environment, duration_text))
        print_line(format_quiet_time(services.state.get_quiet_until(), environment.formatter))


def _parse_delay_argument(environment: Environment, text: str) -> timedelta:
    return parse_option(parse_delay, text, environment.clock(), environment.settings.date_order)


def _withdraw_message(environment: Environment, delivery_id: int) -> None:
    with create_dispatcher(environment) as dispatcher:
        dispatcher.withdraw_message(delivery_id)
