"""Completes the form of a new event from an `EventTemplate`."""

from dataclasses import dataclass

from tactful.assistant.prediction.event_templates import EventTemplate
from tactful.calendar_store.datetimes import DateFormatter, get_elapsed_time
from tactful.calendar_store.errors import TactError
from tactful.ui.presentation.events.event_text import format_event_attributes
from tactful.ui.presentation.events.invitation_text import format_guests
from tactful.ui.tui.screens.completion.event_templates import find_title_suffix
from tactful.ui.tui.screens.form.defaults import FormDefaults
from tactful.ui.tui.screens.form.field_text import format_attendees
from tactful.ui.tui.screens.form.model import (
    END_FIELDS,
    START_FIELDS,
    FieldName,
    FieldTexts,
    FormModel,
    is_all_day,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class FormCompletion:
    """The field texts that acceptance sets. The template's defaults then follow from the title."""

    template: EventTemplate
    changes: FieldTexts
    ghost_text: str
    preview: str


class FormCompleter:
    """Fills only the fields that the user has not set. `open_start_fields` start out unset."""

    def __init__(
        self,
        model: FormModel,
        defaults: FormDefaults,
        formatter: DateFormatter,
        open_start_fields: frozenset[FieldName],
    ) -> None:
        self._model = model
        self._defaults = defaults
        self._formatter = formatter
        self._open_start_fields = open_start_fields

    def complete_form(self, texts: FieldTexts, template: EventTemplate) -> FormCompletion | None:
        """Return None if `template` does not apply to the title in `texts`, or changes nothing."""
        title_suffix = find_title_suffix(texts[FieldName.TITLE], template.title)
        if title_suffix is None:
            return None
        if template.is_partial and not title_suffix:
            return None
        changes = {FieldName.TITLE: f"{template.title} " if template.is_partial else template.title}
        for field_name, text in (
            (FieldName.LOCATION, template.location),
            (FieldName.ATTENDEES, format_attendees(template.attendees)),
        ):
            if text and not texts[field_name] and not self._defaults.is_edited(field_name):
                changes[field_name] = text
        try:
            changes.update(self._compute_schedule_changes(texts, template))
            completed_texts = {**texts, **changes}
            default_texts = self._defaults.preview_changes(template.defaults, completed_texts)
            draft = self._model.parse_draft({**completed_texts, **default_texts})
        except TactError:
            return None
        if completed_texts == texts:
            return None
        # The title is already visible, and the guests must not be truncated away.
        summary = format_event_attributes(draft, self._formatter)
        guests_text = format_guests(draft.attendees) if FieldName.ATTENDEES in changes else ""
        return FormCompletion(
            template=template,
            changes=changes,
            ghost_text=title_suffix,
            preview=" · ".join(filter(None, [guests_text, summary])),
        )

    def _compute_schedule_changes(self, texts: FieldTexts, template: EventTemplate) -> FieldTexts:
        """Move the event to its usual day and time, unless the user has set any of its times."""
        is_edited = any(map(self._defaults.is_edited, (*START_FIELDS, *END_FIELDS)))
        if is_edited or is_all_day(texts) or template.start_time is None:
            return {}
        inferred_default_texts = {
            FieldName.START_TIME: self._formatter.format_time(template.start_time),
            FieldName.START_DAY: template.day.isoformat() if template.day else "",
        }
        changes = {
            name: inferred_default_texts[name]
            for name in self._open_start_fields
            if inferred_default_texts[name]
        }
        start, end = self._model.parse_time_range(texts)
        if not changes or start is None or end is None:
            return {}
        duration = get_elapsed_time(start, end)
        return {**changes, **self._model.format_end_for_duration({**texts, **changes}, duration)}
