"""A question whose answers are commands, each with its own key."""

from collections.abc import Collection, Iterable
from functools import partial
from typing import override

from tactful.calendar_store.models import EditScope, EventDraft
from tactful.ui.presentation.events.organizer_warning import format_organizer_warning
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.command_row import format_command_row
from tactful.ui.tui.screens.dialogs.picker import PickerDialog
from tactful.ui.tui.widgets.row_list import RowContent
lazy from tactful.calendar_store.queries.details import ItemDetails

_SCOPE_COMMAND_NAMES = frozendict(
    {EditScope.THIS: "only_this", EditScope.FOLLOWING: "following", EditScope.ALL: "whole_series"}
)


class QuestionDialog[Value](PickerDialog[Value]):
    """A picker whose `choices` are keyed by command name. A value of None cancels."""

    ACTION_STATE_NAME = "Question"
    DEFAULT_CSS = "QuestionDialog #box { width: 52; }"

    @override
    def format_row(self, item: str, styles: StyleSet) -> RowContent:
        return format_command_row(item, self.config.keymap, styles)

    @override
    def get_command_handlers(self) -> CommandHandlers:
        answer_handlers = {
            command_name: partial(self.close_dialog, value)
            for command_name, value in self.choices.items()
        }
        return {**super().get_command_handlers(), **answer_handlers}

    @override
    def resolve_command(self, command_name: str) -> str:
        """Record the same action whether an answer is given by its key or from the list."""
        return self.require_current_item() if command_name == "choose" else command_name


def create_organizer_question(
    config: DisplayConfig,
    item_details: ItemDetails,
    draft: EventDraft,
    own_addresses: Collection[str],
) -> QuestionDialog[bool] | None:
    """Return a warning to confirm, or None unless `draft` changes someone else's meeting."""
    warning = format_organizer_warning(item_details, draft, own_addresses)
    answers = {"go_ahead": True, "keep": None}
    return QuestionDialog(config, "Not your meeting", warning, answers) if warning else None


def create_scope_question(
    config: DisplayConfig,
    verb: str,
    item_details: ItemDetails,
    scopes: Iterable[EditScope] = tuple(EditScope),
) -> QuestionDialog[EditScope] | None:
    """Return a dialog that asks which occurrences to `verb`, or None if only ALL applies."""
    if not item_details.is_recurring or not item_details.ref.recurrence_id:
        return None
    answers = {_SCOPE_COMMAND_NAMES[scope]: scope for scope in scopes}
    kind_name = "to-do" if item_details.draft.is_todo else "event"
    return QuestionDialog(
        config, f"{verb} a repeating {kind_name}", item_details.draft.title, answers
    )
