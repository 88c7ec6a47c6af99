"""Behaviour that all dialogs share."""

import pkgutil
from importlib import import_module

import pytest

from support.screens import open_screen
from tactful.ui.tui import screens
from tactful.ui.tui.screens.base import BaseScreen
from tactful.ui.tui.screens.dialogs.picker import PickerDialog
from tactful.ui.tui.screens.dialogs.prompt import PromptDialog

# Class name -> (screen id, name in action states). Both are stored in users' databases.
STORED_NAMES = {
    "CalendarListDialog": ("calendars", "Calendars"),
    "CalendarScreen": ("calendar", "CalendarScreen"),
    "ClientDialog": ("prompt", "Prompt"),
    "DesireDialog": ("desire", "DesireChoice"),
    "DetailsDialog": ("details", "DetailsDialog"),
    "DeviceCodeDialog": ("prompt", "Prompt"),
    "EvidenceDialog": ("evidence", "Evidence"),
    "FormDialog": ("form", "Form"),
    "GoToDialog": ("go_to", "GoTo"),
    "HelpDialog": ("help", "Help"),
    "InboxDialog": ("inbox", "InboxScreen"),
    "InsightsDialog": ("insights", "Insights"),
    "InterruptionDialog": ("interruption", "Interruption"),
    "InvitationListDialog": ("invitations", "Invitations"),
    "MailQuestionDialog": ("question", "Question"),
    "LinkListDialog": ("links", "LinkList"),
    "PaletteDialog": ("palette", "Palette"),
    "PathPromptDialog": ("prompt", "PathPrompt"),
    "FindTimeDialog": ("prompt", "Prompt"),
    "PlanDialog": ("plan", "Plan"),
    "PickerDialog": ("question", "Picker"),
    "ProfileDialog": ("profile", "ProfileScreen"),
    "PromptDialog": ("prompt", "Prompt"),
    "QuestionDialog": ("question", "Question"),
    "QuickAddDialog": ("add", "QuickAdd"),
    "RedirectDialog": ("prompt", "Prompt"),
    "RuleScopeDialog": ("question", "Picker"),
    "SearchDialog": ("search", "Search"),
    "SettingsDialog": ("settings", "Settings"),
    "SetupDialog": ("setup", "Setup"),
    "SyncDialog": ("sync", "SyncScreen"),
    "TodoListDialog": ("todos", "Todos"),
}


def iterate_subclasses(base_class):
    for subclass in base_class.__subclasses__():
        yield subclass
        yield from iterate_subclasses(subclass)


@pytest.fixture
def prompt(config):
    return PromptDialog(config, "[b]Name", "A hint", parser=str)


def test_screens_keep_stored_names():
    for module in pkgutil.walk_packages(screens.__path__, f"{screens.__name__}."):
        import_module(module.name)
    stored_names = {
        screen_class.__name__: (screen_class.SCREEN_ID, screen_class.ACTION_STATE_NAME)
        for screen_class in iterate_subclasses(BaseScreen)
        if hasattr(screen_class, "SCREEN_ID")
    }
    assert stored_names == STORED_NAMES


async def test_action_state_has_screen_focus_and_checksum(prompt):
    async with open_screen(prompt):
        assert prompt.format_action_state(["submit", "close"]) == "Prompt/Line/4e505926"


async def test_dialog_title_is_not_markup(prompt):
    async with open_screen(prompt) as driver:
        assert "[b]Name" in driver.screen_text


async def test_dialog_dismisses_none_on_outside_click(prompt):
    async with open_screen(prompt) as driver:
        await driver.click_cell((0, 0))
        assert driver.results == [None]


async def test_dialog_ignores_outside_click_when_it_has_text(prompt):
    async with open_screen(prompt) as driver:
        await driver.type_text("Tea")
        await driver.click_cell((0, 0))
        assert driver.results == []


async def test_close_dialog_defers_result_while_covered(config, prompt):
    async with open_screen(prompt) as driver:
        await driver.app.push_screen(PickerDialog(config, "Cover", "", {"Only": 1}))
        prompt.close_dialog("Tea")
        await driver.wait_until_idle()
        assert driver.results == []
        await driver.press_keys("escape")
        assert driver.results == ["Tea"]


async def test_open_dialog_runs_result_callback_before_next_key(config, prompt):
    second_results = []

    def open_second_picker(_dialog_result):
        picker = PickerDialog(config, "Second", "", {"One": 1, "Two": 2})
        return prompt.open_dialog(picker, second_results.append)

    async with open_screen(prompt) as driver:
        first_picker = PickerDialog(config, "First", "", {"Only": 1})
        driver.app.call_later(prompt.open_dialog, first_picker, open_second_picker)
        driver.send_keys("enter", "down", "enter")
        await driver.wait_until_idle()
        assert second_results == [2]
