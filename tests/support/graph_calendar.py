"""The calendars and task lists of `FakeGraph`. This module shares no code with the backend."""

import itertools
from calendar import monthrange
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from tzlocal.windows_tz import win_tz

USER_ADDRESS = "me@example.com"
DAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEK_INDEXES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}

_EVENT_DEFAULTS = {
    "subject": "",
    "body": {"contentType": "text", "content": ""},
    "importance": "normal",
    "showAs": "busy",
    "isAllDay": False,
    "isOrganizer": True,
    "isReminderOn": False,
    "organizer": {"emailAddress": {"address": USER_ADDRESS}},
    "attendees": [],
    "recurrence": None,
}
_NON_NOTIFYING_FIELDS = {"isReminderOn", "reminderMinutesBeforeStart", "categories", "showAs"}
_counter = itertools.count(1)


class GraphError(Exception):
    """An error response. The arguments are the HTTP status and Graph's error code."""


def make_time(text, zone_name="UTC"):
    return {"dateTime": text, "timeZone": zone_name}


def parse_time(value):
    zone = ZoneInfo(win_tz[value["timeZone"]])
    return datetime.fromisoformat(value["dateTime"]).replace(tzinfo=zone)


def make_recipient(address, **fields):
    return {"emailAddress": {"address": address, "name": address}, **fields}


def list_pattern_days(recurrence, last_day):
    """Return the dates of a patternedRecurrence, by testing every date up to `last_day`."""
    pattern = recurrence["pattern"]
    series_range = recurrence["range"]
    first_day = date.fromisoformat(series_range["startDate"])
    if series_range["type"] == "endDate":
        last_day = min(last_day, date.fromisoformat(series_range["endDate"]))
    days = (first_day + timedelta(offset) for offset in range((last_day - first_day).days + 1))
    days = [day for day in days if _matches_pattern(day, pattern)]
    days = [
        day
        for day in days
        if not (_get_period(day, pattern) - _get_period(days[0], pattern)) % pattern["interval"]
    ]
    return (
        days[: series_range["numberOfOccurrences"]] if series_range["type"] == "numbered" else days
    )


def _matches_pattern(day, pattern):
    pattern_type = pattern["type"]
    if pattern_type in ("daily", "weekly"):
        return pattern_type == "daily" or DAY_NAMES[day.weekday()] in pattern["daysOfWeek"]
    if pattern_type.endswith("Yearly") and day.month != pattern["month"]:
        return False
    first_weekday, day_count = monthrange(day.year, day.month)
    if pattern_type.startswith("absolute"):
        return day.day == min(pattern["dayOfMonth"], day_count)
    month_days = [
        index + 1
        for index in range(day_count)
        if DAY_NAMES[(first_weekday + index) % 7] in pattern["daysOfWeek"]
    ]
    return day.day == month_days[WEEK_INDEXES[pattern["index"]]]


def _get_period(day, pattern):
    if pattern["type"] == "daily":
        return day.toordinal()
    if pattern["type"] == "weekly":
        return (day.toordinal() - 1 - DAY_NAMES.index(pattern.get("firstDayOfWeek", "sunday"))) // 7
    return day.year if pattern["type"].endswith("Yearly") else day.year * 12 + day.month


class FakeTaskList:
    """Stores `resources` by id, and the `versions` at which the delta function reports them."""

    type_name = "TodoTask"

    def __init__(self, name):
        self.id = f"AAMk/{next(_counter)}="
        self.name = name
        self.resources = {}
        self.versions = {}
        self.etag_versions = {}

    def create_resource(self, fields):
        resource_id = f"AQMk{next(_counter):06}="
        self.resources[resource_id] = {
            "body": {"contentType": "text", "content": ""},
            "importance": "normal",
            **fields,
            "id": resource_id,
        }
        self.mark_changed(resource_id)
        return resource_id

    def mark_changed(self, resource_id):
        self.versions[resource_id] = self.etag_versions[resource_id] = next(_counter)

    def get_resource(self, resource_id):
        if resource_id not in self.resources:
            raise GraphError(404, "ErrorItemNotFound")
        return self.resources[resource_id] | {
            "@odata.etag": f'W/"{self.etag_versions[resource_id]}"'
        }

    def get_delta_entry(self, resource_id):
        return self.get_resource(resource_id)

    def update_resource(self, resource_id, fields):
        self.resources[resource_id] |= fields
        self.mark_changed(resource_id)

    def add_child(self, resource_id, relationship, fields):
        child = fields | {"id": str(next(_counter))}
        children = self.resources[resource_id].get(relationship, [])
        self.update_resource(resource_id, {relationship: [*children, child]})
        return child

    def delete_resource(self, resource_id):
        del self.resources[resource_id]
        self.mark_changed(resource_id)


