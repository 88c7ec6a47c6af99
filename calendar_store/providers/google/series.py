"""The Event resources that make up one item. This module does not import icalendar."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from hashlib import blake2b
from typing import NamedTuple

from tactful.calendar_store.providers.base import JsonObject


class CalendarSettings(NamedTuple):
    """The properties of a calendar on which the meaning of its events depends."""

    calendar_id: str = ""
    zone_name: str = "UTC"
    default_reminders: Sequence[JsonObject] = ()
    is_read_only: bool = False
    # The address that stands for the calendar as an organizer: the user's, unless it is shared.
    organizer_address: str = ""


def is_cancelled(event: JsonObject) -> bool:
    return event.get("status") == "cancelled"


def get_series_id(event: JsonObject) -> str:
    """Return the id of the series of an exception, or the id of any other event."""
    return str(event.get("recurringEventId") or event["id"])


def find_master(events: Sequence[JsonObject]) -> JsonObject | None:
    """Return the event that is not an exception. An invitation to one occurrence has none."""
    return next((event for event in events if not event.get("recurringEventId")), None)


def compute_etag(events: Sequence[JsonObject], settings: CalendarSettings) -> str | None:
    """Return the ETag of the item that consists of `events`, or None if it has been deleted.

    It covers all events, because a changed exception need not change the ETag of its series.
    """
    master = find_master(events)
    if is_cancelled(master) if master else all(map(is_cancelled, events)):
        return None
    versions = {
        event["id"]: None
        if is_cancelled(event)
        else [event.get("etag") or event, event.get("reminders")]
        for event in events
    }
    content = json.dumps([versions, settings], sort_keys=True)
    return blake2b(content.encode(), digest_size=12).hexdigest()


def make_instance_id(series_id: str, original_start: date) -> str:
    """Google does not document this format. The id of a split series' later part has a suffix."""
    suffix = f"{original_start:%Y%m%d}"
    if isinstance(original_start, datetime):
        suffix = f"{original_start.astimezone(UTC):%Y%m%dT%H%M%SZ}"
    return re.sub(r"_R?\d{8}(T\d{6}Z?)?$", "", series_id) + f"_{suffix}"
