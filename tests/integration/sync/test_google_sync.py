"""Google Calendar and Google Tasks through the sync engine, against `FakeGoogle`."""

from contextlib import closing
from copy import replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pytest

from support.devices import (
    EVENT_START,
    INITIAL_TIME,
    list_occurrences,
    make_calendar_ics,
    make_component_lines,
    make_event_ics,
)
from support.google_calendar import OWN_ADDRESS
from support.google_server import make_error_response
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import (
    Attendee,
    EditScope,
    EventDraft,
    ItemRef,
    ParticipationStatus,
)
from tactful.calendar_store.queries.details import load_details
from tactful.calendar_store.queries.reader import CalendarReader

BERLIN = ZoneInfo("Europe/Berlin")
BOB = Attendee(address="bob@example.org", name="", status="NEEDS-ACTION")
WEEKLY = {"recurrence": ["RRULE:FREQ=WEEKLY;COUNT=4"]}
INVITATION = {
    "organizer": {"email": "boss@example.org"},
    "attendees": [
        {"email": "boss@example.org", "responseStatus": "accepted", "comment": "Bring notes"},
        {"email": OWN_ADDRESS, "self": True, "responseStatus": "needsAction", "optional": True},
    ],
}


@pytest.fixture
def calendar(google):
    return google.create_calendar()


def connect_device(device, google):
    result = device.add_source(google)
    assert not result.has_failed, result
    assert not result.item_errors
    google.requests.clear()


def open_reader(device):
    return closing(CalendarReader(device.config.database_path, device.clock))


