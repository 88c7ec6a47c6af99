"""The dialog that widens an answer's rule, to a likely reason or to a fixed scope."""

from collections.abc import Mapping
from functools import partial
from typing import override

from tactful.assistant.models import RuleScope
from tactful.assistant.profile.models import RuleDraft
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.dialogs.picker import PickerDialog
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent

_REASON_COMMAND_NAMES = ("first_reason", "second_reason", "third_reason")


class RuleScopeDialog(PickerDialog[RuleDraft | RuleScope]):
    """Lists `reasons`, each with its own key, above `scopes`. Both are keyed by their labels."""

    DEFAULT_CSS = "RuleScopeDialog #box { width: 110; }"

    def __init__(
        self,
        config: DisplayConfig,
        title: str,
        text: str,
        reasons: Mapping[str, RuleDraft],
        scopes: Mapping[str, RuleScope],
    ) -> None:
        self._command_names_by_label = dict(zip(reasons, _REASON_COMMAND_NAMES, strict=False))
        super().__init__(config, title, text, {**reasons, **scopes})

    @override
    def format_row(self, item: str, styles: StyleSet) -> RowContent:
        command_name = self._command_names_by_label.get(item)
        key_label = self.config.keymap.get_key_label(command_name) if command_name else ""
        return RowContent(
            left=[TextSpan(item, styles.text)], right=[TextSpan(key_label, styles.accent)]
        )

    @override
    def get_command_handlers(self) -> CommandHandlers:
        reason_handlers = {
            command_name: partial(self.close_dialog, self.choices[label])
            for label, command_name in self._command_names_by_label.items()
        }
        return {**super().get_command_handlers(), **reason_handlers}
