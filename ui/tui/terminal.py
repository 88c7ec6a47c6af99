"""Control of the terminal until Textual's driver takes over. It imports nothing from Textual."""

import os
import signal
import sys
import termios
import tty
from types import FrameType
from typing import Any

from tactful.ui.tui.typeahead import TypeaheadReader

type TerminalAttributes = list[Any]

ENTER_ALTERNATE_SCREEN = "\x1b[?1049h"
# Hide the cursor, enable bracketed paste and disable line wrap, as Textual's driver does.
_ENTER_SEQUENCE = ENTER_ALTERNATE_SCREEN + "\x1b[?25l\x1b[?2004h\x1b[?7l"
_LEAVE_SEQUENCE = "\x1b[?7h\x1b[?2004l\x1b[?1049l\x1b[?25h"
_HANDLED_SIGNALS = (signal.SIGTERM, signal.SIGTSTP)
_DEFAULT_SIZE = (80, 24)


def get_terminal_size() -> tuple[int, int]:
    """Return the size that Textual gets from `shutil`, whose import would delay the first frame."""
    column_count, line_count = os.get_terminal_size(sys.stdout.fileno())
    return (
        _read_size_variable("COLUMNS") or column_count or _DEFAULT_SIZE[0],
        _read_size_variable("LINES") or line_count or _DEFAULT_SIZE[1],
    )


def _read_size_variable(name: str) -> int:
    text = os.environ.get(name, "").strip()
    return int(text) if text.isdecimal() else 0


class StartupTerminal:
    """Disables echo at once, and restores the terminal in `close` unless it was handed over."""

    def __init__(self) -> None:
        self._input_fd = sys.stdin.fileno()
        self._original_attributes = termios.tcgetattr(self._input_fd)
        self.typeahead = TypeaheadReader(self._input_fd)
        self._frame_text = ""
        self._is_ownership_transferred = False
        self._configure_terminal()
        for signal_number in _HANDLED_SIGNALS:
            signal.signal(signal_number, self._handle_signal)

    def show_frame(self, frame_text: str) -> None:
        """Show `frame_text` on the alternate screen. From now on, ctrl+c is a key of the app."""
        self._frame_text = frame_text
        self._configure_terminal()

    def transfer_ownership(self) -> TerminalAttributes:
        """Make the caller responsible for the terminal, and return the attributes to restore."""
        self._is_ownership_transferred = True
        for signal_number in _HANDLED_SIGNALS:
            if signal.getsignal(signal_number) == self._handle_signal:
                signal.signal(signal_number, signal.SIG_DFL)
        return self._original_attributes

    def close(self) -> None:
        if not self._is_ownership_transferred:
            self.transfer_ownership()
            self.typeahead.stop_reading()
            self._restore_terminal()

    def _configure_terminal(self) -> None:
        attributes = termios.tcgetattr(self._input_fd)
        attributes[tty.IFLAG] &= ~(
            termios.IXON | termios.IXOFF | termios.ICRNL | termios.INLCR | termios.IGNCR
        )
        attributes[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN)
        if self._frame_text:
            attributes[tty.LFLAG] &= ~termios.ISIG
        attributes[tty.CC][termios.VMIN] = 1
        termios.tcsetattr(self._input_fd, termios.TCSANOW, attributes)
        if self._frame_text:
            _write_text(_ENTER_SEQUENCE + self._frame_text)

    def _restore_terminal(self) -> None:
        if not os.isatty(self._input_fd):  # the terminal has been closed
            return
        if self._frame_text:
            _write_text(_LEAVE_SEQUENCE)
        # Queued keys were meant for the calendar, and must not reach the shell.
        termios.tcsetattr(self._input_fd, termios.TCSAFLUSH, self._original_attributes)

    def _handle_signal(self, signal_number: int, frame: FrameType | None) -> None:
        """Restore the terminal before the default action, and undo that after a suspension."""
        self._restore_terminal()
        signal.signal(signal_number, signal.SIG_DFL)
        signal.raise_signal(signal_number)
        signal.signal(signal_number, self._handle_signal)
        self._configure_terminal()


def _write_text(text: str) -> None:
    """Bypass the buffer of `sys.stdout`, which a signal handler must not reenter."""
    data = text.encode(sys.stdout.encoding, errors="replace")
    while data:
        data = data[os.write(sys.stdout.fileno(), data) :]
