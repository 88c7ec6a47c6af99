"""Real CalDAV servers, a vdir and a fake HTTP server, all on loopback or in a temporary directory.

`DavServer` and `VdirRoot` have one interface, through which a test acts as another client.
"""

import base64
import http.client
import re
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from uuid import uuid4
from xml.etree import ElementTree

from support.waiting import wait_until

PASSWORD = "correct-horse"
RADICALE_USERNAME = "ada@example.org"


class HttpRequest(NamedTuple):
    """A request as `FakeHttpServer` received it. Header names are in lower case."""

    method: str
    path: str
    headers: dict
    body: bytes


class HttpResponse(NamedTuple):
    """A response for `FakeHttpServer` to send. An iterator as `body` is streamed."""

    status: int = 200
    body: bytes | Iterator[bytes] = b""
    headers: dict | None = None


class _RequestHandler(BaseHTTPRequestHandler):
    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._handle_request
        raise AttributeError(name)

    def _handle_request(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request_headers = {name.lower(): value for name, value in self.headers.items()}
        request = HttpRequest(self.command, self.path, request_headers, body)
        self.server.requests.append(request)
        response = self.server.handler(request)
        if response is None:
            return
        is_streamed = not isinstance(response.body, bytes)
        default_headers = {} if is_streamed else {"content-length": len(response.body)}
        self.send_response(response.status)
        for name, value in (default_headers | (response.headers or {})).items():
            if name not in ("transfer-encoding", "connection"):
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.writelines(response.body if is_streamed else [response.body])

    def log_message(self, *_):
        pass


class FakeHttpServer(ThreadingHTTPServer):
    """Responds with `handler(request)`, or drops the connection if that returns None."""

    def __init__(self, handler, certificate_path=None):
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.handler = handler
        self.requests = []
        scheme = "http"
        if certificate_path:
            scheme = "https"
            tls_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls_context.load_cert_chain(certificate_path)
            self.socket = tls_context.wrap_socket(self.socket, server_side=True)
        self.url = f"{scheme}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # A client can disconnect at any time.
            super().handle_error(request, client_address)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


@dataclass(frozen=True, slots=True, kw_only=True)
class DavServer:
    """A running CalDAV server with one user."""

    port: int
    username: str
    home_path: str

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def forward_request(self, request):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)) as connection:
            connection.request(request.method, request.path, request.body, request.headers)
            response = connection.getresponse()
            headers = {name.lower(): value for name, value in response.getheaders()}
            return HttpResponse(response.status, response.read(), headers)

    def make_proxy_handler(self, rewrite_response):
        """Return a forwarding handler that responds with `rewrite_response(request, response)`."""

        def handle_request(request):
            request.headers.pop("accept-encoding", None)
            response = self.forward_request(request)
            response.headers.pop("content-length", None)
            return rewrite_response(request, response)

        return handle_request

    def get_authorization_header(self):
        return "Basic " + base64.b64encode(f"{self.username}:{PASSWORD}".encode()).decode()

    def send_request(self, method, path, body="", **headers):
        """Send an authenticated request, which must succeed."""
        headers["Authorization"] = self.get_authorization_header()
        if body:
            headers["Content-Type"] = "text/calendar" if method == "PUT" else "application/xml"
        response = self.forward_request(HttpRequest(method, path, headers, body.encode()))
        assert response.status < 300, (method, path, response)
        return response

    def set_properties(self, path, properties_xml):
        update_xml = f"<set><prop>{properties_xml}</prop></set>"
        body = f'<propertyupdate xmlns="DAV:">{update_xml}</propertyupdate>'
        self.send_request("PROPPATCH", path, body)

    def list_member_paths(self, path):
        body = '<propfind xmlns="DAV:"><prop><getetag/></prop></propfind>'
        root = ElementTree.fromstring(self.send_request("PROPFIND", path, body, Depth="1").body)
        return [href.text for href in root.iter("{DAV:}href") if unquote(href.text) != path]

    def create_calendar(self, name="Work", color=""):
        calendar = DavCalendar(self, f"{self.home_path}{uuid4().hex}/")
        self.send_request("MKCALENDAR", calendar.path)
        if name:
            calendar.set_metadata(name, color)
        return calendar

    def delete_all_calendars(self):
        for path in self.list_member_paths(self.home_path):
            self.send_request("DELETE", path)


