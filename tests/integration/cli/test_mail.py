"""`--send` and `tact outbox`, between Tactful homes."""

from email import message_from_bytes, policy

import pytest
from icalendar import Calendar

from support.calendars import make_event, make_ics
from support.mail import MailUser, list_calendar_lines, summarize_mails
from support.requirements import require_program
from support.scheduling_servers import run_smtp_sink

GUESTS = "+bob@example.org +cy@example.org"
SERIES_PHRASE = f"Sync every tuesday 10am 4 times {GUESTS}"


@pytest.fixture
def ada(tmp_path):
    return MailUser(tmp_path, "ada")


@pytest.fixture
def bob(tmp_path):
    return MailUser(tmp_path, "bob")


def send_change(sender, recipient, *arguments):
    """Run the command with --send, deliver its mail to `recipient`, and return the mail."""
    sender.run_command(*arguments, "--send")
    mails = sender.pop_mails()
    recipient.import_mails(mails)
    return mails


def get_answer(user, title, address, *options):
    guests = user.run_json("show", title, *options)["guests"]
    return next(guest["answer"] for guest in guests if guest["address"] == address)


def test_send_round_trips_through_msmtp(ada, bob):
    require_program("msmtp")
    with run_smtp_sink() as sink:
        # With --host, msmtp reads no configuration file.
        command = f"msmtp --host=127.0.0.1 --port={sink.port} --read-envelope-from -t"
        ada.set_mail_command(command)
        bob.set_mail_command(command.split())

        def deliver_mail(recipient):
            recipient.import_mails([message_from_bytes(sink.contents[-1], policy=policy.default)])

        ada.run_command("add", "Café 会議 tomorrow 10am +bob@example.org", "--send")
        deliver_mail(bob)
        assert [row["title"] for row in bob.run_json("invitations")] == ["Café 会議"]
        bob.run_command("reply", "Café 会議", "accept", "--send")
        deliver_mail(ada)
        assert get_answer(ada, "Café 会議", bob.address) == "ACCEPTED"
        ada.run_command("delete", "Café 会議", "--send")
        deliver_mail(bob)
    assert bob.list_events() == []
    assert [(mail.recipient, mail.method) for mail in sink.messages] == [
        (bob.address, "REQUEST"),
        (ada.address, "REPLY"),
        (bob.address, "CANCEL"),
    ]


def test_request_has_time_zone_and_no_private_data(ada):
    ada.run_command("add", f"Review tomorrow 10am {GUESTS} remind me 5 min before !high")
    ada.run_command("edit", "Review", "--categories", "secret", "--notes", "Agenda", "--send")
    (mail,) = ada.pop_mails()
    calendar = Calendar.from_ical(mail.get_body(("calendar",)).get_content())
    assert [component.name for component in calendar.subcomponents] == ["VTIMEZONE", "VEVENT"]
    (event,) = calendar.events
    assert not event.subcomponents
    assert set(event) == {
        *("UID", "SEQUENCE", "DTSTAMP", "DTSTART", "DTEND"),
        *("SUMMARY", "DESCRIPTION", "ORGANIZER", "ATTENDEE"),
    }
    assert (mail["From"], mail["Subject"]) == (ada.address, "Invitation: Review")
    assert "Tue 2027-01-05 10:00 to 11:00 (UTC+01:00)" in mail.get_body(("plain",)).get_content()


