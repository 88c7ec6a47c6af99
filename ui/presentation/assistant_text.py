"""The text output of the assistant's commands."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.text import UNTITLED
lazy from tactful.assistant.delivery.forecasts.store import StoredForecast
lazy from tactful.assistant.delivery.messages import format_heading
lazy from tactful.assistant.models import ChannelMessage, Delivery, ForegroundInterval
lazy from tactful.assistant.prediction.insight_models import Insight
lazy from tactful.assistant.profile.sentences import format_experience
lazy from tactful.assistant.system.diagnostics import CheckResult, CheckStatus
lazy from tactful.profiling import Experience


def format_reminder_row(forecast: StoredForecast, formatter: DateFormatter) -> list[str]:
    occurrence = forecast.reminder.occurrence
    start_text = formatter.format_datetime(occurrence.start)
    return [
        formatter.format_datetime(forecast.reminder.due),
        forecast.modality,
        f"{occurrence.title or UNTITLED} ({start_text}) · {forecast.reason}",
    ]


def format_delivery_row(delivery: Delivery, formatter: DateFormatter) -> list[str]:
    return [
        str(delivery.id),
        formatter.format_datetime(delivery.due),
        delivery.modality,
        delivery.feedback or delivery.status,
        f"{format_heading(delivery)} · {delivery.reason}",
    ]


def format_channel_message(message: ChannelMessage) -> str:
    label = "Interruption" if message.is_interruption else "Notification"
    command_hint = f" ({message.feedback_command})" if message.feedback_command else ""
    return f"{label}: {message.single_line}{command_hint}"


def format_quiet_time(end_timestamp: float, formatter: DateFormatter) -> str:
    now = formatter.clock()
    if end_timestamp <= now.timestamp():
        return "Quiet is off."
    end = datetime.fromtimestamp(end_timestamp, now.tzinfo)
    return f"Quiet until {formatter.format_datetime(end)}."


def format_experience_row(experience: Experience, formatter: DateFormatter) -> list[str]:
    local_time = experience.date.astimezone(formatter.clock().tzinfo)
    return [formatter.format_datetime(local_time), format_experience(experience)]


def format_interval_row(interval: ForegroundInterval, formatter: DateFormatter) -> list[str]:
    start = datetime.fromtimestamp(interval.started_at, formatter.clock().tzinfo)
    return [
        formatter.format_datetime(start),
        f"{round(interval.duration_seconds)} s",
        interval.program,
    ]


def format_insights(insights: Iterable[Insight]) -> Iterator[str]:
    """Yield three lines per insight, with an empty line between insights."""
    for index, insight in enumerate(insights):
        if index > 0:
            yield ""
        yield insight.summary
        yield f"  {insight.evidence}"
        yield f"  {insight.advice}"


def format_check_row(check_result: CheckResult) -> list[str]:
    status_labels = {CheckStatus.OK: "ok", CheckStatus.FAILED: "FAIL", CheckStatus.DISABLED: "off"}
    return [
        status_labels[check_result.status],
        check_result.subject,
        f"{check_result.detail} {check_result.remedy}",
    ]
