"""Converts the errors of a command to a message and an exit status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import sanitize_lines


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Exit with status 1 after an expected error or Ctrl+C. A closed pipe is not an error."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        _discard_stdout()
    except (TactError, OSError) as error:
        try:
            sys.stdout.flush()
        except OSError:
            _discard_stdout()
        print(f"tact: {sanitize_lines(str(error))}", file=sys.stderr, flush=True)
        sys.exit(1)
    except KeyboardInterrupt:
        print("\nAborted!", file=sys.stderr, flush=True)  # click's message
        sys.exit(1)


def _discard_stdout() -> None:
    """Redirect unwritable standard output to the null device, since Python flushes it at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
