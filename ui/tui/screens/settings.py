"""The dialog that lists the settings and asks for a new value."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, override

from textual.app import ComposeResult

from tactful.ui.config.setting_values import SettingEntry, format_raw_value, list_choices, split_key
from tactful.ui.tui.core.commands import COMMANDS, CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.list_dialog import ListDialog
from tactful.ui.tui.screens.dialogs.picker import PickerDialog
from tactful.ui.tui.screens.dialogs.prompt import PromptDialog
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent
from tactful.ui.tui.widgets.text_block import TextBlock

_KEY_COLUMN_WIDTH = 24
_KEYS_HINT = "Its keys, separated by commas, such as T or ctrl+t. Empty for none."


class SettingChange(NamedTuple):
    """A valid TOML value for `key`. None restores the default."""

    key: str
    raw_value: object


class SettingsDialog(ListDialog[SettingEntry, SettingChange]):
    """Dismisses with one change, because that can outdate the dialog's own `DisplayConfig`.

    `validate_value` takes a key and typed text, and returns a TOML value or raises `TactError`.
    """

    SCREEN_ID = ScreenId.SETTINGS
    ACTION_STATE_NAME = "Settings"
    DEFAULT_CSS = """
    SettingsDialog #box { height: 90%; }
    SettingsDialog RowList { margin-top: 1; }
    SettingsDialog TextBlock { height: 2; margin: 1 1 0 1; }
    """

    def __init__(
        self,
        config: DisplayConfig,
        entries: Sequence[SettingEntry],
        selected_key: str,
        validate_value: Callable[[str, str], object],
    ) -> None:
        super().__init__(config, "Settings", click_command_name="change_setting")
        self._validate_value = validate_value
        self._description_block = TextBlock(config, style=config.theme.panel_styles.muted)
        # Select the table if its selected entry has just been removed.
        matching_keys = (selected_key, selected_key.partition(".")[0])
        indexes = [index for index, entry in enumerate(entries) if entry.key in matching_keys]
        self.row_list.set_items(entries, max(indexes, default=0))

    @override
    def compose_body(self) -> ComposeResult:
        yield self.row_list
        yield self._description_block

    @override
    def format_row(self, item: SettingEntry, styles: StyleSet) -> RowContent:
        is_table = isinstance(item.raw_value, dict)
        value_text = "…" if is_table else format_raw_value(item.public_value)
        return RowContent(
            left=[
                TextSpan(f"{item.key:{_KEY_COLUMN_WIDTH}} ", styles.text),
                TextSpan(value_text, styles.muted if item.is_default else styles.strong),
            ],
            right=[] if item.is_default else [TextSpan("changed", styles.muted)],
        )

    @override
    def show_item_details(self, item: SettingEntry | None) -> None:
        self._description_block.set_text(item.description if item else "")

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            "change_setting": self._change_setting,
            "reset_setting": self._reset_setting,
        }

    @override
    def is_command_offered(self, command_name: str) -> bool:
        if command_name == "reset_setting":
            return not self.require_current_item().is_default
        return super().is_command_offered(command_name)

    def _reset_setting(self) -> None:
        self.close_dialog(SettingChange(self.require_current_item().key, None))

    def _change_setting(self) -> Awaitable[None] | None:
        """Toggle a setting with two values, pick from several, or else prompt."""
        entry = self.require_current_item()
        if entry.key == "keys":
            names_by_label = {
                f"{command.title} ({command.name})": command.name for command in COMMANDS
            }
            command_picker = PickerDialog[str](
                self.config, "Keys", "Which command?", names_by_label
            )
            return self.open_dialog(command_picker, self._prompt_for_keys)
        name, entry_name = split_key(entry.key)
        if name == "keys":
            return self._prompt_for_keys(entry_name)
        text = format_raw_value(entry.raw_value)
        changes = {choice: self._make_change(entry.key, choice) for choice in list_choices(name)}
        if len(changes) == 2 and text in changes:
            del changes[text]
            self.close_dialog(*changes.values())
            return None
        if not changes:
            return self._prompt_for_value(
                entry.key, entry.description, "" if text == "[]" else text
            )
        picker = PickerDialog[SettingChange](self.config, entry.key, entry.description, changes)
        picker.row_list.set_cursor(list(changes).index(text) if text in changes else 0)
        return self.open_dialog(picker, self.close_dialog)

    def _prompt_for_keys(self, command_name: str) -> Awaitable[None]:
        keys_text = ",".join(self.config.keymap.get_keys(command_name))
        return self._prompt_for_value(f"keys.{command_name}", _KEYS_HINT, keys_text)

    def _prompt_for_value(self, key: str, hint: str, initial_text: str) -> Awaitable[None]:
        prompt = PromptDialog(
            self.config,
            key,
            hint,
            parser=lambda text: self._make_change(key, text),
            text=initial_text,
        )
        return self.open_dialog(prompt, self.close_dialog)

    def _make_change(self, key: str, text: str) -> SettingChange:
        return SettingChange(key, self._validate_value(key, text))
