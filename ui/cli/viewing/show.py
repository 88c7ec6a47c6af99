"""`tact show`."""

from pathlib import Path

lazy import click

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import format_count
from tactful.ui.cli.declarations import declare_command, declare_option
from tactful.ui.cli.options import (
    add_item_options,
    add_json_option,
    pass_environment,
    resolve_item_options,
)
from tactful.ui.config.environment import Environment
from tactful.ui.factories import open_reader
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_stderr,
    print_table,
)
lazy from tactful.calendar_store.events.notes.links import (
    Link,
    decode_embedded_file,
    require_url,
    require_web_url,
)
lazy from tactful.calendar_store.filesystem import create_numbered_file
lazy from tactful.calendar_store.queries.details import load_details, load_links
lazy from tactful.calendar_store.queries.lookup import find_next_occurrence
lazy from tactful.calendar_store.queries.provider_links import get_provider_url
lazy from tactful.ui.cli.viewing.links import copy_link, open_link
lazy from tactful.ui.presentation.calendar_text import (
    format_details_table,
)
lazy from tactful.ui.presentation.events.event_text import has_folded_rows
lazy from tactful.ui.presentation.serializers.calendar import serialize_details, serialize_link


@declare_command("show")
@add_item_options()
@declare_option("--full", "is_expanded", is_flag=True, help="Show all guests and the call details.")
@declare_option("--links", "should_list_links", is_flag=True, help="List links and attachments.")
@declare_option("--open", "open_number", type=int, metavar="N", help="Open link N of --links.")
@declare_option("--copy", "copy_number", type=int, metavar="N", help="Copy link N of --links.")
@declare_option("--save", "save_number", type=int, metavar="N", help="Save file N of --links.")
@declare_option("--web", "should_open", is_flag=True, help="Open it at Google or Microsoft.")
@add_json_option
@pass_environment
def show_item(
    environment: Environment,
    uid: str,
    date_text: str | None,
    calendar_name: str | None,
    is_expanded: bool,
    should_list_links: bool,
    open_number: int | None,
    copy_number: int | None,
    save_number: int | None,
    should_open: bool,
    as_json: bool,
) -> None:
    """Print the details of an event or a to-do.

    Every command accepts a title in place of a UID, and a unique prefix of 4 to 18 characters in
    place of a random UID. For a series, this prints the next occurrence, or the first one
    with --json.

    \b
      tact show "Design review"
      tact show "Design review" --open 2
      tact show 5f1c… --on friday --json
    """
    link_actions = {
        "--open": open_number is not None,
        "--copy": copy_number is not None,
        "--save": save_number is not None,
        "--web": should_open,
    }
    _reject_conflicting_options(
        {"--links": should_list_links, **link_actions, "--full": is_expanded}
    )
    _reject_conflicting_options({**link_actions, "--json": as_json})
    with open_reader(environment) as reader:
        ref = resolve_item_options(environment, reader, uid, date_text, calendar_name)
        next_ref = find_next_occurrence(reader, ref)
        if should_open:
            url = get_provider_url(reader, load_details(reader, next_ref))
            open_link(url, environment.variables)
            print_line(url)
        elif save_number is not None:
            link = _get_link(load_links(reader, next_ref), save_number)
            file_name, data = decode_embedded_file(link)
            print_line(str(create_numbered_file(Path(file_name), data)))
        elif open_number is not None:
            url = require_web_url(_get_link(load_links(reader, next_ref), open_number))
            open_link(url, environment.variables)
            print_line(url)
        elif copy_number is not None:
            url = require_url(_get_link(load_links(reader, next_ref), copy_number))
            print_line(url)
            if not copy_link(url, environment.variables):
                raise TactError("Cannot copy the link, because there is no terminal.")
        elif should_list_links:
            _print_links(load_links(reader, next_ref), as_json=as_json)
        elif as_json:
            print_json(serialize_details(load_details(reader, ref), environment.clock().tzinfo))
        else:
            item_details = load_details(reader, next_ref)
            default_reminder = reader.get_calendar(ref.calendar).default_reminder
            print_table(
                format_details_table(
                    item_details, environment.formatter, default_reminder, is_expanded=is_expanded
                )
            )
            if not is_expanded and has_folded_rows(item_details):
                print_stderr("Use --full to show what is folded.")


def _reject_conflicting_options(is_passed_by_option: dict[str, bool]) -> None:
    options = [option for option, is_passed in is_passed_by_option.items() if is_passed]
    if len(options) > 1:
        raise click.UsageError(f"{options[0]} cannot be used with {' or '.join(options[1:])}.")


def _print_links(links: list[Link], *, as_json: bool) -> None:
    if as_json:
        print_json([serialize_link(link) for link in links])
    elif links:
        print_table(
            [(str(number), link.label, link.target_text) for number, link in enumerate(links, 1)]
        )
    else:
        print_stderr("The item has no links.")


def _get_link(links: list[Link], number: int) -> Link:
    if not 1 <= number <= len(links):
        raise TactError(
            f"No link has the number {number}. The item has {format_count(len(links), 'link')}."
        )
    return links[number - 1]
