"""`tact search`."""

from tactful.ui.cli.declarations import (
    IntegerRange,
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import add_json_option, pass_environment
from tactful.ui.config.environment import Environment
from tactful.ui.factories import open_reader
from tactful.ui.presentation.occurrences.occurrence_text import format_search_result
from tactful.ui.presentation.terminal.output import print_json, print_lines, print_stderr
lazy from tactful.ui.presentation.serializers.calendar import serialize_occurrence


@declare_command("search")
@declare_argument("terms", nargs=-1, required=True, metavar="TEXT...")
@declare_option(
    "--limit",
    type=IntegerRange(1),
    default=50,
    show_default=True,
    help="Maximum number of rows.",
)
@add_json_option
@pass_environment
def search_items(
    environment: Environment, terms: tuple[str, ...], limit: int, as_json: bool
) -> None:
    """Find events by title, place, notes, category or guest.

    Every word must match, ignoring case and accents. Each series has one row, the nearest first.

    \b
      tact search dentist
      tact search cafe zoe --limit 5 --json
    """
    with open_reader(environment) as reader:
        occurrences = reader.search_occurrences(" ".join(terms), limit)
    if as_json:
        print_json([serialize_occurrence(occurrence) for occurrence in occurrences])
    elif occurrences:
        print_lines(
            format_search_result(occurrence, environment.formatter) for occurrence in occurrences
        )
    else:
        print_stderr("No matches.")
