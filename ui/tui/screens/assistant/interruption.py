"""The two forms of a reminder that interrupts: a modal dialog and a banner."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, override

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from tactful.assistant.delivery.messages import build_message, format_heading
from tactful.assistant.models import Delivery, FeedbackAction
from tactful.calendar_store.models import Clock
from tactful.ui.tui.core.commands import COMMANDS_BY_NAME, CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.screens.dialogs.dialog import Dialog
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.canvas_widget import CanvasWidget
from tactful.ui.tui.widgets.cells import count_cells
from tactful.ui.tui.widgets.geometry import Region
from tactful.ui.tui.widgets.key_hints import KeyHint
from tactful.ui.tui.widgets.text_block import TextBlock

_MAX_HEADING_LENGTH = 300
_BANNER_COMMAND_NAMES = ("join", "ok", "snooze", "do_not_interrupt")
_BANNER_SCREEN_CLASS = "has-banner"

type InterruptionAnswer = FeedbackAction | Literal["join"]
"""Joining closes the delivery, but is no evidence about its modality."""

_ACTIONS_BY_COMMAND = frozendict(
    ok=FeedbackAction.OK,
    snooze=FeedbackAction.SNOOZE,
    do_not_interrupt=FeedbackAction.DO_NOT_INTERRUPT,
    dismiss_reminder=FeedbackAction.DISMISSED,
    open_reminder=FeedbackAction.OPENED,
)


def _get_answers_by_command(*, has_call: bool) -> dict[str, InterruptionAnswer]:
    return {**_ACTIONS_BY_COMMAND, "join": "join"} if has_call else {**_ACTIONS_BY_COMMAND}


class InterruptionDialog(Dialog[InterruptionAnswer]):
    """Shows `delivery` with its reason, and dismisses with the user's feedback."""

    SCREEN_ID = ScreenId.INTERRUPTION
    ACTION_STATE_NAME = "Interruption"
    DEFAULT_CSS = """
    InterruptionDialog #box { width: 68; border: heavy $warning; layer: interruption; }
    InterruptionDialog TextBlock { max-height: 4; }
    InterruptionDialog .heading { margin-top: 1; }
    InterruptionDialog .body { height: 2; }
    """

    def __init__(
        self, config: DisplayConfig, delivery: Delivery, *, clock: Clock, has_call: bool = False
    ) -> None:
        super().__init__(config, "Reminder")
        self.delivery = delivery
        self._clock = clock
        self.answers_by_command = _get_answers_by_command(has_call=has_call)
        self._body_block = TextBlock(config, classes="body")
        self.reload_data()

    @override
    def compose_body(self) -> ComposeResult:
        styles = self.config.theme.panel_styles
        heading = format_heading(self.delivery)[:_MAX_HEADING_LENGTH]
        yield TextBlock(self.config, heading, style=styles.strong, classes="heading")
        yield self._body_block
        yield TextBlock(self.config, f"Why? {self.delivery.reason}", style=styles.muted)

    @override
    def reload_data(self) -> None:
        message = build_message(self.delivery, self._clock(), self.config.formatter)
        self._body_block.set_text(message.body)

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            command_name: partial(self.close_dialog, answer)
            for command_name, answer in self.answers_by_command.items()
        }

    @override
    def is_command_offered(self, command_name: str) -> bool:
        if command_name == "join":
            return command_name in self.answers_by_command
        # Without "close", a click outside the box does nothing: it is not feedback.
        return command_name != "close" and super().is_command_offered(command_name)

    @override
    def list_key_hints(self) -> list[KeyHint]:
        return [
            hint._replace(label=_capitalize_label(hint.label)) for hint in super().list_key_hints()
        ]


def _capitalize_label(label: str) -> str:
    """Unlike `str.capitalize`, keep "OK" as it is."""
    return label[:1].upper() + label[1:]


class InterruptionBanner(CanvasWidget):
    """Shows `delivery` at the top of another screen. It takes no focus and no key.

    A click on a button calls `on_answer`. A dialog's box moves down, so that no field is covered.
    """

    DEFAULT_CSS = """
    InterruptionBanner { dock: top; height: 3; layer: interruption; }
    """

    def __init__(
        self,
        config: DisplayConfig,
        delivery: Delivery,
        *,
        clock: Clock,
        is_over_text: bool,
        has_call: bool = False,
        on_answer: Callable[[InterruptionAnswer], object],
    ) -> None:
        super().__init__(config)
        self.delivery = delivery
        self._clock = clock
        self._hint = "Keys answer it when you " + ("leave this box." if is_over_text else "pause.")
        self._answers_by_command = _get_answers_by_command(has_call=has_call)
        self._on_answer = on_answer
        self._parent_screen: Screen[Any] | None = None

    def on_mount(self) -> None:
        self._parent_screen = self.screen
        self.screen.add_class(_BANNER_SCREEN_CLASS)
        if isinstance(self.screen, Dialog):
            self.styles.layer = "default"  # docking shrinks only the widget's own layer

    def on_unmount(self) -> None:
        screen = self._parent_screen
        if screen is not None and all(
            other_widget is self for other_widget in screen.query(InterruptionBanner)
        ):
            screen.remove_class(_BANNER_SCREEN_CLASS)

    @override
    def draw_content(self, canvas: Canvas) -> None:
        styles = self.text_styles
        message = build_message(self.delivery, self._clock(), self.config.formatter)
        # The time precedes the title, which can be longer than the line.
        heading = f" Reminder · {message.body.partition(' · ')[0]} · {message.title}"
        canvas.draw_text(0, 0, heading, f"{styles.alert} bold reverse", canvas.width)
        canvas.draw_text(1, 1, f"Why? {self.delivery.reason}", styles.muted)
        x = 1
        for command_name in _BANNER_COMMAND_NAMES:
            if command_name not in self._answers_by_command:
                continue
            command = COMMANDS_BY_NAME[command_name]
            label = f"[{_capitalize_label(command.footer_label)}]"
            region = Region(x, 2, count_cells(label), 1)
            canvas.add_click_target(region, command_name)
            x = canvas.draw_text(x, 2, label, styles.accent) + 1
        canvas.draw_text(x + 1, 2, self._hint, styles.muted)

    @override
    def on_click(self, event: events.Click) -> None:
        event.prevent_default()  # the base class would run the target as a command
        command_name = self.get_click_target(event)
        if isinstance(command_name, str):
            self._on_answer(self._answers_by_command[command_name])
