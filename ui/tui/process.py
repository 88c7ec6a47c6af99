"""Process-wide settings for the app: imports, garbage collection, threads, logging and signals."""

import gc
import logging
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from types import FrameType
from typing import override

from tactful.calendar_store.text import sanitize_lines

# A redraw releases the GIL dozens of times, and a busy thread holds it this long each time.
_SWITCH_INTERVAL_SECONDS = 0.0005
_FREEZE_THRESHOLD_OBJECT_COUNT = 40_000  # more objects than the screens ever hold
_OLDEST_GENERATION = 2
# A closed screen is cyclic garbage. With the default (2000, 10, 10), several MB of it accumulate.
_COLLECTION_THRESHOLDS = (2000, 4, 3)
_MAX_DEFERRED_RECORD_COUNT = 10


class _DeferredLogHandler(logging.Handler):
    """Keeps the text of the last warnings and errors."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: deque[str] = deque(maxlen=_MAX_DEFERRED_RECORD_COUNT)

    @override
    def emit(self, record: logging.LogRecord) -> None:
        try:
            self.messages.append(self.format(record))
        except TypeError, ValueError:  # the arguments do not match the format string
            self.messages.append(str(record.msg))


@contextmanager
def defer_log_output() -> Iterator[None]:
    """Print log records and Python warnings only after the block, when the screen is restored."""
    handler = _DeferredLogHandler()
    root_logger = logging.getLogger()
    root_logger.addHandler(handler)
    logging.captureWarnings(True)
    try:
        yield
    finally:
        logging.captureWarnings(False)
        root_logger.removeHandler(handler)
        for message in dict.fromkeys(handler.messages):
            sys.stderr.write(f"tact: {sanitize_lines(message)}\n")


@contextmanager
def make_imports_lazy() -> Iterator[None]:
    """Make all imports lazy in the modules that the block loads. No other thread may import.

    SQLAlchemy fails if it is loaded in this mode.
    """
    import_module("asyncio")  # eagerly, because its finalizers can run when nothing can be imported
    previous_mode = sys.get_lazy_imports()
    sys.set_lazy_imports("all")
    try:
        yield
    finally:
        sys.set_lazy_imports(previous_mode)


def shorten_switch_interval() -> None:
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)


def enable_garbage_collection() -> None:
    """Enable the collector, and exclude long-lived objects from it.

    Libraries and learners live as long as the app, and traversing them takes 100 ms.
    """

    def freeze_surviving_objects(phase: str, collection_stats: dict[str, int]) -> None:
        is_after_full_collection = (
            phase == "stop" and collection_stats["generation"] == _OLDEST_GENERATION
        )
        if is_after_full_collection and len(gc.get_objects()) > _FREEZE_THRESHOLD_OBJECT_COUNT:
            gc.freeze()

    gc.freeze()
    gc.callbacks.append(freeze_surviving_objects)
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    gc.enable()


def terminate_if_terminal_closed() -> None:
    """Raise SIGTERM once standard input is no longer a terminal.

    Under make or a wrapper script, closing the terminal sends no signal and Textual keeps running,
    so reminders would be shown to nobody. A normal exit would write to the closed terminal.
    """
    if not sys.stdin.isatty():
        signal.raise_signal(signal.SIGTERM)


def install_suspend_handler(pause_delivery: Callable[[], AbstractContextManager[object]]) -> None:
    """Enter `pause_delivery()` while the process is suspended.

    Ctrl+Z in the notes editor suspends the app too. If it kept the delivery lock, no other process
    could deliver a reminder.
    """
    textual_handler = signal.getsignal(signal.SIGTSTP)
    assert callable(textual_handler)

    def handle_suspend(signal_number: int, frame: FrameType | None) -> None:
        signal.signal(signal_number, signal.SIG_IGN)  # a nested call would deadlock on the pause
        with pause_delivery():
            textual_handler(signal_number, frame)
        signal.signal(signal_number, handle_suspend)

    signal.signal(signal.SIGTSTP, handle_suspend)
