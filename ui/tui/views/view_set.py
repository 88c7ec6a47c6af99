"""One instance of each view, so that each keeps its scroll position."""

from tactful.calendar_store.datetimes import DateFormatter
from tactful.ui.tui.core.state import CalendarState, ViewName
from tactful.ui.tui.views.agenda import AgendaView
from tactful.ui.tui.views.base import CalendarView
from tactful.ui.tui.views.day_pages import DayView, ThreeDayView, WeekView, WorkWeekView
from tactful.ui.tui.views.month import MonthView
from tactful.ui.tui.views.year import YearView


class ViewSet:
    """The views of a `CalendarState`."""

    def __init__(self, state: CalendarState, formatter: DateFormatter) -> None:
        self._state = state
        self._views: dict[ViewName, CalendarView] = {
            ViewName.DAY: DayView(state, formatter),
            ViewName.THREE_DAYS: ThreeDayView(state, formatter),
            ViewName.WORK_WEEK: WorkWeekView(state, formatter),
            ViewName.YEAR: YearView(state, formatter),
            ViewName.WEEK: WeekView(state, formatter),
            ViewName.MONTH: MonthView(state, formatter),
            ViewName.AGENDA: AgendaView(state, formatter),
        }

    def set_formatter(self, formatter: DateFormatter) -> None:
        for view in self._views.values():
            view.formatter = formatter

    @property
    def current_view(self) -> CalendarView:
        return self._views[self._state.view_name]
