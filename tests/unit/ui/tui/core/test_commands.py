from tactful.ui.tui.core.command_synonyms import SYNONYMS_BY_COMMAND
from tactful.ui.tui.core.commands import COMMANDS, COMMANDS_BY_NAME, ScreenId, list_commands


def test_command_names_are_unique():
    assert len(COMMANDS_BY_NAME) == len(COMMANDS)


def test_every_screen_has_commands():
    assert all(list_commands(screen_id) for screen_id in ScreenId)


def test_synonyms_belong_to_calendar_commands():
    command_names = {command.name for command in list_commands(ScreenId.CALENDAR)}
    assert SYNONYMS_BY_COMMAND.keys() - command_names == set()
