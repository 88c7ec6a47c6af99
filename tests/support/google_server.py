"""A stateful fake of Google Calendar and Google Tasks, which shares no code with the backend."""

import itertools
import json
import threading
import traceback
from datetime import UTC, datetime, timedelta

from support.google_calendar import OWN_ADDRESS, FakeApiError, FakeCalendar, merge_patch
from support.google_discovery import match_request
from support.servers import FakeHttpServer, HttpResponse

ACCESS_TOKEN = "google-access-token"
_FIRST_UPDATE = datetime(2027, 2, 1, tzinfo=UTC)


def make_error_response(status, reason="error", headers=None):
    error = {"code": status, "message": reason, "errors": [{"reason": reason}]}
    return HttpResponse(status, json.dumps({"error": error}).encode(), headers)


class FakeGoogle(FakeHttpServer):
    """Each request and response is validated, and a violation fails the test on exit.

    Listings are newest first, so an exception precedes its series, and start with an empty page
    if `page_size` is set.
    """

    username = OWN_ADDRESS

    def __init__(self):
        super().__init__(self.forward_request)
        self.calendars = {}
        self.task_lists = {}  # tasks by id, by list id
        self.busy_periods = {}
        self.mailed_addresses = []
        self.access_token = ACCESS_TOKEN
        self.page_size = None
        self.oldest_sync_token = 0
        self.version = 0
        self._violations = []
        self._task_numbers = itertools.count(1)
        self._lock = threading.Lock()

    def __exit__(self, *arguments):
        super().__exit__(*arguments)
        assert not self._violations, self._violations[0]

    def create_calendar(self, name="Work", **entry_fields):
        """The first calendar is the primary one."""
        calendar_id = f"{name.lower()}@group.calendar.google.com" if self.calendars else OWN_ADDRESS
        entry = {"id": calendar_id, "summary": name, "accessRole": "owner", "timeZone": "UTC"}
        calendar = FakeCalendar(self, entry | {"primary": not self.calendars} | entry_fields)
        self.calendars[calendar.id] = calendar
        return calendar

    def stamp_resource(self, resource):
        self.version += 1
        updated = _FIRST_UPDATE + timedelta(hours=self.version)
        resource |= {"etag": f'"{self.version}"', "updated": f"{updated:%Y-%m-%dT%H:%M:%S}.000Z"}
        return resource

    def add_task(self, list_id, **fields):
        task = {"id": f"task{next(self._task_numbers)}", "status": "needsAction", **fields}
        self.task_lists.setdefault(list_id, {})[task["id"]] = self.stamp_resource(task)
        return task

    def create_task_list(self, name="Tasks"):
        self.task_lists[name] = {}

    def list_tasks(self):
        return [*tasks.values() for tasks in self.task_lists.values()]

    def edit_task(self, task_id, **fields):
        (task,) = [task for task in self.list_tasks() if task["id"] == task_id]
        self.stamp_resource(merge_patch(task, fields))

    def list_writes(self):
        """Return the method and the body of each request other than a GET."""
        return [
            (request.method, json.loads(request.body or "null"))
            for request in self.requests
            if request.method != "GET"
        ]

    def forward_request(self, request):
        if request.headers.get("authorization") != f"Bearer {self.access_token}":
            return make_error_response(401, "authError")
        try:
            method, arguments, query = match_request(request.method, request.path)
            body = json.loads(request.body or "null")
            method.validate_body("request", body)
            etag = request.headers.get("if-match")
            with self._lock:
                content = self._call_method(method.description["id"], arguments, query, body, etag)
                method.validate_body("response", content)
                return (
                    HttpResponse(200, json.dumps(content).encode())
                    if content
                    else HttpResponse(204)
                )
        except FakeApiError as failure:
            return make_error_response(*failure.args)
        except Exception:
            self._violations.append(traceback.format_exc())
            return make_error_response(400, "contractViolation")

    def paginate_entries(self, entries, query, **last_page_fields):
        if self.page_size and "pageToken" not in query:
            return {"items": [], "nextPageToken": "0"}
        start_index = int(query.get("pageToken", 0))
        end_index = start_index + (self.page_size or int(query.get("maxResults", 20)))
        if end_index < len(entries):
            return {"items": entries[start_index:end_index], "nextPageToken": str(end_index)}
        return {"items": entries[start_index:], **last_page_fields}

    def _call_method(self, method_id, arguments, query, body, etag):
        if method_id.startswith("tasks.tasklists."):
            return self._call_task_list_method(method_id.split(".")[-1], arguments, query, body)
        match method_id.split("."):
            case ["calendar", "calendarList", "list"]:
                entries = [calendar.entry for calendar in self.calendars.values()]
                return self.paginate_entries(entries, query)
            case ["calendar", "calendars", "insert"]:
                return {"id": self.create_calendar(body["summary"]).id, **body}
            case ["calendar", "calendars", "delete"] if self.calendars.pop(arguments[0], None):
                return None
            case ["calendar", "freebusy", "query"]:
                return {
                    "calendars": {item["id"]: self._get_busy(item["id"]) for item in body["items"]}
                }
            case ["calendar", "events", verb] if arguments[0] in self.calendars:
                calendar = self.calendars[arguments[0]]
                return calendar.call_method(verb, arguments[1:], query, body, etag)
            case ["tasks", "tasks", verb] if arguments[0] in self.task_lists:
                return self._call_task_method(verb, arguments, query, body, etag)
        raise FakeApiError(404, "notFound")

    def _get_busy(self, address):
        if address not in self.busy_periods:
            return {"busy": [], "errors": [{"domain": "global", "reason": "notFound"}]}
        return {"busy": [{"start": start, "end": end} for start, end in self.busy_periods[address]]}

    def _call_task_list_method(self, verb, arguments, query, body):
        """Without any task list, the server acts as if the Tasks API were disabled."""
        if not self.task_lists:
            raise FakeApiError(404, "notFound")
        if verb == "insert":
            self.create_task_list(body["title"])
            return {"id": body["title"], **body}
        if verb == "delete":
            del self.task_lists[arguments[0]]
            return None
        entries = [{"id": list_id, "title": list_id} for list_id in self.task_lists]
        return self.paginate_entries(entries, query)

    def _call_task_method(self, verb, arguments, query, body, etag):
        tasks = self.task_lists[arguments[0]]
        if verb == "list":
            entries = [
                task
                for task in tasks.values()
                if task["updated"] >= query.get("updatedMin", "")
                and (query.get("showDeleted") == "true" or not task.get("deleted"))
                and (query.get("showHidden") == "true" or not task.get("hidden"))
            ]
            return self.paginate_entries(entries, query)
        if verb == "insert":
            return self.add_task(arguments[0], **body)
        task = tasks.get(arguments[1])
        if task is None:
            raise FakeApiError(404, "notFound")
        if etag not in (None, task["etag"]):
            raise FakeApiError(412, "conditionNotMet")
        if verb != "get":
            self.stamp_resource(merge_patch(task, body or {"deleted": True}))
        return None if verb == "delete" else task
