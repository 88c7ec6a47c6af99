"""Loading the header's counts and the year view's busy time in the background."""

from collections.abc import Callable

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.ui.tui.controllers.host import ControllerHost, reload_screens
from tactful.ui.tui.controllers.resources import ReaderWorker
from tactful.ui.tui.core.commands import ScreenId
from tactful.ui.tui.core.state import MAX_STALE_ITEM_COUNT, CalendarState
from tactful.ui.tui.core.summaries import BusyYear, PendingItems, load_pending_items
lazy from tactful.calendar_store.queries.availability.busy_days import sum_busy_minutes


class SummaryController:
    """Keeps `state.pending_items` and the visible year current, with one load at a time."""

    def __init__(self, host: ControllerHost, state: CalendarState, worker: ReaderWorker) -> None:
        self._host = host
        self._state = state
        self._worker = worker
        self._is_loading = False

    def request_summaries(self) -> None:
        """Start the load of an outdated summary. When it ends, the next one starts."""
        state = self._state
        if self._is_loading:
            return
        if state.is_busy_year_outdated:
            year = state.cursor_day.year
            empty_year = BusyYear(state.load_count, year, {})
            self._submit_load(
                lambda reader: empty_year._replace(minutes_by_day=sum_busy_minutes(reader, year)),
                self._show_busy_year,
                fallback=empty_year,
            )
        elif state.are_pending_items_outdated:
            refresh_count = state.refresh_count
            self._submit_load(
                lambda reader: load_pending_items(reader, refresh_count),
                self._show_pending_items,
                fallback=state.pending_items._replace(refresh_count=refresh_count),
            )

    def _submit_load[Summary](
        self,
        load_summary: Callable[[CalendarReader], Summary],
        show_summary: Callable[[Summary], None],
        *,
        fallback: Summary,
    ) -> None:
        """`fallback` is shown after an error, so that the load is not repeated at once."""

        def run_load(reader: CalendarReader) -> Summary:
            reader.limit_stale_items(MAX_STALE_ITEM_COUNT)
            return load_summary(reader)

        def finish_load(summary: Summary) -> None:
            self._is_loading = False
            if self._host.is_running:
                show_summary(summary)
                self.request_summaries()

        self._is_loading = True
        self._worker.submit_call(
            run_load,
            finish_load,
            on_error=self._report_error,
            after_error=lambda: finish_load(fallback),
        )

    def _report_error(self, error: Exception) -> None:
        if isinstance(error, TactError):
            self._state.report_error(error)
        else:
            self._host.show_error(error)

    def _show_busy_year(self, busy_year: BusyYear) -> None:
        self._state.busy_years[busy_year.year] = busy_year
        self._host.redraw_calendar()

    def _show_pending_items(self, pending_items: PendingItems) -> None:
        previous_badges = dict(self._state.badges)
        self._state.set_pending_items(pending_items)
        if self._state.badges != previous_badges:
            self._host.redraw_calendar()
        reload_screens(self._host, ScreenId.INVITATIONS)
