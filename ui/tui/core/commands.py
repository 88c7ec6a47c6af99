"""The command table, from which key bindings, the palette, help and footers are derived.

Command names are data: they are the keys of `[keys]` in config.toml, and are stored in the action
history and in shortcuts. A command runs the active screen's handler for its name if there is one,
and otherwise a controller's.
"""

from collections.abc import Callable, Mapping, Set
from enum import StrEnum
from functools import cache
from typing import NamedTuple


class ScreenId(StrEnum):
    """Selects a screen's key bindings. The values are stored in actions and rules."""

    CALENDAR = "calendar"
    CALENDARS = "calendars"
    DESIRE = "desire"
    DETAILS = "details"
    INSIGHT_EVIDENCE = "evidence"
    FORM = "form"
    GO_TO = "go_to"
    HELP = "help"
    INBOX = "inbox"
    INSIGHTS = "insights"
    INTERRUPTION = "interruption"
    LINKS = "links"
    INVITATIONS = "invitations"
    PENDING_MOVE = "moving"
    PALETTE = "palette"
    PLAN = "plan"
    PROFILE = "profile"
    PROMPT = "prompt"
    QUESTION = "question"
    QUICK_ADD = "add"
    SEARCH = "search"
    SETTINGS = "settings"
    SETUP = "setup"
    SLOTS = "slots"
    SYNC = "sync"
    TODOS = "todos"


type CommandHandler = Callable[[], object]
"""Runs a command. If it returns an awaitable, the caller awaits it."""

type CommandHandlers = Mapping[str, CommandHandler]


class Command(NamedTuple):
    """A named user action. It appears in footers only if it has a `footer_label`."""

    name: str
    title: str
    keys: tuple[str, ...]
    screen_ids: frozenset[ScreenId]
    footer_label: str
    is_destructive: bool
    section: str


def _define_command(
    name: str,
    title: str,
    keys: str,
    screen_ids: Set[ScreenId],
    footer_label: str = "",
    *,
    is_destructive: bool = False,
) -> Command:
    """Build a row of the table. `keys` is comma-separated, as in config.toml."""
    return Command(
        name=name,
        title=title,
        keys=(keys,) if keys == "," else tuple(keys.split(",")),
        screen_ids=frozenset(screen_ids),
        footer_label=footer_label,
        is_destructive=is_destructive,
        section="",
    )


def _define_section(title: str, *commands: Command) -> list[Command]:
    return [command._replace(section=title) for command in commands]


_CALENDAR_SCREEN = {ScreenId.CALENDAR}
_MOVE_SCREENS = {ScreenId.CALENDAR, ScreenId.PENDING_MOVE}
_ITEM_SCREENS = {ScreenId.CALENDAR, ScreenId.DETAILS, ScreenId.TODOS}
_ANSWER_SCREENS = {ScreenId.QUESTION, ScreenId.INVITATIONS}
_UNDO_SCREENS = {ScreenId.INVITATIONS, ScreenId.CALENDAR, ScreenId.TODOS, ScreenId.CALENDARS}
_FEEDBACK_SCREENS = {ScreenId.INTERRUPTION, ScreenId.INBOX}
_HELP_SCREENS = _ITEM_SCREENS | {ScreenId.CALENDARS}
_FILTER_SCREENS = {ScreenId.SEARCH, ScreenId.PALETTE, ScreenId.DESIRE}
_CHOICE_SCREENS = _FILTER_SCREENS | {
    ScreenId.QUESTION,
    ScreenId.SETUP,
    ScreenId.GO_TO,
    ScreenId.INSIGHTS,
}
_BROWSING_SCREENS = {
    ScreenId.CALENDAR,
    ScreenId.CALENDARS,
    ScreenId.DETAILS,
    ScreenId.INSIGHT_EVIDENCE,
    ScreenId.HELP,
    ScreenId.INBOX,
    ScreenId.INSIGHTS,
    ScreenId.INVITATIONS,
    ScreenId.LINKS,
    ScreenId.PLAN,
    ScreenId.PROFILE,
    ScreenId.SETTINGS,
    ScreenId.SETUP,
    ScreenId.SYNC,
    ScreenId.TODOS,
}
_QUIT_SCREENS = _BROWSING_SCREENS | {ScreenId.PENDING_MOVE, ScreenId.SLOTS, ScreenId.INTERRUPTION}
_PAGED_SCREENS = _BROWSING_SCREENS | _FILTER_SCREENS | {ScreenId.GO_TO}
_HORIZONTAL_SCREENS = _MOVE_SCREENS | {ScreenId.GO_TO}
_VERTICAL_SCREENS = _PAGED_SCREENS | {ScreenId.PENDING_MOVE, ScreenId.QUESTION, ScreenId.FORM}
_CLOSABLE_SCREENS = set(ScreenId) - _MOVE_SCREENS - {ScreenId.INTERRUPTION, ScreenId.SLOTS}

