"""Replaces a restored occurrence by a single event, for a source that cannot restore one."""

from tactful.calendar_store.events.expansion import RecurrenceInstance, RecurrenceSet
from tactful.calendar_store.events.revisions import duplicate_instance, remove_instances
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.times import (
    list_property_values,
    parse_time_property,
    to_wall_time,
)
from tactful.calendar_store.models import EditScope
from tactful.calendar_store.storage.versions import LocalChange
from tactful.calendar_store.sync.engine.identity import get_timing_lines
from tactful.calendar_store.sync.engine.run_context import RunContext
from tactful.calendar_store.sync.links import CalendarLink
from tactful.calendar_store.text import quote_text


def detach_restored_occurrences(context: RunContext, link: CalendarLink, uid: str) -> list[str]:
    """Exclude the restored occurrences from the series `uid`. Return the new events' UIDs."""
    base_version = context.repository.get_item_state(link).find_base_version(uid)
    if base_version is None or base_version.conflict_keys or "EXDATE" not in base_version.text:
        return []
    new_uids = []
    with context.begin_transaction() as transaction:
        version = transaction.find_version(link.calendar_id, uid)
        if version is None:
            return []
        item = version.parse_item()
        for instance in _list_restored_instances(item, base_version.parse_item()):
            event = duplicate_instance(item, instance)
            transaction.save_item(link.calendar_id, event, None, local_change=LocalChange.EDITED)
            remove_instances(item, instance.recurrence_id, EditScope.THIS)
            new_uids.append(event.uid)
            context.result.notices.append(
                f"The source cannot restore the occurrence of {quote_text(event.title)} on "
                f"{instance.start:%Y-%m-%d}, so it is now a separate event without guests."
            )
        if new_uids:
            transaction.save_item(
                link.calendar_id,
                item,
                version,
                local_change=version.local_change,
                imported_digest=version.imported_digest,
            )
    return new_uids


def _list_restored_instances(item: Item, base_item: Item) -> list[RecurrenceInstance]:
    recurrence_set = RecurrenceSet(item)
    # With a new time or rule, the source discards all exceptions, which restores the occurrences.
    if not recurrence_set.is_recurring or get_timing_lines(item) != get_timing_lines(base_item):
        return []
    excluded_times = {
        to_wall_time(parse_time_property(prop, base_item.zones, value), recurrence_set.series_start)
        for prop, value in list_property_values(base_item.main_component, "EXDATE")
    }
    instances = map(recurrence_set.get_instance_at, sorted(excluded_times))
    return [instance for instance in instances if instance and not instance.is_cancelled]
