"""The markup of the links in toasts."""

import pytest
from textual.content import Content

from tactful.ui.tui.controllers.assistant.toast_links import format_command_link


@pytest.mark.parametrize("key_label", ["[", "]", "\\", "alt+["])
def test_format_command_link_shows_key_label_literally(key_label):
    markup = format_command_link("inbox", "Inbox", key_label)
    assert Content.from_markup(markup * 2).plain == f"Inbox ({key_label})" * 2
