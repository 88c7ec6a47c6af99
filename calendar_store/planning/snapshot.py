"""Reads the to-dos and the blocks that the planner works on. Times are POSIX timestamps."""

from datetime import datetime, timedelta
from typing import NamedTuple

from tactful.calendar_store.events.drafts import extract_estimate
from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.events.todo_blocks import extract_block_link
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import is_closed_todo, is_todo_without_due
from tactful.calendar_store.ical.times import parse_span
from tactful.calendar_store.intervals import Interval, convert_to_interval, round_up
from tactful.calendar_store.models import PRIORITY_VALUES, ItemKind, ItemRef
from tactful.calendar_store.queries.reader import CalendarReader


class Todo(NamedTuple):
    """An open to-do. For a series, it is the first open instance."""

    ref: ItemRef
    title: str
    priority: int  # from 1 (highest) to 9
    estimate: int  # in seconds; 0 if it has none
    earliest_start: int
    due: int | None


class Block(NamedTuple):
    """An event that reserves time for the instance `recurrence_id` of the to-do `todo_uid`."""

    ref: ItemRef
    title: str
    todo_uid: str
    recurrence_id: str
    interval: Interval
    is_movable: bool
    is_user_entered: bool


class PlanningSnapshot:
    """`blocks` is in chronological order, and `block_digests` identifies their versions."""

    def __init__(self, reader: CalendarReader) -> None:
        self._reader = reader
        self._zone = reader.clock().tzinfo
        read_only_ids = {
            calendar.id for calendar in reader.list_calendars() if calendar.is_read_only
        }
        stored_blocks = reader.list_todo_blocks()
        self.block_digests = frozenset(stored_item.version.digest for stored_item in stored_blocks)
        self.blocks: list[Block] = []
        for _, calendar_id, calendar_name, version in stored_blocks:
            item = version.parse_item()
            if link := extract_block_link(item):
                block = Block(
                    ref=ItemRef(calendar_name, item.uid),
                    title=item.title,
                    todo_uid=link.todo_uid,
                    recurrence_id=link.recurrence_id,
                    interval=convert_to_interval(link.start, link.end, self._zone),
                    is_movable=calendar_id not in read_only_ids,
                    is_user_entered=version.is_user_entered,
                )
                self.blocks.append(block)
        self.blocks.sort(key=lambda block: block.interval)

    def list_open_todos(self) -> list[Todo]:
        """Return those of visible calendars, one per UID, by priority and then by due time."""
        todos_by_uid = {
            version.uid: todo
            for _, _, calendar_name, version in self._reader.list_visible_todos(
                include_closed=False
            )
            if (todo := self._extract_todo(calendar_name, version.parse_item(self._zone)))
        }
        return sorted(
            todos_by_uid.values(),
            key=lambda todo: (todo.priority, todo.due is None, todo.due or 0),
        )

    def load_todo(self, ref: ItemRef) -> Todo | None:
        """Return None unless `ref` is an open to-do."""
        version = self._reader.get_versions_by_calendar(ref.uid).get(ref.calendar)
        return self._extract_todo(ref.calendar, version.parse_item(self._zone)) if version else None

    def is_obsolete(self, block: Block) -> bool:
        """Return whether the block's to-do was closed or deleted by an import or a sync.

        The to-do of a block from another device may exist only there.
        """
        versions = self._reader.get_versions_by_calendar(block.todo_uid)
        if not block.is_movable or not (versions or block.is_user_entered):
            return False
        return not any(
            self._extract_todo(calendar_name, version.parse_item(self._zone))
            for calendar_name, version in versions.items()
        )

    def _extract_todo(self, calendar_name: str, item: Item) -> Todo | None:
        if item.kind != ItemKind.TODO:
            return None
        instance = RecurrenceSet(item).find_instance("")
        component = instance.component if instance else item.main_component
        if is_closed_todo(component):
            return None
        earliest_start = 0
        due = None
        if instance and not is_todo_without_due(item.main_component):
            is_timed = isinstance(instance.end, datetime)
            due_time = instance.end + timedelta(days=0 if is_timed else 1)
            start, due = convert_to_interval(instance.start, due_time, self._zone)
            # Clients repeat DUE as DTSTART if the user has not set a start.
            earliest_start = 0 if instance.start == instance.end else start
        elif span := instance or parse_span(component, item.zones):
            earliest_start, _ = convert_to_interval(span.start, span.start, self._zone)
        estimate = extract_estimate(component)
        return Todo(
            ref=ItemRef(calendar_name, item.uid, instance.recurrence_id if instance else ""),
            title=component.get_text("SUMMARY"),
            priority=component.get_integer("PRIORITY") or PRIORITY_VALUES["normal"],
            estimate=round_up(int(estimate.total_seconds()), 60) if estimate else 0,
            earliest_start=earliest_start,
            due=due,
        )
