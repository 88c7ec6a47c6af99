"""Sync with Cyrus and SOGo, whose mail goes to an SMTP sink. Run with `make test-servers`.

Both servers deliver a message before they respond to the write, so no test waits for mail.
"""

import copy
import re
from contextlib import closing
from datetime import UTC, datetime, time, timedelta
from uuid import uuid4

import pytest

from support.devices import EVENT_START, SOURCE_NAME, make_event_ics, put_events
from support.mail import confirm_pending_mail
from support.scheduling_servers import (
    COLLEAGUE_ADDRESS,
    COLLEAGUE_USERNAME,
    OWN_ADDRESS,
    ReceivedMail,
    run_cyrus,
    run_smtp_sink,
    run_sogo,
)
from tactful.calendar_store.event_draft import EventDraft
from tactful.calendar_store.models import (
    Attendee,
    EditScope,
    ItemRef,
    ParticipationStatus,
)
from tactful.calendar_store.planning.planner import TodoPlanner
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.sync.accounts import update_account
from tactful.calendar_store.sync.free_busy import fetch_busy_times

pytestmark = pytest.mark.servers

PEER_ADDRESS = "bo@example.net"
REQUEST_MAIL = ReceivedMail(PEER_ADDRESS, "REQUEST")
CANCEL_MAIL = ReceivedMail(PEER_ADDRESS, "CANCEL")
REPLY_MAIL = ReceivedMail(PEER_ADDRESS, "REPLY")
ACCOUNT_PATHS = {"cyrus": "/dav/", "sogo": "/SOGo/dav/"}
# Servers send no mail about an event that has passed, and they use the real clock.
FUTURE_START = EVENT_START.replace(year=2037)
SERIES_LINES = ("DTSTART:20370302T100000Z", "DTEND:20370302T110000Z", "RRULE:FREQ=DAILY;COUNT=5")
ALARM_LINES = ("BEGIN:VALARM", "ACTION:DISPLAY", "DESCRIPTION:Soon", "TRIGGER:-PT15M", "END:VALARM")
THIRD_RECURRENCE_ID = "2037-03-04T10:00:00"


@pytest.fixture(scope="module")
def smtp_sink():
    with run_smtp_sink() as sink:
        yield sink


@pytest.fixture(scope="module", params=ACCOUNT_PATHS)
def server_name(request):
    return request.param


@pytest.fixture(scope="module")
def scheduling_server(server_name, smtp_sink):
    with {"cyrus": run_cyrus, "sogo": run_sogo}[server_name](smtp_sink.port) as server:
        yield server


class SchedulingAccount:
    """The device's account, with the calendars "Work" and "Other" and guest mail off."""

    def __init__(self, server, url, device, smtp_sink):
        self.work_calendar = server.create_calendar("Work")
        self.other_calendar = server.create_calendar("Other")
        self._device = device
        self._smtp_sink = smtp_sink
        assert not device.add_source(server, url).has_failed
        self.pop_mail()

    def pop_mail(self):
        messages = self._smtp_sink.messages
        self._smtp_sink.messages = []
        return messages

    def enable_guest_mail(self):
        update_account(self._device.config, SOURCE_NAME, mail_guests=True)

    def add_local_meeting(self):
        uid = self._device.add_event("Meeting", attendees=(Attendee(address=PEER_ADDRESS),))
        self.reschedule_event(uid, FUTURE_START)
        return uid

    def reschedule_event(self, uid, start):
        self._device.edit_event(uid, start=start, end=start + timedelta(hours=1))

    def add_remote_event(self, make_ics):
        """Store an event as another client would, pull it, and discard the mail of that write."""
        uid = uuid4().hex
        self.work_calendar.put_file(f"{uid}.ics", make_ics(uid))
        self._device.run_sync()
        self.pop_mail()
        return uid

    def import_event(self, make_ics):
        uid = uuid4().hex
        self._device.import_ics(make_ics(uid))
        return uid


@pytest.fixture
def account(server_name, scheduling_server, device, smtp_sink):
    url = scheduling_server.url + ACCOUNT_PATHS[server_name]
    scheduling_account = SchedulingAccount(scheduling_server, url, device, smtp_sink)
    yield scheduling_account
    scheduling_account.work_calendar.delete_collection()
    scheduling_account.other_calendar.delete_collection()


def make_meeting_ics(uid):
    participant_lines = [f"ORGANIZER:mailto:{OWN_ADDRESS}", f"ATTENDEE:mailto:{PEER_ADDRESS}"]
    return make_event_ics(uid, "SUMMARY:Meeting", *SERIES_LINES, *participant_lines, *ALARM_LINES)


