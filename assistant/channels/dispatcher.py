"""Sends each message to the first of the user's channels that can display it.

An interruption continues to the next channel until one can confirm that it is displayed.
"""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tactful.assistant.channels.base import ChannelConfig, ChannelFeedback, make_check_result
from tactful.assistant.channels.registry import CHANNEL_FACTORIES, CHANNEL_NAMES
from tactful.assistant.models import ChannelMessage
from tactful.assistant.system.diagnostics import CheckResult, CheckStatus
from tactful.calendar_store.text import UNTITLED, sanitize_lines, sanitize_text

MAX_TITLE_LENGTH = 200
MAX_BODY_LENGTH = 1000
# A channel that timed out is skipped for this long, so that it cannot delay every reminder.
COOLDOWN_SECONDS = 30

_FAILURE_REMEDY = "Fix that, or remove it from the setting `channels`."

_logger = logging.getLogger(__name__)


class ChannelDispatcher:
    """Tries `channel_names` in order. No method raises. Use it from one thread at a time."""

    def __init__(
        self,
        channel_names: Sequence[str],
        config: ChannelConfig,
        *,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._channels = {
            name: CHANNEL_FACTORIES[name](config) for name in channel_names if name in CHANNEL_NAMES
        }
        self._unknown_names = [name for name in channel_names if name not in CHANNEL_NAMES]
        self._clock = clock
        self._cooldown_deadlines: dict[str, float] = {}
        self._last_send_errors: dict[str, str] = {}
        self._channel_names_by_delivery: dict[int, list[str]] = {}
        self._unconfirmed_ids: set[int] = set()

    def send_message(self, message: ChannelMessage) -> str | None:
        """Return the comma-separated names of the channels that accepted `message`, or None.

        It replaces an earlier message with the same `delivery_id`.
        """
        delivery_id = message.delivery_id
        if delivery_id is not None:
            for previous_name in self._channel_names_by_delivery.pop(delivery_id, []):
                with _log_channel_errors(previous_name):
                    self._channels[previous_name].withdraw_message(delivery_id)
        return self.send_to_remaining_channels(message)

    def send_to_remaining_channels(self, message: ChannelMessage) -> str | None:
        """Like `send_message`, but skip the channels that already have the delivery's message."""
        delivery_id = message.delivery_id
        accepting_names = []
        if delivery_id is not None:
            accepting_names = self._channel_names_by_delivery.get(delivery_id, [])
        sanitized_message = _sanitize_message(message)
        is_confirmed = False
        for name, channel in self._channels.items():
            if name not in accepting_names and self._try_send_message(name, sanitized_message):
                accepting_names.append(name)
                is_confirmed = not message.is_interruption or channel.can_confirm_display()
                if is_confirmed:
                    break
        if delivery_id is not None:
            self._unconfirmed_ids.discard(delivery_id)
            if accepting_names:
                self._channel_names_by_delivery[delivery_id] = accepting_names
                if not is_confirmed:
                    self._unconfirmed_ids.add(delivery_id)
        return ", ".join(accepting_names) or None

    def is_unconfirmed(self, delivery_id: int) -> bool:
        """Return whether the interruption has reached only channels that cannot confirm it."""
        return delivery_id in self._unconfirmed_ids

    def poll_feedback(self) -> list[ChannelFeedback]:
        """Return the feedback received since the last call. This does not block."""
        channel_feedback = []
        for name, channel in self._channels.items():
            with _log_channel_errors(name):
                channel_feedback += channel.poll_feedback()
        return channel_feedback

    def poll_lost_deliveries(self) -> list[int]:
        """Return the ids of unanswered deliveries whose daemon has exited since the last call."""
        delivery_ids = []
        for name, channel in self._channels.items():
            with _log_channel_errors(name):
                delivery_ids += channel.poll_lost_deliveries()
        return delivery_ids

    def withdraw_message(self, delivery_id: int) -> None:
        """Remove the delivery's message from every channel; in tmux, even another process's."""
        self._channel_names_by_delivery.pop(delivery_id, None)
        self._unconfirmed_ids.discard(delivery_id)
        for name, channel in self._channels.items():
            with _log_channel_errors(name):
                channel.withdraw_message(delivery_id)

    def check_channels(self) -> list[CheckResult]:
        """Return one result per channel. A channel whose last send raised reports that error."""
        check_results = [self._check_channel(name) for name in self._channels]
        remedy = f"In the setting `channels`, choose among: {', '.join(CHANNEL_NAMES)}."
        check_results += [
            make_check_result(sanitize_text(name), CheckStatus.FAILED, "No such channel.", remedy)
            for name in self._unknown_names
        ]
        return check_results

    def has_unconfirmable_channel(self) -> bool:
        """Return whether an available channel may hide an interruption without an error."""
        return any(
            self._check_channel(name).status is CheckStatus.OK and not channel.can_confirm_display()
            for name, channel in self._channels.items()
        )

    def close(self) -> None:
        """Close the channels' connections. Displayed messages stay on the screen."""
        for name, channel in self._channels.items():
            with _log_channel_errors(name):
                channel.close()

    def _try_send_message(self, name: str, message: ChannelMessage) -> bool:
        if name in self._cooldown_deadlines and self._clock() < self._cooldown_deadlines[name]:
            return False
        self._last_send_errors.pop(name, None)
        try:
            return self._channels[name].send_message(message)
        except Exception as error:  # after any failure, the next channel must be tried
            _logger.debug("Channel %r failed to send a message", name, exc_info=True)
            self._last_send_errors[name] = _format_exception(error)
            if isinstance(error, TimeoutError):
                self._cooldown_deadlines[name] = self._clock() + COOLDOWN_SECONDS
            return False

    def _check_channel(self, name: str) -> CheckResult:
        try:
            check_result = self._channels[name].check_availability()
        except Exception as error:
            send_error = _format_exception(error)
            return make_check_result(name, CheckStatus.FAILED, send_error, _FAILURE_REMEDY)
        if check_result.status is CheckStatus.OK and name in self._last_send_errors:
            send_error = self._last_send_errors[name]
            return make_check_result(name, CheckStatus.FAILED, send_error, _FAILURE_REMEDY)
        return check_result


@contextmanager
def _log_channel_errors(channel_name: str) -> Iterator[None]:
    """Suppress any exception, logging it at DEBUG level so that nothing prints over the TUI."""
    try:
        yield
    except Exception:
        _logger.debug("Channel %r failed", channel_name, exc_info=True)


def _sanitize_message(message: ChannelMessage) -> ChannelMessage:
    title = sanitize_text(_truncate_text(message.title, MAX_TITLE_LENGTH)).strip()
    body = sanitize_lines(_truncate_text(message.body, MAX_BODY_LENGTH))
    return message._replace(title=title or UNTITLED, body=body)


def _truncate_text(text: str, max_length: int) -> str:
    """Truncate `text`, and replace lone surrogates, which no channel can encode."""
    if len(text) > max_length:
        text = text[: max_length - 1] + "…"
    return text.encode(errors="replace").decode()


def _format_exception(error: Exception) -> str:
    return sanitize_text(str(error)) or type(error).__name__
