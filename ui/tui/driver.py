"""A Textual driver that takes over a terminal on which the first frame is already shown."""

import os
import select
import time
from codecs import getincrementaldecoder
from typing import override

from textual.drivers.linux_driver import LinuxDriver

from tactful.ui.tui.core import textual_internals
from tactful.ui.tui.terminal import ENTER_ALTERNATE_SCREEN, StartupTerminal
from tactful.ui.tui.typeahead import read_input

_INPUT_POLL_SECONDS = 0.1
_IDLE_SECONDS = 2  # after this long without input, the parser has no pending timeout


def create_driver_class(terminal: StartupTerminal) -> type[LinuxDriver]:
    """Return a class for `App.driver_class`. A restart after a suspension is Textual's own."""
    wakeup_read_fd, wakeup_write_fd = os.pipe()

    class HandoverDriver(LinuxDriver):
        _is_acquiring_terminal = True

        @override
        def start_application_mode(self) -> None:
            textual_internals.redirect_driver_to_stdout(self)
            super().start_application_mode()  # type: ignore[no-untyped-call]
            if self._is_acquiring_terminal:
                self._is_acquiring_terminal = False
                self.attrs_before = terminal.transfer_ownership()

        @override
        def write(self, data: str) -> None:
            # Entering the alternate screen again would clear it.
            if not (self._is_acquiring_terminal and data == ENTER_ALTERNATE_SCREEN):
                super().write(data)

        @override
        def disable_input(self) -> None:
            """Keep the input thread from blocking while Textual joins it."""
            os.write(wakeup_write_fd, b"\0")
            super().disable_input()
            os.read(wakeup_read_fd, 1)

        @override
        def run_input_thread(self) -> None:
            _forward_input(self, terminal.typeahead.stop_reading(), wakeup_read_fd)

    return HandoverDriver


def _forward_input(driver: LinuxDriver, typeahead_data: bytes, wakeup_fd: int) -> None:
    """One parser gets all input, because the handover can split a sequence or a paste."""
    parser = textual_internals.create_input_parser()
    decoder = getincrementaldecoder("utf-8")(errors="replace")
    data = typeahead_data
    last_input_time = time.monotonic()
    while not driver.exit_event.is_set():
        if text := decoder.decode(data):
            last_input_time = time.monotonic()
            for message in parser.feed(text):
                driver.process_message(message)
        for message in parser.tick():
            driver.process_message(message)
        if time.monotonic() - last_input_time > _IDLE_SECONDS:
            select.select([driver.fileno, wakeup_fd], [], [])
        data = read_input(driver.fileno, _INPUT_POLL_SECONDS)
    # Mouse reports that are still in transit must not reach the shell.
    read_input(driver.fileno, _INPUT_POLL_SECONDS)
