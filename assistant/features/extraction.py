"""Builds an alert's `DecisionContext` from the registered features."""

from datetime import datetime
from functools import cache

from tactful.assistant.features.base import (
    SITUATION_PREFIX,
    TASK_PREFIX,
    Feature,
    FeatureInput,
    list_guest_addresses,
)
from tactful.assistant.features.calendar_cache import CalendarCache
from tactful.assistant.features.event_types import classify_event
from tactful.assistant.features.registry import FEATURES
from tactful.assistant.features.relevance import IRRELEVANT, extract_relevance
from tactful.assistant.models import IMMINENT_SECONDS, Alert, AppPresence, DecisionContext
from tactful.calendar_store.queries.reminders import MAX_LAST_REMINDER_SECONDS
from tactful.profiling.interruptions.experience import FeatureMap, FeatureValue


def extract_context(
    calendar: CalendarCache, alert: Alert, presence: AppPresence | None, program: str | None
) -> DecisionContext:
    """Return the context of `alert` now, or at its due time if that is later.

    `presence` describes the calendar app if it is in the foreground. `program` is the foreground
    program that the sensors report.
    """
    timestamp = max(alert.due_at, calendar.reader.clock().timestamp())
    source = load_event_input(calendar, alert, timestamp)._replace(
        presence=presence,
        program=program,
        concurrent_event_types=_classify_blocking_events(calendar, timestamp, alert.ref.uid),
    )
    return build_context(source)


def load_event_input(calendar: CalendarCache, alert: Alert, timestamp: float) -> FeatureInput:
    """Return what the calendar has on the event of `alert`, for a delivery at `timestamp`."""
    occurrences = calendar.list_occurrences_at(alert.starts_at)
    is_indexed = any(occurrence.ref == alert.ref for occurrence in occurrences)
    uid = alert.ref.uid
    own_copies = [other for other in occurrences if other.uid == uid and not other.owner_address]
    return FeatureInput(
        alert=alert,
        details=calendar.find_details(alert.ref, is_indexed=is_indexed),
        own_addresses=calendar.own_addresses,
        is_busy=all(occurrence.is_busy for occurrence in own_copies),
        has_overlap=any(other.is_blocking for other in occurrences if other.uid != uid),
        is_last_reminder=_is_last_reminder(calendar, alert, timestamp),
    )


def remove_personal_features(context: DecisionContext) -> DecisionContext:
    """Return `context` without the features that identify other people or the user's program."""

    def filter_features(features: FeatureMap, prefix: str) -> FeatureMap:
        return {
            name: value
            for name, value in features.items()
            if not FEATURES[prefix + name].is_personal
        }

    return context._replace(
        situation=filter_features(context.situation, SITUATION_PREFIX),
        task=filter_features(context.task, TASK_PREFIX),
    )


def extract_minimal_context(alert: Alert) -> DecisionContext:
    """Return the context that can be derived from `alert` alone."""
    return build_context(FeatureInput(alert=alert))


def simulate_program_switch(context: DecisionContext, program: str) -> DecisionContext:
    """Return what `context` would become if the user switched to `program`."""
    task = {"application": program, "busy": context.task["busy"]}
    return DecisionContext(situation=context.situation, task=task, relevance=IRRELEVANT)


def build_context(source: FeatureInput) -> DecisionContext:
    return DecisionContext(
        situation=_extract_features(source, SITUATION_PREFIX),
        task=_extract_features(source, TASK_PREFIX),
        relevance=extract_relevance(source),
    )


def _extract_features(source: FeatureInput, prefix: str) -> dict[str, FeatureValue]:
    """Return the values of the applicable features whose names start with `prefix`, without it."""
    return {
        name: value
        for name, feature in _select_features(prefix).items()
        if (value := feature.extractor(source)) is not None
    }


@cache
def _select_features(prefix: str) -> frozendict[str, Feature]:
    """All contexts share these keys: months of downtime create thousands of contexts at once."""
    return frozendict(
        (name.removeprefix(prefix), feature)
        for name, feature in FEATURES.items()
        if name.startswith(prefix)
    )


def _classify_blocking_events(
    calendar: CalendarCache, timestamp: float, excluded_uid: str
) -> frozenset[str]:
    """Return the types of the events that block the time at `timestamp`."""
    event_details = (
        calendar.find_details(occurrence.ref, is_indexed=True)
        for occurrence in calendar.list_occurrences_at(timestamp)
        if occurrence.is_blocking and occurrence.uid != excluded_uid
    )
    return frozenset(
        classify_event(
            details.draft,
            has_guests=bool(list_guest_addresses(details, calendar.own_addresses)),
            provider_type=details.event_type,
        )
        for details in event_details
        if details
    )


def _is_last_reminder(calendar: CalendarCache, alert: Alert, timestamp: float) -> bool:
    """Return whether a timed event is imminent, or is near and has no later reminder."""
    lead_seconds = alert.starts_at - timestamp
    if not isinstance(alert.start, datetime) or lead_seconds > MAX_LAST_REMINDER_SECONDS:
        return False
    if lead_seconds <= IMMINENT_SECONDS:
        return True
    # A reminder at the start itself is too late to prepare or travel, so it does not count.
    return not calendar.has_reminder(alert.event_key, int(timestamp + 1), int(alert.starts_at))
