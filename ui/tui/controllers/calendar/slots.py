"""Finding a time: asks with whom and how long, then steps through the shared free slots."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import Attendee, ItemRef
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.ui.tui.controllers.calendar.forms import FormController
from tactful.ui.tui.controllers.calendar.selection import show_undoable_status
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import WorkerSet
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.cursor import CursorPosition
from tactful.ui.tui.core.move import PendingMove, make_placeholder
from tactful.ui.tui.core.state import CalendarState, ViewName
from tactful.ui.tui.core.worker import ResourceFactory
lazy from tactful.calendar_store.event_draft import EventDraft
lazy from tactful.calendar_store.intervals import TimeSlot
lazy from tactful.calendar_store.queries.availability.free_slots import list_meeting_slots
lazy from tactful.calendar_store.queries.availability.shared_slots import (
    BusyReport,
    SharedSlots,
    SlotQuery,
    find_shared_slots,
)
lazy from tactful.calendar_store.sync.config import SyncConfig
lazy from tactful.calendar_store.sync.free_busy import fetch_busy_times
lazy from tactful.ui.presentation.meeting_request import MeetingRequest, parse_meeting_request
lazy from tactful.ui.presentation.slot_text import format_in_zones
lazy from tactful.ui.tui.screens.completion.guest_completion import GuestCompleter
lazy from tactful.ui.tui.screens.events.find_time import FindTimeDialog

_SEARCH_WEEKS = 4


class SlotController:
    """Previews one slot at a time as a `PendingMove`, and saves the chosen one as an event."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        workers: WorkerSet,
        forms: FormController,
        *,
        open_reader: ResourceFactory[CalendarReader],
        create_sync_config: Callable[[], SyncConfig],
    ) -> None:
        self._host = host
        self._state = state
        self._workers = workers
        self._forms = forms
        self._open_reader = open_reader
        self._create_sync_config = create_sync_config
        self._request_text = ""
        self._title = ""
        self._attendees: tuple[Attendee, ...] = ()
        self._zones: list[ZoneInfo] = []
        self._unknown_addresses: list[str] = []
        self._slots: list[TimeSlot] = []
        self._slot_index = 0

    def get_command_handlers(self) -> CommandHandlers:
        return {
            "find_time": self._open_prompt,
            "next_slot": lambda: self._preview_slot(self._slot_index + 1),
            "previous_slot": lambda: self._preview_slot(self._slot_index - 1),
            "next_slot_day": partial(self._step_day, 1),
            "previous_slot_day": partial(self._step_day, -1),
            "book_slot": self._book_slot,
            "edit_slot": lambda: self._forms.open_form(self._finish_preview()),
        }

    async def _open_prompt(self) -> None:
        """The text of a search that did not end in a booking is offered again."""
        prompt = FindTimeDialog(
            self._host.display_config,
            GuestCompleter(self._state),
            parser=self._parse_request,
            text=self._request_text,
        )
        await self._host.push_screen(prompt, self._start_search)
        self._workers.editor.preload_resource()

    def _parse_request(self, text: str) -> MeetingRequest:
        self._request_text = text
        return parse_meeting_request(self._state.reader, text)

    def _start_search(self, request: MeetingRequest) -> None:
        state = self._state
        query = SlotQuery(
            addresses=request.addresses,
            first_day=max(state.cursor_day, state.now.date()),
            day_count=_SEARCH_WEEKS * 7,
            min_duration=request.duration,
            hours=state.settings.working_hours,
            working_hours=state.settings.working_hours,
            working_days=state.settings.working_days,
            allow_unknown_addresses=True,
        )

        def find_slots(_resource: object) -> SharedSlots:
            with self._open_reader() as reader:
                return find_shared_slots(reader, query, self._fetch_busy_times)

        self._host.show_status("Looking for a free slot…")
        self._workers.sync.submit_call(
            find_slots,
            partial(self._show_result, request),
            after_error=lambda: self._host.show_status(""),
        )

    def _fetch_busy_times(
        self, addresses: Sequence[str], start: datetime, end: datetime
    ) -> BusyReport:
        return fetch_busy_times(self._create_sync_config(), addresses, start, end)

    def _show_result(self, request: MeetingRequest, result: SharedSlots) -> None:
        self._host.show_status("")
        if self._host.active_screen.screen_id is not ScreenId.CALENDAR:
            return  # The active screen has changed during the free/busy request.
        for warning in result.warnings:
            self._host.show_toast(warning, severity="warning")
        if result.unknown_addresses:
            addresses_text = ", ".join(result.unknown_addresses)
            self._host.show_toast(
                f"No free/busy data of {addresses_text}. They may be busy in these slots.",
                severity="warning",
            )
        self._slots = list_meeting_slots(result.slots, request.duration)
        if not self._slots:
            raise TactError(f"No slot of this length is free for all within {_SEARCH_WEEKS} weeks.")
        self._title = request.title
        self._attendees = tuple(Attendee(address=address) for address in request.addresses)
        self._zones = result.zones
        self._unknown_addresses = result.unknown_addresses
        if not self._state.view_name.is_time_grid:
            self._state.view_name = ViewName.WEEK
        self._preview_slot(0)

    def _step_day(self, direction: int) -> None:
        """Go to the first slot of the next (1) or the previous (-1) day that has one."""
        days = [start.toordinal() for start, _ in self._slots]
        current_day = days[self._slot_index]
        other_days = (day for day in days[::direction] if (day - current_day) * direction > 0)
        target_day = next(other_days, None)
        self._preview_slot(self._slot_index if target_day is None else days.index(target_day))

    def _preview_slot(self, index: int) -> None:
        self._slot_index = max(0, min(index, len(self._slots) - 1))
        start, end = slot = self._slots[self._slot_index]
        placeholder = make_placeholder(self._title, start, end)
        self._state.pending_move = PendingMove(origin=placeholder, is_free_slot=True)
        self._state.move_cursor(CursorPosition(start.date(), occurrence=placeholder))
        slot_text = format_in_zones(slot, self._zones, self._host.display_config.formatter)
        status_texts = [slot_text, f"{self._slot_index + 1} of {len(self._slots)}"]
        if self._unknown_addresses:
            status_texts.append(f"not checked: {', '.join(self._unknown_addresses)}")
        self._host.show_status(" · ".join(status_texts))

    def _finish_preview(self) -> EventDraft:
        self._state.pending_move = None
        self._state.selected_occurrence = None
        self._host.redraw_calendar()
        start, end = self._slots[self._slot_index]
        return EventDraft(title=self._title, start=start, end=end, attendees=self._attendees)

    def _book_slot(self) -> None:
        draft = self._finish_preview()

        def show_booked_event(ref: ItemRef) -> None:
            self._request_text = ""
            self._state.select_item(ref, draft.start)
            show_undoable_status(self._host, f"Booked {draft.title}")

        self._workers.editor.submit_call(lambda editor: editor.add_item(draft), show_booked_event)
