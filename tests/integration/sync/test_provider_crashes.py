"""A sync with Google or Microsoft is killed before and after its requests."""

import itertools
import os
import signal
from contextlib import closing
from copy import replace
from datetime import date, timedelta
from functools import partial

import pytest

from support.devices import SyncDevice
from support.google_server import FakeGoogle
from support.graph_server import FakeGraph
from tactful.calendar_store.models import EditScope, EventDraft, ItemRef
from tactful.calendar_store.queries.details import load_details
from tactful.calendar_store.queries.reader import CalendarReader

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
on_providers = pytest.mark.parametrize("server_class", [FakeGoogle, FakeGraph])

FIRST_DAY = date(2027, 3, 1)
# `make fuzz` kills a sync at every step. Otherwise a sample of the steps is tested.
IS_EXHAUSTIVE = "TACT_KILL_ALL_STEPS" in os.environ


def create_collections(server):
    for name in ("Work", "Other"):
        server.create_calendar(name)
    for name in ("Tasks", "Errands"):
        server.create_task_list(name)


def add_todo(device, title):
    draft = EventDraft(title=title, notes="Notes", is_todo=True, start=FIRST_DAY, calendar="Tasks")
    return device.editor.add_item(draft).uid


def make_occurrence_ref(uid, day):
    return ItemRef("Work", uid, f"2027-03-{day:02}T10:00:00")


def move_occurrence(device, uid, day):
    ref = make_occurrence_ref(uid, day)
    draft = device.get_draft(uid, ref.recurrence_id)
    shift = timedelta(hours=2)
    draft = replace(draft, title="Shifted", start=draft.start + shift, end=draft.end + shift)
    device.editor.edit_item(ref, draft, EditScope.THIS)


def list_steps(server):
    return [
        step["displayName"]
        for task in server.list_tasks()
        for step in task.get("checklistItems", ())
    ]


def prepare_creations(device, _server):
    device.add_event("New")
    add_todo(device, "New")


def prepare_events(device, _server):
    edited_uid, deleted_uid, moved_uid = map(device.add_event, ("Edited", "Deleted", "Moved"))
    device.run_sync()
    device.edit_event(edited_uid, location="Hall")
    device.delete_events(deleted_uid)
    device.edit_event(moved_uid, calendar="Other")
    for _ in range(2):
        device.add_event("Identical")


def prepare_series(device, _server):
    old_uid = device.add_event("Old", rrule="FREQ=WEEKLY;COUNT=5")
    move_occurrence(device, old_uid, 9)
    device.editor.delete_item(make_occurrence_ref(old_uid, 16), EditScope.THIS)
    device.run_sync()
    device.edit_following(old_uid, make_occurrence_ref(old_uid, 23).recurrence_id, title="Later")
    new_uid = device.add_event("New", rrule="FREQ=DAILY;COUNT=4")
    move_occurrence(device, new_uid, 3)
    device.editor.delete_item(make_occurrence_ref(new_uid, 4), EditScope.THIS)


def prepare_undo(device, _server):
    series_uid = device.add_event("Series", rrule="FREQ=WEEKLY;COUNT=3")
    single_uid = device.add_event("Single")
    device.run_sync()
    device.editor.delete_item(make_occurrence_ref(series_uid, 9), EditScope.THIS)
    device.delete_events(single_uid)
    device.run_sync()
    for _ in range(2):
        device.editor.undo_change()


def prepare_todos(device, server):
    edited_uid, deleted_uid, moved_uid = (
        add_todo(device, title) for title in ("Edited", "Deleted", "Moved")
    )
    device.run_sync()
    if isinstance(server, FakeGraph):
        steps = [{"id": str(index), "displayName": name} for index, name in enumerate("aab")]
        (task,) = [task for task in server.list_tasks() if task["title"] == "Moved"]
        server.edit_task(task["id"], checklistItems=steps)
    device.edit_event(edited_uid, notes="New notes")
    device.delete_events(deleted_uid)
    device.edit_event(moved_uid, calendar="Errands")
    for _ in range(2):
        add_todo(device, "Identical")


def list_rows(device):
    """Return the calendar and the content of each occurrence and to-do."""
    with closing(CalendarReader(device.config.database_path, device.clock)) as reader:
        refs = [occurrence.ref for occurrence in reader.list_occurrences_on_days(FIRST_DAY, 60)]
        drafts = [load_details(reader, ref).draft for ref in refs]
    assert len({(ref.calendar, ref.uid) for ref in refs}) == len(device.list_uids())
    return sorted(
        (draft.calendar, draft.title, str(draft.start), draft.location, draft.notes)
        for draft in drafts
    )


def is_creation(request):
    return request.method == "POST"


def is_write(request):
    return request.method != "GET"


