"""The screen at the bottom of the stack: a calendar view with its header and footer."""

from typing import override

from textual.app import ComposeResult
from textual.geometry import Region
from textual.strip import Strip

from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.screens.base import BaseScreen, SuggestionGetter
from tactful.ui.tui.views.calendar_widget import CalendarWidget
from tactful.ui.tui.views.footer import list_footer_hints
from tactful.ui.tui.views.view_set import ViewSet
from tactful.ui.tui.widgets.key_hints import KeyHint
lazy from tactful.ui.tui.core.selection import SelectedItem


class CalendarScreen(BaseScreen[None]):
    """Shows `state`. After changing `state`, call `redraw_calendar` or `schedule_redraw`."""

    SCREEN_ID = ScreenId.CALENDAR
    ACTION_STATE_NAME = "CalendarScreen"
    DEFAULT_CSS = "CalendarScreen { overflow: hidden; }"

    def __init__(
        self,
        config: DisplayConfig,
        state: CalendarState,
        views: ViewSet,
        *,
        get_suggestion: SuggestionGetter,
    ) -> None:
        super().__init__(config, get_suggestion=get_suggestion)
        self._state = state
        self._is_redraw_scheduled = False
        self.calendar_widget = CalendarWidget(config, state, views, self.list_key_hints)

    @override
    def compose(self) -> ComposeResult:
        yield self.calendar_widget

    @override
    def render_lines(self, crop: Region) -> list[Strip]:
        # The calendar widget covers the whole screen, so the background needs no styling.
        return [Strip.blank(crop.width)] * crop.height

    @property
    @override
    def screen_id(self) -> ScreenId:
        return self._state.screen_id

    @property
    @override
    def selected_item(self) -> SelectedItem | None:
        occurrence = self._state.selected_occurrence
        return SelectedItem.from_occurrence(occurrence) if occurrence else None

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {"sidebar": self._toggle_sidebar}

    @override
    def list_command_hints(self) -> list[KeyHint]:
        return list_footer_hints(self._state)

    def _toggle_sidebar(self) -> None:
        self._state.toggle_sidebar(self.size.width)
        self.redraw_calendar()

    def set_display_config(self, config: DisplayConfig) -> None:
        self.config = config
        self.calendar_widget.config = config
        self.redraw_calendar()

    def redraw_calendar(self) -> None:
        self._is_redraw_scheduled = False
        self.calendar_widget.redraw_canvas()

    def schedule_redraw(self) -> None:
        """Coalesce redraws: one edit changes the events, the selection and the status message."""
        self._is_redraw_scheduled = True
        self.call_later(self._run_scheduled_redraw)

    def _run_scheduled_redraw(self) -> None:
        if self._is_redraw_scheduled:
            self.redraw_calendar()

    @override
    def redraw_key_hints(self) -> None:
        self.calendar_widget.redraw_footer()

    @override
    def reload_data(self) -> None:
        self.schedule_redraw()

    def on_screen_resume(self) -> None:
        self.redraw_calendar()
