"""The text of the pane, which a worker loads because it needs the iCalendar parser."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from tactful.calendar_store.models import Occurrence


class PaneTodo(NamedTuple):
    """An open to-do. `due` is in the user's zone."""

    title: str
    calendar: str
    due: date | None


class PaneContent(NamedTuple):
    """The to-dos and the details of `occurrence`, as of `CalendarState.load_count`."""

    load_count: int = 0
    occurrence: Occurrence | None = None
    detail_rows: Sequence[tuple[str, str]] = ()
    todos: Sequence[PaneTodo] | None = None