@contextmanager
def run_radicale(directory):
    port = find_free_port()
    (directory / "users").write_text(f"{RADICALE_USERNAME}:{PASSWORD}\n")
    (directory / "config").write_text(
        f"[server]\nhosts = 127.0.0.1:{port}\ntimeout = 600\n"
        f"[auth]\ntype = htpasswd\nhtpasswd_filename = {directory / 'users'}\n"
        "htpasswd_encryption = plain\ndelay = 0\n"
        f"[storage]\nfilesystem_folder = {directory / 'data'}\n"
        # vdirsyncer requests all items at once.
        "[reporting]\nmax_expand_occurrence = 100000\nmax_expand_occurrence_size = 100000000\n"
    )
    with _run_server_module("radicale", ["--config", directory / "config"], port):
        yield DavServer(port=port, username=RADICALE_USERNAME, home_path=f"/{RADICALE_USERNAME}/")


@contextmanager
def run_xandikos(directory):
    port = find_free_port()
    arguments = ["serve", "-d", directory / "data", "--state-dir", directory / "state"]
    arguments += ["--autocreate", "-l", "127.0.0.1", "-p", str(port)]
    with _run_server_module("xandikos", arguments, port):
        yield DavServer(port=port, username="ada", home_path="/user/calendars/")


@contextmanager
def _run_server_module(module_name, arguments, port):
    # Without -P, the checkout's `profiling` directory would shadow the standard module.
    command = [sys.executable, "-P", "-m", module_name, *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(
                lambda: process.poll() is not None or is_listening(port),
                f"{module_name} to listen",
                timeout_seconds=120,
            )
            assert process.poll() is None, f"{module_name} did not start"
            yield
        finally:
            process.kill()


def is_listening(port):
    with socket.socket() as client_socket:
        return client_socket.connect_ex(("127.0.0.1", port)) == 0


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server_socket:
        return server_socket.getsockname()[1]


class _RemoteCalendar:
    """The operations that `DavCalendar` and `VdirCalendar` share."""

    def read_files(self):
        """Return the unfolded text of each file, by file name."""
        raw_texts = self._read_raw_files()
        return {name: re.sub(r"\r?\n[ \t]", "", text) for name, text in raw_texts.items()}

    def get_file_name(self, uid):
        return self._find_file(uid)[0]

    def get_text(self, uid):
        return self._find_file(uid)[1]

    def replace_text(self, uid, old_text, new_text):
        file_name, text = self._find_file(uid)
        assert old_text in text
        self.put_file(file_name, text.replace(old_text, new_text))

    def list_titles(self):
        return sorted(re.findall(r"(?m)^SUMMARY:([^\r\n]*)", "".join(self.read_files().values())))

    def _find_file(self, uid):
        (name_and_text,) = [
            (name, text)
            for name, text in self.read_files().items()
            if re.search(f"(?m)^UID:{uid}\r?$", text)
        ]
        return name_and_text


class DavCalendar(_RemoteCalendar):
    """A calendar on a `DavServer`."""

    def __init__(self, server, path):
        self.server = server
        self.path = path

    def set_metadata(self, name, color=""):
        properties_xml = f"<displayname>{escape(name)}</displayname>"
        if color:
            properties_xml += (
                f'<calendar-color xmlns="http://apple.com/ns/ical/">{color}</calendar-color>'
            )
        self.server.set_properties(self.path, properties_xml)

    def put_file(self, name, text):
        self.server.send_request("PUT", self.path + name, text)

    def delete_file(self, name):
        self.server.send_request("DELETE", self.path + name)

    def delete_collection(self):
        self.server.send_request("DELETE", self.path)

    def _read_raw_files(self):
        return {
            path.rpartition("/")[2]: self.server.send_request("GET", path).body.decode()
            for path in self.server.list_member_paths(self.path)
        }


@dataclass(frozen=True, slots=True)
class VdirRoot:
    """A directory whose subdirectories are calendars."""

    directory: Path

    def create_calendar(self, name="Work", color=""):
        calendar = VdirCalendar(self.directory / uuid4().hex)
        if name:
            calendar.set_metadata(name, color)
        return calendar


class VdirCalendar(_RemoteCalendar):
    """A calendar directory, which is created if it does not exist."""

    def __init__(self, directory):
        self.directory = directory
        self.path = f"{directory}/"
        directory.mkdir(parents=True, exist_ok=True)

    def set_metadata(self, name, color=""):
        (self.directory / "displayname").write_text(name)
        (self.directory / "color").write_text(color)

    def put_file(self, name, text):
        temporary_path = self.directory / "new.tmp"
        temporary_path.write_bytes(text.encode())
        temporary_path.replace(self.directory / name)

    def delete_file(self, name):
        (self.directory / name).unlink()

    def delete_collection(self):
        shutil.rmtree(self.directory)

    def _read_raw_files(self):
        return {path.name: path.read_bytes().decode() for path in self.directory.glob("*.ics")}
