"""Fills the assistant's database with months or years of simulated use, for benchmarks."""

import copy
from datetime import timedelta
from random import Random

from support.action_history import convert_observations
from tactful.assistant.models import Alert, AlertKind, DecisionContext, ForegroundInterval
from tactful.assistant.prediction.training_data import load_scripted_examples
from tactful.assistant.storage.records import DecidedAlert, RuleRecord
from tactful.assistant.storage.repositories.actions import ActionRepository
from tactful.assistant.storage.repositories.deliveries import DeliveryRepository
from tactful.assistant.storage.repositories.fired_reminders import FiredReminderRepository
from tactful.assistant.storage.repositories.foreground_intervals import ForegroundIntervalRepository
from tactful.assistant.storage.repositories.rules import RuleRepository
from tactful.assistant.storage.repositories.training_records import TrainingRecordRepository
from tactful.calendar_store.datetimes import SECONDS_PER_DAY
from tactful.calendar_store.models import ItemRef
from tactful.profiling import Decision, Fact, Modality
from tactful.profiling.interruptions.simulation import SimulatedUser

_PROGRAM_NAMES = ("vim", "firefox", "zsh", "slack", "mail", "python", "less", "git")
_REMINDERS_PER_DAY = 6
_ACTIONS_PER_DAY = 100
_INTERVALS_PER_DAY = 200


def simulate_usage(database, day_count):
    """Add answered reminders, actions and intervals for each day; a rule and a label each week."""
    rng = Random(0)
    user = SimulatedUser("years")
    for days_ago in range(day_count, 0, -1):
        day_start = database.clock() - timedelta(days=days_ago)
        is_week_start = days_ago % 7 == 0
        with database.begin_write():
            for hour in range(_REMINDERS_PER_DAY):
                _add_answered_reminder(database, rng, user, day_start + timedelta(hours=hour))
            if is_week_start:
                _add_rule(database, f"Rare {days_ago}", day_start.timestamp())
            _add_actions(database, rng, day_start.timestamp(), should_label=is_week_start)
            _add_intervals(database, rng, day_start.timestamp())


def _add_answered_reminder(database, rng, user, due_time):
    title = f"Topic {int(rng.expovariate(0.02))}"
    due_at = due_time.timestamp()
    context = user.sample_context()
    context = copy.replace(context, situation={**context.situation, "topic": title})
    alert = Alert(
        kind=AlertKind.EVENT_REMINDER,
        ref=ItemRef(calendar="Work", uid=title),
        title=title,
        detail="",
        start=due_time,
        starts_at=due_at,
        expires_at=due_at + SECONDS_PER_DAY,
        due_at=due_at,
    )
    deliveries = DeliveryRepository(database)
    decided_alert = DecidedAlert(
        alert=alert,
        context=DecisionContext(context.situation, context.task, context.relevance),
        decision=Decision(modality=user.default_modality, reason="Simulated."),
        is_user_present=True,
    )
    deliveries.add_deliveries([decided_alert], due_at)
    deliveries.mark_answered(deliveries.list_latest(1)[0].id)
    FiredReminderRepository(database).add_keys({str(due_at): alert.expires_at})
    experience = user.simulate_experience(context, user.default_modality)
    TrainingRecordRepository(database).add_record(copy.replace(experience, date=due_time))


def _add_rule(database, topic, timestamp):
    fact = Fact(
        when={"situation.topic": topic},
        modality=Modality.NOTIFICATION,
        certainty=1.0,
        support=0.0,
        confidence=1.0,
    )
    RuleRepository(database).add_rule(RuleRecord(fact=fact, is_stated=True, created_at=timestamp))


def _add_actions(database, rng, timestamp, *, should_label):
    """Add random scripted sequences. With `should_label`, the last one gets a desire label."""
    sequences, label_sequences = load_scripted_examples()
    events = []
    while len(events) < _ACTIONS_PER_DAY:
        sequence_index = rng.randrange(len(sequences))
        events += convert_observations(sequences[sequence_index], timestamp + 400 * len(events))
    actions = ActionRepository(database)
    actions.add_events(events)
    if should_label:
        records = actions.list_latest(len(sequences[sequence_index]))
        actions.set_label(records[0].id, records[-1].id, label_sequences[sequence_index][0])


def _add_intervals(database, rng, timestamp):
    intervals = []
    weights = range(len(_PROGRAM_NAMES), 0, -1)
    for program in rng.choices(_PROGRAM_NAMES, weights, k=_INTERVALS_PER_DAY):
        duration_seconds = rng.lognormvariate(3.5, 1.2)
        intervals.append(
            ForegroundInterval(
                started_at=timestamp, program=program, duration_seconds=duration_seconds
            )
        )
        timestamp += duration_seconds
    ForegroundIntervalRepository(database).append_intervals(intervals)
