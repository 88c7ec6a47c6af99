"""Orders the revisions of an item, and applies an iTIP message or a file to one (RFC 5546)."""

from dataclasses import dataclass
from datetime import UTC, datetime

from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.events.itip import ItipMethod
from tactful.calendar_store.ical.component import Component, make_property
from tactful.calendar_store.ical.item import Item, compute_digest
from tactful.calendar_store.ical.times import make_time_property
from tactful.calendar_store.merge.series import ComponentKey, SeriesIndex
from tactful.calendar_store.models import ItemStatus


@dataclass(frozen=True, slots=True, kw_only=True)
class RevisionOrder:
    """SEQUENCE orders revisions, and a timestamp breaks a tie (RFC 5546, 2.1.5)."""

    timestamp_names: tuple[str, ...] = ()  # the first that both components have is compared
    is_forced: bool = False  # the incoming revision is applied even if it is older

    def is_older(self, component: Component, other_component: Component) -> bool:
        sequence = component.get_integer("SEQUENCE")
        other_sequence = other_component.get_integer("SEQUENCE")
        if sequence != other_sequence:
            return sequence < other_sequence
        return _has_earlier_timestamp(component, other_component, self.timestamp_names)


@dataclass(frozen=True, slots=True, kw_only=True)
class Revision:
    """An item after an update. `is_outdated` means that a part of the update was too old."""

    item: Item
    is_outdated: bool = False


def prepare_cancellation(message: Item, now: datetime) -> None:
    """Complete a CANCEL message, so that it can be stored until its invitation arrives (5.2.1)."""
    for component in message.components:
        component.set_property(make_property("STATUS", ItemStatus.CANCELLED))
        if component.get_property("DTSTART") or component.get_property("DUE"):
            continue
        recurrence_id = component.get_property("RECURRENCE-ID")
        if recurrence_id:
            start = make_property("DTSTART", recurrence_id.value, recurrence_id.parameters)
            component.set_property(start.replace_parameters(RANGE=None))
        else:
            component.set_property(make_time_property("DTSTART", now.astimezone(UTC)))


def apply_revision(
    stored_item: Item, incoming_item: Item, method: ItipMethod | None, order: RevisionOrder
) -> Revision:
    """Return `stored_item` updated by `incoming_item`, which may cover only some instances.

    `method` is None for a file that is not an iTIP message. A REPLY is not a revision.
    """
    if method is ItipMethod.ADD:
        return _add_instances(stored_item, incoming_item, order)
    stored_master = stored_item.master
    incoming_master = incoming_item.master
    if method is ItipMethod.REQUEST and _is_reinvitation(stored_item, incoming_item):
        return Revision(item=incoming_item)
    if incoming_master and (
        stored_master is None
        or (method is not ItipMethod.CANCEL and _is_current(incoming_master, stored_master, order))
    ):
        return _replace_series(stored_item, incoming_item, order, is_message=method is not None)
    return _update_components(stored_item, incoming_item, method, order)


def _is_reinvitation(stored_item: Item, message: Item) -> bool:
    """Return whether `message` invites to single occurrences of a series after cancelling it."""
    master = stored_item.master
    if message.master or master is None or master.get_keyword("STATUS") != ItemStatus.CANCELLED:
        return False
    return all(
        component.get_integer("SEQUENCE") >= master.get_integer("SEQUENCE")
        and component.get_keyword("DTSTAMP") >= master.get_keyword("DTSTAMP") > ""
        for component in message.components
    )


def _update_components(
    stored_item: Item, incoming_item: Item, method: ItipMethod | None, order: RevisionOrder
) -> Revision:
    item = stored_item.deep_copy()
    item.merge_zones(incoming_item)
    master = stored_item.master
    series_index = SeriesIndex(item)
    components = series_index.index_components(item)
    incoming_components = series_index.index_components(incoming_item)
    instances = series_index.find_instances(incoming_components.keys() - components.keys())
    is_outdated = False
    for key, component in incoming_components.items():
        stored_component = components.get(key)
        if stored_component and not _is_current(component, stored_component, order):
            is_outdated |= _has_other_content(component, stored_component)
        elif stored_component and method is ItipMethod.CANCEL:
            _apply_cancellation(stored_component, component)
        elif (
            stored_component
            or master is None
            or order.is_forced
            or not _is_superseded(component, master, order, has_instance=key in instances)
        ):
            components[key] = component
        else:
            is_outdated = True
    item.components = list(components.values())
    return Revision(item=item, is_outdated=is_outdated)


