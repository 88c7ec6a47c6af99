"""An item: the components that share one UID, and the VTIMEZONEs that they were received with."""

import re
from _blake2 import blake2b  # `hashlib` exports the same class, but also loads OpenSSL (2 ms)
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from typing import Self

from tactful.calendar_store.ical.component import Component, make_property
from tactful.calendar_store.ical.parser import parse_components
from tactful.calendar_store.ical.zones.resolver import ZoneDefinitions, parse_zone_definitions
from tactful.calendar_store.models import ItemKind

RECURRENCE_PROPERTIES = ("RRULE", "RDATE", "EXDATE", "EXRULE")
DISPLAYED_KINDS = frozenset(ItemKind)
_DTSTAMP_LINE_PATTERN = re.compile(r"\nDTSTAMP[:;][^\n]*")


@dataclass  # `slots=True` would import `inspect`
class Item:
    """A single event or to-do, or a series with its overrides. It is edited in place."""

    uid: str
    components: list[Component]
    zone_text: str = ""
    # The user's zone, which relates floating and all-day times to absolute alarms. It is not
    # stored. None is the system's zone.
    local_zone: tzinfo | None = field(default=None, compare=False)

    @classmethod
    def from_text(cls, uid: str, text: str, zone_text: str) -> Self:
        return cls(uid=uid, components=parse_components(text), zone_text=zone_text)

    @property
    def text(self) -> str:
        return "\n".join([line for component in self.components for line in component.to_lines()])

    @property
    def kind(self) -> str:
        """The component name, such as "VEVENT"."""
        return self.components[0].name

    @property
    def zones(self) -> ZoneDefinitions:
        return parse_zone_definitions(self.zone_text)

    @property
    def master(self) -> Component | None:
        """The latest revision without a RECURRENCE-ID. An invitation to one occurrence has none."""
        masters = [
            component
            for component in self.components
            if not component.get_property("RECURRENCE-ID")
        ]
        return max(masters, key=lambda master: master.get_integer("SEQUENCE"), default=None)

    @property
    def main_component(self) -> Component:
        """The master or, if there is none, the first override."""
        if len(self.components) == 1:
            return self.components[0]
        return self.master or self.components[0]

    @property
    def overrides(self) -> list[Component]:
        return [
            component for component in self.components if component.get_property("RECURRENCE-ID")
        ]

    @property
    def is_recurring(self) -> bool:
        return any(
            component.get_property("RRULE")
            or component.get_property("RDATE")
            or component.get_property("RECURRENCE-ID")
            for component in self.components
        )

    @property
    def title(self) -> str:
        return self.main_component.get_text("SUMMARY")

    def get_tzids(self) -> set[str]:
        """Return the TZID parameters that the components use."""
        return {
            prop.get_parameter("TZID")
            for component in self.components
            for prop in component.properties
            if "TZID" in prop.parameters
        }

    def set_uid(self, uid: str) -> None:
        self.uid = uid
        for component in self.components:
            component.set_property(make_property("UID", uid))

    def merge_components(self, other_item: Item) -> None:
        """Add the components of `other_item`. For each RECURRENCE-ID the highest SEQUENCE and
        then the latest DTSTAMP is kept, and `other_item` takes precedence in a tie.
        """
        latest_components: dict[str, Component] = {}
        for component in (*self.components, *other_item.components):
            recurrence_id = component.get_text("RECURRENCE-ID")
            latest_component = latest_components.setdefault(recurrence_id, component)
            if _get_revision_key(component) >= _get_revision_key(latest_component):
                latest_components[recurrence_id] = component
        self.components = list(latest_components.values())
        self.merge_zones(other_item)

    def merge_zones(self, other_item: Item) -> None:
        """Add the VTIMEZONEs of `other_item` for the TZIDs that this item does not define."""
        vtimezone_texts_by_tzid = (
            other_item.zones.vtimezone_texts_by_tzid | self.zones.vtimezone_texts_by_tzid
        )
        self.zone_text = "\n".join(
            vtimezone_texts_by_tzid[tzid] for tzid in sorted(vtimezone_texts_by_tzid)
        )

    def deep_copy(self) -> Item:
        components = [component.deep_copy() for component in self.components]
        return replace(self, components=components)


def get_max_sequence(item: Item | None) -> int:
    """Return the highest SEQUENCE among the components, or 0 if `item` is None."""
    components = item.components if item else []
    return max((component.get_integer("SEQUENCE") for component in components), default=0)


def _get_revision_key(component: Component) -> tuple[int, str]:
    return component.get_integer("SEQUENCE"), component.get_keyword("DTSTAMP")


def compute_digest(text: str, zone_text: str = "") -> str:
    """Return a hash of an item's content. It ignores DTSTAMP, which Google sets at each export."""
    content = _DTSTAMP_LINE_PATTERN.sub("", text) + zone_text
    return blake2b(content.encode(), digest_size=12).hexdigest()
