"""Descriptions of an event or a to-do, shared by the app and the command line."""

import copy
from collections import Counter
from datetime import UTC, datetime, timedelta, tzinfo

from tactful.calendar_store.datetimes import DateFormatter, to_datetime, to_local_time
from tactful.calendar_store.models import (
    Attendee,
    EventDraft,
    ItemStatus,
    ParticipationStatus,
    get_priority_level,
)
from tactful.calendar_store.text import UNTITLED, format_count
lazy from tactful.calendar_store.events.notes.boilerplate import split_notes
lazy from tactful.calendar_store.phrases.formatter import (
    format_duration,
    format_estimate,
    format_recurrence,
)
lazy from tactful.calendar_store.queries.details import ItemDetails

_DEFAULT_STATUSES = (ItemStatus.CONFIRMED, ItemStatus.NEEDS_ACTION)
_MAX_UNFOLDED_GUEST_COUNT = 4
_PARTICIPATION_ORDER = (
    ParticipationStatus.ACCEPTED,
    ParticipationStatus.TENTATIVE,
    ParticipationStatus.DECLINED,
    ParticipationStatus.NEEDS_ACTION,
)


def convert_utc_to_local(draft: EventDraft, zone: tzinfo | None) -> EventDraft:
    """Return a non-recurring UTC `draft` with its times in `zone`, and any other unchanged.

    Many applications export single events in UTC, which carries no location. Such an event is
    displayed and edited in the user's zone, and recurs in that zone if it gains an RRULE.
    """
    if draft.rrule or not isinstance(draft.start, datetime) or draft.start.tzinfo is not UTC:
        return draft
    return copy.replace(
        draft,
        start=to_local_time(draft.start, zone),
        end=draft.end and to_local_time(draft.end, zone),
    )


def format_event_time(draft: EventDraft, formatter: DateFormatter) -> str:
    """Return the time span in the user's zone, and the event's own start if its offset differs."""
    if draft.start is None:
        return "no due date" if draft.is_todo else "no date yet"
    zone = formatter.clock().tzinfo
    local_start = to_local_time(draft.start, zone)
    text = formatter.format_span(local_start, draft.end and to_local_time(draft.end, zone))
    event_start = convert_utc_to_local(draft, zone).start
    if (
        isinstance(event_start, datetime)
        and event_start.tzinfo
        and event_start.utcoffset() != to_datetime(local_start, None).utcoffset()
    ):
        text += f" ({formatter.format_time(event_start)} {event_start.tzinfo})"
    if draft.is_start_only:
        return f"from {text}"
    return f"due {text}" if draft.is_todo else text


def format_event_summary(draft: EventDraft, formatter: DateFormatter) -> str:
    """Return the title and the attributes on one line."""
    parts = [draft.title or UNTITLED, format_event_attributes(draft, formatter)]
    return " · ".join(filter(None, parts))


def format_event_attributes(draft: EventDraft, formatter: DateFormatter) -> str:
    """Return the time, recurrence, estimate, location, alarms and calendar on one line."""
    parts = [format_event_time(draft, formatter)]
    if draft.rrule and draft.start:
        parts.append(format_recurrence(draft.rrule, draft.start))
    if draft.estimate:
        parts.append(f"takes {format_estimate(draft.estimate)}")
    if draft.location:
        parts.append(f"@ {draft.location}")
    if alarms_text := format_alarms(draft, formatter):
        parts.append(f"reminder {alarms_text}")
    if draft.calendar:
        parts.append(f"in {draft.calendar}")
    return " · ".join(filter(None, parts))


def format_lead_time(lead_time: timedelta) -> str:
    """Return text such as "10 min before". A negative `lead_time` is after the start."""
    if not lead_time:
        return "at the start"
    direction = "before" if lead_time > timedelta() else "after"
    return f"{format_duration(abs(lead_time))} {direction}"


def format_alarm_time(alarm_time: datetime, formatter: DateFormatter) -> str:
    """Return text such as "on Mon 4 Jan 09:00", in the user's zone."""
    return f"on {formatter.format_datetime(to_local_time(alarm_time, formatter.clock().tzinfo))}"


def format_priority(priority: int) -> str:
    """Return the level of an iCalendar PRIORITY, or "" if it is undefined."""
    return get_priority_level(priority).value if priority > 0 else ""


