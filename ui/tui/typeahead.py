"""Collects the input that arrives between the first frame and the start of Textual."""

import os
import select
import threading
import time
from contextlib import suppress

_POLL_SECONDS = 0.01
_READ_SIZE = 4096
_ESCAPE_TIMEOUT_SECONDS = 0.1  # Textual's `ESCAPE_DELAY`
_ESCAPE = b"\x1b"
_UNAMBIGUOUS_ESCAPE = b"\x1b[27u"  # the escape key in the kitty keyboard protocol


def read_input(input_fd: int, timeout_seconds: float) -> bytes:
    """Return the available bytes, or none after `timeout_seconds`."""
    readable_fds, _, _ = select.select([input_fd], [], [], timeout_seconds)
    return os.read(input_fd, _READ_SIZE) if readable_fds else b""


class TypeaheadReader:
    """Reads `input_fd` on a thread.

    Only a pause distinguishes escape followed by a key from alt with that key, and the terminal's
    input queue would lose it.
    """

    def __init__(self, input_fd: int) -> None:
        self._input_fd = input_fd
        self._data = bytearray()
        self._stop_event = threading.Event()
        self._thread = threading.Thread(
            target=self._read_until_stopped, name="typeahead", daemon=True
        )

    def start_reading(self) -> None:
        self._thread.start()

    def stop_reading(self) -> bytes:
        """Return the input so far. Later calls return no bytes."""
        self._stop_event.set()
        if self._thread.is_alive():
            self._thread.join()
        data = bytes(self._data)
        self._data.clear()
        return data

    def _read_until_stopped(self) -> None:
        last_input_time = time.monotonic()
        with suppress(OSError):  # the terminal has been closed
            while not self._stop_event.is_set():
                if data := read_input(self._input_fd, _POLL_SECONDS):
                    self._data += data
                    last_input_time = time.monotonic()
                elif (
                    self._data.endswith(_ESCAPE)
                    and time.monotonic() - last_input_time > _ESCAPE_TIMEOUT_SECONDS
                ):
                    self._data[-len(_ESCAPE) :] = _UNAMBIGUOUS_ESCAPE
