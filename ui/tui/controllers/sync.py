"""The operations of the sync dialog."""

from collections.abc import Callable, Mapping
from functools import partial

from tactful.ui.jobs.runner import run_job
from tactful.ui.tui.controllers.host import ControllerHost, reload_screens
from tactful.ui.tui.controllers.resources import AssistantWorker, SyncWorker
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.calendar_store.sync.accounts import add_account, add_subscription, remove_source
lazy from tactful.calendar_store.sync.backends.oauth.clients import OAuthClient
lazy from tactful.calendar_store.sync.backends.registry import get_capabilities
lazy from tactful.calendar_store.sync.config import SyncConfig
lazy from tactful.calendar_store.sync.conflicts import (
    ConflictResolution,
    SyncConflict,
    list_conflicts,
    resolve_conflict,
)
lazy from tactful.calendar_store.sync.engine.confirmations import (
    DeletionChoice,
    DeletionConfirmation,
    save_deletion_choice,
)
lazy from tactful.calendar_store.sync.engine.results import SyncResult
lazy from tactful.calendar_store.sync.engine.run_context import SyncOptions
lazy from tactful.calendar_store.sync.provider_accounts import (
    add_provider_account,
    find_stored_client,
    renew_sign_in,
    require_provider_account,
    validate_account_name,
)
lazy from tactful.calendar_store.sync.service import sync_sources
lazy from tactful.calendar_store.sync.state import SourceKind
lazy from tactful.calendar_store.sync.status import SourceStatus, list_source_statuses
lazy from tactful.ui.jobs.sync import run_sync_operation
lazy from tactful.ui.tui.controllers.sign_in import SignInWizard
lazy from tactful.ui.tui.screens.accounts.sync import AccountInput, SyncDialog, SyncOverview


class SyncController:
    """Runs operations on `sync_worker`, so that no edit or feedback waits for a server.

    The overview is read on `assistant_worker`, so that it does not wait for a server either.
    """

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        sync_worker: SyncWorker,
        assistant_worker: AssistantWorker,
        *,
        create_sync_config: Callable[[], SyncConfig],
        request_sync: Callable[[], bool],
        environ: Mapping[str, str],
    ) -> None:
        self._host = host
        self._state = state
        self._sync_worker = sync_worker
        self._assistant_worker = assistant_worker
        self._create_sync_config = create_sync_config
        self._request_sync = request_sync
        self._environ = environ

    def get_command_handlers(self) -> CommandHandlers:
        return {"show_sync": self._open_dialog}

    async def _open_dialog(self) -> None:
        dialog = SyncDialog(
            self._host.display_config,
            self._state,
            load_overview=self._load_overview,
            request_sync=self._request_sync,
            resolve_conflict=self._resolve_conflict,
            answer_confirmation=self._answer_confirmation,
            remove_source=self._remove_source,
            subscribe=self._add_subscription,
            add_account=self._add_account,
            add_provider_account=self._add_provider_account,
            renew_sign_in=self._renew_sign_in,
            send_with_mail=self._send_with_mail,
        )
        await self._host.push_screen(dialog)

    def _load_overview(self, on_loaded: Callable[[SyncOverview], object]) -> None:
        self._assistant_worker.submit_call(lambda _: self._read_overview(), on_loaded)

    def _read_overview(self) -> SyncOverview:
        config = self._create_sync_config()
        return SyncOverview(sources=list_source_statuses(config), conflicts=list_conflicts(config))

    def _resolve_conflict(self, conflict: SyncConflict, resolution: ConflictResolution) -> None:
        self._run_operation(partial(resolve_conflict, conflict=conflict, resolution=resolution))

    def _answer_confirmation(
        self, confirmation: DeletionConfirmation, choice: DeletionChoice
    ) -> None:
        self._run_operation(
            partial(save_deletion_choice, calendar_id=confirmation.calendar_id, choice=choice)
        )

    def _remove_source(self, source: SourceStatus) -> None:
        # Removing a read-only source deletes its items, which may be many.
        self._run_operation(
            partial(remove_source, name=source.name),
            self._host.show_toast,
            use_subprocess=not get_capabilities(source.kind).is_writable,
        )

    def _send_with_mail(self, source: SourceStatus) -> None:
        options = SyncOptions(should_mail_guests=True)

        def show_results(sync_results: list[SyncResult]) -> None:
            for sync_result in sync_results:
                self._show_result(sync_result)

        operation = partial(sync_sources, names=[source.name], options=options)
        self._run_operation(operation, show_results, use_subprocess=True)

    def _add_subscription(self, address: str, on_finished: Callable[[], object]) -> None:
        self._add_source(partial(add_subscription, address=address), on_finished)

    def _add_account(self, account: AccountInput, on_finished: Callable[[], object]) -> None:
        operation = partial(add_account, name=account.name, url=account.url, login=account.login)
        self._add_source(operation, on_finished)

    def _add_provider_account(self, name: str, kind: SourceKind) -> None:
        operation = partial(add_provider_account, name=name, kind=kind)
        self._run_operation(
            partial(validate_account_name, name=name),
            lambda _: self._create_wizard(kind, None, operation).prompt_for_method(),
        )

    def _renew_sign_in(self, status: SourceStatus) -> None:
        def load_client(config: SyncConfig) -> OAuthClient | None:
            return find_stored_client(config, require_provider_account(config, status.name))

        operation = partial(renew_sign_in, name=status.name)
        wizard = self._create_wizard(status.kind, status.address, operation)
        self._run_operation(load_client, wizard.prompt_for_method)

    def _create_wizard(
        self, kind: SourceKind, api_url: str | None, operation: Callable[..., SyncResult]
    ) -> SignInWizard:
        def run_with_credentials(**options: object) -> None:
            self._add_source(partial(operation, **options), lambda: None)

        return SignInWizard(
            self._host,
            kind,
            api_url=api_url,
            environ=self._environ,
            create_sync_config=self._create_sync_config,
            run_operation=self._run_operation,
            on_finished=run_with_credentials,
        )

    def _add_source(
        self, operation: Callable[[SyncConfig], SyncResult], on_finished: Callable[[], object]
    ) -> None:
        def show_result(sync_result: SyncResult) -> None:
            on_finished()
            self._show_result(sync_result)

        self._run_operation(operation, show_result, use_subprocess=True)

    def _show_result(self, sync_result: SyncResult) -> None:
        self._host.show_toast(
            sync_result.error or f"{sync_result.format_summary()}.",
            title=sync_result.source_name,
            severity="error" if sync_result.error else "information",
        )

    def _run_operation[Result](
        self,
        operation: Callable[[SyncConfig], Result],
        on_success: Callable[[Result], object] | None = None,
        *,
        use_subprocess: bool = False,
    ) -> None:
        job = partial(run_sync_operation, operation)
        self._sync_worker.submit_call(
            lambda environment: run_job(environment, job, use_subprocess=use_subprocess),
            on_success,
            after_error=partial(reload_screens, self._host, ScreenId.SYNC),
        )
