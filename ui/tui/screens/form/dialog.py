"""The dialog around the form's fields: live preview, validation and saving."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import timedelta
from functools import partial
from typing import override

from textual import on
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.widgets import Input

from tactful.calendar_store.datetimes import get_elapsed_time
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import PRIORITY_VALUES, EditScope, EventDraft
from tactful.ui.presentation.events.event_text import format_event_time
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.selection import DraftInProgress
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.screens.completion.event_defaults import (
    EventDefaultsCache,
    EventDefaultsLoader,
    format_defaults_suffix,
)
from tactful.ui.tui.screens.completion.event_templates import (
    EventTemplateCache,
    EventTemplateLoader,
)
from tactful.ui.tui.screens.completion.guest_completion import GuestCompleter
from tactful.ui.tui.screens.dialogs.dialog import Dialog
from tactful.ui.tui.screens.dialogs.question import (
    QuestionDialog,
)
from tactful.ui.tui.screens.events.draft_preview import (
    format_overlap_warning,
    format_recurrence_preview,
)
from tactful.ui.tui.screens.form.calendar_choices import list_calendar_choices
from tactful.ui.tui.screens.form.completion import FormCompleter
from tactful.ui.tui.screens.form.completion_offers import CompletionOffers
from tactful.ui.tui.screens.form.confirmation import confirm_edit
from tactful.ui.tui.screens.form.defaults import FormDefaults
from tactful.ui.tui.screens.form.external_editor import edit_notes
from tactful.ui.tui.screens.form.field_panel import FieldPanel
from tactful.ui.tui.screens.form.model import (
    END_FIELDS,
    START_FIELDS,
    FieldError,
    FieldName,
    FormModel,
)
from tactful.ui.tui.widgets.key_hints import KeyHint
from tactful.ui.tui.widgets.text_block import TextBlock
lazy from tactful.calendar_store.queries.details import ItemDetails

type DraftSaver = Callable[[EventDraft, EditScope, Callable[[], None], Callable[[], None]], object]
"""Starts writing a draft. Calls its third argument on success, and its fourth on failure."""


class FormDialog(Dialog[None]):
    """Creates an item from `draft`, or edits the stored item `details`.

    It stays open until `save_draft` succeeds, so that a failed write loses no input.
    `record_error` receives the error of an invalid field that the user tried to save.
    `open_start_fields` are the parts of the start that a completion may replace.
    """

    SCREEN_ID = ScreenId.FORM
    ACTION_STATE_NAME = "Form"
    DEFAULT_CSS = """
    FormDialog #box { width: 80; height: 22; }
    FormDialog TextBlock { height: 2; }
    FormDialog #box > KeyHintBar { margin-top: 0; }
    """

    def __init__(
        self,
        config: DisplayConfig,
        state: CalendarState,
        draft: EventDraft,
        *,
        details: ItemDetails | None = None,
        has_explicit_duration: bool = True,
        open_start_fields: frozenset[FieldName] = frozenset(),
        environ: Mapping[str, str],
        save_draft: DraftSaver,
        load_event_defaults: EventDefaultsLoader,
        load_event_template: EventTemplateLoader,
        record_error: Callable[[TactError], object],
    ) -> None:
        verb = "Edit" if details else "New"
        super().__init__(config, f"{verb} {'to-do' if draft.is_todo else 'event'}")
        self._state = state
        self._initial_draft = draft
        self._item_details = details
        self._environ = environ
        self._save_draft = save_draft
        self._record_error = record_error
        self._edited_uid = details.ref.uid if details else ""
        self._series_start = details.series_start if details and details.is_recurring else None
        self._model = FormModel(draft, state, config.formatter, self._series_start)
        self._last_valid_draft = draft
        self._last_valid_duration: timedelta | None = None
        self._processed_texts = self._model.initial_texts
        self._is_saving = False

        calendar_names = list_calendar_choices(state, draft)
        self._defaults_cache = EventDefaultsCache(
            load_event_defaults, is_enabled=state.settings.learning, on_change=self._update_preview
        )
        self._form_defaults = FormDefaults(
            self._model,
            draft,
            calendar_names=calendar_names,
            has_explicit_duration=has_explicit_duration,
        )
        choices = {
            FieldName.CALENDAR: calendar_names,
            FieldName.ALL_DAY: ["no", "yes"],
            FieldName.PRIORITY: list(PRIORITY_VALUES),
        }
        self.field_panel = FieldPanel(
            config, self._model.initial_texts, choices, is_todo=draft.is_todo
        )
        is_completing = state.settings.learning and state.settings.suggestions
        self._offers = CompletionOffers(
            self.field_panel,
            title_completer=FormCompleter(
                self._model, self._form_defaults, config.formatter, open_start_fields
            ),
            guest_completer=GuestCompleter(state),
            template_cache=EventTemplateCache(
                load_event_template,
                is_enabled=is_completing and not details and not draft.is_todo,
                on_change=self._update_preview,
            ),
            defaults_cache=self._defaults_cache,
        )
        self._message_block = TextBlock(config)

    @override
    def compose_body(self) -> ComposeResult:
        yield self.field_panel
        yield self._message_block

    @override
    def on_mount(self) -> None:
        self._update_preview()

    @property
    @override
    def task_name(self) -> str:
        return "edit_event" if self._item_details else super().task_name

    @property
    @override
    def focus_state_name(self) -> str:
        if self.focused and self.field_panel.current_field == FieldName.NOTES:
            return "Notes"
        return super().focus_state_name

    @override
    def get_draft_in_progress(self) -> DraftInProgress:
        return DraftInProgress(draft=self._last_valid_draft, edited_uid=self._edited_uid)

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            "next_field": lambda: self._focus_adjacent_field(1),
            "previous_field": lambda: self._focus_adjacent_field(-1),
            "down": lambda: self._focus_adjacent_field(1),
            "up": lambda: self._focus_adjacent_field(-1),
            "next_value": self._complete_or_cycle_choice,
            "previous_value": lambda: self._cycle_choice(-1),
            "write_notes": self._edit_notes_externally,
            "save": self._submit_form,
            "close": self._cancel_form,
        }

    @override
    def list_key_hints(self) -> list[KeyHint]:
        completion_hints = [KeyHint("next_value", "complete")] if self._offers.completion else []
        return [*completion_hints, *super().list_key_hints()]

    @on(FieldPanel.FocusChanged)
    def _handle_focus_change(self) -> None:
        """Withdraw the completion when the focus leaves its field."""
        if self._offers.completion:
            self._update_preview()

    @on(Input.Changed)
    @on(FieldPanel.Changed)
    def _process_edits(self) -> None:
        """Update the preview. If only the start was edited, move the end to keep the duration."""
        texts = self.field_panel.texts
        edited_fields = {name for name in texts if texts[name] != self._processed_texts[name]}
        if not edited_fields:
            return
        self._form_defaults.mark_edited(edited_fields)
        is_start_edited = not edited_fields.isdisjoint(START_FIELDS)
        is_end_edited = not edited_fields.isdisjoint(END_FIELDS)
        if is_start_edited and not is_end_edited and self._last_valid_duration is not None:
            end_texts = self._model.format_end_for_duration(texts, self._last_valid_duration)
            self.field_panel.set_texts(end_texts)
        self._processed_texts = self.field_panel.texts
        self._update_preview()

    def _apply_defaults(self) -> None:
        """Fill in the defaults of a new event, unless an edit is unprocessed or a save runs."""
        panel = self.field_panel
        texts = panel.texts
        is_new_event = not self._item_details and not self._initial_draft.is_todo
        if not is_new_event or self._is_saving or texts != self._processed_texts:
            return
        defaults = self._defaults_cache.get_defaults(texts[FieldName.TITLE])
        panel.set_texts(self._form_defaults.compute_changes(defaults, texts, panel.current_field))
        self._processed_texts = panel.texts

    def _update_preview(self) -> None:
        if not self.is_attached:
            return  # The defaults can arrive after the dialog has closed.
        self._apply_defaults()
        texts = self.field_panel.texts
        try:
            start, end = self._model.parse_time_range(texts)
            self._last_valid_duration = get_elapsed_time(start, end) if start and end else None
            self._last_valid_draft = self._model.parse_draft(texts)
            self._preview_draft(self._last_valid_draft)
        except TactError as error:
            self._message_block.set_text(str(error))
        if self._offers.update_completion():
            self.redraw_key_hints()
        if self._offers.completion:
            key_label = self.config.keymap.get_key_label("next_value")
            self._message_block.set_text(f"{key_label} {self._offers.completion.preview}")

    def _preview_draft(self, draft: EventDraft) -> None:
        formatter = self.config.formatter
        defaults_suffix = format_defaults_suffix(self._form_defaults.applied_names)
        series_start = self._series_start if draft.rrule == self._initial_draft.rrule else None
        captions = {
            FieldName.ZONE: format_event_time(draft, formatter) + defaults_suffix,
            FieldName.RRULE: format_recurrence_preview(draft, series_start, formatter),
        }
        self.field_panel.set_captions(captions)
        overlap_warning = format_overlap_warning(self._state.reader, draft, self._edited_uid)
        self._message_block.set_text(overlap_warning, is_alert=True)

    async def _focus_adjacent_field(self, direction: int) -> None:
        self._process_edits()
        await self.field_panel.focus_adjacent_field(direction)

    def _complete_or_cycle_choice(self) -> None:
        self._process_edits()
        if self._offers.accept_completion():
            self._processed_texts = self.field_panel.texts
            self._update_preview()
        else:
            self._cycle_choice(1)

    def _cycle_choice(self, direction: int) -> None:
        if not self.field_panel.cycle_choice(direction):
            raise SkipAction  # The key moves the text cursor instead.

    def _edit_notes_externally(self) -> None:
        editor_error = None
        # `suspend` does not restore the terminal after an exception, so none may pass through it.
        with self.app.suspend():
            try:
                notes = edit_notes(self.field_panel.texts[FieldName.NOTES], self._environ)
            except TactError as error:
                editor_error = error
        if editor_error:
            raise editor_error
        self.field_panel.set_texts({FieldName.NOTES: notes})

    def _has_changes(self) -> bool:
        return self.field_panel.texts != self._model.initial_texts

    def _validate_form(self) -> EventDraft:
        """Return the draft, or raise `FieldError`. A stored item may stay untitled."""
        draft = self._model.parse_draft(self.field_panel.texts)
        is_title_required = not self._item_details or bool(self._initial_draft.title)
        if is_title_required and not draft.title:
            raise FieldError(FieldName.TITLE, "Enter a title.")
        return draft

    async def _submit_form(self) -> None:
        if self._is_saving:
            return
        self._process_edits()
        try:
            draft = self._validate_form()
        except FieldError as error:
            # Deferred, so that the error is recorded after the command that caused it.
            self.app.call_later(self._record_error, error)
            await self.field_panel.focus_field(error.field_name)
            self._message_block.set_text(str(error), is_alert=True)
            return
        if self._item_details and not self._has_changes():
            self.close_dialog()
            return
        if self._item_details is None:
            self._start_saving(draft, EditScope.ALL)
            return
        await confirm_edit(
            self,
            self._item_details,
            draft,
            self._state.reader.own_addresses,
            partial(self._start_saving, draft),
        )

    def _start_saving(self, draft: EventDraft, scope: EditScope) -> None:
        self._is_saving = True
        self._save_draft(draft, scope, self.close_dialog, self._handle_save_failure)

    def _handle_save_failure(self) -> None:
        self._is_saving = False

    def _cancel_form(self) -> Awaitable[None] | None:
        """Close the form, after a confirmation if that would discard input."""
        if self._is_saving:
            return None
        # A new item's initial title is input too: it was typed in the quick-add dialog.
        has_unsaved_title = not self._item_details and bool(self._initial_draft.title)
        if not has_unsaved_title and not self._has_changes():
            self.close_dialog()
            return None
        question = QuestionDialog[bool](
            self.config,
            "Not saved",
            "Leave without saving what you typed?",
            {"keep": None, "discard": True},
        )
        return self.open_dialog(question, lambda _: self.close_dialog())
