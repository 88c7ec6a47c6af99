"""The invitations that await the user's answer. It reads the index, and parses no item."""

import re
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from tactful.calendar_store.models import Calendar, ItemRef, Occurrence, ParticipationStatus
from tactful.calendar_store.queries.index_rows import (
    NOW_EXPRESSION,
    OCCURRENCE_COLUMNS,
    ZONE_MARGIN_SECONDS,
    IndexedOccurrence,
    make_now_parameters,
)
from tactful.calendar_store.queries.index_view import IndexView
from tactful.calendar_store.storage.index.attendee_keys import make_unanswered_key

# The first condition selects the partial index.
_UNANSWERED_CONDITION = f"""
    instr(o.attendee_keys, 'N') AND o.finish > :now - {ZONE_MARGIN_SECONDS}
    AND instr(o.attendee_keys, :key) AND o.finish > {NOW_EXPRESSION} AND o.status != 'CANCELLED'"""
_FIRST_OCCURRENCE_QUERY = f"""
    SELECT f.item_id, {OCCURRENCE_COLUMNS} FROM (
        SELECT item_id, min(start) AS start, recurrence_id
        FROM occurrence o INDEXED BY occurrence_unanswered
        WHERE {_UNANSWERED_CONDITION} GROUP BY item_id) f
    CROSS JOIN occurrence o USING (item_id, start, recurrence_id)
    CROSS JOIN item i ON i.id = o.item_id WHERE i.kind = 'VEVENT'"""
_ITEM_OCCURRENCE_QUERY = f"""
    SELECT {OCCURRENCE_COLUMNS} FROM item i CROSS JOIN occurrence o ON o.item_id = i.id
    WHERE i.id = :item_id AND {_UNANSWERED_CONDITION}"""
_ANSWER_PATTERN = r";PARTSTAT=\"?(?:ACCEPTED|TENTATIVE|DECLINED|DELEGATED)"


class Invitation(NamedTuple):
    """An event, one occurrence of a series, or a series with its next unanswered occurrence."""

    occurrence: Occurrence
    is_series: bool

    @property
    def ref(self) -> ItemRef:
        """What an answer applies to."""
        ref = self.occurrence.ref
        return ref._replace(recurrence_id="") if self.is_series else ref


def find_invitations(
    view: IndexView, calendars: list[Calendar], own_addresses: frozenset[str], now: datetime
) -> list[Invitation]:
    """Return the invitations in `calendars`, in no order. Call it inside a snapshot of `view`."""
    calendar_names = {calendar.id: calendar.name for calendar in calendars}
    invitations_by_ref: dict[ItemRef, Invitation] = {}
    for address in own_addresses:
        parameters = {**make_now_parameters(now), "key": make_unanswered_key(address)}
        series_flags = {
            row: is_series
            for row, is_series in _iterate_rows(view, parameters, own_addresses)
            if row.calendar_id in calendar_names
        }
        current_rows = {row.key: row for row in view.refresh_rows(list(series_flags))}
        for row, is_series in series_flags.items():
            current_row = current_rows.get(row.key, row)
            occurrence = current_row.to_occurrence(
                calendar_names[row.calendar_id], now.tzinfo, own_addresses
            )
            if occurrence.participation is ParticipationStatus.NEEDS_ACTION:
                invitation = Invitation(occurrence, is_series)
                invitations_by_ref[invitation.ref] = invitation
    return list(invitations_by_ref.values())


def _iterate_rows(
    view: IndexView, parameters: dict[str, object], own_addresses: Collection[str]
) -> Iterator[tuple[IndexedOccurrence, bool]]:
    """Yield each invitation's row, and whether it stands for its series."""
    for item_id, *columns in view.fetch_rows(_FIRST_OCCURRENCE_QUERY, parameters):
        row = IndexedOccurrence._make(columns)
        item_parameters = {**parameters, "item_id": item_id}
        if not row.recurrence_id:
            yield row, False
            continue
        ((text,),) = view.fetch_rows("SELECT text FROM item WHERE id = :item_id", item_parameters)
        if _has_unanswered_master(text, own_addresses):
            yield row, True
        else:
            for instance_columns in view.fetch_rows(_ITEM_OCCURRENCE_QUERY, item_parameters):
                yield IndexedOccurrence._make(instance_columns), False


def _has_unanswered_master(text: str, own_addresses: Collection[str]) -> bool:
    """Scan the stored lines, because the iCalendar parser takes longer to load than the query."""
    attendee_lines = [
        line
        for component_text in text.upper().split("\nEND:VEVENT")
        if "\nRECURRENCE-ID" not in component_text
        # The attendees of an alarm, which follows the event's properties, are no guests.
        for line in component_text.partition("\nBEGIN:VALARM")[0].split("\n")
        if line.startswith("ATTENDEE")
    ]
    addresses = "|".join(map(re.escape, own_addresses))
    address_pattern = re.compile(rf'(?::MAILTO:|;EMAIL="?)(?:{addresses})(?:$|[";:])', re.I)
    own_lines = list(filter(address_pattern.search, attendee_lines))
    return bool(own_lines) and not any(re.search(_ANSWER_PATTERN, line) for line in own_lines)
