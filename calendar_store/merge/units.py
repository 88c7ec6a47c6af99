"""Splits an item into the units that are merged independently.

Each unit has a fingerprint: a normalized value that is equal for equivalent iCalendar text, so
that a server's reformatting does not count as an edit.
"""

import json
from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.events.drafts import parse_categories
from tactful.calendar_store.ical.attendees import get_address
from tactful.calendar_store.ical.component import Component, Property, make_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.times import parse_duration_value, parse_time_property
from tactful.calendar_store.ical.zones.resolver import ZoneDefinitions

MASTER_ID = ""  # the `recurrence_id` of the master component

# Values of `MergeKey.name` that are not plain property names. They are stored in conflict keys.
TIME_UNIT = "TIME"  # all of `_TIME_PROPERTIES` together
COMPONENT_UNIT = "OCCURRENCE"  # a whole component that only one side has
ACKNOWLEDGED_UNIT = "ACKNOWLEDGED"  # an alarm's ACKNOWLEDGED property, apart from the alarm

TIMESTAMP_PROPERTIES = frozenset({"DTSTAMP", "LAST-MODIFIED", "CREATED"})
DISMISSAL_PROPERTIES = frozenset({ACKNOWLEDGED_UNIT, "X-MOZ-LASTACK"})
# The properties that change without an edit by a user.
METADATA_PROPERTIES = (
    TIMESTAMP_PROPERTIES
    | DISMISSAL_PROPERTIES
    | {"SEQUENCE", "X-MOZ-GENERATION", "X-MOZ-SNOOZE-TIME"}
)

# The ATTENDEE parameters that identify the guest's last imported reply.
REPLY_SEQUENCE_PARAMETER = "X-TACTFUL-REPLY-SEQUENCE"
REPLY_DTSTAMP_PARAMETER = "X-TACTFUL-REPLY-DTSTAMP"

_TIME_PROPERTIES = frozenset({"DTSTART", "DTEND", "DUE", "DURATION", "RRULE", "RDATE", "EXRULE"})
_ALARM_METADATA_PROPERTIES = frozenset({ACKNOWLEDGED_UNIT, "UID", "X-WR-ALARMUID"})
_IGNORED_PARAMETERS = frozenset(
    {"VALUE", "SCHEDULE-AGENT", "SCHEDULE-STATUS", "SCHEDULE-FORCE-SEND"}
    | {REPLY_SEQUENCE_PARAMETER, REPLY_DTSTAMP_PARAMETER}
)
# These labels appear in `tact conflicts --json`.
_UNIT_LABELS = frozendict(
    SUMMARY="title",
    LOCATION="place",
    DESCRIPTION="notes",
    URL="link",
    ATTENDEE="guest",
    VALARM="alarm",
)


class MergeKey(NamedTuple):
    """Identifies a unit within an item. A tuple, because every merge step hashes it."""

    recurrence_id: str  # normalized by `_normalize_time`
    name: str
    discriminator: str = ""  # selects one of several attendees, alarms or EXDATE values


class MergeUnit(NamedTuple):
    """A part of an item that a merge takes from one side as a whole."""

    fingerprint: Hashable
    properties: tuple[Property, ...] = ()
    subcomponents: tuple[Component, ...] = ()
    components: tuple[Component, ...] = ()  # top-level components, other than that of the key


type UnitMap = dict[MergeKey, MergeUnit]

SERIES_TIME_KEY = MergeKey(MASTER_ID, TIME_UNIT)


def get_unit_label(key: MergeKey) -> str:
    """Return the unit's name as messages show it."""
    return _UNIT_LABELS.get(key.name, key.name.lower())


def encode_keys(keys: Iterable[MergeKey]) -> str:
    """Return the stored form of conflict keys: one JSON array per line."""
    return "\n".join(json.dumps([key.recurrence_id, key.name, key.discriminator]) for key in keys)


def decode_keys(text: str) -> set[MergeKey]:
    return {
        MergeKey(recurrence_id=recurrence_id, name=name, discriminator=discriminator)
        for recurrence_id, name, discriminator in map(json.loads, text.splitlines())
    }


def index_components(item: Item) -> dict[str, Component]:
    """Return the component with the highest SEQUENCE for each recurrence id."""
    components = sorted(item.components, key=lambda component: component.get_integer("SEQUENCE"))
    return {
        _normalize_time(component.get_property("RECURRENCE-ID"), item.zones): component
        for component in components
    }


def split_component(
    component: Component,
    recurrence_id: str,
    zones: ZoneDefinitions,
    *,
    should_split_exdates: bool = True,
) -> UnitMap:
    """Return the units of `component`.

    If `should_split_exdates`, each EXDATE value is a unit. Otherwise they belong to the time unit.
    """
    properties_by_key: dict[MergeKey, list[Property]] = {}
    for component_property in component.properties:
        for key, keyed_property in _assign_keys(component_property, recurrence_id, zones):
            if key.name in _TIME_PROPERTIES or (key.name == "EXDATE" and not should_split_exdates):
                key = MergeKey(recurrence_id, TIME_UNIT)
            properties_by_key.setdefault(key, []).append(keyed_property)
    units = {
        key: MergeUnit(
            fingerprint=_fingerprint_properties(properties, zones), properties=tuple(properties)
        )
        for key, properties in properties_by_key.items()
    }
    categories_key = MergeKey(recurrence_id, "CATEGORIES")
    if categories_key in units:
        categories = frozenset(parse_categories(component))
        units[categories_key] = units[categories_key]._replace(fingerprint=categories)
    return units | _split_subcomponents(component, recurrence_id, zones)


