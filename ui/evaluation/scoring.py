"""Runs the evaluations of `tactful.profiling` on a dataset, printing their progress."""

from collections.abc import Sequence
from functools import partial
from math import ceil

from tactful.calendar_store.text import format_count, normalize_text
from tactful.ui.evaluation.datasets import (
    Dataset,
    ExperienceLog,
    LabeledSequences,
    Trace,
    count_timed_steps,
)
from tactful.ui.evaluation.input_files import translate_input_errors
from tactful.ui.evaluation.results import (
    ActionResultJson,
    DesireResultJson,
    DurationResultJson,
    InterruptionResultJson,
    InterruptionScoreJson,
)
from tactful.ui.presentation.terminal.progress import print_progress
lazy from tactful.profiling.actions import evaluation as action_evaluation
lazy from tactful.profiling.desires import evaluation as desire_evaluation
lazy from tactful.profiling.durations import evaluation as duration_evaluation
lazy from tactful.profiling.interruptions import evaluation as interruption_evaluation

_MAX_PROGRESS_LINE_COUNT = 10


def score_simulated_users(
    user_count: int | None = None, experience_count: int | None = None
) -> InterruptionResultJson:
    """Score the interruption methods. A count of None selects the evaluation's default."""
    user_count = user_count or interruption_evaluation.DEFAULT_USER_COUNT
    experience_count = experience_count or interruption_evaluation.DEFAULT_EXPERIENCE_COUNT
    scores = interruption_evaluation.evaluate_simulated(
        user_count, experience_count, progress=partial(_print_scoring_progress, "users")
    )
    users_text = format_count(user_count, "simulated user", group_digits=False)
    experiences_text = format_count(experience_count, "experience", group_digits=False)
    return {
        "source": f"{users_text}, after {experiences_text}",
        "methods": _serialize_mean_scores([scores]),
    }


def score_interruptions(dataset: Dataset[ExperienceLog]) -> InterruptionResultJson:
    scores_by_person = []
    for number, (source_name, experiences) in enumerate(dataset.parts, start=1):
        label = f"history {number} of {len(dataset.parts)}"
        with translate_input_errors(source_name):
            scores = interruption_evaluation.evaluate_history(
                experiences, partial(_print_scoring_progress, label)
            )
        scores_by_person.append(scores)
    return {"source": dataset.source_name, "methods": _serialize_mean_scores(scores_by_person)}


def _serialize_mean_scores(
    scores_by_person: Sequence[Sequence[interruption_evaluation.InterruptionScore]],
) -> list[InterruptionScoreJson]:
    scores_by_method = zip(*scores_by_person, strict=True)
    return [
        {
            "method": score.method,
            "decisions": score.decisions,
            "wrong": score.wrong,
            "unwanted": score.unwanted,
            "missed": score.missed,
            "facts": score.facts,
            "precision": score.precision,
            "recall": score.recall,
        }
        for score in map(interruption_evaluation.average_scores, scores_by_method)
    ]


def score_actions(dataset: Dataset[Trace], *, include_sweep: bool) -> ActionResultJson:
    traces = dataset.parts
    scores_by_method = action_evaluation.compare(
        traces, progress=partial(_print_scoring_progress, "methods")
    )
    scores_by_parameters = {}
    if include_sweep:
        scores_by_parameters = action_evaluation.sweep(
            traces, progress=partial(_print_scoring_progress, "parameters")
        )
    return {
        "source": dataset.source_name,
        "steps": sum(map(len, traces)),
        "mean_match_length": action_evaluation.mean_match_length(traces),
        "methods": [
            {"method": method, "top1": score.top1, "top3": score.top3}
            for method, score in scores_by_method.items()
        ],
        "sweep": [
            {"k": k, "alpha": alpha, "top1": score.top1, "top3": score.top3}
            for (k, alpha), score in scores_by_parameters.items()
        ],
    }


def score_durations(dataset: Dataset[Trace]) -> DurationResultJson:
    scores_by_method = duration_evaluation.compare(
        dataset.parts, progress=partial(_print_scoring_progress, "methods")
    )
    return {
        "source": dataset.source_name,
        "stays": sum(map(count_timed_steps, dataset.parts)),
        "methods": [
            {"method": method, "mae": score.mae, "gain60": score.gain60, "gain300": score.gain300}
            for method, score in scores_by_method.items()
        ],
    }


def score_desires(dataset: Dataset[LabeledSequences]) -> DesireResultJson:
    """Cross-validate on the sequences of all parts together, ignoring the case of labels."""
    sequences = [sequence for part_sequences, _ in dataset.parts for sequence in part_sequences]
    labels = [
        list(map(normalize_text, sequence_labels))
        for _, part_labels in dataset.parts
        for sequence_labels in part_labels
    ]
    with translate_input_errors(dataset.source_name):
        scores_by_method = desire_evaluation.evaluate(
            sequences, labels, progress=partial(_print_scoring_progress, "methods")
        )
    return {
        "source": dataset.source_name,
        "steps": sum(map(len, sequences)),
        "methods": [
            {"method": method, "offline": score.offline, "live": score.live}
            for method, score in scores_by_method.items()
        ],
    }


def _print_scoring_progress(label: str, done_count: int, total_count: int) -> None:
    log_interval = ceil(total_count / _MAX_PROGRESS_LINE_COUNT)
    print_progress(f"Scoring {label}:", done_count, total_count, log_interval=log_interval)
