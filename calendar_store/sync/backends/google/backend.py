"""The `SyncBackend` of a Google account: its calendars and its task lists."""

from collections.abc import Sequence
from copy import replace
from datetime import UTC, datetime
from itertools import batched
from typing import override

from tactful.calendar_store.models import ItemKind
from tactful.calendar_store.providers.base import JsonObject
from tactful.calendar_store.sync.backends.api_client import ApiClient
from tactful.calendar_store.sync.backends.base import (
    ChangeListing,
    FetchedResource,
    ResourceVersion,
    SchedulingMode,
    SyncBackend,
    reject_unsupported_item,
)
from tactful.calendar_store.sync.backends.google.api_requests import list_entries
from tactful.calendar_store.sync.backends.google.calendar import GoogleCalendar
from tactful.calendar_store.sync.backends.google.task_list import TASK_LIST_PREFIX, GoogleTaskList
from tactful.calendar_store.sync.backends.tokens import create_token_provider
from tactful.calendar_store.sync.backends.url_policy import parse_origin
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.links import CalendarLink, RemoteCollection
from tactful.calendar_store.sync.remote_objects import RemoteObjectStore
from tactful.calendar_store.sync.state import SyncSource
lazy from tactful.calendar_store.ical.item import Item
lazy from tactful.calendar_store.providers.google.event_fields import (
    EVENT_FIELD_GROUPS,
    resolve_floating_times,
)
lazy from tactful.calendar_store.providers.google.tasks import TASK_FIELD_GROUPS
lazy from tactful.calendar_store.providers.local_form import restore_local_form
lazy from tactful.calendar_store.sync.backends.google.event_writer import EventWriter
lazy from tactful.calendar_store.sync.backends.google.series_update import SeriesUpdate

_CALENDAR_HOST = "www.googleapis.com"
_TASKS_API_URL = "https://tasks.googleapis.com/tasks/v1"
_MAX_FREE_BUSY_COUNT = 50


