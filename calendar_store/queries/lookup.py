"""Resolves a UID or title that the user typed to an item or to one of its occurrences."""

import re
from datetime import date, datetime

from tactful.calendar_store.datetimes import to_datetime
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.ical.times import to_wall_time
from tactful.calendar_store.models import ItemKind, ItemRef
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import is_same_title, quote_text
lazy from tactful.calendar_store.queries.title_lookup import resolve_title

_UID_PREFIX_LENGTHS = range(4, 19)
_RANDOM_UID_PATTERN = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}|[0-9a-z]{20}", re.IGNORECASE)


def resolve_ref(
    reader: CalendarReader,
    uid: str,
    occurrence_date: date | None = None,
    calendar_name: str | None = None,
    *,
    is_completed_todo: bool | None = None,
) -> ItemRef:
    """Return the item that `uid` identifies: a UID, a unique prefix of one, or a title.

    With `occurrence_date`, return its occurrence on that local date or at that exact time.
    `is_completed_todo` is passed to `resolve_title`.
    """
    # SQLite rejects the lone surrogates that an argument with undecodable bytes contains.
    uid = _expand_uid_prefix(reader, uid.encode(errors="replace").decode())
    calendar_names = [
        name for name in reader.get_versions_by_calendar(uid) if calendar_name in (None, name)
    ]
    if len(calendar_names) > 1:
        # A colleague's calendar has a copy of each meeting that both attend.
        own_names = [name for name in calendar_names if not reader.get_calendar(name).owner]
        calendar_names = own_names or calendar_names
    if len(calendar_names) > 1:
        raise TactError(
            f"UID {quote_text(uid)} is in {' and '.join(calendar_names)}. "
            "Choose one with --calendar (for edit, --in)."
        )
    if calendar_names:
        item_ref = ItemRef(calendar=calendar_names[0], uid=uid)
    else:
        item_ref = resolve_title(
            reader, uid, occurrence_date, calendar_name, is_completed_todo=is_completed_todo
        )
    if occurrence_date is None:
        return item_ref
    return _resolve_occurrence(reader, item_ref, occurrence_date)


def find_next_occurrence(reader: CalendarReader, ref: ItemRef) -> ItemRef:
    """Return the next occurrence if `ref` is a whole event series that has one, else `ref`."""
    item = reader.get_versions_by_calendar(ref.uid)[ref.calendar].parse_item()
    if ref.recurrence_id or item.kind == ItemKind.TODO or not item.is_recurring:
        return ref
    recurrence_set = RecurrenceSet(item)
    wall_now = to_wall_time(reader.clock(), recurrence_set.series_start)
    for instance in recurrence_set.list_next_instances(wall_now):
        if not instance.is_cancelled:
            return ref._replace(recurrence_id=instance.recurrence_id)
    return ref


def _expand_uid_prefix(reader: CalendarReader, prefix: str) -> str:
    """Return the only random UID that starts with `prefix`, or else `prefix` itself."""
    if len(prefix) not in _UID_PREFIX_LENGTHS or reader.get_versions_by_calendar(prefix):
        return prefix
    # Only random UIDs match by prefix: deleting "event-1" twice must not delete "event-12".
    uids = [uid for uid in reader.list_uids_with_prefix(prefix) if _RANDOM_UID_PATTERN.match(uid)]
    if uids and any(
        is_same_title(match.title, prefix) for match in reader.search_occurrences(prefix)
    ):
        return prefix  # a title such as "cafe" takes precedence
    if len(uids) > 1:
        raise TactError(f"{len(uids)} UIDs begin with {quote_text(prefix)}. Give a longer prefix.")
    return uids[0] if uids else prefix


def _resolve_occurrence(
    reader: CalendarReader, item_ref: ItemRef, occurrence_date: date
) -> ItemRef:
    day = occurrence_date.date() if isinstance(occurrence_date, datetime) else occurrence_date
    occurrences = [
        occurrence
        for occurrence in reader.list_occurrences_on_days(day, 1, include_hidden=True)
        if occurrence.calendar == item_ref.calendar and occurrence.uid == item_ref.uid
    ]
    # Prefer an occurrence that starts on the date to one that continues from an earlier date.
    starting_occurrences = [
        occurrence for occurrence in occurrences if occurrence.start.toordinal() == day.toordinal()
    ]
    occurrences = starting_occurrences or occurrences
    if isinstance(occurrence_date, datetime):
        zone = occurrence_date.tzinfo
        occurrences = [
            occurrence
            for occurrence in occurrences
            if to_datetime(occurrence.start, zone).timestamp() == occurrence_date.timestamp()
        ]
    if not occurrences:
        raise TactError(f"The event does not take place on {occurrence_date.isoformat()}.")
    if len(occurrences) > 1:
        raise TactError(
            "The event takes place more than once on that day. "
            f"Give the time too: {occurrences[0].start.isoformat()}"
        )
    return occurrences[0].ref