@pytest.mark.parametrize(
    ("arguments", "expected_mails"),
    [
        ("edit Sync --start 11:00", ["REQUEST bob,cy"]),
        ("edit Sync --title Other", ["REQUEST bob,cy"]),
        ("edit Sync --on 2027-01-12 --start 15:00", ["REQUEST bob,cy"]),
        ("edit Sync --on 2027-01-19 --scope following --start 15:00", ["REQUEST bob,cy"] * 2),
        ("delete Sync --on 2027-01-12", ["CANCEL bob,cy"]),
        ("delete Sync --on 2027-01-19 --scope following", ["REQUEST bob,cy"]),
        ("delete Sync", ["CANCEL bob,cy"]),
    ],
)
def test_guest_follows_change_and_its_undo(ada, bob, arguments, expected_mails):
    send_change(ada, bob, "add", SERIES_PHRASE)
    original_events = bob.list_events()
    assert summarize_mails(send_change(ada, bob, *arguments.split())) == expected_mails
    assert bob.list_events() == ada.list_events() != original_events
    assert "The guests were not told" in ada.invoke_command("undo").stderr
    ada.run_command("outbox", "send")
    bob.import_mails(ada.pop_mails())
    assert bob.list_events() == ada.list_events() == original_events


def test_edit_cancels_removed_guest_and_keeps_other_answers_valid(ada, bob):
    send_change(ada, bob, "add", SERIES_PHRASE)
    mails = send_change(ada, bob, "edit", "Sync", "--guests", "bob@example.org,di@example.org")
    assert summarize_mails(mails) == ["CANCEL cy", "REQUEST di"]
    lines = list_calendar_lines(next(mail for mail in mails if mail["To"] == "cy@example.org"))
    assert "SEQUENCE:1" in lines
    assert not any(line.startswith("STATUS") or "di@" in line for line in lines)
    send_change(ada, bob, "delete", "Sync", "--on", "2027-01-12")
    send_change(bob, ada, "reply", "Sync", "accept")
    assert get_answer(ada, "Sync", bob.address) == "ACCEPTED"


def test_guest_of_one_occurrence_receives_only_that_occurrence(ada, bob):
    send_change(ada, bob, "add", "Sync every tuesday 10am 4 times +cy@example.org")
    guests = "cy@example.org,bob@example.org"
    send_change(ada, bob, "edit", "Sync", "--on", "2027-01-12", "--guests", guests)
    assert bob.list_events() == ["01-12T10:00 Sync"]
    send_change(ada, bob, "delete", "Sync")
    assert bob.list_events() == []


def test_removed_guest_is_invited_to_one_occurrence_again(ada, bob):
    send_change(ada, bob, "add", SERIES_PHRASE)
    send_change(ada, bob, "edit", "Sync", "--guests", "cy@example.org")
    ada.set_time("01-04T09:00")
    send_change(ada, bob, "edit", "Sync", "--on", "2027-01-12", "--guests", bob.address)
    assert bob.list_events() == ["01-12T10:00 Sync"]


def test_undo_invites_guest_to_occurrence_again(ada, bob):
    send_change(ada, bob, "add", SERIES_PHRASE)
    send_change(ada, bob, "edit", "Sync", "--on", "2027-01-12", "--guests", "cy@example.org")
    assert len(bob.list_events()) == 3
    ada.run_command("undo")
    send_change(ada, bob, "edit", "Sync")
    assert bob.list_events() == ada.list_events()


def test_move_requests_new_answer(ada, bob):
    send_change(ada, bob, "add", f"Review tomorrow 10am {GUESTS}")
    send_change(bob, ada, "reply", "Review", "accept")
    send_change(ada, bob, "edit", "Review", "--place", "Room 4")
    assert bob.run_json("invitations") == []
    send_change(ada, bob, "edit", "Review", "--start", "14:00")
    assert get_answer(ada, "Review", bob.address) == "NEEDS-ACTION"
    assert len(bob.run_json("invitations")) == 1


def test_reply_omits_local_edits_and_deletion_declines(ada, bob):
    send_change(ada, bob, "add", SERIES_PHRASE)
    command_result = bob.invoke_command("edit", "Sync", "--title", "Boring", "--send")
    assert "ada@example.org organizes this meeting" in command_result.stderr
    assert bob.pop_mails() == []
    (mail,) = send_change(bob, ada, "reply", "Boring", "accept")
    assert mail["Subject"] == "Accepted: Sync"
    assert "SUMMARY:Sync" in list_calendar_lines(mail)
    send_change(bob, ada, "delete", "Boring", "--on", "2027-01-12")
    assert get_answer(ada, "Sync", bob.address) == "ACCEPTED"
    assert get_answer(ada, "Sync", bob.address, "--on", "2027-01-12") == "DECLINED"
    assert len(send_change(bob, ada, "reply", "Boring", "accept")) == 1


