"""Stored forecasts, and the stored decision model, equal those that are computed afresh."""

import sqlite3
from contextlib import closing
from datetime import time, timedelta

import pytest

from support.assistant import DAILY_RRULE, AssistantHarness
from support.calendars import make_datetime
from tactful.assistant.delivery.forecasts.forecaster import ReminderForecaster
from tactful.assistant.delivery.forecasts.store import ForecastStore
from tactful.assistant.delivery.quiet_time import set_quiet_time
from tactful.assistant.storage.erasure import erase_history
from tactful.calendar_store.datetimes import DateFormatter
from tactful.profiling import Modality


def list_decisions(assistant):
    formatter = DateFormatter(24, "dmy", assistant.clock)
    store = ForecastStore(assistant.services, assistant.calendars.reader, formatter)
    forecasts = store.list_forecasts(make_datetime("01-08 00:00"), make_datetime("01-10 00:00"))
    return [(forecast.reminder.key, forecast.modality, forecast.reason) for forecast in forecasts]


def assert_decisions_change(assistant, old_decisions):
    """Assert that the decisions differ from `old_decisions`, and equal those without any cache."""
    decisions = list_decisions(assistant)
    assert decisions != old_decisions
    with closing(sqlite3.connect(assistant.database.path)) as connection, connection:
        connection.execute("DELETE FROM model WHERE name != 'interruptions'")
    assistant.restart_process()
    assert list_decisions(assistant) == decisions
    return decisions


@pytest.fixture
def series_ref(calendars):
    return calendars.add_event("Yoga", make_datetime("01-08 09:00"), rrule=DAILY_RRULE)


def test_list_forecasts_follows_each_input(calendars, assistant, series_ref):
    def add_rule(name, value, **options):
        assistant.profile.add_rule({f"situation.{name}": value}, Modality.NOTIFICATION, **options)

    expires_at = make_datetime("01-08 12:00").timestamp()
    decisions = list_decisions(assistant)
    for change_input in (
        lambda: assistant.train_preferences(range(4)),
        lambda: add_rule("topic", "Yoga", expires_at=expires_at),
        lambda: erase_history(assistant.database),
        lambda: (add_rule("place", "Gym"), calendars.edit_event(series_ref, location="Gym")),
        lambda: add_rule("overlap", "no"),
        lambda: calendars.add_event("Trip", make_datetime("01-07 20:00"), minutes=900),
        lambda: set_quiet_time(assistant.database, timedelta(days=1)),
        lambda: set_quiet_time(assistant.database, timedelta()),
    ):
        change_input()
        decisions = assert_decisions_change(assistant, decisions)


def test_list_forecasts_ignores_rule_that_expires_before_reminder(assistant, series_ref):
    expires_at = make_datetime("01-08 12:00").timestamp()
    conditions = {"situation.topic": "Yoga"}
    assistant.profile.add_rule(conditions, Modality.NOTIFICATION, expires_at=expires_at)
    modalities = [modality for _, modality, _ in list_decisions(assistant)]
    assert modalities == [Modality.NOTIFICATION, Modality.INTERRUPTION]


def test_list_forecasts_follows_settings(calendars, assistant, series_ref):
    decisions = list_decisions(assistant)
    with AssistantHarness(calendars, quiet_hours=(time(8), time(12))) as quiet_assistant:
        assert_decisions_change(quiet_assistant, decisions)


def test_list_forecasts_recomputes_only_affected_reminders(
    calendars, assistant, series_ref, monkeypatch
):
    list_decisions(assistant)
    calendars.add_event("Tea", make_datetime("01-08 16:00"))
    titles = []
    predict_decision = ReminderForecaster.predict_decision

    def record_title(forecaster, reminder):
        titles.append(reminder.occurrence.title)
        return predict_decision(forecaster, reminder)

    monkeypatch.setattr(ReminderForecaster, "predict_decision", record_title)
    assert len(list_decisions(assistant)) == 3
    assert titles == ["Tea"]


def test_list_forecasts_does_not_store_default_of_failed_learner(
    assistant, series_ref, monkeypatch
):
    assistant.train_preferences(range(4))
    with monkeypatch.context() as patch:
        patch.setattr(assistant.profile, "infer_decision", lambda *_: 1 / 0)
        default_decisions = list_decisions(assistant)
    assert_decisions_change(assistant, default_decisions)
