"""The status and the availability of a component, each of which several properties can state."""

from tactful.calendar_store.ical.component import Component, make_property
from tactful.calendar_store.models import ItemKind, ItemStatus

# The kind of event that its provider reports. The values follow, and one is in `models.py`.
EVENT_TYPE_PROPERTY = "X-TACTFUL-EVENT-TYPE"
FOCUS_EVENT_TYPE = "focus"
ABSENCE_EVENT_TYPE = "absence"
# With the value NONE, the calendar's default reminder does not apply.
REMINDERS_PROPERTY = "X-TACTFUL-REMINDERS"

_COMPLETE_PERCENTAGE = 100
_FREE_BUSY_STATUSES = frozenset({"FREE", "WORKINGELSEWHERE"})
_CLOSED_STATUSES = frozenset({ItemStatus.COMPLETED, ItemStatus.CANCELLED})


def get_status(component: Component) -> str:
    """Return STATUS, or the status that the other properties imply."""
    status = component.get_keyword("STATUS")
    if component.name == ItemKind.TODO:
        # STATUS takes precedence: some clients leave COMPLETED in a to-do that they reopen.
        if not status and (
            component.get_property("COMPLETED")
            or component.get_integer("PERCENT-COMPLETE") >= _COMPLETE_PERCENTAGE
        ):
            return ItemStatus.COMPLETED.value
    elif (
        status in ("", ItemStatus.CONFIRMED)
        and _get_busy_status(component) == ItemStatus.TENTATIVE
        # Outlook marks every invitation as tentative. There, PARTSTAT has the user's answer.
        and not component.get_property("ATTENDEE")
    ):
        return ItemStatus.TENTATIVE.value
    return status


def is_closed_todo(component: Component) -> bool:
    """Return whether `component` is a completed or cancelled to-do."""
    return component.name == ItemKind.TODO and get_status(component) in _CLOSED_STATUSES


def mark_open(todo: Component) -> None:
    todo.set_property(make_property("STATUS", ItemStatus.NEEDS_ACTION))
    todo.remove_properties("COMPLETED", "PERCENT-COMPLETE")


def is_busy_event(component: Component, *, is_all_day: bool) -> bool:
    """Return whether `component` blocks time. An all-day event does so only explicitly."""
    if component.name == ItemKind.TODO:
        return False
    busy_status = _get_busy_status(component)
    if busy_status:
        return busy_status not in _FREE_BUSY_STATUSES
    transparency = component.get_keyword("TRANSP")
    return transparency == "OPAQUE" if is_all_day else transparency != "TRANSPARENT"


def has_reminders_disabled(component: Component) -> bool:
    return component.get_keyword(REMINDERS_PROPERTY) == "NONE"


def _get_busy_status(component: Component) -> str:
    """Return Outlook's busy status, which MS-OXCICAL defines under two names."""
    return component.get_keyword("X-MICROSOFT-CDO-BUSYSTATUS") or component.get_keyword(
        "X-MICROSOFT-MSNCALENDAR-BUSYSTATUS"
    )


def is_todo_without_due(component: Component) -> bool:
    """Return whether `component` is a to-do that has neither DUE nor DURATION."""
    return component.name == "VTODO" and not (
        component.get_property("DUE") or component.get_property("DURATION")
    )
