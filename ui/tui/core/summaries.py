"""Results that cover much more than one page, and that a worker therefore loads."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from tactful.calendar_store.queries.invitations import Invitation
from tactful.calendar_store.queries.reader import CalendarReader


class PendingItems(NamedTuple):
    """What needs the user's attention on any page, as of `CalendarState.refresh_count`."""

    refresh_count: int
    invitations: Sequence[Invitation]
    unsent_mail_count: int
    overdue_todo_count: int


class BusyYear(NamedTuple):
    """The busy minutes of each day of `year` that has any, as of `CalendarState.load_count`."""

    load_count: int
    year: int
    minutes_by_day: Mapping[date, int]


def load_pending_items(reader: CalendarReader, refresh_count: int) -> PendingItems:
    return PendingItems(
        refresh_count,
        reader.list_invitations(allow_stale=True),
        reader.count_unsent_mail(),
        reader.count_overdue_todos(),
    )
