"""Formats evaluation results as tables with a bar plot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tactful.calendar_store.text import format_count
from tactful.ui.evaluation.datasets import Dataset, LabeledSequences
from tactful.ui.evaluation.results import (
    ActionResultJson,
    ClosedLoopResultJson,
    DesireResultJson,
    DurationResultJson,
    InterruptionResultJson,
    SweepScoreJson,
)
from tactful.ui.presentation.terminal.tables import format_table

_BAR_WIDTH = 24
_PARTIAL_BLOCKS = " ▏▎▍▌▋▊▉"  # indexed by eighths of a cell


@dataclass(frozen=True, slots=True, kw_only=True)
class _ScoreColumn:
    key: str
    title: str
    template: str = "{:.1%}"

    def format_cell(self, score: Mapping[str, Any]) -> str:
        return "-" if score[self.key] is None else self.template.format(score[self.key])


def format_interruption_report(evaluation_result: InterruptionResultJson) -> Iterator[str]:
    columns = [
        _ScoreColumn(key="wrong", title="wrong"),
        _ScoreColumn(key="unwanted", title="unwanted"),
        _ScoreColumn(key="missed", title="missed"),
        _ScoreColumn(key="facts", title="facts", template="{:.1f}"),
        _ScoreColumn(key="precision", title="precision", template="{:.2f}"),
        _ScoreColumn(key="recall", title="recall", template="{:.2f}"),
    ]
    decisions_text = format_count(evaluation_result["methods"][0]["decisions"], "decision")
    yield f"{evaluation_result['source']}: {decisions_text}"
    yield from _format_scores(evaluation_result["methods"], columns)
    yield "Wrong decisions are unwanted interruptions plus missed interruptions."


def format_closed_loop_report(evaluation_result: ClosedLoopResultJson) -> Iterator[str]:
    columns = [
        _ScoreColumn(key="wrong", title="wrong"),
        _ScoreColumn(key="wrong_late", title="weeks 5-8"),
        _ScoreColumn(key="missed_high_stakes", title="silenced"),
        _ScoreColumn(key="corrections", title="corrections", template="{:.1f}"),
        _ScoreColumn(key="rules", title="lines", template="{:.1f}"),
    ]
    counts = [
        format_count(evaluation_result[key], key[:-1]) for key in ("personas", "seeds", "reminders")
    ]
    yield f"{evaluation_result['source']}: {', '.join(counts)}"
    yield from _format_scores(evaluation_result["methods"], columns)
    yield "Silenced is the share of high-stakes reminders that wrongly did not interrupt."


def format_action_report(evaluation_result: ActionResultJson) -> Iterator[str]:
    columns = [_ScoreColumn(key="top1", title="top-1"), _ScoreColumn(key="top3", title="top-3")]
    yield f"{evaluation_result['source']}: {format_count(evaluation_result['steps'], 'action')}"
    yield from _format_scores(evaluation_result["methods"], columns)
    yield f"Mean match length: {evaluation_result['mean_match_length']:.1f} steps"
    if evaluation_result["sweep"]:
        yield ""
        yield "ONISI's top-1 for each k and alpha:"
        yield from _format_sweep(evaluation_result["sweep"])


def format_duration_report(evaluation_result: DurationResultJson) -> Iterator[str]:
    columns = [
        _ScoreColumn(key="mae", title="mean error", template="{:.1f} s"),
        _ScoreColumn(key="gain60", title="gain at 60 s", template="{:.3f}"),
        _ScoreColumn(key="gain300", title="gain at 300 s", template="{:.3f}"),
    ]
    yield f"{evaluation_result['source']}: {format_count(evaluation_result['stays'], 'interval')}"
    yield from _format_scores(evaluation_result["methods"], columns)
    yield "A gain of 1 predicts every break; 0 is no better than a constant guess."


def format_desire_report(
    evaluation_result: DesireResultJson, dataset: Dataset[LabeledSequences]
) -> Iterator[str]:
    columns = [_ScoreColumn(key="offline", title="offline"), _ScoreColumn(key="live", title="live")]
    steps_text = format_count(evaluation_result["steps"], "step")
    sequence_count = sum(len(sequences) for sequences, _ in dataset.parts)
    sequences_text = format_count(sequence_count, "sequence")
    yield f"{evaluation_result['source']}: {steps_text} in {sequences_text}"
    yield from _format_scores(evaluation_result["methods"], columns)
    yield "Offline uses the whole sequence; live uses only the steps so far."


def _format_scores(
    scores: Sequence[Mapping[str, Any]], columns: Sequence[_ScoreColumn]
) -> list[str]:
    """Return a table between empty lines. It plots the first column and omits empty columns."""
    plotted_column = columns[0]
    visible_columns = [
        column for column in columns if any(score[column.key] is not None for score in scores)
    ]
    plot_maximum = max(1, *(score[plotted_column.key] for score in scores))
    rows = [["method", *(column.title for column in visible_columns), plotted_column.title]]
    for score in scores:
        cells = [column.format_cell(score) for column in visible_columns]
        bar_text = _format_bar(score[plotted_column.key] / plot_maximum)
        rows.append([score["method"], *cells, bar_text])
    return ["", *format_table(rows), ""]


def _format_bar(fraction: float) -> str:
    full_cell_count, remaining_eighths = divmod(round(fraction * _BAR_WIDTH * 8), 8)
    return "█" * full_cell_count + _PARTIAL_BLOCKS[remaining_eighths]


def _format_sweep(scores: Sequence[SweepScoreJson]) -> list[str]:
    alphas = dict.fromkeys(score["alpha"] for score in scores)
    rows_by_k: dict[int, list[str]] = {}
    for score in scores:
        row = rows_by_k.setdefault(score["k"], [f"k = {score['k']}"])
        row.append(f"{score['top1']:.1%}")
    return format_table([["alpha", *(f"{alpha:g}" for alpha in alphas)], *rows_by_k.values()])
