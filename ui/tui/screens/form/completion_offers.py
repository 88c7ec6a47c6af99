"""Offers the completion of the form's current field, and applies it."""

from tactful.ui.tui.screens.completion.event_defaults import EventDefaultsCache
from tactful.ui.tui.screens.completion.event_templates import EventTemplateCache
from tactful.ui.tui.screens.completion.guest_completion import GuestCompleter, GuestCompletion
from tactful.ui.tui.screens.form.completion import FormCompleter, FormCompletion
from tactful.ui.tui.screens.form.field_panel import FieldPanel
from tactful.ui.tui.screens.form.field_text import format_attendee
from tactful.ui.tui.screens.form.model import FieldName


class CompletionOffers:
    """Completes the title, with the rest of an earlier event, and the guests."""

    def __init__(
        self,
        panel: FieldPanel,
        *,
        title_completer: FormCompleter,
        guest_completer: GuestCompleter,
        template_cache: EventTemplateCache,
        defaults_cache: EventDefaultsCache,
    ) -> None:
        self._panel = panel
        self._title_completer = title_completer
        self._guest_completer = guest_completer
        self._template_cache = template_cache
        self._defaults_cache = defaults_cache
        self.completion: FormCompletion | GuestCompletion | None = None
        """The completion that is on the screen."""

    def update_completion(self) -> bool:
        """Show the completion of the current text. Return whether it is another one."""
        completion = self._find_completion()
        if completion == self.completion:
            return False
        self.completion = completion
        self._panel.set_ghost_text(completion.ghost_text if completion else "")
        return True

    def accept_completion(self) -> bool:
        """Return False if there is none, or if the cursor is not at the end of the field."""
        completion = self.completion
        if completion is None or not self._panel.is_appending:
            return False
        if isinstance(completion, GuestCompletion):
            self._panel.set_texts({FieldName.ATTENDEES: completion.text})
        else:
            template = completion.template
            self._defaults_cache.set_defaults(template.title, template.defaults)
            self._panel.set_texts(completion.changes)
        self._panel.move_cursor_to_end()
        return True

    def _find_completion(self) -> FormCompletion | GuestCompletion | None:
        texts = self._panel.texts
        if self._panel.current_field == FieldName.ATTENDEES:
            return self._guest_completer.complete_list(texts[FieldName.ATTENDEES], format_attendee)
        if self._panel.current_field != FieldName.TITLE:
            return None
        template = self._template_cache.get_template(texts[FieldName.TITLE])
        return self._title_completer.complete_form(texts, template) if template else None
