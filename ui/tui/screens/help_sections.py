"""The content of the help dialog: an overview for small screens, and the full reference."""

from collections.abc import Sequence

from tactful.assistant.models import Shortcut
from tactful.assistant.prediction.models import format_actions
from tactful.ui.presentation.occurrences.status_marks import (
    CALL_MARK,
    WORKING_LOCATION_MARK,
    EventStatus,
)
from tactful.ui.tui.core.commands import COMMANDS, COMMANDS_BY_NAME
from tactful.ui.tui.core.keymap import Keymap
from tactful.ui.tui.views.event_drawing import INTERRUPTION_MARKS
from tactful.ui.tui.widgets.column_pager import Sections

# Each entry is the space-separated names of related commands, and a label for them all.
_OVERVIEW_ENTRIES = frozendict(
    {
        "Events": (
            ("add new_event", "add, in a form"),
            ("add_todo tick", "to-do, tick"),
            ("open_selected", "open"),
            ("edit delete", "edit, delete"),
            ("duplicate", "duplicate"),
            ("move_later move_earlier", "later, earlier"),
            ("move_back move_on", "a day back, on"),
            ("shorten lengthen", "shorter, longer"),
            ("undo redo", "undo, redo"),
        ),
        "Meetings": (
            ("join", "join the call"),
            ("reply invitations", "answer, list all"),
            ("open_link list_links", "link, all links"),
            ("find_time", "find a time"),
            ("book plan", "book to-do, all"),
            ("toggle_declined", "hide declined"),
        ),
        "Getting around": (
            ("left down up right", "move"),
            ("next_event", "next event"),
            ("previous_page next_page", "turn the page"),
            ("today go_to", "today, a date"),
            ("search", "search"),
            ("palette", "find a command"),
        ),
        "Views": (
            ("day three_days", "day, three days"),
            ("week work_week", "week, work week"),
            ("month year", "month, year"),
            ("agenda todos", "agenda, to-dos"),
            ("zoom sidebar", "zoom, sidebar"),
            ("calendars show_sync", "calendars, sync"),
            ("settings", "settings"),
        ),
        "The assistant": (
            ("inbox profile", "inbox, profile"),
            ("flip_modality", "interrupt or not"),
            ("quiet", "quiet for a while"),
            ("insights", "insights"),
        ),
    }
)
_LEGEND_ROWS = (
    *((status.value, status.label) for status in EventStatus if status.value),
    (CALL_MARK, "has a call"),
    (INTERRUPTION_MARKS[True], "will interrupt"),
    (INTERRUPTION_MARKS[False], "will only notify"),
    (WORKING_LOCATION_MARK, "working location"),
    ("⋮", "folded hours"),
)
_MOUSE_ROWS = (
    ("click", "Select, unfold, or run a key"),
    ("double", "Open, or add an event there"),
    ("drag", "Add, move, or resize at the end"),
    ("wheel", "Scroll"),
)


def build_overview(keymap: Keymap) -> Sections:
    """Return the calendar's main keys and the legend, which fit 80 by 24 cells."""
    sections: dict[str, Sequence[tuple[str, str]]] = {
        title: [
            (" ".join(keymap.get_key_label(name) or "–" for name in names.split()), label)
            for names, label in entries
        ]
        for title, entries in _OVERVIEW_ENTRIES.items()
    }
    return sections | {"Marks": _LEGEND_ROWS}


def build_reference(keymap: Keymap, shortcuts: Sequence[Shortcut]) -> Sections:
    """Return every command with all its keys, the user's `shortcuts`, the mouse and the legend."""
    sections: dict[str, list[tuple[str, str]]] = {}
    for command in COMMANDS:
        keys_text = " ".join(keymap.list_key_labels(command.name))
        sections.setdefault(command.section, []).append((keys_text, command.title))
    shortcut_rows = sections[COMMANDS_BY_NAME["suggestion"].section]
    shortcut_rows.extend((shortcut.key, format_actions(shortcut.actions)) for shortcut in shortcuts)
    return {
        "Marks": _LEGEND_ROWS,
        **sections,
        "The mouse": _MOUSE_ROWS,
        "Other keys": [("[keys]", "The table in config.toml")],
    }
