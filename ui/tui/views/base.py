"""The interface of a calendar view, and the navigation that all views share."""

from abc import ABC, abstractmethod
from datetime import date, timedelta
from typing import ClassVar

from tactful.calendar_store.datetimes import DateFormatter
from tactful.ui.tui.core.cursor import CursorPosition
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import ColorTheme
from tactful.ui.tui.views.dates import format_month_range
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.geometry import Region


class CalendarView(ABC):
    """Draws a page of days and moves the cursor in it. A `direction` is 1 or -1."""

    MIN_WIDTH_BESIDE_PANE: ClassVar[int] = 70
    """The pane is shown only if it leaves the view this many columns."""

    def __init__(self, state: CalendarState, formatter: DateFormatter) -> None:
        self.state = state
        self.formatter = formatter

    @abstractmethod
    def get_page(self) -> tuple[date, int]:
        """Return the first visible day and the number of visible days."""

    @abstractmethod
    def draw_page(self, canvas: Canvas, region: Region, theme: ColorTheme) -> None: ...

    @abstractmethod
    def move_vertically(self, direction: int) -> None:
        """Move the cursor down (1) or up (-1)."""

    def move_horizontally(self, direction: int) -> None:
        self.select_day(self.state.cursor_day + timedelta(days=direction))

    def handle_mouse_wheel(self, direction: int) -> None:
        """Move the cursor, unless that would abandon a pending move."""
        if not self.state.pending_move:
            self.move_vertically(direction)

    def format_page_title(self) -> str:
        first_day, day_count = self.get_page()
        return format_month_range(first_day, first_day + timedelta(days=day_count - 1))

    def step_page(self, direction: int) -> None:
        _first_day, day_count = self.get_page()
        self.select_day(self.state.cursor_day + timedelta(days=direction * day_count))

    def select_day(self, day: date) -> None:
        self.state.move_cursor(CursorPosition(day))

    def select_adjacent_event(self, direction: int) -> None:
        """Select the next (1) or previous (-1) occurrence, turning one page if necessary."""
        positions = self._list_event_positions(direction)
        current_position = CursorPosition(
            self.state.cursor_day, occurrence=self.state.selected_occurrence
        )
        if current_position in positions:
            candidates = positions[positions.index(current_position) + 1 :]
        else:
            candidates = [
                position for position in positions if self.is_ahead_of_cursor(position, direction)
            ]
        if not candidates:
            self.step_page(direction)
            candidates = self._list_event_positions(direction)
        if candidates:
            self.state.move_cursor(candidates[0])

    def _list_event_positions(self, direction: int) -> list[CursorPosition]:
        """Return a position for each occurrence on each of its days, ordered in `direction`."""
        occurrences_by_day = self.state.group_occurrences_by_day(*self.get_page())
        positions = [
            CursorPosition(day, occurrence=occurrence)
            for day, occurrences in occurrences_by_day.items()
            for occurrence in occurrences
        ]
        return positions[::direction]

    def is_ahead_of_cursor(self, position: CursorPosition, direction: int) -> bool:
        """Return whether `position` is at the cursor or beyond it in `direction`."""
        return (position.day - self.state.cursor_day).days * direction >= 0