def make_invitation_ics(uid, status="ACCEPTED"):
    return make_event_ics(
        uid,
        "SUMMARY:Invitation",
        *SERIES_LINES,
        f"ORGANIZER:mailto:{PEER_ADDRESS}",
        f"ATTENDEE;PARTSTAT={status}:mailto:{OWN_ADDRESS}",
        *ALARM_LINES,
    )


def make_unanswered_invitation_ics(uid):
    return make_invitation_ics(uid, "NEEDS-ACTION")


def test_sync_transfers_changes_in_both_directions(account, device):
    put_events(account.work_calendar, "a", "b", "c", "d")
    device.run_sync()
    device.add_event("New")
    device.edit_event("a", title="Local")
    device.delete_events("b")
    account.work_calendar.delete_file("c.ics")
    account.work_calendar.replace_text("d", "SUMMARY:d", "SUMMARY:Remote")
    device.clock.advance_time(days=1)  # SOGo's sync token has a resolution of one second.

    device.run_sync()

    local_titles = sorted(device.get_draft(uid).title for uid in device.list_uids())
    assert account.work_calendar.list_titles() == local_titles == ["Local", "New", "Remote"]
    assert device.run_sync() == []


def test_push_keeps_item_that_changes_just_before_its_deletion(account, device):
    uid = account.add_remote_event(make_event_ics)
    device.delete_events(uid)

    def edit_remote_item(_calendar_name, done_count, _total_count):
        if done_count == 0 and account.work_calendar.list_titles() == [uid]:
            account.work_calendar.replace_text(uid, f"SUMMARY:{uid}", "SUMMARY:Remote")

    device.try_sync(on_progress=edit_remote_item)

    assert account.work_calendar.list_titles() == ["Remote"]


def test_sink_receives_invitation_update_and_cancellation_when_guest_mail_is_on(account, device):
    account.enable_guest_mail()
    uid = account.add_local_meeting()
    device.run_sync()
    assert account.pop_mail() == [REQUEST_MAIL]
    account.reschedule_event(uid, FUTURE_START + timedelta(days=1))
    device.run_sync()
    assert account.pop_mail() == [REQUEST_MAIL]
    device.delete_events(uid)
    device.run_sync()
    assert account.pop_mail() == [CANCEL_MAIL]


def test_push_sends_no_mail_for_own_meeting(account, device):
    uid = account.add_local_meeting()
    device.run_sync()
    account.reschedule_event(uid, FUTURE_START + timedelta(days=1))
    device.run_sync()
    assert "DTSTART:20370303" in account.work_calendar.get_text(uid)
    device.delete_events(uid)
    device.run_sync()
    assert account.work_calendar.list_titles() == []
    assert account.pop_mail() == []


def test_push_invites_guest_when_mail_is_enabled_after_remote_edit(account, device):
    uid = account.add_local_meeting()
    device.run_sync()
    account.work_calendar.replace_text(uid, "SUMMARY:Meeting", "SUMMARY:Renamed")
    device.clock.advance_time(days=1)
    device.run_sync()
    assert "SCHEDULE-AGENT=CLIENT" in device.get_text(uid)
    assert account.pop_mail() == []

    account.enable_guest_mail()
    account.reschedule_event(uid, FUTURE_START + timedelta(days=1))
    device.run_sync()

    assert account.pop_mail() == [REQUEST_MAIL]


def test_push_holds_deletion_of_scheduled_meeting_until_mail_is_allowed(account, device):
    device.delete_events(account.add_remote_event(make_meeting_ics))
    assert "would mail its guests" in device.try_sync().push_errors[0]
    assert account.pop_mail() == []
    device.run_sync(should_mail_guests=True)
    assert account.pop_mail() == [CANCEL_MAIL]


def test_push_holds_both_parts_when_scheduled_series_is_split(account, device):
    uid = account.add_remote_event(make_meeting_ics)
    device.edit_following(uid, THIRD_RECURRENCE_ID, title="Later")
    assert "would mail its guests" in device.try_sync().push_errors[0]
    assert account.work_calendar.list_titles() == ["Meeting"]
    assert account.pop_mail() == []


def test_push_sends_no_mail_when_invitation_is_deleted(server_name, account, device):
    device.delete_events(account.add_remote_event(make_invitation_ics))
    is_push_blocked = bool(device.try_sync().push_errors)
    assert is_push_blocked == (server_name == "sogo") == bool(account.work_calendar.list_titles())
    assert account.pop_mail() == []


def test_push_holds_deletion_of_one_occurrence_of_invitation(account, device):
    uid = account.add_remote_event(make_invitation_ics)
    device.editor.delete_item(ItemRef("Work", uid, THIRD_RECURRENCE_ID), EditScope.THIS)
    assert "would mail its organizer" in device.try_sync().push_errors[0]
    assert account.pop_mail() == []
    device.run_sync(should_mail_guests=True)
    assert account.pop_mail() == [REPLY_MAIL]


