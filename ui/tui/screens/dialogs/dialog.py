"""The base of all dialogs: a titled box over the dimmed calendar, with key hints at the bottom."""

from collections.abc import Awaitable, Callable
from typing import Self, override

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import Region
from textual.screen import ModalScreen
from textual.strip import Strip

from tactful.calendar_store.text import sanitize_text
from tactful.ui.tui.core.callbacks import invoke_callback
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.messages import CommandRequested
from tactful.ui.tui.core.textual_internals import clear_styles_cache
from tactful.ui.tui.screens.base import BaseScreen, SuggestionGetter
from tactful.ui.tui.widgets.backdrop import BackdropCache
from tactful.ui.tui.widgets.key_hint_bar import KeyHintBar
from tactful.ui.tui.widgets.line_input import LineInput


class Dialog[ResultT](BaseScreen[ResultT], ModalScreen[ResultT | None]):
    """A modal screen. A subclass sets its ids and implements `compose_body`."""

    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        background: $background 55%;
        overflow: hidden;
        &:ansi { background: transparent; }
        #box {
            width: 76; max-width: 100%; height: auto; max-height: 100%;
            padding: 0 1; background: $surface;
            border: round $primary; border-title-style: bold; border-title-color: $foreground;
        }
        KeyHintBar { dock: bottom; height: 1; margin-top: 1; }
        LineInput:focus { background: $primary 22%; }
        LineInput:ansi { text-style: underline; }
        LineInput:ansi > .input--cursor { text-style: reverse; }
        LineInput:ansi > .input--selection { text-style: reverse; }
        LineInput:ansi > .input--placeholder { text-style: dim; }
        #box > LineInput { margin: 1 0; }
    }
    """

    def __init__(
        self, config: DisplayConfig, title: str, *, get_suggestion: SuggestionGetter | None = None
    ) -> None:
        self._backdrop = BackdropCache()  # Textual's constructor calls `refresh`, which needs it.
        super().__init__(config, get_suggestion=get_suggestion)
        self._box_title = title
        self._key_hint_bar = KeyHintBar(config, self.list_key_hints)
        self._is_close_pending = False
        self._pending_result: ResultT | None = None

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    @override
    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = Content(sanitize_text(self._box_title))
            yield from self.compose_body()
            yield self._key_hint_bar

    def on_mount(self) -> None:
        # `set_focus` is synchronous, so the input receives the very next key.
        self.set_focus(next(iter(self.query(LineInput)), None))

    def on_unmount(self) -> None:
        # Frees the dialog's lines now, and not in a slow garbage collection later.
        clear_styles_cache()
        self._backdrop = BackdropCache()

    @override
    def render_lines(self, crop: Region) -> list[Strip]:
        stack = self.app.screen_stack
        background_screen = stack[stack.index(self) - 1] if self in stack else stack[0]
        return self._backdrop.get_lines(background_screen, self.styles.background, crop)

    @override
    def refresh(self, *regions: Region, **options: bool) -> Self:
        # Textual refreshes a translucent screen whenever the screen below it changes.
        self._backdrop.mark_stale()
        return super().refresh(*regions, **options)

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {"close": self.close_dialog}

    @override
    def is_command_offered(self, command_name: str) -> bool:
        return command_name not in ("previous_page", "next_page", "join", "show_help", "quit")

    @override
    def redraw_key_hints(self) -> None:
        self._key_hint_bar.redraw_canvas()

    def on_click(self, event: events.Click) -> None:
        """Close on a click outside the box, unless that would discard typed text."""
        is_outside_click = event.widget is self and event.chain == 1
        has_text = any(text_input.value for text_input in self.query(LineInput))
        if is_outside_click and not has_text and self.is_command_offered("close"):
            self.post_message(CommandRequested("close"))

    def close_dialog(self, result: ResultT | None = None) -> None:
        """Dismiss with `result` now or, if another screen is on top, when that one closes."""
        self._is_close_pending = not self.is_active
        if self._is_close_pending:
            self._pending_result = result
        else:
            self.dismiss(result)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # They were applied on mount, and no dialog changes them.
        if self._is_close_pending:
            self.close_dialog(self._pending_result)

    def open_dialog[ChildResult](
        self, dialog: Dialog[ChildResult], on_result: Callable[[ChildResult], object]
    ) -> Awaitable[None]:
        """Show `dialog` on top of this one, and pass its result to `on_result` unless cancelled.

        Call this in the app's message loop, as command handlers and worker callbacks are. Textual
        then runs `on_result` before it dispatches the next key.
        """

        async def handle_dismissal(result: ChildResult | None) -> None:
            if result is not None:
                await invoke_callback(on_result, result)

        return self.app.push_screen(dialog, handle_dismissal)
