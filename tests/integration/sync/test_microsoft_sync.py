"""Sync with a fake of Microsoft Graph."""

from contextlib import closing
from copy import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from support.devices import SyncDevice, make_event_ics
from support.graph_calendar import USER_ADDRESS, make_recipient, make_time
from support.servers import HttpResponse
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import (
    Attendee,
    EditScope,
    EventDraft,
    ItemRef,
    ParticipationStatus,
)
from tactful.calendar_store.sync.backends.registry import open_backend
from tactful.calendar_store.sync.state import open_state_repository

BERLIN = "W. Europe Standard Time"
WEEKLY_SERIES = {
    "start": make_time("2027-03-16T09:00:00", BERLIN),
    "end": make_time("2027-03-16T10:00:00", BERLIN),
    "recurrence": {
        "pattern": {"type": "weekly", "interval": 1, "daysOfWeek": ["tuesday"]},
        "range": {"type": "numbered", "startDate": "2027-03-16", "numberOfOccurrences": 4},
    },
}
SECOND_ID, THIRD_ID, FOURTH_ID = (f"2027-{day}T09:00:00" for day in ("03-23", "03-30", "04-06"))
INVITATION = {
    "isOrganizer": False,
    "organizer": make_recipient("boss@example.com"),
    "attendees": [make_recipient("team@example.com", type="optional")],
    "responseStatus": {"response": "notResponded"},
}


@pytest.fixture
def calendar(microsoft):
    return microsoft.create_calendar()


@pytest.fixture
def add_event(microsoft, calendar, device):
    """A function that adds the remote event "a" and the account, and returns the event's id."""

    def add_synced_event(**fields):
        event_id = calendar.add_event("a", **fields)
        device.set_limits(retry_delay_seconds=0)
        assert not device.add_source(microsoft).has_failed
        microsoft.requests.clear()
        return event_id

    return add_synced_event


def edit_occurrence(device, recurrence_id, shift=timedelta(), **fields):
    draft = device.get_draft("a", recurrence_id)
    draft = replace(draft, start=draft.start + shift, end=draft.end + shift, **fields)
    device.editor.edit_item(ItemRef("Work", "a", recurrence_id), draft, EditScope.THIS)


def list_occurrences(calendar, series_id):
    return [
        (occurrence["start"]["dateTime"][5:16], occurrence["subject"])
        for occurrence in calendar.list_occurrences(series_id)
    ]


def assert_converged(device):
    device.run_sync()
    assert device.run_sync() == []
    assert device.get_status().unsent_count == 0
    assert device.list_conflicts() == []


def test_pull_maps_event_fields(add_event, device):
    add_event(
        **INVITATION,
        body={"contentType": "html", "content": "<p>One &amp;\ntwo</p>"},
        isReminderOn=True,
        reminderMinutesBeforeStart=20,
        showAs="oof",
        hasAttachments=True,
        onlineMeeting={"joinUrl": "https://teams.microsoft.com/l/meetup-join/1"},
    )
    draft = device.get_draft("a")
    assert (draft.notes, draft.alarms) == ("One & two", (timedelta(minutes=20),))
    assert [guest.address for guest in draft.attendees] == ["team@example.com", USER_ADDRESS]
    for text in ("EVENT-TYPE:absence", "FILENAME=Plan.pdf", "OPT-PARTICIPANT", "meetup-join/1"):
        assert text in device.get_text("a")


@pytest.mark.parametrize("function_name", ["events", "calendarView"])
def test_idle_sync_makes_one_request_per_collection(microsoft, add_event, device, function_name):
    microsoft.delta_functions = {function_name}
    add_event(**WEEKLY_SERIES)
    assert device.run_sync() == []
    assert len(microsoft.requests) == 2


@pytest.mark.parametrize("function_name", ["events", "calendarView", "none"])
def test_pull_finds_exception_that_leaves_series_etag_unchanged(
    microsoft, calendar, add_event, device, function_name
):
    microsoft.delta_functions = {function_name}
    series_id = add_event(**WEEKLY_SERIES)
    calendar.update_resource(f"{series_id}~2027-03-23", {"subject": "Special"})
    device.run_sync()
    assert device.get_draft("a", SECOND_ID).title == "Special"
    calendar.delete_resource(f"{series_id}~2027-03-30")
    device.run_sync()
    assert "EXDATE" in device.get_text("a")


