"""The fields that Graph's events and tasks share, and the comparison of field sets."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from icalendar import vDuration

from tactful.calendar_store.datetimes import format_basic_iso
from tactful.calendar_store.events.alarm_times import get_lead_times
from tactful.calendar_store.events.drafts import parse_categories
from tactful.calendar_store.html_text import convert_html_to_text
from tactful.calendar_store.ical.component import Component, Property, escape_text, parse_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.providers.base import (
    UNMAPPED_ATTACHMENTS,
    UNMAPPED_CONTENT_PROPERTY,
    UNMAPPED_STEPS,
    JsonObject,
)
from tactful.calendar_store.providers.local_form import FieldGroup

_PRIORITIES_BY_IMPORTANCE = frozendict(high="1", low="9")
_NORMAL_PRIORITY = 5

type FieldFormatter = Callable[[Component, Item], JsonObject]


class Mailbox(NamedTuple):
    """What a conversion needs to know about the owner of a calendar."""

    addresses: tuple[str, ...]  # in lower case, the owner's first
    zone: tzinfo  # for dates, floating times and custom zones
    default_reminder: timedelta | None = None  # of a timed event without an alarm
    aliases: tuple[str, ...] = ()  # other addresses under which the user can be invited

    def find_guest_address(self, guest_addresses: Collection[str]) -> str:
        """Return the user's address in an invitation to `guest_addresses`, or "" if unknown."""
        for address in (*self.addresses, *self.aliases):
            if address in guest_addresses:
                return address
        if self.addresses:
            return self.addresses[0]  # The list lacks a member of an invited group.
        return next(iter(guest_addresses)) if len(guest_addresses) == 1 else ""


def parse_common_fields(resource: JsonObject, uid: str, title_field: str) -> list[Property]:
    """Return the properties for the title, body, categories, importance and timestamps."""
    body = resource.get("body") or {}
    notes = body.get("content") or ""
    if str(body.get("contentType")).lower() == "html":
        # The prefix makes line breaks insignificant, as they are in a document.
        notes = convert_html_to_text(f"<html><div>{notes}")
    properties = make_text_properties(
        UID=uid,
        SUMMARY=resource.get(title_field),
        DESCRIPTION=notes,
        PRIORITY=_PRIORITIES_BY_IMPORTANCE.get(resource.get("importance") or ""),
    )
    if categories := resource.get("categories"):
        properties.append(
            parse_property(f"CATEGORIES:{','.join(map(_escape_normalized_text, categories))}")
        )
    if has_attachments(resource):
        properties.append(parse_property(f"{UNMAPPED_CONTENT_PROPERTY}:{UNMAPPED_ATTACHMENTS}"))
    elif resource.get("checklistItems"):
        properties.append(parse_property(f"{UNMAPPED_CONTENT_PROPERTY}:{UNMAPPED_STEPS}"))
    with suppress(LookupError, TypeError, ValueError, OverflowError):
        modified_at = datetime.fromisoformat(resource["lastModifiedDateTime"]).astimezone(UTC)
        timestamp = format_basic_iso(modified_at.replace(microsecond=0))
        properties += [
            parse_property(f"{name}:{timestamp}Z") for name in ("DTSTAMP", "LAST-MODIFIED")
        ]
    return properties


def has_attachments(resource: JsonObject) -> bool:
    """`hasAttachments` omits inline images, to which the body refers with cid URLs."""
    content = (resource.get("body") or {}).get("content") or ""
    return bool(resource.get("hasAttachments")) or "[cid:" in content or '"cid:' in content


def make_text_properties(**texts: str | None) -> list[Property]:
    """Return a property for each of `texts` that is not blank."""
    return [
        parse_property(f"{name}:{escaped_text}")
        for name, text in texts.items()
        if text and (escaped_text := _escape_normalized_text(text))
    ]


def make_alarm(trigger: Property) -> Component:
    lines = ("ACTION:DISPLAY", "DESCRIPTION:Reminder")
    return Component("VALARM", [*map(parse_property, lines), trigger])


def make_relative_trigger(lead_time: timedelta) -> Property:
    offset_text = vDuration(-lead_time).to_ical().decode() if lead_time else "PT0S"
    return parse_property(f"TRIGGER:{offset_text}")


def list_lead_times(component: Component, item: Item) -> list[timedelta]:
    """Return the distinct lead times of the alarms of `component`, the longest first."""
    return sorted({*times for times in get_lead_times(item, component).values()}, reverse=True)


def get_normalized_text(component: Component, name: str) -> str:
    return _normalize_whitespace(component.get_text(name))


def make_group(format_fields: FieldFormatter, *names: str) -> FieldGroup:
    return FieldGroup(frozenset(names), format_fields)


def list_common_groups(title_field: str) -> list[FieldGroup]:
    return [
        make_group(lambda part, _: {title_field: get_normalized_text(part, "SUMMARY")}, "SUMMARY"),
        make_group(_format_body, "DESCRIPTION", "X-ALT-DESC"),
        make_group(lambda part, _: {"categories": list(parse_categories(part))}, "CATEGORIES"),
        make_group(_format_importance, "PRIORITY"),
        FieldGroup(frozenset({UNMAPPED_CONTENT_PROPERTY})),
    ]


def format_groups(groups: Iterable[FieldGroup], component: Component, item: Item) -> JsonObject:
    """Return the fields of all `groups`, which `make_group` has created."""
    fields: JsonObject = {}
    for group in groups:
        values = group.get_value(component, item) if group.get_value else None
        if isinstance(values, dict):
            fields |= values
    return fields


def diff_fields(fields: JsonObject, old_fields: JsonObject) -> JsonObject:
    """Return those of `fields` that differ from `old_fields`."""
    return {name: value for name, value in fields.items() if value != old_fields.get(name)}


def _format_body(component: Component, _item: Item) -> JsonObject:
    return {
        "body": {"contentType": "text", "content": get_normalized_text(component, "DESCRIPTION")}
    }


def _format_importance(component: Component, _item: Item) -> JsonObject:
    priority = component.get_integer("PRIORITY") or _NORMAL_PRIORITY
    if priority == _NORMAL_PRIORITY:
        return {"importance": "normal"}
    return {"importance": "high" if priority < _NORMAL_PRIORITY else "low"}


def _normalize_whitespace(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _escape_normalized_text(text: str) -> str:
    return escape_text(_normalize_whitespace(text))
