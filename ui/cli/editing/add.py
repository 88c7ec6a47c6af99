"""`tact add`, and the options that `tact todo add` and `tact edit` share with it."""

from collections.abc import Sequence
from typing import Any
lazy import copy

from tactful.calendar_store.models import EventDraft
from tactful.ui.cli.declarations import (
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.editing.mail import handle_mail
from tactful.ui.cli.options import (
    add_json_option,
    pass_environment,
)
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_editor, open_reader
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_stderr,
)
lazy from tactful.calendar_store.editing.calendars import resolve_destination_name
lazy from tactful.calendar_store.phrases.parser import parse_phrase
lazy from tactful.calendar_store.queries.availability.free_slots import list_draft_overlaps
lazy from tactful.ui.presentation.calendar_text import (
    format_overlap_warning,
)
lazy from tactful.ui.presentation.events.event_text import format_event_summary
lazy from tactful.ui.presentation.events.invitation_text import format_guests
lazy from tactful.ui.presentation.serializers.calendar import serialize_draft

add_phrase_argument = declare_argument("phrase_words", nargs=-1, required=True, metavar="TEXT...")
add_target_calendar_option = declare_option(
    "--calendar", "calendar_name", metavar="NAME", help="Calendar to add it to."
)
add_dry_run_option = declare_option(
    "--dry-run", "is_dry_run", is_flag=True, help="Print the parsed item without saving it."
)
add_send_option = declare_option(
    "--send", "should_send", is_flag=True, help="Mail the change to the guests or the organizer."
)
add_call_option = declare_option(
    "--call", "is_call_requested", is_flag=True, help="Add a Google Meet or Microsoft Teams link."
)


@declare_command("add")
@add_phrase_argument
@add_target_calendar_option
@add_call_option
@add_send_option
@add_dry_run_option
@add_json_option
@pass_environment
def add_event(environment: Environment, /, **options: Any) -> None:
    """Add an event described in plain words.

    \b
      tact add Lunch with the team next Tue 1-2pm @Canteen
      tact add Standup every weekday 9:30 for 15 min
      tact add Review friday 10am +designer@example.org --send
      tact add Conference Mar 3-5 /Work --dry-run
    """
    add_item_from_phrase(environment, is_todo=False, **options)


def add_item_from_phrase(
    environment: Environment,
    *,
    phrase_words: Sequence[str],
    is_todo: bool,
    calendar_name: str | None = None,
    is_dry_run: bool = False,
    as_json: bool = False,
    is_call_requested: bool = False,
    should_send: bool = False,
) -> None:
    phrase = " ".join(phrase_words)
    settings = environment.settings
    draft = parse_phrase(
        phrase,
        environment.clock(),
        settings.date_order,
        is_todo=is_todo,
        clock_hours=settings.hours,
        working_days=settings.working_days,
    ).draft
    with open_reader(environment) as reader:
        calendar_name = calendar_name or draft.calendar
        calendar_name = calendar_name and reader.get_calendar(calendar_name).name
        draft = copy.replace(draft, calendar=calendar_name, is_call_requested=is_call_requested)
        if overlaps := list_draft_overlaps(reader, draft):
            print_stderr(format_overlap_warning(overlaps))
        if draft.attendees:
            print_stderr(format_guests(draft.attendees))
        if is_dry_run:
            default_name = environment.settings.default_calendar
            name = resolve_destination_name(reader.list_calendars(), draft, default_name)
            print_draft(environment, "Would add", copy.replace(draft, calendar=name), None, as_json)
        else:
            with create_editor(environment) as editor:
                ref = editor.add_item(draft)
                saved_draft = copy.replace(draft, calendar=ref.calendar)
                print_draft(environment, "Added", saved_draft, ref.uid, as_json)
                handle_mail(environment, editor, {ref.uid}, should_send=should_send)


def print_draft(
    environment: Environment, label: str, draft: EventDraft, uid: str | None, as_json: bool
) -> None:
    if as_json:
        print_json(serialize_draft(draft, uid, environment.clock().tzinfo))
    else:
        print_line(f"{label}: {format_event_summary(draft, environment.formatter)}")
