"""Computes the changes to blocks that give each open to-do its estimated time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import time, timedelta
from itertools import zip_longest
from typing import NamedTuple

from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.calendar_store.errors import ErrorCode, TactError
from tactful.calendar_store.events.todo_blocks import BlockChange
from tactful.calendar_store.intervals import (
    Interval,
    convert_to_interval,
    convert_to_time_slot,
    round_up,
    subtract_intervals,
    sum_durations,
)
from tactful.calendar_store.models import ItemRef
from tactful.calendar_store.planning.allocation import Allocation, Task, allocate_tasks
from tactful.calendar_store.planning.snapshot import Block, PlanningSnapshot, Todo
from tactful.calendar_store.queries.agenda import list_bookable_days
from tactful.calendar_store.queries.availability.free_slots import (
    list_overlaps,
    list_working_intervals,
)
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import quote_text
from tactful.calendar_store.working_days import DEFAULT_WORKING_DAYS, Weekdays

HORIZON_WEEKS = 8
DEFAULT_ESTIMATE = timedelta(minutes=30)
_START_STEP_SECONDS = 5 * 60


class UnplannedTodo(NamedTuple):
    """A to-do for which `duration` of free time is missing."""

    ref: ItemRef
    title: str
    duration: timedelta
    is_due_within_horizon: bool


class Plan(NamedTuple):
    """A proposal. `CalendarEditor.change_blocks` takes `changes` and `block_digests`."""

    changes: list[BlockChange]  # in chronological order, deletions last
    block_digests: frozenset[str]
    unplanned_todos: Sequence[UnplannedTodo] = ()
    unestimated_count: int = 0
    is_late: bool = False  # set by `plan_todo` if the time that it found is after the due time


class _Request(NamedTuple):
    """The time that `todo` lacks once `released_blocks` are given up."""

    todo: Todo
    task: Task
    released_blocks: list[Block]


class TodoPlanner:
    """Plans within `working_hours` on the `working_days` of the next `HORIZON_WEEKS`."""

    def __init__(
        self,
        reader: CalendarReader,
        working_hours: tuple[time, time],
        working_days: Weekdays = DEFAULT_WORKING_DAYS,
    ) -> None:
        now = reader.clock()
        self._zone = now.tzinfo
        self._now = int(now.timestamp()) // 60 * 60
        self._snapshot = PlanningSnapshot(reader)
        # From yesterday, whose hours may extend past midnight.
        first_day = now.date() - timedelta(days=1)
        days = list_bookable_days(reader, first_day, HORIZON_WEEKS * 7 + 1, working_days)
        windows = list_working_intervals(days, working_hours, self._zone)
        self._horizon_end = windows[-1][1] + SECONDS_PER_DAY
        past_interval = (windows[0][0], round_up(self._now, _START_STEP_SECONDS))
        self._windows = subtract_intervals(windows, [past_interval])
        self._upcoming_blocks = [
            block for block in self._snapshot.blocks if block.interval[1] > self._now
        ]
        block_refs = {block.ref for block in self._upcoming_blocks}
        horizon = convert_to_time_slot((self._now, self._horizon_end), self._zone)
        self._event_intervals = [
            convert_to_interval(occurrence.start, occurrence.end, self._zone)
            for occurrence in list_overlaps(reader, *horizon)
            if occurrence.ref not in block_refs
        ]
        self._blocks_by_todo: defaultdict[str, list[Block]] = defaultdict(list)
        for block in self._snapshot.blocks:
            self._blocks_by_todo[block.todo_uid].append(block)

    def plan_todos(self, *, should_move_all: bool = False) -> Plan:
        """Plan every to-do that has an estimate or an upcoming block.

        A block stays unless an event overlaps it, it ends after the due time, or `should_move_all`.
        The others also move if only that gives a displaced to-do its time back.
        """
        plan = self._build_plan(should_move_all=should_move_all)
        unplanned_refs = {todo.ref for todo in plan.unplanned_todos}
        dropped_refs = unplanned_refs & {change.todo_ref for change in plan.changes}
        if dropped_refs and not should_move_all:
            full_plan = self._build_plan(should_move_all=True)
            remaining_refs = {todo.ref for todo in full_plan.unplanned_todos}
            if remaining_refs <= unplanned_refs and not dropped_refs <= remaining_refs:
                return full_plan
        return plan

    def _build_plan(self, *, should_move_all: bool) -> Plan:
        todos = self._snapshot.list_open_todos()
        obsolete_blocks = list(filter(self._snapshot.is_obsolete, self._upcoming_blocks))
        obsolete_blocks = [block for block in obsolete_blocks if block.interval[0] >= self._now]
        displaced_blocks = self._find_displaced_blocks(obsolete_blocks)
        # A to-do that does not fit keeps its blocks unless they are displaced. Their time is then
        # unavailable to the other to-dos, so the allocation is repeated.
        pinned_uids: set[str] = set()
        while True:
            requests = []
            for key, todo in enumerate(todos):
                released_blocks = [
                    block
                    for block in self._blocks_by_todo[todo.ref.uid]
                    if block in displaced_blocks
                    or (
                        todo.ref.uid not in pinned_uids
                        and self._can_improve(todo, block, should_move_all=should_move_all)
                    )
                ]
                requests.append(self._make_request(key, todo, released_blocks))
            allocation = self._allocate_requests(requests, obsolete_blocks)
            failed_requests = [
                request
                for request in requests
                if request.task.duration and request.task not in allocation
            ]
            new_uids = {
                request.todo.ref.uid
                for request in failed_requests
                if not displaced_blocks.issuperset(request.released_blocks)
            }
            if not new_uids:
                break
            pinned_uids |= new_uids

        changes = [*self._list_changes(request, allocation) for request in requests]
        changes += [
            self._make_change(ItemRef("", block.todo_uid), block.title, block, None)
            for block in obsolete_blocks
        ]
        changes.sort(key=lambda change: change.slot[0].timestamp() if change.slot else float("inf"))
        return Plan(
            changes=changes,
            block_digests=self._snapshot.block_digests,
            unplanned_todos=self._list_unplanned_todos(requests, allocation),
            unestimated_count=sum(not self._get_estimate(todo) for todo in todos),
        )

    def plan_todo(self, ref: ItemRef) -> Plan:
        """Book one to-do in the next free slot, even if that is after its due time.

        Without an estimate, it gets `DEFAULT_ESTIMATE`. Raises `TactError` if nothing would change.
        """
        todo = self._snapshot.load_todo(ref)
        if todo is None:
            raise TactError("Only an open to-do can be booked.", code=ErrorCode.NOT_A_TODO)
        estimate = self._get_estimate(todo) or int(DEFAULT_ESTIMATE.total_seconds())
        displaced_blocks = self._find_displaced_blocks([])
        own_blocks = self._blocks_by_todo[todo.ref.uid]
        released_blocks = [block for block in own_blocks if block in displaced_blocks]
        request = self._make_request(0, todo._replace(estimate=estimate), released_blocks)
        if not request.task.duration and not released_blocks:
            raise TactError(f"{quote_text(todo.title)} is already booked.")
        deadline = request.task.deadline
        for task in (request.task, request.task._replace(deadline=self._horizon_end)):
            attempt = request._replace(task=task)
            allocation = self._allocate_requests([attempt], [])
            if allocation or not task.duration:
                changes = self._list_changes(attempt, allocation)
                digests = self._snapshot.block_digests
                return Plan(changes, digests, is_late=task.deadline != deadline)
        raise TactError(
            f"{quote_text(todo.title)} does not fit in the free working time of the next "
            f"{HORIZON_WEEKS} weeks."
        )

    def _find_displaced_blocks(self, obsolete_blocks: list[Block]) -> set[Block]:
        """Return the blocks whose remaining time overlaps an event or an earlier block."""
        free_intervals = subtract_intervals([(self._now, self._horizon_end)], self._event_intervals)
        displaced_blocks = set()
        previous_end = self._now
        for block in self._upcoming_blocks:
            start, end = max(block.interval[0], self._now), block.interval[1]
            if block in obsolete_blocks or not block.is_movable or end > self._horizon_end:
                continue
            if start < previous_end or subtract_intervals([(start, end)], free_intervals):
                displaced_blocks.add(block)
            else:
                previous_end = end
        return displaced_blocks

    def _can_improve(self, todo: Todo, block: Block, *, should_move_all: bool) -> bool:
        start, end = block.interval
        is_pending = block.is_movable and self._now <= start and end <= self._horizon_end
        return is_pending and (should_move_all or end > self._get_deadline(todo))

    def _get_deadline(self, todo: Todo) -> int:
        """An overdue to-do has no deadline to meet."""
        if todo.due is None or todo.due <= self._now:
            return self._horizon_end
        return min(todo.due, self._horizon_end)

    def _list_upcoming_intervals(self, blocks: Iterable[Block]) -> list[Interval]:
        return [block.interval for block in blocks if block.interval[1] > self._now]

    def _get_estimate(self, todo: Todo) -> int:
        blocks = self._blocks_by_todo[todo.ref.uid]
        return todo.estimate or sum_durations(self._list_upcoming_intervals(blocks))

    def _make_request(self, key: int, todo: Todo, released_blocks: list[Block]) -> _Request:
        blocks = self._blocks_by_todo[todo.ref.uid]
        duration = self._get_estimate(todo) - sum_durations(
            self._list_upcoming_intervals(block for block in blocks if block not in released_blocks)
        )
        if todo.estimate:
            elapsed_duration = sum_durations(
                block.interval
                for block in blocks
                if block.interval[1] <= self._now and block.recurrence_id == todo.ref.recurrence_id
            )
            # A to-do that is still open after all of its time has passed is planned again.
            duration -= elapsed_duration % todo.estimate
        task = Task(key, max(duration, 0), todo.earliest_start, self._get_deadline(todo))
        return _Request(todo, task, released_blocks)

    def _allocate_requests(
        self, requests: list[_Request], obsolete_blocks: list[Block]
    ) -> Allocation:
        released_blocks = {*obsolete_blocks, *[*request.released_blocks for request in requests]}
        kept_intervals = [
            block.interval for block in self._upcoming_blocks if block not in released_blocks
        ]
        free_intervals = subtract_intervals(self._windows, self._event_intervals + kept_intervals)
        tasks = [request.task for request in requests if request.task.duration]
        return allocate_tasks(free_intervals, tasks)

    def _list_changes(self, request: _Request, allocation: Allocation) -> list[BlockChange]:
        """Move the released blocks to the allocated segments, and add or delete the difference."""
        segments = allocation.get(request.task, [])
        unchanged_blocks = {
            block.interval: block for block in request.released_blocks if block.interval in segments
        }
        blocks = [
            block for block in request.released_blocks if block not in unchanged_blocks.values()
        ]
        new_segments = [segment for segment in segments if segment not in unchanged_blocks]
        todo = request.todo
        return [
            self._make_change(todo.ref, todo.title, block, segment)
            for block, segment in zip_longest(blocks, new_segments)
        ]

    def _make_change(
        self, todo_ref: ItemRef, title: str, block: Block | None, segment: Interval | None
    ) -> BlockChange:
        return BlockChange(
            todo_ref=todo_ref,
            title=title,
            block_ref=block.ref if block else None,
            slot=convert_to_time_slot(segment, self._zone) if segment else None,
            old_slot=convert_to_time_slot(block.interval, self._zone) if block else None,
        )

    def _list_unplanned_todos(
        self, requests: list[_Request], allocation: Allocation
    ) -> list[UnplannedTodo]:
        """Time that stays booked after the due time counts as missing."""
        unplanned_todos = []
        for todo, task, released_blocks in requests:
            is_due_within_horizon = task.deadline < self._horizon_end
            missing_seconds = 0 if task in allocation else task.duration
            missing_seconds += sum_durations(
                block.interval
                for block in self._blocks_by_todo[todo.ref.uid]
                if is_due_within_horizon
                and block.interval[1] > task.deadline
                and block not in released_blocks
            )
            if missing_seconds and todo.earliest_start < self._horizon_end:
                duration = timedelta(seconds=missing_seconds)
                unplanned_todos.append(
                    UnplannedTodo(todo.ref, todo.title, duration, is_due_within_horizon)
                )
        return unplanned_todos
