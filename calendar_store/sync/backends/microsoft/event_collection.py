"""Reads the events of one Graph calendar, with the exceptions that no listing includes."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import Self, override

from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.providers.base import UNMAPPED_ATTACHMENTS, JsonObject
from tactful.calendar_store.providers.microsoft.common_fields import Mailbox, has_attachments
from tactful.calendar_store.providers.microsoft.custom_zones import (
    INFERRED_ZONE_FIELD,
    find_event_zone,
    infer_zone_name,
)
from tactful.calendar_store.providers.microsoft.event_parser import parse_event
from tactful.calendar_store.providers.microsoft.times import get_windows_name, parse_time
from tactful.calendar_store.sync.backends.api_client import ApiClient, ApiError
from tactful.calendar_store.sync.backends.base import ChangeListing, OfflineError, make_move_error
from tactful.calendar_store.sync.backends.microsoft.collection import (
    IMMUTABLE_ID_PREFERENCE,
    PAGE_SIZE,
    GraphCollection,
    fetch_pages,
    get_etag,
)

HTML_HEADERS = frozendict(Prefer=IMMUTABLE_ID_PREFERENCE)  # The default format of a body is HTML.

# The selection applies to the expanded exceptions too.
_SERIES_QUERY = frozendict(
    {
        "$select": "cancelledOccurrences,exceptionOccurrences,originalStart,subject,body,start,end,"
        "isAllDay,location,categories,importance,sensitivity,showAs,isCancelled,isReminderOn,"
        "reminderMinutesBeforeStart,attendees,organizer,isOrganizer,responseStatus,onlineMeeting,"
        "isOnlineMeeting,webLink,lastModifiedDateTime,changeKey,hasAttachments",
        "$expand": "exceptionOccurrences",
    }
)
_SERIES_FIELDS = ("cancelledOccurrences", "exceptionOccurrences")
_VIEW_PAST = timedelta(days=31)
_VIEW_FUTURE = timedelta(days=366)


class GraphEventCollection(GraphCollection):
    """Graph does not document that the ETag of a series changes with its exceptions.

    The ETag of an item therefore includes a hash of them.
    """

    _listing_query = frozendict({"$top": str(PAGE_SIZE)})
    _etag_query = _listing_query | {"$select": "id,changeKey,recurrence"}

    def __init__(self, client: ApiClient, mailbox: Mailbox, calendar_id: str, today: date) -> None:
        super().__init__(client, mailbox, "me", "calendars", calendar_id, "events")
        self._view_url = client.make_url("me", "calendars", calendar_id, "calendarView", "delta")
        self._today = today
        self._listed_exceptions: dict[str, JsonObject] = {}  # by series id

    @override
    def list_changes(self, sync_token: str) -> ChangeListing:
        self._listed_exceptions = {}
        return super().list_changes(sync_token)

    @override
    def copy_unmapped_content(self, href: str, destination: Self | None, copy_href: str) -> None:
        events = self._fetch_parts(href)
        if any(map(has_attachments, events.values())):
            raise make_move_error(UNMAPPED_ATTACHMENTS)
        if destination is None:
            return
        html_events = self._fetch_parts(href, HTML_HEADERS)
        for key, copy in destination._fetch_parts(copy_href).items():
            if key in events and key in html_events:
                changes = _select_unmapped_fields(events[key], html_events[key], copy)
                if changes:
                    destination._write_resource("PATCH", {"id": copy["id"]}, changes)

    @override
    def _fetch_fallback_link(self) -> str:
        """The delta of a view is in v1.0, and reports a change outside the view as a removal."""
        query = _make_period_query(self._today - _VIEW_PAST, self._today + _VIEW_FUTURE)
        with suppress(ApiError, OfflineError):
            return fetch_pages(self._client, self._view_url, query)[1]
        return ""

    @override
    def _fetch_item_etag(self, resource: JsonObject) -> str:
        etag = get_etag(resource)
        if not resource.get("recurrence"):
            return etag
        exceptions = self._listed_exceptions[resource["id"]] = self._fetch_exceptions(resource)
        return _extend_etag(etag, exceptions)

    @override
    def _complete_resource(self, resource: JsonObject) -> tuple[JsonObject, str]:
        if not resource.get("recurrence"):
            return resource, get_etag(resource)
        exceptions = self._listed_exceptions.pop(resource["id"], None)
        exceptions = exceptions or self._fetch_exceptions(resource)
        series = self._resolve_zone(resource) | exceptions
        return series, _extend_etag(get_etag(resource), exceptions)

    @override
    def _parse_resource(self, resource: JsonObject) -> Item:
        if resource.get("hasAttachments"):
            url = self._make_url(resource["id"], "attachments")
            try:
                attachments, _ = fetch_pages(self._client, url, {"$select": "name,isInline"})
            except ApiError:
                attachments = []  # Access to a shared calendar need not include them.
            resource = resource | {"attachments": attachments}
        return parse_event(resource, self.mailbox)

    def _resolve_zone(self, series: JsonObject) -> JsonObject:
        """Infer a custom zone from a year of occurrences: the current one, or else the first."""
        if series.get("isAllDay") or get_windows_name(find_event_zone(series)):
            return series
        first_day = parse_time(series["start"]).date()
        instances = []
        with suppress(ApiError):  # The first start alone still determines the weekday.
            for start_day in dict.fromkeys([max(first_day, self._today - _VIEW_PAST), first_day]):
                if instances := self._fetch_instances(series, start_day, start_day + _VIEW_FUTURE):
                    break
        return series | {INFERRED_ZONE_FIELD: infer_zone_name(series, instances, self.mailbox.zone)}

    def _fetch_instances(
        self, series: JsonObject, start_day: date, end_day: date
    ) -> list[JsonObject]:
        url = self._make_url(series["id"], "instances")
        return fetch_pages(self._client, url, _make_period_query(start_day, end_day))[0]

    def _fetch_exceptions(
        self, event: JsonObject, headers: Mapping[str, str] = frozendict()
    ) -> JsonObject:
        """Return the `_SERIES_FIELDS` of the series `event`."""

        def fetch_event(event_id: str, query: Mapping[str, str] = frozendict()) -> JsonObject:
            url = self._make_url(event_id)
            return self._client.send_request("GET", url, query=query, headers=headers)

        series = fetch_event(event["id"], _SERIES_QUERY)
        series = {name: series.get(name) or [] for name in _SERIES_FIELDS}
        series["exceptionOccurrences"] = [
            exception
            if exception.get("originalStart") and "subject" in exception
            else fetch_event(exception["id"]) | exception
            for exception in series["exceptionOccurrences"]
        ]
        return series

    def _fetch_parts(
        self, href: str, headers: Mapping[str, str] = frozendict()
    ) -> dict[str, JsonObject]:
        """Return the event `href` under the key "", and its exceptions by original start."""
        event = self._find_resource(href, headers)
        if event is None:
            return {}
        series = self._fetch_exceptions(event, headers) if event.get("recurrence") else {}
        return {"": event} | {
            exception.get("originalStart") or exception["id"]: exception
            for exception in series.get("exceptionOccurrences", ())
        }


def _make_period_query(start_day: date, end_day: date) -> dict[str, str]:
    return {"startDateTime": f"{start_day}T00:00:00Z", "endDateTime": f"{end_day}T00:00:00Z"}


def _extend_etag(etag: str, exceptions: JsonObject) -> str:
    texts = sorted(
        json.dumps(entry, sort_keys=True) for name in _SERIES_FIELDS for entry in exceptions[name]
    )
    if not etag or not texts:
        return etag
    return f"{etag} {hashlib.blake2b(''.join(texts).encode(), digest_size=8).hexdigest()}"


def _select_unmapped_fields(
    event: JsonObject, html_event: JsonObject, copy: JsonObject
) -> JsonObject:
    """Return the formatting and addresses of `event`, unless the text in `copy` was edited."""
    fields = {}
    words, copy_words = (
        ((part.get("body") or {}).get("content") or "").split() for part in (event, copy)
    )
    if words and words == copy_words and html_event.get("body") != copy["body"]:
        fields["body"] = html_event["body"]
    location, copy_location = (part.get("location") or {} for part in (event, copy))
    if location != copy_location and location.get("displayName") == copy_location.get(
        "displayName"
    ):
        fields |= {name: event[name] for name in ("location", "locations") if event.get(name)}
    return fields
