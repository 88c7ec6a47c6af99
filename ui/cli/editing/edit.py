"""`tact edit` and `tact delete`."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any
lazy import copy

lazy import click

from tactful.calendar_store.models import EditScope, ItemRef
from tactful.ui.cli.declarations import (
    Choice,
    declare_command,
    declare_option,
)
from tactful.ui.cli.editing.add import add_call_option, add_send_option, print_draft
from tactful.ui.cli.editing.mail import handle_mail
from tactful.ui.cli.options import (
    add_item_options,
    add_json_option,
    parse_option,
    pass_environment,
    resolve_item_options,
)
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_editor, open_reader
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_stderr,
)
lazy from tactful.calendar_store.editing.annotations import annotate_item
lazy from tactful.calendar_store.queries.availability.free_slots import list_draft_overlaps
lazy from tactful.calendar_store.queries.details import load_details
lazy from tactful.ui.presentation.calendar_text import (
    format_deletion,
    format_overlap_warning,
)
lazy from tactful.ui.presentation.events.draft_edits import (
    DraftEdits,
    apply_edits,
    would_discard_past,
)
lazy from tactful.ui.presentation.events.organizer_warning import format_organizer_warning
lazy from tactful.ui.presentation.serializers.calendar import serialize_draft

_add_scope_option = declare_option(
    "--scope",
    "scope_name",
    type=Choice([scope.value for scope in EditScope]),
    help="Occurrences to change [default: this with --on, otherwise all].",
)


@declare_command("edit")
@add_item_options(calendar_option_name="--in")
@_add_scope_option
@declare_option("--title", help="New title.")
@declare_option(
    "--start", help="New start or due time. Keeps the length; a date also keeps the time of day."
)
@declare_option("--end", help="New end, or the last day of an all-day event.")
@declare_option("--length", "duration", help="New length, such as 45m.")
@declare_option("--estimate", help="Working time that a to-do needs, such as 2h; empty to remove.")
@declare_option("--all-day", "is_all_day", is_flag=True, help="Convert to an all-day event.")
@declare_option("--place", "location", help="New place; empty to remove.")
@declare_option("--link", "url", help="New link; empty to remove.")
@add_call_option
@declare_option("--notes", help="New notes; empty to remove.")
@declare_option("--private-note", help="New note on an event in a feed; empty to remove.")
@declare_option("--priority", help="high, normal, low, none, or 1 (highest) to 9.")
@declare_option("--categories", help="Comma-separated names.")
@declare_option("--guests", "attendees", help="Comma-separated mail addresses.")
@declare_option("--alarms", help="Comma-separated times before the start, such as 1h,5m.")
@declare_option("--repeat", "recurrence", help='Recurrence in words or as an RRULE, or "never".')
@declare_option("--calendar", metavar="NAME", help="Calendar to move it to.")
@add_send_option
@add_json_option
@pass_environment
def edit_item(
    environment: Environment,
    /,
    uid: str,
    date_text: str | None,
    calendar_name: str | None,
    scope_name: str | None,
    private_note: str | None,
    should_send: bool,
    as_json: bool,
    **field_values: Any,
) -> None:
    """Change an event or a to-do.

    An event in a feed takes only --alarms and --notes. They stay on this computer, and the
    alarms apply to the whole series.

    \b
      tact edit 5f1c… --title "Design review" --place "Room 4"
      tact edit 5f1c… --on 2027-03-02 --start 15:00
      tact edit 5f1c… --on 2027-03-02 --scope following --length 30m
    """
    edits = DraftEdits(**field_values)
    if edits == DraftEdits() and private_note is None and not should_send:
        raise click.UsageError("Nothing to change. Pass an option such as --title or --start.")
    scope = _parse_scope(scope_name, date_text)
    now = environment.clock()
    with open_reader(environment) as reader, create_editor(environment) as editor:
        ref = resolve_item_options(environment, reader, uid, date_text, calendar_name)
        details = load_details(reader, ref)
        original_draft = details.draft
        draft = parse_option(apply_edits, original_draft, edits, now, environment.settings)
        is_annotation = edits == DraftEdits(notes=edits.notes, alarms=edits.alarms)
        if is_annotation and reader.get_feed_host(ref.calendar):
            note = edits.notes if private_note is None else private_note
            lead_times = None if edits.alarms is None else draft.alarms
            _annotate_item(environment, ref, scope, note, lead_times, as_json)
            return
        if private_note is not None:
            if edits != DraftEdits():
                raise click.UsageError("--private-note cannot be used with these changes.")
            _annotate_item(environment, ref, scope, private_note, None, as_json)
            return
        if not date_text and would_discard_past(original_draft, draft, edits, now.date()):
            raise click.UsageError(
                "This start would remove the past occurrences of the series. "
                "To move the whole series, pass --on DATE --scope all."
            )
        edited_ref = editor.edit_item(ref, draft, scope, original_draft, print_stderr)
        # Moving a series rewrites its RRULE, and a new RRULE can move its start.
        stored_draft = load_details(reader, edited_ref).draft
        is_retimed = (draft.start, draft.end) != (original_draft.start, original_draft.end)
        overlaps = list_draft_overlaps(reader, draft, edited_ref.uid) if is_retimed else []
        result_draft = copy.replace(draft, rrule=stored_draft.rrule) if date_text else stored_draft
        print_draft(environment, "Changed", result_draft, edited_ref.uid, as_json)
        if overlaps:
            print_stderr(format_overlap_warning(overlaps))
        if warning := format_organizer_warning(details, draft, reader.own_addresses):
            print_stderr(f"warning: {warning}")
        handle_mail(environment, editor, {ref.uid, edited_ref.uid}, should_send=should_send)


@declare_command("delete")
@add_item_options()
@_add_scope_option
@add_send_option
@add_json_option
@pass_environment
def delete_item(
    environment: Environment,
    uid: str,
    date_text: str | None,
    calendar_name: str | None,
    scope_name: str | None,
    should_send: bool,
    as_json: bool,
) -> None:
    """Delete an event or a to-do. `tact undo` restores it.

    \b
      tact delete 5f1c…
      tact delete 5f1c… --on tomorrow --scope following
    """
    scope = _parse_scope(scope_name, date_text)
    with open_reader(environment) as reader, create_editor(environment) as editor:
        ref = resolve_item_options(environment, reader, uid, date_text, calendar_name)
        draft = load_details(reader, ref).draft
        editor.delete_item(ref, scope)
        if as_json:
            print_json(serialize_draft(draft, ref.uid, environment.clock().tzinfo))
        else:
            print_line(format_deletion(draft, scope, environment.formatter))
        handle_mail(environment, editor, {ref.uid}, should_send=should_send)


def _annotate_item(
    environment: Environment,
    ref: ItemRef,
    scope: EditScope,
    note: str | None,
    lead_times: Sequence[timedelta] | None,
    as_json: bool,
) -> None:
    if scope is EditScope.FOLLOWING:
        raise click.UsageError("A private note applies to one occurrence or to all of them.")
    recurrence_id = ref.recurrence_id if scope is EditScope.THIS else ""
    notes = {} if note is None else {recurrence_id: note}
    with create_editor(environment) as editor, open_reader(environment) as reader:
        annotate_item(editor.store, ref, notes=notes, lead_times=lead_times)
        item_details = load_details(reader, ref)
    print_draft(environment, "Changed", item_details.draft, ref.uid, as_json)
    scope_text = ", for every occurrence" if item_details.is_recurring else ""
    if recurrence_id:
        scope_text = "" if lead_times is None else ". The reminders apply to every occurrence"
    print_stderr(f"Saved on this computer only{scope_text}.")


def _parse_scope(scope_name: str | None, date_text: str | None) -> EditScope:
    default_scope = EditScope.THIS if date_text else EditScope.ALL
    scope = EditScope(scope_name or default_scope)
    if scope is not EditScope.ALL and not date_text:
        raise click.UsageError(f"--scope {scope} requires --on DATE.")
    return scope