@pytest.mark.parametrize("function_name", ["events", "none"])
def test_pull_follows_empty_pages(microsoft, calendar, add_event, device, function_name):
    microsoft.delta_functions = {function_name}
    microsoft.has_empty_pages = True
    microsoft.page_size = 20
    event_id = add_event()
    for index in range(30):
        calendar.add_event(f"e{index}")
    device.run_sync()
    calendar.delete_resource(event_id)
    device.run_sync()
    assert set(device.list_uids()) == {f"e{index}" for index in range(30)}


@pytest.mark.parametrize(
    ("pattern", "status"), [("deltatoken", 410), ("deltatoken", 429), ("PATCH", 412), ("GET", 401)]
)
def test_sync_recovers_from_error(microsoft, calendar, add_event, device, pattern, status):
    event_id = add_event()
    calendar.update_resource(event_id, {"location": {"displayName": "Hall"}})
    device.edit_event("a", title="Local")
    microsoft.injected_responses.append((pattern, HttpResponse(status)))
    device.run_sync()
    assert (calendar.list_titles(), device.get_draft("a").location) == (["Local"], "Hall")
    assert not microsoft.injected_responses


def test_sync_keeps_edit_when_write_is_forbidden(microsoft, calendar, add_event, device):
    add_event()
    device.edit_event("a", title="Local")
    microsoft.injected_responses.append(("PATCH", HttpResponse(403)))
    assert "HTTP 403" in device.try_sync().push_errors[0]
    assert_converged(device)
    assert calendar.list_titles() == ["Local"]


def test_push_sends_only_changed_fields(microsoft, add_event, device):
    add_event(**WEEKLY_SERIES, sensitivity="personal", location={"displayName": "Hall"})
    device.edit_event("a", title="New")
    device.run_sync()
    assert microsoft.list_writes() == [("PATCH", {"subject": "New"})]


def test_pull_keeps_properties_that_graph_lacks(calendar, add_event, device):
    add_event()
    uid = device.add_event("New", url="https://example.com/", priority=2)
    device.run_sync()
    calendar.update_resource(list(calendar.resources)[-1], {"subject": "Renamed"})
    device.run_sync()
    draft = device.get_draft(uid)
    assert (draft.title, draft.url, draft.priority) == ("Renamed", "https://example.com/", 2)


def test_create_is_not_repeated_after_lost_response(microsoft, calendar, add_event, device):
    add_event()
    uid = device.add_event("New")

    def drop_post_response(request):
        response = microsoft.forward_request(request)
        return None if request.method == "POST" else response

    microsoft.handler = drop_post_response
    assert device.try_sync().has_failed
    assert_converged(device)
    assert (calendar.list_titles(), set(device.list_uids())) == (["New", "a"], {"a", uid})


def test_occurrence_edits_reach_second_device(microsoft, calendar, add_event, device, tmp_path):
    series_id = add_event(**WEEKLY_SERIES)
    edit_occurrence(device, THIRD_ID, timedelta(days=1), title="Moved")
    device.editor.delete_item(ItemRef("Work", "a", SECOND_ID), EditScope.THIS)
    assert_converged(device)
    assert list_occurrences(calendar, series_id) == [
        ("03-16T08:00", "a"),
        ("03-31T07:00", "Moved"),
        ("04-06T07:00", "a"),
    ]
    with closing(SyncDevice(tmp_path / "desktop")) as second_device:
        second_device.add_source(microsoft)
        assert second_device.get_draft("a", THIRD_ID) == device.get_draft("a", THIRD_ID)
        assert "EXDATE;TZID=Europe/Berlin:20270323T090000" in second_device.get_text("a")


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_series_split_restores_discarded_exceptions(
    microsoft, calendar, add_event, device, is_interrupted
):
    series_id = add_event(**WEEKLY_SERIES)
    calendar.update_resource(f"{series_id}~2027-03-23", {"subject": "Special"})
    calendar.delete_resource(f"{series_id}~2027-03-30")
    device.run_sync()
    device.edit_following("a", FOURTH_ID, title="Later")
    if is_interrupted:
        microsoft.injected_responses.append(("DELETE", HttpResponse(503)))
        assert device.try_sync().has_failed
    assert_converged(device)
    assert list_occurrences(calendar, series_id) == [
        ("03-16T08:00", "a"),
        ("03-23T08:00", "Special"),
    ]
    assert list_occurrences(calendar, list(calendar.resources)[-1]) == [("04-06T07:00", "Later")]


