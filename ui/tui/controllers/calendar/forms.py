"""Adding and editing items in the quick-add dialog and the form."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import partial

from tactful.calendar_store.datetimes import add_elapsed_time
from tactful.calendar_store.models import EditScope, EventDraft, ItemRef
from tactful.ui.tui.controllers.assistant.prediction import PredictionController
from tactful.ui.tui.controllers.calendar.selection import (
    close_details_dialog,
    load_selected_details,
    require_writable_calendar,
)
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import EditorWorker
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.calendar_store.editing.editor import CalendarEditor
lazy from tactful.calendar_store.queries.details import ItemDetails
lazy from tactful.ui.presentation.events.event_text import format_event_summary
lazy from tactful.ui.tui.controllers.calendar.annotations import prompt_for_annotation
lazy from tactful.ui.tui.screens.events.quick_add import QuickAddDialog, QuickAddResult
lazy from tactful.ui.tui.screens.form.dialog import FormDialog
lazy from tactful.ui.tui.screens.form.model import START_FIELDS, FieldName

_DEFAULT_EVENT_DURATION = timedelta(hours=1)


class FormController:
    """Opens the dialogs that produce drafts, and saves those drafts.

    The editor's libraries are loaded while the user types.
    """

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        editor_worker: EditorWorker,
        prediction: PredictionController,
        environ: Mapping[str, str],
    ) -> None:
        self._host = host
        self._state = state
        self._editor_worker = editor_worker
        self._prediction = prediction
        self._environ = environ

    def get_command_handlers(self) -> CommandHandlers:
        return {
            "add": lambda: self._open_quick_add(self._create_draft_at_cursor()),
            "add_todo": lambda: self._open_quick_add(EventDraft(title="", is_todo=True)),
            "new_event": self._open_new_event_form,
            "edit": self._edit_selected_item,
        }

    async def open_form_at_cursor(self) -> None:
        await self.open_form(self._create_draft_at_cursor(), has_explicit_duration=False)

    async def _open_new_event_form(self) -> None:
        """Open the form. A cursor that the user moved to another day keeps that day."""
        is_on_today = self._state.cursor_day == self._state.now.date()
        await self.open_form(
            self._create_draft_at_cursor(),
            has_explicit_duration=False,
            open_start_fields=frozenset(START_FIELDS if is_on_today else [START_FIELDS.time]),
        )

    async def open_form(
        self,
        draft: EventDraft,
        *,
        details: ItemDetails | None = None,
        has_explicit_duration: bool = True,
        open_start_fields: frozenset[FieldName] = frozenset(),
    ) -> None:
        """Open the form on `draft`. Saving edits the item of `details`, or else adds one."""
        form = FormDialog(
            self._host.display_config,
            self._state,
            draft,
            details=details,
            has_explicit_duration=has_explicit_duration,
            open_start_fields=open_start_fields,
            environ=self._environ,
            save_draft=partial(self._save_form_draft, details),
            load_event_defaults=self._prediction.load_event_defaults,
            load_event_template=self._prediction.load_event_template,
            record_error=self._prediction.record_error,
        )
        await self._host.push_screen(form)
        self._editor_worker.preload_resource()

    def _create_draft_at_cursor(self) -> EventDraft:
        start = self._state.get_cursor_time()
        return EventDraft(
            title="", start=start, end=add_elapsed_time(start, _DEFAULT_EVENT_DURATION)
        )

    async def _edit_selected_item(self) -> None:
        details = load_selected_details(self._host, self._state)
        if self._state.reader.get_feed_host(details.ref.calendar):
            close_details_dialog(self._host)
            await prompt_for_annotation(self._host, self._editor_worker, details)
            return
        require_writable_calendar(self._state, details.ref.calendar)
        close_details_dialog(self._host)
        await self.open_form(details.draft, details=details)

    def _save_form_draft(
        self,
        details: ItemDetails | None,
        draft: EventDraft,
        scope: EditScope,
        on_saved: Callable[[], None],
        on_failed: Callable[[], None],
    ) -> None:
        warnings: list[str] = []

        def write_draft(editor: CalendarEditor) -> ItemRef:
            if details is None:
                return editor.add_item(draft)
            return editor.edit_item(details.ref, draft, scope, details.draft, warnings.append)

        def show_saved_item(ref: ItemRef) -> None:
            on_saved()
            self._state.select_item(ref, draft.start)
            self._host.show_status(". ".join([f"Saved {draft.title}", *warnings]))

        self._editor_worker.submit_call(write_draft, show_saved_item, after_error=on_failed)

    async def _open_quick_add(self, fallback_draft: EventDraft, text: str = "") -> None:
        dialog = QuickAddDialog(
            self._host.display_config,
            self._state,
            fallback_draft,
            text=text,
            load_event_defaults=self._prediction.load_event_defaults,
            load_event_template=self._prediction.load_event_template,
            record_error=self._prediction.record_error,
        )
        await self._host.push_screen(dialog, partial(self._handle_quick_add_result, fallback_draft))
        self._editor_worker.preload_resource()

    async def _handle_quick_add_result(
        self, fallback_draft: EventDraft, quick_add_result: QuickAddResult
    ) -> None:
        draft = quick_add_result.draft
        if quick_add_result.should_open_form:
            await self.open_form(
                draft, has_explicit_duration=quick_add_result.has_explicit_duration
            )
            return

        def show_added_item(ref: ItemRef) -> None:
            self._state.select_item(ref, draft.start)
            summary = format_event_summary(draft, self._host.display_config.formatter)
            self._host.show_status(f"Added {summary}")

        # After a failure the dialog reopens, so that the typed text is not lost.
        self._editor_worker.submit_call(
            lambda editor: editor.add_item(draft),
            show_added_item,
            after_error=partial(self._open_quick_add, fallback_draft, quick_add_result.text),
        )
