"""Discovery of a CalDAV account's principal (RFC 6764, RFC 5397) and calendars (RFC 4791)."""

from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import quote, unquote, unquote_to_bytes, urljoin, urlsplit

from tactful.calendar_store.sync.backends.base import AuthenticationError
from tactful.calendar_store.sync.backends.webdav import MissingMultistatusError, WebDavClient
from tactful.calendar_store.sync.backends.webdav_xml import (
    APPLE_NAMESPACE,
    CALDAV_NAMESPACE,
    CALENDARSERVER_NAMESPACE,
    DAV_NAMESPACE,
    DavResource,
)
from tactful.calendar_store.sync.links import RemoteCollection

WELL_KNOWN_PATH = "/.well-known/caldav"
_MAILTO_PREFIX = "mailto:"
_CURRENT_PRINCIPAL_TAG = f"{DAV_NAMESPACE}current-user-principal"
_PRINCIPAL_PROPERTIES = (
    "C:calendar-home-set",
    "C:calendar-user-address-set",
    "C:schedule-outbox-URL",
)
_COLLECTION_PROPERTIES = (
    "D:resourcetype",
    "D:displayname",
    "A:calendar-color",
    "D:current-user-privilege-set",
    "D:owner",
    "C:supported-calendar-component-set",
)
_PRIVILEGE_SET_TAG = f"{DAV_NAMESPACE}current-user-privilege-set"
_WRITE_PRIVILEGE_TAGS = frozenset(
    f"{DAV_NAMESPACE}{name}" for name in ("all", "write", "write-content", "bind")
)


@dataclass(frozen=True, slots=True, kw_only=True)
class CalDavPrincipal:
    """The calendar homes, the mail addresses and the scheduling outbox of a user."""

    home_urls: list[str]
    mail_addresses: list[str]
    outbox_url: str  # empty if the server has no scheduling


@dataclass(frozen=True, slots=True, kw_only=True)
class CalendarHomeListing:
    """The members of a principal's calendar homes."""

    collections: list[RemoteCollection]
    owner_urls: dict[str, str]  # the principal that owns a collection, by the collection's href
    subscription_names: list[str]  # feeds of which the server stores only the URL


def find_principal_url(client: WebDavClient, url: str) -> str:
    """Return the user's principal URL, given the server's URL or any CalDAV URL on it."""
    well_known_url = urljoin(url, WELL_KNOWN_PATH)
    try:
        resources = _fetch_as_user(client, url)
    except MissingMultistatusError as error:
        has_path = urlsplit(url).path.rstrip("/") not in ("", WELL_KNOWN_PATH)
        if has_path and error.status in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
            raise
        resources = _fetch_as_user(
            client, urljoin(url, "/") if url == well_known_url else well_known_url
        )
    else:
        if _is_unauthenticated(resources):
            resources = _fetch_as_user(client, well_known_url)
    principal_urls = _collect_urls(resources, _CURRENT_PRINCIPAL_TAG)
    return principal_urls[0] if principal_urls else url


def fetch_principal(client: WebDavClient, principal_url: str) -> CalDavPrincipal:
    """Read the principal's properties. Without a calendar home, `principal_url` is the home."""
    resources = _fetch_as_user(client, principal_url, *_PRINCIPAL_PROPERTIES)
    home_urls = _collect_urls(resources, f"{CALDAV_NAMESPACE}calendar-home-set")
    address_urls = _collect_urls(resources, f"{CALDAV_NAMESPACE}calendar-user-address-set")
    mail_addresses = [
        unquote(url[len(_MAILTO_PREFIX) :]).lower()
        for url in address_urls
        if url.lower().startswith(_MAILTO_PREFIX)
    ]
    outbox_urls = _collect_urls(resources, f"{CALDAV_NAMESPACE}schedule-outbox-URL")
    return CalDavPrincipal(
        home_urls=home_urls or [principal_url],
        mail_addresses=mail_addresses,
        outbox_url=outbox_urls[0] if outbox_urls else "",
    )


def fetch_home_listing(client: WebDavClient, principal: CalDavPrincipal) -> CalendarHomeListing:
    """Return the members of all of the principal's homes, without duplicates."""
    resources = [
        resource
        for home_url in principal.home_urls
        for resource in client.send_propfind(home_url, _COLLECTION_PROPERTIES, depth=1)
    ]
    collections_by_href = {}
    owner_urls = {}
    subscription_names = []
    for resource in resources:
        collection = _convert_to_collection(resource)
        if has_resource_type(resource, f"{CALDAV_NAMESPACE}calendar"):
            collections_by_href[collection.href] = collection
            for owner_url in resource.list_urls(f"{DAV_NAMESPACE}owner"):
                owner_urls[collection.href] = owner_url
        elif has_resource_type(resource, f"{CALENDARSERVER_NAMESPACE}subscribed"):
            subscription_names.append(collection.name)
    return CalendarHomeListing(
        collections=list(collections_by_href.values()),
        owner_urls=owner_urls,
        subscription_names=subscription_names,
    )


def has_resource_type(resource: DavResource, tag: str) -> bool:
    return tag in resource.get_nested_tags(f"{DAV_NAMESPACE}resourcetype")


def get_last_segment(url: str) -> str:
    """Return the last path segment, normalized: servers differ in what they percent-encode."""
    segment = urlsplit(url).path.rstrip("/").rpartition("/")[2]
    return quote(unquote_to_bytes(segment), safe="@")


def _fetch_as_user(client: WebDavClient, url: str, *property_names: str) -> list[DavResource]:
    """Request the current principal and `property_names`, with the password if that is needed.

    Cyrus sends no challenge for some URLs, and reports DAV:unauthenticated instead (RFC 5397).
    """
    names = ["D:current-user-principal", *property_names]
    resources = client.send_propfind(url, names, depth=0)
    if _is_unauthenticated(resources) and client.enable_basic_authentication():
        try:
            return client.send_propfind(url, names, depth=0)
        except AuthenticationError:
            client.reset_authentication()  # The server may require another scheme.
    return resources


def _is_unauthenticated(resources: list[DavResource]) -> bool:
    return any(
        f"{DAV_NAMESPACE}unauthenticated" in resource.get_nested_tags(_CURRENT_PRINCIPAL_TAG)
        for resource in resources
    )


def _list_item_kinds(resource: DavResource) -> tuple[str, ...]:
    component_set = resource.properties.get(f"{CALDAV_NAMESPACE}supported-calendar-component-set")
    if component_set is None:
        return ()
    return tuple(sorted({child.get("name", "").upper() for child in component_set} - {""}))


def _collect_urls(resources: list[DavResource], tag: str) -> list[str]:
    return [url for resource in resources for url in resource.list_urls(tag)]


def _convert_to_collection(resource: DavResource) -> RemoteCollection:
    name = resource.get_text(f"{DAV_NAMESPACE}displayname")
    # Radicale reports the path as the display name of a calendar that has none.
    if not name or unquote(resource.url).rstrip("/").endswith(f"/{name}"):
        name = unquote(get_last_segment(resource.url))
    privilege_tags = resource.get_nested_tags(_PRIVILEGE_SET_TAG) - {_PRIVILEGE_SET_TAG}
    return RemoteCollection(
        href=resource.url.rstrip("/") + "/",
        name=name,
        color=resource.get_text(f"{APPLE_NAMESPACE}calendar-color"),
        is_read_only=bool(privilege_tags) and privilege_tags.isdisjoint(_WRITE_PRIVILEGE_TAGS),
        item_kinds=_list_item_kinds(resource),
    )
