"""The interface through which the app dispatches commands to a screen and inspects it."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import ClassVar, override

from textual.screen import Screen

from tactful.ui.tui.core.commands import (
    LOW_PRECEDENCE_COMMAND_NAMES,
    CommandHandlers,
    ScreenId,
    list_commands,
)
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.widgets.key_hints import KeyHint
lazy from tactful.ui.observer.naming import format_state
lazy from tactful.ui.tui.core.selection import DraftInProgress, SelectedItem

type Loader[Data] = Callable[[Callable[[Data], object]], object]
"""Starts loading data, and later passes it to its argument on the UI thread."""

type SuggestionGetter = Callable[[], str | None]
"""Returns the description of the sequence to suggest in the footer, if any."""

_TASK_NAMES = frozendict(
    {
        ScreenId.CALENDAR: "viewing",
        ScreenId.DETAILS: "viewing",
        ScreenId.PENDING_MOVE: "edit_event",
        ScreenId.QUICK_ADD: "new_event",
        ScreenId.SLOTS: "new_event",
        ScreenId.FORM: "new_event",
    }
)


class BaseScreen[ResultT](Screen[ResultT | None]):
    """A screen whose keys come from the command table. A result of None means cancellation."""

    SCREEN_ID: ClassVar[ScreenId]
    ACTION_STATE_NAME: ClassVar[str]
    """The screen's name in stored action states. Changing it discards what was learned there."""

    def __init__(
        self, config: DisplayConfig, *, get_suggestion: SuggestionGetter | None = None
    ) -> None:
        super().__init__()
        self.config = config
        self._get_suggestion = get_suggestion

    @property
    def screen_id(self) -> ScreenId:
        return self.SCREEN_ID

    @property
    def accepts_text(self) -> bool:
        """Whether the screen has a text input, even if that lacks the focus at the moment."""
        return any(widget.check_consume_key("a", "a") for widget in self.query("*"))

    @property
    @override
    def layers(self) -> tuple[str, ...]:
        # Textual's own layers, which hold the toasts, come after those that CSS can declare.
        return (*super().layers, "interruption")

    @property
    def task_name(self) -> str:
        """The user's task, as stored in experiences and rules."""
        return _TASK_NAMES.get(self.screen_id, self.screen_id.value)

    @property
    def focus_state_name(self) -> str:
        """The focused widget's name in stored action states."""
        return "Line" if self.focused else ""

    @property
    def selected_item(self) -> SelectedItem | None:
        return None

    def get_draft_in_progress(self) -> DraftInProgress | None:
        return None

    def get_target_day(self, command_name: str) -> date | None:
        """Return the day that running `command_name` now would go to, for the action log."""
        return None

    def format_action_state(self, available_command_names: Iterable[str]) -> str:
        """Return the state to store with an action, such as "QuickAdd/Line/0a1b2c3d".

        The checksum omits `LOW_PRECEDENCE_COMMAND_NAMES`, so that an upgrade which adds commands
        keeps the recorded states, and what the next-action model has learned from them.
        """
        command_names = (
            name for name in available_command_names if name not in LOW_PRECEDENCE_COMMAND_NAMES
        )
        return format_state(self.ACTION_STATE_NAME, self.focus_state_name, command_names)

    def get_command_handlers(self) -> CommandHandlers:
        """Return the commands that this screen runs itself, in preference to a controller.

        A handler raises `TactError` to reject the command, or Textual's `SkipAction` to leave its
        key to the focused input.
        """
        return {}

    def resolve_command(self, command_name: str) -> str:
        """Return the command to run and record when the user invokes `command_name`."""
        return command_name

    def is_command_offered(self, command_name: str) -> bool:
        """Return whether the footer should currently show the command."""
        return True

    def list_command_hints(self) -> list[KeyHint]:
        return [
            KeyHint(command_name=command.name, label=command.footer_label)
            for command in list_commands(self.screen_id)
            if command.footer_label and self.is_command_offered(command.name)
        ]

    def list_key_hints(self) -> list[KeyHint]:
        """Return the footer's entries, starting with the suggestion if there is one."""
        hints = self.list_command_hints()
        suggestion = self._get_suggestion() if self._get_suggestion and self.is_active else None
        if suggestion:
            hints.insert(0, KeyHint(command_name="suggestion", label=f"next: {suggestion}"))
        return hints

    def redraw_key_hints(self) -> None:
        """Update the footer, as after a change of the suggestion."""

    def reload_data(self) -> None:
        """Update the content after the stored data or the current minute has changed."""
