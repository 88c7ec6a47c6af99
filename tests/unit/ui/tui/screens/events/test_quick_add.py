from datetime import timedelta

import pytest

from support.calendars import make_datetime
from support.screens import make_loader, open_screen
from tactful.assistant.prediction.event_defaults import EventDefaults
from tactful.assistant.prediction.event_templates import EventTemplate
from tactful.calendar_store.errors import ErrorCode
from tactful.calendar_store.models import EventDraft
from tactful.ui.tui.screens.events.quick_add import QuickAddDialog

FALLBACK_DRAFT = EventDraft(
    title="", start=make_datetime("03-10 11:00"), end=make_datetime("03-10 12:00")
)


@pytest.fixture
def recorded_errors():
    return []


@pytest.fixture
def dialog(config, state, recorded_errors):
    return QuickAddDialog(
        config,
        state,
        FALLBACK_DRAFT,
        load_event_defaults=make_loader(EventDefaults(duration=timedelta(minutes=45))),
        load_event_template=make_loader(None),
        record_error=recorded_errors.append,
    )


async def test_quick_add_previews_defaults_and_overlap(calendars, dialog):
    calendars.add_event("Dentist", make_datetime("03-11 13:30"))
    async with open_screen(dialog) as driver:
        await driver.type_text("Tea thu 1pm")
        assert "Thu 11 Mar 13:00–13:45 · in Personal · your usual length" in driver.screen_text
        assert "Overlaps Dentist" in driver.screen_text


async def test_quick_add_dismisses_parsed_draft(dialog):
    async with open_screen(dialog) as driver:
        await driver.submit_text("Tea thu 1-3pm")
        (quick_add_result,) = driver.results
        assert quick_add_result.draft.end == make_datetime("03-11 15:00")
        assert not quick_add_result.should_open_form


async def test_quick_add_records_error_of_invalid_phrase(dialog, recorded_errors):
    async with open_screen(dialog) as driver:
        await driver.submit_text("Tea")
        assert [error.code for error in recorded_errors] == [ErrorCode.MISSING_TIME]
        assert driver.results == []


async def test_quick_add_passes_fallback_to_form_for_invalid_phrase(dialog):
    async with open_screen(dialog) as driver:
        await driver.type_text("Tea")
        await driver.press_keys("tab")
        (quick_add_result,) = driver.results
        assert (quick_add_result.draft.title, quick_add_result.draft.start) == (
            "Tea",
            FALLBACK_DRAFT.start,
        )
        assert quick_add_result.should_open_form


async def test_quick_add_offers_title_without_date_as_event(config, state):
    dialog = QuickAddDialog(
        config,
        state,
        FALLBACK_DRAFT,
        load_event_defaults=make_loader(None),
        load_event_template=make_loader(EventTemplate(title="Dentist", defaults=EventDefaults())),
        record_error=pytest.fail,
    )
    async with open_screen(dialog) as driver:
        await driver.type_text("Den")
        assert "Dentist · no date yet" in driver.screen_text
