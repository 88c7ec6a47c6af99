"""Editing the private reminders and note of an event in a feed."""

from collections.abc import Awaitable
from datetime import timedelta
from functools import partial

from tactful.calendar_store.queries.details import ItemDetails
from tactful.ui.presentation.events.event_text import format_lead_time
from tactful.ui.tui.controllers.calendar.selection import show_undoable_status
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import EditorWorker
from tactful.ui.tui.screens.dialogs.prompt import PromptDialog
from tactful.ui.tui.screens.form.field_text import parse_alarms
lazy from tactful.calendar_store.editing.annotations import annotate_item


def prompt_for_annotation(
    host: ControllerHost, editor_worker: EditorWorker, item_details: ItemDetails
) -> Awaitable[object]:
    """Prompt for the reminders, then for the notes, and save all."""
    config = host.display_config
    subject = "every occurrence" if item_details.is_recurring else "this event"
    subjects_by_id = {"": subject}
    if item_details.is_recurring and item_details.ref.recurrence_id:
        subjects_by_id = {item_details.ref.recurrence_id: "this occurrence", **subjects_by_id}

    def save_annotation(lead_times: tuple[timedelta, ...], notes: dict[str, str]) -> None:
        editor_worker.submit_call(
            lambda editor: annotate_item(
                editor.store, item_details.ref, notes=notes, lead_times=lead_times
            ),
            lambda _: show_undoable_status(host, f"Saved {item_details.draft.title}"),
        )

    def prompt_for_note(
        recurrence_ids: list[str], notes: dict[str, str], lead_times: tuple[timedelta, ...]
    ) -> Awaitable[object] | None:
        if not recurrence_ids:
            save_annotation(lead_times, notes)
            return None
        recurrence_id, *remaining_ids = recurrence_ids
        # The prompt has one line, and must not flatten a note that the user leaves as it is.
        note_line = " ".join(item_details.annotation.get_note(recurrence_id).split())

        def use_note(text: str) -> Awaitable[object] | None:
            changes = {} if text == note_line else {recurrence_id: text}
            return prompt_for_note(remaining_ids, notes | changes, lead_times)

        hint = f"A note on {subjects_by_id[recurrence_id]}, which stays on this computer."
        prompt = PromptDialog(config, "Private note", hint, parser=str, text=note_line)
        return host.push_screen(prompt, use_note)

    reminder_prompt = PromptDialog(
        config,
        "Private reminders",
        f"The calendar is read-only, but you can add reminders to {subject}, like: 1h, 5m",
        parser=lambda text: parse_alarms(text, (), config.formatter)[0],
        text=", ".join(map(format_lead_time, item_details.annotation.lead_times)),
    )
    return host.push_screen(reminder_prompt, partial(prompt_for_note, list(subjects_by_id), {}))
