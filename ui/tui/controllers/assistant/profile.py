"""The operations of the profile dialog."""

from collections.abc import Callable
from pathlib import Path

from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import AssistantWorker
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.assistant.delivery.forecasts.advisor import open_advisor
lazy from tactful.assistant.profile.exporter import export_profile
lazy from tactful.assistant.profile.models import ExportFormat, ProfileRule, RuleDraft
lazy from tactful.assistant.profile.statistics import list_weekly_statistics
lazy from tactful.assistant.services import AssistantServices
lazy from tactful.calendar_store.filesystem import create_private_file
lazy from tactful.profiling.interruptions.experience import Experience
lazy from tactful.ui.presentation.rule_text import format_preview
lazy from tactful.ui.tui.screens.assistant.profile import ProfileDialog, ProfileSummary

_PLOTTED_WEEK_COUNT = 17


class ProfileController:
    """Reads and changes the profile. One worker runs both, so a reload follows each change."""

    def __init__(
        self, host: ControllerHost, state: CalendarState, assistant_worker: AssistantWorker
    ) -> None:
        self._host = host
        self._state = state
        self._assistant_worker = assistant_worker

    def get_command_handlers(self) -> CommandHandlers:
        return {"profile": self._open_dialog}

    async def _open_dialog(self) -> None:
        dialog = ProfileDialog(
            self._host.display_config,
            self._state,
            load_profile=self._load_profile,
            load_evidence=self._load_evidence,
            load_preview=self._load_preview,
            save_rule=self._save_rule,
            delete_rule=self._delete_rule,
            set_learning_paused=self._set_learning_paused,
            export_profile=self._export_profile,
        )
        await self._host.push_screen(dialog)

    def _load_profile(self, on_loaded: Callable[[ProfileSummary], object]) -> None:
        def read_summary(services: AssistantServices) -> ProfileSummary:
            return ProfileSummary(
                rules=services.profile.list_rules(),
                weekly_statistics=list_weekly_statistics(services.database, _PLOTTED_WEEK_COUNT),
                is_learning_paused=services.state.is_learning_paused(),
            )

        self._assistant_worker.submit_call(read_summary, on_loaded)

    def _load_evidence(
        self, rule: ProfileRule, on_loaded: Callable[[list[Experience]], object]
    ) -> None:
        self._assistant_worker.submit_call(
            lambda services: services.profile.list_evidence(rule), on_loaded
        )

    def _load_preview(self, draft: RuleDraft, on_loaded: Callable[[str], object]) -> None:
        formatter = self._host.display_config.formatter

        def describe_effect(services: AssistantServices) -> str:
            with open_advisor(services.profile, formatter) as advisor:
                return "\n".join(format_preview(advisor.preview_rule(draft), formatter))

        self._assistant_worker.submit_call(describe_effect, on_loaded)

    def _save_rule(self, draft: RuleDraft, replaced_rule: ProfileRule | None) -> None:
        self._assistant_worker.submit_call(
            lambda services: services.profile.add_rule(
                draft.conditions, draft.modality, replaced_rule, is_always=draft.is_always
            )
        )

    def _delete_rule(self, rule: ProfileRule) -> None:
        self._assistant_worker.submit_call(lambda services: services.profile.delete_rule(rule))

    def _set_learning_paused(self, is_paused: bool) -> None:
        self._assistant_worker.submit_call(
            lambda services: services.state.set_learning_paused(is_paused)
        )

    def _export_profile(self, path: Path, export_format: ExportFormat) -> None:
        def write_file(services: AssistantServices) -> None:
            create_private_file(path, export_profile(services.profile, export_format).encode())

        self._assistant_worker.submit_call(
            write_file, lambda _: self._host.show_toast(f"Exported to {path}")
        )
