"""The `SyncBackend` protocol, checked on every backend in the registry."""

from contextlib import closing
from dataclasses import dataclass

import pytest

from support.devices import SyncDevice, make_event_ics, parse_single_item, put_events
from support.google_server import ACCESS_TOKEN, FakeGoogle
from support.graph_server import GRAPH_TOKEN, FakeGraph
from support.servers import (
    PASSWORD,
    FakeHttpServer,
    HttpResponse,
    VdirCalendar,
    VdirRoot,
    run_radicale,
    run_xandikos,
)
from tactful.calendar_store.sync.backends.base import (
    PreconditionFailedError,
    RequestRejectedError,
    ResourceVersion,
    SchedulingMode,
)
from tactful.calendar_store.sync.backends.registry import BACKENDS, get_capabilities, open_backend
from tactful.calendar_store.sync.state import SourceKind, SyncSource

CREDENTIAL_KEY = "key"
KINDS_BY_SERVER = {
    "radicale": SourceKind.CALDAV,
    "xandikos": SourceKind.CALDAV,
    "google": SourceKind.GOOGLE,
    "microsoft": SourceKind.MICROSOFT,
    "vdir": SourceKind.VDIR,
    "feed": SourceKind.FEED,
}
WRITABLE_SERVERS = [
    name for name, kind in KINDS_BY_SERVER.items() if get_capabilities(kind).is_writable
]
READ_ONLY_SERVERS = [name for name in KINDS_BY_SERVER if name not in WRITABLE_SERVERS]

on_all_servers = pytest.mark.parametrize("harness", KINDS_BY_SERVER, indirect=True)
on_writable_servers = pytest.mark.parametrize("harness", WRITABLE_SERVERS, indirect=True)
on_read_only_servers = pytest.mark.parametrize("harness", READ_ONLY_SERVERS, indirect=True)


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceFixture:
    """A source with one calendar, the handle for changing it remotely, and its stored secret."""

    source: SyncSource
    calendar: object
    secret: str = ""


class BackendHarness:
    """An open backend whose only collection, "Work", starts with the events a and b."""

    def __init__(self, config, source_fixture):
        self.calendar = source_fixture.calendar
        self.capabilities = get_capabilities(source_fixture.source.kind)
        self._config = config
        self._source = source_fixture.source
        config.credentials.save_secret(CREDENTIAL_KEY, source_fixture.secret)
        put_events(self.calendar, "a", "b")
        self._open_backend()

    def reopen_backend(self):
        """Replace the backend, as the next sync would."""
        self.close()
        self._open_backend()

    def list_etags(self):
        return self.backend.list_changes(self.collection.href, "").etags

    def fetch_resources_by_uid(self):
        resources = self.backend.fetch_items(self.collection.href, list(self.list_etags()))
        return {resource.item.uid: resource for resource in resources}

    def get_version(self, uid):
        resource = self.fetch_resources_by_uid()[uid]
        return ResourceVersion(href=resource.href, etag=resource.etag)

    def close(self):
        self.backend.close()

    def _open_backend(self):
        self.backend = open_backend(self._config, self._source, [])
        (self.collection,) = self.backend.list_collections()


def make_source(kind, address, **fields):
    return SyncSource(
        name="Work", kind=kind, address=address, credential_key=CREDENTIAL_KEY, **fields
    )


def make_caldav_fixture(server, principal_path):
    server.delete_all_calendars()
    source = make_source(
        SourceKind.CALDAV,
        server.url,
        username=server.username,
        discovery_root=server.url + principal_path,
    )
    return SourceFixture(
        source=source, calendar=server.create_calendar(), secret=f"echo {PASSWORD}"
    )


def make_item(uid, title):
    return parse_single_item(make_event_ics(uid, f"SUMMARY:{title}"))


@pytest.fixture(scope="module")
def radicale_server(tmp_path_factory):
    with run_radicale(tmp_path_factory.mktemp("radicale")) as server:
        yield server


