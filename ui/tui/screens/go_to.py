"""A dialog for choosing a date, by typing it or in a mini month."""

from datetime import date, timedelta
from typing import override

from textual import events
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.message import Message

from tactful.calendar_store.datetimes import add_months
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.phrases.parser import parse_date
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.cursor import CursorPosition, clamp_day
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.messages import CommandRequested
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.screens.dialogs.dialog import Dialog
from tactful.ui.tui.views.mini_month import MINI_MONTH_WIDTH, MonthArrow, draw_mini_month
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.canvas_widget import CanvasWidget
from tactful.ui.tui.widgets.line_input import LineInput
from tactful.ui.tui.widgets.text_block import TextBlock


class DatePicker(CanvasWidget):
    """A centered mini month that highlights `selected_day`."""

    class Clicked(Message):
        """A click on `day` itself (`is_final`), or on a month arrow that leads to `day`."""

        def __init__(self, day: date, *, is_final: bool) -> None:
            super().__init__()
            self.day = day
            self.is_final = is_final

    def __init__(self, config: DisplayConfig, state: CalendarState) -> None:
        super().__init__(config)
        self._state = state
        self.selected_day = state.cursor_day

    @override
    def draw_content(self, canvas: Canvas) -> None:
        x = max(canvas.width - MINI_MONTH_WIDTH, 0) // 2
        draw_mini_month(canvas, x, 0, self.config.theme, self._state, self.selected_day)

    @override
    def on_click(self, event: events.Click) -> None:
        target = self.get_click_target(event)
        if isinstance(target, MonthArrow):
            self.post_message(self.Clicked(target.target_day, is_final=False))
        elif isinstance(target, CursorPosition):
            self.post_message(self.Clicked(target.day, is_final=True))


class GoToDialog(Dialog[date]):
    """Starts at the cursor's day, and dismisses with the selected date."""

    SCREEN_ID = ScreenId.GO_TO
    ACTION_STATE_NAME = "GoTo"
    DEFAULT_CSS = """
    GoToDialog #box { width: 46; }
    GoToDialog DatePicker { height: 8; }
    GoToDialog TextBlock { height: 2; }
    """

    def __init__(self, config: DisplayConfig, state: CalendarState) -> None:
        super().__init__(config, "Go to")
        self._state = state
        self.text_input = LineInput(placeholder="friday, March 3, in 2 weeks, 2030")
        self._date_picker = DatePicker(config, state)
        self._preview_block = TextBlock(config, is_centered=True)
        self._preview_day(state.cursor_day)

    @override
    def compose_body(self) -> ComposeResult:
        yield self.text_input
        yield self._date_picker
        yield self._preview_block

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            "choose": self._submit_day,
            "left": lambda: self._move_horizontally(-1),
            "right": lambda: self._move_horizontally(1),
            "up": lambda: self._move_by_days(-7),
            "down": lambda: self._move_by_days(7),
            "previous_page": lambda: self._move_by_months(-1),
            "next_page": lambda: self._move_by_months(1),
        }

    @override
    def get_target_day(self, command_name: str) -> date | None:
        if command_name != "choose":
            return None
        try:
            self._preview_typed_day()
        except TactError:
            return None
        return self._date_picker.selected_day

    def _preview_day(self, day: date) -> None:
        day = clamp_day(day)
        self._date_picker.selected_day = day
        self._date_picker.redraw_canvas()
        self._preview_block.set_text(self.config.formatter.format_date(day, show_year=True))

    def _select_day(self, day: date) -> None:
        """Preview `day`, replacing any typed date."""
        self.text_input.value = ""
        self._preview_day(day)

    def _preview_typed_day(self) -> None:
        """Preview the typed date, if any. Raise `TactError` if it is invalid or out of range."""
        state = self._state
        text = self.text_input.value.strip()
        if text:
            settings = state.settings
            day = parse_date(text, state.clock().date(), settings.date_order, settings.working_days)
            state.reader.get_day_bounds(day, 1)
            self._preview_day(day)

    def on_input_changed(self) -> None:
        try:
            self._preview_typed_day()
        except TactError as error:
            self._preview_block.set_text(str(error))

    def on_date_picker_clicked(self, message: DatePicker.Clicked) -> None:
        self._select_day(message.day)
        if message.is_final:
            self.post_message(CommandRequested("choose"))

    def _submit_day(self) -> None:
        try:
            self._preview_typed_day()
        except TactError as error:
            self._preview_block.set_text(str(error), is_alert=True)
        else:
            self.close_dialog(self._date_picker.selected_day)

    def _move_horizontally(self, direction: int) -> None:
        if self.text_input.value:
            raise SkipAction  # The key moves the text cursor instead.
        self._move_by_days(direction)

    def _move_by_days(self, day_count: int) -> None:
        self._select_day(self._date_picker.selected_day + timedelta(days=day_count))

    def _move_by_months(self, month_count: int) -> None:
        self._select_day(add_months(self._date_picker.selected_day, month_count))
