"""Geometry for views: equal columns, and lanes for overlapping occurrences."""

from collections.abc import Iterable, Set
from datetime import date, datetime
from heapq import heappop, heappush
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from tactful.calendar_store.models import Occurrence
from tactful.ui.tui.core.cursor import MINUTES_PER_DAY, get_minute_of_day, is_in_all_day_band


class Extent(NamedTuple):
    """A range of cells along one axis."""

    start: int
    size: int

    @property
    def end(self) -> int:
        return self.start + self.size


def divide_evenly(start: int, end: int, count: int) -> list[Extent]:
    """Split the cells from `start` up to `end` into `count` extents of nearly equal size."""
    boundaries = [start + (end - start) * index // count for index in range(count + 1)]
    return [
        Extent(extent_start, extent_end - extent_start)
        for extent_start, extent_end in pairwise(boundaries)
    ]


class EventBlock:
    """An occurrence's half-open range of rows in a day, or of day indexes in the all-day band.

    It is no dataclass, because importing `dataclasses` would delay the first frame.
    """

    __slots__ = ("end", "is_shaded", "lane", "occurrence", "start")

    def __init__(self, *, occurrence: Occurrence, start: int, end: int) -> None:
        self.occurrence = occurrence
        self.start = start
        self.end = end
        self.lane = 0
        self.is_shaded = False
        """Whether it has a stronger tint, to separate it from the block directly above."""


def get_minute_range(day: date, occurrence: Occurrence) -> tuple[int, int]:
    """Return the start and end of a timed occurrence within `day`, in wall-clock minutes."""
    start = occurrence.start
    end = occurrence.end
    assert isinstance(start, datetime)
    assert isinstance(end, datetime)
    start_minute = get_minute_of_day(start) if start.date() == day else 0
    end_minute = get_minute_of_day(end) if end.date() == day else MINUTES_PER_DAY
    # When clocks go back, the end's wall-clock time can precede the start's.
    return start_minute, max(end_minute, start_minute)


def build_day_blocks(
    day: date, occurrences: Iterable[Occurrence], row_minutes: int
) -> list[EventBlock]:
    """Return a block of at least one row for each occurrence outside the all-day band.

    A block omits a partly used last row if another occurrence starts in that row after its end.
    """
    minute_ranges = [
        (occurrence, *get_minute_range(day, occurrence))
        for occurrence in occurrences
        if not is_in_all_day_band(occurrence)
    ]
    start_minutes = sorted(start_minute for _, start_minute, _ in minute_ranges)
    latest_start_by_row = {minute // row_minutes: minute for minute in start_minutes}
    blocks = []
    for occurrence, start_minute, end_minute in minute_ranges:
        start_row = start_minute // row_minutes
        end_row, remainder = divmod(end_minute, row_minutes)
        if remainder and latest_start_by_row.get(end_row, -1) < end_minute:
            end_row += 1
        end_row = max(end_row, start_row + 1)
        blocks.append(EventBlock(occurrence=occurrence, start=start_row, end=end_row))
    return blocks


def assign_lanes(blocks: Iterable[EventBlock]) -> list[list[EventBlock]]:
    """Set each block's `lane` and `is_shaded`. Return the clusters of overlapping blocks."""
    clusters: list[list[EventBlock]] = []
    busy_lanes: list[tuple[int, int]] = []  # a heap of ends and lanes
    free_lanes: list[int] = []  # a heap
    unshaded_ends: set[int] = set()
    for block in sorted(blocks, key=lambda block: (block.start, -block.end)):
        while busy_lanes and busy_lanes[0][0] <= block.start:
            heappush(free_lanes, heappop(busy_lanes)[1])
        if not busy_lanes:
            clusters.append([])
            free_lanes.clear()
        block.lane = heappop(free_lanes) if free_lanes else len(busy_lanes)
        heappush(busy_lanes, (block.end, block.lane))
        block.is_shaded = block.start in unshaded_ends
        if not block.is_shaded:
            unshaded_ends.add(block.end)
        clusters[-1].append(block)
    return clusters


def trim_to_free_rows(block: EventBlock, occupied_rows: Set[int]) -> EventBlock | None:
    """Return the first run of the block's rows that is not in `occupied_rows`, if it has one."""
    rows = dropwhile(occupied_rows.__contains__, range(block.start, block.end))
    free_rows = list(takewhile(lambda row: row not in occupied_rows, rows))
    if not free_rows:
        return None
    return EventBlock(occurrence=block.occurrence, start=free_rows[0], end=free_rows[-1] + 1)


def count_lanes(blocks: Iterable[EventBlock]) -> int:
    return max((block.lane + 1 for block in blocks), default=0)


def get_visible_lanes(
    blocks: Iterable[EventBlock], visible_count: int, selected_occurrence: Occurrence | None
) -> range:
    """Return the first `visible_count` lanes, shifted if needed to include the selection."""
    selected_lane = next(
        (block.lane for block in blocks if block.occurrence == selected_occurrence), 0
    )
    first_lane = max(selected_lane - visible_count + 1, 0)
    return range(first_lane, first_lane + visible_count)
