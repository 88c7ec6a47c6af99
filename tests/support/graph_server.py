"""A stateful fake of Microsoft Graph v1.0 on loopback."""

import json
import re
from datetime import date
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from support.graph_calendar import USER_ADDRESS, FakeCalendar, FakeTaskList, GraphError
from support.graph_schema import load_schema, validate_json, validate_operation
from support.servers import FakeHttpServer, HttpResponse

GRAPH_TOKEN = "graph-token"

_RESPONSES_BY_ACTION = {
    "accept": "accepted",
    "tentativelyAccept": "tentativelyAccepted",
    "decline": "declined",
}
_CHILD_TYPES = {"checklistItems": "ChecklistItem", "linkedResources": "LinkedResource"}
_READ_ONLY_FIELDS = {
    "id",
    "iCalUId",
    "organizer",
    "isOrganizer",
    "onlineMeeting",
    "webLink",
    "type",
}


class FakeGraph(FakeHttpServer):
    """Validates every request and response. A violation fails the test when the server exits.

    `injected_responses` has pairs of a pattern for
    "METHOD path" and the response to the next request that matches it.
    """

    username = USER_ADDRESS

    def __init__(self):
        super().__init__(self.forward_request)
        self.api_url = f"{self.url}/v1.0"
        self.page_size = 1000
        self.has_empty_pages = False
        self.delta_functions = {"events", "calendarView", "tasks"}
        self.has_task_access = True
        self.collections = {}
        self.schedules = {}
        self.mail = []
        self.injected_responses = []
        self._violations = []

    def __exit__(self, *exception):
        super().__exit__(*exception)
        assert not self._violations

    def create_calendar(self, name="Work"):
        calendar = FakeCalendar(name, self.mail)
        return self.collections.setdefault(calendar.id, calendar)

    def create_task_list(self, name="Tasks"):
        task_list = FakeTaskList(name)
        return self.collections.setdefault(task_list.id, task_list)

    def list_tasks(self):
        return [*task_list.resources.values() for task_list in self._list_collections("TodoTask")]

    def edit_task(self, task_id, **fields):
        for task_list in self._list_collections("TodoTask"):
            if task_id in task_list.resources:
                task_list.update_resource(task_id, fields)

    def list_writes(self):
        """Return the method and the body of each write, and clear the request log."""
        write_requests = [
            (request.method, json.loads(request.body or "null"))
            for request in self.requests
            if request.method != "GET"
        ]
        self.requests.clear()
        return write_requests

    def forward_request(self, request):
        for entry in self.injected_responses:
            if re.search(entry[0], f"{request.method} {request.path}"):
                self.injected_responses.remove(entry)
                return entry[1]
        try:
            if request.headers.get("authorization") != f"Bearer {GRAPH_TOKEN}":
                raise GraphError(401, "InvalidAuthenticationToken")
            status, content = self._route_request(request)
            content = _convert_bodies(request, content)
        except GraphError as error:
            status, code = error.args
            content = {"error": {"code": code, "message": code}}
        except (AssertionError, ValueError, LookupError) as error:
            self._violations.append(f"{request.method} {request.path}: {error!r}")
            status = 400
            content = None
        return HttpResponse(status, b"" if content is None else json.dumps(content).encode())

    def _route_request(self, request):
        path = [unquote(segment) for segment in urlsplit(request.path).path.split("/")[2:]]
        body = json.loads(request.body or "null")
        validate_operation(request.method, path)
        has_immutable_ids = 'IdType="ImmutableId"' in request.headers.get("prefer", "")
        assert has_immutable_ids or {"events", "calendarView", "tasks"}.isdisjoint(path)
        match request.method, path:
            case "GET", ["me"]:
                return 200, {"mail": USER_ADDRESS}
            case "GET", ["me", "calendars"]:
                calendars = map(_describe_calendar, self._list_collections("Event"))
                return self._make_page(request, list(calendars), "Calendar")
            case "POST", ["me", "calendars"]:
                validate_json(body, "Calendar")
                return 201, _describe_calendar(self.create_calendar(body["name"]))
            case "DELETE", ["me", "calendars", key] | ["me", "todo", "lists", key]:
                del self.collections[key]
                return 204, None
            case "POST", ["me", "calendar", "getSchedule"]:
                return self._make_page(request, self._list_schedules(body), "ScheduleInformation")
            case _, ["me", "todo", *_] if not self.has_task_access:
                raise GraphError(403, "accessDenied")
            case _, ["me", "todo", "lists"]:
                return self._route_task_lists_request(request, body)
            case _, (
                ["me", "calendars", key, "events" | "calendarView", *rest]
                | ["me", "todo", "lists", key, "tasks", *rest]
            ):
                return self._route_collection_request(request, self.collections[key], rest, body)
        raise AssertionError("unknown path")

    def _route_task_lists_request(self, request, body):
        if request.method == "POST":
            validate_json(body, "TodoTaskList")
            return 201, {"id": self.create_task_list(body["displayName"]).id, **body}
        task_lists = [
            {"id": task_list.id, "displayName": task_list.name}
            for task_list in self._list_collections("TodoTask")
        ]
        return self._make_page(request, task_lists, "TodoTaskList")

    def _route_collection_request(self, request, collection, path, body):
        if request.method != "GET" and len(path) < 2:
            validate_json(body, collection.type_name)
            assert _READ_ONLY_FIELDS.isdisjoint(body or ())
        match request.method, path:
            case "GET", []:
                resources = list(map(collection.get_resource, collection.resources))
                return self._make_page(request, resources, collection.type_name)
            case "GET", ["delta"]:
                return self._make_delta_page(request, collection)
            case "POST", []:
                resource = collection.get_resource(collection.create_resource(body))
                return 201, _select_fields(resource, {}, collection.type_name)
        return self._route_item_request(request, collection, path, body)

    def _route_item_request(self, request, collection, path, body):
        query = _parse_query(request)
        resource = collection.get_resource(path[0])
        if request.headers.get("if-match", resource["@odata.etag"]) != resource["@odata.etag"]:
            raise GraphError(412, "ErrorIrresolvableConflict")
        match request.method, path[1:]:
            case "GET", []:
                if query.get("$expand") == "exceptionOccurrences":
                    resource |= collection.get_series_fields(resource["id"])
                return 200, _select_fields(resource, query, collection.type_name)
            case "GET", ["instances"]:
                last_day = date.fromisoformat(query["endDateTime"][:10])
                occurrences = [
                    occurrence
                    for occurrence in collection.list_occurrences(resource["id"], last_day)
                    if occurrence["end"]["dateTime"] > query["startDateTime"]
                ]
                return self._make_page(request, occurrences, "Event")
            case "GET", ["attachments"]:
                return self._make_page(request, [{"id": "1", "name": "Plan.pdf"}], "Attachment")
            case _, [relationship] if relationship in _CHILD_TYPES:
                return self._route_child_request(request, collection, resource, relationship, body)
            case "PATCH", []:
                assert "transactionId" not in body
                collection.update_resource(resource["id"], body)
                resource = collection.get_resource(resource["id"])
                return 200, _select_fields(resource, {}, collection.type_name)
            case "DELETE", []:
                collection.delete_resource(resource["id"])
                return 204, None
            case "POST", [action]:
                assert not resource["isOrganizer"]
                status = {"response": _RESPONSES_BY_ACTION[action]}
                collection.update_resource(resource["id"], {"responseStatus": status})
                self.mail.extend([action] if body.get("sendResponse", True) else [])
                return 202, None
        raise AssertionError("unknown path")

    def _route_child_request(self, request, task_list, task, relationship, body):
        type_name = _CHILD_TYPES[relationship]
        if request.method == "GET":
            return self._make_page(request, task.get(relationship, []), type_name)
        validate_json(body, type_name)
        return 201, task_list.add_child(task["id"], relationship, body)

    def _list_collections(self, type_name):
        return [entry for entry in self.collections.values() if entry.type_name == type_name]

    def _list_schedules(self, body):
        assert len(body["schedules"]) <= 20
        for name in ("startTime", "endTime"):
            validate_json(body[name], "DateTimeTimeZone")
        return [
            {"scheduleId": address, "scheduleItems": self.schedules[address]}
            if address in self.schedules
            else {"scheduleId": address, "error": {"responseCode": "5009"}}
            for address in body["schedules"]
        ]

    def _make_delta_page(self, request, collection):
        query = _parse_query(request)
        function_name = urlsplit(request.path).path.split("/")[-2]
        is_view = function_name == "calendarView"
        window_names = {"startDateTime", "endDateTime"} if is_view else set()
        assert query.keys() - {"$skiptoken"} in ({"$deltatoken"}, window_names)
        if function_name not in self.delta_functions:
            raise GraphError(400, "BadRequest")
        version = int(query.get("$deltatoken", -1))
        entries = [
            collection.get_delta_entry(key)
            if key in collection.resources
            else {"id": key, "@removed": {"reason": "deleted"}}
            for key in (collection.resources if version < 0 else collection.versions)
            if collection.versions[key] > version
        ]
        if is_view:
            entries = [*_list_view_entries(collection, entry) for entry in entries]
        status, page = self._make_page(request, entries, collection.type_name)
        if "@odata.nextLink" not in page:
            token = max(collection.versions.values(), default=0)
            page["@odata.deltaLink"] = _make_link(request, {"$deltatoken": token})
        return status, page

    def _make_page(self, request, entries, type_name):
        query = _parse_query(request)
        offset = int(query.get("$skiptoken", 0))
        is_empty = self.has_empty_pages and request.method == "GET" and "$skiptoken" not in query
        end_offset = offset if is_empty else offset + self.page_size
        values = [_select_fields(entry, query, type_name) for entry in entries[offset:end_offset]]
        page = {"value": values}
        if end_offset < len(entries):
            page["@odata.nextLink"] = _make_link(request, query | {"$skiptoken": end_offset})
        return 200, page