def list_reminder_leads(device):
    with open_reader(device) as reader:
        reminders = reader.list_reminders(INITIAL_TIME, INITIAL_TIME + timedelta(days=3))
    return sorted(
        (reminder.occurrence.title, (EVENT_START - reminder.due) // timedelta(minutes=1))
        for reminder in reminders
    )


def drop_write_responses(google):
    def handle_request(request):
        response = google.forward_request(request)
        return response if request.method == "GET" else None

    google.handler = handle_request


def test_pull_assembles_series_from_unordered_pages(google, calendar, device):
    google.page_size = 1
    calendar.add_event("a", **WEEKLY)
    calendar.edit_event("a_20270309T100000Z", summary="Changed")
    calendar.edit_event("a_20270316T100000Z", status="cancelled")
    connect_device(device, google)
    assert [title for _, title in list_occurrences(device)] == ["a", "Changed", "a"]

    calendar.edit_event("a_20270323T100000Z", status="cancelled")
    device.run_sync()
    assert list_occurrences(device) == calendar.list_all_occurrences()

    calendar.edit_event("a", status="cancelled")
    device.run_sync()
    assert device.list_uids() == []


def test_pull_keeps_exception_without_series(google, calendar, device):
    original_start = {"dateTime": "2027-03-02T10:00:00Z"}
    calendar.add_event(
        "a_1", iCalUID="a", recurringEventId="a", originalStartTime=original_start, **INVITATION
    )
    connect_device(device, google)
    device.editor.reply_to_invitation(ItemRef("Work", "a"), ParticipationStatus.ACCEPTED)
    device.run_sync()
    assert calendar.events["a_1"]["attendees"][1]["responseStatus"] == "accepted"


def test_pull_skips_malformed_event(google, calendar, device):
    calendar.add_event("a")
    calendar.add_event("b", start={})
    result = device.add_source(google)
    assert device.list_uids() == ["a"]
    assert "malformed" in result.item_errors[0]


def test_idle_sync_makes_one_request_per_calendar_and_one_for_list(google, calendar, device):
    calendar.add_event("a")
    google.create_calendar("Home")
    connect_device(device, google)
    assert device.run_sync() == []
    assert ["syncToken" in request.path for request in google.requests] == [False, True, True]


def test_expired_sync_token_keeps_unsent_edit(google, calendar, device):
    for uid in "abc":
        calendar.add_event(uid)
    connect_device(device, google)
    device.edit_event("a", title="Edited")
    del calendar.events["b"]
    google.oldest_sync_token = google.version + 1
    device.run_sync()
    assert device.list_uids() == ["a", "c"]
    assert calendar.list_titles() == ["Edited", "c"]


def test_update_sends_only_changed_fields_and_can_be_undone(google, calendar, device):
    calendar.add_event("a", colorId="5", description="<b>Agenda</b>")
    connect_device(device, google)
    device.edit_event("a", title="Edited")
    device.run_sync()
    assert device.run_sync() == []
    device.editor.undo_change()
    device.run_sync()
    assert google.list_writes() == [("PATCH", {"summary": "Edited"}), ("PATCH", {"summary": "a"})]


def test_update_switches_between_timed_and_all_day(google, calendar, device):
    calendar.add_event("a")
    connect_device(device, google)
    device.edit_event("a", start=date(2027, 3, 4), end=date(2027, 3, 5))
    device.run_sync()
    assert calendar.get_event("a")["start"] == {"date": "2027-03-04"}


def test_merge_keeps_local_properties_and_reports_no_false_conflict(google, calendar, device):
    connect_device(device, google)
    device.import_ics(make_event_ics("a", "X-CUSTOM:value", "CATEGORIES:Blue", "DURATION:PT1H"))
    device.run_sync()
    calendar.edit_event(calendar.get_event("a")["id"], location="Hall")
    device.edit_event(
        "a", start=EVENT_START + timedelta(hours=2), end=EVENT_START + timedelta(hours=3)
    )
    device.run_sync()
    assert device.list_conflicts() == []
    assert device.get_draft("a").location == "Hall"
    assert "X-CUSTOM:value" in device.get_text("a")
    assert calendar.get_event("a")["extendedProperties"] == {
        "private": {"tactfulCategories": "Blue"}
    }
    assert calendar.list_all_occurrences() == [("2027-03-02T12:00:00+00:00", "a")]


def test_undo_of_sent_deletion_restores_event(google, calendar, device):
    calendar.add_event("a", colorId="5", **WEEKLY)
    calendar.edit_event("a_20270309T100000Z", summary="Changed")
    expected_occurrences = calendar.list_all_occurrences()
    connect_device(device, google)
    device.delete_events("a")
    device.run_sync()
    assert calendar.list_titles() == []
    device.editor.undo_change()
    device.run_sync()
    device.run_sync()
    assert calendar.list_all_occurrences() == list_occurrences(device) == expected_occurrences
    assert calendar.get_event("a")["colorId"] == "5"


def test_lost_creation_response_neither_duplicates_nor_loses_overrides(google, calendar, device):
    connect_device(device, google)
    master_lines = make_component_lines("a", "RRULE:FREQ=DAILY;COUNT=2")
    override_lines = make_component_lines("a", "RECURRENCE-ID:20270302T100000Z", "SUMMARY:First")
    device.import_ics(make_calendar_ics(*master_lines, *override_lines))
    drop_write_responses(google)
    assert device.try_sync().has_failed
    google.handler = google.forward_request
    device.run_sync()
    assert [title for _, title in calendar.list_all_occurrences()] == ["First", "a"]


def test_following_edit_keeps_call_link_and_color(google, calendar, device):
    conference = {"entryPoints": [{"entryPointType": "video", "uri": "https://meet.example/a"}]}
    calendar.add_event("a", colorId="5", conferenceData=conference, **WEEKLY)
    connect_device(device, google)
    later_uid = device.edit_following("a", "2027-03-16T10:00:00", title="Later")
    device.run_sync()
    assert [title for _, title in calendar.list_all_occurrences()] == ["a", "a", "Later", "Later"]
    assert calendar.get_event(later_uid).items() >= {"colorId": "5"}.items()
    assert calendar.get_event(later_uid)["conferenceData"] == conference


def test_call_request_gives_series_and_exception_one_link(google, calendar, device):
    calendar.add_event("a", **WEEKLY)
    exception = calendar.edit_event("a_20270309T100000Z", summary="Changed")
    connect_device(device, google)
    device.edit_event("a", is_call_requested=True)
    device.run_sync()
    assert sum(b"createRequest" in request.body for request in google.requests) == 1
    conference = calendar.get_event("a")["conferenceData"]
    assert calendar.events[exception["id"]]["conferenceData"] == conference


def test_move_keeps_event_id(google, calendar, device):
    home_calendar = google.create_calendar("Home")
    calendar.add_event("a", colorId="5")
    connect_device(device, google)
    device.edit_event("a", calendar="Home", title="Moved")
    device.run_sync()
    assert calendar.list_titles() == []
    assert home_calendar.events["a"].items() >= {"summary": "Moved", "colorId": "5"}.items()


def test_reply_changes_only_own_response(google, calendar, device):
    calendar.add_event("a", **INVITATION)
    connect_device(device, google)
    device.editor.reply_to_invitation(ItemRef("Work", "a"), ParticipationStatus.DECLINED)
    device.run_sync()
    organizer, user = INVITATION["attendees"]
    assert calendar.get_event("a")["attendees"] == [
        organizer,
        user | {"responseStatus": "declined"},
    ]
    assert google.mailed_addresses == ["boss@example.org"]


def test_reply_works_for_invitation_to_alias(google, calendar, device):
    attendees = [{"email": "alias@example.org", "self": True, "responseStatus": "needsAction"}]
    calendar.add_event("a", **INVITATION | {"attendees": attendees})
    connect_device(device, google)
    device.editor.reply_to_invitation(ItemRef("Work", "a"), ParticipationStatus.ACCEPTED)
    device.run_sync()
    assert calendar.get_event("a")["attendees"][0]["responseStatus"] == "accepted"


def test_floating_series_is_sent_in_local_zone(google, calendar, device):
    device.clock.now = INITIAL_TIME.astimezone(BERLIN)
    connect_device(device, google)
    lines = ["DTSTART:20270302T100000", "DTEND:20270302T110000", "EXDATE:20270303T100000"]
    device.import_ics(make_event_ics("a", *lines, "RRULE:FREQ=DAILY;UNTIL=20270304T100000"))
    device.run_sync()
    device.edit_event("a", title="b")
    device.run_sync()
    assert calendar.list_all_occurrences() == [
        (f"2027-03-0{day}T09:00:00+00:00", "b") for day in (2, 4)
    ]


def test_guests_are_mailed_only_with_consent(google, calendar, device):
    connect_device(device, google)
    uid = device.add_event("Review", attendees=(BOB,))
    device.run_sync()
    device.edit_event(uid, location="Hall")
    device.run_sync()
    assert google.mailed_addresses == []
    device.edit_event(uid, location="Attic")
    device.run_sync(should_mail_guests=True)
    device.delete_events(uid)
    device.run_sync()
    assert google.mailed_addresses == [BOB.address]


def test_imported_invitation_keeps_its_organizer(google, calendar, device):
    connect_device(device, google)
    lines = ["ORGANIZER:mailto:boss@example.org", f"ATTENDEE:mailto:{OWN_ADDRESS}"]
    device.import_ics(make_event_ics("a", *lines))
    device.run_sync(should_mail_guests=True)
    assert calendar.get_event("a")["organizer"] == {"email": "boss@example.org"}
    assert google.mailed_addresses == []


def test_reminders_follow_overrides_defaults_and_event_type(google, calendar, device):
    device.config = replace(device.config, default_reminder=timedelta(minutes=10))
    calendar.entry["defaultReminders"] = [{"method": "popup", "minutes": 30}]
    calendar.add_event("default")
    calendar.add_event("none", reminders={"useDefault": False})
    overrides = [{"method": "email", "minutes": 45}]
    calendar.add_event("own", reminders={"useDefault": False, "overrides": overrides})
    calendar.add_event("office", eventType="workingLocation")
    connect_device(device, google)
    assert list_reminder_leads(device) == [("default", 30), ("own", 45)]

    calendar.entry["defaultReminders"] = [{"method": "popup", "minutes": 20}]
    device.edit_event("own", alarms=(timedelta(minutes=5),))
    device.run_sync()
    assert list_reminder_leads(device) == [("default", 20), ("own", 5)]
    reminders = {"useDefault": False, "overrides": [{"method": "popup", "minutes": 5}]}
    assert google.list_writes() == [("PATCH", {"reminders": reminders})]
    assert device.execute_sql("SELECT title FROM occurrence WHERE NOT busy") == ["office"]


def test_pull_reads_roles_call_link_and_attachments(google, calendar, device):
    attachment = {"fileUrl": "https://drive.example/1", "title": 'The "plan"; v2'}
    link = "https://meet.google.com/abc-defg-hij"
    calendar.add_event("a", hangoutLink=link, attachments=[attachment], **INVITATION)
    connect_device(device, google)
    with open_reader(device) as reader:
        details = load_details(reader, ItemRef("Work", "a"))
    assert (details.meeting_link, details.is_attendance_optional) == (link, True)
    assert ":https://drive.example/1" in device.get_text("a")


@pytest.mark.parametrize(
    ("event_fields", "changes", "expected_message"),
    [
        (INVITATION, {"title": "Mine"}, "Only its organizer can change its title"),
        (INVITATION, {"calendar": "Home"}, "Only its organizer can move"),
        ({"eventType": "focusTime"}, {"calendar": "Home"}, "type focus"),
        ({"locked": True}, {"location": "Hall"}, "locked its place"),
        ({}, {"alarms": (timedelta(days=29),)}, "four weeks"),
        ({}, {"alarms": tuple(timedelta(minutes=count) for count in range(6))}, "at most 5"),
        ({}, {"rrule": "FREQ=HOURLY;COUNT=3"}, "more often than daily"),
    ],
)
def test_editor_refuses_what_google_cannot_express(
    google, calendar, device, event_fields, changes, expected_message
):
    google.create_calendar("Home")
    calendar.add_event("a", **event_fields)
    connect_device(device, google)
    with pytest.raises(TactError, match=expected_message):
        device.edit_event("a", **changes)
    assert device.get_status().unsent_count == 0


def test_guest_can_set_reminder_on_one_occurrence(google, calendar, device):
    calendar.add_event("a", **INVITATION, **WEEKLY)
    connect_device(device, google)
    ref = ItemRef("Work", "a", "2027-03-09T10:00:00")
    draft = replace(device.get_draft("a", ref.recurrence_id), alarms=(timedelta(minutes=5),))
    device.editor.edit_item(ref, draft, EditScope.THIS)
    device.run_sync()
    assert [body.keys() for _, body in google.list_writes()] == [{"reminders"}]


@pytest.mark.parametrize(
    "response",
    [
        make_error_response(401, "authError"),
        make_error_response(403, "userRateLimitExceeded"),
        make_error_response(429, "rateLimitExceeded"),
    ],
    ids=lambda response: response.status,
)
def test_sync_retries_transient_error_and_keeps_edit_on_lasting_one(
    google, calendar, device, response
):
    calendar.add_event("a")
    connect_device(device, google)
    device.set_limits(retry_delay_seconds=0)
    device.edit_event("a", title="Edited")
    google.handler = lambda _: response
    assert device.try_sync().error
    device.clock.advance_time(minutes=2)
    google.handler = lambda request: (
        response if len(google.requests) % 2 else google.forward_request(request)
    )
    device.run_sync()
    assert calendar.list_titles() == ["Edited"]


def test_tasks_sync_both_ways_after_lost_creation_response(google, calendar, device):
    remote_task = google.add_task("Tasks", title="Remote", due="2027-03-05T00:00:00.000Z")
    connect_device(device, google)
    (remote_uid,) = device.list_uids()
    assert device.get_draft(remote_uid).start == date(2027, 3, 5)
    draft = EventDraft(
        title="Local", is_todo=True, calendar="Tasks", priority=1, estimate=timedelta(hours=2)
    )
    local_ref = device.editor.add_item(draft)
    drop_write_responses(google)
    assert device.try_sync().has_failed
    google.handler = google.forward_request
    device.editor.set_todo_completed(local_ref)
    google.stamp_resource(remote_task)["deleted"] = True

    device.run_sync()

    assert device.list_uids() == [local_ref.uid]
    assert device.get_draft(local_ref.uid).priority == 1
    assert device.get_draft(local_ref.uid).estimate == timedelta(hours=2)
    assert google.list_writes()[1:] == [("PATCH", {"notes": "", "status": "completed"})]
    assert device.run_sync() == []


def test_unavailable_tasks_api_does_not_delete_todos(google, calendar, device):
    google.add_task("Tasks", title="Remote")
    connect_device(device, google)
    google.task_lists.clear()
    result = device.try_sync()
    assert "HTTP 404" in result.error
    assert not result.confirmation_prompts
    assert len(device.list_uids()) == 1


@pytest.mark.parametrize(
    ("fields", "expected_message"),
    [
        ({"start": EVENT_START}, "no time of day"),
        ({"start": date(2027, 3, 5), "rrule": "FREQ=DAILY"}, "repeats"),
    ],
)
def test_editor_refuses_what_google_tasks_cannot_express(
    google, calendar, device, fields, expected_message
):
    google.task_lists["Tasks"] = {}
    connect_device(device, google)
    with pytest.raises(TactError, match=expected_message):
        device.editor.add_item(EventDraft(title="a", is_todo=True, calendar="Tasks", **fields))
