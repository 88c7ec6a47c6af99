"""Detects invitations, moves, cancellations and overlaps in an import or a sync."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from tactful.calendar_store.datetimes import to_datetime
from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.events.expansion import RecurrenceInstance, RecurrenceSet
from tactful.calendar_store.ical.attendees import (
    find_user_attendee,
    get_participation_status,
    has_other_organizer,
)
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import is_busy_event
from tactful.calendar_store.models import (
    Calendar,
    ItemKind,
    ItemRef,
    ItemStatus,
    ParticipationStatus,
    UpdateKind,
)
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.storage.updates import BusyOccurrence

CHANGE_HORIZON = timedelta(days=366)  # for invitations, moves and cancellations
OVERLAP_HORIZON = timedelta(days=14)
UPDATE_RETENTION = timedelta(days=60)


class UpdateDetector:
    """Stores `CalendarUpdate` records in one transaction.

    Do not pass it the items of a calendar's first import or sync: the user knows those already.
    """

    def __init__(self, transaction: Transaction, own_addresses: Sequence[str]) -> None:
        self._repository = transaction.updates
        self._now = transaction.now
        self._own_addresses = transaction.list_own_addresses(own_addresses)
        self._overlap_candidates: list[tuple[Calendar, Item, RecurrenceInstance]] = []

    def compare_versions(
        self, calendar: Calendar, old_item: Item | None, new_item: Item | None
    ) -> None:
        """Store an update if the versions differ in future instances. None means no version."""
        item = new_item or old_item
        if item is None or item.kind != ItemKind.EVENT or calendar.owner:
            return
        old_instances = self._get_future_instances(old_item)
        new_instances = self._get_future_instances(new_item)
        added_instance = _find_first_difference(new_instances, old_instances)
        removed_instance = _find_first_difference(old_instances, new_instances)
        # If nobody else is the organizer, the user probably made the change on another device.
        if calendar.is_read_only or has_other_organizer(item.main_component, self._own_addresses):
            if added_instance and not old_instances and self._needs_reply(added_instance):
                self._add_update(UpdateKind.INVITATION, calendar, item, added_instance)
            elif removed_instance and not self._is_declined(removed_instance):
                kind = UpdateKind.MOVED if added_instance else UpdateKind.CANCELLED
                self._add_update(kind, calendar, item, added_instance or removed_instance)
        if added_instance and not self._is_declined(added_instance):
            self._overlap_candidates.append((calendar, item, added_instance))

    def record_overlaps(self) -> None:
        """Store one update per new overlapping pair, and delete expired updates.

        Call this once, after all the items of the transaction have been saved.
        """
        reported_pairs: set[frozenset[str]] = set()
        for calendar, item, instance in self._overlap_candidates:
            overlap = self._find_overlap(item, instance)
            if overlap is None:
                continue
            uid_pair = frozenset({item.uid, overlap.uid})
            if uid_pair not in reported_pairs:
                reported_pairs.add(uid_pair)
                self._add_update(UpdateKind.OVERLAP, calendar, item, instance, overlap.title)
        self._repository.delete_updates_before(self._now - UPDATE_RETENTION)

    def _get_future_instances(self, item: Item | None) -> dict[float, RecurrenceInstance]:
        """Return the instances that start within `CHANGE_HORIZON`, by start timestamp."""
        if item is None:
            return {}
        if item.master and item.master.get_keyword("STATUS") == ItemStatus.CANCELLED:
            return {}
        # The window is in the series' wall time, so it is wider than the range that is kept.
        wall_now = self._now.replace(tzinfo=None)
        try:
            instances = RecurrenceSet(item).list_instances(
                wall_now - timedelta(days=2), wall_now + 2 * CHANGE_HORIZON
            )
        except InvalidItemError:
            return {}
        now_timestamp = self._now.timestamp()
        horizon_timestamp = (self._now + CHANGE_HORIZON).timestamp()
        instances_by_start = {}
        for instance in instances:
            start_timestamp = to_datetime(instance.start, self._now.tzinfo).timestamp()
            if now_timestamp < start_timestamp < horizon_timestamp and not instance.is_cancelled:
                instances_by_start[start_timestamp] = instance
        return instances_by_start

    def _needs_reply(self, instance: RecurrenceInstance) -> bool:
        return self._get_own_participation(instance) == ParticipationStatus.NEEDS_ACTION

    def _is_declined(self, instance: RecurrenceInstance) -> bool:
        return self._get_own_participation(instance) == ParticipationStatus.DECLINED

    def _get_own_participation(self, instance: RecurrenceInstance) -> str | None:
        attendee = find_user_attendee(instance.component, self._own_addresses)
        return get_participation_status(attendee) if attendee else None

    def _find_overlap(self, item: Item, instance: RecurrenceInstance) -> BusyOccurrence | None:
        """Return another item's occurrence that overlaps `instance` and is not declined."""
        start = to_datetime(instance.start, self._now.tzinfo)
        end = to_datetime(instance.end, self._now.tzinfo)
        is_all_day = not isinstance(instance.start, datetime)
        is_blocking = not is_all_day and is_busy_event(instance.component, is_all_day=False)
        if not is_blocking or start > self._now + OVERLAP_HORIZON:
            return None
        for occurrence in self._repository.list_busy_occurrences(start, end):
            is_declined = not set(occurrence.declined_addresses).isdisjoint(self._own_addresses)
            if occurrence.uid != item.uid and not is_declined:
                return occurrence
        return None

    def _add_update(
        self,
        kind: UpdateKind,
        calendar: Calendar,
        item: Item,
        instance: RecurrenceInstance,
        detail: str = "",
    ) -> None:
        self._repository.add_update(
            kind=kind,
            ref=ItemRef(calendar=calendar.name, uid=item.uid, recurrence_id=instance.recurrence_id),
            title=instance.component.get_text("SUMMARY"),
            start=instance.start,
            detail=detail,
        )


def _find_first_difference(
    instances: dict[float, RecurrenceInstance], other_instances: dict[float, RecurrenceInstance]
) -> RecurrenceInstance | None:
    """Return the first of `instances` whose start is not in `other_instances`."""
    return next(
        (instance for start, instance in instances.items() if start not in other_instances), None
    )
