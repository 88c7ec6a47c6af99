"""The list of to-dos, including those without a due date."""

from datetime import date, datetime
from typing import override

from textual.app import ComposeResult

from tactful.calendar_store.datetimes import to_local_time
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import PriorityLevel
from tactful.calendar_store.phrases.formatter import format_estimate
from tactful.calendar_store.queries.details import ItemDetails, list_todos
from tactful.calendar_store.text import UNTITLED
from tactful.ui.presentation.events.event_text import format_priority
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.messages import ErrorOccurred
from tactful.ui.tui.core.selection import SelectedItem
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.base import SuggestionGetter
from tactful.ui.tui.screens.dialogs.list_dialog import ListDialog
from tactful.ui.tui.views.event_drawing import format_checkbox, make_marker_span
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent


class TodoListDialog(ListDialog[ItemDetails, None]):
    """Lists the open to-dos, and on request the completed ones."""

    SCREEN_ID = ScreenId.TODOS
    ACTION_STATE_NAME = "Todos"
    DEFAULT_CSS = """
    TodoListDialog #box { height: 20; }
    TodoListDialog #box > KeyHintBar { height: 2; }
    TodoListDialog RowList { margin-top: 1; }
    """

    def __init__(
        self, config: DisplayConfig, state: CalendarState, *, get_suggestion: SuggestionGetter
    ) -> None:
        super().__init__(
            config,
            "To-dos",
            click_command_name="open_selected",
            empty_text=f"Nothing to do. {config.keymap.get_key_label('add_todo')} adds a to-do.",
            get_suggestion=get_suggestion,
        )
        self._state = state
        self._includes_completed = False

    @override
    def compose_body(self) -> ComposeResult:
        yield self.row_list

    @override
    def on_mount(self) -> None:
        self.reload_data()

    @property
    @override
    def selected_item(self) -> SelectedItem | None:
        todo = self.row_list.current_item
        return SelectedItem.from_details(todo) if todo else None

    @override
    def reload_data(self) -> None:
        try:
            todos = list_todos(self._state.reader, include_done=self._includes_completed)
        except TactError as error:
            self.post_message(ErrorOccurred(error))
        else:
            self.row_list.set_items(todos)

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {**super().get_command_handlers(), "show_done": self._toggle_completed}

    def _toggle_completed(self) -> None:
        self._includes_completed = not self._includes_completed
        self.reload_data()

    @override
    def is_command_offered(self, command_name: str) -> bool:
        if command_name in ("open_link", "list_links", "reply", "open_selected"):
            return False
        return super().is_command_offered(command_name)

    @override
    def format_row(self, item: ItemDetails, styles: StyleSet) -> RowContent:
        draft = item.draft
        title_style = styles.muted if item.is_done else styles.text
        left_spans = [
            make_marker_span(self._state, self.config.theme, item.ref.calendar, styles),
            TextSpan(f"{format_checkbox(item.is_done)} {draft.title or UNTITLED}", title_style),
        ]
        priority_name = format_priority(draft.priority)
        if priority_name:
            priority_style = styles.accent if priority_name == PriorityLevel.HIGH else styles.muted
            left_spans.append(TextSpan(f"  !{priority_name}", priority_style))
        if draft.estimate:
            left_spans.append(TextSpan(f"  {format_estimate(draft.estimate)}", styles.muted))
        if draft.start is None:
            return RowContent(left=left_spans)
        return RowContent(left=left_spans, right=[self._make_due_span(item, draft.start, styles)])

    def _make_due_span(self, todo: ItemDetails, due_time: date, styles: StyleSet) -> TextSpan:
        now = self._state.now
        due_time = to_local_time(due_time, now.tzinfo)
        is_past = due_time < (now if isinstance(due_time, datetime) else now.date())
        text = self.config.formatter.format_datetime(due_time)
        style = styles.muted
        if todo.draft.is_start_only:
            text = f"from {text}"
        elif is_past and not todo.is_done:
            text = f"overdue · {text}"
            style = styles.alert
        if todo.is_recurring:
            text = f"↻ {text}"
        return TextSpan(text, style)
