"""The form's fields, drawn as one widget. Only the current field has an input widget.

With a widget for each field and label, the form took five times as long to open.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, override

from textual import events
from textual.app import ComposeResult
from textual.message import Message
from textual.widget import Widget
from textual.widgets.input import Selection

from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.screens.form.layout import EVENT_LAYOUT, LEFT_COLUMN, PLACEHOLDERS, TODO_LAYOUT
from tactful.ui.tui.screens.form.model import FieldName, FieldTexts, is_all_day
from tactful.ui.tui.widgets.canvas import Canvas
from tactful.ui.tui.widgets.canvas_widget import CanvasWidget
from tactful.ui.tui.widgets.cells import wrap_text
from tactful.ui.tui.widgets.geometry import Region
from tactful.ui.tui.widgets.line_input import LineInput

# Textual's TextArea is slow to import and to construct.
lazy from tactful.ui.tui.screens.form.notes_input import NotesInput

_TIMED_ONLY_FIELDS = (FieldName.START_TIME, FieldName.END_TIME, FieldName.ZONE)
_MAX_PREVIEW_LENGTH = 1000
_INITIAL_INPUT_WIDTH = 64  # The title's width in a full-size form, to avoid a second layout.


class _FieldTarget(NamedTuple):
    """The click target of a field. A bare `FieldName` would be taken for a command name."""

    field_name: FieldName


class FieldPanel(CanvasWidget):
    """Edits `texts`. `choices` lists the values of each field that is cycled instead of typed.

    A choice field that starts empty shows its first value, and is empty whenever it does.
    """

    DEFAULT_CSS = """
    FieldPanel { height: 1fr; }
    FieldPanel > * { position: absolute; }
    """

    class Changed(Message):
        """A choice field has changed. Text fields post `Input.Changed` instead."""

    class FocusChanged(Message):
        """Another field has become the current one."""

    def __init__(
        self,
        config: DisplayConfig,
        texts: FieldTexts,
        choices: Mapping[FieldName, Sequence[str]],
        *,
        is_todo: bool,
    ) -> None:
        super().__init__(config)
        self._texts = dict(texts)
        self._choices = choices
        self._initially_empty_choices = {name for name in choices if not texts[name]}
        self._field_layouts = TODO_LAYOUT if is_todo else EVENT_LAYOUT
        self._captions: FieldTexts = {}
        self.current_field = FieldName.TITLE
        self._notes_input: NotesInput | None = None
        self._line_input = LineInput(
            texts[FieldName.TITLE], placeholder=PLACEHOLDERS[FieldName.TITLE], select_on_focus=False
        )
        title_layout = self._field_layouts[FieldName.TITLE]
        title_region = Region(title_layout.x, title_layout.y, _INITIAL_INPUT_WIDTH, 1)
        _position_widget(self._line_input, title_region)

    @override
    def compose(self) -> ComposeResult:
        yield self._line_input

    @property
    def _current_input(self) -> LineInput | NotesInput | None:
        if self.current_field in self._choices:
            return None
        return self._notes_input if self.current_field == FieldName.NOTES else self._line_input

    @property
    def texts(self) -> dict[FieldName, str]:
        """A copy of every field's text, including what is being typed."""
        texts = self._texts.copy()
        if self._current_input is not None:
            texts[self.current_field] = self._current_input.value
        return texts

    def set_texts(self, texts: FieldTexts) -> None:
        """Replace the texts of the given fields."""
        if self._current_input is not None and self.current_field in texts:
            self._current_input.value = texts[self.current_field]
        self._texts.update(texts)
        self.redraw_canvas()

    @property
    def is_appending(self) -> bool:
        return self._current_input is self._line_input and self._line_input.is_appending

    def move_cursor_to_end(self) -> None:
        self._line_input.selection = Selection.cursor(len(self._line_input.value))

    def set_ghost_text(self, text: str) -> None:
        self._line_input.set_ghost_text(text)

    def set_captions(self, captions: FieldTexts) -> None:
        """Show each caption on the line below its field."""
        self._captions = captions
        self.redraw_canvas()

    def _list_enabled_fields(self) -> list[FieldName]:
        disabled_fields = _TIMED_ONLY_FIELDS if is_all_day(self._texts) else ()
        return [name for name in self._field_layouts if name not in disabled_fields]

    async def focus_adjacent_field(self, direction: int) -> None:
        field_names = self._list_enabled_fields()
        index = field_names.index(self.current_field) + direction
        await self.focus_field(field_names[index % len(field_names)])

    async def focus_field(self, field_name: FieldName) -> None:
        placeholder = PLACEHOLDERS.get(field_name, "")
        if field_name == FieldName.NOTES and self._notes_input is None:
            self._notes_input = NotesInput(self._texts[field_name], placeholder=placeholder)
            await self.mount(self._notes_input)
        self._texts = self.texts
        if field_name != self.current_field:
            self.set_ghost_text("")
            self.post_message(self.FocusChanged())
        self.current_field = field_name
        text_input = self._current_input
        if text_input is not None:
            text_input.value = self._texts[field_name]
            text_input.placeholder = placeholder
        if text_input is self._line_input:
            # Typing appends to the title, and replaces the text of any other field.
            end_index = len(self._line_input.value)
            start_index = end_index if field_name == FieldName.TITLE else 0
            self._line_input.selection = Selection(start_index, end_index)
        self._arrange_inputs()
        self.screen.set_focus(text_input, scroll_visible=False)
        self.redraw_canvas()

    def cycle_choice(self, direction: int) -> bool:
        """Select the current field's next or previous value. Return False for a text field."""
        field_name = self.current_field
        values = self._choices.get(field_name)
        if not values:
            return False
        index = (values.index(self._texts[field_name] or values[0]) + direction) % len(values)
        is_default = index == 0 and field_name in self._initially_empty_choices
        self.set_texts({field_name: "" if is_default else values[index]})
        self.post_message(self.Changed())
        return True

    def _get_field_region(self, field_name: FieldName) -> Region:
        """Return the field's region. In a short panel, fields scroll to show the current one."""
        layout = self._field_layouts[field_name]
        current_layout = self._field_layouts[self.current_field]
        scroll_offset = max(current_layout.y + current_layout.height - self.size.height, 0)
        width = layout.width or max(self.size.width - layout.x, 1)
        return Region(layout.x, layout.y - scroll_offset, width, layout.height)

    def _arrange_inputs(self) -> None:
        for text_input in (self._line_input, self._notes_input):
            if text_input is not None:
                text_input.display = text_input is self._current_input
                if text_input.display and self.size:
                    _position_widget(text_input, self._get_field_region(self.current_field))

    def on_resize(self) -> None:
        self._arrange_inputs()

    @override
    def draw_content(self, canvas: Canvas) -> None:
        muted_style = self.text_styles.muted
        enabled_fields = self._list_enabled_fields()
        for field_name, layout in self._field_layouts.items():
            region = self._get_field_region(field_name)
            caption = self._captions.get(field_name, "")
            canvas.draw_text(layout.label_x, region.y, layout.label, muted_style)
            canvas.draw_text(LEFT_COLUMN, region.bottom, caption, muted_style)
            if field_name in enabled_fields:
                self._draw_field(canvas, region, field_name)
                canvas.add_click_target(region, _FieldTarget(field_name))

    def _draw_field(self, canvas: Canvas, region: Region, field_name: FieldName) -> None:
        text = self._texts[field_name]
        style = self.text_styles.text
        lines: Sequence[str] = [text]
        if field_name in self._choices:
            lines = [f"‹ {text or self._choices[field_name][0]} ›"]
            if field_name == self.current_field:
                style = self.config.theme.cursor_styles.text
        elif not text:
            lines = [PLACEHOLDERS.get(field_name, "")]
            style = self.text_styles.faint
        elif region.height > 1:
            lines = wrap_text(text[:_MAX_PREVIEW_LENGTH], region.width)
        for y, line in zip(region.line_range, lines, strict=False):
            canvas.draw_text(region.x, y, line, style, region.width)

    @override
    def on_click(self, event: events.Click) -> None:
        target = self.get_click_target(event)
        if event.widget is self and isinstance(target, _FieldTarget):
            # In the app's message loop, so that it is ordered with keys.
            self.app.call_later(self._activate_field, target.field_name, event.x)

    async def _activate_field(self, field_name: FieldName, click_x: int) -> None:
        """Focus a clicked field. A choice field cycles, backwards for a click on its left arrow."""
        await self.focus_field(field_name)
        self.cycle_choice(-1 if click_x == self._field_layouts[field_name].x else 1)


def _position_widget(widget: Widget, region: Region) -> None:
    widget.styles.offset = (region.x, region.y)
    widget.styles.width = region.width
    widget.styles.height = region.height
