"""The calendar screen's only widget: it draws the view and its panels, and handles the mouse."""

from collections.abc import Callable
from typing import override

from textual import events

from tactful.calendar_store.models import Calendar
from tactful.ui.tui.core.cursor import CursorPosition
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.messages import ContentOutdated
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.views import panels
from tactful.ui.tui.views.frame import draw_frame, is_too_small
from tactful.ui.tui.views.hour_rows import HourFold
from tactful.ui.tui.views.mini_month import MonthArrow
from tactful.ui.tui.views.time_grid import TimeGridView
from tactful.ui.tui.views.view_set import ViewSet
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.canvas_widget import CanvasWidget
from tactful.ui.tui.widgets.geometry import Region
from tactful.ui.tui.widgets.key_hints import KeyHint
lazy from tactful.ui.tui.views.drag import DragState

_LEFT_BUTTON = 1


class CalendarWidget(CanvasWidget):
    """Draws `state` in the current view. Mouse input changes `state` or requests a command."""

    def __init__(
        self,
        config: DisplayConfig,
        state: CalendarState,
        views: ViewSet,
        list_hints: Callable[[], list[KeyHint]],
    ) -> None:
        super().__init__(config)
        self._state = state
        self._views = views
        self._list_hints = list_hints
        self._drag: DragState | None = None
        self._view_region = Region()

    @property
    @override
    def text_styles(self) -> StyleSet:
        return self.config.theme.page_styles

    @override
    def draw_content(self, canvas: Canvas) -> None:
        self._view_region = draw_frame(
            canvas, self.config, self._state, self._views.current_view, self._list_hints()
        )
        if self._state.is_pane_outdated or self._state.is_busy_year_outdated:
            self.post_message(ContentOutdated())

    def redraw_footer(self) -> None:
        """Update the key hints without drawing the view again."""
        if not is_too_small(self.canvas):
            canvas = self.canvas.make_copy()
            panels.draw_footer(canvas, self.config, self._list_hints())
            self.replace_canvas(canvas)

    def _find_grid_cell(self, event: events.MouseEvent) -> CursorPosition | None:
        """Return the day under the pointer, with the minute on a time grid, ignoring events."""
        if not self._view_region.contains_point(event.x, event.y):
            return None
        for region, target in self.canvas.iterate_click_targets(event.x, event.y):
            if isinstance(target, CursorPosition) and not target.occurrence:
                if target.minute is None:
                    return target
                minute = target.minute + (event.y - region.y) * target.row_minutes
                return target._replace(minute=minute)
        return None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        targets = self.canvas.iterate_click_targets(event.x, event.y)
        region, target = next(targets, (Region(), None))
        if isinstance(target, MonthArrow):
            target = CursorPosition(target.target_day)
        view = self._views.current_view
        if isinstance(target, HourFold) and isinstance(view, TimeGridView):
            view.viewport.unfold_hours(target.hours)
            if not self._state.pending_move:
                self._state.move_cursor(target.position)
            self.redraw_canvas()
        if event.button != _LEFT_BUTTON or not isinstance(target, CursorPosition):
            return

        state = self._state
        state.pending_move = None
        state.status_message = ""
        cell = self._find_grid_cell(event)
        position = cell or target
        if target.occurrence:
            position = CursorPosition(position.day, occurrence=target.occurrence)
        state.move_cursor(position)

        # A count of hidden events on a time grid has no `row_minutes`, and cannot be dragged.
        if cell and (target.row_minutes or not cell.row_minutes):
            state.should_follow_cursor = False  # The view must not scroll under the pointer.
            is_last_row = region.height > 1 and event.y == region.bottom - 1
            self._drag = DragState(
                start_cell=cell,
                occurrence=target.occurrence,
                is_resize=target.row_minutes > 0 and is_last_row,
            )
            self.capture_mouse()
        self.redraw_canvas()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        drag = self._drag
        if drag is None:
            return
        cell = self._find_grid_cell(event)
        # A drag cannot cross between the all-day band and the hours.
        if cell and cell.row_minutes == drag.start_cell.row_minutes:
            move = drag.create_pending_move(cell, self._state.now.tzinfo)
            self._state.pending_move = move
            self._state.selected_occurrence = move.target if move else drag.occurrence
            self.redraw_canvas()

    def on_mouse_up(self) -> None:
        if self._drag:
            self._drag = None
            self.release_mouse()
            if self._state.pending_move:
                self.request_command("drop")

    @override
    def on_click(self, event: events.Click) -> None:
        target = self.get_click_target(event)
        is_in_view = self._view_region.contains_point(event.x, event.y)
        if isinstance(target, Calendar):
            self._state.clicked_calendar = target
            self.request_command("hide_calendar")
        elif isinstance(target, CursorPosition) and event.chain == 2 and is_in_view:
            self.request_command("open_selected")

    def on_mouse_scroll_down(self) -> None:
        self._handle_mouse_wheel(1)

    def on_mouse_scroll_up(self) -> None:
        self._handle_mouse_wheel(-1)

    def _handle_mouse_wheel(self, direction: int) -> None:
        self._views.current_view.handle_mouse_wheel(direction)
        self.redraw_canvas()
