"""Importing and exporting calendar files."""

from functools import partial
from pathlib import Path

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import format_count, quote_text
from tactful.ui.jobs.calendar import export_calendar, import_path
from tactful.ui.jobs.runner import SUBPROCESS_ITEM_THRESHOLD, run_job
from tactful.ui.tui.controllers.calendar.own_address import OwnAddressSaver
from tactful.ui.tui.controllers.host import DEFAULT_TOAST_SECONDS, ControllerHost
from tactful.ui.tui.controllers.resources import EditorWorker, EnvironmentGetter
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.calendar_store.transfer.report import ImportReport
lazy from tactful.ui.presentation.import_text import format_import_notes
lazy from tactful.ui.tui.screens.dialogs.path_prompt import PathPromptDialog
lazy from tactful.ui.tui.screens.dialogs.picker import PickerDialog

_MAX_LISTED_COUNT = 3
_ZIPPED_BYTES_PER_EVENT = 50


class TransferController:
    """Runs imports and exports in order with edits, in a subprocess if they involve many items."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        editor_worker: EditorWorker,
        get_environment: EnvironmentGetter,
        address_saver: OwnAddressSaver,
    ) -> None:
        self._host = host
        self._state = state
        self._editor_worker = editor_worker
        self._get_environment = get_environment
        self._address_saver = address_saver

    def get_command_handlers(self) -> CommandHandlers:
        return {"import_file": self._ask_import_path, "export_file": self.ask_export_path}

    async def _ask_import_path(self) -> None:
        hint = "An .ics file, a .zip as Google Calendar exports it, or a directory."
        prompt = PathPromptDialog(
            self._host.display_config, "Import", hint, validator=_require_existing_path
        )
        await self._host.push_screen(prompt, self._start_import)
        self._editor_worker.preload_resource()

    def _start_import(self, path: Path, *, accept_organizer: bool = False) -> None:
        self._host.set_badge("calendars", f"Reading {path.name}")
        self._editor_worker.submit_call(
            lambda _: self._run_import(path, accept_organizer=accept_organizer),
            partial(self._finish_import, path),
        )

    def _run_import(self, path: Path, *, accept_organizer: bool) -> ImportReport:
        def show_progress(done_count: int, total_count: int) -> None:
            text = f"Importing {done_count:,} of {total_count:,}"
            self._schedule_badge_update(text if done_count < total_count else "")

        try:
            return run_job(
                self._get_environment(),
                partial(import_path, path, accept_organizer=accept_organizer),
                use_subprocess=_is_large_input(path),
                on_progress=show_progress,
            )
        finally:
            self._schedule_badge_update("")

    def _schedule_badge_update(self, text: str) -> None:
        self._host.schedule_call(partial(self._host.set_badge, "calendars", text))

    async def _finish_import(self, path: Path, report: ImportReport) -> None:
        if report.item_count or report.warnings or not report.organizer_changes:
            self._show_import_report(report)
        for address in report.inferred_addresses:
            self._address_saver.save_address(address)
        if report.organizer_changes:
            await self._ask_organizer_consent(path, report.organizer_changes)
        elif report.candidate_addresses:
            await self._address_saver.ask_address(report.candidate_addresses)

    async def _ask_organizer_consent(self, path: Path, changes: list[str]) -> None:
        def apply_answer(is_accepted: bool) -> None:
            if is_accepted:
                self._start_import(path, accept_organizer=True)

        description = "\n".join(f"Skipped: {change}." for change in changes[:_MAX_LISTED_COUNT])
        choices = {
            "Keep the current version": False,
            f"Apply {format_count(len(changes), 'change')}": True,
        }
        picker = PickerDialog(
            self._host.display_config, "Accept another organizer?", description, choices
        )
        await self._host.push_screen(picker, apply_answer)

    def _show_import_report(self, report: ImportReport) -> None:
        lines = [report.format_summary()]
        lines += [f"{warning}." for warning in report.warnings[:_MAX_LISTED_COUNT]]
        lines += format_import_notes(report, _MAX_LISTED_COUNT)
        if len(report.warnings) > _MAX_LISTED_COUNT:
            lines.append("Run `tact import` for the full list.")
        self._host.show_toast(
            "\n".join(lines),
            title="Import",
            severity="warning" if report.warnings else "information",
            timeout_seconds=DEFAULT_TOAST_SECONDS * len(lines),
        )

    async def ask_export_path(self, calendar_name: str | None = None) -> None:
        """Ask for a file name, and export `calendar_name` to it, or all calendars if None."""
        subject = f"“{calendar_name}”" if calendar_name else "all your calendars"
        prompt = PathPromptDialog(
            self._host.display_config,
            "Export",
            f"A new file for {subject}.",
            validator=_require_new_path,
            text=f"~/calendar-{self._state.now:%F}.ics",
        )
        await self._host.push_screen(prompt, partial(self._start_export, calendar_name))

    def _start_export(self, calendar_name: str | None, path: Path) -> None:
        job = partial(export_calendar, path, calendar_name)
        item_count = sum(self._state.reader.count_items_by_calendar().values())
        use_subprocess = item_count > SUBPROCESS_ITEM_THRESHOLD
        self._editor_worker.submit_call(
            lambda _: run_job(self._get_environment(), job, use_subprocess=use_subprocess),
            lambda _: self._host.show_toast(f"Exported to {path}"),
        )


def _is_large_input(path: Path) -> bool:
    """Whether `path` can hold more than `SUBPROCESS_ITEM_THRESHOLD` events."""
    max_size_bytes = SUBPROCESS_ITEM_THRESHOLD * _ZIPPED_BYTES_PER_EVENT
    return path.is_dir() or path.stat().st_size > max_size_bytes


def _require_existing_path(path: Path) -> None:
    if not path.exists():
        raise TactError(f"No such file or directory {quote_text(str(path))}.")


def _require_new_path(path: Path) -> None:
    if path.exists():
        raise TactError(f"File {quote_text(str(path))} already exists. Choose another name.")
