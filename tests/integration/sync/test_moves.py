"""Moves between calendars and series splits neither lose nor duplicate an item."""

import pytest

from support.devices import make_event_ics, put_events
from support.servers import HttpResponse, VdirRoot
from tactful.calendar_store.sync.accounts import add_subscription
from tactful.calendar_store.sync.conflicts import ConflictResolution
from tactful.calendar_store.sync.service import sync_sources

THIRD_RECURRENCE_ID = "2027-03-04T10:00:00"


@pytest.fixture
def other_calendar(radicale, proxy, device):
    calendar = radicale.create_calendar("Other")
    device.run_sync()
    proxy.requests.clear()
    return calendar


@pytest.fixture
def series_calendar(vdir_calendar, device):
    vdir_calendar.put_file("series.ics", make_event_ics("series", "RRULE:FREQ=DAILY;COUNT=5"))
    device.run_sync()
    return vdir_calendar


def reject_methods(proxy, radicale, status, *methods):
    proxy.handler = lambda request: (
        HttpResponse(status) if request.method in methods else radicale.forward_request(request)
    )


def list_write_methods(proxy):
    methods = [request.method for request in proxy.requests]
    return [method for method in methods if method in ("PUT", "DELETE", "MOVE")]


def test_move_is_one_request_and_merges_remote_edit(
    proxy, radicale_calendar, other_calendar, device
):
    device.edit_event("a", calendar="Other")
    radicale_calendar.replace_text("a", "SUMMARY:a", "SUMMARY:Remote")
    device.run_sync()
    assert list_write_methods(proxy) == ["MOVE"]
    assert (radicale_calendar.list_titles(), other_calendar.list_titles()) == (["b"], ["Remote"])
    assert (device.get_draft("a").calendar, device.get_draft("a").title) == ("Other", "Remote")


def test_dry_run_plans_move_without_sending_it(proxy, other_calendar, device):
    device.edit_event("a", calendar="Other")
    assert device.run_sync(is_dry_run=True) == ["add there", "delete there"]
    assert list_write_methods(proxy) == []


def test_move_keeps_local_edit_when_response_is_lost(proxy, radicale, other_calendar, device):
    proxy.handler = radicale.make_proxy_handler(
        lambda request, response: None if request.method == "MOVE" else response
    )
    device.edit_event("a", calendar="Other", title="Local")
    device.run_sync()
    assert other_calendar.list_titles() == ["Local"]
    assert device.list_uids() == ["a", "b"]
    assert device.list_conflicts() == []


@pytest.mark.parametrize("move_status", [405, 502])
def test_move_keeps_original_until_copy_is_stored(
    proxy, radicale, radicale_calendar, other_calendar, device, move_status
):
    reject_methods(proxy, radicale, 403, "MOVE", "PUT")
    device.edit_event("a", calendar="Other")
    assert device.try_sync().push_errors
    assert radicale_calendar.list_titles() == ["a", "b"]

    reject_methods(proxy, radicale, move_status, "MOVE")
    proxy.requests.clear()
    device.run_sync()

    assert list_write_methods(proxy) == ["MOVE", "PUT", "DELETE"]
    assert (radicale_calendar.list_titles(), other_calendar.list_titles()) == (["b"], ["a"])


def test_pull_merges_remote_edit_into_locally_moved_item(vdir, vdir_calendar, device):
    destination = vdir.create_calendar("Other")
    device.run_sync()
    device.edit_event("a", calendar="Other", location="Hall")
    vdir_calendar.replace_text("a", "SUMMARY:a", "SUMMARY:Remote")
    device.run_sync()
    assert (vdir_calendar.list_titles(), destination.list_titles()) == (["b"], ["Remote"])
    assert "LOCATION:Hall" in destination.get_text("a")
    assert device.list_uids() == ["a", "b"]


def test_pull_reports_conflict_of_locally_moved_item(vdir, vdir_calendar, device):
    destination = vdir.create_calendar("Other")
    device.run_sync()
    device.edit_event("a", calendar="Other", title="Local")
    vdir_calendar.replace_text("a", "SUMMARY:a", "SUMMARY:Remote")
    device.run_sync()
    assert [conflict.uid for conflict in device.list_conflicts()] == ["a"]
    assert destination.list_titles() == []
    assert device.list_uids() == ["a", "b"]


