"""Saves the changes of the settings dialog, and applies them at once."""

from collections.abc import Awaitable, Callable
from functools import partial

from tactful.ui.config.environment import Environment, replace_settings
from tactful.ui.config.locale_defaults import get_locale_defaults
from tactful.ui.config.settings_file import load_settings, read_raw_values, save_setting
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import EnvironmentGetter
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.ui.config.setting_values import list_entries, split_key
lazy from tactful.ui.tui.core.setting_validation import validate_typed_value
lazy from tactful.ui.tui.screens.settings import SettingChange, SettingsDialog


class SettingsController:
    """Reopens the dialog after each change, so that it has the new theme and keys."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        get_environment: EnvironmentGetter,
        apply_environment: Callable[[Environment], None],
    ) -> None:
        self._host = host
        self._state = state
        self._get_environment = get_environment
        self._apply_environment = apply_environment

    def get_command_handlers(self) -> CommandHandlers:
        return {"settings": self._open_dialog}

    def _open_dialog(self, selected_key: str = "") -> Awaitable[object]:
        environment = self._get_environment()
        path = environment.paths.settings_file
        entries = list_entries(read_raw_values(path), get_locale_defaults(environment.variables))
        validate_value = partial(
            validate_typed_value, path, list_calendars=lambda: self._state.calendars
        )
        dialog = SettingsDialog(
            self._host.display_config, list(entries), selected_key, validate_value
        )
        return self._host.push_screen(dialog, self._apply_change)

    def _apply_change(self, change: SettingChange) -> Awaitable[object]:
        environment = self._get_environment()
        path = environment.paths.settings_file
        save_setting(path, change.key, change.raw_value)
        name, _entry_name = split_key(change.key)
        value = getattr(load_settings(path, environment.variables), name)
        self._apply_environment(replace_settings(environment, **{name: value}))
        return self._open_dialog(change.key)
