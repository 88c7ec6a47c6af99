"""Converts a series and its exceptions from Event resources to an item."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime

from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.component import (
    Component,
    Property,
    escape_text,
    make_property,
    parse_property,
)
from tactful.calendar_store.ical.item import RECURRENCE_PROPERTIES, Item
from tactful.calendar_store.ical.status import (
    ABSENCE_EVENT_TYPE,
    EVENT_TYPE_PROPERTY,
    FOCUS_EVENT_TYPE,
    REMINDERS_PROPERTY,
)
from tactful.calendar_store.ical.times import (
    from_wall_time,
    get_zone,
    make_time_property,
    to_wall_time,
)
from tactful.calendar_store.ical.zones.names import find_iana_zone, infer_zone
from tactful.calendar_store.models import WORKING_LOCATION_EVENT_TYPE
from tactful.calendar_store.providers.base import WEB_LINK_PROPERTY, JsonObject
from tactful.calendar_store.providers.google.series import (
    CalendarSettings,
    find_master,
    get_series_id,
    is_cancelled,
)
from tactful.calendar_store.text import sanitize_text

# Why the user cannot change the main fields of an event: LOCKED, or GUEST for another's meeting.
RESTRICTION_PROPERTY = "X-GOOGLE-RESTRICTION"
TEXT_FIELDS = frozendict(SUMMARY="summary", LOCATION="location", DESCRIPTION="description")
# The key in `extendedProperties.private` of each property for which Google has no field.
EXTENDED_PROPERTY_KEYS = frozendict(
    URL="tactfulUrl",
    CATEGORIES="tactfulCategories",
    PRIORITY="tactfulPriority",
    CONFERENCE="tactfulConference",
)
PARTSTATS_BY_RESPONSE = frozendict(
    needsAction="NEEDS-ACTION", accepted="ACCEPTED", declined="DECLINED", tentative="TENTATIVE"
)
_EVENT_TYPES = frozendict(
    focusTime=FOCUS_EVENT_TYPE,
    outOfOffice=ABSENCE_EVENT_TYPE,
    workingLocation=WORKING_LOCATION_EVENT_TYPE,
    birthday="birthday",
    fromGmail="from-mail",
)


def read_item(events: Sequence[JsonObject], settings: CalendarSettings) -> Item:
    """Return the item of `events`, which share a series id. Raises `InvalidItemError`."""
    try:
        return _build_item(events, settings)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InvalidItemError(f"the event is malformed ({error!r})") from None


def read_time(value: JsonObject, default_zone_name: str) -> date:
    """Return the EventDateTime `value` as a date or as an aware datetime."""
    if not value.get("dateTime"):
        return date.fromisoformat(value["date"])
    time_value = datetime.fromisoformat(value["dateTime"]).replace(microsecond=0)
    # An event from another system can have a zone such as "GMT+05:30".
    zone_name = value.get("timeZone") or default_zone_name
    zone = find_iana_zone(zone_name) or infer_zone(zone_name) or UTC
    return time_value.astimezone(zone) if time_value.tzinfo else time_value.replace(tzinfo=zone)


def read_original_start(event: JsonObject, series_start: date | None) -> date:
    """Return the RECURRENCE-ID of the exception `event`, in the type and zone of its series."""
    zone_name = getattr(get_zone(series_start), "key", "UTC")
    original_start = read_time(event["originalStartTime"], zone_name)
    if series_start is None:
        return original_start
    return from_wall_time(to_wall_time(original_start, series_start), series_start)


def make_text_property(name: str, text: str) -> Property:
    return make_property(name, escape_text(text.replace("\r\n", "\n").replace("\r", "\n")))


def read_timestamp(name: str, text: str | None) -> list[Property]:
    """Return the UTC property `name`, unless `text` is not a valid time."""
    with suppress(ValueError, OverflowError):
        time_value = datetime.fromisoformat(text or "").astimezone(UTC)
        return [make_time_property(name, time_value.replace(microsecond=0))]
    return []


def _build_item(events: Sequence[JsonObject], settings: CalendarSettings) -> Item:
    master = find_master(events)
    main_event = master or next(event for event in events if not is_cancelled(event))
    uid = sanitize_text(main_event.get("iCalUID") or f"{get_series_id(main_event)}@google.com")
    shared_properties = [make_property("UID", uid)]
    if main_event.get("htmlLink"):
        web_link = sanitize_text(main_event["htmlLink"])
        shared_properties.append(make_property(WEB_LINK_PROPERTY, web_link))
    components = []
    series_start = None
    if master:
        components.append(_build_component(master, shared_properties, settings))
        if not master.get("recurrence"):
            return Item(uid=uid, components=components)
        series_start = read_time(master["start"], settings.zone_name)
    for event in events:
        if event is master:
            continue
        original_start = read_original_start(event, series_start)
        if not is_cancelled(event):
            recurrence_id = make_time_property("RECURRENCE-ID", original_start)
            properties = [*shared_properties, recurrence_id]
            components.append(_build_component(event, properties, settings))
        elif master:
            exdates = components[0].get_properties("EXDATE")
            exdate = make_time_property("EXDATE", original_start)
            components[0].replace_properties("EXDATE", [*exdates, exdate])
    return Item(uid=uid, components=components)


def _build_component(
    event: JsonObject, identity_properties: list[Property], settings: CalendarSettings
) -> Component:
    if settings.is_read_only and event.get("visibility") == "private" and not event.get("summary"):
        event = event | {"summary": "Busy"}  # Google omits the details for a reader.
    start = read_time(event["start"], settings.zone_name)
    start_zone_name = event["start"].get("timeZone") or settings.zone_name
    recurrence = (parse_property(sanitize_text(line)) for line in event.get("recurrence") or ())
    properties = [
        *identity_properties,
        *read_timestamp("DTSTAMP", event.get("updated") or "1970-01-01T00:00:00Z"),
        *read_timestamp("CREATED", event.get("created")),
        make_time_property("DTSTART", start),
        make_time_property("DTEND", read_time(event.get("end") or event["start"], start_zone_name)),
        *(prop for prop in recurrence if prop.name in RECURRENCE_PROPERTIES),
        *(
            make_text_property(name, event[key])
            for name, key in TEXT_FIELDS.items()
            if event.get(key)
        ),
        *_read_keywords(event, is_all_day=not isinstance(start, datetime)),
        *_read_participants(event, settings),
        *_read_links(event),
    ]
    reminders = _select_reminders(event, settings, is_all_day=not isinstance(start, datetime))
    if reminders is not None and not reminders:
        properties.append(make_property(REMINDERS_PROPERTY, "NONE"))
    component = Component("VEVENT", properties)
    component.children = [_build_alarm(reminder) for reminder in reminders or ()]
    return component


def _read_keywords(event: JsonObject, *, is_all_day: bool) -> Iterator[Property]:
    if event.get("sequence"):
        yield make_property("SEQUENCE", str(int(event["sequence"])))
    if event.get("status") == "tentative":
        yield make_property("STATUS", "TENTATIVE")
    if event.get("visibility") in ("private", "confidential"):
        yield make_property("CLASS", "PRIVATE")
    event_type = _EVENT_TYPES.get(event.get("eventType", ""))
    if event_type:
        yield make_property(EVENT_TYPE_PROPERTY, event_type)
    if event.get("transparency") == "transparent" or event_type == WORKING_LOCATION_EVENT_TYPE:
        yield make_property("TRANSP", "TRANSPARENT")
    elif is_all_day:
        yield make_property("TRANSP", "OPAQUE")


def _read_participants(event: JsonObject, settings: CalendarSettings) -> Iterator[Property]:
    organizer = event.get("organizer") or {}
    if organizer.get("self") or organizer.get("email") in (None, "", settings.calendar_id):
        organizer = {**organizer, "email": settings.organizer_address}
    is_guest = organizer["email"].lower() != settings.organizer_address.lower()
    attendees = [attendee for attendee in event.get("attendees") or () if attendee.get("email")]
    if organizer["email"] and (attendees or is_guest):
        yield _make_participant("ORGANIZER", organizer, {})
    for attendee in attendees:
        partstat = PARTSTATS_BY_RESPONSE.get(attendee.get("responseStatus", ""), "NEEDS-ACTION")
        parameters = {"PARTSTAT": partstat}
        if partstat == "NEEDS-ACTION":
            parameters["RSVP"] = "TRUE"
        if attendee.get("optional"):
            parameters["ROLE"] = "OPT-PARTICIPANT"
        if attendee.get("resource"):
            parameters["CUTYPE"] = "RESOURCE"
        yield _make_participant("ATTENDEE", attendee, parameters)
    if event.get("locked"):
        yield make_property(RESTRICTION_PROPERTY, "LOCKED")
    elif is_guest and attendees and not (event.get("guestsCanModify") or event.get("privateCopy")):
        yield make_property(RESTRICTION_PROPERTY, "GUEST")


def _make_participant(name: str, person: JsonObject, parameters: dict[str, str]) -> Property:
    if person.get("displayName"):
        parameters = {"CN": sanitize_text(person["displayName"]), **parameters}
    return make_property(name, f"mailto:{sanitize_text(person['email'])}", parameters)


def _read_links(event: JsonObject) -> Iterator[Property]:
    """Yield the call's entry points, the attachments and the extended properties."""
    entry_points = (event.get("conferenceData") or {}).get("entryPoints") or ()
    features_by_uri = {
        entry_point["uri"]: "VIDEO" if entry_point["entryPointType"] == "video" else "PHONE"
        for entry_point in entry_points
        if entry_point.get("uri") and entry_point.get("entryPointType") in ("video", "phone")
    }
    if event.get("hangoutLink"):
        features_by_uri.setdefault(event["hangoutLink"], "VIDEO")
    for uri, feature in features_by_uri.items():
        yield make_property("CONFERENCE", sanitize_text(uri), {"VALUE": "URI", "FEATURE": feature})
    for attachment in event.get("attachments") or ():
        parameters = {
            name: sanitize_text(attachment[key])
            for name, key in (("FILENAME", "title"), ("FMTTYPE", "mimeType"))
            if attachment.get(key)
        }
        if attachment.get("fileUrl"):
            yield make_property("ATTACH", sanitize_text(attachment["fileUrl"]), parameters)
    private_values = (event.get("extendedProperties") or {}).get("private") or {}
    for name, key in EXTENDED_PROPERTY_KEYS.items():
        if private_values.get(key) and not (name == "CONFERENCE" and features_by_uri):
            yield make_property(name, sanitize_text(private_values[key]))


def _select_reminders(
    event: JsonObject, settings: CalendarSettings, *, is_all_day: bool
) -> Sequence[JsonObject] | None:
    """Return the event's reminders, or None to leave it to the local calendar's default."""
    if event.get("eventType") == "workingLocation":
        return ()
    reminders = event.get("reminders", {"useDefault": True}) or {}
    if not reminders.get("useDefault"):
        return reminders.get("overrides") or ()
    # The defaults are those for timed events. They would fire just before midnight.
    if settings.default_reminders and not is_all_day:
        return settings.default_reminders
    return () if settings.is_read_only else None


def _build_alarm(reminder: JsonObject) -> Component:
    properties = [
        make_property("ACTION", "EMAIL" if reminder.get("method") == "email" else "DISPLAY"),
        make_property("DESCRIPTION", "Reminder"),
        make_property("TRIGGER", f"-PT{abs(int(reminder.get('minutes', 0)))}M"),
    ]
    return Component("VALARM", properties)