def test_pull_applies_remote_move_to_locally_edited_item(vdir, vdir_calendar, device):
    destination = vdir.create_calendar("Other")
    put_events(destination, "a")
    vdir_calendar.delete_file("a.ics")
    device.edit_event("a", title="Local")
    device.run_sync()
    assert (vdir_calendar.list_titles(), destination.list_titles()) == (["b"], ["Local"])
    assert device.get_draft("a").calendar == "Other"


def test_move_to_other_source_completes_in_one_sync(tmp_path, vdir_calendar, device):
    second_root = VdirRoot(tmp_path / "second")
    destination = second_root.create_calendar("Other")
    add_subscription(device.config, str(second_root.directory), "second")
    device.edit_event("a", calendar="Other")
    sync_results = sync_sources(device.config)
    assert [step.action for sync_result in sync_results for step in sync_result.steps] == [
        "delete there",
        "add there",
    ]
    assert (vdir_calendar.list_titles(), destination.list_titles()) == (["b"], ["a"])


@pytest.mark.parametrize("is_moved", [True, False])
def test_local_edit_follows_remote_move_to_other_source(tmp_path, vdir_calendar, device, is_moved):
    second_root = VdirRoot(tmp_path / "second")
    destination = second_root.create_calendar("Other")
    add_subscription(device.config, str(second_root.directory), "second")
    device.edit_event("a", title="Edited")
    put_events(destination, "a" if is_moved else "x")
    vdir_calendar.delete_file("a.ics")
    for _ in range(2):
        assert not any(result.has_failed for result in sync_sources(device.config))
    expected_titles = (["b"], ["Edited"]) if is_moved else (["Edited", "b"], ["x"])
    assert (vdir_calendar.list_titles(), destination.list_titles()) == expected_titles


def test_push_keeps_whole_series_when_later_part_is_rejected(
    proxy, radicale, radicale_calendar, device
):
    radicale_calendar.put_file("series.ics", make_event_ics("series", "RRULE:FREQ=DAILY;COUNT=5"))
    device.run_sync()
    device.edit_following("series", THIRD_RECURRENCE_ID, title="Later")
    proxy.handler = lambda request: (
        HttpResponse(403) if b"Later" in request.body else radicale.forward_request(request)
    )
    assert device.try_sync().push_errors
    assert "COUNT=5" in radicale_calendar.get_text("series")


@pytest.mark.parametrize(
    ("resolution", "expected_titles"),
    [
        (ConflictResolution.KEEP_LOCAL, ["Later", "a", "b", "series"]),
        (ConflictResolution.KEEP_REMOTE, ["a", "b", "series"]),
    ],
)
def test_resolution_applies_to_both_parts_of_split_series(
    series_calendar, device, resolution, expected_titles
):
    device.edit_following("series", THIRD_RECURRENCE_ID, title="Later")
    series_calendar.replace_text("series", "COUNT=5", "COUNT=9")
    device.run_sync()
    assert series_calendar.list_titles() == ["a", "b", "series"]
    device.resolve_conflicts(resolution)
    device.run_sync()
    assert series_calendar.list_titles() == expected_titles


@pytest.mark.parametrize(
    ("start_hour", "origin_line"),
    [
        (12, "X-TACTFUL-SPLIT-FROM;X-SPLIT-TIME=20270304T100000:series"),
        (12, "SUMMARY:series"),
        (10, "SUMMARY:Renamed"),
    ],
)
def test_resolution_deletes_remote_later_part_when_local_series_is_kept(
    series_calendar, device, start_hour, origin_line
):
    series_calendar.replace_text("series", "COUNT=5", "COUNT=2")
    later_lines = [
        f"DTSTART:20270304T{start_hour}0000Z",
        "DTEND:20270304T130000Z",
        "RRULE:FREQ=DAILY;COUNT=3",
    ]
    later_ics = make_event_ics("later", *later_lines, origin_line)
    series_calendar.put_file("later.ics", later_ics)
    device.edit_event("series", rrule="FREQ=DAILY;COUNT=9")
    device.run_sync()
    device.resolve_conflicts(ConflictResolution.KEEP_LOCAL)
    device.run_sync()
    assert series_calendar.list_titles() == ["a", "b", "series"]


def test_pull_merges_remote_edit_into_unsent_later_part(series_calendar, device):
    later_uid = device.edit_following("series", THIRD_RECURRENCE_ID, title="Later")
    series_calendar.replace_text("series", "SUMMARY:series", "SUMMARY:series\r\nLOCATION:Hall")
    device.run_sync()
    assert "LOCATION:Hall" in series_calendar.get_text(later_uid)
    assert series_calendar.list_titles() == ["Later", "a", "b", "series"]
