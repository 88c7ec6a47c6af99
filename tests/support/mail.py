"""Tactful homes whose `mail_command` writes each message to a file."""

import json
import os
from email import message_from_bytes, policy

from support.calendars import make_event, make_ics
from support.command import TactRunner
from tactful.calendar_store.mail.command import MailCommand
from tactful.calendar_store.mail.service import MailService
from tactful.ui.jobs.calendar import import_path


class MailUser(TactRunner):
    """The user `name`@example.org."""

    def __init__(self, parent_directory, name):
        super().__init__(parent_directory / name)
        self.address = f"{name}@example.org"
        self._spool_directory = parent_directory / f"{name}-spool"
        self._spool_directory.mkdir()
        self.spool_command = make_spool_command(self._spool_directory)
        self.set_mail_command(self.spool_command)

    def set_mail_command(self, command):
        self.write_settings(f'addresses = ["{self.address}"]\nmail_command = {json.dumps(command)}')

    def pop_mails(self):
        return pop_spooled_mails(self._spool_directory)

    def import_mails(self, mails):
        """Import those of `mails` that are addressed to this user."""
        for mail in mails:
            if self.address in list_recipients(mail):
                self.run_command("import", "-", stdin=mail.as_bytes())

    def list_events(self):
        """Return "MM-DDTHH:MM title" for each occurrence in the next five weeks."""
        rows = self.run_json("agenda", "--days", 35)
        return [f"{row['start'][5:16]} {row['title']}" for row in rows]


def make_invitation(title, start, *lines, status="NEEDS-ACTION"):
    """Return an event from Ada to Bob and me@example.org. `start` is "MMDDTHHMMSS" in 2027."""
    return make_event(
        f"DTSTART;TZID=Europe/Berlin:2027{start}",
        "DURATION:PT1H",
        "ORGANIZER;CN=Ada Lovelace:mailto:ada@example.org",
        "ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:bob@example.org",
        f"ATTENDEE;PARTSTAT={status}:mailto:me@example.org",
        *lines,
        uid=title.lower(),
        title=title,
    )


def add_invitations(environment, *event_texts):
    path = environment.paths.data_directory / "Work.ics"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(make_ics(*event_texts))
    import_path(path, environment, lambda *_: None)


def confirm_pending_mail(device):
    """Confirm the outbox of a `SyncDevice`, and return what its `mail_command` received."""
    directory = device.directory / "spool"
    directory.mkdir(exist_ok=True)
    service = MailService(device.editor)
    command = MailCommand(command=make_spool_command(directory), environ={"PATH": os.defpath})
    assert service.send_mails(service.list_pending_mail(), command, lambda _: None) == []
    return summarize_mails(pop_spooled_mails(directory))


def make_spool_command(directory):
    return f'cd \'{directory}\' && set -- * && cat > "$(test -e "$1" && echo $# || echo 0)"'


def pop_spooled_mails(directory):
    """Return and delete the messages in `directory`, oldest first."""
    paths = sorted(directory.iterdir())
    mails = [message_from_bytes(path.read_bytes(), policy=policy.default) for path in paths]
    for path in paths:
        path.unlink()
    return mails


def list_recipients(mail):
    return [address.addr_spec for address in mail["To"].addresses]


def list_calendar_lines(mail):
    """Return the unfolded lines of the calendar part."""
    return mail.get_body(("calendar",)).get_content().replace("\r\n ", "").split("\r\n")


def summarize_mails(mails):
    """Return "METHOD name,name" for each of `mails`, sorted."""
    return sorted(
        mail.get_body(("calendar",)).get_param("method")
        + " "
        + ",".join(address.partition("@")[0] for address in list_recipients(mail))
        for mail in mails
    )