def fingerprint_component(
    component: Component,
    zones: ZoneDefinitions,
    ignored_names: Collection[str] = METADATA_PROPERTIES,
) -> Hashable:
    units = split_component(component, MASTER_ID, zones)
    return frozenset(
        (key, unit.fingerprint) for key, unit in units.items() if key.name not in ignored_names
    )


def is_equivalent(
    first_item: Item, second_item: Item, ignored_names: Collection[str] = METADATA_PROPERTIES
) -> bool:
    """Return whether the items differ only in formatting and in the properties `ignored_names`."""
    first_fingerprint = _fingerprint_item(first_item, ignored_names)
    return first_fingerprint == _fingerprint_item(second_item, ignored_names)


def _fingerprint_item(item: Item, ignored_names: Collection[str]) -> dict[str, Hashable]:
    return {
        recurrence_id: fingerprint_component(component, item.zones, ignored_names)
        for recurrence_id, component in index_components(item).items()
    }


def _assign_keys(
    ical_property: Property, recurrence_id: str, zones: ZoneDefinitions
) -> list[tuple[MergeKey, Property]]:
    """Pair `ical_property` with its key. An EXDATE is first split into one property per value."""
    if ical_property.name == "EXDATE":
        exdates = [
            make_property("EXDATE", value, ical_property.parameters)
            for value in ical_property.value.split(",")
        ]
        return [
            (MergeKey(recurrence_id, "EXDATE", _normalize_time(exdate, zones)), exdate)
            for exdate in exdates
        ]
    discriminator = get_address(ical_property) if ical_property.name == "ATTENDEE" else ""
    return [(MergeKey(recurrence_id, ical_property.name, discriminator), ical_property)]


def _split_subcomponents(
    component: Component, recurrence_id: str, zones: ZoneDefinitions
) -> UnitMap:
    """Return a unit for each subcomponent, identified by its ACTION, TRIGGER and ordinal number."""
    units: UnitMap = {}
    label_counts = Counter[str]()
    for child in component.children:
        trigger = child.get_property("TRIGGER")
        label = f"{child.get_keyword('ACTION')} {_normalize_value(trigger)}" if trigger else ""
        label_counts[label] += 1
        discriminator = f"{label} {label_counts[label]}"
        units[MergeKey(recurrence_id, child.name, discriminator)] = MergeUnit(
            fingerprint=_fingerprint_subcomponent(child, zones), subcomponents=(child,)
        )
        acknowledgment = child.get_property(ACKNOWLEDGED_UNIT)
        if acknowledgment:
            units[MergeKey(recurrence_id, ACKNOWLEDGED_UNIT, discriminator)] = MergeUnit(
                fingerprint=acknowledgment.value, properties=(acknowledgment,)
            )
    return units


def _fingerprint_subcomponent(subcomponent: Component, zones: ZoneDefinitions) -> Hashable:
    content_properties = [
        ical_property
        for ical_property in subcomponent.properties
        if ical_property.name not in _ALARM_METADATA_PROPERTIES
    ]
    child_fingerprints = frozenset(
        fingerprint_component(child, zones) for child in subcomponent.children
    )
    return _fingerprint_properties(content_properties, zones), child_fingerprints


def _fingerprint_properties(properties: Iterable[Property], zones: ZoneDefinitions) -> Hashable:
    return frozenset(_fingerprint_property(ical_property, zones) for ical_property in properties)


def _fingerprint_property(ical_property: Property, zones: ZoneDefinitions) -> Hashable:
    name = ical_property.name
    if name in ("EXDATE", "RECURRENCE-ID"):
        return name, _normalize_time(ical_property, zones), ical_property.get_parameter("RANGE")
    parameters = frozenset(
        (parameter_name, ical_property.get_parameter(parameter_name))
        for parameter_name in ical_property.parameters
        if parameter_name not in _IGNORED_PARAMETERS
    )
    return name, _normalize_value(ical_property), parameters


def _normalize_value(ical_property: Property) -> str:
    if ical_property.name in ("RRULE", "EXRULE"):
        rule_parts = set(ical_property.value.upper().split(";")) - {"", "INTERVAL=1"}
        return ";".join(sorted(rule_parts))
    if ical_property.name in ("TRIGGER", "DURATION"):
        with suppress(InvalidItemError):  # An absolute TRIGGER is not a duration.
            duration = parse_duration_value(ical_property.value).to_timedelta()
            return str(int(duration.total_seconds()))
    # A line that could not be parsed has no name.
    return ical_property.text.strip() if ical_property.name else ical_property.line


def _normalize_time(time_property: Property | None, zones: ZoneDefinitions) -> str:
    """Return the value in ISO 8601, in UTC if it has a zone, or unchanged if it is invalid."""
    if time_property is None:
        return ""
    try:
        time_value = parse_time_property(time_property, zones)
        if isinstance(time_value, datetime) and time_value.tzinfo:
            time_value = time_value.astimezone(UTC)
        return time_value.isoformat()
    except InvalidItemError, OverflowError:
        return time_property.value
