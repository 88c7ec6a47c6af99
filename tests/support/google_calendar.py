"""One calendar of `FakeGoogle`: the methods of the `events` resource."""

import re
from copy import deepcopy
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

OWN_ADDRESS = "ada@example.org"
_MINIMAL_KEYS = ("id", "status", "recurringEventId", "originalStartTime")


class FakeApiError(Exception):
    """Takes an HTTP status and Google's reason."""


def merge_patch(resource, patch):
    """Objects are merged, arrays are replaced, and null removes a field."""
    for key, value in patch.items():
        if value is None:
            resource.pop(key, None)
        elif isinstance(value, dict):
            merge_patch(resource.setdefault(key, {}), value)
        else:
            resource[key] = deepcopy(value)
    return resource


def parse_event_time(value):
    """Return an EventDateTime as a datetime, which is naive for a date."""
    if "date" in value:
        return datetime.fromisoformat(value["date"])
    time_value = datetime.fromisoformat(value["dateTime"])
    zone = ZoneInfo(value["timeZone"] if not time_value.tzinfo else value.get("timeZone", "UTC"))
    return time_value.astimezone(zone) if time_value.tzinfo else time_value.replace(tzinfo=zone)


def format_event_time(time_value):
    if time_value.tzinfo is None:
        return {"date": time_value.date().isoformat()}
    return {"dateTime": time_value.astimezone(UTC).isoformat(), "timeZone": time_value.tzinfo.key}


