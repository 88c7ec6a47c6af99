"""Steps shared by the commands that act on the selected event or to-do."""

from collections.abc import Callable

from tactful.calendar_store.errors import ErrorCode, TactError
from tactful.calendar_store.models import EditScope
from tactful.calendar_store.text import quote_text
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.core.commands import ScreenId
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.calendar_store.queries.details import ItemDetails, load_details
lazy from tactful.ui.tui.screens.dialogs.question import create_scope_question


class NoSelectionError(TactError):
    """A command needs a selected item, and the active screen has none."""

    def __init__(self) -> None:
        super().__init__("No event is selected. Select one first.", code=ErrorCode.NO_SELECTION)


def load_selected_details(host: ControllerHost, state: CalendarState) -> ItemDetails:
    """Read the active screen's selected item from the store."""
    item = host.active_screen.selected_item
    if item is None:
        raise NoSelectionError
    return load_details(state.reader, item.ref)


def require_writable_calendar(state: CalendarState, calendar_name: str) -> None:
    """Raise for a read-only calendar, before the user enters a change that cannot be saved."""
    if state.reader.get_calendar(calendar_name).is_read_only:
        raise TactError(
            f"Calendar {quote_text(calendar_name)} is read-only.", code=ErrorCode.READ_ONLY
        )


def close_details_dialog(host: ControllerHost) -> None:
    """Close the details dialog if it is the active screen."""
    if host.active_screen.screen_id is ScreenId.DETAILS:
        host.pop_screen()


def show_undoable_status(host: ControllerHost, message: str) -> None:
    undo_key = host.display_config.keymap.get_key_label("undo")
    host.show_status(f"{message} · {undo_key} undoes it" if undo_key else message)


async def ask_edit_scope(
    host: ControllerHost,
    verb: str,
    item_details: ItemDetails,
    on_scope: Callable[[EditScope], None],
    scopes: tuple[EditScope, ...] = tuple(EditScope),
) -> None:
    """Ask which occurrences `verb` applies to. For a single event, call `on_scope` directly."""
    question = create_scope_question(host.display_config, verb, item_details, scopes)
    if question is None:
        on_scope(EditScope.ALL)
    else:
        await host.push_screen(question, on_scope)
