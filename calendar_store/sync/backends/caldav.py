"""The CalDAV backend (RFC 4791), with sync tokens (RFC 6578)."""

from collections.abc import Sequence
from datetime import datetime
from http import HTTPStatus
from typing import override
from urllib.parse import urlsplit

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.sync.backends.base import (
    ChangeListing,
    FetchedResource,
    OfflineError,
    RequestRejectedError,
    ResourceVersion,
    SchedulingMode,
    SyncBackend,
)
from tactful.calendar_store.sync.backends.caldav_discovery import (
    CalendarHomeListing,
    fetch_home_listing,
    fetch_principal,
    get_last_segment,
)
from tactful.calendar_store.sync.backends.caldav_listing import (
    list_all_resources,
    list_changes_since,
)
from tactful.calendar_store.sync.backends.caldav_scheduling import detect_scheduling_mode
from tactful.calendar_store.sync.backends.caldav_writes import (
    delete_resource,
    move_resource,
    put_item,
)
from tactful.calendar_store.sync.backends.resources import parse_resource
from tactful.calendar_store.sync.backends.webdav import (
    MISSING_RESOURCE_STATUSES,
    NO_COMPRESSION_HEADERS,
    WebDavClient,
)
from tactful.calendar_store.sync.backends.webdav_xml import (
    CALDAV_NAMESPACE,
    ETAG_TAG,
    NAMESPACE_DECLARATIONS,
)
from tactful.calendar_store.sync.links import RemoteCollection
lazy from tactful.calendar_store.ical.item import Item
lazy from tactful.calendar_store.sync.backends.caldav_free_busy import query_outbox


class CalDavBackend(SyncBackend):
    """Syncs one account. A collection's href is its URL, and an item's is its last path segment."""

    def __init__(self, client: WebDavClient, principal_url: str) -> None:
        self._client = client
        self._principal_url = principal_url
        self._home_listing = CalendarHomeListing(
            collections=[], owner_urls={}, subscription_names=[]
        )
        self._addresses_by_principal: dict[str, list[str]] = {}
        self._modes_by_collection: dict[str, SchedulingMode] = {}
        self._is_move_available = True

    @override
    def list_collections(self) -> list[RemoteCollection]:
        principal = fetch_principal(self._client, self._principal_url)
        self._addresses_by_principal[self._principal_url] = principal.mail_addresses
        self._home_listing = fetch_home_listing(self._client, principal)
        return self._home_listing.collections

    @override
    def list_own_addresses(self) -> list[str]:
        return self._addresses_by_principal[self._principal_url]

    @override
    def list_owner_addresses(self, collection_href: str) -> list[str]:
        owner_url = self._home_listing.owner_urls.get(collection_href, self._principal_url)
        if owner_url not in self._addresses_by_principal:
            try:
                addresses = fetch_principal(self._client, owner_url).mail_addresses
            except TactError:  # Another user's principal need not be readable.
                addresses = []
            self._addresses_by_principal[owner_url] = addresses
        return [*self.list_own_addresses(), *self._addresses_by_principal[owner_url]]

    @override
    def list_subscription_names(self) -> list[str]:
        return self._home_listing.subscription_names

    @override
    def list_changes(self, collection_href: str, sync_token: str) -> ChangeListing:
        if sync_token and (
            listing := list_changes_since(self._client, collection_href, sync_token)
        ):
            return listing
        return list_all_resources(self._client, collection_href)

    @override
    def fetch_items(self, collection_href: str, hrefs: Sequence[str]) -> list[FetchedResource]:
        resources_by_href = self._fetch_with_multiget(collection_href, hrefs)
        return [
            resources_by_href.get(href) or self._fetch_with_get(collection_href, href)
            for href in hrefs
        ]

    @override
    def create_item(self, collection_href: str, item: Item, proposed_href: str) -> ResourceVersion:
        etag = put_item(self._client, collection_href + proposed_href, item, expected_etag=None)
        return ResourceVersion(href=proposed_href, etag=etag)

    @override
    def update_item(
        self, collection_href: str, expected_version: ResourceVersion, item: Item, header: str
    ) -> ResourceVersion:
        url = collection_href + expected_version.href
        etag = put_item(self._client, url, item, expected_etag=expected_version.etag, header=header)
        return ResourceVersion(href=expected_version.href, etag=etag)

    @override
    def delete_item(
        self, collection_href: str, expected_version: ResourceVersion, *, should_reply: bool = False
    ) -> None:
        url = collection_href + expected_version.href
        delete_resource(self._client, url, expected_version.etag, should_reply=should_reply)

    @override
    def move_item(self, collection_href: str, href: str, destination_href: str) -> bool:
        if not self._is_move_available:
            return False
        try:
            return move_resource(self._client, collection_href + href, destination_href + href)
        except OfflineError, RequestRejectedError:
            # Behind a reverse proxy, a server may return 502 for the host in `Destination`.
            self._is_move_available = False
            return False

    @override
    def get_scheduling_mode(self, collection_href: str) -> SchedulingMode:
        if collection_href not in self._modes_by_collection:
            mode = detect_scheduling_mode(self._client, collection_href)
            self._modes_by_collection[collection_href] = mode
        return self._modes_by_collection[collection_href]

    @override
    def query_busy_times(
        self, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, list[tuple[datetime, datetime]]]:
        principal = fetch_principal(self._client, self._principal_url)
        return query_outbox(self._client, principal, addresses, start, end)

    @override
    def close(self) -> None:
        self._client.close()

    def _fetch_with_multiget(
        self, collection_href: str, hrefs: Sequence[str]
    ) -> dict[str, FetchedResource]:
        """Return the resources that one calendar-multiget REPORT yields, by href."""
        collection_path = urlsplit(collection_href).path
        href_elements = [t"<D:href>{collection_path}{href}</D:href>" for href in hrefs]
        body = (
            t"<C:calendar-multiget {NAMESPACE_DECLARATIONS}>"
            t"<D:prop><D:getetag/><C:calendar-data/></D:prop>{href_elements}</C:calendar-multiget>"
        )
        try:
            multistatus = self._client.send_report(collection_href, body, depth=1)
        except RequestRejectedError:
            return {}  # One malformed item can make the whole response unparsable.
        resources_by_href = {}
        for resource in multistatus.resources:
            calendar_data = resource.get_text(f"{CALDAV_NAMESPACE}calendar-data")
            href = get_last_segment(resource.url)
            if calendar_data:
                etag = resource.get_text(ETAG_TAG)
                resources_by_href[href] = parse_resource(href, etag, calendar_data.encode())
        return resources_by_href

    def _fetch_with_get(self, collection_href: str, href: str) -> FetchedResource:
        try:
            response = self._client.send_request(
                "GET", collection_href + href, headers=NO_COMPRESSION_HEADERS
            )
        except RequestRejectedError as error:
            return FetchedResource(href=href, error=str(error).rstrip("."))
        if response.status in MISSING_RESOURCE_STATUSES:
            return FetchedResource(href=href)
        if response.status != HTTPStatus.OK:
            return FetchedResource(href=href, error=f"the server returned HTTP {response.status}")
        return parse_resource(href, response.strong_etag, response.text.encode())
