"""A dialog that asks for one line of text."""

from collections.abc import Callable
from typing import override

from textual.app import ComposeResult

from tactful.calendar_store.errors import TactError
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.screens.dialogs.dialog import Dialog
from tactful.ui.tui.widgets.key_hints import KeyHint
from tactful.ui.tui.widgets.line_input import LineInput
from tactful.ui.tui.widgets.text_block import TextBlock


class PromptDialog[Value](Dialog[Value]):
    """Dismisses with the result of `parser` for the stripped text, which must not be None.

    If `parser` raises `TactError` or `OSError`, the dialog stays open and shows the error.
    """

    SCREEN_ID = ScreenId.PROMPT
    ACTION_STATE_NAME = "Prompt"
    DEFAULT_CSS = "PromptDialog TextBlock { height: 3; }"

    def __init__(
        self,
        config: DisplayConfig,
        title: str,
        hint: str,
        *,
        parser: Callable[[str], Value],
        text: str = "",
        is_password: bool = False,
    ) -> None:
        super().__init__(config, title)
        self._parse_text = parser
        self.text_input = LineInput(text)
        self.text_input.password = is_password
        self.message_block = TextBlock(config, hint)

    @override
    def compose_body(self) -> ComposeResult:
        yield self.text_input
        yield self.message_block

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {**super().get_command_handlers(), "submit": self._submit_text}

    @override
    def is_command_offered(self, command_name: str) -> bool:
        return command_name in self.get_command_handlers()

    @override
    def list_key_hints(self) -> list[KeyHint]:
        return [
            hint._replace(label="ok") if hint.command_name == "submit" else hint
            for hint in super().list_key_hints()
        ]

    def _submit_text(self) -> None:
        try:
            value = self._parse_text(self.text_input.value.strip())
        except (TactError, OSError) as error:
            self.message_block.set_text(str(error), is_alert=True)
        else:
            self.close_dialog(value)
