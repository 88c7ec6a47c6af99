"""Short descriptions of sync status, for the header and the sync dialog."""

from collections.abc import Sequence
from datetime import date

from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.sync.status import SourceState, SourceStatus

_PROBLEM_LABELS = frozendict(
    {
        SourceState.FAILED: "sync failed",
        SourceState.SIGNED_OUT: "signed out",
        SourceState.OFFLINE: "offline",
        SourceState.RATE_LIMITED: "sync is waiting",
    }
)


def format_sync_badge(
    sources: Sequence[SourceStatus], formatter: DateFormatter, today: date
) -> str:
    """Return the most urgent status of `sources`, or else the oldest successful sync."""
    if not sources:
        return ""
    if any(source.confirmations for source in sources):
        return "sync has a question"
    conflict_count = sum(source.conflict_count for source in sources)
    if conflict_count:
        return f"{conflict_count:,} in conflict"
    urgent_sources = [
        *(source for source in sources if source.state is SourceState.SYNCING),
        *(source for source in sources if source.state in _PROBLEM_LABELS),
    ]
    source = urgent_sources[0] if urgent_sources else min(sources, key=_get_success_timestamp)
    return format_source_state(source, formatter, today)


def _get_success_timestamp(source: SourceStatus) -> float:
    return source.last_success.timestamp() if source.last_success else 0


def format_source_state(source: SourceStatus, formatter: DateFormatter, today: date) -> str:
    """Return a text such as "offline, 2 unsent, synced 09:15"."""
    if source.state is SourceState.SYNCING:
        if source.progress is None:
            return "syncing"
        done_count, total_count = source.progress
        return f"syncing {done_count:,} of {total_count:,}"
    parts = []
    if source.state in _PROBLEM_LABELS:
        parts.append(_PROBLEM_LABELS[source.state])
    if source.unsent_count:
        parts.append(f"{source.unsent_count:,} unsent")
    if source.last_success is None:
        parts.append("never synced")
    elif source.last_success.date() == today:
        parts.append(f"synced {formatter.format_time(source.last_success)}")
    else:
        parts.append(f"synced {formatter.format_date(source.last_success)}")
    return ", ".join(parts)
