"""Full rebuilds that the services delegate to a `RebuildRunner`."""

import itertools
import threading
from datetime import timedelta
from random import Random

import pytest

from support.action_history import FIND_ACTIONS
from support.assistant import DAILY_RRULE, AssistantHarness, make_reminder_time
from support.office import START_TIME, make_context, make_experience
from support.waiting import wait_until
from tactful.assistant.models import ModelName
from tactful.assistant.prediction.service import PredictionService
from tactful.assistant.profile.inference import Inference
from tactful.assistant.profile.training import MAX_INCREMENTAL_COUNT
from tactful.assistant.services import AssistantServices, rebuild_model
from tactful.assistant.storage.erasure import erase_history
from tactful.assistant.storage.rebuilder import ModelUnavailableError
from tactful.assistant.storage.repositories.training_records import TrainingRecordRepository
from tactful.profiling import InterruptionLearner, Modality

EXPERIENCE_COUNT = MAX_INCREMENTAL_COUNT + 1


class FakeRebuildRunner:
    """Rebuilds on a connection of its own once `release_event` is set, or raises `error`."""

    def __init__(self, calendars):
        self.model_names = []
        self.error = None
        self.release_event = threading.Event()
        self.finish_event = threading.Event()
        self._calendars = calendars

    def __call__(self, model_name):
        self.model_names.append(model_name)
        self.release_event.wait()
        if self.error is not None:
            raise self.error
        with AssistantHarness(self._calendars) as assistant:
            rebuild_model(assistant.services, model_name)
        self.finish_event.set()

    def finish_rebuild(self):
        self.release_event.set()
        wait_until(self.finish_event.is_set, "the rebuild")


@pytest.fixture
def runner(calendars):
    fake_runner = FakeRebuildRunner(calendars)
    yield fake_runner
    fake_runner.error = RuntimeError("The test has ended.")
    fake_runner.release_event.set()


@pytest.fixture
def assistant(calendars, runner):
    """An assistant whose uncached experiences need a full rebuild, and teach that Gym notifies."""
    rng = Random(0)
    experiences = []
    for step in range(-EXPERIENCE_COUNT, 0):
        title = "Gym" if step % 2 else "Standup"
        preferred_modality = Modality.NOTIFICATION if title == "Gym" else Modality.INTERRUPTION
        context = make_context(rng, title)
        experiences.append(make_experience(context, "interruption", preferred_modality, step))
    gym_start = make_reminder_time(0) + timedelta(minutes=10)
    calendars.add_event("Gym", gym_start, rrule=DAILY_RRULE)
    with AssistantHarness(calendars, runner) as harness:
        TrainingRecordRepository(harness.database).import_records(experiences)
        yield harness


def run_loop_iterations(assistant, iteration_count):
    """Run the scheduler's loop, and return the failures that it reported."""
    reported_failures = []
    counter = itertools.count()
    assistant.scheduler.run_loop(
        threading.Event(), reported_failures.append, lambda: next(counter) >= iteration_count
    )
    return reported_failures


def test_reminder_gets_default_modality_on_time_while_rebuild_runs(assistant):
    delivery = assistant.deliver_single(make_reminder_time(0))
    assert delivery.reason == "It is within 15 minutes."
    assert delivery.is_seen


def test_reminder_gets_default_modality_when_rebuild_fails(assistant, runner):
    runner.error = RuntimeError("Out of memory.")
    runner.release_event.set()
    assistant.clock.now = make_reminder_time(0)
    assert run_loop_iterations(assistant, 5) == []
    assert assistant.dispatcher.list_sent() == [(1, True)]


def test_stated_rule_applies_while_rebuild_runs(assistant):
    assistant.give_feedback(assistant.deliver_single(make_reminder_time(0)), "do-not-interrupt")
    assert assistant.deliver_single(make_reminder_time(1)).reason.startswith("Your rule")


def test_run_loop_starts_one_rebuild_before_any_reminder_is_near(assistant, runner):
    run_loop_iterations(assistant, 5)
    wait_until(lambda: runner.model_names)
    assert runner.model_names == [ModelName.INTERRUPTIONS]


def test_run_loop_starts_no_rebuild_when_learning_is_off(calendars, assistant, runner):
    with AssistantHarness(calendars, runner, learning=False) as non_learning_assistant:
        run_loop_iterations(non_learning_assistant, 5)
    assert runner.model_names == []


def test_learned_fact_decides_from_cache_after_rebuild(assistant, runner, monkeypatch):
    run_loop_iterations(assistant, 1)
    runner.finish_rebuild()
    monkeypatch.delattr(InterruptionLearner, "learn_all")
    delivery = assistant.deliver_single(make_reminder_time(0))
    assert delivery.modality == "notification"
    assert delivery.reason.startswith("Learned")


def test_profile_trains_incrementally_without_runner_below_threshold(assistant, runner):
    erase_history(assistant.database, end_timestamp=(START_TIME - timedelta(days=1)).timestamp())
    assert assistant.profile.get_learner(should_wait=False).answers == 8
    assert runner.model_names == []


def test_list_rules_waits_for_rebuild(assistant, runner):
    runner.release_event.set()
    assert assistant.profile.list_rules()
    assert runner.model_names == [ModelName.INTERRUPTIONS]


def test_list_rules_raises_when_rebuild_fails(assistant, runner):
    runner.error = OSError("Out of memory")
    runner.release_event.set()
    with pytest.raises(ModelUnavailableError, match="Out of memory"):
        assistant.profile.list_rules()


def test_reminder_is_delivered_while_another_thread_waits_for_rebuild(assistant, runner):
    waiting_thread = threading.Thread(target=assistant.profile.list_rules)
    waiting_thread.start()
    wait_until(lambda: runner.model_names)
    try:
        assert assistant.deliver_modalities(make_reminder_time(0)) == {"Gym": "interruption"}
    finally:
        runner.finish_rebuild()
        waiting_thread.join()


def test_invalidated_model_is_not_used_while_rebuild_runs(assistant, runner):
    runner.release_event.set()
    assistant.profile.get_learner()
    runner.release_event.clear()
    erase_history(assistant.database, start_timestamp=START_TIME.timestamp())
    with pytest.raises(ModelUnavailableError):
        assistant.profile.get_learner(should_wait=False)


def test_predict_next_omits_desire_until_fit_is_cached(database, action_history, runner):
    service = PredictionService(database, is_learning_enabled=True, run_rebuild=runner)
    assert service.predict_next(action_history.make_events(FIND_ACTIONS), "", "").desire == ""
    runner.finish_rebuild()
    assert service.predict_next([], "", "").desire == "find something"
    assert runner.model_names == [ModelName.DESIRES]


@pytest.mark.parametrize("error", [None, OSError("Out of memory")], ids=["delegated", "fallback"])
def test_learned_rules_include_latest_experience_without_full_rebuild(assistant, runner, error):
    runner.release_event.set()
    rebuild_model(
        AssistantServices(assistant.database, assistant.profile.config, None),
        ModelName.INTERRUPTIONS,
    )
    runner.error = error
    experience = make_experience(make_context(Random(1), "Gym"), "interruption", "notification", 0)
    TrainingRecordRepository(assistant.database).add_record(experience)
    rules = assistant.profile.list_learned_rules(should_wait=False)
    assert runner.model_names == [ModelName.INTERRUPTIONS]
    assert runner.finish_event.is_set() == (error is None)
    learner = assistant.profile.get_learner()
    assert learner.answers == EXPERIENCE_COUNT + 1
    assert rules == Inference(learner).list_rules()
