"""The sync dialog: sources, and the confirmations and conflicts that wait for the user."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import override

from textual.app import ComposeResult

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.sync.conflicts import ConflictResolution, SyncConflict
from tactful.calendar_store.sync.credentials import AccountLogin
from tactful.calendar_store.sync.engine.confirmations import DeletionChoice, DeletionConfirmation
from tactful.calendar_store.sync.state import SourceKind
from tactful.calendar_store.sync.status import SourceState, SourceStatus
from tactful.calendar_store.text import format_count
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.accounts.sync_status import format_source_state
from tactful.ui.tui.screens.base import Loader
from tactful.ui.tui.screens.dialogs.list_dialog import LOADING_TEXT, ListDialog
from tactful.ui.tui.screens.dialogs.picker import PickerDialog
from tactful.ui.tui.screens.dialogs.prompt import PromptDialog
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent
from tactful.ui.tui.widgets.text_block import TextBlock

type _SyncRow = DeletionConfirmation | SyncConflict | SourceStatus


class _SetupField(StrEnum):
    """An input for a new source. The value is the title of its prompt."""

    SUBSCRIPTION = "Feed or folder"
    NAME = "Name"
    URL = "Address"
    USERNAME = "User"
    PASSWORD = "Password"
    PASSWORD_COMMAND = "Password command"


_FIELD_HINTS = frozendict(
    {
        _SetupField.SUBSCRIPTION: "An https or webcal address, or the path of a vdir.",
        _SetupField.NAME: "What to call this account.",
        _SetupField.URL: "Type google, microsoft, or a CalDAV server like https://cloud.example.org.",
        _SetupField.USERNAME: "Your user name there.",
        _SetupField.PASSWORD: (
            "It is kept in your keyring. If you have none, leave this empty to give a command."
        ),
        _SetupField.PASSWORD_COMMAND: (
            "A command that prints the password, like: pass show calendar"
        ),
    }
)
_ACCOUNT_FIELDS = (_SetupField.NAME, _SetupField.URL, _SetupField.USERNAME, _SetupField.PASSWORD)
_CONFLICT_CHOICES = frozendict(
    {
        "Keep mine": ConflictResolution.KEEP_LOCAL,
        "Keep theirs": ConflictResolution.KEEP_REMOTE,
        "Keep both": ConflictResolution.KEEP_BOTH,
    }
)
_DELETION_CHOICES = frozendict(
    {
        "Keep them: put back what is missing": DeletionChoice.KEEP,
        "Delete them": DeletionChoice.DELETE,
    }
)
_SETUP_HELP = (
    "An account at Google, Microsoft or a CalDAV server such as Nextcloud, Fastmail or iCloud "
    "syncs both ways, and so does a folder. A feed is read-only."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncOverview:
    """The data that `SyncDialog` shows."""

    sources: Sequence[SourceStatus]
    conflicts: Sequence[SyncConflict]


@dataclass(frozen=True, slots=True, kw_only=True)
class AccountInput:
    """The user's input for a new CalDAV account."""

    name: str
    url: str
    login: AccountLogin