def test_change_without_send_waits_in_outbox(ada):
    command_result = ada.invoke_command("add", f"Review tomorrow 10am {GUESTS}")
    assert "The guests were not told about 'Review'" in command_result.stderr
    assert [row["kind"] for row in ada.run_json("outbox")] == ["invitation"]
    assert ada.invoke_command("undo").stderr == ""
    assert ada.run_json("outbox") == []
    ada.run_command("redo")
    ada.run_command("outbox", "discard", "review")
    assert ada.invoke_command("edit", "Review", "--alarms", "5m").stderr == ""
    assert (ada.run_json("outbox"), ada.pop_mails()) == ([], [])


@pytest.mark.parametrize(
    ("command", "expected_reason"),
    [
        ("", "'mail_command' is empty"),
        (["no-such-mailer"], "Cannot run mail_command"),
        ("echo 'relay denied' >&2; exit 69", "status 69: relay denied."),
    ],
)
def test_failed_send_keeps_change_and_mail(ada, command, expected_reason):
    ada.set_mail_command(command)
    command_result = ada.invoke_command("add", f"Review tomorrow 10am {GUESTS}", "--send")
    assert command_result.exit_code == 1
    assert expected_reason in command_result.stderr
    assert ada.list_events() == ["01-05T10:00 Review"]
    ada.set_mail_command(ada.spool_command)
    for _ in range(2):
        ada.run_command("outbox", "send")
    assert summarize_mails(ada.pop_mails()) == ["REQUEST bob,cy"]


def test_retry_skips_messages_that_were_sent(ada, bob):
    send_change(ada, bob, "add", SERIES_PHRASE)
    ada.set_mail_command(f"test ! -e ~/marker && touch ~/marker && {ada.spool_command}")
    assert ada.invoke_command("edit", "Sync", "--guests", "di@example.org", "--send").exit_code == 1
    ada.set_mail_command(ada.spool_command)
    ada.run_command("edit", "Sync", "--send")
    assert summarize_mails(ada.pop_mails()) == ["CANCEL bob,cy", "REQUEST di"]


@pytest.mark.parametrize("title", ["A\nBcc: eve@example.org", "=?utf-8?q?A=0ABcc:_eve?= $(id)"])
def test_title_stays_text_in_subject(ada, title):
    uid = ada.run_json("add", f"Review tomorrow 10am {GUESTS}")["uid"]
    ada.run_command("edit", uid, "--title", title, "--send")
    (mail,) = ada.pop_mails()
    assert mail["Subject"] == f"Invitation: {title.replace('\n', ' ')}"
    assert mail["Bcc"] is None


def test_send_rejects_address_that_is_not_a_mailbox(ada):
    ada.run_command("add", "Review tomorrow 10am")
    command_result = ada.invoke_command("edit", "Review", "--guests", "|a@example.org", "--send")
    assert "Cannot send mail to or from the address '|a@example.org'" in command_result.stderr
    assert ada.pop_mails() == []


def read_vdir_participants(user, directory):
    """Sync, and return the ORGANIZER and ATTENDEE addresses that have SCHEDULE-AGENT=CLIENT."""
    user.run_command("sync")
    (path,) = directory.glob("*.ics")
    lines = path.read_text().replace("\n ", "").splitlines()
    return [line.rpartition(":")[2] for line in lines if "SCHEDULE-AGENT=CLIENT" in line]


def subscribe_to_vdir(user, directory):
    directory.mkdir()
    user.run_command("subscribe", directory)
    user.run_command("calendars", "set", directory.name, "--default")
    return directory