def test_pull_keeps_deleted_occurrence_of_rescheduled_series(calendar, add_event, device):
    series_id = add_event(**WEEKLY_SERIES)
    for hour in (9, 11):
        times = [make_time(f"2027-03-16T{hour:02}:{minute}:00", BERLIN) for minute in (10, 40)]
        calendar.update_resource(series_id, {"start": times[0], "end": times[1]})
        calendar.delete_resource(f"{series_id}~2027-03-23")
        device.run_sync()
    assert "EXDATE;TZID=Europe/Berlin:20270323T111000" in device.get_text("a")


def test_undo_reverts_synced_occurrence_edit(calendar, add_event, device):
    series_id = add_event(**WEEKLY_SERIES)
    expected_occurrences = list_occurrences(calendar, series_id)
    edit_occurrence(device, THIRD_ID, timedelta(hours=2), title="Moved")
    assert_converged(device)
    device.editor.undo_change()
    assert_converged(device)
    assert list_occurrences(calendar, series_id) == expected_occurrences
    assert "RECURRENCE-ID" not in device.get_text("a")


def test_default_reminder_survives_occurrence_edits(calendar, add_event, device):
    add_event()
    uid = device.add_event("New", rrule="FREQ=WEEKLY")
    ref = ItemRef("Work", uid, "2027-03-09T10:00:00")
    for title in ("First", "Second"):
        draft = replace(device.get_draft(uid, ref.recurrence_id), title=title)
        device.editor.edit_item(ref, draft, EditScope.THIS)
        assert_converged(device)
    device.editor.undo_change()
    assert_converged(device)
    occurrence = calendar.list_occurrences(list(calendar.resources)[-1])[1]
    assert (occurrence["subject"], occurrence["isReminderOn"]) == ("First", True)


def test_new_guest_preserves_responses(calendar, add_event, device):
    guest = make_recipient("ann@example.com", type="optional", status={"response": "accepted"})
    event_id = add_event(attendees=[guest])
    attendees = (*device.get_draft("a").attendees, Attendee(address="bob@example.com"))
    device.edit_event("a", attendees=attendees)
    device.run_sync(should_mail_guests=True)
    new_guest = make_recipient("bob@example.com", type="required")
    assert calendar.resources[event_id]["attendees"] == [guest, new_guest]


def test_undo_of_synced_occurrence_deletion_adds_single_event(calendar, add_event, device):
    series_id = add_event(**WEEKLY_SERIES)
    device.editor.delete_item(ItemRef("Work", "a", SECOND_ID), EditScope.THIS)
    device.run_sync()
    device.editor.undo_change()
    assert "2027-03-23" in device.try_sync().notices[0]
    assert_converged(device)
    _, event = map(calendar.get_resource, calendar.resources)
    assert (event["subject"], event["start"]["dateTime"][:16]) == ("a", "2027-03-23T08:00")
    assert len(calendar.list_occurrences(series_id)) == 3


def test_new_event_gets_default_reminder_of_its_calendar(calendar, add_event, device):
    add_event()
    device.execute_sql("UPDATE calendar SET reminder = 2700")
    uid = device.add_event("New")
    assert_converged(device)
    assert list(calendar.resources.values())[-1]["reminderMinutesBeforeStart"] == 45
    calendar.update_resource(list(calendar.resources)[-1], {"subject": "Renamed"})
    device.run_sync()
    assert device.get_draft(uid).alarms == ()


def test_reminder_change_of_own_meeting_needs_no_consent(microsoft, add_event, device):
    add_event(attendees=[make_recipient("ann@example.com")], **WEEKLY_SERIES)
    device.edit_event("a", alarms=(timedelta(minutes=5),))
    assert_converged(device)
    fields = {"isReminderOn": True, "reminderMinutesBeforeStart": 5}
    assert (microsoft.list_writes(), microsoft.mail) == ([("PATCH", fields)], [])


