"""The backend for Microsoft Graph: Outlook calendars, and the lists of Microsoft To Do."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from itertools import batched
from typing import override

from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.models import ItemKind
from tactful.calendar_store.providers.base import JsonObject
from tactful.calendar_store.providers.microsoft.common_fields import Mailbox
from tactful.calendar_store.providers.microsoft.event_fields import restore_event_form
from tactful.calendar_store.providers.microsoft.tasks import (
    restore_task_form,
)
from tactful.calendar_store.providers.microsoft.times import format_time, parse_time
from tactful.calendar_store.sync.backends.api_client import ApiClient, ApiError
from tactful.calendar_store.sync.backends.base import (
    AuthenticationError,
    ChangeListing,
    FetchedResource,
    ResourceLocation,
    ResourceVersion,
    SchedulingMode,
    SyncBackend,
    reject_unsupported_item,
)
from tactful.calendar_store.sync.backends.microsoft.collection import (
    DEFAULT_PREFERENCES,
    GraphCollection,
    fetch_pages,
)
from tactful.calendar_store.sync.backends.microsoft.events import GraphCalendar
from tactful.calendar_store.sync.backends.microsoft.task_list import GraphTaskList
from tactful.calendar_store.sync.backends.tokens import create_token_provider
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.links import CalendarLink, RemoteCollection
from tactful.calendar_store.sync.state import SyncSource

_CALENDAR_PREFIX = "calendars/"
_TASK_LIST_PREFIX = "todo/"
# The limits of one getSchedule request.
_MAX_SCHEDULE_COUNT = 20
_MAX_SCHEDULE_PERIOD = timedelta(days=61)
_FREE_STATUSES = frozenset({"free", "workingElsewhere"})


class GraphBackend(SyncBackend):
    """One Microsoft account. `links` are those of its last sync."""

    def __init__(
        self, config: SyncConfig, source: SyncSource, links: Sequence[CalendarLink]
    ) -> None:
        get_token = create_token_provider(config, source)
        self._client = ApiClient(source.address, get_token, config, {"Prefer": DEFAULT_PREFERENCES})
        self._source = source
        self._today = config.clock().date()
        self._default_reminders = {link.collection.href: link.default_reminder for link in links}
        self._mailbox = Mailbox(
            tuple(source.own_addresses),
            config.clock().tzinfo or UTC,
            config.default_reminder,
            tuple(address.lower() for address in config.own_addresses),
        )
        self._collections: dict[str, GraphCollection] = {
            href: self._create_task_list(href)
            for link in links
            if (href := link.collection.href).startswith(_TASK_LIST_PREFIX)
        }

    @override
    def list_collections(self) -> list[RemoteCollection]:
        calendars, _ = fetch_pages(self._client, self._client.make_url("me", "calendars"))
        self._mailbox = self._mailbox._replace(addresses=self._find_addresses(calendars))
        return list(map(self._open_calendar, filter(self._is_readable, calendars)))

    @override
    def list_task_lists(self) -> list[RemoteCollection]:
        task_lists, _ = fetch_pages(self._client, self._client.make_url("me", "todo", "lists"))
        return list(map(self._open_task_list, task_lists))

    @override
    def list_own_addresses(self) -> list[str]:
        return list(self._mailbox.addresses)

    @override
    def list_owner_addresses(self, collection_href: str) -> list[str]:
        mailbox = self._collections[collection_href].mailbox
        return [*mailbox.addresses, *mailbox.aliases]

    @override
    def get_scheduling_mode(self, collection_href: str) -> SchedulingMode:
        is_calendar = collection_href.startswith(_CALENDAR_PREFIX)
        return SchedulingMode.UNLESS_ALARMS_ONLY if is_calendar else SchedulingMode.NEVER

    @override
    def list_changes(self, collection_href: str, sync_token: str) -> ChangeListing:
        return self._collections[collection_href].list_changes(sync_token)

    @override
    def fetch_items(self, collection_href: str, hrefs: Sequence[str]) -> list[FetchedResource]:
        return self._collections[collection_href].fetch_items(hrefs)

    @override
    def create_item(self, collection_href: str, item: Item, proposed_href: str) -> ResourceVersion:
        with reject_unsupported_item():
            return self._collections[collection_href].create_item(item, proposed_href)

    @override
    def update_item(
        self, collection_href: str, expected_version: ResourceVersion, item: Item, header: str
    ) -> ResourceVersion:
        with reject_unsupported_item():
            return self._collections[collection_href].update_item(expected_version, item)

    @override
    def delete_item(
        self, collection_href: str, expected_version: ResourceVersion, *, should_reply: bool = False
    ) -> None:
        self._collections[collection_href].delete_item(expected_version, should_reply=should_reply)

    @override
    def copy_unmapped_content(
        self, collection_href: str, href: str, copy: ResourceLocation | None
    ) -> None:
        destination = self._collections.get(copy.collection_href) if copy else None
        copy_href = copy.href if copy else ""
        self._collections[collection_href].copy_unmapped_content(href, destination, copy_href)

    @override
    def restore_local_form(
        self, collection_href: str, remote_item: Item, known_items: Sequence[Item]
    ) -> Item:
        restore_form = (
            restore_task_form if remote_item.kind == ItemKind.TODO else restore_event_form
        )
        return restore_form(
            remote_item, list(known_items), self._collections[collection_href].mailbox
        )

    @override
    def query_busy_times(
        self, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, list[tuple[datetime, datetime]]]:
        periods: dict[str, list[tuple[datetime, datetime]]] = {}
        failed_addresses = set()
        while start < end:
            window_end = min(end, start + _MAX_SCHEDULE_PERIOD)
            for batch in batched(addresses, _MAX_SCHEDULE_COUNT, strict=False):
                schedules = self._fetch_schedules(batch, start, window_end)
                for address in batch:
                    schedule = schedules.get(address.lower())
                    if schedule is None or schedule.get("error"):
                        failed_addresses.add(address)
                        continue
                    periods.setdefault(address, []).extend(
                        (parse_time(entry["start"]), parse_time(entry["end"]))
                        for entry in schedule.get("scheduleItems") or []
                        if entry.get("status") not in _FREE_STATUSES
                    )
            start = window_end
        return {address: periods[address] for address in periods if address not in failed_addresses}

    @override
    def close(self) -> None:
        self._client.close()

    def _find_addresses(self, calendars: list[JsonObject]) -> tuple[str, ...]:
        """The owner of the default calendar is the user. `/me` needs another permission."""
        default_calendars = [entry for entry in calendars if entry.get("isDefaultCalendar")]
        addresses = [*map(_get_owner_address, default_calendars), *self._mailbox.addresses]
        if not self._mailbox.addresses and not self._source.last_attempt.last_success_at:
            with suppress(ApiError, AuthenticationError):
                user = self._client.send_request("GET", self._client.make_url("me"))
                addresses.append((user.get("mail") or user.get("userPrincipalName") or "").lower())
        return tuple(dict.fromkeys(address for address in addresses if "@" in address))

    def _is_readable(self, calendar: JsonObject) -> bool:
        """No field marks a shared calendar of which the user may see only free/busy times."""
        is_linked = _CALENDAR_PREFIX + calendar["id"] in self._default_reminders
        if is_linked or calendar.get("canEdit") is not False:
            return True
        url = self._client.make_url("me", "calendars", calendar["id"], "events")
        try:
            self._client.send_request("GET", url, query={"$top": "1", "$select": "id"})
        except ApiError as error:
            return error.status != HTTPStatus.FORBIDDEN and not error.is_missing
        return True

    def _open_calendar(self, calendar: JsonObject) -> RemoteCollection:
        href = _CALENDAR_PREFIX + calendar["id"]
        default_reminder = self._default_reminders.get(href, self._mailbox.default_reminder)
        mailbox = self._mailbox._replace(default_reminder=default_reminder)
        owner_address = _get_owner_address(calendar)
        if "@" in owner_address and owner_address not in mailbox.addresses:
            mailbox = mailbox._replace(addresses=(owner_address, *mailbox.addresses))
        self._collections[href] = GraphCalendar(
            self._client, mailbox, calendar, self._today, source=self._source
        )
        return RemoteCollection(
            href=href,
            name=calendar.get("name") or "",
            color=calendar.get("hexColor") or "",
            is_read_only=calendar.get("canEdit") is False,
            item_kinds=(ItemKind.EVENT.value,),
        )

    def _open_task_list(self, task_list: JsonObject) -> RemoteCollection:
        href = _TASK_LIST_PREFIX + task_list["id"]
        self._collections[href] = self._create_task_list(href)
        return RemoteCollection(
            href=href, name=task_list.get("displayName") or "", item_kinds=(ItemKind.TODO.value,)
        )

    def _create_task_list(self, href: str) -> GraphTaskList:
        segments = ("me", "todo", "lists", href.removeprefix(_TASK_LIST_PREFIX), "tasks")
        return GraphTaskList(self._client, self._mailbox, *segments)

    def _fetch_schedules(
        self, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, JsonObject]:
        body = {
            "schedules": list(addresses),
            "startTime": format_time(start.astimezone(UTC), UTC),
            "endTime": format_time(end.astimezone(UTC), UTC),
        }
        url = self._client.make_url("me", "calendar", "getSchedule")
        try:
            schedules = self._client.send_request("POST", url, body=body).get("value") or []
        except ApiError:
            return {}  # A personal account does not support the request.
        return {str(schedule.get("scheduleId")).lower(): schedule for schedule in schedules}


def _get_owner_address(calendar: JsonObject) -> str:
    return str((calendar.get("owner") or {}).get("address") or "").lower()
