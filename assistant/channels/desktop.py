"""Notifications on a Linux desktop. Button presses and dismissals are reported as feedback."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import override
from urllib.parse import quote

from tactful.assistant.channels.base import (
    Channel,
    ChannelConfig,
    ChannelFeedback,
    make_check_result,
)
from tactful.assistant.channels.markup import render_notification_markup
from tactful.assistant.models import ChannelMessage, FeedbackAction
from tactful.assistant.system.diagnostics import CheckResult, CheckStatus
from tactful.assistant.system.subprocesses import start_program
from tactful.calendar_store.errors import TactError

# A machine without a session bus never loads jeepney.
lazy from tactful.assistant.channels.button_relay import ButtonRelay, NotificationKey
lazy from tactful.assistant.channels.dbus import DBusMessage, NotificationBus
lazy from tactful.assistant.channels.desktop_daemon import DaemonState, query_daemon_state
lazy from tactful.assistant.system.systemd import find_scope_command

_logger = logging.getLogger(__name__)

_INTERRUPTION_BUTTONS = frozendict(
    {
        FeedbackAction.OK: "OK",
        FeedbackAction.SNOOZE: "Snooze",
        FeedbackAction.DO_NOT_INTERRUPT: "Do not interrupt",
    }
)
_NOTIFICATION_BUTTONS = frozendict({FeedbackAction.INTERRUPT_ME: "Interrupt me"})
_JOIN_ACTION_KEY = "join"
_INTERRUPTION_HINTS = frozendict({"urgency": ("y", 2)})
# Normal urgency, because some desktops show no banner for low urgency.
_NOTIFICATION_HINTS = frozendict({"urgency": ("y", 1), "suppress-sound": ("b", True)})
# Explicit, because the default of mako is never to expire.
_NOTIFICATION_TIMEOUT_MILLISECONDS = 10_000

# Constants of the Desktop Notifications Specification.
_EXPIRE_NEVER = 0
_DEFAULT_ACTION_KEY = "default"  # invoked by a click on the notification itself
_REPLACES_NONE = 0
_REASON_DISMISSED = 2


class DesktopChannel(Channel):
    """The `desktop` channel on Linux. It reconnects after the bus or the daemon restarts."""

    def __init__(self, config: ChannelConfig) -> None:
        self._config = config
        self._bus: NotificationBus | None = None
        self._relay: ButtonRelay | None = None
        self._daemon_state: DaemonState | None = None
        self._open_notifications: dict[NotificationKey, tuple[int, ChannelMessage]] = {}
        self._pending_feedback: list[ChannelFeedback] = []
        self._lost_delivery_ids: list[int] = []

    @override
    def send_message(self, message: ChannelMessage) -> bool:
        bus = self._connect_bus()
        if bus is None:
            return False
        daemon = self._daemon_state = query_daemon_state(bus)
        if daemon.is_paused:
            return False
        key = _send_notification(bus, daemon, message, with_buttons=self._config.accepts_feedback)
        if message.delivery_id is not None:
            self._open_notifications[key] = (message.delivery_id, message)
            self._update_relay()
        return True

    @override
    def can_confirm_display(self) -> bool:
        return self._daemon_state is not None and self._daemon_state.displays_urgent

    @override
    def poll_feedback(self) -> list[ChannelFeedback]:
        self._process_signals()
        pending_feedback = self._pending_feedback
        self._pending_feedback = []
        return pending_feedback

    @override
    def poll_lost_deliveries(self) -> list[int]:
        self._process_signals()
        delivery_ids = self._lost_delivery_ids
        self._lost_delivery_ids = []
        return delivery_ids

    @override
    def withdraw_message(self, delivery_id: int) -> None:
        self._process_signals()
        self._lost_delivery_ids = [
            lost_id for lost_id in self._lost_delivery_ids if lost_id != delivery_id
        ]
        for key, (open_id, _) in list(self._open_notifications.items()):
            if open_id == delivery_id:
                self._close_notification(key)
                self._update_relay()

    @override
    def check_availability(self) -> CheckResult:
        try:
            bus = self._connect_bus()
            if bus is None:
                detail_text = "There is no desktop session bus."
                return make_check_result("desktop", CheckStatus.DISABLED, detail_text)
            self._daemon_state = query_daemon_state(bus)
            return _check_daemon(self._daemon_state)
        except (OSError, TactError) as error:
            environ = self._config.environ
            has_display = "DISPLAY" in environ or "WAYLAND_DISPLAY" in environ
            return make_check_result(
                "desktop",
                CheckStatus.FAILED if has_display else CheckStatus.DISABLED,
                f"No notification daemon responds ({str(error) or 'timed out'}).",
                "On a desktop, start one such as dunst or mako.",
            )

    @override
    def close(self) -> None:
        """Disconnect. The relay then handles the buttons of the notifications that are open."""
        self._process_signals()
        self._disconnect_bus()

    def _update_relay(self) -> None:
        """Send the open notifications to the relay, which runs only while there are any."""
        config = self._config
        if not (self._bus and config.accepts_feedback and config.tact_command):
            return
        if self._relay is None and self._open_notifications:
            try:
                self._relay = ButtonRelay(self._bus.get_socket_descriptor(), config.environ)
            except OSError:  # the notification is displayed, and includes the feedback command
                _logger.debug("Starting the button relay failed", exc_info=True)
        if self._relay is None:
            return
        self._relay.set_commands(
            {
                key: _build_button_commands(config.tact_command, message)
                for key, (_, message) in self._open_notifications.items()
            }
        )
        if not self._open_notifications:
            self._relay.close()
            self._relay = None

    def _connect_bus(self) -> NotificationBus | None:
        self._process_signals()  # detects a broken connection
        if self._bus is None:
            address = _find_bus_address(self._config.environ)
            if address:
                self._bus = NotificationBus(address, self._config.timeout_seconds)
        return self._bus

    def _disconnect_bus(self) -> None:
        self._open_notifications.clear()
        if self._relay:
            self._relay.close()
            self._relay = None
        if self._bus:
            self._bus.close()
            self._bus = None

    def _process_signals(self) -> None:
        if self._bus is None:
            return
        try:
            for signal in self._bus.iterate_signals():
                self._handle_signal(signal)
                self._update_relay()
        except OSError:
            self._mark_notifications_lost(list(self._open_notifications))
            self._disconnect_bus()

    def _handle_signal(self, signal: DBusMessage) -> None:
        """Only a notification's first signal counts: NotificationClosed follows ActionInvoked."""
        match signal.member, signal.arguments:
            case "NameOwnerChanged", (_, old_owner, _):
                self._mark_notifications_lost(
                    [key for key in self._open_notifications if key[0] == old_owner]
                )
            case "ActionInvoked", (notification_id, action_key):
                key = (signal.sender, notification_id)
                if key in self._open_notifications:
                    delivery_id, message = self._open_notifications[key]
                    if action := _get_actions_by_key(message).get(action_key):
                        self._pending_feedback.append((delivery_id, action))
                        self._close_notification(key)
                    elif action_key == _JOIN_ACTION_KEY and message.join_arguments:
                        self._close_notification(key)
                        self._join_call(message)
            case "NotificationClosed", (notification_id, reason):
                key = (signal.sender, notification_id)
                if key in self._open_notifications:
                    delivery_id, _ = self._open_notifications.pop(key)
                    if reason == _REASON_DISMISSED:
                        self._pending_feedback.append((delivery_id, FeedbackAction.DISMISSED))

    def _join_call(self, message: ChannelMessage) -> None:
        """Start `tact join`, which opens the link and resolves the delivery."""
        config = self._config
        try:
            # The browser must survive a restart of the service.
            prefix = find_scope_command(config.environ, config.timeout_seconds)
            start_program([*prefix, *config.tact_command, *message.join_arguments], config.environ)
        except OSError:  # the caller would take it for a broken bus
            _logger.warning("Starting `tact join` failed", exc_info=True)

    def _mark_notifications_lost(self, keys: list[NotificationKey]) -> None:
        for key in keys:
            delivery_id, _ = self._open_notifications.pop(key)
            self._lost_delivery_ids.append(delivery_id)

    def _close_notification(self, key: NotificationKey) -> None:
        del self._open_notifications[key]
        if self._bus:
            self._bus.close_notification(*key)


