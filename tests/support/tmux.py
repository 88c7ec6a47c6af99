"""A private tmux server, which gives a test a real terminal to type into and to read from.

with TmuxHarness() as tmux:
    tmux.start_session(["tact"], size=(80, 24), env={"TACT_HOME": home})
    tmux.wait_for_text("Today")
    tmux.send_keys("a")
    tmux.type_text("Lunch tomorrow at noon")
"""

import contextlib
import os
import select
import shutil
import subprocess
import tempfile
import termios
import threading

from support.requirements import require_program
from support.waiting import wait_until


class TmuxHarness:
    """A program outside tmux that runs with `environ` connects only to this server."""

    def __init__(self):
        self._program_path = require_program("tmux")
        # pytest's tmp_path can exceed the limit of about 100 bytes on a socket's path.
        self._directory = tempfile.mkdtemp(prefix="tmux-")
        self._clients = []
        self.environ = {
            "PATH": os.environ["PATH"],
            "HOME": self._directory,
            "LANG": "C.UTF-8",
            "TMUX_TMPDIR": self._directory,
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop_server()
        shutil.rmtree(self._directory, ignore_errors=True)

    def run_command(self, *arguments, check=True):
        """Run a tmux command and return its output."""
        completed_process = subprocess.run(
            [self._program_path, "-f", os.devnull, *map(str, arguments)],
            env=self.environ,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=20,
        )
        assert completed_process.returncode == 0 or not check, completed_process.stderr
        return completed_process.stdout

    def start_session(self, command, size=(100, 30), env=None, session_name="main"):
        """Run the argument list `command` in a new session. Its pane remains after it exits."""
        width, height = size
        assignments = [f"{name}={value}" for name, value in (env or {}).items()]
        self.run_command(
            *("start-server", ";"),
            *("set", "-g", "remain-on-exit", "on", ";"),
            *("set", "-g", "default-terminal", "tmux-256color", ";"),
            *("set", "-s", "escape-time", "0", ";"),
            *("set", "-s", "focus-events", "on", ";"),
            *("new-session", "-d", "-s", session_name, "-x", width, "-y", height),
            *("env", *assignments, *command),
        )

    def send_keys(self, *keys, session_name="main"):
        """Press keys by their tmux names, such as "a", "Enter" and "C-p"."""
        self.run_command("send-keys", "-t", session_name, "--", *keys)

    def type_text(self, text, session_name="main"):
        self.run_command("send-keys", "-t", session_name, "-l", "--", text)

    def resize_window(self, size, session_name="main"):
        width, height = size
        self.run_command("resize-window", "-t", session_name, "-x", width, "-y", height)

    def capture_pane(self, session_name="main", with_colors=False):
        """Return the pane's text. For the status line and messages, use `PtyProcess.output`."""
        color_options = ["-e"] if with_colors else []
        return self.run_command("capture-pane", "-p", "-t", session_name, *color_options)

    def wait_for_text(self, text, session_name="main", timeout_seconds=20):
        """Return the pane's text as soon as it contains `text`."""

        def capture_matching_pane():
            pane_text = self.capture_pane(session_name)
            return pane_text if text in pane_text else None

        return wait_until(
            capture_matching_pane,
            lambda: f"{text!r} in this pane:\n{self.capture_pane(session_name)}",
            timeout_seconds,
        )

    def wait_for_exit(self, session_name="main"):
        """Return the exit status of the session's command."""

        def read_exit_status():
            # tmux 3.3 can miss a child's exit until another child exits, so start one.
            return self.run_command(
                *("run-shell", "-b", "true", ";"),
                *("display-message", "-p", "-t", session_name, "#{pane_dead_status}"),
            ).strip()

        return int(wait_until(read_exit_status, "the command to exit"))

    def attach_client(self, session_name="main", size=(100, 30)):
        """Attach a client on its own pseudo-terminal, and return its `PtyProcess`."""
        command = [self._program_path, "attach-session", "-t", session_name]
        client = PtyProcess(command, self.environ, size)
        self._clients.append(client)

        def is_attached():
            client_pids = self.run_command("list-clients", "-F", "#{client_pid}").split()
            return str(client.pid) in client_pids

        wait_until(is_attached, "the client to attach")
        return client

    def stop_server(self):
        self.run_command("kill-server", check=False)
        while self._clients:
            self._clients.pop().close()


class PtyProcess:
    """A program on its own pseudo-terminal, whose output a background thread collects."""

    def __init__(self, command, environ, size=(100, 30)):
        self._master_fd, slave_fd = os.openpty()
        self.resize_terminal(size)
        self.initial_attributes = self.get_attributes()
        self._process = subprocess.Popen(
            command,
            env={"TERM": "xterm-256color", **environ},
            stdin=slave_fd,
            stdout=slave_fd,
            stderr=slave_fd,
            start_new_session=True,
        )
        os.close(slave_fd)
        self.pid = self._process.pid
        self._output_bytes = b""
        self._close_event = threading.Event()
        self._reader_thread = threading.Thread(target=self._read_output, daemon=True)
        self._reader_thread.start()

    @property
    def output(self):
        """Everything written since the last `clear_output`, including escape sequences."""
        return self._output_bytes.decode(errors="replace")

    def get_attributes(self):
        return termios.tcgetattr(self._master_fd)

    def resize_terminal(self, size):
        width, height = size
        termios.tcsetwinsize(self._master_fd, (height, width))

    def wait_for_exit(self):
        """Return the exit status, once all output has been read."""
        exit_status = self._process.wait(20)
        self._reader_thread.join(20)
        return exit_status

    def clear_output(self):
        self._output_bytes = b""

    def type_text(self, text):
        os.write(self._master_fd, text.encode())

    def wait_for_text(self, text, timeout_seconds=20):
        wait_until(
            lambda: text in self.output, lambda: f"{text!r} in {self.output!r}", timeout_seconds
        )

    def close(self):
        if not self._close_event.is_set():
            self._close_event.set()
            self._process.kill()
            self._process.wait()
            self._reader_thread.join()
            os.close(self._master_fd)

    def _read_output(self):
        # When the program exits, Linux raises an error and macOS returns an empty read.
        with contextlib.suppress(OSError):
            while not self._close_event.is_set():
                readable_fds, _, _ = select.select([self._master_fd], [], [], 0.05)
                if readable_fds:
                    chunk = os.read(self._master_fd, 65536)
                    if not chunk:
                        return
                    self._output_bytes += chunk
