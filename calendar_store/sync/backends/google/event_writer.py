"""Creates, deletes and moves a series, and sends the single requests of an update."""

from contextlib import suppress
from http import HTTPStatus

from tactful.calendar_store.events.series.parts import get_earlier_part_uid
from tactful.calendar_store.ical.attendees import get_address, has_other_organizer
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.providers.base import JsonObject
from tactful.calendar_store.providers.google.event_bodies import (
    build_conference_request,
    build_creation_body,
    build_patch,
    is_reply,
)
from tactful.calendar_store.providers.google.event_fields import (
    READ_ONLY_PROPERTIES,
    build_fields,
    format_date_lines,
    list_recurrence_dates,
)
from tactful.calendar_store.providers.google.limits import check_event
from tactful.calendar_store.providers.google.series import find_master, get_series_id, is_cancelled
from tactful.calendar_store.sync.backends.api_client import ApiError
from tactful.calendar_store.sync.backends.base import PreconditionFailedError, ResourceVersion
from tactful.calendar_store.sync.backends.google.api_requests import (
    list_entries,
    send_conditional_request,
)
from tactful.calendar_store.sync.backends.google.calendar import GoogleCalendar

_PERSONAL_FIELDS = frozenset({"reminders", "extendedProperties", "transparency"})


class EventWriter:
    """Writes one item to `calendar`. Guests are mailed only if `mail_guests`."""

    def __init__(self, calendar: GoogleCalendar, *, mail_guests: bool) -> None:
        self.calendar = calendar
        # Whether the source now has something that the written item lacks.
        self.needs_fetch = False
        self._client = calendar.client
        self._send_updates = "all" if mail_guests else "none"
        self._has_written = False

    def create_series(self, item: Item) -> ResourceVersion:
        """Store the master of `item` under its UID, by which a lost response is recognized."""
        check_event(item, is_new=True)
        master = item.main_component
        fields = build_fields(master, item)
        if fields["recurrence"]:
            exdates = list_recurrence_dates(master, item, "EXDATE")
            fields["recurrence"] += format_date_lines("EXDATE", exdates)
        earlier_uid = get_earlier_part_uid(item)
        earlier_part = self.calendar.find_series(earlier_uid) if earlier_uid else {}
        body = build_creation_body(fields, earlier_part) | {"iCalUID": item.uid}
        body |= build_conference_request(master, body)
        own_addresses = {self.calendar.own_address, self.calendar.id.lower()}
        try:
            if has_other_organizer(master, own_addresses):
                # An insertion would make the user the organizer, and invite the guests again.
                organizer_address = get_address(master.get_properties("ORGANIZER")[0])
                event = self._post_event(
                    body | {"organizer": {"email": organizer_address}}, "import"
                )
            else:
                event = self._post_event(body)
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            event = self._restore_series(fields, body)
        self.calendar.save_events([event])
        if not earlier_part and any(map(master.get_property, READ_ONLY_PROPERTIES)):
            self.needs_fetch = True
        return self.get_version(get_series_id(event))

    def delete_series(self, expected_version: ResourceVersion) -> None:
        events = self.load_expected_events(expected_version)
        master = find_master(events)
        for event in [master] if master else events:
            if not is_cancelled(event):
                self.delete_event(event)

    def move_series(self, href: str, destination: GoogleCalendar) -> bool:
        query = {"destination": destination.id, "sendUpdates": "none"}
        with suppress(ApiError, PreconditionFailedError):
            # A move whose response was lost has left a cancelled event, which must not follow it.
            if is_cancelled(self.fetch_event(href)):
                return False
            url = self.calendar.make_url(href, "move")
            return bool(self._client.send_request("POST", url, query=query).get("id") == href)
        return False

    def load_expected_events(self, expected_version: ResourceVersion) -> list[JsonObject]:
        """Return the stored events of an item, which must be those of `expected_version`."""
        etag = self.calendar.get_etag(expected_version.href)
        if etag is None or etag != expected_version.etag:
            raise PreconditionFailedError
        return self.calendar.load_events(expected_version.href)

    def get_version(self, href: str) -> ResourceVersion:
        etag = "" if self.needs_fetch else self.calendar.get_etag(href)
        return ResourceVersion(href=href, etag=etag or "")

    def fetch_event(self, event_id: str) -> JsonObject:
        return send_conditional_request(self._client, "GET", self.calendar.make_url(event_id), None)

    def patch_event(self, event: JsonObject, patch: JsonObject) -> None:
        if not patch:
            return
        query = self._make_query(patch)
        if is_reply(patch, event, self.calendar.own_address):
            patch = patch | {"attendeesOmitted": True}
            if self._send_updates == "none" and not event.get("organizer", {}).get("self"):
                # An organizer outside Google learns of the user's answer only by mail.
                query["sendUpdates"] = "externalOnly"
        elif "attendees" in patch and event.get("attendeesOmitted"):
            patch = patch | {"attendeesOmitted": True}
        self.calendar.save_events([self._write_event("PATCH", event, query, patch)])

    def delete_event(self, event: JsonObject) -> None:
        self._write_event("DELETE", event, {"sendUpdates": self._send_updates}, None)
        self.calendar.save_events([event | {"status": "cancelled"}])

    def _write_event(
        self, method: str, event: JsonObject, query: dict[str, str], body: JsonObject | None
    ) -> JsonObject:
        """A write to one part of a series can change the ETags of the others, which is no edit."""
        url = self.calendar.make_url(event["id"])
        try:
            response = send_conditional_request(
                self._client, method, url, event.get("etag"), query=query, body=body
            )
        except PreconditionFailedError:
            if not self._has_written:
                raise
            current_event = self.fetch_event(event["id"])
            for key, value in (body or {}).items():
                if current_event.get(key) not in (event.get(key), value):
                    raise
            self.needs_fetch = True
            response = send_conditional_request(
                self._client, method, url, current_event.get("etag"), query=query, body=body
            )
        self._has_written = True
        return response

    def _post_event(self, body: JsonObject, *segments: str) -> JsonObject:
        query = self._make_query(body)
        if segments:
            del query["sendUpdates"]  # An import sends no mail, and has no such parameter.
        url = self.calendar.make_url(*segments)
        return self._client.send_request("POST", url, query=query, body=body)

    def _restore_series(self, fields: JsonObject, body: JsonObject) -> JsonObject:
        """Handle a UID that is in use. Google keeps a deleted event, as a cancelled one."""
        query = {"iCalUID": body["iCalUID"], "showDeleted": "true"}
        master = find_master(list_entries(self._client, self.calendar.make_url(), query))
        if master and not is_cancelled(master):
            raise PreconditionFailedError
        if master:
            patch = build_patch({}, fields, master) | {"attendees": body.get("attendees", [])}
            with suppress(ApiError, PreconditionFailedError):  # It may have been purged.
                return self._write_event("PATCH", master, self._make_query(patch), patch)
        return self._post_event(body, "import")

    def _make_query(self, body: JsonObject) -> dict[str, str]:
        query = {"sendUpdates": "none" if body.keys() <= _PERSONAL_FIELDS else self._send_updates}
        if "conferenceData" in body:
            query["conferenceDataVersion"] = "1"
            self.needs_fetch |= "createRequest" in body["conferenceData"]
        if "attachments" in body:
            query["supportsAttachments"] = "true"
        return query
