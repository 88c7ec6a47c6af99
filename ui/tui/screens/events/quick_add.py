"""The dialog that adds an item from a phrase, with a live preview of the parsed result."""

from collections.abc import Callable, Sequence
from copy import replace
from dataclasses import dataclass
from typing import override

from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.widgets.input import Selection

from tactful.assistant.prediction.event_templates import EventTemplate
from tactful.calendar_store.editing.calendars import resolve_destination_name
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import EventDraft
from tactful.calendar_store.phrases.parser import ParsedPhrase, parse_phrase
from tactful.ui.presentation.events.event_text import format_event_summary
from tactful.ui.presentation.events.invitation_text import format_guests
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
from tactful.ui.tui.screens.completion.guest_completion import GuestCompleter, GuestCompletion
from tactful.ui.tui.screens.completion.phrase_completion import (
    PhraseCompletion,
    apply_template,
    complete_phrase,
)
from tactful.ui.tui.screens.dialogs.dialog import Dialog
from tactful.ui.tui.screens.events.draft_preview import format_overlap_warning
from tactful.ui.tui.widgets.line_input import LineInput
from tactful.ui.tui.widgets.text_block import TextBlock

_EVENT_PLACEHOLDER = "Lunch with the team next Tue 1-2pm @Canteen"
_TODO_PLACEHOLDER = "Pay the rent by friday !high"
_SYNTAX_HINT = "Say what and when. @ marks a place, / a calendar, and + a guest."


@dataclass(frozen=True, slots=True, kw_only=True)
class QuickAddResult:
    """A draft to save, or to open in the form. `text` is the phrase as typed."""

    draft: EventDraft
    text: str
    should_open_form: bool
    has_explicit_duration: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class _ParsedInput:
    draft: EventDraft
    has_explicit_duration: bool = False
    default_names: Sequence[str] = ()


