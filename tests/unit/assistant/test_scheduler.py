"""The delivery loop: its lock, its failure handling, and exactly-once delivery."""

import itertools
import threading
from collections import Counter
from datetime import timedelta
from random import Random

import pytest

from support.assistant import DAILY_RRULE, AssistantHarness, FakeSensorManager
from support.calendars import make_datetime
from tactful.assistant.activity.app_usage import AppUsageModel
from tactful.assistant.models import ForegroundInterval
from tactful.assistant.storage.repositories.deliveries import DeliveryRepository
from tactful.assistant.storage.repositories.foreground_intervals import ForegroundIntervalRepository
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import EditScope
from tactful.calendar_store.queries.details import DetailsLoader
from tactful.profiling import InterruptionLearner


def test_scheduler_delivers_nothing_without_lock(calendars, assistant):
    calendars.add_event("Call", make_datetime("01-04 09:00"))
    with AssistantHarness(calendars) as lock_holder:
        lock_holder.deliver_due()
        assert assistant.deliver_due(make_datetime("01-04 08:50")) == []
        assert len(lock_holder.deliver_due()) == 1


def test_scheduler_takes_over_without_repeating_when_lock_is_released(calendars, assistant):
    calendars.add_event("Daily", make_datetime("01-04 09:00"), rrule=DAILY_RRULE)
    with AssistantHarness(calendars) as lock_holder:
        lock_holder.deliver_single(make_datetime("01-04 08:50"))
        assistant.deliver_due()
    assert assistant.deliver_due() == []
    assert len(assistant.deliver_due(make_datetime("01-05 08:50"))) == 1
    assert len(lock_holder.dispatcher.messages) == len(assistant.dispatcher.messages) == 1


@pytest.mark.parametrize(
    ("owner", "function_name"),
    [
        pytest.param(InterruptionLearner, "facts", id="listing facts"),
        pytest.param(InterruptionLearner, "learn", id="training the learner"),
        pytest.param(AppUsageModel, "learn_intervals", id="training the usage model"),
        pytest.param(FakeSensorManager, "read_activity", id="reading a sensor"),
        pytest.param(DetailsLoader, "load_details", id="reading an event"),
    ],
)
def test_scheduler_delivers_when_component_raises(
    calendars, assistant, monkeypatch, owner, function_name
):
    calendars.add_event("Gym", make_datetime("01-04 09:00"), rrule=DAILY_RRULE)
    assistant.give_feedback(assistant.deliver_single(make_datetime("01-04 08:50")), "ok")
    assistant.sensors.set_foreground("vim")
    interval = ForegroundInterval(started_at=0, program="vim", duration_seconds=40)
    ForegroundIntervalRepository(assistant.database).append_intervals([interval])
    monkeypatch.setattr(owner, function_name, lambda *_, **__: 1 / 0)
    assistant.deliver_due(make_datetime("01-05 08:50"))
    assistant.deliver_due(make_datetime("01-05 08:53"))
    assert assistant.dispatcher.list_sent() == [(1, True), (2, True)]


def test_run_loop_reports_recurring_failure_once_and_resumes(calendars, assistant, monkeypatch):
    calendars.add_event("Gym", make_datetime("01-04 09:00"))
    calendars.clock.now = make_datetime("01-04 08:50")
    stop_event = threading.Event()
    attempt_counter = itertools.count()
    original_add_deliveries = DeliveryRepository.add_deliveries

    def add_deliveries_on_fourth_attempt(*arguments, **keyword_arguments):
        if next(attempt_counter) < 3:
            raise TactError("The disk is full.")
        stop_event.set()
        return original_add_deliveries(*arguments, **keyword_arguments)

    monkeypatch.setattr(DeliveryRepository, "add_deliveries", add_deliveries_on_fourth_attempt)
    reported_failures = []
    assistant.scheduler.run_loop(stop_event, reported_failures.append)
    message_bodies = [message.body for message in assistant.dispatcher.messages]
    assert message_bodies == ["The disk is full.", "09:00, in 10 min"]
    assert len(reported_failures) == 1


def apply_random_change(rng, calendars, assistant):
    """Restart the assistant, or add, move or delete an event that is hours away."""
    start = calendars.clock.now + timedelta(hours=3)
    occurrence = rng.choice(calendars.reader.list_occurrences(start, start + timedelta(days=5))[2:])
    match rng.choice(["restart", "add", "move", "delete", "nothing", "nothing"]):
        case "restart":
            assistant.restart_process()
        case "add":
            calendars.add_event(f"Added {rng.random()}", start)
        case "move":
            offset = timedelta(minutes=35)
            calendars.edit_event(
                occurrence.ref,
                EditScope.THIS,
                start=occurrence.start + offset,
                end=occurrence.end + offset,
            )
        case "delete" if rng.random() < 0.3:
            calendars.editor.delete_item(occurrence.ref, EditScope.THIS)


def test_scheduler_delivers_each_reminder_once_in_month_of_restarts_and_edits(calendars, assistant):
    rng = Random(7)
    simulation_start = make_datetime("03-10 06:00")  # daylight saving time starts within a month
    calendars.clock.now = simulation_start
    calendars.add_event("Standup", make_datetime("03-10 09:30"), rrule=DAILY_RRULE)
    calendars.add_event(
        "Class",
        make_datetime("03-11 18:00"),
        rrule="FREQ=WEEKLY;BYDAY=TU,TH",
        alarms=(timedelta(minutes=5), timedelta(hours=1)),
    )
    while calendars.clock.now < make_datetime("04-10 00:00"):
        calendars.clock.advance_time(minutes=rng.choice([3, 20, 45, 90, 240, 900]))
        apply_random_change(rng, calendars, assistant)
        assistant.scheduler.run_once()
    simulation_end = calendars.clock.now + timedelta(seconds=1)
    expected_reminders = calendars.reader.list_reminders(simulation_start, simulation_end)
    deliveries = assistant.deliveries.list_latest()
    assert len(expected_reminders) > 50
    assert Counter((delivery.title, delivery.due) for delivery in deliveries) == Counter(
        (reminder.occurrence.title, reminder.due) for reminder in expected_reminders
    )
    assert all(delivery.is_seen for delivery in deliveries)
