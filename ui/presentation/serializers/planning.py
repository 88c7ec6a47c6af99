"""The JSON form of a plan."""

from datetime import datetime
from typing import Annotated, TypedDict

from tactful.calendar_store.planning.planner import Plan
from tactful.ui.presentation.slot_text import get_action_name


class PlanEntryJson(TypedDict):
    """One change to a block, or one to-do that does not fit."""

    action: Annotated[str, "`book`, `move`, `remove`, or `skip` for a to-do that does not fit."]
    uid: Annotated[str, "That of the to-do."]
    title: str
    start: Annotated[datetime | None, "Of the block after the change, or of the removed block."]
    end: datetime | None


def serialize_plan(plan: Plan) -> list[PlanEntryJson]:
    entries = []
    for change in plan.changes:
        start, end = change.slot or change.old_slot or (None, None)
        entries.append(
            PlanEntryJson(
                action=get_action_name(change),
                uid=change.todo_ref.uid,
                title=change.title,
                start=start,
                end=end,
            )
        )
    return entries + [
        PlanEntryJson(action="skip", uid=todo.ref.uid, title=todo.title, start=None, end=None)
        for todo in plan.unplanned_todos
    ]