_MOVE_SECTION = "Moving an event"

COMMANDS = (
    *_define_section(
        "Events",
        _define_command("add", "Add an event in plain words", "a", _CALENDAR_SCREEN, "add"),
        _define_command("new_event", "Add an event in the form", "c", _CALENDAR_SCREEN),
        _define_command(
            "add_todo", "Add a to-do", "+", {ScreenId.CALENDAR, ScreenId.TODOS}, "to-do"
        ),
        _define_command(
            "open_selected",
            "Open what is selected",
            "enter",
            {
                ScreenId.CALENDAR,
                ScreenId.TODOS,
                ScreenId.INBOX,
                ScreenId.LINKS,
                ScreenId.INVITATIONS,
            },
            "open",
        ),
        _define_command("edit", "Edit", "e", _ITEM_SCREENS, "edit"),
        _define_command("duplicate", "Duplicate", "y", _ITEM_SCREENS),
        _define_command(
            "delete", "Delete", "x,delete", _ITEM_SCREENS, "delete", is_destructive=True
        ),
        _define_command("tick", "Tick a to-do off, or reopen it", "space", _ITEM_SCREENS, "tick"),
        _define_command("undo", "Undo", "u", _UNDO_SCREENS, "undo", is_destructive=True),
        _define_command("redo", "Redo", "U,ctrl+r", _UNDO_SCREENS, is_destructive=True),
    ),
    *_define_section(
        "Meetings",
        _define_command(
            "join",
            "Join the call",
            "v",
            _BROWSING_SCREENS | _FEEDBACK_SCREENS | {ScreenId.PENDING_MOVE, ScreenId.SLOTS},
            "join",
        ),
        _define_command(
            "expand", "Expand or fold the details", "enter", {ScreenId.DETAILS}, "expand"
        ),
        _define_command("open_link", "Open the link", "o", _ITEM_SCREENS, "link"),
        _define_command("list_links", "Links and attachments", "F", _ITEM_SCREENS, "links"),
        _define_command("copy_link", "Copy a link", "y,c", {ScreenId.LINKS}, "copy"),
        _define_command("add_call", "Add a Meet or Teams link", "M", _ITEM_SCREENS),
        _define_command("open_provider_page", "Open at Google or Microsoft", "O", _ITEM_SCREENS),
        _define_command("reply", "Answer an invitation", "r", _ITEM_SCREENS, "answer"),
        _define_command("invitations", "List the invitations", "R", _CALENDAR_SCREEN),
        _define_command("outbox", "Send unsent mail", "E", _CALENDAR_SCREEN),
    ),
    *_define_section(
        "Finding a time and planning",
        _define_command("find_time", "Find a time", "f", _CALENDAR_SCREEN),
        _define_command(
            "book_slot", "Book the slot", "enter", {ScreenId.SLOTS}, "book", is_destructive=True
        ),
        _define_command("next_slot", "Next free slot", "f,down,j,tab", {ScreenId.SLOTS}, "next"),
        _define_command(
            "previous_slot", "Previous free slot", "up,k,shift+tab", {ScreenId.SLOTS}, "previous"
        ),
        _define_command(
            "next_slot_day", "Next day's slots", "right,l", {ScreenId.SLOTS}, "next day"
        ),
        _define_command("previous_slot_day", "Previous day's slots", "left,h", {ScreenId.SLOTS}),
        _define_command("edit_slot", "Open the slot in the form", "e", {ScreenId.SLOTS}, "form"),
        _define_command(
            "book", "Book time for a to-do", "B", _ITEM_SCREENS, "book", is_destructive=True
        ),
        _define_command(
            "plan", "Plan all to-dos", "N", {ScreenId.CALENDAR, ScreenId.TODOS}, "plan"
        ),
        _define_command(
            "save_plan", "Save the plan", "enter", {ScreenId.PLAN}, "save", is_destructive=True
        ),
    ),
    *_define_section(
        _MOVE_SECTION,
        _define_command("move_earlier", "Move earlier", "K,shift+up", _MOVE_SCREENS),
        _define_command("move_later", "Move later", "J,shift+down", _MOVE_SCREENS),
        _define_command("move_back", "Move a day back", "H,shift+left", _MOVE_SCREENS),
        _define_command("move_on", "Move a day on", "L,shift+right", _MOVE_SCREENS),
        _define_command("shorten", "Shorten", "<", _MOVE_SCREENS, "shorter"),
        _define_command("lengthen", "Lengthen", ">", _MOVE_SCREENS, "longer"),
        _define_command(
            "drop", "Save the move", "enter", {ScreenId.PENDING_MOVE}, "save", is_destructive=True
        ),
        _define_command(
            "put_back",
            "Cancel the move",
            "escape",
            {ScreenId.PENDING_MOVE, ScreenId.SLOTS},
            "cancel",
        ),
    ),
    *_define_section(
        "Getting around",
        _define_command("up", "Up", "up,k", _VERTICAL_SCREENS),
        _define_command("down", "Down", "down,j", _VERTICAL_SCREENS),
        _define_command("left", "Left", "left,h", _HORIZONTAL_SCREENS),
        _define_command("right", "Right", "right,l", _HORIZONTAL_SCREENS),
        _define_command("next_event", "Next event", "tab", _CALENDAR_SCREEN, "select"),
        _define_command("previous_event", "Previous event", "shift+tab", _CALENDAR_SCREEN),
        _define_command("previous_page", "Previous page", "[,pageup", _PAGED_SCREENS, "previous"),
        _define_command("next_page", "Next page", "],pagedown", _PAGED_SCREENS, "next"),
        _define_command("today", "Go to today", "t,home", _CALENDAR_SCREEN, "today"),
        _define_command("go_to", "Go to a date", "g", _CALENDAR_SCREEN, "go to"),
        _define_command("search", "Search", "/", _CALENDAR_SCREEN, "search"),
    ),
    *_define_section(
        "Views",
        _define_command("day", "Day view", "d,1", _CALENDAR_SCREEN),
        _define_command("three_days", "Three-day view", "7", _CALENDAR_SCREEN),
        _define_command("work_week", "Work-week view", "6", _CALENDAR_SCREEN),
        _define_command("week", "Week view", "w,2", _CALENDAR_SCREEN),
        _define_command("month", "Month view", "m,3", _CALENDAR_SCREEN),
        _define_command("year", "Year view", "Y,8", _CALENDAR_SCREEN),
        _define_command("agenda", "Agenda view", "A,4", _CALENDAR_SCREEN),
        _define_command("todos", "To-do list", "T,5", _CALENDAR_SCREEN),
        _define_command("zoom", "Zoom the hours", "Z", _CALENDAR_SCREEN),
        _define_command("toggle_declined", "Show or hide declined events", "D", _CALENDAR_SCREEN),
        _define_command("sidebar", "Show or hide the sidebar and pane", "b", _CALENDAR_SCREEN),
        _define_command("switch_theme", "Switch light and dark", "ctrl+t", _CALENDAR_SCREEN),
    ),
    *_define_section(
        "Calendars",
        _define_command("calendars", "Manage calendars", "C", _CALENDAR_SCREEN),
        _define_command("import_file", "Import a file", "ctrl+o", _CALENDAR_SCREEN),
        _define_command("export_file", "Export to a file", "ctrl+e", _CALENDAR_SCREEN),
    ),
    *_define_section(
        "The assistant and sync",
        _define_command("inbox", "Inbox", "i", _CALENDAR_SCREEN, "inbox"),
        _define_command("profile", "Profile: what it has learned", "p", _CALENDAR_SCREEN),
        _define_command(
            "flip_modality",
            "Interrupt for this event, or not",
            "!",
            _CALENDAR_SCREEN,
            is_destructive=True,
        ),
        _define_command("review_suggestion", "Review a suggested rule", "P", _CALENDAR_SCREEN),
        _define_command("quiet", "Quiet for a while", "z", _CALENDAR_SCREEN),
        _define_command(
            "widen",
            "Widen the rule",
            "W",
            {ScreenId.CALENDAR, ScreenId.INBOX, ScreenId.PROFILE},
            "widen",
        ),
        _define_command(
            "take_back",
            "Take an answer back",
            "u",
            {ScreenId.INBOX},
            "take back",
            is_destructive=True,
        ),
        _define_command("show_sync", "Sync and accounts", "S", _CALENDAR_SCREEN),
    ),
    *_define_section(
        "In an interruption and the inbox",
        _define_command("ok", "OK", "enter", {ScreenId.INTERRUPTION}, "OK"),
        _define_command("snooze", "Snooze", "s", _FEEDBACK_SCREENS, "Snooze"),
        _define_command(
            "do_not_interrupt", "Do not interrupt", "n", _FEEDBACK_SCREENS, "Do not interrupt"
        ),
        _define_command(
            "interrupt_me",
            "Interrupt me next time",
            "m",
            {ScreenId.INBOX},
            "Interrupt me next time",
        ),
        _define_command("open_reminder", "Open the event", "o", _FEEDBACK_SCREENS, "open"),
        _define_command("dismiss_reminder", "Dismiss", "escape", {ScreenId.INTERRUPTION}),
    ),
    *_define_section(
        "In the profile",
        _define_command(
            "evidence", "The experiences behind it", "enter", {ScreenId.PROFILE}, "why"
        ),
        _define_command("pin", "Pin it as your rule", "f", {ScreenId.PROFILE}, "pin"),
        _define_command(
            "reverse", "Reverse it", "r", {ScreenId.PROFILE}, "reverse", is_destructive=True
        ),
        _define_command("narrow", "Narrow it", "<", {ScreenId.PROFILE}, "narrow"),
        _define_command(
            "delete_fact",
            "Delete it",
            "x,delete",
            {ScreenId.PROFILE},
            "delete",
            is_destructive=True,
        ),
        _define_command("write_rule", "Write a rule", "a", {ScreenId.PROFILE}, "new rule"),
        _define_command(
            "pause_learning", "Pause or resume learning", "space", {ScreenId.PROFILE}, "pause"
        ),
        _define_command("export_profile", "Export the profile", "E", {ScreenId.PROFILE}, "export"),
        _define_command(
            "toggle_always", "Put it above quiet hours, or not", "!", {ScreenId.PROFILE}, "always"
        ),
    ),
    *_define_section(
        "In sync",
        _define_command("sync_now", "Sync now", "S", {ScreenId.SYNC}, "sync now"),
        _define_command(
            "settle",
            "Answer a question or a conflict, or sign in",
            "enter",
            {ScreenId.SYNC},
            "choose",
        ),
        _define_command("add_account", "Add an account", "a", {ScreenId.SYNC}, "add account"),
        _define_command(
            "subscribe", "Add a feed or a folder", "f", {ScreenId.SYNC}, "feed or folder"
        ),
        _define_command(
            "remove_source", "Remove it", "x,delete", {ScreenId.SYNC}, "remove", is_destructive=True
        ),
    ),
    *_define_section(
        "Your habits",
        _define_command("suggestion", "Do what the footer suggests", ".", _ITEM_SCREENS),
        _define_command("insights", "Insights", "I", _CALENDAR_SCREEN),
    ),
    *_define_section(
        "In the list of calendars",
        _define_command("new_calendar", "Add a calendar", "a", {ScreenId.CALENDARS}, "add"),
        _define_command("hide_calendar", "Hide or show", "space", {ScreenId.CALENDARS}, "hide"),
        _define_command("rename_calendar", "Rename", "e,enter", {ScreenId.CALENDARS}, "rename"),
        _define_command("colour_calendar", "Next colour", "c", {ScreenId.CALENDARS}, "colour"),
        _define_command(
            "lock_calendar", "Read-only or not", "r", {ScreenId.CALENDARS}, "read-only"
        ),
        _define_command(
            "remind_calendar", "Default reminder", "m", {ScreenId.CALENDARS}, "reminder"
        ),
        _define_command("set_owner", "Set its owner", "o", {ScreenId.CALENDARS}, "owner"),
        _define_command(
            "export_calendar", "Export this calendar", "E", {ScreenId.CALENDARS}, "export"
        ),
        _define_command(
            "delete_calendar",
            "Delete",
            "x,delete",
            {ScreenId.CALENDARS},
            "delete",
            is_destructive=True,
        ),
    ),
    *_define_section(
        "In the settings",
        _define_command(
            "change_setting", "Change it", "enter,space", {ScreenId.SETTINGS}, "change"
        ),
        _define_command(
            "reset_setting",
            "Restore its default",
            "x,delete",
            {ScreenId.SETTINGS},
            "default",
            is_destructive=True,
        ),
    ),
    *_define_section(
        "In dialogs",
        _define_command("choose", "Choose", "enter", _CHOICE_SCREENS, "choose"),
        _define_command(
            "submit", "Save the line", "enter", {ScreenId.QUICK_ADD, ScreenId.PROMPT}, "save"
        ),
        _define_command(
            "complete", "Complete a file name or a guest", "tab", {ScreenId.PROMPT}, "complete"
        ),
        _define_command(
            "full_form", "Carry on in the form", "tab", {ScreenId.QUICK_ADD}, "more options"
        ),
        _define_command(
            "accept_completion", "Accept the completion", "right", {ScreenId.QUICK_ADD}, "complete"
        ),
        _define_command("save", "Save the form", "ctrl+s,enter", {ScreenId.FORM}, "save"),
        _define_command("next_field", "Next field", "tab", {ScreenId.FORM}, "next field"),
        _define_command("previous_field", "Previous field", "shift+tab", {ScreenId.FORM}),
        _define_command(
            "next_value", "Next ‹ choice ›, or complete the title", "right,l,space", {ScreenId.FORM}
        ),
        _define_command("previous_value", "Previous value", "left,h", {ScreenId.FORM}),
        _define_command(
            "write_notes", "Notes in your editor", "ctrl+o", {ScreenId.FORM}, "notes in editor"
        ),
        _define_command("show_done", "Show finished to-dos", "f", {ScreenId.TODOS}, "finished"),
        _define_command("close", "Close", "escape", _CLOSABLE_SCREENS, "close"),
    ),
    *_define_section(
        "Answers to questions",
        _define_command(
            "only_this", "This occurrence", "t", {ScreenId.QUESTION}, is_destructive=True
        ),
        _define_command(
            "following", "This and the following", "f", {ScreenId.QUESTION}, is_destructive=True
        ),
        _define_command(
            "whole_series", "All occurrences", "a", {ScreenId.QUESTION}, is_destructive=True
        ),
        _define_command("accept", "Accept", "y", _ANSWER_SCREENS, is_destructive=True),
        _define_command("tentative", "Tentative", "m", _ANSWER_SCREENS, is_destructive=True),
        _define_command("decline", "Decline", "n", _ANSWER_SCREENS, is_destructive=True),
        _define_command("go_ahead", "Go ahead", "g", {ScreenId.QUESTION}, is_destructive=True),
        _define_command(
            "first_reason", "The first reason", "1", {ScreenId.QUESTION}, is_destructive=True
        ),
        _define_command(
            "second_reason", "The second reason", "2", {ScreenId.QUESTION}, is_destructive=True
        ),
        _define_command(
            "third_reason", "The third reason", "3", {ScreenId.QUESTION}, is_destructive=True
        ),
        _define_command("send_now", "Send", "s", {ScreenId.QUESTION}, is_destructive=True),
        _define_command("send_later", "Not now", "l", {ScreenId.QUESTION}),
        _define_command("send_never", "Do not send", "x", {ScreenId.QUESTION}, is_destructive=True),
        _define_command("keep", "Keep it as it is", "e", {ScreenId.QUESTION}),
        _define_command("discard", "Discard it", "d", {ScreenId.QUESTION}, is_destructive=True),
    ),
    *_define_section(
        "The app",
        _define_command("palette", "Find a command", "ctrl+p,:", _CALENDAR_SCREEN, "commands"),
        _define_command("settings", "Settings", ",", _CALENDAR_SCREEN),
        _define_command("setup", "Set up an account and reminders", "s", _CALENDAR_SCREEN),
        _define_command("clear_toasts", "Clear the messages", "escape", _CALENDAR_SCREEN),
        _define_command("show_help", "Help", "?,f1", _HELP_SCREENS, "help"),
        _define_command(
            "quit", "Quit", "q,ctrl+q,ctrl+c", _QUIT_SCREENS, "quit", is_destructive=True
        ),
    ),
)

