"""Writes the events of one Graph calendar."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import override

from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.models import CONFERENCE_REQUEST_PROPERTY
from tactful.calendar_store.providers.base import JsonObject
from tactful.calendar_store.providers.microsoft.common_fields import Mailbox, diff_fields
from tactful.calendar_store.providers.microsoft.event_fields import (
    TIMING_FIELDS,
    format_effective_reminder,
    format_event,
    format_occurrence,
    get_reply,
    index_overrides,
    list_excluded_days,
    restore_event_form,
)
from tactful.calendar_store.providers.microsoft.event_parser import (
    index_occurrences,
    parse_cancelled_days,
    parse_event,
)
from tactful.calendar_store.providers.microsoft.meeting_body import replace_meeting_notes
from tactful.calendar_store.sync.backends.api_client import ApiClient, ApiError
from tactful.calendar_store.sync.backends.base import (
    PreconditionFailedError,
    RequestRejectedError,
    ResourceVersion,
)
from tactful.calendar_store.sync.backends.microsoft.collection import (
    format_transaction_id,
    get_etag,
)
from tactful.calendar_store.sync.backends.microsoft.event_collection import (
    HTML_HEADERS,
    GraphEventCollection,
)
from tactful.calendar_store.sync.state import SyncSource

_ACTIONS_BY_REPLY = frozendict(ACCEPTED="accept", TENTATIVE="tentativelyAccept", DECLINED="decline")
_SEARCH_MARGIN = timedelta(days=2)  # exceeds every UTC offset


class GraphCalendar(GraphEventCollection):
    """`calendar` is its Graph resource. A write that takes several requests returns no ETag."""

    def __init__(
        self,
        client: ApiClient,
        mailbox: Mailbox,
        calendar: JsonObject,
        today: date,
        *,
        source: SyncSource,
    ) -> None:
        super().__init__(client, mailbox, calendar["id"], today)
        self._meeting_provider = calendar.get("defaultOnlineMeetingProvider") or "teamsForBusiness"
        self._source = source

    @override
    def create_item(self, item: Item, proposed_href: str) -> ResourceVersion:
        component = item.main_component
        fields = format_event(component, item, self.mailbox) | self._format_call_request(component)
        fields |= format_effective_reminder(self.mailbox, component, item)
        event = self._post_resource(
            fields | {"transactionId": format_transaction_id(proposed_href, item.uid)}
        )
        is_final = "isOnlineMeeting" not in fields
        if fields["recurrence"] and component.get_property("EXDATE"):
            with _keep_write_pending():
                self._write_exceptions(event, item, None)
            is_final = False
        return ResourceVersion(href=event["id"], etag=get_etag(event) if is_final else "")

    @override
    def update_item(self, expected_version: ResourceVersion, item: Item) -> ResourceVersion:
        event = self._fetch_expected_resource(expected_version)
        self._check_mail(event)
        old_item = expected_version.item or self._parse_resource(self._complete_resource(event)[0])
        component = item.main_component
        old_component = old_item.main_component
        fields = format_event(component, item, self.mailbox)
        changes = diff_fields(fields, format_event(old_component, old_item, self.mailbox))
        is_rescheduled = not changes.keys().isdisjoint({*TIMING_FIELDS, "recurrence"})
        if is_rescheduled and fields["recurrence"]:
            changes["recurrence"] = fields["recurrence"]
        elif fields["recurrence"]:
            _check_restored_days(item, old_item)
        new_event = self._patch_event(event, changes, fields, component)
        is_final = not (
            changes.keys() & {"body", "isOnlineMeeting"} and new_event.get("isOnlineMeeting")
        )
        reply = get_reply(component, self.mailbox)
        if self._send_reply(event, reply, get_reply(old_component, self.mailbox)):
            is_final = False
            changes["reply"] = reply
        # Graph applies a change to the series to its exceptions too, or discards them.
        has_exceptions = item.overrides or old_item.overrides or component.get_property("EXDATE")
        if fields["recurrence"] and has_exceptions and changes.get("reply") != "DECLINED":
            with _keep_write_pending():
                self._write_exceptions(new_event, item, None if changes else old_item)
            is_final = False
        is_final = is_final and bool(expected_version.etag)
        return ResourceVersion(href=event["id"], etag=get_etag(new_event) if is_final else "")

    @override
    def _delete_resource(self, resource: JsonObject, *, should_reply: bool) -> None:
        self._check_mail(resource)
        if (
            should_reply
            and not resource.get("isCancelled")
            and self._send_reply(resource, "DECLINED")
        ):
            resource = {"id": resource["id"]}  # The reply has changed the ETag.
        self._write_resource("DELETE", resource)

    def _check_mail(self, event: JsonObject) -> None:
        """The engine decides this by address, which fails if Graph reports none for the user."""
        if (
            event.get("isOrganizer")
            and event.get("attendees")
            and not (self._source.mail_guests or self.mailbox.addresses)
        ):
            raise RequestRejectedError("Microsoft would mail its guests. Sync with --mail-guests.")

    def _write_exceptions(self, event: JsonObject, item: Item, old_item: Item | None) -> None:
        """Make the exceptions match `item`, except those that are equal in `old_item`."""
        excluded_days = list_excluded_days(item.main_component, item)
        overrides = index_overrides(item)
        series = self._resolve_zone(event) | self._fetch_exceptions(event)
        remote_item = restore_event_form(parse_event(series, self.mailbox), [item], self.mailbox)
        remote_overrides = index_overrides(remote_item)
        exceptions = index_occurrences(series["exceptionOccurrences"], series, self.mailbox)
        old_overrides = index_overrides(old_item) if old_item else {}
        excluded_days |= {
            day
            for day, override in overrides.items()
            if _is_cancelled(override) and not _is_cancelled(remote_overrides.get(day))
        }
        for day in sorted(excluded_days - parse_cancelled_days(series)):
            if occurrence := exceptions.get(day) or self._find_occurrence(series, day):
                # The ETag of an occurrence can change with each write to its series.
                should_reply = self._source.may_mail_guests(item.uid)
                self._delete_resource(_drop_etag(occurrence), should_reply=should_reply)
        pending_days = []
        for day in sorted((overrides.keys() | exceptions.keys()) - excluded_days):
            state = self._get_occurrence_state(day, item, overrides)
            if old_item and state == self._get_occurrence_state(day, old_item, old_overrides):
                continue
            if day in exceptions:
                old_state = self._get_occurrence_state(day, remote_item, remote_overrides)
            else:
                old_state = self._get_occurrence_state(day, item, {})
            if state != old_state:
                pending_days.append((day, state, old_state))
        # An occurrence cannot pass its neighbour, so those that move later are written last first.
        later_days = [entry for entry in pending_days if _is_moved_later(entry[1][0], entry[2][0])]
        other_days = [entry for entry in pending_days if entry not in later_days]
        for day, (fields, reply, _), (old_fields, old_reply, _) in other_days + later_days[::-1]:
            if occurrence := exceptions.get(day) or self._find_occurrence(series, day):
                changes = diff_fields(fields, old_fields)
                self._patch_event(_drop_etag(occurrence), changes, fields, overrides.get(day))
                self._send_reply(event | occurrence, reply, old_reply)

    def _get_occurrence_state(
        self, day: date, item: Item, overrides: dict[date, Component]
    ) -> tuple[JsonObject, str, bool]:
        """Return the fields, the user's reply, and whether a call link is requested."""
        override = overrides.get(day)
        if override is None:
            reply = get_reply(item.main_component, self.mailbox)
            return format_occurrence(day, item, self.mailbox), reply, False
        reply = get_reply(override, self.mailbox)
        return format_event(override, item, self.mailbox), reply, _has_call_request(override)

    def _find_occurrence(self, series: JsonObject, day: date) -> JsonObject | None:
        instances = self._fetch_instances(series, day - _SEARCH_MARGIN, day + _SEARCH_MARGIN)
        occurrences = [instance for instance in instances if instance.get("type") != "exception"]
        return index_occurrences(occurrences, series, self.mailbox).get(day)

    def _patch_event(
        self,
        event: JsonObject,
        changes: JsonObject,
        fields: JsonObject,
        component: Component | None,
    ) -> JsonObject:
        """Complete `changes` in place from `fields`, send them, and return the new event."""
        if not changes.keys().isdisjoint(TIMING_FIELDS):
            # Graph validates these fields jointly.
            changes |= {name: fields[name] for name in TIMING_FIELDS}
        if "attendees" in changes:
            changes["attendees"] = _copy_responses(changes["attendees"], event)
        if component and not event.get("isOnlineMeeting"):
            changes |= self._format_call_request(component)
        if "body" in changes and (event.get("isOnlineMeeting") or event.get("onlineMeeting")):
            html_event = self._find_resource(event["id"], HTML_HEADERS) or {}
            join_url = (event.get("onlineMeeting") or {}).get("joinUrl") or ""
            notes = changes["body"]["content"]
            changes["body"] = replace_meeting_notes(html_event.get("body") or {}, join_url, notes)
        return self._write_resource("PATCH", event, changes) if changes else event

    def _format_call_request(self, component: Component) -> JsonObject:
        if not _has_call_request(component):
            return {}
        if self._meeting_provider == "unknown":
            return {"isOnlineMeeting": True}
        return {"isOnlineMeeting": True, "onlineMeetingProvider": self._meeting_provider}

    def _send_reply(self, event: JsonObject, reply: str, old_reply: str = "") -> bool:
        """Answer an invitation if `reply` is new, and return whether it was sent."""
        if reply == old_reply or reply not in _ACTIONS_BY_REPLY or event.get("isOrganizer", True):
            return False
        url = self._make_url(event["id"], _ACTIONS_BY_REPLY[reply])
        body = {"sendResponse": event.get("responseRequested") is not False}
        try:
            self._client.send_request("POST", url, body=body)
        except ApiError as error:
            if error.is_missing:
                raise PreconditionFailedError from None
            raise
        return True


