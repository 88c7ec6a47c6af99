"""The calendar screen's key hints, which follow the selection."""

from tactful.calendar_store.models import Occurrence, ParticipationStatus
from tactful.ui.tui.core.commands import list_commands
from tactful.ui.tui.core.state import CalendarState, ViewName
from tactful.ui.tui.widgets.cells import fit_cells
from tactful.ui.tui.widgets.key_hints import KeyHint

# They come first, because a narrow footer drops hints from its end.
_SELECTION_COMMAND_NAMES = ("join", "reply", "tick", "book", "open_selected", "edit", "delete")
_OMITTED_COMMAND_NAMES = frozenset(
    {"open_link", "list_links", "add_todo", "widen", "undo", "shorten", "lengthen", "plan"}
)
_OPEN_PARTICIPATIONS = (
    ParticipationStatus.NEEDS_ACTION,
    ParticipationStatus.TENTATIVE,
    ParticipationStatus.DECLINED,
)
_MAX_TITLE_WIDTH = 12
_YEAR_LABELS = frozendict(open_selected="open the day", next_event="next busy day")


def list_footer_hints(state: CalendarState) -> list[KeyHint]:
    """Return the commands that apply to the selection, followed by the general ones."""
    labels = {
        command.name: command.footer_label
        for command in list_commands(state.screen_id)
        if command.footer_label
    }
    if state.pending_move:
        return [KeyHint(*entry) for entry in labels.items()]
    occurrence = state.selected_occurrence
    if state.view_name is ViewName.YEAR:
        labels |= _YEAR_LABELS
        command_names = ["open_selected", "next_event"]
    else:
        command_names = (
            _list_selection_commands(state, occurrence) if occurrence else ["next_event"]
        )
    current_call = state.find_call_to_join(occurrence.ref if occurrence else None)
    if current_call and current_call != occurrence:  # `join` prefers it to the selection
        labels["join"] += f" {''.join(fit_cells(current_call.title, _MAX_TITLE_WIDTH)).strip()}"
        command_names = ["join", *(name for name in command_names if name != "join")]
    excluded_names = _OMITTED_COMMAND_NAMES.union(_SELECTION_COMMAND_NAMES, ["next_event"])
    command_names += [name for name in labels if name not in excluded_names]
    if state.pending_items.invitations:
        labels["invitations"] = "invitations"
    labels["find_time"] = "find a time"
    index = command_names.index("add") + 1
    command_names[index:index] = ["invitations", "find_time"]
    return [KeyHint(name, labels[name]) for name in command_names if name in labels]


def _list_selection_commands(state: CalendarState, occurrence: Occurrence) -> list[str]:
    is_upcoming = occurrence.is_todo or not state.has_ended(occurrence)
    can_reply = is_upcoming and not (occurrence.is_cancelled or occurrence.owner_address)
    conditions = {
        "join": is_upcoming and occurrence.has_call and occurrence.can_remind,
        "reply": can_reply and occurrence.participation in _OPEN_PARTICIPATIONS,
        "tick": occurrence.is_todo,
        "book": occurrence.is_todo and not occurrence.is_completed,
    }
    return [name for name in _SELECTION_COMMAND_NAMES if conditions.get(name, True)]
