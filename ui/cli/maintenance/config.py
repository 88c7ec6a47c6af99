"""`tact config`. It does not load the `Environment`, so that it works with an invalid file."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

lazy import click

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import Calendar
from tactful.calendar_store.text import quote_text
from tactful.ui.cli.declarations import (
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import add_json_option, parse_option
from tactful.ui.config.environment import create_environment
from tactful.ui.config.locale_defaults import get_locale_defaults
from tactful.ui.config.paths import resolve_paths
from tactful.ui.config.settings import Settings
from tactful.ui.config.settings_file import load_settings, read_raw_values, save_setting
from tactful.ui.factories import open_reader
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_lines,
    print_stderr,
)
lazy from tactful.ui.config.setting_values import (
    SettingEntry,
    format_raw_value,
    list_entries,
    split_key,
)
lazy from tactful.ui.config.toml_text import format_toml_value
lazy from tactful.ui.presentation.serializers.settings import serialize_setting
lazy from tactful.ui.tui.core.setting_validation import validate_typed_value


@declare_command("config")
@declare_argument("setting_key", required=False, metavar="[KEY")
@declare_argument("setting_text", required=False, metavar="[VALUE]]")
@declare_option("--reset", "should_reset", is_flag=True, help="Restore the default of KEY.")
@declare_option("--path", "should_print_path", is_flag=True, help="Print the path of config.toml.")
@add_json_option
def manage_settings(
    variables: Mapping[str, str],
    setting_key: str | None,
    setting_text: str | None,
    should_reset: bool,
    should_print_path: bool,
    as_json: bool,
) -> None:
    """List, read or change settings.

    A change keeps the comments in config.toml, and can repair an invalid line. The arguments of a
    command and the credentials in a URL are printed as ***.

    \b
      tact config
      tact config working_hours 8:30-16:30
      tact config addresses me@example.org,me@example.com
      tact config keys.today ctrl+y
      tact config --reset theme
    """
    path = resolve_paths(variables).settings_file
    if should_print_path:
        if setting_key is not None or should_reset:
            raise click.UsageError("--path takes no KEY.")
        print_line(str(path))
        return
    if should_reset:
        if setting_key is None or setting_text is not None:
            raise click.UsageError("--reset takes a KEY and no VALUE.")
        _reset_setting(path, setting_key)
    elif setting_key is None:
        _print_settings(_load_entries(path, variables), as_json)
    elif setting_text is None:
        _print_setting(_load_entries(path, variables), setting_key, as_json)
    else:
        list_calendars = partial(_list_calendars, variables)
        raw_value = parse_option(
            validate_typed_value, path, setting_key, setting_text, list_calendars
        )
        save_setting(path, setting_key, raw_value)
    try:
        load_settings(path, variables)
    except TactError as error:
        print_stderr(f"warning: {error}")


def _load_entries(path: Path, variables: Mapping[str, str]) -> list[SettingEntry]:
    return list(list_entries(read_raw_values(path), get_locale_defaults(variables)))


def _print_settings(entries: list[SettingEntry], as_json: bool) -> None:
    if as_json:
        print_json(list(map(serialize_setting, entries)))
        return
    print_lines(
        f"{entry.key} = {format_toml_value(entry.public_value)}"
        + ("  # default" if entry.is_default else "")
        for entry in entries
        if not (isinstance(entry.raw_value, dict) and entry.raw_value)  # its entries follow
    )


def _print_setting(entries: list[SettingEntry], key: str, as_json: bool) -> None:
    parse_option(split_key, key)
    entry = next((entry for entry in entries if entry.key == key), None)
    if entry is None:
        raise TactError(f"Setting {quote_text(key)} is not set.")
    if as_json:
        print_json(serialize_setting(entry))
    else:
        print_line(format_raw_value(entry.public_value))


def _reset_setting(path: Path, key: str) -> None:
    """Remove `key` from the file. An unknown key is an error only if the file lacks it too."""
    if not save_setting(path, key, None):
        parse_option(split_key, key)


def _list_calendars(variables: Mapping[str, str]) -> list[Calendar]:
    with open_reader(create_environment(variables, Settings())) as reader:
        return reader.list_calendars()
