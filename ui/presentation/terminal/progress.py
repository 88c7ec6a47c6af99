"""Progress output on standard error."""

import sys

from tactful.calendar_store.text import sanitize_text
from tactful.ui.presentation.terminal.output import print_stderr

_ERASE_LINE = "\r\x1b[K"


def print_progress(
    label: str, done_count: int, total_count: int, *, log_interval: int | None = None
) -> None:
    """Print "LABEL 500 of 2,000".

    On a terminal, one line is overwritten, and erased at the end. Otherwise a line is printed at
    each multiple of `log_interval`, or never if that is None.
    """
    text = f"{sanitize_text(label)} {done_count:,} of {total_count:,}"
    if sys.stderr.isatty():
        sys.stderr.write(_ERASE_LINE + text if done_count < total_count else _ERASE_LINE)
        sys.stderr.flush()
    elif log_interval and done_count and done_count % log_interval == 0:
        print_stderr(text)
