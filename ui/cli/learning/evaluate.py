"""`tact evaluate`. Its subcommands run long enough to need the garbage collector."""

import gc
from collections.abc import Callable, Iterable, Mapping
from functools import partial

lazy import click

from tactful.ui.cli.declarations import (
    IntegerRange,
    declare_argument,
    declare_command,
    declare_option,
)
from tactful.ui.cli.options import add_json_option
from tactful.ui.config.environment import load_environment
from tactful.ui.factories import create_assistant, create_editor, create_scheduler
from tactful.ui.presentation.terminal.output import print_json, print_lines
lazy from tactful.assistant.services import AssistantServices
lazy from tactful.ui.evaluation import datasets, reports, scoring
lazy from tactful.ui.evaluation.closed_loop.policies import ServiceFactories
lazy from tactful.ui.evaluation.closed_loop.simulation import score_closed_loop
lazy from tactful.ui.presentation.terminal.progress import print_progress

_MAX_SEED_COUNT = 100
_add_paths_argument = declare_argument("paths", nargs=-1, metavar="[FILE]...")


@declare_command("evaluate", is_runnable=False)
def evaluate_methods() -> None:
    """Score the learning methods on your history or on files.

    Each file holds one person's data and is scored with an untrained learner. Nothing is saved.
    From your history, this uses the latest 10,000 steps or the experiences within `horizon_days`.

    \b
      tact evaluate interruptions --simulated
      tact evaluate actions trace.csv
    """


@evaluate_methods.declare_subcommand("interruptions")
@_add_paths_argument
@declare_option(
    "--simulated", "use_simulation", is_flag=True, help="Use simulated users with hidden rules."
)
@declare_option(
    "--closed-loop",
    "use_closed_loop",
    is_flag=True,
    help="Run the whole assistant through eight weeks of six simulated users' calendars.",
)
@declare_option(
    "--seeds",
    "seed_count",
    type=IntegerRange(1, _MAX_SEED_COUNT),
    help="Number of calendars per user for --closed-loop [default: 1].",
)
@add_json_option
def evaluate_interruptions(
    variables: Mapping[str, str],
    paths: tuple[str, ...],
    *,
    use_simulation: bool,
    use_closed_loop: bool,
    seed_count: int | None,
    as_json: bool,
) -> None:
    """Score the choice between interrupting and notifying.

    The baseline always interrupts. A file is a profile exported with --experiences, or CSV with
    the columns date, wanted (interruption or notification), and any of situation.X, task.X and
    relevance. Title rows and dates as a spreadsheet saves them are accepted. The precision and
    recall of facts are available only with --simulated.

    \b
      tact evaluate interruptions
      tact evaluate interruptions --simulated
      tact evaluate interruptions --closed-loop --seeds 3
      tact evaluate interruptions profile.json study/*.csv
    """
    gc.enable()
    _reject_paths_with_flag(paths, "--simulated", use_simulation)
    _reject_paths_with_flag(paths, "--closed-loop", use_closed_loop)
    if use_closed_loop and use_simulation:
        raise click.UsageError("--simulated and --closed-loop cannot be used together.")
    if use_closed_loop:
        factories = ServiceFactories(create_editor, create_assistant, create_scheduler)
        scores = score_closed_loop(
            factories, seed_count or 1, partial(print_progress, "Simulated calendars:")
        )
        _print_result(scores, reports.format_closed_loop_report(scores), as_json)
        return
    if seed_count is not None:
        raise click.UsageError("--seeds requires --closed-loop.")
    if use_simulation:
        evaluation_result = scoring.score_simulated_users()
    elif paths:
        evaluation_result = scoring.score_interruptions(datasets.read_experience_files(paths))
    else:
        dataset = _load_user_dataset(variables, datasets.load_user_experiences)
        evaluation_result = scoring.score_interruptions(dataset)
    _print_result(evaluation_result, reports.format_interruption_report(evaluation_result), as_json)