def test_send_keeps_server_behind_vdir_from_repeating_mail(ada, bob, tmp_path):
    ada_directory = subscribe_to_vdir(ada, tmp_path / "Work")
    bob_directory = subscribe_to_vdir(bob, tmp_path / "Team")
    send_change(ada, bob, "add", SERIES_PHRASE)
    assert read_vdir_participants(ada, ada_directory) == [bob.address, "cy@example.org"]
    (mail,) = send_change(ada, bob, "edit", "Sync", "--start", "+1h")
    assert not any("SCHEDULE-" in line for line in list_calendar_lines(mail))
    assert read_vdir_participants(ada, ada_directory) == [bob.address, "cy@example.org"]
    send_change(bob, ada, "reply", "Sync", "accept")
    assert read_vdir_participants(bob, bob_directory) == [ada.address]


def test_send_leaves_agent_of_guest_that_vdir_already_has(ada, tmp_path):
    """A server that has invited a guest would cancel the meeting if the agent changed."""
    directory = subscribe_to_vdir(ada, tmp_path / "Work")
    ada.run_command("add", "Review friday 10am +bob@example.org")
    ada.run_command("sync")
    ada.run_command("edit", "Review", "--guests", "bob@example.org,cy@example.org", "--send")
    assert read_vdir_participants(ada, directory) == ["cy@example.org"]


def test_reply_names_icloud_participants_by_mail_address(bob):
    event = make_event(
        "DTSTART:20270108T090000Z",
        "ORGANIZER;EMAIL=ada@example.org:/aMTIz/principal/",
        "ATTENDEE;EMAIL=bob@example.org:/aNDU2/principal/",
        title="Review",
    )
    bob.run_command("import", "-", stdin=make_ics(event))
    bob.run_command("reply", "Review", "accept", "--send")
    (mail,) = bob.pop_mails()
    lines = [line for line in list_calendar_lines(mail) if "EMAIL=" in line]
    assert [line.partition(":")[2] for line in lines] == [
        "mailto:ada@example.org",
        "mailto:bob@example.org",
    ]


def test_update_keeps_answer_without_notice_and_cancellation_rejects_reply(ada, bob):
    send_change(ada, bob, "add", f"Sync tuesday 10am {GUESTS}")
    bob.run_command("reply", "Sync", "accept")
    ada.run_command("edit", "Sync", "--place", "Room 4", "--send")
    (mail,) = ada.pop_mails()
    assert bob.invoke_command("import", "-", stdin=mail.as_bytes()).stderr == ""
    assert get_answer(bob, "Sync", bob.address) == "ACCEPTED"
    send_change(ada, bob, "delete", "Sync")
    command_result = bob.invoke_command("reply", "Sync", "decline")
    assert (command_result.exit_code, command_result.stdout) == (1, "")
    assert "is cancelled" in command_result.stderr


def import_request(user, *lines, title="Review"):
    event = make_event(
        "DTSTART:20270112T100000Z",
        "ORGANIZER:mailto:ada@example.org",
        "ATTENDEE:mailto:team@example.org",
        *lines,
        title=title,
    )
    data = make_ics(event).replace(b"BEGIN:VEVENT", b"METHOD:REQUEST\r\nBEGIN:VEVENT")
    user.run_command("import", "-", stdin=data)


def test_reply_answers_invitation_to_mailing_list(bob):
    import_request(bob)
    assert [row["title"] for row in bob.run_json("invitations")] == ["Review"]
    bob.run_command("reply", "Review", "accept", "--send")
    assert summarize_mails(bob.pop_mails()) == ["REPLY ada"]
    import_request(bob, "LOCATION:Lab")
    assert get_answer(bob, "Review", bob.address) == "ACCEPTED"


def test_delete_finds_cancelled_series_by_title(bob):
    import_request(bob, "RRULE:FREQ=WEEKLY", "STATUS:CANCELLED")
    result = bob.invoke_command("delete", "review", "--scope", "all")
    assert "Deleted: Review" in result.stdout + result.stderr


def test_agenda_labels_untitled_event(bob):
    import_request(bob, title="")
    assert "(no title)" in bob.invoke_command("agenda", "--days", 14).stdout
