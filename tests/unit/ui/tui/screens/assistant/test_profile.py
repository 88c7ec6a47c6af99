from datetime import date
from unittest.mock import Mock

import pytest

from support.screens import NOW, make_loader, open_screen
from tactful.assistant.profile.models import (
    ExportFormat,
    ProfileRule,
    RuleDraft,
    RuleOrigin,
    WeeklyStatistics,
)
from tactful.profiling import Experience, Fact, Modality
from tactful.ui.tui.screens.assistant.profile import ProfileDialog, ProfileSummary

CONDITIONS = {"situation.calendar": "Work", "situation.topic": "Standup"}
RULE = ProfileRule(
    fact=Fact(
        when=CONDITIONS, modality=Modality.NOTIFICATION, certainty=0.9, support=0.5, confidence=1
    ),
    origin=RuleOrigin.LEARNED,
)


def make_experience(task_name):
    return Experience(
        situation={"calendar": "Work", "topic": "Standup"},
        modality="interruption",
        task={"task": task_name},
        relevance="irrelevant",
        feedback={"type": "explicit", "action": "do not interrupt"},
        evaluation="failure",
        date=NOW,
    )


@pytest.fixture
def callbacks():
    return Mock()


@pytest.fixture
def dialog(config, state, callbacks):
    week = WeeklyStatistics(monday=date(2027, 3, 8), interruption_count=4, rejected_count=1)
    summary = ProfileSummary(rules=[RULE], weekly_statistics=[week], is_learning_paused=True)
    return ProfileDialog(
        config,
        state,
        load_profile=make_loader(summary),
        load_evidence=make_loader([make_experience("viewing"), make_experience("search")]),
        load_preview=make_loader("Next 14 days: no match."),
        save_rule=callbacks.save_rule,
        delete_rule=callbacks.delete_rule,
        set_learning_paused=callbacks.set_learning_paused,
        export_profile=callbacks.export_profile,
    )


async def test_profile_shows_summary(dialog):
    async with open_screen(dialog) as driver:
        for expected_text in ("Learning is paused.", RULE.sentence, "Certainty 0.90", "1/4", "W10"):
            assert expected_text in driver.screen_text


@pytest.mark.parametrize(
    ("keys", "expected_conditions", "expected_modality"),
    [
        pytest.param(["r"], CONDITIONS, Modality.INTERRUPTION, id="reverse"),
        pytest.param(
            ["W", "enter", "enter"],
            {"situation.topic": "Standup"},
            Modality.NOTIFICATION,
            id="widen",
        ),
        pytest.param(
            ["<", "enter", "enter"],
            CONDITIONS | {"task.task": "viewing"},
            Modality.NOTIFICATION,
            id="narrow",
        ),
    ],
)
async def test_profile_replaces_rule(
    dialog, callbacks, keys, expected_conditions, expected_modality
):
    async with open_screen(dialog) as driver:
        await driver.press_keys(*keys)
        draft = RuleDraft(conditions=expected_conditions, modality=expected_modality)
        callbacks.save_rule.assert_called_once_with(draft, RULE)


async def test_profile_shows_preview_before_saving_new_rule(dialog, callbacks):
    async with open_screen(dialog) as driver:
        await driver.press_keys("a")
        await driver.submit_text("always interrupt hour>18")
        assert "Next 14 days: no match." in driver.screen_text
        callbacks.save_rule.assert_not_called()
        await driver.press_keys("enter")
        assert callbacks.save_rule.call_args.args[0].is_always


async def test_profile_lists_evidence_of_rule(dialog):
    async with open_screen(dialog) as driver:
        await driver.press_keys("enter")
        assert driver.screen_text.count("✓") == 2


async def test_profile_exports_only_to_supported_file_type(dialog, callbacks, tmp_path):
    async with open_screen(dialog) as driver:
        await driver.press_keys("E")
        await driver.submit_text(tmp_path / "rules.txt")
        assert "Unsupported file type 'rules.txt'." in driver.screen_text
        path = tmp_path / "rules.md"
        await driver.submit_text(path)
        callbacks.export_profile.assert_called_once_with(path, ExportFormat.MARKDOWN)
