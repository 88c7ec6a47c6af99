"""Adds the user's changes to meetings to the outbox."""

from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.models import Calendar
from tactful.calendar_store.storage.outbox import OutboxRepository
from tactful.calendar_store.storage.transaction import Transaction


def queue_mail(
    transaction: Transaction, calendar: Calendar, old_item: Item | None, new_item: Item | None
) -> None:
    """Record the change if either version has attendees. None stands for an absent item."""
    items = [item for item in (old_item, new_item) if item]
    if any(component.get_property("ATTENDEE") for item in items for component in item.components):
        OutboxRepository(transaction.connection).queue_change(
            calendar.id, items[0].uid, old_item, is_deleted=new_item is None
        )
