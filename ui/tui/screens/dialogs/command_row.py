"""A command as a row of a list."""

from tactful.ui.tui.core.commands import COMMANDS_BY_NAME
from tactful.ui.tui.core.keymap import Keymap
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent


def format_command_row(command_name: str, keymap: Keymap, styles: StyleSet) -> RowContent:
    """Return the command's title on the left and its key on the right."""
    return RowContent(
        left=[TextSpan(COMMANDS_BY_NAME[command_name].title, styles.text)],
        right=[TextSpan(keymap.get_key_label(command_name), styles.accent)],
    )
