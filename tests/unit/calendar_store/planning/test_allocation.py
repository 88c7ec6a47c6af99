"""`allocate_tasks`, on examples and on random inputs."""

from itertools import pairwise
from random import Random

from tactful.calendar_store.intervals import subtract_intervals, sum_durations
from tactful.calendar_store.planning.allocation import MIN_SEGMENT_SECONDS, Task, allocate_tasks

HOUR = 3600
STEP = 900
NO_DEADLINE = 10**9


def make_random_input(rng):
    bounds = sorted(rng.sample(range(0, 100 * HOUR, STEP), 2 * rng.randint(0, 20)))
    tasks = [
        Task(
            key=key,
            duration=rng.randint(1, 24) * STEP,
            earliest_start=rng.choice([0, rng.randrange(0, 50 * HOUR, STEP)]),
            deadline=rng.choice([NO_DEADLINE, rng.randrange(0, 100 * HOUR, STEP)]),
        )
        for key in range(rng.randint(1, 12))
    ]
    return list(zip(bounds[::2], bounds[1::2], strict=True)), tasks


def test_allocate_tasks_keeps_invariants_for_random_input():
    for seed in range(500):
        free_intervals, tasks = make_random_input(Random(seed))
        allocation = allocate_tasks(free_intervals, tasks)
        all_segments = sorted([*segments for segments in allocation.values()])
        assert all(first[1] <= second[0] for first, second in pairwise(all_segments)), seed
        assert subtract_intervals(all_segments, free_intervals) == [], seed
        for task, segments in allocation.items():
            assert sum_durations(segments) == task.duration, seed
            assert task.earliest_start <= segments[0][0] < segments[-1][1] <= task.deadline, seed
            min_duration = min(MIN_SEGMENT_SECONDS, task.duration)
            assert all(end - start >= min_duration for start, end in segments), seed
        omitted_tasks = [task for task in tasks if task not in allocation]
        remaining_intervals = subtract_intervals(free_intervals, all_segments)
        assert allocate_tasks(remaining_intervals, omitted_tasks) == {}, seed
        # A less important task never costs the first one its time.
        assert (tasks[0] in allocation) >= bool(allocate_tasks(free_intervals, tasks[:1])), seed


def test_allocate_tasks_advances_less_important_task_only_for_its_deadline():
    important_task = Task(0, 2 * HOUR, 0, NO_DEADLINE)
    for deadline, expected_start in ((3 * HOUR, 0), (2 * HOUR, HOUR)):
        allocation = allocate_tasks([(0, 8 * HOUR)], [important_task, Task(1, HOUR, 0, deadline)])
        assert len(allocation) == 2
        assert allocation[important_task][0][0] == expected_start


def test_allocate_tasks_splits_task_only_without_near_gap():
    task = Task(0, 2 * HOUR, 0, NO_DEADLINE)
    gaps = [(0, HOUR), (2 * HOUR, 3 * HOUR)]
    assert allocate_tasks([*gaps, (24 * HOUR, 26 * HOUR)], [task]) == {
        task: [(24 * HOUR, 26 * HOUR)]
    }
    assert allocate_tasks([*gaps, (240 * HOUR, 242 * HOUR)], [task]) == {task: gaps}
