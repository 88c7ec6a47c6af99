"""JSON for reminders, deliveries, foreground intervals, insights and diagnostics."""

from datetime import date, datetime, tzinfo
from typing import Annotated, TypedDict

lazy from tactful.assistant.delivery.forecasts.advisor import RuleSuggestion
lazy from tactful.assistant.delivery.forecasts.store import StoredForecast
lazy from tactful.assistant.models import Delivery, ForegroundInterval
lazy from tactful.assistant.prediction.insight_models import Insight
lazy from tactful.assistant.system.diagnostics import CheckResult, CheckStatus


class ReminderJson(TypedDict):
    """One pending reminder."""

    uid: str
    calendar: str
    title: str
    start: date
    due: datetime
    source: Annotated[str, "`alarm` for a VALARM, or `default` for the calendar's reminder."]
    modality: Annotated[str, "`interruption` or `notification`, if it falls due as planned."]
    reason: Annotated[str, "Why that modality would be chosen."]


def serialize_reminder(forecast: StoredForecast) -> ReminderJson:
    reminder = forecast.reminder
    occurrence = reminder.occurrence
    return {
        "uid": occurrence.uid,
        "calendar": occurrence.calendar,
        "title": occurrence.title,
        "start": occurrence.start,
        "due": reminder.due,
        "source": reminder.source,
        "modality": forecast.modality,
        "reason": forecast.reason,
    }


class SuggestionJson(TypedDict):
    """One suggested rule."""

    id: Annotated[str, "The ID for `tact profile accept` and `tact profile reject`."]
    modality: Annotated[str, "`interruption` or `notification`."]
    sentence: str
    matches: Annotated[
        list[ReminderJson], "The reminders in the next 14 days that the rule would decide."
    ]


def serialize_suggestion(suggestion: RuleSuggestion) -> SuggestionJson:
    return {
        "id": suggestion.id,
        "modality": suggestion.draft.modality,
        "sentence": suggestion.draft.sentence,
        "matches": [
            serialize_reminder(StoredForecast(reminder, decision.modality, decision.reason))
            for reminder, _, decision in suggestion.matches
        ],
    }


class DeliveryJson(TypedDict):
    """One delivered reminder or calendar update."""

    uid: str
    id: Annotated[int, "The ID for `tact feedback` and `tact snooze`."]
    kind: Annotated[str, "For example `event_reminder` or `invitation`."]
    title: str
    start: date
    due: datetime
    modality: Annotated[str, "`interruption` or `notification`."]
    reason: Annotated[str, "Why that modality was chosen."]
    status: str
    answer: Annotated[str, "Your feedback, or an empty string."]
    seen: bool


def serialize_delivery(delivery: Delivery) -> DeliveryJson:
    return {
        "uid": delivery.ref.uid,
        "id": delivery.id,
        "kind": delivery.kind,
        "title": delivery.title,
        "start": delivery.start,
        "due": delivery.due,
        "modality": delivery.modality,
        "reason": delivery.reason,
        "status": delivery.status,
        "answer": delivery.feedback or "",
        "seen": delivery.is_seen,
    }


class ForegroundIntervalJson(TypedDict):
    """One interval in which a program was in the foreground."""

    start: datetime
    program: str
    seconds: int


def serialize_interval(interval: ForegroundInterval, zone: tzinfo | None) -> ForegroundIntervalJson:
    return {
        "start": datetime.fromtimestamp(int(interval.started_at), zone),
        "program": interval.program,
        "seconds": round(interval.duration_seconds),
    }


class InsightJson(TypedDict):
    """One habit or repeated error."""

    kind: Annotated[str, "`divergent`, `transition` or `error`."]
    summary: str
    evidence: str
    advice: str
    times: Annotated[list[datetime], "When it occurred."]
    actions: list[str]
    desires: Annotated[list[str], "The source and target desire of a transition."]


def serialize_insight(insight: Insight) -> InsightJson:
    return {
        "kind": insight.kind,
        "summary": insight.summary,
        "evidence": insight.evidence,
        "advice": insight.advice,
        "times": list(insight.times),
        "actions": list(insight.actions),
        "desires": list(insight.desires),
    }


class CheckResultJson(TypedDict):
    """The result of one check."""

    subject: str
    ok: Annotated[bool | None, "Null for an optional part that is not set up."]
    detail: str
    mend: Annotated[str, "How to fix the problem, or an empty string."]


def serialize_check_result(check_result: CheckResult) -> CheckResultJson:
    return {
        "subject": check_result.subject,
        "ok": None
        if check_result.status is CheckStatus.DISABLED
        else check_result.status is CheckStatus.OK,
        "detail": check_result.detail,
        "mend": check_result.remedy,
    }
