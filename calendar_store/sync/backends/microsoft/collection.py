"""What a Graph calendar and a To Do list share: paging, delta links and conditional writes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Self

from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.providers.base import JsonObject
from tactful.calendar_store.providers.microsoft.common_fields import Mailbox
from tactful.calendar_store.sync.backends.api_client import ApiClient, ApiError
from tactful.calendar_store.sync.backends.base import (
    ChangeListing,
    FetchedResource,
    OfflineError,
    PreconditionFailedError,
    RequestRejectedError,
    ResourceVersion,
)
from tactful.calendar_store.text import sanitize_text

PAGE_SIZE = 1000
# Without this preference in every request, an id changes when its item is moved.
IMMUTABLE_ID_PREFERENCE = 'IdType="ImmutableId"'
DEFAULT_PREFERENCES = f'{IMMUTABLE_ID_PREFERENCE}, outlook.body-content-type="text"'

_PAGING_HEADERS = frozendict(Prefer=f"{DEFAULT_PREFERENCES}, odata.maxpagesize={PAGE_SIZE}")
_NO_DELTA_TOKEN = "no-delta"  # The next complete listing tries the delta function again.
_UID_SEPARATOR = ";uid="
_MAX_UID_LENGTH = 200
_MAX_SINGLE_REQUEST_COUNT = 25  # More resources than this are read from a listing.


def fetch_pages(
    client: ApiClient, url: str, query: Mapping[str, str] = frozendict()
) -> tuple[list[JsonObject], str]:
    """Return the entries of all pages, of which any can be empty, and the delta link."""
    entries: list[JsonObject] = []
    visited_urls = set()
    while True:
        page = client.send_request("GET", url, query=query, headers=_PAGING_HEADERS)
        values = page.get("value")
        url = page.get("@odata.nextLink") or ""
        query = {}
        # An incomplete listing would look like a deletion.
        if not isinstance(values, list) or url in visited_urls:
            raise RequestRejectedError("Microsoft returned an invalid listing.")
        entries += [entry for entry in values if isinstance(entry, dict) and entry.get("id")]
        if not url:
            return entries, page.get("@odata.deltaLink") or ""
        visited_urls.add(url)


def get_etag(resource: JsonObject) -> str:
    """Return the weak ETag of `resource`, or "" if it has none."""
    change_key = resource.get("changeKey")
    return resource.get("@odata.etag") or (f'W/"{change_key}"' if change_key else "")


def format_transaction_id(proposed_href: str, uid: str) -> str:
    """Include `uid`, which Graph has no writable field for, so that all devices can use it."""
    creation_id = proposed_href.removesuffix(".ics")
    is_storable = len(uid) <= _MAX_UID_LENGTH and uid.isascii()
    return f"{creation_id}{_UID_SEPARATOR}{uid}" if is_storable else creation_id


class GraphCollection(ABC):
    """The resources at the path `segments`. The href of an item is its id."""

    _listing_query: Mapping[str, str] = frozendict()
    _etag_query: Mapping[str, str] = frozendict()

    def __init__(self, client: ApiClient, mailbox: Mailbox, *segments: str) -> None:
        self.mailbox = mailbox
        self._client = client
        self._segments = segments
        # What the current listing has read, by id. None stands for a deleted resource.
        self._cached_resources: dict[str, JsonObject | None] = {}
        self._is_listing_cached = False

    def list_changes(self, sync_token: str) -> ChangeListing:
        self._cached_resources = {}
        self._is_listing_cached = False
        if sync_token == _NO_DELTA_TOKEN:
            return self._list_etags(sync_token)
        if sync_token.startswith(self._client.base_url.rpartition("/")[0]):
            try:
                entries, delta_link = fetch_pages(self._client, sync_token)
            except ApiError:
                pass  # An expired link gives 410, or another 4xx with syncStateNotFound.
            else:
                # A view reports a cancelled occurrence without its series.
                if "calendarview" in sync_token.lower() and any(map(_is_removal, entries)):
                    return self._list_etags(delta_link)
                return self._resolve_changes(entries, delta_link)
        try:
            entries, delta_link = fetch_pages(self._client, self._make_url("delta"))
        except ApiError, OfflineError:
            # Microsoft documents the delta function of events only for its beta API.
            return self._list_etags(self._fetch_fallback_link() or _NO_DELTA_TOKEN)
        return self._list_etags(delta_link, entries)

    def fetch_items(self, hrefs: Sequence[str]) -> list[FetchedResource]:
        missing_count = sum(href not in self._cached_resources for href in hrefs)
        if missing_count > _MAX_SINGLE_REQUEST_COUNT and not self._is_listing_cached:
            self._cache_resources(
                fetch_pages(self._client, self._make_url(), self._listing_query)[0]
            )
            self._is_listing_cached = True
        return [self._fetch_item(href) for href in hrefs]

    @abstractmethod
    def create_item(self, item: Item, proposed_href: str) -> ResourceVersion: ...

    @abstractmethod
    def update_item(self, expected_version: ResourceVersion, item: Item) -> ResourceVersion: ...

    def delete_item(self, expected_version: ResourceVersion, *, should_reply: bool) -> None:
        resource = self._find_resource(expected_version.href)
        if resource:
            self._check_version(resource, expected_version)
            self._delete_resource(resource, should_reply=should_reply)

    @abstractmethod
    def copy_unmapped_content(self, href: str, destination: Self | None, copy_href: str) -> None:
        """See `SyncBackend.copy_unmapped_content`."""

    @abstractmethod
    def _parse_resource(self, resource: JsonObject) -> Item:
        """Convert a result of `_complete_resource`."""

    def _complete_resource(self, resource: JsonObject) -> tuple[JsonObject, str]:
        """Return `resource` with the parts that a listing omits, and the ETag of the whole."""
        return resource, get_etag(resource)

    def _fetch_item_etag(self, resource: JsonObject) -> str:
        """Return the current ETag of `resource` together with those parts."""
        return get_etag(resource)

    def _fetch_fallback_link(self) -> str:
        """Return another delta link, if the server refuses the collection's delta function."""
        return ""

    def _list_item_etag(self, resource: JsonObject) -> str:
        try:
            return self._fetch_item_etag(resource)
        except ApiError:
            return ""  # The fetch of this item reports the error.

    def _delete_resource(self, resource: JsonObject, *, should_reply: bool) -> None:
        self._write_resource("DELETE", resource)

    def _make_url(self, *segments: str) -> str:
        return self._client.make_url(*self._segments, *segments)

    def _find_resource(
        self, href: str, headers: Mapping[str, str] = frozendict()
    ) -> JsonObject | None:
        if href.endswith(".ics"):
            return None  # The engine has proposed this href, and Graph would reject it as an id.
        try:
            return self._client.send_request("GET", self._make_url(href), headers=headers)
        except ApiError as error:
            if error.is_missing:
                return None
            raise

    def _fetch_expected_resource(self, expected_version: ResourceVersion) -> JsonObject:
        resource = self._find_resource(expected_version.href)
        if resource is None:
            raise PreconditionFailedError
        self._check_version(resource, expected_version)
        return resource

    def _check_version(self, resource: JsonObject, expected_version: ResourceVersion) -> None:
        """Compare the ETags here as well, because Graph does not document If-Match."""
        if expected_version.etag and expected_version.etag != self._fetch_item_etag(resource):
            raise PreconditionFailedError

    def _write_resource(
        self, method: str, resource: JsonObject, body: JsonObject | None = None
    ) -> JsonObject:
        """Send a PATCH or a DELETE that is conditional on the ETag of `resource`."""
        etag = get_etag(resource)
        headers = {"If-Match": etag} if etag else {}
        url = self._make_url(resource["id"])
        try:
            return self._client.send_request(method, url, body=body, headers=headers)
        except ApiError as error:
            if error.is_missing and method == "DELETE":
                return {}
            if error.is_missing or error.status in (
                HTTPStatus.PRECONDITION_FAILED,
                HTTPStatus.CONFLICT,
            ):
                raise PreconditionFailedError from None
            raise

    def _post_resource(self, fields: JsonObject) -> JsonObject:
        body = {name: value for name, value in fields.items() if value not in (None, [])}
        resource = self._client.send_request("POST", self._make_url(), body=body)
        if not resource.get("id"):
            raise RequestRejectedError("Microsoft's response has no id.")
        return resource

    def _cache_resources(self, entries: list[JsonObject]) -> None:
        """Keep those of `entries` that are complete. The delta function can omit most fields."""
        self._cached_resources |= {entry["id"]: entry for entry in entries if _is_complete(entry)}

    def _list_etags(
        self, sync_token: str, entries: list[JsonObject] | None = None
    ) -> ChangeListing:
        """Return a complete listing, from the delta function's `entries` if they are complete."""
        if entries is None or not all(get_etag(entry) and _is_complete(entry) for entry in entries):
            entries, _ = fetch_pages(self._client, self._make_url(), self._etag_query)
        entries = [entry for entry in entries if not entry.get("seriesMasterId")]
        self._cache_resources(entries)
        etags = {entry["id"]: self._list_item_etag(entry) for entry in entries}
        return ChangeListing(etags=etags, is_complete=True, sync_token=sync_token)

    def _resolve_changes(self, entries: list[JsonObject], delta_link: str) -> ChangeListing:
        """Read each resource that `entries` name: they can be partial, repeated or out of order."""
        hrefs = {entry.get("seriesMasterId") or entry["id"] for entry in entries}
        if len(hrefs) > _MAX_SINGLE_REQUEST_COUNT:
            return self._list_etags(delta_link)
        resources = {href: self._find_resource(href) for href in sorted(hrefs)}
        if any(_is_removal(entry) and resources.get(entry["id"]) for entry in entries):
            # An immutable id can still resolve after a move, even to Deleted Items.
            return self._list_etags(delta_link)
        self._cached_resources |= resources
        etags = {
            href: self._list_item_etag(resource) if resource else None
            for href, resource in resources.items()
        }
        return ChangeListing(etags=etags, is_complete=False, sync_token=delta_link)

    def _fetch_item(self, href: str) -> FetchedResource:
        is_cached = href in self._cached_resources
        resource = self._cached_resources.pop(href) if is_cached else self._find_resource(href)
        if resource is None:
            return FetchedResource(href=href)
        etag = get_etag(resource)
        try:
            resource, etag = self._complete_resource(resource)
            item = self._parse_resource(resource)
        except ApiError as error:
            # Without an ETag, the next sync tries again.
            return FetchedResource(href=href, error=str(error).rstrip("."))
        except (
            InvalidItemError,
            LookupError,
            ValueError,
            TypeError,
            AttributeError,
            OverflowError,
        ) as error:
            return FetchedResource(href=href, etag=etag, error=f"it has an invalid field ({error})")
        creation_id, _, uid = str(resource.get("transactionId") or "").partition(_UID_SEPARATOR)
        return FetchedResource(
            href=href,
            etag=etag,
            item=item,
            is_uid_derived=True,
            creation_id=creation_id,
            creation_uid=sanitize_text(uid),
        )


def _is_removal(entry: JsonObject) -> bool:
    return "@removed" in entry


def _is_complete(entry: JsonObject) -> bool:
    return {"body", "importance"} <= entry.keys() and not _is_removal(entry)
