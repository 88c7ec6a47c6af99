"""Cyrus and SOGo from Debian, which send mail to attendees, and the SMTP server that receives it.

Each process has a private configuration, and listens on loopback or on a Unix socket only.
"""

import imaplib
import os
import pwd
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from email import message_from_bytes, policy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from aiosmtpd.controller import Controller

from support.requirements import require_program
from support.servers import PASSWORD, DavServer, find_free_port, is_listening
from support.waiting import wait_until

USERNAME = "ada"
OWN_ADDRESS = "ada@example.org"
COLLEAGUE_USERNAME = "cy"
COLLEAGUE_ADDRESS = "cy@example.org"
_CYRUS_DIRECTORY = "/usr/lib/cyrus/bin"
_STARTUP_TIMEOUT_SECONDS = 120


class ReceivedMail(NamedTuple):
    """One recipient of an iMIP message, and the message's METHOD."""

    recipient: str
    method: str


class SmtpSink:
    """Appends to `messages` before it acknowledges a message, and relays nothing."""

    def __init__(self):
        self.port = find_free_port()
        self.messages = []
        self.contents = []

    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        parts = message_from_bytes(envelope.content, policy=policy.default).walk()
        method = "".join({part.get_param("method", "").upper() for part in parts})
        self.contents.append(envelope.content)
        self.messages += [ReceivedMail(recipient, method) for recipient in envelope.rcpt_tos]
        return "250 OK"


@contextmanager
def run_smtp_sink():
    sink = SmtpSink()
    # Without `server_hostname`, aiosmtpd resolves the machine's name.
    controller = Controller(
        sink,
        hostname="127.0.0.1",
        port=sink.port,
        server_hostname="localhost",
        ready_timeout=_STARTUP_TIMEOUT_SECONDS,
    )
    controller.start()
    try:
        yield sink
    finally:
        controller.stop()


class _ProcessGroup(ExitStack):
    """Runs programs in a temporary directory, as `system_user` if the tests run as root."""

    def __init__(self, system_user):
        super().__init__()
        self.account = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam(system_user)
        # pytest's directories are private to their owner, and too long for a Unix socket's path.
        self.directory = Path(self.enter_context(TemporaryDirectory(prefix="tact-", dir="/tmp")))
        os.chown(self.directory, self.account.pw_uid, self.account.pw_gid)
        self._log_path = self.directory / "output.log"
        self._options = {
            "cwd": self.directory,
            "env": {
                "HOME": str(self.directory),
                "PATH": os.defpath,
                "TZ": "UTC",
                "USER": self.account.pw_name,
                "CYRUS_USER": self.account.pw_name,
                "RES_OPTIONS": "attempts:0",  # glibc's resolver sends no DNS query
            },
            "stdin": subprocess.DEVNULL,
            "stdout": self.enter_context(self._log_path.open("w")),
            "stderr": subprocess.STDOUT,
            "process_group": 0,
        }
        if not os.getuid():
            self._options |= {
                "user": self.account.pw_uid,
                "group": self.account.pw_gid,
                "extra_groups": [],
            }

    def run_command(self, *command):
        exit_status = subprocess.run(command, check=False, **self._options).returncode
        assert exit_status == 0, self._log_path.read_text()

    def start_server(self, command, is_ready, stop_signal=signal.SIGKILL):
        """Start `command`, and wait for `is_ready()`. Its process group ends with this object."""
        process = self.enter_context(subprocess.Popen(command, **self._options))
        self.callback(_signal_process_group, process.pid, stop_signal)
        wait_until(
            lambda: process.poll() is not None or is_ready(),
            f"{command[0]} to start",
            timeout_seconds=_STARTUP_TIMEOUT_SECONDS,
        )
        assert process.poll() is None, self._log_path.read_text()


def _signal_process_group(group_id, stop_signal):
    with suppress(ProcessLookupError):
        os.killpg(group_id, stop_signal)


