"""Progress output."""

import io
from contextlib import redirect_stderr

from tactful.ui.presentation.terminal.progress import print_progress


class FakeTerminalStream(io.StringIO):
    def isatty(self):
        return True


def capture_progress(stream, **options):
    with redirect_stderr(stream):
        for done_count in range(5):
            print_progress("Importing", done_count, 4, **options)
    return stream.getvalue()


def test_print_progress_overwrites_and_erases_line_on_terminal():
    output = capture_progress(FakeTerminalStream())
    assert output.endswith("\r\x1b[KImporting 3 of 4\r\x1b[K")
    assert "\n" not in output


def test_print_progress_logs_at_interval_without_terminal():
    output = capture_progress(io.StringIO(), log_interval=2)
    assert output == "Importing 2 of 4\nImporting 4 of 4\n"


def test_print_progress_is_silent_without_terminal_or_interval():
    assert capture_progress(io.StringIO()) == ""