COMMANDS_BY_NAME = frozendict({command.name: command for command in COMMANDS})
LOW_PRECEDENCE_COMMAND_NAMES = frozenset(
    {
        "accept_completion",
        "add_call",
        "invitations",
        "outbox",
        "send_later",
        "send_never",
        "send_now",
        "copy_link",
        "expand",
        "join",
        "list_links",
        "flip_modality",
        "open_provider_page",
        "review_suggestion",
        "set_owner",
        "find_time",
        "next_slot",
        "previous_slot",
        "next_slot_day",
        "previous_slot_day",
        "book_slot",
        "edit_slot",
        "book",
        "plan",
        "save_plan",
        "change_setting",
        "reset_setting",
        "settings",
        "setup",
        "toggle_always",
        "toggle_declined",
        "three_days",
        "work_week",
        "year",
        "first_reason",
        "second_reason",
        "third_reason",
    }
)
"""Commands added after release 0.1. Their default keys yield to the user's `[keys]`, so that an
upgrade never turns a valid settings file into a conflict."""
MOVE_COMMAND_NAMES = frozenset(
    command.name for command in COMMANDS if command.section == _MOVE_SECTION
)


@cache
def list_commands(screen_id: ScreenId) -> tuple[Command, ...]:
    """Return the commands that have key bindings on that screen, in table order."""
    return tuple(command for command in COMMANDS if screen_id in command.screen_ids)
