"""The dialog that lists, creates, changes and deletes calendars."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import override

from textual.app import ComposeResult

from tactful.calendar_store.calendar_names import find_calendar, sanitize_calendar_name
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import CALENDAR_COLORS, Calendar
from tactful.calendar_store.phrases.formatter import format_duration
from tactful.calendar_store.phrases.parser import parse_duration
from tactful.calendar_store.text import format_count, quote_text
from tactful.ui.presentation.events.event_text import format_lead_time
from tactful.ui.presentation.owner_text import format_owner, parse_owner
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.list_dialog import ListDialog
from tactful.ui.tui.screens.dialogs.prompt import PromptDialog
from tactful.ui.tui.screens.dialogs.question import QuestionDialog
from tactful.ui.tui.views.event_drawing import make_marker_span
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent

type CalendarTransform = Callable[[Calendar], Calendar]
"""A change to apply to a calendar as stored at write time, so that queued changes accumulate."""


class CalendarListDialog(ListDialog[Calendar, None]):
    """Prompts for input and confirmation, and passes each change to a callback.

    `create_calendar` takes a name and a function to call once the calendar exists.
    `delete_calendar` takes the calendar and its item count.
    """

    SCREEN_ID = ScreenId.CALENDARS
    ACTION_STATE_NAME = "Calendars"
    DEFAULT_CSS = """
    CalendarListDialog #box { height: 18; }
    CalendarListDialog RowList { margin-top: 1; }
    CalendarListDialog #box > KeyHintBar { height: 2; }
    """

    def __init__(
        self,
        config: DisplayConfig,
        state: CalendarState,
        *,
        create_calendar: Callable[[str, Callable[[], None]], object],
        update_calendar: Callable[[Calendar, CalendarTransform], object],
        delete_calendar: Callable[[Calendar, int], object],
        export_calendar: Callable[[Calendar], object],
    ) -> None:
        super().__init__(
            config,
            "Calendars",
            click_command_name="rename_calendar",
            empty_text="No calendars yet.",
        )
        self._state = state
        self._create_calendar = create_calendar
        self._update_calendar = update_calendar
        self._delete_calendar = delete_calendar
        self._export_calendar = export_calendar
        self._item_counts: dict[int, int] = {}
        self.reload_data()

    @override
    def compose_body(self) -> ComposeResult:
        yield self.row_list

    @override
    def reload_data(self) -> None:
        try:
            self._item_counts = self._state.reader.count_items_by_calendar()
        except TactError:
            self._item_counts = {}
        self.row_list.set_items(self._state.calendars)

    @override
    def format_row(self, item: Calendar, styles: StyleSet) -> RowContent:
        left_spans = [
            make_marker_span(self._state, self.config.theme, item.name, styles),
            TextSpan(item.name, styles.muted if item.is_hidden else styles.text),
        ]
        if item.is_hidden:
            left_spans.append(TextSpan("  hidden", styles.accent))
        if item.is_read_only:
            left_spans.append(TextSpan("  read-only", styles.accent))
        lead_time = item.default_reminder
        note_text = "no reminder" if lead_time is None else format_lead_time(lead_time)
        if item.owner:
            note_text = item.owner.address
        count_text = format_count(self._item_counts.get(item.id, 0), "item")
        return RowContent(
            left=left_spans, right=[TextSpan(f"{note_text} {count_text:>13}", styles.muted)]
        )

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            "new_calendar": self._prompt_for_new_calendar,
            "rename_calendar": self._prompt_for_name,
            "remind_calendar": self._prompt_for_reminder,
            "set_owner": self._prompt_for_owner,
            "hide_calendar": lambda: self._update_current_calendar(_toggle_hidden),
            "lock_calendar": lambda: self._update_current_calendar(_toggle_read_only),
            "colour_calendar": lambda: self._update_current_calendar(_apply_next_color),
            "export_calendar": lambda: self._export_calendar(self.require_current_item()),
            "delete_calendar": self._confirm_deletion,
        }

    def _update_current_calendar(self, transform: CalendarTransform) -> None:
        self._update_calendar(self.require_current_item(), transform)

    def _validate_name(self, name: str, renamed_calendar: Calendar | None = None) -> str:
        if not sanitize_calendar_name(name):
            raise TactError("Enter a calendar name.")
        if find_calendar(self.row_list.items, name) not in (None, renamed_calendar):
            raise TactError(f"Calendar {quote_text(name)} already exists. Enter another name.")
        return name

    def _prompt_for_new_calendar(self) -> Awaitable[None]:
        def select_last_row() -> None:
            self.row_list.set_cursor(len(self.row_list.items) - 1)

        prompt = PromptDialog(self.config, "New calendar", "Its name.", parser=self._validate_name)
        return self.open_dialog(prompt, lambda name: self._create_calendar(name, select_last_row))

    def _prompt_for_name(self) -> Awaitable[None]:
        calendar = self.require_current_item()

        def parse_name(text: str) -> CalendarTransform:
            name = self._validate_name(text, calendar)
            return lambda stored_calendar: stored_calendar._replace(name=name)

        prompt = PromptDialog(
            self.config, "Rename", "Its new name.", parser=parse_name, text=calendar.name
        )
        return self.open_dialog(prompt, partial(self._update_calendar, calendar))

    def _prompt_for_reminder(self) -> Awaitable[None]:
        calendar = self.require_current_item()
        lead_time = calendar.default_reminder
        prompt = PromptDialog(
            self.config,
            "Default reminder",
            "How long before a timed event that has no reminder of its own, or “none”.",
            parser=_parse_default_reminder,
            text="none" if lead_time is None else format_duration(lead_time),
        )
        return self.open_dialog(prompt, partial(self._update_calendar, calendar))

    def _prompt_for_owner(self) -> Awaitable[None]:
        calendar = self.require_current_item()
        prompt = PromptDialog(
            self.config,
            "Whose calendar is it?",
            "An address, then their zone, hours and days if they differ from yours: "
            "designer@example.org Tokyo 10-18 mon-thu. Leave it empty if the calendar is yours.",
            parser=_parse_owner_change,
            text=format_owner(calendar.owner) if calendar.owner else "",
        )
        return self.open_dialog(prompt, partial(self._update_calendar, calendar))

    def _confirm_deletion(self) -> Awaitable[None]:
        calendar = self.require_current_item()
        item_count = self._item_counts.get(calendar.id, 0)
        question = QuestionDialog[bool](
            self.config,
            "Delete this calendar?",
            f"“{calendar.name}” holds {format_count(item_count, 'item')}. Undo can bring it back.",
            {"keep": None, "discard": True},
        )
        return self.open_dialog(question, lambda _: self._delete_calendar(calendar, item_count))


def _toggle_hidden(calendar: Calendar) -> Calendar:
    return calendar._replace(is_hidden=not calendar.is_hidden)


def _toggle_read_only(calendar: Calendar) -> Calendar:
    return calendar._replace(is_read_only=not calendar.is_read_only)


def _apply_next_color(calendar: Calendar) -> Calendar:
    """Cycle through the named colors. A custom color is followed by the first."""
    colors = list(CALENDAR_COLORS.values())
    next_index = colors.index(calendar.color) + 1 if calendar.color in colors else 0
    return calendar._replace(color=colors[next_index % len(colors)])


def _parse_default_reminder(text: str) -> CalendarTransform:
    lead_time = None if text.lower() in ("", "none", "off") else parse_duration(text)
    return lambda calendar: calendar._replace(default_reminder=lead_time)


def _parse_owner_change(text: str) -> CalendarTransform:
    owner = parse_owner(text)
    return lambda calendar: calendar._replace(owner=owner)