class FakeCalendar:
    """`put_file`, `replace_text`, `delete_file` and `list_titles` are those of `DavCalendar`."""

    def __init__(self, server, entry):
        self.id = entry["id"]
        self.entry = entry
        self.events = {}
        # Whether a new start removes the exceptions of a series. Google does not document it.
        self.should_discard_exceptions = False
        self._server = server

    def add_event(self, uid, **fields):
        """Add an event as another client would. Its id and default title are `uid`."""
        event = {
            "id": uid,
            "iCalUID": uid,
            "summary": uid,
            "status": "confirmed",
            "start": {"dateTime": "2027-03-02T10:00:00Z", "timeZone": "UTC"},
            "end": {"dateTime": "2027-03-02T11:00:00Z", "timeZone": "UTC"},
            "organizer": {"email": self.id, "self": True},
            "reminders": {"useDefault": True},
            "htmlLink": f"https://calendar.example/event?eid={uid}",
        }
        return self._store_event(event | fields)

    def edit_event(self, event_id, **patch):
        """`event_id` can be that of an instance, such as `a_20270302T100000Z`."""
        return self._store_event(merge_patch(self._require_event(event_id), patch))

    def get_event(self, uid):
        (event,) = [event for event in self._list_masters() if event["iCalUID"] == uid]
        return event

    def list_all_occurrences(self):
        """Return the date or UTC start, and the title, of each visible occurrence."""
        events = [
            instance
            for master in self._list_masters()
            for instance in (self._list_instances(master) if master.get("recurrence") else [master])
        ]
        events_by_id = {event["id"]: event for event in events}
        events_by_id |= {
            key: event for key, event in self.events.items() if "originalStartTime" in event
        }
        return sorted(
            (
                format_event_time(parse_event_time(event["start"])).get("dateTime")
                or event["start"]["date"],
                event["summary"],
            )
            for event in events_by_id.values()
            if event["status"] != "cancelled"
        )

    def put_file(self, _name, text):
        self.add_event(re.search(r"UID:(\S+)", text)[1])

    def replace_text(self, uid, _old_text, new_text):
        self.edit_event(self.get_event(uid)["id"], summary=new_text.removeprefix("SUMMARY:"))

    def delete_file(self, name):
        self.edit_event(self.get_event(name.removesuffix(".ics"))["id"], status="cancelled")

    def list_titles(self):
        return sorted(event["summary"] for event in self._list_masters())

    def call_method(self, verb, arguments, query, body, etag):
        if verb == "list":
            return self._list_events(query)
        if verb in ("insert", "import"):
            return self._insert_event(body, query, is_import=verb == "import")
        event = self._require_event(arguments[0])
        if etag not in (None, event["etag"]):
            raise FakeApiError(412, "conditionNotMet")
        if verb == "get":
            return event
        if verb == "instances":
            original_start = datetime.fromisoformat(query["originalStart"])
            return {
                "items": [
                    instance
                    for instance in self._list_instances(event)
                    if parse_event_time(instance["originalStartTime"]) == original_start
                ]
            }
        if verb == "move":
            return self._move_event(event, self._server.calendars[query["destination"]])
        if verb == "delete" and event["status"] == "cancelled":
            raise FakeApiError(410, "deleted")
        event = self._patch_event(event, body or {"status": "cancelled"}, query)
        return event if verb == "patch" else None

    def _list_masters(self):
        return [
            event
            for event in self.events.values()
            if event["status"] != "cancelled" and "recurringEventId" not in event
        ]

    def _list_events(self, query):
        server = self._server
        since_version = int(query.get("syncToken", 0))
        if "syncToken" in query and since_version < server.oldest_sync_token:
            raise FakeApiError(410, "fullSyncRequired")
        assert not ("syncToken" in query and "iCalUID" in query)
        entries = [
            {key: event[key] for key in _MINIMAL_KEYS if key in event}
            if event["status"] == "cancelled"
            else event
            for event in reversed(self.events.values())
            if int(event["etag"].strip('"')) > since_version
            and query.get("iCalUID") in (None, event["iCalUID"])
        ]
        page = server.paginate_entries(entries, query, nextSyncToken=str(server.version))
        return page | {"defaultReminders": self.entry.get("defaultReminders", [])}

    def _list_instances(self, master):
        start = parse_event_time(master["start"])
        duration = parse_event_time(master["end"]) - start
        instances = []
        rules = rrulestr(
            "\n".join(master["recurrence"]), dtstart=start, forceset=True, tzids=ZoneInfo
        )
        for original_start in rules.xafter(start, count=60, inc=True):
            original_start = (
                original_start.astimezone(start.tzinfo) if start.tzinfo else original_start
            )
            suffix = (
                f"{original_start.astimezone(UTC):%Y%m%dT%H%M%SZ}"
                if start.tzinfo
                else f"{original_start:%Y%m%d}"
            )
            instance = {key: deepcopy(master[key]) for key in master.keys() - {"recurrence"}} | {
                "id": f"{master['id']}_{suffix}",
                "recurringEventId": master["id"],
                "originalStartTime": format_event_time(original_start),
                "start": format_event_time(original_start),
                "end": format_event_time(original_start + duration),
            }
            instances.append(self.events.get(instance["id"], instance))
        return instances

    def _require_event(self, event_id):
        if event_id in self.events:
            return deepcopy(self.events[event_id])
        master = self.events.get(event_id.rpartition("_")[0], {})
        for instance in self._list_instances(master) if master.get("recurrence") else ():
            if instance["id"] == event_id:
                return instance
        raise FakeApiError(404, "notFound")

    def _insert_event(self, body, query, *, is_import):
        assert not {"id", "iCalUID"} <= body.keys()
        assert is_import or "organizer" not in body
        if any(event["iCalUID"] == body["iCalUID"] for event in self.events.values()):
            raise FakeApiError(409, "duplicate")
        event = {
            "id": f"event{self._server.version}",
            "status": "confirmed",
            "reminders": {"useDefault": True},
            "htmlLink": "https://calendar.example/event",
        }
        if "organizer" not in body:
            event["organizer"] = {"email": self.id, "self": True}
        return self._patch_event(event, body, query)

    def _patch_event(self, event, patch, query):
        old_event = deepcopy(event)
        if query.get("conferenceDataVersion") != "1":
            patch.pop("conferenceData", None)
        if query.get("supportsAttachments") != "true":
            patch.pop("attachments", None)
        is_reply = patch.pop("attendeesOmitted", False)
        merge_patch(event, patch)
        if event.get("conferenceData", {}).pop("createRequest", None):
            uri = "https://meet.google.com/abc-defg-hij"
            event["conferenceData"]["entryPoints"] = [{"entryPointType": "video", "uri": uri}]
        for key in ("start", "end"):
            assert len(event[key].keys() & {"date", "dateTime"}) == 1, event
            assert not event.get("recurrence") or event[key].keys() & {"date", "timeZone"}, event
        reminders = event["reminders"]
        assert len(reminders.get("overrides", [])) <= (0 if reminders["useDefault"] else 5)
        if query.get("sendUpdates", "none") != "none":
            recipients = [event["organizer"]] if is_reply else event.get("attendees", [])
            self._server.mailed_addresses += [person["email"] for person in recipients]
        if "etag" in old_event and old_event.get("recurrence"):
            self._propagate_patch(old_event, patch)
        return self._store_event(event)

    def _propagate_patch(self, old_master, patch):
        """An exception follows its series in the text fields that it has not changed."""
        for event in list(self.events.values()):
            if event.get("recurringEventId") != old_master["id"]:
                continue
            if "start" in patch and self.should_discard_exceptions:
                del self.events[event["id"]]
            else:
                for key in patch.keys() & {"summary", "location", "description", "status"}:
                    if event.get(key) == old_master.get(key) and patch[key] != "confirmed":
                        event[key] = patch[key]
                self._store_event(event)

    def _move_event(self, event, destination):
        for part in list(self.events.values()):
            if event["id"] in (part["id"], part.get("recurringEventId")):
                organizer = {"email": destination.id, "self": True}
                destination._store_event(part | {"organizer": organizer})
                self._store_event(part | {"status": "cancelled"})
        return destination.events[event["id"]]

    def _store_event(self, event):
        self.events.pop(event["id"], None)
        self.events[event["id"]] = self._server.stamp_resource(event)
        return event