def test_push_sends_no_mail_for_imported_accepted_invitation(server_name, account, device):
    account.import_event(make_invitation_ics)
    is_push_blocked = bool(device.try_sync().push_errors)
    assert is_push_blocked == (server_name == "sogo") != bool(account.work_calendar.list_titles())
    assert account.pop_mail() == []


def test_confirmation_lets_server_mail_one_change(account, device):
    uid = account.add_local_meeting()
    assert confirm_pending_mail(device) == []
    device.run_sync()
    assert account.pop_mail() == [REQUEST_MAIL]
    device.delete_events(uid)
    assert device.try_sync().push_errors
    assert confirm_pending_mail(device) == []
    device.run_sync()
    assert (account.pop_mail(), confirm_pending_mail(device)) == ([CANCEL_MAIL], [])


def test_push_mails_only_the_reply_to_imported_invitation(account, device):
    uid = account.import_event(make_unanswered_invitation_ics)
    device.try_sync()
    assert account.pop_mail() == []
    device.editor.reply_to_invitation(ItemRef("Work", uid), ParticipationStatus.ACCEPTED)
    device.run_sync()
    assert account.pop_mail() == [REPLY_MAIL]


@pytest.mark.parametrize("is_guest_mail_on", [False, True])
@pytest.mark.parametrize("make_ics", [make_meeting_ics, make_invitation_ics])
def test_move_between_calendars_sends_no_mail(account, device, make_ics, is_guest_mail_on):
    uid = account.add_remote_event(make_ics)
    if is_guest_mail_on:
        account.enable_guest_mail()
    device.edit_event(uid, calendar="Other")
    assert device.run_sync() == ["add there", "delete there"]
    assert account.work_calendar.list_titles() == []
    assert "DECLINED" not in account.other_calendar.get_text(uid)
    assert device.run_sync() == []
    assert account.pop_mail() == []


@pytest.mark.parametrize("make_ics", [make_meeting_ics, make_invitation_ics])
def test_push_sends_dismissal_without_mail(account, device, make_ics):
    uid = account.add_remote_event(make_ics)
    device.dismiss_reminder(uid)
    device.run_sync()
    assert "ACKNOWLEDGED:20270301T080000Z" in account.work_calendar.get_text(uid)
    assert account.pop_mail() == []


def test_push_reports_message_of_server(account, device):
    uid = account.import_event(make_event_ics)
    sync_result = device.try_sync(on_progress=lambda *_: put_events(account.work_calendar, uid))
    (error,) = sync_result.push_errors
    assert "HTTP 40" in error
    assert re.search("unique-scheduling-object-resource|no-uid-conflict|UID already in use", error)


@pytest.mark.usefixtures("account")
def test_fetch_busy_times_reads_outbox_and_omits_unknown_addresses(
    server_name, scheduling_server, device
):
    home_path = scheduling_server.home_path.replace(scheduling_server.username, COLLEAGUE_USERNAME)
    colleague = copy.replace(scheduling_server, username=COLLEAGUE_USERNAME, home_path=home_path)
    calendar = colleague.create_calendar()
    if server_name == "sogo":
        roles = f'<set-roles user="{scheduling_server.username}"><PublicDAndTViewer/></set-roles>'
        body = f'<acl-query xmlns="urn:inverse:params:xml:ns:inverse-dav">{roles}</acl-query>'
        colleague.send_request("POST", calendar.path, body)
    calendar.put_file("busy.ics", make_event_ics("busy", *SERIES_LINES))
    start = datetime(2037, 3, 3, tzinfo=UTC)
    addresses = [COLLEAGUE_ADDRESS, "nobody@example.org", PEER_ADDRESS]
    report = fetch_busy_times(device.config, addresses, start, start + timedelta(days=1))
    expected_period = (start.replace(hour=10), start.replace(hour=11))
    assert report == ({COLLEAGUE_ADDRESS: [expected_period]}, [])


def test_estimate_and_block_survive_server_round_trip(device, account):
    estimate = timedelta(minutes=90)
    draft = EventDraft(title="Report", is_todo=True, calendar="Work", estimate=estimate)
    device.editor.add_item(draft)
    with closing(CalendarReader(device.config.database_path, device.clock)) as reader:
        plan = TodoPlanner(reader, (time(9), time(17))).plan_todos()
    device.editor.change_blocks(plan.changes, plan.block_digests, "Plan")
    device.run_sync()
    remote_text = "".join(account.work_calendar.read_files().values())
    for property_name in ("ESTIMATED-DURATION:PT1H30M", "RELATED-TO", "X-TACTFUL-TODO-BLOCK"):
        assert property_name in remote_text