class FakeCalendar(FakeTaskList):
    """The id of an occurrence is `{series id}~{date}`. `mail` lists what Exchange would send.

    The ETag of a series does not change with its exceptions, which Graph does not promise.
    """

    type_name = "Event"

    def __init__(self, name, mail):
        super().__init__(name)
        self.mail = mail
        self.exceptions = {}  # by occurrence id: the modified fields, or None if it is cancelled

    def add_event(self, uid, **fields):
        """Add an event as another client would, and return its id."""
        times = {"start": make_time("2027-03-02T10:00:00"), "end": make_time("2027-03-02T11:00:00")}
        event_id = super().create_resource(_EVENT_DEFAULTS | times | {"subject": uid} | fields)
        self.resources[event_id]["iCalUId"] = uid
        return event_id

    def put_file(self, name, _text):
        """This and the next three methods implement the interface of `VdirCalendar`."""
        self.add_event(name.removesuffix(".ics"))

    def delete_file(self, name):
        self.delete_resource(self.find_id(name.removesuffix(".ics")))

    def replace_text(self, uid, _old_text, new_text):
        self.update_resource(self.find_id(uid), {"subject": new_text.removeprefix("SUMMARY:")})

    def list_titles(self):
        return sorted(event["subject"] for event in self.resources.values())

    def find_id(self, uid):
        (event_id,) = [key for key, event in self.resources.items() if event["iCalUId"] == uid]
        return event_id

    def create_resource(self, fields):
        for event_id, event in self.resources.items():
            if event.get("transactionId", "") == fields.get("transactionId"):
                return event_id
        event_id = self.add_event(f"040000008200E000{next(_counter):016X}", **fields)
        self.update_resource(event_id, fields)
        return event_id

    def get_resource(self, resource_id):
        series_id, _, day = resource_id.partition("~")
        event = super().get_resource(series_id)
        event |= {
            "type": "seriesMaster" if event["recurrence"] else "singleInstance",
            "changeKey": str(self.etag_versions[series_id]),
            "webLink": f"https://outlook.example/{series_id}",
            "originalStartTimeZone": event["start"]["timeZone"],
            "originalEndTimeZone": event["end"]["timeZone"],
        }
        if day:
            event |= self._make_occurrence_fields(event, resource_id, date.fromisoformat(day))
        for name in ("start", "end"):
            value = parse_time(event[name])
            value = value if event["isAllDay"] else value.astimezone(UTC)
            event[name] = make_time(f"{value:%Y-%m-%dT%H:%M:%S}.0000000")
        return event

    def get_delta_entry(self, resource_id):
        event = self.get_resource(resource_id)
        return {name: event[name] for name in ("id", "type", "start", "end")}

    def get_series_fields(self, series_id):
        exceptions = {
            key: fields for key, fields in self.exceptions.items() if key.startswith(series_id)
        }
        return {
            "cancelledOccurrences": [
                f"OID.{key.replace('~', '.')}" for key in exceptions if exceptions[key] is None
            ],
            "exceptionOccurrences": [
                self.get_resource(key) for key in exceptions if exceptions[key] is not None
            ],
        }

    def list_occurrences(self, series_id, last_day=date(2027, 4, 30)):
        days = list_pattern_days(self.resources[series_id]["recurrence"], last_day)
        keys = [f"{series_id}~{day}" for day in days]
        return [self.get_resource(key) for key in keys if self.exceptions.get(key, {}) is not None]

    def list_all_occurrences(self):
        """Return the date or UTC start, and the title, of each occurrence of each event."""
        events = [
            *(
                self.list_occurrences(key, date(2032, 1, 1))
                if event["recurrence"]
                else [self.get_resource(key)]
            )
            for key, event in self.resources.items()
        ]
        return sorted(
            (start[:10] if event["isAllDay"] else f"{start[:19]}+00:00", event["subject"])
            for event in events
            for start in [event["start"]["dateTime"]]
        )

    def update_resource(self, resource_id, fields):
        series_id, _, day = resource_id.partition("~")
        if fields.get("isOnlineMeeting"):
            join_url = f"https://teams.microsoft.com/l/meetup-join/{next(_counter)}"
            notes = (fields.get("body") or self.resources[series_id]["body"])["content"]
            block = f'<div>{"_" * 80}</div><div><a href="{join_url}">Join</a></div>'
            body = {"contentType": "html", "content": f"<html><body><p>{notes}</p>{block}</body>"}
            fields = fields | {"onlineMeeting": {"joinUrl": join_url}, "body": body}
        if day:
            self._check_boundaries(resource_id, fields)
            self.exceptions[resource_id] = self.exceptions.get(resource_id, {}) | fields
            self.versions[series_id] = next(_counter)
        else:
            self._update_master(series_id, fields)
            self.mark_changed(series_id)
        if fields.keys() - _NON_NOTIFYING_FIELDS:
            self._send_mail(resource_id, "invitation")

    def delete_resource(self, resource_id):
        self._send_mail(resource_id, "cancellation")
        series_id, _, day = resource_id.partition("~")
        if day:
            self.exceptions[resource_id] = None
            self.versions[series_id] = next(_counter)
        else:
            super().delete_resource(resource_id)

    def _update_master(self, event_id, fields):
        event = self.resources[event_id] | fields
        if event["isAllDay"] and not event["start"]["dateTime"].endswith("T00:00:00"):
            raise GraphError(400, "ErrorInvalidRequest")
        start_date = event["start"]["dateTime"][:10]
        if event["recurrence"] and event["recurrence"]["range"]["startDate"] != start_date:
            raise GraphError(400, "ErrorInvalidRequest")
        if event.get("onlineMeeting") and event["onlineMeeting"]["joinUrl"] not in str(
            event["body"]
        ):
            event |= {"onlineMeeting": None, "isOnlineMeeting": False}
        if fields.keys() & {"start", "end", "recurrence"}:
            for key in [key for key in self.exceptions if key.startswith(event_id)]:
                del self.exceptions[key]
        self.resources[event_id] = event

    def _make_occurrence_fields(self, series, occurrence_id, day):
        modified_fields = self.exceptions.get(occurrence_id, {})
        if modified_fields is None:
            raise GraphError(404, "ErrorItemNotFound")
        offset = day - parse_time(series["start"]).date()
        times = {name: parse_time(series[name]) + offset for name in ("start", "end")}
        return {
            name: make_time(f"{value:%Y-%m-%dT%H:%M:%S}", series[name]["timeZone"])
            for name, value in times.items()
        } | {
            "id": occurrence_id,
            "type": "exception" if modified_fields else "occurrence",
            "seriesMasterId": series["id"],
            "recurrence": None,
            "originalStart": f"{times['start'].astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
            **modified_fields,
        }

    def _check_boundaries(self, occurrence_id, fields):
        if "start" in fields:
            days = [
                (fields if occurrence["id"] == occurrence_id else occurrence)["start"]["dateTime"][
                    :10
                ]
                for occurrence in self.list_occurrences(occurrence_id.partition("~")[0])
            ]
            if days != sorted(set(days)):
                raise GraphError(400, "ErrorOccurrenceCrossingBoundary")

    def _send_mail(self, event_id, kind):
        event = self.get_resource(event_id)
        if event["isOrganizer"] and event["attendees"]:
            self.mail.append(kind)
