"""The band of all-day and multi-day occurrences above a time grid."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.models import Occurrence
from tactful.ui.tui.core.cursor import CursorPosition, is_in_all_day_band
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import ColorTheme
from tactful.ui.tui.views.event_drawing import draw_event_block, format_title
from tactful.ui.tui.views.layout import (
    EventBlock,
    Extent,
    assign_lanes,
    count_lanes,
    get_visible_lanes,
)
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.geometry import Region


def draw_all_day_band(
    canvas: Canvas,
    view_region: Region,
    theme: ColorTheme,
    state: CalendarState,
    formatter: DateFormatter,
    columns: Mapping[date, Extent],
) -> Region:
    """Draw the band below the day headings of `view_region`, and return the region it occupies."""
    days = list(columns)
    blocks = _build_band_blocks(state, days)
    lane_count = count_lanes(blocks)
    max_height = max(view_region.height // 8, 2)
    band_region = Region(
        view_region.x, view_region.y + 1, view_region.width, min(lane_count, max_height)
    )
    # If the lanes overflow, the last row counts each day's hidden blocks.
    visible_count = max_height - 1 if lane_count > max_height else lane_count
    visible_lanes = get_visible_lanes(blocks, visible_count, state.selected_occurrence)

    for day, column in columns.items():
        day_region = Region(column.start, band_region.y, column.size, band_region.height + 1)
        canvas.add_click_target(day_region, CursorPosition(day))

    hidden_blocks = []
    for block in blocks:
        if block.lane not in visible_lanes:
            hidden_blocks.append(block)
            continue
        left = columns[days[block.start]].start + 1
        right = columns[days[block.end - 1]].end
        block_region = Region(
            left, band_region.y + block.lane - visible_lanes.start, right - left, 1
        )
        position = CursorPosition(days[block.start], occurrence=block.occurrence)
        title = _format_band_title(block.occurrence, days[0], formatter)
        draw_event_block(canvas, block_region, theme, state, position, title_lines=[title])

    for day_index, (day, column) in enumerate(columns.items()):
        day_blocks = [block for block in hidden_blocks if block.start <= day_index < block.end]
        if day_blocks:
            region = Region(column.start + 1, band_region.bottom - 1, column.size - 1, 1)
            _draw_overflow_row(canvas, region, theme, state, day, day_blocks)
    return band_region


def _draw_overflow_row(
    canvas: Canvas,
    region: Region,
    theme: ColorTheme,
    state: CalendarState,
    day: date,
    hidden_blocks: Sequence[EventBlock],
) -> None:
    """Draw an overdue to-do, or the only block if it lasts one day, and count the other blocks."""
    occurrences = [block.occurrence for block in hidden_blocks]
    shown_occurrence = next((todo for todo in occurrences if todo.overdue_since), None)
    if len(hidden_blocks) == 1 and hidden_blocks[0].end - hidden_blocks[0].start == 1:
        shown_occurrence = occurrences[0]
    count_text = f" +{len(occurrences)} more"
    if shown_occurrence:
        occurrences.remove(shown_occurrence)
        count_text = f"+{len(occurrences)}" if occurrences else ""
        block_region = region._replace(width=max(region.width - len(count_text), 1))
        position = CursorPosition(day, occurrence=shown_occurrence)
        title_lines = [format_title(shown_occurrence)]
        draw_event_block(canvas, block_region, theme, state, position, title_lines=title_lines)
        region = Region(block_region.right, region.y, region.right - block_region.right, 1)
    if occurrences:
        canvas.draw_text(region.x, region.y, count_text, theme.page_styles.muted, region.width)
        canvas.add_click_target(region, CursorPosition(day, occurrence=occurrences[0]))


def _build_band_blocks(state: CalendarState, days: Sequence[date]) -> list[EventBlock]:
    """Return blocks that span indexes of `days`, with their lanes assigned."""
    first_day = days[0]
    blocks = []
    for occurrence in filter(is_in_all_day_band, state.list_occurrences(first_day, len(days))):
        covered_days = occurrence.list_days(first_day, days[-1])
        if covered_days and not occurrence.is_working_location:
            start_index = (covered_days[0] - first_day).days
            end_index = start_index + len(covered_days)
            blocks.append(EventBlock(occurrence=occurrence, start=start_index, end=end_index))
    assign_lanes(blocks)
    return blocks


def _format_band_title(occurrence: Occurrence, first_day: date, formatter: DateFormatter) -> str:
    title = format_title(occurrence)
    if occurrence.start.toordinal() < first_day.toordinal():
        return f"‹ {title}"
    if isinstance(occurrence.start, datetime):
        return f"{title}, from {formatter.format_time(occurrence.start)}"
    return title
