"""Converts between to-dos and the tasks of Microsoft To Do."""

from datetime import UTC, date, datetime, time
from functools import partial

from tactful.calendar_store.datetimes import to_date, to_datetime
from tactful.calendar_store.ical.alarms import get_absolute_time
from tactful.calendar_store.ical.component import Component, parse_property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import get_status, is_closed_todo
from tactful.calendar_store.ical.times import get_zone, make_time_property, parse_span
from tactful.calendar_store.providers.base import JsonObject, UnsupportedChangeError
from tactful.calendar_store.providers.creation_marker import (
    CREATION_ID_GROUP,
    append_marker,
    set_creation_id,
    split_marker,
)
from tactful.calendar_store.providers.local_form import FieldGroup, restore_local_form
from tactful.calendar_store.providers.microsoft.common_fields import (
    Mailbox,
    format_groups,
    list_common_groups,
    list_lead_times,
    make_alarm,
    make_group,
    parse_common_fields,
)
from tactful.calendar_store.providers.microsoft.recurrence import (
    format_recurrence,
    parse_recurrence,
)
from tactful.calendar_store.providers.microsoft.times import (
    convert_to_all_day_date,
    format_time,
    parse_time,
)

_STATUSES_BY_TASK_STATUS = frozendict(completed="COMPLETED", inProgress="IN-PROCESS")
# Graph returns a due date as midnight in an unknown zone, which can be next to the user's.
_NEAR_MIDNIGHT_TIMES = frozenset({time(23), time(0), time(1)})


def parse_task(task: JsonObject, mailbox: Mailbox) -> Item:
    body = task.get("body") or {}
    content, creation_id = split_marker(body.get("content") or "")
    properties = parse_common_fields(
        task | {"body": body | {"content": content}}, task["id"], "title"
    )
    status = _STATUSES_BY_TASK_STATUS.get(task.get("status") or "", "NEEDS-ACTION")
    properties.append(parse_property(f"STATUS:{status}"))
    if status == "COMPLETED" and task.get("completedDateTime"):
        completed_at = parse_time(task["completedDateTime"]).astimezone(UTC)
        properties.append(make_time_property("COMPLETED", completed_at))
    if task.get("dueDateTime"):
        due_date = _parse_due_date(task["dueDateTime"], mailbox)
        properties.append(make_time_property("DUE", due_date))
        # To Do continues a completed series in another task.
        if task.get("recurrence") and status != "COMPLETED":
            rrule_text, _ = parse_recurrence(task["recurrence"], due_date)
            properties.append(parse_property(f"RRULE:{rrule_text}"))
    component = Component("VTODO", properties)
    set_creation_id(component, creation_id)
    if task.get("isReminderOn") and task.get("reminderDateTime"):
        reminder_time = parse_time(task["reminderDateTime"]).astimezone(UTC)
        trigger = make_time_property("TRIGGER", reminder_time).replace_parameters(VALUE="DATE-TIME")
        component.children.append(make_alarm(trigger))
    return Item(uid=task["id"], components=[component])


def format_task(item: Item, mailbox: Mailbox) -> JsonObject:
    """Return all writable fields of `item`. Raises `UnsupportedChangeError`."""
    component = item.main_component
    if component.get_property("EXDATE") or not all(map(is_closed_todo, item.overrides)):
        raise UnsupportedChangeError("Microsoft To Do cannot change or skip a single repetition.")
    fields = format_groups(_list_groups(mailbox), component, item)
    fields["body"]["content"] = append_marker(fields["body"]["content"], component)
    return fields


def restore_task_form(remote_item: Item, known_items: list[Item], mailbox: Mailbox) -> Item:
    """Return `remote_item` with the local text, and with the repetitions completed locally."""
    # To Do can truncate a due time to its date.
    has_due_time = isinstance(_get_due_time(remote_item.main_component, remote_item), datetime)
    groups = _list_groups(mailbox, has_due_time=has_due_time)
    item = restore_local_form(remote_item, known_items, groups).deep_copy()
    if item.main_component.get_property("RRULE"):
        if not item.overrides:
            item.components += [override.deep_copy() for override in known_items[0].overrides]
    else:
        item.main_component.remove_properties("RDATE")
    return item


def _list_groups(mailbox: Mailbox, *, has_due_time: bool = True) -> list[FieldGroup]:
    format_timing = partial(_format_timing, mailbox, has_due_time=has_due_time)
    return [
        *list_common_groups("title"),
        make_group(_format_status, "STATUS", "COMPLETED", "PERCENT-COMPLETE"),
        make_group(format_timing, "DUE", "DTSTART", "DURATION", "RRULE"),
        make_group(partial(_format_reminder, mailbox), "VALARM"),
        CREATION_ID_GROUP,
    ]


def _parse_due_date(value: JsonObject, mailbox: Mailbox) -> date:
    due_time = parse_time(value)
    local_time = due_time.astimezone(mailbox.zone)
    if due_time.time() == time() or local_time.time() in _NEAR_MIDNIGHT_TIMES:
        return convert_to_all_day_date(due_time, mailbox.zone)
    return local_time


def _get_due_time(component: Component, item: Item) -> date | None:
    has_due_time = component.get_property("DUE") or component.get_property("DURATION")
    span = parse_span(component, item.zones) if has_due_time else None
    return span.duration.add_to(span.start) if span else None


def _format_status(component: Component, _item: Item) -> JsonObject:
    if is_closed_todo(component):
        return {"status": "completed"}
    return {"status": "inProgress" if get_status(component) == "IN-PROCESS" else "notStarted"}


def _format_timing(
    mailbox: Mailbox, component: Component, item: Item, *, has_due_time: bool
) -> JsonObject:
    due_time = _get_due_time(component, item)
    if due_time is None:
        return {"dueDateTime": None, "recurrence": None}
    rrule_text = "" if is_closed_todo(component) else component.get_text("RRULE")
    recurrence = format_recurrence(rrule_text, due_time) if rrule_text else None
    if isinstance(due_time, datetime) and get_zone(due_time) and not recurrence:
        due_time = due_time.astimezone(mailbox.zone)
    due_time = due_time if has_due_time else to_date(due_time)
    return {"dueDateTime": format_time(due_time, mailbox.zone), "recurrence": recurrence}


def _format_reminder(mailbox: Mailbox, component: Component, item: Item) -> JsonObject:
    times = [get_absolute_time(alarm, item.zones) for alarm in component.children]
    due_time = _get_due_time(component, item)
    if due_time and not any(times):
        due_time = to_datetime(due_time, mailbox.zone)
        times = [due_time - lead_time for lead_time in list_lead_times(component, item)]
    utc_times = [to_datetime(value, mailbox.zone).astimezone(UTC) for value in times if value]
    if not utc_times:
        return {"isReminderOn": False}
    return {"isReminderOn": True, "reminderDateTime": format_time(min(utc_times), UTC)}
