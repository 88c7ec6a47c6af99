"""Loading the content of the pane in the background."""

from contextlib import suppress

from tactful.calendar_store.datetimes import to_local_time
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import ReaderWorker
from tactful.ui.tui.core.pane_content import PaneContent, PaneTodo
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.calendar_store.queries.details import list_todos, load_details
lazy from tactful.ui.presentation.events.event_text import list_detail_rows


class PaneController:
    """Keeps `state.pane_content` current while the pane is visible, with one load at a time."""

    def __init__(self, host: ControllerHost, state: CalendarState, worker: ReaderWorker) -> None:
        self._host = host
        self._state = state
        self._worker = worker
        self._is_loading = False

    def request_content(self) -> None:
        """Start a load if the selection or the store has changed since the last one."""
        state = self._state
        if self._is_loading or not state.is_pane_outdated:
            return
        old_content = state.pane_content
        content = PaneContent(
            load_count=state.load_count,
            occurrence=state.selected_occurrence,
            todos=old_content.todos if old_content.load_count == state.load_count else None,
        )
        self._is_loading = True
        self._worker.submit_call(
            lambda reader: self._load_content(reader, content),
            self._show_content,
            after_error=lambda: self._show_content(content._replace(todos=())),
        )

    def _load_content(self, reader: CalendarReader, content: PaneContent) -> PaneContent:
        if content.todos is None:
            zone = reader.clock().tzinfo
            drafts = (todo.draft for todo in list_todos(reader))
            todos = [
                PaneTodo(
                    draft.title, draft.calendar, draft.start and to_local_time(draft.start, zone)
                )
                for draft in drafts
            ]
            content = content._replace(todos=todos)
        if content.occurrence:
            with suppress(TactError):  # it has been deleted, which the next refresh will show
                item_details = load_details(reader, content.occurrence.ref)
                default_reminder = reader.get_calendar(item_details.ref.calendar).default_reminder
                formatter = self._host.display_config.formatter
                rows = list_detail_rows(item_details, formatter, default_reminder)
                content = content._replace(detail_rows=rows)
        return content

    def _show_content(self, content: PaneContent) -> None:
        self._is_loading = False
        self._state.pane_content = content
        self._host.redraw_calendar()
