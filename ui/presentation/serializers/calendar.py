"""JSON for occurrences, items, calendars, free slots and imports."""

from datetime import date, datetime, tzinfo
from typing import Annotated, TypedDict

from tactful.calendar_store.datetimes import to_local_time
from tactful.calendar_store.models import Attendee, Calendar, EventDraft, Occurrence
lazy from tactful.calendar_store.events.notes.links import Link
lazy from tactful.calendar_store.queries.details import ItemDetails
lazy from tactful.calendar_store.transfer.report import ImportReport


class OccurrenceJson(TypedDict):
    """One occurrence of an event or a to-do."""

    uid: str
    calendar: str
    title: str
    start: date
    end: date
    all_day: bool
    place: str
    repeats: Annotated[bool, "Whether it belongs to a series."]
    todo: bool
    status: Annotated[str, "The iCalendar STATUS in lower case, or `declined`."]


def serialize_occurrence(occurrence: Occurrence) -> OccurrenceJson:
    return {
        "uid": occurrence.uid,
        "calendar": occurrence.calendar,
        "title": occurrence.title,
        "start": occurrence.start,
        "end": occurrence.end,
        "all_day": occurrence.is_all_day,
        "place": occurrence.location,
        "repeats": bool(occurrence.recurrence_id),
        "todo": occurrence.is_todo,
        "status": "declined" if occurrence.is_declined else occurrence.status.lower(),
    }


class AttendeeJson(TypedDict):
    """One guest."""

    address: str
    name: str
    answer: Annotated[str, "The iCalendar PARTSTAT, such as `ACCEPTED`."]


def serialize_attendee(attendee: Attendee) -> AttendeeJson:
    return {"address": attendee.address, "name": attendee.name, "answer": attendee.status}


class DraftJson(TypedDict):
    """One event or to-do."""

    uid: Annotated[str | None, "Null in a dry run."]
    calendar: str
    title: str
    start: Annotated[date | None, "For a to-do, the due time."]
    end: date | None
    rrule: Annotated[str | None, "The iCalendar RRULE."]
    todo: bool
    place: str
    link: str
    notes: str
    categories: list[str]
    priority: Annotated[int, "From 1 (highest) to 9, or 0 for none."]
    estimate: Annotated[int | None, "The working time that a to-do needs, in seconds."]
    guests: list[AttendeeJson]
    alarms: Annotated[list[int], "Seconds before the start."]


def serialize_draft(draft: EventDraft, uid: str | None, zone: tzinfo | None) -> DraftJson:
    return {
        "uid": uid,
        "calendar": draft.calendar,
        "title": draft.title,
        "start": draft.start and to_local_time(draft.start, zone),
        "end": draft.end and to_local_time(draft.end, zone),
        "rrule": draft.rrule,
        "todo": draft.is_todo,
        "place": draft.location,
        "link": draft.url,
        "notes": draft.notes,
        "categories": list(draft.categories),
        "priority": draft.priority,
        "estimate": int(draft.estimate.total_seconds()) if draft.estimate else None,
        "guests": [serialize_attendee(attendee) for attendee in draft.attendees],
        "alarms": [int(lead_time.total_seconds()) for lead_time in draft.alarms],
    }


class DetailsJson(DraftJson):
    """One event or to-do, with its status."""

    status: Annotated[str, "The iCalendar STATUS in lower case."]


def serialize_details(item_details: ItemDetails, zone: tzinfo | None) -> DetailsJson:
    return {
        **serialize_draft(item_details.draft, item_details.ref.uid, zone),
        "link": item_details.link,
        "status": item_details.status.lower(),
    }


class LinkJson(TypedDict):
    """One link or attachment."""

    label: str
    url: Annotated[str, "Empty for an embedded file."]


def serialize_link(link: Link) -> LinkJson:
    return {"label": link.label, "url": link.url}


class TodoJson(DraftJson):
    """One to-do."""

    due: Annotated[date | None, "The same as `start`, or null if that is only a start date."]
    done: bool


def serialize_todo(todo: ItemDetails, zone: tzinfo | None) -> TodoJson:
    draft_json = serialize_draft(todo.draft, todo.ref.uid, zone)
    due_date = None if todo.draft.is_start_only else draft_json["start"]
    return {**draft_json, "link": todo.link, "due": due_date, "done": todo.is_done}


class CalendarJson(TypedDict):
    """One calendar."""

    id: int
    name: str
    colour: Annotated[str, "`#rrggbb`."]
    hidden: bool
    read_only: bool
    reminder: Annotated[int | None, "The default reminder, in seconds before the start."]
    items: Annotated[int, "The number of events and to-dos."]
    owner: Annotated[str | None, "The address of its owner, if it is someone else's."]


def serialize_calendar_summary(calendar: Calendar, item_count: int) -> CalendarJson:
    lead_time = calendar.default_reminder
    return {
        "id": calendar.id,
        "name": calendar.name,
        "colour": calendar.color,
        "hidden": calendar.is_hidden,
        "read_only": calendar.is_read_only,
        "reminder": None if lead_time is None else int(lead_time.total_seconds()),
        "items": item_count,
        "owner": calendar.owner.address if calendar.owner else None,
    }


class FreeSlotJson(TypedDict):
    """One free slot."""

    start: datetime
    end: datetime


def serialize_free_slot(start: datetime, end: datetime) -> FreeSlotJson:
    return {"start": start, "end": end}


class UndoJson(TypedDict):
    """The change that was undone."""

    undone: Annotated[str, "Its label."]


class RedoJson(TypedDict):
    """The change that was redone."""

    redone: Annotated[str, "Its label."]


class ImportReportJson(TypedDict):
    """The item counts and warnings of an import."""

    added: int
    updated: int
    unchanged: int
    kept: Annotated[list[str], "The titles of items whose local edits were kept."]
    replaced: Annotated[list[str], "The titles of items in which an update replaced a local edit."]
    outdated: Annotated[list[str], "The titles of items whose stored version is newer."]
    organizer_changes: Annotated[list[str], "Each update that needs `--accept-organizer`."]
    faults: Annotated[list[str], "A warning for each file or item with a problem."]
    calendars: list[str]


def serialize_import_report(report: ImportReport) -> ImportReportJson:
    return {
        "added": report.added_count,
        "updated": report.updated_count,
        "unchanged": report.unchanged_count,
        "kept": report.kept_titles,
        "replaced": [edit.title for edit in report.replaced_edits],
        "outdated": report.outdated_titles,
        "organizer_changes": report.organizer_changes,
        "faults": report.warnings,
        "calendars": report.calendar_names,
    }
