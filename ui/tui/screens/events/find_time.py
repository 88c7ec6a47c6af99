"""The prompt that starts a search for a shared free slot."""

from collections.abc import Callable
from typing import override

from tactful.ui.presentation.meeting_request import MeetingRequest
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.screens.completion.guest_completion import GuestCompleter, GuestCompletion
from tactful.ui.tui.screens.dialogs.prompt import PromptDialog
from tactful.ui.tui.widgets.key_hints import KeyHint

_HINT = (
    "With whom, how long, and about what: Designer, tester@example.org 45m about Roadmap. "
    "A name is that of a calendar or of a past guest. The default length is 30 minutes."
)


class FindTimeDialog(PromptDialog[MeetingRequest]):
    """Completes the guest that is being typed."""

    def __init__(
        self,
        config: DisplayConfig,
        guest_completer: GuestCompleter,
        *,
        parser: Callable[[str], MeetingRequest],
        text: str,
    ) -> None:
        super().__init__(config, "Find a time", _HINT, parser=parser, text=text)
        self._guest_completer = guest_completer

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {**super().get_command_handlers(), "complete": self._complete_guest}

    @override
    def list_key_hints(self) -> list[KeyHint]:
        return [
            hint._replace(label="find") if hint.command_name == "submit" else hint
            for hint in super().list_key_hints()
        ]

    def on_input_changed(self) -> None:
        completion = self._find_completion()
        self.text_input.set_ghost_text(completion.ghost_text if completion else "")

    def _find_completion(self) -> GuestCompletion | None:
        text = self.text_input.value
        return self._guest_completer.complete_list(text, lambda guest: guest.address)

    def _complete_guest(self) -> None:
        if completion := self._find_completion():
            self.text_input.value = completion.text
            self.text_input.cursor_position = len(completion.text)
