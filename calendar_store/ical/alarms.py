"""Parses VALARM components into triggers."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import NamedTuple

from tactful.calendar_store.datetimes import to_datetime
from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.component import Component, Property
from tactful.calendar_store.ical.times import (
    IcalDuration,
    get_zone,
    parse_duration_value,
    parse_span,
    parse_time_property,
)
from tactful.calendar_store.ical.zones.resolver import ZoneDefinitions

MAX_ALARM_COUNT = 200  # per component, including repetitions

# Each of these actions produces an ordinary reminder: no email is sent and no program is run.
_SUPPORTED_ACTIONS = frozenset({"DISPLAY", "AUDIO", "EMAIL", "PROCEDURE", ""})


class AlarmTrigger(NamedTuple):
    """One firing of a VALARM."""

    absolute_time: date | None  # if set, the trigger fires once for the whole series
    is_relative_to_end: bool
    offset: IcalDuration
    acknowledged_timestamp: int  # Unix time; the trigger does not fire at or before it


def parse_alarms(
    component: Component, zones: ZoneDefinitions, errors: list[str]
) -> list[AlarmTrigger]:
    """Return the triggers of `component`. Each skipped alarm appends a message to `errors`."""
    triggers: list[AlarmTrigger] = []
    for child in component.children:
        if len(triggers) > MAX_ALARM_COUNT:
            break
        try:
            triggers += parse_alarm(child, component, zones)
        except InvalidItemError as error:
            errors.append(f"an alarm is ignored: {error}")
    if triggers:
        triggers += _parse_snooze_triggers(component, zones)
    if len(triggers) > MAX_ALARM_COUNT:
        errors.append(f"only the first {MAX_ALARM_COUNT} alarms are used")
    return triggers[:MAX_ALARM_COUNT]


def parse_alarm(alarm: Component, parent: Component, zones: ZoneDefinitions) -> list[AlarmTrigger]:
    """Return one trigger per repetition of `alarm`, or none if it is not a time-based VALARM."""
    if not _is_time_based(alarm):
        return []
    trigger = alarm.get_property("TRIGGER")
    if trigger is None:
        raise InvalidItemError("TRIGGER is missing")
    if "P" in trigger.value.upper():
        absolute_time = None
        offset = parse_duration_value(trigger.value)
    else:
        absolute_time = parse_time_property(trigger, zones)
        offset = IcalDuration()
    is_relative_to_end = trigger.get_parameter("RELATED").upper() == "END"
    # Apple Reminders writes the alarm of a recurring to-do as the time for its next occurrence.
    if absolute_time and parent.name == "VTODO" and parent.get_property("RRULE"):
        span = parse_span(parent, zones)
        # Without a zone the distance would depend on the user's, and the index must not.
        if span and get_zone(span.start) and not is_snooze_alarm(alarm):
            with suppress(OverflowError):
                wall_offset = compute_wall_offset(span.duration.add_to(span.start), absolute_time)
                day_count = int(wall_offset / timedelta(days=1))
                seconds = int((wall_offset - timedelta(days=day_count)).total_seconds())
                offset = IcalDuration(days=day_count, seconds=seconds)
                absolute_time = None
                is_relative_to_end = True
    acknowledged_timestamp = max(
        _parse_timestamp(alarm.get_property("ACKNOWLEDGED"), zones),
        _parse_timestamp(parent.get_property("X-MOZ-LASTACK"), zones),
    )
    repeat_count, interval = _parse_repetition(alarm)
    return [
        AlarmTrigger(
            absolute_time=absolute_time,
            is_relative_to_end=is_relative_to_end,
            offset=IcalDuration(
                days=offset.days + index * interval.days,
                seconds=offset.seconds + index * interval.seconds,
            ),
            acknowledged_timestamp=acknowledged_timestamp,
        )
        for index in range(repeat_count + 1)
    ]


def get_absolute_time(alarm: Component, zones: ZoneDefinitions) -> datetime | None:
    """Return the time of a valid absolute TRIGGER, unless `alarm` only snoozes another alarm."""
    trigger = alarm.get_property("TRIGGER")
    if trigger and _is_time_based(alarm) and not is_snooze_alarm(alarm):
        with suppress(InvalidItemError):
            return to_datetime(parse_time_property(trigger, zones), None)
    return None


def is_snooze_alarm(alarm: Component) -> bool:
    """Return whether `alarm` was created by snoozing another one (RFC 9074, section 7)."""
    return alarm.get_property("RELATED-TO") is not None


def compute_wall_offset(
    anchor: date, alarm_time: date, local_zone: tzinfo | None = None
) -> timedelta:
    """Return `alarm_time` minus `anchor`, in the zone of `anchor` or else in `local_zone`."""
    local_time = to_datetime(alarm_time, None)
    if local_time.tzinfo:
        local_time = local_time.astimezone(get_zone(anchor) or local_zone)
    return local_time.replace(tzinfo=None) - to_datetime(anchor, None).replace(tzinfo=None)


def _is_time_based(alarm: Component) -> bool:
    return (
        alarm.name == "VALARM"
        and alarm.get_keyword("ACTION") in _SUPPORTED_ACTIONS
        and not alarm.get_property("PROXIMITY")
    )


def _parse_snooze_triggers(component: Component, zones: ZoneDefinitions) -> list[AlarmTrigger]:
    """Return Thunderbird's snoozes. In a series, the property name has an occurrence suffix."""
    timestamps = [
        _parse_timestamp(prop, zones)
        for prop in component.properties
        if prop.name.startswith("X-MOZ-SNOOZE-TIME")
    ]
    return [
        AlarmTrigger(
            absolute_time=datetime.fromtimestamp(timestamp, UTC),
            is_relative_to_end=False,
            offset=IcalDuration(),
            acknowledged_timestamp=0,
        )
        for timestamp in timestamps
        if timestamp
    ]


def _parse_repetition(alarm: Component) -> tuple[int, IcalDuration]:
    """Return REPEAT and DURATION. Without a valid DURATION, the alarm does not repeat."""
    repeat_count = alarm.get_integer("REPEAT")
    if repeat_count:
        with suppress(InvalidItemError):
            interval = parse_duration_value(alarm.get_text("DURATION"))
            return min(repeat_count, MAX_ALARM_COUNT), interval
    return 0, IcalDuration()


def _parse_timestamp(prop: Property | None, zones: ZoneDefinitions) -> int:
    """Return the Unix time of `prop`, or 0 if it is absent or invalid."""
    if prop is None:
        return 0
    try:
        return max(int(to_datetime(parse_time_property(prop, zones), UTC).timestamp()), 0)
    except InvalidItemError, OverflowError:
        return 0  # a duplicate reminder is preferable to a missed one