def test_move_preserves_formatting_and_uid(microsoft, calendar, add_event, device, tmp_path):
    other_calendar = microsoft.create_calendar("Other")
    body = {"contentType": "html", "content": "<b>Agenda</b>"}
    location = {"displayName": "Hall", "address": {"city": "Bonn"}}
    add_event(body=body, location=location)
    with closing(SyncDevice(tmp_path / "desktop")) as second_device:
        second_device.add_source(microsoft)
        second_device.edit_event("a", title="Edited")
        device.edit_event("a", calendar="Other")
        assert_converged(device)
        assert_converged(second_device)
    (event,) = other_calendar.resources.values()
    assert (event["subject"], event["body"], event["location"]) == ("Edited", body, location)
    assert calendar.list_titles() == []


def test_move_is_refused_for_meeting_and_attachments(microsoft, calendar, add_event, device):
    other_calendar = microsoft.create_calendar("Other")
    calendar.add_event("b", **INVITATION)
    calendar.add_event("c", hasAttachments=True)
    event_id = add_event()
    device.editor.add_calendar("Local")
    with pytest.raises(TactError, match="cannot move a meeting"):
        device.edit_event("b", calendar="Other")
    with pytest.raises(TactError, match="attachments would be lost"):
        device.edit_event("c", calendar="Local")
    device.edit_event("a", calendar="Other")
    calendar.update_resource(event_id, {"hasAttachments": True})
    assert "would lose its attachments" in device.try_sync().push_errors[0]
    assert (calendar.list_titles(), other_calendar.list_titles()) == (["a", "b", "c"], [])
    device.edit_event("a", calendar="Work")
    assert_converged(device)


def test_unreadable_event_does_not_block_others(calendar, add_event, device):
    add_event()
    calendar.add_event("b", recurrence={"pattern": {"interval": 1}})
    calendar.add_event("c")
    assert len(device.try_sync().item_errors) == 1
    assert device.list_uids() == ["a", "c"]


def test_all_day_series_is_created_with_exceptions(calendar, add_event, device):
    add_event()
    lines = ["DTSTART;VALUE=DATE:20270301", "DTEND;VALUE=DATE:20270302", "RRULE:FREQ=DAILY;COUNT=3"]
    device.import_ics(make_event_ics("b", *lines, "EXDATE;VALUE=DATE:20270302"))
    assert_converged(device)
    occurrences = list_occurrences(calendar, list(calendar.resources)[-1])
    assert occurrences == [("03-01T00:00", "b"), ("03-03T00:00", "b")]


def test_editor_refuses_inexpressible_changes(add_event, device):
    add_event(**WEEKLY_SERIES)
    with pytest.raises(TactError, match=r"past the day of another one \(2027-03-30\)"):
        edit_occurrence(device, SECOND_ID, timedelta(days=8))
    with pytest.raises(TactError, match="one reminder, not 2"):
        device.edit_event("a", alarms=(timedelta(minutes=5), timedelta(hours=1)))
    with pytest.raises(TactError, match="Microsoft repeats daily"):
        device.add_event("New", rrule="FREQ=MONTHLY;BYMONTHDAY=2,16")
    assert device.get_status().unsent_count == 0


def test_meeting_write_waits_for_consent(microsoft, add_event, device):
    add_event(
        attendees=[make_recipient("ann@example.com")], organizer=make_recipient("alias@x.org")
    )
    device.delete_events("a")
    device.add_event("New", attendees=(Attendee(address="bob@example.com"),))
    assert len(device.try_sync().push_errors) == 2
    assert microsoft.list_writes() == []
    device.run_sync(should_mail_guests=True)
    assert microsoft.mail == ["invitation", "cancellation"]


@pytest.mark.parametrize("organizer_lines", [[], ["ORGANIZER:mailto:boss@example.com"]])
def test_imported_meeting_invites_nobody(microsoft, calendar, add_event, device, organizer_lines):
    add_event()
    device.import_ics(make_event_ics("b", *organizer_lines, "ATTENDEE:mailto:ann@example.com"))
    device.run_sync()
    calendar.update_resource(list(calendar.resources)[-1], {"subject": "Renamed"})
    assert_converged(device)
    assert microsoft.mail == []
    assert "ann@example.com" in device.get_text("b")


@pytest.mark.parametrize("recurrence_id", ["", SECOND_ID])
def test_reply_is_sent_once_as_action(microsoft, add_event, device, recurrence_id):
    add_event(**INVITATION, **WEEKLY_SERIES)
    device.editor.reply_to_invitation(
        ItemRef("Work", "a", recurrence_id), ParticipationStatus.ACCEPTED
    )
    assert_converged(device)
    assert microsoft.list_writes() == [("POST", {"sendResponse": True})]
    assert microsoft.mail == ["accept"]
    assert "PARTSTAT=ACCEPTED" in device.get_text("a")