@contextmanager
def _keep_write_pending() -> Iterator[None]:
    """After the first request of a write, the engine must not conclude that nothing was stored."""
    try:
        yield
    except PreconditionFailedError:
        raise RequestRejectedError("An occurrence changed at Microsoft. Sync again.") from None


def _check_restored_days(item: Item, old_item: Item) -> None:
    old_days = list_excluded_days(old_item.main_component, old_item)
    if restored_days := old_days - list_excluded_days(item.main_component, item):
        raise RequestRejectedError(
            f"Microsoft cannot restore the deleted occurrence of {min(restored_days)}. "
            "The next sync adds it as a separate event."
        )


def _copy_responses(attendees: list[JsonObject], event: JsonObject) -> list[JsonObject]:
    """Return `attendees` with their responses in `event`, because a PATCH replaces the array."""
    responses = {
        str((attendee.get("emailAddress") or {}).get("address")).lower(): {"status": status}
        for attendee in event.get("attendees") or []
        if (status := attendee.get("status"))
    }
    return [
        attendee | responses.get(attendee["emailAddress"]["address"], {}) for attendee in attendees
    ]


def _is_cancelled(component: Component | None) -> bool:
    return component is not None and component.get_keyword("STATUS") == "CANCELLED"


def _has_call_request(component: Component | None) -> bool:
    return component is not None and component.get_property(CONFERENCE_REQUEST_PROPERTY) is not None


def _is_moved_later(fields: JsonObject, old_fields: JsonObject) -> bool:
    return bool(fields["start"]["dateTime"] > old_fields["start"]["dateTime"])


def _drop_etag(event: JsonObject) -> JsonObject:
    return event | {"@odata.etag": "", "changeKey": ""}