@evaluate_methods.declare_subcommand("actions")
@_add_paths_argument
@declare_option(
    "--programs",
    "use_programs",
    is_flag=True,
    help="Use your foreground programs instead of your actions in the app.",
)
@declare_option("--sweep", "include_sweep", is_flag=True, help="Score ONISI for each k and alpha.")
@add_json_option
def evaluate_actions(
    variables: Mapping[str, str],
    paths: tuple[str, ...],
    use_programs: bool,
    include_sweep: bool,
    as_json: bool,
) -> None:
    """Score the prediction of the next action (top-1 and top-3).

    A file is CSV with the columns state, action and seconds, as written by `tact observe`.

    \b
      tact evaluate actions
      tact evaluate actions --programs
      tact evaluate actions --sweep trace.csv
    """
    gc.enable()
    _reject_paths_with_flag(paths, "--programs", use_programs)
    if paths:
        dataset = datasets.read_action_files(paths)
    elif use_programs:
        dataset = _load_user_dataset(variables, datasets.load_user_programs)
    else:
        dataset = _load_user_dataset(variables, datasets.load_user_actions)
    evaluation_result = scoring.score_actions(dataset, include_sweep=include_sweep)
    _print_result(evaluation_result, reports.format_action_report(evaluation_result), as_json)


@evaluate_methods.declare_subcommand("durations")
@_add_paths_argument
@add_json_option
def evaluate_durations(variables: Mapping[str, str], paths: tuple[str, ...], as_json: bool) -> None:
    """Score the prediction of program durations and breaks.

    A file is CSV with the columns state, action (the program) and seconds.

    \b
      tact evaluate durations
      tact evaluate durations desktop/*.csv --json
    """
    gc.enable()
    if paths:
        dataset = datasets.read_duration_files(paths)
    else:
        dataset = _load_user_dataset(variables, datasets.load_user_programs)
    evaluation_result = scoring.score_durations(dataset)
    _print_result(evaluation_result, reports.format_duration_report(evaluation_result), as_json)


@evaluate_methods.declare_subcommand("desires")
@_add_paths_argument
@declare_option(
    "--scripted", "use_scripts", is_flag=True, help="Use the bundled scripted use cases."
)
@add_json_option
def evaluate_desires(
    variables: Mapping[str, str], paths: tuple[str, ...], use_scripts: bool, as_json: bool
) -> None:
    """Score the inference of the user's goal (CRF and HMM).

    The sequences of all files are cross-validated together in five folds. Your history consists of
    the sequences that you labelled in Insights. A file is CSV with the columns sequence, action,
    context (key=value;key=value) and desire.

    \b
      tact evaluate desires
      tact evaluate desires --scripted
      tact evaluate desires labelled.csv
    """
    gc.enable()
    _reject_paths_with_flag(paths, "--scripted", use_scripts)
    if paths:
        dataset = datasets.read_desire_files(paths)
    elif use_scripts:
        dataset = datasets.load_scripted_desires()
    else:
        dataset = _load_user_dataset(variables, datasets.load_user_desires)
    evaluation_result = scoring.score_desires(dataset)
    _print_result(
        evaluation_result, reports.format_desire_report(evaluation_result, dataset), as_json
    )


def _reject_paths_with_flag(paths: tuple[str, ...], flag_name: str, is_flag_set: bool) -> None:
    if paths and is_flag_set:
        raise click.UsageError(f"FILE and {flag_name} cannot be used together.")


def _load_user_dataset[Part](
    variables: Mapping[str, str],
    load_dataset: Callable[[AssistantServices], datasets.Dataset[Part]],
) -> datasets.Dataset[Part]:
    with create_assistant(load_environment(variables)) as services:
        return load_dataset(services)


def _print_result(evaluation_result: object, report_lines: Iterable[str], as_json: bool) -> None:
    if as_json:
        print_json(evaluation_result)
    else:
        print_lines(report_lines)
