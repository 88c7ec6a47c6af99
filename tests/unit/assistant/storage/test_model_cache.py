"""The snapshots of all four cached models."""

import pytest

from support.sqlite_files import execute_sql
from tactful.assistant.activity.app_usage import AppUsageTrainer
from tactful.assistant.models import ForegroundInterval
from tactful.assistant.prediction.desire_training import DesireTrainer
from tactful.assistant.prediction.next_action import NextActionTrainer
from tactful.assistant.profile.training import InterruptionTrainer
from tactful.assistant.storage.model_cache import ModelCache
from tactful.assistant.storage.repositories.foreground_intervals import ForegroundIntervalRepository


@pytest.fixture
def trainers(assistant, database, action_history):
    assistant.give_feedback(assistant.deliver_new_event("Gym", 0), "ok")
    ForegroundIntervalRepository(database).append_intervals(
        ForegroundInterval(started_at=index * 40, program=program, duration_seconds=40)
        for index, program in enumerate(["vim", "mail"] * 5)
    )
    action_history.add_sequences("today", count=3)
    return [
        InterruptionTrainer(database, assistant.config),
        AppUsageTrainer(database),
        NextActionTrainer(database),
        DesireTrainer(database),
    ]


def load_and_save_models(database, trainers):
    """Return each trainer's serialized model from a new cache, as after a restart."""
    snapshots = []
    for trainer in trainers:
        model_cache = ModelCache(database, trainer)
        snapshots.append(model_cache.get_model().save())
        model_cache.save_model()
    return snapshots


def test_model_cache_loads_snapshot_without_training(database, trainers, monkeypatch):
    expected_snapshots = load_and_save_models(database, trainers)
    for trainer in trainers:
        monkeypatch.setattr(trainer, "train_model", None)
    assert load_and_save_models(database, trainers) == expected_snapshots


@pytest.mark.parametrize(
    "corrupt_json",
    ['{"version": 1', "null", '{"state": 5, "hits": 5}'],
    ids=["truncated", "null", "wrong types"],
)
def test_model_cache_retrains_when_snapshot_is_corrupt(database, trainers, corrupt_json):
    expected_snapshots = load_and_save_models(database, trainers)
    updated_rows = execute_sql(
        database.path, "UPDATE model SET data = ? RETURNING name", corrupt_json
    )
    assert len(updated_rows) == len(trainers)
    assert load_and_save_models(database, trainers) == expected_snapshots
