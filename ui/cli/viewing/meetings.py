"""`tact now`, `tact next` and `tact join`. They run in status bars, so they must import little."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple, TypedDict, Unpack

lazy import click

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef, Occurrence
from tactful.calendar_store.queries.meetings import (
    find_call_to_join,
    find_current_event,
    find_next_event,
    list_upcoming_occurrences,
)
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import UNTITLED, quote_text, sanitize_text
from tactful.ui.cli.declarations import (
    CommandCallback,
    IntegerRange,
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import (
    add_format_option,
    add_json_option,
    pass_environment,
    resolve_item_options,
)
from tactful.ui.config.environment import Environment
from tactful.ui.factories import open_reader, record_join
from tactful.ui.presentation.occurrences.meeting_text import (
    format_current_time,
    format_missing_call,
    format_next_time,
    require_call_url,
)
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_rendered_templates,
    print_stderr,
)
lazy from tactful.calendar_store.queries.details import load_details
lazy from tactful.calendar_store.queries.lookup import find_next_occurrence
lazy from tactful.ui.cli.viewing.links import open_link
lazy from tactful.ui.presentation.occurrences.templates import OccurrenceTemplate
lazy from tactful.ui.presentation.occurrences.waybar import (
    EMPTY_WAYBAR_JSON,
    escape_pango,
    serialize_waybar,
)
lazy from tactful.ui.presentation.serializers.calendar import serialize_occurrence

type _TimeFormatter = Callable[[Occurrence, datetime, DateFormatter], str]
# A TypedDict evaluates its field annotations, which would resolve the lazy import.
type _Template = OccurrenceTemplate

_DEFAULT_TITLE_LENGTH = 40


class _StatusOptions(TypedDict):
    """The parameters of `_add_status_options`."""

    max_title_length: int | None
    template: _Template | None
    escape_for_tmux: bool
    as_waybar_json: bool
    as_json: bool


class _Call(NamedTuple):
    ref: ItemRef
    title: str
    url: str


def _add_status_options(callback: CommandCallback) -> CommandCallback:
    add_width_option = declare_option(
        "--width",
        "max_title_length",
        type=IntegerRange(1),
        help=f"Maximum length of the title [default: {_DEFAULT_TITLE_LENGTH}, without --format].",
    )
    add_tmux_option = declare_option(
        "--tmux", "escape_for_tmux", is_flag=True, help="Escape # for a tmux status line."
    )
    add_waybar_option = declare_option(
        "--waybar", "as_waybar_json", is_flag=True, help="Print JSON for a Waybar module."
    )
    return add_width_option(
        add_format_option(add_tmux_option(add_waybar_option(add_json_option(callback))))
    )


@declare_command("now")
@_add_status_options
@pass_environment
def show_current_event(environment: Environment, **options: Unpack[_StatusOptions]) -> None:
    """Print the event in progress with its time left, if there is one.

    \b
      tact now
      tact now --format '{title}: {countdown}'
    """
    now = environment.clock()
    with open_reader(environment) as reader:
        occurrence = find_current_event(list_upcoming_occurrences(reader, now, 1), now)
        is_signed_out = _warn_if_signed_out(reader)
    _print_status(
        occurrence,
        now,
        environment.formatter,
        format_current_time,
        options,
        is_signed_out=is_signed_out,
    )


@declare_command("next")
@declare_option(
    "--within",
    "day_count",
    type=IntegerRange(1, 3660),
    default=7,
    show_default=True,
    help="Number of days to search.",
)
@_add_status_options
@pass_environment
def show_next_event(
    environment: Environment, day_count: int, **options: Unpack[_StatusOptions]
) -> None:
    """Print the next timed event on one line, if there is one.

    An event remains the next one for its first five minutes.

    \b
      tact next
      tmux set status-right '#(tact next --tmux --within 1)'
    """
    now = environment.clock()
    with open_reader(environment) as reader:
        occurrence = find_next_event(list_upcoming_occurrences(reader, now, day_count), now)
        is_signed_out = _warn_if_signed_out(reader)
    _print_status(
        occurrence,
        now,
        environment.formatter,
        format_next_time,
        options,
        is_signed_out=is_signed_out,
    )


@declare_command("join")
@declare_argument("uid", metavar="[UID|TITLE]", required=False)
@declare_option("--on", "date_text", metavar="DATE", help="Date of one occurrence of a series.")
@declare_option("--calendar", "calendar_name", metavar="NAME", help="Calendar of the named event.")
@declare_option("--print", "should_print", is_flag=True, help="Only print the link.")
@pass_environment
def join_call(
    environment: Environment,
    uid: str | None,
    date_text: str | None,
    calendar_name: str | None,
    should_print: bool,
) -> None:
    """Open the call that is in progress or about to start.

    Over SSH or without a browser, the link is copied to the terminal's clipboard.

    \b
      tact join
      tact join "Design review" --print
    """
    if uid is None and (date_text or calendar_name):
        raise click.UsageError("--on and --calendar need a UID or a title.")
    with open_reader(environment) as reader:
        if uid is None:
            call = _find_current_call(reader, environment.formatter)
        else:
            ref = resolve_item_options(environment, reader, uid, date_text, calendar_name)
            call = _load_call(reader, find_next_occurrence(reader, ref))
    print_line(call.url)
    if not should_print:
        print_stderr(f"Joining {quote_text(call.title or UNTITLED)}.")
        open_link(call.url, environment.variables)
        record_join(environment, call.ref)


def _find_current_call(reader: CalendarReader, formatter: DateFormatter) -> _Call:
    now = reader.clock()
    occurrences = list_upcoming_occurrences(reader, now, 1)
    occurrence = find_call_to_join(occurrences, now)
    if occurrence is None:
        raise TactError(format_missing_call(occurrences, now, formatter))
    return _Call(occurrence.ref, occurrence.title, occurrence.call_url)


def _load_call(reader: CalendarReader, ref: ItemRef) -> _Call:
    item_details = load_details(reader, ref)
    return _Call(ref, item_details.draft.title, require_call_url(item_details))


def _warn_if_signed_out(reader: CalendarReader) -> bool:
    sources = [source for source in reader.list_stale_sources() if source.is_signed_out]
    for source in sources:
        print_stderr(source.format_warning(reader.clock().timestamp()))
    return bool(sources)


def _print_status(
    occurrence: Occurrence | None,
    now: datetime,
    formatter: DateFormatter,
    format_time: _TimeFormatter,
    options: _StatusOptions,
    *,
    is_signed_out: bool,
) -> None:
    is_waybar = options["as_waybar_json"]
    # A status bar does not show standard error.
    warning = "[signed out]" if is_signed_out and (is_waybar or options["escape_for_tmux"]) else ""
    if options["as_json"] and (is_waybar or options["template"]):
        raise click.UsageError("--json cannot be used with --format or --waybar.")
    if options["as_json"]:
        print_json([serialize_occurrence(occurrence)] if occurrence else [])
    elif occurrence:
        text = _render_status(
            occurrence, format_time(occurrence, now, formatter), formatter, options
        )
        text = f"{text} {warning}" if warning else text
        if is_waybar:
            print_json(serialize_waybar(occurrence, text, now, formatter))
        else:
            print_rendered_templates([text])
    elif is_waybar:
        print_json(EMPTY_WAYBAR_JSON | {"text": warning})
    elif warning:
        print_line(warning)


def _render_status(
    occurrence: Occurrence, time_text: str, formatter: DateFormatter, options: _StatusOptions
) -> str:
    def escape_text(text: str) -> str:
        if options["as_waybar_json"]:
            return escape_pango(text)
        return text.replace("#", "##") if options["escape_for_tmux"] else text

    template = options["template"]
    title = sanitize_text(occurrence.title)
    max_length = options["max_title_length"] or (len(title) if template else _DEFAULT_TITLE_LENGTH)
    if len(title) > max_length:
        title = f"{title[: max_length - 1]}…"
    if template:
        return template.render_text(occurrence._replace(title=title), formatter, escape_text)
    return f"{time_text} {escape_text(title or UNTITLED)}"
