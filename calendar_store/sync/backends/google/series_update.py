"""Applies an edited item to a series and its exceptions, with one request for each change."""

from datetime import date

from tactful.calendar_store.events.alarm_times import copy_instance
from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import get_status
from tactful.calendar_store.ical.times import from_wall_time, parse_time_property, to_wall_time
from tactful.calendar_store.models import ItemStatus
from tactful.calendar_store.providers.base import JsonObject
from tactful.calendar_store.providers.google.event_bodies import (
    build_conference_request,
    build_patch,
)
from tactful.calendar_store.providers.google.event_fields import (
    build_fields,
    format_date_lines,
    format_time,
    list_recurrence_dates,
)
from tactful.calendar_store.providers.google.event_reader import read_item, read_original_start
from tactful.calendar_store.providers.google.limits import check_event
from tactful.calendar_store.providers.google.series import (
    find_master,
    is_cancelled,
    make_instance_id,
)
from tactful.calendar_store.providers.spans import get_span
from tactful.calendar_store.sync.backends.api_client import ApiError
from tactful.calendar_store.sync.backends.base import (
    PreconditionFailedError,
    RequestRejectedError,
    ResourceVersion,
)
from tactful.calendar_store.sync.backends.google.api_requests import get_entries, iterate_pages
from tactful.calendar_store.sync.backends.google.event_writer import EventWriter