def list_detail_rows(
    item_details: ItemDetails,
    formatter: DateFormatter,
    default_reminder: timedelta | None,
    *,
    is_expanded: bool = False,
) -> list[tuple[str, str]]:
    """Return (label, text) for each non-empty field except the title.

    `default_reminder` is that of the item's calendar. Unless `is_expanded`, a long guest list
    and a call provider's boilerplate take one line each.
    """
    draft = item_details.draft
    notes = split_notes(draft.notes, draft.title)
    texts_by_label = {
        "When": format_event_time(draft, formatter),
        "Repeats": _format_repetition(item_details),
        "Estimate": format_estimate(draft.estimate),
        "Calendar": draft.calendar,
        "Place": draft.location,
        "Link": item_details.link,
        "Web page": "" if draft.url == item_details.link else draft.url,
        "Status": "" if item_details.status in _DEFAULT_STATUSES else item_details.status.lower(),
        "Priority": format_priority(draft.priority),
        "Categories": ", ".join(draft.categories),
        "Reminders": format_alarms(draft, formatter)
        or _format_default_reminder(item_details, default_reminder),
        "Organizer": _format_mailbox(item_details.organizer) if item_details.organizer else "",
        "Your answer": _format_participation(item_details.own_participation or ""),
        "Guests": _format_guests(item_details, is_expanded=is_expanded),
        "Attachments": "\n".join(
            f"{attachment.label} {attachment.target_text}".strip()
            for attachment in item_details.attachments
        ),
        "Notes": notes.organizer_text,
        "Call details": notes.boilerplate if is_expanded else _fold_lines(notes.boilerplate),
        "Private note": item_details.annotation.format_notes(item_details.ref.recurrence_id),
    }
    return [(label, text) for label, text in texts_by_label.items() if text]


def has_folded_rows(item_details: ItemDetails) -> bool:
    """Return whether `is_expanded` changes the result of `list_detail_rows`."""
    draft = item_details.draft
    has_boilerplate = bool(split_notes(draft.notes, draft.title).boilerplate)
    return has_boilerplate or len(draft.attendees) > _MAX_UNFOLDED_GUEST_COUNT


def format_alarms(draft: EventDraft, formatter: DateFormatter) -> str:
    time_texts = [format_alarm_time(alarm_time, formatter) for alarm_time in draft.alarm_times]
    return ", ".join([*time_texts, *map(format_lead_time, draft.alarms)])


def _format_repetition(item_details: ItemDetails) -> str:
    if item_details.draft.rrule and item_details.series_start:
        return format_recurrence(item_details.draft.rrule, item_details.series_start)
    return "on chosen dates" if item_details.is_recurring else ""


def _format_default_reminder(item_details: ItemDetails, default_reminder: timedelta | None) -> str:
    is_silenced = (
        item_details.is_done or item_details.own_participation == ParticipationStatus.DECLINED
    )
    is_timed = isinstance(item_details.draft.start, datetime)
    if default_reminder is None or is_silenced or item_details.has_alarm or not is_timed:
        return ""
    return f"{format_lead_time(default_reminder)} (calendar default)"


def _fold_lines(text: str) -> str:
    return text and f"{format_count(len(text.splitlines()), 'line')} folded"


def _format_guests(item_details: ItemDetails, *, is_expanded: bool) -> str:
    attendees = item_details.draft.attendees
    if len(attendees) <= _MAX_UNFOLDED_GUEST_COUNT:
        return "\n".join(map(_format_guest, attendees))
    sorted_attendees = sorted(attendees, key=_get_participation_index)
    counts_by_status = Counter(
        attendee.status
        for attendee in sorted_attendees
        if attendee.address not in item_details.resource_addresses
    )
    count_texts = (
        f"{count:,} {_format_participation(status)}" for status, count in counts_by_status.items()
    )
    summary = f"{format_count(counts_by_status.total(), 'guest')}: {', '.join(count_texts)}"
    guest_lines = map(_format_guest, sorted_attendees if is_expanded else ())
    return "\n".join([summary.removesuffix(": "), *guest_lines])


def _get_participation_index(attendee: Attendee) -> int:
    return (*_PARTICIPATION_ORDER, attendee.status).index(attendee.status)


def _format_guest(attendee: Attendee) -> str:
    return f"{_format_mailbox(attendee)}: {_format_participation(attendee.status)}"


def _format_mailbox(attendee: Attendee) -> str:
    # Google Calendar repeats the address as the name.
    if attendee.name.lower() in ("", attendee.address):
        return attendee.address
    return f"{attendee.name} <{attendee.address}>"


def _format_participation(status: str) -> str:
    return "no answer yet" if status == ParticipationStatus.NEEDS_ACTION else status.lower()
