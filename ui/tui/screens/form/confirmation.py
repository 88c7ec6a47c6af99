"""The questions that the form asks before it saves an edit."""

from collections.abc import Callable, Collection

from tactful.calendar_store.models import EditScope, EventDraft
from tactful.ui.tui.screens.dialogs.dialog import Dialog
from tactful.ui.tui.screens.dialogs.question import create_organizer_question, create_scope_question
lazy from tactful.calendar_store.queries.details import ItemDetails


async def confirm_edit(
    form: Dialog[None],
    details: ItemDetails,
    draft: EventDraft,
    own_addresses: Collection[str],
    on_confirmed: Callable[[EditScope], object],
) -> None:
    """Warn about someone else's meeting, and then ask for the scope in a series."""

    async def ask_scope() -> None:
        scopes = list(EditScope)
        if draft.rrule != details.draft.rrule or draft.calendar != details.draft.calendar:
            scopes.remove(EditScope.THIS)  # An occurrence has no RRULE or calendar of its own.
        question = create_scope_question(form.config, "Change", details, scopes)
        if question is None:
            on_confirmed(EditScope.ALL)
        else:
            await form.open_dialog(question, on_confirmed)

    warning = create_organizer_question(form.config, details, draft, own_addresses)
    if warning is None:
        await ask_scope()
    else:
        await form.open_dialog(warning, lambda _: ask_scope())
