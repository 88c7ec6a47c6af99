"""`tact insights`."""

from tactful.ui.cli.declarations import declare_command
from tactful.ui.cli.options import add_json_option, pass_environment
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_assistant
from tactful.ui.presentation.terminal.output import print_json, print_line, print_lines
lazy from tactful.assistant.prediction.desires import DesireService
lazy from tactful.assistant.prediction.insight_models import NO_INSIGHTS_MESSAGE
lazy from tactful.assistant.prediction.insights import find_insights
lazy from tactful.assistant.storage.repositories.shortcuts import ShortcutRepository
lazy from tactful.ui.presentation.assistant_text import format_insights
lazy from tactful.ui.presentation.serializers.assistant import serialize_insight


@declare_command("insights")
@add_json_option
@pass_environment
def show_insights(environment: Environment, as_json: bool) -> None:
    """List your habits and repeated errors in the app.

    To act on them, press I in the app.

    \b
      tact insights
      tact insights --json
    """
    with create_assistant(environment) as services:
        review = DesireService(services.database).review_actions()
        shortcuts = ShortcutRepository(services.database).list_shortcuts()
    insights = find_insights(review, environment.clock(), shortcuts)
    if as_json:
        print_json([serialize_insight(insight) for insight in insights])
    elif insights:
        print_lines(format_insights(insights))
    else:
        print_line(NO_INSIGHTS_MESSAGE)