@pytest.fixture(scope="module")
def xandikos_server(tmp_path_factory):
    with run_xandikos(tmp_path_factory.mktemp("xandikos")) as server:
        yield server


@pytest.fixture
def radicale_source(radicale_server):
    return make_caldav_fixture(radicale_server, radicale_server.home_path)


@pytest.fixture
def xandikos_source(xandikos_server):
    return make_caldav_fixture(xandikos_server, "/user/")


@pytest.fixture
def google_source():
    with FakeGoogle() as server:
        source = make_source(SourceKind.GOOGLE, f"{server.url}/calendar/v3")
        calendar = server.create_calendar()
        yield SourceFixture(source=source, calendar=calendar, secret=f"echo {ACCESS_TOKEN}")


@pytest.fixture
def microsoft_source():
    with FakeGraph() as server:
        source = make_source(SourceKind.MICROSOFT, server.api_url)
        calendar = server.create_calendar()
        yield SourceFixture(source=source, calendar=calendar, secret=f"echo {GRAPH_TOKEN}")


@pytest.fixture
def vdir_source(tmp_path):
    calendar = VdirRoot(tmp_path / "vdir").create_calendar()
    return SourceFixture(source=make_source(SourceKind.VDIR, calendar.path), calendar=calendar)


@pytest.fixture
def feed_source(tmp_path):
    """A feed that serves the concatenated files of a directory."""
    calendar = VdirCalendar(tmp_path / "feed")

    def serve_calendar(_request):
        return HttpResponse(body="".join(calendar.read_files().values()).encode())

    with FakeHttpServer(serve_calendar) as http_server:
        source = make_source(SourceKind.FEED, "127.0.0.1")
        yield SourceFixture(source=source, calendar=calendar, secret=http_server.url)


@pytest.fixture
def harness(request, tmp_path):
    source_fixture = request.getfixturevalue(f"{request.param}_source")
    with (
        closing(SyncDevice(tmp_path / "home")) as device,
        closing(BackendHarness(device.config, source_fixture)) as backend_harness,
    ):
        yield backend_harness


def test_suite_covers_every_registered_backend():
    assert set(KINDS_BY_SERVER.values()) == set(BACKENDS) == set(SourceKind)


@on_all_servers
def test_list_collections_returns_name_and_privileges(request, harness):
    is_writable = request.node.callspec.params["harness"] in WRITABLE_SERVERS
    assert harness.collection.name == "Work"
    assert harness.collection.is_read_only is not is_writable


@on_all_servers
def test_backend_reports_scheduling_mode_and_own_addresses(harness):
    assert harness.backend.get_scheduling_mode(harness.collection.href) in SchedulingMode
    assert all("@" in address for address in harness.backend.list_own_addresses())


@on_all_servers
def test_list_changes_is_complete_without_token(harness):
    change_listing = harness.backend.list_changes(harness.collection.href, "")
    assert change_listing.is_complete
    assert len(change_listing.etags) == 2


@on_all_servers
def test_list_changes_with_token_reports_edits_and_deletions(harness):
    edited_version = harness.get_version("a")
    deleted_version = harness.get_version("b")
    sync_token = harness.backend.list_changes(harness.collection.href, "").sync_token
    harness.calendar.replace_text("a", "SUMMARY:a", "SUMMARY:Edited")
    harness.calendar.delete_file("b.ics")
    harness.reopen_backend()

    change_listing = harness.backend.list_changes(harness.collection.href, sync_token)

    assert change_listing.etags[edited_version.href] not in (None, edited_version.etag)
    assert change_listing.etags.get(deleted_version.href) is None
    assert change_listing.is_complete or deleted_version.href in change_listing.etags