@contextmanager
def run_cyrus(smtp_port):
    master_path = require_program(f"{_CYRUS_DIRECTORY}/master")
    httpd_path = require_program(f"{_CYRUS_DIRECTORY}/httpd")
    imapd_path = require_program(f"{_CYRUS_DIRECTORY}/imapd")
    with _ProcessGroup("cyrus") as group:
        directory = group.directory
        http_port = find_free_port()
        imap_port = find_free_port()
        group.run_command("mkdir", "-p", "state/db", "state/socket", "state/proc", "spool", "sieve")
        (directory / "imapd.conf").write_text(
            f"configdirectory: {directory}/state\n"
            f"defaultpartition: default\npartition-default: {directory}/spool\n"
            f"sievedir: {directory}/sieve\ntemp_path: {directory}\n"
            "servername: localhost\nadmins: admin\nunixhierarchysep: yes\n"
            "allowplaintext: yes\nsasl_pwcheck_method: alwaystrue\nsasl_mech_list: PLAIN\n"
            "httpmodules: caldav\ncalendar_user_address_set: example.org\n"
            f"smtp_backend: host\nsmtp_host: 127.0.0.1:{smtp_port}\n"
        )
        config_option = f"-C {directory}/imapd.conf"
        (directory / "cyrus.conf").write_text(
            f'START {{\nrecover cmd="{_CYRUS_DIRECTORY}/ctl_cyrusdb {config_option} -r"\n}}\n'
            "SERVICES {\n"
            f'imap cmd="{imapd_path} {config_option}" listen="127.0.0.1:{imap_port}" proto=tcp4\n'
            f'http cmd="{httpd_path} {config_option}" listen="127.0.0.1:{http_port}" proto=tcp4\n'
            "}\n"
        )
        command = [master_path, "-C", directory / "imapd.conf", "-M", directory / "cyrus.conf"]
        command += ["-p", directory / "master.pid", "-D"]
        group.start_server(command, lambda: is_listening(http_port) and is_listening(imap_port))
        with imaplib.IMAP4("127.0.0.1", imap_port, timeout=_STARTUP_TIMEOUT_SECONDS) as imap:
            imap.login("admin", PASSWORD)
            for username in (USERNAME, COLLEAGUE_USERNAME):
                assert imap.create(f"user/{username}")[0] == "OK"
        yield DavServer(
            port=http_port, username=USERNAME, home_path=f"/dav/calendars/user/{USERNAME}/"
        )


@contextmanager
def run_sogo(smtp_port):
    sogod_path = require_program("/usr/sbin/sogod")
    # sogod exits unless it can read /etc/sogo/sogo.conf, which requires the group "sogo".
    with _ProcessGroup("sogo") as group:
        database_url = _start_postgresql(group)
        socket_path = group.directory / "memcached.socket"
        group.start_server([require_program("memcached"), "-s", socket_path], socket_path.exists)
        port = find_free_port()
        # Arguments take precedence over /etc/sogo/sogo.conf, whose addresses are all replaced.
        settings = {
            "WOPort": f"127.0.0.1:{port}",
            "WONoDetach": "YES",
            "WOUseWatchDog": "NO",
            "WOLogFile": "-",
            "WOPidFile": group.directory / "sogod.pid",
            "SOGoProfileURL": f"{database_url}/sogo_user_profile",
            "OCSFolderInfoURL": f"{database_url}/sogo_folder_info",
            "OCSSessionsFolderURL": f"{database_url}/sogo_sessions_folder",
            "OCSEMailAlarmsFolderURL": f"{database_url}/sogo_alarms_folder",
            "SOGoMemcachedHost": socket_path,
            "SOGoMailingMechanism": "smtp",
            "SOGoSMTPServer": f"smtp://127.0.0.1:{smtp_port}",
            # The tests use neither protocol, so these name the sink too.
            "SOGoIMAPServer": f"imap://127.0.0.1:{smtp_port}",
            "SOGoSieveServer": f"sieve://127.0.0.1:{smtp_port}",
            "SOGoMailSpoolPath": group.directory,
            "SOGoMailDomain": "example.org",
            "SOGoTimeZone": "UTC",
            "SOGoAppointmentSendEMailNotifications": "YES",
        }
        command = [sogod_path]
        for name, value in settings.items():
            command += [f"-{name}", f'"{value}"']
        command += [
            "-SOGoUserSources",
            "({type = sql; id = users; canAuthenticate = YES; userPasswordAlgorithm = none; "
            f'viewURL = "{database_url}/users";}})',
        ]
        group.start_server(command, lambda: is_listening(port))
        yield DavServer(port=port, username=USERNAME, home_path=f"/SOGo/dav/{USERNAME}/Calendar/")


def _start_postgresql(group):
    """Start a cluster with SOGo's table of users, and return the database's URL."""
    initdb_paths = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    program_directory = Path(require_program(max(initdb_paths, default="initdb"))).parent
    port = find_free_port()
    group.run_command(
        program_directory / "initdb", "-Ddatabase", "-Usogo", "-Atrust", "-EUTF8", "--no-sync"
    )
    pid_path = group.directory / "database" / "postmaster.pid"
    group.start_server(
        [program_directory / "postgres", "-Ddatabase", "-F", "-h127.0.0.1", f"-p{port}", "-k", ""],
        lambda: pid_path.exists() and "ready" in pid_path.read_text().split(),
        # Each backend has a process group of its own, which only the postmaster can end.
        signal.SIGQUIT,
    )
    database_url = f"postgresql://sogo:sogo@127.0.0.1:{port}/postgres"
    statement = (
        f"CREATE TABLE users AS SELECT '{USERNAME}' AS c_uid, '{USERNAME}' AS c_name, "
        f"'{PASSWORD}' AS c_password, 'Ada' AS c_cn, '{OWN_ADDRESS}' AS mail "
        f"UNION SELECT '{COLLEAGUE_USERNAME}', '{COLLEAGUE_USERNAME}', '{PASSWORD}', 'Cy', "
        f"'{COLLEAGUE_ADDRESS}'"
    )
    group.run_command(program_directory / "psql", database_url, "-c", statement)
    return database_url
