"""Each change is mailed once: by the calendar's server, or else by `mail_command`."""

from datetime import timedelta

import pytest

from support.devices import SOURCE_NAME, make_event_ics
from support.google_calendar import OWN_ADDRESS
from support.graph_calendar import USER_ADDRESS
from support.mail import confirm_pending_mail
from tactful.calendar_store.mail.routing import MailRoute
from tactful.calendar_store.mail.service import MailService
from tactful.calendar_store.models import Attendee, EditScope, ItemRef, ParticipationStatus
from tactful.calendar_store.sync.accounts import update_account

BOB = Attendee(address="bob@example.org")


@pytest.fixture
def google_device(google, device):
    google.create_calendar()
    device.add_source(google)
    return device


def test_command_mails_meeting_on_server_without_scheduling(proxy, device):
    device.set_own_address("ada@example.org")
    device.add_event("Review", attendees=(BOB,))
    device.run_sync(should_mail_guests=True)
    assert confirm_pending_mail(device) == ["REQUEST bob"]


def test_confirmation_lets_google_mail_only_that_meeting(google, google_device):
    google_device.add_event("Review", attendees=(BOB,))
    service = MailService(google_device.editor)
    service.hold_uploads(service.list_pending_mail(), timedelta(minutes=1))
    assert google_device.run_sync() == []
    assert confirm_pending_mail(google_device) == []
    google_device.add_event("Other", attendees=(Attendee(address="cy@example.org"),))
    google_device.run_sync()
    assert google.mailed_addresses == [BOB.address]
    # Google has stored the other meeting without mail, and will never send it.
    assert confirm_pending_mail(google_device) == ["REQUEST cy"]


@pytest.mark.parametrize("is_permanent", [False, True])
def test_command_repeats_nothing_that_guest_mail_sends(google, google_device, is_permanent):
    google_device.add_event("Review", attendees=(BOB,))
    if is_permanent:
        update_account(google_device.config, SOURCE_NAME, mail_guests=True)
        assert confirm_pending_mail(google_device) == []
    google_device.run_sync(should_mail_guests=not is_permanent)
    assert (google.mailed_addresses, confirm_pending_mail(google_device)) == ([BOB.address], [])


def test_command_mails_only_answer_that_google_does_not_forward(google, google_device):
    lines = [f"ORGANIZER:mailto:{BOB.address}", f"ATTENDEE:mailto:{OWN_ADDRESS}"]
    google_device.import_ics(make_event_ics("a", *lines))
    google_device.editor.reply_to_invitation(ItemRef("Work", "a"), ParticipationStatus.ACCEPTED)
    MailService(google_device.editor).list_pending_mail()
    google_device.run_sync()
    assert (google.mailed_addresses, confirm_pending_mail(google_device)) == ([], ["REPLY bob"])
    google_device.editor.reply_to_invitation(ItemRef("Work", "a"), ParticipationStatus.DECLINED)
    assert confirm_pending_mail(google_device) == []


def test_confirmation_releases_meeting_that_microsoft_would_mail(microsoft, device):
    microsoft.create_calendar()
    device.add_source(microsoft)
    device.add_event("Review", attendees=(BOB,))
    assert device.try_sync().push_errors
    assert confirm_pending_mail(device) == []
    device.run_sync()
    assert (len(microsoft.mail), confirm_pending_mail(device)) == (1, [])


def test_command_mails_answer_to_invitation_that_microsoft_stores_without_guests(microsoft, device):
    microsoft.create_calendar()
    device.add_source(microsoft)
    lines = [f"ORGANIZER:mailto:{BOB.address}", f"ATTENDEE:mailto:{USER_ADDRESS}"]
    device.import_ics(make_event_ics("a", *lines))
    device.run_sync(should_mail_guests=True)
    device.editor.reply_to_invitation(ItemRef("Work", "a"), ParticipationStatus.ACCEPTED)
    assert confirm_pending_mail(device) == ["REPLY bob"]
    device.run_sync()
    assert microsoft.mail == []


def test_select_route_needs_confirmation_for_deleted_occurrence_without_master(google, device):
    calendar = google.create_calendar()
    for day in ("02", "09"):
        start = {"dateTime": f"2027-03-{day}T10:00:00Z", "timeZone": "UTC"}
        calendar.add_event(
            f"a_202703{day}T100000Z",
            iCalUID="a",
            recurringEventId="a",
            originalStartTime=start,
            start=start,
            end=start | {"dateTime": f"2027-03-{day}T11:00:00Z"},
            organizer={"email": BOB.address},
            attendees=[{"email": OWN_ADDRESS, "self": True, "responseStatus": "accepted"}],
        )
    device.add_source(google)
    device.run_sync()
    device.editor.delete_item(ItemRef("Work", "a", "2027-03-09T10:00:00"), EditScope.THIS)
    (mail,) = MailService(device.editor).list_pending_mail()
    assert mail.route is MailRoute.SERVER