def _find_bus_address(environ: Mapping[str, str]) -> str | None:
    address = environ.get("DBUS_SESSION_BUS_ADDRESS")
    if address:
        return address
    runtime_directory = environ.get("XDG_RUNTIME_DIR")
    if runtime_directory and Path(runtime_directory, "bus").is_socket():
        return f"unix:path={quote(runtime_directory)}/bus"
    return None


def _check_daemon(daemon: DaemonState) -> CheckResult:
    if daemon.is_paused:
        return make_check_result(
            "desktop", CheckStatus.FAILED, "dunst is paused.", "Run: dunstctl set-paused false"
        )
    action_support = "with" if "actions" in daemon.capabilities else "without"
    detail_text = f"{daemon.product_name} shows reminders, {action_support} actions."
    remedy = ""
    if not daemon.displays_urgent:
        remedy = 'If the test reminder did not appear, turn off its "do not disturb" mode.'
    return make_check_result("desktop", CheckStatus.OK, detail_text, remedy)


def _get_buttons(message: ChannelMessage) -> Mapping[FeedbackAction, str]:
    return _INTERRUPTION_BUTTONS if message.is_interruption else _NOTIFICATION_BUTTONS


def _list_buttons(message: ChannelMessage) -> list[tuple[str, str]]:
    """Return the action key and the label of each button."""
    buttons = [(action.value, label) for action, label in _get_buttons(message).items()]
    if not message.join_arguments:
        return buttons
    # GNOME draws only three buttons. OK is last, because a click on the text does the same.
    buttons.sort(key=lambda button: button[0] == FeedbackAction.OK)
    return [(_JOIN_ACTION_KEY, "Join"), *buttons]


