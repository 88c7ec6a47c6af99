"""What a screen reports about the item that the user is working on."""

from typing import NamedTuple, Self

from tactful.calendar_store.models import ItemRef, Occurrence, ParticipationStatus
lazy from tactful.calendar_store.models import EventDraft
lazy from tactful.calendar_store.queries.details import ItemDetails

# A named tuple evaluates its field annotations, which would resolve the lazy import.
type _EventDraft = EventDraft


class SelectedItem(NamedTuple):
    """The stored event or to-do that a screen shows or has selected."""

    ref: ItemRef
    title: str
    is_todo: bool
    needs_reply: bool = False

    @classmethod
    def from_occurrence(cls, occurrence: Occurrence) -> Self:
        return cls(ref=occurrence.ref, title=occurrence.title, is_todo=occurrence.is_todo)

    @classmethod
    def from_details(cls, item_details: ItemDetails) -> Self:
        return cls(
            ref=item_details.ref,
            title=item_details.draft.title,
            is_todo=item_details.draft.is_todo,
            needs_reply=item_details.own_participation == ParticipationStatus.NEEDS_ACTION,
        )


class DraftInProgress(NamedTuple):
    """The draft that is being typed. `edited_uid` is empty for a new item."""

    draft: _EventDraft
    edited_uid: str = ""
