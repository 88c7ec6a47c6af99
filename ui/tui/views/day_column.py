"""The timed occurrences of one day in a time grid."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.models import Occurrence
from tactful.ui.presentation.occurrences.status_marks import get_event_status
from tactful.ui.tui.core.cursor import CursorPosition
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import ColorTheme
from tactful.ui.tui.views.event_drawing import draw_event_block, format_title, get_text_width
from tactful.ui.tui.views.layout import (
    EventBlock,
    assign_lanes,
    count_lanes,
    divide_evenly,
    get_visible_lanes,
    trim_to_free_rows,
)
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.cells import count_cells
from tactful.ui.tui.widgets.geometry import Region

_MIN_LANE_WIDTH = 6
_OVERFLOW_COUNT_WIDTH = 2
_MIN_WIDTH_FOR_INLINE_DETAILS = 41


class DayColumn(NamedTuple):
    """Draws `day` in `region` for one frame. `top_line` indexes the first visible line."""

    canvas: Canvas
    region: Region
    theme: ColorTheme
    state: CalendarState
    formatter: DateFormatter
    day: date
    top_line: int

    def draw_cursor(self, line_index: int) -> None:
        region = self.region
        row_index = line_index - self.top_line
        if 0 <= row_index < region.height:
            text = f" {self.formatter.format_time(self.state.get_cursor_time())}"
            style = self.theme.cursor_styles.text
            self.canvas.draw_text(region.x, region.y + row_index, text, style, region.width)

    def draw_blocks(self, blocks: list[EventBlock]) -> None:
        """Draw `blocks`, and count those that are scrolled out of view above and below.

        Their ranges are line indexes.
        """
        attended_blocks = [block for block in blocks if block.occurrence.is_attended]
        for cluster in assign_lanes(attended_blocks):
            self._draw_cluster(cluster)
        if len(attended_blocks) < len(blocks):
            self._draw_unattended_blocks(blocks, attended_blocks)
        end_line = self.top_line + self.region.height
        blocks_above = [block for block in reversed(blocks) if block.end <= self.top_line]
        blocks_below = [block for block in blocks if block.start >= end_line]
        self._draw_hidden_count("↑", self.region.y - 1, blocks_above)
        self._draw_hidden_count("↓", self.region.bottom, blocks_below)

    def _draw_unattended_blocks(
        self, blocks: list[EventBlock], attended_blocks: list[EventBlock]
    ) -> None:
        """Draw declined and cancelled events in the rows that attended ones leave free.

        One that starts behind an attended event has its mark on the column's border. The
        selected one is drawn whole, on top.
        """
        occupied_rows = {row for block in attended_blocks for row in range(block.start, block.end)}
        unattended_blocks = [block for block in blocks if not block.occurrence.is_attended]
        trimmed_blocks = (trim_to_free_rows(block, occupied_rows) for block in unattended_blocks)
        for cluster in assign_lanes(filter(None, trimmed_blocks)):
            self._draw_cluster(cluster)
        for block in unattended_blocks:
            region = self._get_visible_region(block)
            if region.height <= 0 or occupied_rows.isdisjoint(range(block.start, block.end)):
                continue
            if block.occurrence == self.state.selected_occurrence:
                self._draw_block(block, region)
            elif block.start in occupied_rows:
                mark = get_event_status(block.occurrence).value
                self.canvas.draw_text(region.x - 1, region.y, mark, self.theme.page_styles.muted)
                target = CursorPosition(self.day, occurrence=block.occurrence)
                self.canvas.add_click_target(Region(region.x - 1, region.y, 1, 1), target)

    def _get_visible_region(self, block: EventBlock) -> Region:
        """Return the block's visible rows at full width. The height is at most 0 if it has none."""
        x, y, width, height = self.region
        top = max(block.start - self.top_line, 0)
        return Region(x, y + top, width, min(block.end - self.top_line, height) - top)

    def _draw_cluster(self, blocks: list[EventBlock]) -> None:
        """Draw overlapping blocks side by side, and count those whose lanes do not fit."""
        region = self.region
        if len(blocks) == 1:  # a fast path: most events overlap no other
            block_region = self._get_visible_region(blocks[0])
            if block_region.height > 0:
                self._draw_block(blocks[0], block_region)
            return
        lane_count = count_lanes(blocks)
        right = region.right
        if lane_count > max(region.width // _MIN_LANE_WIDTH, 2):
            right -= _OVERFLOW_COUNT_WIDTH
            lane_count = max((right - region.x) // _MIN_LANE_WIDTH, 1)
        visible_lanes = get_visible_lanes(blocks, lane_count, self.state.selected_occurrence)
        lane_extents = divide_evenly(region.x, right, lane_count)
        extents_by_lane = dict(zip(visible_lanes, lane_extents, strict=True))

        hidden_blocks_by_y: defaultdict[int, list[EventBlock]] = defaultdict(list)
        for block in blocks:
            _x, top, _width, height = self._get_visible_region(block)
            if height <= 0:
                continue
            if block.lane not in visible_lanes:
                hidden_blocks_by_y[top].append(block)
                continue
            left = extents_by_lane[block.lane].start
            top_line = top - region.y + self.top_line
            body_right, title_right = (
                extents_by_lane[_find_last_free_lane(block, lines, blocks, visible_lanes)].end
                for lines in (range(block.start, block.end), range(top_line, top_line + 1))
            )
            block_region = Region(left, top, body_right - left, height)
            self._draw_block(block, block_region, free_width=title_right - body_right)
        for y, hidden_blocks in hidden_blocks_by_y.items():
            self._draw_hidden_count("+", y, hidden_blocks)

    def _draw_block(self, block: EventBlock, region: Region, free_width: int = 0) -> None:
        """A title that does not fit extends into the `free_width` cells right of the first row."""
        occurrence = block.occurrence
        title = format_title(occurrence)
        is_title_truncated = count_cells(title) > get_text_width(occurrence, region.width)
        title_overhang = free_width if is_title_truncated else 0
        title_lines, detail_lines = self._format_lines(occurrence, region)
        draw_event_block(
            self.canvas,
            region,
            self.theme,
            self.state,
            CursorPosition(self.day, occurrence=occurrence, row_minutes=self.state.row_minutes),
            title_lines=[title] if title_overhang else title_lines,
            detail_lines=detail_lines,
            is_shaded=block.is_shaded,
            title_overhang=title_overhang,
        )

    def _format_lines(self, occurrence: Occurrence, region: Region) -> tuple[list[str], list[str]]:
        """Return the title on one or two lines, and the time and location as far as they fit."""
        title = format_title(occurrence)
        text_width = get_text_width(occurrence, region.width)
        if region.height == 1 and text_width < _MIN_WIDTH_FOR_INLINE_DETAILS:
            return [title], []
        time_text = self.formatter.format_span_on_day(self.day, occurrence.start, occurrence.end)
        if region.height == 1:
            return [" · ".join(filter(None, [title, time_text, occurrence.location]))], []

        title_lines = [title]
        if count_cells(title) > text_width:
            break_index = title.rfind(" ", 2, text_width + 1)
            if break_index > 0:
                title_lines = [title[:break_index], title[break_index + 1 :]]
        if len(time_text) > text_width:
            start_text = time_text.partition("–")[0]
            time_text = start_text if len(start_text) <= text_width else ""
        return title_lines, [time_text, occurrence.location]

    def _draw_hidden_count(self, prefix: str, y: int, blocks: Sequence[EventBlock]) -> None:
        """Draw the number of `blocks` at the right edge. A click on it selects the first."""
        if blocks:
            text = f"{prefix}{len(blocks)}"
            region = Region(self.region.right - len(text), y, len(text), 1)
            self.canvas.draw_text(region.x, y, text, self.theme.page_styles.accent)
            target = CursorPosition(self.day, occurrence=blocks[0].occurrence)
            self.canvas.add_click_target(region, target)


def _find_last_free_lane(
    block: EventBlock, lines: range, cluster: list[EventBlock], visible_lanes: range
) -> int:
    """Return the rightmost visible lane to which `block` can extend in `lines`."""
    occupied_lanes = (
        other_block.lane
        for other_block in cluster
        if other_block.start < lines.stop and lines.start < other_block.end
        if block.lane < other_block.lane < visible_lanes.stop
    )
    return min(occupied_lanes, default=visible_lanes.stop) - 1
