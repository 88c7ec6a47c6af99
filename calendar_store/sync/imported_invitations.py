"""Removes the imported copy of an invitation when a synced calendar gains the same event."""

from datetime import timedelta

from tactful.calendar_store.events.alarm_times import get_lead_times
from tactful.calendar_store.events.annotations import Annotation, replace_annotation
from tactful.calendar_store.ical.attendees import find_user_attendee, get_participation_status
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.merge.units import TIMESTAMP_PROPERTIES, is_equivalent
from tactful.calendar_store.models import Calendar, ParticipationStatus
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.storage.versions import ItemVersion, LocalChange, select_items

_IS_LOCAL_IMPORT = """item.uid = ? AND item.imported != ''
    AND item.calendar_id NOT IN (SELECT calendar_id FROM link)"""
# An answer is compared separately, and reminders are carried over.
_IGNORED_PROPERTIES = TIMESTAMP_PROPERTIES | {"ATTENDEE", "VALARM"}


def replace_imported_copy(
    transaction: Transaction, calendar: Calendar, item: Item, own_addresses: list[str]
) -> Item:
    """Return `item`, which `calendar` gains, with the reminders of the copy that it replaces.

    A copy is kept if it is a later revision, or has an edit or a refusal that `item` lacks.
    """
    if calendar.owner or calendar.is_hidden:
        return item
    for stored_item in select_items(transaction.connection, _IS_LOCAL_IMPORT, [item.uid]):
        old_calendar = transaction.find_calendar(stored_item.calendar_id)
        copy = stored_item.version.parse_item()
        if not old_calendar or old_calendar.owner:
            continue
        if not _is_replaceable(stored_item.version, copy, item, own_addresses):
            continue
        lead_times = _collect_lead_times(item, calendar)
        old_lead_times = _collect_lead_times(copy, old_calendar)
        is_edited = stored_item.version.local_change is LocalChange.EDITED
        if (is_edited or not lead_times) and not old_lead_times <= lead_times:
            if not calendar.is_read_only:
                continue  # Only a feed takes private reminders.
            own_lead_times = _collect_lead_times(item, calendar._replace(default_reminder=None))
            annotation = Annotation(lead_times=tuple(sorted(old_lead_times - own_lead_times)))
            item = replace_annotation(item, annotation)
        transaction.delete_item(old_calendar.id, stored_item.version)
    return item


def _is_replaceable(version: ItemVersion, copy: Item, item: Item, own_addresses: list[str]) -> bool:
    component = copy.main_component
    if not component.get_property("ORGANIZER"):
        return False
    if component.get_integer("SEQUENCE") > item.main_component.get_integer("SEQUENCE"):
        return False
    if _count_refusals(copy, own_addresses) > _count_refusals(item, own_addresses):
        return False
    if version.local_change is not LocalChange.EDITED:
        return True
    base_item = version.parse_base()
    return base_item is not None and is_equivalent(copy, base_item, _IGNORED_PROPERTIES)


def _count_refusals(item: Item, own_addresses: list[str]) -> int:
    return sum(
        get_participation_status(attendee) == ParticipationStatus.DECLINED
        for component in item.components
        if (attendee := find_user_attendee(component, own_addresses))
    )


def _collect_lead_times(item: Item, calendar: Calendar) -> set[timedelta]:
    """Return the lead times of the alarms of `item`, or else the default one of `calendar`."""
    lead_times = {*times for times in get_lead_times(item, item.main_component).values()}
    default_reminder = calendar.default_reminder
    return lead_times if lead_times or default_reminder is None else {default_reminder}
