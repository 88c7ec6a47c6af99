"""The reference from the later part of a split series to the earlier part."""

from datetime import datetime

from tactful.calendar_store.ical.component import escape_text, make_property
from tactful.calendar_store.ical.item import Item

# Not RELATED-TO, which task managers display as a subtask.
SPLIT_ORIGIN_PROPERTY = "X-TACTFUL-SPLIT-FROM"
_SPLIT_TIME_PARAMETER = "X-SPLIT-TIME"


def set_split_origin(item: Item, earlier_uid: str, split_time: datetime) -> None:
    """Record that `item` replaces the series `earlier_uid` from the wall time `split_time` on."""
    parameters = {_SPLIT_TIME_PARAMETER: f"{split_time:%Y%m%dT%H%M%S}"}
    origin = make_property(SPLIT_ORIGIN_PROPERTY, escape_text(earlier_uid), parameters)
    for component in item.components:
        component.set_property(origin)


def get_earlier_part_uid(item: Item) -> str:
    """Return the UID of the series from which `item` was split, or an empty string."""
    return item.main_component.get_text(SPLIT_ORIGIN_PROPERTY)


def get_split_time(item: Item) -> datetime | None:
    """Return the wall time in the earlier part at which `item` begins, if it is valid."""
    origin = item.main_component.get_property(SPLIT_ORIGIN_PROPERTY)
    try:
        split_time = datetime.fromisoformat(
            origin.get_parameter(_SPLIT_TIME_PARAMETER) if origin else ""
        )
    except ValueError:
        return None
    return split_time.replace(tzinfo=None)
