"""Responses of a scheduling outbox that Cyrus and SOGo do not produce."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from support.servers import FakeHttpServer, HttpResponse
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.sync.backends.caldav_discovery import CalDavPrincipal
from tactful.calendar_store.sync.backends.caldav_free_busy import query_outbox
from tactful.calendar_store.sync.backends.webdav import WebDavClient
from tactful.ui.factories import create_sync_config

ADDRESS = "bob@example.org"


def make_time(hour):
    return datetime(2027, 3, 1, hour, tzinfo=UTC)


@pytest.fixture
def query_server(tact):
    def run_query(lines, request_status="2.0;Success", http_status=200):
        text = "\n".join(
            ["BEGIN:VCALENDAR\nBEGIN:VFREEBUSY", *lines, "END:VFREEBUSY\nEND:VCALENDAR"]
        )
        body = (
            '<schedule-response xmlns="urn:ietf:params:xml:ns:caldav"><response><recipient>'
            f'<href xmlns="DAV:">MAILTO:{ADDRESS.title()}</href></recipient>'
            f"<request-status>{request_status}</request-status>"
            f"<calendar-data>{text}</calendar-data></response></schedule-response>"
        )
        response = HttpResponse(http_status, body.encode(), {"Content-Type": "application/xml"})
        config = create_sync_config(tact.load_environment())
        with (
            FakeHttpServer(lambda _: response) as server,
            closing(WebDavClient(server.url, "me", "password", config)) as client,
        ):
            principal = CalDavPrincipal(
                home_urls=[], mail_addresses=["me@example.org"], outbox_url=f"{server.url}/outbox/"
            )
            return query_outbox(client, principal, [ADDRESS], make_time(0), make_time(23))

    return run_query


def test_query_outbox_reads_period_lists_and_skips_free_time(query_server):
    lines = [
        "FREEBUSY:20270301T080000Z/PT1H,20270301T100000Z/\n 20270301T110000Z",
        "FREEBUSY;FBTYPE=FREE:20270301T120000Z/PT1H",
        "FREEBUSY;FBTYPE=BUSY-TENTATIVE:20270301T140000Z/PT1H",
    ]
    expected_periods = [(make_time(hour), make_time(hour + 1)) for hour in (8, 10, 14)]
    assert query_server(lines) == {ADDRESS: expected_periods}


def test_query_outbox_never_reports_failure_as_free_time(query_server):
    assert query_server([], request_status="3.8;No authority") == {}
    with pytest.raises(TactError, match="HTTP 403"):
        query_server([], http_status=403)
    with pytest.raises(TactError, match="invalid busy period"):
        query_server(["FREEBUSY:tomorrow"])
