"""`tact account`."""

import sys
from collections.abc import Callable, Mapping
from typing import Any
lazy import platform
lazy from importlib.metadata import version

lazy import click

from tactful.ui.cli.declarations import (
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.exchange.sync import (
    NO_SOURCES_MESSAGE,
    print_default_calendar_hint,
    print_sync_progress,
    print_sync_results,
    read_secret,
)
from tactful.ui.cli.options import add_json_option, pass_environment
from tactful.ui.cli.parser import run_with_defaults
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_sync_config
from tactful.ui.presentation.terminal.output import (
    print_json,
    print_line,
    print_lines,
    print_stderr,
    print_table,
)
lazy from tactful.calendar_store.sync.account_check import CheckStep, check_account
lazy from tactful.calendar_store.sync.accounts import add_account, remove_source, update_account
lazy from tactful.calendar_store.sync.backends.oauth.clients import validate_token_url
lazy from tactful.calendar_store.sync.backends.registry import get_capabilities
lazy from tactful.calendar_store.sync.config import SyncConfig
lazy from tactful.calendar_store.sync.credentials import AccountLogin
lazy from tactful.calendar_store.sync.provider_accounts import (
    add_provider_account,
    find_stored_client,
    renew_sign_in,
    require_provider_account,
    validate_account_name,
)
lazy from tactful.calendar_store.sync.state import SourceKind
lazy from tactful.calendar_store.sync.status import list_source_statuses
lazy from tactful.ui.cli.exchange.sign_in import SignInOptions, prompt_for_client, run_sign_in
lazy from tactful.ui.presentation.serializers.sync import serialize_source_status
lazy from tactful.ui.presentation.sync_text import format_source_row, format_source_warnings

_MAIL_GUESTS_HELP = "Let the server mail guests about every change, without --send."
_add_password_command_option = declare_option(
    "--password-command",
    default="",
    metavar="CMD",
    help="CommandDeclaration that prints the password.",
)

_SIGN_IN_OPTIONS = (
    declare_option(
        "--client-id",
        default="",
        metavar="ID",
        help="Your OAuth client's ID or, for Google, the path of its JSON file.",
    ),
    declare_option(
        "--authority",
        default="",
        metavar="TENANT",
        help="Microsoft tenant, or the sign-in URL of a national cloud.",
    ),
    declare_option(
        "--device-code",
        "should_use_device_code",
        is_flag=True,
        help="Sign in to Microsoft by entering a code on any device.",
    ),
    declare_option(
        "--token-command",
        default="",
        metavar="CMD",
        help="CommandDeclaration that prints an access token, instead of a sign-in.",
    ),
)


def _add_sign_in_options(command: Callable[..., None]) -> Callable[..., None]:
    for add_option in reversed(_SIGN_IN_OPTIONS):
        command = add_option(command)
    return command


@declare_command("account")
def manage_accounts(variables: Mapping[str, str]) -> None:
    """Manage CalDAV, Google and Microsoft accounts.

    \b
      tact account add home https://cloud.example.org --user me
      tact account list
    """
    run_with_defaults(show_sources, variables)


@manage_accounts.declare_subcommand("add")
@declare_argument("name")
@declare_argument("url")
@declare_option("--user", "username", default="", help="User name on the CalDAV server.")
@_add_password_command_option
@_add_sign_in_options
@declare_option("--api-url", default="", metavar="URL", help="Base URL of the provider's API.")
@declare_option("--mail-guests", is_flag=True, help=_MAIL_GUESTS_HELP)
@pass_environment
def connect_account(
    environment: Environment,
    /,
    name: str,
    url: str,
    username: str,
    password_command: str,
    api_url: str,
    mail_guests: bool,
    **sign_in_values: Any,
) -> None:
    """Add an account and sync its calendars.

    URL is a CalDAV server, or the word google or microsoft. Those two sign in with a browser, and
    explain how to register a client ID. For CalDAV, this prompts for the password and stores it in
    the keyring, unless --password-command is given.

    \b
      tact account add work google
      tact account add work microsoft --client-id ID --device-code
      tact account add icloud https://caldav.icloud.com --user me@icloud.com
      tact account add work https://dav.example.org --user me --password-command "pass dav"
    """
    config = create_sync_config(environment, is_interactive=True)
    if url.lower() in (SourceKind.GOOGLE, SourceKind.MICROSOFT):
        if username or password_command:
            raise click.UsageError("--user and --password-command apply only to CalDAV.")
        kind = SourceKind(url.lower())
        options = SignInOptions(**sign_in_values)
        options.validate_for_kind(kind)
        validate_account_name(config, name)
        grant = None
        if not options.token_command:
            client = prompt_for_client(kind, options, api_url and validate_token_url(api_url))
            grant = run_sign_in(config, client, options, environment.variables)
        result = add_provider_account(
            config,
            name,
            kind,
            token_command=options.token_command,
            grant=grant,
            api_url=api_url,
            mail_guests=mail_guests,
            on_progress=print_sync_progress,
        )
        _print_token_file_notice(config, name)
    else:
        if api_url or any(sign_in_values.values()):
            raise click.UsageError(
                "Sign-in options and --api-url apply only to google and microsoft."
            )
        if not username:
            raise click.UsageError("Missing option '--user'.")
        password = "" if password_command else read_secret("Password")
        login = AccountLogin(
            username=username, password=password, password_command=password_command
        )
        result = add_account(
            config, name, url, login, mail_guests=mail_guests, on_progress=print_sync_progress
        )
    print_sync_results([result])
    print_default_calendar_hint(environment, result)


@manage_accounts.declare_subcommand("login")
@declare_argument("name")
@_add_sign_in_options
@pass_environment
def renew_account_sign_in(environment: Environment, /, name: str, **sign_in_values: Any) -> None:
    """Sign in to a Google or Microsoft account again.

    This uses the client of the last sign-in, and then sends the edits that have been waiting.

    \b
      tact account login work
    """
    config = create_sync_config(environment, is_interactive=True)
    source = require_provider_account(config, name)
    options = SignInOptions(**sign_in_values)
    options.validate_for_kind(source.kind)
    grant = None
    if not options.token_command:
        client = None
        if not options.client_id and not options.authority:
            client = find_stored_client(config, source)
        is_default_url = source.address == get_capabilities(source.kind).default_api_url
        api_url = "" if is_default_url else source.address
        client = client or prompt_for_client(source.kind, options, api_url)
        grant = run_sign_in(config, client, options, environment.variables)
    result = renew_sign_in(
        config,
        source.name,
        token_command=options.token_command,
        grant=grant,
        on_progress=print_sync_progress,
    )
    _print_token_file_notice(config, source.name)
    print_sync_results([result])


@manage_accounts.declare_subcommand("check")
@declare_argument("name")
@pass_environment
def run_account_check(environment: Environment, name: str) -> None:
    """Test a Google or Microsoft account in a scratch calendar.

    This creates a calendar and a task list at the provider, syncs test items without guests, and
    deletes both. The report contains none of your events or tokens.

    \b
      tact account check work
    """
    config = create_sync_config(environment, is_interactive=True)
    source = require_provider_account(config, name)
    print_line(f"Tactful {version('tactful')}, Python {platform.python_version()}, {sys.platform}")
    print_line(f"{source.kind} at {source.address}")
    errors = []

    def print_step(step: CheckStep) -> None:
        outcome = "FAILED" if step.error else "skipped" if step.skip_reason else "ok"
        print_line(f"{outcome:<8}{step.description}")
        if step.error or step.skip_reason:
            print_line(f"{'':<8}{step.error or step.skip_reason}")
        if step.error:
            errors.append(step.error)

    check_account(config, source, print_step)
    if errors:
        sys.exit(1)


def _print_token_file_notice(config: SyncConfig, name: str) -> None:
    path = config.credentials.get_token_path(require_provider_account(config, name).credential_key)
    if path.exists():
        print_stderr(f"No keyring is available. The tokens are in {path}, which only you can read.")


@manage_accounts.declare_subcommand("list")
@add_json_option
@pass_environment
def show_sources(environment: Environment, as_json: bool) -> None:
    """List accounts, directories and feeds with their status.

    \b
      tact account list --json
    """
    statuses = list_source_statuses(create_sync_config(environment))
    if as_json:
        print_json([serialize_source_status(status) for status in statuses])
    elif statuses:
        print_table([format_source_row(status) for status in statuses])
        for status in statuses:
            print_lines(format_source_warnings(status))
    else:
        print_stderr(NO_SOURCES_MESSAGE)


@manage_accounts.declare_subcommand("set")
@declare_argument("name")
@declare_option("--mail-guests/--no-mail-guests", default=None, help=_MAIL_GUESTS_HELP)
@declare_option("--password", "should_prompt", is_flag=True, help="Prompt for a new password.")
@_add_password_command_option
@pass_environment
def configure_account(
    environment: Environment,
    name: str,
    mail_guests: bool | None,
    should_prompt: bool,
    password_command: str,
) -> None:
    """Change the password or guest mail setting of an account.

    \b
      tact account set work --mail-guests
      tact account set icloud --password
    """
    if mail_guests is None and not should_prompt and not password_command:
        raise click.UsageError("Nothing to change. Pass an option such as --password.")
    update_account(
        create_sync_config(environment),
        name,
        mail_guests=mail_guests,
        password=read_secret("Password") if should_prompt else "",
        password_command=password_command,
    )


@manage_accounts.declare_subcommand("remove")
@declare_argument("name")
@pass_environment
def remove_account(environment: Environment, name: str) -> None:
    """Stop syncing an account.

    Its calendars are kept, both locally and on the server.

    \b
      tact account remove work
    """
    print_line(remove_source(create_sync_config(environment), name))
