"""Requests other users' busy time from the scheduling outbox (RFC 6638, section 5)."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from http import HTTPStatus
from urllib.parse import unquote
from uuid import uuid4
from xml.etree.ElementTree import Element

from tactful.calendar_store.datetimes import to_datetime
from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.component import Component, make_property
from tactful.calendar_store.ical.parser import parse_components, unfold_lines
from tactful.calendar_store.ical.serializer import serialize_calendar
from tactful.calendar_store.ical.times import (
    list_property_values,
    make_time_property,
    parse_duration_value,
)
from tactful.calendar_store.intervals import TimeSlot
from tactful.calendar_store.sync.backends.base import RequestRejectedError
from tactful.calendar_store.sync.backends.caldav_discovery import CalDavPrincipal
from tactful.calendar_store.sync.backends.webdav import WebDavClient
from tactful.calendar_store.sync.backends.webdav_xml import CALDAV_NAMESPACE

_SUCCESS_STATUS_PREFIX = "2."


def query_outbox(
    client: WebDavClient,
    principal: CalDavPrincipal,
    addresses: Sequence[str],
    start: datetime,
    end: datetime,
) -> dict[str, list[TimeSlot]]:
    """Return the busy periods of those of `addresses` for which the server reports success."""
    if not principal.outbox_url or not principal.mail_addresses:
        return {}
    response = client.send_request(
        "POST",
        principal.outbox_url,
        body=_build_request(principal.mail_addresses[0], addresses, start, end),
        headers={"Content-Type": "text/calendar; charset=utf-8"},
    )
    if response.status != HTTPStatus.OK or response.xml_root is None:
        raise RequestRejectedError(
            f"{client.host} rejected the free/busy request ({response.format_status()})."
        )
    periods_by_address = {}
    for element in response.xml_root.findall(f"{CALDAV_NAMESPACE}response"):
        address = unquote(_get_text(element, "recipient")).lower().removeprefix("mailto:")
        is_success = _get_text(element, "request-status").startswith(_SUCCESS_STATUS_PREFIX)
        replies = _parse_replies(_get_text(element, "calendar-data"))
        if address in addresses and is_success and replies:
            try:
                periods_by_address[address] = [*_iterate_periods(reply) for reply in replies]
            except InvalidItemError, ValueError, OverflowError:
                raise RequestRejectedError(f"{client.host} sent an invalid busy period.") from None
    return periods_by_address


def _build_request(organizer: str, addresses: Sequence[str], start: datetime, end: datetime) -> str:
    properties = [
        make_property("UID", str(uuid4())),
        make_time_property("DTSTAMP", datetime.now(UTC)),
        make_time_property("DTSTART", start.astimezone(UTC)),
        make_time_property("DTEND", end.astimezone(UTC)),
        make_property("ORGANIZER", f"mailto:{organizer}"),
        *(make_property("ATTENDEE", f"mailto:{address}") for address in addresses),
    ]
    text = Component("VFREEBUSY", properties).to_text()
    return serialize_calendar([(text, "")], ["METHOD:REQUEST"]).decode()


def _get_text(response_element: Element, name: str) -> str:
    """Return the text of the child `name`, including that of a nested `href`."""
    element = response_element.find(f"{CALDAV_NAMESPACE}{name}")
    return "" if element is None else "".join(element.itertext()).strip()


def _parse_replies(text: str) -> list[Component]:
    return [
        component
        for calendar in parse_components(unfold_lines(text))
        for component in calendar.children
        if component.name == "VFREEBUSY"
    ]


def _iterate_periods(reply: Component) -> Iterator[TimeSlot]:
    """Every FBTYPE except FREE is busy. A period has an end or a duration (RFC 5545, 3.3.9)."""
    for prop, value in list_property_values(reply, "FREEBUSY"):
        if prop.get_parameter("FBTYPE").upper() == "FREE":
            continue
        start_text, _, end_text = value.strip().partition("/")
        start = to_datetime(datetime.fromisoformat(start_text), UTC)
        if "P" in end_text:
            yield start, start + parse_duration_value(end_text).to_timedelta()
        else:
            yield start, to_datetime(datetime.fromisoformat(end_text), UTC)
