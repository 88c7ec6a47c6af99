"""Switching the view, the zoom level, the theme and declined events."""

from functools import partial

from tactful.calendar_store.errors import TactError
from tactful.ui.config.settings_file import save_setting
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import EnvironmentGetter
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.state import CalendarState, ViewName
from tactful.ui.tui.core.theme import ColorTheme

_NEXT_ROW_MINUTES = frozendict({30: 15, 15: 60, 60: 30})


class DisplayController:
    """Handles the commands that change how the calendar is shown."""

    def __init__(
        self, host: ControllerHost, state: CalendarState, get_environment: EnvironmentGetter
    ) -> None:
        self._host = host
        self._state = state
        self._get_environment = get_environment

    def get_command_handlers(self) -> CommandHandlers:
        return {
            **{view_name.value: partial(self._show_view, view_name) for view_name in ViewName},
            "toggle_declined": self._toggle_declined_events,
            "zoom": self._cycle_zoom_level,
            "switch_theme": self._switch_theme,
        }

    def _show_view(self, view_name: ViewName) -> None:
        self._state.view_name = view_name
        self._state.should_follow_cursor = True
        if view_name is ViewName.YEAR:
            self._state.selected_occurrence = None

    def _toggle_declined_events(self) -> None:
        """Save the setting, and apply it before the file's change is detected."""
        state = self._state
        is_hidden = not state.settings.hide_declined
        save_setting(self._get_environment().paths.settings_file, "hide_declined", is_hidden)
        state.replace_reader(state.reader, state.settings._replace(hide_declined=is_hidden))
        state.refresh_data()
        self._host.show_status(
            f"Declined and cancelled events are {'hidden' if is_hidden else 'shown'}"
        )

    def _cycle_zoom_level(self) -> None:
        self._state.row_minutes = _NEXT_ROW_MINUTES[self._state.row_minutes]
        self._state.is_zoom_automatic = False
        self._state.should_follow_cursor = True
        self._host.show_status(f"{self._state.row_minutes} minutes per row")

    def _switch_theme(self) -> None:
        current_theme = self._host.display_config.theme
        if not current_theme.has_color:
            raise TactError("Cannot switch the theme while NO_COLOR is set.")
        environment = self._get_environment()
        theme_name = "light" if current_theme.name == "dark" else "dark"
        self._host.apply_theme(ColorTheme(theme_name, environment.variables))
        save_setting(environment.paths.settings_file, "theme", theme_name)