class QuickAddDialog(Dialog[QuickAddResult]):
    """`fallback_draft` selects event or to-do, and seeds the form if the phrase is invalid.

    `record_error` receives the parse error of a phrase that the user tried to save.
    """

    SCREEN_ID = ScreenId.QUICK_ADD
    ACTION_STATE_NAME = "QuickAdd"
    DEFAULT_CSS = """
    QuickAddDialog .preview { height: 4; }
    QuickAddDialog .guests, QuickAddDialog .overlap { height: 1; }
    """

    def __init__(
        self,
        config: DisplayConfig,
        state: CalendarState,
        fallback_draft: EventDraft,
        *,
        text: str = "",
        load_event_defaults: EventDefaultsLoader,
        load_event_template: EventTemplateLoader,
        record_error: Callable[[TactError], object],
    ) -> None:
        is_todo = fallback_draft.is_todo
        super().__init__(config, "Add a to-do" if is_todo else "Add an event")
        self._state = state
        self._fallback_draft = fallback_draft
        self._record_error = record_error
        self._defaults_cache = EventDefaultsCache(
            load_event_defaults, is_enabled=state.settings.learning, on_change=self._update_preview
        )
        self._template_cache = EventTemplateCache(
            load_event_template,
            is_enabled=state.settings.learning and state.settings.suggestions and not is_todo,
            on_change=self._update_preview,
        )
        self._accepted_template: EventTemplate | None = None
        self._accepted_prefix = ""
        self._previewed_text = text
        self.completion: PhraseCompletion | None = None
        """The completion that is on the screen."""
        self._guest_completer = None if is_todo else GuestCompleter(state)
        self._guest_completion: GuestCompletion | None = None
        placeholder = _TODO_PLACEHOLDER if is_todo else _EVENT_PLACEHOLDER
        self.text_input = LineInput(text, placeholder=placeholder, select_on_focus=False)
        self._preview_block = TextBlock(config, classes="preview")
        self._guests_block = TextBlock(config, classes="guests")
        self._overlap_block = TextBlock(config, classes="overlap")

    @override
    def compose_body(self) -> ComposeResult:
        yield self.text_input
        yield self._preview_block
        yield self._guests_block
        yield self._overlap_block

    @override
    def on_mount(self) -> None:
        self._update_preview()

    def on_input_changed(self) -> None:
        self._update_preview()

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            **({"accept_completion": self._accept_completion} if self._has_completion else {}),
            "submit": self._submit_phrase,
            "full_form": self._continue_in_form,
        }

    @override
    def is_command_offered(self, command_name: str) -> bool:
        if command_name == "accept_completion":
            return self._has_completion
        return super().is_command_offered(command_name)

    @override
    def get_draft_in_progress(self) -> DraftInProgress:
        return DraftInProgress(draft=self._parse_input_or_fall_back().draft)

    @property
    def _has_completion(self) -> bool:
        return bool(self.completion or self._guest_completion)

    def _parse_phrase(self, text: str) -> ParsedPhrase:
        state = self._state
        is_todo = self._fallback_draft.is_todo
        return parse_phrase(
            text,
            state.clock(),
            state.settings.date_order,
            is_todo=is_todo,
            clock_hours=state.settings.hours,
            working_days=state.settings.working_days,
        )

    def _parse_input(self, completion: PhraseCompletion | None = None) -> _ParsedInput:
        """Parse the phrase, resolve its calendar and apply the defaults, or raise `TactError`.

        With `completion`, return the result of accepting that.
        """
        state = self._state
        phrase = self._parse_phrase(completion.phrase if completion else self.text_input.value)
        draft = phrase.draft
        if draft.calendar:
            draft = replace(draft, calendar=state.reader.get_calendar(draft.calendar).name)
        if completion and completion.template.title:
            draft = apply_template(draft, completion.template)
            defaults = completion.template.defaults
        else:
            draft = self._apply_accepted_template(draft)
            defaults = self._defaults_cache.get_defaults(draft.title)
        draft, default_names = defaults.apply_to_draft(
            draft, has_explicit_duration=phrase.has_explicit_duration
        )
        return _ParsedInput(
            draft=draft,
            has_explicit_duration=phrase.has_explicit_duration,
            default_names=default_names,
        )

    def _parse_input_or_fall_back(self) -> _ParsedInput:
        try:
            return self._parse_input()
        except TactError:
            title = self.text_input.value.strip()
            draft = self._apply_accepted_template(replace(self._fallback_draft, title=title))
            return _ParsedInput(draft=draft)

    def _apply_accepted_template(self, draft: EventDraft) -> EventDraft:
        """Add what was accepted. Editing the title withdraws the acceptance."""
        if not self.text_input.value.startswith(self._accepted_prefix):
            self._accepted_template = None
        return apply_template(draft, self._accepted_template) if self._accepted_template else draft

    def _update_preview(self, *, is_alert: bool = False) -> None:
        if not self.is_attached:
            return  # The defaults can arrive after the dialog has closed.
        self._previewed_text = self.text_input.value
        self._update_completion()
        lines = [_SYNTAX_HINT]
        draft = self._apply_accepted_template(EventDraft(title=self.text_input.value))
        if self.text_input.value.strip():
            try:
                parsed_input = self._parse_input()
                draft = parsed_input.draft
                suffix = format_defaults_suffix(parsed_input.default_names)
                lines = [self._format_summary(draft) + suffix]
            except TactError as error:
                is_error_shown = is_alert or not self._has_completion
                lines = [self._format_parse_error(error)] if is_error_shown else []
        guests_text = format_guests(draft.attendees)
        key_label = self.config.keymap.get_key_label("accept_completion")
        if self._guest_completion:
            guests_text = f"{key_label} {self._guest_completion.preview}"
        if self.completion:
            offered_draft = self._build_offered_draft(self.completion)
            lines.append(f"{key_label} {self._format_summary(offered_draft)}")
            if offered_draft.attendees != draft.attendees:
                guests_text = f"{key_label} {format_guests(offered_draft.attendees)}"
            draft = draft if draft.start else offered_draft
        self._preview_block.set_text("\n".join(lines), is_alert=is_alert)
        self._guests_block.set_text(guests_text)
        overlap_warning = format_overlap_warning(self._state.reader, draft)
        self._overlap_block.set_text(overlap_warning, is_alert=True)

    def _update_completion(self) -> None:
        had_completion = self._has_completion
        if self._guest_completer:
            self._guest_completion = self._guest_completer.complete_phrase(self.text_input.value)
        self.completion = None if self._guest_completion else self._find_completion()
        completion = self.completion or self._guest_completion
        self.text_input.set_ghost_text(completion.ghost_text if completion else "")
        if had_completion != self._has_completion:
            self.redraw_key_hints()

    def _find_completion(self) -> PhraseCompletion | None:
        """Return None if accepting would change nothing, or no key accepts."""
        text = self.text_input.value
        template = self._template_cache.get_template(text)
        if template is None or not self.config.keymap.get_key_label("accept_completion"):
            return None
        completion = complete_phrase(
            text, template, lambda phrase: self._parse_phrase(phrase).draft, self.config.formatter
        )
        if completion is None or completion.ghost_text:
            return completion
        draft = self._parse_input_or_fall_back().draft
        return completion if apply_template(draft, template) != draft else None

    def _build_offered_draft(self, completion: PhraseCompletion) -> EventDraft:
        try:
            return self._parse_input(completion).draft
        except TactError:  # The user still has to type a date.
            template = completion.template
            draft = EventDraft(title=template.title, calendar=template.defaults.calendar)
            return apply_template(draft, template)

    def _accept_completion(self) -> None:
        """Select the guessed day and time, so that typing replaces them."""
        if self._previewed_text != self.text_input.value:
            self._update_completion()
        if self._guest_completion and self.text_input.is_appending:
            self.text_input.value = self._guest_completion.text
            self.text_input.selection = Selection.cursor(len(self.text_input.value))
            self._update_preview()
            return
        completion = self.completion
        if completion is None or not self.text_input.is_appending:
            raise SkipAction  # The key moves the text cursor instead.
        template = completion.template
        if not template.is_partial:
            self._accepted_template = template
            self._accepted_prefix = completion.text[: len(template.title)]
            self._defaults_cache.set_defaults(template.title, template.defaults)
        self.text_input.value = completion.phrase
        self.text_input.selection = Selection(len(completion.text), len(completion.phrase))
        self._update_preview()

    def _format_summary(self, draft: EventDraft) -> str:
        default_name = self._state.settings.default_calendar
        name = resolve_destination_name(self._state.calendars, draft, default_name)
        return format_event_summary(replace(draft, calendar=name), self.config.formatter)

    def _format_parse_error(self, error: TactError) -> str:
        start = self._fallback_draft.start
        key_label = self.config.keymap.get_key_label("full_form")
        if not start or not key_label:
            return str(error)
        start_text = self.config.formatter.format_datetime(start)
        return f"{error}\nOr {key_label} opens the form at {start_text}."

    def _submit_phrase(self) -> None:
        try:
            parsed_input = self._parse_input()
        except TactError as error:
            # Deferred, so that the error is recorded after the command that caused it, and the
            # alert is drawn after the preview of any key that is still queued.
            if self.text_input.value.strip():
                self.app.call_later(self._record_error, error)
            self.call_later(self._update_preview, is_alert=True)
        else:
            self._close_with_draft(parsed_input, should_open_form=False)

    def _continue_in_form(self) -> None:
        self._close_with_draft(self._parse_input_or_fall_back(), should_open_form=True)

    def _close_with_draft(self, parsed_input: _ParsedInput, *, should_open_form: bool) -> None:
        quick_add_result = QuickAddResult(
            draft=parsed_input.draft,
            text=self.text_input.value,
            should_open_form=should_open_form,
            has_explicit_duration=parsed_input.has_explicit_duration,
        )
        self.close_dialog(quick_add_result)
