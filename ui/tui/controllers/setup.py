"""The steps of the setup dialog."""

from collections.abc import Awaitable

from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import AssistantWorker, EnvironmentGetter
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.assistant.system.autostart import check_service, install_current_program
lazy from tactful.assistant.system.diagnostics import CheckStatus
lazy from tactful.ui.tui.screens.dialogs.question import QuestionDialog
lazy from tactful.ui.tui.screens.setup import SetupDialog, SetupStep

_SERVICE_QUESTION = (
    "Install a service that delivers reminders and syncs while the app is closed? It starts now "
    "and at each login. `tact service uninstall` removes it."
)


class SetupController:
    """Runs the service manager's commands on `worker`, so that no key waits for them."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        worker: AssistantWorker,
        get_environment: EnvironmentGetter,
    ) -> None:
        self._host = host
        self._state = state
        self._worker = worker
        self._variables = get_environment().variables

    def get_command_handlers(self) -> CommandHandlers:
        return {"setup": self._open_dialog}

    def _open_dialog(self) -> Awaitable[object]:
        dialog: SetupDialog = SetupDialog(
            self._host.display_config, self._state, lambda step: self._start_step(dialog, step)
        )

        def show_service_status(is_running: bool) -> None:
            if is_running:
                dialog.mark_service_running()

        self._worker.submit_call(
            lambda _: check_service(self._variables).status is CheckStatus.OK, show_service_status
        )
        return self._host.push_screen(dialog)

    async def _start_step(self, dialog: SetupDialog, step: SetupStep) -> None:
        match step:
            case SetupStep.ACCOUNT | SetupStep.FEED:
                await self._host.run_command("show_sync")
                await self._host.run_command(
                    "add_account" if step is SetupStep.ACCOUNT else "subscribe"
                )
            case SetupStep.IMPORT:
                await self._host.run_command("import_file")
            case SetupStep.SERVICE:
                question = QuestionDialog[bool](
                    self._host.display_config,
                    "Reminders",
                    _SERVICE_QUESTION,
                    {"decline": None, "accept": True},
                )
                await self._host.push_screen(question, lambda _: self._install_service(dialog))

    def _install_service(self, dialog: SetupDialog) -> None:
        self._worker.submit_call(
            lambda _: install_current_program(self._variables),
            lambda _: dialog.mark_service_running(),
        )
