"""Lists titles for a shell's completion."""

from tactful.calendar_store.queries.reader import CalendarReader
lazy from tactful.calendar_store.queries.details import list_todos

_UPCOMING_DAY_COUNT = 7
_MAX_SEARCH_RESULT_COUNT = 300


def list_titles(reader: CalendarReader, text: str, *, include_events: bool) -> list[str]:
    """Return the titles that contain `text`: those of the nearest events, then of the to-dos.

    If `text` is blank, the events are those of the coming week. A title can occur repeatedly.
    """
    occurrences = []
    if include_events and text.strip():
        occurrences = reader.search_occurrences(text, _MAX_SEARCH_RESULT_COUNT)
    elif include_events:
        occurrences = reader.list_occurrences_on_days(reader.clock().date(), _UPCOMING_DAY_COUNT)
    titles = [occurrence.title for occurrence in occurrences]
    return titles + [todo.draft.title for todo in list_todos(reader, title_text=text.strip())]
