"""Showing deliveries, without letting an interruption consume input meant for another screen."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from math import inf

from textual.events import Event, Key

from tactful.assistant.models import ChannelMessage, Delivery, FeedbackAction
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef
from tactful.calendar_store.text import is_same_title
from tactful.ui.tui.controllers.assistant.feedback import FeedbackController
from tactful.ui.tui.controllers.assistant.interruption_input import (
    KEY_INTERVAL_SECONDS,
    InterruptionKeyRouter,
    KeyRoute,
)
from tactful.ui.tui.controllers.assistant.toast_links import (
    LINK_SEPARATOR,
    format_command_link,
    format_interrupt_link,
    get_toast_key_label,
)
from tactful.ui.tui.controllers.details import DetailsController
from tactful.ui.tui.controllers.host import ControllerHost, get_underlying_screen
from tactful.ui.tui.controllers.resources import AssistantWorker
from tactful.ui.tui.core.commands import ScreenId
from tactful.ui.tui.core.state import CalendarState
lazy from tactful.assistant.delivery.demotion import demote_interruptions
lazy from tactful.assistant.delivery.messages import (
    build_messages,
    format_heading,
    is_call_reminder,
)
lazy from tactful.ui.tui.screens.assistant.interruption import (
    InterruptionAnswer,
    InterruptionBanner,
    InterruptionDialog,
)

_NOTIFICATION_TOAST_SECONDS = 12
_INBOX_FEEDBACK_COMMANDS = frozenset(
    {"snooze", "do_not_interrupt", "interrupt_me", "open_reminder"}
)


class ReminderController:
    """Shows notifications as toasts, and interruptions one at a time.

    An interruption is a banner, which receives no key, while the active screen accepts text or
    the user is pressing keys. Otherwise it is a dialog.
    """

    def __init__(
        self,
        host: ControllerHost,
        state: CalendarState,
        assistant_worker: AssistantWorker,
        feedback: FeedbackController,
        details_controller: DetailsController,
        join_call: Callable[[ItemRef], None],
        monotonic_clock: Callable[[], float],
    ) -> None:
        self._host = host
        self._state = state
        self._assistant_worker = assistant_worker
        self._feedback = feedback
        self._details_controller = details_controller
        self._join_call = join_call
        self._key_router = InterruptionKeyRouter(monotonic_clock)
        self.pending_interruptions: list[Delivery] = []
        """The unanswered interruptions. The first is the one to show."""
        # A snoozed delivery returns with the same ID and a new `raised_at`.
        self._seen_delivery_keys: set[tuple[int, float]] = set()
        self._banner: InterruptionBanner | None = None
        self._unconfirmed_answer: tuple[InterruptionDialog, InterruptionAnswer] | None = None

    def update_deliveries(
        self, deliveries: Sequence[Delivery], resolved_ids: Collection[int] = ()
    ) -> None:
        """Show the new `deliveries`, and drop the pending interruptions in `resolved_ids`."""
        new_deliveries = [
            delivery
            for delivery in deliveries
            if (delivery.id, delivery.raised_at) not in self._seen_delivery_keys
        ]
        self._seen_delivery_keys.update(
            (delivery.id, delivery.raised_at) for delivery in new_deliveries
        )
        self._remove_interruptions({*resolved_ids, *(delivery.id for delivery in new_deliveries)})
        self.pending_interruptions += [
            delivery for delivery in new_deliveries if delivery.is_interrupting
        ]
        self._show_notifications(
            [delivery for delivery in new_deliveries if not delivery.is_interrupting]
        )
        self.update_display()

    def answer_delivery(self, delivery: Delivery, action: FeedbackAction) -> None:
        self._remove_interruptions({delivery.id})
        self._feedback.record_feedback(delivery.id, action)
        if action is FeedbackAction.DO_NOT_INTERRUPT:
            self._suspend_related_interruptions(delivery)
        self.update_display()

    def _suspend_related_interruptions(self, refused_delivery: Delivery) -> None:
        """Keep the interruptions of the same series or title closed until the rule is stored."""
        related_deliveries = [
            delivery
            for delivery in self.pending_interruptions
            if delivery.ref.uid == refused_delivery.ref.uid
            or is_same_title(delivery.title, refused_delivery.title)
        ]
        if not related_deliveries:
            return
        related_ids = [delivery.id for delivery in related_deliveries]
        self._remove_interruptions(related_ids)

        def resume_interruptions(remaining_ids: Collection[int] = related_ids) -> None:
            self.pending_interruptions += [
                delivery for delivery in related_deliveries if delivery.id in remaining_ids
            ]
            self.update_display()

        self._assistant_worker.submit_call(
            lambda services: demote_interruptions(services.profile, related_ids),
            resume_interruptions,
            after_error=resume_interruptions,
        )

    async def open_event(self, delivery: Delivery) -> None:
        self.answer_delivery(delivery, FeedbackAction.OPENED)
        await self._details_controller.open_details(delivery.ref)

    def update_display(self) -> None:
        """Show the first of `pending_interruptions` in the form that suits the active screen."""
        if not self._host.is_running:  # a timer or a queued call can run after the screens close
            return
        delivery = self.pending_interruptions[0] if self.pending_interruptions else None
        screen = self._host.active_screen
        if isinstance(screen, InterruptionDialog):
            # With a banner, another screen has covered the dialog until now.
            if screen.delivery == delivery and self._banner is None:
                if self._unconfirmed_answer and self._key_router.has_key_interval_elapsed():
                    self._confirm_answer()
                return
            self._host.pop_screen()
        self._unconfirmed_answer = None
        if delivery is None:
            self._remove_banner()
        elif self._can_open_dialog():
            self._remove_banner()
            self._open_dialog(delivery)
        else:
            self._show_banner(delivery)

    def intercept_input(self, event: Event) -> bool:
        """Return True to discard `event`. Close the dialog if `event` is for the screen below."""
        screen = self._host.active_screen
        if isinstance(screen, InterruptionDialog):
            return isinstance(event, Key) and self._intercept_dialog_key(screen, event)
        self._key_router.record_input()
        if self._banner is None or not isinstance(event, Key):
            return False
        command_name = self._host.display_config.keymap.find_command(screen.screen_id, event)
        if command_name is None or (screen.accepts_text and event.is_printable):
            return False
        # Stray text such as "dinner" opens the inbox with `i`, where `n` would create a rule.
        return command_name in _INBOX_FEEDBACK_COMMANDS or self._key_router.is_command_blocked(
            command_name
        )

    def _intercept_dialog_key(self, dialog: InterruptionDialog, event: Key) -> bool:
        keymap = self._host.display_config.keymap
        command_name = keymap.find_command(ScreenId.INTERRUPTION, event) or ""
        if command_name == "quit" and (
            self._key_router.is_input_paused() or not event.is_printable
        ):
            self._confirm_answer()
            return False
        if self._unconfirmed_answer:  # that key was the first letter of a word
            self._unconfirmed_answer = None
            self._key_router.record_input()
        underlying_screen = get_underlying_screen(self._host)
        underlying_command = keymap.find_command(underlying_screen.screen_id, event)
        # The previous interruption's answer can have a toast that offers this key.
        if underlying_command == "undo" and self._feedback.has_revocable_rule(since=-inf):
            self._feedback.revoke_latest_rule()
            return True
        route = self._key_router.route_key(
            is_answer_key=command_name in dialog.answers_by_command,
            is_character=event.is_printable and event.key != "space",
            underlying_command=underlying_command,
        )
        if route is KeyRoute.UNDERLYING_SCREEN:
            self._host.pop_screen()
        elif route is KeyRoute.DIALOG_AFTER_DEBOUNCE:
            self._unconfirmed_answer = (dialog, dialog.answers_by_command[command_name])
            self._host.start_timer(KEY_INTERVAL_SECONDS, self.update_display)
        return route in (KeyRoute.DISCARD, KeyRoute.DIALOG_AFTER_DEBOUNCE)

    def _confirm_answer(self) -> None:
        if self._unconfirmed_answer:
            dialog, action = self._unconfirmed_answer
            self._unconfirmed_answer = None
            dialog.close_dialog(action)

    def _can_open_dialog(self) -> bool:
        # A background task can open a screen on top of the dialog.
        has_covered_dialog = any(
            screen.screen_id is ScreenId.INTERRUPTION for screen in self._host.screens
        )
        screen = self._host.active_screen
        return (
            screen.is_mounted
            and not (has_covered_dialog or screen.accepts_text)
            and self._key_router.is_input_paused()
        )

    def _show_banner(self, delivery: Delivery) -> None:
        screen = self._host.active_screen
        banner = self._banner
        has_same_delivery = banner is not None and banner.delivery == delivery
        if banner is not None and has_same_delivery and banner.parent is screen:
            banner.redraw_canvas()  # the time until the event changes
            return
        self._remove_banner()
        if not screen.is_mounted:
            return
        self._banner = InterruptionBanner(
            self._host.display_config,
            delivery,
            clock=self._state.clock,
            is_over_text=screen.accepts_text,
            has_call=is_call_reminder(delivery, self._state.reader),
            on_answer=partial(self._handle_banner_click, delivery),
        )
        screen.mount(self._banner)
        self._key_router.record_display()
        if not has_same_delivery:
            self._mark_shown([delivery.id])

    def _remove_banner(self) -> None:
        if self._banner is not None and self._banner.is_attached:
            self._banner.remove()
        self._banner = None

    def _handle_banner_click(self, delivery: Delivery, answer: InterruptionAnswer) -> None:
        if not self._key_router.is_within_reaction_time():
            self._host.schedule_call(partial(self._apply_answer, delivery, answer))

    def _remove_interruptions(self, delivery_ids: Collection[int]) -> None:
        self.pending_interruptions = [
            delivery for delivery in self.pending_interruptions if delivery.id not in delivery_ids
        ]

    def _open_dialog(self, delivery: Delivery) -> None:
        dialog = InterruptionDialog(
            self._host.display_config,
            delivery,
            clock=self._state.clock,
            has_call=is_call_reminder(delivery, self._state.reader),
        )
        self._host.push_screen(dialog, partial(self._apply_answer, delivery))
        self._key_router.record_display()
        self._mark_shown([delivery.id])

    async def _apply_answer(self, delivery: Delivery, answer: InterruptionAnswer) -> None:
        if answer is FeedbackAction.OPENED:
            await self.open_event(delivery)
        elif isinstance(answer, FeedbackAction):
            self.answer_delivery(delivery, answer)
        else:
            self._join_meeting(delivery.ref)

    def _join_meeting(self, ref: ItemRef) -> None:
        try:
            self._join_call(ref)
        except TactError as error:  # the event has changed; the interruption opens again
            self._host.show_error(error)
        else:
            self._remove_interruptions(
                {delivery.id for delivery in self.pending_interruptions if delivery.ref == ref}
            )
        self.update_display()

    def _show_notifications(self, deliveries: list[Delivery]) -> None:
        """Show a toast for each delivery that `tact service run --once` has not printed."""
        unprinted_deliveries = [delivery for delivery in deliveries if not delivery.is_printed]
        formatter = self._host.display_config.formatter
        now = self._state.clock()
        for message, delivery_ids in build_messages(unprinted_deliveries, now, formatter):
            self._show_notification_toast(message)
            self._mark_shown(delivery_ids)
        if printed_deliveries := [delivery for delivery in deliveries if delivery.is_printed]:
            headings = ", ".join(map(format_heading, reversed(printed_deliveries)))
            self._host.show_status(f"New in the inbox: {headings}")
            self._mark_shown([delivery.id for delivery in printed_deliveries])

    def _show_notification_toast(self, message: ChannelMessage) -> None:
        links = [format_command_link("inbox", "Inbox", get_toast_key_label(self._host, "inbox"))]
        if message.delivery_id is not None:
            links.append(format_interrupt_link(message.delivery_id))
        # The user's text goes in the title, which is never parsed as markup.
        self._host.show_toast(
            LINK_SEPARATOR.join(links),
            title=message.single_line,
            timeout_seconds=_NOTIFICATION_TOAST_SECONDS,
            is_markup=True,
        )

    def _mark_shown(self, delivery_ids: list[int]) -> None:
        self._assistant_worker.submit_call(
            lambda services: services.deliveries.mark_shown_in_app(delivery_ids)
        )
