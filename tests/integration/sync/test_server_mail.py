"""No server mails attendees unless the user has enabled `mail_guests`."""

import re

import pytest

from support.devices import SOURCE_NAME, make_event_ics
from support.servers import HttpResponse
from tactful.calendar_store.models import Attendee, ItemRef, ParticipationStatus
from tactful.calendar_store.sync.accounts import update_account

OWN_ADDRESS = "ada@example.org"
PEER_ADDRESS = "bo@example.org"
OWNER_PRINCIPAL_XML = (
    b'<multistatus xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"><response><propstat><prop>'
    b"<C:calendar-user-address-set><href>mailto:owner@example.org</href>"
    b"</C:calendar-user-address-set></prop></propstat></response></multistatus>"
)


def advertise_scheduling(response, **headers):
    address_element = rb"\1<href>mailto:%b</href>" % OWN_ADDRESS.encode()
    body = re.sub(rb"(<C:calendar-user-address-set>)", address_element, response.body)
    return HttpResponse(response.status, body, response.headers | headers)


@pytest.fixture
def scheduling_proxy(proxy, radicale, device):
    """A proxy that makes Radicale look like sabre/dav, which schedules for `OWN_ADDRESS`."""

    headers = {"dav": "calendar-auto-schedule", "x-sabre-version": "4"}
    proxy.handler = radicale.make_proxy_handler(
        lambda _, response: advertise_scheduling(response, **headers)
    )
    device.set_own_address(OWN_ADDRESS)
    return proxy


@pytest.fixture
def scheduling_xandikos(xandikos):
    """Xandikos, with `OWN_ADDRESS` as the principal's address."""

    def set_address_set(content_xml):
        tag = "calendar-user-address-set"
        xandikos.set_properties(
            "/user/", f'<{tag} xmlns="urn:ietf:params:xml:ns:caldav">{content_xml}</{tag}>'
        )

    set_address_set(f'<href xmlns="DAV:">mailto:{OWN_ADDRESS}</href>')
    yield xandikos
    set_address_set("")


def add_meeting(device):
    return device.add_event("Meeting", attendees=(Attendee(address=PEER_ADDRESS),))


def import_accepted_invitation(device, uid):
    ics_text = make_event_ics(
        uid, f"ORGANIZER:mailto:{PEER_ADDRESS}", f"ATTENDEE;PARTSTAT=ACCEPTED:mailto:{OWN_ADDRESS}"
    )
    device.import_ics(ics_text)


def test_push_sets_client_agent_on_attendees_of_own_meeting(
    scheduling_proxy, radicale_calendar, device
):
    uid = add_meeting(device)
    device.run_sync()
    device.edit_event(uid, title="Renamed")
    assert device.run_sync() == ["update there"]
    assert re.search("ATTENDEE.*SCHEDULE-AGENT=CLIENT", radicale_calendar.get_text(uid))


def test_push_disables_schedule_reply_when_deleting_meeting(scheduling_proxy, device):
    uid = add_meeting(device)
    device.run_sync()
    device.delete_events(uid)
    device.run_sync()
    assert scheduling_proxy.requests[-1].headers["schedule-reply"] == "F"


@pytest.mark.parametrize(
    "change_meeting",
    [
        pytest.param(lambda device: device.edit_event("meeting", title="Moved"), id="update"),
        pytest.param(lambda device: device.delete_events("meeting"), id="deletion"),
    ],
)
def test_push_requires_mail_guests_when_server_schedules_attendee(
    scheduling_proxy, radicale_calendar, device, change_meeting
):
    participant_lines = [f"ORGANIZER:mailto:{OWN_ADDRESS}", f"ATTENDEE:mailto:{PEER_ADDRESS}"]
    radicale_calendar.put_file("meeting.ics", make_event_ics("meeting", *participant_lines))
    device.run_sync()
    change_meeting(device)
    assert "would mail its guests" in device.try_sync().push_errors[0]
    assert "meeting" in radicale_calendar.list_titles()

    update_account(device.config, SOURCE_NAME, mail_guests=True)
    device.run_sync()

    assert "meeting" not in radicale_calendar.list_titles()


