"""Resolves a title that the user typed in place of a UID."""

import sys
from datetime import date
from typing import NamedTuple

from tactful.calendar_store.datetimes import to_date
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef, Occurrence
from tactful.calendar_store.queries.details import list_todos, load_details
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import is_same_title, quote_text, sanitize_text

_MAX_LISTED_MATCH_COUNT = 10


class _Candidate(NamedTuple):
    ref: ItemRef
    title: str
    start: date | None
    is_completed_todo: bool | None  # None for an event


def resolve_title(
    reader: CalendarReader,
    title: str,
    occurrence_date: date | None,
    calendar_name: str | None,
    *,
    is_completed_todo: bool | None = None,
) -> ItemRef:
    """Return the only item with `title`, or raise a `TactError` that lists the matches.

    A partial title never matches: repeating a `delete` must not remove a similar item. If
    `is_completed_todo` is not None, to-dos in that state take precedence over other matches.
    """
    candidates = _select_candidates(_search_items(reader, title), calendar_name)
    matches = []
    if occurrence_date:
        day = to_date(occurrence_date)
        occurrences = reader.list_occurrences_on_days(day, 1, include_hidden=True)
        day_candidates = [
            _make_candidate(occurrence, occurrence.title)
            for occurrence in occurrences
            if is_same_title(occurrence.title, title)
        ]
        matches = _select_candidates(day_candidates, calendar_name)
    matches = matches or [item for item in candidates if is_same_title(item.title, title)]
    if not matches:
        items = _search_items(reader, title, include_cancelled=True)
        items += _list_unindexed_events(reader)
        items = _select_candidates(items, calendar_name)
        matches = [item for item in items if is_same_title(item.title, title)]
    if is_completed_todo is not None:
        matches = [
            item for item in matches if item.is_completed_todo is is_completed_todo
        ] or matches
    own_names = {calendar.name for calendar in reader.list_calendars() if not calendar.owner}
    matches = [item for item in matches if item.ref.calendar in own_names] or matches
    if len(matches) > 1 and not occurrence_date:
        # A block has the title of its to-do.
        block_uids = {block.version.uid for block in reader.list_todo_blocks()}
        matches = [item for item in matches if item.ref.uid not in block_uids] or matches
    if len(matches) == 1:
        return matches[0].ref
    if matches:
        raise TactError(
            f"{len(matches)} items have the title {quote_text(title)}. "
            f"Give a UID, or add --on DATE:{_format_candidates(matches)}"
        )
    hint = "Run `tact search TEXT` to list UIDs."
    if candidates:
        hint = f"These items contain the text:{_format_candidates(candidates)}"
    raise TactError(f"No event has the UID or title {quote_text(title)}. {hint}")


def _search_items(
    reader: CalendarReader, text: str, *, include_cancelled: bool = False
) -> list[_Candidate]:
    """Return the items that contain `text`. A series has its own title, not an override's."""
    candidates = []
    for occurrence in reader.search_occurrences(
        text, sys.maxsize, include_cancelled=include_cancelled
    ):
        title = occurrence.title
        if occurrence.recurrence_id:
            title = load_details(reader, occurrence.ref._replace(recurrence_id="")).draft.title
        candidates.append(_make_candidate(occurrence, title))
    # The search index has no row for a to-do without a due date.
    return candidates + [
        _Candidate(todo.ref, todo.draft.title, todo.draft.start, todo.is_done)
        for todo in list_todos(reader, include_done=True, title_text=text)
        if text.strip()
    ]


def _list_unindexed_events(reader: CalendarReader) -> list[_Candidate]:
    calendar_names = {calendar.id: calendar.name for calendar in reader.list_calendars()}
    return [
        _Candidate(
            ref=ItemRef(calendar_names[stored_item.calendar_id], stored_item.version.uid),
            title=stored_item.version.parse_item().title,
            start=None,
            is_completed_todo=None,
        )
        for stored_item in reader.list_unindexed_events()
    ]


def _make_candidate(occurrence: Occurrence, title: str) -> _Candidate:
    is_completed_todo = occurrence.is_completed if occurrence.is_todo else None
    return _Candidate(occurrence.ref, title, occurrence.start, is_completed_todo)


def _select_candidates(candidates: list[_Candidate], calendar_name: str | None) -> list[_Candidate]:
    """Return one candidate per item, only from `calendar_name` if that is given."""
    candidates_by_ref = {
        candidate.ref._replace(recurrence_id=""): candidate
        for candidate in candidates
        if calendar_name in (None, candidate.ref.calendar)
    }
    return [candidate._replace(ref=ref) for ref, candidate in candidates_by_ref.items()]


def _format_candidates(candidates: list[_Candidate]) -> str:
    lines = [
        f"{ref.uid}  {to_date(start) if start else 'no date'}  {title} ({ref.calendar})"
        for ref, title, start, _ in candidates[:_MAX_LISTED_MATCH_COUNT]
    ]
    if len(candidates) > len(lines):
        lines.append(f"and {len(candidates) - len(lines)} more")
    return "".join(f"\n  {sanitize_text(line)}" for line in lines)
