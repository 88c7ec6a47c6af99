"""Provider items whose UID or zone is not usable as it is reported."""

import json
from contextlib import closing
from datetime import date

import pytest

from support.devices import SyncDevice, list_occurrences
from support.google_server import FakeGoogle
from support.graph_calendar import make_time
from support.servers import HttpResponse
from tactful.calendar_store.models import Attendee, EventDraft
from tactful.calendar_store.sync.accounts import add_subscription
from tactful.calendar_store.sync.engine.run_context import SyncOptions
from tactful.calendar_store.sync.service import sync_sources


def replace_response_text(server, old_text, new_text):
    def handle_request(request):
        response = server.forward_request(request)
        body = response.body.replace(old_text.encode(), new_text.encode())
        return HttpResponse(response.status, body)

    server.handler = handle_request


def add_todo(device, calendar_name):
    draft = EventDraft(title="Pay", is_todo=True, start=date(2027, 3, 2), calendar=calendar_name)
    return device.editor.add_item(draft).uid


def test_pull_keeps_events_that_share_uid(provider, device):
    calendar = provider.create_calendar()
    calendar.add_event("a")
    if isinstance(provider, FakeGoogle):
        calendar.add_event("b", iCalUID="a")
    else:
        calendar.add_event("a", subject="b")
    assert not device.add_source(provider).item_errors
    first_uid, second_uid = device.list_uids()
    device.delete_events(first_uid)
    device.run_sync()
    device.edit_event(second_uid, title="Edited")
    device.run_sync()
    device.run_sync()
    assert (device.list_uids(), calendar.list_titles()) == ([second_uid], ["Edited"])


def test_google_series_keeps_weekday_when_zone_is_offset(google, device):
    time_value = {"dateTime": "2027-03-07T22:30:00Z", "timeZone": "UTC"}
    google.create_calendar().add_event(
        "a", start=time_value, end=time_value, recurrence=["RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=2"]
    )
    replace_response_text(google, '"UTC"', '"GMT+05:30"')
    device.add_source(google)
    assert list_occurrences(device) == [
        (f"2027-03-{day:02}T22:30:00+00:00", "a") for day in (7, 14)
    ]


def test_google_private_event_has_title_when_details_are_hidden(google, device):
    google.create_calendar(accessRole="reader").add_event("a", summary="", visibility="private")
    device.add_source(google)
    assert device.get_draft("a").title == "Busy"


@pytest.mark.parametrize(
    "zone_name", ["Eastern Standard Time", "Tokyo Standard Time", "AUS Eastern Standard Time"]
)
def test_microsoft_series_keeps_occurrences_when_zone_is_custom(microsoft, device, zone_name):
    calendar = microsoft.create_calendar()
    series_range = {"type": "numbered", "startDate": "2027-03-08", "numberOfOccurrences": 6}
    calendar.add_event(
        "a",
        start=make_time("2027-03-08T07:00:00", zone_name),
        end=make_time("2027-03-08T08:00:00", zone_name),
        recurrence={
            "pattern": {"type": "weekly", "interval": 1, "daysOfWeek": ["monday"]},
            "range": series_range,
        },
    )
    replace_response_text(microsoft, zone_name, "tzone://Microsoft/Custom")
    device.add_source(microsoft)
    assert list_occurrences(device) == calendar.list_all_occurrences()


def test_microsoft_sync_omits_calendar_without_event_access(microsoft, device):
    microsoft.create_calendar()

    def handle_request(request):
        if "/calendars/boss/" in request.path:
            return HttpResponse(403)
        response = microsoft.forward_request(request)
        if request.path.endswith("/me/calendars"):
            page = json.loads(response.body)
            page["value"].append({"id": "boss", "name": "Boss", "canEdit": False})
            return HttpResponse(200, json.dumps(page).encode())
        return response

    microsoft.handler = handle_request
    assert not device.add_source(microsoft).has_failed
    assert "Boss" not in device.list_calendar_names()


@pytest.mark.parametrize("destination_name", ["Errands", "Other"])
def test_local_edit_follows_todo_that_moves_with_new_id(
    tmp_path, provider, vdir, device, destination_name
):
    provider.create_calendar()
    for name in ("Tasks", "Errands"):
        provider.create_task_list(name)
    vdir.create_calendar("Other")
    with closing(SyncDevice(tmp_path / "desktop")) as second_device:
        device.add_source(provider)
        uid = add_todo(device, "Tasks")
        device.run_sync()
        second_device.add_source(provider)
        for each_device in (device, second_device):
            add_subscription(each_device.config, str(vdir.directory), "second")
        second_device.edit_event(*second_device.list_uids(), calendar=destination_name)
        sync_sources(second_device.config)
    device.edit_event(uid, notes="Edited")
    for _ in range(2):
        assert not any(result.has_failed for result in sync_sources(device.config))
    (draft,) = map(device.get_draft, device.list_uids())
    assert (draft.calendar, draft.notes) == (destination_name, "Edited")


def test_local_edit_follows_meeting_that_moves_to_other_account(
    tmp_path, google, microsoft, device
):
    old_calendar = google.create_calendar()
    microsoft.create_calendar("Other")
    with closing(SyncDevice(tmp_path / "desktop")) as second_device:
        for each_device in (device, second_device):
            each_device.add_source(google)
            each_device.add_source(microsoft, name="second")
        guest = Attendee(address="bob@example.org", name="", status="NEEDS-ACTION")
        uid = second_device.add_event("Review", attendees=(guest,))
        for each_device in (second_device, device):
            sync_sources(each_device.config)
        second_device.edit_event(uid, calendar="Other")
        sync_sources(second_device.config, options=SyncOptions(should_mail_guests=True))
    device.edit_event(uid, location="Hall")
    for _ in range(2):
        sync_sources(device.config)
    (draft,) = map(device.get_draft, device.list_uids())
    assert (draft.calendar, draft.location, old_calendar.list_titles()) == ("Other", "Hall", [])
