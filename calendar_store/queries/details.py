"""The full details of an event or a to-do, parsed from its iCalendar text."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import islice

from tactful.calendar_store.datetimes import to_datetime
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.annotations import Annotation, extract_annotation
from tactful.calendar_store.events.drafts import extract_draft
from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.ical.attendees import (
    find_user_attendee,
    get_participation_status,
    is_optional,
    list_resource_addresses,
    parse_attendee,
)
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.rrule import RecurrenceRule
from tactful.calendar_store.ical.status import (
    EVENT_TYPE_PROPERTY,
    get_status,
    has_reminders_disabled,
)
from tactful.calendar_store.ical.times import from_wall_time
from tactful.calendar_store.models import Attendee, EventDraft, ItemRef, ItemStatus
from tactful.calendar_store.providers.base import WEB_LINK_PROPERTY
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import normalize_text
lazy from tactful.calendar_store.events.notes.links import Link, list_attachments, list_links
lazy from tactful.calendar_store.events.notes.meeting_links import find_call_link, find_meeting_link
lazy from tactful.calendar_store.html_text import convert_html_to_text

# Sort keys that put a to-do with no due time or no priority last.
_NO_DUE_TIME = datetime.max.replace(year=9998, tzinfo=UTC)
_NO_PRIORITY = 10
_CACHED_ITEM_COUNT = 256
_NO_ANNOTATION = Annotation()
_RRULE_PREVIEW_HORIZON = timedelta(days=366 * 50)


@dataclass(frozen=True, kw_only=True)
class ItemDetails:
    """An item, or the occurrence of it that `ref` selects."""

    ref: ItemRef
    draft: EventDraft  # with the occurrence's times, in the event's own zone
    is_recurring: bool
    status: str
    organizer: Attendee | None
    own_participation: str | None  # the user's PARTSTAT; None if the user is not an attendee
    is_attendance_optional: bool  # by the user's ROLE
    resource_addresses: frozenset[str]  # of the attendees that are rooms or equipment
    meeting_link: str  # an http or https URL, or empty
    call_url: str  # `meeting_link` if that joins a call, or empty
    provider_link: str = ""  # the item's page at Google or Microsoft, unvalidated
    annotation: Annotation = _NO_ANNOTATION
    has_alarm: bool  # if so, the calendar's default reminder does not apply
    event_type: str  # as the provider reports it; empty for an ordinary event
    attachments: tuple[Link, ...]
    series_title: str
    series_start: date | None  # the DTSTART that `draft.rrule` is relative to

    @property
    def link(self) -> str:
        """The meeting link, or else the URL property, which can have any scheme."""
        return self.meeting_link or self.draft.url

    @property
    def plain_notes(self) -> str:
        """The notes without HTML markup, for display."""
        return convert_html_to_text(self.draft.notes)

    @property
    def is_done(self) -> bool:
        return self.status in (ItemStatus.COMPLETED, ItemStatus.CANCELLED)


class DetailsLoader:
    """Parses a series once for all of its occurrences, so it does not notice later changes."""

    def __init__(self, reader: CalendarReader) -> None:
        self._reader = reader
        self._own_addresses = reader.own_addresses
        self._get_recurrence_set = lru_cache(_CACHED_ITEM_COUNT)(self._parse_item)

    def load_details(self, ref: ItemRef, *, is_indexed: bool = False) -> ItemDetails:
        """Return the details of `ref`. Raises `TactError` if the item has been deleted.

        `is_indexed` states that the index has this occurrence, which saves expanding its series.
        """
        recurrence_set = self._get_recurrence_set(ref.calendar, ref.uid)
        return _extract_details(recurrence_set, ref, self._own_addresses, is_indexed=is_indexed)

    def _parse_item(self, calendar_name: str, uid: str) -> RecurrenceSet:
        return RecurrenceSet(_load_item(self._reader, ItemRef(calendar_name, uid)))


def load_details(reader: CalendarReader, ref: ItemRef) -> ItemDetails:
    """Return the details of `ref`. Raises `TactError` if the item has been deleted."""
    return DetailsLoader(reader).load_details(ref)


def load_links(reader: CalendarReader, ref: ItemRef) -> list[Link]:
    """Return the links and attachments of `ref`. Raises `TactError` if it has been deleted."""
    item = _load_item(reader, ref)
    instance = RecurrenceSet(item).find_instance(ref.recurrence_id)
    return list_links(instance.component if instance else item.main_component)


def list_todos(
    reader: CalendarReader, *, include_done: bool = False, title_text: str = ""
) -> list[ItemDetails]:
    """Return the to-dos of visible calendars: open ones first, by due time and then priority.

    Their titles must contain `title_text`, ignoring case and accents.
    """
    title_text = normalize_text(title_text)
    words = re.findall(r"\w+", title_text)
    zone = reader.clock().tzinfo
    own_addresses = reader.own_addresses
    todos = []
    for stored_item in reader.list_visible_todos(include_closed=include_done):
        if words and not _has_title_words(stored_item.version.text, words):
            continue
        ref = ItemRef(calendar=stored_item.calendar_name, uid=stored_item.version.uid)
        todo = _extract_details(
            RecurrenceSet(stored_item.version.parse_item(zone)), ref, own_addresses
        )
        if (include_done or not todo.is_done) and title_text in normalize_text(todo.draft.title):
            todos.append(todo)

    def get_sort_key(todo: ItemDetails) -> tuple[bool, datetime, int, str]:
        due = to_datetime(todo.draft.start or _NO_DUE_TIME, zone)
        return todo.is_done, due, todo.draft.priority or _NO_PRIORITY, todo.draft.title

    return sorted(todos, key=get_sort_key)


def list_rrule_dates(rrule: str, start: date, count: int) -> list[date]:
    """Return the first `count` dates of `rrule` from `start`, for a preview."""
    rule = RecurrenceRule(rrule, start)
    wall_times = rule.iterate_times(rule.start + _RRULE_PREVIEW_HORIZON)
    return [from_wall_time(wall_time, start) for wall_time in islice(wall_times, count)]


def _has_title_words(item_text: str, words: Sequence[str]) -> bool:
    """Test the normalized `words` without parsing. Escaping leaves a word unchanged."""
    title_lines = (line for line in item_text.split("\n") if line[:7].upper() == "SUMMARY")
    text = normalize_text("\n".join(title_lines))
    return all(word in text for word in words)


def _load_item(reader: CalendarReader, ref: ItemRef) -> Item:
    version = reader.get_versions_by_calendar(ref.uid).get(ref.calendar)
    if version is None:
        raise TactError("The event no longer exists.")
    return version.parse_item(reader.clock().tzinfo)


def _extract_details(
    recurrence_set: RecurrenceSet,
    ref: ItemRef,
    own_addresses: Set[str],
    *,
    is_indexed: bool = False,
) -> ItemDetails:
    item = recurrence_set.item
    if is_indexed:
        instance = recurrence_set.find_indexed_instance(ref.recurrence_id)
    else:
        instance = recurrence_set.find_instance(ref.recurrence_id)
    component = instance.component if instance else item.main_component
    draft = extract_draft(item, instance, ref.calendar, is_whole_item=not ref.recurrence_id)
    organizer = component.get_property("ORGANIZER")
    user_attendee = find_user_attendee(component, own_addresses)
    has_url = component.may_contain_url()
    return ItemDetails(
        ref=ref,
        draft=draft,
        is_recurring=item.is_recurring,
        status=get_status(component),
        organizer=parse_attendee(organizer) if organizer else None,
        own_participation=get_participation_status(user_attendee) if user_attendee else None,
        is_attendance_optional=user_attendee is not None and is_optional(user_attendee),
        resource_addresses=list_resource_addresses(component),
        has_alarm=bool(draft.alarms or draft.alarm_times) or has_reminders_disabled(component),
        event_type=component.get_text(EVENT_TYPE_PROPERTY),
        attachments=tuple(list_attachments(component)) if component.get_property("ATTACH") else (),
        meeting_link=find_meeting_link(component) if has_url else "",
        call_url=find_call_link(component) if has_url else "",
        provider_link=component.get_text(WEB_LINK_PROPERTY),
        annotation=extract_annotation(item),
        series_title=item.title,
        series_start=recurrence_set.span.start if recurrence_set.span else None,
    )
