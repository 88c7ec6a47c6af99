"""Infers from snoozes that a calendar or a series reminds too early."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median_high

from tactful.assistant.models import AlertKind, Delivery
from tactful.assistant.profile.profile import Profile
from tactful.assistant.storage.encoders import compute_suggestion_id
from tactful.assistant.storage.repositories.deliveries import DeliveryRepository
from tactful.assistant.storage.repositories.state import StateRepository
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef
from tactful.calendar_store.phrases.formatter import format_duration
from tactful.calendar_store.queries.details import load_details
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import sanitize_text
from tactful.profiling import Modality
lazy from tactful.calendar_store.editing.editor import CalendarEditor

_HISTORY_DURATION = timedelta(days=60)
_MAX_SAMPLE_COUNT = 10
_MIN_SNOOZED_COUNT = 4
_MIN_SNOOZED_FRACTION = 0.6


@dataclass(frozen=True, slots=True, kw_only=True)
class LeadTimeOffer:
    """A shorter lead time for a calendar's default reminder, or for one alarm of a series."""

    calendar: str
    series_ref: ItemRef | None  # None for the calendar's default reminder
    title: str  # of the series
    current_lead_time: timedelta
    lead_time: timedelta
    snoozed_count: int
    sample_count: int

    @property
    def id(self) -> str:
        """Independent of the proposed `lead_time`, so a refused offer is not made again."""
        uid = self.series_ref.uid if self.series_ref else ""
        return compute_suggestion_id([self.calendar, uid, self.current_lead_time.total_seconds()])

    @property
    def sentence(self) -> str:
        subject_text = self.title if self.series_ref else f"events in the calendar {self.calendar}"
        new_text = f"{format_duration(self.lead_time)} before" if self.lead_time else "at the start"
        current_text = f"{format_duration(self.current_lead_time)} before"
        return sanitize_text(f"Remind you of {subject_text} {new_text}, not {current_text}.")

    @property
    def evidence(self) -> str:
        return f"You snoozed {self.snoozed_count} of the last {self.sample_count} reminders."


def list_lead_time_offers(profile: Profile, reader: CalendarReader) -> list[LeadTimeOffer]:
    """Return an offer for each reminder setting whose interruptions the user mostly snoozes."""
    if not profile.config.learning:
        return []
    database = profile.database
    start_timestamp = (reader.clock() - _HISTORY_DURATION).timestamp()
    deliveries = [
        delivery
        for delivery, _ in DeliveryRepository(database).list_with_contexts(start_timestamp)
        if delivery.kind is AlertKind.EVENT_REMINDER
        and delivery.modality is Modality.INTERRUPTION
        and isinstance(delivery.start, datetime)
    ]
    if sum(map(_is_snoozed, deliveries)) < _MIN_SNOOZED_COUNT:
        return []
    rejected_ids = StateRepository(database).get_rejected_offer_ids()
    lead_time_offers = (
        _create_offer(series_ref, samples[-_MAX_SAMPLE_COUNT:])
        for series_ref, samples in _group_deliveries_by_setting(deliveries, reader)
    )
    return [
        offer for offer in lead_time_offers if offer is not None and offer.id not in rejected_ids
    ]


def apply_lead_time(offer: LeadTimeOffer, editor: CalendarEditor, reader: CalendarReader) -> None:
    """Change the calendar or the series, as one undo step."""
    if offer.series_ref is None:
        calendar = reader.get_calendar(offer.calendar)
        editor.update_calendar(calendar._replace(default_reminder=offer.lead_time))
        return
    draft = load_details(reader, offer.series_ref).draft
    alarms = (
        offer.lead_time if alarm_offset == offer.current_lead_time else alarm_offset
        for alarm_offset in draft.alarms
    )
    editor.edit_item(offer.series_ref, copy.replace(draft, alarms=tuple(dict.fromkeys(alarms))))


def _group_deliveries_by_setting(
    deliveries: Sequence[Delivery], reader: CalendarReader
) -> Iterator[tuple[ItemRef | None, list[Delivery]]]:
    """Yield the deliveries of each default reminder and series alarm that is still in effect."""
    calendars = {calendar.name: calendar for calendar in reader.list_calendars()}
    deliveries_by_setting = defaultdict[tuple[str, ItemRef | None, timedelta], list[Delivery]](list)
    for delivery in deliveries:
        lead_time = _compute_lead_time(delivery, delivery.due.timestamp())
        series_ref = delivery.ref._replace(recurrence_id="")
        with suppress(TactError):  # the event has been deleted
            item_details = load_details(reader, series_ref)
            calendar = calendars[delivery.ref.calendar]
            if not item_details.has_alarm and lead_time == calendar.default_reminder:
                deliveries_by_setting[calendar.name, None, lead_time].append(delivery)
            elif lead_time in item_details.draft.alarms and not calendar.is_read_only:
                deliveries_by_setting[calendar.name, series_ref, lead_time].append(delivery)
    return ((series_ref, samples) for (_, series_ref, _), samples in deliveries_by_setting.items())


def _create_offer(series_ref: ItemRef | None, samples: Sequence[Delivery]) -> LeadTimeOffer | None:
    """Propose the median time that was left when the last snooze of each sample ended."""
    lead_times = [
        _compute_lead_time(delivery, delivery.snoozed_until or delivery.raised_at)
        for delivery in samples
        if _is_snoozed(delivery)
    ]
    if len(lead_times) < max(_MIN_SNOOZED_COUNT, _MIN_SNOOZED_FRACTION * len(samples)):
        return None
    latest_delivery = samples[-1]
    offer = LeadTimeOffer(
        calendar=latest_delivery.ref.calendar,
        series_ref=series_ref,
        title=latest_delivery.title,
        current_lead_time=_compute_lead_time(latest_delivery, latest_delivery.due.timestamp()),
        lead_time=median_high(lead_times),
        snoozed_count=len(lead_times),
        sample_count=len(samples),
    )
    return offer if offer.lead_time < offer.current_lead_time else None


def _is_snoozed(delivery: Delivery) -> bool:
    # Later feedback replaces the snooze as the answer, but `raised_at` keeps the snooze's end.
    return delivery.snoozed_until is not None or delivery.raised_at > delivery.decided_at


def _compute_lead_time(delivery: Delivery, timestamp: float) -> timedelta:
    """Return the whole minutes from `timestamp` to the event's start, and at least zero."""
    assert isinstance(delivery.start, datetime)
    return timedelta(minutes=max(0, round((delivery.start.timestamp() - timestamp) / 60)))