@on_all_servers
def test_fetch_items_returns_listed_etags_in_requested_order(harness):
    etags = harness.list_etags()
    hrefs = sorted(etags, reverse=True)
    resources = harness.backend.fetch_items(harness.collection.href, hrefs)
    assert [resource.item.uid for resource in resources] == ["b", "a"]
    assert {resource.href: resource.etag for resource in resources} == etags


@on_all_servers
def test_fetch_items_returns_neither_item_nor_error_for_missing_href(harness):
    (resource,) = harness.backend.fetch_items(harness.collection.href, ["missing.ics"])
    assert resource.item is None
    assert resource.error == ""


@on_writable_servers
def test_create_item_returns_stored_version(harness):
    item = make_item("new", "Café <&> ☕")
    version = harness.backend.create_item(harness.collection.href, item, "new.ics")
    (resource,) = harness.backend.fetch_items(harness.collection.href, [version.href])
    assert harness.list_etags()[version.href] == resource.etag == version.etag
    assert resource.item.title == "Café <&> ☕"
    assert "new" in (resource.item.uid, resource.creation_uid)


# Graph assigns both the id and the UID of a new item, so neither can collide.
@pytest.mark.parametrize("harness", sorted(set(WRITABLE_SERVERS) - {"microsoft"}), indirect=True)
def test_create_item_does_not_overwrite_existing_resource(harness):
    with pytest.raises(PreconditionFailedError):
        harness.backend.create_item(harness.collection.href, make_item("a", "Local"), "a.ics")
    assert harness.calendar.list_titles() == ["a", "b"]


@on_writable_servers
def test_update_item_returns_new_version(harness):
    old_version = harness.get_version("a")
    new_version = harness.backend.update_item(
        harness.collection.href, old_version, make_item("a", "Edited"), "X-CUSTOM:value"
    )
    assert new_version == harness.get_version("a") != old_version
    assert harness.calendar.list_titles() == ["Edited", "b"]
    if not harness.capabilities.default_api_url:  # Such a source stores no iCalendar text.
        assert "X-CUSTOM:value" in harness.fetch_resources_by_uid()["a"].header


@on_writable_servers
def test_update_item_raises_when_remote_item_changed(harness):
    stale_version = harness.get_version("a")
    harness.calendar.replace_text("a", "SUMMARY:a", "SUMMARY:Remote")
    with pytest.raises(PreconditionFailedError):
        harness.backend.update_item(
            harness.collection.href, stale_version, make_item("a", "Local"), ""
        )
    assert harness.calendar.list_titles() == ["Remote", "b"]


@on_writable_servers
def test_update_item_raises_when_remote_item_was_deleted(harness):
    stale_version = harness.get_version("a")
    harness.calendar.delete_file("a.ics")
    with pytest.raises(PreconditionFailedError):
        harness.backend.update_item(
            harness.collection.href, stale_version, make_item("a", "Local"), ""
        )
    assert harness.calendar.list_titles() == ["b"]


@on_writable_servers
def test_delete_item_removes_resource(harness):
    harness.backend.delete_item(harness.collection.href, harness.get_version("a"))
    assert harness.calendar.list_titles() == ["b"]


@on_writable_servers
def test_delete_item_raises_when_remote_item_changed(harness):
    stale_version = harness.get_version("a")
    harness.calendar.replace_text("a", "SUMMARY:a", "SUMMARY:Remote")
    with pytest.raises(PreconditionFailedError):
        harness.backend.delete_item(harness.collection.href, stale_version)
    assert harness.calendar.list_titles() == ["Remote", "b"]


@on_read_only_servers
def test_read_only_backend_rejects_every_write(harness):
    collection_href = harness.collection.href
    version = harness.get_version("a")
    with pytest.raises(RequestRejectedError):
        harness.backend.create_item(collection_href, make_item("new", "New"), "new.ics")
    with pytest.raises(RequestRejectedError):
        harness.backend.update_item(collection_href, version, make_item("a", "Edited"), "")
    with pytest.raises(RequestRejectedError):
        harness.backend.delete_item(collection_href, version)