def kill_sync(device, server, step_index, is_counted=bool, job=SyncDevice.try_sync):
    """Run `job` in a child process. Return whether it reached `step_index` and was killed.

    Each request for which `is_counted` holds has two steps: before and after the server applies it.
    """
    step_counter = itertools.count()
    read_descriptor, write_descriptor = os.pipe()

    def is_killed_at_step(request):
        if not is_counted(request) or next(step_counter) != step_index:
            return False
        os.kill(child_pid, signal.SIGKILL)
        return True

    def handle_request(request):
        if is_killed_at_step(request):
            return None
        response = server.forward_request(request)
        return None if is_killed_at_step(request) else response

    server.handler = handle_request
    device.close()  # An SQLite connection must not cross a fork.
    child_pid = os.fork()
    if child_pid == 0:
        try:
            os.read(read_descriptor, 1)  # until the parent has assigned `child_pid`
            job(device)
        finally:
            os._exit(0)
    os.write(write_descriptor, b"\n")
    _, wait_status = os.waitpid(child_pid, 0)
    os.close(read_descriptor)
    os.close(write_descriptor)
    server.handler = server.forward_request
    return os.WIFSIGNALED(wait_status)


def check_crash(directory, server_class, prepare_changes, step_index, is_counted=bool):
    """Check that a sync that is killed at `step_index` loses and duplicates nothing."""
    with (
        server_class() as server,
        closing(SyncDevice(directory / f"laptop{step_index}")) as device,
        closing(SyncDevice(directory / f"desktop{step_index}")) as second_device,
    ):
        create_collections(server)
        device.add_source(server)
        prepare_changes(device, server)
        expected_rows, expected_steps = list_rows(device), list_steps(server)
        is_killed = kill_sync(device, server, step_index, is_counted)
        device.run_sync()
        server.requests.clear()
        device.run_sync()
        assert server.list_writes() == [], step_index
        second_device.add_source(server)
        assert list_rows(device) == list_rows(second_device) == expected_rows, step_index
        assert list_steps(server) == expected_steps, step_index
        assert not second_device.find_files_containing("CREATION-ID"), step_index
        return is_killed


@on_providers
def test_sync_duplicates_nothing_when_killed_after_creation(tmp_path, server_class):
    for step_index in (1, 3):
        assert check_crash(tmp_path, server_class, prepare_creations, step_index, is_creation)


@pytest.mark.servers
@on_providers
@pytest.mark.parametrize(
    "prepare_changes", [prepare_events, prepare_series, prepare_undo, prepare_todos]
)
def test_sync_loses_nothing_when_killed_at_any_request(tmp_path, server_class, prepare_changes):
    # The sample is the lost response to each write.
    step_indexes = itertools.count() if IS_EXHAUSTIVE else itertools.count(1, 2)
    is_counted = bool if IS_EXHAUSTIVE else is_write
    for step_index in step_indexes:
        if not check_crash(tmp_path, server_class, prepare_changes, step_index, is_counted):
            break
    assert step_index > 3


@pytest.mark.servers
@on_providers
def test_first_sync_completes_when_killed_at_any_request(tmp_path, server_class):
    with server_class() as server, closing(SyncDevice(tmp_path / "laptop")) as device:
        create_collections(server)
        device.add_source(server)
        prepare_series(device, server)
        prepare_todos(device, server)
        device.run_sync()
        for step_index in itertools.count(step=1 if IS_EXHAUSTIVE else 7):
            with closing(SyncDevice(tmp_path / f"desktop{step_index}")) as new_device:
                job = partial(SyncDevice.add_source, server=server)
                is_killed = kill_sync(new_device, server, step_index, job=job)
                if new_device.execute_sql("SELECT id FROM source"):
                    new_device.run_sync()
                else:
                    new_device.add_source(server)
                assert list_rows(new_device) == list_rows(device), step_index
            if not is_killed:
                break


@on_providers
def test_lost_response_does_not_duplicate_task_that_was_renamed(tmp_path, server_class):
    with server_class() as server, closing(SyncDevice(tmp_path)) as device:
        create_collections(server)
        device.add_source(server)
        uid = add_todo(device, "Pay")
        assert kill_sync(device, server, 1, is_creation)
        (task,) = server.list_tasks()
        server.edit_task(task["id"], title="Pay rent")
        device.run_sync()
        assert (device.list_uids(), device.get_draft(uid).title) == ([uid], "Pay rent")
        (task,) = server.list_tasks()
        assert (task.get("notes") or task["body"]["content"]) == "Notes"


@on_providers
def test_periodic_sync_polls_task_lists_once_per_interval(tmp_path, server_class):
    with server_class() as server, closing(SyncDevice(tmp_path)) as device:
        create_collections(server)
        device.add_source(server)
        request_counts = []
        for _ in range(3):
            server.requests.clear()
            device.clock.advance_time(minutes=5)
            device.run_sync(is_periodic=True)
            request_counts.append(len(server.requests))
        assert request_counts == [3, 3, 6]
