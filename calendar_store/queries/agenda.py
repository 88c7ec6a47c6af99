"""Selections of occurrences and days for the agenda and free slots."""

from collections.abc import Collection
from datetime import date, timedelta

from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.queries.overdue import project_overdue_todo
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.working_days import Weekdays


def list_agenda(
    reader: CalendarReader,
    first_day: date,
    day_count: int,
    *,
    calendar_names: Collection[str],
    include_todos: bool,
) -> list[Occurrence]:
    """Return the occurrences of all visible calendars, or of `calendar_names` even if hidden."""
    if not calendar_names:
        occurrences = reader.list_occurrences_on_days(first_day, day_count)
    else:
        exact_names = {reader.get_calendar(name).name for name in calendar_names}
        occurrences = [
            occurrence
            for occurrence in reader.list_occurrences_on_days(
                first_day, day_count, include_hidden=True
            )
            if occurrence.calendar in exact_names
        ]
    return [occurrence for occurrence in occurrences if include_todos or not occurrence.is_todo]


def list_bookable_days(
    reader: CalendarReader, first_day: date, day_count: int, working_days: Weekdays
) -> list[date]:
    """Return the days to search for free slots. A range with no working day is kept whole."""
    range_start, _range_end = reader.get_day_bounds(first_day, day_count)
    days = [range_start.date() + timedelta(days=offset) for offset in range(day_count)]
    return [day for day in days if day.weekday() in working_days] or days


def list_overdue_agenda(
    reader: CalendarReader,
    first_day: date,
    day_count: int,
    calendar_names: Collection[str],
    *,
    keep_due_times: bool,
) -> list[Occurrence]:
    """Return the to-dos that are carried over into today, if the range includes today.

    With `keep_due_times`, they are unchanged, and those that `list_agenda` returns are omitted.
    """
    today = reader.clock().date()
    if not 0 <= (today - first_day).days < day_count:
        return []
    exact_names = {reader.get_calendar(name).name for name in calendar_names}
    todos = reader.list_overdue_todos(today, include_hidden=bool(exact_names))
    todos = [todo for todo in todos if not exact_names or todo.calendar in exact_names]
    if keep_due_times:
        return [todo for todo in todos if todo.start.toordinal() < first_day.toordinal()]
    return [project_overdue_todo(todo, today) for todo in todos]