def _replace_series(
    stored_item: Item, incoming_item: Item, order: RevisionOrder, *, is_message: bool
) -> Revision:
    """Return `incoming_item` with the stored overrides that are later than it."""
    stored_overrides = stored_item.overrides
    if not stored_overrides or (order.is_forced and not is_message):
        return Revision(item=incoming_item)
    item = incoming_item.deep_copy()
    item.merge_zones(stored_item)
    master = item.main_component
    series_index = SeriesIndex(item)
    components = series_index.index_components(item)
    overrides = series_index.index_components(Item(item.uid, stored_overrides))
    instances = series_index.find_instances(overrides.keys() - components.keys())
    kept_overrides: dict[ComponentKey, Component] = {}
    is_outdated = False
    for key, override in overrides.items():
        if key in components:
            should_keep_override = not _is_current(components[key], override, order)
            is_outdated |= should_keep_override and _has_other_content(components[key], override)
        elif not is_message:
            # A file contains all the overrides that existed when it was written.
            should_keep_override = key in instances and _has_earlier_timestamp(master, override)
            is_outdated |= should_keep_override
        elif order.timestamp_names:
            should_keep_override = not _is_superseded(
                override, master, order, has_instance=key in instances
            )
        else:
            should_keep_override = key in instances and order.is_older(master, override)
        if should_keep_override:
            kept_overrides[key] = override
    if not kept_overrides:
        return Revision(item=incoming_item)
    item.components = list((components | kept_overrides).values())
    return Revision(item=item, is_outdated=is_outdated)


def _add_instances(stored_item: Item, message: Item, order: RevisionOrder) -> Revision:
    """Add each component of `message` as an RDATE with an override (3.2.4)."""
    item = stored_item.deep_copy()
    item.merge_zones(message)
    master = item.master
    if master is None:
        raise InvalidItemError("the message adds to a series that is not in your calendars")
    series_index = SeriesIndex(item)
    stored_keys = series_index.index_components(item).keys()
    rdates = master.get_properties("RDATE")
    is_outdated = False
    for component in message.components:
        start = component.get_property("DTSTART")
        if start is None:
            raise InvalidItemError("DTSTART is missing")
        override = component.deep_copy()
        override.set_property(make_property("RECURRENCE-ID", start.value, start.parameters))
        if not _is_current(override, master, order):
            is_outdated = True
        elif series_index.get_key(override) not in stored_keys:
            rdates.append(make_property("RDATE", start.value, start.parameters))
            item.components.append(override)
    master.replace_properties("RDATE", rdates)
    return Revision(item=item, is_outdated=is_outdated)


def _apply_cancellation(stored_component: Component, cancellation: Component) -> None:
    """Copy the revision as well as the status, so an earlier message cannot restore the event."""
    for name in ("STATUS", "SEQUENCE", "DTSTAMP", "RECURRENCE-ID", "ORGANIZER"):
        properties = cancellation.get_properties(name) or stored_component.get_properties(name)
        stored_component.replace_properties(name, properties)


def _is_current(component: Component, stored_component: Component, order: RevisionOrder) -> bool:
    return order.is_forced or not order.is_older(component, stored_component)


def _has_other_content(component: Component, other_component: Component) -> bool:
    return compute_digest(component.to_text()) != compute_digest(other_component.to_text())


def _has_earlier_timestamp(
    component: Component, other_component: Component, names: tuple[str, ...] = ("DTSTAMP",)
) -> bool:
    for name in names:
        timestamp = component.get_keyword(name)
        other_timestamp = other_component.get_keyword(name)
        if timestamp and other_timestamp:
            return timestamp < other_timestamp
    return False


def _is_superseded(
    override: Component, master: Component, order: RevisionOrder, *, has_instance: bool
) -> bool:
    """Return whether the revision of `master` invalidates `override`, which it did not come with.

    Each instance has its own SEQUENCE, so comparing that alone is not sufficient.
    """
    if _has_earlier_timestamp(master, override):
        return False
    return order.is_older(override, master) or (bool(order.timestamp_names) and not has_instance)
