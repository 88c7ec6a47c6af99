"""Assigns free intervals to tasks. Times are POSIX timestamps, and durations are seconds."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.calendar_store.intervals import Interval

MIN_SEGMENT_SECONDS = 30 * 60
# A task is split, and not postponed by more than this to stay in one segment.
MAX_POSTPONEMENT_SECONDS = 7 * SECONDS_PER_DAY


class Task(NamedTuple):
    """A request for `duration` between `earliest_start` and `deadline`."""

    key: int  # unique among the tasks
    duration: int
    earliest_start: int
    deadline: int


type Allocation = dict[Task, list[Interval]]


def allocate_tasks(free_intervals: Sequence[Interval], tasks: Sequence[Task]) -> Allocation:
    """Give each of `tasks`, most important first, the earliest of the sorted `free_intervals`.

    A task that would miss its deadline goes before more important ones, if these still meet theirs.
    A task that does not fit is omitted.
    """
    allocation: Allocation = {}
    remaining_intervals = list(free_intervals)
    for task in tasks:
        if segments := _reserve_segments(remaining_intervals, task):
            allocation[task] = segments
        elif result := _reallocate_with(free_intervals, list(allocation), task):
            allocation, remaining_intervals = result
    # Reallocation changes the remaining intervals, in which an omitted task may now fit.
    for task in tasks:
        if task not in allocation and (segments := _reserve_segments(remaining_intervals, task)):
            allocation[task] = segments
    return allocation


def _reallocate_with(
    free_intervals: Sequence[Interval], allocated_tasks: list[Task], urgent_task: Task
) -> tuple[Allocation, list[Interval]] | None:
    """Allocate `urgent_task` before the tasks with a later deadline. Return None if any fails."""
    later_tasks = [task for task in allocated_tasks if task.deadline > urgent_task.deadline]
    if not later_tasks:
        return None
    earlier_tasks = [task for task in allocated_tasks if task.deadline <= urgent_task.deadline]
    allocation = {}
    remaining_intervals = list(free_intervals)
    for task in (*earlier_tasks, urgent_task, *later_tasks):
        allocation[task] = _reserve_segments(remaining_intervals, task)
        if not allocation[task]:
            return None
    return allocation, remaining_intervals


def _reserve_segments(free_intervals: list[Interval], task: Task) -> list[Interval]:
    """Remove the task's time from `free_intervals` and return it, or nothing if it does not fit."""
    gaps = [
        (max(start, task.earliest_start), min(end, task.deadline))
        for start, end in free_intervals
        if start < task.deadline and end > task.earliest_start
    ]
    whole_start = next((start for start, end in gaps if end - start >= task.duration), None)
    segments = [] if whole_start is None else [(whole_start, whole_start + task.duration)]
    if whole_start is None or whole_start - gaps[0][0] > MAX_POSTPONEMENT_SECONDS:
        segments = _split_duration(gaps, task.duration) or segments
    for segment_start, segment_end in segments:
        index = bisect_right(free_intervals, segment_start, key=lambda interval: interval[0]) - 1
        start, end = free_intervals[index]
        remainders = ((start, segment_start), (segment_end, end))
        free_intervals[index : index + 1] = [part for part in remainders if part[0] < part[1]]
    return segments


def _split_duration(gaps: list[Interval], duration: int) -> list[Interval]:
    """Return the earliest segments of at least `MIN_SEGMENT_SECONDS` that add up to `duration`."""
    segments: list[Interval] = []
    for start, end in gaps:
        if end - start >= duration:
            return [*segments, (start, start + duration)]
        segment_duration = min(end - start, duration - MIN_SEGMENT_SECONDS)
        if segment_duration >= MIN_SEGMENT_SECONDS:
            segments.append((start, start + segment_duration))
            duration -= segment_duration
    return []