class SyncDialog(ListDialog[_SyncRow, None]):
    """Prompts for input and confirmation, and passes each operation to a callback.

    `request_sync` returns whether a sync was scheduled. `subscribe` and `add_account` call their
    second argument once the source is added. Until then, prompts offer the previous input again.
    """

    SCREEN_ID = ScreenId.SYNC
    ACTION_STATE_NAME = "SyncScreen"
    DEFAULT_CSS = """
    SyncDialog #box { width: 90; height: 20; }
    SyncDialog RowList { margin-top: 1; }
    SyncDialog TextBlock { height: 5; margin: 0 1; }
    """

    def __init__(
        self,
        config: DisplayConfig,
        state: CalendarState,
        *,
        load_overview: Loader[SyncOverview],
        request_sync: Callable[[], bool],
        resolve_conflict: Callable[[SyncConflict, ConflictResolution], object],
        answer_confirmation: Callable[[DeletionConfirmation, DeletionChoice], object],
        remove_source: Callable[[SourceStatus], object],
        subscribe: Callable[[str, Callable[[], None]], object],
        add_account: Callable[[AccountInput, Callable[[], None]], object],
        add_provider_account: Callable[[str, SourceKind], object],
        renew_sign_in: Callable[[SourceStatus], object],
        send_with_mail: Callable[[SourceStatus], object],
    ) -> None:
        super().__init__(config, "Sync", click_command_name="settle", empty_text=LOADING_TEXT)
        self._state = state
        self._load_overview = load_overview
        self._request_sync = request_sync
        self._resolve_conflict = resolve_conflict
        self._answer_confirmation = answer_confirmation
        self._remove_source = remove_source
        self._add_subscription = subscribe
        self._add_account = add_account
        self._add_provider_account = add_provider_account
        self._renew_sign_in = renew_sign_in
        self._send_with_mail = send_with_mail
        self._previous_inputs: dict[_SetupField, str] = {}
        self._details_block = TextBlock(config, style=config.theme.panel_styles.muted)

    @override
    def compose_body(self) -> ComposeResult:
        yield self.row_list
        yield self._details_block

    @override
    def on_mount(self) -> None:
        self.reload_data()

    @override
    def reload_data(self) -> None:
        self._load_overview(self._show_overview)

    def _show_overview(self, overview: SyncOverview) -> None:
        confirmations = [
            confirmation for source in overview.sources for confirmation in source.confirmations
        ]
        self.row_list.empty_text = "Nothing is synced yet."
        self.row_list.set_items([*confirmations, *overview.conflicts, *overview.sources])

    @override
    def show_item_details(self, item: _SyncRow | None) -> None:
        self._details_block.set_text(_format_row_details(item) if item else _SETUP_HELP)

    @override
    def format_row(self, item: _SyncRow, styles: StyleSet) -> RowContent:
        match item:
            case DeletionConfirmation():
                left_spans = [TextSpan(item.prompt, styles.text)]
                state_span = TextSpan("question", styles.alert)
            case SyncConflict():
                left_spans = [TextSpan(item.title, styles.text)]
                state_span = TextSpan("conflict", styles.alert)
            case SourceStatus():
                left_spans = [
                    TextSpan(item.name, styles.strong),
                    TextSpan(f"  {item.kind}", styles.muted),
                ]
                today = self._state.clock().date()
                state_text = format_source_state(item, self.config.formatter, today)
                state_span = TextSpan(state_text, styles.alert if item.error else styles.muted)
        return RowContent(left=left_spans, right=[state_span])

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            "sync_now": self._start_sync,
            "settle": self._prompt_for_decision,
            "remove_source": self._confirm_removal,
            "subscribe": lambda: self._prompt_for_field(
                _SetupField.SUBSCRIPTION, self._submit_subscription
            ),
            "add_account": lambda: self._continue_account_setup({}),
        }

    @override
    def is_command_offered(self, command_name: str) -> bool:
        row = self.row_list.current_item
        match command_name:
            case "settle":
                return isinstance(row, DeletionConfirmation | SyncConflict) or (
                    row is not None and (row.state is SourceState.SIGNED_OUT or row.has_held_mail)
                )
            case "remove_source":
                return isinstance(row, SourceStatus)
        return super().is_command_offered(command_name)

    def _start_sync(self) -> None:
        if self._request_sync():
            self._details_block.set_text("Syncing in a moment…")

    def _prompt_for_decision(self) -> Awaitable[None] | None:
        row = self.row_list.current_item
        if isinstance(row, SyncConflict):
            return self.open_dialog(
                PickerDialog(self.config, "Sync", _format_row_details(row), _CONFLICT_CHOICES),
                partial(self._resolve_conflict, row),
            )
        if isinstance(row, DeletionConfirmation):
            return self.open_dialog(
                PickerDialog(self.config, "Sync", row.prompt, _DELETION_CHOICES),
                partial(self._answer_confirmation, row),
            )
        if row is not None and row.state is SourceState.SIGNED_OUT:
            self._renew_sign_in(row)
        elif row is not None and row.has_held_mail:
            text = (
                f"Send {format_count(row.unsent_count, 'unsent change')} of “{row.name}”? "
                "The server will mail the guests and organizers that they concern."
            )
            choices = {"Not now": None, "Send, with mail": row}
            picker = PickerDialog[SourceStatus](self.config, "Sync", text, choices)
            return self.open_dialog(picker, self._send_with_mail)
        return None

    def _confirm_removal(self) -> Awaitable[None] | None:
        source = self.row_list.current_item
        if not isinstance(source, SourceStatus):
            return None
        choices = {"Keep it": None, "Remove it": source}
        text = f"Stop syncing “{source.name}”?"
        picker = PickerDialog[SourceStatus](self.config, "Remove", text, choices)
        return self.open_dialog(picker, self._remove_source)

    def _prompt_for_field(
        self, field: _SetupField, on_input: Callable[[str], object]
    ) -> Awaitable[None]:
        is_password = field is _SetupField.PASSWORD

        def validate_input(text: str) -> str:
            # An empty password selects a password command. A password is never offered again.
            if not is_password:
                if not text:
                    raise TactError("This field cannot be empty.")
                self._previous_inputs[field] = text
            return text

        prompt = PromptDialog(
            self.config,
            field.value,
            _FIELD_HINTS[field],
            parser=validate_input,
            text=self._previous_inputs.get(field, ""),
            is_password=is_password,
        )
        return self.open_dialog(prompt, on_input)

    def _submit_subscription(self, address: str) -> None:
        self._details_block.set_text("Connecting…")
        self._add_subscription(address, self._previous_inputs.clear)

    def _continue_account_setup(self, inputs: Mapping[_SetupField, str]) -> Awaitable[None] | None:
        """Prompt for the next field that `inputs` lacks, or add the account."""
        provider_name = inputs.get(_SetupField.URL, "").lower()
        if provider_name in (SourceKind.GOOGLE, SourceKind.MICROSOFT):
            self._add_provider_account(inputs[_SetupField.NAME], SourceKind(provider_name))
            return None
        required_fields = list(_ACCOUNT_FIELDS)
        if not inputs.get(_SetupField.PASSWORD):
            required_fields.append(_SetupField.PASSWORD_COMMAND)
        missing_field = next((field for field in required_fields if field not in inputs), None)
        if missing_field:
            return self._prompt_for_field(
                missing_field,
                lambda text: self._continue_account_setup({**inputs, missing_field: text}),
            )
        login = AccountLogin(
            username=inputs[_SetupField.USERNAME],
            password=inputs[_SetupField.PASSWORD],
            password_command=inputs.get(_SetupField.PASSWORD_COMMAND, ""),
        )
        account = AccountInput(
            name=inputs[_SetupField.NAME], url=inputs[_SetupField.URL], login=login
        )
        self._details_block.set_text("Connecting…")
        self._add_account(account, self._previous_inputs.clear)
        return None


def _format_row_details(row: _SyncRow) -> str:
    match row:
        case DeletionConfirmation():
            lines = [row.prompt]
        case SyncConflict():
            lines = [f"“{row.title}” was changed both here and elsewhere."]
            lines.extend(
                f"{field_difference.label}: mine “{field_difference.local_value}”, "
                f"theirs “{field_difference.remote_value}”"
                for field_difference in row.differences
            )
        case SourceStatus():
            lines = [row.error, row.address, ", ".join(row.calendar_names), *row.item_errors]
    return "\n".join(filter(None, lines))
