"""`TodoPlanner` and the editor's block changes. The clock starts on Monday 4 January at 08:00."""

from datetime import date, time, timedelta
from itertools import pairwise
from random import Random

import pytest

from support.calendars import make_datetime, make_event, make_ics
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.event_draft import EventDraft
from tactful.calendar_store.planning.planner import TodoPlanner

WORKING_HOURS = (time(9), time(17))


def add_todo(calendars, title, hours, due=None, **fields):
    estimate = timedelta(hours=hours) if hours else None
    draft = EventDraft(title=title, start=due, is_todo=True, estimate=estimate, **fields)
    return calendars.editor.add_item(draft)


def make_planner(calendars):
    return TodoPlanner(calendars.reader, WORKING_HOURS)


def apply_plan(calendars, plan=None, **options):
    plan = plan or make_planner(calendars).plan_todos(**options)
    calendars.editor.change_blocks(plan.changes, plan.block_digests, "Plan")
    return plan


def list_events(calendars):
    return [occurrence for occurrence in calendars.list_occurrences() if not occurrence.is_todo]


def list_spans(calendars, title):
    return [
        f"{event.start:%d %H:%M}-{event.end:%H:%M}"
        for event in list_events(calendars)
        if event.title == title
    ]


@pytest.mark.parametrize("seed", range(4))
def test_plan_todos_is_valid_and_idempotent_after_random_changes(calendars, seed):
    rng = Random(seed)
    todos_by_title = {}
    for round_index in range(3):
        for _ in range(5):
            start = make_datetime("01-04 08:00") + timedelta(
                days=rng.randrange(4), minutes=15 * rng.randrange(36)
            )
            calendars.add_event("Meeting", start, minutes=rng.choice([25, 60, 180]))
        for index in range(4):
            title = f"Task {round_index}.{index}"
            hours = rng.choice([0.25, 1, 2, 5, 9])
            due = rng.choice([None, date(2027, 1, rng.randint(4, 8))])
            add_todo(calendars, title, hours, due, priority=rng.choice([0, 1, 9]))
            todos_by_title[title] = (timedelta(hours=hours), due or date.max)
        plan = apply_plan(calendars, should_move_all=rng.random() < 0.3)
        assert make_planner(calendars).plan_todos().changes == []
        events = list_events(calendars)
        blocks = [event for event in events if event.title != "Meeting"]
        meetings = [event for event in events if event.title == "Meeting"]
        assert all(first.end <= second.start for first, second in pairwise(blocks))
        for block in blocks:
            assert time(9) <= block.start.time() < block.end.time() <= time(17)
            assert block.start.weekday() < 5
            assert block.end.date() <= todos_by_title[block.title][1]
            assert all(event.end <= block.start or block.end <= event.start for event in meetings)
        missing_durations = {todo.title: todo.duration for todo in plan.unplanned_todos}
        for title, (estimate, _) in todos_by_title.items():
            durations = [block.end - block.start for block in blocks if block.title == title]
            assert sum(durations, missing_durations.get(title, timedelta())) == estimate


def test_plan_todos_orders_by_priority_then_due_date(calendars):
    add_todo(calendars, "Undated", 1)
    add_todo(calendars, "Friday", 1, date(2027, 1, 8))
    add_todo(calendars, "Overdue", 1, date(2027, 1, 1))
    add_todo(calendars, "High", 1, priority=1)
    add_todo(calendars, "Unestimated", 0)
    assert apply_plan(calendars).unestimated_count == 1
    titles = [event.title for event in list_events(calendars)]
    assert titles == ["High", "Overdue", "Friday", "Undated"]


def test_plan_todos_moves_only_displaced_block(calendars):
    add_todo(calendars, "Report", 2)
    add_todo(calendars, "Slides", 1)
    apply_plan(calendars)
    calendars.add_event("Meeting", make_datetime("01-04 09:30"))
    assert [change.block_ref is not None for change in apply_plan(calendars).changes] == [True]
    assert list_spans(calendars, "Report") == ["04 12:00-14:00"]
    assert list_spans(calendars, "Slides") == ["04 11:00-12:00"]