def test_reply_is_sent_for_invitation_to_alias(microsoft, add_event, device):
    device.set_own_address("team@example.com")
    add_event(**INVITATION)
    device.editor.reply_to_invitation(ItemRef("Work", "a"), ParticipationStatus.ACCEPTED)
    assert_converged(device)
    assert microsoft.mail == ["accept"]
    assert "PARTSTAT=ACCEPTED" in device.get_text("a")


def test_call_link_is_added_and_survives_edit_of_notes(calendar, add_event, device):
    add_event()
    device.import_ics(make_event_ics("b", "DESCRIPTION:Old", "X-TACTFUL-CONFERENCE-REQUEST:TRUE"))
    assert_converged(device)
    assert "CONFERENCE-REQUEST" not in device.get_text("b")
    device.edit_event("b", notes=device.get_draft("b").notes.replace("Old", "New <b"))
    assert_converged(device)
    notes = device.get_draft("b").notes
    assert notes.startswith("New <b")
    assert notes.count(list(calendar.resources.values())[-1]["onlineMeeting"]["joinUrl"]) == 1


def test_tasks_sync_in_both_directions(microsoft, add_event, device):
    task_list = microsoft.create_task_list()
    task_id = task_list.create_resource(
        {"title": "Pay", "status": "notStarted", "dueDateTime": make_time("2027-03-04T23:00:00")}
    )
    add_event()
    assert device.get_draft(task_id).start == date(2027, 3, 5)
    device.editor.set_todo_completed(ItemRef("Tasks", task_id), is_completed=True)
    device.run_sync()
    assert microsoft.list_writes() == [("PATCH", {"status": "completed"})]
    due_date = date(2027, 3, 8)
    draft = EventDraft(
        title="Bins", is_todo=True, start=due_date, calendar="Tasks", rrule="FREQ=WEEKLY"
    )
    uid = device.editor.add_item(draft).uid
    device.run_sync()
    device.editor.set_todo_completed(ItemRef("Tasks", uid), is_completed=True)
    assert_converged(device)
    assert list(task_list.resources.values())[-1]["dueDateTime"] == make_time("2027-03-15T00:00:00")


def test_due_time_survives_truncation_and_lost_response(microsoft, add_event, device):
    task_list = microsoft.create_task_list()
    add_event()
    due_time = datetime(2027, 3, 8, 17, tzinfo=UTC)
    draft = EventDraft(title="Pay", is_todo=True, start=due_time, calendar="Tasks")
    uid = device.editor.add_item(draft).uid
    microsoft.injected_responses.append(("POST", HttpResponse(503)))
    assert device.try_sync().has_failed
    ((_, task),) = microsoft.list_writes()
    assert task["dueDateTime"] == make_time("2027-03-08T17:00:00")
    task_list.create_resource(task | {"dueDateTime": make_time("2027-03-08T00:00:00")})
    assert_converged(device)
    assert (len(task_list.resources), device.get_draft(uid).start) == (1, due_time)


def test_tasks_are_kept_when_access_is_denied(microsoft, add_event, device):
    task_id = microsoft.create_task_list().create_resource({"title": "Pay"})
    add_event()
    microsoft.has_task_access = False
    sync_result = device.try_sync()
    assert "403" in sync_result.error
    assert not sync_result.confirmation_prompts
    assert task_id in device.list_uids()


def test_query_busy_times_omits_unknown_addresses(microsoft, add_event, device):
    add_event()
    period = {"start": make_time("2027-03-02T10:00:00"), "end": make_time("2027-03-02T11:00:00")}
    microsoft.schedules["ann@example.com"] = [
        period | {"status": status} for status in ("busy", "free")
    ]
    with open_state_repository(device.config.database_path) as repository:
        (source,) = repository.list_sources()
    start = datetime(2027, 3, 2, 10, tzinfo=UTC)
    with closing(open_backend(device.config, source, [])) as backend:
        periods = backend.query_busy_times(
            ["ann@example.com", "x@example.com"], start, start + timedelta(1)
        )
    assert periods == {"ann@example.com": [(start, start + timedelta(hours=1))]}