def test_push_sets_client_agent_on_organizer_of_imported_invitation(
    scheduling_proxy, radicale_calendar, device
):
    import_accepted_invitation(device, "meeting")
    device.run_sync()
    assert "ORGANIZER;SCHEDULE-AGENT=CLIENT" in radicale_calendar.get_text("meeting")


def test_push_removes_client_agent_when_user_replies(scheduling_proxy, radicale_calendar, device):
    import_accepted_invitation(device, "meeting")
    device.run_sync()
    radicale_calendar.replace_text("meeting", "SUMMARY:meeting", "SUMMARY:Renamed")
    device.run_sync()
    device.editor.reply_to_invitation(ItemRef("Work", "meeting"), ParticipationStatus.DECLINED)
    device.run_sync()
    assert "ORGANIZER:mailto" in radicale_calendar.get_text("meeting")


@pytest.mark.parametrize("is_edited_first", [False, True])
def test_push_sends_answer_to_invitation_edited_before_first_upload(
    scheduling_proxy, radicale_calendar, device, is_edited_first
):
    import_accepted_invitation(device, "meeting")
    if is_edited_first:
        device.edit_event("meeting", location="Hall")
    device.editor.reply_to_invitation(ItemRef("Work", "meeting"), ParticipationStatus.DECLINED)
    device.edit_event("meeting", location="Attic")
    device.run_sync()
    assert "ORGANIZER:mailto" in radicale_calendar.get_text("meeting")


def test_push_blocks_new_meeting_when_server_ignores_schedule_agent(scheduling_xandikos, device):
    calendar = scheduling_xandikos.create_calendar()
    device.set_own_address(OWN_ADDRESS)
    device.add_source(scheduling_xandikos)
    add_meeting(device)
    assert "might mail its guests" in device.try_sync().push_errors[0]
    assert calendar.list_titles() == []


def test_organizer_is_address_of_destination_account(scheduling_proxy, device):
    device.set_own_address("ada@a.example")
    assert f"ORGANIZER:mailto:{OWN_ADDRESS}" in device.get_text(add_meeting(device))


def test_organizer_changes_when_meeting_moves_to_account(scheduling_proxy, device):
    device.set_own_address("ada@a.example")
    guests = (Attendee(address=PEER_ADDRESS),)
    device.edit_event(device.add_event("Meeting", calendar="", attendees=guests), calendar="Work")
    (uid,) = set(device.list_uids()) - {"a", "b"}
    assert f"ORGANIZER:mailto:{OWN_ADDRESS}" in device.get_text(uid)


def test_push_holds_new_meeting_when_scheduling_server_is_unknown(proxy, radicale, device):
    proxy.handler = radicale.make_proxy_handler(
        lambda _, response: advertise_scheduling(
            response, dav="access-control, calendar-auto-schedule"
        )
    )
    add_meeting(device)
    assert "might mail its guests" in device.try_sync().push_errors[0]
    assert device.run_sync(should_mail_guests=True) == ["add there"]


def test_push_holds_meeting_that_server_schedules_for_calendar_owner(
    scheduling_proxy, radicale, radicale_calendar, device
):
    def share_calendar(request, response):
        response = advertise_scheduling(response, dav="calendar-auto-schedule")
        body = re.sub(rb"<owner><href>[^<]*", b"<owner><href>/?owner", response.body)
        if request.path == "/?owner":
            body = OWNER_PRINCIPAL_XML
        return response._replace(body=body)

    scheduling_proxy.handler = radicale.make_proxy_handler(share_calendar)
    lines = ["ORGANIZER:mailto:owner@example.org", f"ATTENDEE:mailto:{PEER_ADDRESS}"]
    radicale_calendar.put_file("meeting.ics", make_event_ics("meeting", *lines))
    device.run_sync()
    device.delete_events("meeting")
    assert "might mail its guests" in device.try_sync().push_errors[0]


def test_add_account_records_addresses_of_principal(scheduling_xandikos, device):
    device.add_source(scheduling_xandikos)
    assert device.execute_sql("SELECT address FROM own_address") == [OWN_ADDRESS]