def test_plan_todos_moves_later_todo_so_that_displaced_one_meets_due_time(calendars):
    add_todo(calendars, "Slides", 2, date(2027, 1, 4))
    add_todo(calendars, "Report", 6)
    apply_plan(calendars)
    calendars.add_event("Meeting", make_datetime("01-04 09:30"), minutes=60)
    assert apply_plan(calendars).unplanned_todos == []
    assert list_spans(calendars, "Slides") == ["04 10:30-12:30"]
    assert list_spans(calendars, "Report") == ["05 09:00-15:00"]


def test_plan_todos_keeps_late_block_that_cannot_move_earlier(calendars):
    ref = add_todo(calendars, "Report", 2, make_datetime("01-04 10:00"))
    assert apply_plan(calendars, make_planner(calendars).plan_todo(ref)).is_late
    plan = make_planner(calendars).plan_todos()
    assert (plan.changes, [todo.title for todo in plan.unplanned_todos]) == ([], ["Report"])


def test_plan_todos_counts_elapsed_blocks_until_estimate_is_spent(calendars):
    add_todo(calendars, "Report", 10)
    apply_plan(calendars)
    calendars.clock.now = make_datetime("01-05 10:00")
    assert apply_plan(calendars).changes == []
    calendars.clock.now = make_datetime("01-08 15:01")
    apply_plan(calendars)
    assert list_spans(calendars, "Report")[2:] == [
        "08 15:05-17:00",
        "11 09:00-16:35",
        "12 09:00-09:30",
    ]


@pytest.mark.parametrize("due_lines", [[], ["DUE;VALUE=DATE:20270108"]])
def test_plan_todos_starts_no_earlier_than_dtstart(calendars, due_lines):
    lines = ["DTSTART;VALUE=DATE:20270106", "ESTIMATED-DURATION:PT45M", *due_lines]
    calendars.import_ics(make_ics(make_event(*lines, kind="VTODO")))
    apply_plan(calendars)
    assert list_spans(calendars, "Event") == ["06 09:00-09:45"]
    assert "RELATED-TO:one" in calendars.export_lines()


def test_plan_todos_removes_block_of_todo_completed_elsewhere(calendars):
    calendars.import_ics(make_ics(make_event("ESTIMATED-DURATION:PT1H", kind="VTODO")))
    apply_plan(calendars)
    calendars.import_ics(make_ics(make_event("STATUS:COMPLETED", kind="VTODO")))
    apply_plan(calendars)
    assert list_events(calendars) == []


@pytest.mark.parametrize("method_name", ["set_todo_completed", "delete_item"])
@pytest.mark.parametrize("rrule", [None, "FREQ=MONTHLY"])
def test_closing_todo_frees_remaining_time_until_undone(calendars, method_name, rrule):
    ref = add_todo(calendars, "Report", 20, date(2027, 1, 8), rrule=rrule)
    apply_plan(calendars)
    planned_spans = list_spans(calendars, "Report")
    calendars.clock.now = make_datetime("01-05 10:00")
    getattr(calendars.editor, method_name)(ref)
    assert list_spans(calendars, "Report") == ["04 09:00-17:00", "05 09:00-10:00"]
    calendars.editor.undo_change()
    assert list_spans(calendars, "Report") == planned_spans


def test_plan_todo_books_default_estimate_once(calendars):
    ref = add_todo(calendars, "Call", 0)
    plan = apply_plan(calendars, make_planner(calendars).plan_todo(ref))
    assert list_spans(calendars, "Call") == ["04 09:00-09:30"]
    with pytest.raises(TactError, match="already booked"):
        make_planner(calendars).plan_todo(ref)
    with pytest.raises(TactError, match="Plan again"):
        apply_plan(calendars, plan)
