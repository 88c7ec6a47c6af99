"""Changes to "this and the following" occurrences of a series that someone else organizes.

A split would give those occurrences a UID that the organizer's updates never reach.
"""

from collections.abc import Collection
from collections.abc import Set as AbstractSet
from datetime import datetime

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.drafts import write_fields
from tactful.calendar_store.events.expansion import RecurrenceInstance, RecurrenceSet
from tactful.calendar_store.events.series.split import add_override, has_earlier_instance
from tactful.calendar_store.ical.attendees import get_address, has_other_organizer
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.times import to_wall_time
from tactful.calendar_store.models import EventDraft
from tactful.calendar_store.text import quote_text


def would_split_invitation(
    item: Item, instance: RecurrenceInstance | None, own_addresses: Collection[str]
) -> bool:
    """Return whether `item` is an invitation with instances before `instance`."""
    component = item.main_component
    return bool(
        instance
        and instance.recurrence_time
        and component.get_property("ATTENDEE")
        and has_other_organizer(component, own_addresses)
        and has_earlier_instance(item, instance.recurrence_time)
    )


def revise_following_alarms(
    item: Item,
    instance: RecurrenceInstance,
    draft: EventDraft,
    changed_fields: AbstractSet[str],
    now: datetime,
) -> None:
    """Set the alarms from `instance` on. Raises `TactError` if any other field has changed.

    The instances between `now` and `instance` keep their alarms in overrides.
    """
    if changed_fields != {"alarms"}:
        raise make_organizer_error(
            item, "change", "You can change their reminders, or edit a single occurrence."
        )
    split_time = instance.recurrence_time
    assert split_time
    recurrence_set = RecurrenceSet(item)
    master = item.master
    wall_now = to_wall_time(now, recurrence_set.series_start)
    if wall_now < split_time:
        for earlier_instance in recurrence_set.list_instances(wall_now, split_time):
            if earlier_instance.component is master:
                add_override(recurrence_set, earlier_instance)
    for component in item.components:
        if (
            component is instance.component
            or not component.get_property("RECURRENCE-ID")
            or recurrence_set.get_recurrence_time(component) >= split_time
        ):
            write_fields(item, component, draft, changed_fields)


def make_organizer_error(item: Item, verb: str, hint_text: str) -> TactError:
    address = get_address(item.main_component.get_properties("ORGANIZER")[0])
    return TactError(
        f"Cannot {verb} this and the following occurrences: only the organiser, "
        f"{quote_text(address)}, can. {hint_text}"
    )
