"""Decides when to poll the task lists of a provider, whose task API is separate and optional."""

from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemKind
from tactful.calendar_store.sync.engine.run_context import RunContext
from tactful.calendar_store.sync.links import RemoteCollection

_POLL_INTERVAL_SECONDS = 900


def list_task_lists(context: RunContext) -> tuple[list[RemoteCollection], bool]:
    """Return the source's task lists, and whether this sync includes them."""
    if not context.capabilities.default_api_url:
        return [], False
    links = context.repository.links.list_links(context.source.id)
    linked_lists = [
        link.collection for link in links if link.collection.item_kinds == (ItemKind.TODO,)
    ]
    if linked_lists:
        is_due = not context.options.is_periodic or _is_due(context, _POLL_INTERVAL_SECONDS)
    else:
        is_due = not links or _is_due(context, SECONDS_PER_DAY)
    if not is_due:
        return linked_lists, False
    try:
        return context.backend.list_task_lists(), True
    except TactError:
        return linked_lists, True  # They are not deleted, and their listings report the error.


def _is_due(context: RunContext, interval_seconds: int) -> bool:
    """Return whether this is the first sync of its interval, or the last one reported an error."""
    attempt = context.source.last_attempt
    if (
        attempt.failure_kind
        or attempt.item_errors
        or attempt.last_success_at != attempt.finished_at
    ):
        return True
    timestamp = context.config.get_timestamp()
    return attempt.finished_at // interval_seconds != timestamp // interval_seconds
