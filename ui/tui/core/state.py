"""The state of the calendar screen: cursor, selection, header badges and cached occurrences."""

from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from tactful.calendar_store.datetimes import to_date, to_local_time
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import CALENDAR_COLORS, Calendar, Clock, ItemRef, Occurrence
from tactful.calendar_store.queries.agenda import list_overdue_agenda
from tactful.calendar_store.queries.meetings import find_call_to_join
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.ui.config.settings import Settings
from tactful.ui.tui.core.commands import ScreenId
from tactful.ui.tui.core.cursor import (
    CursorPosition,
    clamp_day,
    get_minute_of_day,
    is_in_all_day_band,
)
from tactful.ui.tui.core.pane_content import PaneContent
from tactful.ui.tui.core.summaries import BusyYear, PendingItems, load_pending_items
lazy from tactful.calendar_store.queries.availability.busy_days import sum_busy_minutes
lazy from tactful.ui.tui.core.move import PendingMove

_MARKER_SYMBOLS = "●■▲◆★○□△◇☆"
_MAX_CURSOR_LAG_MINUTES = 120
# During an index rebuild, recomputing this many items takes about as long as drawing a page.
MAX_STALE_ITEM_COUNT = 60
_OLD_TIMES_WARNING = "! Reindexing: times may be wrong"
_MAX_CACHED_PAGES = 16
_MIN_WIDTH_FOR_DEFAULT_SIDEBAR = 130


class ViewName(StrEnum):
    """The calendar's views. Each value is also the name of the command that shows the view."""

    DAY = "day"
    THREE_DAYS = "three_days"
    WORK_WEEK = "work_week"
    WEEK = "week"
    MONTH = "month"
    YEAR = "year"
    AGENDA = "agenda"

    @property
    def is_time_grid(self) -> bool:
        return self not in (ViewName.MONTH, ViewName.YEAR, ViewName.AGENDA)


class CalendarMarker(NamedTuple):
    """Identifies a calendar. The symbol tells calendars apart under NO_COLOR."""

    symbol: str
    color: str


_DEFAULT_MARKER = CalendarMarker(symbol=_MARKER_SYMBOLS[0], color=CALENDAR_COLORS["grey"])


