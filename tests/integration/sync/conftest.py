"""Servers, sources and a device for the tests of sync."""

from contextlib import ExitStack, closing

import pytest

from support.devices import SyncDevice, make_event_ics, put_events
from support.google_server import FakeGoogle
from support.graph_server import FakeGraph
from support.servers import FakeHttpServer, VdirRoot, run_radicale, run_xandikos


@pytest.fixture(scope="session")
def session_radicale(tmp_path_factory):
    with run_radicale(tmp_path_factory.mktemp("radicale")) as server:
        yield server


@pytest.fixture(scope="session")
def session_xandikos(tmp_path_factory):
    with run_xandikos(tmp_path_factory.mktemp("xandikos")) as server:
        yield server


@pytest.fixture
def radicale(session_radicale):
    session_radicale.delete_all_calendars()
    return session_radicale


@pytest.fixture
def xandikos(session_xandikos):
    session_xandikos.delete_all_calendars()
    return session_xandikos


@pytest.fixture
def google():
    with FakeGoogle() as fake_google:
        yield fake_google


@pytest.fixture
def microsoft():
    with FakeGraph() as fake_graph:
        yield fake_graph


@pytest.fixture(params=["google", "microsoft"])
def provider(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def vdir(tmp_path):
    return VdirRoot(tmp_path / "vdir")


@pytest.fixture(params=["radicale", "xandikos", "vdir"])
def server(request):
    """Each writable kind of source, without calendars."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def device(tmp_path):
    with closing(SyncDevice(tmp_path / "laptop")) as sync_device:
        yield sync_device


@pytest.fixture
def http_server_factory():
    """A function that starts a `FakeHttpServer`, which stops at the end of the test."""
    with ExitStack() as exit_stack:
        yield lambda *arguments: exit_stack.enter_context(FakeHttpServer(*arguments))


@pytest.fixture
def synced_calendar(server, device):
    """The calendar "Work" on each `server`, with the events a, b and c, synced to `device`."""
    calendar = server.create_calendar("Work")
    put_events(calendar, "a", "b")
    alarm_lines = ["BEGIN:VALARM", "ACTION:DISPLAY", "DESCRIPTION:Soon", "TRIGGER:-PT15M"]
    event_lines = ["LOCATION:Hall", "X-CUSTOM;X-PARAMETER=1:value", *alarm_lines, "END:VALARM"]
    calendar.put_file("c%20d.ics", make_event_ics("c", *event_lines))
    assert not device.add_source(server).has_failed
    return calendar


@pytest.fixture
def vdir_calendar(vdir, device):
    """The calendar "Work" in a vdir, with the events a and b, synced to `device`."""
    calendar = vdir.create_calendar()
    put_events(calendar, "a", "b")
    assert not device.add_source(vdir).has_failed
    return calendar


@pytest.fixture
def radicale_calendar(radicale):
    """The calendar "Work" on Radicale, with the events a and b."""
    calendar = radicale.create_calendar()
    put_events(calendar, "a", "b")
    return calendar


@pytest.fixture
def proxy(radicale, radicale_calendar, device, http_server_factory):
    """The server of the device's account. It forwards to Radicale until `handler` is replaced."""
    proxy_server = http_server_factory(radicale.forward_request)
    device.add_source(radicale, proxy_server.url)
    proxy_server.requests.clear()
    return proxy_server
