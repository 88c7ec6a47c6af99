"""Marks on upcoming events, reasons for an answer, and the suggestion card."""

import re
from datetime import timedelta
from functools import partial

import pytest

from support.app import run_app
from support.environment import add_drafts, make_draft, make_environment, make_march_time
from tactful.assistant.delivery.forecasts.proposals import claim_daily_proposal, find_proposal
from tactful.assistant.models import FeedbackAction
from tactful.ui.factories import create_assistant, create_scheduler, open_reader


@pytest.fixture
def environment(tmp_path):
    """The clock shows 10:40."""
    return make_environment(tmp_path, "channels = []")


def list_stated_rules(environment):
    with create_assistant(environment) as services:
        return services.profile.list_stated_rules()


async def test_mark_shows_modality_and_key_flips_it(environment):
    add_drafts(environment, make_draft("Gym", make_march_time(10, 11)))
    async with run_app(environment) as driver:
        driver.session.start_threads()
        await driver.wait_for_text("Gym !")
        await driver.press_keys("!")
        assert re.search("Gym +·", driver.screen_text)
    assert [rule.fact.modality for rule in list_stated_rules(environment)] == ["notification"]


async def test_reason_key_replaces_title_rule_of_one_off_event(environment):
    add_drafts(environment, make_draft("Yoga", make_march_time(10, 11)))
    environment.clock.now = make_march_time(10, 10, 50)
    async with run_app(environment) as driver:
        await driver.show_latest_delivery()
        await driver.press_keys("n")
        assert "Is one of these the reason?" in driver.screen_text
        await driver.press_keys("W", "1")
    (rule,) = list_stated_rules(environment)
    assert "situation.topic" not in rule.fact.when


async def test_daily_proposal_is_taken_once_and_applied_by_review(environment):
    add_drafts(environment, make_draft("Standup", make_march_time(10, 11), rrule="FREQ=DAILY"))
    with (
        create_assistant(environment) as services,
        create_scheduler(environment, services, None) as scheduler,
        open_reader(environment) as reader,
    ):
        for day in range(10, 14):
            environment.clock.now = make_march_time(day, 10, 50)
            scheduler.run_once(allow_deferral=False)
            (delivery,) = services.deliveries.list_latest(1)
            environment.clock.now = services.feedback.snooze_delivery(
                delivery.id, timedelta(minutes=5)
            )
            scheduler.run_once(allow_deferral=False)
            services.feedback.record_feedback(delivery.id, FeedbackAction.OK)
        compute_proposal = partial(find_proposal, services.profile, reader, environment.formatter)
        proposal = claim_daily_proposal(services.profile, compute_proposal)
        assert claim_daily_proposal(services.profile, compute_proposal) is None
        async with run_app(environment) as driver:
            driver.controllers.advice.show_card(proposal)
            await driver.wait_for_text("✦ suggestion")
            await driver.press_keys("P")
            assert "You snoozed 4 of the last 4 reminders." in driver.screen_text
            await driver.press_keys("enter")
        assert reader.get_calendar("Personal").default_reminder == timedelta(minutes=5)