def _get_actions_by_key(message: ChannelMessage) -> dict[str, FeedbackAction]:
    """A click on the notification itself never creates a rule."""
    click_action = FeedbackAction.OK if message.is_interruption else FeedbackAction.DISMISSED
    actions_by_key = {action.value: action for action in _get_buttons(message)}
    return {**actions_by_key, _DEFAULT_ACTION_KEY: click_action}


def _build_button_commands(
    tact_command: Sequence[str], message: ChannelMessage
) -> dict[str, list[str]]:
    """Return the command line that records each action key's feedback."""
    id_text = str(message.delivery_id)
    commands = {}
    if message.join_arguments:
        commands[_JOIN_ACTION_KEY] = [*tact_command, *message.join_arguments]
    for action_key, action in _get_actions_by_key(message).items():
        if action is FeedbackAction.SNOOZE:
            commands[action_key] = [*tact_command, "snooze", id_text]
        elif action.is_explicit:
            commands[action_key] = [*tact_command, "feedback", id_text, action.value]
    return commands


def _send_notification(
    bus: NotificationBus, daemon: DaemonState, message: ChannelMessage, *, with_buttons: bool
) -> NotificationKey:
    actions: list[str] = []  # alternating keys and labels
    if with_buttons and message.delivery_id is not None and "actions" in daemon.capabilities:
        for action_key, label in _list_buttons(message):
            actions += [action_key, label]
        if daemon.needs_default_action:
            actions += [_DEFAULT_ACTION_KEY, "OK" if message.is_interruption else "Dismiss"]
    # Always with the command: dunst and mako announce actions, but draw no buttons.
    body = message.body_with_feedback_command
    if "body-markup" in daemon.capabilities:  # the title is never parsed as markup
        body = render_notification_markup(t"{body}")
    title = message.title if "body" in daemon.capabilities else message.single_line
    notification_hints = _INTERRUPTION_HINTS if message.is_interruption else _NOTIFICATION_HINTS
    timeout_milliseconds = (
        _EXPIRE_NEVER if message.is_interruption else _NOTIFICATION_TIMEOUT_MILLISECONDS
    )
    reply_message = bus.call_method(
        "Notify",
        "susssasa{sv}i",
        "Tactful",
        _REPLACES_NONE,
        "x-office-calendar",
        title,
        body,
        actions,
        dict(notification_hints),
        timeout_milliseconds,
    )
    return reply_message.sender, reply_message.arguments[0]
