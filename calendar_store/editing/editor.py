"""The user's changes to events, to-dos and calendars. Each is one undoable transaction."""

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple
from uuid import uuid4

from tactful.calendar_store.calendar_names import (
    require_calendar,
    sanitize_calendar_name,
    select_default_calendar_name,
)
from tactful.calendar_store.editing.calendars import (
    create_calendar,
    get_draft_kind,
    get_or_create_default_calendar,
    require_supported_kind,
    require_writable,
    save_calendar_settings,
)
from tactful.calendar_store.editing.config import EditorConfig
from tactful.calendar_store.editing.mail_queue import queue_mail
from tactful.calendar_store.editing.source_limits import check_move_limits, check_source_limits
from tactful.calendar_store.errors import InvalidItemError, TactError
from tactful.calendar_store.events.drafts import TIME_FIELDS, extract_draft, find_changed_fields
from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.events.revisions import (
    create_item,
    duplicate_instance,
    remove_instances,
    revise_item,
    stamp_revision,
)
from tactful.calendar_store.ical.attendees import has_other_organizer
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.models import (
    Calendar,
    EditScope,
    EventDraft,
    ItemKind,
    ItemRef,
    ParticipationStatus,
)
from tactful.calendar_store.storage.store import CalendarStore
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.storage.versions import ItemVersion, LocalChange
from tactful.calendar_store.text import format_count, quote_text, sanitize_text
lazy from tactful.calendar_store.editing.organizer import add_missing_organizer, transfer_organizer
lazy from tactful.calendar_store.editing.todo_blocks import (
    can_store_blocks,
    create_block,
    list_release_changes,
    move_block,
    require_unchanged_blocks,
)
lazy from tactful.calendar_store.events import itip
lazy from tactful.calendar_store.events.annotations import extract_annotation, replace_annotation
lazy from tactful.calendar_store.events.attendee_edits import (
    make_organizer_error,
    revise_following_alarms,
    would_split_invitation,
)
lazy from tactful.calendar_store.events.todo_blocks import BlockChange
lazy from tactful.calendar_store.events.todos import set_todo_completion
lazy from tactful.calendar_store.ical.serializer import serialize_calendar
lazy from tactful.calendar_store.storage.undo import UndoDirection


class _EditTarget(NamedTuple):
    """A stored item, as read inside the transaction that changes it."""

    calendar: Calendar
    version: ItemVersion
    item: Item


