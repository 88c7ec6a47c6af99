from copy import replace
from unittest.mock import Mock

import pytest

from support.calendars import make_datetime
from support.screens import NOW, make_loader, open_screen
from tactful.calendar_store.sync.conflicts import ConflictResolution, FieldDifference, SyncConflict
from tactful.calendar_store.sync.credentials import AccountLogin
from tactful.calendar_store.sync.engine.confirmations import DeletionChoice, DeletionConfirmation
from tactful.calendar_store.sync.state import SourceKind
from tactful.calendar_store.sync.status import SourceState, SourceStatus
from tactful.ui.tui.screens.accounts.sync import AccountInput, SyncDialog, SyncOverview
from tactful.ui.tui.screens.accounts.sync_status import format_sync_badge

SOURCE_STATUS = SourceStatus(
    name="home",
    kind=SourceKind.CALDAV,
    address="https://cloud.example.org",
    username="sam",
    mail_guests=False,
    state=SourceState.OK,
    last_success=make_datetime("03-10 09:15"),
    error="",
    confirmations=[],
    progress=None,
    unsent_count=0,
    conflict_count=0,
    item_errors=[],
    calendar_names=["Work"],
    deleted_calendar_names=[],
)
CONFIRMATION = DeletionConfirmation(calendar_id=1, prompt="Delete 20 items?")
SYNC_CONFLICT = SyncConflict(
    calendar_name="Work",
    calendar_id=1,
    uid="uid",
    title="Review",
    differences=[FieldDifference(label="place", local_value="Roof", remote_value="Cellar")],
)


@pytest.fixture
def callbacks():
    return Mock()


@pytest.fixture
def dialog(config, state, callbacks):
    """A dialog with three rows: `CONFIRMATION`, `SYNC_CONFLICT` and their source."""
    source = replace(SOURCE_STATUS, confirmations=[CONFIRMATION])
    return SyncDialog(
        config,
        state,
        load_overview=make_loader(SyncOverview(sources=[source], conflicts=[SYNC_CONFLICT])),
        request_sync=callbacks.request_sync,
        resolve_conflict=callbacks.resolve_conflict,
        answer_confirmation=callbacks.answer_confirmation,
        remove_source=callbacks.remove_source,
        subscribe=callbacks.subscribe,
        add_account=callbacks.add_account,
        add_provider_account=callbacks.add_provider_account,
        renew_sign_in=callbacks.renew_sign_in,
        send_with_mail=callbacks.send_with_mail,
    )


async def test_sync_dialog_answers_confirmation(dialog, callbacks):
    async with open_screen(dialog) as driver:
        await driver.press_keys("enter", "enter")
        callbacks.answer_confirmation.assert_called_once_with(CONFIRMATION, DeletionChoice.KEEP)


async def test_sync_dialog_resolves_conflict(dialog, callbacks):
    async with open_screen(dialog) as driver:
        await driver.press_keys("down", "enter")
        assert "place: mine “Roof”, theirs “Cellar”" in driver.screen_text
        await driver.press_keys("down", "enter")
        callbacks.resolve_conflict.assert_called_once_with(
            SYNC_CONFLICT, ConflictResolution.KEEP_REMOTE
        )


async def test_sync_dialog_removes_source_only_after_confirmation(dialog, callbacks):
    async with open_screen(dialog) as driver:
        await driver.press_keys("]", "x", "enter")
        callbacks.remove_source.assert_not_called()
        await driver.press_keys("x", "down", "enter")
        assert callbacks.remove_source.call_args.args[0].name == "home"


@pytest.mark.parametrize(
    ("password_inputs", "login_fields"),
    [
        pytest.param(["secret"], {"password": "secret"}, id="password"),
        pytest.param(["", "pass show"], {"password_command": "pass show"}, id="command"),
    ],
)
async def test_sync_dialog_collects_account(dialog, callbacks, password_inputs, login_fields):
    async with open_screen(dialog) as driver:
        await driver.press_keys("a")
        for text in ("work", "https://example.org", "sam", *password_inputs):
            await driver.submit_text(text)
        login = AccountLogin(username="sam", **login_fields)
        expected_account = AccountInput(name="work", url="https://example.org", login=login)
        assert callbacks.add_account.call_args.args[0] == expected_account


async def test_sync_dialog_offers_previous_input_until_source_is_added(dialog, callbacks):
    async with open_screen(dialog) as driver:
        await driver.press_keys("f")
        await driver.submit_text("/vdir")
        await driver.press_keys("f")
        assert driver.app.screen.text_input.value == "/vdir"
        _address, on_finished = callbacks.subscribe.call_args.args
        on_finished()
        await driver.press_keys("escape", "f")
        assert driver.app.screen.text_input.value == ""


@pytest.mark.parametrize(
    ("changes", "expected_text"),
    [
        pytest.param({"last_success": make_datetime("03-09 08:00")}, "synced Tue 9 Mar", id="old"),
        pytest.param({"last_success": None}, "never synced", id="never"),
        pytest.param({"confirmations": [CONFIRMATION]}, "sync has a question", id="confirmation"),
        pytest.param({"conflict_count": 2}, "2 in conflict", id="conflicts"),
        pytest.param(
            {"state": SourceState.SYNCING, "progress": (5, 1200)}, "syncing 5 of 1,200", id="busy"
        ),
        pytest.param(
            {"state": SourceState.OFFLINE, "unsent_count": 2},
            "offline, 2 unsent, synced 09:15",
            id="offline",
        ),
    ],
)
def test_sync_badge_shows_most_urgent_source(config, changes, expected_text):
    sources = [SOURCE_STATUS, replace(SOURCE_STATUS, **changes)]
    assert format_sync_badge(sources, config.formatter, NOW.date()) == expected_text
