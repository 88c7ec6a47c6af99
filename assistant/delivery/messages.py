"""Formats deliveries as channel messages."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from tactful.assistant.models import AlertKind, ChannelMessage, Delivery
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.queries.meetings import has_call_at
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import UNTITLED, sanitize_text
lazy from tactful.calendar_store.phrases.formatter import format_duration

_MAX_SEPARATE_NOTIFICATIONS = 3
_MAX_SUMMARY_HEADINGS = 4
_HEADING_PREFIXES = frozendict(
    {
        AlertKind.INVITATION: "Invitation: ",
        AlertKind.MOVED: "Moved: ",
        AlertKind.CANCELLED: "Cancelled: ",
        AlertKind.OVERLAP: "Overlap: ",
        AlertKind.TODO_DUE: "To do: ",
    }
)


def build_messages(
    deliveries: Sequence[Delivery], now: datetime, formatter: DateFormatter
) -> list[tuple[ChannelMessage, list[int]]]:
    """Return each message with the IDs of the deliveries that it displays.

    Many notifications become one summary. An interruption always has its own message.
    """
    messages = []
    notifications = [delivery for delivery in deliveries if not delivery.is_interrupting]
    if len(notifications) > _MAX_SEPARATE_NOTIFICATIONS:
        summarized_ids = [delivery.id for delivery in notifications]
        messages.append((_build_summary(notifications), summarized_ids))
        deliveries = [delivery for delivery in deliveries if delivery.is_interrupting]
    for delivery in deliveries:
        messages.append((build_message(delivery, now, formatter), [delivery.id]))
    return messages


def build_message(delivery: Delivery, now: datetime, formatter: DateFormatter) -> ChannelMessage:
    body = _format_start(delivery.start, now, formatter)
    detail_text = sanitize_text(delivery.detail)
    if detail_text:
        body += (
            f" · with {detail_text}" if delivery.kind == AlertKind.OVERLAP else f" · {detail_text}"
        )
    return ChannelMessage(
        delivery_id=delivery.id,
        title=format_heading(delivery),
        body=body,
        is_interruption=delivery.is_interrupting,
    )


def is_call_reminder(delivery: Delivery, reader: CalendarReader) -> bool:
    is_reminder = delivery.kind is AlertKind.EVENT_REMINDER
    return is_reminder and has_call_at(reader, delivery.ref, delivery.start)


def add_join_arguments(
    message: ChannelMessage, delivery: Delivery, reader: CalendarReader
) -> ChannelMessage:
    """Let a channel offer to join the call, if `delivery` is the reminder of one."""
    ref = delivery.ref
    if not is_call_reminder(delivery, reader):
        return message
    options = (f"--calendar={ref.calendar}", f"--on={delivery.start.isoformat()}")
    return message._replace(join_arguments=("join", *options, "--", ref.uid))


def build_failure_message(error: Exception) -> ChannelMessage:
    """Report `error` on a channel, since a service's log is read only after a missed reminder."""
    body = str(error) if isinstance(error, TactError) else "See its log for the cause."
    return ChannelMessage(
        title="Tactful's reminders need attention", body=body, is_interruption=True
    )


def format_heading(delivery: Delivery) -> str:
    return _HEADING_PREFIXES.get(delivery.kind, "") + (sanitize_text(delivery.title) or UNTITLED)


def _format_start(start: date, now: datetime, formatter: DateFormatter) -> str:
    if not isinstance(start, datetime):
        return "today" if start == now.date() else formatter.format_date(start)
    if start.date() != now.date():
        return formatter.format_datetime(start)
    offset_minutes = round((start.timestamp() - now.timestamp()) / 60)
    return f"{formatter.format_time(start)}, {_format_offset(offset_minutes)}"


def _format_offset(offset_minutes: int) -> str:
    if offset_minutes == 0:
        return "now"
    duration_text = format_duration(timedelta(minutes=abs(offset_minutes)))
    return f"in {duration_text}" if offset_minutes > 0 else f"{duration_text} ago"


def _build_summary(deliveries: Sequence[Delivery]) -> ChannelMessage:
    newest_deliveries = reversed(deliveries[-_MAX_SUMMARY_HEADINGS:])
    body = ", ".join(map(format_heading, newest_deliveries))
    omitted_count = len(deliveries) - _MAX_SUMMARY_HEADINGS
    if omitted_count > 0:
        body += f" and {omitted_count} more"
    return ChannelMessage(
        title=f"{len(deliveries)} reminders are in the inbox", body=body, is_interruption=False
    )
