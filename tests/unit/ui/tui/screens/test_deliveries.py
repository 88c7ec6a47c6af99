"""The interruption dialog and the inbox."""

from unittest.mock import Mock

import pytest

from support.calendars import FakeClock, make_datetime
from support.screens import NOW, open_screen
from tactful.assistant.models import AlertKind, Delivery, DeliveryStatus, FeedbackAction
from tactful.calendar_store.models import ItemRef
from tactful.profiling import Modality
from tactful.ui.tui.screens.assistant.inbox import InboxDialog
from tactful.ui.tui.screens.assistant.interruption import InterruptionDialog


def make_delivery(delivery_id=1):
    return Delivery(
        id=delivery_id,
        kind=AlertKind.EVENT_REMINDER,
        ref=ItemRef("Work", "uid"),
        title="Review",
        detail="",
        start=make_datetime("03-10 10:50"),
        due=NOW,
        modality=Modality.INTERRUPTION,
        reason="It starts soon.",
        status=DeliveryStatus.OPEN,
        feedback=None,
        is_interrupting=True,
        raised_at=NOW.timestamp(),
    )


def make_inbox(config, deliveries, callbacks):
    return InboxDialog(
        config,
        load_deliveries=lambda on_loaded: on_loaded(deliveries.copy()),
        record_feedback=callbacks.record_feedback,
        revoke_feedback=callbacks.revoke_feedback,
        widen_rule=callbacks.widen_rule,
        open_event=callbacks.open_event,
    )


@pytest.fixture
def interruption(config):
    return InterruptionDialog(config, make_delivery(), clock=FakeClock(NOW))


@pytest.mark.parametrize(
    ("key", "expected_action"),
    [
        pytest.param("enter", FeedbackAction.OK, id="ok"),
        pytest.param("n", FeedbackAction.DO_NOT_INTERRUPT, id="do-not-interrupt"),
        pytest.param("escape", FeedbackAction.DISMISSED, id="dismissed"),
    ],
)
async def test_interruption_dismisses_feedback(interruption, key, expected_action):
    async with open_screen(interruption) as driver:
        await driver.press_keys(key)
        assert driver.results == [expected_action]


async def test_interruption_stays_open_on_outside_click(interruption):
    async with open_screen(interruption) as driver:
        await driver.click_cell((0, 0))
        assert "Why? It starts soon." in driver.screen_text
        assert driver.app.unhandled_commands == []


async def test_inbox_keeps_cursor_on_delivery_when_another_arrives(config):
    callbacks = Mock()
    deliveries = [make_delivery(1)]
    inbox = make_inbox(config, deliveries, callbacks)
    async with open_screen(inbox) as driver:
        deliveries.insert(0, make_delivery(2))
        inbox.reload_data()
        await driver.press_keys("s")
        callbacks.record_feedback.assert_called_once_with(make_delivery(1), FeedbackAction.SNOOZE)


async def test_inbox_rejects_command_when_empty(config):
    async with open_screen(make_inbox(config, [], Mock())) as driver:
        await driver.press_keys("s")
        assert list(map(str, driver.app.errors)) == ["The list is empty."]


async def test_inbox_clears_reason_when_list_becomes_empty(config):
    deliveries = [make_delivery()]
    inbox = make_inbox(config, deliveries, Mock())
    async with open_screen(inbox) as driver:
        assert "Why?" in driver.screen_text
        deliveries.clear()
        inbox.reload_data()
        await driver.press_keys("down")
        assert "Why?" not in driver.screen_text
