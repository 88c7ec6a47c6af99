"""The lines of a time grid. Hours without events outside the working hours can be folded."""

from bisect import bisect_right
from collections.abc import Iterable, Set
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from tactful.ui.tui.core.cursor import CursorPosition

ALL_HOURS = range(24)


class GridLine(NamedTuple):
    """One line of the screen: a row that starts at `minute`, or a fold of `folded_hours`."""

    minute: int
    folded_hours: range = range(0)


class HourFold(NamedTuple):
    """The click target of hidden `hours`. A click shows them and moves the cursor to `position`."""

    hours: range
    position: CursorPosition


class HourRows:
    """Maps minutes to lines. The hours before and after all `unfolded_hours` have no line."""

    def __init__(self, unfolded_hours: Set[int], row_minutes: int) -> None:
        self.row_minutes = row_minutes
        self.lines: list[GridLine] = []
        hours = range(min(unfolded_hours), max(unfolded_hours) + 1)
        for is_unfolded, hour_group in groupby(hours, unfolded_hours.__contains__):
            group_hours = list(hour_group)
            start_hour = group_hours[0]
            end_hour = group_hours[-1] + 1
            if is_unfolded or len(group_hours) == 1:
                self.lines += map(GridLine, range(start_hour * 60, end_hour * 60, row_minutes))
            else:
                self.lines.append(GridLine(start_hour * 60, range(start_hour, end_hour)))
        self._minutes = [line.minute for line in self.lines]

    def find_line(self, minute: int) -> int:
        """Return the index of the line that contains `minute`, or of the nearest line."""
        return max(bisect_right(self._minutes, minute) - 1, 0)


@lru_cache(maxsize=32)
def build_hour_rows(unfolded_hours: frozenset[int], row_minutes: int) -> HourRows:
    """Return a shared instance: consecutive pages mostly have the same hours."""
    return HourRows(unfolded_hours, row_minutes)


def list_hours(start_minute: int, end_minute: int) -> range:
    """Return the hours that the half-open range touches. An empty range touches one."""
    return range(start_minute // 60, max(end_minute - 1, start_minute) // 60 + 1)


def extend_hours(
    hours: Iterable[int], working_hours: range, row_minutes: int, height: int
) -> frozenset[int]:
    """Return `hours` and as many others as fit in `height` lines, nearest to work first."""

    def get_distance(hour: int) -> int:
        return max(working_hours.start - hour, hour - working_hours[-1])

    extended_hours = frozenset(hours)
    rows_per_hour = 60 // row_minutes
    free_line_count = height - len(build_hour_rows(extended_hours, row_minutes).lines)
    other_hours = sorted(
        set(ALL_HOURS) - extended_hours, key=lambda hour: (get_distance(hour), hour)
    )
    return extended_hours.union(other_hours[: max(free_line_count // rows_per_hour, 0)])
