"""Converts a Graph event, with the exceptions of its series, to an item."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache

from tactful.calendar_store.datetimes import to_date
from tactful.calendar_store.ical.component import Component, Property, make_property, parse_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import (
    ABSENCE_EVENT_TYPE,
    EVENT_TYPE_PROPERTY,
    REMINDERS_PROPERTY,
)
from tactful.calendar_store.ical.times import get_zone, make_time_property
from tactful.calendar_store.models import WORKING_LOCATION_EVENT_TYPE
from tactful.calendar_store.providers.base import WEB_LINK_PROPERTY, JsonObject
from tactful.calendar_store.providers.microsoft.common_fields import (
    Mailbox,
    make_alarm,
    make_relative_trigger,
    make_text_properties,
    parse_common_fields,
)
from tactful.calendar_store.providers.microsoft.custom_zones import find_event_zone
from tactful.calendar_store.providers.microsoft.recurrence import parse_recurrence
from tactful.calendar_store.providers.microsoft.times import (
    convert_to_all_day_date,
    find_zone,
    get_windows_name,
    parse_time,
)
from tactful.calendar_store.text import sanitize_text

BUSY_STATUS_PROPERTY = "X-MICROSOFT-CDO-BUSYSTATUS"
_STATUSES_BY_RESPONSE = frozendict(
    accepted="ACCEPTED", organizer="ACCEPTED", tentativelyAccepted="TENTATIVE", declined="DECLINED"
)

_CLASSES_BY_SENSITIVITY = frozendict(
    personal="PRIVATE", private="PRIVATE", confidential="CONFIDENTIAL"
)
# Precedes the UID of an event from another system in a global object ID (MS-OXCICAL).
_FOREIGN_UID_MARKER = b"vCal-Uid\x01\x00\x00\x00"


def parse_event(event: JsonObject, mailbox: Mailbox) -> Item:
    uid = _get_uid(event)
    start, end = _parse_span(event, mailbox)
    series_properties = []
    overrides = []
    if event.get("recurrence"):
        rrule_text, first_start = parse_recurrence(event["recurrence"], start)
        end += to_date(first_start) - to_date(start)
        start = first_start
        series_properties = [parse_property(f"RRULE:{rrule_text}")] + [
            make_time_property("EXDATE", get_start_on(day, start))
            for day in sorted(parse_cancelled_days(event))
        ]
        exceptions = index_occurrences(event.get("exceptionOccurrences") or [], event, mailbox)
        for day, exception in sorted(exceptions.items()):
            # An expanded exception can lack fields. Its attachments are not listed.
            exception_fields = event | {"recurrence": None} | exception
            span = _parse_span(exception_fields, mailbox, get_zone(start))
            recurrence_id = make_time_property("RECURRENCE-ID", get_start_on(day, start))
            overrides.append(_make_component(exception_fields, uid, span, [recurrence_id], mailbox))
    master = _make_component(event, uid, (start, end), series_properties, mailbox)
    return Item(uid=uid, components=[master, *overrides])


def parse_cancelled_days(series: JsonObject) -> set[date]:
    """Parse the identifiers `OID.{series id}.{date}`."""
    return {
        date.fromisoformat(occurrence_id.rpartition(".")[2])
        for occurrence_id in series.get("cancelledOccurrences") or []
    }


def index_occurrences(
    occurrences: list[JsonObject], series: JsonObject, mailbox: Mailbox
) -> dict[date, JsonObject]:
    """Return `occurrences` by their original date in the zone of `series`."""
    zone = _get_event_zone(series, mailbox)
    occurrences_by_day = {}
    for occurrence in occurrences:
        original_start = occurrence.get("originalStart")
        start = parse_time({"dateTime": original_start} if original_start else occurrence["start"])
        is_all_day = series.get("isAllDay")
        day = convert_to_all_day_date(start, zone) if is_all_day else start.astimezone(zone).date()
        occurrences_by_day[day] = occurrence
    return occurrences_by_day


def get_start_on(day: date, series_start: date) -> date:
    """Return the start of the unmodified occurrence on `day`."""
    return series_start + (day - to_date(series_start))


def _get_uid(event: JsonObject) -> str:
    """Return the UID that the event has in Outlook's exports and invitations."""
    uid = event.get("uid") or event.get("iCalUId") or event["id"]
    with suppress(ValueError):
        uid = bytes.fromhex(uid).partition(_FOREIGN_UID_MARKER)[2].rstrip(b"\0").decode() or uid
    return sanitize_text(uid)


def _get_event_zone(event: JsonObject, mailbox: Mailbox) -> tzinfo:
    zone = find_event_zone(event)
    # A Windows name stands for several IANA zones, of which the user's is the most familiar.
    if zone is None or (
        zone is not UTC and get_windows_name(zone) == get_windows_name(mailbox.zone) != ""
    ):
        return mailbox.zone
    return zone


def _parse_span(
    event: JsonObject, mailbox: Mailbox, series_zone: tzinfo | None = None
) -> tuple[date, date]:
    zone = series_zone or _get_event_zone(event, mailbox)
    start = parse_time(event["start"])
    end = parse_time(event["end"])
    if event.get("isAllDay"):
        return convert_to_all_day_date(start, zone), convert_to_all_day_date(end, zone)
    end_zone = zone
    if event.get("originalEndTimeZone") != event.get("originalStartTimeZone"):
        end_zone = find_zone(event.get("originalEndTimeZone")) or zone
    return start.astimezone(zone), end.astimezone(end_zone)


