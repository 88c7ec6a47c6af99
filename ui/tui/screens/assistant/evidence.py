"""The dialog that lists the experiences behind a profile rule."""

from collections.abc import Sequence
from typing import override

from textual.app import ComposeResult

from tactful.assistant.profile.models import ProfileRule
from tactful.assistant.profile.sentences import format_experience
from tactful.profiling.interruptions.experience import Experience
from tactful.ui.tui.core.commands import ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.list_dialog import ListDialog
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent
from tactful.ui.tui.widgets.text_block import TextBlock


class EvidenceDialog(ListDialog[Experience, None]):
    """Marks each experience as supporting `rule`, contradicting it, or neutral."""

    SCREEN_ID = ScreenId.INSIGHT_EVIDENCE
    ACTION_STATE_NAME = "Evidence"
    DEFAULT_CSS = """
    EvidenceDialog #box { width: 110; height: 22; }
    EvidenceDialog TextBlock { margin: 1; }
    """

    def __init__(
        self, config: DisplayConfig, rule: ProfileRule, experiences: Sequence[Experience]
    ) -> None:
        super().__init__(
            config,
            "The experiences behind it",
            click_command_name="close",
            empty_text="None are recorded here.",
        )
        self._rule = rule
        self.row_list.set_items(experiences)

    @override
    def compose_body(self) -> ComposeResult:
        yield TextBlock(self.config, self._rule.sentence)
        yield self.row_list

    @override
    def format_row(self, item: Experience, styles: StyleSet) -> RowContent:
        if item.wanted is None:
            marker_span = TextSpan("· ", styles.muted)
        elif item.wanted is self._rule.fact.modality:
            marker_span = TextSpan("✓ ", styles.muted)
        else:
            marker_span = TextSpan("✗ ", styles.alert)
        return RowContent(
            left=[marker_span, TextSpan(format_experience(item), styles.text)],
            right=[TextSpan(self.config.formatter.format_datetime(item.date), styles.muted)],
        )
