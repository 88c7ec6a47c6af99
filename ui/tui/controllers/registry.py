"""Finding the handler of a command, and the commands that are available on a screen."""

from enum import StrEnum
from typing import Any

from tactful.assistant.prediction.models import SHORTCUT_SCREEN_IDS
from tactful.ui.tui.core.commands import (
    MOVE_COMMAND_NAMES,
    CommandHandler,
    CommandHandlers,
    ScreenId,
    list_commands,
)
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.screens.base import BaseScreen

_ITEM_COMMAND_NAMES = frozenset({"edit", "duplicate", "delete", "open_link", "add_call", "reply"})


class SelectionKind(StrEnum):
    """The kind of the selected item. The values are stored in each action's context."""

    NONE = "none"
    INVITATION = "invitation"
    TODO = "todo"
    EVENT = "event"


def classify_selection(screen: BaseScreen[Any]) -> SelectionKind:
    item = screen.selected_item if screen.screen_id in SHORTCUT_SCREEN_IDS else None
    if item is None:
        return SelectionKind.NONE
    if item.needs_reply:
        return SelectionKind.INVITATION
    return SelectionKind.TODO if item.is_todo else SelectionKind.EVENT


class CommandRegistry:
    """The handlers of all controllers, by command name."""

    def __init__(self, state: CalendarState) -> None:
        self._state = state
        self._handlers: dict[str, CommandHandler] = {}

    def add_handlers(self, handlers: CommandHandlers) -> None:
        self._handlers.update(handlers)

    def find_handler(self, command_name: str) -> CommandHandler | None:
        return self._handlers.get(command_name)

    def list_available_commands(self, screen: BaseScreen[Any]) -> list[str]:
        """Return the names of the commands that would have an effect on `screen` now.

        Their checksum is part of each stored action state, so a change here invalidates what the
        next-action model has learned about the affected screens.
        """
        handled_names = self._handlers.keys() | screen.get_command_handlers().keys()
        available_names = handled_names - self._find_inapplicable_commands(screen)
        return [
            command.name
            for command in list_commands(screen.screen_id)
            if command.name in available_names
        ]

    def _find_inapplicable_commands(self, screen: BaseScreen[Any]) -> set[str]:
        selection_kind = classify_selection(screen)
        command_names: set[str] = {self._state.view_name}
        if selection_kind is not SelectionKind.TODO:
            command_names |= {"tick", "book"}
        if selection_kind is SelectionKind.NONE:
            command_names |= _ITEM_COMMAND_NAMES
            if screen.screen_id is not ScreenId.PENDING_MOVE:
                command_names |= MOVE_COMMAND_NAMES
        elif screen.screen_id is not ScreenId.CALENDAR:
            command_names.update(
                name for name in _ITEM_COMMAND_NAMES if not screen.is_command_offered(name)
            )
        return command_names