def _make_component(
    event: JsonObject,
    uid: str,
    span: tuple[date, date],
    series_properties: list[Property],
    mailbox: Mailbox,
) -> Component:
    start, end = span
    properties = parse_common_fields(event, uid, "subject")
    properties.append(make_time_property("DTSTART", start))
    if end != start:
        properties.append(make_time_property("DTEND", end))
    properties += series_properties
    properties += make_text_properties(
        LOCATION=(event.get("location") or {}).get("displayName"),
        CLASS=_CLASSES_BY_SENSITIVITY.get(event.get("sensitivity") or ""),
        STATUS="CANCELLED" if event.get("isCancelled") else "",
    )
    properties += map(parse_property, _list_availability_lines(event, start))
    properties += _list_links(event)
    properties += _list_participants(event, mailbox)
    if not event.get("isReminderOn"):
        properties.append(parse_property(f"{REMINDERS_PROPERTY}:NONE"))
    component = Component("VEVENT", properties)
    if event.get("isReminderOn"):
        lead_time = timedelta(minutes=event.get("reminderMinutesBeforeStart") or 0)
        component.children.append(make_alarm(make_relative_trigger(lead_time)))
    return component


def _list_availability_lines(event: JsonObject, start: date) -> list[str]:
    match event.get("showAs"):
        case "free":
            return ["TRANSP:TRANSPARENT"]
        case "busy":
            return ["TRANSP:OPAQUE"]
        case "tentative":
            return ["TRANSP:OPAQUE", f"{BUSY_STATUS_PROPERTY}:TENTATIVE"]
        case "oof":
            return ["TRANSP:OPAQUE", f"{EVENT_TYPE_PROPERTY}:{ABSENCE_EVENT_TYPE}"]
        case "workingElsewhere":
            lines = ["TRANSP:TRANSPARENT", f"{BUSY_STATUS_PROPERTY}:WORKINGELSEWHERE"]
            # An appointment at another site has this status too, and must keep its reminder.
            if isinstance(start, datetime) and event.get("isReminderOn"):
                return lines
            return [*lines, f"{EVENT_TYPE_PROPERTY}:{WORKING_LOCATION_EVENT_TYPE}"]
        case _:
            return []


def _list_links(event: JsonObject) -> list[Property]:
    """Graph has no URL for an attachment, so each one links to the event's web page."""
    web_link = sanitize_text(event.get("webLink") or "")
    join_url = (event.get("onlineMeeting") or {}).get("joinUrl") or event.get("onlineMeetingUrl")
    properties = []
    if join_url:
        properties.append(parse_property(f"CONFERENCE;VALUE=URI:{sanitize_text(join_url)}"))
    if web_link:
        properties.append(parse_property(f"{WEB_LINK_PROPERTY}:{web_link}"))
        properties += [
            make_property("ATTACH", web_link, {"FILENAME": sanitize_text(attachment["name"])})
            for attachment in event.get("attachments") or []
            if attachment.get("name") and not attachment.get("isInline")
        ]
    return properties


def _list_participants(event: JsonObject, mailbox: Mailbox) -> list[Property]:
    organizer_name, organizer_address = _parse_recipient(event.get("organizer") or {})
    is_organizer = event.get("isOrganizer", organizer_address in ("", *mailbox.addresses))
    attendees = {}
    for attendee in event.get("attendees") or []:
        name, address = _parse_recipient(attendee)
        if address:
            response = (attendee.get("status") or {}).get("response")
            attendees[address] = (name, attendee.get("type"), response)
    if is_organizer and not attendees:
        return []
    if is_organizer and mailbox.addresses and organizer_address not in mailbox.addresses:
        organizer_address = mailbox.addresses[0]  # Graph can report an alias.
    if not is_organizer and (address := mailbox.find_guest_address(attendees)):
        # Only `responseStatus` has the user's answer.
        name, attendee_type, response = attendees.get(address, ("", "required", None))
        response = (event.get("responseStatus") or {}).get("response") or response
        attendees[address] = (name, attendee_type, response)
    properties = [_make_attendee(address, *values) for address, values in attendees.items()]
    if organizer_address:
        properties.insert(0, _make_organizer(organizer_address, organizer_name))
    return properties


def _parse_recipient(recipient: JsonObject) -> tuple[str, str]:
    """Return the name and the address. Graph repeats the address in place of a missing name."""
    email_address = recipient.get("emailAddress") or {}
    address = sanitize_text(email_address.get("address") or "").strip().lower()
    name = sanitize_text(email_address.get("name") or "")
    return ("" if name.lower() == address else name), address


@lru_cache(maxsize=1024)
def _make_organizer(address: str, name: str) -> Property:
    return make_property("ORGANIZER", f"mailto:{address}", {"CN": name} if name else None)


@lru_cache(maxsize=4096)
def _make_attendee(
    address: str, name: str, attendee_type: str | None, response: str | None
) -> Property:
    parameters = {"CN": name} if name else {}
    parameters["PARTSTAT"] = _STATUSES_BY_RESPONSE.get(response or "", "NEEDS-ACTION")
    if attendee_type == "optional":
        parameters["ROLE"] = "OPT-PARTICIPANT"
    elif attendee_type == "resource":
        parameters["CUTYPE"] = "RESOURCE"
    return make_property("ATTENDEE", f"mailto:{address}", parameters)
