"""The span of an event, which unlike a to-do always has one."""

from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.times import ComponentSpan, parse_span


def get_span(component: Component, item: Item) -> ComponentSpan:
    span = parse_span(component, item.zones)
    assert span
    return span