class GoogleBackend(SyncBackend):
    """A collection's href is `calendars/ID` or `lists/ID`."""

    def __init__(
        self, config: SyncConfig, source: SyncSource, links: Sequence[CalendarLink]
    ) -> None:
        get_token = create_token_provider(config, source)
        self._client = ApiClient(source.address, get_token, config)
        self._tasks_client = ApiClient(get_tasks_url(source.address), get_token, config)
        self._store = RemoteObjectStore(config.database_path, source.id)
        self._zone = config.clock().tzinfo or UTC
        self._source = source
        self._linked_hrefs = {link.collection.href for link in links}
        self._own_address = ""
        self._calendars: dict[str, GoogleCalendar] = {}
        self._task_lists = {
            href: GoogleTaskList(self._tasks_client, href)
            for href in self._linked_hrefs
            if href.startswith(TASK_LIST_PREFIX)
        }

    @override
    def list_collections(self) -> list[RemoteCollection]:
        url = self._client.make_url("users", "me", "calendarList")
        entries = list_entries(self._client, url, {"maxResults": "250", "showHidden": "true"})
        entries.sort(key=lambda entry: not entry.get("primary"))
        if entries and entries[0].get("primary") and "@" in entries[0]["id"]:
            self._own_address = entries[0]["id"].lower()
        return [collection for entry in entries if (collection := self._open_calendar(entry))]

    @override
    def list_task_lists(self) -> list[RemoteCollection]:
        url = self._tasks_client.make_url("users", "@me", "lists")
        entries = list_entries(self._tasks_client, url, {"maxResults": "100"})
        return list(map(self._open_task_list, entries))

    @override
    def list_own_addresses(self) -> list[str]:
        addresses = [self._own_address] if self._own_address else []
        for calendar in self._calendars.values():
            addresses += calendar.load_aliases()
        return addresses

    @override
    def list_changes(self, collection_href: str, sync_token: str) -> ChangeListing:
        return self._get_collection(collection_href).list_changes(sync_token)

    @override
    def fetch_items(self, collection_href: str, hrefs: Sequence[str]) -> list[FetchedResource]:
        return list(map(self._get_collection(collection_href).fetch_item, hrefs))

    @override
    def create_item(self, collection_href: str, item: Item, proposed_href: str) -> ResourceVersion:
        with reject_unsupported_item():
            if collection_href in self._task_lists:
                return self._task_lists[collection_href].create_task(item)
            return self._create_writer(collection_href, item.uid).create_series(
                resolve_floating_times(item, self._zone)
            )

    @override
    def update_item(
        self, collection_href: str, expected_version: ResourceVersion, item: Item, header: str
    ) -> ResourceVersion:
        with reject_unsupported_item():
            if collection_href in self._task_lists:
                return self._task_lists[collection_href].update_task(expected_version, item)
            writer = self._create_writer(collection_href, item.uid)
            item = resolve_floating_times(item, self._zone)
            if expected_version.item:
                old_item = resolve_floating_times(expected_version.item, self._zone)
                expected_version = replace(expected_version, item=old_item)
            return SeriesUpdate(writer, expected_version, item).send_changes()

    @override
    def delete_item(
        self, collection_href: str, expected_version: ResourceVersion, *, should_reply: bool = False
    ) -> None:
        if collection_href in self._task_lists:
            self._task_lists[collection_href].delete_task(expected_version)
        else:
            writer = EventWriter(self._calendars[collection_href], mail_guests=should_reply)
            writer.delete_series(expected_version)

    @override
    def move_item(self, collection_href: str, href: str, destination_href: str) -> bool:
        if not self._calendars.keys() >= {collection_href, destination_href}:
            return False
        writer = EventWriter(self._calendars[collection_href], mail_guests=False)
        return writer.move_series(href, self._calendars[destination_href])

    @override
    def get_scheduling_mode(self, collection_href: str) -> SchedulingMode:
        """Mail is a parameter of each request, so the engine has nothing to prevent."""
        return SchedulingMode.NEVER

    @override
    def restore_local_form(
        self, collection_href: str, remote_item: Item, known_items: Sequence[Item]
    ) -> Item:
        is_todo = remote_item.kind == ItemKind.TODO
        groups = TASK_FIELD_GROUPS if is_todo else EVENT_FIELD_GROUPS
        return restore_local_form(remote_item, known_items, groups)

    @override
    def query_busy_times(
        self, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, list[tuple[datetime, datetime]]]:
        periods_by_address = {}
        for batch in batched(addresses, _MAX_FREE_BUSY_COUNT, strict=False):
            body = {
                "timeMin": start.isoformat(),
                "timeMax": end.isoformat(),
                "items": [{"id": address} for address in batch],
            }
            response = self._client.send_request(
                "POST", self._client.make_url("freeBusy"), body=body
            )
            for address in batch:
                calendar = response.get("calendars", {}).get(address)
                if calendar is not None and not calendar.get("errors"):
                    periods_by_address[address] = [
                        (
                            datetime.fromisoformat(period["start"]),
                            datetime.fromisoformat(period["end"]),
                        )
                        for period in calendar.get("busy") or ()
                    ]
        return periods_by_address

    @override
    def close(self) -> None:
        self._client.close()
        self._tasks_client.close()
        self._store.close()

    def _open_calendar(self, entry: JsonObject) -> RemoteCollection | None:
        """Hiding a calendar at Google does not end its sync, which would look like a deletion."""
        calendar = GoogleCalendar(self._client, self._store, entry, self._own_address)
        is_hidden = entry.get("hidden") and calendar.href not in self._linked_hrefs
        if is_hidden or entry.get("deleted") or entry.get("accessRole") == "freeBusyReader":
            return None
        self._calendars[calendar.href] = calendar
        return RemoteCollection(
            href=calendar.href,
            name=entry.get("summaryOverride") or entry.get("summary") or calendar.id,
            color=entry.get("backgroundColor") or "",
            is_read_only=calendar.settings.is_read_only,
            item_kinds=(ItemKind.EVENT.value,),
        )

    def _open_task_list(self, entry: JsonObject) -> RemoteCollection:
        href = TASK_LIST_PREFIX + entry["id"]
        self._task_lists[href] = GoogleTaskList(self._tasks_client, href)
        return RemoteCollection(
            href=href, name=entry.get("title") or "Tasks", item_kinds=(ItemKind.TODO.value,)
        )

    def _get_collection(self, href: str) -> GoogleCalendar | GoogleTaskList:
        return self._task_lists.get(href) or self._calendars[href]

    def _create_writer(self, collection_href: str, uid: str) -> EventWriter:
        mail_guests = self._source.may_mail_guests(uid)
        return EventWriter(self._calendars[collection_href], mail_guests=mail_guests)


def get_tasks_url(calendar_url: str) -> str:
    """With another API URL than Google's, the Tasks API is expected on the same host."""
    if parse_origin(calendar_url).host == _CALENDAR_HOST:
        return _TASKS_API_URL
    return calendar_url.removesuffix("/calendar/v3") + "/tasks/v1"
