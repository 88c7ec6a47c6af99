"""Sends open deliveries to the channels, and withdraws their messages once they are resolved."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from math import inf

from tactful.assistant.activity.app_presence import find_foreground_app
from tactful.assistant.delivery.feedback import FeedbackService
from tactful.assistant.delivery.lifecycle import DeliveryLifecycle
from tactful.assistant.delivery.messages import add_join_arguments, build_message, build_messages
from tactful.assistant.models import ChannelMessage, Delivery, DeliveryStatus
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.repositories.deliveries import (
    DeliveryNotFoundError,
    DeliveryRepository,
)
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.queries.reader import CalendarReader
lazy from tactful.assistant.channels.dispatcher import ChannelDispatcher

RETRY_SECONDS = 10
"""The interval between attempts to send a message that no channel accepted."""
_APP_GRACE_SECONDS = 3  # a focused app gets this long to display a delivery before a channel does
_IDLE_INTERVAL_SECONDS = 600
_APP_CHANNEL = "app"

type MessageCallback = Callable[[ChannelMessage], None]


class DeliverySender:
    """Keeps the channels consistent with the inbox. Not thread-safe.

    `send_pending` has work to do after a write to either database, and at `next_run_at`.
    """

    def __init__(
        self,
        *,
        database: AssistantDatabase,
        reader: CalendarReader,
        lifecycle: DeliveryLifecycle,
        feedback: FeedbackService,
        dispatcher: ChannelDispatcher,
        formatter: DateFormatter,
    ) -> None:
        self.next_run_at = 0.0
        self._database = database
        self._deliveries = DeliveryRepository(database)
        self._reader = reader
        self._lifecycle = lifecycle
        self._feedback = feedback
        self._dispatcher = dispatcher
        self._formatter = formatter
        self._last_run_at = 0.0
        self._last_unconfirmed_retry_at = -inf
        self._revisions: tuple[object, object] | None = None
        self._displayed_ids: set[int] = set()
        # By ID and `raised_at`, so that the end of a snooze is sent without delay.
        self._attempt_times: dict[tuple[int, float], float] = {}

    def send_pending(self, now: datetime, on_undelivered: MessageCallback | None = None) -> None:
        """Collect the channels' feedback, then withdraw and send messages as needed.

        `on_undelivered` receives, once, each message that no channel accepted, whose deliveries
        remain unseen, and each interruption that no channel could confirm.
        """
        self._poll_channels()
        timestamp = now.timestamp()
        database_revisions = (self._database.get_revision(), self._reader.get_revision())
        if (
            database_revisions == self._revisions
            and self._last_run_at <= timestamp < self.next_run_at
        ):
            return
        if self._revisions is None:  # another process may have sent messages
            self._displayed_ids = _get_displayed_ids(self._deliveries.list_active_deliveries())
        active_deliveries = self._lifecycle.update_statuses(now)
        open_deliveries = [
            delivery for delivery in active_deliveries if delivery.status is DeliveryStatus.OPEN
        ]
        self._withdraw_resolved_messages(open_deliveries)
        unsent_deliveries = self._select_unsent_deliveries(open_deliveries, timestamp)
        if self._begin_attempt(unsent_deliveries, timestamp):
            self._send_deliveries(unsent_deliveries, now, on_undelivered)
        self._retry_unconfirmed_deliveries(open_deliveries, now)
        self._revisions = database_revisions
        self._last_run_at = timestamp
        self.next_run_at = _compute_next_run_time(active_deliveries, timestamp)

    def _poll_channels(self) -> None:
        for delivery_id, action in self._dispatcher.poll_feedback():
            with suppress(DeliveryNotFoundError):  # it was erased in the meantime
                self._feedback.record_feedback(delivery_id, action)
        self._deliveries.mark_unshown(self._dispatcher.poll_lost_deliveries())

    def _withdraw_resolved_messages(self, open_deliveries: Sequence[Delivery]) -> None:
        """Also withdraw a reopened delivery's old message. Replacing it might not display it."""
        displayed_ids = _get_displayed_ids(open_deliveries)
        for delivery_id in self._displayed_ids - displayed_ids:
            self._dispatcher.withdraw_message(delivery_id)
        self._displayed_ids = displayed_ids

    def _select_unsent_deliveries(
        self, open_deliveries: Sequence[Delivery], timestamp: float
    ) -> list[Delivery]:
        """Return the deliveries that need a channel. A focused app counts as one."""
        candidate_deliveries = [delivery for delivery in open_deliveries if not delivery.channel]
        presence = find_foreground_app(self._database) if candidate_deliveries else None
        if presence is not None and presence.is_focused:
            # An interruption stays a candidate, in case the user leaves the app without answering.
            shown_ids = [
                delivery.id
                for delivery in candidate_deliveries
                if delivery.is_shown_in_app and not delivery.is_interrupting
            ]
            self._deliveries.set_channel(shown_ids, _APP_CHANNEL)
            candidate_deliveries = [
                delivery
                for delivery in candidate_deliveries
                if not delivery.is_shown_in_app
                and abs(timestamp - delivery.raised_at) >= _APP_GRACE_SECONDS
            ]
        return [
            delivery for delivery in candidate_deliveries if _needs_channel(delivery, timestamp)
        ]

    def _begin_attempt(self, deliveries: Sequence[Delivery], timestamp: float) -> bool:
        """Record an attempt and return True, unless all `deliveries` were attempted recently."""
        attempt_keys = [(delivery.id, delivery.raised_at) for delivery in deliveries]
        self._attempt_times = {key: self._attempt_times.get(key, -inf) for key in attempt_keys}
        if all(
            abs(timestamp - attempted_at) < RETRY_SECONDS
            for attempted_at in self._attempt_times.values()
        ):
            return False
        self._attempt_times = dict.fromkeys(attempt_keys, timestamp)
        return True

    def _retry_unconfirmed_deliveries(
        self, open_deliveries: Sequence[Delivery], now: datetime
    ) -> None:
        """Offer the interruptions that may be hidden to the channels that were unavailable."""
        deliveries = [
            delivery
            for delivery in open_deliveries
            if delivery.channel
            and delivery.is_interrupting
            and self._dispatcher.is_unconfirmed(delivery.id)
        ]
        timestamp = now.timestamp()
        if not deliveries or abs(timestamp - self._last_unconfirmed_retry_at) < RETRY_SECONDS:
            return
        self._last_unconfirmed_retry_at = timestamp
        presence = find_foreground_app(self._database)
        if presence is not None and presence.is_focused:
            deliveries = [delivery for delivery in deliveries if not delivery.is_shown_in_app]
        for delivery in deliveries:
            message = build_message(delivery, now, self._formatter)
            self._dispatcher.send_to_remaining_channels(
                add_join_arguments(message, delivery, self._reader)
            )

    def _send_deliveries(
        self, deliveries: Sequence[Delivery], now: datetime, on_undelivered: MessageCallback | None
    ) -> None:
        failed_ids: set[int] = set()
        deliveries_by_id = {delivery.id: delivery for delivery in deliveries}
        for message, delivery_ids in build_messages(deliveries, now, self._formatter):
            if message.delivery_id is not None:
                message = add_join_arguments(
                    message, deliveries_by_id[message.delivery_id], self._reader
                )
            channel = self._dispatcher.send_message(message)
            if channel is None:
                failed_ids.update(delivery_ids)
                continue
            # Marked after sending: a crash in between repeats the message instead of losing it.
            self._deliveries.mark_shown_on_channel(delivery_ids, channel)
            if message.delivery_id is not None:
                self._displayed_ids.add(message.delivery_id)
                if self._dispatcher.is_unconfirmed(message.delivery_id):
                    failed_ids.add(message.delivery_id)
        if on_undelivered is None:
            return
        unprinted_deliveries = [
            delivery
            for delivery in deliveries
            if delivery.id in failed_ids and not delivery.is_printed
        ]
        for message, delivery_ids in build_messages(unprinted_deliveries, now, self._formatter):
            on_undelivered(message)
            self._deliveries.mark_printed(delivery_ids)


def _get_displayed_ids(deliveries: Sequence[Delivery]) -> set[int]:
    return {delivery.id for delivery in deliveries if delivery.channel}


def _needs_channel(delivery: Delivery, timestamp: float) -> bool:
    """Return False for a notification that an app displayed a while ago.

    An interruption still needs a channel, because that app may not be visible.
    """
    is_recent = timestamp - delivery.raised_at < RETRY_SECONDS
    return delivery.is_interrupting or not delivery.is_shown_in_app or is_recent


def _compute_next_run_time(active_deliveries: Sequence[Delivery], timestamp: float) -> float:
    if not active_deliveries:
        return timestamp + _IDLE_INTERVAL_SECONDS
    is_waiting_for_app = any(
        not delivery.channel and timestamp - delivery.raised_at < _APP_GRACE_SECONDS
        for delivery in active_deliveries
    )
    delay_seconds = _APP_GRACE_SECONDS if is_waiting_for_app else RETRY_SECONDS
    snooze_end_timestamps = [
        delivery.snoozed_until for delivery in active_deliveries if delivery.snoozed_until
    ]
    return min([timestamp + delay_seconds, *snooze_end_timestamps])
