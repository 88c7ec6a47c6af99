"""The insights dialog: detected habits and errors, shortcuts, and the inferred desires."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import override

from textual.app import ComposeResult

from tactful.assistant.models import Shortcut
from tactful.assistant.prediction.insight_models import (
    NO_INSIGHTS_MESSAGE,
    ActionIdRange,
    DesireSegment,
    Insight,
    InsightKind,
)
from tactful.assistant.prediction.models import SHORTCUT_SCREEN_IDS, format_actions
from tactful.calendar_store.text import format_count
from tactful.ui.tui.core.commands import CommandHandler, CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.assistant.desire import DesireDialog
from tactful.ui.tui.screens.base import Loader
from tactful.ui.tui.screens.dialogs.list_dialog import LOADING_TEXT, ListDialog
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.cells import count_cells
from tactful.ui.tui.widgets.key_hints import KeyHint
from tactful.ui.tui.widgets.row_list import RowContent
from tactful.ui.tui.widgets.text_block import TextBlock

type _InsightRow = Insight | Shortcut | DesireSegment

_SHORTCUT_KEYS = ("6", "7", "8", "9", "0", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9")
_MAX_LISTED_SEGMENTS = 100
_DESIRE_COLUMN_WIDTH = 20
_CONFIDENCE_THRESHOLD = 0.6  # A desire below it is shown with a question mark.
_INSIGHT_TAGS = frozendict(
    {
        InsightKind.DIVERGENT: "habit",
        InsightKind.TRANSITION: "transition",
        InsightKind.ERROR: "error",
    }
)


@dataclass(frozen=True, slots=True, kw_only=True)
class InsightsSummary:
    """The data that `InsightsDialog` shows. `desires` lists the names of all known desires."""

    insights: Sequence[Insight]
    shortcuts: Sequence[Shortcut]
    segments: Sequence[DesireSegment]
    desires: Sequence[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class _RowAction:
    """What the "choose" command does on a row, and its label in the footer."""

    label: str
    handler: CommandHandler


class InsightsDialog(ListDialog[_InsightRow, None]):
    """Calls `load_insights` after each change, so the callbacks must run in submission order.

    `create_shortcut` takes a transition and the unbound keys. `remove_shortcut` takes a key.
    """

    SCREEN_ID = ScreenId.INSIGHTS
    ACTION_STATE_NAME = "Insights"
    DEFAULT_CSS = """
    InsightsDialog #box { width: 96; height: 26; }
    InsightsDialog RowList { margin-top: 1; }
    InsightsDialog TextBlock { height: 5; margin: 1 1 0 1; }
    """

    def __init__(
        self,
        config: DisplayConfig,
        state: CalendarState,
        *,
        load_insights: Loader[InsightsSummary],
        correct_desire: Callable[[Sequence[ActionIdRange], str], object],
        create_shortcut: Callable[[Insight, list[str]], object],
        remove_shortcut: Callable[[str], object],
    ) -> None:
        super().__init__(config, "Insights", click_command_name="choose", empty_text=LOADING_TEXT)
        self._state = state
        self._load_insights = load_insights
        self._correct_desire = correct_desire
        self._create_shortcut = create_shortcut
        self._remove_shortcut = remove_shortcut
        self._desires: Sequence[str] = ()
        self._details_block = TextBlock(config)

    @override
    def compose_body(self) -> ComposeResult:
        yield self.row_list
        yield self._details_block

    @override
    def on_mount(self) -> None:
        self._request_summary()

    def _request_summary(self) -> None:
        self._load_insights(self._show_summary)

    def _show_summary(self, summary: InsightsSummary) -> None:
        if not self.is_attached:
            return
        self._desires = summary.desires
        if self._state.settings.learning:
            self.row_list.empty_text = NO_INSIGHTS_MESSAGE
        else:
            self.row_list.empty_text = "Nothing is recorded: learning = false."
        segments = summary.segments[:_MAX_LISTED_SEGMENTS]
        self.row_list.set_items([*summary.insights, *summary.shortcuts, *segments])

    @override
    def format_row(self, item: _InsightRow, styles: StyleSet) -> RowContent:
        match item:
            case DesireSegment():
                return self._format_segment_row(item, styles)
            case Insight():
                tag = _INSIGHT_TAGS[item.kind]
                text = item.summary
                right_text = format_count(len(item.times), "time")
            case Shortcut():
                tag = "shortcut"
                text = format_actions(item.actions)
                right_text = f"key {item.key}"
        return RowContent(
            left=[TextSpan(f"{tag:<11}", styles.accent), TextSpan(text, styles.strong)],
            right=[TextSpan(right_text, styles.muted)],
        )

    def _format_segment_row(self, segment: DesireSegment, styles: StyleSet) -> RowContent:
        desire_text = segment.desire
        if segment.confidence < _CONFIDENCE_THRESHOLD:
            desire_text += "?"
        padding = " " * max(_DESIRE_COLUMN_WIDTH - count_cells(desire_text), 1)
        start = datetime.fromtimestamp(segment.started_at, self._state.now.tzinfo)
        return RowContent(
            left=[
                TextSpan(desire_text + padding, styles.text),
                TextSpan(format_actions(segment.actions), styles.muted),
            ],
            right=[TextSpan(self.config.formatter.format_datetime(start), styles.muted)],
        )

    @override
    def show_item_details(self, item: _InsightRow | None) -> None:
        self._details_block.set_text(_format_row_details(item) if item else "")

    def _get_row_action(self) -> _RowAction | None:
        match self.row_list.current_item:
            case DesireSegment(id_range=id_range):
                handler = partial(self._prompt_for_desire, [id_range])
                return _RowAction(label="correct the label", handler=handler)
            case Shortcut(key=key):
                return _RowAction(label="remove", handler=partial(self._unbind_shortcut, key))
            case Insight(kind=InsightKind.DIVERGENT, id_ranges=id_ranges):
                handler = partial(self._prompt_for_desire, id_ranges)
                return _RowAction(label="name it", handler=handler)
            case Insight(kind=InsightKind.TRANSITION) as transition if transition.actions:
                return _RowAction(
                    label="put it on a key", handler=partial(self._bind_shortcut, transition)
                )
        return None

    @override
    def list_key_hints(self) -> list[KeyHint]:
        hints = [hint for hint in super().list_key_hints() if hint.command_name != "choose"]
        action = self._get_row_action()
        if action:
            hints.insert(0, KeyHint(command_name="choose", label=action.label))
        return hints

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {**super().get_command_handlers(), "choose": self._run_row_action}

    def _run_row_action(self) -> object:
        action = self._get_row_action()
        return action.handler() if action else None

    def _prompt_for_desire(self, id_ranges: Sequence[ActionIdRange]) -> Awaitable[None] | None:
        def save_desire(desire: str) -> None:
            self._correct_desire(id_ranges, desire)
            self._request_summary()

        if not self._state.settings.learning:
            message = "Nothing is learned while learning = false in config.toml."
            self.app.notify(message, markup=False)
            return None
        return self.open_dialog(DesireDialog(self.config, self._desires), save_desire)

    def _bind_shortcut(self, transition: Insight) -> None:
        screen_ids = [ScreenId(screen_id) for screen_id in SHORTCUT_SCREEN_IDS]
        keymap = self.config.keymap
        available_keys = [key for key in _SHORTCUT_KEYS if keymap.is_key_unbound(key, screen_ids)]
        self._create_shortcut(transition, available_keys)
        self._request_summary()

    def _unbind_shortcut(self, key: str) -> None:
        self._remove_shortcut(key)
        self._request_summary()


def _format_row_details(row: _InsightRow) -> str:
    match row:
        case Insight():
            return f"{row.summary} {row.evidence}\n{row.advice}"
        case Shortcut():
            return f"{row.key} takes you from “{row.source_desire}” to “{row.target_desire}”."
        case DesireSegment():
            origin = "you said so" if row.is_corrected else f"inferred, {row.confidence:.0%} sure"
            summary = f"What you were trying to do: {row.desire} ({origin})."
            return f"{summary}\n{format_actions(row.actions)}"
