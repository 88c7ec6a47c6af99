"""Saving the user's address, which an import or a first answer has identified."""

from collections.abc import Callable, Iterable

from tactful.ui.config.environment import Environment
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import EnvironmentGetter
from tactful.ui.tui.core.callbacks import invoke_callback
lazy from tactful.ui.config.own_addresses import add_own_address
lazy from tactful.ui.presentation.import_text import format_inferred_address
lazy from tactful.ui.tui.screens.dialogs.picker import PickerDialog


class OwnAddressSaver:
    """`apply_environment` replaces the app's resources after the setting has changed."""

    def __init__(
        self,
        host: ControllerHost,
        get_environment: EnvironmentGetter,
        apply_environment: Callable[[Environment], None],
    ) -> None:
        self._host = host
        self._get_environment = get_environment
        self._apply_environment = apply_environment

    def save_address(self, address: str) -> None:
        self._apply_environment(add_own_address(self._get_environment(), address))
        self._host.show_toast(format_inferred_address(address))

    async def ask_address(
        self, candidates: Iterable[str], on_saved: Callable[[], object] | None = None
    ) -> None:
        """Offer `candidates`. Without `on_saved`, the first choice is None of these."""

        async def save_choice(address: str) -> None:
            self.save_address(address)
            if on_saved:
                await invoke_callback(on_saved)

        choices: dict[str, str | None] = {} if on_saved else {"None of these": None}
        picker = PickerDialog(
            self._host.display_config,
            "Which of these is you?",
            "The address is saved in config.toml. It identifies you in every invitation, and "
            "events that you declined will not remind.",
            choices | {address: address for address in candidates},
        )
        await self._host.push_screen(picker, save_choice)