def _list_view_entries(calendar, entry):
    """A view has the occurrences of a series, and reports a cancelled one without its series."""
    if entry.get("type") != "seriesMaster":
        return [entry]
    return calendar.list_occurrences(entry["id"]) + [
        {"id": key, "@removed": {"reason": "deleted"}}
        for key, fields in calendar.exceptions.items()
        if key.startswith(entry["id"]) and fields is None
    ]


def _convert_bodies(request, content):
    """Remove bold markup if the request prefers text. Other HTML is returned, as Graph may do."""
    if 'body-content-type="text"' not in request.headers.get("prefer", ""):
        return content
    pattern = r'"contentType": "html", "content": "<b>(.*?)</b>"'
    return json.loads(
        re.sub(pattern, r'"contentType": "text", "content": "\1"', json.dumps(content))
    )


def _parse_query(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def _make_link(request, query):
    path = urlsplit(request.path).path
    return f"http://{request.headers['host']}{path}?{urlencode(query, quote_via=quote, safe='$')}"


def _describe_calendar(calendar):
    owner = {"address": USER_ADDRESS}
    return {"id": calendar.id, "name": calendar.name, "canEdit": True, "owner": owner}


def _select_fields(resource, query, type_name):
    validate_json(resource, type_name)
    if "$select" not in query:
        return resource
    names = set(query["$select"].split(","))
    assert names <= load_schema()[type_name].keys()
    names |= {"id", "@odata.etag"}
    selection = {name: value for name, value in resource.items() if name in names}
    if "exceptionOccurrences" in selection:
        selection["exceptionOccurrences"] = [
            _select_fields(exception, query, type_name)
            for exception in selection["exceptionOccurrences"]
        ]
    return selection
