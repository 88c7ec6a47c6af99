from unittest.mock import Mock

import pytest

from support.screens import NOW, make_loader, open_screen
from tactful.assistant.models import Shortcut
from tactful.assistant.prediction.insight_models import DesireSegment, Insight, InsightKind
from tactful.ui.tui.screens.assistant.insights import InsightsDialog, InsightsSummary

ACTION_NAMES = ("month", "today")
TRANSITION = Insight(
    kind=InsightKind.TRANSITION,
    summary="You often review after finding.",
    evidence="",
    advice="",
    times=(NOW,),
    actions=ACTION_NAMES,
)
SUMMARY = InsightsSummary(
    insights=[TRANSITION],
    shortcuts=[
        Shortcut(key="7", source_desire="find", target_desire="review", actions=ACTION_NAMES)
    ],
    segments=[
        DesireSegment(
            started_at=NOW.timestamp(),
            desire="review",
            confidence=0.5,
            is_corrected=False,
            actions=ACTION_NAMES,
            id_range=(3, 4),
        )
    ],
    desires=["find an event", "review"],
)


@pytest.fixture
def callbacks():
    return Mock()


@pytest.fixture
def dialog(config, state, callbacks):
    return InsightsDialog(
        config,
        state,
        load_insights=make_loader(SUMMARY),
        correct_desire=callbacks.correct_desire,
        create_shortcut=callbacks.create_shortcut,
        remove_shortcut=callbacks.remove_shortcut,
    )


async def test_insights_create_shortcut_for_transition(dialog, callbacks):
    async with open_screen(dialog) as driver:
        await driver.click_text("put it on a key")
        insight, available_keys = callbacks.create_shortcut.call_args.args
        assert (insight, available_keys[0]) == (TRANSITION, "9")


async def test_insights_remove_shortcut(dialog, callbacks):
    async with open_screen(dialog) as driver:
        await driver.press_keys("down", "enter")
        callbacks.remove_shortcut.assert_called_once_with("7")


@pytest.mark.parametrize(
    ("text", "expected_desire"),
    [pytest.param("find", "find an event", id="existing"), pytest.param("plan", "plan", id="new")],
)
async def test_insights_correct_desire_of_segment(dialog, callbacks, text, expected_desire):
    async with open_screen(dialog) as driver:
        await driver.press_keys("]", "enter")
        await driver.submit_text(text)
        callbacks.correct_desire.assert_called_once_with([(3, 4)], expected_desire)