class SeriesUpdate:
    """The replacement of `expected_version` by `item`.

    An occurrence is identified by its original start, in the type and zone of the new series.
    """

    def __init__(self, writer: EventWriter, expected_version: ResourceVersion, item: Item) -> None:
        check_event(item, is_new=False)
        self._writer = writer
        self._settings = writer.calendar.settings
        self._href = expected_version.href
        self._events = writer.load_expected_events(expected_version)
        self._master_event = find_master(self._events)
        self._item = item
        self._old_item = expected_version.item or read_item(self._events, self._settings)
        self._series_start = get_span(item.main_component, item).start
        self._overrides = self._index_overrides(item)
        self._old_overrides = self._index_overrides(self._old_item)
        self._is_rescheduled = False
        self._is_master_changed = False

    def send_changes(self) -> ResourceVersion:
        new_exdates: set[date] = set()
        if self._master_event and self._item.master:
            new_exdates = self._update_master(self._master_event, self._item.master)
        if self._item.is_recurring:
            exceptions = {
                read_original_start(event, self._series_start): event
                for event in self._events
                if event is not self._master_event
            }
            for original_start in sorted({*exceptions, *self._overrides, *new_exdates}):
                self._update_occurrence(original_start, exceptions.get(original_start))
        return self._writer.get_version(self._href)

    def _update_master(self, event: JsonObject, master: Component) -> set[date]:
        """Return the new EXDATE values that `recurrence` does not have: instances to delete."""
        old_master = self._old_item.main_component
        patch = build_patch(
            build_fields(old_master, self._old_item), build_fields(master, self._item), event
        )
        exdates = list_recurrence_dates(master, self._item, "EXDATE")
        stored_item = read_item([event], self._settings)
        stored_exdates = list_recurrence_dates(stored_item.main_component, stored_item, "EXDATE")
        is_new_set = "start" in patch or not event.get("recurrence")
        listed_exdates = exdates if is_new_set else exdates & stored_exdates
        if "recurrence" in patch or listed_exdates != stored_exdates:
            rules = build_fields(master, self._item)["recurrence"]
            patch["recurrence"] = rules and rules + format_date_lines("EXDATE", listed_exdates)
        self._is_rescheduled = not patch.keys().isdisjoint({"start", "end", "recurrence"})
        self._is_master_changed = bool(patch)
        self._writer.patch_event(event, patch | build_conference_request(master, event))
        old_exdates = list_recurrence_dates(old_master, self._old_item, "EXDATE")
        return exdates - listed_exdates - old_exdates

    def _update_occurrence(self, original_start: date, event: JsonObject | None) -> None:
        """`event` is the stored exception, if the occurrence has one."""
        component = self._find_component(self._item, self._overrides, original_start)
        if component is None:
            self._delete_occurrence(original_start, event)
            return
        fields = _build_instance_fields(component, self._item)
        old_component = self._find_component(self._old_item, self._old_overrides, original_start)
        is_current = event is not None and not is_cancelled(event) and not self._is_rescheduled
        if event is None or not is_current:
            event = self._fetch_instance(original_start)
        if event is None:
            if original_start not in self._overrides:
                return
            raise RequestRejectedError(
                f"Its series at Google has no occurrence at {original_start.isoformat()}."
            )
        if old_component and (is_current or not self._is_master_changed):
            old_fields = _build_instance_fields(old_component, self._old_item)
            self._writer.needs_fetch |= not is_current and self._is_modified(event, old_fields)
        else:
            old_fields = self._read_fields(event)
            if fields["reminders"]["useDefault"]:
                old_fields["reminders"] = fields["reminders"]
        patch = build_patch(old_fields, fields, event)
        if is_cancelled(event):
            patch["status"] = fields["status"]
        series = self._writer.calendar.load_master(self._href)
        patch |= build_conference_request(component, event, series)
        self._writer.patch_event(event, patch)

    def _delete_occurrence(self, original_start: date, event: JsonObject | None) -> None:
        if event is None:
            event = self._fetch_instance(original_start)
        elif self._is_rescheduled and not is_cancelled(event):
            # The source may have discarded the exception along with its occurrence.
            try:
                event = self._writer.fetch_event(event["id"])
            except PreconditionFailedError:
                event = event | {"status": "cancelled"}
            self._writer.calendar.save_events([event])
        if event and not is_cancelled(event):
            self._writer.delete_event(event)

    def _find_component(
        self, item: Item, overrides: dict[date, Component], original_start: date
    ) -> Component | None:
        """Return the occurrence of `item` at `original_start`, or None if it has none."""
        if original_start in overrides:
            override = overrides[original_start]
            return None if get_status(override) == ItemStatus.CANCELLED else override
        if not item.is_recurring or item.master is None:
            return None
        series = Item(uid=item.uid, components=[item.master], zone_text=item.zone_text)
        recurrence_set = RecurrenceSet(series)
        wall_time = to_wall_time(original_start, recurrence_set.series_start)
        instance = recurrence_set.get_instance_at(wall_time)
        return copy_instance(series, instance) if instance else None

    def _index_overrides(self, item: Item) -> dict[date, Component]:
        overrides = {}
        for override in item.overrides:
            time_value = parse_time_property(
                override.get_properties("RECURRENCE-ID")[0], item.zones
            )
            wall_time = to_wall_time(time_value, self._series_start)
            overrides[from_wall_time(wall_time, self._series_start)] = override
        return overrides

    def _fetch_instance(self, original_start: date) -> JsonObject | None:
        calendar = self._writer.calendar
        start_text, *_ = format_time(original_start).values()
        query = {"originalStart": start_text, "showDeleted": "true"}
        try:
            for page in iterate_pages(
                calendar.client, calendar.make_url(self._href, "instances"), query
            ):
                for event in get_entries(page):
                    if read_original_start(event, original_start) == original_start:
                        return event
        except ApiError as error:
            if not error.is_missing:
                raise
            # Either the series is missing, which this request reports too, or the method is.
            return self._writer.fetch_event(make_instance_id(self._href, original_start))
        return None

    def _read_fields(self, event: JsonObject) -> JsonObject:
        """Return the fields of the instance `event`. A cancelled one can have none."""
        if not event.get("start"):
            return {"recurrence": []}
        item = read_item(
            [event | {"status": event.get("status", "").replace("cancelled", "")}], self._settings
        )
        return build_fields(item.main_component, item)

    def _is_modified(self, event: JsonObject, expected_fields: JsonObject) -> bool:
        """Return whether another client has edited the instance `event` since the pull."""
        fields = self._read_fields(event)
        return any(fields.get(key) != expected_fields[key] for key in fields.keys() - {"reminders"})


def _build_instance_fields(component: Component, item: Item) -> JsonObject:
    return {**build_fields(component, item), "recurrence": []}
