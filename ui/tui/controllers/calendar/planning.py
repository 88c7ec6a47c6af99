"""Booking one to-do, and planning all of them."""

from tactful.calendar_store.queries.reader import CalendarReader
from tactful.ui.config.settings import Settings
from tactful.ui.tui.controllers.calendar.selection import (
    NoSelectionError,
    close_details_dialog,
    show_undoable_status,
)
from tactful.ui.tui.controllers.host import ControllerHost
from tactful.ui.tui.controllers.resources import EditorWorker
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.worker import ResourceFactory
lazy from tactful.calendar_store.editing.editor import CalendarEditor
lazy from tactful.calendar_store.planning.planner import Plan, TodoPlanner
lazy from tactful.ui.presentation.slot_text import format_booking, format_unestimated_note
lazy from tactful.ui.tui.screens.events.plan import PlanDialog


class PlanningController:
    """Plans on the editor's thread, so that a plan includes the changes that precede it."""

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        editor_worker: EditorWorker,
        open_reader: ResourceFactory[CalendarReader],
    ) -> None:
        self._host = host
        self._state = state
        self._editor_worker = editor_worker
        self._open_reader = open_reader

    def get_command_handlers(self) -> CommandHandlers:
        return {"book": self._book_todo, "plan": self._propose_plan}

    def _book_todo(self) -> None:
        todo = self._host.active_screen.selected_item
        if todo is None:
            raise NoSelectionError
        settings = self._state.settings

        def save_booking(editor: CalendarEditor) -> Plan:
            with self._open_reader() as reader:
                plan = _create_planner(reader, settings).plan_todo(todo.ref)
            editor.change_blocks(plan.changes, plan.block_digests, f"Book {todo.title}")
            return plan

        def show_booking(plan: Plan) -> None:
            booking_text = format_booking(plan, self._host.display_config.formatter)
            show_undoable_status(self._host, booking_text)

        close_details_dialog(self._host)
        self._editor_worker.submit_call(save_booking, show_booking)

    def _propose_plan(self) -> None:
        settings = self._state.settings

        def compute_plan(_editor: CalendarEditor) -> Plan:
            with self._open_reader() as reader:
                return _create_planner(reader, settings).plan_todos()

        self._editor_worker.submit_call(compute_plan, self._show_plan)

    async def _show_plan(self, plan: Plan) -> None:
        if not plan.changes and not plan.unplanned_todos:
            self._host.show_status(f"Nothing to plan. {format_unestimated_note(plan)}".strip())
        elif self._host.active_screen.screen_id in (ScreenId.CALENDAR, ScreenId.TODOS):
            dialog = PlanDialog(self._host.display_config, plan)
            await self._host.push_screen(dialog, self._save_plan)

    def _save_plan(self, plan: Plan) -> None:
        self._editor_worker.submit_call(
            lambda editor: editor.change_blocks(plan.changes, plan.block_digests),
            lambda _: show_undoable_status(self._host, "Saved the plan"),
        )


def _create_planner(reader: CalendarReader, settings: Settings) -> TodoPlanner:
    return TodoPlanner(reader, settings.working_hours, settings.working_days)
