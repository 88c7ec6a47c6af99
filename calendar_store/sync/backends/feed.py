"""The feed backend: one published iCalendar file, read-only, downloaded only when it changes."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from http import HTTPStatus
from typing import Never, override

from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.calendar_store.errors import ErrorCode, InvalidItemError, TactError
from tactful.calendar_store.providers.base import WEB_LINK_PROPERTY
from tactful.calendar_store.sync.backends.base import (
    ChangeListing,
    FetchedResource,
    OfflineError,
    RequestRejectedError,
    ResourceVersion,
    SchedulingMode,
    SyncBackend,
)
from tactful.calendar_store.sync.backends.feed_token import FeedToken
from tactful.calendar_store.sync.backends.http_client import HttpClient
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.links import CalendarLink, RemoteCollection
lazy from tactful.calendar_store.ical.component import make_property
lazy from tactful.calendar_store.ical.documents import (
    CalendarDocument,
    merge_duplicate_uids,
    parse_documents,
)
lazy from tactful.calendar_store.ical.item import Item, compute_digest
lazy from tactful.calendar_store.ical.times import parse_duration_value
lazy from tactful.calendar_store.providers.google.web_links import (
    make_event_link,
    parse_feed_calendar_id,
)

_INVALID_ITEM_ETAG = "broken"  # stored in `skipped.etag`
# Some Microsoft 365 tenants answer HTTP 500 unless the value starts like a supported browser's.
_USER_AGENT = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Safari/537.36 Tactful"
)


class FeedBackend(SyncBackend):
    """Syncs the feed at `url`. An item's href is its UID, and its ETag is its digest.

    The `FeedToken` is taken from `link`, because `list_collections` already needs the download. If
    `name` is empty, the collection has the name that the feed declares.
    """

    def __init__(
        self, url: str, config: SyncConfig, *, name: str = "", link: CalendarLink | None = None
    ) -> None:
        self._http_client = HttpClient(url, config, has_password=False)
        self._url = url
        self._name = name
        self._sync_token = link.sync_token if link else ""
        self._collection = link.collection if link else None
        self._is_downloaded = False
        self._has_changed = False
        self._resources_by_href: dict[str, FetchedResource] = {}

    @override
    def list_collections(self) -> list[RemoteCollection]:
        if not self._is_downloaded:
            self._download_feed()
            self._is_downloaded = True
        return [self._collection] if self._collection else []

    @override
    def list_own_addresses(self) -> list[str]:
        return []

    @override
    def list_changes(self, collection_href: str, sync_token: str) -> ChangeListing:
        return ChangeListing(
            etags={href: resource.etag for href, resource in self._resources_by_href.items()},
            is_complete=self._has_changed,
            sync_token=self._sync_token,
        )

    @override
    def fetch_items(self, collection_href: str, hrefs: Sequence[str]) -> list[FetchedResource]:
        return [self._resources_by_href.get(href) or FetchedResource(href=href) for href in hrefs]

    @override
    def create_item(self, collection_href: str, item: Item, proposed_href: str) -> ResourceVersion:
        _reject_write()

    @override
    def update_item(
        self, collection_href: str, expected_version: ResourceVersion, item: Item, header: str
    ) -> ResourceVersion:
        _reject_write()

    @override
    def delete_item(
        self, collection_href: str, expected_version: ResourceVersion, *, should_reply: bool = False
    ) -> None:
        _reject_write()

    @override
    def get_scheduling_mode(self, collection_href: str) -> SchedulingMode:
        return SchedulingMode.NEVER

    @override
    def close(self) -> None:
        self._http_client.close()

    def _download_feed(self) -> None:
        """Send a conditional GET, and parse the body if its checksum has changed."""
        token = FeedToken.from_text(self._sync_token)
        headers = {"User-Agent": _USER_AGENT}
        if token.etag:
            headers["If-None-Match"] = token.etag
        if token.last_modified:
            headers["If-Modified-Since"] = token.last_modified
        response = self._http_client.request("GET", self._url, headers=headers)
        if response.status_code == HTTPStatus.NOT_MODIFIED and self._sync_token:
            return
        self._check_status(response.status_code or 0)
        body = response.content or b""
        checksum = blake2b(body).hexdigest()
        refresh_seconds = token.refresh_seconds
        if checksum != token.checksum:
            documents = self._load_body(body, response.encoding)
            refresh_seconds = _parse_refresh_seconds(documents[0])
        self._sync_token = FeedToken(
            etag=response.headers.get("ETag", ""),
            last_modified=response.headers.get("Last-Modified", ""),
            checksum=checksum,
            refresh_seconds=refresh_seconds,
        ).to_text()

    def _check_status(self, status: int) -> None:
        host = self._http_client.host
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise OfflineError(f"{host} returned a server error (HTTP {status}).")
        if status != HTTPStatus.OK:
            raise TactError(
                f"{host} has no calendar at that URL (HTTP {status}). "
                "The URL may be wrong or revoked."
            )

    def _load_body(self, body: bytes, charset: str | None) -> list[CalendarDocument]:
        host = self._http_client.host
        try:
            documents = _parse_body(body, charset)
        except TactError as error:
            raise TactError(f"Cannot parse the feed from {host}: {error}.") from None
        merge_duplicate_uids(documents)
        header = documents[0].header
        self._collection = RemoteCollection(
            href="",
            name=self._name or header.get_text("X-WR-CALNAME") or header.get_text("NAME") or host,
            color=header.get_text("X-APPLE-CALENDAR-COLOR") or header.get_text("COLOR"),
            is_read_only=True,
        )
        self._has_changed = True
        calendar_id = parse_feed_calendar_id(self._url)
        for document in documents:
            for item in document.items:
                if link := make_event_link(item.uid, calendar_id):
                    for component in item.components:
                        component.set_property(make_property(WEB_LINK_PROPERTY, link))
                etag = compute_digest(item.text, item.zone_text)
                self._add_resource(FetchedResource(href=item.uid, etag=etag, item=item))
            for message in document.errors:
                href = compute_digest(message)
                self._add_resource(
                    FetchedResource(href=href, etag=_INVALID_ITEM_ETAG, error=message)
                )
        return documents

    def _add_resource(self, resource: FetchedResource) -> None:
        self._resources_by_href[resource.href] = resource


def _reject_write() -> Never:
    raise RequestRejectedError("A feed is read-only.", code=ErrorCode.READ_ONLY)


def _parse_refresh_seconds(document: CalendarDocument) -> int:
    """Return REFRESH-INTERVAL (RFC 7986, 5.7), else X-PUBLISHED-TTL, or 0 if neither is valid."""
    for property_name in ("REFRESH-INTERVAL", "X-PUBLISHED-TTL"):
        with suppress(InvalidItemError):
            duration = parse_duration_value(document.header.get_text(property_name))
            return max(duration.days * SECONDS_PER_DAY + duration.seconds, 0)
    return 0


def _parse_body(body: bytes, charset: str | None) -> list[CalendarDocument]:
    """Try UTF-8 before `charset`: web servers often declare a charset that the file lacks."""
    try:
        return parse_documents(body)
    except TactError:
        if charset:
            with suppress(UnicodeError, LookupError):
                return parse_documents(body.decode(charset).encode())
        raise