class CalendarEditor:
    """Thread-safe. If a method raises `TactError`, nothing has changed."""

    def __init__(self, store: CalendarStore, config: EditorConfig) -> None:
        self.store = store
        self.config = config

    def close(self) -> None:
        self.store.close()

    def add_item(self, draft: EventDraft) -> ItemRef:
        with self.store.begin_transaction(f"Add {sanitize_text(draft.title)}") as transaction:
            calendar = self._resolve_destination(transaction, draft.calendar, get_draft_kind(draft))
            item = create_item(draft, transaction.now)
            self._save_item(transaction, calendar, item, None)
        return ItemRef(calendar=calendar.name, uid=item.uid)

    def edit_item(
        self,
        ref: ItemRef,
        draft: EventDraft,
        scope: EditScope = EditScope.ALL,
        original_draft: EventDraft | None = None,
        on_warning: Callable[[str], object] | None = None,
    ) -> ItemRef:
        """Apply the fields in which `draft` differs from `original_draft` or the stored item.

        Return the item that contains the change, which is a new item if the series was split.
        `on_warning` is called after the commit if a new rule removed edited occurrences.
        """
        with self._begin_edit(ref, "Edit") as (transaction, target):
            instance = RecurrenceSet(target.item).find_instance(ref.recurrence_id)
            stored_draft = extract_draft(
                target.item, instance, target.calendar.name, is_whole_item=not ref.recurrence_id
            )
            draft = copy.replace(draft, calendar=draft.calendar or stored_draft.calendar)
            changed_fields = find_changed_fields(original_draft or stored_draft, draft)
            if not changed_fields:
                return ref
            if changed_fields & TIME_FIELDS:
                changed_fields |= TIME_FIELDS
            changes = {field_name: getattr(draft, field_name) for field_name in changed_fields}
            merged_draft = copy.replace(stored_draft, **changes)
            destination = target.calendar
            if merged_draft.calendar != destination.name:
                destination = self._resolve_destination(
                    transaction, merged_draft.calendar, target.item.kind
                )
            override_count = len(target.item.overrides)
            if instance and self._would_split_invitation(transaction, target.item, ref, scope):
                revise_following_alarms(
                    target.item, instance, merged_draft, changed_fields, transaction.now
                )
                parts = [target.item]
            else:
                parts = revise_item(
                    target.item, ref.recurrence_id, merged_draft, changed_fields, scope
                )
            # If the series is split, its earlier part comes first and stays in its calendar.
            *earlier_parts, edited_item = parts
            for earlier_part in earlier_parts:
                self._save_item(transaction, target.calendar, earlier_part, target.version)
            if destination.id != target.calendar.id:
                self._change_calendar(transaction, target, destination, edited_item)
            old_version = transaction.find_version(destination.id, edited_item.uid)
            if old_version and old_version.local_change and destination.id != target.calendar.id:
                # An answer given in another calendar is not a new one for this calendar's server.
                old_version = old_version._replace(local_change=LocalChange.EDITED)
            self._save_item(transaction, destination, edited_item, old_version)
        removed_count = override_count - sum(len(part.overrides) for part in parts)
        if instance and not merged_draft.rrule and instance.component.get_property("RECURRENCE-ID"):
            removed_count -= 1  # that override became the single item
        if on_warning and removed_count > 0:
            on_warning(
                f"Removed {format_count(removed_count, 'edited occurrence')} "
                "that the series no longer includes."
            )
        recurrence_id = ref.recurrence_id if scope is EditScope.THIS else ""
        return ItemRef(calendar=destination.name, uid=edited_item.uid, recurrence_id=recurrence_id)

    def delete_item(self, ref: ItemRef, scope: EditScope = EditScope.ALL) -> None:
        with self._begin_edit(ref, "Delete") as (transaction, target):
            if self._would_split_invitation(transaction, target.item, ref, scope):
                raise make_organizer_error(
                    target.item, "delete", "Decline or delete single occurrences, or all of them."
                )
            self._release_blocks(
                transaction, target.item, "" if scope is EditScope.ALL else ref.recurrence_id
            )
            remaining_item = remove_instances(target.item, ref.recurrence_id, scope)
            if remaining_item:
                self._save_item(transaction, target.calendar, remaining_item, target.version)
            else:
                _delete_target(transaction, target)

    def duplicate_item(self, ref: ItemRef) -> ItemRef:
        """Copy one occurrence as a new event without attendees.

        The copy of an event in a read-only or someone else's calendar goes to the default calendar.
        """
        with self._begin_edit(ref, "Duplicate", allow_read_only=True) as (transaction, target):
            instance = RecurrenceSet(target.item).find_instance(ref.recurrence_id)
            new_item = duplicate_instance(target.item, instance)
            # The copy may be synced to a calendar that others read.
            annotation = extract_annotation(new_item)._replace(note="", notes_by_day={})
            new_item = replace_annotation(new_item, annotation)
            is_own_calendar = not (target.calendar.is_read_only or target.calendar.owner)
            calendar_name = ref.calendar if is_own_calendar else ""
            calendar = self._resolve_destination(transaction, calendar_name, new_item.kind)
            self._save_item(transaction, calendar, new_item, None)
        return ItemRef(calendar=calendar.name, uid=new_item.uid)

    def set_todo_completed(self, ref: ItemRef, is_completed: bool = True) -> None:
        verb = "Complete" if is_completed else "Reopen"
        with self._begin_edit(ref, verb) as (transaction, target):
            if is_completed:
                self._release_blocks(transaction, target.item, ref.recurrence_id)
            todo = set_todo_completion(
                target.item, ref.recurrence_id, transaction.now, is_completed=is_completed
            )
            self._save_item(transaction, target.calendar, todo, target.version)

    def change_blocks(
        self,
        changes: Iterable[BlockChange],
        expected_digests: frozenset[str],
        undo_label: str = "Plan the to-dos",
    ) -> None:
        """Apply a plan that was made when the blocks had `expected_digests`."""
        with self.store.begin_transaction(sanitize_text(undo_label)) as transaction:
            require_unchanged_blocks(transaction, expected_digests)
            for change in changes:
                self._change_block(transaction, change)

    def reply_to_invitation(self, ref: ItemRef, participation: ParticipationStatus) -> bytes:
        """Store the user's participation status, and return the iTIP REPLY as a file."""
        with self._begin_edit(ref, "Answer") as (transaction, target):
            own_addresses = transaction.list_own_addresses(self.config.own_addresses)
            set_answer = partial(
                itip.reply_to_invitation,
                recurrence_id=ref.recurrence_id,
                user_addresses=own_addresses,
                now=transaction.now,
            )
            reply = set_answer(target.item, status=participation)
            if target.item.text == target.version.text:
                # Repeating an answer sends it again.
                unanswered_item = target.item.deep_copy()
                set_answer(unanswered_item, status=ParticipationStatus.NEEDS_ACTION)
                queue_mail(transaction, target.calendar, unanswered_item, target.item)
            self._save_item(
                transaction, target.calendar, target.item, target.version, LocalChange.ANSWERED
            )
        return serialize_calendar([(reply.text, reply.zone_text)], ["METHOD:REPLY"])

    def add_calendar(self, name: str) -> None:
        undo_label = f"Add the calendar {sanitize_calendar_name(name)}"
        with self.store.begin_transaction(undo_label) as transaction:
            create_calendar(transaction, name, default_reminder=self.config.default_reminder)

    def update_calendar(self, calendar: Calendar) -> None:
        """Store the fields of `calendar` in the calendar with the same id."""
        undo_label = f"Change the calendar {sanitize_calendar_name(calendar.name)}"
        with self.store.begin_transaction(undo_label) as transaction:
            save_calendar_settings(transaction, calendar, self.config)

    def delete_calendar(self, name: str) -> None:
        """Delete the calendar and all of its items."""
        undo_label = f"Delete the calendar {sanitize_calendar_name(name)}"
        with self.store.begin_transaction(undo_label) as transaction:
            transaction.delete_calendar(require_calendar(transaction.list_calendars(), name).id)

    def undo_change(self) -> str:
        """Undo the last change, whichever process made it, and return its label."""
        return self.store.swap_change(UndoDirection.UNDO)

    def redo_change(self) -> str:
        """Redo the last undone change, and return its label."""
        return self.store.swap_change(UndoDirection.REDO)

    def count_undo_steps(self) -> int:
        """Return how many items and calendars `undo_change` would change."""
        return self.store.count_steps(UndoDirection.UNDO)

    def count_redo_steps(self) -> int:
        """Return how many items and calendars `redo_change` would change."""
        return self.store.count_steps(UndoDirection.REDO)

    @contextmanager
    def _begin_edit(
        self, ref: ItemRef, verb: str, *, allow_read_only: bool = False
    ) -> Iterator[tuple[Transaction, _EditTarget]]:
        """Load `ref` in a new transaction, whose undo label is `verb` and the item's title."""
        with self.store.begin_transaction() as transaction:
            calendar = require_calendar(transaction.list_calendars(), ref.calendar)
            if not allow_read_only:
                require_writable(calendar)
            version = transaction.find_version(calendar.id, ref.uid)
            if version is None:
                raise TactError("The event no longer exists.")
            item = version.parse_item(transaction.now.tzinfo)
            transaction.undo_label = f"{verb} {sanitize_text(item.title)}"
            yield transaction, _EditTarget(calendar=calendar, version=version, item=item)

    def _release_blocks(self, transaction: Transaction, item: Item, recurrence_id: str) -> None:
        if item.kind == ItemKind.TODO:
            for change in list_release_changes(transaction, item, recurrence_id):
                self._change_block(transaction, change)

    def _change_block(self, transaction: Transaction, change: BlockChange) -> None:
        """A new block goes to its to-do's calendar, or else to the default calendar."""
        ref = change.block_ref or change.todo_ref
        calendar = require_calendar(transaction.list_calendars(), ref.calendar)
        version = transaction.find_version(calendar.id, ref.uid)
        if version is None:
            raise TactError(f"{quote_text(change.title)} no longer exists.")
        if change.slot is None:
            transaction.delete_item(calendar.id, version)
        elif change.block_ref:
            block = move_block(version.parse_item(), change.slot)
            self._save_item(transaction, calendar, block, version)
        else:
            if not can_store_blocks(calendar):
                calendar = self._resolve_destination(transaction, "", ItemKind.EVENT)
            block = create_block(ref, change.title, change.slot, transaction.now)
            self._save_item(transaction, calendar, block, None)

    def _would_split_invitation(
        self, transaction: Transaction, item: Item, ref: ItemRef, scope: EditScope
    ) -> bool:
        if scope is not EditScope.FOLLOWING:
            return False
        instance = RecurrenceSet(item).find_instance(ref.recurrence_id)
        own_addresses = transaction.list_own_addresses(self.config.own_addresses)
        return would_split_invitation(item, instance, own_addresses)

    def _change_calendar(
        self, transaction: Transaction, target: _EditTarget, destination: Calendar, item: Item
    ) -> None:
        """Prepare to save `item`, which is `target` or the later part of it, in `destination`."""
        has_new_organizer = transfer_organizer(
            item,
            transaction.list_own_addresses(self.config.own_addresses),
            transaction.list_account_addresses(destination.id),
        )
        if item.uid != target.version.uid:
            return
        check_move_limits(transaction, target.calendar.id, destination.id, target.item)
        if has_new_organizer:
            # With one UID, the old account's cancellation would apply to the new meeting.
            _delete_target(transaction, target)
            item.set_uid(str(uuid4()))
        else:
            _move_item(transaction, target, destination)

    def _resolve_destination(
        self, transaction: Transaction, calendar_name: str, kind: str
    ) -> Calendar:
        """Return the writable calendar `calendar_name`, or the default one if that is empty."""
        calendars = transaction.list_calendars()
        default_name = select_default_calendar_name(calendars, self.config.default_calendar, kind)
        if calendar_name not in ("", default_name):
            calendar = require_calendar(calendars, calendar_name)
        else:
            calendar = get_or_create_default_calendar(transaction, self.config, kind)
        require_writable(calendar)
        require_supported_kind(calendars, calendar, kind)
        return calendar

    def _save_item(
        self,
        transaction: Transaction,
        calendar: Calendar,
        item: Item,
        old_version: ItemVersion | None,
        local_change: LocalChange = LocalChange.EDITED,
    ) -> None:
        own_addresses = transaction.list_own_addresses(self.config.own_addresses)
        if addresses := transaction.list_account_addresses(calendar.id) or own_addresses:
            add_missing_organizer(item, addresses[0])
        # Only the organizer increments SEQUENCE; an attendee's would outrank the next update.
        is_own_item = not has_other_organizer(item.main_component, own_addresses)
        old_item = old_version.parse_item() if old_version else None
        stamp_revision(item, old_item, transaction.now, increment_sequence=is_own_item)
        if old_version:
            local_change = old_version.local_change.combine_with(local_change)
        queue_mail(transaction, calendar, old_item, item)
        try:
            check_source_limits(transaction, calendar.id, item, old_item)
            transaction.save_item(calendar.id, item, old_version, local_change=local_change)
        except InvalidItemError as error:
            raise TactError(f"Cannot save {quote_text(item.title)}: {error}.") from None


def _delete_target(transaction: Transaction, target: _EditTarget) -> None:
    queue_mail(transaction, target.calendar, target.version.parse_item(), None)
    transaction.delete_item(target.calendar.id, target.version)


def _move_item(transaction: Transaction, target: _EditTarget, destination: Calendar) -> None:
    if transaction.find_version(destination.id, target.item.uid):
        raise TactError(f"Calendar {quote_text(destination.name)} already contains this event.")
    transaction.move_item(target.calendar.id, target.version, destination.id)