class CalendarState:
    """Mutable state shared by views and controllers, for use on the UI thread only.

    `on_error` receives each distinct read error once. It may be called from the constructor.
    """

    def __init__(
        self,
        *,
        reader: CalendarReader,
        settings: Settings,
        clock: Clock,
        on_error: Callable[[TactError], object],
    ) -> None:
        self.reader = reader
        self.settings = settings
        self.clock = clock
        self.now = clock()
        self.view_name = ViewName(settings.view)
        self.row_minutes = 30
        """The duration of one row in a time grid."""
        self.is_zoom_automatic = True
        """Whether a time grid chooses `row_minutes` by its height. Zooming clears it."""
        self.badges: dict[str, str] = {}
        """Header texts, keyed by the name of the command that a click on them runs."""
        self.interruption_marks: Mapping[ItemRef, bool] = {}
        """Whether each upcoming occurrence that has a pending reminder will interrupt."""
        self.status_message = ""
        self.cursor_day = self.now.date()
        self.cursor_minute = 0
        self.should_follow_cursor = True
        """Whether views scroll to the cursor. Scrolling with the mouse wheel clears it."""
        self.selected_occurrence: Occurrence | None = None
        self.pending_move: PendingMove | None = None
        self.clicked_calendar: Calendar | None = None
        """The calendar last clicked in the sidebar: the argument of `hide_calendar` there."""
        self.load_count = 0
        """Increases whenever the store's data is read again."""
        self.refresh_count = 0
        """Increases whenever the store or the minute has changed."""
        self.busy_years: dict[int, BusyYear] = {}
        self.is_pane_visible = False
        self.pane_content = PaneContent()
        self._sidebar_override: bool | None = None
        self._page_cache: dict[tuple[date, int], list[Occurrence]] = {}
        self._overdue_todos: list[Occurrence] | None = None
        self._on_error = on_error
        self._last_error_message = ""
        self._load_calendars()
        self.set_pending_items(load_pending_items(reader, self.refresh_count))
        self.move_cursor_to_now()
        self.load_busy_year()

    @property
    def screen_id(self) -> ScreenId:
        """Selects the calendar screen's key bindings."""
        if self.pending_move is None:
            return ScreenId.CALENDAR
        return ScreenId.SLOTS if self.pending_move.is_free_slot else ScreenId.PENDING_MOVE

    def _load_calendars(self) -> None:
        self.reader.limit_stale_items(MAX_STALE_ITEM_COUNT)
        self._revision: object = self.reader.get_revision()
        # No command belongs to this badge. It is the first, so a narrow header keeps it.
        self.badges[""] = _OLD_TIMES_WARNING if self.reader.may_return_old_times() else ""
        self.load_count += 1
        self._page_cache.clear()
        self._overdue_todos = None
        self.calendars = self.reader.list_calendars()
        self.is_empty = self.reader.is_empty()
        self._markers = {
            calendar.name: CalendarMarker(
                symbol=_MARKER_SYMBOLS[index % len(_MARKER_SYMBOLS)], color=calendar.color
            )
            for index, calendar in enumerate(self.calendars)
        }

    @property
    def are_pending_items_outdated(self) -> bool:
        return self.pending_items.refresh_count != self.refresh_count

    def set_pending_items(self, pending_items: PendingItems) -> None:
        """Store `pending_items`, and count them in the header."""
        self.pending_items = pending_items
        invitation_count = len(pending_items.invitations)
        self.badges["invitations"] = f"? {invitation_count:,} to answer" if invitation_count else ""
        unsent_count = pending_items.unsent_mail_count if self.settings.mail_command else 0
        self.badges["outbox"] = f"» {unsent_count:,} unsent" if unsent_count else ""
        overdue_count = pending_items.overdue_todo_count
        self.badges["todos"] = f"☐ {overdue_count:,} overdue" if overdue_count else ""

    def report_error(self, error: TactError) -> None:
        if str(error) != self._last_error_message:
            self._last_error_message = str(error)
            self._on_error(error)

    def replace_reader(self, reader: CalendarReader, settings: Settings) -> None:
        """Use `reader` and `settings`, and reload everything at the next `refresh_data`."""
        self.reader = reader
        self.settings = settings
        self._revision = None

    def refresh_data(self) -> bool:
        """Read the clock and the store. Return whether the store or the minute has changed.

        A cursor on today moves to the new day at midnight.
        """
        previous_now = self.now
        try:
            self.now = self.clock()
            has_store_changed = (
                self.reader.get_revision() != self._revision
                or self.now.tzinfo != previous_now.tzinfo
                or self.now.date() != previous_now.date()  # overdue to-dos carry over
            )
            has_minute_changed = self.now.timestamp() // 60 != previous_now.timestamp() // 60
            if has_store_changed:
                self._load_calendars()
            if has_store_changed or has_minute_changed:
                self.refresh_count += 1
        except TactError as error:
            self.report_error(error)
            return False

        if has_store_changed:
            self._discard_stale_move()
            if self.selected_occurrence:
                self.selected_occurrence = self._find_occurrence(self.selected_occurrence.ref)
        has_day_changed = self.now.date() != previous_now.date()
        if has_day_changed and self.cursor_day == previous_now.date() and not self.pending_move:
            self.move_cursor(CursorPosition(self.now.date()))
        return has_store_changed or has_minute_changed

    def _discard_stale_move(self) -> None:
        """Cancel the move of an event that has changed elsewhere: saving it would revert that."""
        move = self.pending_move
        if move is None or move.is_new_event:
            return
        if move.origin not in self._load_page(to_date(move.origin.start), 1):
            self.pending_move = None

    def get_marker(self, calendar_name: str) -> CalendarMarker:
        return self._markers.get(calendar_name, _DEFAULT_MARKER)

    def is_sidebar_enabled(self, terminal_width: int) -> bool:
        """Return the user's choice. Without one, wide terminals have a sidebar."""
        if self._sidebar_override is None:
            return terminal_width >= _MIN_WIDTH_FOR_DEFAULT_SIDEBAR
        return self._sidebar_override

    @property
    def is_pane_outdated(self) -> bool:
        """Whether the visible pane needs other content. It does not follow a pending move."""
        content = self.pane_content
        is_current = (
            content.load_count == self.load_count and content.occurrence == self.selected_occurrence
        )
        return self.is_pane_visible and not (is_current or self.pending_move)

    def toggle_sidebar(self, terminal_width: int) -> None:
        self._sidebar_override = not self.is_sidebar_enabled(terminal_width)

    def _load_page(self, first_day: date, day_count: int) -> list[Occurrence]:
        cache_key = (first_day, day_count)
        if cache_key not in self._page_cache:
            if len(self._page_cache) >= _MAX_CACHED_PAGES:
                oldest_key = next(iter(self._page_cache))
                del self._page_cache[oldest_key]
            try:
                occurrences = self.reader.list_occurrences_on_days(
                    first_day, day_count, include_cancelled=True
                )
                if 0 <= (self.now.date() - first_day).days < day_count:
                    occurrences += self._load_overdue_todos()
            except TactError as error:
                self.report_error(error)
                return []
            if self.settings.hide_declined:
                occurrences = [occurrence for occurrence in occurrences if occurrence.is_attended]
            self._page_cache[cache_key] = _sort_attended_first(occurrences)
        return self._page_cache[cache_key]

    def _load_overdue_todos(self) -> list[Occurrence]:
        """Return the to-dos that are carried over into today, which several pages include."""
        if self._overdue_todos is None:
            self._overdue_todos = list_overdue_agenda(
                self.reader, self.now.date(), 1, (), keep_due_times=False
            )
        return self._overdue_todos

    def list_occurrences(self, first_day: date, day_count: int) -> list[Occurrence]:
        """Return the occurrences on those days, with a pending move's target for its origin."""
        occurrences = self._load_page(first_day, day_count)
        move = self.pending_move
        if move is None:
            return occurrences
        return [
            move.target,
            *(
                other_occurrence
                for other_occurrence in occurrences
                if other_occurrence != move.origin
            ),
        ]

    def list_upcoming_occurrences(self) -> list[Occurrence]:
        """Return the stored occurrences of today and tomorrow, whichever page is shown."""
        return self._load_page(self.now.date(), 2)

    def find_call_to_join(self, selected_ref: ItemRef | None = None) -> Occurrence | None:
        return find_call_to_join(self.list_upcoming_occurrences(), self.clock(), selected_ref)

    def group_occurrences_by_day(
        self, first_day: date, day_count: int
    ) -> dict[date, list[Occurrence]]:
        """Map each of the days, in order, to the occurrences that overlap it."""
        occurrences_by_day: dict[date, list[Occurrence]] = {
            first_day + timedelta(days=offset): [] for offset in range(day_count)
        }
        last_day = first_day + timedelta(days=day_count - 1)
        for occurrence in self.list_occurrences(first_day, day_count):
            start_ordinal = occurrence.start.toordinal()
            start_day = date.fromordinal(start_ordinal)
            # A fast path: most occurrences start and end on the same day.
            if occurrence.end.toordinal() == start_ordinal and start_day in occurrences_by_day:
                occurrences_by_day[start_day].append(occurrence)
                continue
            for day in occurrence.list_days(first_day, last_day):
                occurrences_by_day[day].append(occurrence)
        return occurrences_by_day

    @property
    def is_busy_year_outdated(self) -> bool:
        """Whether the year view is visible, and lacks the current data of the cursor's year."""
        busy_year = self.busy_years.get(self.cursor_day.year)
        is_current = busy_year is not None and busy_year.load_count == self.load_count
        return self.view_name is ViewName.YEAR and not is_current

    def load_busy_year(self) -> None:
        """Update the year view's data on this thread, for a caller that cannot await a worker."""
        if self.is_busy_year_outdated:
            year = self.cursor_day.year
            try:
                minutes_by_day = sum_busy_minutes(self.reader, year)
                self.busy_years[year] = BusyYear(self.load_count, year, minutes_by_day)
            except TactError as error:
                self.report_error(error)

    def get_busy_minutes(self) -> Mapping[date, int]:
        """Return the busy minutes by day of the cursor's year, as last loaded."""
        busy_year = self.busy_years.get(self.cursor_day.year)
        return busy_year.minutes_by_day if busy_year else {}

    def get_week_start(self, day: date) -> date:
        return day - timedelta(days=(day.weekday() - self.settings.first_weekday_index) % 7)

    def move_cursor(self, position: CursorPosition) -> None:
        """Move to `position`. Without a minute or an occurrence in the hours, keep the minute."""
        occurrence = position.occurrence
        self.cursor_day = clamp_day(position.day)
        self.selected_occurrence = None if self.view_name is ViewName.YEAR else occurrence
        self.should_follow_cursor = True
        if position.minute is not None:
            self.cursor_minute = position.minute
        elif occurrence and isinstance(occurrence.start, datetime):
            if is_in_all_day_band(occurrence):
                return
            starts_on_cursor_day = occurrence.start.date() == self.cursor_day
            self.cursor_minute = get_minute_of_day(occurrence.start) if starts_on_cursor_day else 0

    def move_cursor_to_now(self) -> None:
        """Select today's next timed event, or else now, but no earlier than the working hours."""
        today = self.now.date()
        work_start_minute = get_minute_of_day(self.settings.working_hours[0])
        minute = max(get_minute_of_day(self.now), work_start_minute)
        self.move_cursor(CursorPosition(today, minute=minute))
        for occurrence in self.list_occurrences(self.cursor_day, 1):
            if is_in_all_day_band(occurrence) or not occurrence.is_attended:
                continue
            if occurrence.end > self.now:
                self.move_cursor(CursorPosition(today, occurrence=occurrence))
                # The start of a long event in progress would scroll the present out of view.
                earliest_minute = get_minute_of_day(self.now) - _MAX_CURSOR_LAG_MINUTES
                self.cursor_minute = max(self.cursor_minute, earliest_minute)
                return

    def select_item(self, ref: ItemRef, start: date | None) -> None:
        """Move to the day of `start` and select the item there. Does nothing without `start`."""
        if start is None:
            return
        self.move_cursor(CursorPosition(to_date(to_local_time(start, self.now.tzinfo))))
        occurrence = self._find_occurrence(ref, start)
        self.move_cursor(CursorPosition(self.cursor_day, occurrence=occurrence))

    def _find_occurrence(self, ref: ItemRef, start: date | None = None) -> Occurrence | None:
        """Find `ref` on the cursor's day. With `start`, fall back to any occurrence of the item."""
        candidates = [
            occurrence
            for occurrence in self.list_occurrences(self.cursor_day, 1)
            if occurrence.uid == ref.uid and occurrence.calendar == ref.calendar
        ]
        for candidate in candidates:
            if candidate.start == start or candidate.ref == ref:
                return candidate
        return candidates[0] if candidates and start else None

    def is_finished(self, occurrence: Occurrence) -> bool:
        """Return whether `occurrence` is declined, cancelled, completed or a past event."""
        if not occurrence.is_attended:
            return True
        if occurrence.is_todo:
            return occurrence.is_completed
        return self.has_ended(occurrence)

    def has_ended(self, occurrence: Occurrence) -> bool:
        return occurrence.end <= (self.now.date() if occurrence.is_all_day else self.now)

    def make_local_time(self, day: date, minute: int) -> datetime:
        """Return that wall-clock minute of `day` in the user's zone."""
        return datetime.combine(day, time(*divmod(minute, 60)), self.now.tzinfo)

    def get_cursor_time(self) -> datetime:
        """Return the start of the cursor's row."""
        row_start_minute = self.cursor_minute - self.cursor_minute % self.row_minutes
        return self.make_local_time(self.cursor_day, row_start_minute)


def _sort_attended_first(occurrences: list[Occurrence]) -> list[Occurrence]:
    """Move declined and cancelled events behind the others that have the same start."""
    return [
        *sorted(group, key=attrgetter("is_attended"), reverse=True)
        for _start, group in groupby(occurrences, attrgetter("start"))
    ]
