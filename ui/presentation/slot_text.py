"""The text of free slots and of plans."""

from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo
from typing import NamedTuple

from tactful.calendar_store.datetimes import DateFormatter, get_elapsed_time
from tactful.calendar_store.intervals import TimeSlot
from tactful.calendar_store.phrases.formatter import format_duration, format_estimate
from tactful.calendar_store.text import format_count
lazy from tactful.calendar_store.events.todo_blocks import BlockChange
lazy from tactful.calendar_store.planning.planner import HORIZON_WEEKS, Plan


class PlanRow(NamedTuple):
    """One change, or one to-do that does not fit."""

    action: str
    time_text: str
    title: str


def format_free_slot(
    slot: TimeSlot, zones: Iterable[tzinfo] | None, formatter: DateFormatter
) -> str:
    """Return the slot and its length. Unless `zones` is None, every time names its zone."""
    text = (
        formatter.format_span(*slot) if zones is None else format_in_zones(slot, zones, formatter)
    )
    return f"{text}  ({format_duration(get_elapsed_time(*slot))})"


def format_in_zones(slot: TimeSlot, zones: Iterable[tzinfo], formatter: DateFormatter) -> str:
    """Return "Mon 4 Jan 16:00–17:00 Berlin / 10:00–11:00 New York", and any other date."""
    start, end = slot
    texts_by_label = {_format_zone(start): formatter.format_span(start, end)}
    for zone in zones:
        zone_start = start.astimezone(zone)
        span_text = formatter.format_span(zone_start, end.astimezone(zone))
        if zone_start.date() == start.date():
            span_text = span_text.removeprefix(formatter.format_date(zone_start)).lstrip()
        texts_by_label.setdefault(_format_zone(zone_start), span_text)
    return " / ".join(f"{text} {label}" for label, text in texts_by_label.items())


def format_plan(plan: Plan, formatter: DateFormatter) -> Iterator[PlanRow]:
    for change in plan.changes:
        slot = change.slot or change.old_slot
        assert slot is not None
        title = change.title
        if change.slot and change.old_slot:
            title += f" (was {formatter.format_datetime(change.old_slot[0])})"
        yield PlanRow(get_action_name(change), formatter.format_span(*slot), title)
    for todo in plan.unplanned_todos:
        limit = "before it is due" if todo.is_due_within_horizon else f"in {HORIZON_WEEKS} weeks"
        title = f"{todo.title} (needs {format_estimate(todo.duration)} {limit})"
        yield PlanRow("skip", "does not fit", title)


def format_booking(plan: Plan, formatter: DateFormatter) -> str:
    """Describe the result of `TodoPlanner.plan_todo`."""
    title = plan.changes[0].title
    slots = [change.slot for change in plan.changes if change.slot]
    if not slots:
        return f"Removed the displaced block of {title}"
    notes = [formatter.format_span(*slots[0])]
    if len(slots) > 1:
        notes.append(f"and {format_count(len(slots) - 1, 'more block')}")
    if plan.is_late:
        notes.append("after it is due")
    return f"Booked {title}: {', '.join(notes)}"


def get_action_name(change: BlockChange) -> str:
    if change.slot is None:
        return "remove"
    return "move" if change.block_ref else "book"


def format_unestimated_note(plan: Plan) -> str:
    """Return "" if every open to-do has an estimate."""
    count = plan.unestimated_count
    return f"Left out {format_count(count, 'to-do')} without an estimate." if count else ""


def _format_zone(value: datetime) -> str:
    """Prefer the zone's city: abbreviations such as IST and CST are ambiguous."""
    region, _, city = getattr(value.tzinfo, "key", "").rpartition("/")
    if region not in ("", "Etc"):
        return str(city).replace("_", " ")
    name = value.tzname() or ""
    return f"UTC{name}" if name.startswith(("+", "-")) else name
