"""`tact invitations`."""

from tactful.calendar_store.queries.availability.conflicts import ConflictFinder
from tactful.calendar_store.text import UNTITLED
from tactful.ui.cli.declarations import declare_command
from tactful.ui.cli.options import add_json_option, pass_environment
from tactful.ui.config.environment import Environment
from tactful.ui.factories import open_reader
from tactful.ui.presentation.terminal.output import print_json, print_line, print_stderr
lazy from tactful.ui.presentation.events.invitation_text import (
    NO_ADDRESS_TEXT,
    NO_INVITATIONS_TEXT,
    format_conflicts,
    format_invitation_time,
)
lazy from tactful.ui.presentation.serializers.invitations import serialize_invitation


@declare_command("invitations")
@add_json_option
@pass_environment
def show_invitations(environment: Environment, as_json: bool) -> None:
    """List the invitations that await your answer.

    A series is listed once, marked ↻. Each invitation is followed by the events that it overlaps.

    \b
      tact invitations
      tact reply "Design review" accept --send
    """
    with open_reader(environment) as reader:
        if not reader.own_addresses:
            print_stderr(NO_ADDRESS_TEXT)
        conflict_finder = ConflictFinder(reader)
        rows = [
            (invitation, conflict_finder.list_conflicts(invitation))
            for invitation in reader.list_invitations()
        ]
    if as_json:
        print_json([serialize_invitation(*row) for row in rows])
        return
    if not rows:
        print_stderr(NO_INVITATIONS_TEXT)
    for invitation, conflicts in rows:
        occurrence = invitation.occurrence
        time_text = format_invitation_time(invitation, environment.formatter)
        title = occurrence.title or UNTITLED
        print_line(f"{time_text}  {title}  ({occurrence.calendar})  {occurrence.uid}")
        if conflicts:
            print_line(f"  {format_conflicts(conflicts)}")
