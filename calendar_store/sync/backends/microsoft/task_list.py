"""Reads and writes the tasks of one To Do list."""

from collections import Counter
from http import HTTPStatus
from typing import Self, override

from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.providers.base import UNMAPPED_ATTACHMENTS, JsonObject
from tactful.calendar_store.providers.microsoft.common_fields import diff_fields
from tactful.calendar_store.providers.microsoft.tasks import format_task, parse_task
from tactful.calendar_store.sync.backends.api_client import ApiError
from tactful.calendar_store.sync.backends.base import ResourceVersion, make_move_error
from tactful.calendar_store.sync.backends.microsoft.collection import (
    GraphCollection,
    fetch_pages,
    get_etag,
)

# The writable fields of a task's steps and links, by relationship.
_CHILD_FIELDS = frozendict(
    checklistItems=("displayName", "isChecked"),
    linkedResources=("displayName", "applicationName", "externalId", "webUrl"),
)
_UNMAPPED_STATUSES = frozenset({"waitingOnOthers", "deferred"})


class GraphTaskList(GraphCollection):
    """A task has no transactionId, so `creation_marker` identifies a new one."""

    @override
    def create_item(self, item: Item, proposed_href: str) -> ResourceVersion:
        task = self._post_resource(format_task(item, self.mailbox))
        return ResourceVersion(href=task["id"], etag=get_etag(task))

    @override
    def update_item(self, expected_version: ResourceVersion, item: Item) -> ResourceVersion:
        task = self._fetch_expected_resource(expected_version)
        old_item = expected_version.item or self._parse_resource(task)
        changes = diff_fields(format_task(item, self.mailbox), format_task(old_item, self.mailbox))
        if changes:
            task = self._write_resource("PATCH", task, changes)
        return ResourceVersion(href=expected_version.href, etag=get_etag(task))

    @override
    def copy_unmapped_content(self, href: str, destination: Self | None, copy_href: str) -> None:
        task = self._find_resource(href)
        if task is None:
            return
        if task.get("hasAttachments"):
            raise make_move_error(UNMAPPED_ATTACHMENTS)
        for relationship in _CHILD_FIELDS:
            children = self._list_children(href, relationship)
            if children and destination is None:
                raise make_move_error("steps and links")
            if children and destination:
                destination._add_children(copy_href, relationship, children)
        copy = destination._find_resource(copy_href) if destination else None
        if destination and copy:
            changes = {}
            if task.get("startDateTime") and not copy.get("startDateTime"):
                changes["startDateTime"] = task["startDateTime"]
            if task.get("status") in _UNMAPPED_STATUSES and copy.get("status") == "notStarted":
                changes["status"] = task["status"]
            if changes:
                destination._write_resource("PATCH", copy, changes)

    @override
    def _parse_resource(self, resource: JsonObject) -> Item:
        return parse_task(resource, self.mailbox)

    def _list_children(self, href: str, relationship: str) -> list[JsonObject]:
        try:
            children, _ = fetch_pages(self._client, self._make_url(href, relationship))
        except ApiError as error:
            if error.is_missing or error.status == HTTPStatus.BAD_REQUEST:
                return []  # The server does not have this relationship.
            raise
        names = _CHILD_FIELDS[relationship]
        return [{name: child[name] for name in names if child.get(name)} for child in children]

    def _add_children(self, href: str, relationship: str, children: list[JsonObject]) -> None:
        """Add those of `children` that an interrupted move has not added already."""
        existing_counts = Counter(
            child.get("displayName") for child in self._list_children(href, relationship)
        )
        for child in children:
            existing_counts[child.get("displayName")] -= 1
            if existing_counts[child.get("displayName")] < 0:
                self._client.send_request("POST", self._make_url(href, relationship), body=child)
