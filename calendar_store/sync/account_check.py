"""Tests a Google or Microsoft account with round trips in scratch collections, without guests.

Two temporary databases act as two devices. After each edit on the first, both sync, and both must
show the same occurrences. The user's own database and calendars are not touched.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from copy import replace
from datetime import datetime, time, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from uuid import uuid4
from zoneinfo import ZoneInfo

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import EditScope, EventDraft
from tactful.calendar_store.sync.backends.api_client import ApiClient, ApiError
from tactful.calendar_store.sync.backends.google.backend import get_tasks_url
from tactful.calendar_store.sync.backends.registry import open_backend
from tactful.calendar_store.sync.backends.tokens import create_token_provider
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.scratch_device import WEEK_COUNT, ScratchDevice
from tactful.calendar_store.sync.state import SourceKind, SyncSource
from tactful.calendar_store.text import quote_text

_ZONE_NAME = "Europe/Berlin"

type _Edits = list[tuple[str, Callable[[], object]]]


class CheckStep(NamedTuple):
    """The outcome of one step. `error` is empty if it passed or was skipped."""

    description: str
    error: str = ""
    skip_reason: str = ""


class _ScratchCollection(NamedTuple):
    """How to create a calendar or a task list, and what to do in it."""

    noun: str
    api_url: str
    path: str
    name_field: str
    list_edits: Callable[[ScratchDevice], _Edits]
    is_optional: bool = False


class _FeatureUnavailableError(TactError):
    """The account lacks an optional feature, or the permission for it."""


def check_account(
    config: SyncConfig, source: SyncSource, on_step: Callable[[CheckStep], object]
) -> None:
    """Call `on_step` after each step. The first failure in a collection ends its round trips."""
    # The lock keeps a background sync from adding a scratch collection to the user's database.
    with config.acquire_lock():
        for collection in _list_scratch_collections(source):
            _check_collection(config, source, collection, on_step)
    with _report_step("Query your free/busy times", on_step):
        _query_own_busy_times(config, source)


def _list_scratch_collections(source: SyncSource) -> list[_ScratchCollection]:
    calendar_resource = (source.address, "me/calendars", "name")
    list_resource = (source.address, "me/todo/lists", "displayName")
    if source.kind is SourceKind.GOOGLE:
        calendar_resource = (source.address, "calendars", "summary")
        list_resource = (get_tasks_url(source.address), "users/@me/lists", "title")
    return [
        _ScratchCollection("calendar", *calendar_resource, _list_event_edits),
        _ScratchCollection("task list", *list_resource, _list_todo_edits, is_optional=True),
    ]


def _check_collection(
    config: SyncConfig,
    source: SyncSource,
    collection: _ScratchCollection,
    on_step: Callable[[CheckStep], object],
) -> None:
    name = f"Tactful check {uuid4().hex[:8]}"
    segments = collection.path.split("/")
    get_token = create_token_provider(config, source)
    with closing(ApiClient(collection.api_url, get_token, config)) as client:
        url = ""
        with _report_step(f"Create a scratch {collection.noun}", on_step):
            try:
                body = {collection.name_field: name}
                resource = client.send_request("POST", client.make_url(*segments), body=body)
            except TactError as error:
                if collection.is_optional:
                    raise _FeatureUnavailableError(str(error)) from None
                raise
            url = client.make_url(*segments, str(resource["id"]))
        if not url:
            return
        try:
            _run_round_trips(config, source, name, collection.list_edits, on_step)
        finally:
            with _report_step(f"Delete the scratch {collection.noun} {quote_text(name)}", on_step):
                client.send_request("DELETE", url)


def _query_own_busy_times(config: SyncConfig, source: SyncSource) -> None:
    start = config.clock()
    addresses = source.own_addresses[:1]
    with closing(open_backend(config, source, [])) as backend:
        try:
            periods_by_address = backend.query_busy_times(addresses, start, start + timedelta(7))
        except ApiError as error:
            raise _FeatureUnavailableError(str(error)) from None
    if not periods_by_address:
        raise _FeatureUnavailableError("The provider has no free/busy data for this account.")


@contextmanager
def _report_step(description: str, on_step: Callable[[CheckStep], object]) -> Iterator[None]:
    try:
        yield
    except _FeatureUnavailableError as error:
        on_step(CheckStep(description, skip_reason=str(error)))
    except (TactError, OSError) as error:
        on_step(CheckStep(description, str(error)))
    except Exception as error:  # The report must also cover a response that the code mishandles.
        on_step(CheckStep(description, f"Unexpected {type(error).__name__}: {error}"))
    else:
        on_step(CheckStep(description))


def _run_round_trips(
    config: SyncConfig,
    source: SyncSource,
    name: str,
    list_edits: Callable[[ScratchDevice], _Edits],
    on_step: Callable[[CheckStep], object],
) -> None:
    with TemporaryDirectory(prefix="tact-") as directory, ExitStack() as exit_stack:
        sender, receiver = (
            ScratchDevice(
                replace(config, database_path=Path(directory, stem)), source, name, exit_stack
            )
            for stem in ("sender.db", "receiver.db")
        )
        for description, apply_edit in list_edits(sender):
            has_passed = False
            with _report_step(description, on_step):
                apply_edit()
                expected_rows = sender.list_rows()
                for device in (sender, receiver):
                    device.run_sync()
                    _compare_rows(expected_rows, device.list_rows())
                has_passed = True
            if not has_passed:
                return


def _list_event_edits(device: ScratchDevice) -> _Edits:
    start = datetime.combine(device.first_day, time(9), ZoneInfo(_ZONE_NAME))
    hour = timedelta(hours=1)
    single = EventDraft(
        title="Single",
        start=start,
        end=start + hour,
        location="Café; room 1",
        notes="First line\nSecond line",
        alarms=(timedelta(minutes=25),),
    )
    series = replace(single, title="Series", rrule=f"FREQ=WEEKLY;COUNT={WEEK_COUNT}")
    all_day = replace(single, title="All day", start=start.date(), end=start.date() + timedelta(2))
    moved_start = start + timedelta(weeks=1) + hour
    moved_times = {"start": moved_start, "end": moved_start + hour}
    edit_event = device.edit_event
    return [
        ("List the scratch calendar", lambda: None),
        ("Create an event", lambda: device.editor.add_item(single)),
        ("Change its place", lambda: edit_event("Single", 0, EditScope.ALL, location="Hall")),
        ("Create an all-day event", lambda: device.editor.add_item(all_day)),
        ("Create a series across a clock change", lambda: device.editor.add_item(series)),
        ("Move one occurrence", lambda: edit_event("Series", 1, EditScope.THIS, **moved_times)),
        ("Delete one occurrence", lambda: device.delete_event("Series", 2, EditScope.THIS)),
        ("Split the series", lambda: edit_event("Series", 4, EditScope.FOLLOWING, title="Later")),
        ("Delete an event", lambda: device.delete_event("Single", 0, EditScope.ALL)),
        ("Undo the deletion", device.editor.undo_change),
    ]


def _list_todo_edits(device: ScratchDevice) -> _Edits:
    todo = EventDraft(
        title="To-do", is_todo=True, start=device.first_day, notes="First line\nSecond line"
    )
    changed_todo = replace(todo, title="Changed", start=device.first_day + timedelta(1), notes="")
    editor = device.editor
    return [
        ("List the scratch task list", lambda: None),
        ("Create a to-do", lambda: editor.add_item(todo)),
        ("Change the to-do", lambda: editor.edit_item(device.get_todo_ref(), changed_todo)),
        ("Complete the to-do", lambda: editor.set_todo_completed(device.get_todo_ref())),
        ("Delete the to-do", lambda: editor.delete_item(device.get_todo_ref())),
    ]


def _compare_rows(expected_rows: list[str], actual_rows: list[str]) -> None:
    if expected_rows != actual_rows:
        missing_row = next((row for row in expected_rows if row not in actual_rows), "nothing")
        extra_row = next((row for row in actual_rows if row not in expected_rows), "nothing")
        raise TactError(
            f"Expected {len(expected_rows)} rows, got {len(actual_rows)}. "
            f"Missing: {missing_row}. Unexpected: {extra_row}."
        )
