"""Refuses the edits that Graph cannot express."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta

from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.ical.attendees import get_address, has_other_organizer
from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.times import to_wall_time
from tactful.calendar_store.merge.units import index_components
from tactful.calendar_store.models import ItemKind, ParticipationStatus
from tactful.calendar_store.providers.base import (
    UNMAPPED_ATTACHMENTS,
    UnsupportedChangeError,
    list_unmapped_content,
)
from tactful.calendar_store.providers.microsoft.common_fields import Mailbox, list_lead_times
from tactful.calendar_store.providers.microsoft.event_fields import (
    format_event,
    get_reply,
    index_overrides,
)
from tactful.calendar_store.providers.microsoft.tasks import format_task
from tactful.calendar_store.providers.spans import get_span

_YEAR = timedelta(days=366)


def check_change(item: Item, old_item: Item | None, account_addresses: Sequence[str]) -> None:
    """Raise `UnsupportedChangeError` if Microsoft cannot replace `old_item` by `item`."""
    mailbox = Mailbox(addresses=tuple(account_addresses), zone=UTC)
    old_components = index_components(old_item) if old_item else {}
    for recurrence_id, component in index_components(item).items():
        old_component = old_components.get(recurrence_id, old_components.get(""))
        lead_times = list_lead_times(component, item)
        if not (
            old_item and old_component and lead_times == list_lead_times(old_component, old_item)
        ):
            _check_reminders(lead_times, item)
        if old_component and item.kind == ItemKind.EVENT:
            _check_invitation(component, old_component, mailbox)
    if item.kind == ItemKind.TODO:
        format_task(item, mailbox)
        return
    format_event(item.main_component, item, mailbox)
    if item.master and item.overrides:
        old_starts = _get_override_starts(old_item) if old_item else {}
        for day, start in _get_override_starts(item).items():
            if start.date() != day and start != old_starts.get(day):
                _check_occurrence_order(item, day, start)


def check_move(item: Item, *, is_same_account: bool) -> None:
    """Refuse a move that would lose something. Graph has no move, so the original is deleted."""
    for content_name in list_unmapped_content(item):
        if content_name == UNMAPPED_ATTACHMENTS or not is_same_account:
            raise UnsupportedChangeError(
                f"Its {content_name} would be lost. Move it in Outlook or To Do, or duplicate it."
            )
    names = ("ATTENDEE", "CONFERENCE")
    is_meeting = any(part.get_property(name) for part in item.components for name in names)
    if is_meeting and is_same_account:
        raise UnsupportedChangeError(
            "Microsoft's API cannot move a meeting to another calendar. Move it in Outlook."
        )


def _check_reminders(lead_times: list[timedelta], item: Item) -> None:
    if len(lead_times) > 1:
        raise UnsupportedChangeError(f"Microsoft stores one reminder, not {len(lead_times)}.")
    if lead_times and lead_times[0] < timedelta() and item.kind == ItemKind.EVENT:
        raise UnsupportedChangeError("Microsoft cannot remind after the start of an event.")


def _check_invitation(component: Component, old_component: Component, mailbox: Mailbox) -> None:
    if not has_other_organizer(old_component, mailbox.addresses):
        return
    guests, old_guests = (
        set(map(get_address, version.get_properties("ATTENDEE"))) - set(mailbox.addresses)
        for version in (component, old_component)
    )
    if guests != old_guests:
        raise UnsupportedChangeError("At Microsoft, only the organiser can change the guests.")
    reply = get_reply(component, mailbox)
    old_reply = get_reply(old_component, mailbox)
    if reply == ParticipationStatus.NEEDS_ACTION and old_reply not in ("", reply):
        raise UnsupportedChangeError("Microsoft cannot withdraw an answer. Give another one.")


def _get_override_starts(item: Item) -> dict[date, datetime]:
    series_start = get_span(item.main_component, item).start
    return {
        day: to_wall_time(get_span(override, item).start, series_start)
        for day, override in index_overrides(item).items()
    }


def _check_occurrence_order(item: Item, day: date, start: datetime) -> None:
    """Graph's ErrorOccurrenceCrossingBoundary: the occurrences must stay in order, a day apart."""
    recurrence_set = RecurrenceSet(item)
    first_time, last_time = sorted([datetime.combine(day, time()), start])
    for instance in recurrence_set.list_instances(first_time - _YEAR, last_time + _YEAR):
        if instance.recurrence_time is None or instance.recurrence_time.date() == day:
            continue
        other_day = to_wall_time(instance.start, recurrence_set.series_start).date()
        is_earlier = instance.recurrence_time.date() < day
        if other_day == start.date() or (other_day < start.date()) != is_earlier:
            raise UnsupportedChangeError(
                f"Microsoft cannot move an occurrence to or past the day of another one "
                f"({other_day.isoformat()}). Delete this occurrence, and add a separate event."
            )
