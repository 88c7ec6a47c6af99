"""`ionwi+` with prior knowledge."""

import json
from datetime import UTC, datetime, timedelta
from itertools import product
from random import Random

import pytest

from tactful.profiling import Experience, InterruptionLearner, Modality
from tactful.profiling.interruptions.decision_model import DecisionModel
from tactful.profiling.interruptions.experience import build_case
from tactful.profiling.interruptions.priors import PriorKnowledge

PRIORS = PriorKnowledge(
    weights={"situation.role": 1.0, "situation.room": 0.1, "situation.day": 0.1},
    stakes=((("situation.priority=high",), 4.0),),
    strata={
        "situation.stage=last": Modality.INTERRUPTION,
        "situation.stage=early": Modality.NOTIFICATION,
    },
)
START = datetime(2027, 1, 4, tzinfo=UTC)


def make_situation(role, stage="last", **features):
    """The room is a perfect proxy of the role."""
    return {"role": role, "room": f"{role} room", "stage": stage, **features}


def make_experiences(count, quiet_role, first_index=0, delay_seconds=0):
    rng = Random(first_index)
    for index in range(first_index, first_index + count):
        role = rng.choice(["optional", "required", "organiser"])
        yield Experience(
            situation=make_situation(role, topic=f"Meeting {index}", day=rng.choice("MTWF")),
            modality="interruption",
            task={},
            relevance="unknown",
            feedback={"type": "explicit"},
            evaluation="failure" if role == quiet_role else "success",
            date=START + timedelta(hours=6 * index, seconds=delay_seconds),
        )


def train_learner(experiences, learner=None):
    learner = learner or InterruptionLearner(priors=PRIORS)
    for experience in experiences:
        learner.learn(experience)
    return learner


def decide_modality(learner, *arguments):
    return learner.decide(make_situation(*arguments), {}, "unknown").modality


def test_fact_names_plausible_feature_when_proxy_fits_equally():
    facts = train_learner(make_experiences(20, "optional")).facts()
    quiet_conditions = [fact.when for fact in facts if fact.modality == "notification"]
    assert quiet_conditions == [{"situation.role": "optional"}]


def test_answers_do_not_generalize_across_strata():
    learner = train_learner(make_experiences(20, "optional"))
    assert decide_modality(learner, "required") == "interruption"
    assert decide_modality(learner, "required", "early") == "notification"


def test_learner_follows_change_of_preference():
    learner = train_learner(make_experiences(40, "optional"))
    train_learner(make_experiences(30, "required", first_index=40), learner)
    assert decide_modality(learner, "required") == "notification"
    assert decide_modality(learner, "optional") == "interruption"


def test_facts_do_not_depend_on_seconds_of_timestamps():
    learners = [
        train_learner(make_experiences(8, "optional", delay_seconds=delay)) for delay in (0.1, 1.7)
    ]
    assert learners[0].facts() == learners[1].facts() != []


def test_restored_learner_continues_identically():
    learner = train_learner(make_experiences(12, "optional"))
    restored_learner = InterruptionLearner.restore(json.loads(json.dumps(learner.save())))
    for each_learner in (learner, restored_learner):
        train_learner(make_experiences(6, "required", first_index=12), each_learner)
    assert restored_learner.save() == learner.save()


def test_learner_rejects_priors_for_exact_method():
    with pytest.raises(ValueError, match="takes no priors"):
        InterruptionLearner("ionwi", priors=PRIORS)


def list_answers(model):
    """Return the results of every query of a `DecisionModel`."""
    answers = [model.facts()]
    for role, stage, priority in product(
        ("optional", "required", "new"), ("last", "early", "other"), ("high", "low")
    ):
        situation = make_situation(role, stage, priority=priority)
        answers.append(model.decide(situation, {}, "unknown"))
        for modality in Modality:
            case = build_case(situation, {}, "unknown")
            answers.append(model.rank_reasons(case, modality, PRIORS))
            answers.append(model.count_requests({"situation.role": role}, modality, limit=5))
    return answers


def test_restored_decision_model_answers_as_learner_did_when_created():
    learner = train_learner(make_experiences(12, "optional"))
    learner.set_refused_rules([({"situation.role": "required"}, Modality.NOTIFICATION)])
    expected_answers = list_answers(learner)
    model = learner.create_decision_model()
    train_learner(make_experiences(3, "required", first_index=12), learner)
    restored_model = DecisionModel.restore(json.loads(json.dumps(model.save())), PRIORS)
    assert list_answers(restored_model) == expected_answers


def test_untrained_decision_model_answers_as_new_learner():
    expected_answers = list_answers(InterruptionLearner(priors=PRIORS))
    assert list_answers(DecisionModel.create_untrained(PRIORS)) == expected_answers
